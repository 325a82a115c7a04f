#include "runner/suites/worker.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <stdlib.h>

static bool add_request(struct arena *arena, struct process_options *options, const char *request,
                        struct error *err) {
    options->request = arena_format(arena, "%s\n", request);
    /* What a benchmark prints would keep wick busy beside it. */
    options->output = text_equal(request, "list") ? OUTPUT_LOG : OUTPUT_DISCARD;
    if (!options->request)
        return fail_memory(err);
    return site_set_variable(arena, options, "WICK_PROTOCOL=1", err);
}

bool worker_ask(struct arena *arena, const struct process_options *options, const char *request,
                struct strings *lines, struct error *err) {
    struct process_options asking = *options;
    if (!add_request(arena, &asking, request, err))
        return false;
    struct process_result result;
    *lines = (struct strings){0};
    bool ok = process_run(&asking, &result, err) && worker_read_lines(arena, &result, lines, err);
    process_result_release(&result);
    return ok;
}

static bool list(struct site *site, struct arena *arena, struct strings *names, struct error *err) {
    struct process_options options;
    struct strings lines;
    if (!site_prepare_steady(site, arena, site->suite->command, &options, err) ||
        !worker_ask(arena, &options, "list", &lines, err))
        return false;
    for (size_t i = 0; i < lines.count; i++) {
        const char *name = worker_value(lines.items[i], "benchmark");
        if (name && *name && !strings_add(arena, names, name, err))
            return false;
    }
    return true;
}

static bool prepare_timing(struct arena *arena, struct site *site, const struct subject *subject,
                           struct sampling sampling, struct process_options *options,
                           struct error *err) {
    const char *request = arena_format(arena, "time %" PRIu64 " %u %u %s", subject->batch,
                                       sampling.warmup, sampling.samples, subject->name);
    const char *turn = arena_format(arena, "WICK_TURN=%u", sampling.turn);
    if (!request || !turn)
        return fail_memory(err);
    return site_prepare(site, arena, site->suite->command, options, err) &&
           site_set_variable(arena, options, turn, err) &&
           add_request(arena, options, request, err);
}

static bool read_timing(struct arena *arena, struct process_result *result, struct subject *subject,
                        struct measurements *out, struct error *err) {
    struct measurement *time = measurements_add(arena, out, subject->name, METRIC_TIME, UNIT_NS);
    if (!time)
        return fail_memory(err);
    struct strings lines = {0};
    struct error reason;
    if (worker_read_lines(arena, result, &lines, &reason) &&
        worker_read_timing(arena, &lines, &subject->batch, time, &reason))
        return true;
    return arena_keep_text(arena, reason.message, &time->failure, err);
}

static bool observe_in_turns(struct site *const *sites, struct subject *const *subjects,
                             size_t count, struct sampling sampling, struct arena *arena,
                             struct measurements *out, struct error *err) {
    struct process_options options[LARGEST_RING] = {0};
    struct process_result results[LARGEST_RING];
    for (size_t i = 0; i < count; i++)
        if (!prepare_timing(arena, sites[i], subjects[i], sampling, &options[i], err))
            return false;
    bool ok = process_run_ring(options, results, count, err);
    for (size_t i = 0; i < count; i++) {
        ok = ok && read_timing(arena, &results[i], subjects[i], &out[i], err);
        process_result_release(&results[i]);
    }
    return ok;
}

static bool observe(struct site *site, struct subject *const *subjects, size_t count,
                    struct sampling sampling, struct arena *arena, struct measurements *out,
                    struct error *err) {
    sampling.turn = 0;
    return observe_in_turns(&site, subjects, count, sampling, arena, out, err);
}

static bool ask_counting_heap(struct arena *arena, const struct site *site,
                              struct process_options options, const char *request,
                              struct strings *lines) {
    const char *others = getenv("LD_PRELOAD");
    const char *preload =
        arena_format(arena, "LD_PRELOAD=%s %s", site->build->heap_counter, others ? others : "");
    struct error ignored;
    return site_set_variable(arena, &options, preload, &ignored) &&
           worker_ask(arena, &options, request, lines, &ignored);
}

static bool inspect(struct site *site, struct subject *subject, struct arena *arena,
                    struct measurements *out, struct error *err) {
    struct process_options options;
    struct strings lines;
    const char *request = arena_format(arena, "inspect %s", subject->name);
    if (!request)
        return fail_memory(err);
    if (!site_prepare_steady(site, arena, site->suite->command, &options, err))
        return false;
    /* Some programs, such as those built with a sanitizer, refuse to run under the counter. */
    bool answered =
        site->build->heap_counter && ask_counting_heap(arena, site, options, request, &lines);
    if (!answered && !(interrupt_check(err) && worker_ask(arena, &options, request, &lines, err)))
        return false;
    subject->sharing = strings_contain(&lines, "turns") ? SHARING_TURNS : SHARING_NONE;
    return worker_read_facts(arena, &lines, subject->name, out, err);
}

const struct suite_kind worker_suite = {.key = "worker",
                                        .list = list,
                                        .observe = observe,
                                        .observe_in_turns = observe_in_turns,
                                        .inspect = inspect};
