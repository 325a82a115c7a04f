/* What benchmark.js makes of a benchmark with String():
 *
 *     split words x 1,250,000 ops/sec ±0.80% (90 runs sampled)
 *
 * One that threw is its name and a colon, with the error's fields if it has any. */
#include "formats/common/csv_table.h"
#include "formats/common/importer.h"

#include <string.h>

/* Ends the line after the name. */
static bool parse_result(char *line, double *rate) {
    char *unit = strstr(line, " ops/sec ");
    if (!unit || !strstr(unit, " sampled)"))
        return false;
    *unit = '\0';
    char *number = strrchr(line, ' ');
    const char *rest;
    if (!number || number - line < 3 || !text_starts_with(number - 2, " x") ||
        !local_number_parse(number + 1, '.', rate, &rest) || *rest)
        return false;
    number[-2] = '\0';
    return true;
}

/* Only the blank after the colon tells a bare error from a title. */
static void read_other(struct reader *reader, char *line) {
    char *error = strstr(line, ": name: ");
    if (!error && text_ends_with(line, ": "))
        error = strrchr(line, ':');
    if (!error || error == line)
        return;
    *error = '\0';
    results_select(reader, (struct benchmark_name){.name = line});
    results_fail(reader, error[2] ? error + 2 : "it threw an error");
}

static void read_text(struct reader *reader) {
    for (char *line; (line = reader_next_line(reader));) {
        bool looks_like_result = strstr(line, " ops/sec ");
        double rate;
        if (parse_result(line, &rate)) {
            results_select_new(reader, (struct benchmark_name){.name = line});
            results_add_rate_and_time(reader, "ops/s", rate);
        } else if (looks_like_result) {
            reader_warn_unplaced(reader);
        } else {
            read_other(reader, line);
        }
    }
}

static bool recognises_line(char *line) {
    double rate;
    return parse_result(line, &rate);
}

const struct importer benchmark_js_importer = {
    .name = "benchmark.js",
    .recognises_line = recognises_line,
    .read_text = read_text,
};
