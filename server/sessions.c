#include "server/access.h"

#include "core/base/clock.h"
#include "core/base/text.h"

#include <microhttpd.h>
#include <string.h>

#define SESSION_COOKIE "wick_session"

enum { SESSION_SECONDS = 30 * 24 * 3600, MOST_COOKIES = 4 };

/* A browser may have one for the server's root, and one for a project's folder. */
struct cookies {
    struct digest hashes[MOST_COOKIES];
    size_t count;
};

static struct digest hash_of(const char *cookie) {
    return hash_bytes(cookie, strlen(cookie));
}

static enum MHD_Result take_cookie(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value) {
    (void)kind;
    struct cookies *cookies = context;
    if (value && text_equal(name, SESSION_COOKIE))
        cookies->hashes[cookies->count++] = hash_of(value);
    return cookies->count < MOST_COOKIES ? MHD_YES : MHD_NO;
}

static struct cookies cookies_of(const struct request *request) {
    struct cookies cookies = {0};
    MHD_get_connection_values(request->connection, MHD_COOKIE_KIND, take_cookie, &cookies);
    return cookies;
}

static bool add_token(struct arena *arena, struct tokens *tokens, const struct token *token,
                      struct error *err) {
    for (size_t i = 0; i < tokens->count; i++)
        if (text_equal(tokens->items[i].project, token->project))
            return true;
    struct token *added = ARENA_APPEND(arena, tokens->items, tokens->count);
    if (!added)
        return fail_memory(err);
    *added = *token;
    return true;
}

const struct token *session_token(const struct request *request, const char *project) {
    for (size_t i = 0; i < request->session.count; i++)
        if (text_equal(request->session.items[i].project, project))
            return &request->session.items[i];
    return NULL;
}

bool session_read(struct request *request, struct error *err) {
    struct projects *projects = request->service->projects;
    struct cookies cookies = cookies_of(request);
    bool ok = true;
    for (size_t i = 0; ok && i < cookies.count; i++) {
        struct tokens found;
        ok = registry_find_session(projects_lock_registry(projects), &request->arena,
                                   cookies.hashes[i].hex, &found, err);
        projects_unlock_registry(projects);
        for (size_t k = 0; ok && k < found.count; k++)
            ok = add_token(&request->arena, &request->session, &found.items[k], err);
    }
    request->is_signed_in = session_token(request, request->project_name) != NULL;
    return ok;
}

/* Without a Path, the cookie goes to the folder of the request, wherever a proxy has put it. */
static void set_cookie(struct request *request, struct response *response, const char *value) {
    bool over_tls = text_equal(request_header(request, "X-Forwarded-Proto"), "https");
    response_add_header(
        response, "Set-Cookie",
        arena_format(&request->arena, SESSION_COOKIE "=%s; Max-Age=%d; HttpOnly; SameSite=Lax%s",
                     value, *value ? SESSION_SECONDS : 0, over_tls ? "; Secure" : ""));
}

static bool remove_sessions(const struct request *request, struct error *err) {
    struct cookies cookies = cookies_of(request);
    struct store *registry = projects_lock_registry(request->service->projects);
    bool ok = true;
    for (size_t i = 0; ok && i < cookies.count; i++)
        ok = registry_remove_session(registry, cookies.hashes[i].hex, err);
    projects_unlock_registry(request->service->projects);
    return ok;
}

bool session_begin(struct request *request, struct response *response, const struct token *token,
                   struct error *err) {
    struct projects *projects = request->service->projects;
    struct digest cookie = hash_random();
    struct tokens tokens = {0};
    bool ok =
        add_token(&request->arena, &tokens, token, err) &&
        (request->project_name || (session_read(request, err) && remove_sessions(request, err)));
    for (size_t i = 0; ok && i < request->session.count; i++)
        ok = add_token(&request->arena, &tokens, &request->session.items[i], err);
    if (!ok)
        return false;
    ok = registry_add_session(projects_lock_registry(projects), hash_of(cookie.hex).hex, &tokens,
                              clock_unix() + SESSION_SECONDS, err);
    projects_unlock_registry(projects);
    set_cookie(request, response, cookie.hex);
    return ok;
}

bool session_end(struct request *request, struct response *response, struct error *err) {
    set_cookie(request, response, "");
    return remove_sessions(request, err);
}

bool session_list_projects(struct request *request, struct strings *names, struct error *err) {
    const struct server_config *config = request->service->config;
    bool ok = true;
    *names = (struct strings){0};
    for (size_t i = 0; ok && i < config->project_count; i++)
        if (config->projects[i].is_public)
            ok = strings_add(&request->arena, names, config->projects[i].name, err);
    for (size_t i = 0; ok && i < request->session.count; i++)
        ok = strings_add_once(&request->arena, names, request->session.items[i].project, err);
    strings_sort(names);
    return ok;
}
