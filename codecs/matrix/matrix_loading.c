#include "matrix_build.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void complain(struct fixture_message *problem, const char *what, const char *reason) {
    snprintf(problem->text, sizeof problem->text, "cannot load %.100s: %.380s", what, reason);
}

static bool locate(char path[PATH_MAX], const char *name, const char *extension,
                   struct fixture_message *problem) {
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX);
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    if (!slash || !matrix_module_folder) {
        complain(problem, name, "the program has no folder of modules");
        return false;
    }
    snprintf(slash, PATH_MAX - (slash - path), "/%s/%s%s", matrix_module_folder, name, extension);
    return true;
}

static void *load(const char *library, const char *symbol, struct fixture_message *problem) {
    void *handle = dlopen(library, RTLD_NOW);
    void *found = handle ? dlsym(handle, symbol) : NULL;
    if (!found)
        complain(problem, symbol, dlerror());
    return found;
}

FILE *matrix_open_index(struct fixture_message *problem) {
    char path[PATH_MAX];
    if (!locate(path, "index", "", problem))
        return NULL;
    FILE *index = fopen(path, "re");
    if (!index)
        complain(problem, path, strerror(errno));
    return index;
}

const struct wick_codec *matrix_load_module(const char *module, struct fixture_message *problem) {
    char path[PATH_MAX], table[128];
    snprintf(table, sizeof table, "%s_codecs", module);
    return locate(path, module, ".so", problem) ? load(path, table, problem) : NULL;
}

typedef int zlib_compress(void *to, unsigned long *to_size, const void *from, unsigned long size);
typedef size_t zstd_compress(void *to, size_t room, const void *from, size_t size, int level);

bool matrix_compress(const char *bytes, size_t size, struct compressed_sizes *sizes,
                     struct fixture_message *problem) {
    zlib_compress *zlib = (zlib_compress *)load("libz.so.1", "compress", problem);
    zstd_compress *zstd = (zstd_compress *)load("libzstd.so.1", "ZSTD_compress", problem);
    if (!zlib || !zstd)
        return false;
    size_t room = size + size / 100 + 1024; /* above the bounds of both */
    unsigned long zlib_size = room;
    char *out = malloc(room);
    /* zstd's errors are numbers just below SIZE_MAX. */
    size_t zstd_size = out ? zstd(out, room, bytes, size, 0) : SIZE_MAX;
    bool ok = zstd_size <= room && zlib(out, &zlib_size, bytes, size) == 0;
    free(out);
    if (!ok)
        snprintf(problem->text, sizeof problem->text, "out of memory while compressing");
    sizes->zlib += zlib_size;
    sizes->zstd += zstd_size;
    return ok;
}
