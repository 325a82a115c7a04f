#include "server/routes.h"

#include "core/base/text.h"
#include "reports/dashboard/assets.h"
#include "server/access.h"

#include <microhttpd.h>
#include <string.h>

extern const struct embedded_file server_style[];

enum { SESSION_SECONDS = 30 * 24 * 3600, PROJECT_DEPTH = 2 };

#define PAGE_POLICY                                                                              \
    "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; " \
    "frame-ancestors 'none'"

/* `depth` is how many folders the page lies below the server's root. */
static void begin_page(struct response *response, size_t depth, const char *title) {
    struct buffer *out = &response->body;
    response->content_type = "text/html; charset=utf-8";
    response_add_header(response, "Content-Security-Policy", PAGE_POLICY);
    buffer_add_text(out,
                    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                    "<title>wick</title>\n<link rel=\"icon\" href=\"data:,\">\n"
                    "<link rel=\"stylesheet\" href=\"");
    buffer_repeat(out, "../", depth);
    buffer_add_text(out, "server.css\">\n<main class=\"gate\">\n<h1>");
    text_add_html(out, title);
    buffer_add_text(out, "</h1>\n");
}

static bool end_page(struct response *response, struct error *err) {
    buffer_add_text(&response->body, "</main>\n</html>\n");
    return buffer_check(&response->body, err);
}

bool page_front(struct request *request, struct response *response, struct error *err) {
    const struct server_config *config = request->service->config;
    struct buffer *out = &response->body;
    begin_page(response, 0, "wick");
    buffer_add_text(out, "<ul>\n");
    for (size_t i = 0; i < config->project_count; i++) {
        /* A valid name needs no escaping. */
        const char *name = config->projects[i].name;
        if (config->projects[i].is_public)
            buffer_format(out, "<li><a href=\"projects/%s/\">%s</a></li>\n", name, name);
    }
    buffer_add_text(
        out, "</ul>\n<p class=\"muted\">Only public projects are listed. A private one is at "
             "<code>projects/NAME/</code>.</p>\n"
             "<p><a href=\"api/v1/openapi.yaml\">The API</a></p>\n");
    return end_page(response, err);
}

bool page_style(struct request *request, struct response *response, struct error *err) {
    (void)request;
    response->content_type = "text/css; charset=utf-8";
    asset_write(&response->body, "wick.css");
    buffer_add(&response->body, server_style->data, embedded_size(server_style));
    return buffer_check(&response->body, err);
}

static bool redirect(struct response *response, const char *location, struct error *err) {
    response->status = 303;
    response->content_type = "text/plain; charset=utf-8";
    response_add_header(response, "Location", location);
    return buffer_check(&response->body, err);
}

bool page_add_slash(struct request *request, struct response *response, struct error *err) {
    return redirect(response, arena_format(&request->arena, "%s/", request->project_name), err);
}

/* It is the same whether or not the project exists. `complaint` may be NULL. */
static bool write_form(const struct request *request, struct response *response,
                       const char *complaint, struct error *err) {
    struct buffer *out = &response->body;
    size_t depth = 0;
    for (const char *c = request->item; c && *c; c++)
        depth += *c == '/';
    begin_page(response, PROJECT_DEPTH + depth, "Sign in");
    /* Without an action the browser keeps the fragment, which says what the dashboard shows. */
    buffer_add_text(out, "<form method=\"post\"");
    if (request->item && *request->item) {
        buffer_add_text(out, " action=\"");
        buffer_repeat(out, "../", depth);
        buffer_add_text(out, "sign-in\"");
    }
    /* By this a password manager keeps one token for each project. */
    buffer_format(out, ">\n<input autocomplete=\"username\" value=\"%s\" hidden>\n",
                  request->project_name);
    buffer_add_text(out, "<label>Token <input name=\"token\" type=\"password\" "
                         "autocomplete=\"current-password\" required autofocus></label>\n");
    if (complaint)
        buffer_format(out, "<p class=\"worse\" role=\"alert\">%s</p>\n", complaint);
    buffer_add_text(
        out, "<button>Sign in</button>\n</form>\n<p class=\"muted\">Whoever runs this server "
             "makes one with <code>wick token create --read</code>.</p>\n");
    return end_page(response, err);
}

bool page_demand_sign_in(struct request *request, struct response *response, struct error *err) {
    access_challenge(response);
    return write_form(request, response, NULL, err);
}

bool page_account(struct request *request, struct response *response, struct error *err) {
    if (!access_read_cookie(request, err))
        return false;
    if (!request->is_signed_in)
        return write_form(request, response, NULL, err);
    begin_page(response, PROJECT_DEPTH, request->project_name);
    buffer_add_text(&response->body,
                    "<p>You are signed in to <a href=\"./\">the dashboard</a>.</p>\n"
                    "<form method=\"post\" action=\"sign-out\"><button>Sign out</button></form>\n");
    return end_page(response, err);
}

static bool check_own_form(const struct request *request, struct response *response,
                           struct error *err) {
    const char *site = request_header(request, "Sec-Fetch-Site");
    return !site || text_equal(site, "same-origin") || text_equal(site, "none") ||
           refuse(response, 403, err, "the form was sent by another site");
}

/* Decodes in place; "" if the form has no such field. */
static const char *form_token(struct buffer *form) {
    char *rest = form->data;
    for (char *field; (field = strsep(&rest, "&"));) {
        if (!text_starts_with(field, "token="))
            continue;
        for (char *plus; (plus = strchr(field, '+'));)
            *plus = ' ';
        MHD_http_unescape(field);
        return text_trim(field + strlen("token="));
    }
    return "";
}

/* Without a Path, the cookie goes to this project's folder alone, wherever a proxy has put it. */
static bool set_session(struct request *request, struct response *response, const char *session,
                        struct error *err) {
    bool over_tls = text_equal(request_header(request, "X-Forwarded-Proto"), "https");
    response_add_header(
        response, "Set-Cookie",
        arena_format(&request->arena, SESSION_COOKIE "=%s; Max-Age=%d; HttpOnly; SameSite=Lax%s",
                     session, *session ? SESSION_SECONDS : 0, over_tls ? "; Secure" : ""));
    return redirect(response, "./", err);
}

bool page_sign_in(struct request *request, struct response *response, struct error *err) {
    struct digest session = token_to_session(form_token(&request->body));
    bool known;
    if (!check_own_form(request, response, err) ||
        !access_knows_session(request, session.hex, &known, err))
        return false;
    if (known)
        return set_session(request, response, session.hex, err);
    access_challenge(response);
    return write_form(request, response, "That token does not open this project.", err);
}

bool page_sign_out(struct request *request, struct response *response, struct error *err) {
    return check_own_form(request, response, err) && set_session(request, response, "", err);
}
