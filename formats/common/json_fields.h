/* What the formats that are JSON share. */
#pragma once

#include "core/base/json.h"
#include "formats/common/results.h"

/* A number, also one written as a string; NAN for anything else. */
double json_value(const cJSON *json);
/* Adds each number of `list`, or `otherwise` when it has none. */
void results_add_list(struct reader *reader, struct metric metric, const cJSON *list,
                      const cJSON *otherwise);
/* A string that the entry must have; "" after refusing the file. */
const char *json_require_text(struct reader *reader, const cJSON *entry, const char *key);
/* Whether `list` is an array whose first entry has the key. */
bool json_entries_have(const cJSON *list, const char *key);
/* "NAME/key=value/key=value", in the order of the keys. `parameters` may be NULL. */
const char *json_add_parameters(struct reader *reader, const char *name, const cJSON *parameters);
/* What stands for samples that are not given. A verdict on a suite is about the average cost, which
 * a median would hide; an import is one run, which a neighbour may have disturbed. */
const cJSON *json_choose_average(const struct reader *reader, const cJSON *median,
                                 const cJSON *mean);
