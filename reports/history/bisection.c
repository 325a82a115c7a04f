#include "reports/history/history.h"

#include "core/base/csv_cell.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "reports/markdown.h"
#include "reports/phrases.h"

#include <math.h>

static const char *const ANSWER_NAMES[] = {
    [BISECTION_COMMIT] = "commit",
    [BISECTION_RANGE] = "range",
    [BISECTION_GRADUAL] = "gradual",
    [BISECTION_NO_DIFFERENCE] = "no difference",
    [BISECTION_INCONCLUSIVE] = "inconclusive",
};

static const char *culprit(const struct bisection *bisection) {
    return bisection->answer == BISECTION_COMMIT ? bisection->bad.sha : NULL;
}

static double change_of(const struct bisection *bisection) {
    return bisection->row.estimate.known ? bisection->row.estimate.change : NAN;
}

static void write_json(struct buffer *out, const struct bisection *bisection) {
    json_begin_document(out, REPORT_SCHEMA);
    json_text(out, "commit", culprit(bisection));
    json_text(out, "answer", ANSWER_NAMES[bisection->answer]);
    json_text(out, "good", bisection->good.sha);
    json_text(out, "bad", bisection->bad.sha);
    json_text(out, "benchmark", bisection->row.name);
    json_text(out, "metric", bisection->row.metric);
    json_number(out, "change", change_of(bisection));
    json_strings(out, "skipped", &bisection->skipped);
    json_number(out, "comparisons", (double)bisection->comparisons);
    json_end_document(out);
}

static void write_csv(struct buffer *out, const struct bisection *bisection) {
    csv_header(out, (const char *const[]){"commit", "answer", "good", "bad", "benchmark", "metric",
                                          "change", NULL});
    const char *cells[] = {culprit(bisection),  ANSWER_NAMES[bisection->answer],
                           bisection->good.sha, bisection->bad.sha,
                           bisection->row.name, bisection->row.metric};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        csv_text(out, cells[i]);
    csv_number(out, change_of(bisection));
    csv_end_row(out);
}

static void write_ends(struct buffer *out, const struct commit *first, const char *between,
                       const struct commit *second, text_writer *add_text) {
    struct short_sha room;
    add_text(out, commit_label(first, &room));
    buffer_add_text(out, between);
    add_text(out, commit_label(second, &room));
}

static void write_headline(struct buffer *out, const struct bisection *bisection,
                           text_writer *add_text) {
    const struct commit *good = &bisection->good, *bad = &bisection->bad;
    switch (bisection->answer) {
    case BISECTION_COMMIT:
        buffer_format(out, "The first slow commit is %s", bad->sha);
        if (bad->tags.count > 0) {
            buffer_add_text(out, " (");
            add_text(out, bad->tags.items[0]);
            buffer_add_char(out, ')');
        }
        buffer_add_text(out, ": ");
        add_text(out, bad->subject ? bad->subject : "");
        break;
    case BISECTION_RANGE:
        buffer_add_text(out, "The first slow commit is in ");
        write_ends(out, good, "..", bad, add_text);
        buffer_format(out, ", where %s could not be measured.",
                      phrase_count(bisection->skipped.count, "commit").text);
        break;
    case BISECTION_GRADUAL:
        buffer_add_text(out, "No single commit is to blame: the loss builds up over ");
        write_ends(out, good, "..", bad, add_text);
        buffer_add_char(out, '.');
        break;
    case BISECTION_NO_DIFFERENCE:
        buffer_add_text(out, "No difference: ");
        write_ends(out, bad, " is no worse than ", good, add_text);
        buffer_add_char(out, '.');
        break;
    case BISECTION_INCONCLUSIVE:
        buffer_add_text(out, "Inconclusive: whether ");
        write_ends(out, bad, " is worse than ", good, add_text);
        buffer_add_text(out, " needs a larger --budget.");
        break;
    }
}

static void write_words(struct buffer *out, const struct bisection *bisection, bool markdown) {
    const char *line_end = markdown ? "\n\n" : "\n";
    write_headline(out, bisection, markdown ? markdown_add_text : text_add_printable);
    if (bisection->row.name) {
        buffer_add_text(out, line_end);
        phrase_change(out, &bisection->row, markdown ? markdown_add_code : text_add_printable);
        buffer_format(out, " (%s).", phrase_interval(&bisection->row.estimate).text);
    }
    if (bisection->others > 0)
        buffer_format(out, "%s%s also got worse; --filter and --metric choose which to follow.",
                      line_end, phrase_count(bisection->others, "other result").text);
    buffer_add_char(out, '\n');
}

bool render_bisection(struct buffer *out, const struct bisection *bisection,
                      struct render_options options, struct error *err) {
    if (options.format == FORMAT_JSON)
        write_json(out, bisection);
    else if (options.format == FORMAT_CSV)
        write_csv(out, bisection);
    else
        write_words(out, bisection, options.format == FORMAT_MARKDOWN);
    return buffer_check(out, err);
}
