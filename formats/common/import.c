#include "formats/common/import.h"

#include "formats/common/importer.h"

#define DAMAGED_JSON                                                                           \
    "JSON that is damaged or cut off: correct it, or run the tool again; if benchmarks print " \
    "into "                                                                                    \
    "it, have the tool write to a file, as with --benchmark_out"

/* In the order of detection. */
static const struct importer *const importers[] = {
    &wick_importer,
    &action_history_importer,
    &asv_importer,
    &mitata_json_importer,
    &google_benchmark_importer,
    &pytest_benchmark_importer,
    &hyperfine_importer,
    &jmh_importer,
    &benchmarkdotnet_importer,
    &criterion_json_importer,
    &go_json_importer,
    &iai_callgrind_json_importer,
    &vitest_json_importer,
    &tinybench_json_importer,
    &action_custom_importer,
    &bencher_importer,
    &google_benchmark_csv_importer,
    &jmh_csv_importer,
    &hyperfine_csv_importer,
    &benchmarkdotnet_csv_importer,
    &csv_importer,
    &catch2_xml_importer,
    &catch2_console_importer,
    &go_importer,
    &criterion_text_importer,
    &divan_importer,
    &iai_callgrind_text_importer,
    &cargo_bench_importer,
    &vitest_text_importer,
    &tinybench_text_importer,
    &mitata_text_importer,
    &benchmark_js_importer,
};

/* The first row with that name; COUNT_OF(importers) when there is none. */
static size_t row_named(const char *name) {
    size_t row = 0;
    while (row < COUNT_OF(importers) && !text_equal(importers[row]->name, name))
        row++;
    return row;
}

const char *import_format_name(size_t index) {
    for (size_t row = 0; row < COUNT_OF(importers); row++)
        if (row_named(importers[row]->name) == row && index-- == 0)
            return importers[row]->name;
    return NULL;
}

static void list_formats(struct buffer *out) {
    for (size_t i = 0; import_format_name(i); i++)
        buffer_format(out, "%s%s", i ? ", " : "", import_format_name(i));
}

bool import_check_format(const char *name, struct error *err) {
    if (row_named(name) < COUNT_OF(importers))
        return true;
    struct buffer names = {0};
    list_formats(&names);
    error_set(err, "unknown format '%s': use one of %s", name, buffer_text(&names));
    buffer_release(&names);
    return false;
}

static bool is_allowed(const struct reader *reader, const struct importer *importer) {
    return !reader->options->format || text_equal(reader->options->format, importer->name);
}

static bool read_documents(struct reader *reader, const struct importer *importer,
                           const cJSON *documents) {
    bool found = false;
    const cJSON *document;
    cJSON_ArrayForEach (document, documents) {
        if (reader->ok && importer->recognises_json(document)) {
            if (!importer->is_streamed)
                results_start_listing(reader);
            importer->read_json(reader, document);
            found = true;
        }
    }
    return found;
}

static bool read_lines(struct reader *reader, const struct importer *importer) {
    bool found = false;
    reader_start(reader, reader->text);
    for (char *line; !found && (line = reader_next_line(reader));) {
        found = importer->recognises_line(line);
        if (reader->line == importer->line_limit)
            break;
    }
    reader_start(reader, reader->text);
    if (found) {
        results_start_program(reader);
        importer->read_text(reader);
    }
    reader->line = 0;
    return found;
}

/* Reads the documents, or without them the text. Every format that is there is read, since one
 * `cargo bench` can print both libtest's results and Criterion's. */
static void read_formats(struct reader *reader, const cJSON *documents) {
    for (size_t row = 0; row < COUNT_OF(importers); row++) {
        const struct importer *importer = importers[row];
        if (!is_allowed(reader, importer) || (documents != NULL) != (importer->read_json != NULL) ||
            (importer->stands_alone && reader->import->format))
            continue;
        if (documents ? !read_documents(reader, importer, documents)
                      : !read_lines(reader, importer))
            continue;
        if (!reader->import->format)
            reader->import->format = importer->name;
        if (importer->stands_alone)
            return;
    }
}

static void refuse_as_empty(struct reader *reader) {
    const char *format = reader->options->format ? reader->options->format : reader->import->format;
    struct buffer names = {0};
    list_formats(&names);
    if (!*reader->text || text_consists_of(reader->text, BLANKS "\n"))
        reader_refuse(reader, "the file is empty");
    else if (format)
        reader_refuse(reader, "found no results in the format '%s'", format);
    else
        reader_refuse(reader,
                      "found no results in any known format (%s); a CSV needs a header with the "
                      "columns benchmark and value",
                      buffer_text(&names));
    buffer_release(&names);
}

static void drop_empty_runs(struct import *import) {
    size_t kept = 0;
    for (size_t i = 0; i < import->run_count; i++)
        if (import->runs[i].run.measurements.count)
            import->runs[kept++] = import->runs[i];
    import->run_count = kept;
}

static void read_file(struct reader *reader) {
    struct text_place damage;
    cJSON *documents = reader_find_documents(reader, &damage);
    results_start(reader);
    if (reader->ok)
        read_formats(reader, documents);
    bool is_json = reader->import->format != NULL;
    if (reader->ok && !is_json)
        read_formats(reader, NULL);
    cJSON_Delete(documents);
    results_finish(reader);
    drop_empty_runs(reader->import);

    /* Beside results that are text, something that only looks like JSON is no loss. */
    bool is_empty = reader->import->run_count == 0;
    reader->line = damage.line;
    reader->column = damage.column;
    if (is_empty && damage.line)
        reader_refuse(reader, "cannot read " DAMAGED_JSON);
    else if (is_empty)
        refuse_as_empty(reader);
    else if (is_json && damage.line)
        reader_warn(reader, "skipped " DAMAGED_JSON);
}

bool import_read(struct arena *arena, const char *bytes, size_t size,
                 const struct import_options *options, struct import *import, struct error *err) {
    *import = (struct import){0};
    if (options->format && !import_check_format(options->format, err))
        return false;
    if (size > IMPORT_SIZE_LIMIT)
        return fail(err, "%s: over the limit of %d MiB: split the file", options->source,
                    IMPORT_SIZE_LIMIT >> 20);
    struct reader reader = {.arena = arena, .options = options, .import = import, .err = err};
    struct buffer decoded = {0}, text = {0};
    if (text_from_bytes(options->source, bytes, size, &decoded, err)) {
        reader_clean_text(buffer_text(&decoded), &text);
        reader.ok = buffer_check(&text, err);
    }
    buffer_release(&decoded);
    reader.text = buffer_text(&text);
    if (reader.ok)
        read_file(&reader);
    buffer_release(&reader.line_copy);
    buffer_release(&text);
    return reader.ok;
}
