/* Reads the commands that make would run, for the files that they make and what goes into each. */
#include "core/base/text.h"
#include "engine/init/native/native.h"

#include <string.h>

struct reading {
    const struct c_project *project;
    struct targets *targets;
    const char *seen_by;
    struct strings entered; /* the folders of the makes that are running */
    const char *folder;     /* of the command */
};

/* Appends the word at `at`, and returns what follows it. What a `command` would print is left out:
 * automake uses one to put the source folder before a name. */
static const char *read_word(const char *at, struct buffer *word) {
    char quote = '\0';
    for (; *at && (quote || !strchr(" \t\n;&|()", *at)); at++) {
        if (*at == '\\' && at[1] && quote != '\'') {
            at++;
            buffer_add(word, at, *at != '\n');
        } else if (quote ? *at == quote : strchr("'\"`", *at) != NULL) {
            quote = (char)(quote ? '\0' : *at);
        } else if (*at == '\n') {
            break;
        } else if (quote != '`') {
            buffer_add_char(word, *at);
        }
    }
    return at;
}

static struct target *find(const struct reading *reading, const char *path) {
    for (size_t i = reading->targets->count; i-- > 0;)
        if (text_equal(reading->targets->items[i].path, path))
            return &reading->targets->items[i];
    return NULL;
}

static const char *locate(const struct reading *reading, const char *path) {
    return c_project_path(reading->project, reading->folder, path);
}

static void add_input(const struct reading *reading, struct target *target, const char *word) {
    struct draft *draft = reading->project->draft;
    const char *path = locate(reading, word);
    const struct target *part = find(reading, path);
    if (pattern_matches(NATIVE_SOURCE, path))
        draft_add(draft, &target->sources, path);
    else if (pattern_matches("\\.(a|la|so[.0-9]*)$", path))
        draft_add(draft, &target->links, path);
    /* libtool takes a library's parts into it. */
    if (part && (part->kind == TARGET_OBJECT || text_ends_with(target->path, ".la"))) {
        draft_merge(draft, &target->sources, &part->sources);
        draft_merge(draft, &target->folders, &part->folders);
        draft_merge(draft, &target->flags, &part->flags);
    }
}

static void add_target(const struct reading *reading, enum target_kind kind, const char *output,
                       const struct strings *words) {
    struct draft *draft = reading->project->draft;
    struct target target = {.kind = kind,
                            .path = locate(reading, output),
                            .folder = reading->entered.items[reading->entered.count - 1],
                            .seen_by = reading->seen_by};
    if (kind != TARGET_OBJECT && find(reading, target.path))
        return;
    for (const char *const *word = words->items + 1; *word; word++) {
        if (word[1] && pattern_matches("^-[IDLl]$", *word)) {
            target_add_flag(reading->project, &target, reading->folder,
                            draft_format(draft, "%s%s", word[0], word[1]));
            word++;
        } else if (**word == '-') {
            target_add_flag(reading->project, &target, reading->folder, *word);
        } else if (!text_equal(*word, output)) {
            add_input(reading, &target, *word);
        }
    }
    if (target.sources.count)
        targets_add(draft, reading->targets, &target);
}

/* Without -o, each source gets an object of its own. */
static void add_objects(const struct reading *reading, const struct strings *words) {
    struct draft *draft = reading->project->draft;
    for (size_t i = 1; i < words->count; i++) {
        struct strings alone = {0};
        if (!pattern_matches(NATIVE_SOURCE, words->items[i]))
            continue;
        for (size_t k = 0; k < words->count; k++)
            if (k == i || !pattern_matches(NATIVE_SOURCE, words->items[k]))
                draft_append(draft, &alone, words->items[k]);
        if (alone.count)
            add_target(reading, TARGET_OBJECT,
                       draft_format(draft, "%s.o", draft_stem(draft, words->items[i])), &alone);
    }
}

/* A library goes by its shortest link or copy, which has no version in its name. */
static void add_alias(const struct reading *reading, const char *from, const char *to) {
    const char *alias = locate(reading, to);
    for (size_t i = 0; i < reading->targets->count; i++) {
        struct target *target = &reading->targets->items[i];
        if (target->kind >= TARGET_STATIC && strlen(alias) < strlen(target->path) &&
            pattern_matches("\\.(a|so)$", alias) &&
            (text_equal(target->path, locate(reading, from)) ||
             text_starts_with(basename(target->path), basename(alias))))
            target->path = alias;
    }
}

static void read_command(struct reading *reading, const struct strings *words) {
    const char *program = basename(words->items[0]), *output = NULL;
    const char *last = words->items[words->count - 1];
    bool is_archiver = pattern_matches("(^|-)ar(-[0-9]+)?$", program);
    for (size_t i = 1; i < words->count && !output; i++)
        if (is_archiver ? text_ends_with(words->items[i], ".a")
                        : text_equal(words->items[i - 1], "-o"))
            output = words->items[i];

    if (pattern_matches("^(echo|printf|test|\\[|rm)$", program))
        return;
    if (text_equal(program, "cd"))
        reading->folder = locate(reading, last);
    else if (pattern_matches("^(ln|cp|mv)$", program) && words->count > 2)
        add_alias(reading, words->items[words->count - 2], last);
    else if (!output && strings_contain(words, "-c"))
        add_objects(reading, words);
    else if (!output)
        return;
    else if (is_archiver || text_ends_with(output, ".la"))
        add_target(reading, TARGET_STATIC, output, words);
    else if (strings_contain(words, "-c") || pattern_matches("\\.(l?o|d)$", output))
        add_target(reading, TARGET_OBJECT, output, words);
    else
        add_target(reading, strings_contain(words, "-shared") ? TARGET_SHARED : TARGET_PROGRAM,
                   output, words);
}

/* Returns what follows the line. */
static const char *read_line(struct reading *reading, const char *at) {
    struct draft *draft = reading->project->draft;
    struct strings words = {0};
    reading->folder = reading->entered.items[reading->entered.count - 1];
    for (;;) {
        struct buffer word = {0};
        at = read_word(at, &word);
        if (word.size)
            draft_append(draft, &words, draft_finish(draft, &word));
        buffer_release(&word);
        if (*at != ' ' && *at != '\t') {
            if (words.count)
                read_command(reading, &words);
            words = (struct strings){0};
        }
        if (!*at || *at++ == '\n')
            return at;
    }
}

void dry_run_read(const struct c_project *project, const char *printed, const char *seen_by,
                  struct targets *targets) {
    struct draft *draft = project->draft;
    struct reading reading = {.project = project, .targets = targets, .seen_by = seen_by};
    draft_append(draft, &reading.entered, ".");
    while (*printed && !draft->failed) {
        const char *line = draft_format(draft, "%.*s", (int)strcspn(printed, "\n"), printed);
        const char *entered = strstr(line, ": Entering directory ")
                                  ? draft_first(draft, "directory [`'](.*)'$", line, NULL)
                                  : NULL;
        if (entered) {
            draft_append(draft, &reading.entered, c_project_path(project, ".", entered));
        } else if (strstr(line, ": Leaving directory ") && reading.entered.count > 1) {
            struct strings outer = {0};
            for (size_t i = 0; i + 1 < reading.entered.count; i++)
                draft_append(draft, &outer, reading.entered.items[i]);
            reading.entered = outer;
        }
        if (!draft->failed)
            printed = read_line(&reading, printed);
    }
}
