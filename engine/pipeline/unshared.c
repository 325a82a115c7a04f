/* Edited files that the base was not given, although they may be a part of the workload. */
#include "engine/pipeline/sides.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/survey.h"

#include <string.h>
#include <sys/stat.h>

enum suspicion { OTHER_CODE, IRRELEVANT, READ_DATA, SMALLER_DATA, BENCHMARKS, BESIDE_BENCHMARKS };

struct search {
    struct experiment *experiment;
    struct sides_plan *plan;
    struct strings read; /* sorted: the data that either side's benchmarks were seen to read */
    struct strings found[BESIDE_BENCHMARKS + 1]; /* by suspicion */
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

/* -1 for a file that the side lacks. */
static off_t size_at(const struct search *search, enum role role, const char *path) {
    const char *checkout = search->experiment->sides[role].builds->directory;
    struct stat status;
    return stat(path_format("%s/%s", checkout, path).text, &status) == 0 ? status.st_size : -1;
}

/* A document may also be compiled in, and then no benchmark is seen to read it. */
static enum suspicion suspect_data(const struct search *search, const char *path) {
    off_t size = size_at(search, ROLE_HEAD, path);
    bool is_smaller = size < size_at(search, ROLE_BASE, path);
    if (strings_contain_sorted(&search->read, path))
        return is_smaller ? SMALLER_DATA : READ_DATA;
    if (path_is_prose(path))
        return IRRELEVANT;
    return is_smaller && size >= 0 && name_is_document(path) ? SMALLER_DATA : OTHER_CODE;
}

static bool suspect_code(const struct search *search, const char *path, enum suspicion *suspicion,
                         struct error *err) {
    struct outline sides[2];
    bool keeps = true;
    *suspicion = OTHER_CODE;
    if (size_at(search, ROLE_BASE, path) < 0 || size_at(search, ROLE_HEAD, path) < 0)
        return true;
    if (!workload_read_outlines(search->experiment, search->plan, path, sides, err))
        return false;
    bool has_benchmarks = sides[ROLE_BASE].benchmark_words.count > 0;
    if (!has_benchmarks && !name_matches("*[Bb]ench* perf[_/.]* *[_/]perf[_/.]*", path))
        return true;
    if (!change_keeps_source(&search->plan->change, &sides[ROLE_BASE], &sides[ROLE_HEAD], &keeps,
                             err))
        return false;
    if (!keeps)
        *suspicion = outlines_share_other_code(&sides[ROLE_BASE], &sides[ROLE_HEAD])
                         ? BENCHMARKS
                         : BESIDE_BENCHMARKS;
    return true;
}

static bool sort_edit(struct search *search, const struct source_file *file, struct error *err) {
    enum suspicion suspicion = OTHER_CODE;
    if (file->kind != FILE_SUBMODULE && !file_may_be_code(file))
        suspicion = suspect_data(search, file->path);
    else if (file->kind != FILE_SUBMODULE && !suspect_code(search, file->path, &suspicion, err))
        return false;
    struct arena *arena = search->experiment->arena;
    return strings_add(arena, &search->found[suspicion], arena_text(arena, file->path), err);
}

static bool sort_edits(struct search *search, struct error *err) {
    const struct source_files *old = &search->experiment->sides[ROLE_BASE].builds->files;
    const struct source_files *new = &search->experiment->sides[ROLE_HEAD].builds->files;
    struct strings *refused = &search->plan->refused.paths;
    strings_sort(refused);
    for (enum role role = ROLE_BASE; role <= ROLE_HEAD; role++) {
        const struct source_files *own = role == ROLE_BASE ? old : new;
        for (const struct source_file *file = own->items; file < own->items + own->count; file++) {
            const struct source_file *twin =
                source_files_find(own == old ? new : old, file->path, strlen(file->path));
            bool is_edit = !twin || (role == ROLE_HEAD && !text_equal(twin->id, file->id));
            if (is_edit && !strings_contain_sorted(refused, file->path) &&
                !sort_edit(search, file, err))
                return false;
        }
    }
    return true;
}

bool unshared_find(struct experiment *experiment, struct sides_plan *plan,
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

    /* With no other edit, the program may be one that wick takes for data. */
    enum suspicion least = found[OTHER_CODE].count  ? READ_DATA
                           : found[READ_DATA].count ? SMALLER_DATA
                                                    : BESIDE_BENCHMARKS + 1;
    for (enum suspicion suspicion = least; suspicion <= BESIDE_BENCHMARKS; suspicion++)
        if (!strings_add_all(experiment->arena, &unshared->paths, found[suspicion].items, err))
            return false;
    strings_sort(&unshared->paths);
    return true;
}
