/* Criterion. Before 0.5 it takes only whole seconds, and a group's own times override every flag,
 * so runner/programs/libclock shortens its runs. That also gives the benchmark's own time. */
#include "runner/suites/drivers/tool.h"

#include "core/base/text.h"
#include "runner/programs/libclock/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What it is told to measure for, after a second of warming up, when the library hastens it. */
#define HASTENED_SPAN "4"
static const double GREATEST_HASTE = 1e4;

/* Criterion cuts a name off with "..." after 100 bytes, at the start of a character. */
enum { SHORTEST_CUT_NAME = 97 };

static bool recognises(const struct site *site, const struct program *program) {
    (void)site;
    return program_flag(program, "bench") && !program_flag(program, "test") &&
           program_contains(program, "Criterion Benchmark");
}

/* Without a home, it would ask Cargo for one. */
static bool set_flags(struct errand *errand, const char *const *flags, struct error *err) {
    struct arena *arena = errand->arena;
    return errand_scratch(errand, err) &&
           strings_add(arena, &errand->environment,
                       arena_format(arena, "CRITERION_HOME=%s", errand->scratch), err) &&
           strings_add(arena, &errand->arguments, "--bench", err) &&
           strings_add_all(arena, &errand->arguments, flags, err);
}

/* Of the user's arguments, only the filter and what modifies it still have a say. */
static bool add_users_filter(struct errand *errand, struct error *err) {
    static const char *const with_values[] = {"c",
                                              "color",
                                              "colour",
                                              "s",
                                              "save-baseline",
                                              "b",
                                              "baseline",
                                              "baseline-lenient",
                                              "load-baseline",
                                              "format",
                                              "profile-time",
                                              "sample-size",
                                              "warm-up-time",
                                              "measurement-time",
                                              "nresamples",
                                              "noise-threshold",
                                              "confidence-level",
                                              "significance-level",
                                              "plotting-backend",
                                              "output-format"};
    for (const char *const *word = errand->target->program.argv.items + 1; *word; word++) {
        if ((**word != '-' || text_equal(*word, "--exact") || text_equal(*word, "--ignored")) &&
            !strings_add(errand->arena, &errand->arguments, *word, err))
            return false;
        bool has_value = false;
        for (size_t i = 0; i < COUNT_OF(with_values); i++)
            has_value |= argument_is_flag(*word, with_values[i]);
        word += has_value && !strchr(*word, '=') && word[1];
    }
    return true;
}

/* A filter sees the whole name, and not the " #2" that sets its title apart from another's. */
static const char *pattern_of(struct arena *arena, const char *title) {
    const char *mark = strrchr(title, '#');
    bool is_numbered =
        mark && mark > title && mark[-1] == ' ' && !mark[1 + strspn(mark + 1, "0123456789")];
    size_t length = is_numbered ? (size_t)(mark - 1 - title) : strlen(title);
    bool is_cut = length >= SHORTEST_CUT_NAME && strncmp(title + length - 3, "...", 3) == 0;
    struct buffer pattern = {0};
    buffer_add_char(&pattern, '^');
    harness_add_literal(&pattern, title, is_cut ? length - 3 : length, "/");
    if (is_numbered && !is_cut)
        buffer_format(&pattern, "(%s)?", mark - 1);
    buffer_add_text(&pattern, is_cut ? "" : "$");
    return buffer_finish(&pattern, arena);
}

static bool list(const struct errand *blank, struct catalogue *catalogue, bool *is_listed,
                 struct error *err) {
    struct target *target = blank->target;
    struct errand probe = *blank, all = *blank;
    if (!set_flags(&probe, (const char *[]){"--list", "--warm-up-time=0.5", NULL}, err) ||
        !errands_run(&probe, 1, err) || !set_flags(&all, (const char *[]){"--list", NULL}, err) ||
        !add_users_filter(&all, err) || !errands_run(&all, 1, err))
        return false;
    target->is_recent = probe.has_succeeded;
    target->start_seconds = all.usage.wall - all.usage.neighbours;
    *is_listed = all.has_succeeded;
    for (char *line; (line = text_next_line(&all.output));) {
        if (!text_ends_with(line, ": bench") && !text_ends_with(line, ": benchmark"))
            continue;
        *strrchr(line, ':') = '\0';
        const char *pattern = pattern_of(all.arena, line);
        if (!catalogue_add(catalogue, &all, text_trim(line), pattern, err))
            return false;
    }
    return true;
}

static double haste_of(const struct errand *errand) {
    double span = INFINITY;
    for (size_t i = 0; i < errand->count; i++)
        span = fmin(span, errand->entries[i]->span > 0 ? errand->entries[i]->span
                                                       : strtod(HASTENED_SPAN, NULL));
    return fmin(fmax(span / errand->seconds, 1), GREATEST_HASTE);
}

static bool ask(struct errand *errand, struct error *err) {
    struct arena *arena = errand->arena;
    const char *warming = "--warm-up-time=1", *measuring = "--measurement-time=" HASTENED_SPAN;
    if (!errand->wants_own_time && errand->target->is_recent) {
        warming = arena_format(arena, "--warm-up-time=%g", errand->seconds / 4);
        measuring = arena_format(arena, "--measurement-time=%g", errand->seconds);
    } else if (!errand->wants_own_time) {
        measuring = "--measurement-time=1";
    }
    const char *flags[] = {warming,    measuring,          errand_filter(errand, ""),
                           "--noplot", "--sample-size=10", "--nresamples=10",
                           NULL};
    return ((flags[0] && flags[1] && flags[2]) || fail_memory(err)) &&
           set_flags(errand, flags, err) &&
           (!errand->wants_own_time ||
            errand_preload_clock(errand, CLOCK_HASTE, haste_of(errand), err));
}

static bool settle(struct errand *errand, struct error *err) {
    (void)err;
    double seconds = errand_hear_clock(errand);
    struct entry *entry = errand->entries[0];
    if (seconds > 0 && errand->count == 1 && entry->span == 0) {
        bool is_near = seconds > errand->seconds / 2 && seconds < 2 * errand->seconds;
        entry->span = haste_of(errand) * (is_near ? errand->seconds : seconds);
    }
    return true;
}

const struct tool criterion_tool = {
    .formats = {IMPORT_CRITERION, IMPORT_CARGO_BENCH},
    .recognises = recognises,
    .list = list,
    .ask = ask,
    .settle = settle,
};
