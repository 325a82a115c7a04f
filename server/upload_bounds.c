#include "server/upload.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NAME = 4 << 10,
    LONGEST_PROSE = 64 << 10,
    /* Of one run or comparison, as JSON. It keeps a run's file within LARGEST_RUN_FILE. */
    MOST_TEXT = 16 << 20,
    MOST_TAGS_OR_PARENTS = 1000,
    MOST_REPEATS = 16,
    /* A row's name, metric and unit are written again for each side. */
    COPIES_OF_IDENTITY = 3,
};

/* The first excess is kept, so a function counts all its fields and checks once. */
struct tally {
    struct error *err;
    bool ok;
    size_t text_bytes;
};

static void limit(struct tally *tally, size_t amount, size_t most, const char *what,
                  const char *key) {
    if (tally->ok && amount > most)
        tally->ok = fail(tally->err, "'%s' has over %zu %s", key, most, what);
}

/* At least what json_text makes of it. */
static size_t written_size(const char *text) {
    size_t size = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c == '"' || *c == '\\' || *c == '\n')
            size += strlen("\\n");
        else
            size += *c < ' ' || *c > '~' || *c == '<' || *c == '#' ? strlen("\\u0000") : 1;
    }
    return size;
}

static void count_text(struct tally *tally, const char *key, const char *text, size_t longest) {
    if (!text || !tally->ok)
        return;
    limit(tally, strlen(text), longest, "bytes", key);
    tally->text_bytes += written_size(text);
    if (tally->ok && tally->text_bytes > MOST_TEXT)
        tally->ok = fail(tally->err, "its texts come to over %d MiB as JSON", MOST_TEXT >> 20);
}

static void count_texts(struct tally *tally, const char *key, const struct strings *list,
                        size_t longest) {
    for (size_t i = 0; i < list->count; i++)
        count_text(tally, key, list->items[i], longest);
}

static void count_identity(struct tally *tally, const char *name, const char *metric,
                           const char *unit) {
    count_text(tally, "name", name, LONGEST_NAME);
    count_text(tally, "metric", metric, LONGEST_NAME);
    count_text(tally, "unit", unit, LONGEST_NAME);
}

static void count_commit(struct tally *tally, const struct commit *commit) {
    /* The store keeps one tag a line, so each line of a tag would come back as another. */
    size_t tags = commit->tags.count;
    for (size_t i = 0; i < commit->tags.count; i++)
        for (const char *c = commit->tags.items[i]; *c; c++)
            tags += *c == '\n';
    limit(tally, tags, MOST_TAGS_OR_PARENTS, "items", "tags");
    limit(tally, commit->parents.count, MOST_TAGS_OR_PARENTS, "items", "parents");
    count_texts(tally, "tags", &commit->tags, LONGEST_NAME);
    count_text(tally, "subject", commit->subject, LONGEST_PROSE);
}

static void count_testbed(struct tally *tally, const struct testbed *testbed) {
    count_text(tally, "cpu", testbed->cpu, LONGEST_NAME);
    count_text(tally, "kernel", testbed->kernel, LONGEST_NAME);
    count_text(tally, "governor", testbed->governor, LONGEST_NAME);
    count_text(tally, "compiler", testbed->compiler, LONGEST_PROSE);
    count_text(tally, "flags", testbed->flags, LONGEST_PROSE);
}

static bool check_run(const struct run *run, struct error *err) {
    struct tally tally = {.err = err, .ok = true};
    count_commit(&tally, &run->commit);
    count_testbed(&tally, &run->testbed);
    count_text(&tally, "source", run->source, LONGEST_NAME);
    for (size_t i = 0; i < run->measurements.count; i++) {
        const struct measurement *item = &run->measurements.items[i];
        count_identity(&tally, item->name, item->metric, item->unit);
        count_text(&tally, "library", item->library, LONGEST_NAME);
        count_text(&tally, "input", item->input, LONGEST_NAME);
        count_text(&tally, "failure", item->failure, LONGEST_PROSE);
    }
    return tally.ok;
}

static void count_row(struct tally *tally, const struct row *row) {
    for (int copy = 0; copy < COPIES_OF_IDENTITY; copy++)
        count_identity(tally, row->name, row->metric, row->unit);
    count_text(tally, "note", row->note, LONGEST_PROSE);
    count_text(tally, "flame_graph", row->flame_graph, MOST_TEXT);
    for (size_t i = 0; i < row->cause_count; i++) {
        count_text(tally, "function", row->causes[i].function, LONGEST_PROSE);
        count_text(tally, "file", row->causes[i].file, LONGEST_NAME);
    }
}

static bool check_comparison(const struct comparison *comparison, struct error *err) {
    struct tally tally = {.err = err, .ok = true};
    for (const struct comparison *part = comparison; part; part = part->anchored) {
        count_commit(&tally, &part->base);
        count_commit(&tally, &part->head);
        count_testbed(&tally, &part->testbed);
        count_text(&tally, "title", part->pull.title, LONGEST_NAME);
        count_text(&tally, "branch", part->pull.branch, LONGEST_NAME);
        count_text(&tally, "author", part->pull.author, LONGEST_NAME);
        count_text(&tally, "anchor", part->anchor, LONGEST_NAME);
        count_texts(&tally, "base_libraries", &part->base_libraries, LONGEST_NAME);
        count_texts(&tally, "head_libraries", &part->head_libraries, LONGEST_NAME);
        count_texts(&tally, "notes", &part->notes, LONGEST_PROSE);
        count_texts(&tally, "errors", &part->errors, LONGEST_PROSE);
        for (size_t i = 0; i < part->row_count; i++)
            count_row(&tally, &part->rows[i]);
    }
    return tally.ok;
}

static int by_name_and_metric(const void *left, const void *right) {
    const struct measurement *one = *(const struct measurement *const *)left;
    const struct measurement *other = *(const struct measurement *const *)right;
    int order = strcmp(one->name, other->name);
    return order ? order : strcmp(one->metric, other->metric);
}

/* Storing a measurement looks through every description that its name and metric have had. */
static bool check_repeats(const struct measurements *list, bool *too_many, struct error *err) {
    const struct measurement **sorted = calloc(list->count + 1, sizeof *sorted);
    if (!sorted)
        return fail_memory(err);
    for (size_t i = 0; i < list->count; i++)
        sorted[i] = &list->items[i];
    qsort(sorted, list->count, sizeof *sorted, by_name_and_metric);
    for (size_t i = MOST_REPEATS; i < list->count && !*too_many; i++) {
        *too_many = by_name_and_metric(&sorted[i - MOST_REPEATS], &sorted[i]) == 0;
        if (*too_many)
            error_set(err, "it has over %d results of '%.200s' in one metric", MOST_REPEATS,
                      sorted[i]->name);
    }
    free(sorted);
    return !*too_many;
}

bool upload_check_bounds(struct upload *upload, struct error *err) {
    for (size_t i = 0; i < upload->run_count; i++) {
        const struct run *run = &upload->runs[i];
        upload->too_large = !check_run(run, err);
        if (upload->too_large || !check_repeats(&run->measurements, &upload->too_large, err))
            return fail_within(err, "run '%s'", run->id.hex);
    }
    for (size_t i = 0; i < upload->comparison_count; i++) {
        upload->too_large = !check_comparison(&upload->comparisons[i], err);
        if (upload->too_large)
            return fail_within(err, "comparison %zu", i + 1);
    }
    return true;
}
