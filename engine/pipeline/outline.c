#include "engine/pipeline/outline.h"

#include "core/base/text.h"
#include "runner/survey/inventory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Lines that begin a benchmark, up to their first brace or semicolon. A brace that opens a list of
 * parameters, as for vitest's fixture, does not count. */
static const char *const BENCHMARK_LINES[] = {
    "*(wick_timer*",  "wick_add*",     "*(*benchmark::State*",     "BENCHMARK*(*",
    "*fn *Bencher*",  "#?bench]",      "*fn *Criterion*",          "criterion_*",
    "*(*testing.B)*", "bench(['\"`]*", "def *[( ]benchmark[,):]*", "test(*({*bench*",
    "it(*({*bench*"};

/* Their comments begin with '#'. */
static const char SCRIPTS[] =
    "*.py *.pyx *.rb *.p[lm] *.sh *.bash *.R *.jl *.lua *.toml *.cmake *.txt "
    "*.mk *[Mm]akefile *.build";

bool word_is_name(const char *word) {
    return isalpha((unsigned char)*word) || *word == '_';
}

bool definition_has(const struct definition *definition, size_t index, const char *words) {
    if (index >= definition->count || definition->tokens[index].is_quoted)
        return false;
    const char *text = definition->tokens[index].text;
    size_t length = strlen(text);
    for (const char *at = words; (at = strstr(at, text)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static bool add_token(struct arena *arena, struct definition *to, struct token token,
                      struct error *err) {
    /* A formatter adds and drops the comma before a closing bracket. */
    if (to->count && !token.is_quoted && token.text && strchr(")]}", *token.text) &&
        definition_has(to, to->count - 1, ",")) {
        to->tokens[to->count - 1] = token;
        return true;
    }
    struct token *slot = token.text ? ARENA_APPEND(arena, to->tokens, to->count) : NULL;
    if (slot)
        *slot = token;
    return slot || fail_memory(err);
}

/* Returns `at` if no comment starts there. In a script, two slashes may be a division. */
static const char *skip_comment(const char *at, bool is_script, const struct definition *line) {
    bool stands_alone = !line->count || isspace((unsigned char)at[-1]);
    if (is_script ? *at == '#' && stands_alone : text_starts_with(at, "//"))
        return strchrnul(at, '\n');
    const char *end =
        !is_script && text_starts_with(at, "/*") && stands_alone ? strstr(at + 2, "*/") : NULL;
    return end ? end + 2 : at;
}

/* Reads up to the end of the line. All versions, as 1.2.0, are one and the same token. */
static bool read_line(struct arena *arena, const char **cursor, bool is_script,
                      struct definition *line, struct error *err) {
    char quote = 0;
    const char *at = *cursor;
    while (*at && *at != '\n') {
        bool is_blank = quote ? *at == '\r' : isspace((unsigned char)*at);
        const char *end = is_blank ? at + 1 : quote ? at : skip_comment(at, is_script, line);
        if (end > at) {
            at = end;
            continue;
        }
        unsigned dots = 0;
        while (isalnum((unsigned char)*end) || *end == '_' ||
               (isdigit((unsigned char)*at) && *end == '.' && isdigit((unsigned char)end[1])))
            dots += *end++ == '.';
        if (end == at)
            end += 1 + (quote && *at == '\\' && at[1] && at[1] != '\n');
        bool is_quote = quote ? *at == quote : strchr("\"'`", *at) != NULL;
        const char *text = is_quote   ? "\""
                           : dots > 1 ? "0.0.0"
                                      : arena_slice(arena, at, (size_t)(end - at));
        if (!add_token(arena, line, (struct token){text, quote || is_quote, 0}, err))
            return false;
        if (is_quote)
            quote = (char)(quote ? 0 : *at);
        at = end;
    }
    *cursor = at + (*at == '\n');
    return true;
}

static bool begins_benchmark(const char *line) {
    char start[256] = "";
    size_t length = strcspn(line, "{;\r\n");
    if (length && text_starts_with(line + length - 1, "({"))
        length += strcspn(line + length, "}\r\n");
    memcpy(start, line, length < sizeof start ? length : sizeof start - 1);
    for (size_t i = 0; i < COUNT_OF(BENCHMARK_LINES); i++)
        if (text_matches(BENCHMARK_LINES[i], start))
            return true;
    return false;
}

static bool list_words(struct arena *arena, const struct definition *definition,
                       struct outline *outline, struct error *err) {
    bool is_in_signature = definition->is_benchmark;
    for (size_t i = 0; i < definition->count; i++) {
        const char *word = definition->tokens[i].text;
        size_t sign = i + 1 + definition_has(definition, i + 1, ":");
        bool is_assigned = word_is_name(word) && definition_has(definition, sign, "=") &&
                           !definition_has(definition, sign + 1, "=");
        is_in_signature &= !definition_has(definition, i, "{ , )");
        bool is_declared =
            is_assigned || is_in_signature || definition_has(definition, i - 1, "def fn func for");
        if (!strings_add(arena, &outline->words, word, err) ||
            (definition->is_benchmark &&
             !strings_add(arena, &outline->benchmark_words, word, err)) ||
            (is_assigned && !strings_add(arena, &outline->assigned, word, err)) ||
            (is_declared && !strings_add(arena, &outline->declared, word, err)))
            return false;
    }
    return true;
}

/* The definitions that a line may go on with, counted from 1; 0 if there is none. */
struct reader {
    size_t plain, benchmark;
    size_t indent; /* of the benchmark's first line */
    int depth;     /* of its brackets */
};

/* NULL when memory runs out. */
static struct definition *place_line(struct arena *arena, struct reader *reader, const char *text,
                                     const struct definition *line, struct outline *outline) {
    size_t indent = strspn(text, " \t");
    bool opens = definition_has(line, 0, "{"), closes = definition_has(line, 0, ") ] }");
    if (reader->benchmark && (indent > reader->indent ||
                              (indent == reader->indent && (opens || (closes && reader->depth)))))
        return &outline->items[reader->benchmark - 1];
    bool is_benchmark = begins_benchmark(text + indent);
    *reader = (struct reader){.plain = reader->plain, .indent = indent};
    if (!is_benchmark && reader->plain && (indent || opens || closes))
        return &outline->items[reader->plain - 1];
    struct definition *added = ARENA_APPEND(arena, outline->items, outline->count);
    if (added)
        added->is_benchmark = is_benchmark;
    *(is_benchmark ? &reader->benchmark : &reader->plain) = outline->count;
    return added;
}

bool outline_read(struct arena *arena, const char *path, const char *text, struct outline *outline,
                  struct error *err) {
    text += text_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
    bool is_script = text_starts_with(text, "#!/") || name_matches(SCRIPTS, path);
    struct reader reader = {0};
    *outline = (struct outline){0};
    while (*text) {
        const char *start = text;
        struct definition line = {0};
        if (!read_line(arena, &text, is_script, &line, err))
            return false;
        if (!line.count)
            continue;
        if (is_script && reader.depth <= 0)
            line.tokens[0].indent = strspn(start, " \t");
        struct definition *definition = place_line(arena, &reader, start, &line, outline);
        if (!definition)
            return fail_memory(err);
        for (size_t i = 0; i < line.count; i++) {
            reader.depth += definition_has(&line, i, "( [ {") - definition_has(&line, i, ") ] }");
            if (!add_token(arena, definition, line.tokens[i], err))
                return false;
        }
    }
    for (size_t i = 0; i < outline->count; i++)
        if (!list_words(arena, &outline->items[i], outline, err))
            return false;
    strings_sort(&outline->words);
    strings_sort(&outline->benchmark_words);
    strings_sort(&outline->assigned);
    strings_sort(&outline->declared);
    return true;
}

static int by_text(const void *word, const void *item) {
    return strcmp(word, *(const char *const *)item);
}

static size_t count_word(const struct strings *sorted, const char *word) {
    const char **first = sorted->count ? (const char **)bsearch(word, sorted->items, sorted->count,
                                                                sizeof *first, by_text)
                                       : NULL;
    size_t count = 0;
    while (first && first > sorted->items && text_equal(first[-1], word))
        first--;
    while (first && text_equal(first[count], word))
        count++;
    return count;
}

/* A function is no test if something calls it, whatever its name. */
static bool is_test(const struct outline *outline, const struct definition *definition) {
    if (definition->is_benchmark || definition->count < 2)
        return false;
    for (size_t i = 0; i < definition->count; i++)
        if (name_matches("*[Bb]ench* TestMain", definition->tokens[i].text))
            return false;
    const char *first = definition->tokens[0].text, *second = definition->tokens[1].text;
    if (text_equal(second, "("))
        return name_matches("it test TEST TEST_*", first);
    if (count_word(&outline->words, second) > 1)
        return false;
    return text_equal(first, "def")
               ? text_starts_with(second, "test_")
               : text_equal(first, "func") && name_matches("Test[A-Z_]* Example* Fuzz*", second);
}

static bool marks_fixture(const struct definition *decorator) {
    for (size_t i = 0; i < decorator->count; i++)
        if (definition_has(decorator, i, "fixture"))
            return true;
    return false;
}

void outline_drop_tests(struct outline *outline) {
    size_t kept = 0;
    bool is_fixture = false;
    for (size_t i = 0; i < outline->count; i++) {
        struct definition definition = outline->items[i];
        if (is_fixture || !is_test(outline, &definition))
            outline->items[kept++] = definition;
        is_fixture =
            definition_has(&definition, 0, "@") && (is_fixture || marks_fixture(&definition));
    }
    outline->count = kept;
}

/* A name for a literal, as in `#define N 100`, `int data[100];` or `const N: usize = 100;`. */
static bool is_benchmarks_constant(const struct outline *outline,
                                   const struct definition *definition) {
    size_t name = 0, value = 0;
    if (definition_has(definition, 1, "define")) {
        value = (name = 2) + 1;
    } else {
        while (name < definition->count && !definition_has(definition, name + 1, "= [ :"))
            if (definition_has(definition, name++, "( pub export extern"))
                return false;
        while (value < definition->count && !definition_has(definition, value, "= ["))
            value++;
    }
    if (name >= definition->count || value >= definition->count)
        return false;
    for (; value < definition->count; value++)
        if (!definition->tokens[value].is_quoted && word_is_name(definition->tokens[value].text))
            return false;
    const char *word = definition->tokens[name].text;
    size_t uses = count_word(&outline->benchmark_words, word);
    return uses && count_word(&outline->words, word) == uses + 1;
}

void outline_keep_benchmarks(struct outline *outline) {
    size_t kept = 0;
    for (size_t i = 0; i < outline->count; i++)
        if (outline->items[i].is_benchmark || is_benchmarks_constant(outline, &outline->items[i]))
            outline->items[kept++] = outline->items[i];
    outline->count = kept;
}

static const struct definition *next_other_code(const struct outline *outline, size_t *index) {
    while (*index < outline->count) {
        const struct definition *definition = &outline->items[(*index)++];
        if (!definition->is_benchmark && !is_benchmarks_constant(outline, definition))
            return definition;
    }
    return NULL;
}

bool outlines_share_other_code(const struct outline *old, const struct outline *new) {
    for (size_t i = 0, k = 0;;) {
        const struct definition *one = next_other_code(old, &i), *other = next_other_code(new, &k);
        if (!one || !other || one->count != other->count)
            return !one && !other;
        for (size_t t = 0; t < one->count; t++)
            if (!text_equal(one->tokens[t].text, other->tokens[t].text) ||
                one->tokens[t].indent != other->tokens[t].indent)
                return false;
    }
}

/* How many tokens come before its value; 0 unless it is a variable's. Go declares several at once.
 */
static size_t measure_declarator(const struct definition *definition) {
    bool is_block = definition_has(definition, 0, "var") && definition_has(definition, 1, "(");
    size_t length = is_block ? 2 : 0;
    while (length < definition->count && !definition_has(definition, length, "= ( {"))
        length++;
    return definition_has(definition, length, "=") ? length : 0;
}

/* Whole elements of a list, with the comma that joins them to the others. */
static bool are_elements(const struct definition *definition, size_t start, size_t end) {
    int depth = 0;
    for (size_t i = start; i < end && depth >= 0; i++) {
        depth += definition_has(definition, i, "( [ {") - definition_has(definition, i, ") ] }");
        if (!depth && definition_has(definition, i, "= ;"))
            return false;
    }
    return !depth &&
           (definition_has(definition, start, ",") || definition_has(definition, end - 1, ","));
}

/* Whether `other` is `one` with such elements in one place. Like tokens leave open just where. */
static bool gains_elements(const struct definition *one, const struct definition *other) {
    size_t first = 0, last = 0, more = other->count - one->count;
    while (first < one->count && text_equal(one->tokens[first].text, other->tokens[first].text))
        first++;
    while (last < one->count && text_equal(one->tokens[one->count - 1 - last].text,
                                           other->tokens[other->count - 1 - last].text))
        last++;
    for (size_t start = one->count - last; start <= first; start++)
        if (are_elements(other, start, start + more))
            return true;
    return false;
}

static bool gives_more(const struct definition *one, const struct definition *other) {
    size_t length = measure_declarator(one), same = 0;
    while (length && same <= length && text_equal(one->tokens[same].text, other->tokens[same].text))
        same++;
    return same > length;
}

bool outline_gains_rows(const struct outline *old, const struct outline *new) {
    for (const struct definition *one = old->items; one < old->items + old->count; one++)
        for (const struct definition *other = new->items; other < new->items + new->count; other++)
            if (other->count > one->count && (gives_more(one, other) || gains_elements(one, other)))
                return true;
    return false;
}
