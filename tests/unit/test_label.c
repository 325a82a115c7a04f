/* What the accepting label covers, when a report has more slowdowns than plain text can list. */
#include "unit.h"

#include "ci/github/comment.h"

#include <string.h>

enum { ROW_COUNT = 400 };

static void a_long_list_accepts_no_more_than_each_row_showed(void **state) {
    (void)state;
    struct arena arena = {0};
    struct error err;
    struct comparison comparison = {0};
    for (int i = 0; i < ROW_COUNT; i++) {
        struct row row = {.name = arena_format(&arena, "suite/a/rather/long/name/%d", i),
                          .metric = METRIC_TIME,
                          .verdict = VERDICT_REGRESSED,
                          .gates = true,
                          .estimate = exact_estimate(1, 1 + ROW_COUNT - i)};
        assert_true(comparison_add_row(&arena, &comparison, row, &err));
    }
    const size_t limits[] = {LONGEST_SLOWDOWNS, 800};
    for (size_t k = 0; k < COUNT_OF(limits); k++) {
        const char *text;
        struct acceptances list = {0};
        assert_true(slowdowns_encode(&arena, &comparison, limits[k], &text, &err));
        assert_true(strlen(text) <= limits[k]);
        assert_true(slowdowns_decode(&arena, text, "labelled", &list, &err));
        assert_true(k == 0 ? list.count == ROW_COUNT : list.count > 10 && list.count < ROW_COUNT);
        for (size_t i = 0; i < list.count; i++) {
            assert_string_equal(list.items[i].pattern, comparison.rows[i].name);
            assert_true(list.items[i].amount == comparison.rows[i].estimate.change);
        }
    }
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_list_accepts_no_more_than_each_row_showed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
