/* How the sides of a comparison can each have strays of their own. */
#include "engine/pipeline/inquiry.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/site_folders.h"
#include "runner/survey/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Each shows the next of the files that a first run writes. */
enum { MOST_TRIES = 12 };
/* One is made before every first run. */
enum { LARGEST_COPY = 1 << 28 };

/* An attempt that `is_bold` also takes those that are perhaps remade. A server may be listening in
 * the user's folders, or have a file that says so. */
static bool is_chosen(const struct haul *haul, const struct stray *stray, enum whereabouts way,
                      bool is_bold) {
    bool is_likely = stray->remaking == REMADE || (is_bold && stray->remaking);
    return haul->has_servers ? way == AT_FIXED_PATH && is_likely : stray->is_new || is_likely;
}

struct attempt {
    const struct group *group;
    struct parting parting;
    struct strings caches;  /* of its paths: no run may get to the user's */
    struct strings to_make; /* of its paths: some run has yet to make them anew */
    bool has_only_named_caches;
    struct pretence guard;
    struct strings threatened; /* the user's files that its runs would write; "" for a server */
};

static bool has_used(const struct trace *trace, const char *stray) {
    for (size_t i = 0; i < trace->count + trace->glance_count; i++)
        if (path_within(stray, i < trace->count ? trace->uses[i].path
                                                : trace->glances[i - trace->count].path))
            return true;
    for (size_t i = 0; i < trace->output_count; i++)
        if (path_within(stray, trace->outputs[i].path))
            return true;
    return false;
}

/* A program may have the path written into it, or get there past libstrays. */
static bool keeps_to_own_folders(const struct attempt *attempt, const struct trace *trace) {
    const struct strings *paths = &attempt->parting.paths;
    size_t used = 0;
    for (size_t i = 0; i < paths->count; i++) {
        if (!has_used(trace, paths->items[i]))
            continue;
        if (strings_contain(&attempt->caches, paths->items[i]))
            return false;
        used++;
    }
    return used < paths->count && !trace_stops_at_link(trace);
}

static void strike_made(struct strings *to_make, const struct trace *trace) {
    size_t left = 0;
    for (size_t i = 0; i < to_make->count; i++) {
        struct path name = path_format("/%s/", path_name(to_make->items[i]));
        bool is_made = false;
        for (size_t k = 0; !is_made && k < trace->output_count; k++)
            is_made = strstr(path_format("%s/", trace->outputs[k].path).text, name.text);
        if (!is_made)
            to_make->items[left++] = to_make->items[i];
    }
    to_make->count = left;
}

static bool list_threatened(struct attempt *attempt, const struct inquiry *run, struct error *err) {
    struct arena *arena = attempt->group->experiment->arena;
    bool ok = true;
    for (size_t i = 0; ok && i < run->trace.wish_count; i++) {
        const struct trace_entry *wish = &run->trace.wishes[i];
        struct path real = {""};
        if (!inquiry_is_of_tool(run, wish->program, wish->path))
            ok = strings_add_once(
                arena, &attempt->threatened,
                arena_text(arena, realpath(wish->path, real.text) ? real.text : ""), err);
    }
    return ok;
}

static bool try_side(struct attempt *attempt, enum role role, bool *works, struct error *err) {
    double since = attempt->group->experiment->built_at;
    const struct strays strays = {attempt->parting.paths, since, true,
                                  attempt->parting.whereabouts == AT_FIXED_PATH,
                                  attempt->parting.copies};
    struct inquiry run = inquiry_plan(attempt->group, role, NULL);
    struct suite suite = *run.site.suite;
    suite.strays = &strays;
    run.site.suite = &suite;
    bool ok = inquiry_trace(&run, run.site.survey->avoids_ptrace ? NULL : &attempt->guard, err) &&
              list_threatened(attempt, &run, err);
    ok = site_forget_strays(&run.site, ok ? err : &(struct error){0}) && ok;
    *works = run.trace.succeeded && !attempt->threatened.count &&
             keeps_to_own_folders(attempt, &run.trace);
    strike_made(&attempt->to_make, &run.trace);
    arena_release(&run.scratch);
    return ok;
}

static bool try_sides(struct attempt *attempt, bool *works, struct error *err) {
    const enum role roles[] = {ROLE_HEAD, ROLE_BASE};
    bool ok = *works = true;
    attempt->threatened = (struct strings){0};
    for (size_t i = 0; ok && *works && i < COUNT_OF(roles); i++)
        ok = !attempt->group->trials[0]->of[roles[i]] || try_side(attempt, roles[i], works, err);
    *works &= !attempt->to_make.count;
    return ok;
}

static bool add_copies(struct attempt *attempt, struct error *err) {
    struct arena *arena = attempt->group->experiment->arena;
    struct parting *parting = &attempt->parting;
    bool ok = true;
    for (size_t i = 0; ok && i < attempt->threatened.count; i++) {
        const char *path = attempt->threatened.items[i];
        struct stat status;
        if (!strings_contain(&parting->paths, path) && stat(path, &status) == 0 &&
            S_ISREG(status.st_mode) && status.st_size <= LARGEST_COPY)
            ok = strings_add(arena, &parting->paths, path, err) &&
                 strings_add(arena, &parting->copies, path, err);
    }
    return ok;
}

/* A first run may remove the folder of a cache, and make it anew. That then takes the place of the
 * paths in it. */
static bool widen(struct attempt *attempt, bool *has_widened, struct error *err) {
    struct arena *arena = attempt->group->experiment->arena;
    struct strings *paths = &attempt->parting.paths;
    *has_widened = false;
    for (size_t i = 0; !*has_widened && i < attempt->threatened.count; i++) {
        const char *folder = attempt->threatened.items[i];
        struct strings rest = {0};
        for (size_t k = 0; directory_exists(folder) && k < paths->count; k++) {
            *has_widened |= text_equal(path_above(paths->items[k]).text, folder);
            if (!path_within(folder, paths->items[k]) &&
                !strings_add(arena, &rest, paths->items[k], err))
                return false;
        }
        if (*has_widened) {
            *paths = rest;
            return strings_add(arena, paths, folder, err) &&
                   strings_add(arena, &attempt->caches, folder, err);
        }
    }
    return true;
}

/* A first run may write files that go with a stray, and those are still the user's. So each side
 * gets copies. A database that cannot be copied is safe if only a cache is missing. */
static bool make_attempt(struct attempt *attempt, bool *works, struct error *err) {
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        size_t count = attempt->parting.copies.count;
        bool has_widened;
        if (!try_sides(attempt, works, err) || !add_copies(attempt, err) ||
            !widen(attempt, &has_widened, err))
            return false;
        if (has_widened || attempt->parting.copies.count > count)
            continue;
        if (!attempt->threatened.count || !attempt->has_only_named_caches ||
            attempt->guard.allows_updates)
            break;
        attempt->guard.allows_updates = true;
    }
    return true;
}

/* Leaves its paths empty if it would miss a cache, or be no bolder than the plain one. */
static bool plan_attempt(const struct haul *haul, bool is_bold, struct attempt *attempt,
                         struct error *err) {
    struct arena *arena = attempt->group->experiment->arena;
    enum whereabouts way = attempt->parting.whereabouts;
    bool ok = true, is_whole = true, differs = !is_bold;
    for (size_t i = 0; ok && i < haul->count; i++) {
        const struct stray *stray = &haul->items[i];
        bool is_certain = is_chosen(haul, stray, way, false);
        if (!is_chosen(haul, stray, way, is_bold)) {
            is_whole &= !stray->is_cache;
            continue;
        }
        differs |= !is_certain;
        attempt->has_only_named_caches &= name_is_of_cache(stray->path);
        attempt->guard.refuses_calls |= stray_may_be_state(attempt->group->experiment, stray->path);
        ok = strings_add(arena, &attempt->parting.paths, stray->path, err) &&
             ((is_certain && !stray->is_cache) ||
              strings_add(arena, &attempt->caches, stray->path, err)) &&
             (is_certain || strings_add(arena, &attempt->to_make, stray->path, err));
    }
    if (!is_whole || !differs)
        attempt->parting.paths = (struct strings){0};
    return ok;
}

bool parting_find(const struct group *group, const struct haul *haul, struct parting *parting,
                  struct error *err) {
    *parting = (struct parting){0};
    bool works = false;
    for (int is_bold = 1; is_bold >= 0 && !works; is_bold--) {
        for (enum whereabouts way = IN_OWN_FOLDER; way <= AT_FIXED_PATH && !works; way++) {
            struct attempt attempt = {group, .parting.whereabouts = way,
                                      .has_only_named_caches = true,
                                      .guard.expendable = haul->expendable};
            if (!plan_attempt(haul, is_bold, &attempt, err) ||
                (attempt.parting.paths.count && !make_attempt(&attempt, &works, err)))
                return false;
            if (works)
                *parting = attempt.parting;
        }
    }
    return true;
}
