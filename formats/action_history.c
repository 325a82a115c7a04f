/* github-action-benchmark's history, data.js or its external JSON file: for each suite, a list of
 * entries. Each entry is one run, so a commit may have several. */
#include "formats/common/importer.h"
#include "formats/go.h"

#include <string.h>

static enum direction direction_of(const char *tool) {
    if (text_equal(tool, "customBiggerIsBetter"))
        return DIRECTION_HIGHER;
    return text_equal(tool, "customSmallerIsBetter") ? DIRECTION_LOWER : DIRECTION_UNKNOWN;
}

/* Where the last result was, among those of a tool that lists each repeat. */
struct repeats {
    const char *name; /* without the " - UNIT" of a further value of its line */
    const char *cpus;
    size_t instance;
};

/* Repeats follow each other. The same name later is another package's, or another program's. */
static size_t instance_of(struct reader *reader, struct repeats *repeats, const char *name,
                          const char *extra) {
    const char *unit = strstr(name, " - ");
    const char *cpus = extra && text_ends_with(extra, " procs") ? strrchr(extra, '\n') : NULL;
    if (unit)
        name = reader_format(reader, "%.*s", (int)(unit - name), name);
    if (!text_equal(name, repeats->name) || !text_equal(cpus, repeats->cpus))
        *repeats = (struct repeats){name, cpus, repeats->instance + 1};
    return repeats->instance;
}

static void read_bench(struct reader *reader, const char *suite, const char *tool,
                       const cJSON *bench, struct repeats *repeats) {
    const char *name = json_require_text(reader, bench, "name");
    bool lists_repeats = text_equal(tool, "go") || text_equal(tool, "googlecpp");
    results_select_new(reader,
                       (struct benchmark_name){
                           .name = reader_format(reader, "%s/%s", suite, name),
                           .selector = name,
                           .instance = lists_repeats ? instance_of(reader, repeats, name,
                                                                   json_get_text(bench, "extra"))
                                                     : 0,
                       });
    const char *unit = json_get_text(bench, "unit");
    if (!unit || !*unit)
        unit = UNIT_COUNT;
    /* For Go, the rest of the printed line follows the unit. */
    const char *rest = text_equal(tool, "go") ? strpbrk(unit, BLANKS) : NULL;
    if (rest)
        unit = reader_format(reader, "%.*s", (int)(rest - unit), unit);
    double value = json_value(json_get(bench, "value"));
    /* With the time, the history continues into these tools' own files. */
    if (text_starts_with(unit, text_equal(tool, "jmh") ? "ops/" : "iter/sec"))
        results_add_rate_and_time(reader, unit, value);
    else
        results_add(reader, (struct metric){NULL, unit, direction_of(tool)}, value);
    char *values = rest ? reader_allocated(reader, arena_text(reader->arena, rest)) : NULL;
    if (values)
        go_add_values(reader, values);
}

static void read_entry(struct reader *reader, const char *suite, const cJSON *entry) {
    const cJSON *commit = json_get(entry, "commit");
    results_select_run(reader, NULL, json_require_text(reader, commit, "id"));
    struct run *run = results_run(reader);
    const char *message = json_get_text(commit, "message");
    if (message)
        run->commit.subject = reader_format(reader, "%.*s", (int)strcspn(message, "\r\n"), message);
    run->commit.date = timestamp_parse(json_get_text(commit, "timestamp"));
    run->measured_at = timestamp_of_milliseconds(json_value(json_get(entry, "date")));

    const char *tool = json_get_text(entry, "tool");
    const cJSON *benches = json_get(entry, "benches");
    struct repeats repeats = {0};
    for (const cJSON *bench = benches ? benches->child : NULL; bench && reader->ok;
         bench = bench->next)
        read_bench(reader, suite, tool, bench, &repeats);
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *suites = json_get(document, "entries");
    const cJSON *suite;
    cJSON_ArrayForEach (suite, suites) {
        const cJSON *entry;
        cJSON_ArrayForEach (entry, suite)
            read_entry(reader, suite->string, entry);
    }
}

static bool recognises_json(const cJSON *document) {
    const cJSON *suites = json_get(document, "entries");
    return cJSON_IsObject(suites) &&
           (json_get(document, "lastUpdate") || json_entries_have(suites->child, "benches"));
}

const struct importer action_history_importer = {
    .name = "github-action-benchmark-history",
    .stands_alone = true,
    .recognises_json = recognises_json,
    .read_json = read_json,
};
