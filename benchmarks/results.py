"""The JSON files of tandem-bench, as losses.py, plot.py and tables.py read them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

OPTIONS = ("itype", "jobz", "jobvl", "jobvr", "side", "uplo", "trans")


class Result(NamedTuple):
    """One row. A library that failed or did not run has no entry in `seconds`."""

    routine: str
    options: str
    m: int
    n: int
    nrhs: int | None
    jobz: str | None
    memory: str
    flops: float
    seconds: dict[str, float]


class Sweep(NamedTuple):
    card: str
    host_threads: int
    versions: dict[str, str]
    results: list[Result]


def result_of(row: dict[str, Any]) -> Result:
    libraries = {"tandem": row["tandem"], **row["peers"]}
    return Result(
        row["routine"],
        "".join(str(row[key]) for key in OPTIONS if row.get(key) is not None),
        row["m"],
        row["n"],
        row.get("nrhs"),
        row.get("jobz"),
        row["memory"],
        row["flops"],
        {name: each["seconds"] for name, each in libraries.items() if each["seconds"]},
    )


def read(paths: Iterable[Path]) -> Sweep:
    """Ends the program with the reason if a file is unfit, or if the files are from different machines."""
    machines, versions = set(), {}
    results: list[Result] = []
    for path in paths:
        try:
            report = json.loads(path.read_text())
            machines.add((report["card"] or "no GPU", report["host_threads"]))
            versions.update(report["versions"])
            results += map(result_of, report["results"])
        except OSError as error:
            raise SystemExit(f"{path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError) as error:
            raise SystemExit(f"{path} is not a report of tandem-bench: {error!r}") from None
    if len(machines) > 1:
        raise SystemExit(f"the files are from different machines: {sorted(machines)}")
    return Sweep(*machines.pop(), versions, results)
