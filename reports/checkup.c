#include "reports/render.h"

#include "core/base/json.h"
#include "core/model/json.h"
#include "reports/phrases.h"

#include <math.h>

static void write_json(struct buffer *out, const struct checkup *checkup) {
    json_begin_document(out, REPORT_SCHEMA);
    testbed_write_json(out, "testbed", &checkup->testbed);
    json_text(out, "counter", checkup->counter);
    json_number(out, "steal", checkup->steal);
    json_number(out, "threshold", checkup->threshold);
    json_number(out, "detectable", checkup->detectable);
    json_begin_array(out, "workloads");
    for (size_t i = 0; i < checkup->workload_count; i++) {
        const struct checkup_workload *workload = &checkup->workloads[i];
        json_begin_object(out, NULL);
        json_text(out, "name", workload->name);
        json_text(out, "verdict", verdict_name(workload->verdict));
        json_number(out, "change", workload->estimate.change);
        json_number(out, "rounds", workload->rounds);
        json_number(out, "detectable", workload->detectable);
        json_end_object(out);
    }
    json_end_array(out);
    json_end_document(out);
}

static void add_finding(struct listing *listing, const char *check, const char *format, ...)
    PRINTF_LIKE(3, 4);
static void add_finding(struct listing *listing, const char *check, const char *format, ...) {
    struct buffer finding = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&finding, format, arguments);
    va_end(arguments);
    listing_add(listing, check);
    listing_add(listing, buffer_text(&finding));
    listing->failed = listing->failed || finding.failed;
    buffer_release(&finding);
}

static void add_grants(struct listing *listing, const struct checkup *checkup) {
    const struct testbed *testbed = &checkup->testbed;
    add_finding(listing, "machine", "%s, %s, %s, %s", testbed->cpu,
                phrase_count(testbed->cores, "core").text,
                units_format((double)testbed->memory_bytes, UNIT_BYTES).text, testbed->kernel);
    if (testbed->pinned)
        add_finding(listing, "pinning", "granted, CPU %d", testbed->pinned_cpu);
    else
        add_finding(listing, "pinning", "refused; verdicts hold, but take more rounds");
    add_finding(listing, "priority", "%s, niceness %d",
                testbed->niceness < 0 ? "raised" : "not raised, which takes root or CAP_SYS_NICE",
                testbed->niceness);
    add_finding(listing, "governor", "%s",
                testbed->governor ? testbed->governor : "none that this system can see");
    add_finding(listing, "instruction counter", "%s",
                checkup->counter ? checkup->counter
                                 : "none; install valgrind to have exact causes");
    add_finding(listing, "steal time", "%.1f%% during the trial%s", checkup->steal * 100,
                checkup->steal > 0.05 ? "; the host is crowded, so expect more rounds" : "");
}

/* Rounded up, so as to promise no more than was seen. */
static struct quantity_text format_detectable(double fraction) {
    return units_format_percent(ceil(fraction * 1000) / 1000);
}

bool render_checkup(struct buffer *out, const struct checkup *checkup,
                    struct render_options options, struct error *err) {
    if (options.format == FORMAT_JSON) {
        write_json(out, checkup);
        return buffer_check(out, err);
    }
    struct listing listing = {.name = "checks",
                              .columns = (const char *const[]){"check", "finding", NULL}};
    add_grants(&listing, checkup);
    for (size_t i = 0; i < checkup->workload_count; i++) {
        const struct checkup_workload *workload = &checkup->workloads[i];
        add_finding(&listing, workload->name, "against itself %s (%s); %u rounds would block %s",
                    verdict_name(workload->verdict), phrase_interval(&workload->estimate).text,
                    workload->rounds, format_detectable(workload->detectable).text);
    }
    add_finding(&listing, "smallest detectable slowdown",
                "%s, in the %s of this trial; longer runs get closer to the threshold of %s",
                format_detectable(checkup->detectable).text,
                units_format_duration(checkup->seconds).text,
                units_format_percent(checkup->threshold).text);
    return listing_finish(out, &listing, options, err);
}
