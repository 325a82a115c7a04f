#include "engine/dashboard/pairs.h"

#include "core/base/text.h"
#include "engine/stored_comparison.h"
#include "reports/dashboard/values.h"

#include <stdio.h>
#include <string.h>

/* In results read: what all pairs may cost, and what a row costs to load, judge and write. */
enum { PAIRS_BUDGET = 2000000, ROW_COST = 200 };
/* So many make MOST_PAIRS. */
enum { MOST_ENDS = 16 };

/* The newest commit, and the releases from the highest down. */
static size_t list_ends(const struct history *history, size_t ends[MOST_ENDS]) {
    size_t count = 0;
    ends[count++] = history_head(history);
    for (size_t i = history->release_count; i-- > 0 && count < MOST_ENDS;) {
        size_t commit = history->releases[i].commit, at = 0;
        while (at < count && ends[at] != commit)
            at++;
        if (at == count)
            ends[count++] = commit;
    }
    return count;
}

size_t pairs_choose(const struct history *history, size_t result_count,
                    struct commit_pair pairs[MOST_PAIRS]) {
    if (history->commit_count == 0 || history->key_count == 0)
        return 0;
    size_t limit = PAIRS_BUDGET / (result_count + ROW_COST * history->key_count), count = 0;
    size_t ends[MOST_ENDS], end_count = list_ends(history, ends);
    if (limit > MOST_PAIRS)
        limit = MOST_PAIRS;
    /* Without a release, the page starts with the last two commits. */
    if (end_count == 1 && ends[0] > 0)
        ends[end_count++] = ends[0] - 1;
    for (size_t base = 1; base < end_count; base++)
        for (size_t head = base; head-- > 0 && count < limit;)
            pairs[count++] = (struct commit_pair){ends[base], ends[head]};
    return count;
}

struct pair_name pair_name(const struct history *history, struct commit_pair pair) {
    struct pair_name name;
    snprintf(name.text, sizeof name.text, "%s-%s", history->commits[pair.base].commit.sha,
             history->commits[pair.head].commit.sha);
    return name;
}

/* Takes a SHA off the front of the text. */
static bool take_commit(const struct history *history, const char **text, size_t *index) {
    size_t length = strcspn(*text, "-.");
    for (*index = 0; *index < history->commit_count; ++*index) {
        const char *sha = history->commits[*index].commit.sha;
        if (strncmp(sha, *text, length) == 0 && !sha[length]) {
            *text += length;
            return true;
        }
    }
    return false;
}

bool pair_parse(const struct history *history, const char *text, struct commit_pair *pair) {
    return take_commit(history, &text, &pair->base) && *text++ == '-' &&
           take_commit(history, &text, &pair->head) && pair->base != pair->head;
}

bool pair_write(struct buffer *out, const struct dashboard *dashboard, struct commit_pair pair,
                struct error *err) {
    const struct history *history = dashboard->history;
    struct arena arena = {0};
    struct comparison comparison;
    bool ok =
        history_compare(history, dashboard->store, &arena, &history->commits[pair.base].commit,
                        &history->commits[pair.head].commit, &comparison, err);
    if (ok)
        data_comparison(out, &comparison);
    arena_release(&arena);
    return ok;
}

void pairs_write_list(struct buffer *out, const struct history *history,
                      const struct commit_pair *pairs, size_t count) {
    data_begin(out);
    json_number(out, "commits_per_file", COMMITS_PER_FILE);
    json_begin_array(out, "judged");
    for (size_t i = 0; i < count; i++)
        json_text(out, NULL, pair_name(history, pairs[i]).text);
    json_end_array(out);
    data_end(out);
}
