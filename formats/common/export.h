/* Results in the forms that formats/wick.c and formats/csv.c read back. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/run.h"

/* The JSON is {"schema", "runs": [as in core/model/run_json.h], "comparisons":
 * [comparison_json.h]}. */
enum { EXPORT_SCHEMA = 1 };

void export_csv_header(struct buffer *out);
/* One row for each sample, and one for each failure. */
void export_csv_run(struct buffer *out, const struct run *run);
