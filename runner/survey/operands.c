#include "runner/survey/operands.h"

#include "core/base/text.h"
#include "runner/build/recipe.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/inventory.h"

#include <stdlib.h>
#include <string.h>

/* Empty for what is no file. */
static struct digest digest_file(const char *path) {
    struct mapped_file mapped;
    struct digest digest = {0};
    if (mapped_file_open(path, &mapped))
        digest = hash_bytes(mapped.bytes, mapped.size);
    mapped_file_close(&mapped);
    return digest;
}

bool operands_note(struct arena *arena, const struct site *site, struct operands *operands,
                   struct error *err) {
    const struct suite *suite = site->suite;
    const char *step_end = suite->command + strcspn(suite->command, ";&|\n");
    struct strings words = {0};
    *operands = (struct operands){0};
    if (!text_equal(suite->kind->key, "command") || setting_get(suite->settings, "prepare") ||
        step_end[strspn(step_end, " \n")])
        return true;
    if (!recipe_split(arena, suite->command, &words, err))
        return false;
    for (size_t i = 0; i < words.count; i++) {
        char path[PATH_MAX];
        if (!realpath(path_format("%s/%s", site->build->project, words.items[i]).text, path))
            continue;
        struct digest contents = digest_file(path);
        if (!contents.hex[0])
            continue;
        struct operand *added = ARENA_APPEND(arena, operands->items, operands->count);
        if (!added || !(added->path = arena_text(arena, path)))
            return fail_memory(err);
        added->word = words.items[i];
        added->contents = contents;
    }
    return true;
}

static bool was_read(const struct trace *trace, const char *path) {
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (use->kind == RECORD_READ && text_equal(use->path, path) &&
            !trace_reads_back(trace, use))
            return true;
    return false;
}

bool operands_check(const struct operands *operands, const struct trace *trace, struct error *err) {
    for (size_t i = 0; i < operands->count; i++) {
        const struct operand *operand = &operands->items[i];
        if (was_read(trace, operand->path) &&
            !text_equal(digest_file(operand->path).hex, operand->contents.hex))
            return fail(err,
                        "it rewrites its input '%s', so every run but the first would do other "
                        "work: run it on a copy that 'prepare' makes",
                        operand->word);
    }
    return true;
}
