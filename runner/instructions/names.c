#include "runner/instructions/profile.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/build.h"
#include "runner/survey/inventory.h"
#include "runner/survey/trace.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An unrelated edit can make the optimiser split or specialise a function. */
static void cut_clone_suffix(char *symbol) {
    static const char *const suffixes[] = {".part", ".constprop", ".isra",
                                           ".cold", ".lto_priv",  ".llvm"};
    for (char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
        for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
            if (!text_starts_with(dot, suffixes[i]))
                continue;
            const char *rest = dot + strlen(suffixes[i]);
            if (!*rest || (*rest == '.' && isdigit((unsigned char)rest[1]))) {
                *dot = '\0';
                return;
            }
        }
    }
}

const char *name_of_function(char *symbol) {
    symbol[strcspn(symbol, "'@")] = '\0';
    char *demangled_clone = strstr(symbol, " [clone ");
    if (demangled_clone)
        *demangled_clone = '\0';
    cut_clone_suffix(symbol);
    /* Code without a symbol is named by its address. */
    return *symbol && !text_starts_with(symbol, "0x") ? symbol : NULL;
}

/* Resolves "." and ".." by the text alone. False when the path climbs above its start. */
static bool simplify(char *path) {
    char *start = path + (*path == '/');
    char *end = start;
    for (const char *part = start; *part; part += *part == '/') {
        size_t length = strcspn(part, "/");
        if (length == 2 && text_starts_with(part, "..")) {
            if (end == start)
                return false;
            char *slash = memrchr(start, '/', (size_t)(end - start));
            end = slash ? slash : start;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            if (end != start)
                *end++ = '/';
            memmove(end, part, length);
            end += length;
        }
        part += length;
    }
    *end = '\0';
    return end != start;
}

/* Under -trimpath, Go names a file by its module. NULL unless that is the checkout's. */
static const char *below_go_module(const char *path, const char *checkout) {
    struct path module = folder_go_module(checkout);
    return *module.text ? path_within(module.text, path) : NULL;
}

const char *name_of_file(char *path, const char *checkout) {
    if (text_equal(path, "???") || !simplify(path))
        return NULL;
    char full[PATH_MAX];
    if (*path != '/') {
        /* Ours under -ffile-prefix-map, but a distribution's libraries have such paths too. */
        int length = snprintf(full, sizeof full, "%s/%s", checkout, path);
        if (length < (int)sizeof full && file_exists(full))
            return path;
        return text_ends_with(path, ".go") ? below_go_module(path, checkout) : NULL;
    }
    const char *inside = build_path_within(path, checkout);
    if (!inside && realpath(checkout, full))
        inside = build_path_within(path, full);
    return inside ? inside : path;
}
