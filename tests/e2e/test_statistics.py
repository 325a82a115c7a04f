"""The judge's error rates, on seeded models of a noisy machine."""

import numpy
import pytest
from scipy.stats import binom

from replay import CYCLE, FIXED, INNOCENT, UNTOUCHED, VARIED, Pool, count, replay, share

pytestmark = pytest.mark.slow

THRESHOLD = 0.02
ROUNDS = 4000 * CYCLE
SCALE = 0.025  # of one side; the difference of two is 3.5%, as in rounds that take turns
UNEVEN = [1.05] * 7 + [0.8]


def luck(noise, chance):
    """The logarithm of each process's time."""
    normal = chance.normal(0, SCALE, ROUNDS)
    return {"normal": normal,
            "heavy tails": SCALE * chance.standard_t(3, ROUNDS) / 2,
            "stalls": normal + numpy.log(5) * (chance.random(ROUNDS) < 0.003),
            "frequent stalls": normal + numpy.log(5) * (chance.random(ROUNDS) < 0.025),
            "unlucky processes": normal + 0.15 * (chance.random(ROUNDS) < 0.2)}[noise]


NOISES = ["normal", "heavy tails", "stalls", "unlucky processes"]


def pool(noise="normal", factors=(1,), placement=INNOCENT, **more):
    """The head takes each of `factors` times as long in turn. Both sides have the same luck in
    another order, so that the true change is exact, and they share the machine's changing speed."""
    chance = numpy.random.default_rng(1)
    speed = numpy.repeat(chance.uniform(1, 2, ROUNDS // CYCLE), CYCLE)
    own = numpy.exp(luck(noise, chance))
    base, head = speed * own, speed * chance.permutation(own)
    return Pool(base, head * base.mean() / head.mean() * numpy.resize(factors, ROUNDS), placement,
                **more)


def around(mean, spread, seed):
    """Rounds with exactly that mean, which may be 0 or less."""
    noise = numpy.random.default_rng(seed).normal(0, spread, ROUNDS)
    return mean + noise - noise.mean()


def covers(comparisons, change):
    """Whether both kinds of interval hold the truth 95 times in 100."""
    rows = [row for rows in comparisons for row in rows]
    return min(numpy.mean([row.low <= change <= row.high for row in rows]),
               numpy.mean([row.plain_low <= change <= row.plain_high for row in rows])) >= 0.95


def within_the_bound(comparisons):
    return count(comparisons, "regressed") <= binom.ppf(0.99, len(comparisons), 0.01)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("benchmarks, comparisons", [(1, 2000), (50, 100)])
def test_unchanged_code_passes(noise, benchmarks, comparisons):
    found = replay([pool(noise)] * benchmarks, comparisons)
    assert count(found, "regressed") == 0
    assert count(found, "inconclusive") <= comparisons / 20


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("benchmarks, comparisons", [(1, 2000), (20, 200)])
def test_the_bound_holds_with_every_benchmark_exactly_at_the_threshold(
        noise, benchmarks, comparisons):
    """The worst case that the bound covers."""
    assert within_the_bound(replay([pool(noise, [1 + THRESHOLD])] * benchmarks, comparisons, 200))


def test_stalls_as_frequent_as_winsorising_reaches_do_not_block():
    assert within_the_bound(replay([pool("frequent stalls", [1 + THRESHOLD])], 100))


@pytest.mark.parametrize("placement", [INNOCENT, VARIED, FIXED])
@pytest.mark.parametrize("noise", ["normal", "heavy tails"])
def test_layouts_that_disagree_are_judged_by_their_average(noise, placement):
    assert within_the_bound(replay([pool(noise, UNEVEN, placement)], 300))
    slower = pool(noise, numpy.multiply(UNEVEN, 1.08), placement)
    assert share(replay([slower], 100), "regressed") == 1


@pytest.mark.parametrize("noise", NOISES)
def test_five_percent_is_caught(noise):
    assert share(replay([pool(noise, [1.05])] * 10, 30), "regressed") >= 0.99


@pytest.mark.parametrize("noise", NOISES)
def test_three_percent_is_seldom_cleared(noise):
    """Under much noise, the rounds may run out before they tell it from 2%."""
    found = replay([pool(noise, [1.03])] * 10, 20)
    assert share(found, "unchanged") <= 0.025
    assert noise == "unlucky processes" or share(found, "regressed") >= 0.95


@pytest.mark.parametrize("noise", NOISES)
def test_a_five_percent_speed_up_is_called_improved(noise):
    assert share(replay([pool(noise, [0.95])] * 10, 30), "improved") >= 0.85


def test_a_quarter_of_the_processes_five_times_slower_blocks():
    factors = numpy.where(numpy.random.default_rng(2).random(ROUNDS) < 0.25, 5, 1)
    assert share(replay([pool("normal", factors)] * 10, 50), "regressed") >= 0.97


def test_moved_code_is_excused_only_as_far_as_placement_reaches():
    def verdicts(change, placement):
        found = replay([pool("normal", [1 + change], placement)], 100)
        return {verdict: share(found, verdict) for verdict in ["regressed", "inconclusive"]}

    assert verdicts(0.04, FIXED) == {"regressed": 0, "inconclusive": 1}
    assert verdicts(0.07, FIXED)["regressed"] == 1
    assert verdicts(0.04, VARIED)["regressed"] >= 0.98  # all the layouts agree


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("change", [-0.1, 0, 0.015, 0.03, 0.2])
def test_intervals_cover_the_truth(noise, change):
    assert covers(replay([pool(noise, [1 + change])] * 10, 60, 160), change)


def test_time_goes_where_the_doubt_is():
    def rounds(change):
        return numpy.median([rows[0].rounds for rows in replay([pool(factors=[1 + change])], 99)])

    assert rounds(0.2) <= 16 <= rounds(0) <= 32 < rounds(0.03)


def test_a_rate_has_the_error_rates_of_a_time():
    def found(change, comparisons, most_rounds=2000):
        return replay([pool(factors=[1 + change], higher_is_better=True)], comparisons, most_rounds)

    at_the_threshold = found(-THRESHOLD, 1000, 200)
    assert within_the_bound(at_the_threshold) and covers(at_the_threshold, -THRESHOLD)
    assert share(found(-0.05, 300), "regressed") >= 0.99
    assert share(found(0.05, 300), "improved") >= 0.85


def test_an_acceptance_moves_the_bound_by_its_amount():
    def found(factor, comparisons, most_rounds=2000):
        return replay([pool(factors=[factor], accepted=0.1)], comparisons, most_rounds)

    assert within_the_bound(found(1.1 * (1 + THRESHOLD), 1000, 200))
    assert share(found(1.1, 300), "accepted") >= 0.99
    assert share(found(1.1 * 1.05, 300), "regressed") >= 0.99
    assert share(found(1, 300), "unchanged") >= 0.99


@pytest.mark.parametrize("change, accepted, verdicts", [
    (-0.023, 0, {"unchanged", "improved"}), (0.025, 0.1, {"unchanged", "accepted"})])
def test_a_doubt_that_cannot_block_gets_200_rounds_at_most(change, accepted, verdicts):
    rows = [row for row, in replay([pool(factors=[1 + change], accepted=accepted)], 300)]
    assert {row.verdict for row in rows} == verdicts
    assert max(row.rounds for row in rows) == 200


@pytest.mark.parametrize("placement", [INNOCENT, UNTOUCHED])
@pytest.mark.parametrize("rounds", [0, 1, CYCLE - 1])
def test_part_of_a_cycle_decides_nothing(rounds, placement):
    found = replay([pool(placement=placement), pool(factors=[1.05], placement=placement)], 100,
                   rounds)
    assert {(row.verdict, row.plain_verdict, row.rounds) for rows in found for row in rows} == {
        ("inconclusive", "inconclusive", rounds)}


def test_rounds_after_the_last_whole_cycle_favour_no_layout():
    found = replay([pool(factors=[1.1] * 4 + [0.94] * 4)], 1000, 10 * CYCLE + 4)
    assert within_the_bound(found) and covers(found, THRESHOLD)


def test_moved_code_does_not_excuse_a_gross_slowdown():
    found = replay([pool(factors=[1.5], placement=VARIED)], 300, CYCLE)
    assert share(found, "regressed") >= 0.99


@pytest.mark.parametrize("noise", NOISES)
def test_untouched_code_is_cleared_early_and_can_still_block(noise):
    same = replay([pool(noise, placement=UNTOUCHED)], 1000)
    assert count(same, "regressed") == count(same, "inconclusive") == 0
    assert numpy.median([row.rounds for row, in same]) == CYCLE
    assert within_the_bound(replay([pool(noise, [1 + THRESHOLD], UNTOUCHED)], 1000, 200))
    assert share(replay([pool(noise, [1.2], UNTOUCHED)], 300), "regressed") >= 0.95


@pytest.mark.parametrize("base, head, verdict", [
    (100, 102, "unchanged"), (100, 102.01, "regressed"), (100, 97, "improved"),
    (0, 0, "unchanged"), (0, 1, "regressed"), (0, -1, "improved")])
def test_values_that_never_vary_are_never_misjudged(base, head, verdict):
    assert share(replay([Pool(*numpy.full((2, CYCLE), [[base], [head]]))], 1), verdict) == 1


def test_noise_on_a_base_of_zero_keeps_the_bound():
    def found(mean, comparisons, placement=INNOCENT):
        return replay([Pool(numpy.zeros(ROUNDS), around(mean, 1, 3), placement)], comparisons, 200)

    assert within_the_bound(found(0, 1000))
    assert share(found(1, 300), "regressed") >= 0.99
    assert share(found(1, 300, VARIED), "regressed") >= 0.99
    assert share(found(-1, 300), "improved") >= 0.99


def test_a_negative_base_has_the_error_rates_of_a_positive_one():
    def found(change, comparisons, most_rounds=2000):
        rounds = Pool(around(-1, SCALE, 3), around(-1 + change, SCALE, 4))
        return replay([rounds], comparisons, most_rounds)

    at_the_threshold = found(THRESHOLD, 1000, 200)
    assert within_the_bound(at_the_threshold) and covers(at_the_threshold, THRESHOLD)
    assert share(found(0.05, 300), "regressed") >= 0.99


def test_a_base_that_noise_could_make_zero_keeps_the_bound():
    base = around(1, 3, 3)
    found = replay([Pool(base, around(1 + THRESHOLD, 3, 4))], 1000, 200)
    assert within_the_bound(found) and covers(found, THRESHOLD)
    same = replay([Pool(base, base)], 300)
    assert share(same, "unchanged") == 1
