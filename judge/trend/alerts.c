#include "judge/trend/alerts.h"

#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In measured commits: how far a step may move as results arrive. */
enum { NEARBY = 5 };

struct change_mark change_mark(const struct series_key *key, const struct change *change) {
    struct change_mark mark;
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, key->name);
    hash_add_text(&hash, key->metric);
    hash_add_text(&hash, change->is_drift ? "drift" : "step");
    hash_add_text(&hash, change->change > 0 ? "up" : "down");
    snprintf(mark.text, sizeof mark.text, "%.8s", hash_end(&hash).hex);
    return mark;
}

/* How many commits lie between the change's suspects and those that the entry was about. */
static size_t distance(const struct triage *entry, const struct change *change) {
    if (change->from >= entry->commit_index)
        return change->from - entry->commit_index + 1;
    return entry->from_index >= change->to ? entry->from_index - change->to + 1 : 0;
}

static bool is_nearest(const struct series *series, const struct change *change,
                       const struct triage *entry) {
    for (const struct change *other = series->changes;
         other < series->changes + series->change_count; other++) {
        bool is_rival = other != change && other->is_drift == change->is_drift &&
                        (other->change > 0) == (change->change > 0);
        if (is_rival &&
            (other->to == entry->commit_index || distance(entry, other) < distance(entry, change)))
            return false;
    }
    return true;
}

/* Whether a drift has gone on since the entry for longer than it had before. What was decided of a
 * few percent would otherwise cover any amount. */
static bool has_outgrown(const struct change *change, const struct triage *entry) {
    size_t seen = entry->commit_index;
    return change->is_drift && change->to > seen + NEARBY && change->to + change->from > 2 * seen;
}

/* An entry follows the changes that it saw when they move. It also covers those that show at its
 * commit later, unless it called the alert noise, which more evidence puts in doubt. */
static bool is_about(const struct triage *entry, const struct series *series,
                     const struct change *change) {
    bool is_here = entry->commit_index == change->to;
    if (is_here && !(entry->remark.sets_state && entry->remark.state == ALERT_NOISE))
        return true;
    if (has_outgrown(change, entry))
        return false;
    return (is_here || (distance(entry, change) <= NEARBY && is_nearest(series, change, entry))) &&
           strstr(entry->marks, change_mark(&series->key, change).text);
}

/* Whether the series has since been back at the level before the change, or beyond it. */
static bool is_undone(const struct history *history, const struct series *series,
                      const struct change *change) {
    double sign = change->change > 0 ? 1 : -1, factor = 1 + change->change;
    for (const struct change *later = change + 1; later < series->changes + series->change_count;
         later++) {
        factor *= 1 + later->change;
        bool has_ratio = isfinite(factor) && change->before > 0 && change->after > 0;
        if (sign * later->change < 0 && (has_ratio ? sign * (factor - 1) < history->threshold
                                                   : sign * (later->after - change->before) <= 0))
            return true;
    }
    return false;
}

enum alert_state change_state(const struct history *history, const struct triage_log *log,
                              const struct series *series, const struct change *change) {
    enum alert_state state = ALERT_OPEN;
    for (size_t i = 0; i < log->count; i++) {
        const struct triage *entry = &log->entries[i];
        if (entry->remark.sets_state && is_about(entry, series, change))
            state = entry->remark.state;
        else if (entry->remark.sets_state && entry->commit_index == change->to)
            state = ALERT_OPEN;
    }
    return state == ALERT_OPEN && is_undone(history, series, change) ? ALERT_RECOVERED : state;
}

bool alerts_add_series(struct alerts *alerts, struct arena *arena, const struct history *history,
                       const struct series *series, struct error *err) {
    for (size_t i = 0; i < series->change_count; i++) {
        struct alert_change *added = ARENA_APPEND(arena, alerts->changes, alerts->change_count);
        if (!added)
            return fail_memory(err);
        *added = (struct alert_change){.key = series->key, .change = series->changes[i]};
        added->state = change_state(history, &alerts->log, series, &series->changes[i]);
        for (size_t k = 0; k < alerts->log.count; k++) {
            const struct triage *entry = &alerts->log.entries[k];
            if (!is_about(entry, series, &series->changes[i]))
                continue;
            const struct triage **slot = ARENA_APPEND(arena, added->entries, added->entry_count);
            if (!slot)
                return fail_memory(err);
            *slot = entry;
        }
    }
    return true;
}

static int gravity(const struct change *change) {
    return change->verdict == VERDICT_REGRESSED ? 2 : change->verdict != VERDICT_IMPROVED;
}

static int compare_changes(const void *left, const void *right) {
    const struct alert_change *one = left, *other = right;
    const struct change *a = &one->change, *b = &other->change;
    if (a->to != b->to)
        return a->to > b->to ? -1 : 1;
    if (gravity(a) != gravity(b))
        return gravity(b) - gravity(a);
    if (fabs(a->change) != fabs(b->change))
        return fabs(a->change) > fabs(b->change) ? -1 : 1;
    int order = strcmp(one->key.name, other->key.name);
    return order ? order : strcmp(one->key.metric, other->key.metric);
}

/* The gravest changes decide: open if any is, and recovered only if all are. */
static enum alert_state state_of(const struct alert *alert) {
    enum alert_state state = ALERT_RECOVERED;
    for (size_t i = 0; i < alert->change_count; i++) {
        const struct alert_change *change = &alert->changes[i];
        if (change->change.verdict == alert->verdict &&
            (change->state == ALERT_OPEN || state == ALERT_RECOVERED))
            state = change->state;
    }
    return state;
}

/* `is_wanted` has a flag for each entry of the log, and is left cleared. */
static bool gather_entries(struct alert *alert, struct arena *arena, const struct triage_log *log,
                           bool *is_wanted, struct error *err) {
    for (size_t i = 0; i < alert->change_count; i++)
        for (size_t k = 0; k < alert->changes[i].entry_count; k++)
            is_wanted[alert->changes[i].entries[k] - log->entries] = true;
    for (size_t i = 0; i < log->count; i++) {
        const struct triage *entry = &log->entries[i];
        if (!is_wanted[i])
            continue;
        is_wanted[i] = false;
        const struct triage **slot = ARENA_APPEND(arena, alert->entries, alert->entry_count);
        if (!slot)
            return fail_memory(err);
        *slot = entry;
        /* The watcher's report does not replace what a person wrote. */
        if (entry->remark.note && !(entry->answers && alert->note))
            alert->note = entry->remark.note;
        alert->link = entry->remark.link ? entry->remark.link : alert->link;
        alert->culprit = entry->culprit ? entry->culprit : alert->culprit;
        alert->awaits_bisect |= triage_awaits_bisect(log, entry);
    }
    return true;
}

bool alerts_finish(struct alerts *alerts, struct arena *arena, struct error *err) {
    struct alert_change *changes = alerts->changes;
    bool *is_wanted = arena_alloc(arena, alerts->log.count, sizeof *is_wanted);
    if (!is_wanted)
        return fail_memory(err);
    if (alerts->change_count > 0)
        qsort(changes, alerts->change_count, sizeof *changes, compare_changes);
    for (size_t first = 0, end = 0; first < alerts->change_count; first = end) {
        while (end < alerts->change_count && changes[end].change.to == changes[first].change.to)
            end++;
        struct alert *alert = ARENA_APPEND(arena, alerts->items, alerts->count);
        if (!alert)
            return fail_memory(err);
        *alert = (struct alert){.commit = changes[first].change.to,
                                .changes = &changes[first],
                                .change_count = end - first,
                                .verdict = changes[first].change.verdict};
        alert->state = state_of(alert);
        if (!gather_entries(alert, arena, &alerts->log, is_wanted, err))
            return false;
    }
    return true;
}

const struct alert *alerts_find(const struct alerts *alerts, const struct history *history,
                                const char *sha) {
    for (size_t i = 0; i < alerts->count; i++)
        if (text_equal(history->commits[alerts->items[i].commit].commit.sha, sha))
            return &alerts->items[i];
    return NULL;
}
