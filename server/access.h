/* Who may do what. Nothing here tells a stranger, or another project's token, whether a private
 * project exists. */
#pragma once

#include "server/routes.h"
#include "store/registry.h"

/* Sets the request's project and token, or refuses. A stranger at a page is not refused but left
 * without a project, to be shown the sign-in form. */
bool access_check(struct request *request, struct response *response, enum access access,
                  struct error *err);

/* `*token` is NULL if the secret is unknown or revoked. */
bool access_find_token(struct request *request, const char *secret, const struct token **token,
                       struct error *err);
/* Refuses what a page of another site has made the browser send. */
bool access_check_own_site(const struct request *request, struct response *response,
                           struct error *err);
/* Makes the response a 401. */
void access_challenge(struct response *response);

/* Signing in. A cookie is a random number, of which the database has the hash, so it cannot be used
 * as a token, and ends with signing out. */

/* Sets the request's session from its cookies, and is_signed_in. */
bool session_read(struct request *request, struct error *err);
/* That of the project; NULL if the browser has not signed in to it. */
const struct token *session_token(const struct request *request, const char *project);
/* Sets a new cookie for the folder of the request's path. At the server's root, it replaces the
 * request's session and takes over its other projects. */
bool session_begin(struct request *request, struct response *response, const struct token *token,
                   struct error *err);
bool session_end(struct request *request, struct response *response, struct error *err);
/* The projects that are public or signed in to, sorted. */
bool session_list_projects(struct request *request, struct strings *names, struct error *err);

/* A token is 128 random bits, so a plain hash protects it. */

#define TOKEN_PREFIX "wick_"

struct digest token_to_hash(const char *secret);

/* Takes the project, may_write and label from `token`, and fills in the rest. The secret is given
 * this once. */
bool token_create(struct store *store, struct arena *arena, struct token *token,
                  const char **secret, struct error *err);
/* `which` is an id or a secret. With a `project`, only one of its tokens is found. */
bool token_revoke(struct store *store, struct arena *arena, const char *which, const char *project,
                  const struct token **token, struct error *err);

/* Overwrites whatever looks like a token, in text that is meant for a log. */
void tokens_conceal(char *text);
