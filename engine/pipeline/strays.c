/* Files that runs leave outside the checkout, where each side would read the other's. A cache is
 * told from the user's data by what a run does that seems to lack it: it makes a cache anew. */
#include "engine/pipeline/inquiry.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/cache.h"
#include "runner/site_folders.h"
#include "runner/survey/containers.h"
#include "runner/survey/products.h"
#include "runner/survey/stand_in.h"
#include "runner/survey/survey.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Runs that seem to lack files, for one side of a group. */
enum { MOST_PROBES = 12 };

/* What a run has made outlasts the comparison, and the next could take it for the user's own data.
 * So the build cache has a list of them, with their dates. */
enum { LIST_LIMIT = 1 << 28 };

static struct path list_of(const struct site *site) {
    return path_format("%s/strays", site->build->lease->home.directory);
}

static struct path line_of(const char *path) {
    struct stat status = {0};
    (void)stat(path, &status);
    return path_format("%f %s\n", in_seconds(status.st_mtim), path);
}

/* The caller releases it. */
static bool read_list(const struct site *site, struct buffer *list, struct error *err) {
    struct path file = list_of(site);
    return !file_exists(file.text) || file_read(file.text, LIST_LIMIT, list, err);
}

static struct stray *find_stray(const struct haul *haul, const char *path) {
    for (size_t i = 0; i < haul->count; i++)
        if (path_within(haul->items[i].path, path))
            return &haul->items[i];
    return NULL;
}

static bool add_stray(struct arena *arena, struct haul *haul, struct stray stray,
                      struct error *err) {
    struct stray *added = ARENA_APPEND(arena, haul->items, haul->count);
    if (!added)
        return fail_memory(err);
    *added = stray;
    return arena_keep_text(arena, stray.path, &added->path, err);
}

/* Which files are in question. */

bool name_is_of_cache(const char *path) {
    return strcasestr(path_name(path), "cache") || path_lies_in(".cache [Cc]ache *[-_]cache", path);
}

bool stray_may_be_state(const struct experiment *experiment, const char *path) {
    return !name_is_of_cache(path) && path_born_at(path) < experiment->built_at;
}

static bool is_parted(const struct strays *strays, const char *path) {
    for (size_t i = 0; strays && i < strays->paths.count; i++)
        if (path_within(strays->paths.items[i], path))
            return true;
    return false;
}

static bool is_parted_for_any_suite(const struct inquiry *inquiry, const char *path) {
    const struct config *config = inquiry->group->experiment->sides[inquiry->role].config;
    for (size_t i = 0; i < config->suite_count; i++)
        if (is_parted(config->suites[i].strays, path))
            return true;
    return false;
}

/* A server's first answer is one of many, so its own cache is like one in memory. */
static bool is_outside(const struct site *site, const struct use *use) {
    return !use->own && !use->is_of_server &&
           !path_within(site->build->lease->home.directory, use->path) &&
           !name_matches("/etc/* /usr/* /lib* /run/* /var/lib/*", use->path) &&
           !strstr(use->path, "/" OWN_STRAYS) && !is_parted(site->suite->strays, use->path);
}

/* Programs write their settings and records afresh too, and spare no work by them. A runtime's own
 * files lie beside its folder `bin`. */
static bool may_spare_work(const struct inquiry *inquiry, const struct use *use) {
    const char *beside = path_within(path_above(path_above(use->program).text).text, use->path);
    bool seems_given =
        is_code_name(use->name) || strstr(inquiry->site.suite->command, use->path) ||
        name_matches("*config* *.conf *.cfg *settings* *.ini *.toml *.y*ml .*rc *history* "
                     "package.json",
                     use->name);
    return !inquiry->site.suite->strays && !inquiry_rules_out(inquiry, use) &&
           (!seems_given || name_is_of_cache(use->path)) &&
           !(beside && name_matches("lib* conf/* etc/* ssl/* pyvenv.cfg", beside)) &&
           !name_matches("*.lock lock *.pid *.log", use->name) &&
           !trace_reads_back(&inquiry->trace, use);
}

static bool add_candidate(const struct inquiry *inquiry, const struct use *use, const char *list,
                          struct arena *arena, struct haul *candidates, struct error *err) {
    const struct site *site = &inquiry->site;
    if (!is_outside(site, use) || find_stray(candidates, use->path))
        return true;
    double changed = path_changed_at(use->path);
    bool is_untouched = changed < inquiry->began, is_read = use->kind == RECORD_READ;
    /* What another suite wrote, and now has its own of, stays as it is for this one. */
    bool is_listed =
        strstr(list, line_of(use->path).text) && !is_parted_for_any_suite(inquiry, use->path);
    bool is_left_over = is_listed || (is_read && inquiry_is_left_over(inquiry, use));
    if (!is_left_over && !(changed && (is_read || is_untouched) && may_spare_work(inquiry, use)))
        return true;
    bool is_made = is_left_over && is_untouched &&
                   (is_listed || path_born_at(use->path) >= inquiry->group->experiment->built_at);
    /* A `prepare` may well have made it, once and for all. */
    struct stray stray = {use->path, is_left_over, is_made,
                          .is_cache = is_left_over && is_untouched &&
                                      !setting_get(site->suite->settings, "prepare")};
    /* Nothing would guard the user's other files from a run without this one. */
    if (site->survey->avoids_ptrace && !stray.is_cache &&
        stray_may_be_state(inquiry->group->experiment, use->path))
        stray.is_new = false;
    return add_stray(arena, candidates, stray, err);
}

static bool list_candidates(const struct inquiry *inquiry, struct arena *arena,
                            struct haul *candidates, struct error *err) {
    const struct trace *trace = &inquiry->trace;
    struct buffer list = {0};
    bool ok = read_list(&inquiry->site, &list, err);
    for (size_t i = 0; ok && i < trace->count + trace->glance_count; i++)
        ok = add_candidate(inquiry,
                           i < trace->count ? &trace->uses[i] : &trace->glances[i - trace->count],
                           buffer_text(&list), arena, candidates, err);
    buffer_release(&list);
    return ok;
}

/* What a run does without them. */

struct search {
    struct arena scratch;
    struct haul open;  /* hidden from the next run */
    struct haul *haul; /* gets those that are settled, unless they are data */
    struct arena *arena;
    struct strings folders_tried;
    size_t probes_left;
    bool must_guess; /* no run could show what becomes of those that are open */
};

static bool are_kin(const char *one, const char *other) {
    return text_equal(strrchr(path_name(one), '.'), strrchr(path_name(other), '.')) &&
           text_equal(path_above(path_above(one).text).text,
                      path_above(path_above(other).text).text);
}

static bool keep(struct search *search, struct stray stray, struct error *err) {
    stray.is_cache |= stray.remaking == REMADE;
    struct stray *known = find_stray(search->haul, stray.path);
    if (!known)
        return !(stray.is_new || stray.remaking) ||
               add_stray(search->arena, search->haul, stray, err);
    known->is_new |= stray.is_new;
    known->is_made |= stray.is_made;
    known->is_cache |= stray.is_cache;
    known->remaking = stray.remaking > known->remaking ? stray.remaking : known->remaking;
    return true;
}

/* A folder that is remade stands for what is in it. Where there are more files than runs, one
 * speaks for those that are like it. */
static bool settle(struct search *search, const char *path, enum remaking remaking,
                   struct error *err) {
    struct haul *open = &search->open;
    bool is_crowded = open->count > search->probes_left && !directory_exists(path), ok = true;
    size_t left = 0;
    for (size_t i = 0; ok && i < open->count; i++) {
        struct stray stray = open->items[i];
        bool is_part =
            remaking ? path_within(path, stray.path) != NULL : text_equal(path, stray.path);
        if (is_part || (is_crowded && are_kin(stray.path, path))) {
            stray.path = is_part ? path : stray.path;
            stray.remaking = remaking;
            ok = keep(search, stray, err);
        } else {
            open->items[left++] = stray;
        }
    }
    open->count = left;
    return ok;
}

/* A program may take a folder that is there to be complete. So the folder of what it cannot do
 * without is hidden next, if nothing else is in it. */
static bool widen_or_settle(struct search *search, const char *needed, struct error *err) {
    struct arena *scratch = &search->scratch;
    struct path above = path_above(needed);
    struct strings names = {0};
    size_t inside = 0;
    for (size_t i = 0; i < search->open.count; i++)
        inside += text_equal(path_above(search->open.items[i].path).text, above.text);
    if (!*path_above(above.text).text || strings_contain(&search->folders_tried, above.text) ||
        !directory_list(scratch, above.text, &names, &(struct error){0}) || names.count != inside)
        return settle(search, needed, NOT_REMADE, err);
    return strings_add(scratch, &search->folders_tried, arena_text(scratch, above.text), err) &&
           add_stray(scratch, &search->open, (struct stray){.path = above.text}, err);
}

/* SQLite would make any database that is missing, but an empty one is not the user's data. */
static enum remaking remaking_of(const struct trace_entry *wish) {
    if (wish->kind == RECORD_REMAKES)
        return REMADE;
    return directory_exists(wish->path) || name_is_of_cache(wish->path) ? PERHAPS_REMADE
                                                                        : NOT_REMADE;
}

/* Clears `*goes_on` if a further run would tell no more. */
static bool learn(struct search *search, const struct trace *trace, bool *goes_on,
                  struct error *err) {
    const char *needed = NULL;
    size_t before = search->open.count;
    bool ok = true, ends_thwarted = false, has_called = false;
    for (size_t i = 0; ok && i < trace->wish_count; i++) {
        const struct trace_entry *wish = &trace->wishes[i];
        ends_thwarted = wish->kind == RECORD_SPARED;
        has_called |= ends_thwarted && !*wish->path;
        if (wish->kind == RECORD_MISSES)
            needed = wish->path;
        else if (!ends_thwarted)
            ok = settle(search, wish->path, remaking_of(wish), err);
    }
    bool has_news = search->open.count < before;
    search->must_guess = (ends_thwarted || has_called) && !trace->succeeded;
    /* A call to a server is its usual work, or a download of data. */
    *goes_on = !trace->succeeded && (has_news || (needed && !has_called));
    if (!ok || has_news || !*goes_on)
        return ok;
    /* It may have been about to make that anew. */
    return ends_thwarted ? settle(search, needed, PERHAPS_REMADE, err)
                         : widen_or_settle(search, needed, err);
}

static bool probe(const struct inquiry *inquiry, struct search *search, bool *goes_on,
                  struct error *err) {
    struct inquiry run = inquiry_plan(inquiry->group, inquiry->role, inquiry->products);
    struct pretence pretence = {.refuses_calls = true, .expendable = search->haul->expendable};
    bool ok = true;
    for (size_t i = 0; ok && i < search->open.count; i++)
        ok = strings_add(&run.scratch, &pretence.hidden, search->open.items[i].path, err);
    ok = ok && inquiry_trace(&run, &pretence, err) && learn(search, &run.trace, goes_on, err);
    arena_release(&run.scratch);
    return ok;
}

static bool list_expendable(const struct inquiry *inquiry, struct arena *arena,
                            struct strings *paths, struct error *err) {
    const struct trace *trace = &inquiry->trace;
    bool ok = strings_add(arena, paths, inquiry->site.build->lease->home.directory, err);
    for (size_t i = 0; ok && i < trace->output_count; i++)
        if (!trace_has_read_before(trace, &trace->outputs[i]))
            ok = strings_add(arena, paths, arena_text(arena, trace->outputs[i].path), err);
    for (size_t i = 0; ok && i < trace->prepared.count; i++)
        ok = strings_add(arena, paths, arena_text(arena, trace->prepared.items[i]), err);
    return ok;
}

/* A download, say, is as good for one side as for the other. */
static bool list_fetched(const struct inquiry *inquiry, struct search *search, struct error *err) {
    const struct trace *trace = &inquiry->trace;
    struct strings used = trace->prepared_with;
    bool is_own = false;
    bool ok = !used.count || containers_find_own_code(&search->scratch, &inquiry->site,
                                                      &(struct trace){0}, &used, &is_own, err);
    for (size_t i = 0; i < used.count; i++)
        is_own |= !is_code_name(path_name(used.items[i])) &&
                  !directory_exists(site_path(&inquiry->site, used.items[i]).text);
    search->haul->has_own_prepare |= is_own;
    for (size_t i = 0; ok && !is_own && i < trace->prepared.count; i++)
        ok = strings_add(search->arena, &search->haul->fetched,
                         arena_text(search->arena, trace->prepared.items[i]), err);
    return ok;
}

bool strays_find(const struct inquiry *inquiry, struct haul *haul, struct error *err) {
    struct search search = {.haul = haul,
                            .arena = inquiry->group->experiment->arena,
                            .probes_left = MOST_PROBES,
                            .must_guess = inquiry->site.survey->avoids_ptrace};
    bool ok = list_candidates(inquiry, &search.scratch, &search.open, err) &&
              list_expendable(inquiry, search.arena, &haul->expendable, err) &&
              list_fetched(inquiry, &search, err);
    bool goes_on = !inquiry->site.survey->avoids_ptrace && !inquiry->site.suite->strays;
    haul->has_servers |= inquiry->trace.has_servers;
    for (; ok && goes_on && search.open.count && search.probes_left; search.probes_left--)
        ok = probe(inquiry, &search, &goes_on, err);
    for (size_t i = 0; ok && i < search.open.count; i++) {
        struct stray stray = search.open.items[i];
        if (search.must_guess && (name_is_of_cache(stray.path) ||
                                  path_was_installed(inquiry->site.build->directory, stray.path)))
            stray.remaking = PERHAPS_REMADE;
        ok = keep(&search, stray, err);
    }
    arena_release(&search.scratch);
    return ok;
}

bool strays_conclude(const struct site *site, struct haul *haul, struct error *err) {
    struct buffer list = {0};
    bool ok = !haul->count || read_list(site, &list, err);
    size_t left = 0;
    strings_sort(&haul->fetched);
    for (size_t i = 0; ok && i < haul->count; i++) {
        struct stray stray = haul->items[i];
        if (!stray.is_cache && strings_contain_sorted(&haul->fetched, stray.path))
            continue;
        struct path line = line_of(stray.path);
        bool is_listed = strstr(buffer_text(&list), line.text);
        /* Not all that `prepare` fetches is seen to be written, as in a folder that it renames. */
        stray.is_made &= is_listed || stray.is_cache || haul->has_own_prepare;
        haul->items[left++] = stray;
        ok = !stray.is_made || is_listed ||
             file_append(list_of(site).text, line.text, strlen(line.text), err);
    }
    haul->count = left;
    buffer_release(&list);
    return ok;
}
