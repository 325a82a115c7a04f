#include "formats/common/json_fields.h"

#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double json_value(const cJSON *json) {
    double number;
    if (cJSON_IsString(json) && text_to_number(json->valuestring, &number))
        return number;
    return cJSON_IsNumber(json) ? json->valuedouble : NAN;
}

void results_add_list(struct reader *reader, struct metric metric, const cJSON *list,
                      const cJSON *otherwise) {
    struct samples *samples = results_metric(reader, metric);
    if (!cJSON_IsArray(list) || !list->child) {
        samples_add(reader, samples, json_value(otherwise));
        return;
    }
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        samples_add(reader, samples, json_value(item));
}

const char *json_require_text(struct reader *reader, const cJSON *entry, const char *key) {
    const char *text = json_get_text(entry, key);
    if (text && *text)
        return text;
    if (reader->ok) {
        char *shown = entry ? cJSON_PrintUnformatted(entry) : NULL;
        reader_refuse(reader, "'%s' is missing from the entry %.120s", key, shown ? shown : "");
        cJSON_free(shown);
    }
    return "";
}

bool json_entries_have(const cJSON *list, const char *key) {
    return cJSON_IsArray(list) && json_get(list->child, key);
}

static int by_key(const void *left, const void *right) {
    return strcmp((*(const cJSON *const *)left)->string, (*(const cJSON *const *)right)->string);
}

const char *json_add_parameters(struct reader *reader, const char *name, const cJSON *parameters) {
    size_t count = cJSON_IsObject(parameters) ? (size_t)cJSON_GetArraySize(parameters) : 0;
    if (!count || !reader->ok)
        return name;
    const cJSON **sorted = arena_alloc(reader->arena, count, sizeof *sorted);
    if (!reader_allocated(reader, sorted))
        return name;
    for (size_t i = 0; i < count; i++)
        sorted[i] = i ? sorted[i - 1]->next : parameters->child;
    qsort(sorted, count, sizeof *sorted, by_key);

    struct buffer out = {0};
    buffer_add_text(&out, name);
    for (size_t i = 0; i < count; i++) {
        buffer_format(&out, "/%s=", sorted[i]->string);
        if (cJSON_IsNumber(sorted[i]))
            buffer_format(&out, "%.15g", sorted[i]->valuedouble);
        else if (cJSON_IsBool(sorted[i]))
            buffer_add_text(&out, cJSON_IsTrue(sorted[i]) ? "true" : "false");
        else if (cJSON_IsString(sorted[i]))
            buffer_add_text(&out, sorted[i]->valuestring);
    }
    return reader_text_or_empty(reader, buffer_finish(&out, reader->arena));
}

const cJSON *json_choose_average(const struct reader *reader, const cJSON *median,
                                 const cJSON *mean) {
    return !median || (mean && reader->options->reads_suite) ? mean : median;
}
