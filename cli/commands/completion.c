#include "cli/command.h"
#include "core/base/embedded.h"
#include "core/base/text.h"

#include <string.h>

/* Named wick.SHELL. */
extern const struct embedded_file shell_scripts[];

static bool run(struct invocation *invocation, struct error *err) {
    const char *shell = argument_at(invocation, 0);
    for (const struct embedded_file *script = shell_scripts; script->name; script++) {
        if (text_equal(script->name + strlen("wick."), shell)) {
            buffer_add(&invocation->out, script->data, embedded_size(script));
            return true;
        }
    }
    return fail(err, "there is no completion for '%s': use bash or zsh", shell);
}

const struct command completion_command = {
    .name = "completion",
    .arguments = "bash|zsh",
    .summary = "print a shell's completion script, for a wick that is not installed",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
