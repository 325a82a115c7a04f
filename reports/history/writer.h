/* One format of a history. Series pass through one at a time, so a writer keeps no pointer into
 * them. */
#pragma once

#include "core/model/failure.h"
#include "core/model/history.h"
#include "reports/render.h"
#include "reports/table.h"

struct history_page {
    struct buffer *out;
    const struct history *history;
    const struct failures *failures;
    struct render_options options;
    bool single; /* only one series was asked for */
    size_t series_count;
    /* For people: what is gathered until the end. */
    struct table trends;
    struct table changes;
    struct table drifts;
    struct table points;
};

struct history_writer {
    void (*begin)(struct history_page *page);
    void (*add)(struct history_page *page, const struct series *series);
    void (*end)(struct history_page *page); /* may be NULL */
};

extern const struct history_writer history_tables_writer; /* text and Markdown */
extern const struct history_writer history_json_writer;
extern const struct history_writer history_csv_writer;
