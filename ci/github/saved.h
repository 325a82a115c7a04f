/* A saved report: what one job hands to another, be it a shard's part for the merge or a fork's
 * result for posting. Its file is the comparison's JSON with one more key, "github". */
#pragma once

#include "core/base/json.h"
#include "core/model/comparison.h"

#define SAVED_REPORT_FILE "report.json"

enum { LONGEST_NAME = 64, MOST_SHARDS = 256 };

struct report {
    struct comparison comparison;
    const char *name;   /* of the configuration; "" for the usual one */
    const char *config; /* --config and --filter, for the command that reproduces it; may be NULL */
    const char *filter;
    const char *folder; /* of the project, for the same; NULL for the root */
    unsigned pull;      /* the pull request's number, or 0; it is not saved */
    const char *label;  /* the accepting one, for a pull request; else NULL */
    unsigned shard;     /* from 1; 0 for a whole report */
    unsigned shard_count;
    bool strict;
    bool no_comment;
    bool no_baseline;   /* the head was measured alone */
    bool is_untouched;  /* the change does not reach the project, so nothing was measured */
    bool label_limited; /* the label was held to the slowdowns that it was added for */
    bool label_added;   /* this job is the one that adding the label started */
};

/* Whether the accepting label was on the pull request when it was judged. */
static inline bool report_had_label(const struct report *report) {
    return report->label_limited || report->label_added;
}

/* Letters, digits, '.', '_' and '-', so that it is safe in a marker, a status and an artifact. */
bool report_name_is_valid(const char *name);

/* Reads and checks everything but the comparison. Without the key, it is a plain whole report. */
bool report_read_details(struct arena *arena, const cJSON *document, struct report *report,
                         struct error *err);
bool report_load(struct arena *arena, const char *path, struct report *report, struct error *err);

/* Appends the report in Markdown, in at most `limit` bytes (0: any). `link` may be NULL. */
bool report_write_markdown(struct buffer *out, const struct report *report, const char *link,
                           size_t limit, struct error *err);
/* Writes report.json, report.md and report.html. The URLs may be NULL. */
bool report_save(const struct report *report, const char *directory, const char *repository_url,
                 const char *run_url, struct error *err);
