/* Go's benchmark format, as `go test -bench` prints it:
 *
 *     pkg: example.com/codec
 *     BenchmarkParse/small-8     1000     1234 ns/op     56 B/op     2 allocs/op
 *
 * Each line is a sample. The "-8" is the CPU count, and is not printed when that is 1. */
#include "formats/common/importer.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define STANDARD_UNITS "ns/op|MB/s|B/op|allocs/op"

struct state {
    struct reader *reader;
    unsigned cpu_count;           /* that every name ends with; 0: they share none */
    struct name_index directions; /* by unit, from "Unit" lines */
    const char *package;
    const char *pending;     /* a name whose values have not come yet */
    const char *last_failed; /* as printed */
    bool is_running;         /* between a package's "pkg:" and its PASS or FAIL */
};

static bool is_name(const char *word) {
    const char *rest = word ? text_after(word, "Benchmark") : NULL;
    return rest && !islower((unsigned char)*rest);
}

/* The number after a name's last dash; 0 when it does not end so. */
static unsigned suffix_of(const char *name) {
    const char *dash = strrchr(name, '-');
    if (!dash || !text_consists_of(dash + 1, DIGITS) || strlen(dash) > 6)
        return 0;
    return (unsigned)strtoul(dash + 1, NULL, 10);
}

/* Also reads "NaN" and "+Inf". */
static bool parse_value(const char *word, const char **end, double *value) {
    *value = strtod(word, (char **)end);
    return *end != word && (**end == ' ' || **end == '\t');
}

/* Whether the text is a count of iterations, then values with their units. */
static bool has_values(const char *text) {
    text += strspn(text, BLANKS);
    size_t digits = strspn(text, DIGITS);
    if (!digits || !text[digits])
        return false;
    size_t pairs = 0;
    for (text += digits; isblank((unsigned char)*text) && text[strspn(text, BLANKS)]; pairs++) {
        double value;
        if (!parse_value(text, &text, &value))
            break;
        text += strspn(text, BLANKS);
        if (!*text || isdigit((unsigned char)*text))
            break;
        text += strcspn(text, BLANKS);
    }
    return pairs > 0;
}

/* A suffix is the CPU count only if every result has the same one. Otherwise it is part of a name,
 * or `-cpu` ran several counts, and both must stay apart. */
static unsigned shared_cpu_count(struct reader *reader) {
    unsigned shared = UINT_MAX;
    for (char *line; (line = reader_next_line(reader));) {
        const char *name = next_word(&line);
        if (is_name(name) && has_values(line))
            shared = shared == UINT_MAX || shared == suffix_of(name) ? suffix_of(name) : 0;
    }
    unsigned known = reader->options->cpu_count;
    if (shared == UINT_MAX)
        shared = known;
    return shared > 1 && known != 1 ? shared : 0;
}

static void select_benchmark(struct state *state, const char *printed) {
    struct reader *reader = state->reader;
    unsigned suffix = suffix_of(printed);
    size_t length = suffix ? (size_t)(strrchr(printed, '-') - printed) : strlen(printed);
    size_t selector_length = length;
    if (suffix && suffix != state->cpu_count) {
        /* It may or may not be a CPU count; a filter that names the parent runs it either way. */
        const char *slash = strrchr(printed, '/');
        selector_length = slash ? (size_t)(slash - printed) : length;
        length = strlen(printed);
    }
    const char *package = state->package ? state->package : "";
    struct benchmark_name name = {
        .name =
            reader_format(reader, "%s%s%.*s", package, *package ? "." : "", (int)length, printed),
        .selector = reader_format(reader, "%.*s", (int)selector_length, printed),
    };
    results_select(reader, name);
    state->pending = NULL;
}

static enum direction *direction_of(struct state *state, const char *unit) {
    struct reader *reader = state->reader;
    void **slot = name_index_slot(&state->directions, (struct index_key){.name = unit});
    if (slot && !*slot)
        *slot = ARENA_NEW(reader->arena, enum direction);
    return reader_allocated(reader, slot ? *slot : NULL);
}

static void read_values(struct state *state, const char *name, char *text) {
    struct reader *reader = state->reader;
    bool is_selected = false;
    next_word(&text);
    for (double value; parse_value(text, (const char **)&text, &value);) {
        const char *unit = next_word(&text);
        bool is_standard = unit && text_is_among(unit, strlen(unit), STANDARD_UNITS);
        /* The end of a file that was cut off may be half a unit. */
        if (!unit || (reader->line_is_cut && !*text && !is_standard && state->is_running))
            break;
        if (!is_selected)
            select_benchmark(state, name);
        is_selected = true;
        const enum direction *stated = direction_of(state, unit);
        struct metric metric = {is_standard ? NULL : unit, unit, stated ? *stated : 0};
        if (text_equal(unit, "sec/op"))
            metric.name = METRIC_TIME;
        if (is_standard && !metric.better)
            metric.better = text_ends_with(unit, "/s") ? DIRECTION_HIGHER : DIRECTION_LOWER;
        results_add(reader, metric, value);
    }
}

/* "Unit widgets/op better=higher" */
static void read_unit_line(struct state *state, char *text) {
    const char *unit = next_word(&text);
    enum direction *stated = unit ? direction_of(state, unit) : NULL;
    if (stated && strstr(text, "better="))
        *stated = strstr(text, "better=higher") ? DIRECTION_HIGHER : DIRECTION_LOWER;
}

/* The reason is on the next line, except with -v. A parent fails after its sub-benchmark, and has
 * no result of its own. */
static void read_failure(struct state *state, char *text) {
    struct reader *reader = state->reader;
    const char *name = next_word(&text);
    if (!is_name(name))
        return;
    const char *below = state->last_failed ? text_after(state->last_failed, name) : NULL;
    if (below && *below == '/')
        return;
    state->last_failed = reader_copy(reader, name);
    select_benchmark(state, name);
    const char *reason = reader->cursor + strspn(reader->cursor, BLANKS);
    results_fail(reader, reason == reader->cursor
                             ? "go test reports FAIL"
                             : reader_format(reader, "%.*s", (int)strcspn(reason, "\n"), reason));
}

static void read_skip(struct state *state, char *text) {
    const char *name = next_word(&text);
    state->pending = NULL;
    if (!is_name(name) || !state->reader->options->keeps_skipped)
        return;
    select_benchmark(state, name);
    results_skip(state->reader, "go test reports SKIP");
}

static void read_crash(struct state *state, const char *line) {
    if (state->pending) {
        select_benchmark(state, state->pending);
        results_fail(state->reader, line);
    }
    reader_warn_cut_off(state->reader);
}

static void read_benchmark_line(struct state *state, char *line) {
    const char *name = next_word(&line);
    if (has_values(line))
        read_values(state, name, line);
    else
        state->pending = reader_copy(state->reader, name);
}

static void read_line(struct state *state, char *line) {
    struct reader *reader = state->reader;
    char *failure = strstr(line, "--- FAIL: ");
    if (failure) {
        read_failure(state, failure + strlen("--- FAIL: "));
    } else if (is_name(line)) {
        read_benchmark_line(state, line);
    } else if (state->pending && has_values(line) && strstr(line, "/op")) {
        /* The benchmark printed something between its name and its values. */
        read_values(state, state->pending, line);
    } else if (text_starts_with(line, "pkg:")) {
        state->package = reader_copy(reader, text_trim(line + strlen("pkg:")));
        state->is_running = true;
    } else if (text_starts_with(line, "cpu:")) {
        results_run(reader)->testbed.cpu = reader_copy(reader, text_trim(line + strlen("cpu:")));
    } else if (text_starts_with(line, "Unit ")) {
        read_unit_line(state, line + strlen("Unit "));
    } else if (text_starts_with(line, "panic: ") || text_starts_with(line, "fatal error: ") ||
               text_starts_with(line, "signal: ")) {
        read_crash(state, line);
    } else if (text_starts_with(line, "--- SKIP: ")) {
        read_skip(state, line + strlen("--- SKIP: "));
    } else if (text_is_among(line, strcspn(line, BLANKS), "PASS|FAIL|ok")) {
        state->is_running = false;
    }
}

static void read_text(struct reader *reader) {
    const char *text = reader->cursor;
    struct state state = {.reader = reader, .cpu_count = shared_cpu_count(reader)};
    results_run(reader)->testbed.cores = state.cpu_count;
    reader_start(reader, text);
    for (char *line; (line = reader_next_line(reader));)
        read_line(&state, text_trim(line));
    if (state.is_running)
        reader_warn_cut_off(reader);
    name_index_release(&state.directions);
}

static bool recognises_line(char *line) {
    return text_starts_with(line, "goos: ") || strstr(line, "--- FAIL: Benchmark") ||
           (is_name(next_word(&line)) && has_values(line));
}

const struct importer go_importer = {
    .name = IMPORT_GO,
    .recognises_line = recognises_line,
    .read_text = read_text,
};

/* `go test -json` wraps the same text, in pieces, so the first event stands for them all. */

static bool recognises_json(const cJSON *document) {
    return json_get_text(document, "Action") && json_get_text(document, "Output");
}

static void read_json(struct reader *reader, const cJSON *first) {
    if (reader->cursor) /* it is set once the text has been read */
        return;
    struct buffer text = {0};
    for (const cJSON *event = first; event; event = event->next)
        if (recognises_json(event))
            buffer_add_text(&text, json_get_text(event, "Output"));
    if (text.failed)
        reader_allocated(reader, NULL);
    reader_start(reader, buffer_text(&text));
    read_text(reader);
    reader_start(reader, "");
    buffer_release(&text);
}

const struct importer go_json_importer = {
    .name = IMPORT_GO,
    .recognises_json = recognises_json,
    .read_json = read_json,
};
