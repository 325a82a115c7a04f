/* Go's benchmark format, as `go test -bench` prints it:
 *
 *     pkg: example.com/codec
 *     BenchmarkParse/small-8     1000     1234 ns/op     56 B/op     2 allocs/op
 *
 * Each line is a sample. The name is printed before the benchmark runs and the values after, so
 * whatever it prints comes between the two. */
#include "formats/go.h"

#include "formats/common/importer.h"
#include "formats/go_names.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define STANDARD_UNITS "ns/op|MB/s|B/op|allocs/op"

/* Which package the lines are from, and which machine. */
struct heading {
    const char *package;
    const char *cpu;
    const char *architecture;
    const char *group; /* the package and the CPU */
    bool has_ended;    /* the last line was no part of a heading */
};

struct state {
    struct reader *reader;
    struct go_names names;
    unsigned shared_suffix;       /* that every name in the file ends with; 0: they share none */
    struct name_index directions; /* by unit, from "Unit" lines */
    struct heading heading;
    const char *machine;     /* as the heading names it */
    bool has_left_machine;   /* for one of several CPU counts */
    const char *pending;     /* a name whose values have not come yet */
    bool has_started;        /* it stood as in a result's line, and was not only announced by -v */
    const char *last_words;  /* what has been printed last since then */
    const char *last_failed; /* as printed */
    const char *trouble;     /* why the package may fail, if no benchmark does */
    bool is_running;         /* between a package's "pkg:" and its PASS or FAIL */
};

static bool is_name(const char *word) {
    const char *rest = word ? text_after(word, "Benchmark") : NULL;
    return rest && !islower((unsigned char)*rest);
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

/* The values at the end of the text, after anything that the benchmark has printed; or NULL. */
static char *find_values(char *text) {
    char *start = strstr(text, " ns/op");
    for (char *later = start; later; later = strstr(later + 1, " ns/op"))
        start = later;
    static const char *const backwards[] = {BLANKS, DIGITS ".e+", BLANKS, DIGITS};
    for (size_t i = 0; start && i < COUNT_OF(backwards); i++)
        while (start > text && strchr(backwards[i], start[-1]))
            start--;
    if (start && has_values(start))
        return start;
    return has_values(text) ? text : NULL;
}

/* The name that starts a result, which Go pads and ends with a tab. Output with no line break may
 * precede it. Ends the name in place, and moves `*line` past it. */
static char *find_name(char **line) {
    char *start = *line + strspn(*line, BLANKS);
    for (char *name = start, *end; (name = strstr(name, "Benchmark")); name = end) {
        end = name + strcspn(name, BLANKS);
        const char *after = end + strspn(end, " ");
        if (!is_name(name) || !*end)
            continue;
        bool ends_column = *after == '\t' || (name == start && after - end > 1);
        if (ends_column || (name == start && has_values(end))) {
            *end = '\0';
            *line = end + 1;
            return name;
        }
    }
    return NULL;
}

/* Whether the line is a part of a package's heading. Benchmarks may print a "cpu:" of their own. */
static bool read_heading(struct reader *reader, struct heading *heading, char *line) {
    bool follows_heading = !heading->has_ended;
    heading->has_ended = false;
    if (text_starts_with(line, "goarch:")) {
        heading->architecture = reader_copy(reader, text_trim(line + strlen("goarch:")));
        heading->cpu = NULL;
    }
    if (text_starts_with(line, "pkg:"))
        heading->package = reader_copy(reader, text_trim(line + strlen("pkg:")));
    else if (text_starts_with(line, "cpu:") && follows_heading)
        heading->cpu = reader_copy(reader, text_trim(line + strlen("cpu:")));
    else
        heading->has_ended = *line ? !text_starts_with(line, "goarch:") : !follows_heading;
    if (!heading->has_ended || !heading->group)
        heading->group =
            reader_format(reader, "%.500s\n%.500s", heading->package ? heading->package : "",
                          heading->cpu ? heading->cpu : "");
    return !heading->has_ended && *line;
}

static void survey(struct state *state) {
    struct reader *reader = state->reader;
    struct heading heading = {0};
    unsigned shared = UINT_MAX;
    for (char *line; (line = reader_next_line(reader));) {
        char *name = find_name(&line);
        read_heading(reader, &heading, name ? name : text_trim(line));
        if (!name)
            continue;
        go_names_note(reader, &state->names, heading.group, name);
        shared = shared == UINT_MAX || shared == go_suffix(name) ? go_suffix(name) : 0;
    }
    state->shared_suffix = shared == UINT_MAX ? 0 : shared;
}

static const char *full_name(struct state *state, const char *printed, size_t length) {
    const char *package = state->heading.package ? state->heading.package : "";
    return reader_format(state->reader, "%s%s%.*s", package, *package ? "." : "", (int)length,
                         printed);
}

/* Each count that `-cpu` lists is a machine of its own, so that adding one compares nothing with a
 * result on other CPUs. */
static void select_machine(struct state *state, struct go_name name) {
    struct reader *reader = state->reader;
    if (name.is_one_of_several || state->has_left_machine)
        results_set_machine(reader, state->machine, name.is_one_of_several ? name.cpu_count : 0);
    state->has_left_machine = name.is_one_of_several;
    if (name.cpu_count > results_run(reader)->testbed.cores)
        results_run(reader)->testbed.cores = name.cpu_count;
}

static void select_benchmark(struct state *state, const char *printed) {
    struct reader *reader = state->reader;
    struct go_name read = go_names_read(reader, &state->names, state->heading.group, printed);
    size_t whole = strlen(printed);
    size_t stem = go_stem_length(printed);
    bool keeps_suffix = read.length > stem;
    /* A suffix that stays may still be a CPU count; a filter that names the parent runs it either
     * way. */
    const char *slash = keeps_suffix ? strrchr(printed, '/') : NULL;
    struct benchmark_name name = {
        .name = full_name(state, printed, read.length),
        /* The other reading, so that one history holds both. */
        .former =
            full_name(state, printed, keeps_suffix && state->shared_suffix > 1 ? stem : whole),
        .selector =
            reader_format(reader, "%.*s", (int)(slash ? (size_t)(slash - printed) : stem), printed),
    };
    select_machine(state, read);
    results_select(reader, name);
    state->pending = NULL;
}

static enum direction *direction_of(struct state *state, const char *unit) {
    return reader_entry(state->reader, &state->directions, (struct index_key){.name = unit},
                        sizeof(enum direction));
}

static bool is_standard(const char *unit) {
    return text_is_among(unit, strlen(unit), STANDARD_UNITS);
}

struct metric go_metric(const char *unit) {
    struct metric metric = {is_standard(unit) ? NULL : unit, unit, DIRECTION_UNKNOWN};
    if (text_equal(unit, "sec/op"))
        metric.name = METRIC_TIME;
    if (is_standard(unit))
        metric.better = text_ends_with(unit, "/s") ? DIRECTION_HIGHER : DIRECTION_LOWER;
    return metric;
}

static void add_value(struct reader *reader, double value, const char *unit,
                      enum direction stated) {
    struct metric metric = go_metric(unit);
    metric.better = stated ? stated : metric.better;
    results_add(reader, metric, value);
    if (text_equal(unit, "MB/s") && value >= 1) /* it has two decimals */
        results_derive_work(reader, METRIC_THROUGHPUT, METRIC_TIME);
}

void go_add_values(struct reader *reader, char *text) {
    const char *unit;
    for (double value;
         parse_value(text, (const char **)&text, &value) && (unit = next_word(&text));)
        add_value(reader, value, unit, DIRECTION_UNKNOWN);
}

static void read_values(struct state *state, const char *name, char *text) {
    struct reader *reader = state->reader;
    bool is_selected = false;
    next_word(&text);
    for (double value; parse_value(text, (const char **)&text, &value);) {
        const char *unit = next_word(&text);
        /* The end of a file that was cut off may be half a unit. */
        if (!unit || (reader->line_is_cut && !*text && !is_standard(unit) && state->is_running))
            break;
        if (!is_selected)
            select_benchmark(state, name);
        is_selected = true;
        const enum direction *stated = direction_of(state, unit);
        add_value(reader, value, unit, stated ? *stated : DIRECTION_UNKNOWN);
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
    if (!is_name(name)) {
        if (name && !state->trouble)
            state->trouble = reader_format(reader, "%s failed", name);
        return;
    }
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

/* For a benchmark that has started, and will print no values. */
static void fail_pending(struct state *state, const char *reason) {
    if (!state->pending)
        return;
    select_benchmark(state, state->pending);
    results_fail(state->reader, reason);
}

static void read_crash(struct state *state, const char *line) {
    fail_pending(state, line);
    if (!state->trouble)
        state->trouble = reader_copy(state->reader, line);
    reader_warn_cut_off(state->reader);
}

/* "FAIL PACKAGE 0.4s", "FAIL PACKAGE [build failed]" or "ok PACKAGE 2.1s" */
static void end_package(struct state *state, char *line) {
    struct reader *reader = state->reader;
    bool has_failed = text_equal(next_word(&line), "FAIL");
    const char *package = next_word(&line), *remark = strchr(line, '[');
    const char *reason = remark ? remark : state->trouble ? state->trouble : "go test reports FAIL";
    if (has_failed) {
        fail_pending(state, state->last_words ? state->last_words : reason);
        results_fail_program(reader, package, reason);
    }
    results_start_program(reader);
    state->pending = state->trouble = state->last_failed = NULL;
    state->is_running = false;
}

static bool is_summary(const char *line, const char *word) {
    const char *rest = text_after(line, word);
    if (!rest || !isblank((unsigned char)*rest))
        return false;
    rest += strspn(rest, BLANKS);
    rest += strcspn(rest, BLANKS);
    rest += strspn(rest, BLANKS);
    return text_ends_with(rest, " failed]") || text_starts_with(rest, "(cached)") ||
           (isdigit((unsigned char)*rest) && rest[strspn(rest, DIGITS ".")] == 's');
}

static void read_printed(struct state *state, char *text) {
    /* Only what has the units of a result can be told from the benchmark's own numbers. */
    char *values = strstr(text, "/op") ? find_values(text) : NULL;
    if (values && state->pending)
        read_values(state, state->pending, values);
    else if (values || (!state->pending && strstr(text, " ns/op") && strchr(text, '\t')))
        reader_warn_unplaced(state->reader);
    else if (state->pending && *text && !text_starts_with(text, "exit status "))
        state->last_words = reader_format(state->reader, "it died after printing '%.*s'",
                                          (int)text_fit(text, 200), text);
}

static void read_other(struct state *state, char *line) {
    if (text_starts_with(line, "Unit ")) {
        read_unit_line(state, line + strlen("Unit "));
    } else if (text_starts_with(line, "panic: ") || text_starts_with(line, "fatal error: ") ||
               text_starts_with(line, "signal: ")) {
        read_crash(state, line);
    } else if (is_summary(line, "FAIL") || is_summary(line, "ok")) {
        end_package(state, line);
    } else if (text_equal(line, "PASS") || text_equal(line, "FAIL")) {
        state->is_running = false;
    } else if (is_name(line) && !strpbrk(line, BLANKS) && !(state->pending && state->has_started)) {
        state->pending = reader_copy(state->reader, line);
        state->has_started = false;
        state->last_words = NULL;
    } else {
        read_printed(state, line);
    }
}

static bool values_follow(const struct reader *reader) {
    const char *next = reader->cursor;
    return has_values(next) && memmem(next, strcspn(next, "\n"), " ns/op", strlen(" ns/op"));
}

static void start_benchmark(struct state *state, const char *name, char *rest) {
    if (state->has_started)
        fail_pending(state, "it has a name, but no values");
    state->pending = reader_copy(state->reader, name);
    state->has_started = true;
    state->last_words = NULL;
    if (has_values(rest) && !strstr(rest, " ns/op") && !values_follow(state->reader))
        read_values(state, name, rest);
    else
        read_other(state, text_trim(rest));
}

/* Where Go names no CPU, as on Linux for ARM, the architecture stands for it. */
static void read_machine(struct state *state, const char *line) {
    struct reader *reader = state->reader;
    const struct heading *heading = &state->heading;
    const char *next = reader->cursor + strspn(reader->cursor, BLANKS "\n");
    if (!text_starts_with(line, "cpu:") &&
        (!text_starts_with(line, "pkg:") || heading->cpu || text_starts_with(next, "cpu:")))
        return;
    state->machine = heading->cpu ? heading->cpu : heading->architecture;
    results_set_machine(reader, state->machine, 0);
}

static void read_line(struct state *state, char *line) {
    struct reader *reader = state->reader;
    char *failure = strstr(line, "--- FAIL: "), *skip = strstr(line, "--- SKIP: ");
    char *name = failure || skip ? NULL : find_name(&line);
    line = name ? line : text_trim(line);
    if (read_heading(reader, &state->heading, name ? name : line)) {
        state->is_running = true;
        read_machine(state, line);
    } else if (failure) {
        read_failure(state, failure + strlen("--- FAIL: "));
    } else if (name) {
        start_benchmark(state, name, line);
    } else if (skip) {
        read_skip(state, skip + strlen("--- SKIP: "));
    } else {
        read_other(state, line);
    }
}

static void read_text(struct reader *reader) {
    const char *text = reader->cursor;
    struct state state = {.reader = reader};
    survey(&state);
    reader_start(reader, text);
    results_start_program(reader);
    for (char *line; (line = reader_next_line(reader));)
        read_line(&state, line);
    /* A test binary that is run by itself prints no summary. */
    if (state.trouble)
        results_fail_program(reader, state.heading.package ? state.heading.package : "go test",
                             state.trouble);
    if (state.is_running || (state.pending && state.has_started))
        reader_warn_cut_off(reader);
    name_index_release(&state.directions);
    go_names_release(&state.names);
}

static bool recognises_line(char *line) {
    if (text_starts_with(line, "goos: ") || strstr(line, "--- FAIL: Benchmark") ||
        text_starts_with(line, "--- FAIL: Test") || is_summary(line, "FAIL"))
        return true;
    return find_name(&line) && find_values(line);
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
