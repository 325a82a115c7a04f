"""The detector of change points, through its driver."""

import numpy as np
import pytest

import series
from series import find_shifts, steps_of


def noisy(levels, spread=0.005):
    return np.array(levels) * np.exp(np.random.default_rng(7).normal(0, spread, len(levels)))


@pytest.mark.parametrize("levels, steps", [
    ([100] * 40 + [300] + [100] * 40, []),
    ([100] * 40 + [300, 300] + [100] * 40, []),
    ([100] * 40 + [300], []),
    ([300] + [100] * 40, []),
    ([100] * 40 + [150] * 2, [40]),
    ([100] * 3 + [150] * 3, [3]),
    ([100] * 30 + [200] * 30 + [220] * 30, [30, 60]),
    ([100] * 500 + [130] * 5 + [100] * 500, [500, 505]),
    ([100] * 50 + [101] * 50, []),
    ([100] * 10 + [400] + [100] * 9 + [110] * 20, [20]),
])
def test_steps(levels, steps):
    for shifts in find_shifts([levels, noisy(levels)]):
        assert [shift["first"] for shift in shifts] == steps


def test_zeros_negatives_extremes_and_next_to_nothing():
    found = find_shifts([[0] * 5 + [3] * 5, [-2] * 5 + [2] * 5, [1e-300] * 5 + [1e300] * 5,
                         [0] * 50, [], [1], [1, 2, 3]])
    assert list(map(steps_of, found)) == [[5], [5], [5], [], [], [], []]
    (extremes,) = find_shifts([[1.7e308, -1.7e308] * 50])
    assert extremes == []


def test_drift_is_drift():
    (shifts,) = find_shifts([noisy([100] * 80 + list(np.linspace(100, 115, 100)) + [115] * 80)])
    (drift,) = shifts
    assert drift["gradual"] and abs(drift["first"] - 80) < 20 and abs(drift["last"] - 180) < 20
    assert drift["after"] / drift["before"] == pytest.approx(1.15, abs=0.01)


def test_a_step_amid_drift_keeps_its_own_size():
    levels = np.linspace(100, 115, 200) * np.repeat([1, 1.1], 100)
    (step,) = [shift for shift in find_shifts([noisy(levels)])[0] if not shift["gradual"]]
    assert step["first"] == 100
    assert step["after"] / step["before"] == pytest.approx(1.1, abs=0.02)


def rates(noises):
    """Of 120 each: flat series with an alarm, and steps found."""
    flat, stepped = (series.draw(kind, noises, 120, 3) for kind in (series.flat, series.one_step))
    alarms = sum(map(bool, find_shifts([values for values, _ in flat])))
    answers = map(steps_of, find_shifts([values for values, _ in stepped]))
    return alarms, series.score(stepped, answers)[0]


def test_error_rates_on_synthetic_noise():
    alarms, found = rates(series.synthetic_noises(np.random.default_rng(0)))
    assert alarms <= 2 and found >= 110


def test_a_wandering_level_is_no_step_but_a_sudden_one_in_it_is():
    noises = [np.exp(np.random.default_rng(0).standard_t(3, 2000) * 0.002)]
    calm, stepped = (series.draw(kind, noises, 60, 3)
                     for kind in (series.wandering, series.wandering_step))
    scores = [series.score(cases, map(steps_of, find_shifts([values for values, _ in cases])))
              for cases in (calm, stepped)]
    assert scores[0][1] <= 3 and scores[1][0] >= 35


def test_error_rates_on_real_noise(shared):
    histories = series.read_histories(shared / "series")
    alarms, found = rates([series.noise_of(values) for values in histories.values()])
    assert alarms <= 2 and found >= 110
