/* A list is a digest of the state of its items, and the items: paths, or UNSEEN. Each ends with a
 * NUL. A folder whose names were not read has "/." at its end, and only its being there counts. */
#include "runner/survey/ingredients.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/inventory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

enum { LIST_LIMIT = 1 << 28, UNSEEN_SECONDS = 3600 };
/* What the build has downloaded, or read where no witness could look. */
static const char UNSEEN[] = "unseen";
/* When the newest ingredient of any build that this process uses came to be. An earlier build may
 * have looked for it in vain with a compiler, which no list shows. */
static double newest_ingredient;

bool ingredient_is_foreign(const struct ingredients *ingredients, const char *path) {
    struct timespec start = ingredients->report.started;
    struct stat status;
    return !path_within(ingredients->cache, path) && stat(path, &status) == 0 &&
           S_ISREG(status.st_mode) &&
           (status.st_ctim.tv_sec == start.tv_sec ? status.st_ctim.tv_nsec < start.tv_nsec
                                                  : status.st_ctim.tv_sec < start.tv_sec);
}

static const char *unseen_state(void) {
    static struct digest state;
    static double since;
    if (!state.hex[0] || clock_seconds() - since > UNSEEN_SECONDS) {
        state = hash_random();
        since = clock_seconds();
    }
    return state.hex;
}

static struct digest digest_states(const struct buffer *list, double *newest) {
    struct hash hash;
    hash_begin(&hash);
    const char *end = list->data + list->size;
    for (const char *item = list->data + sizeof(struct digest); item < end;
         item += strlen(item) + 1) {
        struct stat status = {0};
        if (text_equal(item, UNSEEN))
            hash_add_text(&hash, unseen_state());
        else if (stat(item, &status) == 0 && text_ends_with(item, "/."))
            status = (struct stat){.st_size = 1};
        if (S_ISREG(status.st_mode))
            *newest = fmax(*newest, in_seconds(status.st_ctim));
        int64_t state[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
        hash_add(&hash, state, sizeof state);
        /* A link may lead to another folder by now. */
        if (text_ends_with(item, "/."))
            hash_add_text(&hash, path_read_link(path_above(item).text).text);
    }
    return hash_end(&hash);
}

/* git and ccache touch their files as they use them, and answer by contents. */
static bool is_in_store(const struct trace_entry *entry) {
    return strstr(entry->path, "/.git/") ||
           (text_equal(path_name(entry->program), "ccache") &&
            !strchr(path_name(entry->path), '.') && !strstr(entry->path, "/include/"));
}

/* The program that a script's first line names; any other file is its own. */
static struct path find_interpreter(const char *path) {
    struct path program;
    FILE *file = fopen(path, "re");
    bool is_script = file && fscanf(file, "#! %4095s", program.text) == 1;
    if (file)
        fclose(file);
    return is_script ? program : path_format("%s", path);
}

/* A static program loads no witness, nor does one that gains privileges, such as sudo. One in Go
 * passes it by. */
static bool is_unwitnessed(const char *path) {
    struct path program = find_interpreter(path);
    struct stat status;
    return stat(program.text, &status) == 0 && S_ISREG(status.st_mode) &&
           (status.st_mode & (S_ISUID | S_ISGID) ||
            getxattr(program.text, "security.capability", NULL, 0) > 0 ||
            (elf_path_is_linked(program.text) && (!elf_path_has_section(program.text, ".interp") ||
                                                  elf_path_has_section(program.text, GO_SECTION))));
}

bool ingredients_read(struct arena *arena, const char *report, struct ingredients *ingredients,
                      struct error *err) {
    struct trace_log *log = &ingredients->report;
    struct strings programs = {0};
    if (!trace_log_read(arena, report, log, err))
        return false;
    trace_log_sort(log);
    for (size_t i = 0; i < log->count && !ingredients->has_unseen; i++) {
        const struct trace_entry *entry = &log->entries[i];
        bool is_new = entry->kind == RECORD_EXECUTED && !strings_contain(&programs, entry->path);
        ingredients->has_unseen =
            entry->kind == RECORD_UNSEEN || (is_new && is_unwitnessed(entry->path));
        if (is_new && !strings_add(arena, &programs, entry->path, err))
            return false;
    }
    return true;
}

/* What the build has itself made, by its end, is no ingredient. */
static bool is_item(const struct ingredients *ingredients, const char *path) {
    double changed = path_changed_at(path);
    return text_ends_with(path, "/.") || changed < in_seconds(ingredients->report.started);
}

bool ingredients_list(const struct ingredients *ingredients, const char *list, struct error *err) {
    const struct trace_log *report = &ingredients->report;
    struct arena arena = {0};
    struct strings items = {0};
    bool ok = !ingredients->has_unseen || strings_add(&arena, &items, UNSEEN, err);
    for (size_t i = 0; ok && i < report->count; i++) {
        const struct trace_entry *entry = &report->entries[i];
        enum record kind = entry->kind;
        bool is_asked = kind == RECORD_PROBED || kind == RECORD_LISTED;
        if (!(is_asked || kind == RECORD_READ || kind == RECORD_EXECUTED) || is_in_store(entry) ||
            path_within(ingredients->cache, entry->path))
            continue;
        bool is_folder = kind == RECORD_PROBED && directory_exists(entry->path);
        if (is_asked || ingredient_is_foreign(ingredients, entry->path))
            ok = strings_add(&arena, &items,
                             is_folder ? arena_format(&arena, "%s/.", entry->path) : entry->path,
                             err);
    }
    strings_sort(&items);
    struct buffer text = {0};
    buffer_add(&text, &(struct digest){0}, sizeof(struct digest));
    for (size_t i = 0; i < items.count; i++) {
        const char *item = items.items[i];
        if ((!i || !text_equal(item, items.items[i - 1])) &&
            (item == UNSEEN || is_item(ingredients, item)))
            buffer_add(&text, item, strlen(item) + 1);
    }
    ok = ok && buffer_check(&text, err);
    if (ok)
        *(struct digest *)text.data = digest_states(&text, &newest_ingredient);
    ok = ok && file_write(list, text.data, text.size, err);
    buffer_release(&text);
    arena_release(&arena);
    return ok;
}

bool ingredients_are_current(const char *list) {
    struct buffer text = {0};
    struct stat status;
    double newest = newest_ingredient;
    bool are = stat(list, &status) == 0 && in_seconds(status.st_mtim) >= newest &&
               file_read(list, LIST_LIMIT, &text, &(struct error){0}) &&
               text.size >= sizeof(struct digest) &&
               text_equal(text.data, digest_states(&text, &newest).hex);
    if (are)
        newest_ingredient = newest;
    buffer_release(&text);
    return are;
}
