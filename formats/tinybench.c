/* The rows of tinybench's table(), as JSON or as console.table prints them. The value is the mean
 * latency, which is followed by its margin: "12068 ± 81.64%". */
#include "formats/common/importer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BAR "│"
#define NAME_TITLE "Task name"
#define MEAN_TITLES "Latency avg (ns)|Latency average (ns)|Average Time (ns)"

enum { MOST_COLUMNS = 32 };

static const cJSON *field(const cJSON *row, const char *titles) {
    const cJSON *cell;
    cJSON_ArrayForEach (cell, row)
        if (cell->string && text_is_among(cell->string, strlen(cell->string), titles))
            return cell;
    return NULL;
}

static double mean_of(const cJSON *cell) {
    if (!cJSON_IsString(cell))
        return json_value(cell);
    char *end;
    double mean = strtod(cell->valuestring, &end);
    return end > cell->valuestring && (!*end || *end == ' ') ? mean : NAN;
}

static void read_row(struct reader *reader, const cJSON *row) {
    const char *name = cJSON_GetStringValue(field(row, NAME_TITLE));
    const char *error = json_get_text(row, "Error");
    if (!name)
        return; /* a task that was not run */
    results_select_new(reader, (struct benchmark_name){.name = name});
    if (error && !text_equal(error, "N/A"))
        results_fail(reader, error);
    results_add(reader, (struct metric){.unit = UNIT_NS}, mean_of(field(row, MEAN_TITLES)));
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *row;
    cJSON_ArrayForEach (row, document)
        read_row(reader, row);
}

static bool recognises_json(const cJSON *document) {
    return cJSON_IsArray(document) && field(document->child, NAME_TITLE);
}

const struct importer tinybench_json_importer = {
    .name = IMPORT_TINYBENCH,
    .recognises_json = recognises_json,
    .read_json = read_json,
};

/* Takes the quotes and escapes off a string as Node.js shows it. */
static char *unquote(char *cell) {
    size_t length = strlen(cell);
    if (length < 2 || !strchr("'\"`", *cell) || cell[length - 1] != *cell)
        return cell;
    cell[length - 1] = '\0';
    char *end = cell;
    for (const char *next = cell + 1; *next; next++) {
        next += *next == '\\' && next[1] && strchr("\\'", next[1]);
        *end++ = *next;
    }
    *end = '\0';
    return cell;
}

/* Only cells that a bar ends count. */
static size_t split(char *line, char *cells[MOST_COLUMNS]) {
    size_t count = 0;
    for (char *bar; count < MOST_COLUMNS && (bar = strstr(line, BAR)); line = bar + strlen(BAR)) {
        *bar = '\0';
        cells[count++] = unquote(text_trim(line));
    }
    return count;
}

static bool recognises_line(char *line) {
    return strstr(line, BAR) && strcasestr(line, " " NAME_TITLE " ") && strstr(line, " (ns) ");
}

static void read_cells(struct reader *reader, char *const *titles, size_t count, char *line) {
    char *cells[MOST_COLUMNS];
    if (split(line, cells) != count) {
        reader_warn_unplaced(reader);
        return;
    }
    cJSON *row = reader_allocated(reader, cJSON_CreateObject());
    for (size_t i = 0; row && i < count; i++)
        if (*cells[i])
            reader_allocated(reader, cJSON_AddStringToObject(row, titles[i], cells[i]));
    read_row(reader, row);
    cJSON_Delete(row);
}

static void read_text(struct reader *reader) {
    char *titles[MOST_COLUMNS];
    size_t count = 0;
    for (char *line; (line = reader_next_line(reader));) {
        if (recognises_line(line)) {
            char *header = reader_allocated(reader, arena_text(reader->arena, line));
            count = header ? split(header, titles) : 0;
        } else if (strstr(line, "└")) {
            count = 0;
        } else if (count && strstr(line, BAR)) {
            read_cells(reader, titles, count, line);
        }
    }
    if (count)
        reader_warn_cut_off(reader);
}

const struct importer tinybench_text_importer = {
    .name = IMPORT_TINYBENCH,
    .recognises_line = recognises_line,
    .read_text = read_text,
};
