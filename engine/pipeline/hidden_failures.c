/* A suite's line fails if any part of it does, but a script or a makefile that it starts has a
 * shell of its own. There `tool | tee log` still succeeds, and the sooner if the tool crashes. */
#include "engine/pipeline/inquiry.h"

#include "core/base/text.h"
#include "runner/survey/stand_in.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

enum { RUNS_THAT_FAIL = 4 };

/* What the sides' programs have in common, whatever their checkouts and layouts. */
static struct path name_of(const struct inquiry *inquiry, const char *program) {
    bool is_own = path_within(inquiry->site.build->directory, program);
    return path_without_layout(is_own ? path_name(program) : program);
}

/* `go run` builds outside the checkout, and fails as its program does. */
static bool runs_own_code(const struct inquiry *inquiry, const char *program) {
    const struct trace *trace = &inquiry->trace;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (use->own && text_equal(use->program, program) && language_of(trace, use))
            return true;
    return path_within(inquiry->site.build->directory, program) ||
           text_equal(path_name(program), "go");
}

static bool is_crash(int status) {
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGILL ||
           signal == SIGFPE;
}

static bool is_failure(int status) {
    return WIFEXITED(status) ? WEXITSTATUS(status) : is_crash(status);
}

struct fates {
    size_t successes, failures;
};

static struct fates count_fates(const struct inquiry *inquiry, const char *name) {
    const struct trace *trace = &inquiry->trace;
    struct fates fates = {0};
    for (size_t i = 0; i < trace->ending_count; i++) {
        const struct ending *ending = &trace->endings[i];
        if (text_equal(name_of(inquiry, ending->program).text, name)) {
            fates.successes += ending->status == 0;
            fates.failures += is_failure(ending->status);
        }
    }
    return fates;
}

/* One of the checkout's programs that fails where the other side's succeeds; NULL if there is none.
 * A failure beside as many successes may be expected, as of a probe or a test. An interpreter may
 * fail before it has found any code. */
static bool find_failure(struct inquiry *one, const struct inquiry *other,
                         const struct ending **found, struct error *err) {
    struct strings seen = {0};
    *found = NULL;
    for (size_t i = 0; one->trace.succeeded && !*found && i < one->trace.ending_count; i++) {
        const struct ending *ending = &one->trace.endings[i];
        if (!is_failure(ending->status) || strings_contain(&seen, ending->program))
            continue;
        if (!strings_add(&one->scratch, &seen, ending->program, err))
            return false;
        struct path name = name_of(one, ending->program);
        struct fates ours = count_fates(one, name.text);
        struct fates theirs = count_fates(other, name.text);
        if (ours.failures > theirs.failures && ours.successes < theirs.successes &&
            (runs_own_code(one, ending->program) || runs_own_code(other, ending->program)))
            *found = ending;
    }
    return true;
}

/* A crash is that side's failure, unless the head's files have brought it on the base. An exit
 * status may be meant, so it matters only where that side is the quicker, and then a person must
 * look. */
static bool blame(const struct inquiry *inquiry, const struct ending *ending, struct error *err) {
    const struct group *group = inquiry->group;
    int status = ending->status;
    bool is_head = inquiry->role == ROLE_HEAD;
    struct path how = is_crash(status) ? path_format("crashes (%s)", strsignal(WTERMSIG(status)))
                                       : path_format("exits with %d", WEXITSTATUS(status));
    const char *reason = arena_format(
        group->experiment->arena,
        "on the %s alone, '%s' %s, and a script or makefile goes on, so work may be left undone",
        is_head ? "head" : "base", path_name(name_of(inquiry, ending->program).text), how.text);
    for (size_t i = 0; reason && i < group->count; i++) {
        struct trial *trial = group->trials[i];
        if (is_crash(status) && (is_head || !group->experiment->borrowed.paths.count)) {
            trial->of[inquiry->role]->failure = reason;
        } else if (trial->looks_changed && trial->looks_slower != is_head) {
            trial->unfairness = reason;
            trial->is_untouched = false;
        }
    }
    return reason || fail_memory(err);
}

/* Runs the base after the head. `*failing` becomes the one of them that has the failure, or NULL.
 */
static bool compare_endings(struct inquiry *head, struct inquiry *base,
                            const struct inquiry **failing, const struct ending **ending,
                            struct error *err) {
    if (!inquiry_trace(base, NULL, err) || !find_failure(head, base, ending, err))
        return false;
    *failing = head;
    if (*ending)
        return true;
    bool ok = find_failure(base, head, ending, err);
    *failing = *ending ? base : NULL;
    return ok;
}

/* It has to be so each time, or a program that fails now and then would decide the verdict. */
bool hidden_failures_check(struct inquiry *first, struct error *err) {
    const struct group *group = first->group;
    if (!trial_is_paired(group->trials[0], ROLE_BASE) || !first->trace.ending_count)
        return true;
    struct inquiry head = inquiry_plan(group, ROLE_HEAD, NULL);
    struct inquiry base = inquiry_plan(group, ROLE_BASE, NULL);
    const struct inquiry *failing = NULL;
    const struct ending *ending = NULL;
    bool ok = compare_endings(first, &base, &failing, &ending, err);
    const struct inquiry *suspect = failing == first ? &head : failing;
    for (int runs = 1; ok && suspect && runs < RUNS_THAT_FAIL; runs++) {
        ok = inquiry_trace(&head, NULL, err) &&
             compare_endings(&head, &base, &failing, &ending, err);
        suspect = failing == suspect ? suspect : NULL;
    }
    ok = ok && (!suspect || blame(suspect, ending, err));
    arena_release(&head.scratch);
    arena_release(&base.scratch);
    return ok;
}
