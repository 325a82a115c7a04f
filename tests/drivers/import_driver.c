/* import_driver CPU_COUNT FILE...: reads each file, and prints what came of it as a line of JSON.
 */
#include "core/base/files.h"
#include "core/model/json.h"
#include "formats/common/import.h"

#include <stdio.h>
#include <stdlib.h>

static void write_import(struct buffer *out, const struct import *import) {
    json_text(out, "format", import->format);
    json_strings(out, "warnings", &import->warnings);
    json_begin_array(out, "runs");
    for (size_t i = 0; i < import->run_count; i++) {
        json_begin_object(out, NULL);
        json_text(out, "revision", import->runs[i].revision);
        json_strings(out, "selectors", &import->runs[i].selectors);
        run_write_json(out, "run", &import->runs[i].run);
        json_end_object(out);
    }
    json_end_array(out);
}

static bool report(const char *path, unsigned cpu_count) {
    struct arena arena = {0};
    struct buffer bytes = {0};
    struct buffer out = {0};
    struct error err;
    struct import import;
    struct import_options options = {.source = "FILE", .cpu_count = cpu_count};
    json_begin_object(&out, NULL);
    if (file_read(path, IMPORT_SIZE_LIMIT, &bytes, &err) &&
        import_read(&arena, buffer_text(&bytes), bytes.size, &options, &import, &err))
        write_import(&out, &import);
    else
        json_text(&out, "error", err.message);
    json_end_object(&out);
    bool ok = !out.failed && puts(buffer_text(&out)) != EOF;
    buffer_release(&out);
    buffer_release(&bytes);
    arena_release(&arena);
    return ok;
}

int main(int argc, char **argv) {
    for (int i = 2; i < argc; i++)
        if (!report(argv[i], (unsigned)strtoul(argv[1], NULL, 10)))
            return 1;
    return 0;
}
