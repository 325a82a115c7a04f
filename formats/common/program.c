#include "formats/common/program.h"

#include "formats/common/reader.h"

#include <string.h>

#define BUILD_FOLDERS "build|_build|builddir|bin|out"

/* Also "cmake-build-release" and "bazel-bin". */
static bool tells_of_build(const char *folder) {
    for (size_t length;; folder += length + 1) {
        length = strcspn(folder, "/-_.");
        if (text_is_among(folder, length, BUILD_FOLDERS))
            return true;
        if (!folder[length] || folder[length] == '/')
            return false;
    }
}

/* Nothing says where the project starts, and a runner's workspace is seldom the same twice. */
static const char *in_absolute_path(const char *path) {
    const char *program = strrchr(path, '/') + 1;
    for (const char *end; (end = strchr(path, '/')); path = end + 1)
        if (tells_of_build(path))
            program = end + 1;
    return program;
}

const char *program_in_path(const char *path) {
    if (*path == '/' || (*path && text_starts_with(path + 1, ":/")))
        return in_absolute_path(path);
    for (const char *end; (end = strchr(path, '/')); path = end + 1)
        if (!text_is_among(path, (size_t)(end - path), ".|..|" BUILD_FOLDERS))
            break;
    return path;
}
