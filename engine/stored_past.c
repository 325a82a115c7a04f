#include "engine/stored_comparison.h"

#include "engine/history/source.h"
#include "judge/judge.h"
#include "reports/phrases.h"

#include <math.h>
#include <stdlib.h>

/* One result's place among those that it compares with. */
struct entry {
    struct past_result past;
    const struct result *result;
    size_t group;
    size_t first, end;           /* the group's items */
    const struct entry *sibling; /* the next at this node; the newest of a group comes first */
};

struct track {
    struct entry *entries;     /* by group, then by date */
    struct past_result *items; /* those of the entries */
    size_t count;
    const struct entry **at_node;
};

struct stored_past {
    const struct history *history;
    struct track linked;     /* for each commit that references reach; a group is a chain */
    struct track by_machine; /* for each run */
    struct track counts;     /* of a size or a count: for each run, in one group */
};

static int64_t date_of(const struct run *run) {
    return run->commit.date ? run->commit.date : run->measured_at;
}

static int by_date(const void *left, const void *right) {
    const struct stored_run *a = ((const struct result *)left)->run->stored;
    const struct stored_run *b = ((const struct result *)right)->run->stored;
    if (date_of(&a->run) != date_of(&b->run))
        return date_of(&a->run) < date_of(&b->run) ? -1 : 1;
    if (a->run.measured_at != b->run.measured_at)
        return a->run.measured_at < b->run.measured_at ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static bool track_reserve(struct arena *arena, struct track *track, size_t result_count,
                          size_t node_count) {
    track->entries = arena_alloc(arena, result_count, sizeof *track->entries);
    track->items = arena_alloc(arena, result_count, sizeof *track->items);
    track->at_node = arena_alloc(arena, node_count, sizeof *track->at_node);
    return track->entries && track->items && track->at_node;
}

static void track_add(struct track *track, const struct result *result, double value,
                      size_t group) {
    struct entry *entry = &track->entries[track->count++];
    *entry = (struct entry){.past = {value, result->run->node}, .result = result, .group = group};
    track->at_node[result->run->node] = entry;
}

static int by_group(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->result > b->result) - (a->result < b->result);
}

static void track_finish(struct track *track) {
    struct entry *entries = track->entries;
    if (track->count > 0)
        qsort(entries, track->count, sizeof *entries, by_group);
    for (size_t i = 0; i < track->count; i++)
        track->at_node[entries[i].past.commit] = NULL;
    for (size_t first = 0, end = 0; first < track->count; first = end) {
        while (end < track->count && entries[end].group == entries[first].group)
            end++;
        for (size_t i = first; i < end; i++) {
            entries[i].first = first;
            entries[i].end = end;
            entries[i].sibling = track->at_node[entries[i].past.commit];
            track->at_node[entries[i].past.commit] = &entries[i];
            track->items[i] = entries[i].past;
        }
    }
}

bool stored_past_make(struct arena *arena, const struct history *history, struct results *results,
                      struct stored_past **out, struct error *err) {
    size_t count = results->count, nodes = history->source->timeline.node_count;
    bool is_count = count > 0 && unit_is_exact(results->items[0].description->unit);
    struct stored_past *past = *out = ARENA_NEW(arena, struct stored_past);
    if (!past || !track_reserve(arena, &past->by_machine, count, nodes) ||
        !track_reserve(arena, &past->linked, is_count ? 0 : count, nodes) ||
        !track_reserve(arena, &past->counts, is_count ? count : 0, nodes))
        return fail_memory(err);
    past->history = history;
    if (count > 0)
        qsort(results->items, count, sizeof *results->items, by_date);
    for (const struct result *result = results->items; result < results->items + count; result++) {
        struct linked_level linked = results->trend[result->run->node];
        if (result->summary.count == 0)
            continue;
        track_add(&past->by_machine, result, result->summary.mean,
                  results->machines[result->run->testbed]);
        if (is_count)
            track_add(&past->counts, result, result->summary.mean, 0);
        else if (linked.level > 0 && isfinite(linked.level) &&
                 !past->linked.at_node[result->run->node])
            track_add(&past->linked, result, linked.level, linked.chain);
    }
    track_finish(&past->linked);
    track_finish(&past->by_machine);
    track_finish(&past->counts);
    return true;
}

static void move_to_trend(struct summary *side, double value) {
    double factor = value / side->value;
    if (!isfinite(factor) || factor <= 0)
        return;
    side->value = value;
    side->low *= factor;
    side->open *= factor;
    side->close *= factor;
    side->high *= factor;
    side->mean *= factor;
}

/* The newest entries of the two commits in one group. */
struct meeting {
    const struct entry *base;
    const struct entry *head;
};

static const struct entry *next_group(const struct entry *entry) {
    size_t group = entry->group;
    while (entry && entry->group == group)
        entry = entry->sibling;
    return entry;
}

/* Moves on to the first group that both have, from where the two stand. */
static bool meet(struct meeting *meeting) {
    while (meeting->base && meeting->head && meeting->base->group != meeting->head->group) {
        const struct entry **higher =
            meeting->base->group > meeting->head->group ? &meeting->base : &meeting->head;
        *higher = next_group(*higher);
    }
    return meeting->base && meeting->head;
}

struct hearing {
    const struct stored_past *past;
    struct arena *arena;
    const struct stored_pair *pair;
    size_t base, head; /* nodes */
};

static struct meeting first_at(const struct hearing *hearing, const struct track *track) {
    return (struct meeting){track->at_node[hearing->base], track->at_node[hearing->head]};
}

static bool judge_meeting(const struct hearing *hearing, const struct track *track,
                          struct meeting meeting, size_t tests, struct row *row,
                          struct past_findings *findings, struct error *err) {
    const struct entry *base = meeting.base, *head = meeting.head;
    struct past_results results = {.items = track->items + base->first,
                                   .count = base->end - base->first,
                                   .base = track->items + (base - track->entries),
                                   .head = track->items + (head - track->entries),
                                   .usual_jump =
                                       unit_is_exact(row->unit) ? 0 : hearing->pair->usual_jump,
                                   .is_report = hearing->pair->is_release,
                                   .is_linked = track == &hearing->past->linked};
    results.is_exact = result_is_exact(base->result) && result_is_exact(head->result) &&
                       counts_compare(hearing->past->history, base->result, head->result);
    if (results.is_linked) {
        move_to_trend(&row->base, base->past.value);
        move_to_trend(&row->head, head->past.value);
    } else {
        row->base = base->result->summary;
        row->head = head->result->summary;
    }
    return judge_from_past(hearing->arena, &hearing->pair->policy, results,
                           hearing->pair->gating_count * tests, row, findings, err);
}

static bool is_worse(const struct row *row, const struct row *other) {
    int ranks[2];
    for (int i = 0; i < 2; i++) {
        const struct row *each = i == 0 ? row : other;
        ranks[i] = each->verdict == VERDICT_REGRESSED      ? 3
                   : row_needs_look(each)                  ? 2
                   : each->verdict == VERDICT_INCONCLUSIVE ? 1
                                                           : 0;
    }
    return ranks[0] != ranks[1] ? ranks[0] > ranks[1] : row_worsening(row) > row_worsening(other);
}

static bool name_machine(struct arena *arena, const struct testbed *machine, struct row *row,
                         struct error *err) {
    struct buffer note = {0};
    buffer_add_text(&note, "the worst of its machines");
    if (machine->cpu || machine->cores) {
        buffer_add_text(&note, " is ");
        phrase_testbed(&note, machine);
    }
    if (row->note)
        buffer_format(&note, ": %s", row->note);
    row->note = buffer_finish(&note, arena);
    return row->note || fail_memory(err);
}

/* Each machine that measured both is a test of its own, and the row shows the worst. */
static bool judge_machines(const struct hearing *hearing, struct row *row, size_t *count,
                           struct past_findings *findings, struct error *err) {
    const struct track *track = &hearing->past->by_machine;
    *count = 0;
    for (struct meeting at = first_at(hearing, track); meet(&at); at.head = next_group(at.head))
        ++*count;
    const struct row blank = *row;
    const struct testbed *worst = NULL;
    for (struct meeting at = first_at(hearing, track); meet(&at); at.head = next_group(at.head)) {
        struct row judged = blank;
        struct past_findings its_own;
        if (!judge_meeting(hearing, track, at, *count, &judged, &its_own, err))
            return false;
        if (!worst || is_worse(&judged, row)) {
            *row = judged;
            *findings = its_own;
            worst = &hearing->past->history->testbeds[at.head->group];
        }
    }
    return *count < 2 || name_machine(hearing->arena, worst, row, err);
}

bool stored_past_judge(const struct stored_past *past, struct arena *arena,
                       const struct stored_pair *pair, struct row *row, struct shortfall *shortfall,
                       struct error *err) {
    const struct timeline *timeline = &past->history->source->timeline;
    const struct node *base = timeline_find(timeline, pair->base);
    const struct node *head = timeline_find(timeline, pair->head);
    *shortfall = (struct shortfall){0};
    if (!base || !head)
        return true;
    struct hearing hearing = {past, arena, pair, (size_t)(base - timeline->nodes),
                              (size_t)(head - timeline->nodes)};
    struct meeting linked = first_at(&hearing, &past->linked);
    if (meet(&linked))
        return judge_meeting(&hearing, &past->linked, linked, 1, row, &shortfall->history, err);
    const struct row blank = *row;
    size_t machines;
    if (!judge_machines(&hearing, row, &machines, &shortfall->history, err))
        return false;
    struct meeting counts = first_at(&hearing, &past->counts);
    if ((machines == 0 || shortfall->history.lacking > 0) && meet(&counts)) {
        *row = blank;
        return judge_meeting(&hearing, &past->counts, counts, 1, row, &shortfall->history, err);
    }
    struct meeting any = first_at(&hearing, &past->by_machine);
    shortfall->is_machine = machines == 0 && any.base && any.head;
    if (shortfall->is_machine)
        row->note = "measured on different machines, whose times do not compare";
    return true;
}
