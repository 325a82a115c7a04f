#include "runner/survey/build_steps.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/inventory.h"

#include <string.h>

enum { LARGEST_LIST = 1 << 28 };

const char *build_steps_own_path(const struct build_steps *steps, const struct trace_entry *entry) {
    return path_within(steps->ingredients->checkout, entry->path);
}

static void describe_step(const struct build_steps *steps, struct step *step) {
    for (const struct trace_entry *entry = step->first; entry < step->end; entry++) {
        const char *own = build_steps_own_path(steps, entry), *name = path_name(entry->path);
        /* A linker may write under another name first. */
        if (own && (step->links || !step->subject) &&
            (step->links ? entry->kind == RECORD_EMPTIED
                         : entry->kind == RECORD_READ && name_matches(C_SOURCES, name)))
            step->subject = own;
        step->is_benchmark |= text_equal(name, "wick.h") || text_equal(name, "libwick.a") ||
                              text_equal(name, "benchmark.h") ||
                              text_starts_with(name, "libbenchmark.");
    }
    step->is_benchmark |= step->subject && name_matches(BENCHMARK_NAMES, step->subject);
}

bool build_steps_list(struct arena *arena, struct build_steps *steps, struct error *err) {
    const struct trace_log *report = &steps->ingredients->report;
    const struct trace_entry *last = report->entries + report->count;
    for (struct step step = {.end = report->entries}; step.end < last;) {
        step = (struct step){.first = step.end, .end = step.end};
        while (step.end < last && step.end->process == step.first->process)
            step.end++;
        const char *tool = path_name(step.end[-1].program);
        step.links = name_matches("ld ld.* *-ld *-ld.* lld mold", tool);
        if (!step.links && !name_matches("cc1* clang* ccache", tool))
            continue;
        describe_step(steps, &step);
        if (!step.subject ||
            name_matches("*conftest* *CMakeFiles/* *meson-private/*", step.subject))
            continue;
        struct step *added = ARENA_APPEND(arena, steps->items, steps->count);
        if (!added)
            return fail_memory(err);
        *added = step;
    }
    return true;
}

static struct path list_of(const char *checkout) {
    return path_format("%s/compiled", path_above(checkout).text);
}

bool build_steps_list_used(struct arena *arena, const struct build_steps *steps, bool with_tests,
                           struct strings *used, struct error *err) {
    bool ok = true;
    for (const struct step *step = steps->items; step < steps->items + steps->count; step++) {
        bool is_test =
            !step->is_benchmark && path_lies_in("test tests example examples fuzz*", step->subject);
        for (const struct trace_entry *entry = step->first;
             ok && (with_tests || !is_test) && entry < step->end; entry++)
            ok = strings_add_own(arena, used, steps->ingredients->checkout, entry->path, err);
    }
    strings_sort(used);
    return ok;
}

/* One to a line. */
bool build_steps_write_compiled(struct arena *arena, const struct build_steps *steps,
                                struct error *err) {
    const struct trace_log *report = &steps->ingredients->report;
    struct strings used = {0};
    bool ok = build_steps_list_used(arena, steps, false, &used, err);
    for (const struct trace_entry *entry = report->entries;
         ok && entry < report->entries + report->count; entry++)
        if (entry->kind == RECORD_READ && name_matches(NODE_SOURCES, entry->path) &&
            !strstr(entry->path, "/node_modules/") && !text_equal(path_name(entry->program), "git"))
            ok = strings_add_own(arena, &used, steps->ingredients->checkout, entry->path, err);
    strings_sort(&used);
    struct buffer list = {0};
    for (size_t i = 0; i < used.count; i++)
        if (!i || !text_equal(used.items[i], used.items[i - 1]))
            buffer_format(&list, "%s\n", used.items[i]);
    ok = ok && buffer_check(&list, err) &&
         file_write(list_of(steps->ingredients->checkout).text, buffer_text(&list), list.size, err);
    buffer_release(&list);
    return ok;
}

bool build_steps_read_compiled(struct arena *arena, const char *checkout, struct strings *files,
                               struct error *err) {
    struct path path = list_of(checkout);
    struct buffer list = {0};
    bool ok = !file_exists(path.text) || file_read(path.text, LARGEST_LIST, &list, err);
    char *cursor = list.data;
    for (char *line; ok && cursor && (line = text_next_line(&cursor));)
        ok = strings_add(arena, files, arena_text(arena, line), err);
    buffer_release(&list);
    return ok;
}
