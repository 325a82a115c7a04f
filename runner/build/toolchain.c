#include "runner/build/kit.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "runner/build/recipe.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const *const c_compilers =
    LIST("cc", "gcc", "clang", "*-gcc", "gcc-[0-9]*", "*-gcc-[0-9]*", "clang-[0-9]*");
static const char *const *const other_compilers =
    LIST("c++", "g++", "clang++", "*-g++", "g++-[0-9]*", "clang++-[0-9]*", "rustc", "javac");
/* Code that is linked together must agree on these. */
static const char *const *const target_flags =
    LIST("-m32", "-m64", "-mx32", "--target=*", "--sysroot=/*", "-mabi=*", "-mfloat-abi=*");
static const char *const *const code_flags =
    LIST("-O*", "-m??*", "-f???*", "-std=*", "-DNDEBUG", "-DCMAKE_BUILD_TYPE=*", "--release");

/* What make and its kind run without being told to. */
static const char *const *const usual_programs =
    LIST("cc", "c++", "gcc", "g++", "clang", "as", "ld", "make", "cmake", "go", "rustc", "javac",
         "python3", "node");
static const char *const *const build_variables =
    LIST("PATH", "CC", "CXX", "CPP", "FC", "AS", "AR", "LD", "LIBS", "LDLIBS", "*FLAGS", "CPATH",
         "*_INCLUDE_PATH", "*LIBRARY_PATH", "LD_RUN_PATH", "COMPILER_PATH", "PKG_CONFIG*",
         "CMAKE_*", "CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH", "GO[A-Z0-9]*", "CGO_*", "RUST*",
         "CARGO_*", "JAVA_HOME", "NODE_ENV", "SOURCE_DATE_EPOCH");
/* These change when a package is installed or upgraded. Their contents are hashed, so that equal
 * machines agree. */
static const char *const *const package_lists =
    LIST("/etc/ld.so.cache", "/var/lib/dpkg/status", "/lib/apk/db/installed");
static const char *const *const package_places = LIST(
    "/var/lib/rpm/rpmdb.sqlite", "/var/lib/pacman/local", "/usr/local/lib", "/usr/local/include");

static bool matches_any(const char *const *patterns, const char *text) {
    for (; *patterns; patterns++)
        if (text_matches(*patterns, text))
            return true;
    return false;
}

static bool names_program(const struct recipe *recipe, const char *const *patterns,
                          const char *word) {
    const char *slash = strrchr(word, '/');
    return matches_any(patterns, slash ? slash + 1 : word) && recipe_program(recipe, word);
}

static const char *default_c_compiler(const struct recipe *recipe) {
    const char *chosen = recipe_variable(recipe, "CC");
    for (const char *const *name = LIST("cc", "gcc", "clang"); !chosen && *name; name++)
        if (recipe_program(recipe, *name))
            chosen = *name;
    return chosen;
}

/* The first that the command names, else the one that make would take. */
static const char *find_c_compiler(const struct recipe *recipe) {
    for (size_t i = 0; i < recipe->words.count && !text_equal(recipe->words.items[i], "CC"); i++)
        if (names_program(recipe, c_compilers, recipe->words.items[i]))
            return recipe->words.items[i];
    return default_c_compiler(recipe);
}

/* The compiler of any language that the command names first, or NULL. */
static const char *find_main_compiler(const struct recipe *recipe) {
    for (size_t i = 0; i < recipe->words.count; i++) {
        const char *word = recipe->words.items[i];
        if (text_equal(word, "CC") || text_equal(word, "CXX"))
            return recipe_variable(recipe, word);
        if (text_equal(word, "cargo"))
            return "rustc";
        if (text_equal(word, "go") || names_program(recipe, c_compilers, word) ||
            names_program(recipe, other_compilers, word))
            return word;
    }
    return NULL;
}

/* Leaves `*version` NULL for a compiler that does not say. */
static bool ask_version(const struct recipe *recipe, const char *compiler, const char **version,
                        struct error *err) {
    struct process_options options = {
        .argv = LIST("/bin/sh", "-c", "$0 $1", compiler,
                     text_equal(compiler, "go") ? "version" : "--version"),
        .directory = "/",
        .environment = recipe->variant->environment.items,
        .timeout = 60,
    };
    char *output;
    if (compiler && process_capture(recipe->arena, &options, compiler, &output, err))
        *version = text_next_line(&output);
    return interrupt_check(err);
}

/* The words of the usual variables, of the variant and of the command, in that order. */
static bool collect_words(const struct recipe *recipe, struct strings *words, struct error *err) {
    struct arena *arena = recipe->arena;
    for (const char *const *name = LIST("CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS"); *name;
         name++)
        if (!recipe_split(arena, recipe_variable(recipe, *name), words, err))
            return false;
    for (size_t i = 0; i < recipe->variant->environment.count; i++)
        if (!recipe_split(arena, recipe->variant->environment.items[i], words, err))
            return false;
    return strings_add_all(arena, words, recipe->words.items, err);
}

/* `start` (may be NULL), then each matching word once. NULL when that is nothing. */
static bool join_matching(struct arena *arena, const char *start, const struct strings *words,
                          const char *const *patterns, const char **joined, struct error *err) {
    struct strings taken = {0};
    *joined = start;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (!matches_any(patterns, word) || strings_contain(&taken, word))
            continue;
        *joined = *joined ? arena_format(arena, "%s %s", *joined, word) : word;
        if (!*joined || !strings_add(arena, &taken, word, err))
            return fail_memory(err);
    }
    return true;
}

static void hash_file_state(struct hash *hash, const char *path) {
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return;
    int64_t state[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    hash_add_text(hash, path);
    hash_add(hash, state, sizeof state);
}

static void hash_file_contents(struct hash *hash, const char *path) {
    struct buffer contents = {0};
    struct error absent;
    if (file_read(path, 1 << 28, &contents, &absent))
        hash_add(hash, buffer_text(&contents), contents.size);
    buffer_release(&contents);
}

/* For -march=native, in a cache that is carried from one machine to another. */
static void hash_processor(struct hash *hash) {
    struct buffer text = {0};
    struct error absent;
    char *cursor = file_read("/proc/cpuinfo", 1 << 24, &text, &absent) ? text.data : NULL;
    for (const char *line; cursor && (line = text_next_line(&cursor)) && *line;)
        if (matches_any(LIST("model*", "flags*", "Features*", "CPU part*"), line))
            hash_add_text(hash, line);
    buffer_release(&text);
}

static struct digest identify_c_system(const struct recipe *recipe, const char *c_compiler,
                                       const struct strings *compiler_words) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, c_compiler);
    for (size_t i = 0; i < compiler_words->count; i++)
        hash_file_state(&hash, recipe_program(recipe, compiler_words->items[i]));
    for (const char *const *name = LIST("as", "ld", "ld.gold", "ld.lld", "ld.mold"); *name; name++)
        hash_file_state(&hash, recipe_program(recipe, *name));
    return hash_end(&hash);
}

/* The variables that build tools read, and any that the command mentions. */
static bool hash_environment(struct hash *hash, const struct recipe *recipe, struct error *err) {
    struct strings relevant = {0};
    for (char **assignment = environ; *assignment; assignment++) {
        const char *name = arena_slice(recipe->arena, *assignment, strcspn(*assignment, "="));
        if (!name)
            return fail_memory(err);
        /* The shell sets PWD anew. */
        bool mentioned = strings_contain(&recipe->words, name) && !text_equal(name, "PWD");
        if ((mentioned || matches_any(build_variables, name)) &&
            !strings_add(recipe->arena, &relevant, *assignment, err))
            return false;
    }
    strings_sort(&relevant);
    for (size_t i = 0; i < relevant.count; i++)
        hash_add_text(hash, relevant.items[i]);
    for (size_t i = 0; i < recipe->variant->environment.count; i++)
        hash_add_text(hash, recipe->variant->environment.items[i]);
    return true;
}

static bool identify_whole(const struct recipe *recipe, const struct strings *words,
                           struct toolchain *toolchain, struct error *err) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, toolchain->c_system.hex);
    hash_add_text(&hash, toolchain->version);
    for (size_t i = 0; i < words->count; i++)
        hash_file_state(&hash, recipe_program(recipe, words->items[i]));
    for (const char *const *name = usual_programs; *name; name++)
        hash_file_state(&hash, recipe_program(recipe, *name));
    for (const char *const *path = package_lists; *path; path++)
        hash_file_contents(&hash, *path);
    for (const char *const *path = package_places; *path; path++)
        hash_file_state(&hash, *path);
    hash_processor(&hash);
    if (!hash_environment(&hash, recipe, err))
        return false;
    toolchain->whole = hash_end(&hash);
    return true;
}

bool toolchain_find(struct arena *arena, const char *command, const struct variant *variant,
                    struct toolchain *toolchain, struct error *err) {
    struct recipe recipe = {.arena = arena, .variant = variant};
    struct strings words = {0}, compiler_words = {0};
    *toolchain = (struct toolchain){0};
    if (!recipe_split(arena, command, &recipe.words, err) || !collect_words(&recipe, &words, err))
        return false;

    const char *c_compiler = find_c_compiler(&recipe);
    if (c_compiler &&
        !(recipe_split(arena, c_compiler, &compiler_words, err) &&
          join_matching(arena, c_compiler, &words, target_flags, &toolchain->c_compiler, err)))
        return false;
    toolchain->c_system = identify_c_system(&recipe, toolchain->c_compiler, &compiler_words);
    if (!command)
        return true;

    const char *main_compiler = find_main_compiler(&recipe);
    return ask_version(&recipe, main_compiler ? main_compiler : c_compiler, &toolchain->version,
                       err) &&
           join_matching(arena, NULL, &words, code_flags, &toolchain->flags, err) &&
           identify_whole(&recipe, &words, toolchain, err);
}
