/* Runs and comparisons as JSON, without loss: exports, saved reports and stored rows. */
#pragma once

#include "core/base/json.h"
#include "core/model/comparison.h"

/* Everything but base_run and head_run. `key` is as in core/base/json.h. */
void comparison_write_json(struct buffer *out, const char *key,
                           const struct comparison *comparison);
/* Checks every field, since a saved report may come from a fork. */
bool comparison_read_json(struct arena *arena, const cJSON *json, struct comparison *comparison,
                          struct error *err);
/* Reads a saved report; errors name the file. Also gives the parsed file, which the caller deletes
 * even after a failure. */
bool comparison_read_document(struct arena *arena, const char *path, struct comparison *comparison,
                              cJSON **document, struct error *err);

/* The field "pull", if there is one. */
void pull_write_json(struct buffer *out, const struct pull_request *pull);
/* One entry of "benchmarks". */
void row_write_json(struct buffer *out, const struct row *row);
/* Adds "value", "low", "open", "close", "high", "mean" and "samples" to the open object. */
void summary_write_json(struct buffer *out, const struct summary *summary);
/* Adds what is known of "bytes" and "items" and, where `value` is a time, their rates. */
void work_write_json(struct buffer *out, struct work work, const char *metric, double value);

/* A run as JSON, without loss.
 * `key` is as in core/base/json.h. */
void run_write_json(struct buffer *out, const char *key, const struct run *run);
/* Checks every field. */
bool run_read_json(struct arena *arena, const cJSON *json, struct run *run, struct error *err);

/* The parts that comparisons share. */
/* "higher_is_better" is null where that is not known. */
void direction_write_json(struct buffer *out, bool higher_is_better, bool lacks_direction);
bool json_lacks_direction(const cJSON *json);
void commit_write_json(struct buffer *out, const char *key, const struct commit *commit);
bool commit_read_json(struct arena *arena, const cJSON *json, struct commit *commit,
                      struct error *err);
void testbed_write_json(struct buffer *out, const char *key, const struct testbed *testbed);
bool testbed_read_json(struct arena *arena, const cJSON *json, struct testbed *testbed,
                       struct error *err);
