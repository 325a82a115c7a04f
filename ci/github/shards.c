#include "ci/github/session.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "judge/judge.h"

#include <math.h>
#include <string.h>

struct shards {
    const char *name;
    unsigned count;
    const struct report *parts[MOST_SHARDS]; /* NULL where one is missing */
};

static bool load_from(struct arena *arena, const char *directory, struct shards *shards,
                      struct error *err) {
    const char *path = directory ? path_join(arena, directory, SAVED_REPORT_FILE) : NULL;
    struct report *part = ARENA_NEW(arena, struct report);
    if (!path || !part)
        return fail_memory(err);
    if (!file_exists(path))
        return true;
    if (!report_load(arena, path, part, err))
        return false;
    if (!part->shard || !text_equal(part->name, shards->name))
        return true;
    if (shards->count && part->shard_count != shards->count)
        return fail(err, "'%s' is one of %u shards, but another is one of %u: give all the same N",
                    path, part->shard_count, shards->count);
    if (shards->parts[part->shard - 1])
        return fail(err, "shard %u was saved twice: give each matrix of shards its own --name",
                    part->shard);
    shards->count = part->shard_count;
    shards->parts[part->shard - 1] = part;
    return true;
}

static bool load_all(struct arena *arena, const char *directory, struct shards *shards,
                     struct error *err) {
    struct strings names = {0};
    if (directory_exists(directory) && !directory_list(arena, directory, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (!load_from(arena, path_join(arena, directory, names.items[i]), shards, err))
            return false;
    return load_from(arena, directory, shards, err) &&
           (shards->count ||
            fail(err,
                 "every shard is missing from '%s': see the logs of their jobs, and give the "
                 "merge the same --name, --config and --filter",
                 directory));
}

static struct comparison without_results(const struct comparison *part) {
    return (struct comparison){.id = hash_random(),
                               .base = part->base,
                               .head = part->head,
                               .pull = part->pull,
                               .broken_base = part->broken_base,
                               .paired = true,
                               .testbed = part->testbed,
                               .anchor = part->anchor};
}

/* Every shard has the row of a suite that could not list its benchmarks on the base. */
static bool repeats_suite(const struct comparison *whole, const struct row *row) {
    for (size_t i = 0; !strchr(row->name, '/') && i < whole->row_count; i++)
        if (text_equal(whole->rows[i].name, row->name))
            return true;
    return false;
}

static bool add_part(struct arena *arena, struct comparison *whole, const struct comparison *part,
                     struct error *err) {
    for (size_t i = 0; i < part->row_count; i++)
        if (!repeats_suite(whole, &part->rows[i]) &&
            !comparison_add_row(arena, whole, part->rows[i], err))
            return false;
    whole->seconds = fmax(whole->seconds, part->seconds);
    if (part->measured_at > whole->measured_at)
        whole->measured_at = part->measured_at;
    if (part->anchored && !whole->anchored) {
        if (!(whole->anchored = ARENA_NEW(arena, struct comparison)))
            return fail_memory(err);
        *whole->anchored = without_results(part->anchored);
        whole->anchor = part->anchor;
    }
    return strings_merge(arena, &whole->notes, &part->notes, err) &&
           strings_merge(arena, &whole->base_libraries, &part->base_libraries, err) &&
           strings_merge(arena, &whole->head_libraries, &part->head_libraries, err) &&
           strings_merge(arena, &whole->errors, &part->errors, err) &&
           (!part->anchored || add_part(arena, whole->anchored, part->anchored, err));
}

static bool is_about(const struct comparison *part, const char *base, const char *head) {
    const char *asked = part->broken_base ? part->broken_base : part->base.sha;
    return text_equal(part->head.sha, head) && (!base || text_equal(asked, base));
}

static bool add_shard(struct arena *arena, const struct report *part, const char *base,
                      const char *head, struct report *whole, struct error *err) {
    const struct comparison *from = &part->comparison;
    struct comparison *to = &whole->comparison;
    if (!is_about(from, base, head)) {
        /* A shard that failed early did not get as far as choosing the commits. */
        const char *why = from->errors.count ? from->errors.items[0]
                                             : "it compared other commits: run all the jobs again";
        return strings_add(arena, &to->errors,
                           arena_format(arena, "shard %u: %s", part->shard, why), err);
    }
    if (!to->id.hex[0]) {
        struct strings errors = to->errors;
        *to = without_results(from);
        to->errors = errors;
    }
    whole->strict |= part->strict;
    whole->no_baseline |= part->no_baseline;
    whole->is_untouched |= part->is_untouched;
    whole->label_limited |= part->label_limited;
    whole->label_added |= part->label_added;
    if (from->testbed.cpu && !text_equal(from->testbed.cpu, to->testbed.cpu) &&
        !strings_add(arena, &to->notes,
                     arena_format(arena, "shard %u ran on %s", part->shard, from->testbed.cpu),
                     err))
        return false;
    return add_part(arena, to, from, err);
}

bool shards_merge(struct arena *arena, const char *directory, const char *base, const char *head,
                  bool base_has_config, struct report *report, struct error *err) {
    struct shards shards = {.name = report->name};
    struct comparison *whole = &report->comparison;
    if (!load_all(arena, directory, &shards, err))
        return false;
    for (unsigned i = 0; i < shards.count; i++) {
        const struct report *part = shards.parts[i];
        bool ok = part ? add_shard(arena, part, base, head, report, err)
                       : strings_add(arena, &whole->errors,
                                     arena_format(arena,
                                                  "shard %u of %u is missing: see its job's log, "
                                                  "and run that job again",
                                                  i + 1, shards.count),
                                     err);
        if (!ok)
            return false;
    }
    if (!whole->id.hex[0])
        return fail(err, "%s", whole->errors.items[0]);
    report->is_untouched &= !whole->row_count && !whole->errors.count;
    if (report->is_untouched)
        return true;
    /* No shard can tell alone that the two sides have nothing in common. */
    if (!report->no_baseline && !base_has_config && comparison_count_shared(whole) == 0) {
        report->no_baseline = true;
        if (!strings_add(arena, &whole->notes, BASELINE_NOTE, err))
            return false;
    }
    if (report->no_baseline) {
        baseline_conclude(whole);
        return true;
    }
    if (whole->anchored)
        judge_conclude_part(whole->anchored);
    return judge_conclude(arena, whole, err);
}
