/* Only the head is traced. If it runs and reads nothing that differs, the base would have done
 * step for step the same. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/image.h"
#include "runner/survey/likeness.h"
#include "runner/survey/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* How the head's checkout differs from the base's, as far as that has been needed. Paths are from
 * their roots. */
struct contrast {
    bool has_edits; /* in any file of the commits but for prose */
    const char *base, *head;
    const char *kit; /* the head's */
    bool touches_all;
    struct strings same;    /* sorted */
    struct strings watched; /* `watch` and `exporters` list the ways to their changes */
    struct strings different;
    const char *watch;
    struct exporter {
        const char *path; /* absolute, of a watched file */
        struct strings names;
    } * exporters;
    size_t exporter_count;
};

/* Apart from what runs of Python leave behind. */
static bool list_entries(struct arena *arena, const char *folder, struct buffer *out) {
    struct strings names = {0};
    struct error unreadable;
    bool ok = directory_list(arena, folder, &names, &unreadable);
    for (size_t i = 0; i < names.count; i++)
        if (!text_equal(names.items[i], "__pycache__"))
            buffer_format(out, "%s/", names.items[i]);
    return ok && !out->failed;
}

static bool have_same_entries(const char *one, const char *other) {
    struct arena arena = {0};
    struct buffer left = {0}, right = {0};
    bool same = list_entries(&arena, one, &left) && list_entries(&arena, other, &right) &&
                text_equal(buffer_text(&left), buffer_text(&right));
    buffer_release(&left);
    buffer_release(&right);
    arena_release(&arena);
    return same;
}

static bool compare_files(struct arena *arena, struct contrast *contrast, const char *file,
                          const char *base, const char *head, struct error *err) {
    struct image_changes changes = {.difference = DIFFERENCE_NONE};
    bool ok = files_are_equal(base, head) ||
              image_compare(arena, (struct image_source){contrast->base, base},
                            (struct image_source){contrast->head, head}, &changes, err);
    enum difference difference = changes.difference;
    if (ok && difference == DIFFERENCE_FUNCTIONS) {
        struct exporter *added = ARENA_APPEND(arena, contrast->exporters, contrast->exporter_count);
        if (added)
            *added = (struct exporter){arena_text(arena, head), changes.exports};
        contrast->watch = arena_format(arena, "%s%s\n%s", contrast->watch, head, changes.watch);
        ok = (added && added->path && contrast->watch) || fail_memory(err);
    }
    struct strings *list = difference == DIFFERENCE_NONE        ? &contrast->same
                           : difference == DIFFERENCE_FUNCTIONS ? &contrast->watched
                                                                : &contrast->different;
    if (!ok || !strings_add(arena, list, arena_text(arena, file), err))
        return false;
    for (size_t i = list->count - 1; i && strcmp(list->items[i - 1], list->items[i]) > 0; i--) {
        const char *later = list->items[i - 1];
        list->items[i - 1] = list->items[i];
        list->items[i] = later;
    }
    return true;
}

/* What a path leads to: from the checkout's root, or absolute if it is outside. */
static struct path resolve(const char *checkout, const char *file) {
    struct path asked = path_format("%s/%s", checkout, file), real;
    const char *path = realpath(asked.text, real.text) ? real.text : asked.text;
    const char *own = path_within(checkout, path);
    return path_format("%s", own ? own : path);
}

/* A folder's entries count only if `is_read`. */
static bool compare(struct arena *arena, struct contrast *contrast, const char *asked, bool is_read,
                    enum difference *difference, struct error *err) {
    struct path target = resolve(contrast->head, asked);
    const char *file = target.text;
    bool leads_alike = text_equal(file, resolve(contrast->base, asked).text);
    *difference = leads_alike ? DIFFERENCE_NONE : DIFFERENCE_ANY;
    if (!leads_alike || *file == '/')
        return true;
    struct path base = path_format("%s/%s", contrast->base, file);
    struct path head = path_format("%s/%s", contrast->head, file);
    struct stat old = {0}, new = {0};
    bool has_old = stat(base.text, &old) == 0, has_new = stat(head.text, &new) == 0;
    if (!S_ISREG(old.st_mode) || !S_ISREG(new.st_mode)) {
        bool same = has_old == has_new && old.st_mode == new.st_mode &&
                    (!has_new || (S_ISDIR(new.st_mode) &&
                                  (!is_read || have_same_entries(base.text, head.text))));
        *difference = same ? DIFFERENCE_NONE : DIFFERENCE_ANY;
        return true;
    }
    if (!strings_contain_sorted(&contrast->same, file) &&
        !strings_contain_sorted(&contrast->watched, file) &&
        !strings_contain_sorted(&contrast->different, file) &&
        !compare_files(arena, contrast, file, base.text, head.text, err))
        return false;
    *difference = strings_contain_sorted(&contrast->same, file)      ? DIFFERENCE_NONE
                  : strings_contain_sorted(&contrast->watched, file) ? DIFFERENCE_FUNCTIONS
                                                                     : DIFFERENCE_ANY;
    return true;
}

/* With the layout that the run will use, so that its functions are watched too. */
static bool compare_all(struct arena *arena, struct contrast *contrast, const struct strings *files,
                        bool *any_differs, struct error *err) {
    for (size_t i = 0; i < files->count; i++) {
        enum difference difference, of_layout;
        const char *file = files->items[i];
        if (!compare(arena, contrast, file, false, &difference, err) ||
            !compare(arena, contrast, path_format("%s.wick-0", file).text, false, &of_layout, err))
            return false;
        *any_differs |= difference == DIFFERENCE_ANY;
    }
    return true;
}

/* Apart from the path of each one's own checkout. */
static bool are_same_words(const struct contrast *contrast, const struct strings *base,
                           const struct strings *head) {
    size_t length = strlen(contrast->base);
    bool same = base->count == head->count;
    for (size_t i = 0; same && i < base->count; i++) {
        const char *one = base->items[i], *other = head->items[i];
        while (same && (*one || *other)) {
            bool is_root =
                text_starts_with(one, contrast->base) && text_starts_with(other, contrast->head);
            same = is_root || *one == *other;
            one += is_root ? length : 1;
            other += is_root ? strlen(contrast->head) : 1;
        }
    }
    return same;
}

/* What `prepare` does, and a server that it leaves, are not traced in full. */
static bool run_alike(const struct contrast *contrast, const struct site *base,
                      const struct site *head) {
    return base->suite->kind == head->suite->kind &&
           text_equal(base->suite->command, head->suite->command) &&
           !setting_get(base->suite->settings, "prepare") &&
           !setting_get(head->suite->settings, "prepare") &&
           are_same_words(contrast, &base->build->environment, &head->build->environment) &&
           are_same_words(contrast, &base->search_paths, &head->search_paths);
}

bool path_is_prose(const char *path) {
    return text_ends_with(path, ".md") || text_ends_with(path, ".rst") ||
           text_starts_with(path_name(path), "README") || text_starts_with(path, ".github/");
}

static struct digest digest_all_but_prose(const struct source_files *files) {
    struct hash hash;
    hash_begin(&hash);
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->items[i].path;
        if (path_is_prose(path))
            continue;
        hash_add_text(&hash, path);
        hash_add_text(&hash, files->items[i].id);
    }
    return hash_end(&hash);
}

static bool open_contrast(const struct site *base, struct site *head, struct error *err) {
    struct survey *survey = head->survey;
    if (!survey->contrast) {
        struct contrast *contrast = survey->contrast = ARENA_NEW(head->arena, struct contrast);
        if (!contrast)
            return fail_memory(err);
        *contrast = (struct contrast){.base = base->build->directory,
                                      .head = head->build->directory,
                                      .kit = head->build->kit,
                                      .watch = ""};
        if (!compare_all(head->arena, contrast, &survey->common_files, &contrast->touches_all, err))
            return false;
        contrast->has_edits = !text_equal(digest_all_but_prose(&base->build->files).hex,
                                          digest_all_but_prose(&head->build->files).hex);
    }
    return compare_all(head->arena, survey->contrast, &survey->late_programs, &(bool){0}, err);
}

/* A program may be looked at, and its layout be run in its place. */
static bool was_watched(const struct trace *trace, const struct use *loaded) {
    struct path layout = path_format("%s.wick-0", loaded->path);
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (use->kind == RECORD_WATCHED &&
            (text_equal(use->path, loaded->path) ||
             (loaded->kind == RECORD_LOOKED && text_equal(use->path, layout.text))) &&
            (loaded->kind != RECORD_READ || text_equal(use->program, loaded->program)))
            return true;
    return false;
}

/* Another file reaches exported data by its name, with no instruction that is watched. */
static bool may_import_change(const struct contrast *contrast, const struct trace *trace,
                              const char *path) {
    const struct exporter *exporter = contrast->exporters;
    while (!text_equal(exporter->path, path))
        if (++exporter == contrast->exporters + contrast->exporter_count)
            return true;
    for (size_t i = 0; exporter->names.count && i < trace->count; i++) {
        const struct use *use = &trace->uses[i];
        if ((use->kind == RECORD_READ || use->kind == RECORD_EXECUTED) &&
            !path_within(contrast->kit, use->path) &&
            elf_may_use(use->path, &exporter->names, text_equal(use->path, path)))
            return true;
    }
    return false;
}

/* These have a daemon or another machine do the work, where it is not traced. */
static bool delegates(const struct use *use) {
    return use->kind == RECORD_EXECUTED &&
           name_matches("docker* podman* nerdctl kubectl ssh adb bazel* buck* gradle* mvnd sbt*",
                        use->name);
}

static bool read_trace(struct arena *arena, struct contrast *contrast, const struct trace *trace,
                       bool minds_threads, bool *is_untouched, struct error *err) {
    *is_untouched =
        trace->succeeded && trace->ended && trace->count && !trace->was_hit && !trace->caller;
    for (const struct use *use = trace->uses; *is_untouched && use < trace->uses + trace->count;
         use++) {
        const char *file = use->asked ? use->asked : use->own;
        *is_untouched = !delegates(use) && (use->kind != RECORD_WATCHED ||
                                            !may_import_change(contrast, trace, use->path));
        if (!file || !*is_untouched)
            continue;
        enum difference difference;
        if (!compare(arena, contrast, file, use->kind == RECORD_READ, &difference, err))
            return false;
        /* Variables that have moved may share a cache line between threads. */
        *is_untouched = difference == DIFFERENCE_NONE ||
                        (difference == DIFFERENCE_FUNCTIONS &&
                         !(minds_threads && trace->has_threads) && was_watched(trace, use));
    }
    return true;
}

static bool trace_head(const struct site *base, struct site *head, int cpu,
                       struct subject *subjects, size_t count, bool minds_threads,
                       bool *is_untouched, struct error *err) {
    *is_untouched = false;
    if (head->survey->cannot_trace || head->survey->avoids_ptrace)
        return true;
    if (!open_contrast(base, head, err))
        return false;
    struct contrast *contrast = head->survey->contrast;
    if (contrast->touches_all || !text_equal(contrast->base, base->build->directory) ||
        !run_alike(contrast, base, head))
        return true;

    struct arena scratch = {0};
    struct site copy = *head;
    copy.cpu = cpu;
    copy.layout = 0;
    struct errand errand = {rehearsal_run, &(struct rehearsal){subjects, count},
                            .watch = contrast->watch};
    struct trace trace;
    bool ok = trace_run(&scratch, &copy, &errand, &trace, err) &&
              survey_remember_data(head, &trace, err) &&
              read_trace(head->arena, contrast, &trace, minds_threads, is_untouched, err);
    arena_release(&scratch);
    return ok;
}

bool survey_is_untouched(const struct site *base, struct site *head, int cpu,
                         struct subject *subjects, size_t count, bool *is_untouched,
                         struct error *err) {
    return trace_head(base, head, cpu, subjects, count, true, is_untouched, err);
}

bool survey_runs_old_code(const struct site *base, struct site *head, struct subject *subject,
                          bool *is_old, struct error *err) {
    return trace_head(base, head, -1, subject, 1, false, is_old, err);
}

bool survey_found_new_code(const struct site *head) {
    return head->survey->contrast->watched.count > 0;
}

bool survey_may_differ_late(const struct site *head) {
    return survey_found_new_code(head) || head->survey->contrast->has_edits;
}
