#include "cli/command.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "reports/comparison_view.h"

#include <sys/stat.h>
#include <unistd.h>

#define COMMAND(name) extern const struct command name##_command;
#include "command_rows.h"
#undef COMMAND

const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "command_rows.h" // NOLINT(readability-duplicate-include)
    NULL,
};

static const struct given_flag *find_given(const struct invocation *invocation, const char *name) {
    for (size_t i = invocation->flag_count; i-- > 0;)
        if (text_equal(invocation->flags[i].flag->name, name))
            return &invocation->flags[i];
    return NULL;
}

const char *flag_value(const struct invocation *invocation, const char *name) {
    const struct given_flag *given = find_given(invocation, name);
    return given ? given->value : NULL;
}

bool flag_given(const struct invocation *invocation, const char *name) {
    return find_given(invocation, name) != NULL;
}

bool flag_values(struct invocation *invocation, const char *name, struct strings *values,
                 struct error *err) {
    for (size_t i = 0; i < invocation->flag_count; i++)
        if (text_equal(invocation->flags[i].flag->name, name) &&
            !strings_add(&invocation->job.arena, values, invocation->flags[i].value, err))
            return false;
    return true;
}

const char *argument_at(const struct invocation *invocation, size_t index) {
    return index < invocation->arguments.count ? invocation->arguments.items[index] : NULL;
}

bool route_failures(struct invocation *invocation) {
    struct stat out, log;
    if (fstat(STDOUT_FILENO, &out) != 0 || fstat(STDERR_FILENO, &log) != 0)
        return true;
    enum format format = invocation->render.format;
    if (out.st_dev == log.st_dev && out.st_ino == log.st_ino)
        return format != FORMAT_TEXT && format != FORMAT_MARKDOWN;
    /* A pipe mostly ends on the screen, or in the job's log, that stderr goes to. */
    invocation->render.omits_reasons = S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode);
    return true;
}

void log_failures(const struct shared_failures *failures) {
    for (size_t i = 0; i < failures->count; i++) {
        const struct shared_failure *failure = &failures->items[i];
        const char *name = failure->names.items[0];
        if (failure->reason && failure->names.count > 1)
            log_error("%s and %zu more: %s", name, failure->names.count - 1, failure->reason);
        else if (failure->reason)
            log_error("%s: %s", name, failure->reason);
    }
}

static bool log_problems(struct arena *arena, const struct comparison *comparison,
                         struct error *err) {
    struct comparison_view whole;
    if (!comparison_view_build(arena, comparison, &whole, err))
        return false;
    for (const struct comparison_view *view = &whole; view; view = view->anchored) {
        for (size_t i = 0; i < view->errors.count; i++)
            log_error("%s", view->errors.items[i]);
        log_failures(&view->failures);
    }
    return true;
}

/* A slip in one pattern of several would otherwise leave its benchmarks out unseen. */
static void warn_of_idle_patterns(const char *filter, const struct comparison *comparison) {
    char pattern[LONGEST_PATTERN + 1];
    while (filter_next(&filter, pattern)) {
        bool matches = false;
        for (size_t i = 0; i < comparison->row_count && !matches; i++)
            matches = benchmark_matches(pattern, comparison->rows[i].name) ||
                      (comparison->rows[i].short_name &&
                       benchmark_matches(pattern, comparison->rows[i].short_name));
        if (!matches)
            log_warning("no benchmark matches the filter '%s'; names are suite/name", pattern);
    }
}

bool conclude_with(struct invocation *invocation, const struct comparison *comparison,
                   struct error *err) {
    if (invocation->job.filter && !comparison->errors.count && !flag_given(invocation, "--shard"))
        warn_of_idle_patterns(invocation->job.filter, comparison);
    if (comparison->outcome == OUTCOME_REGRESSION) {
        invocation->status = EXIT_REGRESSION;
    } else if (comparison->outcome == OUTCOME_ERROR) {
        invocation->status = EXIT_ERROR;
        if (route_failures(invocation) && !log_problems(&invocation->job.arena, comparison, err))
            return false;
    } else if (comparison->outcome == OUTCOME_LOOK) {
        invocation->status = EXIT_LOOK;
    } else if (comparison->outcome == OUTCOME_INCONCLUSIVE) {
        invocation->status = flag_given(invocation, "--strict") ? EXIT_LOOK : EXIT_PASS;
        log_warning("inconclusive: a slowdown was neither shown nor ruled out");
    }
    return render_comparison(&invocation->out, comparison, invocation->render, err);
}
