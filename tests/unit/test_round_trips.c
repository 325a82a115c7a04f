/* Random runs and comparisons come back from every form that wick keeps them in. They are compared
 * field by field, so that a field which no writer knows is missed too. */
#include "unit.h"

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/model/json.h"
#include "core/model/samples.h"
#include "formats/common/import.h"
#include "store/run_file.h"
#include "store/store.h"

#include <math.h>
#include <string.h>

enum { TRIALS = 300 };

static struct arena arena;
static struct error err;
static struct random dice;
static struct buffer bytes;
static bool with_controls;

#define assert_done(call) assert_string_equal((call) ? "" : err.message, "")
#define assert_same(field) assert_true(back->field == sent->field)
#define assert_same_text(field) \
    assert_string_equal(back->field ? back->field : "(null)", sent->field ? sent->field : "(null)")
#define ANY_OF(array) (array)[random_below(&dice, COUNT_OF(array))]

static bool coin(void) {
    return random_below(&dice, 2);
}

/* Finite: any bits at all, or a short decimal near `level`, which packs tightly. */
static double any_number(double level) {
    if (level)
        return round(level * (1 + random_uniform(&dice))) / 100;
    double number = NAN;
    while (!isfinite(number)) {
        uint64_t bits = random_next(&dice);
        memcpy(&number, &bits, sizeof number);
    }
    return number;
}

static double any_level(void) {
    return coin() ? 0 : pow(10, (double)random_below(&dice, 16));
}

static double any_amount(void) {
    return coin() ? 0 : fabs(any_number(any_level()));
}

static const char *any_text(void) {
    static const char *const pieces[] = {"a",   "é", "😀", " ", "\t",     "\n",  "\"", "'",
                                         ",",   ";", "=", "-", "\\",     "%s",  "<",  "##[",
                                         "1.5", "/", "@", "{", "\u2028", "null"};
    static const char *const controls[] = {"\r", "\1", "\033[31m"};
    const char *text = ANY_OF(pieces);
    while (random_below(&dice, 4)) {
        bool is_control = with_controls && !random_below(&dice, 8);
        text = arena_format(&arena, "%s%s", text, is_control ? ANY_OF(controls) : ANY_OF(pieces));
    }
    return text;
}

static const char *any_text_or_none(void) {
    return coin() ? any_text() : NULL;
}

static struct digest any_id(void) {
    uint64_t number = random_next(&dice);
    return hash_bytes(&number, sizeof number);
}

static const char *any_sha(void) {
    return arena_format(&arena, "%s%.*s", any_id().hex, coin() ? 8 : 32, any_id().hex);
}

static struct strings any_strings(const char *(*make)(void)) {
    struct strings list = {0};
    while (coin())
        assert_done(strings_add(&arena, &list, make(), &err));
    return list;
}

static struct commit any_commit(void) {
    return (struct commit){any_sha(), any_strings(any_sha), any_text_or_none(),
                           (int64_t)random_below(&dice, 1ULL << 33), any_strings(any_sha)};
}

static struct testbed any_testbed(void) {
    return (struct testbed){.cpu = any_text_or_none(),
                            .cores = (unsigned)random_next(&dice),
                            .memory_bytes = random_below(&dice, 1ULL << 53),
                            .kernel = any_text_or_none(),
                            .governor = any_text_or_none(),
                            .compiler = any_text_or_none(),
                            .flags = any_text_or_none(),
                            .pinned = coin(),
                            .pinned_cpu = (int)random_below(&dice, 9),
                            .niceness = -(int)random_below(&dice, 20)};
}

static struct rounds any_rounds(void) {
    struct rounds rounds = {arena_alloc(&arena, 20, sizeof(double)),
                            coin() ? random_below(&dice, 20) : 0};
    double level = any_level();
    for (size_t i = 0; i < rounds.count; i++)
        rounds.averages[i] = any_number(level);
    return rounds;
}

static void add_any_measurement(struct measurements *list) {
    static const char *const metrics[][2] = {
        {METRIC_TIME, UNIT_NS}, {METRIC_SIZE, UNIT_BYTES}, {"widgets", UNIT_COUNT}};
    const char *const *metric = ANY_OF(metrics);
    const char *name = arena_format(&arena, "%s%zu%s", any_text(), list->count, any_text());
    struct measurement *added = measurements_add(&arena, list, name, metric[0], metric[1]);
    added->higher_is_better = coin();
    added->lacks_direction = !added->higher_is_better && coin();
    added->bytes = any_amount();
    added->label = any_text_or_none();
    added->cold = any_amount();
    added->items = any_amount();
    added->reference_ratio = any_amount();
    added->rounds = any_rounds();
    added->reference_rounds = any_rounds();
    added->heat_rounds = any_rounds();
    added->heat = (uint32_t)random_next(&dice);
    added->placement = (enum placement)random_below(&dice, PLACEMENT_FIXED + 1);
    added->library = any_text_or_none();
    added->input = any_text_or_none();
    added->failure = random_below(&dice, 5) ? NULL : any_text();
    added->was_skipped = added->failure && random_below(&dice, 2);
    double level = any_level();
    for (uint64_t left = 1 + random_below(&dice, 12); left > 0 && !added->failure; left--) {
        double sample = any_number(level);
        bool is_time = metric == metrics[0];
        assert_done(measurement_add_sample(&arena, added, is_time ? fabs(sample) : sample, &err));
    }
}

static struct run any_run(void) {
    struct run run = {.id = any_id(),
                      .commit = any_commit(),
                      .measured_at = (int64_t)random_below(&dice, 1ULL << 33),
                      .source = any_text_or_none(),
                      .testbed = any_testbed(),
                      .line = (enum run_line)random_below(&dice, LINE_SIDE + 1),
                      .partner = coin() ? any_id() : (struct digest){""},
                      .block_rate = random_uniform(&dice),
                      .reference = coin() ? any_sha() : NULL};
    do
        add_any_measurement(&run.measurements);
    while (coin());
    return run;
}

static struct estimate any_estimate(void) {
    if (coin())
        return coin() ? (struct estimate){0} : exact_estimate(0, any_amount());
    return (struct estimate){true, any_number(0), coin() ? -INFINITY : -any_amount(),
                             coin() ? INFINITY : any_amount()};
}

static struct summary any_summary(void) {
    if (coin())
        return (struct summary){0};
    return (struct summary){any_amount(),
                            any_amount(),
                            any_amount(),
                            any_amount(),
                            any_amount(),
                            any_amount(),
                            1 + random_below(&dice, 1000)};
}

static struct row any_row(void) {
    struct row row = {.name = any_text(),
                      .metric = any_text(),
                      .unit = any_text(),
                      .higher_is_better = coin(),
                      .verdict = (enum verdict)random_below(&dice, VERDICT_COUNT),
                      .estimate = any_estimate(),
                      .rounds = (unsigned)random_next(&dice),
                      .threshold = any_amount(),
                      .gates = coin(),
                      .base = any_summary(),
                      .head = any_summary(),
                      .note = any_text_or_none(),
                      .flame_graph = any_text_or_none()};
    row.has_tail = row.estimate.known && coin();
    while (coin())
        *ARENA_APPEND(&arena, row.causes, row.cause_count) =
            (struct cause){any_text(),   any_text_or_none(), (unsigned)random_below(&dice, 3),
                           any_amount(), any_amount(),       coin()};
    return row;
}

static struct comparison *any_comparison(bool with_anchored) {
    struct comparison *made = ARENA_NEW(&arena, struct comparison);
    *made = (struct comparison){.id = any_id(),
                                .base = any_commit(),
                                .head = any_commit(),
                                .head_is_dirty = coin(),
                                .paired = coin(),
                                .measured_at = (int64_t)random_below(&dice, 1ULL << 33),
                                .seconds = 1000 * random_uniform(&dice),
                                .testbed = any_testbed(),
                                .outcome = (enum outcome)random_below(&dice, OUTCOME_LOOK + 1),
                                .notes = any_strings(any_text),
                                .errors = any_strings(any_text),
                                .anchor = any_text_or_none(),
                                .anchored = with_anchored ? any_comparison(false) : NULL};
    while (coin())
        *ARENA_APPEND(&arena, made->rows, made->row_count) = any_row();
    return made;
}

static void expect_strings(const struct strings *back, const struct strings *sent) {
    assert_same(count);
    for (size_t i = 0; i < sent->count; i++)
        assert_same_text(items[i]);
}

static void expect_commit(const struct commit *back, const struct commit *sent) {
    assert_same_text(sha);
    assert_same_text(subject);
    assert_same(date);
    expect_strings(&back->parents, &sent->parents);
    expect_strings(&back->tags, &sent->tags);
}

static void expect_testbed(const struct testbed *back, const struct testbed *sent) {
    assert_same_text(cpu);
    assert_same_text(kernel);
    assert_same_text(governor);
    assert_same_text(compiler);
    assert_same_text(flags);
    assert_same(cores);
    assert_same(memory_bytes);
    assert_same(pinned);
    assert_same(pinned_cpu);
    assert_same(niceness);
}

static void expect_rounds(const struct rounds *back, const struct rounds *sent) {
    assert_same(count);
    assert_memory_equal(back->averages, sent->averages, sent->count * sizeof(double));
}

static void expect_measurement(const struct measurement *back, const struct measurement *sent) {
    assert_same_text(name);
    assert_same_text(metric);
    assert_same_text(unit);
    assert_same_text(library);
    assert_same_text(input);
    assert_same_text(failure);
    assert_same(was_skipped);
    assert_same(higher_is_better);
    assert_same(lacks_direction);
    assert_same(bytes);
    assert_same_text(label);
    assert_same(cold);
    assert_same(items);
    assert_same(reference_ratio);
    assert_same(placement);
    expect_rounds(&back->rounds, &sent->rounds);
    expect_rounds(&back->heat_rounds, &sent->heat_rounds);
    assert_int_equal(back->heat, sent->heat);
    expect_rounds(&back->reference_rounds, &sent->reference_rounds);
    assert_same(sample_count);
    assert_memory_equal(back->samples, sent->samples, sent->sample_count * sizeof(double));
}

static void expect_run(const struct run *back, const struct run *sent) {
    assert_string_equal(back->id.hex, sent->id.hex);
    assert_same_text(source);
    assert_same_text(reference);
    assert_string_equal(back->partner.hex, sent->partner.hex);
    assert_same(block_rate);
    assert_same(line);
    assert_same(measured_at);
    assert_same(measurements.count);
    expect_commit(&back->commit, &sent->commit);
    expect_testbed(&back->testbed, &sent->testbed);
    for (size_t i = 0; i < sent->measurements.count; i++)
        expect_measurement(&back->measurements.items[i], &sent->measurements.items[i]);
}

static void expect_estimate(const struct estimate *back, const struct estimate *sent) {
    assert_same(known);
    assert_same(change);
    assert_same(low);
    assert_same(high);
}

static void expect_row(const struct row *back, const struct row *sent) {
    assert_same_text(name);
    assert_same_text(metric);
    assert_same_text(unit);
    assert_same_text(note);
    assert_same_text(flame_graph);
    assert_same(higher_is_better);
    assert_same(verdict);
    assert_same(rounds);
    assert_same(threshold);
    assert_same(gates);
    expect_estimate(&back->estimate, &sent->estimate);
    assert_same(has_tail);
    assert_memory_equal(&back->base, &sent->base, sizeof sent->base);
    assert_memory_equal(&back->head, &sent->head, sizeof sent->head);
    assert_same(cause_count);
    for (size_t i = 0; i < sent->cause_count; i++) {
        assert_same_text(causes[i].function);
        assert_same_text(causes[i].file);
        assert_same(causes[i].line);
        assert_same(causes[i].base);
        assert_same(causes[i].head);
        assert_same(causes[i].is_time);
    }
}

static void expect_comparison(const struct comparison *back, const struct comparison *sent) {
    assert_string_equal(back->id.hex, sent->id.hex);
    assert_same_text(anchor);
    assert_same(head_is_dirty);
    assert_same(paired);
    assert_same(measured_at);
    assert_same(seconds);
    assert_same(outcome);
    assert_same(row_count);
    expect_commit(&back->base, &sent->base);
    expect_commit(&back->head, &sent->head);
    expect_testbed(&back->testbed, &sent->testbed);
    expect_strings(&back->notes, &sent->notes);
    expect_strings(&back->errors, &sent->errors);
    for (size_t i = 0; i < sent->row_count; i++)
        expect_row(&back->rows[i], &sent->rows[i]);
    assert_int_equal(!back->anchored, !sent->anchored);
    if (back->anchored && sent->anchored)
        expect_comparison(back->anchored, sent->anchored);
}

static void through_packed_samples(const struct run *run, const struct comparison *comparison) {
    (void)comparison;
    struct measurement back = run->measurements.items[0];
    samples_pack(&bytes, back.samples, back.sample_count);
    assert_done(
        samples_unpack(&arena, bytes.data, bytes.size, &back.samples, &back.sample_count, &err));
    expect_measurement(&back, &run->measurements.items[0]);
}

static void write_export(const struct run *run, const struct comparison *comparison) {
    json_begin_object(&bytes, NULL);
    json_number(&bytes, "schema", EXPORT_SCHEMA);
    json_begin_array(&bytes, "runs");
    run_write_json(&bytes, NULL, run);
    json_end_array(&bytes);
    json_begin_array(&bytes, "comparisons");
    comparison_write_json(&bytes, NULL, comparison);
    json_end_array(&bytes);
    json_end_object(&bytes);
}

static struct import import_bytes(void) {
    struct import import;
    assert_done(import_read(&arena, bytes.data, bytes.size,
                            &(struct import_options){.source = "export"}, &import, &err));
    assert_int_equal(import.run_count, 1);
    return import;
}

static void through_json_and_import(const struct run *run, const struct comparison *comparison) {
    write_export(run, comparison);
    struct import import = import_bytes();
    expect_run(&import.runs->run, run);
    assert_int_equal(import.comparison_count, 1);
    expect_comparison(import.comparisons, comparison);
}

static void through_csv_and_import(const struct run *run, const struct comparison *comparison) {
    (void)comparison;
    export_csv_header(&bytes);
    export_csv_run(&bytes, run);
    expect_run(&import_bytes().runs->run, run);
}

static void through_a_run_file(const struct run *run, const struct comparison *comparison) {
    (void)comparison;
    struct run back;
    assert_done(run_file_write(&bytes, run, RUN_FILE_KEPT, &err));
    assert_done(run_file_read(&arena, bytes.data, bytes.size, &back, &err));
    expect_run(&back, run);
}

/* One store takes every trial, so that rows which runs share are exercised too. */
static struct store *store;

static void through_the_store(const struct run *run, const struct comparison *comparison) {
    struct run run_back;
    struct comparison back;
    assert_done(store_add_run(store, run, NULL, &err));
    assert_done(store_add_comparison(store, comparison, &err));
    assert_done(store_load_run(store, &arena, run->id.hex, &run_back, &err));
    assert_done(store_load_comparison(store, &arena, comparison->id.hex, &back, &err));
    expect_run(&run_back, run);
    expect_comparison(&back, comparison);
}

struct route {
    void (*travel)(const struct run *run, const struct comparison *comparison);
};

static void try_many(void **state) {
    const struct route *route = *state;
    with_controls = route->travel != through_csv_and_import; /* CSV replaces them */
    dice = (struct random){1};
    for (int trial = 0; trial < TRIALS; trial++) {
        buffer_release(&bytes);
        arena_release(&arena);
        struct run run = any_run();
        route->travel(&run, any_comparison(coin()));
    }
}

static struct arena lasting;
static const char *folder;

static int open_store(void **state) {
    (void)state;
    return !(directory_create_temporary(&lasting, &folder, &err) &&
             store_open(path_join(&lasting, folder, "wick.db"), &store, &err) &&
             store_begin(store, &err));
}

static int remove_store(void **state) {
    (void)state;
    store_close(store);
    return !path_remove(folder, &err);
}

#define ROUTE(travel)                                    \
    {                                                    \
#travel, try_many, NULL, NULL, &(struct route) { \
            travel                                       \
        }                                                \
    }

int main(void) {
    const struct CMUnitTest tests[] = {
        ROUTE(through_packed_samples), ROUTE(through_json_and_import),
        ROUTE(through_csv_and_import), ROUTE(through_a_run_file),
        ROUTE(through_the_store),
    };
    return cmocka_run_group_tests(tests, open_store, remove_store);
}
