/* Edited files that the sides do not share, although they may be a part of the workload. */
#include "engine/pipeline/sides.h"

#include "core/base/text.h"
#include "runner/survey/survey.h"

#include <string.h>
#include <sys/stat.h>

/* Cutting a file into tokens takes some fifty times its size. */
enum { LARGEST_OUTLINED = 512 << 10 };

/* Of being the workload, from the least. */
enum suspicion {
    PROSE,
    PRODUCT,
    AUXILIARY, /* a build script, a test or a tool: it may set a size */
    READ_DATA,
    SMALLER_DATA,
    BENCHMARKS,
    BESIDE_BENCHMARKS,
    /* Only together with one that is deleted, since the file may have been renamed. */
    ADDED_BENCHMARKS,
    SUSPICION_COUNT
};

struct search {
    struct experiment *experiment;
    struct sides_plan *plan;
    struct strings read; /* sorted: the data that either side's benchmarks were seen to read */
    struct strings found[SUSPICION_COUNT];
    bool deletes_benchmarks;
};

/* A file that differs, or that only one side has. */
struct edited {
    const char *path;
    const char *own;            /* from the folder of wick.yml, if it lies there */
    off_t sizes[ROLE_HEAD + 1]; /* -1 for a side that lacks it */
};

static bool list_read(struct search *search, bool *any_is_touched, struct error *err) {
    const struct trials *trials = &search->experiment->trials;
    const struct survey *last[ROLE_COUNT] = {0};
    for (const struct trial *trial = trials->items; trial < trials->items + trials->count;
         trial++) {
        if (!trial_is_paired(trial, ROLE_BASE) || trial->is_untouched)
            continue;
        *any_is_touched = true;
        for (enum role role = ROLE_BASE; role <= ROLE_HEAD; role++) {
            const struct survey *survey = trial->of[role]->site->survey;
            if (survey != last[role] && !strings_add_all(search->experiment->arena, &search->read,
                                                         survey->data_files.items, err))
                return false;
            last[role] = survey;
        }
    }
    strings_sort(&search->read);
    return true;
}

/* Data may also be compiled in, and then no benchmark is seen to read it. */
static enum suspicion suspect_data(const struct search *search, const struct edited *file) {
    bool is_smaller = file->sizes[ROLE_HEAD] < file->sizes[ROLE_BASE];
    if (strings_contain_sorted(&search->read, file->path))
        return is_smaller ? SMALLER_DATA : READ_DATA;
    if (!is_smaller || file->sizes[ROLE_HEAD] < 0)
        return path_is_prose(file->path) ? PROSE : PRODUCT;
    return name_is_document(file->path) && !path_is_prose(file->path) ? SMALLER_DATA : AUXILIARY;
}

static bool is_named_for_benchmarks(const char *own) {
    return name_matches("bench* *[/_.-]bench* *Bench* perf[/_.]* *[/_]perf[/_.]*", own);
}

static bool is_auxiliary(const char *own) {
    return path_is_aside(own) ||
           name_matches("[Mm]akefile* *.mk CMakeLists.txt *.cmake meson.build build.rs *.sh gen*",
                        path_name(own));
}

static bool suspect_code(struct search *search, struct arena *scratch, const struct edited *file,
                         enum suspicion *suspicion, struct error *err) {
    struct outline sides[2] = {0};
    bool is_new = file->sizes[ROLE_BASE] < 0, is_gone = file->sizes[ROLE_HEAD] < 0;
    bool keeps =
        file->sizes[ROLE_BASE] <= LARGEST_OUTLINED && file->sizes[ROLE_HEAD] <= LARGEST_OUTLINED;
    if (keeps &&
        !workload_read_outlines(scratch, search->experiment, search->plan, file->path, sides, err))
        return false;
    bool is_workload = sides[is_new ? ROLE_HEAD : ROLE_BASE].benchmark_words.count > 0 ||
                       is_named_for_benchmarks(file->own);
    *suspicion = is_workload && is_new ? ADDED_BENCHMARKS : PRODUCT;
    if (is_new || !(is_workload || is_auxiliary(file->own)))
        return true;
    if (keeps && !change_keeps_source(&search->plan->change, &sides[ROLE_BASE], &sides[ROLE_HEAD],
                                      &keeps, err))
        return false;
    bool edits_only_benchmarks =
        sides[ROLE_BASE].count && outlines_share_other_code(&sides[ROLE_BASE], &sides[ROLE_HEAD]);
    if (!keeps)
        *suspicion = !is_workload            ? AUXILIARY
                     : edits_only_benchmarks ? BENCHMARKS
                                             : BESIDE_BENCHMARKS;
    search->deletes_benchmarks |= is_workload && is_gone;
    return true;
}

static bool sort_edit(struct search *search, const struct source_file *source, struct error *err) {
    const struct side *sides = search->experiment->sides;
    const char *own = path_within(repo_folder(search->plan->base.repo), source->path);
    struct edited file = {source->path, own ? own : source->path, {0}};
    for (enum role role = ROLE_BASE; role <= ROLE_HEAD; role++) {
        struct stat status;
        struct path path = path_format("%s/%s", sides[role].builds->directory, source->path);
        file.sizes[role] = stat(path.text, &status) == 0 ? status.st_size : -1;
    }
    struct arena *arena = search->experiment->arena, scratch = {0};
    enum suspicion suspicion = PRODUCT;
    bool ok = true;
    if (source->kind != FILE_SUBMODULE && file_may_be_code(source))
        ok = suspect_code(search, &scratch, &file, &suspicion, err);
    else if (source->kind != FILE_SUBMODULE)
        suspicion = suspect_data(search, &file);
    arena_release(&scratch);
    return ok && strings_add(arena, &search->found[suspicion], arena_text(arena, file.path), err);
}

static bool sort_edits(struct search *search, struct error *err) {
    const struct side *sides = search->experiment->sides;
    struct strings *refused = &search->plan->refused.paths;
    strings_sort(refused);
    for (enum role role = ROLE_BASE; role <= ROLE_HEAD; role++) {
        const struct source_files *own = &sides[role].builds->files;
        const struct source_files *other = &sides[ROLE_HEAD - role].builds->files;
        for (const struct source_file *file = own->items; file < own->items + own->count; file++) {
            const struct source_file *twin =
                source_files_find(other, file->path, strlen(file->path));
            bool is_edit = !twin || (role == ROLE_HEAD && !text_equal(twin->id, file->id));
            if (is_edit && !strings_contain_sorted(refused, file->path) &&
                !sort_edit(search, file, err))
                return false;
        }
    }
    return true;
}

bool unshared_find(struct experiment *experiment, struct sides_plan *plan, bool seems_faster,
                   struct unshared *unshared, struct error *err) {
    struct search search = {.experiment = experiment, .plan = plan};
    const struct strings *found = search.found;
    bool any_is_touched = false;
    *unshared = (struct unshared){0};
    if (!list_read(&search, &any_is_touched, err) || (any_is_touched && !sort_edits(&search, err)))
        return false;
    for (enum suspicion suspicion = READ_DATA; suspicion <= BENCHMARKS; suspicion++)
        if (found[suspicion].count)
            unshared->likeliest = found[suspicion].items[0];

    /* Something has to be left that could be slower. That may be a program which wick takes for a
     * tool, or for data. Auxiliary files are edited too often to suspect them without a sign. */
    enum suspicion least;
    if (found[PRODUCT].count)
        least = seems_faster ? AUXILIARY : READ_DATA;
    else if (found[AUXILIARY].count)
        least = READ_DATA;
    else if (found[READ_DATA].count)
        least = SMALLER_DATA;
    else
        return true;
    enum suspicion most = search.deletes_benchmarks ? ADDED_BENCHMARKS : BESIDE_BENCHMARKS;
    for (enum suspicion suspicion = least; suspicion <= most; suspicion++) {
        if (!strings_add_all(experiment->arena, &unshared->paths, found[suspicion].items, err))
            return false;
        if (found[suspicion].count && suspicion != ADDED_BENCHMARKS)
            unshared->foremost = found[suspicion].items[0];
    }
    unshared->must_be_checked =
        seems_faster && (found[BENCHMARKS].count || found[BESIDE_BENCHMARKS].count);
    strings_sort(&unshared->paths);
    return true;
}
