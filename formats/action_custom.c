/* github-action-benchmark's custom JSON: [{"name", "unit", "value"}]. It does not say which way is
 * better. "range" is free text and no sample, so it is not read. */
#include "formats/common/importer.h"

#include <math.h>

static void read_entry(struct reader *reader, const cJSON *entry) {
    const char *name = json_require_text(reader, entry, "name");
    const char *unit = json_get_text(entry, "unit");
    const cJSON *value = json_get(entry, "value");
    if (!unit || !*unit)
        unit = reader->options->unit ? reader->options->unit : UNIT_COUNT;
    if (!value || (isnan(json_value(value)) && !cJSON_IsNull(value) &&
                   !text_equal(cJSON_GetStringValue(value), "NaN")))
        reader_refuse(reader, "the \"value\" of '%s' is missing or not a plain number", name);
    results_select_new(reader, (struct benchmark_name){.name = name});
    results_add(reader, (struct metric){.unit = unit}, json_value(value));
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *entry;
    cJSON_ArrayForEach (entry, document)
        read_entry(reader, entry);
}

static bool recognises_json(const cJSON *document) {
    return json_entries_have(document, "name") + json_entries_have(document, "value") +
               json_entries_have(document, "unit") >=
           2;
}

const struct importer action_custom_importer = {
    .name = "github-action-benchmark",
    .recognises_json = recognises_json,
    .read_json = read_json,
};
