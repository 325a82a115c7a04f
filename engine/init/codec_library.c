/* A library that the codec matrix has an adapter for. The matrix is built with the checkout's code
 * in place of the installed library. */
#include "engine/init/project.h"

#define FOLDER "wick-library"
#define MATRIX "sh \"$WICK_CODECS/build.sh\" --only "

struct library {
    const char *name; /* in the matrix */
    const char *file; /* that only this library has, from the root */
    const char *text; /* a pattern for it; may be NULL */
    /* For CMake, to leave out all but the library. NULL: the sources are compiled directly. */
    const char *options;
    const char *sources;
    const char *headers;  /* where it installs them, if some releases' .pc files do not say */
    const char *packages; /* Debian's, that the build needs besides */
    const char *tags;     /* of its releases; NULL: "v*" */
};

#define MSGPACK_OPTIONS " -DMSGPACK_BUILD_TESTS=OFF -DMSGPACK_BUILD_EXAMPLES=OFF"

static const struct library libraries[] = {
    {"cjson", "CMakeLists.txt", "^project\\(cJSON([[:space:]]|$)",
     .options = " -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF",
     .headers = "include/cjson"},
    {"msgpack-c", "src/objectc.c", .options = MSGPACK_OPTIONS, .tags = "c-*"},
    /* Its default branch only points to the others. */
    {"msgpack-c", "README.md", "^`msgpack` for C/C\\+\\+", .options = MSGPACK_OPTIONS,
     .tags = "c-*"},
    /* Its own build insists on the code generator, and with that on Protocol Buffers for C++. */
    {"protobuf-c", "protobuf-c/libprotobuf-c.pc.in", .sources = "-I. protobuf-c/protobuf-c.c",
     .packages = "protobuf-c-compiler"},
    {"libxml2", "libxml-2.0.pc.in",
     .options = " -DLIBXML2_WITH_TESTS=OFF -DLIBXML2_WITH_PROGRAMS=OFF -DLIBXML2_WITH_PYTHON=OFF"
                " -DLIBXML2_WITH_ZLIB=OFF -DLIBXML2_WITH_LZMA=OFF"},
    {"jansson", "jansson.pc.in",
     .options = " -DJANSSON_BUILD_SHARED_LIBS=ON -DJANSSON_WITHOUT_TESTS=ON -DJANSSON_EXAMPLES=OFF"
                " -DJANSSON_BUILD_DOCS=OFF"},
    {"libcbor", "src/libcbor.pc.in", .options = " -DWITH_EXAMPLES=OFF -DSANITIZE=OFF"},
    {"json-c", "json-c.pc.in", .tags = "json-c-*",
     .options =
         " -DBUILD_TESTING=OFF -DBUILD_APPS=OFF -DBUILD_STATIC_LIBS=OFF -DDISABLE_WERROR=ON"},
    {"simdjson", "src/simdjson.cpp", .options = ""},
    {"rapidjson", "RapidJSON.pc.in",
     .options = " -DRAPIDJSON_BUILD_TESTS=OFF -DRAPIDJSON_BUILD_EXAMPLES=OFF"
                " -DRAPIDJSON_BUILD_DOC=OFF"},
    {"pugixml", "scripts/pugixml.pc.in", .options = ""},
};

/* pkg-config sees no other folder, so a release that lacks the library cannot get the system's.
 * Warnings are off, since old releases make errors of those that newer compilers add. */
static void add_cmake_build(struct draft *draft, const struct library *library) {
    const char *headers = library->headers;
    const char *const lines[] = {
        draft_format(draft,
                     "cmake -S . -B " FOLDER " -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON"
                     " -DCMAKE_POLICY_VERSION_MINIMUM=3.5 \\\n"
                     "    -DCMAKE_INSTALL_PREFIX=\"$PWD/" FOLDER "/usr\""
                     " -DCMAKE_INSTALL_LIBDIR=lib \\\n"
                     "    -DCMAKE_C_FLAGS=\"-w $CFLAGS $WICK_CFLAGS\""
                     " -DCMAKE_CXX_FLAGS=\"-w $CXXFLAGS $WICK_CFLAGS\"%s%s",
                     *library->options ? " \\\n   " : "", library->options),
        "cmake --build " FOLDER " --parallel \"$(nproc)\" --target install",
        draft_format(draft, "%s%s%sPKG_CONFIG_LIBDIR=" FOLDER "/usr/lib/pkgconfig " MATRIX "%s",
                     headers ? "CPATH=" FOLDER "/usr/" : "", headers ? headers : "",
                     headers ? " " : "", library->name)};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        draft_add_build(draft, ".", lines[i]);
}

static void add_library(struct draft *draft, const struct library *library) {
    const char *name = library->name, *tags = library->tags ? library->tags : "v*";
    if (library->options)
        add_cmake_build(draft, library);
    else
        draft_add_build(
            draft, ".",
            draft_format(draft, MATRIX "%s --local %s %s", name, name, library->sources));
    draft_add_suite(draft, "codecs", ARGUMENTS("worker", "./matrix"));
    if (library->packages)
        draft_add(draft, &draft->packages, library->packages);
    draft_add_note(draft,
                   draft_format(draft,
                                "to trend the releases of %s: wick run --tags '%s', then wick "
                                "history --tags '%s'",
                                name, tags, tags));
}

static void find(struct draft *draft) {
    for (const struct library *library = libraries; library < libraries + COUNT_OF(libraries);
         library++) {
        if (draft_has(draft, ".", library->file) &&
            (!library->text || pattern_matches(library->text, draft_read(draft, library->file)))) {
            add_library(draft, library);
            return;
        }
    }
}

const struct project_kind codec_library_project = {.name = "a library of the codec matrix",
                                                   .find = find};
