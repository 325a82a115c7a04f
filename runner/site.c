#include "runner/suite.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/measure/machine.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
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

/* The length of the line up to the end of its program's name, if that has layouts; else 0. */
static size_t find_laid_out_program(const struct build *build, const char *line) {
    const char *word = line + strspn(line, BLANKS);
    size_t length = strcspn(word, " \t\n");
    while (text_starts_with(word, "exec ") || text_starts_with(word, "env ") ||
           memchr(word, '=', length)) {
        word += length + strspn(word + length, BLANKS);
        length = strcspn(word, " \t\n");
    }
    char path[PATH_MAX];
    int size = snprintf(path, sizeof path, "%s/%.*s.wick-0", build->project, (int)length, word);
    bool found =
        build->layout_count && memchr(word, '/', length) && size < PATH_MAX && file_exists(path);
    return found ? (size_t)(word - line) + length : 0;
}

/* NULL unless the suite's shared libraries take turns among layouts. */
static const char *find_layout_loader(const struct site *site) {
    return site->is_brief ? NULL : site->build->layout_loader;
}

bool site_has_layouts(const struct site *site) {
    const struct build *build = site->build;
    bool may_be_brief = text_equal(site->suite->kind->key, "command");
    return !build->has_fixed_libraries && !(may_be_brief && build->layout_loader) &&
           find_laid_out_program(build, site->suite->command);
}

static bool choose_libraries(const struct site *site, struct arena *arena,
                             struct process_options *options, struct error *err) {
    const char *loader = find_layout_loader(site);
    if (!loader)
        return true;
    unsigned layout = site->layout % site->build->layout_count;
    return site_set_variable(arena, options, arena_format(arena, "LD_AUDIT=%s", loader), err) &&
           site_set_variable(arena, options, arena_format(arena, "WICK_LAYOUT=%u", layout), err);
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
    ok = ok && strings_add_all(arena, &environment, site->search_paths.items, err);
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
    size_t end = find_laid_out_program(site->build, line);
    if (end) {
        unsigned layout = site->layout % site->build->layout_count;
        line = arena_format(arena, "%.*s.wick-%u%s", (int)end, line, layout, line + end);
    }
    int length = (int)random_below(site->random, LONGEST_PADDING);
    const char *padding = arena_format(arena, "WICK_PADDING=%0*d", length, 0);
    if (!line || !padding)
        return fail_memory(err);
    if (!site_prepare_steady(site, arena, line, options, err))
        return false;
    options->cpu = site->cpu;
    return site_set_variable(arena, options, padding, err) &&
           (site->tracer ? site_wrap(arena, options, site->tracer, err)
                         : choose_libraries(site, arena, options, err));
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
