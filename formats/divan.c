/* What Divan prints: a tree, whose root is the program. The value is the median, but a suite's
 * times and rates are means.
 *
 *     example       fastest  │ slowest  │ median   │ mean     │ samples │ iters
 *     ╰─ fibonacci           │          │          │          │         │
 *        ╰─ 1       0.626 ns │ 1.735 ns │ 0.657 ns │ 0.672 ns │ 100     │ 819200
 *
 * Under a leaf may come rows of rates, and of allocations, each kind under its title. */
#include "formats/common/cargo.h"
#include "formats/common/importer.h"

#include <string.h>

#define BAR "│"

enum { FASTEST, SLOWEST, MEDIAN, MEAN, SAMPLES, ITERATIONS, CELL_COUNT };
enum { MOST_LEVELS = 64, INDENT = 3 };

struct state {
    struct reader *reader;
    struct buffer path;
    size_t sizes[MOST_LEVELS]; /* of the path, up to each level */
    size_t depth;              /* of the last node; 0 is the root */
    bool is_pending;           /* a leaf has its name, and not yet its times */
    bool has_leaf;             /* the selected benchmark is the last node */
    enum { TALLY_NONE, TALLY_ALLOCATED, TALLY_PEAK } tally;
};

/* From the right, since the tree has bars too. The first cell also holds what precedes it. */
static bool split(char *line, char *cells[CELL_COUNT]) {
    char *bars[CELL_COUNT - 1];
    size_t count = 0;
    for (char *bar = line; (bar = strstr(bar, BAR)); bar++)
        bars[count++ % COUNT_OF(bars)] = bar;
    if (count < COUNT_OF(bars))
        return false;
    for (size_t i = 0; i < COUNT_OF(bars); i++)
        *bars[i] = '\0';
    for (size_t i = 0; i < COUNT_OF(bars); i++)
        cells[i + 1] = text_trim(bars[(count + i) % COUNT_OF(bars)] + strlen(BAR));
    cells[FASTEST] = text_trim(line);
    return true;
}

static void select_leaf(struct state *state) {
    results_select_new(state->reader, (struct benchmark_name){.name = buffer_text(&state->path)});
    state->is_pending = false;
    state->has_leaf = true;
}

/* The name ends at the first two blanks. Returns what follows it. */
static char *enter(struct state *state, size_t depth, char *name) {
    char *gap = strstr(name, "  ");
    char *end = gap ? gap : name + strlen(name);
    if (depth >= MOST_LEVELS || depth > state->depth + 1) {
        reader_refuse(state->reader, "the tree of benchmarks has lost its indentation");
        return end;
    }
    buffer_truncate(&state->path, depth ? state->sizes[depth - 1] : 0);
    buffer_format(&state->path, "%s%.*s", depth ? "/" : "", (int)(end - name), name);
    state->sizes[state->depth = depth] = state->path.size;
    state->is_pending = depth > 0;
    state->has_leaf = false;
    state->tally = TALLY_NONE;
    return end;
}

static void add_rate(struct state *state, const char *unit, double value) {
    const char *name = text_ends_with(unit, "item/s")   ? METRIC_ITEMS_PER_SECOND
                       : text_ends_with(unit, "char/s") ? "chars_per_second"
                                                        : METRIC_THROUGHPUT;
    results_add(state->reader, (struct metric){name, unit, DIRECTION_HIGHER}, value);
    results_derive_work(state->reader, name, METRIC_TIME);
}

static void read_cells(struct state *state, char **cells) {
    struct reader *reader = state->reader;
    bool is_timed = *cells[SAMPLES] || strstr(cells[MEAN], "/s");
    char **cell = &cells[is_timed && reader->options->reads_suite ? MEAN : MEDIAN];
    const char *number = next_word(cell), *unit = next_word(cell);
    double value;
    if (!number || !text_to_number(number, &value)) {
        state->is_pending = false;
        state->tally = text_ends_with(cells[FASTEST], "max alloc:") ? TALLY_PEAK
                       : text_ends_with(cells[FASTEST], "dealloc:") ? TALLY_NONE
                       : text_ends_with(cells[FASTEST], "alloc:")   ? TALLY_ALLOCATED
                                                                    : TALLY_NONE;
    } else if (*cells[SAMPLES] && unit && state->is_pending) {
        select_leaf(state);
        results_add(reader, (struct metric){METRIC_TIME, text_equal(unit, "m") ? "min" : unit, 0},
                    value);
    } else if (*cells[SAMPLES] || !state->has_leaf) {
        reader_warn_unplaced(reader);
    } else if (unit && text_ends_with(unit, "/s")) {
        add_rate(state, unit, value);
    } else if (state->tally == TALLY_ALLOCATED) {
        results_add(reader,
                    (struct metric){unit ? METRIC_ALLOCATED_BYTES : METRIC_ALLOCATIONS,
                                    unit ? unit : UNIT_COUNT, DIRECTION_LOWER},
                    value);
    } else if (state->tally == TALLY_PEAK && unit) {
        results_add(reader, (struct metric){METRIC_PEAK_HEAP, unit, DIRECTION_LOWER}, value);
    }
}

static bool recognises_line(char *line) {
    return strstr(line, "  fastest ") && strstr(line, BAR " slowest ");
}

static void read_line(struct state *state, char *line) {
    if (recognises_line(line)) {
        enter(state, 0, line + strspn(line, BLANKS));
        return;
    }
    size_t indent = 0;
    char *node = line;
    for (; *node == ' ' || text_starts_with(node, BAR); indent++)
        node += *node == ' ' ? 1 : strlen(BAR);
    if (state->path.size && (text_starts_with(node, "├─ ") || text_starts_with(node, "╰─ ")))
        line = enter(state, indent / INDENT + 1, node + strlen("├─ "));
    char *cells[CELL_COUNT];
    if (state->is_pending &&
        (strstr(line, " panicked at ") || strstr(line, "error: bench failed"))) {
        select_leaf(state);
        results_fail(state->reader, text_trim(line));
    } else if (state->path.size && split(line, cells)) {
        read_cells(state, cells);
    }
}

static void read_text(struct reader *reader) {
    struct state state = {.reader = reader};
    struct cargo cargo = {0};
    for (char *line; (line = reader_next_line(reader));)
        if (state.is_pending || !cargo_read_line(reader, &cargo, line + strspn(line, BLANKS)))
            read_line(&state, line);
    if (state.is_pending)
        reader_warn_cut_off(reader);
    if (state.path.failed)
        reader_allocated(reader, NULL);
    buffer_release(&state.path);
    name_index_release(&cargo.seen);
}

const struct importer divan_importer = {
    .name = "divan",
    .recognises_line = recognises_line,
    .read_text = read_text,
};
