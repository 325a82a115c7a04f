#include "server/access.h"

#include "core/base/text.h"

#include <string.h>
#include <strings.h>

/* Asked of the database every time, so that making or revoking a token takes effect at once. */
bool access_find_token(struct request *request, const char *secret, const struct token **token,
                       struct error *err) {
    struct projects *projects = request->service->projects;
    struct digest hash = token_to_hash(secret);
    bool ok = registry_find_token(projects_lock_registry(projects), &request->arena, hash.hex,
                                  token, err);
    projects_unlock_registry(projects);
    return ok;
}

bool access_check_own_site(const struct request *request, struct response *response,
                           struct error *err) {
    const char *site = request_header(request, "Sec-Fetch-Site");
    return !site || text_equal(site, "same-origin") || text_equal(site, "none") ||
           refuse(response, 403, err, "the form was sent by another site");
}

void access_challenge(struct response *response) {
    response->status = 401;
    response_add_header(response, "WWW-Authenticate", "Bearer realm=\"wick\"");
}

/* Another scheme may be meant for a proxy in front. */
static const char *bearer_of(const struct request *request) {
    static const char scheme[] = "Bearer ";
    const char *value = request_header(request, "Authorization");
    if (!value || strncasecmp(value, scheme, strlen(scheme)) != 0)
        return NULL;
    value += strlen(scheme);
    return value + strspn(value, " ");
}

static bool refuse_as_absent(struct response *response, struct error *err) {
    return refuse(response, 404, err,
                  "no such project for this token: check the project's name, and that the token "
                  "was made for it");
}

static bool admit(struct request *request, struct response *response, struct error *err) {
    return projects_find(request->service->projects, request->project_name, &request->project,
                         err) &&
           (request->project || refuse_as_absent(response, err));
}

static bool check_token(struct request *request, struct response *response, bool writes,
                        bool is_public, struct error *err) {
    const struct token *token = request->token;
    if (!token) {
        access_challenge(response);
        return fail(err, "the token is unknown or revoked: make one with 'wick token create'");
    }
    bool is_own = text_equal(token->project, request->project_name);
    if (!is_own && !is_public)
        return refuse_as_absent(response, err);
    if (writes && !(is_own && token->may_write))
        return refuse(response, 403, err,
                      "the token may only read this project: use one of its write tokens");
    return admit(request, response, err);
}

bool access_check(struct request *request, struct response *response, enum access access,
                  struct error *err) {
    if (access == ACCESS_OPEN)
        return true;
    const char *secret = bearer_of(request);
    bool is_public =
        server_config_project(request->service->config, request->project_name)->is_public;
    bool writes = access == ACCESS_WRITE || access == ACCESS_PAGE_WRITE;
    if (secret)
        return access_find_token(request, secret, &request->token, err) &&
               check_token(request, response, writes, is_public, err);
    if ((access == ACCESS_PAGE || access == ACCESS_PAGE_WRITE) && !session_read(request, err))
        return false;
    request->token = session_token(request, request->project_name);
    if (request->token)
        return (!writes || access_check_own_site(request, response, err)) &&
               check_token(request, response, writes, is_public, err);
    if (!writes && is_public)
        return admit(request, response, err);
    if (access == ACCESS_PAGE)
        return true;
    access_challenge(response);
    if (access == ACCESS_PAGE_WRITE)
        return fail(err, "sign in with a write token first");
    return fail(err, "a token is needed: send the header 'Authorization: Bearer TOKEN'");
}
