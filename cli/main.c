#include "cli/command.h"
#include "cli/help.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"

#include <string.h>
#include <unistd.h>

static bool join_filters(struct invocation *invocation, struct error *err) {
    struct strings values = {0};
    if (!flag_values(invocation, "--filter", &values, err))
        return false;
    for (size_t i = 0; i < values.count; i++) {
        const char *value = values.items[i];
        if (!value[strspn(value, "\r\n")])
            return fail(err, "'--filter' is empty: give a pattern, such as 'suite/*'");
        for (const char *line = value; line; line = strchr(line + 1, '\n'))
            if (strcspn(line + (*line == '\n'), "\n") > LONGEST_PATTERN)
                return fail(err, "a pattern of '--filter' is over %d bytes", LONGEST_PATTERN);
    }
    if (!values.count)
        return true;
    struct buffer filter = {0};
    for (size_t i = 0; i < values.count; i++)
        buffer_format(&filter, "%s%s", i ? "\n" : "", values.items[i]);
    invocation->job.filter = buffer_finish(&filter, &invocation->job.arena);
    return invocation->job.filter || fail_memory(err);
}

static bool apply_common_flags(struct invocation *invocation, struct error *err) {
    const char *directory = flag_value(invocation, "-C");
    const char *format = flag_value(invocation, "--format");
    if (directory && chdir(directory) != 0)
        return fail_errno(err, "cannot enter '%s'", directory);
    invocation->job.config_path = flag_value(invocation, "--config");
    invocation->job.db_path = flag_value(invocation, "--db");
    invocation->job.rebuild = flag_given(invocation, "--rebuild");
    invocation->render.colour = log_wants_colour(STDOUT_FILENO);
    return join_filters(invocation, err) &&
           (!format || format_parse(format, &invocation->render.format, err));
}

static bool dispatch(int argc, char **argv, struct invocation *invocation, struct error *err) {
    const struct command *command;
    if (sodium_init() < 0)
        return fail(err, "cannot start libsodium");
    if (!interrupt_install(err) || !process_hide_secrets(err))
        return false;
    if (argc > 1 && text_equal(argv[1], "--complete"))
        return complete_write(argc - 1, argv + 1, invocation, err);
    if (!arguments_parse(argc, argv, invocation, &command, err))
        return false;
    if (flag_given(invocation, "--version")) {
        buffer_add_text(&invocation->out, "wick " WICK_VERSION "\n");
        return true;
    }
    if (flag_given(invocation, "--help")) {
        help_write(&invocation->out, command);
        return true;
    }
    if (!command)
        return fail(err, "no command given: start with 'wick init', or see 'wick --help'");
    return arguments_check(invocation, command, err) && apply_common_flags(invocation, err) &&
           command->run(invocation, err);
}

/* Output may land in a workflow's log. JSON has escapes of its own for that, and stays exact. */
static bool write_output(const struct invocation *invocation, struct error *err) {
    const struct buffer *out = &invocation->out;
    struct buffer defused = {0};
    if (invocation->render.format != FORMAT_JSON) {
        log_add_defused(&defused, buffer_text(out));
        out = &defused;
    }
    bool ok = buffer_check(&invocation->out, err) && buffer_check(out, err) &&
              (file_write_all(STDOUT_FILENO, out->data, out->size) ||
               fail_errno(err, "cannot write to standard output"));
    buffer_release(&defused);
    return ok;
}

int main(int argc, char **argv) {
    struct invocation invocation = {0};
    struct error err;
    struct error output_err;
    bool ran = dispatch(argc, argv, &invocation, &err);
    progress_end();
    bool written = write_output(&invocation, &output_err);
    if (!ran)
        log_error("%s", err.message);
    if (!written)
        log_error("%s", output_err.message);
    buffer_release(&invocation.out);
    job_release(&invocation.job);
    return ran && written ? (int)invocation.status : EXIT_ERROR;
}
