#!/usr/bin/env python3
"""Prints tandem-bench's flags for the smallest calls that the thresholds send to a GPU.

Tandem gains as a call grows, so these are its worst cases beside the host LAPACK. Each shape has a line.
"""

from collections import defaultdict
from typing import NamedTuple

from routine_list import Routine, load

SHORT_SIDE = ("size", "k", "min(m, n, k)")
LONG_SIDE = ("max(m, n)", "m", "n", "nq")
VECTORS = ("nrhs", "min(m, n)")
"""The last is that of the matrix that a Q multiplies."""

WITHOUT_VECTORS = "-JN -RN --jobu N --jobv N"


class Shape(NamedTuple):
    m: int
    n: int
    nrhs: int


def smallest(routine: Routine, least: dict[str, int]) -> Shape:
    def first(formulas: tuple[str, ...], default: int) -> int:
        return next((least[formula] for formula in formulas if formula in least), default)

    nrhs = first(VECTORS, 1)
    short = first(SHORT_SIDE, nrhs)
    long = first(LONG_SIDE, short)
    return Shape(short, long, nrhs) if "lq" in routine.name else Shape(long, short, nrhs)


def main() -> None:
    names: dict[Shape, list[str]] = defaultdict(list)
    for routine in filter(lambda each: each.dropin and not each.traffic, load()):
        for threshold in routine.thresholds:
            for precision in routine.precisions:
                place = precision.index_in_list
                shape = smallest(routine, {formula: values[place] for formula, values in threshold.items()})
                names[shape].append(routine.name_in(precision))
    for shape, alike in sorted(names.items()):
        print(*alike, f"-N {shape.m},{shape.n} --nrhs {shape.nrhs} {WITHOUT_VECTORS}")


if __name__ == "__main__":
    main()
