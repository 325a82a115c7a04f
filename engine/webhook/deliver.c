#include "engine/webhook/deliver.h"

#include "core/base/clock.h"
#include "core/base/http.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "reports/phrases.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    MOST_ATTEMPTS = 3,
    LONGEST_PAUSE = 10, /* seconds; a service that asks for more is left to a later run */
    LONGEST_POSTPONEMENT = 3600,
    MOST_MESSAGES = 50, /* for one target in one run */
    DAYS_KEPT = 14,
};

static const char *url_with_query(struct arena *arena, const struct target *target) {
    const char *query = target->flavour->query;
    if (!query || strstr(target->url, query))
        return target->url;
    return arena_format(arena, "%.*s%c%s", (int)strcspn(target->url, "#"), target->url,
                        strchr(target->url, '?') ? '&' : '?', query);
}

/* The timestamp, and so the signature, is new for each attempt. */
static bool make_headers(struct arena *arena, const struct target *target, const char *id,
                         const char *body, struct strings *headers, struct error *err) {
    int64_t now = clock_unix();
    if (!strings_add(arena, headers, "Content-Type: application/json", err) ||
        !strings_add(arena, headers, arena_format(arena, "webhook-id: %s", id), err) ||
        !strings_add(arena, headers, arena_format(arena, "webhook-timestamp: %" PRId64, now), err))
        return false;
    if (!target->secret)
        return !target->needs_secret || fail(err, "%s is not set", target->secret_variable);
    struct buffer header = {0};
    buffer_add_text(&header, "webhook-signature: ");
    bool ok = signature_add(&header, target->secret, id, now, body, err) ||
              fail_within(err, "%s", target->secret_variable);
    const char *text = buffer_finish(&header, arena);
    return ok && strings_add(arena, headers, text, err);
}

static double retry_after(const struct http_response *response) {
    double seconds = http_retry_after(response);
    cJSON *json = NULL;
    struct error ignored;
    if (seconds < 0 && json_parse(response->body, response->body_size, "reply", &json, &ignored))
        seconds = json_get_number(json, "retry_after", 0); /* Discord's */
    cJSON_Delete(json);
    return fmin(fmax(seconds, 0), LONGEST_POSTPONEMENT);
}

/* A body may echo the URL, so it is shown only when it is a code like Slack's "no_service". */
static bool is_error_code(const struct http_response *response, const char *url) {
    size_t size = response->body_size;
    return size > 0 && size < 40 && strspn(response->body, "abcdefghijklmnopqrstuvwxyz_") == size &&
           !strstr(url, response->body);
}

static bool judge_reply(const struct target *target, const struct http_response *response,
                        struct delivery_failure *failure, struct error *err) {
    long status = response->status;
    if (http_succeeded(response))
        return true;
    if (status == 410 || status == target->flavour->gone_status)
        failure->kind = FAILURE_GONE;
    else if (status == 408 || status == 429 || status >= 500)
        *failure = (struct delivery_failure){FAILURE_UNREACHABLE, retry_after(response)};
    if (status >= 300 && status < 400)
        return fail(err, "the reply was HTTP %ld, a redirect: put the final URL in %s", status,
                    target->url_variable);
    if (is_error_code(response, target->url))
        return fail(err, "the reply was HTTP %ld (%s)", status, response->body);
    return fail(err, "the reply was HTTP %ld", status);
}

static bool attempt(struct arena *arena, const struct target *target, const char *id,
                    const struct buffer *body, struct delivery_failure *failure,
                    struct error *err) {
    struct strings headers = {0};
    struct http_response response;
    struct http_request request = {.method = "POST",
                                   .url = url_with_query(arena, target),
                                   .body = buffer_text(body),
                                   .body_size = body->size,
                                   .timeout = target->timeout};
    *failure = (struct delivery_failure){FAILURE_REFUSED, 0};
    if (!request.url)
        return fail_memory(err);
    if (!http_url_is_valid(request.url))
        return fail(err, "%s does not hold an http or https URL", target->url_variable);
    if (!make_headers(arena, target, id, request.body, &headers, err))
        return false;
    request.headers = headers.items;
    if (http_send(arena, &request, &response, err))
        return judge_reply(target, &response, failure, err);
    failure->kind = FAILURE_UNREACHABLE;
    return false;
}

/* No attempt starts later than this after the first. */
static double patience_with(const struct target *target) {
    return target->timeout + LONGEST_PAUSE;
}

static bool attempt_repeatedly(struct arena *arena, const struct target *target, const char *id,
                               const struct buffer *body, struct delivery_failure *failure,
                               struct error *err) {
    double deadline = clock_seconds() + patience_with(target);
    double backoff = 0.5;
    for (int count = 1; !attempt(arena, target, id, body, failure, err); count++) {
        double pause = fmax(backoff, failure->retry_after);
        if (failure->kind != FAILURE_UNREACHABLE || count == MOST_ATTEMPTS ||
            pause > LONGEST_PAUSE || clock_seconds() + pause > deadline ||
            !interrupt_sleep(pause, err))
            return false;
        backoff *= 3;
    }
    return true;
}

bool deliver_event(const struct target *target, const char *id, const char *event,
                   struct delivery_failure *failure, struct error *err) {
    struct arena arena = {0};
    struct buffer body = {0};
    *failure = (struct delivery_failure){FAILURE_REFUSED, 0};
    bool ok = flavour_write(target->flavour, event, &body, err) &&
              attempt_repeatedly(&arena, target, id, &body, failure, err);
    buffer_release(&body);
    arena_release(&arena);
    return ok || fail_within(err, "cannot deliver to webhook '%s'", target->name);
}

static bool deliver_message(struct store *store, const struct target *target,
                            const struct outbox_message *message, struct delivery_totals *totals,
                            bool *reachable, struct error *err) {
    /* If this process dies, the claim lapses. */
    int64_t now = clock_unix();
    int64_t lapse = now + (int64_t)(patience_with(target) + 2 * target->timeout);
    bool claimed;
    if (!outbox_claim(store, message, now, lapse, &claimed, err))
        return false;
    if (!claimed)
        return true;

    struct delivery_failure failure;
    struct error why;
    if (deliver_event(target, message->id, message->event, &failure, &why)) {
        log_info("delivered %s to webhook '%s'", message->id, target->name);
        totals->delivered++;
        return outbox_remove(store, message, err);
    }
    if (failure.kind == FAILURE_GONE) {
        log_warning("%s; the webhook is gone, so the message is dropped", why.message);
        totals->dropped++;
        return outbox_remove(store, message, err);
    }
    log_warning("%s; the message waits for %s", why.message,
                target->is_served ? "another attempt" : "the next run or 'wick notify'");
    *reachable = failure.kind != FAILURE_UNREACHABLE;
    int64_t due =
        failure.retry_after > LONGEST_PAUSE ? clock_unix() + lround(failure.retry_after) : 0;
    return outbox_postpone(store, message, due, err);
}

static bool deliver_to(struct store *store, const struct target *target,
                       struct delivery_totals *totals, struct error *err) {
    struct arena arena = {0};
    struct outbox_message *messages;
    size_t count;
    bool reachable = true;
    bool ok = outbox_due(store, &arena, target->name, clock_unix(), MOST_MESSAGES, &messages,
                         &count, err);
    for (size_t i = 0; ok && reachable && i < count; i++)
        ok = interrupt_sleep(i > 0 ? target->flavour->pause : 0, err) &&
             deliver_message(store, target, &messages[i], totals, &reachable, err);
    arena_release(&arena);
    return ok;
}

bool deliver_outbox(struct store *store, const struct targets *targets,
                    struct delivery_totals *totals, struct error *err) {
    *totals = (struct delivery_totals){0};
    if (!outbox_expire(store, clock_unix() - DAYS_KEPT * 86400, &totals->dropped, err))
        return false;
    if (totals->dropped > 0)
        log_warning("dropped %s that could not be delivered in %d days",
                    phrase_count(totals->dropped, "webhook message").text, DAYS_KEPT);
    size_t addressed = 0;
    for (size_t i = 0; i < targets->count; i++) {
        const struct target *target = &targets->items[i];
        size_t left = 0;
        if (target->url && !(deliver_to(store, target, totals, err) &&
                             outbox_count(store, target->name, &left, err)))
            return false;
        addressed += left;
    }
    if (!outbox_count(store, NULL, &totals->waiting, err))
        return false;
    totals->stranded = totals->waiting > addressed ? totals->waiting - addressed : 0;
    return true;
}
