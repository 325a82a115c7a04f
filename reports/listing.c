#include "reports/render.h"

#include "core/base/csv_cell.h"
#include "core/base/json.h"
#include "reports/table.h"

void listing_add(struct listing *listing, const char *text) {
    struct error ignored;
    if (!strings_add(&listing->arena, &listing->cells, arena_text(&listing->arena, text), &ignored))
        listing->failed = true;
}

static void write_json(struct buffer *out, const struct listing *listing) {
    json_begin_document(out, REPORT_SCHEMA);
    json_begin_array(out, listing->name);
    for (size_t cell = 0; cell < listing->cells.count;) {
        json_begin_object(out, NULL);
        for (const char *const *column = listing->columns; *column; column++)
            json_text(out, *column, listing->cells.items[cell++]);
        json_end_object(out);
    }
    json_end_array(out);
    json_end_document(out);
}

static void write_csv(struct buffer *out, const struct listing *listing) {
    csv_header(out, listing->columns);
    for (size_t cell = 0; cell < listing->cells.count; csv_end_row(out))
        for (const char *const *column = listing->columns; *column; column++)
            csv_text(out, listing->cells.items[cell++]);
}

static void write_table(struct buffer *out, const struct listing *listing,
                        struct render_options options) {
    struct table table = {0};
    for (const char *const *column = listing->columns; *column; column++)
        table_column(&table, COLUMN_TEXT, *column);
    for (size_t cell = 0; cell < listing->cells.count;) {
        table_row(&table);
        for (const char *const *column = listing->columns; *column; column++)
            table_cell(&table, STYLE_PLAIN, listing->cells.items[cell++]);
    }
    if (options.format == FORMAT_MARKDOWN)
        table_write_markdown(out, &table);
    else
        table_write_text(out, &table, "", options.colour);
    table_release(&table);
}

bool listing_finish(struct buffer *out, struct listing *listing, struct render_options options,
                    struct error *err) {
    if (listing->failed)
        out->failed = true;
    else if (options.format == FORMAT_JSON)
        write_json(out, listing);
    else if (options.format == FORMAT_CSV)
        write_csv(out, listing);
    else
        write_table(out, listing, options);
    arena_release(&listing->arena);
    return buffer_check(out, err);
}
