#!/usr/bin/python3
"""Change points: wick beside asv and ruptures, on series whose truth is known.

    micromamba create -y -p PEERS -c conda-forge asv ruptures=1.1.10 matplotlib-base
    PEERS/bin/python tests/bench/change_points.py [--histories DIR] [--plot FILE]

With --alone, it leaves out the peers and needs only NumPy.

The noise is drawn from the real histories in DIR (CSV files of `index,value`, at any depth), or
else from synthetic kinds. wick's constants were chosen on the synthetic kinds, so only
real noise is a fair test. Changes under 2% are ignored for every detector.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import series  # noqa: E402

KINDS = {"flat": series.flat, "one 5% step": series.one_step, "four steps": series.four_steps,
         "wandering": series.wandering, "wandering, 5% step": series.wandering_step,
         "10% drift": series.drifting}


def large_enough(starts, levels):
    return [start for start, before, after in zip(starts[1:], levels, levels[1:])
            if abs(after / before - 1) >= 0.02]


def ask_asv(values):
    from asv.step_detect import detect_steps
    pieces = detect_steps(list(values))
    return large_enough([piece[0] for piece in pieces], [piece[2] for piece in pieces])


def ask_ruptures(values):
    """PELT with a penalty of 3 ln n, on logarithms in units of their robust noise."""
    import ruptures
    logs = np.log(values)
    differences = np.diff(logs)
    noise = np.median(np.abs(differences)) / 0.9539 or np.std(differences) / np.sqrt(2) or 1
    ends = ruptures.KernelCPD(kernel="linear", min_size=2).fit(
        (logs - logs[0]) / noise).predict(pen=3 * np.log(len(values)))
    starts = [0, *ends[:-1]]
    return large_enough(starts, [np.median(values[a:b]) for a, b in zip(starts, ends)])


def compare(noises, count, seed, peers):
    print(f"Of {count} series: true steps found within 2 commits / series with a false step.\n")
    print(f"| series | true steps | {' | '.join(['wick', *peers])} | wick: series with drift |")
    print("|---|" + "--:|" * (3 + len(peers)))
    for number, (title, kind) in enumerate(KINDS.items()):
        cases = series.draw(kind, noises, count, [seed, number])
        many = [values for values, _ in cases]
        shifts = series.find_shifts(many)
        answers = (map(series.steps_of, shifts), *(map(ask, many) for ask in peers.values()))
        cells = " | ".join("%d / %d" % series.score(cases, steps) for steps in answers)
        drifts = sum(any(shift["gradual"] for shift in found) for found in shifts)
        print(f"| {title} | {sum(len(truth) for _, truth in cases)} | {cells} | {drifts} |")


def plot(histories, path):
    from matplotlib import pyplot
    figure, axes = pyplot.subplots((len(histories) + 1) // 2, 2, figsize=(18, 14))
    for axis, (name, values) in zip(axes.flat, histories.items()):
        axis.plot(values, ".", markersize=2)
        axis.set(title=name, ylim=np.percentile(values, [1, 97]) * [0.97, 1.05])
        for shift in series.find_shifts([values])[0]:
            axis.plot([shift["first"], shift["last"]], [shift["before"], shift["after"]],
                      "g" if shift["gradual"] else "r")
    figure.tight_layout()
    figure.savefig(path, dpi=80)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=Path)
    parser.add_argument("--plot", help="draw the histories with wick's findings into this file")
    parser.add_argument("--count", type=int, default=120)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    options = parser.parse_args()
    noises = series.synthetic_noises(np.random.default_rng(0))
    if options.histories:
        histories = series.read_histories(options.histories)
        noises = [series.noise_of(values) for values in histories.values()]
        if options.plot:
            plot(histories, options.plot)
    peers = {} if options.alone else {"asv": ask_asv, "ruptures": ask_ruptures}
    compare(noises, options.count, options.seed, peers)


if __name__ == "__main__":
    main()
