#include "core/model/json.h"

#include "core/base/fields.h"
#include "core/model/policy.h"
#include "core/model/run.h"

#include <limits.h>
#include <math.h>
#include <string.h>

enum { RUN_SCHEMA = 1 };

static const char *const LINE_NAMES[] = {[LINE_MAIN] = "main", [LINE_SIDE] = "side"};

/* The largest whole number that a JSON reader is sure to keep exactly. */
#define LARGEST_EXACT 9007199254740992.0

/* Writing. What is not known is left out, and reads back as zero or NULL. */

static void write_known_text(struct buffer *out, const char *key, const char *text) {
    if (text)
        json_text(out, key, text);
}

static void write_known_number(struct buffer *out, const char *key, double number) {
    if (number != 0)
        json_number(out, key, number);
}

void commit_write_json(struct buffer *out, const char *key, const struct commit *commit) {
    json_begin_object(out, key);
    json_text(out, "sha", commit->sha);
    json_strings(out, "parents", &commit->parents);
    write_known_text(out, "subject", commit->subject);
    write_known_number(out, "date", (double)commit->date);
    json_strings(out, "tags", &commit->tags);
    json_end_object(out);
}

void testbed_write_json(struct buffer *out, const char *key, const struct testbed *testbed) {
    json_begin_object(out, key);
    write_known_text(out, "cpu", testbed->cpu);
    write_known_number(out, "cores", testbed->cores);
    write_known_number(out, "memory_bytes", (double)testbed->memory_bytes);
    write_known_text(out, "kernel", testbed->kernel);
    write_known_text(out, "governor", testbed->governor);
    write_known_text(out, "compiler", testbed->compiler);
    write_known_text(out, "flags", testbed->flags);
    json_bool(out, "pinned", testbed->pinned);
    write_known_number(out, "pinned_cpu", testbed->pinned_cpu);
    write_known_number(out, "niceness", testbed->niceness);
    json_end_object(out);
}

static void write_numbers(struct buffer *out, const char *key, const double *numbers,
                          size_t count) {
    json_begin_array(out, key);
    for (size_t i = 0; i < count; i++)
        json_number(out, NULL, numbers[i]);
    json_end_array(out);
}

static void write_rounds(struct buffer *out, const char *key, struct rounds rounds) {
    if (rounds.count)
        write_numbers(out, key, rounds.averages, rounds.count);
}

void direction_write_json(struct buffer *out, bool higher_is_better, bool lacks_direction) {
    if (lacks_direction)
        json_raw(out, "higher_is_better", "null");
    else
        json_bool(out, "higher_is_better", higher_is_better);
}

bool json_lacks_direction(const cJSON *json) {
    return cJSON_IsNull(json_get(json, "higher_is_better"));
}

static void write_measurement(struct buffer *out, const struct measurement *measurement) {
    json_begin_object(out, NULL);
    json_text(out, "name", measurement->name);
    write_known_text(out, "former_name", measurement->former_name);
    json_text(out, "metric", measurement->metric);
    json_text(out, "unit", measurement->unit);
    if (measurement->higher_is_better || measurement->lacks_direction)
        direction_write_json(out, measurement->higher_is_better, measurement->lacks_direction);
    write_known_number(out, "cold", measurement->cold);
    write_known_number(out, "items", measurement->items);
    write_known_number(out, "bytes", measurement->bytes);
    write_known_text(out, "label", measurement->label);
    write_known_text(out, "library", measurement->library);
    write_known_text(out, "input", measurement->input);
    write_known_text(out, "failure", measurement->failure);
    if (measurement->was_skipped)
        json_bool(out, "skipped", true);
    write_known_number(out, "reference_ratio", measurement->reference_ratio);
    write_known_number(out, "placement", measurement->placement);
    write_rounds(out, "rounds", measurement->rounds);
    write_rounds(out, "reference_rounds", measurement->reference_rounds);
    write_known_number(out, "heat", measurement->heat);
    write_rounds(out, "heat_rounds", measurement->heat_rounds);
    write_numbers(out, "samples", measurement->samples, measurement->sample_count);
    json_end_object(out);
}

void run_write_json(struct buffer *out, const char *key, const struct run *run) {
    json_begin_object(out, key);
    json_number(out, "schema", RUN_SCHEMA);
    json_text(out, "id", run->id.hex);
    commit_write_json(out, "commit", &run->commit);
    write_known_number(out, "measured_at", (double)run->measured_at);
    write_known_text(out, "source", run->source);
    write_known_text(out, "line", LINE_NAMES[run->line]);
    testbed_write_json(out, "testbed", &run->testbed);
    write_known_text(out, "reference", run->reference);
    write_known_text(out, "partner", run->partner.hex[0] ? run->partner.hex : NULL);
    write_known_number(out, "block_rate", run->block_rate);
    json_begin_array(out, "measurements");
    for (size_t i = 0; i < run->measurements.count; i++)
        write_measurement(out, &run->measurements.items[i]);
    json_end_array(out);
    json_end_object(out);
}

/* Reading. */

static const char *read_name(struct fields *fields, const char *key) {
    const char *text = fields_required_text(fields, key);
    if (text && !*text)
        fields_reject(fields, key, "a name");
    return text;
}

bool commit_read_json(struct arena *arena, const cJSON *json, struct commit *commit,
                      struct error *err) {
    struct fields fields = fields_of(arena, json, "commit", err);
    commit->sha = fields_sha(&fields, "sha");
    commit->parents = fields_strings(&fields, "parents");
    commit->subject = fields_text(&fields, "subject");
    commit->date = fields_whole(&fields, "date", -LARGEST_EXACT, LARGEST_EXACT);
    commit->tags = fields_strings(&fields, "tags");
    for (size_t i = 0; i < commit->parents.count; i++)
        if (!sha_is_valid(commit->parents.items[i]))
            fields_reject(&fields, "parents", "a list of full commit SHAs");
    return fields.ok;
}

bool testbed_read_json(struct arena *arena, const cJSON *json, struct testbed *testbed,
                       struct error *err) {
    struct fields fields = fields_of(arena, json, "testbed", err);
    testbed->cpu = fields_text(&fields, "cpu");
    testbed->cores = (unsigned)fields_whole(&fields, "cores", 0, UINT_MAX);
    testbed->memory_bytes = (uint64_t)fields_whole(&fields, "memory_bytes", 0, LARGEST_EXACT);
    testbed->kernel = fields_text(&fields, "kernel");
    testbed->governor = fields_text(&fields, "governor");
    testbed->compiler = fields_text(&fields, "compiler");
    testbed->flags = fields_text(&fields, "flags");
    testbed->pinned = fields_bool(&fields, "pinned", false);
    testbed->pinned_cpu = (int)fields_whole(&fields, "pinned_cpu", INT_MIN, INT_MAX);
    testbed->niceness = (int)fields_whole(&fields, "niceness", INT_MIN, INT_MAX);
    return fields.ok;
}

static void read_numbers(struct fields *fields, const char *key, double **numbers, size_t *count) {
    const cJSON *list = fields_list(fields, key);
    const cJSON *item;
    cJSON_ArrayForEach (item, list) {
        double number = fields_item(fields, key, item, NAN);
        if (isnan(number))
            fields_reject(fields, key, "a list of finite numbers");
        if (!fields->ok)
            return;
        double *slot = ARENA_APPEND(fields->arena, *numbers, *count);
        if (slot)
            *slot = number;
        else
            fields->ok = fail_memory(fields->err);
    }
}

static bool read_measurement(struct arena *arena, const cJSON *json,
                             struct measurement *measurement, struct error *err) {
    struct fields fields = fields_of(arena, json, "measurement", err);
    measurement->name = read_name(&fields, "name");
    measurement->former_name = fields_text(&fields, "former_name");
    measurement->metric = read_name(&fields, "metric");
    measurement->unit = fields_required_text(&fields, "unit");
    measurement->higher_is_better = fields_bool(&fields, "higher_is_better", false);
    measurement->lacks_direction = json_lacks_direction(json);
    measurement->cold = fields_number(&fields, "cold", 0);
    measurement->items = fields_number(&fields, "items", 0);
    measurement->bytes = fields_number(&fields, "bytes", 0);
    measurement->label = fields_text(&fields, "label");
    measurement->library = fields_text(&fields, "library");
    measurement->input = fields_text(&fields, "input");
    measurement->failure = fields_text(&fields, "failure");
    measurement->was_skipped = fields_bool(&fields, "skipped", false);
    measurement->reference_ratio = fields_number(&fields, "reference_ratio", 0);
    if (measurement->reference_ratio < 0)
        fields_reject(&fields, "reference_ratio", "a positive number");
    measurement->placement =
        (enum placement)fields_whole(&fields, "placement", 0, PLACEMENT_OPAQUE);
    struct rounds *own = &measurement->rounds, *reference = &measurement->reference_rounds;
    read_numbers(&fields, "rounds", &own->averages, &own->count);
    read_numbers(&fields, "reference_rounds", &reference->averages, &reference->count);
    measurement->heat = (uint32_t)fields_whole(&fields, "heat", 0, UINT32_MAX);
    read_numbers(&fields, "heat_rounds", &measurement->heat_rounds.averages,
                 &measurement->heat_rounds.count);
    read_numbers(&fields, "samples", &measurement->samples, &measurement->sample_count);
    return fields.ok;
}

static bool read_measurements(struct arena *arena, const cJSON *json, struct measurements *list,
                              struct error *err) {
    if (!cJSON_IsArray(json))
        return fail(err, "'measurements' is not a list");
    const cJSON *item;
    cJSON_ArrayForEach (item, json) {
        struct measurement *measurement = ARENA_APPEND(arena, list->items, list->count);
        if (!measurement)
            return fail_memory(err);
        if (!read_measurement(arena, item, measurement, err))
            return fail_within(err, "measurement %zu", list->count);
    }
    return true;
}

static enum run_line read_line(struct fields *fields) {
    const char *name = fields_text(fields, "line");
    for (enum run_line line = LINE_MAIN; name && line <= LINE_SIDE; line++)
        if (strcmp(name, LINE_NAMES[line]) == 0)
            return line;
    if (name)
        fields_reject(fields, "line", "\"main\" or \"side\"");
    return LINE_UNKNOWN;
}

bool run_read_json(struct arena *arena, const cJSON *json, struct run *run, struct error *err) {
    *run = (struct run){0};
    struct fields fields = fields_of(arena, json, "run", err);
    double schema = fields_number(&fields, "schema", 0);
    if (schema > RUN_SCHEMA)
        return fail(err, "run has schema %g, from a newer wick: upgrade to read it", schema);
    if (schema != RUN_SCHEMA)
        fields_reject(&fields, "schema", "1");
    if (!digest_parse(fields_text(&fields, "id"), &run->id))
        fields_reject(&fields, "id", "32 hexadecimal digits");
    run->measured_at = fields_whole(&fields, "measured_at", -LARGEST_EXACT, LARGEST_EXACT);
    run->source = fields_text(&fields, "source");
    run->line = read_line(&fields);
    run->reference = fields_sha(&fields, "reference");
    if (fields_have(&fields, "partner") &&
        !digest_parse(fields_text(&fields, "partner"), &run->partner))
        fields_reject(&fields, "partner", "32 hexadecimal digits");
    run->block_rate = fields_between(&fields, "block_rate", 0, 1);
    if (!fields.ok || !commit_read_json(arena, json_get(json, "commit"), &run->commit, err))
        return false;
    if (!run->commit.sha)
        return fail(err, "'sha' is missing");
    return testbed_read_json(arena, json_get(json, "testbed"), &run->testbed, err) &&
           read_measurements(arena, json_get(json, "measurements"), &run->measurements, err);
}

bool run_identify(struct run *run, struct error *err) {
    /* What else is known of the commit depends on the clone. */
    struct run contents = *run;
    contents.id = (struct digest){0};
    contents.commit = (struct commit){.sha = run->commit.sha};
    struct buffer json = {0};
    run_write_json(&json, NULL, &contents);
    bool ok = buffer_check(&json, err);
    run->id = hash_bytes(json.data, json.size);
    buffer_release(&json);
    return ok;
}

bool run_filter(struct run *run, const char *filter, struct error *err) {
    struct measurements *list = &run->measurements;
    size_t count = list->count;
    list->count = 0;
    for (size_t i = 0; i < count; i++)
        if (measurement_matches(filter, &list->items[i]))
            list->items[list->count++] = list->items[i];
    return list->count == count || !run->id.hex[0] || run_identify(run, err);
}
