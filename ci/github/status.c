#include "ci/github/status.h"

#include "ci/github/comment.h"
#include "core/base/text.h"
#include "reports/phrases.h"

#include <stdio.h>
#include <string.h>

/* Where there is no comment, what the label covers ends the link of the status that it lifted. */
#define COVERED_MARK "#wick-slowdowns="

/* Before that, the link says what a later job needs to repeat the verdict. */
#define PULL_MARK "?pr=%u&verdict="
#define LABEL_MARK "&label=1"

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
    if (link && report->pull) {
        link = arena_format(&scratch, "%s" PULL_MARK "%s%s", link, report->pull,
                            outcome_name(report->comparison.outcome),
                            report_had_label(report) ? LABEL_MARK : "");
        out->failed |= !link;
    }
    if (link && report->no_comment && report->label_added) {
        const char *covered;
        struct error no_memory;
        link =
            slowdowns_encode(&scratch, &report->comparison, LONGEST_COVERED, &covered, &no_memory)
                ? arena_format(&scratch, "%s" COVERED_MARK "%s", link, covered)
                : NULL;
        out->failed |= !link;
    }
    if (report->is_untouched)
        buffer_add_text(&sentence, "Pass: the change does not reach this project.");
    else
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

static bool has_context(const cJSON *status, void *context) {
    const char *own = json_get_text(status, "context");
    return own && strcasecmp(own, context) == 0;
}

static void read_standing(const cJSON *status, unsigned pull, struct standing *standing) {
    const char *state = json_get_text(status, "state"), *link = json_get_text(status, "target_url");
    char mark[sizeof PULL_MARK + 10], verdict[16];
    snprintf(mark, sizeof mark, PULL_MARK, pull);
    const char *found = link ? strstr(link, mark) : NULL;
    enum outcome outcome;
    standing->is_pending = text_equal(state, "pending");
    standing->has_verdict = found && sscanf(found + strlen(mark), "%15[a-z]", verdict) == 1 &&
                            outcome_parse(verdict, &outcome);
    if (!standing->has_verdict)
        return;
    standing->had_label = strstr(found, LABEL_MARK);
    standing->verdict = outcome_name(outcome);
    standing->outcome = text_equal(state, "success")    ? OUTCOME_PASS
                        : !text_equal(state, "failure") ? OUTCOME_ERROR
                        : outcome == OUTCOME_REGRESSION ? OUTCOME_REGRESSION
                                                        : OUTCOME_LOOK;
}

bool status_find_standing(struct api *api, struct arena *arena, const char *sha, const char *name,
                          unsigned pull, struct standing *standing, struct error *err) {
    struct context context = context_of(name);
    cJSON *found;
    *standing = (struct standing){0};
    if (!api_find(api, arena, arena_format(arena, "/commits/%s/statuses", sha), has_context,
                  context.text, &found, err))
        return fail_within(err, "cannot list the statuses (it needs `statuses: read`)");
    read_standing(found, pull, standing);
    cJSON_Delete(found);
    return true;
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
