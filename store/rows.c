#include "store/sql.h"

#include "core/base/text.h"

#include <stdio.h>

/* For a column that the schema declares NOT NULL, which a damaged file need not honour. */
static bool read_required(sqlite3_stmt *row, int column, struct arena *arena, const char **text,
                          struct error *err) {
    return sql_column_text(row, column, arena, text, err) &&
           (*text || fail(err, "the database is damaged (a row has no '%s'): " DAMAGE_ADVICE,
                          sqlite3_column_name(row, column)));
}

static bool read_lines(sqlite3_stmt *row, int column, struct arena *arena, struct strings *list,
                       struct error *err) {
    *list = (struct strings){0};
    const char *text;
    if (!read_required(row, column, arena, &text, err))
        return false;
    char *cursor = (char *)text;
    for (char *line; (line = text_next_line(&cursor));)
        if (*line && !strings_add(arena, list, line, err))
            return false;
    return true;
}

bool row_read_run(sqlite3_stmt *row, int first, struct arena *arena, struct run *run,
                  struct error *err) {
    const char *id = (const char *)sqlite3_column_text(row, first);
    snprintf(run->id.hex, sizeof run->id.hex, "%s", id ? id : "");
    run->commit.date = sqlite3_column_int64(row, first + 4);
    run->measured_at = sqlite3_column_int64(row, first + 6);
    int line = sqlite3_column_int(row, first + 9);
    run->line = line == LINE_MAIN || line == LINE_SIDE ? (enum run_line)line : LINE_UNKNOWN;
    const char *partner = (const char *)sqlite3_column_text(row, first + 10);
    snprintf(run->partner.hex, sizeof run->partner.hex, "%s", partner ? partner : "");
    run->block_rate = sqlite3_column_double(row, first + 11);
    return read_required(row, first + 1, arena, &run->commit.sha, err) &&
           read_lines(row, first + 2, arena, &run->commit.parents, err) &&
           sql_column_text(row, first + 3, arena, &run->commit.subject, err) &&
           read_lines(row, first + 5, arena, &run->commit.tags, err) &&
           sql_column_text(row, first + 7, arena, &run->source, err) &&
           sql_column_text(row, first + 8, arena, &run->reference, err);
}

bool row_read_testbed(sqlite3_stmt *row, int first, struct arena *arena, struct testbed *testbed,
                      struct error *err) {
    testbed->cores = (unsigned)sqlite3_column_int64(row, first + 1);
    testbed->memory_bytes = (uint64_t)sqlite3_column_int64(row, first + 2);
    testbed->pinned = sqlite3_column_int(row, first + 7);
    testbed->pinned_cpu = sqlite3_column_int(row, first + 8);
    testbed->niceness = sqlite3_column_int(row, first + 9);
    return sql_column_text(row, first, arena, &testbed->cpu, err) &&
           sql_column_text(row, first + 3, arena, &testbed->kernel, err) &&
           sql_column_text(row, first + 4, arena, &testbed->governor, err) &&
           sql_column_text(row, first + 5, arena, &testbed->compiler, err) &&
           sql_column_text(row, first + 6, arena, &testbed->flags, err);
}

bool row_read_benchmark(sqlite3_stmt *row, int first, struct arena *arena,
                        struct measurement *measurement, struct error *err) {
    measurement->higher_is_better = sqlite3_column_int(row, first + 3);
    measurement->items = sqlite3_column_double(row, first + 4);
    measurement->lacks_direction = sqlite3_column_int(row, first + 7);
    measurement->bytes = sqlite3_column_double(row, first + 8);
    return read_required(row, first, arena, &measurement->name, err) &&
           read_required(row, first + 1, arena, &measurement->metric, err) &&
           read_required(row, first + 2, arena, &measurement->unit, err) &&
           sql_column_text(row, first + 5, arena, &measurement->library, err) &&
           sql_column_text(row, first + 6, arena, &measurement->input, err) &&
           sql_column_text(row, first + 9, arena, &measurement->label, err) &&
           sql_column_text(row, first + 10, arena, &measurement->former_name, err);
}

bool row_read_comparison(sqlite3_stmt *row, int first, struct arena *arena,
                         struct comparison_entry *entry, struct error *err) {
    entry->head_is_dirty = sqlite3_column_int(row, first + 4);
    entry->measured_at = sqlite3_column_int64(row, first + 5);
    const char *outcome = (const char *)sqlite3_column_text(row, first + 6);
    if (!outcome || !outcome_parse(outcome, &entry->outcome))
        return fail(err, "the database is damaged (a comparison has no outcome): " DAMAGE_ADVICE);
    if (sqlite3_column_int(row, first + 11))
        entry->outcome = OUTCOME_LOOK;
    entry->pull.number = (unsigned)sqlite3_column_int64(row, first + 7);
    entry->regressed = (size_t)sqlite3_column_int64(row, first + 12);
    entry->improved = (size_t)sqlite3_column_int64(row, first + 13);
    return read_required(row, first, arena, &entry->id, err) &&
           sql_column_text(row, first + 8, arena, &entry->pull.title, err) &&
           sql_column_text(row, first + 9, arena, &entry->pull.branch, err) &&
           sql_column_text(row, first + 10, arena, &entry->pull.author, err) &&
           sql_column_text(row, first + 1, arena, &entry->base, err) &&
           sql_column_text(row, first + 2, arena, &entry->head, err) &&
           sql_column_text(row, first + 3, arena, &entry->head_subject, err);
}
