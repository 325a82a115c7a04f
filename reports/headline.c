/* A comparison's verdict in one sentence. It counts benchmarks, as the tables do. */
#include "reports/phrases.h"
#include "reports/standings.h"

#include <math.h>

struct headline {
    struct buffer *out;
    text_writer *add_name; /* may be NULL */
    const struct comparison *comparison;
    struct standings own;
    struct standings anchored;
};

/* NULL if the group is empty. */
static const struct row *worst_of(const struct standings *standings, enum group_kind kind) {
    const struct group *group = &standings->groups[kind];
    return group->count ? group->items[0].lead : NULL;
}

static void add_share(struct buffer *out, const struct standings *standings, enum group_kind kind) {
    buffer_format(out, "%s of %s", phrase_number(standings->groups[kind].count).text,
                  phrase_count(standings->compared, "benchmark").text);
}

static void add_regressions(const struct headline *line, const struct standings *standings) {
    const struct row *worst = worst_of(standings, GROUP_BLOCKING);
    bool are_several = standings->groups[GROUP_BLOCKING].count > 1;
    if (are_several || !line->add_name) {
        add_share(line->out, standings, GROUP_BLOCKING);
        buffer_add_text(line->out, " got worse");
    }
    if (line->add_name) {
        buffer_add_text(line->out, are_several ? "; the worst: " : "");
        phrase_change(line->out, worst, line->add_name);
    } else if (worst->estimate.known && isfinite(worst->estimate.change)) {
        buffer_format(line->out, " (%s%.16s)", are_several ? "the worst " : "",
                      units_format_change(worst->estimate.change).text);
    }
}

static void add_regression(const struct headline *line) {
    struct buffer *out = line->out;
    const struct row *regressed = worst_of(&line->own, GROUP_BLOCKING);
    const struct row *look = worst_of(&line->own, GROUP_LOOK);
    buffer_add_text(out, "Regression: ");
    /* A small slowdown that is certain must not hide a gross one that had few rounds. */
    if (regressed && look && row_worsening(look) > row_worsening(regressed)) {
        phrase_doubt(out, look, line->add_name);
        buffer_format(out, ", and %s got worse",
                      phrase_count(line->own.groups[GROUP_BLOCKING].count, "other benchmark").text);
    } else if (regressed) {
        add_regressions(line, &line->own);
    } else if (worst_of(&line->anchored, GROUP_BLOCKING)) {
        buffer_add_text(out, "since the anchor");
        if (line->add_name && line->comparison->anchor) {
            buffer_add_char(out, ' ');
            line->add_name(out, line->comparison->anchor);
        }
        buffer_add_text(out, ", ");
        add_regressions(line, &line->anchored);
    } else {
        buffer_add_text(out, "the head is worse than the base");
    }
}

static void add_error(const struct headline *line) {
    struct buffer *out = line->out;
    size_t failed = line->own.groups[GROUP_FAILED].count;
    size_t regressed = line->own.groups[GROUP_BLOCKING].count;
    buffer_add_text(out, "Error: ");
    if (failed == 1 && line->add_name) {
        line->add_name(out, worst_of(&line->own, GROUP_FAILED)->name);
        buffer_add_text(out, " failed");
    } else if (failed > 0) {
        buffer_format(out, "%s failed", phrase_count(failed, "benchmark").text);
    } else {
        buffer_add_text(out, "the comparison could not be completed");
    }
    if (regressed > 0)
        buffer_format(out, ", and %s got worse", phrase_count(regressed, "benchmark").text);
}

static void add_inconclusive(const struct headline *line) {
    size_t open = line->own.groups[GROUP_INCONCLUSIVE].count;
    buffer_add_text(line->out, "Inconclusive: a regression could not be ruled out");
    buffer_add_text(line->out, open ? " in " : "");
    if (open == 1 && line->add_name)
        line->add_name(line->out, worst_of(&line->own, GROUP_INCONCLUSIVE)->name);
    else if (open > 0)
        add_share(line->out, &line->own, GROUP_INCONCLUSIVE);
}

static void add_look(const struct headline *line) {
    const struct group *looks = &line->own.groups[GROUP_LOOK];
    buffer_add_text(line->out, "Needs a look: ");
    if (!looks->count && (looks = &line->anchored.groups[GROUP_LOOK])->count)
        buffer_add_text(line->out, "since the anchor, ");
    if (!looks->count) {
        buffer_add_text(line->out, "a regression could not be ruled out");
        return;
    }
    phrase_doubt(line->out, looks->items[0].lead, line->add_name);
    if (looks->count > 1)
        buffer_format(line->out, " (and %s more)", phrase_number(looks->count - 1).text);
}

/* Appends ", COUNT WHAT" unless the group is empty. */
static void add_aside(const struct headline *line, enum group_kind kind, const char *what) {
    size_t count = line->own.groups[kind].count;
    if (count > 0)
        buffer_format(line->out, ", %s %s", phrase_number(count).text, what);
}

static void add_pass(const struct headline *line) {
    const struct row *tolerated = worst_of(&line->own, GROUP_TOLERATED);
    if (line->comparison->row_count == 0) {
        buffer_add_text(line->out, "Pass: nothing to measure");
        return;
    }
    buffer_format(line->out, "Pass: no %sregression in %s",
                  tolerated || worst_of(&line->own, GROUP_ACCEPTED) ? "blocking " : "",
                  phrase_count(line->own.compared, "benchmark").text);
    add_aside(line, GROUP_ACCEPTED, "accepted");
    add_aside(line, GROUP_TOLERATED, "worse but not gated");
    if (tolerated && line->add_name) {
        buffer_add_text(line->out, " (");
        phrase_change(line->out, tolerated, line->add_name);
        buffer_add_char(line->out, ')');
    }
    add_aside(line, GROUP_IMPROVED, "improved");
}

void phrase_verdict(struct buffer *out, const struct comparison *comparison,
                    text_writer *add_name) {
    static void (*const writers[])(const struct headline *) = {
        [OUTCOME_PASS] = add_pass,
        [OUTCOME_REGRESSION] = add_regression,
        [OUTCOME_INCONCLUSIVE] = add_inconclusive,
        [OUTCOME_ERROR] = add_error,
        [OUTCOME_LOOK] = add_look,
    };
    struct arena arena = {0};
    struct headline line = {.out = out, .add_name = add_name, .comparison = comparison};
    if (standings_build(&arena, comparison, &line.own) &&
        standings_build(&arena, comparison->anchored, &line.anchored))
        writers[comparison->outcome](&line);
    else
        out->failed = true;
    if (line.own.unjudged > 0)
        buffer_format(out, "; %s not judged", phrase_number(line.own.unjudged).text);
    buffer_add_char(out, '.');
    arena_release(&arena);
}
