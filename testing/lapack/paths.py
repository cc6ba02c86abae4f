"""The paths through LAPACK's test programs: the routines that each reaches, and its input."""

import argparse
import re
import tomllib
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
FILES = [tomllib.loads(file.read_text(encoding="utf-8")) for file in (ROOT / "src/routines").glob("*.toml")]
ROUTINES = {
    name: file["family"].get("defaults", {}) | entry
    for file in FILES
    for name, entry in file.items()
    if name != "family" and "batch_of" not in entry
}


class TestPath(NamedTuple):
    matrix_types: int
    parts: int
    """How many verdicts it prints: one for the routines, one for the drivers."""
    program: str = "xlintst"
    input: str | None = None
    """LAPACK's own file, which lies beside the program. {} stands for the precision."""
    all_ours: bool = False
    """Whether it tests nothing but Tandem's routines, so that no failure is the host LAPACK's."""
    on_reference: bool = False
    """Whether it runs on the reference LAPACK and BLAS, if they are there. OpenBLAS's hsein misses a
    threshold on the odd matrix, and the rounding errors before them decide which."""


def routines_on(*paths: str) -> list[str]:
    return [
        name for path in paths for name, entry in ROUTINES.items() if path in entry.get("lapack_paths", [])
    ]


# PF, the path of the rectangular full packed format, is the only one that calls lauum. STEPS is
# SEP with the host's drivers on top of Tandem's steps; see host_drivers.c. EV, VX, ES and SX
# are the four parts of one file. The last tests the host's geesx on top of Tandem's steps.
PATHS = {
    "GE": TestPath(11, 2),
    "PO": TestPath(9, 2),
    "TR": TestPath(18, 1),
    "QR": TestPath(8, 1),
    "LQ": TestPath(8, 1),
    "QT": TestPath(1, 1),
    "LS": TestPath(6, 1),
    "PF": TestPath(9, 1, program="xlintstrf"),
    "SEP": TestPath(21, 2, "xeigtst", "sep.in"),
    "SE2": TestPath(21, 2, "xeigtst", "se2.in"),
    "STEPS": TestPath(21, 2, "xeigtst", "sep.in"),
    "SG": TestPath(21, 1, "xeigtst", "{}sg.in"),
    "SVD": TestPath(16, 2, "xeigtst", "svd.in"),
    "NEP": TestPath(21, 1, "xeigtst", "nep.in", on_reference=True),
    "EV": TestPath(21, 1, "xeigtst", "{}ed.in", all_ours=True),
    "VX": TestPath(21, 1, "xeigtst", "{}ed.in", all_ours=True),
    "ES": TestPath(21, 1, "xeigtst", "{}ed.in", all_ours=True),
    "SX": TestPath(21, 1, "xeigtst", "{}ed.in", on_reference=True),
    "MIXED": TestPath(11, 1, "xlintst", "{}test.in"),
}
NAMED = {
    "SEP": ["ST"],
    "SE2": ["ST"],
    "STEPS": ["ST"],
    "SVD": ["BD"],
    "NEP": ["HS"],
    "MIXED": ["GESV", "POSV"],
}
"""What a program's output calls a path, after the precision."""
ERROR_EXITS = {
    "SVD": ["BD", "GESVD", "GESDD"],
    "EV": ["GEEV"],
    "VX": ["GEEVX"],
    "ES": ["GEES"],
    "SX": ["GEESX"],
}
"""Likewise for its tests of the error exits, where those go by other names."""


class Job(NamedTuple):
    """One run of one program."""

    program: str
    precision: str
    panel: str
    paths: list[str]
    mixed_precision: str = ""
    stages: str = "auto"


def counted(*values: object) -> list[str]:
    return [str(len(values)), " ".join(map(str, values))]


def own_input(job: Job, options: argparse.Namespace) -> Path | None:
    name = PATHS[job.paths[0]].input
    return options.programs / name.format(job.precision) if name else None


def shortened(file: Path, path: str, options: argparse.Namespace) -> str:
    """Each block size in the file is a round of all tests, on new matrices. Tandem ignores the size. For
    MIXED, each number of right-hand sides is a round."""
    text = file.read_text(encoding="ascii")
    in_parts = file.name.endswith("ed.in")
    if in_parts:
        text = next(part for part in re.split(r"\n(?=[A-Z]{3} +Data)", text) if part[1:3] == path)
    lines = text.rstrip().splitlines()
    if path == "SVD" and options.shapes:
        rows, columns = zip(*options.shapes, strict=True)
        lines[1:4] = [*counted(*rows), counted(*columns)[1]]
    elif path != "SVD" and options.orders:
        lines[1:3] = counted(*options.orders)
    if options.rounds and not in_parts:
        place = 4 if path == "SVD" else 3
        lines[place] = str(min(options.rounds, int(lines[place].split()[0])))
    return "\n".join(lines) + "\n"


def input_file(job: Job, options: argparse.Namespace) -> str:
    if file := own_input(job, options):
        return shortened(file, job.paths[0], options)

    if job.paths == ["PF"]:
        types = range(1, PATHS["PF"].matrix_types + 1)
        sizes = [min(size, 50) for size in options.sizes[:9]]  # all that this program takes
        lines = ["Tandem", *counted(*sizes), *counted(*options.nrhs), *counted(*types), "30.0", "T"]
        return "\n".join(lines) + "\n"

    lines = [
        "Tandem",
        *counted(*options.sizes),  # M
        *counted(*options.sizes),  # N
        *counted(*options.nrhs),
        *counted(1),  # NB: the host LAPACK's block size, which Tandem does not use
        "1",  # NX
        *counted(50),  # RANK
        "30.0",  # LAPACK's own threshold for test ratios
        *["T"] * 3,  # routines, drivers and error exits
        *(f"{job.precision.upper()}{path} {PATHS[path].matrix_types}" for path in job.paths),
    ]
    return "\n".join(lines) + "\n"
