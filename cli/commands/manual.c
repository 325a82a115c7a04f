#include "cli/command.h"
#include "cli/help.h"
#include "core/base/files.h"

static bool run(struct invocation *invocation, struct error *err) {
    const char *path = flag_value(invocation, "--out");
    struct buffer page = {0};
    man_page_write(path ? &page : &invocation->out);
    bool ok = !path || (buffer_check(&page, err) && file_write(path, page.data, page.size, err));
    buffer_release(&page);
    return ok;
}

const struct command manual_command = {
    .name = "manual",
    .summary = "print the manual page, to read with 'man -l -'",
    .flags = (const struct flag[]){{"--out", "FILE", "write here, not to stdout"}, {0}},
    .run = run,
};
