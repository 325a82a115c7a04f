/* It is an ordinary run, of an empty commit in a scratch repository. The build does not depend on
 * the file, so the cache serves every later one. */
#include "engine/own_data.h"

#include "core/base/files.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/git/scratch.h"
#include "engine/dashboard/dashboard.h"
#include "engine/history/history.h"
#include "fixtures/fixture.h"
#include "judge/heat_times.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* The codecs take turns, so all of their trees are in memory at once. */
enum { LIMIT_MIB = 8 };

struct sitting {
    struct job job; /* of the scratch repository */
    struct arena *arena;
    const char *folder;
    const char *name; /* of the file, as a benchmark's name can hold it */
    size_t size;
};

static bool check_file(const char *path, struct error *err) {
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(err, "cannot read '%s'", path);
    if (status.st_size > LIMIT_MIB << 20)
        return fail(err, "'%s' is larger than %d MiB: give one message, or some of its lines", path,
                    LIMIT_MIB);
    wick_pool pool = {0};
    struct fixture fixture;
    struct fixture_message message;
    bool ok = fixture_read_json(path, &pool, &fixture, &message);
    wick_pool_release(&pool);
    if (ok && *message.text)
        log_warning("%s", message.text);
    return ok || fail(err, "%s", message.text);
}

static bool name_after(struct sitting *sitting, const char *path, struct error *err) {
    const char *slash = strrchr(path, '/');
    struct buffer name = {0};
    text_add_printable(&name, slash ? slash + 1 : path);
    sitting->name = buffer_finish(&name, sitting->arena);
    return sitting->name || fail_memory(err);
}

/* Into a folder of its own. Every process reads the data, which must not change meanwhile. */
static bool copy_file(struct sitting *sitting, const char *path, const char **folder,
                      struct error *err) {
    *folder = path_join(sitting->arena, sitting->folder, "data");
    /* A pattern must find it, so it is not hidden. */
    const char *name = sitting->name + strspn(sitting->name, ".");
    const char *copy = *folder ? path_join(sitting->arena, *folder, *name ? name : "data") : NULL;
    struct buffer bytes = {0};
    bool ok = (copy || fail_memory(err)) && directory_create(*folder, err) &&
              file_read(path, LIMIT_MIB << 20, &bytes, err) &&
              file_write(copy, bytes.data, bytes.size, err);
    sitting->size = bytes.size;
    buffer_release(&bytes);
    return ok;
}

/* The file is given by a pattern, since the names in a suite's line are part of the build's key. */
static void add_worker(struct buffer *config, const char *program, const char *data) {
    struct buffer command = {0};
    buffer_format(&command, "%s --json ", program);
    text_add_shell_word(&command, data);
    buffer_add_text(&command, "/*");
    buffer_add_text(config, "    worker: ");
    yaml_add_text(config, buffer_text(&command));
    buffer_add_char(config, '\n');
    buffer_release_part(&command, config);
}

/* Every process reads the file, and every call goes through all of it. So the larger it is, the
 * fewer there are of both, down to the fewest that give a useful interval. */
static unsigned count_rounds(size_t size) {
    return size < 1 << 20 ? CYCLE : size < 2 << 20 ? 6 : 3;
}

static unsigned count_samples(size_t size) {
    return (unsigned)fmin(250, fmax(SAMPLES_PER_TURN * count_rounds(size), 16e6 / (double)size));
}

static bool write_config(struct sitting *sitting, const char *data, struct error *err) {
    struct buffer config = {0};
    buffer_format(&config,
                  "build: sh \"$WICK_CODECS/build.sh\" --all --for-files\n"
                  "measure: {samples: %u, processes: %u, instructions: false}\n"
                  "suites:\n"
                  "  codecs:\n",
                  count_samples(sitting->size), count_rounds(sitting->size));
    add_worker(&config, "./matrix", data);
    buffer_add_text(&config, "  node:\n    needs: node\n");
    /* Given extra certificates, Node.js reads all that it has at every start, for 0.1 s. */
    add_worker(&config,
               "env -u NODE_EXTRA_CA_CERTS node --single-threaded-gc "
               "\"$WICK_CODECS/json_worker.mjs\" ./matrix",
               data);
    bool ok = buffer_check(&config, err) &&
              file_write(sitting->job.config_path, config.data, config.size, err);
    buffer_release(&config);
    return ok;
}

static bool prepare(struct sitting *sitting, const char *path, struct error *err) {
    const char *data;
    const char *repository = path_join(sitting->arena, sitting->folder, "repository");
    sitting->job.config_path = path_join(sitting->arena, sitting->folder, "wick.yml");
    return ((repository && sitting->job.config_path) || fail_memory(err)) &&
           name_after(sitting, path, err) && copy_file(sitting, path, &data, err) &&
           write_config(sitting, data, err) &&
           repo_create_scratch(repository, sitting->name, &sitting->job.repo, err);
}

static bool write_page(struct sitting *sitting, const char **page, struct error *err) {
    struct history history;
    struct dashboard dashboard = {.history = &history, .project = sitting->name};
    return job_store(&sitting->job, &dashboard.store, err) &&
           job_history(&sitting->job, sitting->arena, "HEAD", &history, err) &&
           (*page || directory_create_temporary(sitting->arena, page, err)) &&
           dashboard_write_folder(&dashboard, *page, err);
}

bool measure_own_data(struct job *job, const char *path, const char **page, struct run *run,
                      struct error *err) {
    /* All but the streams, which would add much to the wait. Their names end with an m. */
    struct sitting sitting = {
        .job = {.filter = job->filter ? job->filter : "*[!m]", .rebuild = job->rebuild},
        .arena = &job->arena};
    *run = (struct run){0};
    if (!check_file(path, err) || !directory_create_temporary(&job->arena, &sitting.folder, err))
        return false;
    struct measure_request request = {.revision = "HEAD", .tracking.line = LINE_MAIN};
    bool ok = prepare(&sitting, path, err) &&
              job_measure(&sitting.job, &job->arena, &request, run, err) &&
              write_page(&sitting, page, err);
    job_release(&sitting.job);
    struct error leftover;
    if (!path_remove(sitting.folder, &leftover))
        log_warning("%s", leftover.message);
    return ok;
}
