#include "runner/survey/survey.h"

#include "core/base/files.h"
#include "core/base/guard.h"
#include "core/base/text.h"
#include "runner/build/cache.h"
#include "runner/survey/containers.h"
#include "runner/survey/openings.h"
#include "runner/survey/operands.h"
#include "runner/survey/products.h"
#include "runner/survey/servers.h"
#include "runner/survey/stand_in.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A namespace package does not show where its search path starts, so folders above are tried. */
enum { FOLDERS_TRIED = 3, MOST_MENDINGS = 64 };
static const double GLIMPSE_SECONDS = 0.001;

struct path site_path(const struct site *site, const char *own) {
    return path_format("%s/%s", site->build->directory, own);
}

static const char *find_value(const struct strings *assignments, const char *name) {
    for (size_t i = assignments->count; i--;)
        if (text_starts_with(assignments->items[i], name) &&
            assignments->items[i][strlen(name)] == '=')
            return assignments->items[i] + strlen(name) + 1;
    return NULL;
}

/* The list is replaced, since copies of the site share the old one. */
static bool lead_to(struct site *site, const char *variable, const char *folder,
                    struct error *err) {
    const char *others = find_value(&site->search_paths, variable);
    others = others ? others : find_value(&site->build->environment, variable);
    others = others ? others : getenv(variable);
    others = others ? others : "";
    if (text_starts_with(others, folder) && strchr(":", others[strlen(folder)]))
        others += strlen(folder) + (others[strlen(folder)] == ':');
    struct strings paths = {0};
    for (size_t i = 0; i < site->search_paths.count; i++)
        if (!find_value(&(struct strings){site->search_paths.items + i, 1}, variable) &&
            !strings_add(site->arena, &paths, site->search_paths.items[i], err))
            return false;
    const char *path =
        arena_format(site->arena, "%s=%s%s%s", variable, folder, *others ? ":" : "", others);
    if (!strings_add(site->arena, &paths, path, err))
        return false;
    site->search_paths = paths;
    /* asv hides the one from its benchmarks, and gives them the other in its place. */
    return !text_equal(variable, "PYTHONPATH") || lead_to(site, "ASV_PYTHONPATH", folder, err);
}

static bool add_note(struct site *site, const char *note, struct error *err) {
    return (note || fail_memory(err)) &&
           strings_add_once(site->arena, site->survey->notes, note, err);
}

static bool has_loaded(const struct trace *trace, const char *path) {
    for (size_t i = 0; i < trace->count; i++)
        if (text_equal(trace->uses[i].path, path))
            return true;
    return false;
}

/* A run of an errand, on a copy of a site. */
struct visit {
    struct arena arena;
    struct site copy;
    struct trace trace;
    bool has_stand_in;      /* the failure is that one could not be mended */
    struct error blindness; /* why the checkout could not be watched */
    bool only_lists;        /* so the code under test may not be needed yet */
};

/* Starts afresh, with a new copy. */
static struct site *renew(const struct site *site, struct visit *visit) {
    struct process_tally tally = visit->copy.tally;
    visit->copy = *site;
    visit->copy.tally = tally;
    return &visit->copy;
}

/* Runs the errand again, on a copy whose search path has that folder. */
static bool try_folder(const struct site *site, const struct errand *errand, const char *variable,
                       const char *folder, struct visit *visit, struct error *err) {
    return lead_to(renew(site, visit), variable, folder, err) &&
           trace_run(&visit->arena, &visit->copy, errand, &visit->trace, err);
}

/* A server with a stand-in must answer neither the next try nor the other side. */
static void end_servers(const struct stand_in *stand_in) {
    if (stand_in->use->is_of_server)
        guard_end_daemons();
}

static bool mend(struct site *site, const struct errand *errand, const struct stand_in *stand_in,
                 struct visit *visit, struct error *err) {
    const char *variable = stand_in->variable, *path = stand_in->use->path;
    const struct inventory *inventory = &site->survey->inventory;
    struct path folder = stand_in->folder;
    struct error setback = {""};
    int tries = !variable ? 0 : name_matches("PATH LD_*", variable) ? 1 : FOLDERS_TRIED;
    for (; tries-- && path_within(inventory->root, folder.text); folder = path_above(folder.text)) {
        end_servers(stand_in);
        if (!try_folder(site, errand, variable, folder.text, visit, err))
            return false;
        if (has_loaded(&visit->trace, path))
            continue;
        /* A mixture of two versions may fail until the next one is mended too. */
        if (visit->trace.succeeded ||
            stand_in_find(inventory, &visit->trace, &(struct stand_in){0}))
            return lead_to(site, variable, folder.text, err) &&
                   add_note(site,
                            arena_format(site->arena,
                                         "suite '%s' would have loaded '%s', and was led to the "
                                         "checkout's through %s",
                                         site->suite->name, path, variable),
                            err);
        error_set(&setback, "; led to that through %s, it fails: %s", variable,
                  visit->trace.reason.message);
        break;
    }
    end_servers(stand_in);
    visit->has_stand_in = true;
    if (stand_in->asker)
        return fail(err, "'%s' takes %s in place of the checkout's '%s', whatever the commit: %s",
                    stand_in->asker, stand_in->origin, stand_in->own, stand_in->advice);
    if (!stand_in->own)
        return fail(err, "it runs '%s' %s, whatever the commit: %s", path, stand_in->origin,
                    stand_in->advice);
    return fail(err, "it loads '%s' in place of the checkout's '%s', whatever the commit: %s%s",
                path, stand_in->own, stand_in->advice, setback.message);
}

bool survey_remember_data(struct site *site, const struct trace *trace, struct error *err) {
    struct strings *list = &site->survey->data_files, known = *list;
    bool ok = true;
    for (const struct use *use = trace->uses; ok && use < trace->uses + trace->count; use++) {
        known.items = list->items;
        if (use->own && use->kind == RECORD_READ && !strings_contain_sorted(&known, use->own) &&
            !use_is_code(trace, use))
            ok = strings_add(site->arena, list, arena_text(site->arena, use->own), err);
    }
    if (list->count > known.count)
        strings_sort(list);
    return ok;
}

static bool remember_files(struct site *site, const struct trace *trace, struct error *err) {
    struct survey *survey = site->survey;
    bool is_first = survey->common_files.count == 0;
    struct strings *list = is_first ? &survey->common_files : &survey->late_programs;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++) {
        bool is_program = use->kind == RECORD_EXECUTED || is_library_name(use->name);
        if (use->own && (is_first || (is_program && !strings_contain(list, use->own))) &&
            !strings_add(site->arena, list, arena_text(site->arena, use->own), err))
            return false;
    }
    return survey_remember_data(site, trace, err);
}

static bool has_failed_quickly(const struct trace *trace) {
    return trace->began && !trace->succeeded && !trace->hung;
}

/* As a program does that adds ".conf" to what /proc/self/exe points at. */
static bool misses_beside_layout(const struct trace *trace) {
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++) {
        const char *mark = strstr(use->path, ".wick-");
        if (!mark || !text_matches(".wick-?[._/-]*", mark) || strstr(mark + 1, ".wick-"))
            continue;
        char meant[PATH_MAX];
        snprintf(meant, sizeof meant, "%.*s%s", (int)(mark - use->path), use->path,
                 mark + strlen(".wick-0"));
        if (file_exists(meant))
            return true;
    }
    return false;
}

/* A layout has another name, and the library that starts it does not suit every program. */
static bool trace_with_layouts(struct site *site, const struct errand *errand, struct visit *visit,
                               struct error *err) {
    struct survey *survey = site->survey;
    struct trace *trace = &visit->trace;
    if (!trace_run(&visit->arena, renew(site, visit), errand, trace, err))
        return false;
    if (survey->keeps_programs || !site->build->layout_count ||
        !(has_failed_quickly(trace) || misses_beside_layout(trace)))
        return true;
    survey->keeps_programs = true;
    if (!trace_run(&visit->arena, renew(site, visit), errand, trace, err))
        return false;
    survey->keeps_programs = trace->succeeded;
    return !survey->keeps_programs ||
           add_note(site,
                    arena_format(site->arena,
                                 "the programs of suite '%s' have one code layout, since they do "
                                 "not work alike as 'FILE.wick-N'",
                                 site->suite->name),
                    err);
}

/* Some machines forbid ptrace. And some programs fail under it: debuggers, and those that gain
 * privileges. */
static bool trace_somehow(struct site *site, const struct errand *errand, struct visit *visit,
                          struct error *err) {
    struct survey *survey = site->survey;
    struct trace *trace = &visit->trace;
    if (!trace_with_layouts(site, errand, visit, err))
        return false;
    bool is_forbidden = trace->was_blind;
    if (survey->avoids_ptrace || !(is_forbidden || has_failed_quickly(trace)))
        return true;
    survey->avoids_ptrace = true;
    if (!trace_run(&visit->arena, renew(site, visit), errand, trace, err))
        return false;
    survey->avoids_ptrace = is_forbidden || trace->succeeded;
    return !survey->avoids_ptrace ||
           add_note(site,
                    arena_format(site->arena,
                                 "what suite '%s' loads was checked through LD_PRELOAD, since %s",
                                 site->suite->name,
                                 is_forbidden ? "this machine does not permit ptrace and seccomp"
                                              : "it fails under ptrace"),
                    err);
}

static bool part_servers(struct site *site, const struct errand *errand, struct visit *visit,
                         struct error *err) {
    bool shares;
    return servers_find_sharing(site, &visit->trace, &shares, err) &&
           (!shares || (trace_somehow(site, errand, visit, err) &&
                        add_note(site,
                                 arena_format(site->arena,
                                              "the server of suite '%s' would have answered for "
                                              "both sides, so it is ended before each 'prepare'",
                                              site->suite->name),
                                 err)));
}

/* For a suite that delegates, also watches which files of the checkout are opened by anybody. */
static bool trace_watched(struct site *site, const struct errand *errand, struct visit *visit,
                          struct error *err) {
    struct survey *survey = site->survey;
    struct arena *arena = &visit->arena;
    struct openings openings;
    struct strings opened = {0};
    bool is_wanted = survey->delegates && !survey->opens_own_code;
    bool is_watched =
        is_wanted && openings_begin(arena, site->build->directory, &openings, &visit->blindness);
    bool ok = trace_somehow(site, errand, visit, err);
    if (is_watched)
        ok &= openings_end(arena, &openings, &opened, err);
    return ok && (!is_wanted || containers_find_own_code(arena, site, &visit->trace, &opened,
                                                         &survey->opens_own_code, err));
}

static bool check_delegation(struct site *site, const struct errand *errand, struct visit *visit,
                             struct error *err) {
    struct survey *survey = site->survey;
    const struct trace *trace = &visit->trace;
    if (survey->opens_own_code || !trace->succeeded || !trace_find_delegator(trace))
        return true;
    bool was_watched = survey->delegates;
    survey->delegates = true;
    if (!containers_find_own_code(&visit->arena, site, trace, &(struct strings){0},
                                  &survey->opens_own_code, err) ||
        (!survey->opens_own_code && !was_watched && !trace_watched(site, errand, visit, err)))
        return false;
    if (survey->opens_own_code || visit->only_lists || !trace->succeeded ||
        !trace_find_delegator(trace))
        return true;
    visit->has_stand_in = true;
    return *visit->blindness.message ? fail(err, "%s", visit->blindness.message)
                                     : containers_refuse(trace, err);
}

/* The errand's own failure is left in the trace. The caller releases the visit's arena. */
static bool pay_visit(struct site *site, const struct errand *errand, struct visit *visit,
                      struct error *err) {
    struct survey *survey = site->survey;
    visit->copy = *site;
    bool ok = trace_watched(site, errand, visit, err) && part_servers(site, errand, visit, err);
    struct stand_in stand_in;
    for (int mendings = 0; ok && stand_in_find(&survey->inventory, &visit->trace, &stand_in);) {
        if (++mendings > MOST_MENDINGS)
            stand_in.variable = NULL;
        ok = mend(site, errand, &stand_in, visit, err);
    }
    /* Served from the cache, it would not put its own file back, and so pass for a broken base. */
    site->build->lease->is_spent |= trace_has_product(site->build->directory, &visit->trace);
    ok = ok && check_delegation(site, errand, visit, err);
    site->tally = visit->copy.tally;
    return ok && remember_files(site, &visit->trace, err) &&
           servers_remember(site, &visit->trace, err);
}

static bool run_list(struct site *site, void *names, struct error *err) {
    *(struct strings *)names = (struct strings){0};
    return site->suite->kind->list(site, site->arena, names, err);
}

bool survey_list(struct site *site, const char *working_tree, struct strings *notes,
                 struct strings *names, struct error *err) {
    if (!(site->survey = ARENA_NEW(site->arena, struct survey)))
        return fail_memory(err);
    site->survey->notes = notes;
    /* The workloads of `wick doctor` have no checkout. */
    site->survey->cannot_trace = !site->build->kit;
    if (site->survey->cannot_trace)
        return run_list(site, names, err);
    struct visit visit = {.only_lists = true};
    /* What the first run starts may never open its files again. */
    site->survey->delegates = suite_may_delegate(site->suite);
    site->survey->server_report =
        arena_format(site->arena, "%s/trace-%s", site->build->kit, hash_random().hex);
    bool ok = (site->survey->server_report || fail_memory(err)) &&
              inventory_take(site->arena, site->build->directory, working_tree,
                             &site->survey->inventory, err) &&
              pay_visit(site, &(struct errand){run_list, .context = names}, &visit, err);
    if (ok) {
        *site = visit.copy;
        site->survey->may_load_more = trace_has_own_module(&visit.trace);
        ok = visit.trace.succeeded || fail(err, "%s", visit.trace.reason.message);
    }
    arena_release(&visit.arena);
    return ok;
}

static bool check_results(const struct measurements *results, struct error *err) {
    for (size_t i = 0; i < results->count; i++)
        if (results->items[i].failure && !results->items[i].was_skipped)
            return fail(err, "%s", results->items[i].failure);
    return true;
}

bool rehearsal_run(struct site *site, void *context, struct error *err) {
    const struct rehearsal *rehearsal = context;
    struct arena arena = {0};
    struct measurements results = {0};
    struct subject **subjects = arena_alloc(&arena, rehearsal->count, sizeof *subjects);
    for (size_t i = 0; subjects && i < rehearsal->count; i++)
        subjects[i] = &rehearsal->subjects[i];
    bool ok = (subjects || fail_memory(err)) &&
              site->suite->kind->observe(site, subjects, rehearsal->count, &arena, &results, err) &&
              check_results(&results, err);
    arena_release(&arena);
    return ok;
}

/* A failure is left to the rounds, but for a hang, which would cost another timeout. */
static bool glimpse(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct error *err) {
    struct survey *survey = site->survey;
    struct rehearsal rehearsal = {arena_alloc(arena, count, sizeof(struct subject)), count};
    if (!rehearsal.subjects)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        rehearsal.subjects[i] =
            (struct subject){.name = subjects[i]->name,
                             .batch = 1,
                             .sampling = {.samples = 1, .seconds = GLIMPSE_SECONDS}};
    struct visit visit = {0};
    const struct trace *trace = &visit.trace;
    struct operands operands;
    bool ok = operands_note(arena, site, &operands, err) &&
              pay_visit(site, &(struct errand){rehearsal_run, .context = &rehearsal}, &visit, err);
    bool rewrites = ok && !operands_check(&operands, trace, err);
    ok &= !rewrites;
    if (visit.has_stand_in || rewrites)
        survey->refusal = arena_text(site->arena, err->message);
    if (ok && trace->hung && !trace->succeeded && !site->measures_together)
        ok = fail(err, "%s", trace->reason.message);
    survey->has_run_benchmark |= trace->began;
    survey->may_load_more |= ok && trace_may_load_more(&survey->inventory, trace);
    arena_release(&visit.arena);
    return ok;
}

static bool glimpse_enough(struct site *site, struct subject *const *subjects, size_t count,
                           struct arena *arena, struct error *err) {
    struct survey *survey = site->survey;
    if (survey->refusal)
        return fail(err, "%s", survey->refusal);
    for (; count && !survey->has_run_benchmark && !survey->may_load_more; subjects++, count--)
        if (!glimpse(site, subjects, 1, arena, err))
            return false;
    return !count || !survey->may_load_more || glimpse(site, subjects, count, arena, err);
}

struct inspection {
    struct subject *const *subjects;
    size_t count;
    struct arena *arena;
    struct measurements *out;
    bool was_answered;
};

static bool run_inspection(struct site *site, void *context, struct error *err) {
    struct inspection *inspection = context;
    *inspection->out = (struct measurements){0};
    inspection->was_answered = site->suite->kind->inspect(
        site, inspection->subjects, inspection->count, inspection->arena, inspection->out, err);
    return inspection->was_answered && check_results(inspection->out, err);
}

bool survey_inspect(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err) {
    const struct suite_kind *kind = site->suite->kind;
    if (site->survey->cannot_trace)
        return !kind->inspect || kind->inspect(site, subjects, count, arena, out, err);
    if (!kind->inspect)
        return glimpse_enough(site, subjects, count, arena, err);

    struct inspection inspection = {subjects, count, arena, out, false};
    struct visit visit = {0};
    bool ok =
        pay_visit(site, &(struct errand){run_inspection, .context = &inspection}, &visit, err);
    arena_release(&visit.arena);
    return ok && (inspection.was_answered || fail(err, "%s", visit.trace.reason.message));
}
