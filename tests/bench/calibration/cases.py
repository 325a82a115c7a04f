"""The trials. Each yields one record for every comparison that it makes."""

import functools
import math
import os
from concurrent.futures import ThreadPoolExecutor

from calibration import peers
from calibration.neighbour import neighbour
from support import rows

INSTRUCTIONS_GATE = "gate:\n  metrics: {instructions: 0.5%}\n"


def compare(project, head, planted=None, busy=False, metric="time"):
    """`planted` says which slowdown each benchmark was given."""
    report = project.repo.json("compare", project.base, head, status=None, timeout=1200)
    assert report["verdict"] != "error", report
    found = {name.removeprefix("w/"): row for name, row in rows(report, metric).items()}
    return {"rule": "wick", "busy": busy, "planted": planted or {}, "seconds": report["seconds"],
            "verdict": report["verdict"],
            "slower": [name for name, row in found.items() if row["verdict"] == "regressed"],
            "changes": {name: row["change"] for name, row in found.items()},
            "rounds": {name: row["rounds"] for name, row in found.items()}}


def alone(project, index, edit):
    yield compare(project, *edit(project, index))


def beside_the_neighbour(project, index, edit):
    """Two comparisons at once, each on a CPU of its own. That halves the wait for the slowest
    cases, and gives each comparison one more neighbour."""
    cpus = sorted(os.sched_getaffinity(0))

    def compare_on(cpu, edited):
        os.sched_setaffinity(0, {cpu})  # of this thread, and so of its wick
        return compare(project, *edited, busy=True)

    edits = [edit(project, 2 * index + turn) for turn in range(2)]
    with neighbour(project.folder), ThreadPoolExecutor(min(2, len(cpus))) as threads:
        return list(threads.map(compare_on, [cpus[0], cpus[-1]], edits))


def nothing(project, index):
    return project.commit(f"nothing {index}"), {}


def harmless(project, index):
    yield {**compare(project, project.harmless_edit(index)), "harmless": True}


def rotated(names, index, count):
    return [names[(index * count + i) % len(names)] for i in range(count)]


def more_work(project, index, only_five=False):
    """Benchmarks are judged one by one, so one commit can carry several trials. Their causes are
    not looked for, which would only add time."""
    chosen = rotated(project.names, index, 7)
    work = {name: 105 if only_five or (place + index + index // 10) % 2 else 103
            for place, name in enumerate(chosen)}
    planted = {name: f"{percent - 100}% more work" for name, percent in work.items()}
    head = project.commit("more work", work=work, settings="measure: {instructions: false}\n")
    return head, planted


five_percent = functools.partial(more_work, only_five=True)


@functools.cache
def same_instructions_commit(project):
    """Finds how much scattering and sleep make 10% on this machine."""
    scattered = 50
    for _ in range(3):
        change = peers.true_change(project, project.commit("probe", scattered=scattered), "gather")
        scattered = min(1000, math.ceil(scattered * 0.1 / max(change, 0.01)))
    nap_ns = min(peers.time_once(peers.build(project, project.base), "nap") for _ in range(9))
    return project.commit("same instructions", scattered=scattered, nap_ns=1000 + int(nap_ns / 10))


def same_instructions(project, index):
    if "gather" in project.names:
        planted = {"gather": "10% by memory order", "nap": "10% by a sleep"}
        yield compare(project, same_instructions_commit(project), planted)


def more_instructions(project, index):
    work = {name: 101 for name in rotated(project.names, index, 7)}
    head = project.commit("more instructions", work=work, settings=INSTRUCTIONS_GATE)
    yield compare(project, head, dict.fromkeys(work, "1% more instructions"), metric="instructions")


def peer(project, index, rule, busy=False, with_harmless=False):
    """The same base serves the same source, 5% more work everywhere, and a harmless edit."""
    heads = [project.base, project.commit("more work", work=dict.fromkeys(project.names, 105))]
    extras = [{}, {"planted": dict.fromkeys(project.names, "5% more work")}]
    if with_harmless:
        heads.append(project.harmless_edit(index))
        extras.append({"harmless": True})
    for head in heads:
        peers.build(project, head, google=rule is peers.google_benchmark)
    with neighbour(project.folder, busy):
        slower, seconds = rule(project, heads)
    for names, extra in zip(slower, extras):
        yield {"rule": rule.__name__, "busy": busy, "planted": {}, "seconds": seconds,
               "verdict": "regression" if names else "pass", "slower": names, **extra}


def case(trial, full, quick, **options):
    return {"run": functools.partial(trial, **options), "full": full, "quick": quick}


CASES = {
    "same": case(alone, 100, 3, edit=nothing),
    "same-busy": case(beside_the_neighbour, 50, 1, edit=nothing),
    "harmless": case(harmless, 100, 3),
    "work": case(alone, 14, 2, edit=more_work),
    "five": case(alone, 8, 0, edit=five_percent),  # a rate of 99% needs more trials than one of 80%
    "work-busy": case(beside_the_neighbour, 8, 1, edit=five_percent),
    "same-instructions": case(same_instructions, 10, 1),
    "instructions": case(more_instructions, 3, 1),
    "ten": case(peer, 5, 1, rule=peers.ten_then_ten, with_harmless=True),
    "ten-busy": case(peer, 3, 1, rule=peers.ten_then_ten, busy=True),
    "google": case(peer, 1, 0, rule=peers.google_benchmark),
    "google-busy": case(peer, 1, 0, rule=peers.google_benchmark, busy=True),
}
