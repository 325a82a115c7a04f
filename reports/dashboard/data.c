#include "reports/dashboard/data.h"

#include "core/model/json.h"

void data_begin(struct buffer *out) {
    buffer_add_text(out, "wickData({");
}

void data_end(struct buffer *out) {
    buffer_add_text(out, "});\n");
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
    history_write_key(out, key);
}

void data_add_changes(struct buffer *out, const struct history *history,
                      const struct series *series, size_t least) {
    json_begin_array(out, "changes");
    for (size_t written = 0; written < series->change_count; written++) {
        const struct change *change = &series->changes[series->change_count - 1 - written];
        const struct commit *to = &history->commits[change->to].commit;
        size_t age = change_age(history, series, change);
        if (age >= RECENT_COMMITS && written >= least)
            break;
        json_begin_object(out, NULL);
        history_write_change(out, history, change);
        json_bool(out, "drift", change->is_drift);
        json_number(out, "age", (double)age);
        json_number(out, "date", (double)to->date);
        json_strings(out, "tags", &to->tags);
        json_strings(out, "from_tags", &history->commits[change->from].commit.tags);
        json_end_object(out);
    }
    json_end_array(out);
}

void data_series(struct buffer *out, const struct history *history, const struct series *series) {
    data_begin(out);
    data_add_key(out, &series->key);
    json_number(out, "runs", (double)history->run_count);
    history_write_testbeds(out, history);
    struct sampled_points sampled = data_sampled_points(history, series);
    json_begin_array(out, "sampled");
    for (size_t i = 0; i < sampled.count; i++)
        json_text(out, NULL, history->commits[sampled.items[i]->raw.commit].commit.sha);
    json_end_array(out);
    data_add_changes(out, history, series, SIZE_MAX);
    history_write_columns(out, history, series);
    data_end(out);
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
