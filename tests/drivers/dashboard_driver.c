/* dashboard_driver file PATH    prints one file of this repository's dashboard; 1 if there is none
 * dashboard_driver page REPORT  prints the single-file page of a saved report */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/model/comparison_json.h"
#include "engine/dashboard/project.h"
#include "engine/history/history.h"
#include "reports/dashboard/assets.h"

#include <stdio.h>
#include <unistd.h>

static bool one_file(struct job *job, const char *path, struct buffer *out, bool *found,
                     struct error *err) {
    struct history history;
    struct dashboard dashboard = {.history = &history};
    return dashboard_name_project(job, &dashboard, err) && job_store(job, &dashboard.store, err) &&
           job_history(job, &job->arena, NULL, &history, err) &&
           dashboard_file(&dashboard, path, out, found, err);
}

static bool one_page(struct job *job, const char *path, struct buffer *out, struct error *err) {
    struct comparison comparison;
    cJSON *document;
    bool ok = comparison_read_document(&job->arena, path, &comparison, &document, err);
    cJSON_Delete(document);
    return ok &&
           dashboard_single_page(out, &comparison, "https://example.invalid/owner/project", err);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    struct job job = {0};
    struct buffer out = {0};
    struct error err;
    bool found = true;
    bool ok = text_equal(argv[1], "page") ? one_page(&job, argv[2], &out, &err)
                                          : one_file(&job, argv[2], &out, &found, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    ok = ok && file_write_all(STDOUT_FILENO, buffer_text(&out), out.size);
    buffer_release(&out);
    job_release(&job);
    return ok ? !found : 2;
}
