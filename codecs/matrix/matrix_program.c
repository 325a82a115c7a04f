/* The matrix program: its arguments, and a benchmark for each cell. */
#include "matrix_build.h"
#include "matrix_cell.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_LIMIT = 100 };

static const struct matrix_operation operations[] = {
    {"encode", false, false},
    {"decode", true, false},
    {"encode-stream", false, true},
    {"decode-stream", true, true},
};

enum { OPERATION_COUNT = sizeof operations / sizeof operations[0] };

/* What names a codec's cells, and is known without loading it. */
struct offer {
    char name[NAME_LIMIT + 1];
    unsigned operations; /* a bit for each */
    bool takes_files;
};

struct program {
    wick_pool pool;
    struct fixture *files; /* ends with a NULL name */
    size_t file_count;
    bool lists_fixtures;
    const char *described_module;
    const char *data_name;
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
    /* wick would not show it, and a worker that has written anything takes no turns. */
    if (*problem.text && !getenv("WICK_PROTOCOL"))
        complain("%s", problem.text);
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
        } else if (strcmp(argv[i], "--data") == 0 && i + 1 < argc) {
            program->data_name = argv[++i];
        } else if (strcmp(argv[i], "--describe") == 0 && i + 1 < argc) {
            program->described_module = argv[++i];
        } else if (strcmp(argv[i], "--fixtures") == 0) {
            program->lists_fixtures = true;
        } else if (argv[i][0] == '-') {
            return fail("unknown or incomplete option '%s'\n"
                        "usage: %s [--json FILE]... "
                        "[--fixtures | --data FIXTURE | --dump NAME | PATTERN...]",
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

static bool add_cell(struct program *program, const char *codec, struct matrix_cell wanted) {
    char name[512];
    snprintf(name, sizeof name, "%s/%s/%s", codec, wanted.fixture->name, wanted.operation->name);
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

/* `cell` says where the codec is. */
static bool add_cells(struct program *program, const struct offer *offer, struct matrix_cell cell) {
    if (program->file_count && !offer->takes_files)
        return true;
    for (cell.fixture = fixtures_of(program); cell.fixture->name; cell.fixture++) {
        for (size_t i = 0; i < OPERATION_COUNT; i++) {
            cell.operation = &operations[i];
            if ((offer->operations >> i & 1) && !add_cell(program, offer->name, cell))
                return false;
        }
    }
    return true;
}

static bool read_offer(const struct wick_codec *codec, struct offer *offer) {
    if (!codec->name || !*codec->name || strlen(codec->name) > NAME_LIMIT ||
        strpbrk(codec->name, "/@"))
        return fail("a codec needs a name of up to %d bytes, without '/' or '@'", NAME_LIMIT);
    const struct wick_codec *encoder = matrix_provider(codec, false);
    const struct wick_codec *decoder = matrix_provider(codec, true);
    if (!encoder || !decoder)
        return fail("codec '%s' cannot make the round trip: give it %s, or a base", codec->name,
                    encoder ? "`decode`" : "`encode`");
    *offer = (struct offer){.takes_files = (encoder->bind && decoder->bind) ||
                                           !(encoder->needs_schema || decoder->needs_schema)};
    snprintf(offer->name, sizeof offer->name, "%s", codec->name);
    for (size_t i = 0; i < OPERATION_COUNT; i++)
        if (matrix_offers(codec, operations[i].decodes, operations[i].is_stream))
            offer->operations |= 1U << i;
    return true;
}

static bool add_codec(struct program *program, const struct wick_codec *codec) {
    struct offer offer;
    return read_offer(codec, &offer) &&
           add_cells(program, &offer, (struct matrix_cell){.codec = codec});
}

static bool flush_list(void) {
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail("cannot write the list");
}

/* For build.sh: a module's lines of the index. */
static bool describe(const char *module) {
    struct fixture_message problem;
    const struct wick_codec *table = matrix_load_module(module, &problem);
    if (!table)
        return fail("%s", problem.text);
    for (size_t i = 0; table[i].name; i++) {
        struct offer offer;
        if (!read_offer(&table[i], &offer))
            return false;
        printf("%s %zu %s %u %d\n", module, i, offer.name, offer.operations, offer.takes_files);
    }
    return flush_list();
}

static bool add_indexed(struct program *program, FILE *index) {
    for (;;) {
        char *module = wick_pool_alloc(&program->pool, NAME_LIMIT + 1, 1);
        if (!module)
            return fail("out of memory");
        struct matrix_cell cell = {.module = module};
        struct offer offer;
        int takes_files;
        int count = fscanf(index, "%100s %zu %100s %u %d", module, &cell.position, offer.name,
                           &offer.operations, &takes_files);
        if (count != 5)
            return (count == EOF && !ferror(index)) || fail("the index is damaged: build again");
        offer.takes_files = takes_files;
        if (!add_cells(program, &offer, cell))
            return false;
    }
}

static bool add_modules(struct program *program) {
    struct fixture_message problem;
    FILE *index = matrix_open_index(&problem);
    if (!index)
        return fail("%s", problem.text);
    bool ok = add_indexed(program, index);
    fclose(index);
    return ok;
}

static void skip_missing(wick_timer *timer) {
    wick_skip(timer, wick_context(timer));
}

static bool add_codecs(struct program *program, const struct wick_codec *own, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!add_codec(program, &own[i]))
            return false;
    for (const struct wick_codec *const *table = matrix_built_in_codecs; *table; table++)
        for (const struct wick_codec *codec = *table; codec->name; codec++)
            if (!add_codec(program, codec))
                return false;
    /* So that a report says who is absent from the ranking. */
    for (const struct missing_library *missing = matrix_missing; missing->name; missing++)
        wick_add_with(missing->name, skip_missing, (void *)missing->reason);
    return !matrix_module_folder || add_modules(program);
}

static bool dump_data(const struct program *program) {
    struct matrix_cell cell = {.codec = &wick_plain_json, .operation = &operations[0]};
    struct fixture_message problem;
    for (cell.fixture = fixtures_of(program); cell.fixture->name; cell.fixture++)
        if (strcmp(cell.fixture->name, program->data_name) == 0)
            return matrix_dump(&cell, stdout, &problem) || fail("%s", problem.text);
    return fail("no fixture '%s': --fixtures lists them", program->data_name);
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
    return flush_list();
}

static bool run(struct program *program, const struct wick_codec *own, size_t count) {
    if (program->lists_fixtures)
        return list_fixtures(program);
    if (program->data_name)
        return dump_data(program);
    if (program->described_module)
        return describe(program->described_module);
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
