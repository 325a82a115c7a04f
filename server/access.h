/* Who may do what. Nothing here tells a stranger, or another project's token, whether a private
 * project exists. */
#pragma once

#include "server/routes.h"
#include "store/registry.h"

#define SESSION_COOKIE "wick_session"

/* Sets the request's project, or refuses. A stranger at a page is not refused but left without a
 * project, to be shown the sign-in form. */
bool access_check(struct request *request, struct response *response, enum access access,
                  struct error *err);

/* Sets the request's is_signed_in from its cookie. */
bool access_read_cookie(struct request *request, struct error *err);
/* Whether the session belongs to a token of the request's project. */
bool access_knows_session(struct request *request, const char *session, bool *known,
                          struct error *err);
/* Makes the response a 401. */
void access_challenge(struct response *response);

/* Tokens, and what is derived from them. A token is 128 random bits, so a plain hash protects it.
 *
 *     token --hash--> session, in a browser's cookie --hash--> what the database holds
 *
 * So a cookie cannot be used as a token, the database gives neither, and revoking ends both. */

#define TOKEN_PREFIX "wick_"

struct digest token_to_session(const char *secret);
struct digest session_to_hash(const char *session);

/* Takes the project, may_write and label from `token`, and fills in the rest. The secret is given
 * this once. */
bool token_create(struct store *store, struct arena *arena, struct token *token,
                  const char **secret, struct error *err);
/* `which` is an id or a secret. With a `project`, only one of its tokens is found. */
bool token_revoke(struct store *store, struct arena *arena, const char *which, const char *project,
                  const struct token **token, struct error *err);

/* Overwrites whatever looks like a token, in text that is meant for a log. */
void tokens_conceal(char *text);
