/* A format. A new one is one file under formats/ and one row in import.c. */
#pragma once

#include "formats/common/json_fields.h"

/* It is read either from JSON or from text. A tool with both has two, under one name. */
struct importer {
    const char *name;
    bool stands_alone; /* a file of this format holds no other */

    /* Each is called with every document of the file, in order. */
    bool (*recognises_json)(const cJSON *document);
    void (*read_json)(struct reader *reader, const cJSON *document);

    unsigned line_limit; /* how many lines at the top may tell the format; 0: any */
    /* May change the line. */
    bool (*recognises_line)(char *line);
    /* Called once, with the reader at the first line. */
    void (*read_text)(struct reader *reader);
};

extern const struct importer action_custom_importer, action_history_importer, bencher_importer,
    benchmarkdotnet_importer, cargo_bench_importer, catch2_console_importer, catch2_xml_importer,
    criterion_json_importer, criterion_text_importer, csv_importer, go_importer, go_json_importer,
    google_benchmark_importer, hyperfine_importer, jmh_importer, pytest_benchmark_importer,
    wick_importer;
