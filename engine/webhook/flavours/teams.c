/* Microsoft Teams, through a Workflows webhook: one Adaptive Card. */
#include "core/base/text.h"
#include "engine/webhook/target.h"
#include "reports/markdown.h"

/* A request over about 24 kB is accepted and then lost. This leaves room for JSON's escapes, which
 * can triple an escaped text. */
enum { LONGEST_LINES = 4000 };

static void add_text_block(struct buffer *out, const char *text, const char *weight) {
    json_begin_object(out, NULL);
    json_text(out, "type", "TextBlock");
    json_text(out, "text", text);
    json_text(out, "weight", weight);
    json_text(out, "spacing", "Small");
    json_bool(out, "wrap", true);
    json_end_object(out);
}

static void add_body(struct buffer *out, const struct chat_message *message) {
    struct buffer lines = {0};
    chat_add_lines(&lines, message, markdown_add_text, LONGEST_LINES);
    json_begin_array(out, "body");
    add_text_block(out, message->headline, "Bolder");
    char *cursor = lines.data;
    for (char *line; cursor && (line = text_next_line(&cursor));)
        add_text_block(out, line, "Default");
    json_end_array(out);
    buffer_release_part(&lines, out);
}

static void add_link(struct buffer *out, const char *link) {
    json_begin_array(out, "actions");
    json_begin_object(out, NULL);
    json_text(out, "type", "Action.OpenUrl");
    json_text(out, "title", "Full report");
    json_text(out, "url", link);
    json_end_object(out);
    json_end_array(out);
}

static void write_message(struct buffer *out, const struct chat_message *message) {
    json_begin_object(out, NULL);
    json_text(out, "type", "message");
    json_begin_array(out, "attachments");
    json_begin_object(out, NULL);
    json_text(out, "contentType", "application/vnd.microsoft.card.adaptive");
    json_begin_object(out, "content");
    json_text(out, "type", "AdaptiveCard");
    json_text(out, "version", "1.4");
    add_body(out, message);
    if (message->link)
        add_link(out, message->link);
    json_end_object(out);
    json_end_object(out);
    json_end_array(out);
    json_end_object(out);
}

const struct flavour teams_flavour = {
    .name = "teams",
    .domains = {"logic.azure.com", "api.powerplatform.com", "webhook.office.com"},
    .pause = 0.25,
    .write = write_message,
};
