#include "engine/transfer.h"

#include "core/base/interrupt.h"
#include "core/model/json.h"
#include "core/model/run.h"
#include "engine/job.h"
#include "formats/common/import.h"

#include <string.h>

struct exporting {
    struct job *job;
    struct store *store;
    struct arena arena;
    bool as_csv;
    struct buffer *out;
    size_t run_count;
};

static bool write_run(struct exporting *exporting, const char *id, struct error *err) {
    struct arena scratch = {0};
    struct run run;
    bool ok = interrupt_check(err) && store_load_run(exporting->store, &scratch, id, &run, err) &&
              run_filter(&run, exporting->job->filter, err);
    if (ok && run.measurements.count) {
        exporting->run_count++;
        if (exporting->as_csv)
            export_csv_run(exporting->out, &run);
        else
            run_write_json(exporting->out, NULL, &run);
    }
    arena_release(&scratch);
    return ok;
}

/* `sha` is NULL for the runs of every commit. */
static bool write_runs_of(struct exporting *exporting, const char *sha, struct error *err) {
    struct strings ids;
    bool ok = store_run_ids(exporting->store, &exporting->arena, sha, &ids, err);
    for (size_t i = 0; ok && i < ids.count; i++)
        ok = write_run(exporting, ids.items[i], err);
    return ok;
}

static bool write_range(struct exporting *exporting, const char *range, const char *dots,
                        struct error *err) {
    const char *exclude = arena_slice(&exporting->arena, range, (size_t)(dots - range));
    const char *tip = dots + strlen("..");
    struct repo *repo;
    struct strings shas = {0};
    bool ok = (exclude || fail_memory(err)) && job_repo(exporting->job, &repo, err) &&
              repo_first_parents(repo, &exporting->arena, *exclude ? exclude : NULL,
                                 *tip ? tip : "HEAD", &shas, err);
    for (size_t i = 0; ok && i < shas.count; i++)
        ok = write_runs_of(exporting, shas.items[i], err);
    return ok;
}

static bool write_runs(struct exporting *exporting, const char *revisions, struct error *err) {
    if (!revisions)
        return write_runs_of(exporting, NULL, err);
    const char *dots = strstr(revisions, "..");
    if (dots)
        return write_range(exporting, revisions, dots, err);
    struct commit commit;
    return job_find_commit(exporting->job, &exporting->arena, revisions, &commit, NULL, err) &&
           write_runs_of(exporting, commit.sha, err);
}

static bool write_comparisons(struct exporting *exporting, struct error *err) {
    struct comparison_entry *newest_first;
    size_t count = 0;
    bool ok =
        store_list_comparisons(exporting->store, &exporting->arena, 0, &newest_first, &count, err);
    json_begin_array(exporting->out, "comparisons");
    while (ok && count-- > 0) {
        struct arena scratch = {0};
        struct comparison comparison;
        ok = store_load_comparison(exporting->store, &scratch, newest_first[count].id, &comparison,
                                   err);
        if (ok)
            comparison_write_json(exporting->out, NULL, &comparison);
        arena_release(&scratch);
    }
    json_end_array(exporting->out);
    return ok;
}

static bool write_json(struct exporting *exporting, const char *revisions, struct error *err) {
    struct buffer *out = exporting->out;
    json_begin_document(out, EXPORT_SCHEMA);
    json_begin_array(out, "runs");
    bool ok = write_runs(exporting, revisions, err);
    json_end_array(out);
    if (!revisions && !exporting->job->filter)
        ok = ok && write_comparisons(exporting, err);
    json_end_document(out);
    return ok;
}

bool job_export(struct job *job, const char *revisions, bool as_csv, struct buffer *out,
                struct error *err) {
    struct exporting exporting = {.job = job, .as_csv = as_csv, .out = out};
    if (!job_store(job, &exporting.store, err))
        return false;
    if (as_csv)
        export_csv_header(out);
    bool ok =
        as_csv ? write_runs(&exporting, revisions, err) : write_json(&exporting, revisions, err);
    arena_release(&exporting.arena);
    if (ok && exporting.run_count == 0 && (revisions || job->filter))
        return fail(err, "no stored result matches: `wick history` lists what there is");
    return ok && buffer_check(out, err);
}
