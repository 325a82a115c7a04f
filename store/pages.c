#include "store/served.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "store/sql.h"

#include <stdlib.h>
#include <string.h>

enum { FULL_PAGE_BYTES = 1 << 20, LONGEST_POSITION = 18, CHECK_DIGITS = 8 };

struct list {
    /* Takes the position to start after, a number of rows and, if it has a third parameter, a
     * filter. A row is its position and then an item, whose first column is its key. */
    const char *rows;
    const char *key_at; /* takes a position */
    size_t item_size;
    sql_item_reader *read;
};

struct pager {
    const struct list *list;
    struct arena *arena;
    struct page *page;
    char *items;
    size_t bytes;
};

/* A restored backup gives old positions to new rows, so a cursor also holds a hash of its row. */
static char *make_cursor(struct arena *arena, int64_t position, const char *key) {
    return arena_format(arena, "%lld-%.*s", (long long)position, CHECK_DIGITS,
                        hash_bytes(key, strlen(key)).hex);
}

static bool find_start(struct store *store, struct pager *pager, int64_t *position,
                       struct error *err) {
    struct page *page = pager->page;
    size_t digits = strspn(page->cursor, "0123456789");
    if (digits == 0 || digits > LONGEST_POSITION || page->cursor[digits] != '-' ||
        strlen(page->cursor + digits + 1) != CHECK_DIGITS) {
        page->fault = CURSOR_MALFORMED;
        return fail(err, "'cursor' must be the cursor of an earlier page");
    }
    *position = strtoll(page->cursor, NULL, 10);
    struct strings keys = {0};
    if (!sql_get_strings(store, pager->arena, pager->list->key_at,
                         SQL_VALUES(sql_integer(*position)), &keys, err))
        return false;
    const char *expected = keys.count ? make_cursor(pager->arena, *position, keys.items[0]) : "";
    if (!expected)
        return fail_memory(err);
    if (text_equal(expected, page->cursor))
        return true;
    page->fault = CURSOR_STALE;
    return fail(err, "the cursor is not from this list as it is now: start again without it");
}

static bool add_row(sqlite3_stmt *row, void *context, struct error *err) {
    struct pager *pager = context;
    struct page *page = pager->page;
    page->more = page->count == page->limit || pager->bytes >= FULL_PAGE_BYTES;
    if (page->more)
        return true;
    void *item = arena_append(pager->arena, &pager->items, &page->count, pager->list->item_size);
    if (!item)
        return fail_memory(err);
    if (!pager->list->read(row, pager->arena, item, err))
        return false;
    for (int i = 0; i < sqlite3_column_count(row); i++)
        if (sqlite3_column_type(row, i) == SQLITE_TEXT)
            pager->bytes += (size_t)sqlite3_column_bytes(row, i);
    const char *key = (const char *)sqlite3_column_text(row, 1);
    page->cursor = key ? make_cursor(pager->arena, sqlite3_column_int64(row, 0), key) : NULL;
    return page->cursor || fail_memory(err);
}

/* `items_address` is that of a pointer to the list's type of item. */
static bool read_page(struct store *store, struct arena *arena, const struct list *list,
                      const char *filter, struct page *page, void *items_address,
                      struct error *err) {
    struct pager pager = {.list = list, .arena = arena, .page = page};
    int64_t after = 0;
    *page = (struct page){.limit = page->limit, .cursor = page->cursor};
    bool ok = (!page->cursor || find_start(store, &pager, &after, err)) &&
              sql_each(store, list->rows,
                       SQL_VALUES(sql_integer(after), sql_integer((int64_t)page->limit + 1),
                                  filter ? sql_text(filter) : (struct sql_value){0}),
                       add_row, &pager, err);
    memcpy(items_address, &pager.items, sizeof pager.items);
    return ok;
}

static bool read_run(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    return row_read_run(row, 1, arena, item, err);
}

bool store_page_runs(struct store *store, struct arena *arena, const char *commit,
                     struct page *page, struct run **runs, struct error *err) {
    /* 'g' follows every hexadecimal digit. */
    const struct list list = {
        .rows = commit ? "SELECT id, " RUN_COLUMNS " FROM runs INDEXED BY runs_by_commit "
                         "WHERE sha >= ?3 AND sha < ?3 || 'g' AND id > ?1 ORDER BY id LIMIT ?2"
                       : "SELECT id, " RUN_COLUMNS " FROM runs WHERE id > ? ORDER BY id LIMIT ?",
        .key_at = "SELECT uid FROM runs WHERE id = ?",
        .item_size = sizeof **runs,
        .read = read_run,
    };
    return read_page(store, arena, &list, commit, page, runs, err);
}

static bool read_benchmark(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    return row_read_benchmark(row, 1, arena, item, err);
}

#define OF_SAME_BENCHMARK "FROM benchmarks WHERE name = oldest.name AND metric = oldest.metric"

bool store_page_benchmarks(struct store *store, struct arena *arena, struct page *page,
                           struct measurement **benchmarks, struct error *err) {
    const struct list list = {
        .rows = "SELECT position, " BENCHMARK_COLUMNS " FROM ("
                "SELECT id AS position, (SELECT max(id) " OF_SAME_BENCHMARK ") AS newest "
                "FROM benchmarks AS oldest "
                "WHERE id > ? AND id = (SELECT min(id) " OF_SAME_BENCHMARK ") ORDER BY id LIMIT ?"
                ") JOIN benchmarks ON id = newest ORDER BY position",
        .key_at = "SELECT name FROM benchmarks WHERE id = ?",
        .item_size = sizeof **benchmarks,
        .read = read_benchmark,
    };
    return read_page(store, arena, &list, NULL, page, benchmarks, err);
}

static bool read_comparison(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    return row_read_comparison(row, 1, arena, item, err);
}

/* ?3 is a JSON array of the words. */
#define FOUND_COMPARISONS                                                                      \
    "SELECT id, " COMPARISON_COLUMNS " FROM comparisons INDEXED BY comparison_headings "       \
    "WHERE NOT EXISTS (SELECT 1 FROM json_each(?3) WHERE NOT (instr(head, lower(value)) IS 1 " \
    "OR instr(lower(printf('#%s %s %s %s %s', nullif(pull, 0), title, branch, author, "        \
    "head_subject)), lower(value)))) "

static const char *list_words(struct arena *arena, const char *search) {
    struct buffer list = {0};
    char *rest = arena_text(arena, search ? search : "");
    list.failed = !rest;
    json_begin_array(&list, NULL);
    for (const char *word; (word = strsep(&rest, " \t"));)
        if (*word)
            json_text(&list, NULL, word);
    json_end_array(&list);
    return buffer_finish(&list, arena);
}

bool store_page_comparisons(struct store *store, struct arena *arena, struct comparison_query query,
                            struct page *page, struct comparison_entry **entries,
                            struct error *err) {
    const struct list list = {
        .rows = query.newest_first ? FOUND_COMPARISONS
                    "AND (?1 = 0 OR id < ?1) ORDER BY id DESC LIMIT ?2"
                                   : FOUND_COMPARISONS "AND id > ?1 ORDER BY id LIMIT ?2",
        .key_at = "SELECT uid FROM comparisons WHERE id = ?",
        .item_size = sizeof **entries,
        .read = read_comparison,
    };
    const char *words = list_words(arena, query.search);
    return words ? read_page(store, arena, &list, words, page, entries, err) : fail_memory(err);
}

static bool read_id(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    return sql_column_text(row, 1, arena, item, err);
}

bool store_page_records(struct store *store, struct arena *arena, struct page *page,
                        const char ***ids, struct error *err) {
    const struct list list = {
        .rows = "SELECT id, uid FROM records WHERE id > ? ORDER BY id LIMIT ?",
        .key_at = "SELECT uid FROM records WHERE id = ?",
        .item_size = sizeof **ids,
        .read = read_id,
    };
    return read_page(store, arena, &list, NULL, page, ids, err);
}

static bool has_row(struct store *store, const char *query, const char *id, bool *found,
                    struct error *err) {
    int64_t one = 0;
    bool ok = sql_get_integer(store, query, SQL_VALUES(sql_text(id)), &one, err);
    *found = one != 0;
    return ok;
}

bool store_has_run(struct store *store, const char *id, bool *found, struct error *err) {
    return has_row(store, "SELECT 1 FROM runs WHERE uid = ?", id, found, err);
}

bool store_has_comparison(struct store *store, const char *id, bool *found, struct error *err) {
    return has_row(store, "SELECT 1 FROM comparisons WHERE uid = ?", id, found, err);
}
