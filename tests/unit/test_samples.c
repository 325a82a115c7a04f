#include "unit.h"

#include "../normal.h"
#include "core/model/samples.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Returns the packed size. */
static size_t round_trip(const double *samples, size_t count) {
    struct arena arena = {0};
    struct buffer packed = {0};
    struct error err;
    double *back;
    size_t back_count;
    samples_pack(&packed, samples, count);
    assert_true(samples_unpack(&arena, packed.data, packed.size, &back, &back_count, &err));
    assert_int_equal(back_count, count);
    assert_memory_equal(back, samples, count * sizeof *samples);
    size_t size = packed.size;
    buffer_release(&packed);
    arena_release(&arena);
    return size;
}

static void any_double_comes_back_bit_for_bit(void **state) {
    (void)state;
    const double awkward[] = {0,    -0.0,  0.1 + 0.2, DBL_MAX, DBL_MIN, 5e-324, 8.9e15, -8.9e15,
                              1e22, 1e-22, 1e23,      NAN,     -1.5,    1,      1.0 / 3};
    round_trip(awkward, 0);
    round_trip(awkward, COUNT_OF(awkward));
    for (size_t i = 0; i < COUNT_OF(awkward); i++)
        for (size_t j = 0; j < COUNT_OF(awkward); j++)
            round_trip((double[]){awkward[i], awkward[j], awkward[j]}, 3);
}

static void a_noisy_run_packs_under_50_kb(void **state) {
    (void)state;
    struct random random = {1};
    size_t total = 0;
    for (int benchmark = 0; benchmark < 100; benchmark++) {
        double level = pow(10, 9 * random_uniform(&random));
        double samples[250];
        for (size_t i = 0; i < COUNT_OF(samples); i++) {
            double spike = random_below(&random, 20) == 0 ? 3 : 1;
            char text[32];
            snprintf(text, sizeof text, "%.5g", level * spike * exp(0.05 * random_normal(&random)));
            samples[i] = strtod(text, NULL);
        }
        total += round_trip(samples, COUNT_OF(samples));
    }
    assert_in_range(total, 1, 50000);
}

static void damage_is_an_error(void **state) {
    (void)state;
    struct arena arena = {0};
    struct buffer packed = {0};
    struct error err;
    double *back;
    size_t count;
    samples_pack(&packed, (double[]){120.5, 121.25, 119, 4000}, 4);
    for (size_t size = 0; size <= packed.size + 1; size++)
        assert_int_equal(samples_unpack(&arena, packed.data, size, &back, &count, &err),
                         size == packed.size);

    struct random random = {2};
    for (int trial = 0; trial < 20000; trial++) {
        packed.data[1 + random_below(&random, packed.size - 1)] = (char)random_next(&random);
        if (samples_unpack(&arena, packed.data, packed.size, &back, &count, &err))
            assert_in_range(count, 0, 8 * packed.size);
    }
    buffer_release(&packed);
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_double_comes_back_bit_for_bit),
        cmocka_unit_test(a_noisy_run_packs_under_50_kb),
        cmocka_unit_test(damage_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
