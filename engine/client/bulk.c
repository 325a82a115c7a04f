/* Many runs to a request, since the server syncs its disk for each. */
#include "engine/client/client.h"

#include "core/base/json.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "store/run_file.h"

#include <pthread.h>
#include <string.h>

/* The bytes stay below what proxies take by default. */
enum { FEWEST_RUNS = 20, BUNDLE_RUNS = 500, BUNDLE_BYTES = 768 << 10 };

struct bundle {
    struct store *store;
    const struct strings *ids;
    size_t next; /* in `ids`: the first that has not been looked at */
    size_t members[BUNDLE_RUNS];
    size_t count;
    struct buffer body;
};

/* A run that is damaged, or too large for any bundle, is passed over. */
static void *pack(void *context) {
    struct bundle *bundle = context;
    for (bool has_room = true; has_room && bundle->next < bundle->ids->count;) {
        struct arena arena = {0};
        struct buffer file = {0};
        struct error told_later;
        bool is_sound = run_payloads.pack(bundle->store, &arena, bundle->ids->items[bundle->next],
                                          &file, &told_later) &&
                        file.size <= BUNDLE_BYTES;
        has_room = !is_sound ||
                   (bundle->count < BUNDLE_RUNS && bundle->body.size + file.size <= BUNDLE_BYTES);
        if (is_sound && has_room) {
            run_bundle_add(&bundle->body, &file);
            bundle->members[bundle->count++] = bundle->next;
        }
        bundle->next += has_room;
        buffer_release(&file);
        arena_release(&arena);
    }
    return NULL;
}

static void take_receipt(const struct bundle *bundle, const struct http_response *response,
                         bool *is_sent) {
    cJSON *receipt = NULL;
    struct error ignored;
    json_parse(response->body, response->body_size, "the receipt", &receipt, &ignored);
    const cJSON *entry, *entries = json_get(receipt, "runs");
    size_t index = 0;
    cJSON_ArrayForEach (entry, entries) {
        if (index == bundle->count)
            break;
        size_t member = bundle->members[index++];
        is_sent[member] = text_equal(json_get_text(entry, "id"), bundle->ids->items[member]);
    }
    cJSON_Delete(receipt);
}

/* `*goes_on` is cleared by a refusal that is not about the bundle's contents. */
static bool send_bundle(const struct client *client, struct http_connection *connection,
                        const struct bundle *bundle, bool *is_sent, bool *goes_on,
                        struct error *err) {
    struct arena arena = {0};
    struct client_call call = {connection, run_payloads.path, RUN_BUNDLE_TYPE, &bundle->body};
    struct http_response response;
    bool ok =
        buffer_check(&bundle->body, err) && client_send(client, &arena, &call, &response, err);
    if (ok && http_succeeded(&response))
        take_receipt(bundle, &response, is_sent);
    else if (ok)
        *goes_on = response.status == 400 || response.status == 409 || response.status == 413;
    arena_release(&arena);
    return ok;
}

bool bulk_send(const struct client *client, struct http_connection *connection, struct store *store,
               const struct strings *ids, bool *is_sent, struct error *err) {
    if (ids->count < FEWEST_RUNS)
        return true;
    struct bundle bundle = {.store = store, .ids = ids};
    bool ok = true;
    pack(&bundle);
    for (bool goes_on = true; ok && goes_on && bundle.count > 0;) {
        /* The next one is packed while the server stores this one. */
        struct bundle next = {.store = store, .ids = ids, .next = bundle.next};
        pthread_t packer;
        progress_update(bundle.members[0], ids->count, "sending runs");
        int problem = pthread_create(&packer, NULL, pack, &next);
        ok = problem ? fail(err, "cannot start a thread: %s", strerror(problem))
                     : send_bundle(client, connection, &bundle, is_sent, &goes_on, err);
        if (!problem)
            pthread_join(packer, NULL);
        buffer_release(&bundle.body);
        bundle = next;
    }
    buffer_release(&bundle.body);
    return ok;
}
