/* A saved report, which may come from a fork. */
#include "fuzz.h"

#include "ci/github/comment.h"
#include "ci/github/saved.h"
#include "core/model/json.h"
#include "judge/judge.h"

#include <string.h>

enum { COMMENT_LIMIT = 2000 };

bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err) {
    struct report report = {0};
    cJSON *document;
    bool ok = json_parse(input->data, input->size, "report.json", &document, err) &&
              comparison_read_json(arena, document, &report.comparison, err) &&
              report_read_details(arena, document, &report, err);
    cJSON_Delete(document);
    if (!ok)
        return false;
    fuzz_use_comparison(arena, &report.comparison);

    struct buffer comment = {0};
    const char *slowdowns;
    REQUIRE(report_write_markdown(&comment, &report, NULL, COMMENT_LIMIT, err));
    /* The advice that names the label is never cut, and a real limit has room for the longest. */
    REQUIRE(comment.size <= COMMENT_LIMIT || (report.label && strlen(report.label) > 100));
    buffer_release(&comment);
    REQUIRE(slowdowns_encode(arena, &report.comparison, LONGEST_SLOWDOWNS, &slowdowns, err));
    REQUIRE(slowdowns_decode(arena, slowdowns, "labelled", &(struct acceptances){0}, err));
    return judge_conclude(arena, &report.comparison, err);
}
