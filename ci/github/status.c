#include "ci/github/status.h"

#include "reports/phrases.h"

#include <stdio.h>

bool status_post(struct api *api, struct status_target target, const char *state,
                 const char *description, struct error *err) {
    char context[sizeof "wick/" + LONGEST_NAME];
    snprintf(context, sizeof context, "wick%s%s", *target.name ? "/" : "", target.name);
    struct buffer body = {0};
    json_begin_object(&body, NULL);
    json_text(&body, "state", state);
    json_text(&body, "context", context);
    json_text(&body, "description", description);
    if (target.link)
        json_text(&body, "target_url", target.link);
    json_end_object(&body);

    struct arena scratch = {0};
    struct api_call call = {.method = "POST",
                            .path = arena_format(&scratch, "/statuses/%s", target.sha),
                            .body = buffer_text(&body)};
    struct api_reply reply;
    bool ok = buffer_check(&body, err) && api_send(api, &scratch, &call, &reply, err);
    arena_release(&scratch);
    buffer_release(&body);
    return ok || fail_within(err, "cannot set the commit status (it needs `statuses: write`)");
}

static const char *state_of(const struct report *report) {
    switch (report->comparison.outcome) {
    case OUTCOME_PASS:
        return "success";
    case OUTCOME_REGRESSION:
        return "failure";
    case OUTCOME_INCONCLUSIVE:
        return report->strict ? "failure" : "success";
    default:
        return "error";
    }
}

bool status_post_verdict(struct api *api, struct status_target target, const struct report *report,
                         struct error *err) {
    struct buffer sentence = {0};
    phrase_verdict(&sentence, &report->comparison, NULL);
    bool ok = buffer_check(&sentence, err) &&
              status_post(api, target, state_of(report), buffer_text(&sentence), err);
    buffer_release(&sentence);
    return ok;
}
