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
