#include "engine/webhook/announce.h"

#include "core/base/clock.h"
#include "core/base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A comparison, or else change points. */
struct topic {
    struct event_origin origin;
    const struct comparison *comparison;
    const struct strings *span;
    const struct announced_change *changes;
    size_t change_count;
};

/* One message in the making, for one target. */
struct outgoing {
    struct store *store;
    struct arena *arena;
    const struct target *target;
    /* The sum of its findings' hashes: the same news gets the same id in any order and on any
     * machine, which lets a receiver drop a repeat that this store could not know of. */
    unsigned char id[16];
    bool has_news;
};

struct finding {
    enum event_kind kind;
    const char *name;
    const char *metric;
    double size;
    const char *place;
    const char *other_place;      /* where it is also recorded; may be NULL */
    const struct strings *nearby; /* where it would not be news either */
};

static struct digest hash_texts(const char *first, const char *second, const char *third) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, first);
    hash_add_text(&hash, second);
    hash_add_text(&hash, third);
    return hash_end(&hash);
}

static void add_to_id(struct outgoing *outgoing, struct digest digest) {
    unsigned char bytes[sizeof outgoing->id] = {0};
    sodium_hex2bin(bytes, sizeof bytes, digest.hex, strlen(digest.hex), NULL, NULL, NULL);
    sodium_add(outgoing->id, bytes, sizeof bytes);
}

/* Records the finding as announced, and says whether it had not been. */
static bool consider(struct outgoing *outgoing, const struct finding *finding, bool *is_news,
                     struct error *err) {
    const double growth = 1.5, noise = 0.05, largest = 1e9;
    /* A webhook that is given a new URL is a new audience. */
    struct digest audience = hash_texts("audience", outgoing->target->name, outgoing->target->url);
    struct digest key = hash_texts(event_names[finding->kind], finding->name, finding->metric);
    double size = fmin(fabs(finding->size), largest);
    struct announcement record = {audience.hex, key.hex, finding->place, (size - noise) / growth};
    struct strings places = {0};
    if (!announcement_places(outgoing->store, outgoing->arena, &record, &places, err))
        return false;
    *is_news = !strings_contain(&places, finding->place);
    for (size_t i = 0; i < places.count; i++)
        *is_news &= !strings_contain(finding->nearby, places.items[i]);
    if (!*is_news)
        return true;

    outgoing->has_news = true;
    add_to_id(outgoing, hash_texts(key.hex, finding->place, NULL));
    record.size = size;
    if (!announcement_add(outgoing->store, &record, err))
        return false;
    record.place = finding->other_place;
    return !record.place || announcement_add(outgoing->store, &record, err);
}

/* Releases the event. */
static bool post(const struct outgoing *outgoing, struct buffer *event, struct error *err) {
    char digits[2 * sizeof outgoing->id + 1];
    char id[sizeof digits + sizeof "msg_"];
    snprintf(id, sizeof id, "msg_%s",
             sodium_bin2hex(digits, sizeof digits, outgoing->id, sizeof outgoing->id));
    struct outbox_message message = {outgoing->target->name, id, buffer_text(event)};
    bool ok = buffer_check(event, err) && outbox_add(outgoing->store, &message, clock_unix(), err);
    buffer_release(event);
    return ok;
}

static bool consider_rows(struct outgoing *outgoing, const struct comparison *comparison,
                          struct finding finding, size_t *count, struct error *err) {
    for (size_t i = 0; comparison && i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        bool is_news;
        if (!event_concerns(finding.kind, row))
            continue;
        ++*count;
        finding.name = row->name;
        finding.metric = row->metric;
        finding.size = row_worsening(row);
        if (!consider(outgoing, &finding, &is_news, err))
            return false;
    }
    return true;
}

static bool consider_comparison(struct outgoing *outgoing, enum event_kind kind,
                                const struct comparison *comparison, const struct strings *span,
                                struct error *err) {
    const struct commit *head = &comparison->head;
    const struct strings nowhere = {0};
    const char *sha = head->sha ? head->sha : "";
    struct finding finding = {.kind = kind, .place = sha, .nearby = span};
    if (comparison->head_is_dirty && !(finding.place = arena_format(outgoing->arena, "%s+", sha)))
        return fail_memory(err);
    /* A test merge is thrown away, but the branch that it merged is in the next one too. */
    if (!comparison->head_is_dirty && head->parents.count == 2 &&
        text_equal(head->parents.items[0], comparison->base.sha))
        finding.other_place = head->parents.items[1];
    add_to_id(outgoing, hash_texts("base", comparison->base.sha, NULL));

    /* A slowdown since an anchor stays for as long as that does, so that is its place. */
    const struct comparison *anchored = kind == EVENT_REGRESSION ? comparison->anchored : NULL;
    struct finding of_anchor = {.kind = kind, .nearby = &nowhere};
    if (anchored && !(of_anchor.place = arena_format(outgoing->arena, "%s..",
                                                     anchored->base.sha ? anchored->base.sha : "")))
        return fail_memory(err);
    size_t count = 0;
    if (!consider_rows(outgoing, comparison, finding, &count, err) ||
        !consider_rows(outgoing, anchored, of_anchor, &count, err))
        return false;

    /* An event about no row in particular is news at each commit. */
    struct finding whole = {.kind = kind, .place = finding.place, .nearby = &nowhere};
    bool is_news;
    return count > 0 || consider(outgoing, &whole, &is_news, err);
}

static bool add_comparison(struct outgoing outgoing, const struct topic *topic, struct error *err) {
    const struct comparison *comparison = topic->comparison;
    for (enum event_kind kind = 0; kind <= EVENT_PASS; kind++) {
        /* What fails the gate reaches those who asked for regressions, as it may hide one. */
        bool is_look = kind == EVENT_INCONCLUSIVE && comparison->outcome == OUTCOME_LOOK;
        bool is_wanted =
            outgoing.target->wants[kind] || (is_look && outgoing.target->wants[EVENT_REGRESSION]);
        if (!is_wanted || !event_applies(kind, comparison))
            continue;
        if (!consider_comparison(&outgoing, kind, comparison, topic->span, err))
            return false;
        if (!outgoing.has_news)
            return true;
        struct buffer event = {0};
        event_write_comparison(&event, kind, comparison, topic->origin);
        return post(&outgoing, &event, err);
    }
    return true;
}

/* A step back, right after a step, is a change of its own. */
static bool consider_change(struct outgoing *outgoing, const struct announced_change *change,
                            bool *is_news, struct error *err) {
    struct finding finding = {
        .kind = EVENT_CHANGE_POINT,
        .name = change->key.name,
        .metric = arena_format(outgoing->arena, "%s%c", change->key.metric,
                               change->step.change < 0 ? '-' : '+'),
        .place = change->sha,
        .nearby = &change->nearby,
    };
    return finding.metric ? consider(outgoing, &finding, is_news, err) : fail_memory(err);
}

static bool cover_changes(struct outgoing outgoing, const struct topic *topic, struct error *err) {
    const struct comparison *comparison = topic->comparison;
    for (size_t i = 0; outgoing.target->wants[EVENT_REGRESSION] && i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        struct announced_change change = {.key = {.name = row->name, .metric = row->metric},
                                          .sha = comparison->head.sha,
                                          .step.change = row->estimate.change};
        bool is_news;
        if (row_blocks(row) && !consider_change(&outgoing, &change, &is_news, err))
            return false;
    }
    return true;
}

static bool add_changes(struct outgoing outgoing, const struct topic *topic, struct error *err) {
    if (!outgoing.target->wants[EVENT_CHANGE_POINT])
        return true;
    struct announced_change *fresh =
        arena_alloc(outgoing.arena, topic->change_count + 1, sizeof *fresh);
    size_t fresh_count = 0;
    if (!fresh)
        return fail_memory(err);
    for (size_t i = 0; i < topic->change_count; i++) {
        const struct announced_change *change = &topic->changes[i];
        bool is_news;
        if (!consider_change(&outgoing, change, &is_news, err))
            return false;
        if (is_news)
            fresh[fresh_count++] = *change;
    }
    if (!outgoing.has_news)
        return true;
    /* Two projects of a server may follow one repository, and post to one receiver. */
    if (outgoing.target->is_served)
        add_to_id(&outgoing, hash_texts("project", topic->origin.project, NULL));
    struct buffer event = {0};
    event_write_changes(&event, fresh, fresh_count, topic->origin);
    return post(&outgoing, &event, err);
}

typedef bool enqueuer(struct outgoing outgoing, const struct topic *topic, struct error *err);

static bool for_each_target(struct store *store, const struct targets *targets, enqueuer *enqueue,
                            const struct topic *topic, struct error *err) {
    if (!store_begin(store, err))
        return false;
    struct arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < targets->count; i++) {
        struct outgoing outgoing = {.store = store, .arena = &arena, .target = &targets->items[i]};
        if (outgoing.target->url)
            ok = enqueue(outgoing, topic, err);
    }
    arena_release(&arena);
    return store_end(store, ok, err);
}

bool enqueue_comparison(struct store *store, const struct targets *targets,
                        const struct comparison *comparison, const struct strings *span,
                        struct event_origin origin, struct error *err) {
    struct topic topic = {.origin = origin, .comparison = comparison, .span = span};
    return for_each_target(store, targets, add_comparison, &topic, err);
}

bool enqueue_cover_changes(struct store *store, const struct targets *targets,
                           const struct comparison *comparison, struct error *err) {
    return for_each_target(store, targets, cover_changes, &(struct topic){.comparison = comparison},
                           err);
}

bool enqueue_changes(struct store *store, const struct targets *targets,
                     const struct announced_change *changes, size_t count,
                     struct event_origin origin, struct error *err) {
    struct topic topic = {.origin = origin, .changes = changes, .change_count = count};
    return for_each_target(store, targets, add_changes, &topic, err);
}
