"""Rewrites the marked tables in the documentation from tandem-bench's reports in benchmarks/results.

A marker names the kinds of memory, and then groups of routines with their orders:

    <!-- table: device host; dgetrf dpotrf n=8192,16384; dgeev n=4096 -->
    <!-- end of table -->
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from results import Result, Sweep, read

TABLE = re.compile(r"^(<!-- table: (.*) -->\n)(?:.*\n)*?(<!-- end of table -->)$", re.MULTILINE)
HEADINGS = {
    "device": ["Tandem, device arrays", "cuSOLVER", "Ratio"],
    "host": ["Tandem, host arrays", "`cudaMemcpy` and cuSOLVER", "Ratio"],
}


def without_nulls(row: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in row.items() if value is not None}


def compact(report: str) -> str:
    """The same report with a line for each row, and without the options that a routine does not take."""
    frame = json.loads(report)
    rows = ",\n".join(json.dumps(without_nulls(row)) for row in frame.pop("results"))
    return f'{json.dumps(frame)[:-1]}, "results": [\n{rows}\n]}}\n'


def rounded(value: float) -> str:
    """Three digits, or the whole part."""
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def label(result: Result) -> str:
    if result.jobz == "N":
        return f"{result.routine}, values only"
    if result.nrhs not in (None, 1):
        return f"{result.routine}, {result.nrhs} right-hand sides"
    return result.routine


def figures(seconds: dict[str, float]) -> list[str]:
    ours, theirs = seconds.get("tandem"), seconds.get("cusolver")
    values = [ours and 1e3 * ours, theirs and 1e3 * theirs, ours and theirs and theirs / ours]
    return [rounded(value) if value else "" for value in values]


def rows_of(sweep: Sweep, routine: str, n: int, memories: list[str]) -> Iterator[list[str]]:
    cases: dict[str, dict[str, dict[str, float]]] = {}
    for result in sweep.results:
        if (result.routine, result.m, result.n) == (routine, n, n) and result.memory in memories:
            by_memory = cases.setdefault(label(result), {})
            if "tandem" not in result.seconds:
                raise SystemExit(f"{label(result)} failed at n = {n}")
            if result.memory in by_memory:
                raise SystemExit(f"the reports have {label(result)} at n = {n} twice")
            by_memory[result.memory] = result.seconds
    if not cases:
        raise SystemExit(f"the reports have no {routine} at n = {n}")
    for name, by_memory in cases.items():
        yield [name, str(n), *(cell for memory in memories for cell in figures(by_memory.get(memory, {})))]


def table(sweep: Sweep, marker: str) -> str:
    memories, *groups = (part.split() for part in marker.split(";"))
    headings = ["Routine", "n", *(heading for memory in memories for heading in HEADINGS[memory])]
    rows = [headings, ["---", *["---:"] * (len(headings) - 1)]]
    for *routines, orders in groups:
        for routine in routines:
            for n in orders.removeprefix("n=").split(","):
                rows += rows_of(sweep, routine, int(n), memories)
    caption = f"Milliseconds on an {sweep.card.partition(',')[0]} with {sweep.host_threads} host threads:"
    return f"{caption}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def rewritten(page: str, sweep: Sweep) -> str:
    return TABLE.sub(lambda found: f"{found[1]}\n{table(sweep, found[2])}\n{found[3]}", page)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "reports", type=Path, nargs="*", help="new reports, which replace those of their names"
    )
    parser.add_argument("--check", action="store_true", help="write no page, and fail if one is out of date")
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[1], help="the checkout")
    options = parser.parse_args()

    folder = options.root / "benchmarks/results"
    reports = {path.name: path for path in [*folder.glob("*.json"), *options.reports]}
    if not reports:
        raise SystemExit(f"{folder} has no reports")
    sweep = read(reports[name] for name in sorted(reports))

    pages = [options.root / "README.md", *sorted((options.root / "docs").rglob("*.md"))]
    old = {page: page.read_text(encoding="utf-8") for page in pages}
    stale = {page: new for page, text in old.items() if (new := rewritten(text, sweep)) != text}
    if options.check:
        if stale:
            raise SystemExit(f"run benchmarks/tables.py to update {', '.join(map(str, stale))}")
        return
    folder.mkdir(parents=True, exist_ok=True)
    for report in options.reports:
        (folder / report.name).write_text(compact(report.read_text()))
    for page, text in stale.items():
        page.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
