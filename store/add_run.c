#include "core/model/samples.h"
#include "store/connection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Both statements take the same values. */
static bool find_or_insert(struct store *store, const char *find, const char *insert,
                           const struct sql_value *values, int64_t *id, struct error *err) {
    *id = 0;
    if (!sql_get_integer(store, find, values, id, err))
        return false;
    if (*id != 0)
        return true;
    if (!sql_run(store, insert, values, err))
        return false;
    *id = sql_last_id(store);
    return true;
}

static bool testbed_id(struct store *store, const struct testbed *testbed, int64_t *id,
                       struct error *err) {
    return find_or_insert(
        store,
        "SELECT id FROM testbeds WHERE cpu IS ? AND cores = ? AND memory_bytes = ? "
        "AND kernel IS ? AND governor IS ? AND compiler IS ? AND flags IS ? AND pinned = ? "
        "AND pinned_cpu = ? AND niceness = ?",
        "INSERT INTO testbeds (cpu, cores, memory_bytes, kernel, governor, compiler, flags, "
        "pinned, pinned_cpu, niceness) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        SQL_VALUES(sql_text(testbed->cpu), sql_integer(testbed->cores),
                   sql_integer((int64_t)testbed->memory_bytes), sql_text(testbed->kernel),
                   sql_text(testbed->governor), sql_text(testbed->compiler),
                   sql_text(testbed->flags), sql_integer(testbed->pinned),
                   sql_integer(testbed->pinned_cpu), sql_integer(testbed->niceness)),
        id, err);
}

static bool are_equal(const struct sql_value *one, const struct sql_value *other) {
    for (; one->type; one++, other++)
        if (one->integer != other->integer || one->real != other->real ||
            one->size != other->size || !one->bytes != !other->bytes ||
            (one->bytes && memcmp(one->bytes, other->bytes, one->size) != 0))
            return false;
    return true;
}

/* One block, which the caller frees. NULL when memory runs out. */
static struct sql_value *copy_values(const struct sql_value *values) {
    size_t count = 0, size = 0;
    for (; values[count].type; count++)
        size += values[count].size;
    struct sql_value *copy = calloc(1, (count + 1) * sizeof *copy + size);
    if (!copy)
        return NULL;
    char *bytes = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; bytes += values[i++].size) {
        copy[i] = values[i];
        if (values[i].bytes)
            copy[i].bytes = memcpy(bytes, values[i].bytes, values[i].size);
    }
    return copy;
}

/* `position` is the measurement's in its run. */
static bool benchmark_id(struct store *store, const struct measurement *measurement,
                         size_t position, int64_t *id, struct error *err) {
    const struct sql_value *values =
        SQL_VALUES(sql_text(measurement->name), sql_text(measurement->metric),
                   sql_text(measurement->unit ? measurement->unit : ""),
                   sql_integer(measurement->higher_is_better), sql_real(measurement->items),
                   sql_text(measurement->library), sql_text(measurement->input),
                   sql_integer(measurement->lacks_direction), sql_real(measurement->bytes),
                   sql_text(measurement->label), sql_text(measurement->former_name));
    if (position == store->benchmark_count &&
        !ARENA_APPEND(&store->arena, store->benchmarks, store->benchmark_count))
        return fail_memory(err);
    struct found_row *last = &store->benchmarks[position];
    if (!last->values || !are_equal(values, last->values)) {
        free(last->values);
        last->values = NULL;
        if (!find_or_insert(
                store,
                "SELECT id FROM benchmarks WHERE name = ? AND metric = ? AND unit = ? "
                "AND higher_is_better = ? AND items = ? AND library IS ? AND input IS ? "
                "AND lacks_direction = ? AND bytes = ? AND label IS ? AND former_name IS ?",
                "INSERT INTO benchmarks (" BENCHMARK_COLUMNS ") "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                values, &last->id, err))
            return false;
        last->values = copy_values(values);
    }
    *id = last->id;
    return last->values || fail_memory(err);
}

static bool insert_samples(struct store *store, int64_t run, int64_t benchmark,
                           const struct measurement *measurement, struct error *err) {
    struct buffer samples = {0}, own = {0}, reference = {0}, heat = {0};
    samples_pack(&samples, measurement->samples, measurement->sample_count);
    rounds_pack(&own, measurement->rounds);
    rounds_pack(&reference, measurement->reference_rounds);
    rounds_pack(&heat, measurement->heat_rounds);
    bool ok = buffer_check(&samples, err) && buffer_check(&own, err) &&
              buffer_check(&reference, err) && buffer_check(&heat, err) &&
              sql_run(store,
                      "INSERT INTO measurements (run, benchmark, cold, reference_ratio, failure, "
                      "placement, samples, rounds, reference_rounds, skipped, heat, heat_rounds) "
                      "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      SQL_VALUES(
                          sql_integer(run), sql_integer(benchmark), sql_real(measurement->cold),
                          sql_real(measurement->reference_ratio), sql_text(measurement->failure),
                          sql_integer(measurement->placement), sql_blob(samples.data, samples.size),
                          sql_blob(own.data, own.size), sql_blob(reference.data, reference.size),
                          sql_integer(measurement->was_skipped), sql_integer(measurement->heat),
                          sql_blob(heat.data, heat.size)),
                      err);
    buffer_release(&samples);
    buffer_release(&own);
    buffer_release(&reference);
    buffer_release(&heat);
    return ok;
}

static bool insert_summary(struct store *store, int64_t run, int64_t benchmark,
                           const struct measurement *measurement, struct error *err) {
    struct summary summary;
    return measurement_summarise(measurement, &summary, err) &&
           sql_run(store,
                   "INSERT OR IGNORE INTO summaries (benchmark, run, value, low, open, close, "
                   "high, mean, samples, reference_ratio) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                   SQL_VALUES(sql_integer(benchmark), sql_integer(run), sql_real(summary.value),
                              sql_real(summary.low), sql_real(summary.open),
                              sql_real(summary.close), sql_real(summary.high),
                              sql_real(summary.mean), sql_integer((int64_t)summary.count),
                              sql_real(measurement->reference_ratio)),
                   err);
}

static bool insert_measurement(struct store *store, int64_t run, size_t position,
                               const struct measurement *measurement, struct error *err) {
    for (size_t i = 0; i < measurement->sample_count; i++)
        if (!isfinite(measurement->samples[i]))
            return fail(err, "a sample of '%s' is not a finite number", measurement->name);
    bool has_result = measurement->sample_count > 0 && !measurement->failure;
    int64_t benchmark;
    return benchmark_id(store, measurement, position, &benchmark, err) &&
           insert_samples(store, run, benchmark, measurement, err) &&
           (!has_result || insert_summary(store, run, benchmark, measurement, err));
}

static void add_lines(struct buffer *out, const struct strings *list) {
    for (size_t i = 0; i < list->count; i++)
        buffer_format(out, "%s%s", i > 0 ? "\n" : "", list->items[i]);
}

static bool insert_heading(struct store *store, const struct run *run, struct error *err) {
    const struct commit *commit = &run->commit;
    struct buffer parents = {0};
    struct buffer tags = {0};
    add_lines(&parents, &commit->parents);
    add_lines(&tags, &commit->tags);
    int64_t testbed;
    bool ok =
        buffer_check(&parents, err) && buffer_check(&tags, err) &&
        testbed_id(store, &run->testbed, &testbed, err) &&
        sql_run(store,
                "INSERT INTO runs (uid, sha, parents, subject, committed_at, tags, "
                "measured_at, source, testbed, reference, line, partner, block_rate) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?)",
                SQL_VALUES(sql_text(run->id.hex), sql_text(commit->sha),
                           sql_text(buffer_text(&parents)), sql_text(commit->subject),
                           sql_integer(commit->date), sql_text(buffer_text(&tags)),
                           sql_integer(run->measured_at), sql_text(run->source),
                           sql_integer(testbed), sql_text(run->reference), sql_integer(run->line),
                           sql_text(run->partner.hex), sql_real(run->block_rate)),
                err);
    buffer_release(&parents);
    buffer_release(&tags);
    return ok;
}

static bool insert_run(struct store *store, const struct run *run, bool *is_new,
                       struct error *err) {
    int64_t id = 0;
    if (!sql_get_integer(store, "SELECT id FROM runs WHERE uid = ?",
                         SQL_VALUES(sql_text(run->id.hex)), &id, err))
        return false;
    *is_new = id == 0;
    if (!*is_new)
        return true;
    if (!insert_heading(store, run, err))
        return false;
    id = sql_last_id(store);
    for (size_t i = 0; i < run->measurements.count; i++)
        if (!insert_measurement(store, id, i, &run->measurements.items[i], err))
            return false;
    return true;
}

bool store_add_run(struct store *store, const struct run *run, bool *added, struct error *err) {
    if (!run->id.hex[0] || !run->commit.sha)
        return fail(err, "a run cannot be recorded without an id and a commit");
    bool is_new = false;
    /* A savepoint for each of many runs would copy a page of the summaries for each benchmark. */
    bool ok = store->depth > 0 ? insert_run(store, run, &is_new, err)
                               : store_begin(store, err) &&
                                     store_end(store, insert_run(store, run, &is_new, err), err);
    if (added)
        *added = ok && is_new;
    return ok;
}
