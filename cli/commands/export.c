#include "cli/command.h"
#include "core/base/files.h"
#include "core/base/log.h"
#include "engine/transfer.h"

static bool run(struct invocation *invocation, struct error *err) {
    enum format format = invocation->render.format;
    if (format == FORMAT_MARKDOWN)
        return fail(err, "an export cannot be Markdown: use --format json or --format csv");
    const char *path = flag_value(invocation, "--out");
    struct buffer *out = &invocation->out;
    bool ok =
        job_export(&invocation->job, argument_at(invocation, 0), format == FORMAT_CSV, out, err);
    if (ok && out->size > IMPORT_SIZE_LIMIT)
        log_warning("this is over the %d MiB that `wick import` reads: export it in parts, with "
                    "ranges or --filter",
                    IMPORT_SIZE_LIMIT >> 20);
    if (ok && path)
        ok = file_write(path, out->data, out->size, err);
    if (!ok || path)
        buffer_truncate(out, 0);
    return ok;
}

const struct command export_command = {
    .name = "export",
    .arguments = "[REV | A..B]",
    .summary = "write stored results as JSON or CSV that import reads back",
    .most_arguments = 1,
    .flags = (const struct flag[]){{"--out", "FILE", "write here, not to stdout"}, {0}},
    .run = run,
};
