#include "cli/command.h"
#include "core/base/csv_cell.h"
#include "core/base/json.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/transfer.h"
#include "reports/markdown.h"

#include <stdint.h>

static const struct flag flags[] = {
    {"--commit", "REV", "the commit that was measured (default: HEAD)"},
    {"--from", "FORMAT", "the files' format (default: detect it)"},
    {"--suite", "NAME", "put NAME/ before every benchmark's name"},
    {"--better", "higher|lower", "which way is better, where the file does not say"},
    {"--unit", "UNIT", "the unit of values that have none"},
    {"--decimal", ".|,", "a CSV's decimal mark, where its values leave it open"},
    {0},
};

static bool read_options(const struct invocation *invocation, struct import_options *options,
                         struct error *err) {
    const char *better = flag_value(invocation, "--better");
    const char *decimal = flag_value(invocation, "--decimal");
    options->format = flag_value(invocation, "--from");
    options->unit = flag_value(invocation, "--unit");
    if (better && !text_equal(better, "higher") && !text_equal(better, "lower"))
        return fail(err, "--better must be higher or lower, not '%s'", better);
    if (decimal && !text_equal(decimal, ".") && !text_equal(decimal, ","))
        return fail(err, "--decimal must be . or , and not '%s'", decimal);
    if (better)
        options->better = text_equal(better, "higher") ? DIRECTION_HIGHER : DIRECTION_LOWER;
    if (decimal)
        options->decimal_mark = *decimal;
    return !options->format || import_check_format(options->format, err);
}

static void write_sentence(struct buffer *out, const struct import_summary *summary,
                           enum format format) {
    if (format == FORMAT_MARKDOWN) {
        buffer_add_text(out, "- ");
        markdown_add_text(out, summary->path);
    } else {
        text_add_printable(out, summary->path);
    }
    if (summary->result_count == 0) {
        buffer_format(out, ": further samples of %zu result%s (%s)\n", summary->repeated_count,
                      summary->repeated_count == 1 ? "" : "s", summary->format);
        return;
    }
    buffer_format(out, ": %zu result%s (%s) for ", summary->result_count,
                  summary->result_count == 1 ? "" : "s", summary->format);
    if (summary->commits.count == 1)
        buffer_format(out, "commit %s", sha_shorten(summary->commits.items[0]).text);
    else
        buffer_format(out, "%zu commits", summary->commits.count);
    if (summary->failed_count)
        buffer_format(out, ", %zu failed", summary->failed_count);
    if (summary->added_count == 0)
        buffer_add_text(out, "; already stored, so nothing was added");
    else if (summary->added_count < summary->result_count)
        buffer_format(out, "; %zu of them new", summary->added_count);
    buffer_add_char(out, '\n');
}

static void write_json(struct buffer *out, const struct import_summary *summaries, size_t count) {
    json_begin_document(out, REPORT_SCHEMA);
    json_begin_array(out, "files");
    for (const struct import_summary *summary = summaries; summary < summaries + count; summary++) {
        json_begin_object(out, NULL);
        json_text(out, "file", summary->path);
        json_text(out, "format", summary->format);
        json_strings(out, "commits", &summary->commits);
        json_number(out, "results", (double)summary->result_count);
        json_number(out, "repeated", (double)summary->repeated_count);
        json_number(out, "failed", (double)summary->failed_count);
        json_number(out, "added", (double)summary->added_count);
        json_strings(out, "warnings", &summary->warnings);
        json_end_object(out);
    }
    json_end_array(out);
    json_end_document(out);
}

static void write_csv(struct buffer *out, const struct import_summary *summaries, size_t count) {
    csv_header(out, (const char *[]){"file", "format", "results", "failed", "added", NULL});
    for (const struct import_summary *summary = summaries; summary < summaries + count; summary++) {
        csv_text(out, summary->path);
        csv_text(out, summary->format);
        csv_number(out, (double)summary->result_count);
        csv_number(out, (double)summary->failed_count);
        csv_number(out, (double)summary->added_count);
        csv_end_row(out);
    }
}

static bool run(struct invocation *invocation, struct error *err) {
    struct import_request request = {
        .paths = invocation->arguments,
        .revision = flag_value(invocation, "--commit"),
        .suite = flag_value(invocation, "--suite"),
    };
    struct import_summary *summaries;
    if (!read_options(invocation, &request.options, err) ||
        !job_import(&invocation->job, &invocation->job.arena, &request, &summaries, err))
        return false;

    size_t count = request.paths.count;
    for (size_t file = 0; file < count; file++)
        for (size_t i = 0; i < summaries[file].warnings.count; i++)
            log_warning("%s", summaries[file].warnings.items[i]);
    enum format format = invocation->render.format;
    if (format == FORMAT_JSON)
        write_json(&invocation->out, summaries, count);
    else if (format == FORMAT_CSV)
        write_csv(&invocation->out, summaries, count);
    else
        for (size_t file = 0; file < count; file++)
            write_sentence(&invocation->out, &summaries[file], format);
    return true;
}

const struct command import_command = {
    .name = "import",
    .arguments = "FILE...",
    .summary = "store another tool's results, or an export",
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .flags = flags,
    .run = run,
};
