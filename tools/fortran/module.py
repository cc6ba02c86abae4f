"""What the template of <tandem/tandem.f90> needs."""

import re
from collections.abc import Iterator
from pathlib import Path

from routine_list import PRECISIONS, Routine

from fortran.arguments import TYPES, Form
from fortran.formula import translate
from fortran.procedures import Body, bodies

__all__ = ["TYPES", "Form", "bodies", "translate"]

C_HEADER = Path(__file__).resolve().parents[2] / "include/tandem/tandem.h"
LONGEST_LINE = 120
ON_DEVICE = [*(Form(p.letter, rank) for p in PRECISIONS for rank in (1, 2)), Form("i64", 1)]


def error_codes() -> list[tuple[str, str]]:
    return re.findall(r"#define (TANDEM_ERROR_\w+) \((-\d+)\)", C_HEADER.read_text(encoding="utf-8"))


def all_bodies(routines: list[Routine]) -> list[Body]:
    return [body for routine in routines for body in bodies(routine)]


def specifics(routine: Routine, domain: str | None = None) -> list[str]:
    variants = [(body, variant) for body in bodies(routine) for variant in body.variants]
    return [body.specific_name(v) for body, v in variants if domain in (None, v.precision.domain)]


def batched_forms(routines: list[Routine]) -> list[Form]:
    batches = all_bodies([routine for routine in routines if routine.single])
    forms = {each.form for body in batches for v in body.variants for each in body.bindings(v).values()}
    return sorted(form for form in forms if form and form.batched)


def _continued(line: str) -> Iterator[str]:
    """Breaks a long statement after commas that are outside its strings."""
    indent = " " * (len(line) - len(line.lstrip()) + 4)
    while len(line) > LONGEST_LINE and not line.lstrip().startswith("!"):
        ends = [
            m.end()
            for m in re.finditer(", ", line[: LONGEST_LINE - 1])
            if line.count("'", 0, m.end()) % 2 == 0
        ]
        yield f"{line[: ends[-1]]}&"
        line = indent + line[ends[-1] :]
    yield line


def continued(text: str) -> str:
    return "".join(f"{part}\n" for line in text.splitlines() for part in _continued(line))
