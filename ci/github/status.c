#include "ci/github/status.h"

#include "reports/phrases.h"

#include <stdio.h>

void status_write(struct buffer *out, const char *name, const char *state, const char *description,
                  const char *link) {
    char context[sizeof "wick/" + LONGEST_NAME];
    snprintf(context, sizeof context, "wick%s%s", *name ? "/" : "", name);
    json_begin_object(out, NULL);
    json_text(out, "state", state);
    json_text(out, "context", context);
    json_text(out, "description", description);
    if (link)
        json_text(out, "target_url", link);
    json_end_object(out);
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

void status_write_verdict(struct buffer *out, const struct report *report, const char *link) {
    struct buffer sentence = {0};
    phrase_verdict(&sentence, &report->comparison, NULL);
    status_write(out, report->name, state_of(report), buffer_text(&sentence), link);
    buffer_release_part(&sentence, out);
}

bool status_post(struct api *api, const char *sha, const struct buffer *status, struct error *err) {
    struct arena scratch = {0};
    struct api_call call = {.method = "POST",
                            .path = arena_format(&scratch, "/statuses/%s", sha),
                            .body = buffer_text(status)};
    struct api_reply reply;
    bool ok = buffer_check(status, err) && api_send(api, &scratch, &call, &reply, err);
    arena_release(&scratch);
    return ok || fail_within(err, "cannot set the commit status (it needs `statuses: write`)");
}

bool status_post_verdict(struct api *api, const char *sha, const struct report *report,
                         const char *link, struct error *err) {
    struct buffer status = {0};
    status_write_verdict(&status, report, link);
    bool ok = status_post(api, sha, &status, err);
    buffer_release(&status);
    return ok;
}
