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
                                       .metric = flag_value(invocation, "--metric"),
                                       .reason = flag_value(invocation, "--reason")};
    if (!request->reason || is_blank(request->reason))
        return fail(err, "a reason is required: tell the reviewer why, with --reason TEXT");
    if (amount && !acceptance_parse_amount(amount, &request->amount))
        return fail(err, "invalid amount '%s': " AMOUNT_ADVICE, amount);
    for (size_t i = 0; i < request->patterns.count; i++)
        if (is_blank(request->patterns.items[i]))
            return fail(err, "a benchmark's name cannot be empty");
    if (request->metric && is_blank(request->metric))
        return fail(err, "a metric's name cannot be empty");
    struct job *job = &invocation->job;
    if (job->filter && request->patterns.count)
        return fail(err, "give either benchmarks or --filter, not both");
    return !job->filter || strings_add(&job->arena, &request->patterns, job->filter, err);
}

static bool print_entries(struct invocation *invocation, const struct acceptances *entries,
                          struct error *err) {
    struct listing listing = {
        .name = "accepted",
        .columns = (const char *[]){"benchmark", "metric", "amount", "reason", NULL}};
    for (size_t i = 0; i < entries->count; i++) {
        const struct acceptance *entry = &entries->items[i];
        listing_add(&listing, entry->pattern);
        listing_add(&listing, entry->metric);
        listing_add(&listing, acceptance_format_amount(entry->amount).text);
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
            {"--amount", "PERCENT", "how much, or 'any' (default: as in the last comparison)"},
            {"--metric", "NAME", "only this metric (default: those that blocked, or time)"},
            {0}},
    .run = run_accept,
};
