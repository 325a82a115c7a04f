#include "runner/suites/worker.h"

#include "core/base/clock.h"
#include "core/base/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct request {
    const char *line;
    unsigned turn;
};

/* What one side is asked, and what it answers. */
struct dialogue {
    struct process_options options;
    struct request *requests;
    struct worker_reply *replies;
};

static bool open_dialogue(struct arena *arena, size_t count, struct dialogue *dialogue,
                          struct error *err) {
    dialogue->requests = arena_alloc(arena, count, sizeof *dialogue->requests);
    dialogue->replies = arena_alloc(arena, count, sizeof *dialogue->replies);
    return (dialogue->requests && dialogue->replies) || fail_memory(err);
}

static bool add_requests(struct arena *arena, const struct request *requests, size_t count,
                         struct process_options *options, struct error *err) {
    struct buffer lines = {0}, turns = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_format(&lines, "%s\n", requests[i].line);
        buffer_format(&turns, "%s%u", i ? "," : "WICK_TURN=", requests[i].turn);
    }
    options->request = buffer_finish(&lines, arena);
    options->later_requests = count - 1;
    /* What a benchmark prints would keep wick busy beside it. */
    options->output = text_equal(requests->line, "list") ? OUTPUT_LOG : OUTPUT_DISCARD;
    const char *assignment = buffer_finish(&turns, arena);
    return ((options->request && assignment) || fail_memory(err)) &&
           site_set_variable(arena, options, assignment, err) &&
           site_set_variable(arena, options, "WICK_PROTOCOL=1", err);
}

/* Starts one process for each side, with the requests from `*next` on, and moves that past those
 * that are settled. After a failure, sides that take turns are out of step. */
static bool ask_rest(struct arena *arena, struct dialogue *sides, size_t side_count, size_t count,
                     size_t *next, struct error *err) {
    struct process_options options[LARGEST_RING] = {0};
    struct process_result results[LARGEST_RING];
    size_t settled = count - *next;
    for (size_t i = 0; i < side_count; i++) {
        options[i] = sides[i].options;
        if (!add_requests(arena, sides[i].requests + *next, settled, &options[i], err))
            return false;
    }
    bool ok = process_run_ring(options, results, side_count, err);
    for (size_t i = 0; i < side_count; i++) {
        struct worker_reply *replies = sides[i].replies + *next;
        size_t read = count - *next;
        ok = ok && worker_read_replies(arena, &results[i], replies, &read, err);
        for (size_t k = 0; ok && k < settled; k++)
            if (k + 1 == read || (side_count > 1 && replies[k].failure))
                settled = k + 1;
        process_result_release(&results[i]);
    }
    *next += settled;
    return ok;
}

static bool ask_all(struct arena *arena, struct dialogue *sides, size_t side_count, size_t count,
                    struct error *err) {
    for (size_t next = 0; next < count;)
        if (!ask_rest(arena, sides, side_count, count, &next, err))
            return false;
    return true;
}

bool worker_ask(struct arena *arena, const struct process_options *options, const char *request,
                struct strings *lines, struct error *err) {
    struct worker_reply reply;
    struct dialogue dialogue = {*options, &(struct request){.line = request}, &reply};
    if (!ask_all(arena, &dialogue, 1, 1, err))
        return false;
    *lines = reply.lines;
    return !reply.failure || fail(err, "%s", reply.failure);
}

static bool prepare_untimed(struct site *site, struct arena *arena, struct process_options *options,
                            struct error *err) {
    return site_prepare_steady(site, arena, site->suite->command, options, err) &&
           (!site->tracer || site_wrap(arena, options, site->tracer, err));
}

static bool list(struct site *site, struct arena *arena, struct strings *names, struct error *err) {
    struct process_options options;
    struct strings lines;
    double started = clock_seconds();
    if (!prepare_untimed(site, arena, &options, err) ||
        !worker_ask(arena, &options, "list", &lines, err))
        return false;
    site->start_seconds = clock_seconds() - started;
    site->measures_together = strings_contain(&lines, "together");
    for (size_t i = 0; i < lines.count; i++) {
        const char *name = worker_value(lines.items[i], "benchmark");
        if (name && *name && !strings_add(arena, names, name, err))
            return false;
    }
    return true;
}

static bool prepare_timing(struct arena *arena, struct site *site, struct subject *const *subjects,
                           size_t count, struct dialogue *dialogue, struct error *err) {
    if (!open_dialogue(arena, count, dialogue, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct subject *subject = subjects[i];
        const char *line =
            arena_format(arena, "time %" PRIu64 " %u %u %s", subject->batch,
                         subject->sampling.warmup, subject->sampling.samples, subject->name);
        if (!line)
            return fail_memory(err);
        dialogue->requests[i] = (struct request){line, subject->sampling.turn};
    }
    const char *retake = arena_format(arena, "WICK_RETAKE_MS=%u", subjects[0]->sampling.retake_ms);
    return (retake || fail_memory(err)) &&
           site_prepare(site, arena, site->suite->command, &dialogue->options, err) &&
           site_set_variable(arena, &dialogue->options, retake, err) &&
           (!subjects[0]->sampling.in_step ||
            site_set_variable(arena, &dialogue->options, "WICK_IN_STEP=1", err));
}

static bool read_timing(struct arena *arena, const struct worker_reply *reply,
                        struct subject *subject, struct measurements *out, struct error *err) {
    struct measurement *time = measurements_add(arena, out, subject->name, METRIC_TIME, UNIT_NS);
    if (!time)
        return fail_memory(err);
    time->failure = reply->failure;
    time->was_skipped = reply->was_skipped;
    subject->is_parallel |= strings_contain(&reply->lines, "parallel");
    struct error reason;
    return reply->failure ||
           worker_read_timing(arena, &reply->lines, &subject->batch, time, &reason) ||
           arena_keep_text(arena, reason.message, &time->failure, err);
}

static bool observe_in_turns(struct site *const *sites, size_t site_count,
                             struct subject *const *subjects, size_t count, struct arena *arena,
                             struct measurements *out, struct error *err) {
    struct dialogue sides[LARGEST_RING] = {0};
    for (size_t i = 0; i < site_count; i++) {
        if (!prepare_timing(arena, sites[i], subjects + i * count, count, &sides[i], err))
            return false;
        for (size_t k = 0; site_count == 1 && k < count; k++)
            sides[i].requests[k].turn = 0;
    }
    bool ok = ask_all(arena, sides, site_count, count, err);
    for (size_t i = 0; i < site_count; i++)
        for (size_t k = 0; ok && k < count; k++)
            ok = read_timing(arena, &sides[i].replies[k], subjects[i * count + k], &out[i], err);
    return ok;
}

static bool observe(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err) {
    return observe_in_turns(&site, 1, subjects, count, arena, out, err);
}

/* Some programs, such as those built with a sanitizer, refuse to run under the heap counter, so
 * what fails there is asked again without it. */
static bool ask_counting_heap(struct arena *arena, const struct site *site,
                              struct dialogue dialogue, size_t count, struct error *err) {
    const char *others = getenv("LD_PRELOAD");
    const char *preload =
        arena_format(arena, "LD_PRELOAD=%s %s", site->build->heap_counter, others ? others : "");
    struct dialogue counted = dialogue;
    bool ok = (preload || fail_memory(err)) &&
              site_set_variable(arena, &counted.options, preload, err) &&
              ask_all(arena, &counted, 1, count, err);
    for (; ok && count--; dialogue.requests++, dialogue.replies++)
        if (dialogue.replies->failure && !dialogue.replies->was_skipped)
            ok = ask_all(arena, &dialogue, 1, 1, err);
    return ok;
}

static bool read_facts(struct arena *arena, const struct worker_reply *reply,
                       struct subject *subject, struct measurements *out, struct error *err) {
    subject->sharing = strings_contain(&reply->lines, "turns") ? SHARING_TURNS : SHARING_NONE;
    subject->is_parallel = strings_contain(&reply->lines, "parallel");
    subject->retakes = strings_contain(&reply->lines, "retakes");
    size_t first = out->count;
    struct error reason;
    bool is_read = worker_read_facts(arena, &reply->lines, subject->name, out, &reason);
    if (out->count == first)
        return fail_memory(err);
    struct measurement *time = &out->items[first];
    time->failure = reply->failure;
    time->was_skipped = reply->was_skipped;
    return is_read || reply->failure || arena_keep_text(arena, reason.message, &time->failure, err);
}

static bool inspect(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err) {
    struct dialogue dialogue;
    if (!open_dialogue(arena, count, &dialogue, err) ||
        !prepare_untimed(site, arena, &dialogue.options, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!(dialogue.requests[i].line = arena_format(arena, "inspect %s", subjects[i]->name)))
            return fail_memory(err);
    bool ok = site->build->heap_counter ? ask_counting_heap(arena, site, dialogue, count, err)
                                        : ask_all(arena, &dialogue, 1, count, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_facts(arena, &dialogue.replies[i], subjects[i], out, err);
    return ok;
}

const struct suite_kind worker_suite = {.key = "worker",
                                        .list = list,
                                        .observe = observe,
                                        .observe_in_turns = observe_in_turns,
                                        .inspect = inspect};
