/* What Criterion prints:
 *
 *     parse/small             time:   [2.0631 us 2.0688 us 2.0763 us]
 *                             thrpt:  [481.63 MiB/s 483.37 MiB/s 484.70 MiB/s]
 *
 * A long name stands on the line before. */
#include "formats/common/cargo.h"
#include "formats/common/importer.h"

#include <string.h>

struct estimate_line {
    char *before; /* the label */
    double value;
    char *unit;
};

/* Takes the middle of the three values. After "change:" they are percentages, and no result. */
static bool parse_estimate(char *line, const char *label, struct estimate_line *estimate) {
    char *open = strrchr(line, '[');
    char *close = open ? strchr(open, ']') : NULL;
    if (!close)
        return false;
    *open = *close = '\0';
    estimate->before = text_trim(line);
    if (!text_ends_with(estimate->before, label))
        return false;
    estimate->before[strlen(estimate->before) - strlen(label)] = '\0';
    estimate->before = text_trim(estimate->before);

    char *words[6];
    char *cursor = open + 1;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = next_word(&cursor);
    estimate->unit = words[3];
    return words[5] && text_to_number(words[2], &estimate->value);
}

struct state {
    struct cargo cargo;
    struct buffer previous; /* the last line that was not blank */
    struct buffer running;  /* the benchmark that has started and has no result yet */
    bool follows_time;
};

static void set_text(struct buffer *buffer, const char *text, size_t length) {
    buffer_truncate(buffer, 0);
    buffer_add(buffer, text, length);
}

static void read_time(struct reader *reader, struct state *state, char *line) {
    struct estimate_line estimate;
    bool looks_like_result = strstr(line, "time:   [") && !strstr(line, "%]"); /* and no change */
    if (!parse_estimate(line, "time:", &estimate)) {
        if (looks_like_result)
            reader_warn_unplaced(reader);
        return;
    }
    const char *name = *estimate.before ? estimate.before : buffer_text(&state->previous);
    /* Output with no line break may precede the name, which the progress has given alone. */
    if (state->running.size && text_ends_with(name, buffer_text(&state->running)))
        name = buffer_text(&state->running);
    if (!*name) {
        reader_warn_unplaced(reader);
        return;
    }
    results_select_new(reader,
                       (struct benchmark_name){.name = name, .program = state->cargo.target});
    results_add(reader, (struct metric){NULL, estimate.unit, DIRECTION_LOWER}, estimate.value);
    buffer_truncate(&state->running, 0);
    state->follows_time = true;
}

static void read_throughput(struct reader *reader, char *line) {
    struct estimate_line estimate;
    if (!parse_estimate(line, "thrpt:", &estimate) || !text_ends_with(estimate.unit, "/s"))
        return;
    results_add(reader, (struct metric){NULL, estimate.unit, DIRECTION_HIGHER}, estimate.value);
    results_derive_work(reader, METRIC_THROUGHPUT, METRIC_TIME);
}

static void read_panic(struct reader *reader, struct state *state, const char *line) {
    if (!state->running.size) {
        reader_warn_cut_off(reader);
        return;
    }
    results_select_new(reader, (struct benchmark_name){.name = state->running.data,
                                                       .program = state->cargo.target});
    results_fail(reader, line);
    buffer_truncate(&state->running, 0);
}

static void read_line(struct reader *reader, struct state *state, char *line) {
    const char *started = text_after(line, "Benchmarking ");
    const char *warming = started ? strstr(started, ": Warming up for") : NULL;
    bool follows_time = state->follows_time;
    state->follows_time = false;
    if (warming)
        set_text(&state->running, started, (size_t)(warming - started));
    else if (text_starts_with(line, "thread '") && strstr(line, " panicked at "))
        read_panic(reader, state, line);
    else if (follows_time && text_starts_with(line, "thrpt:"))
        read_throughput(reader, line);
    else if (strstr(line, "time:") && strchr(line, '['))
        read_time(reader, state, line);
    else
        set_text(&state->previous, line, strlen(line));
}

static void read_text(struct reader *reader) {
    struct state state = {0};
    for (char *line; (line = reader_next_line(reader));) {
        line = text_trim(line);
        if (*line && !cargo_read_line(reader, &state.cargo, line))
            read_line(reader, &state, line);
    }
    if (state.running.size)
        reader_warn_cut_off(reader);
    if (state.previous.failed || state.running.failed)
        reader_allocated(reader, NULL);
    buffer_release(&state.previous);
    buffer_release(&state.running);
    name_index_release(&state.cargo.seen);
}

static bool recognises_line(char *line) {
    struct estimate_line estimate;
    return parse_estimate(line, "time:", &estimate);
}

const struct importer criterion_text_importer = {
    .name = IMPORT_CRITERION,
    .recognises_line = recognises_line,
    .read_text = read_text,
};
