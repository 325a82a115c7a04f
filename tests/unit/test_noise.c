#include "unit.h"

#include "judge/noise.h"

static void student_matches_the_tables(void **state) {
    (void)state;
    assert_float_equal(student_quantile(1, 0.05), 6.314, 0.001);
    assert_float_equal(student_quantile(2, 0.01), 6.965, 0.001);
    assert_float_equal(student_quantile(5, 0.025), 2.571, 0.001);
    assert_float_equal(student_quantile(40, 0.0005), 3.551, 0.001);
}

static void a_spike_is_noise_and_a_step_is_not(void **state) {
    (void)state;
    const bool usable[] = {true, true, true, true, true, true, true, true};
    struct noise step = noise_estimate((const double[]){0, 1, 0, 1, 50, 51, 50, 51}, usable, 8);
    struct noise spike = noise_estimate((const double[]){0, 1, 0, 1, 50, 1, 0, 1}, usable, 8);
    assert_int_equal(step.count, 6);
    assert_float_equal(step.spread, 1, 1e-6);
    assert_int_equal(spike.count, 7);
    assert_true(noise_bound(spike, 0.01) >= 49);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(student_matches_the_tables),
        cmocka_unit_test(a_spike_is_noise_and_a_step_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
