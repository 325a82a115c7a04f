"""Series with known change points, for the tests and the benchmark of the detector."""

import json
import subprocess

import numpy as np

from support import BUILD

LENGTH = 150
STEP = 1.05
MARGIN = 10  # no step is placed nearer to an end, or to another step


def find_shifts(many):
    """wick's steps and drifts of at least 2% in each series."""
    text = "".join(f"{len(values)} {' '.join(map(str, values))}\n" for values in many)
    output = subprocess.run([BUILD / "tests/find_changes"], input=text, capture_output=True,
                            text=True, check=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def steps_of(shifts):
    return [shift["first"] for shift in shifts if not shift["gradual"]]


def synthetic_noises(random):
    """Factors around 1: normal, heavy-tailed, spiky, two-humped and rounded."""
    size = 2000
    normal = random.standard_normal(size)
    logs = [normal * spread for spread in (0.003, 0.01, 0.02, 0.03)]
    logs += [random.standard_t(3, size) * spread for spread in (0.005, 0.015)]
    logs += [normal * 0.01 + (random.random(size) < share) * random.exponential(0.4, size)
             for share in (0.02, 0.1)]
    logs += [normal * 0.01 + (random.random(size) < 0.3) * 0.25, np.round(normal * 0.6) * 0.025]
    return [np.exp(noise) for noise in logs]


def read_histories(folder):
    return {f"{path.parent.name}/{path.stem}": np.loadtxt(path, delimiter=",", skiprows=1)[:, 1]
            for path in sorted(folder.rglob("*.csv"))}


def noise_of(history):
    """Each value over the median of its 15 neighbours, itself among them."""
    return np.array([value / np.median(history[max(0, index - 7):index + 8])
                     for index, value in enumerate(history)])


# Each of these gives (values, the indices of the true steps).

def flat(random, noise):
    return 100 * random.choice(noise, LENGTH), []


def with_step(random, values):
    at = int(random.integers(MARGIN, LENGTH - MARGIN))
    values[at:] *= STEP
    return values, [at]


def one_step(random, noise):
    return with_step(random, flat(random, noise)[0])


def four_steps(random, noise):
    """Up or down by 5%, 10%, 20% and a factor of 2, in any order."""
    values = 100 * random.choice(noise, 2 * LENGTH)
    places = np.sort(random.choice(2 * LENGTH - 5 * MARGIN, 4)) + MARGIN * np.arange(1, 5)
    for at, factor in zip(places, random.permutation([1.05, 1.1, 1.2, 2])):
        values[at:] *= factor ** random.choice([-1, 1])
    return values, list(places)


def wandering(random, noise):
    """The level wanders by 1.5%, and keeps 90% of its offset from one commit to the next."""
    level = [random.normal(0, 0.015)]
    for _ in range(LENGTH - 1):
        level.append(0.9 * level[-1] + random.normal(0, 0.015 * np.sqrt(1 - 0.9 ** 2)))
    return flat(random, noise)[0] * np.exp(level), []


def wandering_step(random, noise):
    return with_step(random, wandering(random, noise)[0])


def drifting(random, noise):
    """10% slower by the end, with no step."""
    return flat(random, noise)[0] * np.linspace(1, 1.1, LENGTH), []


def draw(kind, noises, count, seed):
    random = np.random.default_rng(seed)
    return [kind(random, noises[index % len(noises)]) for index in range(count)]


def score(cases, answers):
    """(true steps found within 2 commits, series with a step reported that is near no true one)"""
    found = alarmed = 0
    for (_, truth), steps in zip(cases, answers):
        found += sum(any(abs(at - step) <= 2 for step in steps) for at in truth)
        alarmed += any(all(abs(at - step) > 2 for at in truth) for step in steps)
    return found, alarmed
