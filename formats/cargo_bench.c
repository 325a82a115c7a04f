/* What libtest prints for `cargo bench`, and Criterion with `--output-format bencher`:
 *
 *     test parse::small ... bench:       1,234.56 ns/iter (+/- 7.89) = 810 MB/s */
#include "formats/common/cargo.h"
#include "formats/common/importer.h"

#include <string.h>

struct state {
    struct cargo cargo;
    const char *pending; /* a benchmark whose name is printed, and whose outcome is not yet */
    bool is_running;     /* between "running 3 tests" and "test result:" */
};

static bool parse_number(char *word, double *number) {
    if (!word)
        return false;
    char *end = word;
    for (const char *digit = word; *digit; digit++)
        if (*digit != ',')
            *end++ = *digit;
    *end = '\0';
    return text_to_number(word, number);
}

static void select_pending(struct reader *reader, struct state *state) {
    results_select_new(
        reader, (struct benchmark_name){.name = state->pending, .program = state->cargo.target});
    state->pending = NULL;
}

static void read_values(struct reader *reader, struct state *state, char *text) {
    char *rate = strstr(text, ") = ");
    bool is_whole = !reader->line_is_cut || strchr(text, '(');
    double value;
    bool is_number = parse_number(next_word(&text), &value);
    const char *unit = next_word(&text);
    if (!is_whole)
        return;
    if (!is_number || !unit) {
        reader_refuse(reader, "expected a number and a unit after 'bench:'");
        return;
    }
    select_pending(reader, state);
    results_add(reader, (struct metric){.unit = unit}, value);
    if (!rate || rate < text)
        return;
    rate += strlen(") = ");
    double time = value;
    if (!parse_number(next_word(&rate), &value) || !text_starts_with(rate, "MB/s"))
        return;
    results_add(reader, (struct metric){NULL, "MB/s", DIRECTION_HIGHER}, value);
    if (time >= 200 && value >= 200) /* the rate is a whole number, and made from one */
        results_derive_work(reader, METRIC_THROUGHPUT, METRIC_TIME);
}

static void read_outcome(struct reader *reader, struct state *state, char *text) {
    char *values = strstr(text, "bench:");
    if (values && (values == text || strstr(values, "(+/- "))) {
        read_values(reader, state, values + strlen("bench:"));
    } else if (text_equal(text, "FAILED")) {
        select_pending(reader, state);
        results_fail(reader, "it panicked");
    } else if (text_starts_with(text, "ignored") || text_equal(text, "ok")) {
        state->pending = NULL;
    }
}

static void read_line(struct reader *reader, struct state *state, char *line) {
    /* Output with no line break may precede a result. */
    char *name = strstr(line, "test ");
    name = name && (name == line || strstr(name, "(+/- ")) ? name + strlen("test ") : NULL;
    char *dots = name ? strstr(name, " ...") : NULL;
    if (cargo_read_line(reader, &state->cargo, line))
        return;
    if (text_starts_with(line, "running ") && strstr(line, " test")) {
        state->is_running = true;
    } else if (text_starts_with(line, "test result:")) {
        state->is_running = false;
    } else if (dots) {
        *dots = '\0';
        state->pending = reader_copy(reader, text_trim(name));
        read_outcome(reader, state, text_trim(dots + strlen(" ...")));
    } else if (state->pending && strstr(line, "(signal: ")) {
        select_pending(reader, state);
        results_fail(reader, strstr(line, "(signal: "));
    } else if (state->pending) {
        /* Other output came between the name and its outcome. */
        read_outcome(reader, state, line);
    } else if (strstr(line, "bench:") && strstr(line, "(+/- ")) {
        reader_warn_unplaced(reader);
    }
}

static void read_text(struct reader *reader) {
    struct state state = {0};
    for (char *line; (line = reader_next_line(reader));)
        read_line(reader, &state, text_trim(line));
    if (state.pending || state.is_running)
        reader_warn_cut_off(reader);
    name_index_release(&state.cargo.seen);
}

static bool recognises_line(char *line) {
    line = text_trim(line);
    return (text_starts_with(line, "test ") && strstr(line, " ... bench:")) ||
           (strstr(line, "bench:") && strstr(line, "(+/- ")) || cargo_tells_failure(line);
}

const struct importer cargo_bench_importer = {
    .name = IMPORT_CARGO_BENCH,
    .recognises_line = recognises_line,
    .read_text = read_text,
};
