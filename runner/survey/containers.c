#include "runner/survey/containers.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/overlay.h"
#include "runner/survey/survey.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SCRIPT = 1 << 20 };

static bool holds_code(const struct inventory *inventory, const char *folder) {
    for (size_t i = 0; i < inventory->files.count; i++) {
        const char *file = inventory->files.items[i];
        if ((text_equal(folder, file) || path_within(folder, file)) && !name_is_document(file))
            return true;
    }
    return false;
}

/* `word` follows -v or --mount. Only a part of the checkout that is named plainly can be known to
 * have no code. */
static bool may_mount_code(const struct site *site, const char *word) {
    static const char *const roots[] = {"$PWD/", "${PWD}/", "$(pwd)/", "./"};
    word += strspn(word, " =\"'");
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        if (!text_starts_with(word, roots[i]))
            continue;
        const char *part = word + strlen(roots[i]);
        struct path asked =
                        path_format("%s/%.*s", site->build->project, (int)strcspn(part, ":"), part),
                    real;
        const char *own =
            realpath(asked.text, real.text) ? path_within(site->build->directory, real.text) : NULL;
        return !own || !*own || holds_code(&site->survey->inventory, own);
    }
    return strcspn(word, ":=$") < strcspn(word, " \t\n");
}

static bool may_hand_over_files(const struct site *site, const char *lines) {
    static const char *const mounts[] = {" -v", " --volume", " --mount"};
    for (size_t i = 0; lines && i < COUNT_OF(mounts); i++)
        for (const char *at = lines; (at = strstr(at, mounts[i])); at++)
            if (may_mount_code(site, at + strlen(mounts[i])))
                return true;
    return lines && (strstr(lines, " build") || strstr(lines, " cp ") || strstr(lines, "compose"));
}

/* What the build has made may be the code under test, or the id of its image. */
static bool may_bring_in_code(const struct site *site, const struct use *use) {
    if (!use->own || use->kind == RECORD_LOOKED || directory_exists(use->path))
        return false;
    const struct source_file *file =
        source_files_find(&site->build->files, use->own, strlen(use->own));
    if (!file || !name_matches("*.sh *.bash [Mm]akefile", use->name))
        return !file || file_may_be_code(file);
    struct buffer text = {0};
    bool may = !file_read(use->path, LARGEST_SCRIPT, &text, &(struct error){0}) ||
               may_hand_over_files(site, buffer_text(&text));
    buffer_release(&text);
    return may;
}

bool containers_check(const struct site *site, const struct trace *trace, struct error *err) {
    const struct setting *prepare = setting_get(site->suite->settings, "prepare");
    const struct use *client = NULL, *end = trace->uses + trace->count;
    for (const struct use *use = trace->uses; use < end; use++)
        if (use->kind == RECORD_EXECUTED && name_matches("docker podman nerdctl", use->name))
            client = use;
    if (!client || may_hand_over_files(site, site->suite->command) ||
        (prepare && may_hand_over_files(site, prepare->text)))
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
