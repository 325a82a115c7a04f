#include "server/routes.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/json.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/model/run.h"
#include "server/metrics.h"
#include "server/snapshot.h"
#include "server/upload.h"
#include "store/records.h"
#include "store/run_file.h"
#include "store/served.h"

#include <pthread.h>
#include <string.h>
#include <strings.h>

/* An upload on its way into the store. The receipt is written as it goes. */
struct transaction {
    const struct request *request;
    struct store *store;
    struct response *response;
    double deadline;
    size_t runs_added;
    size_t comparisons_added;
    bool record_added;
};

static void add_to_receipt(struct transaction *transaction, const struct digest *id, bool added) {
    struct buffer *out = &transaction->response->body;
    json_begin_object(out, NULL);
    json_text(out, "id", id->hex);
    json_bool(out, "added", added);
    json_end_object(out);
}

static bool refuse_conflict(struct transaction *transaction, const char *what,
                            const struct digest *id, struct error *err) {
    return refuse(transaction->response, 409, err,
                  "%s '%s' is already stored with other contents: results are never changed, so "
                  "give this one an id of its own",
                  what, id->hex);
}

/* Two clones that import one file agree on the run's id, but may know different things about its
 * commit, such as its tags. */
static bool digest_results(const struct run *run, struct digest *digest, struct error *err) {
    struct run results = *run;
    results.line = LINE_UNKNOWN;
    bool ok = run_identify(&results, err);
    *digest = results.id;
    return ok;
}

static bool check_same_run(struct transaction *transaction, const struct run *sent,
                           struct error *err) {
    struct arena scratch = {0};
    struct run stored;
    struct digest of_stored;
    struct digest of_sent;
    bool ok = store_load_run(transaction->store, &scratch, sent->id.hex, &stored, err) &&
              digest_results(&stored, &of_stored, err) && digest_results(sent, &of_sent, err) &&
              (text_equal(of_stored.hex, of_sent.hex) ||
               refuse_conflict(transaction, "run", &sent->id, err));
    arena_release(&scratch);
    return ok;
}

static bool take_run(struct transaction *transaction, const struct run *run, struct error *err) {
    bool added = false, was_removed;
    if (!store_was_removed(transaction->store, run->id.hex, &was_removed, err) ||
        (!was_removed && !store_add_run(transaction->store, run, &added, err)) ||
        (!added && !was_removed && !check_same_run(transaction, run, err)))
        return false;
    transaction->runs_added += added;
    add_to_receipt(transaction, &run->id, added);
    return true;
}

static bool check_same_comparison(struct transaction *transaction, const struct comparison *sent,
                                  struct error *err) {
    struct arena scratch = {0};
    struct comparison stored;
    struct digest of_stored;
    struct digest of_sent;
    bool ok = store_load_comparison(transaction->store, &scratch, sent->id.hex, &stored, err) &&
              comparison_digest(&stored, &of_stored, err) &&
              comparison_digest(sent, &of_sent, err) &&
              (text_equal(of_stored.hex, of_sent.hex) ||
               refuse_conflict(transaction, "comparison", &sent->id, err));
    arena_release(&scratch);
    return ok;
}

static bool take_comparison(struct transaction *transaction, const struct comparison *comparison,
                            struct error *err) {
    bool known, was_removed;
    if (!store_was_removed(transaction->store, comparison->id.hex, &was_removed, err) ||
        !store_has_comparison(transaction->store, comparison->id.hex, &known, err) ||
        !(known ? check_same_comparison(transaction, comparison, err)
                : store_add_comparison(transaction->store, comparison, err)))
        return false;
    transaction->comparisons_added += !known && !was_removed;
    add_to_receipt(transaction, &comparison->id, !known && !was_removed);
    return true;
}

/* Every other upload waits meanwhile. */
static bool may_go_on(const struct transaction *transaction, struct error *err) {
    if (interrupt_signal())
        return refuse(transaction->response, 503, err, "the server is stopping: try again");
    return clock_seconds() < transaction->deadline ||
           refuse(transaction->response, 413, err,
                  "the upload takes too long to store: send it run by run, as 'wick sync' does");
}

/* Some runs of a bundle. */
struct part {
    const struct request *request;
    size_t offset; /* in the body: its start, and once it is read, the next one's */
    struct arena arena;
    struct run *runs;
    size_t run_count;
    unsigned status; /* with which the bundle is refused; 0: it is sound so far */
    struct error fault;
};

static bool read_run(struct part *part, struct error *err) {
    const struct request *request = part->request;
    struct upload upload = {0};
    const char *file;
    size_t size;
    if (!run_bundle_take(&request->body, &part->offset, &file, &size, err) ||
        !upload_read(&part->arena, UPLOAD_RUN_FILE, file, size,
                     request->service->config->limits.body_bytes, &upload, err)) {
        part->status = upload.too_large ? 413 : 400;
        return false;
    }
    struct run *run = ARENA_APPEND(&part->arena, part->runs, part->run_count);
    if (!run) {
        part->status = 500;
        return fail_memory(err);
    }
    *run = *upload.runs;
    return true;
}

/* More than one run, since on a busy machine the threads wait long for each other. */
static void *read_part(void *context) {
    enum { PART_BYTES = 2 << 20 };
    struct part *part = context;
    while (part->offset < part->request->body.size && arena_size(&part->arena) < PART_BYTES &&
           read_run(part, &part->fault))
        continue;
    return NULL;
}

static bool take_runs(struct transaction *transaction, const struct run *runs, size_t count,
                      struct error *err) {
    for (size_t i = 0; i < count; i++)
        if (!may_go_on(transaction, err) || !take_run(transaction, &runs[i], err))
            return false;
    return true;
}

/* The next part is read while this one is stored, so a bundle needs little more memory than its two
 * largest runs. */
static bool take_bundle(struct transaction *transaction, struct error *err) {
    struct part part = {.request = transaction->request};
    bool ok = true;
    read_part(&part);
    while (ok && !part.status && part.run_count > 0) {
        struct part next = {.request = part.request, .offset = part.offset};
        pthread_t reader;
        int problem = pthread_create(&reader, NULL, read_part, &next);
        ok = problem ? fail(err, "cannot start a thread: %s", strerror(problem))
                     : take_runs(transaction, part.runs, part.run_count, err);
        if (!problem)
            pthread_join(reader, NULL);
        arena_release(&part.arena);
        part = next;
    }
    arena_release(&part.arena);
    return ok && (!part.status ||
                  refuse(transaction->response, part.status, err, "%s", part.fault.message));
}

static bool take_all(struct transaction *transaction, const struct upload *upload,
                     struct error *err) {
    struct buffer *out = &transaction->response->body;
    json_begin_document(out, API_SCHEMA);
    json_begin_array(out, "runs");
    bool ok = upload->is_bundle ? take_bundle(transaction, err)
                                : take_runs(transaction, upload->runs, upload->run_count, err);
    json_end_array(out);
    json_begin_array(out, "comparisons");
    for (size_t i = 0; ok && i < upload->comparison_count; i++)
        ok = may_go_on(transaction, err) &&
             take_comparison(transaction, &upload->comparisons[i], err);
    json_end_array(out);
    if (ok && upload->record) {
        ok = store_add_record(transaction->store, upload->record, &transaction->record_added, err);
        json_begin_array(out, "records");
        add_to_receipt(transaction, &upload->record->id, transaction->record_added);
        json_end_array(out);
    }
    json_end_document(out);
    return ok;
}

bool check_project_room(const struct request *request, struct store *store, bool is_for_record,
                        struct response *response, struct error *err) {
    enum { RESERVE_SHARE = 16 };
    uint64_t size, limit = request->service->config->limits.project_bytes;
    return store_size(store, &size, err) &&
           (size <= limit + (is_for_record ? limit / RESERVE_SHARE : 0) ||
            refuse(response, 507, err,
                   "the project has reached its limit of %s: ask the server's operator to raise "
                   "limits.project_mib",
                   units_format((double)limit, UNIT_BYTES).text));
}

/* A full project still acknowledges what adds nothing, and takes removals, which make room. */
static bool check_room(const struct transaction *transaction, const struct upload *upload,
                       struct error *err) {
    bool adds_record =
        transaction->record_added && !text_equal(upload->record->kind, RECORD_REMOVAL);
    return (!adds_record && transaction->runs_added + transaction->comparisons_added == 0) ||
           check_project_room(transaction->request, transaction->store, adds_record,
                              transaction->response, err);
}

static bool begin_transaction(struct transaction *transaction, struct error *err) {
    if (store_begin(transaction->store, err))
        return true;
    if (!store_met_lock(transaction->store))
        return false;
    log_warning("%s", err->message);
    response_add_header(transaction->response, "Retry-After", "1");
    return refuse(transaction->response, 503, err,
                  "another program is writing to the project: try again");
}

static bool store_upload(struct request *request, struct response *response,
                         const struct upload *upload, struct error *err) {
    struct transaction transaction = {
        .request = request, .store = project_lock_writer(request->project), .response = response};
    transaction.deadline = clock_seconds() + request->service->config->limits.transfer_seconds;
    bool ok =
        begin_transaction(&transaction, err) &&
        store_end(transaction.store,
                  take_all(&transaction, upload, err) && check_room(&transaction, upload, err),
                  err);
    bool changed =
        ok && transaction.runs_added + transaction.comparisons_added + transaction.record_added > 0;
    if (ok && upload->record && text_equal(upload->record->kind, RECORD_REMOVAL))
        ok = store_empty_log(transaction.store, err);
    project_unlock_writer(request->project, changed);
    if (changed) {
        response->status = 201;
        snapshot_cache_poke(request->project->snapshots);
        metrics_count(request->service->metrics, COUNTER_RUNS_ADDED, transaction.runs_added);
    }
    return ok;
}

static bool receive(struct request *request, struct response *response, enum upload_kind kind,
                    struct error *err) {
    struct arena scratch = {0};
    struct upload upload;
    bool ok = upload_read(&scratch, kind, buffer_text(&request->body), request->body.size,
                          request->service->config->limits.body_bytes, &upload, err);
    if (!ok)
        response->status = upload.too_large ? 413 : 400;
    ok = ok && store_upload(request, response, &upload, err);
    arena_release(&scratch);
    return ok;
}

static bool has_type(const struct request *request, const char *type) {
    const char *value = request_header(request, "Content-Type");
    return value && strcspn(value, "; ") == strlen(type) &&
           strncasecmp(value, type, strlen(type)) == 0;
}

/* curl and its like call any body a form, unless they are told otherwise. */
static bool check_is_json(const struct request *request, struct response *response,
                          struct error *err) {
    const char *encoding = request_header(request, "Content-Encoding");
    if (encoding && strcasecmp(encoding, "identity") != 0)
        return refuse(response, 415, err,
                      "no Content-Encoding is understood: send plain JSON, or a run file as "
                      "application/gzip");
    return !request_header(request, "Content-Type") || has_type(request, "application/json") ||
           has_type(request, "application/x-www-form-urlencoded") ||
           refuse(response, 415, err,
                  "the Content-Type must be application/json, or application/gzip for a run file");
}

bool api_add_runs(struct request *request, struct response *response, struct error *err) {
    if (has_type(request, RUN_BUNDLE_TYPE))
        return store_upload(request, response, &(struct upload){.is_bundle = true}, err);
    if (has_type(request, "application/gzip"))
        return receive(request, response, UPLOAD_RUN_FILE, err);
    return check_is_json(request, response, err) &&
           receive(request, response, UPLOAD_RUNS_JSON, err);
}

bool api_add_comparison(struct request *request, struct response *response, struct error *err) {
    return check_is_json(request, response, err) &&
           receive(request, response, UPLOAD_COMPARISON, err);
}

bool api_add_record(struct request *request, struct response *response, struct error *err) {
    struct record record;
    if (!check_is_json(request, response, err))
        return false;
    if (record_read(&request->arena, buffer_text(&request->body), request->body.size, &record, err))
        return store_upload(request, response, &(struct upload){.record = &record}, err);
    response->status = request->body.size > LARGEST_RECORD ? 413 : 400;
    return false;
}
