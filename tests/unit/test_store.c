#include "unit.h"

#include "core/base/embedded.h"
#include "core/base/files.h"
#include "core/model/json.h"
#include "store/store.h"

#include <math.h>
#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHA "1111111111111111111111111111111111111111"
#define OTHER_SHA "2222222222222222222222222222222222222222"

static struct arena arena;
static struct error err;
static const char *folder;
static const char *path;
static struct store *store;

#define assert_done(call) assert_string_equal((call) ? "" : err.message, "")

static int set_up(void **state) {
    (void)state;
    assert_done(directory_create_temporary(&arena, &folder, &err));
    path = path_join(&arena, folder, "wick.db");
    assert_done(store_open(path, &store, &err));
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    store_close(store);
    assert_done(path_remove(folder, &err));
    arena_release(&arena);
    return 0;
}

static struct measurement *add_time(struct run *run, const char *name, double value) {
    struct measurement *added =
        measurements_add(&arena, &run->measurements, name, METRIC_TIME, UNIT_NS);
    assert_done(measurement_add_sample(&arena, added, value, &err));
    return added;
}

static struct run new_run(const char *source, int64_t measured_at, double value) {
    struct run run = {
        .id = hash_random(), .commit.sha = SHA, .source = source, .measured_at = measured_at};
    add_time(&run, "a", value);
    return run;
}

static size_t run_count(void) {
    struct strings ids;
    assert_done(store_run_ids(store, &arena, NULL, &ids, &err));
    return ids.count;
}

static const char *as_json(const struct run *run) {
    struct buffer out = {0};
    run_write_json(&out, NULL, run);
    return buffer_finish(&out, &arena);
}

static void a_run_comes_back_whole_and_is_added_once(void **state) {
    (void)state;
    struct run run = new_run(SOURCE_RUN, 50, 0.1 + 0.2);
    run.commit.subject = "'); DROP TABLE runs; --";
    run.commit.date = 40;
    run.reference = OTHER_SHA;
    run.testbed = (struct testbed){"cpu", 2, 1ULL << 40, "6.1", NULL, "gcc", "", true, 1, -10};
    assert_done(strings_add(&arena, &run.commit.parents, OTHER_SHA, &err));
    assert_done(strings_add(&arena, &run.commit.tags, "v1", &err));
    assert_done(strings_add(&arena, &run.commit.tags, "stable", &err));
    struct measurement *full = add_time(&run, "b", 12.5);
    full->cold = 30;
    full->items = 1610;
    full->library = "cJSON 1.7";
    full->input = "f00d";
    full->reference_ratio = 1.02;
    measurements_add(&arena, &run.measurements, "c", METRIC_TIME, UNIT_NS)->failure = "crashed";

    bool added;
    assert_done(store_add_run(store, &run, &added, &err));
    assert_true(added);
    assert_done(store_add_run(store, &run, &added, &err));
    assert_false(added);
    struct run back;
    assert_done(store_load_run(store, &arena, run.id.hex, &back, &err));
    assert_string_equal(as_json(&back), as_json(&run));
}

static void a_commit_shows_its_newest_full_results(void **state) {
    (void)state;
    struct run runs[] = {new_run(SOURCE_RUN, 20, 2), new_run(SOURCE_RUN, 10, 1),
                         new_run(SOURCE_COMPARE, 30, 3)};
    add_time(&runs[2], "only compared", 4);
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        assert_done(store_add_run(store, &runs[i], NULL, &err));

    struct run merged;
    assert_done(store_load_commit(store, &arena, SHA, &merged, &err));
    assert_int_equal(merged.measurements.count, 2);
    assert_true(merged.measurements.items[0].samples[0] == 2);
    assert_true(merged.measurements.items[1].samples[0] == 4);
    assert_done(store_load_commit(store, &arena, OTHER_SHA, &merged, &err));
    assert_int_equal(merged.measurements.count, 0);
}

static void a_comparison_is_kept_without_its_dirty_side(void **state) {
    (void)state;
    struct run base = new_run(SOURCE_COMPARE, 1, 1);
    struct run head = new_run(SOURCE_COMPARE, 1, 2);
    struct comparison comparison = {.id = hash_random(),
                                    .base.sha = SHA,
                                    .head.sha = SHA,
                                    .head_is_dirty = true,
                                    .outcome = OUTCOME_ERROR,
                                    .base_run = &base,
                                    .head_run = &head};
    assert_done(store_add_comparison(store, &comparison, &err));
    assert_int_equal(run_count(), 1);

    struct comparison_entry *entries;
    size_t count;
    assert_done(store_list_comparisons(store, &arena, 0, &entries, &count, &err));
    assert_int_equal(count, 1);
    assert_int_equal(entries[0].outcome, OUTCOME_ERROR);
    struct comparison back;
    assert_done(store_load_comparison(store, &arena, entries[0].id, &back, &err));
    assert_true(back.head_is_dirty);
}

static void runs_of_one_transaction_keep_their_own_benchmarks(void **state) {
    (void)state;
    struct run runs[5], back;
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        runs[i] = new_run(SOURCE_RUN, 1, 1);
    add_time(&runs[0], "b", 1);
    add_time(&runs[1], "b", 1)->label = "";
    add_time(&runs[2], "c", 1)->label = "";
    add_time(&runs[3], "c", 1)->items = 2;
    add_time(&runs[4], "c", 1)->items = 3;
    assert_done(store_begin(store, &err));
    assert_done(store_begin(store, &err));
    assert_done(store_add_run(store, &runs[0], NULL, &err));
    assert_false(store_end(store, false, &err));
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_done(store_add_run(store, &runs[i], NULL, &err));
        assert_done(store_load_run(store, &arena, runs[i].id.hex, &back, &err));
        assert_string_equal(as_json(&back), as_json(&runs[i]));
    }
    assert_done(store_end(store, true, &err));
}

static void a_failed_write_leaves_nothing(void **state) {
    (void)state;
    struct run good = new_run(SOURCE_RUN, 1, 1);
    struct run bad = new_run(SOURCE_RUN, 2, 1);
    add_time(&bad, "b", 1)->samples[0] = INFINITY;
    assert_done(store_begin(store, &err));
    assert_done(store_add_run(store, &good, NULL, &err));
    assert_false(store_add_run(store, &bad, NULL, &err));
    assert_false(store_end(store, false, &err));
    assert_int_equal(run_count(), 0);
}

static void start_child(bool (*work)(void)) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        _exit(work() ? 0 : 1);
}

static void expect_child_succeeded(void) {
    int status;
    assert_true(wait(&status) > 0);
    assert_int_equal(status, 0);
}

static bool write_five_runs(void) {
    bool ok = store_open(path, &store, &err);
    for (int i = 0; ok && i < 5; i++) {
        struct run run = new_run(SOURCE_RUN, i, 1);
        ok = store_add_run(store, &run, NULL, &err);
    }
    return ok;
}

static void many_writers_create_and_share_one_file(void **state) {
    (void)state;
    store_close(store);
    path = path_join(&arena, folder, "new/wick.db");
    for (int i = 0; i < 16; i++)
        start_child(write_five_runs);
    for (int i = 0; i < 16; i++)
        expect_child_succeeded();
    assert_done(store_open(path, &store, &err));
    assert_int_equal(run_count(), 80);
}

static bool meet_a_full_disk(void) {
    signal(SIGXFSZ, SIG_IGN);
    return setrlimit(RLIMIT_FSIZE, &(struct rlimit){8192, 8192}) == 0 && !write_five_runs() &&
           strstr(err.message, "full");
}

static bool meet_a_read_only_file(void) {
    /* Root may write to anything. */
    if (geteuid() == 0 && setuid(65534) != 0)
        return false;
    return !write_five_runs() && strstr(err.message, "read-only") && run_count() == 0;
}

static void a_full_or_read_only_database_says_so(void **state) {
    (void)state;
    start_child(meet_a_full_disk);
    expect_child_succeeded();
    assert_int_equal(run_count(), 0);
    assert_int_equal(chmod(folder, 0755) | chmod(path, 0444), 0);
    start_child(meet_a_read_only_file);
    expect_child_succeeded();
}

static bool read_an_older_file(void) {
    if (geteuid() == 0 && setuid(65534) != 0)
        return false;
    struct run loaded, added = new_run(SOURCE_RUN, 2, 1);
    return store_open(path, &store, &err) && store_load_run(store, &arena, "old", &loaded, &err) &&
           !store_add_run(store, &added, NULL, &err) && strstr(err.message, "read-only");
}

static void an_older_database_is_read_though_it_cannot_be_migrated(void **state) {
    (void)state;
    extern const struct embedded_file store_migrations[];
    const char *contents =
        "PRAGMA application_id = 0x7769636b; PRAGMA user_version = 1;"
        "INSERT INTO testbeds VALUES (1, '', 0, 0, '', '', '', '', 0, 0, 0);"
        "INSERT INTO runs VALUES (1, 'old', '" SHA "', '', '', 0, '', 0, 'run', 1, NULL)";
    sqlite3 *older;
    path = path_join(&arena, folder, "older.db");
    assert_int_equal(sqlite3_open(path, &older), SQLITE_OK);
    assert_int_equal(sqlite3_exec(older, store_migrations[0].data, NULL, NULL, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_exec(older, contents, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(older);
    assert_int_equal(chmod(folder, 0755) | chmod(path, 0444), 0);
    start_child(read_an_older_file);
    expect_child_succeeded();
}

/* Opens a copy with one byte of SQLite's header changed. */
static void expect_refusal(size_t offset, const char *words) {
    struct buffer bytes = {0};
    const char *copy = path_join(&arena, folder, "copy.db");
    assert_done(file_read(path, 1 << 20, &bytes, &err));
    bytes.data[offset] = 99;
    assert_done(file_write(copy, bytes.data, bytes.size, &err));
    buffer_release(&bytes);
    struct store *refused;
    assert_false(store_open(copy, &refused, &err));
    assert_non_null(strstr(err.message, words));
    assert_non_null(strstr(err.message, copy));
}

static void a_damaged_newer_or_foreign_database_is_refused(void **state) {
    (void)state;
    expect_refusal(0, "damaged");
    expect_refusal(63, "newer wick");
    expect_refusal(68, "another program");
}

#define STORE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(a_run_comes_back_whole_and_is_added_once),
        STORE_TEST(a_commit_shows_its_newest_full_results),
        STORE_TEST(a_comparison_is_kept_without_its_dirty_side),
        STORE_TEST(runs_of_one_transaction_keep_their_own_benchmarks),
        STORE_TEST(a_failed_write_leaves_nothing),
        STORE_TEST(many_writers_create_and_share_one_file),
        STORE_TEST(a_full_or_read_only_database_says_so),
        STORE_TEST(an_older_database_is_read_though_it_cannot_be_migrated),
        STORE_TEST(a_damaged_newer_or_foreign_database_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
