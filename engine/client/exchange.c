/* The store keeps a copy of the server's lists of ids, and reads only what they have gained. A
 * receipt is not entered there: an upload counts once it is listed, so that one which the server
 * loses in a restore is sent again. */
#include "engine/client/client.h"

#include "core/base/json.h"
#include "core/base/log.h"
#include "core/base/text.h"

enum {
    BATCH_BYTES = 4 << 20, /* downloaded for one transaction */
    BATCH_ITEMS = 200,
    FEWEST_WITH_PROGRESS = 50,
};

struct exchange {
    const struct client *client;
    struct arena *arena; /* the caller's */
    struct exchange_result *result;
    struct http_connection connection;

    const struct payload_kind *kind;
    struct server_list list;
    struct tally *tally;
};

static bool get(struct exchange *exchange, struct arena *arena, const char *path, const char *type,
                struct http_response *response, struct error *err) {
    struct client_call call = {.connection = &exchange->connection, .path = path, .type = type};
    return client_send(exchange->client, arena, &call, response, err);
}

static bool fail_foreign(const struct exchange *exchange, struct error *err) {
    return fail(err, "%s does not answer as a wick server does: check the URL",
                exchange->client->server);
}

static bool take_page(struct exchange *exchange, struct arena *arena, const cJSON *page, bool *more,
                      struct error *err) {
    const cJSON *items = json_get(page, exchange->kind->path), *item;
    const char *cursor = json_get_text(page, "cursor");
    struct strings ids = {0};
    if (!cJSON_IsArray(items))
        return fail_foreign(exchange, err);
    cJSON_ArrayForEach (item, items) {
        const char *id = json_get_text(item, "id");
        if (digest_parse(id, &(struct digest){0}) && !strings_add(arena, &ids, id, err))
            return false;
    }
    *more = json_get_bool(page, "more");
    if (!cursor || text_equal(cursor, exchange->list.cursor))
        return (!*more && ids.count == 0) || fail_foreign(exchange, err);
    cursor = arena_text(exchange->arena, cursor);
    return cursor ? server_list_extend(&exchange->list, &ids, cursor, err) : fail_memory(err);
}

static const char *page_path(const struct exchange *exchange, struct arena *arena) {
    struct buffer path = {0};
    buffer_format(&path, "%s?limit=1000", exchange->kind->path);
    if (exchange->list.cursor) {
        buffer_add_text(&path, "&cursor=");
        http_add_escaped(&path, exchange->list.cursor);
    }
    return buffer_finish(&path, arena);
}

static bool read_page(struct exchange *exchange, struct arena *arena, bool *may_restart, bool *more,
                      struct error *err) {
    struct http_response response;
    if (!get(exchange, arena, page_path(exchange, arena), "application/json", &response, err))
        return false;
    if ((response.status == 410 || response.status == 400) && exchange->list.cursor &&
        *may_restart) {
        log_info("the server's store was replaced or has lost items, so its %s are listed afresh",
                 exchange->kind->path);
        *may_restart = false;
        return server_list_clear(&exchange->list, err);
    }
    /* An older server has no records. An unknown project shows at its runs. */
    if (response.status == 404 && exchange->kind == &record_payloads) {
        *more = false;
        return true;
    }
    if (!client_check(exchange->client, &response, err))
        return false;
    cJSON *page = NULL;
    bool ok = json_parse(response.body, response.body_size, "the list", &page, err)
                  ? take_page(exchange, arena, page, more, err)
                  : fail_foreign(exchange, err);
    cJSON_Delete(page);
    return ok;
}

static bool update_list(struct exchange *exchange, struct error *err) {
    bool ok = true;
    for (bool more = true, may_restart = true; ok && more;) {
        struct arena arena = {0};
        ok = read_page(exchange, &arena, &may_restart, &more, err);
        arena_release(&arena);
    }
    return ok;
}

static bool skip(struct exchange *exchange, const char *id, const char *why, struct error *err) {
    const char *entry = arena_format(exchange->arena, "%s/%s: %s", exchange->kind->path, id, why);
    if (entry)
        log_warning("skipped %s", entry);
    return strings_add(exchange->arena, &exchange->result->skipped, entry, err);
}

/* Skips an item that the reply finds fault with, and fails when the others would fare no better. */
static bool judge_reply(struct exchange *exchange, const char *id,
                        const struct http_response *response, struct error *err) {
    long status = response->status;
    struct error why;
    if (client_check(exchange->client, response, &why))
        return true;
    /* A server error is the item's fault if the server can still give its list. */
    if (status == 500 && !update_list(exchange, err))
        return false;
    if (status == 404 && exchange->kind == &record_payloads)
        return skip(exchange, id, "the server takes no records: check the project, or upgrade it",
                    err);
    if (status == 400 || status == 409 || status == 413 || status == 422 || status == 500)
        return skip(exchange, id, why.message, err);
    return fail(err, "%s", why.message);
}

/* A watcher's log is spared the few that follow each commit. */
static void show_progress(const struct exchange *exchange, const char *verb, size_t done,
                          size_t total) {
    if (total >= FEWEST_WITH_PROGRESS)
        progress_update(done, total, "%s %s", verb, exchange->kind->path);
}

struct batch {
    struct arena arena;
    struct payload payloads[BATCH_ITEMS];
    size_t count;
    size_t bytes;
};

static bool download(struct exchange *exchange, const char *id, struct batch *batch,
                     struct error *err) {
    struct http_response response;
    const char *path = arena_format(&batch->arena, "%s/%s", exchange->kind->path, id);
    if (!get(exchange, &batch->arena, path, exchange->kind->type, &response, err))
        return false;
    if (response.status == 404)
        return skip(exchange, id, "the server lists it, but does not have it", err);
    if (http_succeeded(&response))
        batch->payloads[batch->count++] = (struct payload){id, response.body, response.body_size};
    batch->bytes += response.body_size;
    return judge_reply(exchange, id, &response, err);
}

static bool store_batch(struct exchange *exchange, const struct batch *batch, struct error *err) {
    struct store *store = exchange->list.store;
    if (!store_begin(store, err))
        return false;
    size_t received = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < batch->count; i++) {
        const struct payload *payload = &batch->payloads[i];
        struct arena arena = {0};
        union contents contents;
        struct error why;
        bool sound = exchange->kind->unpack(&arena, payload, &contents, &why);
        ok = sound ? exchange->kind->add(store, &contents, err)
                   : skip(exchange, payload->id, why.message, err);
        received += sound;
        arena_release(&arena);
    }
    ok = store_end(store, ok, err);
    exchange->tally->received += ok ? received : 0;
    return ok;
}

static bool receive(struct exchange *exchange, struct error *err) {
    struct strings ids = {0};
    bool ok = server_list_incoming(&exchange->list, exchange->arena, &ids, err);
    for (size_t next = 0; ok && next < ids.count;) {
        struct batch batch = {0};
        show_progress(exchange, "fetching", next, ids.count);
        while (ok && next < ids.count && batch.count < BATCH_ITEMS && batch.bytes < BATCH_BYTES)
            ok = download(exchange, ids.items[next++], &batch, err);
        /* What arrived before a failure is kept. */
        ok = store_batch(exchange, &batch, err) && ok;
        arena_release(&batch.arena);
    }
    return ok;
}

/* A proxy's sign-in page is also a 200. */
static bool is_receipt_for(const struct exchange *exchange, const struct http_response *response,
                           const char *id) {
    cJSON *receipt = NULL;
    struct error ignored;
    json_parse(response->body, response->body_size, "the receipt", &receipt, &ignored);
    const cJSON *entry = cJSON_GetArrayItem(json_get(receipt, exchange->kind->path), 0);
    bool matches = text_equal(json_get_text(entry, "id"), id);
    cJSON_Delete(receipt);
    return matches;
}

static bool upload(struct exchange *exchange, struct arena *arena, const char *id,
                   struct buffer *body, struct error *err) {
    const struct payload_kind *kind = exchange->kind;
    struct client_call call = {&exchange->connection, kind->path, kind->type, body};
    struct http_response response;
    struct error why;
    if (!kind->pack(exchange->list.store, arena, id, body, &why))
        return skip(exchange, id, why.message, err);
    if (!client_send(exchange->client, arena, &call, &response, err))
        return false;
    if (response.status == 403) {
        exchange->result->is_read_only = true;
        return true;
    }
    if (http_succeeded(&response) && !is_receipt_for(exchange, &response, id))
        return fail_foreign(exchange, err);
    exchange->tally->sent += http_succeeded(&response);
    if (http_succeeded(&response) && kind == &comparison_payloads &&
        !strings_add(exchange->arena, &exchange->result->pages,
                     client_comparison_page(exchange->client, exchange->arena, id), err))
        return false;
    return judge_reply(exchange, id, &response, err);
}

static bool send_new(struct exchange *exchange, struct error *err) {
    struct strings ids = {0};
    bool ok = server_list_outgoing(&exchange->list, exchange->arena, &ids, err);
    exchange->result->is_read_only |= ids.count > 0 && !exchange->client->token;
    bool *is_sent = arena_alloc(exchange->arena, ids.count, sizeof *is_sent);
    if (!is_sent)
        return fail_memory(err);
    if (ok && exchange->kind == &run_payloads && !exchange->result->is_read_only)
        ok = bulk_send(exchange->client, &exchange->connection, exchange->list.store, &ids, is_sent,
                       err);
    for (size_t i = 0; i < ids.count; i++)
        exchange->tally->sent += is_sent[i];
    for (size_t i = 0; ok && i < ids.count && !exchange->result->is_read_only; i++) {
        if (is_sent[i])
            continue;
        struct arena arena = {0};
        struct buffer body = {0};
        show_progress(exchange, "sending", i, ids.count);
        ok = upload(exchange, &arena, ids.items[i], &body, err);
        buffer_release(&body);
        arena_release(&arena);
    }
    return ok;
}

static bool exchange_kind(struct exchange *exchange, struct store *store,
                          const struct payload_kind *kind, struct tally *tally,
                          enum direction direction, struct error *err) {
    const char *url = client_url(exchange->client, exchange->arena, kind->path);
    exchange->kind = kind;
    exchange->tally = tally;
    return (url || fail_memory(err)) &&
           server_list_open(store, exchange->arena, url, kind->listed, &exchange->list, err) &&
           update_list(exchange, err) &&
           (!(direction & DIRECTION_FETCH) || receive(exchange, err)) &&
           (!(direction & DIRECTION_SEND) || send_new(exchange, err));
}

bool exchange_results(const struct client *client, struct arena *arena, struct store *store,
                      enum direction direction, struct exchange_result *result, struct error *err) {
    struct exchange exchange = {.client = client, .arena = arena, .result = result};
    *result = (struct exchange_result){0};
    /* Records come first and are always fetched, since they may remove what would be sent. */
    bool ok =
        exchange_kind(&exchange, store, &record_payloads, &result->records,
                      direction | DIRECTION_FETCH, err) &&
        exchange_kind(&exchange, store, &run_payloads, &result->runs, direction, err) &&
        exchange_kind(&exchange, store, &comparison_payloads, &result->comparisons, direction, err);
    http_disconnect(&exchange.connection);
    progress_end();
    return ok;
}

bool exchange_upload(const struct client *client, struct store *store, struct error *err) {
    struct arena arena = {0};
    struct exchange_result result;
    bool ok = exchange_results(client, &arena, store, DIRECTION_SEND, &result, err) &&
              (!result.is_read_only ||
               fail(err, "WICK_TOKEN holds no write token of project '%s'", client->project));
    arena_release(&arena);
    return ok || fail_within(err, "the results stay in the local store, for a later sync");
}

bool exchange_records(const struct client *client, struct store *store, struct error *err) {
    struct arena arena = {0};
    struct exchange_result result = {0};
    struct exchange exchange = {.client = client, .arena = &arena, .result = &result};
    bool ok =
        exchange_kind(&exchange, store, &record_payloads, &result.records, DIRECTION_BOTH, err) &&
        (!result.is_read_only ||
         fail(err, "WICK_TOKEN holds no write token of project '%s'", client->project)) &&
        (!result.skipped.count || fail(err, "the server refused %s", result.skipped.items[0]));
    http_disconnect(&exchange.connection);
    progress_end();
    arena_release(&arena);
    return ok;
}
