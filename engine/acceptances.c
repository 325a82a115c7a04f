#include "engine/acceptances.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/config.h"

#include <string.h>

enum { LARGEST_FILE = 4 << 20 };

static const char PREAMBLE[] =
    "# Slowdowns that were meant, written by `wick accept`. An entry counts only for comparisons\n"
    "# whose base does not have it yet, so it excuses nothing after it has been merged.\n";

struct entry {
    struct acceptance acceptance;
    const char *date; /* tells apart two slowdowns of the same size; may be NULL */
    bool is_matched;
};

struct entries {
    struct entry *items;
    size_t count;
};

static bool read_required(const struct setting *map, const char *key, const char **text,
                          struct error *err) {
    if (!setting_text(map, key, text, err))
        return false;
    return (*text && (*text)[strspn(*text, " \t\r\n")]) ||
           fail_setting(err, map, "the entry has no '%s'", key);
}

static bool read_entry(const struct setting *map, struct entry *entry, struct error *err) {
    static const char *const keys[] = {"benchmark", "metric", "amount", "reason", "date", NULL};
    struct acceptance *acceptance = &entry->acceptance;
    const char *amount = NULL;
    if (!setting_check_map(map, keys, err) ||
        !read_required(map, "benchmark", &acceptance->pattern, err) ||
        !read_required(map, "amount", &amount, err) ||
        !read_required(map, "reason", &acceptance->reason, err) ||
        !setting_text(map, "metric", &acceptance->metric, err) ||
        !setting_text(map, "date", &entry->date, err))
        return false;
    return acceptance_parse_amount(amount, acceptance) ||
           fail_setting(err, setting_get(map, "amount"), "invalid amount '%s': " AMOUNT_ADVICE,
                        amount);
}

static bool parse(struct arena *arena, const char *label, const struct buffer *text,
                  struct entries *entries, struct error *err) {
    const struct setting *top = NULL;
    if (text->size && !yaml_read(arena, label, text->data, text->size, &top, err))
        return false;
    if (!top || top->kind == SETTING_EMPTY)
        return true;
    if (top->kind != SETTING_LIST)
        return fail_setting(err, top, "expected a list of entries, each starting '- benchmark:'");
    for (size_t i = 0; i < top->child_count; i++) {
        struct entry *entry = ARENA_APPEND(arena, entries->items, entries->count);
        if (!entry)
            return fail_memory(err);
        if (!read_entry(&top->children[i], entry, err))
            return false;
    }
    return true;
}

/* A missing file reads as an empty one. */
static bool read_text(struct repo *repo, struct arena *arena, const char *sha, struct buffer *text,
                      struct error *err) {
    bool found;
    const char *path = sha ? repo_from_root(repo, arena, ACCEPTANCES_FILE)
                           : path_join(arena, repo_project(repo), ACCEPTANCES_FILE);
    if (!path)
        return fail_memory(err);
    if (sha)
        return repo_read_file(repo, sha, path, text, &found, err);
    return !file_exists(path) || file_read(path, LARGEST_FILE, text, err);
}

static bool read_entries(struct repo *repo, struct arena *arena, const char *sha,
                         struct entries *entries, struct error *err) {
    const char *label =
        sha ? arena_format(arena, "%s:" ACCEPTANCES_FILE, sha_shorten(sha).text) : ACCEPTANCES_FILE;
    if (!label)
        return fail_memory(err);
    struct buffer text = {0};
    bool ok = read_text(repo, arena, sha, &text, err) && parse(arena, label, &text, entries, err);
    buffer_release(&text);
    return ok;
}

/* The reason is left out, so that rewording an old entry does not bring it back to life. */
static bool take_match(struct entries *among, const struct entry *entry) {
    for (size_t i = 0; i < among->count; i++) {
        struct entry *other = &among->items[i];
        if (!other->is_matched && text_equal(other->date, entry->date) &&
            other->acceptance.amount == entry->acceptance.amount &&
            text_equal(other->acceptance.pattern, entry->acceptance.pattern) &&
            text_equal(other->acceptance.metric, entry->acceptance.metric))
            return other->is_matched = true;
    }
    return false;
}

bool acceptances_parse(struct arena *arena, const char *label, const struct buffer *text,
                       struct acceptances *list, struct error *err) {
    struct entries entries = {0};
    bool ok = parse(arena, label, text, &entries, err);
    for (size_t i = 0; ok && i < entries.count; i++)
        ok = acceptances_add(arena, list, entries.items[i].acceptance, err);
    return ok;
}

bool acceptances_load(struct repo *repo, struct arena *arena, const char *base, const char *head,
                      struct acceptances *list, struct error *err) {
    struct entries before = {0}, after = {0};
    if (!read_entries(repo, arena, head, &after, err))
        return false;
    if (!after.count)
        return true;
    /* The change that mends a damaged file must be able to pass, and none of it can be told new. */
    struct error damage;
    if (!read_entries(repo, arena, base, &before, &damage)) {
        log_warning("nothing is accepted, since the base's entries cannot be read: %s",
                    damage.message);
        return true;
    }

    struct acceptances all = {0};
    for (size_t i = 0; i < list->count; i++)
        if (!acceptances_add(arena, &all, list->items[i], err))
            return false;
    for (size_t i = 0; i < after.count; i++)
        if (!take_match(&before, &after.items[i]) &&
            !acceptances_add(arena, &all, after.items[i].acceptance, err))
            return false;
    *list = all;
    return true;
}

static void write_entry(struct buffer *out, const struct acceptance *entry) {
    buffer_add_char(out, '\n');
    acceptance_write(out, entry);
    buffer_format(out, "  date: %s\n", clock_format(clock_unix()).text);
}

static bool extend(struct arena *arena, struct buffer *text, const struct acceptances *entries,
                   struct error *err) {
    struct acceptances before = {0}, after = {0};
    if (!acceptances_parse(arena, ACCEPTANCES_FILE, text, &before, err))
        return false;
    if (!text->size)
        buffer_add_text(text, PREAMBLE);
    else if (text->data[text->size - 1] != '\n')
        buffer_add_char(text, '\n');
    for (size_t i = 0; i < entries->count; i++)
        write_entry(text, &entries->items[i]);
    if (!buffer_check(text, err))
        return false;
    if (acceptances_parse(arena, ACCEPTANCES_FILE, text, &after, err) &&
        after.count == before.count + entries->count)
        return true;
    return fail(err, "cannot add to '" ACCEPTANCES_FILE "' as it is laid out: save it as UTF-8, "
                     "with each entry's '-' at the start of a line");
}

bool acceptances_append(struct repo *repo, const struct acceptances *entries, struct error *err) {
    struct arena scratch = {0};
    struct buffer text = {0};
    const char *path = path_join(&scratch, repo_project(repo), ACCEPTANCES_FILE);
    bool ok = (path || fail_memory(err)) && read_text(repo, &scratch, NULL, &text, err) &&
              extend(&scratch, &text, entries, err) && file_write(path, text.data, text.size, err);
    buffer_release(&text);
    arena_release(&scratch);
    return ok;
}
