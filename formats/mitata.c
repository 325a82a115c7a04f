/* mitata's JSON, or its console. The value is the mean, and a name is "GROUP > NAME". */
#include "formats/common/csv_table.h"
#include "formats/common/importer.h"

#include <string.h>

static void select_benchmark(struct reader *reader, const char *group, const char *name) {
    if (group)
        name = reader_format(reader, "%s > %s", group, name);
    results_select_new(reader, (struct benchmark_name){.name = name});
}

static void read_run(struct reader *reader, const char *group, const cJSON *run) {
    const cJSON *error = json_get(run, "error");
    select_benchmark(reader, group, json_require_text(reader, run, "name"));
    if (error && !cJSON_IsNull(error))
        results_fail(reader,
                     cJSON_IsString(error) ? error->valuestring : json_get_text(error, "message"));
    results_add(reader, (struct metric){.unit = UNIT_NS},
                json_value(json_get(json_get(run, "stats"), "avg")));
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *layout = json_get(document, "layout");
    const cJSON *benchmarks = json_get(document, "benchmarks");
    const cJSON *cpu = json_get(json_get(document, "context"), "cpu");
    results_set_machine(reader, json_get_text(cpu, "name"), 0);
    size_t count = (size_t)cJSON_GetArraySize(layout), place = 0;
    const char **groups = arena_alloc(reader->arena, count + 1, sizeof *groups);
    if (!reader_allocated(reader, groups))
        return;
    const cJSON *group, *benchmark, *run;
    cJSON_ArrayForEach (group, layout)
        groups[place++] = json_get_text(group, "name");
    cJSON_ArrayForEach (benchmark, benchmarks) {
        double number = json_value(json_get(benchmark, "group"));
        const cJSON *runs = json_get(benchmark, "runs");
        cJSON_ArrayForEach (run, runs)
            read_run(reader, number >= 0 && number < (double)count ? groups[(size_t)number] : NULL,
                     run);
    }
}

static bool recognises_json(const cJSON *document) {
    return json_entries_have(json_get(document, "benchmarks"), "runs");
}

const struct importer mitata_json_importer = {
    .name = "mitata",
    .stands_alone = true,
    .recognises_json = recognises_json,
    .read_json = read_json,
};

/* • GROUP
 * ------------------------------------------- -------------------------------
 * split words                  339.63 ns/iter 128.61 ns       █
 * broken                       error: no
 *
 * A rule with no title before it ends a group. */
static void read_row(struct reader *reader, const char *group, char *line, char *per) {
    char *end = per;
    const char *unit = pop_word(line, &end), *number = pop_word(line, &end), *rest;
    double mean;
    if (end == line || !local_number_parse(number, '.', &mean, &rest) || *rest) {
        reader_warn_unplaced(reader);
        return;
    }
    *end = '\0';
    select_benchmark(reader, group, line);
    results_add(reader, (struct metric){METRIC_TIME, text_equal(unit, "m") ? "min" : unit, 0},
                mean);
}

static bool recognises_line(char *line) {
    return text_starts_with(line, "benchmark ") && strstr(line, "avg") && strstr(line, "(min ") &&
           strstr(line, " p75");
}

static void read_text(struct reader *reader) {
    const char *group = NULL, *title = NULL;
    bool in_table = false;
    for (char *line; (line = reader_next_line(reader));) {
        char *per = strstr(line, "/iter"), *error = strstr(line, " error: ");
        if (text_starts_with(line, "cpu: ") && !in_table) {
            results_set_machine(reader, text_trim(line + strlen("cpu: ")), 0);
        } else if (recognises_line(line)) {
            in_table = true;
            results_start_listing(reader);
        } else if (text_starts_with(line, "• ")) {
            title = reader_copy(reader, text_trim(line + strlen("• ")));
        } else if (text_starts_with(line, "----------")) {
            group = title;
            title = NULL;
        } else if (in_table && per) {
            read_row(reader, group, line, per);
        } else if (in_table && error && *line != ' ') {
            *error = '\0';
            select_benchmark(reader, group, line);
            results_fail(reader, text_trim(error + strlen(" error: ")));
        }
    }
}

const struct importer mitata_text_importer = {
    .name = "mitata",
    .recognises_line = recognises_line,
    .read_text = read_text,
};
