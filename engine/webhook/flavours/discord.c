/* Discord's webhooks. */
#include "engine/webhook/target.h"

/* A description holds 4,096 characters, and the code block's fences are among them. */
enum { LONGEST_LINES = 4080 };

static void add_embed(struct buffer *out, const struct chat_message *message) {
    struct buffer text = {0};
    json_begin_array(out, "embeds");
    json_begin_object(out, NULL);
    if (message->link) {
        json_text(out, "title", "Full report");
        json_text(out, "url", message->link);
    }
    buffer_add_text(&text, "```\n");
    chat_add_lines(&text, message, buffer_add_text, LONGEST_LINES);
    buffer_add_text(&text, "```");
    chat_move_text(out, "description", &text);
    json_end_object(out);
    json_end_array(out);
}

static void write_message(struct buffer *out, const struct chat_message *message) {
    json_begin_object(out, NULL);
    json_text(out, "content", message->headline);
    if (message->lines.count + message->left_out > 0)
        add_embed(out, message);
    json_begin_object(out, "allowed_mentions");
    json_raw(out, "parse", "[]");
    json_end_object(out);
    json_end_object(out);
}

const struct flavour discord_flavour = {
    .name = "discord",
    .domains = {"discord.com", "discordapp.com"},
    .query = "wait=true", /* without it, a message that was lost can still get a 204 */
    .gone_status = 404,
    .pause = 0.5,
    .write = write_message,
};
