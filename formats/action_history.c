/* github-action-benchmark's history, data.js or its external JSON file: for each suite, a list of
 * entries. Each entry is one run, so a commit may have several. */
#include "formats/common/importer.h"
#include "formats/go.h"
#include "formats/go_names.h"
#include "formats/google_benchmark.h"

#include <string.h>

static enum direction direction_of(const char *tool) {
    if (text_equal(tool, "customBiggerIsBetter"))
        return DIRECTION_HIGHER;
    return text_equal(tool, "customSmallerIsBetter") ? DIRECTION_LOWER : DIRECTION_UNKNOWN;
}

/* One run's rows. */
struct listing {
    struct reader *reader;
    const char *suite;
    const char *tool;
    struct name_index listed; /* by a row's name, to how often it has come */
    const char *former;       /* of the row at hand, taken as a benchmark of its own */
    const char *last;         /* the last benchmark's name */
    size_t instance;
    struct go_names go_names;
    bool has_whole_line; /* Go's last row holds all the values of its line */
};

static const char *name_of(const cJSON *row) {
    const char *name = json_get_text(row, "name");
    return name ? name : "";
}

static const char *unit_of(const cJSON *row) {
    const char *unit = json_get_text(row, "unit");
    return unit && *unit ? unit : UNIT_COUNT;
}

static void count_row(struct listing *listing, const char *name) {
    struct reader *reader = listing->reader;
    unsigned *count =
        reader_entry(reader, &listing->listed, (struct index_key){.name = name}, sizeof *count);
    listing->former = count && ++*count > 1
                          ? reader_format(reader, "%s/%s #%u", listing->suite, name, *count)
                          : reader_format(reader, "%s/%s", listing->suite, name);
}

/* Repeats follow each other. The same name later is another package's, or another program's. */
static void select_benchmark(struct listing *listing, const char *name, bool may_repeat) {
    listing->instance += !may_repeat || !text_equal(name, listing->last);
    listing->last = name;
    results_select_new(listing->reader,
                       (struct benchmark_name){
                           .name = reader_format(listing->reader, "%s/%s", listing->suite, name),
                           .selector = name,
                           .instance = listing->instance,
                       });
}

static void read_plain_row(struct listing *listing, const cJSON *row) {
    const char *unit = unit_of(row);
    double value = json_value(json_get(row, "value"));
    select_benchmark(listing, name_of(row), false);
    /* With the time, the history continues into these tools' own files. */
    if (text_starts_with(unit, text_equal(listing->tool, "jmh") ? "ops/" : "iter/sec"))
        results_add_rate_and_time(listing->reader, unit, value);
    else
        results_add(listing->reader, (struct metric){NULL, unit, direction_of(listing->tool)},
                    value);
}

/* A line of Go's is a row whose unit goes on with the other values, or a row "NAME - UNIT" for each
 * value, or both. The action moves the number that ends a name to "extra", whatever it means. */

/* Where " - UNIT" starts; else the name's end. */
static const char *go_name_end(const cJSON *row) {
    const char *name = name_of(row), *dash = strstr(name, " - ");
    return dash && text_equal(dash + strlen(" - "), unit_of(row)) ? dash : name + strlen(name);
}

static const char *go_printed_name(struct reader *reader, const cJSON *row) {
    const char *name = name_of(row), *extra = json_get_text(row, "extra");
    const char *number = extra && text_ends_with(extra, " procs") ? strrchr(extra, '\n') : NULL;
    return reader_format(reader, "%.*s%s%.*s", (int)(go_name_end(row) - name), name,
                         number ? "-" : "", number ? (int)strspn(number + 1, DIGITS) : 0,
                         number ? number + 1 : "");
}

static void read_go_row(struct listing *listing, const cJSON *row) {
    struct reader *reader = listing->reader;
    const char *name = go_printed_name(reader, row), *unit = unit_of(row);
    size_t length = go_names_read(reader, &listing->go_names, "", name).length;
    /* A number that the action has left in the name is no CPU count. */
    if (length >= (size_t)(go_name_end(row) - name_of(row)))
        name = reader_format(reader, "%.*s", (int)length, name);
    bool is_copy = *go_name_end(row) && listing->has_whole_line && text_equal(name, listing->last);
    select_benchmark(listing, name, true);
    const char *rest = strpbrk(unit, BLANKS);
    if (rest)
        unit = reader_format(reader, "%.*s", (int)(rest - unit), unit);
    struct metric metric = *go_name_end(row) ? go_metric(unit) : (struct metric){.unit = unit};
    if (!is_copy) {
        results_add(reader, metric, json_value(json_get(row, "value")));
        listing->has_whole_line = rest != NULL;
    }
    results_follow(reader, metric, listing->former);
    char *values = rest ? reader_allocated(reader, arena_text(reader->arena, rest)) : NULL;
    if (values)
        go_add_values(reader, values);
}

/* Google Benchmark's aggregates follow its repetitions, and speak only where those are left out. */

static void read_google_row(struct listing *listing, const cJSON *row, const cJSON *before) {
    struct reader *reader = listing->reader;
    const char *name = name_of(row), *aggregate = google_benchmark_aggregate(name);
    const char *stem = reader_format(reader, "%.*s", (int)google_benchmark_stem_length(name), name);
    const char *previous = name_of(before), *next = name_of(row->next);
    bool follows_own = google_benchmark_share_stem(previous, name);
    /* One that stands alone is a benchmark that is called so. */
    if (text_equal(name, previous) || text_equal(name, next) ||
        (!follows_own && (text_equal(next, stem) || !google_benchmark_share_stem(next, name))))
        aggregate = NULL;
    if (!aggregate) {
        select_benchmark(listing, name, text_equal(name, previous));
    } else if (text_equal(stem, listing->last) ||
               !(text_equal(aggregate, "_median") ||
                 (text_equal(aggregate, "_mean") &&
                  !text_equal(next, reader_format(reader, "%s_median", stem))))) {
        return;
    } else {
        select_benchmark(listing, stem, false);
    }
    struct metric time = {.unit = unit_of(row)};
    results_add(reader, time, json_value(json_get(row, "value")));
    results_follow(reader, time, listing->former);
}

static void read_rows(struct listing *listing, const cJSON *first) {
    struct reader *reader = listing->reader;
    bool is_go = text_equal(listing->tool, "go");
    for (const cJSON *row = first; is_go && row && reader->ok; row = row->next)
        go_names_note(reader, &listing->go_names, "", go_printed_name(reader, row));
    for (const cJSON *row = first; row && reader->ok; row = row->next) {
        json_require_text(reader, row, "name");
        if (!is_go && !text_equal(listing->tool, "googlecpp")) {
            read_plain_row(listing, row);
            continue;
        }
        count_row(listing, name_of(row));
        if (is_go)
            read_go_row(listing, row);
        else
            read_google_row(listing, row, row == first ? NULL : row->prev);
    }
    go_names_release(&listing->go_names);
    name_index_release(&listing->listed);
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

    const cJSON *benches = json_get(entry, "benches");
    read_rows(
        &(struct listing){.reader = reader, .suite = suite, .tool = json_get_text(entry, "tool")},
        benches ? benches->child : NULL);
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
