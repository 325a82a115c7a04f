#include "runner/survey/containers.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/overlay.h"
#include "runner/survey/inventory.h"

#include <string.h>

enum { LARGEST_SCRIPT = 1 << 20 };

static bool may_hand_over_files(const char *lines) {
    static const char *const ways[] = {" -v", "--volume", "--mount", " build", " cp ", "compose"};
    for (size_t i = 0; lines && i < COUNT_OF(ways); i++)
        if (strstr(lines, ways[i]))
            return true;
    return false;
}

/* What the build has made may be the code under test, or the id of its image. */
static bool may_bring_in_code(const struct site *site, const struct use *use) {
    if (!use->own || use->kind == RECORD_LOOKED || directory_exists(use->path))
        return false;
    if (!source_files_find(&site->build->files, use->own, strlen(use->own)))
        return true;
    if (!name_matches("*.sh *.bash [Mm]akefile", use->name))
        return !name_is_document(use->name);
    struct buffer text = {0};
    bool may = !file_read(use->path, LARGEST_SCRIPT, &text, &(struct error){0}) ||
               may_hand_over_files(buffer_text(&text));
    buffer_release(&text);
    return may;
}

bool containers_check(const struct site *site, const struct trace *trace, struct error *err) {
    const struct setting *prepare = setting_get(site->suite->settings, "prepare");
    const struct use *client = NULL, *end = trace->uses + trace->count;
    for (const struct use *use = trace->uses; use < end; use++)
        if (use->kind == RECORD_EXECUTED && name_matches("docker podman nerdctl", use->name))
            client = use;
    if (!client || may_hand_over_files(site->suite->command) ||
        (prepare && may_hand_over_files(prepare->text)))
        return true;
    for (const struct use *use = trace->uses; use < end; use++)
        if (may_bring_in_code(site, use))
            return true;
    return fail(err,
                "it runs '%s' with no code of the checkout, so every commit would get the same "
                "image: mount the checkout with -v \"$PWD:/src\", or make the image under 'build' "
                "with --iidfile image.id, and run \"$(cat image.id)\"",
                client->path);
}
