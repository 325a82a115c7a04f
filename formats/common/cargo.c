#include "formats/common/cargo.h"

#include <string.h>

/* "Running benches/a.rs (target/release/deps/NAME-0123456789abcdef)". Two crates may each have a
 * target of one name, so only the same file means that it runs again. */
static void start_target(struct reader *reader, struct cargo *cargo, const char *file) {
    cargo->target = reader_format(reader, "%.*s", (int)strcspn(file, "-.)"), file);
    unsigned *next_pass =
        reader_entry(reader, &cargo->seen, (struct index_key){.name = file}, sizeof *next_pass);
    if (!next_pass)
        return;
    if (*next_pass > cargo->pass) {
        results_start_listing(reader);
        cargo->pass++;
    }
    *next_pass = cargo->pass + 1;
    results_start_program(reader);
}

bool cargo_tells_failure(const char *line) {
    return text_starts_with(line, "error: could not compile `") ||
           text_starts_with(line, "error: bench failed");
}

bool cargo_read_line(struct reader *reader, struct cargo *cargo, const char *line) {
    const char *deps = strstr(line, "deps/") ? strstr(line, "deps/") : strstr(line, "deps\\");
    if (deps && text_starts_with(line, "Running ")) {
        start_target(reader, cargo, deps + strlen("deps/"));
        return true;
    }
    if (!cargo_tells_failure(line))
        return false;
    const char *crate = text_after(line, "error: could not compile `");
    const char *name = cargo->target ? cargo->target : "cargo bench";
    if (crate && *crate && *crate != '`')
        name = reader_format(reader, "%.*s", (int)strcspn(crate, "`"), crate);
    results_fail_program(reader, name, line);
    return true;
}
