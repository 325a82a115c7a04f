#include "engine/history/source.h"

#include "core/base/text.h"
#include "engine/history/history.h"

#include <stdlib.h>
#include <string.h>

/* Where the SHA's node is, or would go. */
static struct node **slot_of(const struct timeline *timeline, const char *sha) {
    uint64_t hash = 0;
    for (size_t length = strlen(sha); length >= sizeof hash; length -= sizeof hash) {
        uint64_t word;
        memcpy(&word, sha + length - sizeof word, sizeof word);
        hash = (hash ^ word) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 32;
    }
    size_t slot = hash % timeline->slot_count;
    while (timeline->slots[slot] && strcmp(timeline->slots[slot]->commit.sha, sha) != 0)
        slot = (slot + 1) % timeline->slot_count;
    return &timeline->slots[slot];
}

struct node *timeline_find(const struct timeline *timeline, const char *sha) {
    return sha ? *slot_of(timeline, sha) : NULL;
}

void timeline_place(struct timeline *timeline, struct node *node, enum commit_place place,
                    size_t distance) {
    struct history *history = timeline->history;
    node->index = history->commit_count++;
    size_t position = node->index > 0 ? history->commits[node->index - 1].position + distance : 0;
    history->commits[node->index] = (struct history_commit){node->commit, place, position};
}

static bool is_waiting(const struct node *node) {
    return node && node->first_run && node->index == NOWHERE;
}

static bool add_tag(struct arena *arena, struct node *node, const char *tag, struct error *err) {
    /* Among so many, a repeat does less harm than the search for it. */
    enum { MOST_SEARCHED = 1000 };
    return (node->commit.tags.count <= MOST_SEARCHED && strings_contain(&node->commit.tags, tag)) ||
           strings_add(arena, &node->commit.tags, tag, err);
}

static bool learn_from_run(struct timeline *timeline, const struct stored_run *stored,
                           struct error *err) {
    const struct commit *said = &stored->run.commit;
    struct node *node = timeline_find(timeline, said->sha);
    if (!node->first_run) {
        node->first_run = stored->number;
        node->commit.date = stored->run.measured_at;
    }
    node->in_earnest |=
        !text_equal(stored->run.source, SOURCE_COMPARE) && stored->run.line != LINE_SIDE;
    if (stored->run.line == LINE_MAIN &&
        (!node->seen_on_main || stored->run.measured_at < node->seen_on_main->run.measured_at))
        node->seen_on_main = stored;
    if (said->parents.count > 0)
        node->commit.parents = said->parents;
    if (said->subject)
        node->commit.subject = said->subject;
    if (said->date)
        node->commit.date = said->date;
    for (size_t i = 0; i < said->tags.count; i++)
        if (!add_tag(timeline->arena, node, said->tags.items[i], err))
            return false;
    return true;
}

static bool gather_nodes(struct timeline *timeline, const struct catalogue *catalogue,
                         struct error *err) {
    const char **shas = arena_alloc(timeline->arena, 2 * catalogue->run_count, sizeof *shas);
    if (!shas)
        return fail_memory(err);
    size_t count = 0;
    const char *last_reference = NULL;
    for (size_t i = 0; i < catalogue->run_count; i++) {
        const struct run *run = &catalogue->runs[i].run;
        shas[count++] = run->commit.sha;
        if (run->reference && !text_equal(run->reference, last_reference))
            last_reference = shas[count++] = run->reference;
    }
    strings_sort(&(struct strings){shas, count});

    timeline->nodes = arena_alloc(timeline->arena, count, sizeof *timeline->nodes);
    timeline->history->commits = arena_alloc(timeline->arena, count, sizeof(struct history_commit));
    timeline->slot_count = 2 * count + 1;
    timeline->slots = arena_alloc(timeline->arena, timeline->slot_count, sizeof *timeline->slots);
    if (!timeline->nodes || !timeline->history->commits || !timeline->slots)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || strcmp(shas[i], shas[i - 1]) != 0)
            timeline->nodes[timeline->node_count++] =
                (struct node){.commit.sha = shas[i], .index = NOWHERE};
    for (size_t i = 0; i < timeline->node_count; i++)
        *slot_of(timeline, timeline->nodes[i].commit.sha) = &timeline->nodes[i];
    for (size_t i = 0; i < catalogue->run_count; i++)
        if (!learn_from_run(timeline, &catalogue->runs[i], err))
            return false;
    return true;
}

static bool knows_any(const struct timeline *timeline, struct repo *repo) {
    for (size_t i = 0; i < timeline->node_count; i++)
        if (repo_has_commit(repo, timeline->nodes[i].commit.sha))
            return true;
    return false;
}

/* A whole clone has the last word on tags, since they may have moved or gone. */
static bool update_tags(struct timeline *timeline, struct repo *repo, bool whole,
                        struct error *err) {
    struct tag *tags;
    size_t count;
    if (!repo_tags(repo, timeline->arena, NULL, &tags, &count, err))
        return false;
    for (size_t i = 0; whole && i < timeline->node_count; i++)
        timeline->nodes[i].commit.tags = (struct strings){0};
    for (size_t i = 0; i < count; i++) {
        struct node *node = timeline_find(timeline, tags[i].sha);
        if (node && !add_tag(timeline->arena, node, tags[i].name, err))
            return false;
    }
    return true;
}

/* The flags of lineage_request, set for the measured commits that are not among `shas`. */
static bool *all_but(const struct timeline *timeline, const struct strings *shas) {
    bool *eligible = arena_alloc(timeline->arena, timeline->node_count, sizeof *eligible);
    for (size_t i = 0; eligible && i < timeline->node_count; i++)
        eligible[i] = is_waiting(&timeline->nodes[i]);
    for (size_t i = 0; eligible && i < shas->count; i++) {
        const struct node *node = timeline_find(timeline, shas->items[i]);
        if (node)
            eligible[node - timeline->nodes] = false;
    }
    return eligible;
}

/* What a shallow clone lacks, and the runs remember: the commits before its oldest. */
static bool place_before(struct timeline *timeline, const struct commit *oldest, bool *eligible,
                         size_t *distance, struct error *err) {
    for (size_t i = 0; i < timeline->node_count; i++)
        eligible[i] &= timeline->nodes[i].commit.date <= oldest->date;
    const char *parent = oldest->parents.items[0];
    if (!lineage_place(timeline, (struct lineage_request){eligible, PLACE_MAIN, parent}, err))
        return false;
    const struct node *node = timeline_find(timeline, parent);
    *distance = node && node->index != NOWHERE ? 1 : 2;
    return true;
}

/* An imported commit that the repository lacks, as after history was rewritten. */
struct stranger {
    struct node *node;
    bool leads; /* it was stored before any commit of the line */
};

struct strangers {
    struct stranger *items; /* in the order in which they are placed */
    size_t count;
};

static int compare_strangers(const void *left, const void *right) {
    const struct stranger *a = left, *b = right;
    if (a->leads != b->leads)
        return a->leads ? -1 : 1;
    if (a->node->commit.date != b->node->commit.date)
        return a->node->commit.date < b->node->commit.date ? -1 : 1;
    return (a->node->first_run > b->node->first_run) - (a->node->first_run < b->node->first_run);
}

/* A run of a lost commit has its parents; an import of a foreign one has none. Those that may be
 * later than the whole line, such as commits that were never fetched, get no place on it. */
static bool find_strangers(struct timeline *timeline, struct repo *repo,
                           const struct catalogue *catalogue, const struct strings *line,
                           bool *eligible, struct strangers *strangers, struct error *err) {
    int64_t first_run = INT64_MAX, last_date = INT64_MIN;
    for (size_t i = 0; i < line->count; i++) {
        const struct node *node = timeline_find(timeline, line->items[i]);
        if (is_waiting(node) && node->first_run < first_run)
            first_run = node->first_run;
        if (is_waiting(node) && node->commit.date > last_date)
            last_date = node->commit.date;
    }
    bool *is_dated = arena_alloc(timeline->arena, timeline->node_count, sizeof *is_dated);
    strangers->items = arena_alloc(timeline->arena, timeline->node_count, sizeof *strangers->items);
    if (!is_dated || !strangers->items)
        return fail_memory(err);
    for (size_t i = 0; i < catalogue->run_count; i++) {
        const struct run *run = &catalogue->runs[i].run;
        is_dated[timeline_find(timeline, run->commit.sha) - timeline->nodes] |=
            run->commit.date != 0;
    }
    size_t later_count = 0;
    for (size_t i = 0; i < timeline->node_count; i++) {
        struct node *node = &timeline->nodes[i];
        eligible[i] = eligible[i] && node->commit.parents.count == 0 &&
                      !repo_has_commit(repo, node->commit.sha);
        bool leads = node->first_run < first_run;
        if (eligible[i] && node->in_earnest &&
            (leads || (is_dated[i] && node->commit.date <= last_date))) {
            strangers->items[strangers->count++] = (struct stranger){node, leads};
            eligible[i] = false;
        }
        later_count += eligible[i] && node->in_earnest;
    }
    timeline->history->left_out += later_count;
    qsort(strangers->items, strangers->count, sizeof *strangers->items, compare_strangers);
    return lineage_place(timeline, (struct lineage_request){eligible, PLACE_UNKNOWN, NULL}, err);
}

/* Places those that come before `next`, or all for NULL. Returns whether there were any. */
static bool place_strangers(struct timeline *timeline, struct strangers *strangers,
                            const struct node *next) {
    size_t count = strangers->count;
    for (; strangers->count; strangers->items++, strangers->count--) {
        const struct stranger *stranger = strangers->items;
        if (next && !stranger->leads && stranger->node->commit.date >= next->commit.date)
            break;
        timeline_place(timeline, stranger->node, PLACE_MAIN, strangers->count == count ? 2 : 1);
    }
    return strangers->count < count;
}

static bool place_line(struct timeline *timeline, struct repo *repo,
                       const struct catalogue *catalogue, const char *tip, struct error *err) {
    struct strings line = {0};
    struct commit oldest;
    if (!repo_first_parents(repo, timeline->arena, NULL, tip, &line, err) ||
        !repo_commit(repo, timeline->arena, line.count > 0 ? line.items[0] : tip, &oldest, err))
        return false;
    bool *eligible = all_but(timeline, &line);
    if (!eligible)
        return fail_memory(err);
    size_t distance = 1;
    struct strangers strangers = {0};
    bool is_cut = oldest.parents.count > 0;
    if (is_cut ? !place_before(timeline, &oldest, eligible, &distance, err)
               : !find_strangers(timeline, repo, catalogue, &line, eligible, &strangers, err))
        return false;
    for (size_t i = 0; i < line.count; i++, distance++) {
        struct node *node = timeline_find(timeline, line.items[i]);
        if (is_waiting(node)) {
            distance += place_strangers(timeline, &strangers, node);
            timeline_place(timeline, node, PLACE_MAIN, distance);
            distance = 0;
        }
    }
    place_strangers(timeline, &strangers, NULL);
    return true;
}

static bool place_without_repository(struct timeline *timeline, struct error *err) {
    bool *eligible = all_but(timeline, &(struct strings){0});
    return eligible
               ? lineage_place(timeline, (struct lineage_request){eligible, PLACE_MAIN, NULL}, err)
               : fail_memory(err);
}

static int compare_releases(const void *left, const void *right, void *context) {
    const struct release *a = left;
    const struct release *b = right;
    const struct node *nodes = context;
    int order = version_compare(a->tag, b->tag);
    /* Of a tag that has moved, the later sighting comes first. */
    return order ? order : nodes[a->commit].first_run < nodes[b->commit].first_run ? 1 : -1;
}

/* Lists the releases with their nodes' numbers in place of their commits'. */
static bool gather_releases(struct timeline *timeline, const char *pattern, struct error *err) {
    struct release *all = NULL;
    size_t count = 0;
    for (size_t i = 0; i < timeline->node_count; i++) {
        const struct strings *tags = &timeline->nodes[i].commit.tags;
        for (size_t k = 0; timeline->nodes[i].first_run && k < tags->count; k++) {
            if (!text_matches(pattern, tags->items[k]))
                continue;
            struct release *release = ARENA_APPEND(timeline->arena, all, count);
            if (!release)
                return fail_memory(err);
            *release = (struct release){tags->items[k], i};
        }
    }
    if (count > 0)
        qsort_r(all, count, sizeof *all, compare_releases, timeline->nodes);
    struct history *history = timeline->history;
    history->releases = all;
    history->release_count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || strcmp(all[i].tag, all[history->release_count - 1].tag) != 0)
            all[history->release_count++] = all[i];
    return true;
}

static bool place_releases(struct timeline *timeline, const char *pattern, struct error *err) {
    if (!gather_releases(timeline, pattern, err))
        return false;
    struct history *history = timeline->history;
    const char *previous = NULL;
    for (size_t i = 0; i < history->release_count; i++) {
        struct node *node = &timeline->nodes[history->releases[i].commit];
        bool follows = previous && strings_contain(&node->commit.parents, previous);
        if (is_waiting(node))
            timeline_place(timeline, node, pattern ? PLACE_MAIN : PLACE_RELEASE, follows ? 1 : 2);
        history->releases[i].commit = node->index;
        previous = node->commit.sha;
    }
    return true;
}

bool timeline_build(struct timeline *timeline, const struct history_request *request,
                    const struct catalogue *catalogue, struct error *err) {
    struct repo *repo = request->repo;
    struct branch branch = {0};
    if (!gather_nodes(timeline, catalogue, err) ||
        (repo && !branch_find(repo, timeline->arena, request->branch, &branch, err)))
        return false;
    /* A repository that knows none of the commits is not theirs, and says nothing about them. */
    bool related = branch.tip && (repo_is_shallow(repo) || knows_any(timeline, repo));
    if (related && !update_tags(timeline, repo, !repo_is_shallow(repo), err))
        return false;
    if (!request->tags && !(related ? place_line(timeline, repo, catalogue, branch.tip, err)
                                    : place_without_repository(timeline, err)))
        return false;
    if (!place_releases(timeline, request->tags, err))
        return false;

    timeline->history->branch = related ? branch.name : NULL;
    for (size_t i = 0; i < timeline->node_count; i++)
        timeline->history->left_out += is_waiting(&timeline->nodes[i]);
    return true;
}
