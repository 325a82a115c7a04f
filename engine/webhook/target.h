/* Where messages go: WICK_WEBHOOK_URL, and the `webhooks` section of wick.yml.
 *
 * URLs and secrets come only from variables named WICK_WEBHOOK_*, which no child process inherits.
 * So no edit of wick.yml can hand one to a build, or make wick send some other secret. */
#pragma once

#include "core/base/json.h"
#include "core/base/setting.h"
#include "engine/webhook/event.h"

/* The services a webhook can be. A new one is one file in flavours/ and one row in flavour.c.
 * An event, as chat shows it. */
struct chat_message {
    const char *headline; /* our own words only, so it needs no escaping */
    const char *summary;
    const char *link;     /* may be NULL; holds no character that could end a link early */
    struct strings lines; /* printable, and with their mentions disarmed, like the summary */
    size_t left_out;      /* lines that the event itself had no room for */
};

struct flavour {
    const char *name;
    const char *domains[4]; /* URLs within these get this flavour unasked; ends with NULL */
    const char *query;      /* a parameter to add to the URL; may be NULL */
    long gone_status;       /* besides 410, the status that means "never try again" */
    double pause;           /* seconds between messages */
    /* NULL: the event's own JSON is sent. */
    void (*write)(struct buffer *out, const struct chat_message *message);
};

extern const struct flavour slack_flavour;
extern const struct flavour discord_flavour;
extern const struct flavour teams_flavour;

bool flavour_parse(const char *name, const struct flavour **flavour, struct error *err);
const struct flavour *flavour_for_url(const char *url);
/* Appends the request's body. */
bool flavour_write(const struct flavour *flavour, const char *event, struct buffer *out,
                   struct error *err);

/* For flavours: appends the first lines, escaped, each followed by a newline, and then one that
 * counts the rest; at most `limit` bytes in all. */
void chat_add_lines(struct buffer *out, const struct chat_message *message,
                    void (*escape)(struct buffer *out, const char *text), size_t limit);
/* For flavours: writes `text` as a JSON string and empties it. */
void chat_move_text(struct buffer *out, const char *key, struct buffer *text);

struct target {
    const char *name;
    const char *url_variable;
    const char *url;             /* NULL when the variable is unset or empty, as for a fork */
    const char *secret_variable; /* may be NULL */
    const char *secret;          /* likewise */
    bool needs_secret;
    const struct flavour *flavour;
    bool wants[EVENT_KINDS];
    double timeout;
    bool is_served; /* a server's, which tries again by itself */
};

struct targets {
    struct target *items;
    size_t count;
};

/* `top` is the top of a wick.yml, and may be NULL. Targets without a URL are included. */
bool targets_read(struct arena *arena, const struct setting *top, struct targets *targets,
                  struct error *err);
/* The target that WICK_WEBHOOK_URL would be if it held `url`. */
bool target_for_url(struct arena *arena, const char *url, struct target *target, struct error *err);
bool targets_have_url(const struct targets *targets);

/* Fails on a mistake in the `webhooks` section; the environment does not matter. */
bool webhooks_check(const struct setting *top, struct error *err);
