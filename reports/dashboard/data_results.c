/* The files that hold single measurements: a series' samples, and a commit's codec matrix. */
#include "core/model/json.h"
#include "core/model/policy.h"
#include "reports/dashboard/data.h"
#include "reports/rankings.h"

#include <fnmatch.h>
#include <stdlib.h>

bool is_matrix_name(const char *name) {
    return fnmatch("*/*/*/encode*", name, FNM_PATHNAME) == 0 ||
           fnmatch("*/*/*/decode*", name, FNM_PATHNAME) == 0;
}

static void choose(struct sampled_points *chosen, const struct point *point) {
    for (size_t i = 0; i < chosen->count; i++)
        if (chosen->items[i]->raw.commit == point->raw.commit)
            return;
    chosen->items[chosen->count++] = point;
}

struct sampled_points data_sampled_points(const struct history *history,
                                          const struct series *series) {
    struct sampled_points chosen = {0};
    for (size_t i = 1; i <= series->point_count && i <= SAMPLED_NEWEST; i++)
        choose(&chosen, &series->points[series->point_count - i]);
    size_t steps = 0;
    for (size_t i = series->change_count; i-- > 0 && steps < SAMPLED_CHANGES;) {
        const struct change *change = &series->changes[i];
        if (!change->is_drift) {
            choose(&chosen, &series->points[series_point_at(series, change->to)]);
            choose(&chosen, &series->points[series_point_at(series, change->from)]);
            steps++;
        }
    }
    size_t releases = 0;
    for (size_t i = history->release_count; i-- > 0 && releases < SAMPLED_RELEASES;) {
        if (series->releases[i].raw.summary.count) {
            choose(&chosen, &series->releases[i]);
            releases++;
        }
    }
    return chosen;
}

static void add_result(struct buffer *out, const struct series_key *key,
                       const struct measurement *measurement, const struct summary *summary) {
    data_add_key(out, key);
    summary_write_json(out, summary);
    json_number(out, "cold", measurement->cold);
    json_number(out, "items", measurement->items);
    json_text(out, "library", measurement->library);
}

void data_samples(struct buffer *out, const struct history *history, const struct series_key *key,
                  const struct sampled_result *results, size_t count) {
    data_begin(out);
    json_begin_array(out, "results");
    for (const struct sampled_result *result = results; result < results + count; result++) {
        json_begin_object(out, NULL);
        add_result(out, key, &result->measurement, &result->point->summary);
        data_add_commit(out, "commit", &history->commits[result->point->commit].commit);
        testbed_write_json(out, "testbed", &result->testbed);
        json_begin_array(out, "values");
        for (size_t i = 0; i < result->measurement.sample_count; i++)
            json_number(out, NULL, result->measurement.samples[i]);
        json_end_array(out);
        json_end_object(out);
    }
    json_end_array(out);
    data_end(out);
}

static bool add_matrix(struct buffer *out, const struct run *run, struct error *err) {
    data_begin(out);
    testbed_write_json(out, "testbed", &run->testbed);
    json_begin_array(out, "results");
    for (size_t i = 0; i < run->measurements.count; i++) {
        const struct measurement *item = &run->measurements.items[i];
        struct series_key key = {item->name, item->metric, item->unit, item->higher_is_better,
                                 item->lacks_direction};
        struct summary summary;
        if (!measurement_summarise(item, &summary, err))
            return false;
        json_begin_object(out, NULL);
        add_result(out, &key, item, &summary);
        json_text(out, "failure", item->failure);
        json_bool(out, "skipped", item->was_skipped);
        json_end_object(out);
    }
    json_end_array(out);
    if (!rankings_write_json(out, run, err))
        return false;
    data_end(out);
    return true;
}

bool data_matrix(struct buffer *out, const struct run *run, const char *filter, struct error *err) {
    struct run shown = *run;
    struct measurements *kept = &shown.measurements;
    *kept = (struct measurements){calloc(run->measurements.count + 1, sizeof *kept->items), 0};
    if (!kept->items)
        return fail_memory(err);
    for (size_t i = 0; i < run->measurements.count; i++) {
        const struct measurement *item = &run->measurements.items[i];
        if (is_matrix_name(item->name) && benchmark_matches(filter, item->name))
            kept->items[kept->count++] = *item;
    }
    bool ok = add_matrix(out, &shown, err);
    free(kept->items);
    return ok;
}
