#include "engine/webhook/target.h"

#include "core/base/http.h"
#include "core/base/text.h"
#include "reports/phrases.h"

#include <string.h>

enum { MOST_LINES = 12, ROOM_FOR_COUNT = 48 };

static const struct flavour json_flavour = {.name = "json"};

static const struct flavour *const flavours[] = {
    &json_flavour,
    &slack_flavour,
    &discord_flavour,
    &teams_flavour,
};

bool flavour_parse(const char *name, const struct flavour **flavour, struct error *err) {
    const char *names[COUNT_OF(flavours) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(flavours); i++) {
        *flavour = flavours[i];
        names[i] = flavours[i]->name;
        if (text_equal(name, names[i]))
            return true;
    }
    return fail(err, "unknown webhook format '%s': did you mean '%s'?", name,
                text_nearest(name, names));
}

const struct flavour *flavour_for_url(const char *url) {
    for (size_t i = 0; i < COUNT_OF(flavours); i++)
        for (const char *const *domain = flavours[i]->domains; *domain; domain++)
            if (http_url_is_within(url, *domain))
                return flavours[i];
    return &json_flavour;
}

/* A backtick could end a code block, and a zero-width space keeps an @ from calling anyone. */
static const char *disarm(struct arena *arena, const char *text) {
    struct buffer printable = {0};
    struct buffer safe = {0};
    text_add_printable(&printable, text ? text : "");
    for (const char *at = buffer_text(&printable); *at; at++) {
        buffer_add(&safe, *at == '`' ? "'" : at, 1);
        buffer_add_text(&safe, *at == '@' ? "\u200B" : "");
    }
    buffer_release_part(&printable, &safe);
    return buffer_finish(&safe, arena);
}

static bool is_plain_link(const char *link) {
    for (const char *at = link; *at; at++)
        if (*at <= ' ' || *at > '~' || strchr("<>|()\"\\`", *at))
            return false;
    return http_url_is_valid(link);
}

static bool read_lines(struct arena *arena, const cJSON *data, struct strings *lines,
                       struct error *err) {
    const char *project = json_get_text(data, "project");
    const char *context = json_get_text(data, "context");
    const char *opening = project && context ? arena_format(arena, "%s: %s", project, context)
                          : project          ? project
                                             : context;
    if (opening && !strings_add(arena, lines, disarm(arena, opening), err))
        return false;
    const cJSON *details = json_get(data, "details");
    const cJSON *line;
    cJSON_ArrayForEach (line, details)
        if (!strings_add(arena, lines, disarm(arena, cJSON_GetStringValue(line)), err))
            return false;
    return true;
}

static bool read_message(struct arena *arena, const cJSON *data, struct chat_message *message,
                         struct error *err) {
    const char *link = json_get_text(data, "link");
    *message = (struct chat_message){
        .headline = disarm(arena, json_get_text(data, "headline")),
        .summary = disarm(arena, json_get_text(data, "summary")),
        .link = link && is_plain_link(link) ? link : NULL,
        .left_out = (size_t)json_get_number(data, "left_out", 0),
    };
    if (!message->headline || !message->summary)
        return fail_memory(err);
    return read_lines(arena, data, &message->lines, err);
}

bool flavour_write(const struct flavour *flavour, const char *event, struct buffer *out,
                   struct error *err) {
    if (!flavour->write) {
        buffer_add_text(out, event);
        return buffer_check(out, err);
    }
    struct arena arena = {0};
    struct chat_message message;
    cJSON *json = NULL;
    bool ok = json_parse(event, strlen(event), "the waiting message", &json, err) &&
              read_message(&arena, json_get(json, "data"), &message, err);
    if (ok)
        flavour->write(out, &message);
    cJSON_Delete(json);
    arena_release(&arena);
    return ok && buffer_check(out, err);
}

void chat_add_lines(struct buffer *out, const struct chat_message *message,
                    void (*escape)(struct buffer *out, const char *text), size_t limit) {
    size_t end = out->size + limit - ROOM_FOR_COUNT;
    size_t shown = 0;
    for (; shown < message->lines.count && shown < MOST_LINES; shown++) {
        size_t start = out->size;
        escape(out, message->lines.items[shown]);
        buffer_add_char(out, '\n');
        if (out->size > end) {
            buffer_truncate(out, start);
            break;
        }
    }
    size_t rest = message->lines.count - shown + message->left_out;
    if (rest > 0)
        buffer_format(out, "and %s more\n", phrase_number(rest).text);
}

void chat_move_text(struct buffer *out, const char *key, struct buffer *text) {
    json_text(out, key, buffer_text(text));
    out->failed |= text->failed;
    buffer_release(text);
}
