/* Catch2's console reporter. Under a test case's title comes a table with three rows a benchmark:
 *
 *     benchmark name        samples       iterations    est run time
 *                           mean          low mean      high mean
 *                           std dev       low std dev   high std dev
 *
 * With --benchmark-no-analysis there is one row, which ends with the mean. Long names wrap. */
#include "formats/common/importer.h"

#include <string.h>

enum { CONSOLE_WIDTH = 80, WRAPPED_WIDTH = 35, RULE_LENGTH = 40 };

enum row_kind { ROW_TEXT, ROW_COUNTS, ROW_TIMES };

struct table_row {
    enum row_kind kind;
    char *name; /* what stands before the numbers */
    double time;
    const char *unit; /* of the row's first time */
};

struct state {
    struct reader *reader;
    struct buffer heading;      /* the lines since the last rule of dashes, joined */
    struct buffer last_heading; /* those before that rule */
    size_t last_width;          /* of the line before, in the heading */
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

static bool is_time_unit(const char *word) {
    return text_is_among(word, strlen(word), "ns|us|ms|s|m");
}

/* Reads a copy of the line from the right, since a name may hold numbers too. */
static struct table_row parse_row(struct reader *reader, char *line) {
    char *copy = reader_allocated(reader, arena_text(reader->arena, line));
    struct table_row row = {ROW_TEXT, line, 0, NULL};
    if (!copy)
        return row;
    char *end = copy + strlen(copy);
    char *words[6];
    for (size_t i = COUNT_OF(words); i-- > 0;)
        words[i] = pop_word(copy, &end);
    if (!is_time_unit(words[5]) || !text_to_number(words[4], &row.time))
        return row;
    if (text_consists_of(words[3], DIGITS) && text_consists_of(words[2], DIGITS)) {
        row = (struct table_row){ROW_COUNTS, line, row.time, words[5]};
        line[words[2] - copy] = '\0';
    } else if (is_time_unit(words[3]) && is_time_unit(words[1]) &&
               text_to_number(words[0], &row.time)) {
        row = (struct table_row){ROW_TIMES, line, row.time, words[1]};
        line[words[0] - copy] = '\0';
    }
    return row;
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
    if (state->unit && !state->name.size) {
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
    add_to_name(state, line);
    select_benchmark(state);
    results_fail(state->reader, reason);
    state->unit = NULL;
    end_benchmark(state);
}

/* The last part of a name fills its column, and the benchmark may print before the counts follow.
 */
static void add_first_column(struct state *state, char *text) {
    size_t width = state->name_width;
    if (state->has_name)
        return;
    state->has_name =
        width > 1 && strlen(text) > width && text[width - 1] == ' ' && text[width] != ' ';
    if (state->has_name)
        text[width] = '\0';
    add_to_name(state, text);
}

static void read_row(struct state *state, char *line) {
    bool is_padded = text_ends_with(line, " ");
    char *failure = strstr(line, "Benchmark failed (");
    if (failure) {
        read_failure(state, line, failure);
        return;
    }
    size_t row_width = strlen(line);
    while (row_width && line[row_width - 1] == ' ')
        row_width--;
    struct table_row row = parse_row(state->reader, line);
    if (row.kind == ROW_TEXT) {
        size_t width = state->name_width, length = strlen(line);
        bool is_interrupted = width > 2 && length > width && *line != ' ' &&
                              text_starts_with(line + width - 2, "  ") && line[width] != ' ';
        if (state->rows)
            return;
        if (is_interrupted ||
            (strlen(text_trim(line)) <= width && (is_padded || !state->is_padded)))
            add_first_column(state, line);
        return;
    }
    if (row.kind == ROW_COUNTS && state->rows)
        end_benchmark(state);
    if (row.kind == ROW_TIMES && !state->rows) {
        reader_warn_unplaced(state->reader);
        return;
    }
    /* Older versions go on with the name beside the times. Other output there moves the row. */
    if (row.kind == ROW_COUNTS)
        state->row_width = row_width;
    if (row.kind == ROW_COUNTS || row_width == state->row_width)
        add_first_column(state, row.name);
    /* A row that was cut off may end with the "m" of "ms". */
    bool is_doubtful = state->reader->line_is_cut && text_equal(row.unit, "m");
    if (++state->rows == (state->is_one_row ? 1 : 2) && !is_doubtful) {
        state->mean = row.time;
        state->unit = row.unit;
    }
    if (state->rows == (state->is_one_row ? 1 : 3))
        end_benchmark(state);
}

/* Sections are indented under their test case, and either may wrap. */
static void add_to_heading(struct state *state, char *line) {
    size_t width = strlen(line);
    bool is_indented = *line == ' ';
    line = text_trim(line);
    bool wraps = !is_indented || state->last_width + 1 + strcspn(line, " ") >= CONSOLE_WIDTH;
    if (*line && state->heading.size <= IMPORT_NAME_LIMIT)
        buffer_format(&state->heading, "%s%s", !state->heading.size ? "" : wraps ? " " : "/", line);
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
    /* The rest of the header, up to its rule. */
    for (char *line; (line = reader_next_line(reader)) && !strstr(line, "--------");)
        continue;
    state->in_table = true;
    end_benchmark(state);
}

static void read_line(struct state *state, char *line) {
    if (is_rule(line, "-") || is_rule(line, "=")) {
        end_benchmark(state);
        state->in_table = false;
        struct buffer ended = state->heading;
        state->heading = state->last_heading;
        state->last_heading = ended;
        buffer_truncate(&state->heading, 0);
    } else if (is_rule(line, ".")) {
        state->title = reader_copy(state->reader, buffer_text(&state->last_heading));
        results_start_program(state->reader);
    } else if (*state->title && text_ends_with(line, ": FAILED:")) {
        end_benchmark(state);
        results_fail_program(state->reader, state->title, line);
        state->in_table = false;
    } else if (is_header(line)) {
        start_table(state, line);
    } else if (state->in_table) {
        read_row(state, line);
    } else {
        add_to_heading(state, line);
    }
}

static void read_text(struct reader *reader) {
    struct state state = {
        .reader = reader, .title = "", .is_padded = strstr(reader->cursor, "s \n")};
    for (char *line; (line = reader_next_line(reader));)
        read_line(&state, line);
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
