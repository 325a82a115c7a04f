#include "reports/dashboard/series_facts.h"

#include "core/base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Appends lower-case letters and digits, with one dash for each run of anything else. */
static size_t add_slug(char *slug, size_t length, size_t limit, const char *text) {
    for (const unsigned char *c = (const unsigned char *)text; *c && length < limit; c++) {
        if (*c < 0x80 && isalnum(*c))
            slug[length++] = (char)tolower(*c);
        else if (length && slug[length - 1] != '-')
            slug[length++] = '-';
    }
    if (length && slug[length - 1] != '-')
        slug[length++] = '-';
    return length;
}

struct series_id series_id(const struct series_key *key) {
    enum { NAME_END = 50, METRIC_END = 66 };
    struct series_id id = {0};
    size_t length = add_slug(id.text, 0, NAME_END, key->name);
    length = add_slug(id.text, length, METRIC_END, key->metric);

    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, key->name);
    hash_add_text(&hash, key->metric);
    hash_add_text(&hash, key->unit);
    snprintf(id.text + length, sizeof id.text - length, "%.8s", hash_end(&hash).hex);
    return id;
}

const struct point *series_latest(const struct history *history, const struct series *series) {
    if (series->point_count)
        return &series->points[series->point_count - 1];
    for (size_t i = history->release_count; i-- > 0;)
        if (series->releases[i].raw.summary.count)
            return &series->releases[i];
    return NULL;
}

size_t series_recent(const struct history *history, const struct series *series,
                     const struct point **points, size_t limit) {
    const struct point *latest = series_latest(history, series);
    const struct point *first = series->point_count ? series->points : series->releases;
    size_t count = 0;
    for (size_t i = (size_t)(latest - first) + 1; i-- > 0 && count < limit;)
        if (first[i].raw.summary.count && first[i].group == latest->group)
            points[limit - ++count] = &first[i];
    memmove(points, points + limit - count, count * sizeof *points);
    return count;
}

size_t history_head(const struct history *history) {
    for (size_t i = history->commit_count; i-- > 0;)
        if (history->commits[i].place == PLACE_MAIN)
            return i;
    return history->commit_count - 1;
}

size_t change_age(const struct history *history, const struct series *series,
                  const struct change *change) {
    /* On the main line, changes also grow old in a benchmark that is no longer measured. */
    if (history->commits[change->to].place == PLACE_MAIN)
        return history_head(history) - change->to;
    return series->point_count - 1 - series_point_at(series, change->to);
}

struct net_change series_recent_change(const struct project_facts *facts,
                                       const struct series *series) {
    const struct history *history = facts->history;
    struct change kept[2 * RECENT_COMMITS]; /* a step and a drift may end at each */
    struct series open = {.key = series->key, .changes = kept};
    for (size_t i = series->change_count; i-- > 0 && open.change_count < COUNT_OF(kept);) {
        const struct change *change = &series->changes[i];
        if (change_age(history, series, change) >= RECENT_COMMITS)
            break;
        /* A recovered change stays, to cancel the one that undid it. */
        enum alert_state state = change_state(history, &facts->alerts->log, series, change);
        if (state == ALERT_OPEN || state == ALERT_RECOVERED)
            kept[open.change_count++] = *change;
    }
    return series_net_change(history, &open, 0);
}
