#include "server/watch/survey.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/history/history.h"

#include <string.h>

/* Of a history that shares nothing with what has been seen. */
enum { MOST_UNRELATED_COMMITS = 10 };

bool ref_is_tag(const struct ref *ref) {
    return text_starts_with(ref->name, TAG_PREFIX);
}

const char *ref_short_name(const struct ref *ref) {
    return ref->name + (ref_is_tag(ref) ? strlen(TAG_PREFIX) : strlen(BRANCH_PREFIX));
}

static bool matches_any(const struct strings *patterns, const char *name) {
    for (size_t i = 0; i < patterns->count; i++)
        if (text_matches(patterns->items[i], name))
            return true;
    return false;
}

static bool is_chosen(const struct watch_choice *choice, const struct ref *ref) {
    return matches_any(ref_is_tag(ref) ? &choice->tags : &choice->branches, ref_short_name(ref)) &&
           !matches_any(&choice->ignored, ref_short_name(ref));
}

static bool is_watched(const struct survey *survey, const struct ref *ref) {
    return is_chosen(&survey->request->choice, ref);
}

static bool is_main(const struct survey *survey, const struct ref *ref) {
    return survey->main && text_equal(survey->main->name, ref->name);
}

/* As branch_find, but by the remote's word alone: the clone's own branches may be years old. */
static bool find_main(struct survey *survey, struct error *err) {
    const char *names[] = {survey->view->head, BRANCH_PREFIX "main", BRANCH_PREFIX "master"};
    survey->main = NULL;
    for (size_t i = 0; i < COUNT_OF(names) && !survey->main; i++)
        survey->main = refs_find(&survey->view->refs, names[i]);
    if (!survey->main)
        return true;

    const struct config *config;
    struct history_settings settings;
    struct error reported_with_its_commit;
    if (job_config(survey->job, survey->arena, survey->main->sha, &config,
                   &reported_with_its_commit) &&
        history_settings_read(config, &settings, &reported_with_its_commit) && settings.branch) {
        const struct ref *chosen = refs_find(
            &survey->view->refs, arena_format(survey->arena, BRANCH_PREFIX "%s", settings.branch));
        survey->main = chosen ? chosen : survey->main;
    }
    return repo_has_commit(survey->job->repo, survey->main->sha) ||
           fail(err, "the tip of '%s' has not been fetched", ref_short_name(survey->main));
}

static const char *const PATTERN_KINDS[] = {"branch ", "tag ", "ignore "};

/* A line for each pattern. NULL when memory runs out. */
static char *write_choice(struct arena *arena, const struct watch_choice *choice) {
    const struct strings *lists[] = {&choice->branches, &choice->tags, &choice->ignored};
    struct buffer text = {0};
    for (size_t kind = 0; kind < COUNT_OF(lists); kind++)
        for (size_t i = 0; i < lists[kind]->count; i++)
            buffer_format(&text, "%s%s\n", PATTERN_KINDS[kind], lists[kind]->items[i]);
    return buffer_finish(&text, arena);
}

static bool read_choice(struct arena *arena, const char *text, struct watch_choice *choice,
                        struct error *err) {
    struct strings *lists[] = {&choice->branches, &choice->tags, &choice->ignored};
    char *lines = arena_text(arena, text);
    if (!lines)
        return fail_memory(err);
    for (const char *line; (line = text_next_line(&lines));)
        for (size_t kind = 0; kind < COUNT_OF(lists); kind++)
            if (text_starts_with(line, PATTERN_KINDS[kind]) &&
                !strings_add(arena, lists[kind], line + strlen(PATTERN_KINDS[kind]), err))
                return false;
    return true;
}

static bool adopt(const struct survey *survey, struct ref ref, struct error *err) {
    if (is_main(survey, &ref)) {
        struct commit tip;
        if (!repo_commit(survey->job->repo, survey->arena, ref.sha, &tip, err))
            return false;
        ref.sha = tip.parents.count ? tip.parents.items[0] : NULL;
    }
    return watching_set_ref(survey->job->store, survey->request->remote, ref, err);
}

static bool load_reached(struct survey *survey, struct error *err) {
    return watching_load_refs(survey->job->store, survey->arena, survey->request->remote,
                              &survey->reached, err);
}

/* A ref that an earlier choice covered is not adopted: whatever it has is still to be measured. */
static bool adopt_all(struct survey *survey, const struct strings *starts, const char *choice,
                      struct error *err) {
    struct watch_choice *earlier = arena_alloc(survey->arena, starts->count + 1, sizeof *earlier);
    bool ok = earlier || fail_memory(err);
    for (size_t i = 0; ok && i < starts->count; i++)
        ok = read_choice(survey->arena, starts->items[i], &earlier[i], err);
    ok = ok && load_reached(survey, err);
    for (size_t i = 0; ok && i < survey->view->refs.count; i++) {
        const struct ref *ref = &survey->view->refs.items[i];
        bool is_added = is_watched(survey, ref) && !refs_find(&survey->reached, ref->name);
        for (size_t k = 0; k < starts->count; k++)
            is_added &= !is_chosen(&earlier[k], ref);
        ok = !is_added || adopt(survey, *ref, err);
    }
    return ok && watching_add_start(survey->job->store, survey->request->remote, choice, err);
}

static bool start_if_first(struct survey *survey, struct error *err) {
    struct store *store = survey->job->store;
    const char *choice = write_choice(survey->arena, &survey->request->choice);
    struct strings starts = {0};
    if (!choice)
        return fail_memory(err);
    if (!watching_list_starts(store, survey->arena, survey->request->remote, &starts, err))
        return false;
    if (strings_contain(&starts, choice))
        return true;
    log_info("the past of newly watched branches and tags is left to 'wick run A..B'");
    return store_begin(store, err) &&
           store_end(store, adopt_all(survey, &starts, choice, err), err);
}

/* Tags are remembered, so that a remote that is emptied and refilled brings no flood. */
static bool forget_deleted_branches(const struct survey *survey, struct error *err) {
    for (size_t i = 0; i < survey->reached.count && survey->view->refs.count > 0; i++) {
        const struct ref *ref = &survey->reached.items[i];
        if (!ref_is_tag(ref) && !refs_find(&survey->view->refs, ref->name) &&
            !watching_set_ref(survey->job->store, survey->request->remote,
                              (struct ref){ref->name, NULL}, err))
            return false;
    }
    return true;
}

/* Tags come last, so that their commits are reached in their branches' order. */
enum urgency { URGENCY_MAIN, URGENCY_BRANCH, URGENCY_TAG, URGENCIES };

static enum urgency urgency_of(const struct survey *survey, const struct ref *ref) {
    return is_main(survey, ref) ? URGENCY_MAIN : ref_is_tag(ref) ? URGENCY_TAG : URGENCY_BRANCH;
}

static bool list_moved(struct survey *survey, enum urgency urgency, struct error *err) {
    for (size_t i = 0; i < survey->view->refs.count; i++) {
        const struct ref *ref = &survey->view->refs.items[i];
        const struct ref *reached = refs_find(&survey->reached, ref->name);
        if (urgency_of(survey, ref) != urgency || !is_watched(survey, ref) ||
            (reached && text_equal(reached->sha, ref->sha)))
            continue;
        struct ref *moved = ARENA_APPEND(survey->arena, survey->moved.items, survey->moved.count);
        if (!moved)
            return fail_memory(err);
        *moved = *ref;
    }
    return true;
}

bool survey_take(struct survey *survey, struct error *err) {
    bool ok = find_main(survey, err) && start_if_first(survey, err) && load_reached(survey, err) &&
              forget_deleted_branches(survey, err);
    for (enum urgency urgency = 0; ok && urgency < URGENCIES; urgency++)
        ok = list_moved(survey, urgency, err);
    return ok;
}

/* As input for rev-list. A side branch that is new, or whose old tip is gone, starts where it
 * leaves any other. What it takes over from the main branch is that one's business. */
static void add_exclusions(const struct survey *survey, const struct ref *ref,
                           struct buffer *revisions) {
    const struct ref *reached = refs_find(&survey->reached, ref->name);
    bool is_side = !is_main(survey, ref);
    bool is_new = is_side && !(reached && repo_has_commit(survey->job->repo, reached->sha));
    for (size_t i = 0; i < survey->reached.count; i++) {
        const struct ref *other = &survey->reached.items[i];
        if (is_new ? !ref_is_tag(other) : other == reached)
            buffer_format(revisions, "^%s\n", other->sha);
    }
    if (survey->main && is_side && (is_new || is_watched(survey, survey->main)))
        buffer_format(revisions, "^%s\n", survey->main->sha);
}

static bool walk(const struct survey *survey, const struct ref *ref, struct strings *shas,
                 struct error *err) {
    struct buffer revisions = {0};
    char *lines = NULL;
    buffer_format(&revisions, "%s\n", ref->sha);
    add_exclusions(survey, ref, &revisions);
    struct process_options options = {
        .argv = ARGUMENTS("rev-list", "--first-parent", "--reverse", "--ignore-missing", "--stdin"),
        .input = revisions.data,
        .input_size = revisions.size};
    bool ok = buffer_check(&revisions, err) &&
              repo_ask_git(survey->job->repo, survey->arena, &options, &lines, NULL, err);
    for (char *line; ok && (line = text_next_line(&lines));)
        ok = strings_add(survey->arena, shas, line, err);
    buffer_release(&revisions);
    return ok;
}

/* For a line that reaches back to a root: it starts at its newest commit that has a verdict. */
static bool find_start(const struct survey *survey, const struct ref *ref,
                       const struct strings *line, size_t *start, struct error *err) {
    for (*start = line->count; (*start)-- > 0;) {
        struct watched_commit known;
        if (!watching_load_commit(survey->job->store, survey->arena, line->items[*start], &known,
                                  err))
            return false;
        if (known.judged)
            return true;
    }
    *start = line->count > MOST_UNRELATED_COMMITS ? line->count - MOST_UNRELATED_COMMITS : 0;
    if (*start > 0)
        log_warning("'%s' shares no history with what has been seen: only its newest %d of %zu "
                    "commits are measured",
                    ref_short_name(ref), MOST_UNRELATED_COMMITS, line->count);
    return true;
}

bool survey_new_commits(const struct survey *survey, const struct ref *ref, struct strings *shas,
                        struct error *err) {
    struct repo *repo = survey->job->repo;
    *shas = (struct strings){0};
    if (ref_is_tag(ref))
        return strings_add(survey->arena, shas, ref->sha, err);
    if (!walk(survey, ref, shas, err))
        return false;
    if (shas->count == 0)
        return true;
    struct commit oldest;
    size_t start;
    if (!repo_commit(repo, survey->arena, shas->items[0], &oldest, err))
        return false;
    if (oldest.parents.count > 0 && repo_has_commit(repo, oldest.parents.items[0]))
        return true;
    if (!find_start(survey, ref, shas, &start, err))
        return false;
    *shas = (struct strings){shas->items + start, shas->count - start};
    return true;
}
