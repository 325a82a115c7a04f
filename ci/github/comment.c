#include "ci/github/comment.h"

#include "core/base/text.h"

#include <string.h>

/* A comment starts with these lines, ahead of any text that a benchmark could supply. The third is
 * there only if it differs from the second. */
#define MARKER "<!-- wick report \"%s\" -->"
#define COVERED_START "<!-- wick slowdowns 1 "
#define SHOWN_START "<!-- wick shown 1 "
#define SLOWDOWNS_END " -->"

enum { LONGEST_BODY = 65000, MOST_ATTEMPTS = 3 };

struct search {
    struct api *api;
    struct arena *arena;
    const char *marker;
    const char *author;
    bool asked_login;
    cJSON *user; /* the token's own */
};

/* Only a personal token may ask who it is, so a refusal is normal. */
static const char *own_login(struct search *search) {
    if (!search->asked_login) {
        struct api_reply reply;
        struct error ignored;
        struct api_call call = {.path = "/user", .from_root = true};
        if (api_send(search->api, search->arena, &call, &reply, &ignored))
            search->user = reply.json;
        search->asked_login = true;
    }
    return json_get_text(search->user, "login");
}

static bool is_ours(const cJSON *comment, void *context) {
    struct search *search = context;
    const char *body = json_get_text(comment, "body");
    const char *login = json_get_text(json_get(comment, "user"), "login");
    return body && login && text_starts_with(body, search->marker) &&
           (text_equal(login, search->author) || text_equal(login, own_login(search)));
}

/* Moves `*rest` past the line, if it starts so. If not, `*slowdowns` stays as it is. */
static bool read_slowdowns(struct arena *arena, const char **rest, const char *start,
                           const char **slowdowns, struct error *err) {
    const char *line = *rest + strspn(*rest, "\r\n");
    if (!text_starts_with(line, start))
        return true;
    line += strlen(start);
    size_t length = strcspn(line, " \r\n");
    if (length > LONGEST_SLOWDOWNS || !text_starts_with(line + length, SLOWDOWNS_END))
        return true;
    *rest = line + length + strlen(SLOWDOWNS_END);
    return (*slowdowns = arena_slice(arena, line, length)) || fail_memory(err);
}

bool comment_find(struct api *api, struct arena *arena, struct comment_place place,
                  struct comment *comment, struct error *err) {
    struct search search = {.api = api,
                            .arena = arena,
                            .marker = arena_format(arena, MARKER, place.name),
                            .author = place.author};
    *comment = (struct comment){0};
    if (!search.marker)
        return fail_memory(err);
    cJSON *found;
    bool ok = api_find(api, arena, arena_format(arena, "/issues/%u/comments", place.pull), is_ours,
                       &search, &found, err);
    if (ok && found) {
        comment->id = json_get_number(found, "id", 0);
        const char *rest = json_get_text(found, "body") + strlen(search.marker);
        ok = read_slowdowns(arena, &rest, COVERED_START, &comment->covered, err);
        comment->shown = comment->covered;
        ok = ok && read_slowdowns(arena, &rest, SHOWN_START, &comment->shown, err);
    }
    cJSON_Delete(found);
    cJSON_Delete(search.user);
    return ok;
}

/* The request's JSON. An error may have hidden slowdowns, so after one the old list stays. */
static bool write_request(struct arena *arena, const struct report *report,
                          const struct comment *old, const char *link, const char **request,
                          struct error *err) {
    const char *shown = old->shown;
    if (report->comparison.outcome != OUTCOME_ERROR &&
        !slowdowns_encode(arena, &report->comparison, LONGEST_SLOWDOWNS, &shown, err))
        return false;
    const char *covered = !report->label_limited ? shown
                          : report->label_added  ? old->shown
                                                 : old->covered;
    struct buffer body = {0}, json = {0};
    buffer_format(&body, MARKER "\n", report->name);
    if (covered)
        buffer_format(&body, COVERED_START "%s" SLOWDOWNS_END "\n", covered);
    if (shown && !text_equal(shown, covered))
        buffer_format(&body, SHOWN_START "%s" SLOWDOWNS_END "\n", shown);
    buffer_add_char(&body, '\n');
    bool ok = report_write_markdown(&body, report, link, LONGEST_BODY - body.size, err);
    json_begin_object(&json, NULL);
    json_text(&json, "body", buffer_text(&body));
    json_end_object(&json);
    buffer_release(&body);
    *request = buffer_finish(&json, arena);
    return ok && (*request || fail_memory(err));
}

/* Each attempt lists the comments anew: a POST whose answer was lost may have made one, and the
 * one to update may just have been deleted. */
static bool post(struct api *api, struct arena *arena, struct comment_place place,
                 const struct report *report, const char *link, struct error *err) {
    for (unsigned attempt = 1;; attempt++) {
        struct comment old;
        struct api_call call = {0};
        if (!comment_find(api, arena, place, &old, err) ||
            !write_request(arena, report, &old, link, &call.body, err))
            return false;
        bool exists = old.id > 0;
        if (!exists && report->is_untouched)
            return true;
        call.method = exists ? "PATCH" : "POST";
        call.path = exists ? arena_format(arena, "/issues/comments/%.0f", old.id)
                           : arena_format(arena, "/issues/%u/comments", place.pull);
        call.not_twice = !exists;
        struct api_reply reply;
        if (api_send(api, arena, &call, &reply, err))
            return true;
        if (attempt == MOST_ATTEMPTS || !(exists ? reply.status == 404 : reply.uncertain))
            return false;
    }
}

bool comment_post(struct api *api, struct comment_place place, const struct report *report,
                  const char *link, struct error *err) {
    struct arena scratch = {0};
    bool ok = post(api, &scratch, place, report, link, err);
    arena_release(&scratch);
    return ok || fail_within(err, "cannot post the comment (it needs `pull-requests: write`)");
}
