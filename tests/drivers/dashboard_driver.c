/* dashboard_driver REPORT  prints the single-file page of a saved report */
#include "core/base/files.h"
#include "core/model/json.h"
#include "engine/job.h"
#include "reports/dashboard/assets.h"

#include <stdio.h>
#include <unistd.h>

static bool one_page(struct job *job, const char *path, struct buffer *out, struct error *err) {
    struct comparison comparison;
    cJSON *document;
    bool ok = comparison_read_document(&job->arena, path, &comparison, &document, err);
    cJSON_Delete(document);
    return ok &&
           dashboard_single_page(out, &comparison, "https://example.invalid/owner/project", err);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    struct job job = {0};
    struct buffer out = {0};
    struct error err;
    bool ok = one_page(&job, argv[1], &out, &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    ok = ok && file_write_all(STDOUT_FILENO, buffer_text(&out), out.size);
    buffer_release(&out);
    job_release(&job);
    return ok ? 0 : 2;
}
