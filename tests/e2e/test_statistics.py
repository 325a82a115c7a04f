"""The error rates of the real scheduler and gate, in seeded simulations without a clock."""

import subprocess
from collections import namedtuple

import numpy
import pytest
from scipy.stats import binom, binomtest

from support import BUILD

pytestmark = pytest.mark.slow

NOISES = {"normal": 0, "heavy tails": 1, "drift": 2, "process offsets": 3}
THRESHOLD = 0.02
Row = namedtuple("Row", "verdict low high rounds")


def drive(program, *arguments):
    return subprocess.run([BUILD / "tests" / program, *map(str, arguments)], check=True,
                          capture_output=True, text=True).stdout.splitlines()


def simulate(noise, slowdown, benchmarks, comparisons, scale=0.02, slow_share=0, most_rounds=0):
    """Gives the outcomes, and the rows of all the comparisons."""
    lines = [line.split(",") for line in drive(
        "simulate", NOISES[noise], scale, slowdown, slow_share, benchmarks, most_rounds,
        comparisons, 20260131)]
    rows = [Row(verdict, *map(float, numbers))
            for line in lines for verdict, *numbers in map(str.split, line[1:])]
    assert len(rows) == benchmarks * comparisons
    return [line[0] for line in lines], rows


def share(rows, verdict):
    return sum(row.verdict == verdict for row in rows) / len(rows)


@pytest.mark.parametrize("noise", ["heavy tails", "drift", "process offsets"])
@pytest.mark.parametrize("benchmarks, comparisons", [(1, 2000), (50, 200), (1000, 10)])
def test_unchanged_code_passes(noise, benchmarks, comparisons):
    outcomes, _ = simulate(noise, 0, benchmarks, comparisons)
    assert outcomes.count("regression") <= comparisons / 100
    assert outcomes.count("inconclusive") <= comparisons / 20


@pytest.mark.parametrize("noise", ["heavy tails", "drift", "process offsets"])
@pytest.mark.parametrize("benchmarks, comparisons", [(1, 3000), (50, 200), (1000, 10)])
def test_the_bound_holds_with_every_benchmark_exactly_at_the_threshold(
        noise, benchmarks, comparisons):
    """The worst case that the bound covers. Without its correction, most of these would block."""
    outcomes, _ = simulate(noise, THRESHOLD, benchmarks, comparisons, most_rounds=60)
    assert outcomes.count("regression") <= binom.ppf(0.99, comparisons, 0.01)


@pytest.mark.parametrize("noise", NOISES)
def test_five_percent_is_caught(noise):
    _, rows = simulate(noise, 0.05, 50, 10)
    assert share(rows, "regressed") >= 0.99


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("change", [-0.1, 0, 0.015, 0.03, 0.2])
def test_intervals_cover_the_truth_and_agree_with_the_verdict(noise, change):
    _, rows = simulate(noise, change, 10, 60, most_rounds=150)
    assert sum(row.low <= change <= row.high for row in rows) >= 0.95 * len(rows)
    for row in rows:
        assert row.verdict == ("regressed" if row.low > THRESHOLD else
                               "improved" if row.high < -THRESHOLD else
                               "unchanged" if row.high <= THRESHOLD else "inconclusive")


def test_time_goes_where_the_doubt_is():
    rounds = {change: numpy.median([row.rounds for row in simulate("normal", change, 10, 10)[1]])
              for change in [-0.2, 0.03, 0.2]}
    assert rounds[-0.2] < rounds[0.2] < 20 < rounds[0.03]


def test_too_few_rounds_are_inconclusive_not_unchanged():
    outcomes, rows = simulate("normal", 0, 5, 20, most_rounds=6)
    assert set(outcomes) == {"inconclusive"} and share(rows, "inconclusive") == 1


def test_one_slow_call_in_ten_blocks_by_its_average_cost():
    _, rows = simulate("normal", 0, 10, 50, scale=0.005, slow_share=0.1)
    assert share(rows, "regressed") >= 0.97


def test_slow_calls_that_cost_less_than_the_threshold_pass():
    _, rows = simulate("normal", 0, 10, 50, scale=0.005, slow_share=0.003)
    assert share(rows, "unchanged") == 1


@pytest.mark.parametrize("error_rate", [0.02, 0.001, 1e-5])
def test_the_exact_chance_of_ever_crossing_is_within_the_error_rate(error_rate):
    ranks = [int(line) for line in drive("sequential_ranks", error_rate, 2000)]
    chances, crossed = numpy.array([1.0]), 0
    for rank in ranks:
        chances = numpy.convolve(chances, [0.5, 0.5])
        crossed += chances[rank:].sum()
        chances[rank:] = 0
    assert error_rate / 4 < crossed <= error_rate
    # The freedom to stop at any time costs something against SciPy's one-look sign test.
    for count in [30, 300, 2000]:
        p_value = binomtest(ranks[count - 1], count, alternative="greater").pvalue
        assert error_rate / 300 < p_value < error_rate
