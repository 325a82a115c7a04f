#include "engine/pipeline/edit_kinds.h"

#include "core/base/text.h"
#include "runner/survey/survey.h"

#include <string.h>
#include <sys/stat.h>

/* Cutting a file into tokens takes some fifty times its size. */
enum { LARGEST_OUTLINED = 512 << 10 };
/* A setting or a table of the product is mostly edited in place. An input grows by more bytes. */
enum { TELLING_GROWTH = 256 };

struct search {
    struct experiment *experiment;
    struct sides_plan *plan;
    struct strings read; /* sorted: the data that either side's benchmarks were seen to read */
    struct edit_kinds *kinds;
    /* No edit that is in question itself may vouch for a rename. */
    struct change change;
    struct doubtful {
        const char *path;
        enum edit_kind kind;
        bool is_beside_product, is_of_tests;
    } * doubtful;
    size_t doubtful_count;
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
        if (!trial_is_paired(trial, ROLE_BASE))
            continue;
        *any_is_touched |= !trial->is_untouched;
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
static enum edit_kind classify_data(const struct search *search, const struct edited *file,
                                    bool moves) {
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

static bool add_new_data(struct search *search, const char *path, bool is_of_tests,
                         struct error *err) {
    struct new_data *data = &search->kinds->data;
    struct arena *arena = search->experiment->arena;
    if (!strings_add(arena, &data->paths, arena_text(arena, path), err))
        return false;
    if (!is_of_tests)
        data->doubtful = data->paths.items[data->paths.count - 1];
    return true;
}

/* What lies with the tests is no part of the product, even where it is compiled in. Deep in the
 * sources, `test` may be the name of a command. */
static bool note_new_data(struct search *search, const struct edited *file, struct error *err) {
    bool is_read = strings_contain_sorted(&search->read, file->path);
    bool grows = file->sizes[ROLE_HEAD] >= file->sizes[ROLE_BASE] + TELLING_GROWTH;
    bool is_for_tests = name_matches("fixtures/* example/* examples/*", file->own) ||
                        (path_lies_in("test tests __tests__ testdata test[-_]data", file->own) &&
                         !name_matches("*src/*/test/* *cmd/test/* *commands/test/*", file->own));
    bool counts =
        is_for_tests
            ? is_read || (grows && file->sizes[ROLE_BASE] >= 0)
            : is_read && (grows || path_lies_in("corpus corpora inputs samples", file->own));
    return !counts || add_new_data(search, file->path, is_for_tests, err);
}

/* Not hit_test.c, nor a package `test` that the project ships. */
static bool is_plainly_of_tests(const char *own) {
    return name_matches("*_test.go test_*.py *.test.* *.spec.* conftest.py", path_name(own)) ||
           name_matches("test/* tests/* */tests/*", own);
}

static enum edit_kind classify_by_name(const char *own) {
    const char *name = path_name(own);
    if (name_matches("bench* *[/_.-]bench* *Bench* perf[/_.]* *[/_]perf[/_.]*", own))
        return BESIDE_BENCHMARKS;
    if (name_matches("[Mm]akefile* *.mk CMakeLists.txt *.cmake meson.build build.rs", name))
        return BUILD_SCRIPTS;
    if (name_matches("test_* *[_.]test.* *.spec.* conftest.py", name) ||
        name_matches("test/* tests/* */test/* */tests/*", own))
        return TESTS;
    return path_is_aside(own) ||
                   name_matches("*.sh gen[._/-]* */gen[._/-]* generat* */generat*", own)
               ? TOOLS
               : PRODUCT;
}

static bool is_outlined(const struct edited *file) {
    return file->sizes[ROLE_BASE] <= LARGEST_OUTLINED && file->sizes[ROLE_HEAD] <= LARGEST_OUTLINED;
}

static bool classify_code(struct search *search, const struct edited *file, enum edit_kind *kind,
                          struct error *err) {
    struct arena scratch = {0};
    struct outline sides[2] = {0};
    bool is_new = file->sizes[ROLE_BASE] < 0;
    bool ok = !is_outlined(file) || workload_read_outlines(&scratch, search->experiment,
                                                           search->plan, file->path, sides, err);
    *kind = sides[is_new ? ROLE_HEAD : ROLE_BASE].benchmark_words.count
                ? BESIDE_BENCHMARKS
                : classify_by_name(file->own);
    if (is_new)
        *kind = *kind == BESIDE_BENCHMARKS || *kind == TESTS ? COMPANIONS : PRODUCT;
    arena_release(&scratch);
    return ok;
}

static bool add_found(struct search *search, enum edit_kind kind, const char *path,
                      struct error *err) {
    struct arena *arena = search->experiment->arena;
    return strings_add(arena, &search->kinds->found[kind], arena_text(arena, path), err);
}

static size_t count_word(const struct strings *words, const char *word) {
    size_t count = 0;
    for (size_t i = 0; i < words->count; i++)
        count += text_equal(words->items[i], word);
    return count;
}

/* Go's `b.Loop()` keeps work that the compiler took out of a loop to `b.N`. */
static bool changes_loops(const struct outline *old, const struct outline *new) {
    return count_word(&new->words, "Loop") > count_word(&old->words, "Loop") &&
           count_word(&new->words, "N") < count_word(&old->words, "N");
}

/* An edit that only follows the rest of the change is a part of that. */
static bool weigh_edit(struct search *search, struct arena *scratch, const struct doubtful *edit,
                       struct error *err) {
    struct outline sides[2];
    struct outline *old = &sides[ROLE_BASE], *new = &sides[ROLE_HEAD];
    bool keeps = true;
    if (!workload_read_outlines(scratch, search->experiment, search->plan, edit->path, sides,
                                err) ||
        !change_keeps_source(&search->change, old, new, &keeps, err))
        return false;
    /* Benchmarks often loop over the tests' cases. */
    bool may_hold_cases =
        edit->is_of_tests || (edit->kind == BESIDE_BENCHMARKS && !edit->is_beside_product);
    if (may_hold_cases && (outline_gains_rows(old, new) || changes_loops(old, new)) &&
        !add_new_data(search, edit->path, edit->is_of_tests, err))
        return false;
    if (keeps || edit->kind != BESIDE_BENCHMARKS)
        return add_found(search, keeps ? PRODUCT : edit->kind, edit->path, err);
    if (old->count && outlines_share_other_code(old, new))
        return add_found(search, BENCHMARKS, edit->path, err);
    keeps = true;
    outline_keep_benchmarks(old);
    if (edit->is_beside_product && new->count &&
        !change_keeps_source(&search->change, old, new, &keeps, err))
        return false;
    if (!keeps)
        search->kinds->inseparable = edit->path;
    return add_found(search, BESIDE_BENCHMARKS, edit->path, err);
}

static bool weigh_edits(struct search *search, struct error *err) {
    struct arena *arena = search->experiment->arena;
    const struct change *whole = &search->plan->change;
    struct change *change = &search->change;
    *change = (struct change){
        .arena = arena, .repo = whole->repo, .shas = {whole->shas[0], whole->shas[1]}};
    bool ok = strings_add_all(arena, &change->workloads, whole->workloads.items, err);
    /* With no other edited code, a tool either is the product or has nothing to hide. */
    bool doubts_tools = search->kinds->found[PRODUCT].count;
    for (size_t i = 0; ok && i < search->doubtful_count; i++)
        if (doubts_tools || search->doubtful[i].kind != TOOLS)
            ok = strings_add(arena, &change->workloads, search->doubtful[i].path, err);
    strings_sort(&change->workloads);
    for (size_t i = 0; ok && i < search->doubtful_count; i++) {
        struct arena scratch = {0};
        ok = weigh_edit(search, &scratch, &search->doubtful[i], err);
        arena_release(&scratch);
    }
    return ok;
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
    if (source->kind == FILE_SUBMODULE)
        return add_found(search, PRODUCT, file.path, err);
    bool moves;
    if (!file_may_be_code(source))
        return change_moves_data(&search->plan->change, holder, source, &moves, err) &&
               add_found(search, classify_data(search, &file, moves), file.path, err) &&
               (moves || note_new_data(search, &file, err));
    enum edit_kind kind;
    if (!classify_code(search, &file, &kind, err))
        return false;
    if (kind >= PRODUCT || !is_outlined(&file))
        return add_found(search, kind, file.path, err);
    struct arena *arena = search->experiment->arena;
    struct doubtful *added = ARENA_APPEND(arena, search->doubtful, search->doubtful_count);
    if (!added || !(added->path = arena_text(arena, file.path)))
        return fail_memory(err);
    added->kind = kind;
    added->is_beside_product = classify_by_name(file.own) == PRODUCT;
    added->is_of_tests = is_plainly_of_tests(file.own);
    return true;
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
    struct strings *smaller = &search->kinds->found[SMALLER_DATA],
                   *unread = &search->kinds->found[UNREAD_DATA];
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

/* Benchmarks that list a folder are not seen to miss a file. */
static bool find_replaced(struct search *search, struct error *err) {
    const struct strings *data = &search->experiment->borrowed.data;
    struct arena scratch = {0};
    struct source_files old = {0};
    const struct build_request *base = &search->plan->base;
    bool ok = !data->count || repo_list_files(base->repo, &scratch, base->sha, &old, err);
    search->kinds->replaced = search->plan->edits.workload;
    for (size_t i = 0; ok && i < data->count; i++) {
        const char *path = data->items[i];
        const struct side *head = &search->experiment->sides[ROLE_HEAD];
        bool is_gone = !source_files_find(&head->builds->files, path, strlen(path));
        if (source_files_find(&old, path, strlen(path)) &&
            strings_contain_sorted(&search->read, is_gone ? path_above(path).text : path))
            search->kinds->replaced = path;
    }
    arena_release(&scratch);
    return ok;
}

bool edit_kinds_find(struct experiment *experiment, struct sides_plan *plan,
                     struct edit_kinds *kinds, struct error *err) {
    struct search search = {.experiment = experiment, .plan = plan, .kinds = kinds};
    bool any_is_touched = false;
    *kinds = (struct edit_kinds){0};
    if (!list_read(&search, &any_is_touched, err) || !find_replaced(&search, err))
        return false;
    return !(any_is_touched || kinds->replaced) ||
           (sort_edits(&search, err) && weigh_edits(&search, err) && join_siblings(&search, err));
}
