#include "reports/dashboard/data.h"

#include "core/model/json.h"
#include "judge/trend/unconfirmed.h"
#include "reports/history/alerts.h"
#include "reports/phrases.h"

void data_begin(struct buffer *out) {
    buffer_add_text(out, "wickData({");
}

void data_end(struct buffer *out) {
    buffer_add_text(out, "});\n");
}

void data_add_array(struct buffer *out, const char *key, const struct buffer *items) {
    json_begin_array(out, key);
    buffer_add_text(out, buffer_text(items));
    json_end_array(out);
    out->failed |= items->failed;
}

static void add_commit_fields(struct buffer *out, const struct commit *commit) {
    json_text(out, "sha", commit->sha);
    json_text(out, "subject", commit->subject);
    json_number(out, "date", (double)commit->date);
    if (commit->tags.count)
        json_strings(out, "tags", &commit->tags);
}

void data_add_commit(struct buffer *out, const char *key, const struct commit *commit) {
    json_begin_object(out, key);
    add_commit_fields(out, commit);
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

static void add_change_fields(struct buffer *out, const struct history *history,
                              const struct series *series, const struct change *change) {
    const struct commit *to = &history->commits[change->to].commit;
    history_write_change(out, history, change);
    json_bool(out, "drift", change->is_drift);
    json_number(out, "age", (double)change_age(history, series, change));
    json_number(out, "date", (double)to->date);
    json_strings(out, "tags", &to->tags);
    json_strings(out, "from_tags", &history->commits[change->from].commit.tags);
}

void data_add_changes(struct buffer *out, const struct project_facts *facts,
                      const struct series *series, size_t least) {
    const struct history *history = facts->history;
    json_begin_array(out, "changes");
    for (size_t written = 0; written < series->change_count; written++) {
        const struct change *change = &series->changes[series->change_count - 1 - written];
        if (change_age(history, series, change) >= RECENT_COMMITS && written >= least)
            break;
        json_begin_object(out, NULL);
        add_change_fields(out, history, series, change);
        json_text(out, "state",
                  alert_state_name(change_state(history, &facts->alerts->log, series, change)));
        json_end_object(out);
    }
    json_end_array(out);
    struct change move;
    if (series_find_unconfirmed(history, series, &move)) {
        json_begin_object(out, "unconfirmed");
        add_change_fields(out, history, series, &move);
        json_end_object(out);
    }
}

void data_alerts(struct buffer *out, const struct project_facts *facts) {
    data_begin(out);
    json_begin_array(out, "alerts");
    for (size_t i = 0; i < facts->alerts->count; i++)
        alert_write_json(out, NULL, facts->history, &facts->alerts->items[i]);
    json_end_array(out);
    data_end(out);
}

void data_series(struct buffer *out, const struct project_facts *facts,
                 const struct series *series) {
    const struct history *history = facts->history;
    data_begin(out);
    data_add_key(out, &series->key);
    json_number(out, "runs", (double)history->run_count);
    history_write_testbeds(out, history);
    struct sampled_points sampled = data_sampled_points(history, series);
    json_begin_array(out, "sampled");
    for (size_t i = 0; i < sampled.count; i++)
        json_text(out, NULL, history->commits[sampled.items[i]->raw.commit].commit.sha);
    json_end_array(out);
    data_add_changes(out, facts, series, SIZE_MAX);
    struct series all_machines = *series;
    if (series->machine_point_count > 0) {
        all_machines.points = series->machine_points;
        all_machines.point_count = series->machine_point_count;
    }
    history_write_columns(out, history, &all_machines);
    data_end(out);
}

void data_commits(struct buffer *out, const struct history *history) {
    data_begin(out);
    json_number(out, "runs", (double)history->run_count);
    json_begin_array(out, "commits");
    for (size_t i = 0; i < history->commit_count; i++) {
        json_begin_object(out, NULL);
        add_commit_fields(out, &history->commits[i].commit);
        if (history->commits[i].place == PLACE_RELEASE)
            json_bool(out, "off_line", true);
        json_end_object(out);
    }
    json_end_array(out);
    data_add_releases(out, history);
    data_end(out);
}

void data_add_comparison(struct buffer *out, const struct comparison *comparison) {
    struct buffer headline = {0};
    phrase_verdict(&headline, comparison, buffer_add_text);
    json_text(out, "headline", buffer_text(&headline));
    buffer_release_part(&headline, out);
    comparison_write_json(out, "comparison", comparison);
}

void data_comparison(struct buffer *out, const struct comparison *comparison) {
    data_begin(out);
    data_add_comparison(out, comparison);
    data_end(out);
}
