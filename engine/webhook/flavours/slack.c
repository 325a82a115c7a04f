/* Slack's incoming webhooks. */
#include "engine/webhook/target.h"

/* A section holds 3,000 characters, and the code block's fences are among them. */
enum { LONGEST_LINES = 2980 };

/* These three are all that Slack escapes, which also disarms <!channel>. */
static void escape(struct buffer *out, const char *text) {
    for (; *text; text++) {
        if (*text == '&')
            buffer_add_text(out, "&amp;");
        else if (*text == '<')
            buffer_add_text(out, "&lt;");
        else if (*text == '>')
            buffer_add_text(out, "&gt;");
        else
            buffer_add_char(out, *text);
    }
}

static void add_section(struct buffer *out, struct buffer *text) {
    json_begin_object(out, NULL);
    json_text(out, "type", "section");
    json_begin_object(out, "text");
    json_text(out, "type", "mrkdwn");
    chat_move_text(out, "text", text);
    json_bool(out, "verbatim", true);
    json_end_object(out);
    json_end_object(out);
}

static void write_message(struct buffer *out, const struct chat_message *message) {
    struct buffer text = {0};
    json_begin_object(out, NULL);
    escape(&text, message->summary);
    chat_move_text(out, "text", &text);
    json_bool(out, "mrkdwn", false);
    json_bool(out, "unfurl_links", false);
    json_begin_array(out, "blocks");
    buffer_format(&text, "*%s*", message->headline);
    add_section(out, &text);
    if (message->lines.count + message->left_out > 0) {
        buffer_add_text(&text, "```\n");
        chat_add_lines(&text, message, escape, LONGEST_LINES);
        buffer_add_text(&text, "```");
        add_section(out, &text);
    }
    if (message->link) {
        buffer_add_char(&text, '<');
        escape(&text, message->link);
        buffer_add_text(&text, "|Full report>");
        add_section(out, &text);
    }
    json_end_array(out);
    json_end_object(out);
}

const struct flavour slack_flavour = {
    .name = "slack",
    .domains = {"hooks.slack.com", "hooks.slack-gov.com"},
    .pause = 1,
    .write = write_message,
};
