/* Which functions scripted samples name as causes, and which they must not. */
#include "unit.h"

#include "runner/instructions/explain.h"
#include "runner/sampling/recording.h"

#include <math.h>

#define OWN(count, function) #count " 1000\n\t" function "\t/c/bench\t/c/a.c\t7\n"
#define MALLOC_IN(count, function) \
#count " 1000\n\tmalloc\t/lib/libc.so\t\t0\n\t" function "\t/c/bench\t/c/a.c\t9\n"

static struct arena arena;
static struct error err;

/* Without a brief run, it is a profile of the whole process. */
static struct profile profile_of(const char *full, const char *brief, double operation_ns) {
    struct recording recording = {.checkout = "/c", .runs = {brief != NULL, 1}};
    struct profile_recipe recipe = {.operation_ns = operation_ns,
                                    .extent = brief ? EXTENT_LENGTHENED : EXTENT_ALL};
    struct profile profile;
    assert_true(recording_add(&arena, &recording, arena_text(&arena, full), RUN_FULL, &err));
    if (brief)
        assert_true(recording_add(&arena, &recording, arena_text(&arena, brief), RUN_BRIEF, &err));
    assert_true(recording_profile(&arena, &recording, recipe, &profile, &err));
    profile.least = profile.most = 1;
    profile.process_ns = brief ? 0 : recording.ns[RUN_FULL];
    recording_release(&recording);
    return profile;
}

/* NULL when none is named. */
static const struct cause *only_cause(struct profile base, struct profile head) {
    struct cause *causes;
    size_t count;
    assert_true(causes_find(&arena, &base, &head, &causes, &count, &err));
    assert_in_range(count, 0, 1);
    return count ? causes : NULL;
}

static void timed_calls_lose_nothing_to_a_brief_run_that_lasted_long(void **state) {
    (void)state;
    const struct cause *cause =
        only_cause(profile_of("timed\n" OWN(500, "hash") OWN(500, "parse"),
                              "timed\n" OWN(450, "hash") OWN(200, "parse"), 100),
                   profile_of("timed\n" OWN(500, "hash") OWN(1000, "parse"),
                              "timed\n" OWN(50, "hash") OWN(100, "parse"), 150));
    assert_string_equal(cause->function, "parse");
    assert_true(fabs(cause->base - 50) < 1e-6 && fabs(cause->head - 100) < 1e-6);
}

static void a_long_set_up_is_left_out_and_a_library_goes_to_its_caller(void **state) {
    (void)state;
    const struct cause *cause = only_cause(
        profile_of(OWN(3000, "load") OWN(500, "hash") OWN(500, "parse"), OWN(2800, "load"), 100),
        profile_of(OWN(3000, "load") OWN(50, "hash") OWN(50, "parse") MALLOC_IN(900, "parse"),
                   OWN(2500, "load"), 1000));
    assert_non_null(cause);
    assert_string_equal(cause->function, "parse");
    assert_int_equal(cause->line, 9);
    assert_int_equal(lround(cause->head - cause->base), 900);
}

static void a_change_needs_enough_samples_and_a_narrow_enough_interval(void **state) {
    (void)state;
    assert_null(only_cause(profile_of(OWN(50, "a") OWN(50, "b"), "", 100),
                           profile_of(OWN(60, "a") OWN(50, "b"), "", 110)));
    struct profile base = profile_of(OWN(5000, "a") OWN(5000, "b"), "", 100);
    struct profile head = profile_of(OWN(6000, "a") OWN(5000, "b"), "", 110);
    assert_non_null(only_cause(base, head));
    head.least = 0.8;
    assert_null(only_cause(base, head));

    /* Measuring stops as soon as a regression blocks, so its interval only just excludes zero. */
    base = profile_of(OWN(1800, "a") OWN(200, "b"), "", 100);
    head = profile_of(OWN(1815, "a") OWN(185, "b"), "", 108);
    head.least = 0.94;
    assert_non_null(only_cause(base, head));
    assert_string_equal(only_cause(base, head)->function, "a");
}

static void in_a_whole_process_start_up_is_not_scaled_into_a_cause(void **state) {
    (void)state;
    const struct cause *cause =
        only_cause(profile_of(OWN(1000, "start") OWN(100, "work"), NULL, 100),
                   profile_of(OWN(1000, "start") OWN(1000, "work"), NULL, 1000));
    assert_non_null(cause);
    assert_string_equal(cause->function, "work");
}

static void damaged_samples_are_refused(void **state) {
    (void)state;
    const char *const texts[] = {"1 1000\n\tf\t/c/be", "\tf\t\t\t0\n", "1 -5\n", "1 5 x\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct recording recording = {.checkout = "/c"};
        assert_false(
            recording_add(&arena, &recording, arena_text(&arena, texts[i]), RUN_FULL, &err));
        recording_release(&recording);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(timed_calls_lose_nothing_to_a_brief_run_that_lasted_long),
        cmocka_unit_test(a_long_set_up_is_left_out_and_a_library_goes_to_its_caller),
        cmocka_unit_test(a_change_needs_enough_samples_and_a_narrow_enough_interval),
        cmocka_unit_test(in_a_whole_process_start_up_is_not_scaled_into_a_cause),
        cmocka_unit_test(damaged_samples_are_refused),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_release(&arena);
    return failed;
}
