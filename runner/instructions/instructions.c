#include "runner/instructions/instructions.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "runner/instructions/explain.h"
#include "runner/suites/command.h"
#include "runner/suites/worker.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

/* One benchmark on one side, and what has been found out about it. */
struct target {
    struct site *site;
    const char *name;
    uint64_t least_calls;
    const char *request; /* NULL for a command */
    double hardware;     /* per operation; 0: no counter gave it */
    bool is_marked;      /* callgrind can tell what to count */
    struct profile profile;
};

enum counter instructions_counter(void) {
    if (perf_event_works(perf_instructions))
        return COUNTER_PERF_EVENT;
    return callgrind_is_installed() ? COUNTER_CALLGRIND : COUNTER_NONE;
}

static size_t stack_bytes(const char *variable) {
    return strlen(variable) + 1 + sizeof variable;
}

static bool is_set_by(const char *const *changes, const char *variable) {
    for (; *changes; changes++)
        if (strncmp(*changes, variable, strcspn(variable, "=") + 1) == 0)
            return true;
    return false;
}

/* The C library's string functions take other paths at other alignments. Filling the environment
 * up to whole pages puts the stack at the same place in a page, whatever wick was started with. */
static bool align_stack(struct arena *arena, struct process_options *options, struct error *err) {
    size_t size = 0;
    for (char **variable = environ; *variable; variable++)
        size += is_set_by(options->environment, *variable) ? 0 : stack_bytes(*variable);
    for (const char *const *change = options->environment; *change; change++)
        size += is_set_by(change + 1, *change) ? 0 : stack_bytes(*change);
    int length = (int)(PAGE_BYTES - size % PAGE_BYTES);
    const char *padding = arena_format(arena, "WICK_PADDING=%0*d", length, 0);
    return padding ? site_set_variable(arena, options, padding, err) : fail_memory(err);
}

/* Callgrind now and then dies of the signals with which Go preempts a goroutine. It runs one thread
 * at a time, so Go's would spin for billions of instructions while they wait for each other. */
static bool quieten_go(struct arena *arena, const struct site *site,
                       struct process_options *options, struct error *err) {
    const char *others = site_variable(site, "GODEBUG");
    return site_set_variable(arena, options, "GOMAXPROCS=1", err) &&
           site_set_variable(
               arena, options,
               arena_format(arena, "GODEBUG=%s,asyncpreemptoff=1", others ? others : ""), err);
}

/* Call it before each run. */
static bool prepare(struct arena *arena, const struct target *target,
                    struct process_options *options, struct error *err) {
    struct site *site = target->site;
    if ((!target->request && !command_suite_prepare(site, arena, err)) ||
        !site_prepare_steady(site, arena, site->suite->command, options, err))
        return false;
    options->output = OUTPUT_DISCARD;
    return quieten_go(arena, site, options, err) && align_stack(arena, options, err);
}

/* About as many calls as a round times. Where calls differ, as when each takes the next part of an
 * input, a few of them say little about the rest. */
static bool choose_calls(struct arena *arena, const struct target *target, uint64_t *calls,
                         struct error *err) {
    enum { COUNTED_NS = 2000000, MOST_BATCHES = 32 };
    struct subject subject = {.name = target->name, .sampling = {.samples = 1}};
    struct measurements timed = {0};
    if (!worker_suite.observe(target->site, (struct subject *[]){&subject}, 1, arena, &timed, err))
        return false;
    if (timed.items[0].failure)
        return fail(err, "%s", timed.items[0].failure);
    double call_ns = timed.items[0].samples[0];
    *calls = subject.batch;
    while (*calls < MOST_BATCHES * subject.batch && (double)*calls * call_ns < COUNTED_NS)
        *calls *= 2;
    if (*calls < target->least_calls)
        *calls = target->least_calls;
    return true;
}

static bool aim(struct arena *arena, struct target *target, uint64_t *calls, struct error *err) {
    const struct suite_kind *kind = target->site->suite->kind;
    target->profile = (struct profile){.checkout = target->site->build->directory, .operations = 1};
    if (text_equal(kind->key, "command"))
        return true;
    if (kind != &worker_suite)
        return fail(err, "a '%s' suite does not mark its timed region", kind->key);
    if (!*calls && !choose_calls(arena, target, calls, err))
        return false;
    target->profile.operations = (double)*calls;
    target->request = arena_format(arena, "count %" PRIu64 " %s", *calls, target->name);
    return target->request || fail_memory(err);
}

/* Runs at full speed, and so finds out cheaply whether callgrind is worth starting. */
static bool ask_worker(struct arena *arena, struct target *target, struct error *err) {
    struct process_options options;
    struct strings reply;
    if (!prepare(arena, target, &options, err) ||
        !worker_ask(arena, &options, target->request, &reply, err))
        return false;
    for (size_t i = 0; i < reply.count; i++) {
        const char *value = worker_value(reply.items[i], "metric instructions count");
        if (value && !(text_to_number(value, &target->hardware) && target->hardware > 0))
            return fail(err, "the worker counted '%.60s' instructions", value);
    }
    target->is_marked = strings_contain(&reply, "marked");
    return true;
}

static bool read_hardware(struct arena *arena, struct target *target, struct error *err) {
    if (target->request)
        return ask_worker(arena, target, err);
    target->is_marked = true;
    if (!perf_event_works(perf_instructions))
        return true;
    struct process_options options;
    if (!prepare(arena, target, &options, err))
        return false;
    if (!perf_event_count(perf_instructions, &options, &target->hardware, err))
        target->hardware = 0;
    return interrupt_check(err);
}

static bool take_profile(struct arena *arena, struct target *target, struct error *err) {
    struct process_options options;
    if (!target->is_marked)
        return fail(err, "the worker does not mark its timed region, as libwick does");
    return prepare(arena, target, &options, err) &&
           callgrind_run(arena, options, target->request, &target->profile, err);
}

/* Keeps a failure as a reason for the report, unless it was an interruption. */
static bool give_reason(struct arena *arena, const char **reason, struct error *err) {
    return interrupt_check(err) && arena_keep_text(arena, err->message, reason, err);
}

static bool compare(struct arena *arena, struct arena *scratch,
                    const struct instruction_request *request, struct instruction_counts *counts,
                    struct error *err) {
    struct target base = {
        .site = request->base, .name = request->base_name, .least_calls = request->least_calls};
    struct target head = {.site = request->head, .name = request->head_name};
    uint64_t calls = 0;
    if (!request->base) {
        if (!aim(scratch, &head, &calls, err) || !read_hardware(scratch, &head, err) ||
            (head.hardware == 0 && !take_profile(scratch, &head, err)))
            return give_reason(arena, &counts->unavailable, err);
        counts->head = head.hardware > 0 ? head.hardware : head.profile.total;
        return true;
    }
    if (!aim(scratch, &base, &calls, err) || !aim(scratch, &head, &calls, err) ||
        !read_hardware(scratch, &base, err) || !read_hardware(scratch, &head, err))
        return give_reason(arena, &counts->unavailable, err);

    /* Both sides always come from one counter. */
    bool has_hardware = base.hardware > 0 && head.hardware > 0;
    if (has_hardware) {
        counts->base = base.hardware;
        counts->head = head.hardware;
        if (!request->explain)
            return true;
    }
    const char **reason = has_hardware ? &counts->unexplained : &counts->unavailable;
    bool has_base = take_profile(scratch, &base, err);
    if (!has_base && !give_reason(arena, reason, err))
        return false;
    bool has_head = take_profile(scratch, &head, err);
    if (!has_hardware) {
        counts->base = has_base ? base.profile.total : 0;
        counts->head = has_head ? head.profile.total : 0;
    }
    if (!has_base || !has_head)
        return has_head || give_reason(arena, reason, err);
    return !request->explain || (causes_find(arena, &base.profile, &head.profile, &counts->causes,
                                             &counts->cause_count, err) &&
                                 flame_graph_draw(arena, request->title, &base.profile,
                                                  &head.profile, &counts->flame_graph, err));
}

bool instructions_compare(struct arena *arena, const struct instruction_request *request,
                          struct instruction_counts *counts, struct error *err) {
    struct arena scratch = {0};
    *counts = (struct instruction_counts){0};
    bool ok = compare(arena, &scratch, request, counts, err);
    arena_release(&scratch);
    return ok;
}
