#include "runner/suite.h"

#include "core/base/text.h"
#include "runner/build/recipe.h"
#include "runner/measure/machine.h"
#include "runner/site_folders.h"

#include <math.h>
#include <string.h>

/* The environment's size sets where the stack falls within a page. */
enum { LONGEST_PADDING = 4096 };

/* Of what is free when a process starts. */
static const double DEFAULT_MEMORY_SHARE = 0.75;

static const char BLANKS[] = " \t";
static const char SHELL_SYNTAX[] = "|&;<>()$`\\\"'*?[]{}#~!\n";

/* Words that only a shell understands at the start of a line. */
static bool needs_shell(const char *line) {
    static const char *const words[] = {"exec", "cd",   "exit",    "export", ".",     ":",
                                        "eval", "time", "command", "set",    "ulimit"};
    const char *first = line + strspn(line, BLANKS);
    size_t length = strcspn(first, BLANKS);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i]) == length && strncmp(first, words[i], length) == 0)
            return true;
    return !length || strpbrk(line, SHELL_SYNTAX) || memchr(first, '=', length);
}

static bool split_line(struct arena *arena, const char *line, struct strings *argv,
                       struct error *err) {
    if (needs_shell(line))
        return strings_add_all(arena, argv, (const char *[]){USER_SHELL, line, NULL}, err);
    while (*(line += strspn(line, BLANKS))) {
        size_t length = strcspn(line, BLANKS);
        if (!strings_add(arena, argv, arena_slice(arena, line, length), err))
            return false;
        line += length;
    }
    return true;
}

/* Where everything hangs, each wait after the second is a quarter of the one before. */
static double timeout_of(const struct site *site) {
    const struct process_tally *tally = &site->tally;
    double whole = site->suite->timeout;
    if (tally->timeouts_in_a_row < 2)
        return whole;
    double ample = fmax(1, 10 * tally->longest_seconds);
    return fmin(whole, fmax(ample, whole * pow(0.25, tally->timeouts_in_a_row - 1)));
}

bool site_prepare_steady(struct site *site, struct arena *arena, const char *line,
                         struct process_options *options, struct error *err) {
    const struct strings *variables = &site->build->environment;
    struct strings argv = {0};
    struct strings environment = {0};
    char *copy = arena_text(arena, line);
    bool ok =
        (copy || fail_memory(err)) && split_line(arena, text_trim(copy), &argv, err) &&
        strings_add(arena, &environment, arena_format(arena, "PWD=%s", site->build->project), err);
    for (size_t i = 0; ok && i < variables->count; i++)
        ok = strings_add(arena, &environment, variables->items[i], err);
    ok = ok && strings_add_all(arena, &environment, site->search_paths.items, err) &&
         site_add_own_folders(site, arena, &environment, err);
    double memory = site->suite->memory;
    *options = (struct process_options){
        .argv = argv.items,
        .directory = site->build->project,
        .environment = environment.items,
        .timeout = timeout_of(site),
        .measured = true,
        .cpu = -1,
        .memory_limit = memory ? memory : DEFAULT_MEMORY_SHARE * machine_free_memory(),
        .tally = &site->tally};
    return ok;
}

bool site_prepare(struct site *site, struct arena *arena, const char *line,
                  struct process_options *options, struct error *err) {
    line = site_name_layout(site, arena, line);
    int length = (int)random_below(site->random, LONGEST_PADDING);
    const char *padding = arena_format(arena, "WICK_PADDING=%0*d", length, 0);
    if (!line || !padding)
        return fail_memory(err);
    if (!site_prepare_steady(site, arena, line, options, err))
        return false;
    options->cpu = site->cpu;
    return site_set_variable(arena, options, padding, err) &&
           site_choose_layout(site, arena, options, err) &&
           (!site->tracer || site_wrap(arena, options, site->tracer, err));
}

bool site_set_variable(struct arena *arena, struct process_options *options, const char *assignment,
                       struct error *err) {
    struct strings environment = {0};
    if (!strings_add_all(arena, &environment, options->environment, err) ||
        !strings_add(arena, &environment, assignment, err))
        return false;
    options->environment = environment.items;
    return true;
}

bool site_wrap(struct arena *arena, struct process_options *options, const char *const *wrapper,
               struct error *err) {
    struct strings argv = {0};
    if (!strings_add_all(arena, &argv, wrapper, err) ||
        !strings_add_all(arena, &argv, options->argv, err))
        return false;
    options->argv = argv.items;
    return true;
}

const char *site_variable(const struct site *site, const char *name) {
    struct variant variant = {.environment = site->build->environment};
    return recipe_variable(&(struct recipe){.variant = &variant}, name);
}
