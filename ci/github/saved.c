#include "ci/github/saved.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/model/json.h"
#include "core/model/policy.h"
#include "reports/dashboard/assets.h"
#include "reports/markdown.h"
#include "reports/render.h"

#include <math.h>
#include <string.h>

enum { LONGEST_TEXT = 4000 };

bool report_name_is_valid(const char *name) {
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
    return name[length] == '\0' && length <= LONGEST_NAME;
}

static void write_json(struct buffer *out, const struct report *report) {
    comparison_write_json(out, NULL, &report->comparison);
    if (out->failed)
        return;
    buffer_truncate(out, out->size - 1); /* reopens the object */
    json_begin_object(out, "github");
    json_text(out, "name", report->name);
    json_text(out, "config", report->config);
    json_text(out, "filter", report->filter);
    json_text(out, "folder", report->folder);
    json_text(out, "label", report->label);
    json_number(out, "shard", report->shard);
    json_number(out, "shards", report->shard_count);
    json_bool(out, "strict", report->strict);
    json_bool(out, "no_comment", report->no_comment);
    json_bool(out, "no_baseline", report->no_baseline);
    json_bool(out, "untouched", report->is_untouched);
    json_bool(out, "label_limited", report->label_limited);
    json_bool(out, "label_added", report->label_added);
    json_end_object(out);
    json_end_document(out);
}

static bool read_text(struct arena *arena, const cJSON *details, const char *key, const char **copy,
                      struct error *err) {
    const char *text = json_get_text(details, key);
    if (text && strlen(text) > LONGEST_TEXT)
        return fail(err, "'github.%s' is too long", key);
    return arena_keep_text(arena, text, copy, err);
}

static bool read_shard(const cJSON *details, struct report *report, struct error *err) {
    double shard = json_get_number(details, "shard", 0);
    double count = json_get_number(details, "shards", 0);
    if (shard != floor(shard) || count != floor(count) || count > MOST_SHARDS || shard > count ||
        shard < (count != 0))
        return fail(err, "'github.shard' is not one of 'github.shards'");
    report->shard = (unsigned)shard;
    report->shard_count = (unsigned)count;
    return true;
}

bool report_read_details(struct arena *arena, const cJSON *document, struct report *report,
                         struct error *err) {
    const cJSON *details = json_get(document, "github");
    report->strict = json_get_bool(details, "strict");
    report->no_comment = json_get_bool(details, "no_comment");
    report->no_baseline = json_get_bool(details, "no_baseline");
    report->is_untouched = json_get_bool(details, "untouched");
    report->label_limited = json_get_bool(details, "label_limited");
    report->label_added = json_get_bool(details, "label_added");
    if (!read_shard(details, report, err) ||
        !read_text(arena, details, "name", &report->name, err) ||
        !read_text(arena, details, "config", &report->config, err) ||
        !read_text(arena, details, "folder", &report->folder, err) ||
        !read_text(arena, details, "label", &report->label, err) ||
        !read_text(arena, details, "filter", &report->filter, err))
        return false;
    if (!report->name)
        report->name = "";
    return report_name_is_valid(report->name) || fail(err, "'github.name' is not a valid name");
}

bool report_load(struct arena *arena, const char *path, struct report *report, struct error *err) {
    cJSON *document;
    bool ok = comparison_read_document(arena, path, &report->comparison, &document, err) &&
              (report_read_details(arena, document, report, err) || fail_within(err, "%s", path));
    cJSON_Delete(document);
    return ok;
}

static void add_flag(struct buffer *out, const char *flag, const char *value) {
    if (!value)
        return;
    buffer_format(out, "%s%s ", out->size ? " " : "", flag);
    text_add_shell_word(out, value);
}

static void write_title(struct buffer *out, const struct report *report) {
    buffer_add_text(out, report->name);
    if (report->shard)
        buffer_format(out, "%sshard %u of %u", out->size ? ", " : "", report->shard,
                      report->shard_count);
}

static void write_advice(struct buffer *out, const struct report *report) {
    enum outcome outcome = report->comparison.outcome;
    if (!report->label || report->shard ||
        (outcome != OUTCOME_REGRESSION && outcome != OUTCOME_LOOK))
        return;
    /* A label ends with its pull request, and the anchor would then block the next one. */
    if (comparison_gates(report->comparison.anchored)) {
        buffer_add_text(out, "\nIf this is intended, commit what `wick accept` writes.\n");
        return;
    }
    buffer_format(out, "\nIf this is intended, commit what `wick accept` writes, or %s the label ",
                  report->label_limited ? "remove" : "add");
    markdown_add_code(out, report->label);
    buffer_add_text(out, report->label_limited
                             ? " and add it again: it covers only what it was added for.\n"
                             : ".\n");
}

bool report_write_markdown(struct buffer *out, const struct report *report, const char *link,
                           size_t limit, struct error *err) {
    struct buffer title = {0}, setup = {0}, flags = {0}, advice = {0};
    write_title(&title, report);
    write_advice(&advice, report);
    /* A test merge is on no branch, so a clone has to fetch it. */
    buffer_format(&setup, "git fetch origin %s %s", report->comparison.base.sha,
                  report->comparison.head.sha);
    add_flag(&flags, "-C", report->folder);
    add_flag(&flags, "--config", report->config);
    char pattern[LONGEST_PATTERN + 1];
    for (const char *rest = report->filter; rest && filter_next(&rest, pattern);)
        add_flag(&flags, "--filter", pattern);
    struct render_options options = {.format = FORMAT_MARKDOWN,
                                     .byte_limit =
                                         limit > advice.size ? limit - advice.size : limit,
                                     .title = title.size ? title.data : NULL,
                                     .link = link,
                                     .reproduce_setup = setup.data,
                                     .reproduce_flags = flags.data};
    bool ok = buffer_check(&title, err) && buffer_check(&setup, err) && buffer_check(&flags, err) &&
              render_comparison(out, &report->comparison, options, err);
    buffer_release(&title);
    buffer_release(&setup);
    buffer_release(&flags);
    buffer_add_text(out, buffer_text(&advice));
    buffer_release_part(&advice, out);
    return ok && buffer_check(out, err);
}

/* Empties `text` for the next file. */
static bool save_file(const char *directory, const char *name, struct buffer *text,
                      struct error *err) {
    struct arena scratch = {0};
    const char *path = path_join(&scratch, directory, name);
    bool ok = (path || fail_memory(err)) && buffer_check(text, err) &&
              file_write(path, text->data, text->size, err);
    buffer_truncate(text, 0);
    arena_release(&scratch);
    return ok;
}

bool report_save(const struct report *report, const char *directory, const char *repository_url,
                 const char *run_url, struct error *err) {
    struct buffer text = {0};
    write_json(&text, report);
    bool ok = save_file(directory, SAVED_REPORT_FILE, &text, err) &&
              report_write_markdown(&text, report, run_url, 0, err) &&
              save_file(directory, "report.md", &text, err) &&
              dashboard_single_page(&text, &report->comparison, repository_url, err) &&
              save_file(directory, "report.html", &text, err);
    buffer_release(&text);
    return ok;
}
