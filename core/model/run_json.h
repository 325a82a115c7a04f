/* A run as JSON, without loss. */
#pragma once

#include "core/base/json.h"
#include "core/model/run.h"

/* `key` is as in core/base/json.h. */
void run_write_json(struct buffer *out, const char *key, const struct run *run);
/* Checks every field. */
bool run_read_json(struct arena *arena, const cJSON *json, struct run *run, struct error *err);

/* The parts that comparisons share. */
void commit_write_json(struct buffer *out, const char *key, const struct commit *commit);
bool commit_read_json(struct arena *arena, const cJSON *json, struct commit *commit,
                      struct error *err);
void testbed_write_json(struct buffer *out, const char *key, const struct testbed *testbed);
bool testbed_read_json(struct arena *arena, const cJSON *json, struct testbed *testbed,
                       struct error *err);
