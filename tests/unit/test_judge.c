/* The judge, on rounds and runs that are written out here. */
#include "unit.h"

#include "judge/blend.h"
#include "judge/sequential.h"

#include <math.h>
#include <string.h>

static const struct limit TWO_PERCENT = {.gates = true, .threshold = 0.02, .ceiling = 0.02};

static struct arena arena;
static struct error err;

static int release(void **state) {
    (void)state;
    arena_release(&arena);
    return 0;
}

/* `count` rounds that repeat the pattern. */
static struct rounds repeating(size_t count, const double *pattern, size_t length) {
    struct rounds rounds = {arena_alloc(&arena, count, sizeof(double)), count};
    for (size_t i = 0; i < count; i++)
        rounds.averages[i] = pattern[i % length];
    return rounds;
}
#define ROUNDS(count, ...) \
    repeating(count, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

static struct pairing pairing_of(struct rounds base, struct rounds head) {
    return (struct pairing){.base = base, .head = head, .limit = TWO_PERCENT, .block_rate = 0.001};
}

static struct finding find(struct rounds base, struct rounds head) {
    struct pairing pairing = pairing_of(base, head);
    return judge_rounds(&pairing);
}

static enum verdict verdict_of(double change, double low, double high) {
    return judge_estimate(&TWO_PERCENT, (struct estimate){true, change, low, high}, false);
}

static void verdicts_follow_the_interval_and_the_direction(void **state) {
    (void)state;
    const struct limit *limit = &TWO_PERCENT;
    assert_int_equal(judge_estimate(limit, exact_estimate(100, 102), false), VERDICT_UNCHANGED);
    assert_int_equal(judge_estimate(limit, exact_estimate(1000, 1021), false), VERDICT_REGRESSED);
    assert_int_equal(judge_estimate(limit, exact_estimate(100, 103), true), VERDICT_IMPROVED);
    assert_int_equal(judge_estimate(limit, exact_estimate(0, 1), false), VERDICT_REGRESSED);
    assert_int_equal(judge_estimate(limit, exact_estimate(0, 0), false), VERDICT_UNCHANGED);
    assert_int_equal(verdict_of(0.05, 0.01, 0.09), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict_of(0.005, -0.019, 0.029), VERDICT_UNCHANGED);
    assert_int_equal(verdict_of(0.005, -0.021, 0.031), VERDICT_INCONCLUSIVE);
    assert_int_equal(verdict_of(0.024, 0.019, 0.029), VERDICT_INCONCLUSIVE);
}

static void the_boundary_is_where_the_bayes_factor_reaches_its_level(void **state) {
    (void)state;
    for (size_t count = 8; count <= 2048; count *= 4) {
        double n = (double)count, x = pow(sequential_boundary(count, 0.001), 2) / (n - 1);
        assert_float_equal(pow((1 + x) / (1 + x / (n + 1)), n / 2) / sqrt(n + 1), 500, 0.01);
    }
    assert_true(isinf(sequential_boundary(3, 0.001)));
}

static void the_interval_ends_where_t_reaches_the_boundary(void **state) {
    (void)state;
    const double base[] = {10, 14, 9, 21, 13, 11}, head[] = {12, 15, 13, 24, 14, 15};
    struct moments moments = moments_of(base, head, 6);
    struct estimate estimate = ratio_estimate(&moments, 2, 3);
    assert_float_equal(estimate.change, 93.0 / 78 - 1, 1e-7);
    const double ends[] = {estimate.low, estimate.high}, wanted[] = {2, -3};
    for (size_t end = 0; end < 2; end++) {
        double sum = 0, squares = 0;
        for (size_t i = 0; i < 6; i++) {
            double difference = head[i] - (1 + ends[end]) * base[i];
            sum += difference;
            squares += difference * difference;
        }
        assert_float_equal(sum / 6 / sqrt((squares - sum * sum / 6) / 30), wanted[end], 1e-5);
    }
}

static void blocking_takes_one_cycle_and_clearing_two(void **state) {
    (void)state;
    struct finding early = find(ROUNDS(7, 100), ROUNDS(7, 300));
    assert_int_equal(early.verdict, VERDICT_INCONCLUSIVE);
    assert_true(early.estimate.change == 2 && isinf(early.estimate.low));
    assert_int_equal(find(ROUNDS(8, 100), ROUNDS(8, 300)).verdict, VERDICT_REGRESSED);
    assert_false(find(ROUNDS(8, 100), ROUNDS(8, 100)).is_settled);
    assert_true(find(ROUNDS(16, 100), ROUNDS(16, 100)).is_settled);
    assert_false(find(ROUNDS(0, 100), ROUNDS(16, 100)).estimate.known);
}

static void the_machines_speed_cancels(void **state) {
    (void)state;
    struct finding found = find(ROUNDS(16, 100, 200, 140), ROUNDS(16, 105, 210, 147));
    assert_int_equal(found.verdict, VERDICT_REGRESSED);
    assert_float_equal(found.estimate.low, 0.05, 1e-6);
}

static void slow_processes_count_by_their_cost(void **state) {
    (void)state;
    assert_false(find(ROUNDS(16, 100), ROUNDS(16, 100, 100, 100, 500)).is_settled);
    struct finding found = find(ROUNDS(96, 100), ROUNDS(96, 100, 100, 100, 500));
    assert_int_equal(found.verdict, VERDICT_REGRESSED);
    assert_float_equal(found.estimate.change, 1, 1e-6);
}

static void one_stall_only_delays_a_verdict(void **state) {
    (void)state;
    struct rounds head = ROUNDS(40, 100, 101, 99);
    head.averages[3] = 1e5;
    assert_int_equal(find(ROUNDS(32, 100), head).verdict, VERDICT_INCONCLUSIVE);
    assert_int_equal(find(ROUNDS(40, 100), head).verdict, VERDICT_UNCHANGED);
}

static void part_of_a_cycle_has_no_say(void **state) {
    (void)state;
    for (size_t count = 1; count < 400; count++) {
        struct rounds head = ROUNDS(count, 105, 105, 105, 105, 105, 105, 105, 80);
        assert_int_not_equal(find(ROUNDS(count, 100), head).verdict, VERDICT_REGRESSED);
    }
}

static void a_likely_speed_up_is_followed_up(void **state) {
    (void)state;
    struct finding early = find(ROUNDS(16, 100), ROUNDS(16, 90, 100));
    assert_int_equal(early.verdict, VERDICT_UNCHANGED);
    assert_false(early.is_settled);
    assert_int_equal(find(ROUNDS(64, 100), ROUNDS(64, 90, 100)).verdict, VERDICT_IMPROVED);
}

static void a_rate_is_worse_when_it_falls(void **state) {
    (void)state;
    struct pairing pairing = pairing_of(ROUNDS(16, 100, 102), ROUNDS(16, 90, 91, 92));
    pairing.higher_is_better = true;
    assert_int_equal(judge_rounds(&pairing).verdict, VERDICT_REGRESSED);
}

static void a_rise_from_zero_is_infinite(void **state) {
    (void)state;
    assert_int_equal(find(ROUNDS(16, 0), ROUNDS(16, 0)).verdict, VERDICT_UNCHANGED);
    assert_int_equal(find(ROUNDS(16, 0), ROUNDS(16, 5, 6)).verdict, VERDICT_REGRESSED);
    assert_int_equal(find(ROUNDS(16, 0), ROUNDS(16, 0, 0, 0, 0, 1)).verdict, VERDICT_INCONCLUSIVE);
}

static void moved_code_widens_the_interval(void **state) {
    (void)state;
    struct pairing pairing = pairing_of(ROUNDS(64, 100), ROUNDS(64, 103));
    assert_int_equal(judge_rounds(&pairing).verdict, VERDICT_REGRESSED);
    pairing.placement = PLACEMENT_VARIED;
    assert_int_equal(judge_rounds(&pairing).verdict, VERDICT_REGRESSED);
    pairing.placement = PLACEMENT_FIXED;
    struct finding found = judge_rounds(&pairing);
    assert_true(found.verdict == VERDICT_INCONCLUSIVE && found.may_be_placement &&
                found.is_settled);
    pairing.head = ROUNDS(64, 106);
    assert_int_equal(judge_rounds(&pairing).verdict, VERDICT_REGRESSED);

    for (pairing.placement = PLACEMENT_ALONE; pairing.placement <= PLACEMENT_OPAQUE;
         pairing.placement++) {
        pairing.head = ROUNDS(64, 104);
        found = judge_rounds(&pairing);
        assert_true(found.may_be_placement && !found.needs_look && found.is_settled);
        pairing.head = ROUNDS(64, 160);
        found = judge_rounds(&pairing);
        assert_true(found.may_be_placement && found.is_settled);
        assert_int_equal(found.needs_look, pairing.placement == PLACEMENT_OPAQUE);
        pairing.head = ROUNDS(64, 170);
        assert_int_equal(judge_rounds(&pairing).verdict, VERDICT_REGRESSED);
    }

    pairing = pairing_of(ROUNDS(2000, 100), ROUNDS(2000, 100, 100, 100, 112));
    assert_int_equal(judge_rounds(&pairing).verdict, VERDICT_REGRESSED);
    pairing.placement = PLACEMENT_VARIED;
    assert_true(judge_rounds(&pairing).may_be_placement);
}

/* Warm calls take 100 and cold ones 400. Each side is mostly cold in every other round. */
struct unsteady {
    struct pairing usual;
    struct extremes base, head;
};

static struct unsteady unsteady(size_t cold_rounds, double best, double cold) {
    return (struct unsteady){pairing_of(ROUNDS(16, 120, 280), ROUNDS(16, 280, 120)),
                             {ROUNDS(16, 100), ROUNDS(cold_rounds, 400)},
                             {ROUNDS(16, best), ROUNDS(cold_rounds, cold)}};
}

static struct blend blend_of(const struct unsteady *rounds) {
    return judge_blend(&rounds->usual, &rounds->base, &rounds->head);
}

static struct finding find_blended(struct unsteady rounds) {
    struct blend blend = blend_of(&rounds);
    double rooms[2][16];
    assert_true(blend.stands && blend.count == 16);
    return find(blend_rounds(&blend, &rounds.base, rooms[0]),
                blend_rounds(&blend, &rounds.head, rooms[1]));
}

static void cold_rounds_are_wanted_where_long_turns_are_noisy(void **state) {
    (void)state;
    struct unsteady rounds = unsteady(0, 100, 400);
    assert_true(blend_of(&rounds).wants_cold_rounds && !blend_of(&rounds).stands);
    rounds.usual.head = ROUNDS(16, 121, 279);
    assert_false(blend_of(&rounds).wants_cold_rounds);

    rounds = unsteady(16, 100, 400);
    assert_false(blend_of(&rounds).wants_cold_rounds);
    rounds.usual = pairing_of(ROUNDS(24, 120, 280), ROUNDS(24, 280, 120));
    assert_true(blend_of(&rounds).wants_cold_rounds);
    rounds.usual.head = ROUNDS(24, 130, 270);
    rounds.head.cold = ROUNDS(16, 200, 600);
    assert_false(blend_of(&rounds).wants_cold_rounds || blend_of(&rounds).stands);
}

/* A third of the calls are cold, and they take two thirds of the time. */
static void a_blend_weighs_each_extreme_by_its_share_of_the_time(void **state) {
    (void)state;
    assert_int_equal(find_blended(unsteady(16, 100, 400)).verdict, VERDICT_UNCHANGED);
    assert_int_equal(find_blended(unsteady(16, 95, 380)).verdict, VERDICT_IMPROVED);
    const struct {
        double best, cold, change;
    } slower[] = {{103, 412, 0.03}, {115, 400, 0.053}, {100, 424, 0.04}};
    for (size_t i = 0; i < COUNT_OF(slower); i++) {
        struct finding found = find_blended(unsteady(16, slower[i].best, slower[i].cold));
        assert_int_equal(found.verdict, VERDICT_REGRESSED);
        assert_true(fabs(found.estimate.change - slower[i].change) < 0.003);
    }
}

static void what_is_slower_warm_and_cold_blocks_by_the_steadier_of_them(void **state) {
    (void)state;
    struct unsteady rounds = unsteady(16, 103, 0);
    rounds.head.cold = ROUNDS(16, 386, 426);
    struct finding found = find_blended(rounds);
    assert_true(found.verdict == VERDICT_REGRESSED && fabs(found.estimate.change - 0.03) < 0.002);
    rounds.head.cold = ROUNDS(16, 382, 422);
    assert_true(blend_of(&rounds).cold_share > 0);

    rounds.head.cold = ROUNDS(16, 386, 426);
    rounds.head.best = ROUNDS(16, 100, 105);
    rounds.usual.head = ROUNDS(16, 123, 283, 121, 287);
    assert_int_equal(judge_rounds(&rounds.usual).verdict, VERDICT_UNCHANGED);
    assert_int_equal(find_blended(rounds).verdict, VERDICT_INCONCLUSIVE);

    rounds = unsteady(16, 0, 412);
    rounds.head.best = ROUNDS(16, 75, 140);
    found = find_blended(rounds);
    assert_true(found.verdict == VERDICT_REGRESSED && fabs(found.estimate.change - 0.03) < 0.002);
    rounds.head.best = ROUNDS(16, 70, 135);
    assert_true(blend_of(&rounds).cold_share < 1);
}

static void a_blend_does_not_stand_against_other_evidence(void **state) {
    (void)state;
    /* 1.7% as a blend, but 5% if it is a slow call now and then. */
    struct unsteady rounds = unsteady(16, 100, 410);
    assert_false(blend_of(&rounds).stands);

    rounds = unsteady(16, 100, 400);
    rounds.usual.head = ROUNDS(16, 320, 130);
    assert_false(blend_of(&rounds).stands);
    rounds.usual.head = ROUNDS(16, 133, 285, 121, 297);
    assert_false(blend_of(&rounds).stands);
    rounds = unsteady(16, 150, 600);
    rounds.usual.head = ROUNDS(16, 140, 260);
    assert_false(blend_of(&rounds).stands);
}

static void untouched_code_is_cleared_early_unless_it_looks_slower(void **state) {
    (void)state;
    struct pairing pairing = pairing_of(ROUNDS(8, 100), ROUNDS(8, 80, 122));
    assert_false(judge_rounds(&pairing).is_settled);
    pairing.placement = PLACEMENT_UNTOUCHED;
    struct finding found = judge_rounds(&pairing);
    assert_true(found.verdict == VERDICT_UNCHANGED && found.is_settled);
    pairing.head = ROUNDS(7, 100);
    assert_false(judge_rounds(&pairing).is_settled);
    pairing.head = ROUNDS(8, 101, 105);
    assert_false(judge_rounds(&pairing).is_settled);
    pairing.base = ROUNDS(200, 100);
    pairing.head = ROUNDS(16, 101, 105);
    assert_false(judge_rounds(&pairing).is_settled);
    pairing.head = ROUNDS(200, 101, 105);
    assert_int_equal(judge_rounds(&pairing).verdict, VERDICT_REGRESSED);
}

static struct run run_of(char id, char partner, double time, const char *input) {
    struct run run = {.id = {{id}}, .partner = {{partner}}, .block_rate = 0.01};
    struct measurement *result =
        measurements_add(&arena, &run.measurements, "s/a", METRIC_TIME, UNIT_NS);
    assert_true(measurement_add_sample(&arena, result, time, &err));
    result->rounds = ROUNDS(16, time);
    result->input = input;
    return run;
}

static struct row only_row(struct run base, struct run head) {
    struct policy policy;
    struct comparison comparison = {0};
    assert_true(policy_read(&arena, NULL, &policy, &err));
    assert_true(judge_runs(&arena, &policy, NULL, &base, &head, &comparison, &err));
    assert_int_equal(comparison.row_count, 1);
    return comparison.rows[0];
}

static void only_partners_are_judged_by_their_rounds(void **state) {
    (void)state;
    struct run base = run_of('a', 'b', 100, NULL);
    assert_int_equal(only_row(base, run_of('b', 'a', 500, NULL)).verdict, VERDICT_REGRESSED);
    struct row strangers = only_row(base, run_of('c', 'd', 500, NULL));
    assert_true(row_awaits_past(&strangers));
}

static void the_row_of_cleared_untouched_code_is_unchanged(void **state) {
    (void)state;
    struct run base = run_of('a', 'b', 100, NULL), head = run_of('b', 'a', 100, NULL);
    head.measurements.items->rounds = ROUNDS(16, 80, 122);
    assert_int_equal(only_row(base, head).verdict, VERDICT_INCONCLUSIVE);
    head.measurements.items->placement = PLACEMENT_UNTOUCHED;
    assert_int_equal(only_row(base, head).verdict, VERDICT_UNCHANGED);

    /* Noise that lifts the estimate over 10% asks for no look, but a steady slowdown does. */
    head.measurements.items->rounds = ROUNDS(16, 85, 140);
    assert_false(row_needs_look((struct row[]){only_row(base, head)}));
    head.measurements.items->rounds = ROUNDS(5, 150);
    assert_true(row_needs_look((struct row[]){only_row(base, head)}));
    head.measurements.items->rounds = ROUNDS(16, 149, 151);
    assert_int_equal(only_row(base, head).verdict, VERDICT_REGRESSED);
}

static void a_fingerprint_on_one_side_hides_nothing(void **state) {
    (void)state;
    const char *const agreeing[][2] = {{NULL, "x"}, {"x", NULL}, {"x", "x+y"}, {"x+y", "y"}};
    for (size_t i = 0; i < COUNT_OF(agreeing); i++)
        assert_int_equal(
            only_row(run_of('a', 'b', 100, agreeing[i][0]), run_of('b', 'a', 500, agreeing[i][1]))
                .verdict,
            VERDICT_REGRESSED);
    assert_int_equal(only_row(run_of('a', 'b', 100, "x+y"), run_of('b', 'a', 500, "x+z")).verdict,
                     VERDICT_INCOMPARABLE);
}

static void a_failure_counts_against_the_head_alone(void **state) {
    (void)state;
    struct run sound = run_of('a', 'b', 100, NULL), broken = run_of('b', 'a', 100, NULL);
    broken.measurements.items->failure = "it crashed";
    assert_int_equal(only_row(sound, broken).verdict, VERDICT_FAILED);
    struct row mended = only_row(broken, sound);
    assert_int_equal(mended.verdict, VERDICT_INCOMPARABLE);
    assert_non_null(strstr(mended.note, "at the base, it crashed"));
}

static struct run not_run(char id, char partner, const char *reason) {
    struct run run = run_of(id, partner, 0, NULL);
    *run.measurements.items = (struct measurement){.name = "s/a",
                                                   .metric = METRIC_TIME,
                                                   .unit = UNIT_NS,
                                                   .failure = reason,
                                                   .was_skipped = true};
    return run;
}

static void a_skip_needs_a_look_unless_the_base_skips_too(void **state) {
    (void)state;
    struct run base = run_of('a', 'b', 100, NULL), head = run_of('b', 'a', 100, NULL);
    const char *no_gpu = "no GPU", *no_time = NEVER_REACHED "gate.budget ran out";
    assert_int_equal(only_row(base, not_run('b', 'a', no_gpu)).doubt, DOUBT_SKIPPED);
    assert_int_equal(only_row(base, not_run('b', 'a', no_time)).doubt, DOUBT_UNREACHED);
    assert_int_equal(only_row(not_run('a', 'b', no_time), not_run('b', 'a', no_time)).doubt,
                     DOUBT_UNREACHED);
    assert_int_equal(only_row(not_run('a', 'b', no_time), (struct run){0}).doubt, DOUBT_REMOVED);
    assert_int_equal(only_row(not_run('a', 'b', no_gpu), not_run('b', 'a', no_gpu)).doubt,
                     DOUBT_NONE);
    assert_int_equal(only_row(not_run('a', 'b', no_gpu), head).doubt, DOUBT_NONE);
    assert_int_equal(only_row((struct run){0}, not_run('b', 'a', no_time)).verdict, VERDICT_ADDED);
}

static void a_large_estimate_needs_a_look_however_few_the_rounds(void **state) {
    (void)state;
    struct run base = run_of('a', 'b', 100, NULL), head = run_of('b', 'a', 100, NULL);
    head.measurements.items->rounds = ROUNDS(1, 110);
    assert_int_equal(only_row(base, head).doubt, DOUBT_SLOW);
    head.measurements.items->rounds = ROUNDS(5, 109);
    assert_int_equal(only_row(base, head).doubt, DOUBT_NONE);

    struct limit loose = {.gates = true, .threshold = 0.2, .ceiling = 0.2};
    assert_false(judge_suspects(&loose, exact_estimate(100, 139), false));
    assert_true(judge_suspects(&loose, exact_estimate(100, 140), false));
    assert_true(judge_suspects(&loose, exact_estimate(100, 60), true));
    loose.ceiling = 1.4; /* twice as slow is accepted */
    assert_false(judge_suspects(&loose, exact_estimate(100, 279), false));
    assert_true(judge_suspects(&loose, exact_estimate(100, 280), false));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_follow_the_interval_and_the_direction),
        cmocka_unit_test(the_boundary_is_where_the_bayes_factor_reaches_its_level),
        cmocka_unit_test(the_interval_ends_where_t_reaches_the_boundary),
        cmocka_unit_test(blocking_takes_one_cycle_and_clearing_two),
        cmocka_unit_test(the_machines_speed_cancels),
        cmocka_unit_test(slow_processes_count_by_their_cost),
        cmocka_unit_test(one_stall_only_delays_a_verdict),
        cmocka_unit_test(part_of_a_cycle_has_no_say),
        cmocka_unit_test(a_likely_speed_up_is_followed_up),
        cmocka_unit_test(a_rate_is_worse_when_it_falls),
        cmocka_unit_test(a_rise_from_zero_is_infinite),
        cmocka_unit_test(moved_code_widens_the_interval),
        cmocka_unit_test(untouched_code_is_cleared_early_unless_it_looks_slower),
        cmocka_unit_test(cold_rounds_are_wanted_where_long_turns_are_noisy),
        cmocka_unit_test(a_blend_weighs_each_extreme_by_its_share_of_the_time),
        cmocka_unit_test(what_is_slower_warm_and_cold_blocks_by_the_steadier_of_them),
        cmocka_unit_test(a_blend_does_not_stand_against_other_evidence),
        cmocka_unit_test(only_partners_are_judged_by_their_rounds),
        cmocka_unit_test(the_row_of_cleared_untouched_code_is_unchanged),
        cmocka_unit_test(a_fingerprint_on_one_side_hides_nothing),
        cmocka_unit_test(a_failure_counts_against_the_head_alone),
        cmocka_unit_test(a_skip_needs_a_look_unless_the_base_skips_too),
        cmocka_unit_test(a_large_estimate_needs_a_look_however_few_the_rounds),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
