#!/usr/bin/python3
"""How often `wick compare` of two imported commits blocks, with and without a real slowdown.

Each trial takes a history of 10 benchmarks and compares its last two commits, which differ by
nothing, or by a slowdown in one benchmark. The peer is github-action-benchmark's default rule:
block when a value is over twice the last one.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from series import noise_of, synthetic_noises  # noqa: E402
from support import BUILD, SHARED  # noqa: E402

BENCHMARKS = 10
FACTORS = (1, 1.2, 1.5)


def blocks(trials):
    """For each values[benchmark, commit], whether wick blocks the last commit."""
    text = "".join(f"{BENCHMARKS} {values.shape[1]} {' '.join(map(str, values.flat))}\n"
                   for values in trials)
    output = subprocess.run([BUILD / "tests/judge_stored"], input=text, capture_output=True,
                            text=True, check=True).stdout
    return [word == "blocks" for word in output.split()]


def stretches(random, noise, length):
    """Unbroken stretches, so that a real history keeps its bursts."""
    starts = random.integers(0, len(noise) - length, BENCHMARKS)
    return 1000.1 * np.array([noise[start:start + length] for start in starts])


def measure(noises, length, count, factor):
    """The shares of trials that wick and the peer block."""
    random = np.random.default_rng(1000 + length)
    trials = [stretches(random, noises[trial % len(noises)], length + 1) for trial in range(count)]
    for values in trials:
        values[0, -1] *= factor
    return (np.mean(blocks(trials)),
            np.mean([any(values[:, -1] > 2 * values[:, -2]) for values in trials]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    real = [noise_of(np.loadtxt(path, delimiter=",", skiprows=1)[:, 1])
            for path in sorted(SHARED.glob("series/*/*.csv"))]
    sources = {"synthetic": synthetic_noises(np.random.default_rng(1)),
               "real": [noise for noise in real if len(noise) > 100]}
    print(f"blocked of {trials}, wick / peer\nnoise      history  "
          + "".join(f"{factor - 1:<+16.0%}" for factor in FACTORS))
    for name, noises in sources.items():
        for length in (5, 20, 60) if noises else ():
            cells = ["{:.1%} / {:.1%}".format(*measure(noises, length, trials, factor))
                     for factor in FACTORS]
            print(f"{name:<11}{length:<9}" + "".join(f"{cell:<16}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
