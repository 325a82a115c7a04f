#include "store/run_file.h"

#include "core/base/text.h"
#include "core/model/json.h"
#include "core/model/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#define MAGIC "wick-run "

enum { VERSION = 2, GZIP_WINDOW = 16 + MAX_WBITS, MOST_SAMPLES = 32 << 20 };

/* Runs deflate or inflate until it stops, and returns its last status. */
static int pump(z_stream *stream, int (*step)(z_stream *, int), int flush, struct buffer *out,
                size_t limit) {
    unsigned char chunk[16384];
    int status = Z_OK;
    while (status == Z_OK && out->size <= limit && !out->failed) {
        stream->next_out = chunk;
        stream->avail_out = sizeof chunk;
        status = step(stream, flush);
        buffer_add(out, chunk, sizeof chunk - stream->avail_out);
    }
    return status;
}

static bool compress_into(struct buffer *out, const struct buffer *contents, enum run_file_use use,
                          struct error *err) {
    z_stream stream = {.next_in = (const unsigned char *)contents->data,
                       .avail_in = contents->size};
    int level = use == RUN_FILE_KEPT ? Z_BEST_COMPRESSION : Z_BEST_SPEED;
    if (deflateInit2(&stream, level, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY))
        return fail_memory(err);
    int status = pump(&stream, deflate, Z_FINISH, out, SIZE_MAX);
    deflateEnd(&stream);
    return buffer_check(out, err) && (status == Z_STREAM_END || fail(err, "cannot compress"));
}

static bool add_description(struct buffer *out, const struct run *run, struct error *err) {
    struct run bare = *run;
    struct buffer json = {0};
    bare.measurements.items = calloc(run->measurements.count + 1, sizeof(struct measurement));
    if (!bare.measurements.items)
        return fail_memory(err);
    for (size_t i = 0; i < run->measurements.count; i++) {
        struct measurement *item = &bare.measurements.items[i];
        *item = run->measurements.items[i];
        item->sample_count = item->rounds.count = item->reference_rounds.count = 0;
    }
    run_write_json(&json, NULL, &bare);
    buffer_format(out, MAGIC "%d\n%s\n", VERSION, buffer_text(&json));
    buffer_release_part(&json, out);
    free(bare.measurements.items);
    return true;
}

/* The sizes stand together, apart from the samples, because they compress and samples do not. */
static void add_samples(struct buffer *out, const struct measurements *list) {
    struct buffer packed = {0};
    for (size_t i = 0; i < list->count; i++) {
        const struct measurement *item = &list->items[i];
        size_t start = packed.size;
        samples_pack(&packed, item->samples, item->sample_count);
        size_t own = packed.size;
        rounds_pack(&packed, item->rounds);
        size_t reference = packed.size;
        rounds_pack(&packed, item->reference_rounds);
        buffer_format(out, "%s%zu", i > 0 ? " " : "", own - start);
        if (packed.size > own)
            buffer_format(out, "+%zu+%zu", reference - own, packed.size - reference);
    }
    buffer_add_char(out, '\n');
    buffer_add(out, buffer_text(&packed), packed.size);
    buffer_release_part(&packed, out);
}

bool run_file_write(struct buffer *out, const struct run *run, enum run_file_use use,
                    struct error *err) {
    struct buffer contents = {0};
    bool ok = add_description(&contents, run, err);
    add_samples(&contents, &run->measurements);
    ok = ok && buffer_check(&contents, err) &&
         (contents.size <= LARGEST_RUN_FILE ||
          fail(err, "the run is over %d MiB", LARGEST_RUN_FILE >> 20)) &&
         compress_into(out, &contents, use, err);
    buffer_release(&contents);
    return ok;
}

#define fail_bound(bounds, err, ...) ((bounds)->exceeded = true, fail(err, __VA_ARGS__))

static bool inflate_into(struct buffer *out, const void *bytes, size_t size,
                         struct run_file_bounds *bounds, struct error *err) {
    z_stream stream = {.next_in = bytes, .avail_in = size};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return fail_memory(err);
    int status = pump(&stream, inflate, Z_NO_FLUSH, out, bounds->bytes);
    inflateEnd(&stream);
    if (!buffer_check(out, err))
        return false;
    if (size > bounds->bytes || out->size > bounds->bytes)
        return fail_bound(bounds, err, "it holds over %zu MiB", bounds->bytes >> 20);
    return (status == Z_STREAM_END && stream.avail_in == 0) ||
           fail(err, "it is damaged: not gzip, cut short, or with a wrong checksum");
}

struct cursor {
    char *at;
    char *end;
    struct run_file_bounds *bounds;
    uint64_t numbers; /* unpacked so far */
};

/* Ends the next line in place; NULL when there is none. */
static char *take_line(struct cursor *cursor) {
    char *line = cursor->at;
    char *newline = line < cursor->end ? memchr(line, '\n', (size_t)(cursor->end - line)) : NULL;
    if (!newline)
        return NULL;
    *newline = '\0';
    cursor->at = newline + 1;
    return line;
}

static bool read_version(struct cursor *cursor, struct error *err) {
    const char *line = take_line(cursor);
    double version;
    if (!line || !text_starts_with(line, MAGIC) || !text_to_number(line + strlen(MAGIC), &version))
        return fail(err, "it is not a run file");
    /* Version 1 is version 2 without rounds. */
    return version == 1 || version == VERSION ||
           fail(err, "it has format version %g: upgrade wick to read it", version);
}

static bool read_description(struct arena *arena, struct cursor *cursor, struct run *run,
                             struct error *err) {
    const char *line = take_line(cursor);
    cJSON *json = NULL;
    if (!line)
        return fail(err, "it is cut short");
    struct json_extent extent = json_measure(line, strlen(line));
    const struct json_extent *most = &cursor->bounds->description;
    if (extent.values > most->values || extent.depth > most->depth)
        return fail_bound(cursor->bounds, err, "its description has over %zu values or %zu levels",
                          most->values, most->depth);
    bool ok = json_parse(line, strlen(line), "its description", &json, err) &&
              run_read_json(arena, json, run, err);
    cJSON_Delete(json);
    return ok;
}

/* Reads one size from the line of sizes, and moves past the packed list that it measures. */
static bool take_list(struct cursor *cursor, char **sizes, const char **list, size_t *size,
                      struct error *err) {
    *list = cursor->at;
    *size = strtoul(*sizes, sizes, 10);
    if (*size > (size_t)(cursor->end - cursor->at))
        return fail(err, "it is cut short");
    cursor->at += *size;
    cursor->numbers += samples_claimed(*list, *size);
    return cursor->numbers <= cursor->bounds->samples ||
           fail_bound(cursor->bounds, err, "it holds over %zu samples", cursor->bounds->samples);
}

static bool read_lists(struct arena *arena, struct cursor *cursor, char **sizes,
                       struct measurement *item, struct error *err) {
    const char *list;
    size_t size;
    if (!take_list(cursor, sizes, &list, &size, err) ||
        !samples_unpack(arena, list, size, &item->samples, &item->sample_count, err))
        return false;
    for (size_t i = 0; i < item->sample_count; i++)
        if (!isfinite(item->samples[i]))
            return fail(err, "a sample is not a finite number");
    struct rounds *rounds[] = {&item->rounds, &item->reference_rounds};
    for (size_t i = 0; i < COUNT_OF(rounds) && **sizes == '+'; i++)
        if (!take_list(cursor, sizes, &list, &size, err) ||
            !rounds_unpack(arena, list, size, rounds[i], err))
            return false;
    return true;
}

static bool read_samples(struct arena *arena, struct cursor *cursor, struct measurements *list,
                         struct error *err) {
    char *sizes = take_line(cursor);
    for (size_t i = 0; sizes && i < list->count; i++)
        if (!read_lists(arena, cursor, &sizes, &list->items[i], err))
            return false;
    return (sizes && !*sizes && cursor->at == cursor->end) ||
           fail(err, "its samples do not match its measurements");
}

bool run_file_read_within(struct arena *arena, const void *bytes, size_t size,
                          struct run_file_bounds *bounds, struct run *run, struct error *err) {
    struct buffer contents = {0};
    bool ok = inflate_into(&contents, bytes, size, bounds, err) &&
              (contents.size > 0 || fail(err, "it is empty"));
    if (ok) {
        struct cursor cursor = {contents.data, contents.data + contents.size, bounds, 0};
        ok = read_version(&cursor, err) && read_description(arena, &cursor, run, err) &&
             read_samples(arena, &cursor, &run->measurements, err);
    }
    buffer_release(&contents);
    return ok;
}

bool run_file_read(struct arena *arena, const void *bytes, size_t size, struct run *run,
                   struct error *err) {
    struct run_file_bounds bounds = {
        .bytes = LARGEST_RUN_FILE,
        .samples = MOST_SAMPLES,
        .description = {.values = LARGEST_RUN_FILE, .depth = CJSON_NESTING_LIMIT},
    };
    return run_file_read_within(arena, bytes, size, &bounds, run, err);
}

void run_bundle_add(struct buffer *bundle, const struct buffer *file) {
    buffer_format(bundle, "%zu\n", file->size);
    buffer_add(bundle, file->data, file->size);
}

bool run_bundle_take(const struct buffer *bundle, size_t *offset, const char **file, size_t *size,
                     struct error *err) {
    const char *line = buffer_text(bundle) + *offset;
    size_t digits = strspn(line, "0123456789");
    if (digits == 0 || line[digits] != '\n')
        return fail(err, "a line with the size of a run file is missing");
    *file = line + digits + 1;
    *size = strtoul(line, NULL, 10);
    *offset += digits + 1;
    if (*size > bundle->size - *offset)
        return fail(err, "the last run file is cut short");
    *offset += *size;
    return true;
}
