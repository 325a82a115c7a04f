/* Catch2's console reporter. Under a test case's title comes a table with three rows a benchmark:
 *
 *     benchmark name        samples       iterations    est run time
 *                           mean          low mean      high mean
 *                           std dev       low std dev   high std dev
 *
 * With --benchmark-no-analysis there is one row, which ends with the mean. Long names wrap.
 *
 * A benchmark runs after its name is printed and again after its counts, so its own output may
 * stand at either place. The cells are told from that by their width. */
#include "formats/common/importer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { CONSOLE_WIDTH = 80, WRAPPED_WIDTH = 35, RULE_LENGTH = 40, LEAST_CELL_WIDTH = 12 };

/* Cells in a row, and the first time among them. */
struct cells {
    char *start; /* NULL: there are none */
    char *end;
    double time;
    const char *unit;
};

struct state {
    struct reader *reader;
    struct buffer heading;      /* the lines since the last rule of dashes, joined */
    struct buffer last_heading; /* those before that rule */
    size_t last_width;          /* of the line before, in the heading */
    unsigned rule_line;         /* of that rule */
    const char *title;
    bool in_table;
    bool is_one_row;
    bool is_padded;    /* rows end with blanks, which tells them from a benchmark's own output */
    size_t name_width; /* of the first column */
    size_t row_width;  /* of the last row of counts */
    struct buffer name;
    bool has_name;       /* and what follows, up to the counts, is the benchmark's own output */
    bool name_continues; /* its next part follows without a blank */
    unsigned rows;       /* with numbers, of the benchmark being read */
    double mean;
    const char *unit;
};

/* Takes the cell at cells->end: with `kind` 'n' a count, and with 't' a time. */
static bool take_cell(struct cells *cells, char kind, int least_width) {
    static const char *const units[] = {"ns", "us", "ms", "s", "m"};
    char *number = cells->end + strspn(cells->end, BLANKS), *end;
    if (number == cells->end || !isdigit((unsigned char)*number))
        return false;
    double value = strtod(number, &end);
    const char *unit = NULL;
    for (size_t i = 0; kind == 't' && *end == ' ' && !unit && i < COUNT_OF(units); i++)
        if (text_starts_with(end + 1, units[i]))
            unit = units[i];
    if (kind == 't' ? !unit : end != number + strspn(number, DIGITS))
        return false;
    end += unit ? 1 + strlen(unit) : 0;
    if (!strchr(BLANKS, *end) || (end - cells->end < least_width && *cells->end != '\t'))
        return false;
    cells->end = end;
    if (!cells->unit)
        *cells = (struct cells){cells->start, end, value, unit};
    return true;
}

static struct cells scan_cells(char *text, const char *kinds, int least_width) {
    for (char *start = text; (start = strpbrk(start, BLANKS)); start += strspn(start, BLANKS)) {
        struct cells cells = {.start = start, .end = start};
        const char *kind = kinds;
        while (*kind && take_cell(&cells, *kind, least_width))
            kind++;
        if (!*kind && (least_width || !*cells.end))
            return cells;
    }
    return (struct cells){0};
}

/* In a table that has lost its padding, narrow cells count too if they end the line. */
static struct cells find_cells(const struct state *state, char *text, const char *kinds) {
    struct cells cells = scan_cells(text, kinds, LEAST_CELL_WIDTH);
    bool is_strict = state->is_padded || state->has_name || (state->is_one_row && state->rows);
    return cells.start || is_strict ? cells : scan_cells(text, kinds, 0);
}

/* Catch2 wraps at a blank or beside punctuation, and otherwise fills the line and adds a hyphen. */
static void add_to_name(struct state *state, char *text) {
    const char *part = text_trim(text);
    size_t length = strlen(part);
    if (!length)
        return;
    if (state->name.size && !state->name_continues)
        buffer_add_char(&state->name, ' ');
    bool is_hyphenated = length >= WRAPPED_WIDTH && part[length - 1] == '-';
    buffer_add(&state->name, part, length - is_hyphenated);
    state->name_continues = strchr("/\\-.=&+*", part[length - 1]) != NULL;
}

static void select_benchmark(struct state *state) {
    const char *name = reader_format(state->reader, "%s%s%s", state->title,
                                     *state->title ? "/" : "", buffer_text(&state->name));
    results_select_new(state->reader, (struct benchmark_name){.name = name});
}

static void end_benchmark(struct state *state) {
    if (state->unit ? !state->name.size : state->rows > 0) {
        reader_warn_unplaced(state->reader);
    } else if (state->unit) {
        select_benchmark(state);
        results_add(state->reader,
                    (struct metric){.unit = text_equal(state->unit, "m") ? "min" : state->unit},
                    state->mean);
    }
    buffer_truncate(&state->name, 0);
    state->rows = 0;
    state->has_name = false;
    state->unit = NULL;
}

static void read_failure(struct state *state, char *line, char *failure) {
    const char *reason = reader_copy(state->reader, text_trim(failure));
    /* In a table with one row a benchmark, the two counts stand between the name and this. */
    *failure = '\0';
    char *gap = strstr(line, "    ");
    if (gap)
        *gap = '\0';
    if (!state->has_name && !state->rows)
        add_to_name(state, line);
    select_benchmark(state);
    results_fail(state->reader, reason);
    state->unit = NULL;
    state->rows = 0;
    end_benchmark(state);
}

/* A part of a name fills its column. Blank cells follow, unless it is the last. */
static void read_name(struct state *state, char *text) {
    size_t width = state->name_width, length = strlen(text);
    if (state->has_name || *text == ' ' || width < 2)
        return;
    if (length >= width && text_starts_with(text + width - 2, "  ")) {
        state->has_name =
            text[width + strspn(text + width, " ")] || length < width + LEAST_CELL_WIDTH;
        text[width - 1] = '\0';
        add_to_name(state, text);
    } else if (length < width && !state->is_padded) {
        add_to_name(state, text);
    }
}

static void take_times(struct state *state, struct cells times) {
    /* A row that was cut off may end with the "m" of "ms". */
    if (++state->rows == 2 && !(state->reader->line_is_cut && text_equal(times.unit, "m"))) {
        state->mean = times.time;
        state->unit = times.unit;
    }
    if (state->rows == (state->is_one_row ? 2 : 3))
        end_benchmark(state);
}

static void read_times(struct state *state, char *line) {
    struct cells times = find_cells(state, line, state->is_one_row ? "t" : "ttt");
    if (!times.start)
        return;
    /* Older versions go on with the name beside the times. Other output there moves the row. */
    *times.start = '\0';
    if (!state->has_name && (size_t)(times.end - line) == state->row_width)
        add_to_name(state, line);
    take_times(state, times);
}

static void read_counts(struct state *state, char *line, struct cells counts) {
    if (state->rows)
        end_benchmark(state);
    state->in_table = true;
    state->rows = 1;
    state->row_width = (size_t)(counts.end - line);
    size_t length = (size_t)(counts.start - line);
    *counts.start = '\0';
    if (length >= state->name_width)
        read_name(state, line);
    if (!state->has_name && length)
        add_to_name(state, line);
    if (state->is_one_row && counts.unit)
        take_times(state, counts);
    else if (state->is_one_row)
        read_times(state, counts.end);
}

static void read_row(struct state *state, char *line) {
    char *failure = strstr(line, "Benchmark failed (");
    struct cells counts = find_cells(state, line, "nnt");
    if (!counts.start && state->is_one_row)
        counts = scan_cells(line, "nn", LEAST_CELL_WIDTH);
    if (failure)
        read_failure(state, line, failure);
    else if (counts.start)
        read_counts(state, line, counts);
    else if (state->rows)
        read_times(state, line);
    else if (state->in_table && find_cells(state, line, "ttt").start)
        reader_warn_unplaced(state->reader);
    else
        read_name(state, line);
}

/* Sections are indented under their test case, and either may wrap. */
static void add_to_heading(struct state *state, const char *line) {
    size_t width = strlen(line);
    bool is_indented = *line == ' ';
    line += strspn(line, BLANKS);
    size_t length = strlen(line);
    while (length && strchr(BLANKS, line[length - 1]))
        length--;
    bool wraps = !is_indented || state->last_width + 1 + strcspn(line, " ") >= CONSOLE_WIDTH;
    if (*line && state->heading.size <= IMPORT_NAME_LIMIT)
        buffer_format(&state->heading, "%s%.*s",
                      !state->heading.size ? ""
                      : wraps              ? " "
                                           : "/",
                      (int)length, line);
    state->last_width = width;
}

static bool is_rule(const char *line, const char *character) {
    return strspn(line, character) >= RULE_LENGTH;
}

static bool is_header(const char *line) {
    line += strspn(line, BLANKS);
    return text_starts_with(line, "benchmark name") && strstr(line, " samples ") &&
           strstr(line, " iterations ");
}

static void start_table(struct state *state, char *header) {
    struct reader *reader = state->reader;
    state->name_width = (size_t)(strstr(header, " samples ") + 1 - header);
    state->is_one_row = text_ends_with(text_trim(header), "mean");
    if (state->is_one_row && state->name_width > LEAST_CELL_WIDTH) /* its titles stand right */
        state->name_width -= LEAST_CELL_WIDTH - strlen("samples");
    /* The rest of the header, up to its rule. */
    for (char *line; (line = reader_next_line(reader)) && !strstr(line, "--------");)
        continue;
    state->in_table = true;
    end_benchmark(state);
}

/* Between a title's rules of dashes and of dots stands only its place: "a.cpp:4" or "a.cpp(4)". */
static bool ends_title(const struct state *state, const char *line) {
    return is_rule(line, ".") && state->reader->line - state->rule_line <= 4 &&
           state->heading.size &&
           strchr(DIGITS ")", buffer_text(&state->heading)[state->heading.size - 1]);
}

/* Benchmarks print rules too, so none of them ends a table's rows. */
static void read_line(struct state *state, char *line) {
    if (is_rule(line, "-") || is_rule(line, "=")) {
        state->in_table &= state->has_name || state->rows;
        state->rule_line = state->reader->line;
        struct buffer ended = state->heading;
        state->heading = state->last_heading;
        state->last_heading = ended;
        buffer_truncate(&state->heading, 0);
    } else if (ends_title(state, line)) {
        end_benchmark(state);
        state->name_width = 0;
        state->title = reader_copy(state->reader, buffer_text(&state->last_heading));
        results_start_program(state->reader);
    } else if (*state->title && text_ends_with(line, ": FAILED:")) {
        end_benchmark(state);
        results_fail_program(state->reader, state->title, line);
        state->in_table = false;
    } else if (is_header(line)) {
        start_table(state, line);
    } else {
        add_to_heading(state, line);
        if (state->name_width)
            read_row(state, line);
    }
}

static void read_text(struct reader *reader) {
    struct state state = {
        .reader = reader, .title = "", .is_padded = strstr(reader->cursor, "s \n")};
    for (char *line; (line = reader_next_line(reader));)
        read_line(&state, line);
    if (state.unit)
        end_benchmark(&state);
    if (state.in_table)
        reader_warn_cut_off(reader);
    if (state.name.failed || state.heading.failed || state.last_heading.failed)
        reader_allocated(reader, NULL);
    buffer_release(&state.name);
    buffer_release(&state.heading);
    buffer_release(&state.last_heading);
}

static bool recognises_line(char *line) {
    return is_header(line) || text_ends_with(line, ": FAILED:");
}

const struct importer catch2_console_importer = {
    .name = "catch2",
    .recognises_line = recognises_line,
    .read_text = read_text,
};
