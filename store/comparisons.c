#include "core/model/json.h"
#include "store/sql.h"

#include <string.h>

static bool insert_report(struct store *store, const struct comparison *comparison,
                          struct error *err) {
    struct buffer report = {0};
    comparison_write_json(&report, NULL, comparison);
    /* A comparison that was given no id must not be taken for one that is already there. */
    struct digest id = comparison->id.hex[0] ? comparison->id : hash_random();
    bool ok =
        buffer_check(&report, err) &&
        sql_run(store,
                "INSERT INTO comparisons (" COMPARISON_COLUMNS ", report) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
                "ON CONFLICT (uid) DO NOTHING",
                SQL_VALUES(sql_text(id.hex), sql_text(comparison->base.sha),
                           sql_text(comparison->head.sha), sql_text(comparison->head.subject),
                           sql_integer(comparison->head_is_dirty),
                           sql_integer(comparison->measured_at),
                           sql_text(outcome_name(comparison->outcome)),
                           sql_integer(comparison->pull.number), sql_text(comparison->pull.title),
                           sql_text(comparison->pull.branch), sql_text(comparison->pull.author),
                           sql_integer(comparison->outcome == OUTCOME_LOOK),
                           sql_integer((int64_t)comparison_count(comparison, VERDICT_REGRESSED)),
                           sql_integer((int64_t)comparison_count(comparison, VERDICT_IMPROVED)),
                           sql_text(buffer_text(&report))),
                err);
    buffer_release(&report);
    return ok;
}

static bool insert_runs(struct store *store, const struct comparison *comparison,
                        struct error *err) {
    const struct run *base = comparison->base_run;
    const struct run *head = comparison->head_is_dirty ? NULL : comparison->head_run;
    return (!base || store_add_run(store, base, NULL, err)) &&
           (!head || store_add_run(store, head, NULL, err));
}

/* The anchor's runs go first, since the later of two runs speaks for their commit. */
static bool insert_comparison(struct store *store, const struct comparison *comparison,
                              struct error *err) {
    return (!comparison->anchored || insert_runs(store, comparison->anchored, err)) &&
           insert_runs(store, comparison, err) && insert_report(store, comparison, err);
}

bool store_add_comparison(struct store *store, const struct comparison *comparison,
                          struct error *err) {
    return store_begin(store, err) &&
           store_end(store, insert_comparison(store, comparison, err), err);
}

static bool read_entry(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    return row_read_comparison(row, 0, arena, item, err);
}

bool store_list_comparisons(struct store *store, struct arena *arena, size_t limit,
                            struct comparison_entry **entries, size_t *count, struct error *err) {
    return sql_get_list(store,
                        "SELECT " COMPARISON_COLUMNS
                        " FROM comparisons INDEXED BY comparison_headings "
                        "ORDER BY measured_at DESC, id DESC LIMIT ?",
                        SQL_VALUES(sql_integer(limit ? (int64_t)limit : -1)),
                        SQL_LIST(arena, *entries, *count, read_entry), err);
}

bool store_load_comparison(struct store *store, struct arena *arena, const char *id,
                           struct comparison *comparison, struct error *err) {
    struct strings reports = {0};
    if (!sql_get_strings(store, arena, "SELECT report FROM comparisons WHERE uid = ?",
                         SQL_VALUES(sql_text(id)), &reports, err))
        return false;
    if (reports.count == 0)
        return fail(err, "the database has no comparison '%s'", id);
    cJSON *json = NULL;
    bool ok = json_parse(reports.items[0], strlen(reports.items[0]), "its report", &json, err) &&
              comparison_read_json(arena, json, comparison, err);
    cJSON_Delete(json);
    return ok ||
           fail(err, "cannot load comparison '%s' (%s): if the database is damaged, " DAMAGE_ADVICE,
                id, err->message);
}
