/* A tool is told through its environment where it can be, since that passes through scripts. */
#include "runner/suites/harness_run.h"

#include "core/base/text.h"
#include "formats/common/import.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this, regular expression engines and the kernel begin to refuse a filter. */
enum { LONGEST_FILTER = 16000 };

void harness_add_literal(struct buffer *out, const char *text, size_t length, const char *slash) {
    for (const char *at = text; at < text + length; at++) {
        if (strchr("\\.[()*+?{|^$", *at))
            buffer_add_char(out, '\\');
        if (*at == '/')
            buffer_add_text(out, slash);
        else
            buffer_add_char(out, *at);
    }
}

static void add_expression(struct buffer *out, const struct strings *selectors, const char *slash) {
    for (size_t i = 0; i < selectors->count; i++) {
        buffer_add_text(out, i ? "|^" : "^");
        harness_add_literal(out, selectors->items[i], strlen(selectors->items[i]), slash);
        buffer_add_char(out, '$');
    }
}

const char *harness_expression(struct arena *arena, const struct strings *selectors,
                               const char *slash) {
    struct buffer expression = {0};
    add_expression(&expression, selectors, slash);
    return buffer_finish(&expression, arena);
}

static bool filter_google_benchmark(struct arena *arena, const struct strings *selectors,
                                    struct harness_filter *filter, struct error *err) {
    struct buffer setting = {0};
    buffer_add_text(&setting, "BENCHMARK_FILTER=");
    add_expression(&setting, selectors, "/");
    return strings_add(arena, &filter->environment, buffer_finish(&setting, arena), err);
}

/* -k takes parts of names. Parameters that it cannot spell are left out, which selects more. */
static bool filter_pytest(struct arena *arena, const struct strings *selectors,
                          struct harness_filter *filter, struct error *err) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.[]";
    const char *others = getenv("PYTEST_ADDOPTS");
    struct buffer setting = {0};
    buffer_add_text(&setting, "PYTEST_ADDOPTS=-k '");
    for (size_t i = 0; i < selectors->count; i++) {
        const char *name = selectors->items[i], *parameters = strchrnul(name, '[');
        for (const char *colons; (colons = strstr(name, "::")) && colons < parameters;)
            name = colons + 2;
        buffer_format(&setting, "%s%.*s", i ? " or " : "", (int)strspn(name, plain), name);
    }
    buffer_format(&setting, "' %s", others ? others : "");
    return strings_add(arena, &filter->environment, buffer_finish(&setting, arena), err);
}

/* The line's length without blanks at its end, if more arguments there would reach the command
 * that `word` is part of; else 0. */
static size_t open_length(const char *line, const char *word) {
    size_t length = strlen(line);
    while (strchr(" \t\n", line[length - 1]))
        length--;
    return word + strcspn(word, ";&|<>#\n") < line + length ? 0 : length;
}

/* Go needs its flag on the line, where the last one wins. That takes a line that ends in Go's. */
static bool filter_go(struct arena *arena, const struct strings *selectors,
                      struct harness_filter *filter, struct error *err) {
    const char *flag = strstr(filter->line, " -bench");
    if (!flag)
        flag = strstr(filter->line, " -test.bench");
    size_t length = flag ? open_length(filter->line, flag) : 0;
    if (!length || strstr(flag, " -args"))
        return true;
    const char *expression = harness_expression(arena, selectors, "$/^");
    if (!expression)
        return fail_memory(err);
    struct buffer line = {0};
    buffer_format(&line, "%.*s -test.bench=", (int)length, filter->line);
    text_add_shell_word(&line, expression);
    filter->line = buffer_finish(&line, arena);
    return filter->line || fail_memory(err);
}

/* libtest spends up to 3 seconds on each benchmark. It takes whole names, without their target's.
 */
static bool filter_cargo(struct arena *arena, const struct strings *selectors,
                         struct harness_filter *filter, struct error *err) {
    const char *cargo = strstr(filter->line, "cargo ");
    const char *verb = cargo ? strstr(cargo, " bench") : NULL;
    size_t length = verb ? open_length(filter->line, cargo) : 0;
    if (!length || strstr(verb, " -- "))
        return true;
    struct buffer line = {0};
    buffer_format(&line, "%.*s --", (int)length, filter->line);
    for (size_t i = 0; i < selectors->count; i++) {
        const char *slash = strrchr(selectors->items[i], '/');
        buffer_add_char(&line, ' ');
        text_add_shell_word(&line, slash ? slash + 1 : selectors->items[i]);
    }
    buffer_add_text(&line, " --exact");
    filter->line = buffer_finish(&line, arena);
    return filter->line || fail_memory(err);
}

static const struct {
    const char *format;
    bool (*apply)(struct arena *arena, const struct strings *selectors,
                  struct harness_filter *filter, struct error *err);
} tools[] = {
    {IMPORT_GOOGLE_BENCHMARK, filter_google_benchmark},
    {IMPORT_PYTEST_BENCHMARK, filter_pytest},
    {IMPORT_GO, filter_go},
    {IMPORT_CARGO_BENCH, filter_cargo},
};

/* By itself asv keeps only the median, which hides a rare slow call. */
static bool ask_for_samples(struct arena *arena, const char **line, struct error *err) {
    static const char verb[] = "asv run ";
    const char *found = strstr(*line, verb);
    if (!found)
        return true;
    const char *rest = found + strlen(verb);
    *line = arena_format(arena, "%.*s--record-samples %s", (int)(rest - *line), *line, rest);
    return *line || fail_memory(err);
}

bool harness_filter_make(struct arena *arena, const char *line, const char *format,
                         const struct strings *selectors, struct harness_filter *filter,
                         struct error *err) {
    *filter = (struct harness_filter){.line = line};
    if (!ask_for_samples(arena, &filter->line, err))
        return false;
    const char *slash = text_equal(format, IMPORT_GO) ? "$/^" : "/";
    const char *expression = selectors ? harness_expression(arena, selectors, slash) : ".";
    if (!expression)
        return fail_memory(err);
    if (!selectors || strlen(expression) > LONGEST_FILTER)
        return strings_add(arena, &filter->environment, "WICK_FILTER=.", err);

    /* For a command that passes the filter on by itself. */
    if (!strings_add(arena, &filter->environment, arena_format(arena, "WICK_FILTER=%s", expression),
                     err))
        return false;
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (text_equal(format, tools[i].format))
            return tools[i].apply(arena, selectors, filter, err);
    return true;
}
