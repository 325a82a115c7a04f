"""The records, counted, as a Markdown table."""

import statistics

import numpy

from replay import Pool, count, replay

RULES = {"wick": "wick", "google_benchmark": "Google Benchmark, compare.py",
         "ten_then_ten": "10 runs then 10, Mann-Whitney"}


def out_of(hits, total):
    return f"{hits} of {total}" if total else "not run"


def outcomes(verdict):
    return lambda records: out_of(sum(r["verdict"] == verdict for r in records), len(records))


def falsely_slower(benchmark_count):
    def cell(records):
        wrong = sum(name not in r["planted"] for r in records for name in r["slower"])
        return out_of(wrong, sum(benchmark_count - len(r["planted"]) for r in records))
    return cell


def caught(kind, called="slower"):
    def cell(records):
        trials = [(r, name) for r in records for name in r["planted"] if r["planted"][name] == kind]
        text = out_of(sum(name in r[called] for r, name in trials), len(trials))
        sizes = [r["changes"][name] for r, name in trials if r.get("changes", {}).get(name)]
        return text + (f" (median {statistics.median(sizes):+.1%})" if sizes else "")
    return cell


def seconds(records):
    return f"{statistics.median(r['seconds'] for r in records):.1f} s" if records else "not run"


def replayed(recordings, comparisons=5000):
    """Comparisons whose cycles of rounds are drawn from one recording each."""
    found = []
    for recording in recordings:
        pools = [Pool(*map(numpy.array, pool)) for pool in recording["pools"]]
        found += replay(pools, -(-comparisons // len(recordings)))
    rounds = sum(len(base) for recording in recordings for base, _ in recording["pools"])
    blocked = out_of(count(found, "regressed"), len(found))
    return (f"Replayed from {rounds} recorded rounds: {blocked} comparisons blocked, "
            f"{count(found, 'inconclusive')} inconclusive.")


def table(all_records, benchmark_count):
    def series(name):
        return [r for r in all_records if r.get("series") == name]

    records = series(None)

    def where(busy, harmless=False, planted=False):
        return [r for r in records if (r["busy"], r.get("harmless", False), bool(r["planted"]))
                == (busy, harmless, planted)]

    def timed(busy, harmless):
        """A peer takes as long whatever the edit."""
        return [r for r in records if r["alone"] and r["busy"] == busy
                and (r["rule"] != "wick" or r.get("harmless", False) == harmless)]

    def floors(busy):
        return [r for r in series("floor") if r["busy"] == busy]

    idle, busy = where(False, planted=True), where(True, planted=True)
    lines = [
        ("Same source, idle: blocked", where(False), outcomes("regression")),
        ("Same source, idle: inconclusive", where(False), outcomes("inconclusive")),
        ("Same source, neighbour: blocked", where(True), outcomes("regression")),
        ("Same source, neighbour: inconclusive", where(True), outcomes("inconclusive")),
        ("Harmless edit: blocked", where(False, harmless=True), outcomes("regression")),
        ("Harmless edit: inconclusive", where(False, harmless=True), outcomes("inconclusive")),
        ("Harmless edit in a shared library: blocked", series("library"), outcomes("regression")),
        ("Harmless edit in a shared library: inconclusive", series("library"),
         outcomes("inconclusive")),
        ("Unchanged benchmarks called slower, with layouts", records,
         falsely_slower(benchmark_count)),
        ("5% more work, idle: caught", idle, caught("5% more work")),
        ("5% more work, neighbour: caught", busy, caught("5% more work")),
        ("3% more work, idle: caught", idle, caught("3% more work")),
        ("3% more work in a shared library: caught", series("library work"),
         caught("3% more work in a shared library")),
        ("5% less work: improved", series("speed-up"), caught("5% less work", "faster")),
        ("10% slower by memory order: caught", idle, caught("10% by memory order")),
        ("10% slower by a sleep: caught", idle, caught("10% by a sleep")),
        ("1% more instructions: caught", idle, caught("1% more instructions")),
        ("Median measuring time, same source, idle", timed(False, False), seconds),
        ("Median measuring time, harmless edit, idle", timed(False, True), seconds),
        ("Median measuring time, harmless edit, neighbour", timed(True, True), seconds),
        ("Its floor with every workload touched, idle", floors(False), seconds),
        ("The same, neighbour", floors(True), seconds),
    ]
    text = [f"| Case | {' | '.join(RULES.values())} |", "|---" * (len(RULES) + 1) + "|"]
    for title, chosen, cell in lines:
        cells = [cell([r for r in chosen if r["rule"] == rule]) for rule in RULES]
        text.append(f"| {title} | {' | '.join(cells)} |")
    if series("recording"):
        text += ["", replayed(series("recording"))]
    return "\n".join(text)
