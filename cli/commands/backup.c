#include "cli/command.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "reports/phrases.h"
#include "server/server.h"

static bool run(struct invocation *invocation, struct error *err) {
    struct buffer *out = &invocation->out;
    struct store *store;
    struct strings projects;
    const char *copy;
    if (!job_existing_store(&invocation->job, &store, err) ||
        !backup_write(&invocation->job.arena, store, argument_at(invocation, 0), &copy, &projects,
                      err))
        return false;
    if (invocation->render.format == FORMAT_JSON) {
        json_begin_document(out, REPORT_SCHEMA);
        json_text(out, "db", copy);
        json_strings(out, "projects", &projects);
        json_end_object(out);
    } else {
        buffer_format(out, "Copied the database and %s. To use the copy: --db ",
                      phrase_count(projects.count, "project").text);
        text_add_shell_word(out, copy);
    }
    buffer_add_char(out, '\n');
    return true;
}

const struct command backup_command = {
    .name = "backup",
    .arguments = "DIR",
    .summary = "copy the database and its projects, even while a server runs",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
