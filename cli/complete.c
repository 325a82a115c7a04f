#include "cli/help.h"

#include "cli/command.h"
#include "core/base/text.h"
#include "formats/common/import.h"

#include <string.h>
#include <unistd.h>

struct answer {
    struct invocation *invocation;
    const char *word;  /* under the cursor */
    const char *value; /* the part of it that a candidate replaces */
    const char *kind;
    struct buffer candidates;
};

static void offer(struct answer *answer, const char *candidate, const char *help) {
    text_add_printable(&answer->candidates, candidate);
    if (help)
        buffer_format(&answer->candidates, "\t%s", help);
    buffer_add_char(&answer->candidates, '\n');
}

/* Outside a repository there is nothing to offer, and that is no error. */
static void offer_from_git(struct answer *answer, const char *const *argv) {
    const char *directory = flag_value(answer->invocation, "-C");
    struct process_options options = {.argv = argv, .timeout = 10};
    struct job *job = &answer->invocation->job;
    struct repo *repo;
    struct error ignored;
    char *lines;
    if ((!directory || chdir(directory) == 0) && job_repo(job, &repo, &ignored) &&
        repo_ask_git(repo, &job->arena, &options, &lines, NULL, &ignored))
        for (const char *line; (line = text_next_line(&lines));)
            offer(answer, line, NULL);
}

static void offer_revisions(struct answer *answer) {
    offer(answer, "HEAD", NULL);
    offer_from_git(answer, (const char *[]){"for-each-ref", "--format=%(refname:lstrip=2)",
                                            "refs/heads", "refs/tags", "refs/remotes", NULL});
}

/* The revisions come from the alternative, REV. */
static void enter_range(struct answer *answer) {
    const char *dots = strstr(answer->value, "..");
    if (dots)
        answer->value = dots + 2;
}

static void offer_tags(struct answer *answer) {
    offer_from_git(answer, (const char *[]){"for-each-ref", "--format=%(refname:lstrip=2)",
                                            "refs/tags", NULL});
}

static void offer_remotes(struct answer *answer) {
    offer_from_git(answer, (const char *[]){"remote", NULL});
}

static void offer_files(struct answer *answer) {
    answer->kind = "files";
}

static void offer_folders(struct answer *answer) {
    answer->kind = "folders";
}

static void offer_output_formats(struct answer *answer) {
    for (size_t i = 0; format_name(i); i++)
        offer(answer, format_name(i), NULL);
}

static void offer_import_formats(struct answer *answer) {
    for (size_t i = 0; import_format_name(i); i++)
        offer(answer, import_format_name(i), NULL);
}

static void offer_metrics(struct answer *answer) {
    static const char *const metrics[] = {METRIC_TIME, METRIC_SIZE, METRIC_ALLOCATIONS,
                                          METRIC_PEAK_HEAP, METRIC_INSTRUCTIONS};
    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        offer(answer, metrics[i], NULL);
}

/* By a flag's name where its placeholder does not tell; otherwise by the placeholder. */
static const struct source {
    const char *name;
    void (*offer)(struct answer *answer);
} sources[] = {
    {"--from", offer_import_formats}, {"--metric", offer_metrics},
    {"--remote", offer_remotes},      {"--tags", offer_tags},
    {"FORMAT", offer_output_formats}, {"FILE", offer_files},
    {"DIR", offer_folders},           {"A..B", enter_range},
    {"REV", offer_revisions},         {"BASE", offer_revisions},
    {"HEAD", offer_revisions},        {"GOOD", offer_revisions},
    {"BAD", offer_revisions},         {"FROM", offer_revisions},
    {"TO", offer_revisions},
};

static bool offer_from_source(struct answer *answer, const char *name) {
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (text_equal(sources[i].name, name)) {
            sources[i].offer(answer);
            return true;
        }
    }
    return false;
}

/* Offers what may stand at `position` of a usage such as "BASE [REV | A..B] FILE..." or "a|b". */
static bool offer_usage(struct answer *answer, const char *usage, size_t position,
                        struct error *err) {
    static const char separators[] = " []|";
    size_t slot = 0;
    for (const char *at = usage + strspn(usage, separators); *at;) {
        size_t length = strcspn(at, separators);
        char *name = arena_slice(&answer->invocation->job.arena, at, length);
        if (!name)
            return fail_memory(err);
        bool repeats = text_ends_with(name, "...");
        if (repeats)
            name[length - 3] = '\0';
        if ((slot == position || (repeats && slot < position)) &&
            !offer_from_source(answer, name) && !strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
            offer(answer, name, NULL);
        size_t gap = strspn(at + length, separators);
        slot += !memchr(at + length, '|', gap);
        at += length + gap;
    }
    return true;
}

static void offer_flags(struct answer *answer, const struct flag *flags) {
    for (; flags && flags->name; flags++)
        offer(answer, flags->name, flags->help);
}

/* The flag whose value the word under the cursor is, or holds; NULL if there is none. */
static const struct given_flag *flag_at_cursor(const struct answer *answer) {
    const struct invocation *invocation = answer->invocation;
    if (!invocation->flag_count)
        return NULL;
    const struct given_flag *last = &invocation->flags[invocation->flag_count - 1];
    const char *equals = strchr(answer->word, '=');
    return last->value == answer->word || (equals && last->value == equals + 1) ? last : NULL;
}

static bool find_candidates(int argc, char **argv, struct answer *answer, struct error *err) {
    struct invocation *invocation = answer->invocation;
    const struct command *command;
    struct error mistake;
    /* The parser sees the unfinished word only as a flag's value. */
    bool is_flag = answer->word[0] == '-';
    bool has_value = is_flag && strchr(answer->word, '=');
    if (!arguments_parse(has_value ? argc : argc - 1, argv, invocation, &command, &mistake))
        return true;

    const struct given_flag *given = flag_at_cursor(answer);
    if (given) {
        answer->value = given->value;
        return offer_from_source(answer, given->flag->name) ||
               offer_usage(answer, given->flag->value, 0, err);
    }
    if (is_flag || (command && invocation->arguments.count >= command->most_arguments)) {
        offer_flags(answer, command ? command->flags : NULL);
        offer_flags(answer, common_flags);
        return true;
    }
    if (command)
        return offer_usage(answer, command->arguments, invocation->arguments.count, err);
    for (const struct command *const *each = commands; *each; each++)
        offer(answer, (*each)->name, (*each)->summary);
    return true;
}

bool complete_write(int argc, char **argv, struct invocation *invocation, struct error *err) {
    if (argc < 2)
        return fail(err, "'--complete' is for shells: see 'wick completion --help'");
    const char *word = argv[argc - 1];
    struct answer answer = {.invocation = invocation, .word = word, .value = word, .kind = "words"};
    bool ok = find_candidates(argc, argv, &answer, err) && buffer_check(&answer.candidates, err);
    if (ok)
        buffer_format(&invocation->out, "%s\n%.*s\n%s", answer.kind, (int)(answer.value - word),
                      word, buffer_text(&answer.candidates));
    buffer_release(&answer.candidates);
    return ok;
}
