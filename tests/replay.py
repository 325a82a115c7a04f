"""Comparisons of rounds that are drawn from pools, through the real judge (drivers/replay.c)."""

import subprocess
from collections import namedtuple

import numpy

from support import BUILD

CYCLE = 8
INNOCENT, VARIED, FIXED = range(3)

Pool = namedtuple("Pool", "base head placement", defaults=[INNOCENT])
Row = namedtuple("Row", "verdict low high rounds")


def replay(pools, comparisons, most_rounds=2000, seed=20260131):
    """Gives each comparison's rows: one for each pool."""
    data = b"".join(numpy.concatenate([[pool.placement, len(pool.base)],
                                       numpy.column_stack(pool[:2]).ravel()], dtype=float).tobytes()
                    for pool in pools)
    done = subprocess.run([BUILD / "tests/replay", *map(str, [comparisons, most_rounds, seed])],
                          input=data, check=True, capture_output=True)
    found = [[Row(verdict, *map(float, numbers))
              for verdict, *numbers in map(str.split, line.split(",")[:-1])]
             for line in done.stdout.decode().splitlines()]
    assert [len(rows) for rows in found] == [len(pools)] * comparisons
    return found


def count(comparisons, verdict):
    """How many of the comparisons have a row with that verdict."""
    return sum(any(row.verdict == verdict for row in rows) for rows in comparisons)


def share(comparisons, verdict):
    """What part of all the rows has that verdict."""
    return numpy.mean([row.verdict == verdict for rows in comparisons for row in rows])
