/* Whether the two sides do the same work, where a change edits the benchmarks themselves. */
#include "engine/pipeline/sides.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"

#include <ctype.h>
#include <string.h>

enum { LARGEST_SOURCE = 16 << 20 };

/* What goes on with a word, besides letters and digits. A shell's words hold signs too, as in
 * c++17. In code those are operators, with spaces around them or without. */
static const char IN_CODE[] = "_.", IN_SHELL[] = "_.+-";

/* Only one that begins its line: elsewhere these marks may be operators. */
static const char *skip_comment(const char *line) {
    static const char *const marks[] = {"//", "/*", "* ", "# "};
    const char *start = line + strspn(line, " \t");
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_starts_with(start, marks[i]))
            return strchrnul(start, '\n');
    return line;
}

/* Leaves out comments, what is part of a name or a version, as in sha256 and 1.2.0, and single
 * digits that say little: 0, 1, and the 2 of a redirection. */
static bool list_numbers(struct arena *arena, const char *text, const char *joiners,
                         struct strings *numbers, struct error *err) {
    for (const char *end = text; end && *end;) {
        if (end == text || end[-1] == '\n')
            end = skip_comment(end);
        const char *word = end;
        unsigned dots = 0;
        /* Two dots in a row make a range. */
        while (isalnum((unsigned char)*end) ||
               (*end && strchr(joiners, *end) && !text_starts_with(end, "..")))
            dots += *end++ == '.';
        size_t length = (size_t)(end - word);
        bool is_telling = length > 1 ? dots < 2 : *word > '1' && *end != '>';
        if (isdigit((unsigned char)*word) && is_telling &&
            !strings_add(arena, numbers, arena_slice(arena, word, length), err))
            return false;
        if (!length && *end)
            end += text_starts_with(end, "..") ? 2 : 1;
    }
    strings_sort(numbers);
    return true;
}

/* Following a renamed function or adding a benchmark keeps every number. Resizing does not. */
static bool find_lost_number(const char *old, const char *new, const char *joiners, bool *is_lost,
                             struct error *err) {
    struct arena scratch = {0};
    struct strings before = {0}, after = {0};
    bool ok = list_numbers(&scratch, old, joiners, &before, err) &&
              list_numbers(&scratch, new, joiners, &after, err);
    size_t kept = 0;
    for (size_t i = 0; ok && i < after.count && kept < before.count; i++)
        kept += text_equal(before.items[kept], after.items[i]);
    *is_lost |= kept < before.count;
    arena_release(&scratch);
    return ok;
}

static void write_recipe(struct buffer *out, const struct config *config) {
    buffer_add_text(out, config->build ? config->build : "");
    for (const struct variant *variant = config->variants;
         variant < config->variants + config->variant_count; variant++)
        for (size_t i = 0; i < variant->environment.count; i++)
            buffer_format(out, " %s", variant->environment.items[i]);
}

bool recipe_is_resized(const struct config *base, const struct config *head, bool *is_resized,
                       struct error *err) {
    struct buffer old = {0}, new = {0};
    write_recipe(&old, base);
    write_recipe(&new, head);
    *is_resized = false;
    bool ok = buffer_check(&old, err) && buffer_check(&new, err) &&
              find_lost_number(buffer_text(&old), buffer_text(&new), IN_SHELL, is_resized, err);
    buffer_release(&old);
    buffer_release(&new);
    return ok;
}

static bool defines_benchmarks(const char *path, const char *text) {
    static const char *const marks[] = {"wick_loop",  "wick_worker", "BENCHMARK(", "func Benchmark",
                                        "criterion_", "#[bench]",    "@Benchmark", "[Benchmark",
                                        "(benchmark", "tinybench"};
    bool defines = strcasestr(basename(path), "bench");
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        defines |= strstr(text, marks[i]) != NULL;
    return defines;
}

static bool read_edit(struct experiment *experiment, const struct sides_plan *plan,
                      const char *path, struct edits *edits, struct error *err) {
    const char *checkout = experiment->sides[ROLE_HEAD].builds->directory;
    const char *heads = path_join(experiment->arena, checkout, path);
    struct buffer old = {0}, new = {0};
    struct error deleted;
    bool was_found;
    bool ok = (heads || fail_memory(err)) &&
              repo_read_file(plan->base.repo, plan->base.sha, path, &old, &was_found, err);
    if (ok && !defines_benchmarks(path, buffer_text(&old))) {
        edits->product = path;
    } else if (ok && !edits->workload && file_read(heads, LARGEST_SOURCE, &new, &deleted)) {
        bool is_resized = false;
        ok = find_lost_number(buffer_text(&old), buffer_text(&new), IN_CODE, &is_resized, err);
        edits->workload = is_resized ? path : NULL;
    }
    buffer_release(&old);
    buffer_release(&new);
    return ok;
}

bool workloads_read_edits(struct experiment *experiment, struct sides_plan *plan,
                          struct error *err) {
    struct borrowed *all = plan->refused.paths.count ? &plan->refused : &experiment->borrowed;
    if (!plan->judges_change || !job_has_config(experiment->job, plan->base.sha))
        return true;
    plan->edits.are_any = all->replaced.count > 0;
    strings_sort(&all->code);
    for (size_t i = 0; i < all->replaced.count; i++) {
        const char *path = all->replaced.items[i];
        if (!strings_contain_sorted(&all->code, path))
            plan->edits.workload = path;
        else if (!read_edit(experiment, plan, path, &plan->edits, err))
            return false;
    }
    return true;
}

static bool is_built_by(const struct side *side, const struct benchmark *benchmark) {
    for (size_t i = 0; side && i < side->build_count; i++)
        if (benchmark->site->build == &side->builds[i])
            return true;
    return false;
}

static bool keeps_own_workload(const struct experiment *experiment, const struct benchmark *old) {
    const struct side *base = &experiment->sides[ROLE_BASE];
    return base->config->borrowing != BORROW_ALL || !is_built_by(base, old);
}

/* Those that the head has too. Sorted. */
static bool list_unshared(struct experiment *experiment, struct strings *names, struct error *err) {
    struct arena *arena = experiment->arena;
    const struct side *base = &experiment->sides[ROLE_BASE];
    struct strings olds = {0}, news = {0};
    if (!side_names_sorted(arena, base, &olds, err) ||
        !side_names_sorted(arena, &experiment->sides[ROLE_HEAD], &news, err))
        return false;
    for (size_t i = 0; i < base->benchmark_count; i++) {
        const struct benchmark *old = &base->benchmarks[i];
        const char *name =
            policy_matched_name(arena, experiment->schedule.policy, old->name, &olds, &news);
        if (!name)
            return fail_memory(err);
        if (!old->failure && keeps_own_workload(experiment, old) &&
            strings_contain_sorted(&news, name) && !strings_add(arena, names, old->name, err))
            return false;
    }
    strings_sort(names);
    return true;
}

/* The head's own files are what gets merged, so their failures stand. */
bool workloads_agree(struct experiment *experiment, struct sides_plan *plan, struct error *err) {
    struct arena *arena = experiment->arena;
    const struct config *old = experiment->sides[ROLE_BASE].config;
    struct strings names = {0};
    if (plan->edits.are_any && !list_unshared(experiment, &names, err))
        return false;
    if (!names.count)
        return true;
    struct build_request request = plan->head;
    struct side *take = take_new(experiment);
    if (!take)
        return fail_memory(err);
    if (!plan_overlay(arena, &request, old, plan->base.sha, err) ||
        !overlay_set_borrowing(arena, &request, BORROW_ALL, plan->head.sha, err))
        return false;
    if (!side_build(arena, request, take, err))
        return interrupt_check(err);
    const char *filter = experiment_older_filter(experiment, plan->selection.filter);
    for (size_t i = 0; i < old->suite_count; i++)
        if (suite_may_match(old->suites[i].name, filter) &&
            !side_list_suite(arena, take, &old->suites[i], &experiment->testbed, err))
            return false;
    size_t kept = 0;
    for (size_t i = 0; i < take->benchmark_count; i++)
        if (strings_contain_sorted(&names, take->benchmarks[i].name))
            take->benchmarks[kept++] = take->benchmarks[i];
    take->benchmark_count = kept;
    plan->edits.undone = take;
    return take_rehearse(experiment, plan->selection, take, err) &&
           take_rehearse(experiment, plan->selection, &experiment->sides[ROLE_HEAD], err) &&
           take_adopt(experiment, ROLE_HEAD, take, FOR_WORKING, err);
}

static const char *describe_edit(struct arena *arena, const char *what) {
    return arena_format(
        arena, "the head edits its workload in '%s', and neither side can run the other's", what);
}

bool workloads_mark_unequal(struct experiment *experiment, const struct sides_plan *plan,
                            struct error *err) {
    for (size_t i = 0; plan->judges_change && i < experiment->trials.count; i++) {
        struct trial *trial = &experiment->trials.items[i];
        const struct benchmark *old = trial->of[ROLE_BASE], *new = trial->of[ROLE_HEAD];
        if (!old || !new)
            continue;
        bool is_resized = plan->has_resized_recipe;
        if (!find_lost_number(old->site->suite->command, new->site->suite->command, IN_SHELL,
                              &is_resized, err))
            return false;
        bool are_apart =
            keeps_own_workload(experiment, old) && !is_built_by(plan->edits.undone, new);
        const char *file = is_resized ? "wick.yml" : are_apart ? plan->edits.workload : NULL;
        if (file && !(trial->unfairness = describe_edit(experiment->arena, file)))
            return fail_memory(err);
    }
    return true;
}
