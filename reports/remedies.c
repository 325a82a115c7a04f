/* The lines that settle a benchmark which was not measured. */
#include "core/base/text.h"
#include "core/model/acceptance.h"
#include "reports/comparison_view.h"

#include <string.h>

/* YAML wants a mark in front of a key that is longer. */
enum { LONGEST_PLAIN_KEY = 1000 };

struct missing {
    const struct row *rows[MOST_REMEDIES];
    size_t count;
};

static bool has_name(const struct missing *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->rows[i]->name, name))
            return true;
    return false;
}

/* One row for each benchmark, the anchor's included. */
static struct missing find_missing(const struct comparison *comparison, size_t most) {
    struct missing list = {0};
    for (const struct comparison *part = comparison; part; part = part->anchored)
        for (size_t i = 0; i < part->row_count && list.count < most && list.count < MOST_REMEDIES;
             i++) {
            const struct row *row = &part->rows[i];
            if (row_needs_look(row) && row_is_unmeasured(row) && !has_name(&list, row->name))
                list.rows[list.count++] = row;
        }
    return list;
}

/* How many bytes two names share at their start and their end, and 1 more. */
static size_t likeness(const char *one, const char *other) {
    size_t length = strlen(one), other_length = strlen(other), start = 0, end = 0;
    size_t shorter = length < other_length ? length : other_length;
    while (start < shorter && one[start] == other[start])
        start++;
    while (start + end < shorter && one[length - end - 1] == other[other_length - end - 1])
        end++;
    return start + end + 1;
}

struct rename {
    const struct row *from;
    const struct row *to;
};

/* The most alike of the pairs that are left; zeroed if there is none. */
static struct rename next_rename(const struct comparison *comparison, const struct missing *gone,
                                 const struct missing *sources, const struct missing *targets) {
    struct rename best = {0};
    size_t best_likeness = 0;
    for (size_t i = 0; i < gone->count; i++) {
        const struct row *from = gone->rows[i];
        if (from->verdict != VERDICT_REMOVED || has_name(sources, from->name))
            continue;
        for (size_t k = 0; k < comparison->row_count; k++) {
            const struct row *to = &comparison->rows[k];
            if (to->verdict != VERDICT_ADDED || !text_equal(to->metric, from->metric))
                continue;
            size_t alike = likeness(from->name, to->name);
            if (alike > best_likeness && !has_name(targets, to->name)) {
                best = (struct rename){from, to};
                best_likeness = alike;
            }
        }
    }
    return best;
}

/* With the likeliest of the added benchmarks for each removed one. */
static void add_aliases(struct buffer *out, const struct comparison *comparison, size_t most) {
    struct missing gone = find_missing(comparison, most), sources = {0}, targets = {0};
    for (struct rename rename; (rename = next_rename(comparison, &gone, &sources, &targets)).to;) {
        struct buffer key = {0};
        yaml_add_text(&key, rename.from->name);
        buffer_add_text(out, sources.count ? "" : "aliases:\n");
        buffer_format(out,
                      key.size > LONGEST_PLAIN_KEY ? "  ? %s\n  : " : "  %s: ", buffer_text(&key));
        yaml_add_text(out, rename.to->name);
        buffer_add_char(out, '\n');
        buffer_release_part(&key, out);
        sources.rows[sources.count++] = rename.from;
        targets.rows[targets.count++] = rename.to;
    }
}

static void add_waivers(struct buffer *out, const struct comparison *comparison, size_t most) {
    struct missing list = find_missing(comparison, most);
    struct arena scratch = {0};
    for (size_t i = 0; i < list.count && !out->failed; i++) {
        const struct row *row = list.rows[i];
        struct acceptance entry = {.pattern = acceptance_pattern(&scratch, row->name),
                                   .reason = row->doubt == DOUBT_REMOVED ? "Removed on purpose"
                                             : row->doubt == DOUBT_UNFAIR
                                                 ? "Checked by hand"
                                                 : "Need not run this time",
                                   .is_unmeasured = true};
        if (entry.pattern)
            acceptance_write(out, &entry);
        else
            out->failed = true;
    }
    arena_release(&scratch);
}

static void add_directions(struct buffer *out, const struct comparison *comparison, size_t most) {
    const char *metrics[MOST_REMEDIES];
    struct strings listed = {metrics, 0};
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        bool matters = row->doubt == DOUBT_DIRECTION || row->doubt == DOUBT_SLOW;
        if (!row->lacks_direction || !matters || listed.count >= most ||
            listed.count == MOST_REMEDIES || strings_contain(&listed, row->metric))
            continue;
        buffer_add_text(out, listed.count ? "    " : "gate:\n  better:\n    ");
        yaml_add_text(out, row->metric);
        buffer_add_text(out, ": higher  # or lower\n");
        metrics[listed.count++] = row->metric;
    }
}

const struct remedy remedies[] = {
    {"If it was renamed, add to wick.yml, or to its aliases:", add_aliases},
    {"If it may go unmeasured, add to " ACCEPTANCES_FILE ":", add_waivers},
    {"To say which way is better, add to the base's wick.yml, or to its gate:", add_directions},
    {0},
};
