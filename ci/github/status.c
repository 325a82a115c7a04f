#include "ci/github/status.h"

#include "ci/github/comment.h"
#include "core/base/text.h"
#include "reports/phrases.h"

#include <stdio.h>
#include <string.h>

/* Where there is no comment, what the label covers ends the link of the status that it lifted. */
#define COVERED_MARK "#wick-slowdowns="

enum { LONGEST_COVERED = 800 };

struct context {
    char text[sizeof "wick/" + LONGEST_NAME];
};

static struct context context_of(const char *name) {
    struct context context;
    snprintf(context.text, sizeof context.text, "wick%s%s", *name ? "/" : "", name);
    return context;
}

void status_write(struct buffer *out, const char *name, const char *state, const char *description,
                  const char *link) {
    json_begin_object(out, NULL);
    json_text(out, "state", state);
    json_text(out, "context", context_of(name).text);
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
    case OUTCOME_LOOK:
        return "failure";
    case OUTCOME_INCONCLUSIVE:
        return report->strict ? "failure" : "success";
    default:
        return "error";
    }
}

void status_write_verdict(struct buffer *out, const struct report *report, const char *link) {
    struct arena scratch = {0};
    struct buffer sentence = {0};
    if (link && report->no_comment && report->label_added) {
        const char *covered;
        struct error no_memory;
        link =
            slowdowns_encode(&scratch, &report->comparison, LONGEST_COVERED, &covered, &no_memory)
                ? arena_format(&scratch, "%s" COVERED_MARK "%s", link, covered)
                : NULL;
        out->failed |= !link;
    }
    phrase_verdict(&sentence, &report->comparison, NULL);
    status_write(out, report->name, state_of(report), buffer_text(&sentence), link);
    buffer_release_part(&sentence, out);
    arena_release(&scratch);
}

static const char *slowdowns_in(const cJSON *status) {
    const char *link = json_get_text(status, "target_url");
    const char *mark = link ? strstr(link, COVERED_MARK) : NULL;
    return mark ? mark + strlen(COVERED_MARK) : NULL;
}

static bool has_slowdowns(const cJSON *status, void *context) {
    return text_equal(json_get_text(status, "context"), context) && slowdowns_in(status);
}

/* GitHub lists a commit's statuses newest first. */
bool status_find_slowdowns(struct api *api, struct arena *arena, const char *sha, const char *name,
                           const char **slowdowns, struct error *err) {
    struct context context = context_of(name);
    cJSON *found;
    if (!api_find(api, arena, arena_format(arena, "/commits/%s/statuses", sha), has_slowdowns,
                  context.text, &found, err))
        return fail_within(err, "cannot list the statuses (it needs `statuses: read`)");
    bool ok = arena_keep_text(arena, slowdowns_in(found), slowdowns, err);
    cJSON_Delete(found);
    return ok;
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
