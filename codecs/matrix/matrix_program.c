/* The matrix program: its arguments, and a benchmark for each cell. */
#include "matrix_cell.h"

#include <stdarg.h>
#include <string.h>

/* Written by build.sh: the tables of the codecs it found. It and each table end with a zero. */
extern const struct wick_codec *const matrix_built_in_codecs[];

static const struct matrix_operation operations[] = {
    {"encode", false, false},
    {"decode", true, false},
    {"encode-stream", false, true},
    {"decode-stream", true, true},
};

struct program {
    wick_pool pool;
    struct fixture *files; /* ends with a NULL name */
    size_t file_count;
    bool lists_fixtures;
    const char *dump_name;
    const struct matrix_cell *dump_cell;
    int argument_count; /* of those left for libwick */
    char **arguments;
};

__attribute__((format(printf, 1, 2))) static void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("codec matrix: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

#define fail(...) (complain(__VA_ARGS__), false)

static bool add_file(struct program *program, const char *path) {
    struct fixture *added = &program->files[program->file_count++];
    struct fixture_message problem;
    if (!fixture_read_json(path, &program->pool, added, &problem))
        return fail("%s", problem.text);
    for (const struct fixture *earlier = program->files; earlier < added; earlier++)
        if (strcmp(earlier->name, added->name) == 0)
            return fail("two files give the fixture name '%s': rename one", added->name);
    return true;
}

static bool read_arguments(struct program *program, int argc, char **argv) {
    program->files = wick_pool_alloc(&program->pool, argc + 1, sizeof *program->files);
    program->arguments = wick_pool_alloc(&program->pool, argc + 1, sizeof *program->arguments);
    if (!program->files || !program->arguments)
        return fail("out of memory");
    program->arguments[program->argument_count++] = argv[0];
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--json") == 0 && i + 1 < argc) {
            if (!add_file(program, argv[++i]))
                return false;
        } else if (strcmp(argv[i], "--dump") == 0 && i + 1 < argc) {
            program->dump_name = argv[++i];
        } else if (strcmp(argv[i], "--fixtures") == 0) {
            program->lists_fixtures = true;
        } else if (argv[i][0] == '-') {
            return fail("unknown or incomplete option '%s'\n"
                        "usage: %s [--json FILE]... [--fixtures | --dump NAME | PATTERN...]",
                        argv[i], argv[0]);
        } else {
            program->arguments[program->argument_count++] = argv[i];
        }
    }
    return true;
}

static const struct fixture *fixtures_of(const struct program *program) {
    return program->file_count ? program->files : built_in_fixtures;
}

static bool add_cell(struct program *program, struct matrix_cell wanted) {
    char name[512];
    snprintf(name, sizeof name, "%s/%s/%s", wanted.codec->name, wanted.fixture->name,
             wanted.operation->name);
    struct matrix_cell *cell = wick_pool_alloc(&program->pool, 1, sizeof *cell);
    if (!cell)
        return fail("out of memory");
    *cell = wanted;
    if (!program->dump_name)
        wick_add_with(name, matrix_measure, cell);
    else if (strcmp(name, program->dump_name) == 0)
        program->dump_cell = cell;
    return true;
}

static bool add_codec(struct program *program, const struct wick_codec *codec) {
    enum { NAME_LIMIT = 100 };
    if (!codec->name || !*codec->name || strlen(codec->name) > NAME_LIMIT ||
        strpbrk(codec->name, "/@"))
        return fail("a codec needs a name of up to %d bytes, without '/' or '@'", NAME_LIMIT);
    const struct wick_codec *encoder = matrix_provider(codec, false);
    const struct wick_codec *decoder = matrix_provider(codec, true);
    if (!encoder || !decoder)
        return fail("codec '%s' cannot make the round trip: give it %s, or a base", codec->name,
                    encoder ? "`decode`" : "`encode`");
    if (program->file_count && (encoder->needs_schema || decoder->needs_schema))
        return true;

    for (const struct fixture *fixture = fixtures_of(program); fixture->name; fixture++)
        for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++)
            if (matrix_offers(codec, operations[i].decodes, operations[i].is_stream) &&
                !add_cell(program, (struct matrix_cell){codec, fixture, &operations[i]}))
                return false;
    return true;
}

static bool add_codecs(struct program *program, const struct wick_codec *own, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!add_codec(program, &own[i]))
            return false;
    for (const struct wick_codec *const *table = matrix_built_in_codecs; *table; table++)
        for (const struct wick_codec *codec = *table; codec->name; codec++)
            if (!add_codec(program, codec))
                return false;
    return true;
}

static bool dump(const struct program *program) {
    if (!program->dump_cell)
        return fail("no benchmark '%s': give CODEC/FIXTURE/OPERATION", program->dump_name);
    struct fixture_message problem;
    return matrix_dump(program->dump_cell, stdout, &problem) || fail("%s", problem.text);
}

static bool list_fixtures(const struct program *program) {
    for (const struct fixture *fixture = fixtures_of(program); fixture->name; fixture++)
        printf("%zu\t%s\n", fixture->items, fixture->name);
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail("cannot write the list");
}

static bool run(struct program *program, const struct wick_codec *own, size_t count) {
    if (program->lists_fixtures)
        return list_fixtures(program);
    if (!add_codecs(program, own, count))
        return false;
    if (program->dump_name)
        return dump(program);
    return wick_main(program->argument_count, program->arguments) == 0;
}

int wick_codecs_main(int argc, char **argv, const struct wick_codec *codecs, size_t count) {
    struct program program = {0};
    bool ok = read_arguments(&program, argc, argv) && run(&program, codecs, count);
    wick_pool_release(&program.pool);
    return ok ? 0 : 2;
}
