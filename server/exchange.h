/* One request and its response, as a handler sees them.
 *
 * Each connection has a thread of its own, so a handler may block, and runs beside others: what it
 * shares with them needs a lock. Before it is called, the route's access has been checked and the
 * whole body has arrived. */
#pragma once

#include "server/projects.h"
#include "store/registry.h"

#include <semaphore.h>

/* The "schema" of the API's own answers. It changes only if a field changes its meaning. */
enum { API_SCHEMA = 1 };

struct request {
    struct arena arena; /* released once the response is queued */
    struct service *service;
    struct MHD_Connection *connection;
    const char *project_name;       /* a route's {project}; NULL if it has none */
    struct hosted_project *project; /* set if the route's access is more than ACCESS_OPEN */
    const char *item;               /* a route's {id} or {path}, decoded; NULL if it has none */
    const struct token *token;      /* that it came with, or signed in with; may be NULL */
    struct tokens session;          /* one for each project, once session_read has been called */
    bool is_signed_in;              /* to this project; likewise */
    struct buffer body;
    sem_t *turns; /* of which the handler holds one; may be NULL */
};

struct response_header {
    const char *name;
    const char *value;
};

enum { MOST_RESPONSE_HEADERS = 8 };

struct response {
    unsigned status;          /* starts as 200 */
    const char *content_type; /* starts as JSON */
    struct buffer body;       /* the server checks and releases it */
    struct response_header headers[MOST_RESPONSE_HEADERS];
    size_t header_count;
};

/* After a failure the body is dropped. A `refuse` sends its message as a JSON error. Any other
 * failure is a 500, whose message goes only to the log, since it may name the server's files. */
typedef bool request_handler(struct request *request, struct response *response, struct error *err);

/* `return refuse(response, 404, err, "no run '%s'", id)` */
#define refuse(response, code, err, ...) ((response)->status = (code), fail(err, __VA_ARGS__))

/* Only a few handlers run at once. One that waits for something else lets another run meanwhile,
 * and takes a turn again before it goes on or returns. */
void request_pause_turn(struct request *request);
void request_resume_turn(struct request *request);

/* Both lend the decoded value, or give NULL. */
const char *request_query(const struct request *request, const char *name);
const char *request_header(const struct request *request, const char *name);
/* Refuses a parameter that is not a whole number in its range; leaves `*number` if it is absent. */
bool request_whole_number(const struct request *request, struct response *response,
                          const char *name, int64_t least, int64_t most, int64_t *number,
                          struct error *err);

/* Borrows both strings, which may be in the request's arena; a NULL value is a failed allocation.
 * It replaces a default: every response has a Content-Security-Policy that allows nothing,
 * "Cache-Control: no-store", "Cross-Origin-Resource-Policy: same-origin" and nosniff. */
void response_add_header(struct response *response, const char *name, const char *value);

/* The body of every refusal. */
void error_write_json(struct buffer *out, const char *message);

/* One line on stderr. Neither headers nor the query are logged, since that is where secrets travel.
 */
void request_log(const struct request *request, const char *method, const char *path,
                 unsigned status, double seconds);

/* Bytes that wait in a nameless file once they are many, so that a slow client holds no memory. */

enum { LARGEST_UNSPOOLED = 16 * 1024 };

/* Set the folder and zero the rest. */
struct spool {
    const char *folder;
    size_t size;
    struct buffer small;
    bool has_file;
    int file;
};

bool spool_add(struct spool *spool, const void *bytes, size_t size, struct error *err);
/* Appends everything to `out`. */
bool spool_read(const struct spool *spool, struct buffer *out, struct error *err);
void spool_release(struct spool *spool);
