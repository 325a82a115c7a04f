/* A source file in any language, cut into tokens and, by its indentation, into definitions. That is
 * enough to tell where an edit lies. Whatever is misread makes two versions seem to differ more. */
#pragma once

#include "core/base/arena.h"

/* A name, a number or one other character. Comments and the blanks between tokens are none. */
struct token {
    const char *text;
    bool is_quoted;
    size_t indent; /* of the first in a line of a script, where it can have a meaning */
};

struct definition {
    struct token *tokens;
    size_t count;
    bool is_benchmark; /* the function that a harness calls, or the line that registers it */
};

struct outline {
    struct definition *items; /* a benchmark is no part of the one around it */
    size_t count;

    /* Sorted, each as often as it occurs. */
    struct strings words;
    struct strings benchmark_words; /* those in benchmarks */
    struct strings assigned;        /* names that get a value */
    struct strings declared;        /* those, and the names of functions and their parameters */
};

bool outline_read(struct arena *arena, const char *path, const char *text, struct outline *outline,
                  struct error *err);

/* Takes out the functions that only a test runner calls. The lists of words stay as they are. */
void outline_drop_tests(struct outline *outline);

/* Takes out all but the benchmarks, and the constants that only they use. */
void outline_keep_benchmarks(struct outline *outline);

/* Whether the two differ only in benchmarks, and in constants that nothing else in them uses. */
bool outlines_share_other_code(const struct outline *old, const struct outline *new);

/* Whether a variable outside any function is given more than it was, or all that is new in a
 * function is further elements of one list. */
bool outline_gains_rows(const struct outline *old, const struct outline *new);

bool word_is_name(const char *word);
/* Whether the definition has a token at `index`, outside quotes, that is one of `words`. Those are
 * separated by spaces. */
bool definition_has(const struct definition *definition, size_t index, const char *words);
