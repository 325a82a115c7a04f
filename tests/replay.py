"""Comparisons of rounds that are drawn from pools, through the real judge (drivers/replay.c)."""

import subprocess
from collections import namedtuple

import numpy

from support import BUILD

CYCLE = 8
INNOCENT, VARIED, FIXED, UNTOUCHED = range(4)

Pool = namedtuple("Pool", "base head placement higher_is_better accepted",
                  defaults=[INNOCENT, False, 0])
# The plain interval is 95% at both ends, as for reference ratios. The gate's is wider at one.
Row = namedtuple("Row", "verdict low high rounds plain_verdict plain_low plain_high fails")


def read_row(text):
    words = text.split()
    return Row(words[0], *map(float, words[1:4]), words[4], *map(float, words[5:]))


def replay(pools, comparisons, most_rounds=2000, seed=20260131):
    """Gives each comparison's rows: one for each pool."""
    data = b"".join(numpy.concatenate([[*pool[2:], len(pool.base)],
                                       numpy.column_stack(pool[:2]).ravel()], dtype=float).tobytes()
                    for pool in pools)
    done = subprocess.run([BUILD / "tests/replay", *map(str, [comparisons, most_rounds, seed])],
                          input=data, check=True, capture_output=True)
    found = [list(map(read_row, line.split(",")[:-1]))
             for line in done.stdout.decode().splitlines()]
    assert [len(rows) for rows in found] == [len(pools)] * comparisons
    return found


def count(comparisons, verdict):
    """How many of the comparisons have a row with that verdict."""
    return sum(any(row.verdict == verdict for row in rows) for rows in comparisons)


def share(comparisons, verdict):
    """What part of all the rows has that verdict."""
    return numpy.mean([row.verdict == verdict for rows in comparisons for row in rows])
