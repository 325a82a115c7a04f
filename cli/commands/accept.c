#include "cli/command.h"
#include "core/base/log.h"
#include "engine/acceptances.h"
#include "reports/render.h"

#include <stdint.h>
#include <string.h>

static bool is_blank(const char *text) {
    return !text[strspn(text, " \t\r\n")];
}

static bool read_request(struct invocation *invocation, struct accept_request *request,
                         struct error *err) {
    const char *amount = flag_value(invocation, "--amount");
    *request = (struct accept_request){.patterns = invocation->arguments,
                                       .entry = {.metric = flag_value(invocation, "--metric"),
                                                 .reason = flag_value(invocation, "--reason")}};
    struct acceptance *entry = &request->entry;
    if (!entry->reason || is_blank(entry->reason))
        return fail(err, "a reason is required: tell the reviewer why, with --reason TEXT");
    if (amount && !acceptance_parse_amount(amount, entry))
        return fail(err, "invalid amount '%s': " AMOUNT_ADVICE, amount);
    for (size_t i = 0; i < request->patterns.count; i++)
        if (is_blank(request->patterns.items[i]))
            return fail(err, "a benchmark's name cannot be empty");
    if (entry->metric && is_blank(entry->metric))
        return fail(err, "a metric's name cannot be empty");
    struct job *job = &invocation->job;
    if (job->filter && request->patterns.count)
        return fail(err, "give either benchmarks or --filter, not both");
    char pattern[LONGEST_PATTERN + 1];
    for (const char *rest = job->filter; rest && filter_next(&rest, pattern);)
        if (!strings_add(&job->arena, &request->patterns, arena_text(&job->arena, pattern), err))
            return false;
    return true;
}

static bool print_entries(struct invocation *invocation, const struct acceptances *entries,
                          struct error *err) {
    struct listing listing = {
        .name = "accepted",
        .columns = (const char *[]){"benchmark", "metric", "amount", "reason", NULL}};
    for (size_t i = 0; i < entries->count; i++) {
        const struct acceptance *entry = &entries->items[i];
        listing_add(&listing, entry->pattern);
        listing_add(&listing, entry->metric ? entry->metric : "");
        listing_add(&listing, acceptance_format_amount(entry).text);
        listing_add(&listing, entry->reason);
    }
    return listing_finish(&invocation->out, &listing, invocation->render, err);
}

static bool run_accept(struct invocation *invocation, struct error *err) {
    struct accept_request request;
    struct acceptances entries;
    if (!read_request(invocation, &request, err) ||
        !accepting_plan(&invocation->job, &request, &entries, err))
        return false;
    if (!entries.count)
        log_info(ACCEPTANCES_FILE " accepts that much already");
    else if (acceptances_append(invocation->job.repo, &entries, err))
        log_info("added to " ACCEPTANCES_FILE ": commit it with the change");
    else
        return false;
    return print_entries(invocation, &entries, err);
}

const struct command accept_command = {
    .name = "accept",
    .arguments = "[BENCHMARK...]",
    .summary = "let a known slowdown through, with a reason",
    .most_arguments = SIZE_MAX,
    .flags =
        (const struct flag[]){
            {"--reason", "TEXT", "why the slowdown is worth it (required)"},
            {"--amount", "PERCENT", "how much, 'any' or 'unmeasured' (default: as last compared)"},
            {"--metric", "NAME", "only this metric (default: those that blocked, or time)"},
            {0}},
    .run = run_accept,
};
