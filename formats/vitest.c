/* `vitest bench`: the file of --outputJson, or the console. Times are means, in ms. Names are those
 * that the adapter gives: "FILE > SUITE > NAME". */
#include "formats/common/csv_table.h"
#include "formats/common/importer.h"

#include <math.h>
#include <string.h>

#define UNMEASURED "vitest has no samples of it"

static void add_mean(struct reader *reader, const char *group, const char *name, double mean) {
    results_select_new(
        reader, (struct benchmark_name){.name = reader_format(reader, "%s > %s", group, name)});
    if (isfinite(mean))
        results_add(reader, (struct metric){.unit = "ms"}, mean);
    else
        results_fail(reader, UNMEASURED);
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *files = json_get(document, "files");
    const cJSON *file, *group, *benchmark;
    cJSON_ArrayForEach (file, files) {
        const cJSON *groups = json_get(file, "groups");
        cJSON_ArrayForEach (group, groups) {
            const cJSON *benchmarks = json_get(group, "benchmarks");
            cJSON_ArrayForEach (benchmark, benchmarks)
                add_mean(reader, json_require_text(reader, group, "fullName"),
                         json_require_text(reader, benchmark, "name"),
                         json_value(json_get(benchmark, "mean")));
        }
    }
}

static bool recognises_json(const cJSON *document) {
    return json_entries_have(json_get(document, "files"), "groups");
}

const struct importer vitest_json_importer = {
    .name = IMPORT_VITEST,
    .recognises_json = recognises_json,
    .read_json = read_json,
};

/*  ✓ a.bench.js > sort 612ms
 *      name            hz     min     max    mean     p75     p99    p995    p999     rme  samples
 *    · small   862,677.36  0.0004  0.0208  0.0012  0.0009  0.0046  0.0062  0.0208  ±7.25%      863
 *
 * The mean has too few digits, so it is taken from the rate. */
enum { COLUMNS_BEFORE_MARGIN = 8 };

static bool recognises_line(char *line) {
    return text_equal(next_word(&line), "name") && text_equal(next_word(&line), "hz") &&
           strstr(line, " rme ");
}

/* Without the mark before it and the duration after it. A project is "|NAME|". */
static const char *group_of(struct reader *reader, char *title) {
    next_word(&title);
    title = text_trim(title);
    char *last = strrchr(title, ' ');
    if (last && strspn(last + 1, DIGITS) && text_equal(last + 1 + strspn(last + 1, DIGITS), "ms"))
        *last = '\0';
    char *bar = *title == '|' ? strchr(title + 1, '|') : NULL;
    if (bar) {
        *title = '[';
        *bar = ']';
    }
    return reader_copy(reader, title);
}

static void read_row(struct reader *reader, const char *group, char *row) {
    char *end = NULL;
    for (char *margin = row; (margin = strstr(margin, " ±")); margin++)
        end = margin;
    if (!end && reader->line_is_cut) {
        reader_warn_cut_off(reader);
        return;
    }
    double rate = 0;
    const char *word = "", *rest;
    for (size_t i = 0; end && i < COLUMNS_BEFORE_MARGIN; i++)
        word = pop_word(row, &end);
    if (end && (end == row || !local_number_parse(word, '.', &rate, &rest))) {
        reader_warn_unplaced(reader);
        return;
    }
    if (end)
        *end = '\0';
    add_mean(reader, group, text_trim(row), 1e3 / rate);
}

static void read_text(struct reader *reader) {
    const char *group = NULL;
    char *title = NULL;
    for (char *line; (line = reader_next_line(reader));) {
        line = text_trim(line);
        char *row = text_after(line, "· "), *failed = text_after(line, "FAIL ");
        if (row && group) {
            read_row(reader, group, row);
        } else if (failed && strstr(failed, " [ ")) {
            *strstr(failed, " [ ") = '\0';
            results_start_program(reader);
            results_fail_program(reader, text_trim(failed), "vitest reports FAIL");
        } else if (text_starts_with(line, "✓ ") || text_starts_with(line, "❯ ") ||
                   text_starts_with(line, "× ")) {
            title = reader_allocated(reader, arena_text(reader->arena, line));
            group = NULL;
        } else if (title && recognises_line(line)) {
            group = group_of(reader, title);
            title = NULL;
        } else if (strstr(line, " ±") && row) {
            reader_warn_unplaced(reader);
        }
    }
}

const struct importer vitest_text_importer = {
    .name = IMPORT_VITEST,
    .recognises_line = recognises_line,
    .read_text = read_text,
};
