#include "server/routes.h"

#include "core/base/http.h"
#include "core/base/text.h"
#include "reports/dashboard/assets.h"
#include "server/access.h"

#include <microhttpd.h>
#include <string.h>

extern const struct embedded_file server_style[];

enum { PROJECT_DEPTH = 2 };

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
                    "<title>");
    text_add_html(out, title);
    buffer_add_text(out, "</title>\n<link rel=\"icon\" href=\"data:,\">\n"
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

#define SIGN_OUT_FORM \
    "<form method=\"post\" action=\"sign-out\"><button class=\"quiet\">Sign out</button></form>\n"

/* Ends a form. `complaint` may be NULL. */
static void add_token_field(struct buffer *out, bool is_focused, const char *complaint) {
    buffer_format(out,
                  "<label>Token <input name=\"token\" type=\"password\" "
                  "autocomplete=\"current-password\" required%s></label>\n",
                  is_focused ? " autofocus" : "");
    if (complaint)
        buffer_format(out, "<p class=\"worse\" role=\"alert\">%s</p>\n", complaint);
    buffer_add_text(
        out, "<button>Sign in</button>\n</form>\n<p class=\"muted\">Whoever runs this server "
             "makes one with <code>wick token create</code>. One made with <code>--read</code> "
             "can look, but not triage.</p>\n");
}

static bool write_front(struct request *request, struct response *response, const char *complaint,
                        struct error *err) {
    struct buffer *out = &response->body;
    struct strings names;
    if (!session_read(request, err) || !session_list_projects(request, &names, err))
        return false;
    begin_page(response, 0, "wick");
    buffer_add_text(out, "<ul>\n");
    for (size_t i = 0; i < names.count; i++) {
        const struct token *token = session_token(request, names.items[i]);
        /* A valid name needs no escaping. */
        buffer_format(out,
                      "<li><a href=\"projects/%s/\">%s</a> <span class=\"muted\">%s</span></li>\n",
                      names.items[i], names.items[i],
                      !token             ? "public"
                      : token->may_write ? "read and write"
                                         : "read");
    }
    buffer_format(out,
                  "</ul>\n<p>Sign in with the token of %s project to see it here.</p>\n"
                  "<form method=\"post\" action=\"sign-in\">\n",
                  request->session.count > 0 ? "another" : "a private");
    add_token_field(out, names.count == 0, complaint);
    buffer_add_text(out, request->session.count > 0 ? SIGN_OUT_FORM : "");
    buffer_add_text(out, "<p><a href=\"api/v1/openapi.yaml\">The API</a></p>\n");
    return end_page(response, err);
}

bool page_front(struct request *request, struct response *response, struct error *err) {
    return write_front(request, response, NULL, err);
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

bool page_find_comparison(struct request *request, struct response *response, struct error *err) {
    struct digest id;
    if (!digest_parse(request->item, &id))
        return refuse(response, 404, err, "a comparison's id is 32 hexadecimal digits");
    return redirect(response, arena_format(&request->arena, "../#/comparison?id=%s", id.hex), err);
}

/* Adds a file of a dashboard to an address, and leaves its slashes. */
static void add_file(struct buffer *out, const char *file) {
    for (; *file; file++)
        if (*file == '/')
            buffer_add_char(out, '/');
        else
            http_add_escaped(out, (char[]){*file, '\0'});
}

/* It is the same whether or not the project exists. `file` is where the reader wants to go, and
 * `depth` how many folders below the project's the form is shown. */
static bool write_form(struct request *request, struct response *response, const char *file,
                       size_t depth, const char *complaint, struct error *err) {
    struct buffer *out = &response->body;
    const char *title = arena_format(&request->arena, "Sign in to %s", request->project_name);
    if (!title)
        return fail_memory(err);
    begin_page(response, PROJECT_DEPTH + depth, title);
    /* Without an action the browser keeps the fragment, which says what the dashboard shows. */
    buffer_add_text(out, "<form method=\"post\"");
    if (request->item && *request->item && !text_equal(request->item, "index.html")) {
        buffer_add_text(out, " action=\"");
        buffer_repeat(out, "../", depth);
        buffer_add_text(out, "sign-in\"");
    }
    buffer_add_text(out, ">\n<input name=\"file\" type=\"hidden\" value=\"");
    text_add_html(out, file);
    /* By the name, a password manager keeps one token for each project. */
    buffer_format(out,
                  "\">\n<input name=\"project\" autocomplete=\"username\" value=\"%s\" hidden>\n",
                  request->project_name);
    add_token_field(out, true, complaint);
    buffer_add_text(out, request->is_signed_in ? SIGN_OUT_FORM : "");
    buffer_add_text(out, "<p><a href=\"");
    buffer_repeat(out, "../", PROJECT_DEPTH + depth);
    buffer_add_text(out, "\">All projects</a></p>\n");
    return end_page(response, err);
}

bool page_demand_sign_in(struct request *request, struct response *response, struct error *err) {
    size_t depth = 0;
    for (const char *c = request->item; *c; c++)
        depth += *c == '/';
    access_challenge(response);
    return write_form(request, response, request->item, depth, NULL, err);
}

bool page_account(struct request *request, struct response *response, struct error *err) {
    return session_read(request, err) && write_form(request, response, "", 0, NULL, err);
}

/* Each is "" if the form has no such field. */
struct form {
    const char *token;
    const char *project;
    const char *file;
};

/* Decodes in place. */
static struct form read_form(struct buffer *body) {
    struct form form = {"", "", ""};
    char *rest = body->data;
    for (char *value; (value = strsep(&rest, "&"));) {
        const char *name = strsep(&value, "=");
        const char **field = text_equal(name, "token")     ? &form.token
                             : text_equal(name, "project") ? &form.project
                             : text_equal(name, "file")    ? &form.file
                                                           : NULL;
        if (!field || !value)
            continue;
        for (char *plus; (plus = strchr(value, '+'));)
            *plus = ' ';
        MHD_http_unescape(value);
        *field = text_trim(value);
    }
    return form;
}

static bool sign_in_at_root(struct request *request, struct response *response, struct form form,
                            const struct token *token, struct error *err) {
    if (!token) {
        access_challenge(response);
        return write_front(request, response, "That token is unknown or revoked.", err);
    }
    struct buffer place = {0};
    if (text_equal(form.project, token->project)) {
        buffer_format(&place, "projects/%s/", token->project);
        add_file(&place, strstr(form.file, "..") ? "" : form.file);
    } else {
        buffer_add_text(&place, "./");
    }
    const char *location = buffer_finish(&place, &request->arena);
    return session_begin(request, response, token, err) && redirect(response, location, err);
}

bool page_sign_in(struct request *request, struct response *response, struct error *err) {
    struct form form = read_form(&request->body);
    const struct token *token;
    if (!access_check_own_site(request, response, err) ||
        !access_find_token(request, form.token, &token, err))
        return false;
    if (!request->project_name)
        return sign_in_at_root(request, response, form, token, err);
    if (!token || !text_equal(token->project, request->project_name)) {
        access_challenge(response);
        return write_form(request, response, form.file, 0, "That token does not open this project.",
                          err);
    }
    if (!*form.project)
        return session_begin(request, response, token, err) && redirect(response, "./", err);
    /* Only an answer from the root can set a cookie for all projects, as we do not know where a
     * proxy has put that. The browser sends the form again, and still keeps the fragment. */
    bool ok = redirect(response, "../../sign-in", err);
    response->status = 307;
    return ok;
}

bool page_sign_out(struct request *request, struct response *response, struct error *err) {
    return access_check_own_site(request, response, err) && session_end(request, response, err) &&
           redirect(response, "./", err);
}
