#!/usr/bin/python3
"""How often `wick compare` of two imported commits blocks, with and without a real slowdown.

Each trial takes a history of 10 benchmarks and compares its last two commits, which differ by
nothing, or by a slowdown in one benchmark. The head has one run, or several in a row.
wick's constants were chosen with --synthetic. The peer is github-action-benchmark's default rule:
block when a value is over twice the last one.
"""

import argparse
import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from series import noise_of, synthetic_noises  # noqa: E402
from support import BUILD, SHARED  # noqa: E402

BENCHMARKS = 10
FACTORS = (1, 1.2, 1.5)


def statuses(trials, head_runs):
    """For each values[benchmark, run], wick's exit status for the last commit."""
    text = "".join(f"{BENCHMARKS} {values.shape[1]} {head_runs} "
                   f"{' '.join(map(str, values.ravel().tolist()))}\n" for values in trials)
    output = subprocess.run([BUILD / "tests/judge_stored"], input=text, capture_output=True,
                            text=True, check=True).stdout
    return np.array(output.split(), dtype=int)


def stretches(random, noise, length):
    """Unbroken stretches, so that a real history keeps its bursts."""
    starts = random.integers(0, len(noise) - length, BENCHMARKS)
    return 1000.1 * np.array([noise[start:start + length] for start in starts])


def measure(noises, length, head_runs, count, factor):
    """The shares of trials with exit 1, with exit 1 or 3, and that the peer blocks."""
    random = np.random.default_rng(1000 + length)
    trials = [stretches(random, noises[trial % len(noises)], length + head_runs)
              for trial in range(count)]
    for values in trials:
        values[0, length:] *= factor
    status = statuses(trials, head_runs)
    return (np.mean(status == 1), np.mean(status != 0),
            np.mean([any(values[:, -1] > 2 * values[:, length - 1]) for values in trials]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--synthetic", action="store_true", help="leave out the real noise")
    options = parser.parse_args()
    sources = {"synthetic": synthetic_noises(np.random.default_rng(1))}
    if not options.synthetic:
        real = [noise_of(np.loadtxt(path, delimiter=",", skiprows=1)[:, 1])
                for path in sorted(SHARED.glob("series/*/*.csv"))]
        sources["real"] = [noise for noise in real if len(noise) > 100]
    print(f"Of {options.trials}: exit 1 / exit 1 or 3 / peer\nnoise      history  head runs  "
          + "".join(f"{factor - 1:<+26.0%}" for factor in FACTORS))
    for name, noises in sources.items():
        for runs, length in itertools.product((1, 2, 3), (5, 20, 60) if noises else ()):
            cells = ["{:.1%} / {:.1%} / {:.1%}".format(
                *measure(noises, length, runs, options.trials, factor)) for factor in FACTORS]
            print(f"{name:<11}{length:<9}{runs:<11}" + "".join(f"{cell:<26}" for cell in cells),
                  flush=True)


if __name__ == "__main__":
    main()
