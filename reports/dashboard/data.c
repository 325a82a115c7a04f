#include "reports/dashboard/data.h"

#include "core/model/comparison_json.h"

#include <math.h>
#include <stdio.h>

void data_begin(struct buffer *out) {
    buffer_add_text(out, "wickData({");
}

void data_end(struct buffer *out) {
    buffer_add_text(out, "});\n");
}

void data_add_rounded(struct buffer *out, const char *key, double number) {
    char digits[32] = "null";
    if (isfinite(number))
        snprintf(digits, sizeof digits, "%.6g", number);
    json_raw(out, key, digits);
}

void data_add_commit(struct buffer *out, const char *key, const struct commit *commit) {
    json_begin_object(out, key);
    json_text(out, "sha", commit->sha);
    json_text(out, "subject", commit->subject);
    json_number(out, "date", (double)commit->date);
    if (commit->tags.count)
        json_strings(out, "tags", &commit->tags);
    json_end_object(out);
}

void data_add_releases(struct buffer *out, const struct history *history) {
    json_begin_array(out, "releases");
    for (size_t i = 0; i < history->release_count; i++) {
        struct release release = history->releases[i];
        struct commit commit = history->commits[release.commit].commit;
        commit.tags = (struct strings){&release.tag, 1};
        data_add_commit(out, NULL, &commit);
    }
    json_end_array(out);
}

void data_add_key(struct buffer *out, const struct series_key *key) {
    json_text(out, "id", series_id(key).text);
    json_text(out, "name", key->name);
    json_text(out, "metric", key->metric);
    json_text(out, "unit", key->unit);
    json_bool(out, "higher_is_better", key->higher_is_better);
}

void data_add_changes(struct buffer *out, const struct history *history,
                      const struct series *series, size_t least) {
    size_t written = 0;
    json_begin_array(out, "changes");
    for (struct change_walk walk = {.series = series}; change_walk_next(&walk); written++) {
        const struct change *change = walk.change;
        size_t age = change_age(history, series, change);
        if (age >= RECENT_COMMITS && written >= least)
            break;
        json_begin_object(out, NULL);
        data_add_rounded(out, "change", change->change);
        json_bool(out, "drift", walk.drift);
        json_number(out, "age", (double)age);
        data_add_commit(out, "commit", series_commit(history, series, change->to));
        if (walk.drift || change->suspects > 1)
            data_add_commit(out, "after", series_commit(history, series, change->from));
        json_end_object(out);
    }
    json_end_array(out);
}

void data_commits(struct buffer *out, const struct history *history) {
    data_begin(out);
    json_number(out, "runs", (double)history->run_count);
    json_begin_array(out, "commits");
    for (size_t i = 0; i < history->commit_count; i++)
        data_add_commit(out, NULL, &history->commits[i].commit);
    json_end_array(out);
    data_add_releases(out, history);
    data_end(out);
}

void data_comparison(struct buffer *out, const struct comparison *comparison) {
    data_begin(out);
    comparison_write_json(out, "comparison", comparison);
    data_end(out);
}
