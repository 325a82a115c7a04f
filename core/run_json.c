#include "core/run_json.h"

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

static void write_measurement(struct buffer *out, const struct measurement *measurement) {
    json_begin_object(out, NULL);
    json_text(out, "name", measurement->name);
    json_text(out, "metric", measurement->metric);
    json_text(out, "unit", measurement->unit);
    if (measurement->higher_is_better)
        json_bool(out, "higher_is_better", true);
    write_known_number(out, "cold", measurement->cold);
    write_known_number(out, "items", measurement->items);
    write_known_text(out, "library", measurement->library);
    write_known_text(out, "input", measurement->input);
    write_known_text(out, "failure", measurement->failure);
    write_known_number(out, "reference_ratio", measurement->reference_ratio);
    json_begin_array(out, "samples");
    for (size_t i = 0; i < measurement->sample_count; i++)
        json_number(out, NULL, measurement->samples[i]);
    json_end_array(out);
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
    json_begin_array(out, "measurements");
    for (size_t i = 0; i < run->measurements.count; i++)
        write_measurement(out, &run->measurements.items[i]);
    json_end_array(out);
    json_end_object(out);
}

/* Reading. The first mistake is kept, so a function reads all its fields and checks once. */

struct fields {
    struct arena *arena;
    const cJSON *object;
    struct error *err;
    bool ok;
};

static void reject(struct fields *fields, const char *key, const char *expected) {
    if (fields->ok)
        fields->ok = fail(fields->err, "'%s' must be %s", key, expected);
}

static void *allocated(struct fields *fields, void *memory) {
    if (!memory && fields->ok)
        fields->ok = fail_memory(fields->err);
    return memory;
}

static struct fields fields_of(struct arena *arena, const cJSON *object, const char *name,
                               struct error *err) {
    struct fields fields = {arena, object, err, true};
    if (!cJSON_IsObject(object))
        reject(&fields, name, "an object");
    return fields;
}

/* NULL when the field is absent, null or of the wrong type. */
static const cJSON *read_field(struct fields *fields, const char *key,
                               cJSON_bool (*has_type)(const cJSON *), const char *expected) {
    const cJSON *value = fields->ok ? json_get(fields->object, key) : NULL;
    if (!value || cJSON_IsNull(value))
        return NULL;
    if (has_type(value))
        return value;
    reject(fields, key, expected);
    return NULL;
}

static const char *read_text(struct fields *fields, const char *key) {
    const cJSON *value = read_field(fields, key, cJSON_IsString, "a string");
    return value ? allocated(fields, arena_text(fields->arena, value->valuestring)) : NULL;
}

static const char *read_name(struct fields *fields, const char *key) {
    const char *text = read_text(fields, key);
    if (!text || !*text)
        reject(fields, key, "a string that is not empty");
    return text;
}

static const char *read_sha(struct fields *fields, const char *key) {
    const char *sha = read_text(fields, key);
    if (sha && !sha_is_valid(sha))
        reject(fields, key, "a full commit SHA");
    return sha;
}

static bool read_bool(struct fields *fields, const char *key) {
    return cJSON_IsTrue(read_field(fields, key, cJSON_IsBool, "true or false"));
}

static cJSON_bool is_finite_number(const cJSON *value) {
    return cJSON_IsNumber(value) && isfinite(value->valuedouble);
}

static double read_number(struct fields *fields, const char *key) {
    const cJSON *value = read_field(fields, key, is_finite_number, "a finite number");
    return value ? value->valuedouble : 0;
}

static int64_t read_whole(struct fields *fields, const char *key, double least, double most) {
    double number = read_number(fields, key);
    if (number >= least && number <= most && number == floor(number))
        return (int64_t)number;
    reject(fields, key, "a whole number in its range");
    return 0;
}

static struct strings read_strings(struct fields *fields, const char *key) {
    struct strings list = {0};
    const cJSON *array = read_field(fields, key, cJSON_IsArray, "a list of strings");
    const cJSON *item;
    cJSON_ArrayForEach (item, array) {
        if (!cJSON_IsString(item))
            reject(fields, key, "a list of strings");
        fields->ok =
            fields->ok && strings_add(fields->arena, &list,
                                      arena_text(fields->arena, item->valuestring), fields->err);
    }
    return list;
}

bool commit_read_json(struct arena *arena, const cJSON *json, struct commit *commit,
                      struct error *err) {
    struct fields fields = fields_of(arena, json, "commit", err);
    commit->sha = read_sha(&fields, "sha");
    commit->parents = read_strings(&fields, "parents");
    commit->subject = read_text(&fields, "subject");
    commit->date = read_whole(&fields, "date", -LARGEST_EXACT, LARGEST_EXACT);
    commit->tags = read_strings(&fields, "tags");
    for (size_t i = 0; i < commit->parents.count; i++)
        if (!sha_is_valid(commit->parents.items[i]))
            reject(&fields, "parents", "a list of full commit SHAs");
    return fields.ok;
}

bool testbed_read_json(struct arena *arena, const cJSON *json, struct testbed *testbed,
                       struct error *err) {
    struct fields fields = fields_of(arena, json, "testbed", err);
    testbed->cpu = read_text(&fields, "cpu");
    testbed->cores = (unsigned)read_whole(&fields, "cores", 0, UINT_MAX);
    testbed->memory_bytes = (uint64_t)read_whole(&fields, "memory_bytes", 0, LARGEST_EXACT);
    testbed->kernel = read_text(&fields, "kernel");
    testbed->governor = read_text(&fields, "governor");
    testbed->compiler = read_text(&fields, "compiler");
    testbed->flags = read_text(&fields, "flags");
    testbed->pinned = read_bool(&fields, "pinned");
    testbed->pinned_cpu = (int)read_whole(&fields, "pinned_cpu", INT_MIN, INT_MAX);
    testbed->niceness = (int)read_whole(&fields, "niceness", INT_MIN, INT_MAX);
    return fields.ok;
}

static void read_samples(struct fields *fields, struct measurement *measurement) {
    const char *expected = "a list of finite numbers";
    const cJSON *samples = read_field(fields, "samples", cJSON_IsArray, expected);
    const cJSON *sample;
    cJSON_ArrayForEach (sample, samples) {
        if (!is_finite_number(sample))
            reject(fields, "samples", expected);
        fields->ok = fields->ok && measurement_add_sample(fields->arena, measurement,
                                                          sample->valuedouble, fields->err);
    }
}

static bool read_measurement(struct arena *arena, const cJSON *json,
                             struct measurement *measurement, struct error *err) {
    struct fields fields = fields_of(arena, json, "measurement", err);
    measurement->name = read_name(&fields, "name");
    measurement->metric = read_name(&fields, "metric");
    measurement->unit = read_text(&fields, "unit");
    if (!measurement->unit)
        reject(&fields, "unit", "a string");
    measurement->higher_is_better = read_bool(&fields, "higher_is_better");
    measurement->cold = read_number(&fields, "cold");
    measurement->items = read_number(&fields, "items");
    measurement->library = read_text(&fields, "library");
    measurement->input = read_text(&fields, "input");
    measurement->failure = read_text(&fields, "failure");
    measurement->reference_ratio = read_number(&fields, "reference_ratio");
    if (measurement->reference_ratio < 0)
        reject(&fields, "reference_ratio", "a positive number");
    read_samples(&fields, measurement);
    return fields.ok;
}

static bool read_measurements(struct arena *arena, const cJSON *json, struct measurements *list,
                              struct error *err) {
    if (!cJSON_IsArray(json))
        return fail(err, "'measurements' must be a list");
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
    const char *name = read_text(fields, "line");
    for (enum run_line line = LINE_MAIN; name && line <= LINE_SIDE; line++)
        if (strcmp(name, LINE_NAMES[line]) == 0)
            return line;
    if (name)
        reject(fields, "line", "\"main\" or \"side\"");
    return LINE_UNKNOWN;
}

bool run_read_json(struct arena *arena, const cJSON *json, struct run *run, struct error *err) {
    *run = (struct run){0};
    struct fields fields = fields_of(arena, json, "run", err);
    double schema = read_number(&fields, "schema");
    if (schema > RUN_SCHEMA)
        return fail(err, "run has schema %g, from a newer wick: upgrade to read it", schema);
    if (schema != RUN_SCHEMA)
        reject(&fields, "schema", "1");
    if (!digest_parse(read_text(&fields, "id"), &run->id))
        reject(&fields, "id", "32 hexadecimal digits");
    run->measured_at = read_whole(&fields, "measured_at", -LARGEST_EXACT, LARGEST_EXACT);
    run->source = read_text(&fields, "source");
    run->line = read_line(&fields);
    run->reference = read_sha(&fields, "reference");
    if (!fields.ok || !commit_read_json(arena, json_get(json, "commit"), &run->commit, err))
        return false;
    if (!run->commit.sha)
        return fail(err, "'sha' must be a full commit SHA");
    return testbed_read_json(arena, json_get(json, "testbed"), &run->testbed, err) &&
           read_measurements(arena, json_get(json, "measurements"), &run->measurements, err);
}
