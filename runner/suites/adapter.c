#include "runner/suites/adapter.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "formats/common/import.h"
#include "runner/suites/worker.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Programs behind which an adapter may find its tool. A wrong guess costs one run of the line. */
static const char *const STARTERS[] = {"pytest", "py.test", "tox",  "nox",  "vitest", "node",
                                       "npx",    "npm",     "pnpm", "yarn", "tsx",    "vite-node"};

#define SHORTCUT "start"

/* How the adapters get in. Each is put before whatever the variable holds. */
static const struct {
    const char *name, *before_kit, *after_kit, *separator;
} HOOKS[] = {{"PYTHONPATH", "", "/harness", ":"},
             {"NODE_OPTIONS", "--import=", "/harness/wick_node.mjs", " "}};

struct adapted {
    struct strings names; /* in the order of the listing */
    /* The folder in which the listing may leave a quicker way to start than the line, and the
     * script that is that way: see libwick/node/wick_replay.mjs. */
    const char *recording, *shortcut;
};

static bool is_in_name(char character) {
    return isalnum((unsigned char)character) || (character && strchr("_-.", character));
}

/* As a program's name, perhaps with a version: not `node_modules`, `tox.ini` or `node/bench`. */
static bool names_starter(const char *line) {
    for (size_t i = 0; i < COUNT_OF(STARTERS); i++) {
        for (const char *at = line; (at = strstr(at, STARTERS[i])); at++) {
            const char *end = at + strlen(STARTERS[i]);
            bool has_version = *end == '-' && isdigit((unsigned char)end[1]);
            if ((at == line || !is_in_name(at[-1])) && *end != '/' &&
                (!is_in_name(*end) || has_version))
                return true;
        }
    }
    return false;
}

static bool is_worth_a_try(const struct suite *suite, const char *format, bool *is_worth,
                           struct error *err) {
    const struct setting *choice = setting_get(suite->settings, "adapter");
    bool is_tried_first = names_starter(suite->command);
    if (!setting_bool(suite->settings, "adapter", &is_tried_first, err))
        return false;
    *is_worth = format ? !choice && !is_tried_first && text_equal(format, IMPORT_PYTEST_BENCHMARK)
                       : is_tried_first;
    /* That must run before every process, and alone. */
    if (!setting_get(suite->settings, "prepare"))
        return true;
    *is_worth = false;
    return !choice || !is_tried_first ||
           fail_setting(err, choice,
                        "an adapter cannot be used with 'prepare': move that into the line, or "
                        "into the benchmarks' own set-up");
}

/* A line that sets one of the variables, as in `PYTHONPATH=src pytest`, must keep the hook too. */
static void add_users_line(struct buffer *out, const char *line) {
    for (const char *at = line; *at; at++) {
        buffer_add_char(out, *at);
        for (size_t i = 0; *at == '=' && i < COUNT_OF(HOOKS); i++) {
            size_t length = strlen(HOOKS[i].name), before = (size_t)(at - line);
            if (before >= length && text_starts_with(at - length, HOOKS[i].name) &&
                (before == length || !is_in_name(line[before - length - 1])))
                buffer_format(out, "\"$WICK_%s%s\"", HOOKS[i].name, HOOKS[i].separator);
        }
    }
}

static const char *make_script(struct arena *arena, const struct site *site) {
    const char *line = site->suite->command;
    struct buffer script = {0};
    buffer_add_text(&script, "[ ! -f \"$WICK_RECORDING/" SHORTCUT "\" ] || "
                             ". \"$WICK_RECORDING/" SHORTCUT "\"; ");
    /* All that npx does for an installed program is this, and it takes a fifth of a start. */
    const char *vitest = path_join(arena, site->build->project, "node_modules/.bin/vitest");
    if (text_starts_with(line, "npx vitest ") && vitest && file_exists(vitest)) {
        buffer_add_text(&script, "PATH=$PWD/node_modules/.bin:$PATH; ");
        line += strlen("npx ");
    }
    add_users_line(&script, line);
    return buffer_finish(&script, arena);
}

static const char *make_command(struct arena *arena, const struct site *site) {
    const char *kit = site->build->kit;
    const char *words[] = {path_join(arena, kit, "programs/relay"), USER_SHELL,
                           make_script(arena, site)};
    if (!words[0] || !words[COUNT_OF(words) - 1])
        return NULL;
    struct buffer command = {0};
    for (size_t i = 0; i < COUNT_OF(HOOKS); i++) {
        const char *name = HOOKS[i].name;
        buffer_format(&command, "export WICK_%s=%s", name, HOOKS[i].before_kit);
        text_add_shell_word(&command, kit);
        buffer_format(&command, "%s; export %s=\"$WICK_%s${%s:+%s$%s}\"; ", HOOKS[i].after_kit,
                      name, name, name, HOOKS[i].separator, name);
    }
    buffer_add_text(&command,
                    "export PYTEST_PLUGINS=wick_pytest${PYTEST_PLUGINS:+,$PYTEST_PLUGINS}; exec");
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        buffer_add_char(&command, ' ');
        text_add_shell_word(&command, words[i]);
    }
    return buffer_finish(&command, arena);
}

/* A copy of the site with one more variable. That differs between the sides, so it is no part of
 * the command, which is compared. */
static bool copy_with_variable(struct arena *arena, const struct site *site, const char *name,
                               const char *value, struct site *copy, struct error *err) {
    struct strings variables = {0};
    bool ok = strings_add_all(arena, &variables, site->search_paths.items, err) &&
              strings_add(arena, &variables, arena_format(arena, "%s=%s", name, value), err);
    *copy = *site;
    copy->search_paths = variables;
    return ok;
}

static const struct adapted *state_of(const struct site *site) {
    return site->state;
}

static bool copy_with_recording(struct arena *arena, const struct site *site, struct site *copy,
                                struct error *err) {
    return copy_with_variable(arena, site, "WICK_RECORDING", state_of(site)->recording, copy, err);
}

/* A tool meets its benchmarks in the order of the listing, and would have to start again for one
 * that is asked for out of that order. Gives `site_count` rows of subjects, sorted by the first. */
static struct subject **in_listed_order(struct arena *arena, const struct site *site,
                                        struct subject *const *subjects, size_t site_count,
                                        size_t count) {
    const struct strings *names = &state_of(site)->names;
    struct subject **sorted = arena_copy(arena, subjects, site_count * count, sizeof *sorted);
    size_t placed = 0;
    for (size_t name = 0; sorted && name < names->count; name++) {
        size_t found = placed;
        while (found < count && !text_equal(sorted[found]->name, names->items[name]))
            found++;
        for (size_t row = 0; found < count && row < site_count * count; row += count) {
            struct subject *moved = sorted[row + placed];
            sorted[row + placed] = sorted[row + found];
            sorted[row + found] = moved;
        }
        placed += found < count;
    }
    return sorted;
}

static size_t count_shortcuts(struct site *const *sites, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += file_exists(state_of(sites[i])->shortcut);
    return found;
}

/* A shortcut that does not serve removes itself, and the round is run again. */
static bool observe_in_turns(struct site *const *sites, size_t site_count,
                             struct subject *const *subjects, size_t count, struct arena *arena,
                             struct measurements *out, struct error *err) {
    struct site copies[LARGEST_RING], *pointers[LARGEST_RING];
    struct measurements before[LARGEST_RING];
    for (size_t i = 0; i < site_count; i++) {
        if (sites[i]->suite->kind != sites[0]->suite->kind)
            return fail(err, "the sides are not run in the same way");
        if (!copy_with_recording(arena, sites[i], pointers[i] = &copies[i], err))
            return false;
        before[i] = out[i];
    }
    struct subject **sorted = in_listed_order(arena, sites[0], subjects, site_count, count);
    bool ok = sorted || fail_memory(err);
    for (size_t shortcuts = SIZE_MAX; ok && count_shortcuts(sites, site_count) < shortcuts;) {
        shortcuts = count_shortcuts(sites, site_count);
        memcpy(out, before, site_count * sizeof *out);
        ok = worker_suite.observe_in_turns(pointers, site_count, sorted, count, arena, out, err);
    }
    for (size_t i = 0; i < site_count; i++)
        sites[i]->tally = copies[i].tally;
    return ok;
}

static bool observe(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err) {
    return observe_in_turns(&site, 1, subjects, count, arena, out, err);
}

static bool has_failure(const struct measurements *results) {
    for (size_t i = 0; i < results->count; i++)
        if (results->items[i].failure && !results->items[i].was_skipped)
            return true;
    return false;
}

/* What fails by the shortcut may need something that only the line provides. */
static bool inspect(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err) {
    struct subject **sorted = in_listed_order(arena, site, subjects, 1, count);
    struct site copy;
    if (!sorted)
        return fail_memory(err);
    if (!copy_with_recording(arena, site, &copy, err))
        return false;
    const struct measurements before = *out;
    bool had_shortcut = count_shortcuts(&site, 1);
    bool ok = worker_suite.inspect(&copy, sorted, count, arena, out, err);
    if (ok && had_shortcut && has_failure(out)) {
        *out = before;
        ok = path_remove(state_of(site)->shortcut, err) &&
             worker_suite.inspect(&copy, sorted, count, arena, out, err);
    }
    site->tally = copy.tally;
    return ok;
}

static bool list(struct site *site, struct arena *arena, struct strings *names, struct error *err) {
    return strings_add_all(arena, names, state_of(site)->names.items, err);
}

static const struct suite_kind adapted_suite = {.key = "harness",
                                                .default_processes = 5,
                                                .list = list,
                                                .observe = observe,
                                                .observe_in_turns = observe_in_turns,
                                                .inspect = inspect};

/* A script may print results of its own making. If they have other names than the adapter's, or
 * more than a time or a rate for each, they are what the user wants to have measured. */
static bool has_own_results(struct arena *arena, const char *path,
                            const struct import_options *reading, const struct strings *names) {
    struct buffer file = {0};
    struct import import;
    struct error unreadable;
    bool has_results =
        file_read(path, IMPORT_SIZE_LIMIT, &file, &unreadable) &&
        import_read(arena, buffer_text(&file), file.size, reading, &import, &unreadable);
    buffer_release(&file);
    if (!has_results || text_equal(import.format, IMPORT_VITEST) ||
        text_equal(import.format, IMPORT_TINYBENCH))
        return false;
    const struct measurements *results = &import.runs->run.measurements;
    for (size_t i = 0; i < results->count; i++) {
        const struct measurement *result = &results->items[i];
        bool is_speed = text_equal(result->metric, METRIC_TIME) || strstr(result->unit, "/s");
        if (!is_speed || !strings_contain(names, result->name))
            return true;
    }
    return false;
}

/* Leaves `names` empty if no adapter fits. The plain harness will then say what is wrong, if any.
 */
static bool try_listing(struct site *site, const char *line, const char *folder,
                        struct strings *names, struct error *err) {
    struct arena *arena = site->arena;
    const struct suite *suite = site->suite;
    const char *output = NULL;
    struct import_options reading = {.source = "the harness's output", .reads_suite = true};
    if (!setting_text(suite->settings, "output", &output, err) ||
        !setting_text(suite->settings, "format", &reading.format, err) ||
        !setting_text(suite->settings, "unit", &reading.unit, err))
        return false;
    const char *printed = path_join(arena, folder, "stdout");
    const char *results = output ? path_join(arena, site->build->project, output) : printed;
    if (!printed || !results)
        return fail_memory(err);
    struct buffer command = {0};
    buffer_format(&command, "%s >", suite->command);
    text_add_shell_word(&command, printed);
    struct suite listing = *suite;
    if (!(listing.command = buffer_finish(&command, arena)))
        return fail_memory(err);

    struct site copy;
    if (!copy_with_recording(arena, site, &copy, err) ||
        !copy_with_variable(arena, &copy, "WICK_LINE", line, &copy, err))
        return false;
    copy.suite = &listing;
    struct arena scratch = {0};
    bool fits = worker_suite.list(&copy, arena, names, err) && names->count &&
                !text_equal(names->items[0], "exit-status") &&
                !has_own_results(&scratch, results, &reading, names);
    arena_release(&scratch);
    copy.suite = suite;
    copy.search_paths = site->search_paths;
    *site = copy;
    if (!fits)
        *names = (struct strings){0};
    return interrupt_check(err);
}

bool adapter_adopt(struct site *site, const char *format, struct error *err) {
    bool is_worth;
    if (!is_worth_a_try(site->suite, format, &is_worth, err))
        return false;
    if (!is_worth)
        return true;
    struct site adapted = *site;
    struct suite *suite = arena_copy(site->arena, site->suite, 1, sizeof *suite);
    struct adapted *state = ARENA_NEW(site->arena, struct adapted);
    if (!suite || !state || !(suite->command = make_command(site->arena, site)))
        return fail_memory(err);
    /* The cache tidies the kit, also if wick is killed. */
    state->recording =
        arena_format(site->arena, "%s/recording-%s", site->build->kit, hash_random().hex);
    if (!state->recording ||
        !(state->shortcut = path_join(site->arena, state->recording, SHORTCUT)))
        return fail_memory(err);
    suite->kind = &adapted_suite;
    adapted.suite = suite;
    adapted.state = state;
    adapted.runs_in_sequence = true;

    const char *folder;
    if (!directory_create_temporary(site->arena, &folder, err))
        return false;
    bool ok = try_listing(&adapted, site->suite->command, folder, &state->names, err);
    struct error ignored;
    path_remove(folder, &ignored);
    if (ok && state->names.count)
        *site = adapted;
    return ok;
}
