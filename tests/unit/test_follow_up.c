/* The time that a further comparison of the same change gets. */
#include "unit.h"

#include "engine/pipeline/task.h"

/* Of 600 s. An exact metric has no rounds. */
static double budget_after(double seconds, unsigned rounds, unsigned other_rounds) {
    struct row rows[] = {{.rounds = rounds}, {.rounds = other_rounds}, {.rounds = 0}};
    struct comparison first = {.rows = rows, .row_count = COUNT_OF(rows), .seconds = seconds};
    return task_follow_up(&(struct compare_task){.budget = 600}, &first).budget;
}

static void it_gets_what_is_left(void **state) {
    (void)state;
    assert_float_equal(budget_after(100, 16, 16), 500, 1e-6);
}

static void noisy_benchmarks_leave_it_a_quarter(void **state) {
    (void)state;
    assert_float_equal(budget_after(600, 64, 2000), 150, 1e-6);
}

static void a_large_suite_gets_room_for_an_interval(void **state) {
    (void)state;
    assert_float_equal(budget_after(600, 16, 16), 300, 1e-6);
    assert_float_equal(budget_after(600, 3, 8), 600, 1e-6);
    assert_float_equal(budget_after(600, 8, 800), 303, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_gets_what_is_left),
                                       cmocka_unit_test(noisy_benchmarks_leave_it_a_quarter),
                                       cmocka_unit_test(a_large_suite_gets_room_for_an_interval)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
