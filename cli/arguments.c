#include "cli/command.h"

#include "core/base/text.h"

#include <string.h>

const struct flag common_flags[] = {
    {"-C", "DIR", "work as if started in DIR"},
    {"--config", "FILE", "use FILE as wick.yml for every commit"},
    {"--db", "FILE", "the results database (default .wick/wick.db)"},
    {"--filter", "GLOB", "only the benchmarks whose names match" REPEATABLE},
    {"--format", "FORMAT", "text, json, markdown or csv"},
    {"--strict", NULL, "exit with 3 for anything inconclusive"},
    {"--rebuild", NULL, "build again, whatever the cache holds"},
    {"--help", NULL, "show this help"},
    {"--version", NULL, "show wick's version"},
    {0},
};

static bool find_command(struct arena *arena, const char *name, const struct command **command,
                         struct error *err) {
    struct strings names = {0};
    for (const struct command *const *each = commands; *each; each++) {
        if (text_equal((*each)->name, name)) {
            *command = *each;
            return true;
        }
        if (!strings_add(arena, &names, (*each)->name, err))
            return false;
    }
    return fail(err, "unknown command '%s': did you mean '%s'? See 'wick --help'", name,
                text_nearest(name, names.items));
}

static bool find_flag(struct arena *arena, const struct command *command, const char *name,
                      const struct flag **flag, struct error *err) {
    const struct flag *tables[] = {command ? command->flags : NULL, common_flags};
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (*flag = tables[i]; *flag && (*flag)->name; ++*flag) {
            if (text_equal((*flag)->name, name))
                return true;
            if (!strings_add(arena, &names, (*flag)->name, err))
                return false;
        }
    }
    return fail(err, "unknown flag '%s': did you mean '%s'? See 'wick %s%s--help'", name,
                text_nearest(name, names.items), command ? command->name : "", command ? " " : "");
}

/* `next` is the following word, or NULL; `*took_next` says whether it was the flag's value. */
static bool add_flag(struct invocation *invocation, const struct command *command, const char *word,
                     const char *next, bool *took_next, struct error *err) {
    struct arena *arena = &invocation->job.arena;
    const char *equals = strchrnul(word, '=');
    const char *name = arena_slice(arena, word, (size_t)(equals - word));
    struct given_flag *given = ARENA_APPEND(arena, invocation->flags, invocation->flag_count);
    if (!name || !given)
        return fail_memory(err);
    if (!find_flag(arena, command, name, &given->flag, err))
        return false;
    if (!given->flag->value)
        return !*equals || fail(err, "'%s' takes no value", name);
    *took_next = !*equals;
    given->value = *equals ? equals + 1 : next;
    return given->value || fail(err, "'%s' needs a value: %s %s", name, name, given->flag->value);
}

bool arguments_parse(int argc, char **argv, struct invocation *invocation,
                     const struct command **command, struct error *err) {
    struct arena *arena = &invocation->job.arena;
    bool flags_ended = false;
    bool ok = true;
    *command = NULL;
    for (int i = 1; ok && i < argc; i++) {
        const char *word = argv[i];
        bool took_next = false;
        if (text_equal(word, "-h") || (!*command && text_equal(word, "help")))
            word = "--help";
        if (!*command && text_equal(word, "version"))
            word = "--version";
        if (!flags_ended && text_equal(word, "--"))
            flags_ended = true;
        else if (!flags_ended && word[0] == '-' && word[1])
            ok = add_flag(invocation, *command, word, argv[i + 1], &took_next, err);
        else if (!*command)
            ok = find_command(arena, word, command, err);
        else
            ok = strings_add(arena, &invocation->arguments, word, err);
        i += took_next;
    }
    return ok;
}

static bool check_repeats(const struct invocation *invocation, struct error *err) {
    for (size_t i = 0; i < invocation->flag_count; i++) {
        const struct given_flag *given = &invocation->flags[i];
        if (text_ends_with(given->flag->help, REPEATABLE))
            continue;
        const char *last = flag_value(invocation, given->flag->name);
        if (!text_equal(given->value, last))
            return fail(err, "'%s' is given twice, as '%s' and as '%s': keep one",
                        given->flag->name, given->value, last);
    }
    return true;
}

bool arguments_check(const struct invocation *invocation, const struct command *command,
                     struct error *err) {
    size_t count = invocation->arguments.count;
    const char *usage = command->arguments ? command->arguments : "";
    if (count < command->least_arguments)
        return fail(err, "too few arguments: use 'wick %s %s'", command->name, usage);
    if (count > command->most_arguments)
        return fail(err,
                    "unexpected argument '%s': use 'wick %s%s%s', and see --help for its flags",
                    argument_at(invocation, command->most_arguments), command->name,
                    *usage ? " " : "", usage);
    return check_repeats(invocation, err);
}
