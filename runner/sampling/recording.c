#include "runner/sampling/recording.h"

#include "core/base/text.h"
#include "runner/survey/inventory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Start-up alone can take a good part longer in one run than in the next. */
static const double LEAST_LENGTHENING = 1.6;

/* These two are found by their first field. */
struct function {
    const char *name;
    double ns[2]; /* with the libraries that it calls, in the runs of each length */
};

struct stack_frame {
    const char *text;
    struct function *function;
    const char *object, *file;
    unsigned line;
    bool is_own; /* the project's code, and not a library's */
};

struct sample {
    double count, ns;
    const struct stack_frame **frames; /* innermost first */
    size_t depth;
};

static int by_first_field(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Finds the item that has `key`, or adds a zeroed one with it. NULL when memory runs out. */
static void *intern(struct arena *arena, void **tree, const char *key, size_t size) {
    void **found = tfind(&key, tree, by_first_field);
    if (found)
        return *found;
    const char **item = arena_alloc(arena, 1, size);
    if (!item)
        return NULL;
    *item = key;
    return tsearch(item, tree, by_first_field) ? item : NULL;
}

static void leave_to_arena(void *item) {
    (void)item;
}

void recording_release(struct recording *recording) {
    tdestroy(recording->frames, leave_to_arena);
    tdestroy(recording->functions, leave_to_arena);
    recording->frames = recording->functions = NULL;
}

static bool is_own(const struct stack_frame *frame, bool names_source) {
    static const char *const runtimes[] = {
        "std::", "core::", "alloc::", "<std::", "<core::", "<alloc::", "__gnu_cxx::", "runtime."};
    const char *path = names_source ? frame->file : frame->object;
    if (!is_in_checkout(path) || strstr(path, "node_modules/") || strstr(path, "site-packages/"))
        return false;
    /* Without its file, only the name tells what the compiler has put into the program. */
    for (size_t i = 0; !frame->file && i < COUNT_OF(runtimes); i++)
        if (text_starts_with(frame->function->name, runtimes[i]))
            return false;
    return true;
}

static const char *name_unnamed(struct arena *arena, const char *object) {
    if (!object)
        return "(unnamed)";
    return arena_format(arena, "(unnamed in %s)", path_without_layout(basename(object)).text);
}

static bool parse_frame(struct arena *arena, struct recording *recording, struct stack_frame *frame,
                        struct error *err) {
    char *rest = arena_text(arena, frame->text + 1);
    if (!rest)
        return fail_memory(err);
    char *symbol = strsep(&rest, "\t"), *object = strsep(&rest, "\t"), *file = strsep(&rest, "\t");
    if (!rest)
        return fail(err, "a sampled frame is cut short: check that the disk has room");
    bool names_source = *file;
    frame->object = name_of_file(object, recording->checkout);
    frame->file = name_of_file(file, recording->checkout);
    frame->line = frame->file ? (unsigned)strtoul(rest, NULL, 10) : 0;
    const char *name = name_of_function(symbol);
    if (!name && !(name = name_unnamed(arena, frame->object)))
        return fail_memory(err);
    if (!(frame->function = intern(arena, &recording->functions, name, sizeof *frame->function)))
        return fail_memory(err);
    frame->is_own = is_own(frame, names_source);
    return true;
}

static bool add_frame(struct arena *arena, struct recording *recording, const char *text,
                      struct sample *sample, struct error *err) {
    struct stack_frame *frame = intern(arena, &recording->frames, text, sizeof *frame);
    const struct stack_frame **slot = ARENA_APPEND(arena, sample->frames, sample->depth);
    if (!frame || !slot)
        return fail_memory(err);
    *slot = frame;
    return frame->function || parse_frame(arena, recording, frame, err);
}

/* The index of the innermost frame of the project's, or else of the innermost. */
static size_t find_owner(const struct sample *sample) {
    for (size_t i = 0; i < sample->depth; i++)
        if (sample->frames[i]->is_own)
            return i;
    return 0;
}

/* A tool in Python, such as tox, that waits for the process that does the work. */
static bool is_waiting_tool(const struct sample *sample) {
    const struct stack_frame *owner = sample->frames[find_owner(sample)];
    return !owner->is_own && owner->file && text_ends_with(owner->file, "/subprocess.py");
}

static bool keep(struct arena *arena, struct recording *recording, const struct sample *sample,
                 enum run_length length, struct error *err) {
    if (sample->depth == 0 || is_waiting_tool(sample))
        return true;
    recording->ns[length] += sample->count * sample->ns;
    sample->frames[find_owner(sample)]->function->ns[length] += sample->count * sample->ns;
    if (length == RUN_BRIEF)
        return true;
    struct sample *kept = ARENA_APPEND(arena, recording->items, recording->count);
    if (!kept)
        return fail_memory(err);
    *kept = *sample;
    return true;
}

bool recording_add(struct arena *arena, struct recording *recording, char *text,
                   enum run_length length, struct error *err) {
    struct sample sample = {0};
    /* Such a file has no start-up to take off, and its run may have been anything but brief. */
    if (text_starts_with(text, "timed\n") && text_next_line(&text) && length == RUN_BRIEF)
        return true;
    for (char *line; (line = text_next_line(&text));) {
        if (*line == '\t' && sample.count > 0) {
            if (!add_frame(arena, recording, line, &sample, err))
                return false;
            continue;
        }
        if (!keep(arena, recording, &sample, length, err))
            return false;
        char *rest;
        sample = (struct sample){.count = (double)strtol(line, &rest, 10)};
        sample.ns = (double)strtoll(rest, &rest, 10);
        if (*rest || sample.count <= 0 || sample.ns < 0)
            return fail(err, "unexpected '%.60s' among the samples", line);
    }
    return keep(arena, recording, &sample, length, err);
}

/* The part of a sample's time that lies within the extent. */
static double part_within(const struct recording *recording, const struct sample *sample,
                          enum extent extent) {
    const struct stack_frame *owner = sample->frames[find_owner(sample)];
    if (extent != EXTENT_LENGTHENED)
        return extent == EXTENT_ALL || owner->is_own;
    /* A benchmark in Python is itself the project's. The rest is its tool, which may be longer
     * about its work in one run by chance. */
    bool is_of_tool = !owner->is_own && owner->file && text_ends_with(owner->file, ".py");
    if (is_of_tool || !recording->runs[RUN_BRIEF])
        return 0;
    const double *ns = owner->function->ns;
    double overhead = ns[RUN_BRIEF] / recording->runs[RUN_BRIEF] * recording->runs[RUN_FULL];
    return ns[RUN_FULL] > LEAST_LENGTHENING * overhead ? 1 - overhead / ns[RUN_FULL] : 0;
}

double recording_ns(const struct recording *recording, enum extent extent) {
    double ns = 0;
    for (size_t i = 0; i < recording->count; i++) {
        const struct sample *sample = &recording->items[i];
        ns += part_within(recording, sample, extent) * sample->count * sample->ns;
    }
    return ns;
}

/* The call that context `caller` makes to the frame's function. NULL when memory runs out. */
static struct call *find_call(struct arena *arena, struct profile *profile, size_t caller,
                              const struct stack_frame *frame) {
    struct context *context = &profile->contexts[caller];
    for (size_t i = 0; i < context->call_count; i++) {
        const struct context *callee = &profile->contexts[context->calls[i].callee];
        if (callee->function == frame->function->name && text_equal(callee->file, frame->file))
            return &context->calls[i];
    }
    struct call *call = ARENA_APPEND(arena, context->calls, context->call_count);
    struct context *callee = ARENA_APPEND(arena, profile->contexts, profile->context_count);
    if (!call || !callee)
        return NULL;
    *callee = (struct context){
        .function = frame->function->name, .file = frame->file, .object = frame->object};
    call->callee = profile->context_count - 1;
    return call;
}

static bool add_stack(struct arena *arena, struct profile *profile, const struct sample *sample,
                      size_t innermost, double cost, double variance) {
    size_t index = 0;
    for (size_t i = sample->depth; i-- > innermost;) {
        struct call *call = find_call(arena, profile, index, sample->frames[i]);
        if (!call)
            return false;
        call->cost += cost;
        index = call->callee;
    }
    struct context *context = &profile->contexts[index];
    struct line_cost *line = ARENA_APPEND(arena, context->lines, context->line_count);
    if (!line)
        return false;
    *line = (struct line_cost){context->file, sample->frames[innermost]->line, cost};
    context->own += cost;
    context->variance += variance;
    profile->total += cost;
    profile->variance += variance;
    return true;
}

bool recording_profile(struct arena *arena, const struct recording *recording,
                       struct profile_recipe recipe, struct profile *profile, struct error *err) {
    *profile = (struct profile){.checkout = recording->checkout, .is_time = true};
    struct context *root = ARENA_APPEND(arena, profile->contexts, profile->context_count);
    if (!root)
        return fail_memory(err);
    root->function = ALL_STACKS;
    double all_ns = recording_ns(recording, recipe.extent);
    for (size_t i = 0; all_ns > 0 && i < recording->count; i++) {
        const struct sample *sample = &recording->items[i];
        double part = part_within(recording, sample, recipe.extent);
        double each = sample->ns / all_ns * recipe.operation_ns;
        /* What was taken off was sampled too, and so adds to the doubt. */
        double variance = sample->count * each * each * (2 - part);
        if (part > 0 &&
            !add_stack(arena, profile, sample, recipe.has_libraries ? 0 : find_owner(sample),
                       part * sample->count * each, variance))
            return fail_memory(err);
    }
    return true;
}
