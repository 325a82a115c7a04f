/* A format. A new one is one file under formats/ and one row in import.c. */
#pragma once

#include "formats/common/json_fields.h"

/* It is read either from JSON or from text. A tool with both has two, under one name. */
struct importer {
    const char *name;
    bool stands_alone; /* a file of this format holds no other */
    /* A document is one result, and no run of the tool, so a name in two of them is no repeat. */
    bool is_streamed;

    /* Each is called with every document of the file, in order. */
    bool (*recognises_json)(const cJSON *document);
    void (*read_json)(struct reader *reader, const cJSON *document);

    unsigned line_limit; /* how many lines at the top may tell the format; 0: any */
    /* May change the line. */
    bool (*recognises_line)(char *line);
    /* Called once, with the reader at the first line. */
    void (*read_text)(struct reader *reader);
};

extern const struct importer action_custom_importer, action_history_importer, asv_importer,
    bencher_importer, benchmark_js_importer, benchmarkdotnet_csv_importer, benchmarkdotnet_importer,
    cargo_bench_importer, catch2_console_importer, catch2_xml_importer, criterion_json_importer,
    criterion_text_importer, csv_importer, divan_importer, go_importer, go_json_importer,
    google_benchmark_csv_importer, google_benchmark_importer, hyperfine_csv_importer,
    hyperfine_importer, iai_callgrind_json_importer, iai_callgrind_text_importer, jmh_csv_importer,
    jmh_importer, mitata_json_importer, mitata_text_importer, pytest_benchmark_importer,
    tinybench_json_importer, tinybench_text_importer, vitest_json_importer, vitest_text_importer,
    wick_importer;
