/* iai-callgrind, now called Gungraun: its console, or the summaries of --output-format=json. Both
 * put the counts of the last run beside the new ones. A name is "FILE::GROUP::FUNCTION ID". */
#include "formats/common/cargo.h"
#include "formats/common/importer.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *key;
    const char *labels;
    const char *metric;
} events[] = {
    {"Ir", "Instructions", METRIC_INSTRUCTIONS},
    {"L1hits", "L1 Hits|L1 Accesses", "l1" METRIC_HITS_SUFFIX},
    {"LLhits", "LL Hits|L2 Hits|L2 Accesses", "ll" METRIC_HITS_SUFFIX},
    {"RamHits", "RAM Hits|RAM Accesses", "ram" METRIC_HITS_SUFFIX},
    {"TotalRW", "Total read+write", "total" METRIC_HITS_SUFFIX},
    {"EstimatedCycles", "Estimated Cycles", "estimated_cycles"},
};

static void add_count(struct reader *reader, size_t event, double count) {
    results_add(reader, (struct metric){events[event].metric, UNIT_COUNT, DIRECTION_LOWER}, count);
}

/* Each version of the summary wraps the new count in another way. */
static double new_count(const cJSON *event) {
    const cJSON *metrics = json_get(event, "metrics");
    const cJSON *count = cJSON_GetArrayItem(json_get(metrics, "Both"), 0);
    if (!count)
        count = metrics ? json_get(metrics, "Left") : json_get(event, "new");
    return json_value(cJSON_IsObject(count) ? count->child : count);
}

static const cJSON *find_events(const cJSON *document) {
    const cJSON *profiles = json_get(document, "profiles"), *profile;
    cJSON_ArrayForEach (profile, profiles) {
        const cJSON *total = json_get(json_get(json_get(profile, "summaries"), "total"), "summary");
        if (total && json_get(total->child, "Ir"))
            return total->child;
    }
    const cJSON *callgrind = json_get(document, "callgrind_summary");
    const cJSON *run = json_get(callgrind, "callgrind_run");
    return run ? json_get(json_get(run, "total"), "summary")
               : json_get(cJSON_GetArrayItem(json_get(callgrind, "summaries"), 0), "events");
}

static void read_summary(struct reader *reader, const cJSON *summary) {
    const char *name = json_require_text(reader, summary, "module_path");
    const cJSON *counts = find_events(summary);
    if (json_get_text(summary, "id"))
        name = reader_format(reader, "%s %s", name, json_get_text(summary, "id"));
    if (!counts) {
        reader_warn(reader, "'%s' is left out: it has no counts of Callgrind or Cachegrind", name);
        return;
    }
    results_select(reader, (struct benchmark_name){.name = name});
    for (size_t i = 0; i < COUNT_OF(events); i++)
        if (json_get(counts, events[i].key))
            add_count(reader, i, new_count(json_get(counts, events[i].key)));
}

/* `jq --slurp` makes one array of the summaries. */
static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *summary;
    if (cJSON_IsObject(document))
        read_summary(reader, document);
    else
        cJSON_ArrayForEach (summary, document)
            read_summary(reader, summary);
}

static bool recognises_json(const cJSON *document) {
    const cJSON *first = cJSON_IsArray(document) ? document->child : document;
    return json_get(first, "module_path") && json_get(first, "benchmark_exe");
}

const struct importer iai_callgrind_json_importer = {
    .name = "iai-callgrind",
    .recognises_json = recognises_json,
    .read_json = read_json,
};

/* file::group::function id:ARGUMENTS
 *   Instructions:                2805|1734            (+61.7647%) [+1.61765x] */

struct state {
    const char *title; /* of the benchmark that has started */
    bool has_counts;
    bool is_aside; /* in the counts of one thread, or in a comparison with another benchmark */
};

/* COUNT_OF(events) unless the line is one of them, with its count. */
static size_t parse_count(const char *line, double *count) {
    const char *label = line + strspn(line, BLANKS), *colon = strchr(label, ':');
    size_t event = 0;
    if (label == line || !colon)
        return COUNT_OF(events);
    while (event < COUNT_OF(events) &&
           !text_is_among(label, (size_t)(colon - label), events[event].labels))
        event++;
    const char *number = colon + 1 + strspn(colon + 1, BLANKS);
    *count = strtod(number, NULL);
    return strspn(number, DIGITS) ? event : COUNT_OF(events);
}

static bool is_title(const char *line) {
    const char *colons = strstr(line, "::");
    return colons && colons > line && colons < line + strcspn(line, BLANKS);
}

/* The id is followed by the arguments, as far as they fit. */
static const char *name_of(struct reader *reader, const char *title) {
    size_t length = strcspn(title, " ");
    size_t id = title[length] ? strcspn(title + length + 1, ": (") : 0;
    return reader_format(reader, "%.*s", (int)(length + (id ? id + 1 : 0)), title);
}

static void read_count(struct reader *reader, struct state *state, size_t event, double count) {
    if (!state->title) {
        reader_warn_unplaced(reader);
        return;
    }
    if (!state->has_counts)
        results_select_new(reader, (struct benchmark_name){.name = state->title});
    state->has_counts = true;
    add_count(reader, event, count);
}

static void read_line(struct reader *reader, struct state *state, char *line) {
    double count;
    size_t event = parse_count(line, &count);
    const char *text = line + strspn(line, BLANKS);
    if (event < COUNT_OF(events)) {
        if (reader->line_is_cut && !strpbrk(line, "|("))
            reader_warn_cut_off(reader);
        else if (!state->is_aside)
            read_count(reader, state, event, count);
    } else if (is_title(line)) {
        *state = (struct state){.title = name_of(reader, line)};
    } else if (text_starts_with(text, "## ") || text_starts_with(text, "Comparison with ")) {
        state->is_aside = !text_starts_with(text, "## Total");
    } else if (text_starts_with(text, "=======")) {
        state->is_aside = state->has_counts;
    } else if (state->title && !state->has_counts &&
               (strstr(text, " panicked at ") || strstr(text, "Error running "))) {
        results_select(reader, (struct benchmark_name){.name = state->title});
        results_fail(reader, text_trim(line));
    }
}

static void read_text(struct reader *reader) {
    struct state state = {0};
    struct cargo cargo = {0};
    for (char *line; (line = reader_next_line(reader));)
        if (!cargo_read_line(reader, &cargo, line + strspn(line, BLANKS)))
            read_line(reader, &state, line);
    name_index_release(&cargo.seen);
}

static bool recognises_line(char *line) {
    double count;
    return parse_count(line, &count) == 0 && strpbrk(line, "|(");
}

const struct importer iai_callgrind_text_importer = {
    .name = "iai-callgrind",
    .recognises_line = recognises_line,
    .read_text = read_text,
};
