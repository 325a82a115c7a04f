/* Lines are matched by their text, read from the two checkouts. An edited line has no match, so
 * all of its cost is new. */
#include "runner/instructions/explain.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_SOURCE = 64 << 20 };

struct source_line {
    struct line_cost at;
    const char *text; /* NULL when the file is not in the checkout */
};

struct source_lines {
    struct source_line *items;
    size_t count;
};

static int by_place(const void *left_item, const void *right_item) {
    const struct line_cost *left = left_item, *right = right_item;
    int order = strcmp(left->file ? left->file : "", right->file ? right->file : "");
    return order ? order : (left->line > right->line) - (left->line < right->line);
}

/* NULL for a file that cannot be read, whose lines are then matched by number. */
static char *read_source(struct arena *arena, const char *checkout, const char *file) {
    const char *path = is_in_checkout(file) ? path_join(arena, checkout, file) : NULL;
    struct buffer contents = {0};
    struct error ignored;
    if (path && file_exists(path) && file_read(path, LARGEST_SOURCE, &contents, &ignored))
        return buffer_finish(&contents, arena);
    buffer_release(&contents);
    return NULL;
}

/* Gives each known line once, with its text. */
static bool gather(struct arena *arena, struct function_lines from, struct source_lines *lines,
                   struct error *err) {
    if (from.count)
        qsort(from.items, from.count, sizeof *from.items, by_place);
    struct source_line *last = NULL;
    char *cursor = NULL, *text = NULL;
    unsigned number = 0;
    for (size_t i = 0; i < from.count; i++) {
        const struct line_cost *line = &from.items[i];
        if (!line->file || !line->line)
            continue;
        if (last && by_place(&last->at, line) == 0) {
            last->at.cost += line->cost;
            continue;
        }
        if (!last || !text_equal(last->at.file, line->file)) {
            cursor = read_source(arena, from.checkout, line->file);
            number = 0;
        }
        while (cursor && number < line->line && (text = text_next_line(&cursor)))
            number++;
        if (!(last = ARENA_APPEND(arena, lines->items, lines->count)))
            return fail_memory(err);
        *last = (struct source_line){*line, text && number == line->line ? text_trim(text) : NULL};
    }
    return true;
}

static bool same_line(const struct source_line *left, const struct source_line *right) {
    if (left->text && right->text)
        return text_equal(left->text, right->text);
    return by_place(&left->at, &right->at) == 0;
}

static bool same_cost(const struct source_line *left, const struct source_line *right) {
    return fabs(left->at.cost - right->at.cost) <= 1e-9 * left->at.cost;
}

struct matches {
    double cost; /* of the lines with the same text */
    int twins;   /* how many of them also have the same cost */
};

static struct matches match(const struct source_line *line, const struct source_lines *among) {
    struct matches matches = {0};
    for (size_t i = 0; i < among->count; i++) {
        if (same_line(line, &among->items[i])) {
            matches.cost += among->items[i].at.cost;
            matches.twins += same_cost(line, &among->items[i]);
        }
    }
    return matches;
}

/* Whether a line of the same cost has left the base, as when a variable is renamed. */
static bool is_reworded(const struct source_line *line, const struct source_lines *base,
                        const struct source_lines *head) {
    for (size_t i = 0; i < base->count; i++)
        if (same_cost(line, &base->items[i]) && match(&base->items[i], head).cost == 0)
            return true;
    return false;
}

/* One text may stand on several lines: those that kept their cost are not the ones that changed. */
static double change_of(const struct source_line *line, const struct source_lines *base,
                        const struct source_lines *head) {
    struct matches before = match(line, base), after = match(line, head);
    if (before.twins >= after.twins || (before.cost == 0 && is_reworded(line, base, head)))
        return 0;
    return after.cost - before.cost;
}

static void choose(const struct source_lines *base, const struct source_lines *head, int direction,
                   struct line_cost *found) {
    double largest[2] = {0}; /* outside and inside the checkout */
    for (size_t i = 0; i < head->count; i++) {
        const struct source_line *line = &head->items[i];
        bool inside = is_in_checkout(line->at.file);
        double change = direction * change_of(line, base, head);
        if (change <= largest[inside])
            continue;
        largest[inside] = change;
        if (inside || !is_in_checkout(found->file))
            *found = line->at;
    }
}

bool lines_find_change(struct function_lines base, struct function_lines head, int direction,
                       struct line_cost *found, struct error *err) {
    /* Callgrind starts with the function's entry, which stands in for a line that was deleted. */
    *found = head.count && head.items[0].file ? head.items[0] : (struct line_cost){0};
    struct arena scratch = {0};
    struct source_lines before = {0}, after = {0};
    bool ok = gather(&scratch, base, &before, err) && gather(&scratch, head, &after, err);
    if (ok)
        choose(&before, &after, direction, found);
    arena_release(&scratch);
    return ok;
}
