#include "runner/measure/side.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "runner/survey/spare_headers.h"
#include "runner/survey/survey.h"

#include <string.h>

bool side_build(struct arena *arena, struct build_request request, struct side *side,
                struct error *err) {
    const struct config *config = request.config;
    *side = (struct side){
        .config = config, .working_tree = repo_root(request.repo), .random = random_fresh()};
    if (config->suite_count == 0)
        return fail(err, "%s has no suites: add one, such as 'suites: {main: {worker: ./bench}}'",
                    config->top->file);
    side->builds = arena_alloc(arena, config->variant_count, sizeof *side->builds);
    if (!side->builds)
        return fail_memory(err);
    for (; side->build_count < config->variant_count; side->build_count++) {
        request.variant = &config->variants[side->build_count];
        if (!build_open(arena, &request, &side->builds[side->build_count], err))
            return false;
    }
    return true;
}

void side_close(struct side *side) {
    while (side->build_count)
        build_close(&side->builds[--side->build_count]);
}

bool side_check_headers(const struct side *older, const struct side *head, bool stands_alone,
                        struct error *err) {
    for (size_t i = 0; i < head->build_count; i++) {
        const char *partner = NULL;
        for (size_t k = 0; k < older->build_count; k++)
            if (!k || text_equal(older->config->variants[k].name, head->config->variants[i].name))
                partner = older->builds[k].directory;
        if (!spare_headers_check(partner, head->builds[i].directory, stands_alone, err))
            return false;
    }
    return true;
}

static bool check_names(struct arena *arena, const struct strings *names, struct error *err) {
    if (names->count == 0)
        return fail(err, "it lists no benchmarks");
    const char **sorted = arena_copy(arena, names->items, names->count, sizeof *sorted);
    if (!sorted)
        return fail_memory(err);
    strings_sort(&(struct strings){sorted, names->count});
    for (size_t i = 1; i < names->count; i++)
        if (text_equal(sorted[i - 1], sorted[i]))
            return fail(err, "it has two benchmarks named '%s': rename one", sorted[i]);
    return true;
}

static const char *with_variant(struct arena *arena, const char *name, const char *variant) {
    return name && variant ? arena_format(arena, "%s@%s", name, variant) : name;
}

bool side_add_broken(struct arena *arena, struct side *side, const struct suite *suite,
                     const char *variant, const char *reason, struct error *err) {
    struct broken_suite broken = {with_variant(arena, suite->name, variant), suite, variant,
                                  reason};
    struct broken_suite *slot = ARENA_APPEND(arena, side->broken, side->broken_count);
    if (!slot || !broken.name || !broken.reason)
        return fail_memory(err);
    *slot = broken;
    return interrupt_check(err);
}

static bool add_skipped(struct arena *arena, struct side *side, const struct suite *suite,
                        const char *program, struct error *err) {
    const char *reason = arena_format(arena, "'%s' is not installed", program);
    struct broken_suite *slot = ARENA_APPEND(arena, side->skipped, side->skipped_count);
    if (!slot || !reason)
        return fail_memory(err);
    *slot = (struct broken_suite){suite->name, suite, NULL, reason};
    return strings_add(arena, &side->notes,
                       arena_format(arena, "suite '%s' was skipped: %s", suite->name, reason), err);
}

static struct broken_suite *find_suite(struct broken_suite *suites, size_t count,
                                       const struct benchmark *benchmark) {
    const char *variant = strrchr(benchmark->name, '@');
    for (size_t i = 0; i < count; i++)
        if (text_equal(suites[i].suite->name, benchmark->site->suite->name) &&
            (!suites[i].variant || (variant && text_equal(variant + 1, suites[i].variant))))
            return &suites[i];
    return NULL;
}

struct broken_suite *side_find_broken(const struct side *side, const struct benchmark *benchmark) {
    return find_suite(side->broken, side->broken_count, benchmark);
}

struct broken_suite *side_find_skipped(const struct side *side, const struct benchmark *benchmark) {
    return find_suite(side->skipped, side->skipped_count, benchmark);
}

static bool list_site(struct arena *arena, struct side *side, struct site *site,
                      const char *variant, struct error *err) {
    const struct suite *suite = site->suite;
    struct strings names = {0};
    const char *input;
    if (!inputs_fingerprint(arena, site, &input, err) ||
        !survey_list(site, side->working_tree, &side->notes, &names, err) ||
        !check_names(arena, &names, err))
        return side_add_broken(arena, side, suite, variant, arena_text(arena, err->message), err);
    for (size_t i = 0; i < names.count; i++) {
        const char *name =
            with_variant(arena, arena_format(arena, "%s/%s", suite->name, names.items[i]), variant);
        struct benchmark *benchmark = ARENA_APPEND(arena, side->benchmarks, side->benchmark_count);
        if (!name || !benchmark)
            return fail_memory(err);
        *benchmark = (struct benchmark){
            .name = name, .site = site, .subject = {.name = names.items[i]}, .input = input};
    }
    return true;
}

bool side_list_suite(struct arena *arena, struct side *side, const struct suite *suite,
                     const struct testbed *testbed, struct error *err) {
    for (size_t i = 0; i < suite->needs.count; i++)
        if (!path_find_program(arena, suite->needs.items[i]))
            return add_skipped(arena, side, suite, suite->needs.items[i], err);
    for (size_t i = 0; i < side->build_count; i++) {
        struct site *site = ARENA_NEW(arena, struct site);
        if (!site)
            return fail_memory(err);
        *site = (struct site){
            .suite = suite,
            .build = &side->builds[i],
            .cpu = testbed->pinned && suite->pinning != PIN_NEVER ? testbed->pinned_cpu : -1,
            .random = &side->random,
            .arena = arena};
        if (!list_site(arena, side, site, side->config->variants[i].name, err))
            return false;
    }
    return true;
}

bool side_list(struct arena *arena, struct side *side, const struct testbed *testbed,
               const char *filter, struct error *err) {
    for (size_t i = 0; i < side->config->suite_count; i++) {
        const struct suite *suite = &side->config->suites[i];
        if (suite_may_match(suite->name, filter) &&
            !side_list_suite(arena, side, suite, testbed, err))
            return false;
    }
    return true;
}

bool side_names_sorted(struct arena *arena, const struct side *side, struct strings *names,
                       struct error *err) {
    for (size_t i = 0; i < side->benchmark_count; i++)
        if (!strings_add(arena, names, side->benchmarks[i].name, err))
            return false;
    strings_sort(names);
    return true;
}

/* One build's text as it is; several as "variant: text; variant: text". */
static void add_detail(struct buffer *out, const struct side *side, size_t index,
                       const char *text) {
    if (!text || !*text)
        return;
    if (side->build_count > 1)
        buffer_format(out, "%s%s: ", out->size ? "; " : "", side->config->variants[index].name);
    buffer_add_text(out, text);
}

bool side_describe_toolchain(struct arena *arena, const struct side *side, struct testbed *testbed,
                             struct error *err) {
    struct buffer compilers = {0};
    struct buffer flags = {0};
    for (size_t i = 0; i < side->build_count; i++) {
        add_detail(&compilers, side, i, side->builds[i].compiler);
        add_detail(&flags, side, i, side->builds[i].flags);
    }
    const char *all_compilers = buffer_finish(&compilers, arena);
    const char *all_flags = buffer_finish(&flags, arena);
    if (!all_compilers || !all_flags)
        return fail_memory(err);
    testbed->compiler = *all_compilers ? all_compilers : NULL;
    testbed->flags = *all_flags ? all_flags : NULL;
    return true;
}
