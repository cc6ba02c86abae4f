#!/usr/bin/env python3
"""Rewrites the tables of docs/routines.md from the routine list. The text around them stays as it is."""

import argparse
import difflib
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

import routine_list
from routine_list import PRECISIONS, Routine

BEGIN = "<!-- From here to the next such line, tools/routine_table.py writes this page. -->\n"
END = "<!-- The end of what tools/routine_table.py writes. -->\n"

COLUMNS = ("C++", "C, after `tandem_`", "Drop-in", "Panels", "Host steps", "Host arrays go to the GPU from")

HOST_STEPS = {
    "deflation": "stedc heevd heevd_2stage heev heevr heevx hegvd hegv hegvx gesdd gesvd gelsd",
    "the estimator's vector steps": "gecon pocon trcon",
    "the windows of the QR iteration": "hseqr geev geevx gees",
    "**trsen**": "gees",
    "**trsna**": "geevx",
    "GMRES's small system": "mixed_gesv mixed_posv mixed_gels solver_solve",
}
"""Arithmetic that stays on the host under either panel policy, and the routines whose algorithms have it."""

WITHOUT_THRESHOLD = {"solver_solve": "where the solver is"}


def _cpp_names(routine: Routine) -> list[str]:
    if routine.by_hand:
        return [routine.name.replace("solver_", "Solver::")]
    return [routine.name, *([routine.real_name] if routine.real_name else [])]


def _bound(routine: Routine, measure: str, values: list[int]) -> str:
    least = [str(values[PRECISIONS.index(precision)]) for precision in routine.precisions]
    formula = routine.size if measure == "size" else measure
    return f"{formula} ≥ {least[0] if len(set(least)) == 1 else '/'.join(least)}"


def _threshold(routine: Routine) -> str:
    alternatives = [
        " and ".join(_bound(routine, measure, values) for measure, values in least.items())
        for least in routine.thresholds
    ]
    if routine.traffic:
        return "where that is [predicted to be quicker](settings.md#the-place-of-a-blas-call)"
    return ";<br>or ".join(alternatives) or WITHOUT_THRESHOLD.get(routine.name, "never")


def _cells(routine: Routine) -> tuple[str, ...]:
    return (
        ", ".join(f"`{name}`" for name in _cpp_names(routine)),
        " ".join(routine.name_in(precision) for precision in routine.precisions),
        "yes" if routine.dropin else "no",
        "GPU or CPU" if routine.panels else "",
        ", ".join(step for step, names in HOST_STEPS.items() if routine.name in names.split()),
        _threshold(routine),
    )


def _row(cells: tuple[str, ...]) -> str:
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells) + "\n"


def _tables(families: list[Path]) -> Iterator[str]:
    routines = {routine.name: routine for routine in routine_list.load()}
    if unknown := {*" ".join(HOST_STEPS.values()).split(), *WITHOUT_THRESHOLD} - routines.keys():
        raise SystemExit(f"the routine list lacks {', '.join(sorted(unknown))}")
    for family in sorted(families, key=lambda f: tomllib.loads(f.read_text())["family"]["place"]):
        text = family.read_text(encoding="utf-8")
        title = tomllib.loads(text)["family"]["title"]
        yield f"\n## {title}\n\n{_row(COLUMNS)}{'|---' * len(COLUMNS)}|\n"
        yield from (_row(_cells(routines[name])) for name in tomllib.loads(text) if name != "family")


def refreshed(page: str, families: list[Path]) -> str:
    before, _, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise SystemExit(f"the page lacks these lines:\n{BEGIN}{END}")
    return "".join([before, BEGIN, *_tables(families), "\n", END, after])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("families", type=Path, nargs="+", help="the files in src/routines, in order")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the page is stale")
    options = parser.parse_args()

    old = options.page.read_text(encoding="utf-8")
    new = refreshed(old, options.families)
    if not options.check:
        options.page.write_text(new, encoding="utf-8")
    elif new != old:
        sys.stdout.writelines(difflib.unified_diff(old.splitlines(True), new.splitlines(True), n=0))
        raise SystemExit(f"{options.page} is stale: run `./dev build routine-table`")


if __name__ == "__main__":
    main()
