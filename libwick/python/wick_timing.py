"""Timing a Python callable, and finding out whether it may share a CPU with its copy."""

from __future__ import annotations

import contextlib
import gc
import os
import resource
import sys
from time import perf_counter_ns, process_time_ns, thread_time_ns
from typing import Callable, NamedTuple, Sequence

from wick_relay import Relay, Request

BATCH_NS = 500_000
# CPython has specialised its bytecode within a few calls. The others compile.
IS_CPYTHON = sys.implementation.name == "cpython"
WARMUP_NS = 10_000_000 if IS_CPYTHON else 1_000_000_000
# However few samples are asked for, a round must hold its share of collections. The longer they
# pause the program, the further apart they may be and still matter.
SHORTEST_SAMPLING_NS = 60_000_000
LONGEST_SAMPLING_NS = 1_000_000_000
SAMPLING_PER_PAUSE = 12
# It lasts for some of the full collections that can be foreseen, unless they would cost less.
FULL_COLLECTIONS = 4
NEGLIGIBLE_SHARE = 0.02
WATCHING_NS = 20_000_000
LARGEST_SHARER_KIB = 1 << 20


class Timed(NamedTuple):
    ns: float  # by the benchmark's own timer, which may measure anything
    spent: float


# Makes that many calls.
Batch = Callable[[int], Timed]


def count_waits() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw


def read_number(path: str, label: bytes) -> int:
    """The number that follows `label` in a file of the kernel's, or 0."""
    try:
        with open(path, "rb", buffering=0) as file:
            return int(file.read(4096).partition(label)[2].split()[0])
    except (OSError, IndexError):
        return 0


class Stopwatch:
    """Takes a neighbour's share out of elapsed time, by the rule of wick_timing.c."""

    def __init__(self, takes_turns: bool) -> None:
        self._takes_turns = takes_turns
        self._sleeps = False
        self._queued = self._waits = self._cpu = self._start = 0

    def _read_queued(self) -> int:
        is_known = self._sleeps and self._takes_turns
        return read_number("/proc/thread-self/schedstat", b" ") if is_known else 0

    def start(self) -> None:
        self._queued = self._read_queued()
        self._waits = count_waits()
        self._cpu = process_time_ns()
        self._start = perf_counter_ns()

    def stop(self) -> int:
        elapsed = perf_counter_ns() - self._start
        cpu = process_time_ns() - self._cpu
        if cpu <= 0 or cpu >= elapsed:
            return elapsed
        if count_waits() == self._waits:
            return cpu
        queued = self._read_queued() - self._queued
        self._sleeps = True
        return max(cpu, elapsed - queued)


def warm_up(batch: Batch, duration: int, between: Callable[[], None]) -> float:
    """Calls for that long, and gives the nanoseconds that one call takes by then."""
    calls, total = 1, 0.0
    costs: list[float] = []
    while total < duration:
        spent = max(1, batch(calls).spent)
        total += spent
        costs.append(spent / calls)
        calls *= 2 if spent < BATCH_NS else 1
        between()
    return min(costs[-3:])


class Collector:
    """CPython's, from a full collection on. What start-up has left behind would otherwise fall due
    in the samples of one side, round after round."""

    def __init__(self) -> None:
        start = process_time_ns()
        gc.collect()
        self._start = process_time_ns()
        self._pause = self._start - start
        self._young = self._count_young()

    @staticmethod
    def _count_young() -> int:
        return int(gc.get_stats()[0]["collections"]) if IS_CPYTHON else 0

    def foresee(self) -> float | None:
        """For how long to sample; None just after the middle generation has been emptied. A full
        collection comes when a quarter as many objects as the old ones have survived."""
        if not (young := self._count_young() - self._young):
            return 0
        if not (recent := gc.get_count()[1]):
            return None
        interval = (process_time_ns() - self._start) / young
        survivors = max(len(gc.get_objects(1)) / recent, 1)
        _, middle, old = gc.get_threshold()
        period = interval * max(len(gc.get_objects(2)) / 4 / survivors, middle * old, 1)
        return FULL_COLLECTIONS * period if self._pause > NEGLIGIBLE_SHARE * period else 0


def describe_samples(cold: float, calls: int, times: Sequence[float], wanted: int) -> list[str]:
    """Sample i is the mean of every `wanted`th batch from i, which all have its place in a turn."""
    shares = [times[first::wanted] for first in range(min(wanted, len(times)))]
    means = [sum(share) / len(share) for share in shares]
    # Where the shares are not equally long, every batch must still count the same.
    scale = sum(times) / len(times) / (sum(means) / len(means)) if any(means) else 1
    return [f"cold {cold}", f"batch {calls}", *(f"sample {scale * mean}" for mean in means)]


def time_batches(relay: Relay, request: Request, call_cold: Callable[[], Timed],
                 batch: Batch) -> list[str]:
    """The reply to `time`."""
    def end_batch(done: int = 0) -> None:
        if request.turn and done % request.turn == 0:
            relay.take_turn()

    collector = Collector()
    relay.meet()
    cold = call_cold()
    cost = cold.spent if cold.spent >= 10 * WARMUP_NS else warm_up(batch, WARMUP_NS, end_batch)
    calls = request.batch or max(1, round(BATCH_NS / cost))
    for done in range(1, request.warmup + 1):
        batch(calls)
        end_batch(done)
    relay.meet()

    times: list[float] = []
    total, wanted = 0.0, float(SHORTEST_SAMPLING_NS)
    foreseen = None
    # A side that stopped sooner would miss what the machine does next, so quick passes go on.
    has_met = not request.turn or request.samples * calls * cost > SHORTEST_SAMPLING_NS
    has_enough = False
    while len(times) % request.samples or not (has_enough and has_met):
        ns, spent = batch(calls)
        times.append(ns)
        total += max(1, spent)
        wanted = max(wanted, min(SAMPLING_PER_PAUSE * (spent - calls * cost), LONGEST_SAMPLING_NS))
        if total >= wanted and foreseen is None:
            foreseen = collector.foresee()
            longer = total + 1 if foreseen is None else foreseen
            wanted = max(wanted, min(longer, LONGEST_SAMPLING_NS))
        has_enough |= total >= wanted
        if has_enough and not has_met and len(times) % request.turn == 0:
            has_met = relay.try_meeting()
        else:
            end_batch(len(times))
    relay.meet()
    return describe_samples(cold.ns, calls, times, request.samples)


def open_sockets() -> set[str]:
    found = set()
    for descriptor in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            found.add(os.readlink(f"/proc/self/fd/{descriptor}"))
    return {target for target in found if target.startswith("socket:")}


def has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def count_outside_work() -> tuple[int, int]:
    """Changes when the process writes, and when a child of it ends."""
    return (read_number("/proc/self/io", b"syscw:"),
            resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt)


def serves_network() -> bool:
    """Whether a socket is open that the other side may want too. Event loops have local ones."""
    with open("/proc/self/net/unix", encoding="utf-8", errors="replace") as table:
        unnamed = {f"socket:[{row[6]}]" for row in map(str.split, table) if len(row) == 7}
    return bool(open_sockets() - unnamed)


def watch(work: Callable[[], object]) -> list[str]:
    """The reply to `inspect`. Idle threads, such as a numerical library's, are no obstacle."""
    outside, process, thread = count_outside_work(), process_time_ns(), thread_time_ns()
    work()
    own = thread_time_ns() - thread
    others = process_time_ns() - process - own
    if others > max(own / 10, 100_000):
        return ["parallel"]
    keeps_to_itself = (
        count_outside_work() == outside and not has_children() and not serves_network()
        and resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < LARGEST_SHARER_KIB)
    return ["turns"] if keeps_to_itself else []
