"""The trials. Each makes its commits, and gives a function that measures them into records."""

import bisect
import functools
import tempfile
from typing import Callable, NamedTuple

from calibration import peers
from support import rows

# Time is not on trial here, and 1% more of it would take many rounds to tell from 2%.
INSTRUCTIONS_GATE = "gate:\n  threshold: 20%\n  metrics: {instructions: 0.5%}\n"
SAME_INSTRUCTIONS = {"gather": "10% by memory order", "nap": "10% by a sleep"}


def comparison(project, head, planted=None, metric="time", base=None, **extra):
    """`planted` says which slowdown each benchmark was given."""
    def measure():
        report = project.repo.json("compare", base or project.base, head, status=None,
                                   timeout=1200)
        assert report["verdict"] != "error", report
        found = {name.removeprefix("w/"): row for name, row in rows(report, metric).items()}
        return [{"rule": "wick", "planted": planted or {}, "seconds": report["seconds"],
                 "verdict": report["verdict"],
                 "slower": [name for name, row in found.items() if row["verdict"] == "regressed"],
                 "faster": [name for name in found if found[name]["verdict"] == "improved"],
                 "missed": {name: [row["verdict"], row.get("note")] for name, row in found.items()
                            if name in (planted or {}) and row["verdict"] != "regressed"},
                 "changes": {name: row["change"] for name, row in found.items()},
                 "rounds": {name: row["rounds"] for name, row in found.items()}, **extra}]
    return measure


def nothing(project, index):
    return comparison(project, project.commit(f"nothing {index}"))


def harmless(project, index):
    return comparison(project, project.harmless_edit(index), harmless=True)


def floor(project, index):
    """Every workload is touched, but noise has no say: each gets the fewest rounds of a verdict."""
    base = project.commit("base", settings="gate: {threshold: 50%}\n")
    return comparison(project, project.harmless_edit(4 * index + 3), base=base, series="floor")


def harmless_in_a_library(project, index):
    return comparison(project, project.harmless_edit(index, "library"), base=project.library_base,
                      series="library")


def more_work_in_a_library(project, index):
    work = dict.fromkeys(rotated(project.names, index, 4), 103)
    head = project.commit("more work", build="library", work=work,
                          settings="measure: {instructions: false}\n")
    return comparison(project, head, dict.fromkeys(work, "3% more work in a shared library"),
                      base=project.library_base, series="library work")


def recording(project, index):
    """Rounds to replay. Release notes go on until each change is known closely, so their rounds do
    not end just when they look harmless. Every other recording is of the same source."""
    head = project.harmless_edit(index // 2) if index % 2 else project.commit(f"same {index}")

    def measure():
        with tempfile.NamedTemporaryFile(suffix=".db") as file:
            project.repo.wick("release", project.base, head, "--db", file.name, timeout=1200)
            runs = {run["commit"]["sha"]: run["measurements"]
                    for run in project.repo.json("export", "--db", file.name)["runs"]}
        base_rounds, head_rounds = ([found["rounds"] for found in runs[sha] if "rounds" in found]
                                    for sha in (project.base, head))
        return [{"rule": "recording", "series": "recording",
                 "pools": list(zip(base_rounds, head_rounds))}]
    return measure


def rotated(names, index, count):
    return [names[(index * count + i) % len(names)] for i in range(count)]


def more_work(project, index, only_five=False):
    """Benchmarks are judged one by one, so one commit can carry several trials. Their causes are
    not looked for, which would only add time."""
    chosen = rotated(project.names, index, 7)
    work = {name: 105 if only_five or (place + index + index // 2) % 2 else 103
            for place, name in enumerate(chosen)}
    planted = {name: f"{percent - 100}% more work" for name, percent in work.items()}
    head = project.commit("more work", work=work, settings="measure: {instructions: false}\n")
    return comparison(project, head, planted)


five_percent = functools.partial(more_work, only_five=True)


def less_work(project, index):
    work = dict.fromkeys(rotated(project.names, index, 7), 95)
    return comparison(project, project.commit("less work", work=work),
                      dict.fromkeys(work, "5% less work"), series="speed-up")


@functools.cache
def same_instructions_commit(project):
    """Finds how much scattering and sleep make 10% on this machine."""
    def slowdown(scattered):
        return peers.true_change(project, project.commit("probe", scattered=scattered), "gather")

    # The cost is far from linear: it leaps when the scattered cells outgrow a cache.
    scattered = bisect.bisect_left(range(1000), 0.1, key=slowdown)
    nap_ns = min(peers.time_once(peers.build(project, project.base), "nap") for _ in range(9))
    return project.commit("same instructions", scattered=scattered, nap_ns=1000 + int(nap_ns / 10))


def same_instructions(project, index):
    if "gather" not in project.names:
        return lambda: []
    return comparison(project, same_instructions_commit(project), SAME_INSTRUCTIONS)


def more_instructions(project, index):
    work = {name: 101 for name in rotated(project.names, index, 7)}
    head = project.commit("more instructions", work=work, settings=INSTRUCTIONS_GATE)
    return comparison(project, head, dict.fromkeys(work, "1% more instructions"), "instructions")


def peer_heads(project, index, edits):
    """Yields the same source and then each of `edits`: a commit, and what its record says of it."""
    yield project.base, {}
    for percent in (5, 3):
        if f"{percent}%" in edits:
            head = project.commit("more work", work=dict.fromkeys(project.names, 100 + percent))
            yield head, {"planted": dict.fromkeys(project.names, f"{percent}% more work")}
    if "harmless" in edits:
        yield project.harmless_edit(index), {"harmless": True}
    if "same instructions" in edits and "gather" in project.names:
        yield same_instructions_commit(project), {"planted": SAME_INSTRUCTIONS}


def peer(project, index, rule, edits=()):
    """One measurement of the base serves all the heads."""
    heads, extras = zip(*peer_heads(project, index, edits))
    for head in heads:
        peers.build(project, head, google=rule is peers.google_benchmark)

    def measure():
        slower, seconds = rule(project, heads)
        return [{"rule": rule.__name__, "planted": {}, "seconds": seconds,
                 "verdict": "regression" if names else "pass", "slower": names, **extra}
                for names, extra in zip(slower, extras)]
    return measure


class Case(NamedTuple):
    prepare: Callable
    full: int  # trials
    quick: int
    busy: bool = False  # beside the neighbour
    alone: bool = False  # with no other trial running, so that its time counts


ten_then_ten = functools.partial(peer, rule=peers.ten_then_ten)
google = functools.partial(peer, rule=peers.google_benchmark)
ALL_EDITS = ["5%", "3%", "harmless", "same instructions"]

# The slowest come first, so that no CPU waits long for the other to finish.
CASES = {
    "google": Case(functools.partial(google, edits=ALL_EDITS), 3, 0),
    "work": Case(more_work, 14, 2),
    "five": Case(five_percent, 8, 0),  # a rate of 99% needs more trials than one of 80%
    "instructions": Case(more_instructions, 3, 1),
    "same-instructions": Case(same_instructions, 20, 1),
    "ten": Case(functools.partial(ten_then_ten, edits=ALL_EDITS), 20, 1),
    "less-work": Case(less_work, 4, 1),
    "recording": Case(recording, 6, 0),
    "library": Case(harmless_in_a_library, 24, 0),
    "library-work": Case(more_work_in_a_library, 6, 0),
    "harmless": Case(harmless, 100, 3),
    "same": Case(nothing, 90, 2),
    "google-busy": Case(functools.partial(google, edits=["5%"]), 2, 0, busy=True),
    "work-busy": Case(five_percent, 15, 2, busy=True),
    "recording-busy": Case(recording, 4, 0, busy=True),
    "same-busy": Case(nothing, 100, 2, busy=True),
    "ten-busy": Case(functools.partial(ten_then_ten, edits=["5%"]), 20, 1, busy=True),
    "same-timed": Case(nothing, 10, 1, alone=True),
    "harmless-timed": Case(harmless, 9, 0, alone=True),
    "floor-timed": Case(floor, 3, 0, alone=True),
    "ten-timed": Case(ten_then_ten, 4, 1, alone=True),
    "google-timed": Case(google, 2, 0, alone=True),
    "harmless-timed-busy": Case(harmless, 9, 0, busy=True, alone=True),
    "floor-timed-busy": Case(floor, 3, 0, busy=True, alone=True),
    "google-timed-busy": Case(google, 2, 0, busy=True, alone=True),
}
