/* Edited files that the sides do not share, although they may be a part of the workload. */
#include "engine/pipeline/sides.h"

#include "core/base/text.h"
#include "runner/survey/survey.h"

#include <string.h>
#include <sys/stat.h>

/* Cutting a file into tokens takes some fifty times its size. */
enum { LARGEST_OUTLINED = 512 << 10 };

/* What an edited file seems to be. */
enum kind {
    BENCHMARKS,
    BESIDE_BENCHMARKS, /* in a file that has some, or is named for them */
    SMALLER_DATA,
    READ_DATA,
    /* These may set a size, but may also be under test. */
    TESTS,
    TOOLS,
    BUILD_SCRIPTS,
    PRODUCT,
    UNREAD_DATA, /* it may be compiled in */
    /* These go along with edited benchmarks, which may have moved or may name them. */
    COMPANIONS,
    HARMLESS,
    KIND_COUNT
};

struct search {
    struct experiment *experiment;
    struct sides_plan *plan;
    struct strings read; /* sorted: the data that either side's benchmarks were seen to read */
    struct strings found[KIND_COUNT];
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
static enum kind classify_data(const struct search *search, const struct edited *file, bool moves) {
    bool is_read = strings_contain_sorted(&search->read, file->path);
    bool is_smaller = file->sizes[ROLE_HEAD] < file->sizes[ROLE_BASE];
    if (moves)
        return is_read ? COMPANIONS : HARMLESS;
    if (is_read)
        return is_smaller ? SMALLER_DATA : READ_DATA;
    if (!is_smaller)
        return path_is_prose(file->path) ? HARMLESS : UNREAD_DATA;
    return name_is_document(file->path) && !path_is_prose(file->path) ? SMALLER_DATA : TOOLS;
}

static enum kind classify_by_name(const char *own) {
    const char *name = path_name(own);
    if (name_matches("bench* *[/_.-]bench* *Bench* perf[/_.]* *[/_]perf[/_.]*", own))
        return BESIDE_BENCHMARKS;
    if (name_matches("[Mm]akefile* *.mk CMakeLists.txt *.cmake meson.build build.rs", name))
        return BUILD_SCRIPTS;
    if (name_matches("test_* *[_.]test.* *.spec.* conftest.py", name) ||
        name_matches("test/* tests/* */test/* */tests/*", own))
        return TESTS;
    return path_is_aside(own) || name_matches("*.sh gen[._-]* generat*", name) ? TOOLS : PRODUCT;
}

static bool classify_code(struct search *search, struct arena *scratch, const struct edited *file,
                          enum kind *kind, struct error *err) {
    struct outline sides[2] = {0};
    bool is_new = file->sizes[ROLE_BASE] < 0;
    bool keeps =
        file->sizes[ROLE_BASE] <= LARGEST_OUTLINED && file->sizes[ROLE_HEAD] <= LARGEST_OUTLINED;
    if (keeps &&
        !workload_read_outlines(scratch, search->experiment, search->plan, file->path, sides, err))
        return false;
    *kind = sides[is_new ? ROLE_HEAD : ROLE_BASE].benchmark_words.count
                ? BESIDE_BENCHMARKS
                : classify_by_name(file->own);
    if (is_new)
        *kind = *kind == BESIDE_BENCHMARKS ? COMPANIONS : PRODUCT;
    if (is_new || *kind == PRODUCT)
        return true;
    if (keeps && !change_keeps_source(&search->plan->change, &sides[ROLE_BASE], &sides[ROLE_HEAD],
                                      &keeps, err))
        return false;
    if (keeps)
        *kind = PRODUCT;
    else if (*kind == BESIDE_BENCHMARKS && sides[ROLE_BASE].count &&
             outlines_share_other_code(&sides[ROLE_BASE], &sides[ROLE_HEAD]))
        *kind = BENCHMARKS;
    return true;
}

static bool sort_edit(struct search *search, enum role holder, const struct source_file *source,
                      struct error *err) {
    const struct side *sides = search->experiment->sides;
    const char *own = path_within(repo_folder(search->plan->base.repo), source->path);
    struct edited file = {source->path, own ? own : source->path, {0}};
    for (enum role role = ROLE_BASE; role <= ROLE_HEAD; role++) {
        struct stat status;
        struct path path = path_format("%s/%s", sides[role].builds->directory, source->path);
        file.sizes[role] = stat(path.text, &status) == 0 ? status.st_size : -1;
    }
    struct arena *arena = search->experiment->arena, scratch = {0};
    enum kind kind = PRODUCT;
    bool ok = true, moves = false;
    if (source->kind != FILE_SUBMODULE && file_may_be_code(source)) {
        ok = classify_code(search, &scratch, &file, &kind, err);
    } else if (source->kind != FILE_SUBMODULE) {
        ok = change_moves_data(&search->plan->change, holder, source, &moves, err);
        kind = classify_data(search, &file, moves);
    }
    arena_release(&scratch);
    return ok && strings_add(arena, &search->found[kind], arena_text(arena, file.path), err);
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
                !sort_edit(search, role, file, err))
                return false;
        }
    }
    return true;
}

/* Its folder and its extension. */
static struct path shelf_of(const char *path) {
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return path_format("%.*s%s", (int)(name - path), path, dot ? dot : "");
}

/* What one file of a corpus has lost, another may have gained. */
static bool join_siblings(struct search *search, struct error *err) {
    struct arena *arena = search->experiment->arena;
    struct strings *smaller = &search->found[SMALLER_DATA], *unread = &search->found[UNREAD_DATA];
    struct strings shelves = {0}, rest = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < smaller->count; i++)
        ok = strings_add(arena, &shelves, arena_text(arena, shelf_of(smaller->items[i]).text), err);
    strings_sort(&shelves);
    for (size_t i = 0; ok && i < unread->count; i++) {
        bool joins = strings_contain_sorted(&shelves, shelf_of(unread->items[i]).text);
        ok = strings_add(arena, joins ? smaller : &rest, unread->items[i], err);
    }
    *unread = rest;
    return ok;
}

/* Of the kinds from `first` to `last`; NULL if there is none. */
static const char *first_found(const struct search *search, enum kind first, enum kind last) {
    while (first < last && !search->found[first].count)
        first++;
    return search->found[first].count ? search->found[first].items[0] : NULL;
}

/* A set of all up to the kind `last`, if it has any from `first` on. Something has to be left that
 * could be slower. */
static bool add_set(const struct search *search, enum kind first, enum kind last,
                    struct unshared *unshared, struct error *err) {
    struct arena *arena = search->experiment->arena;
    struct suspects set = {.foremost = first_found(search, first, last), .is_likely = last < TESTS};
    set.must_be_checked = first == BENCHMARKS && first_found(search, BENCHMARKS, SMALLER_DATA);
    if (!set.foremost || !first_found(search, last + 1, UNREAD_DATA))
        return true;
    bool ok = !first_found(search, BENCHMARKS, BESIDE_BENCHMARKS) ||
              strings_add_all(arena, &set.paths, search->found[COMPANIONS].items, err);
    for (enum kind kind = 0; ok && kind <= last; kind++)
        ok = strings_add_all(arena, &set.paths, search->found[kind].items, err);
    strings_sort(&set.paths);
    struct suspects *added = ARENA_APPEND(arena, unshared->sets, unshared->count);
    if (added)
        *added = set;
    return ok && (added || fail_memory(err));
}

bool unshared_find(struct experiment *experiment, struct sides_plan *plan,
                   struct unshared *unshared, struct error *err) {
    struct search search = {.experiment = experiment, .plan = plan};
    bool any_is_touched = false;
    *unshared = (struct unshared){0};
    if (!list_read(&search, &any_is_touched, err) ||
        (any_is_touched && !sort_edits(&search, err)) || !join_siblings(&search, err))
        return false;
    const struct strings *benchmarks = &search.found[BENCHMARKS];
    unshared->likeliest =
        benchmarks->count ? benchmarks->items[0] : first_found(&search, SMALLER_DATA, READ_DATA);

    /* Where no other code is edited, what the benchmarks read may itself be the program. */
    bool reads_program = search.found[READ_DATA].count && !first_found(&search, TOOLS, PRODUCT);
    bool ok = (!reads_program || add_set(&search, BENCHMARKS, SMALLER_DATA, unshared, err)) &&
              add_set(&search, reads_program ? READ_DATA : BENCHMARKS, READ_DATA, unshared, err);
    for (enum kind kind = TESTS; ok && kind <= BUILD_SCRIPTS; kind++)
        ok = add_set(&search, kind, kind, unshared, err);
    return ok;
}
