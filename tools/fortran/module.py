"""Puts <tandem/tandem.f90> together."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import Template

from routine_list import PRECISIONS, Routine, commas

from fortran.arguments import TYPES, Form
from fortran.procedures import Family, families

ROOT = Path(__file__).parents[2]
LONGEST_LINE = 120
BITS = {"s": 32, "d": 64, "c": 64, "z": 128, "i32": 32, "i64": 64}
ON_DEVICE = [*(Form(p.letter, rank) for p in PRECISIONS for rank in (1, 2)), Form("i64", 1)]
MEMORY_GENERICS = {
    "allocate": (
        "allocate",
        "Points an array at new device memory, whose elements the program must not touch.",
    ),
    "upload": ("upload", "Points `to` at new device memory, and copies `from` to it."),
    "copy": ("copy", "Copies between two arrays of one shape, in any kinds of memory."),
    "download": ("copy", "The same, by the name that pairs with tandem_upload."),
    "free": ("free", "Frees what tandem_allocate or tandem_upload made, if the pointer is associated."),
}


def _template(name: str) -> str:
    return (ROOT / "src/fortran" / f"{name}.f90.in").read_text(encoding="utf-8")


def _error_codes() -> Iterator[str]:
    header = (ROOT / "include/tandem/tandem.h").read_text(encoding="utf-8")
    for name, value in re.findall(r"#define (TANDEM_ERROR_\w+) \((-\d+)\)", header):
        yield f"integer, parameter, public :: {name.lower()} = {value}"


def _generic(name: str, doc: str, specifics: Iterable[str]) -> Iterator[str]:
    yield from (f"! {line}" for line in textwrap.wrap(doc, LONGEST_LINE - 4))
    yield f"public :: tandem_{name}\ninterface tandem_{name}"
    yield f"  module procedure {commas(specifics)}\nend interface\n"


def _generics(routines: list[Routine]) -> Iterator[str]:
    for name, (stem, doc) in MEMORY_GENERICS.items():
        yield from _generic(name, doc, (f"{stem}_{form}" for form in ON_DEVICE))
    for routine in routines:
        domains = {f.specific_name(v): v.precision.domain for f in families(routine) for v in f.variants}
        yield from _generic(routine.name, routine.doc, domains)
        if routine.real_name:
            doc = f"LAPACK's name for {routine.name} with real scalars."
            yield from _generic(routine.real_name, doc, (name for name in domains if domains[name] == "real"))


def _description(form: Form) -> Iterator[str]:
    """The function that finds an array's steps from the addresses of its elements."""
    first, below, beside = ("1", "2", None) if form.rank == 1 else ("1, 1", "2, 1", "1, 2")
    yield f"type(array) function {form}(a) result(found)"
    yield f"  {TYPES[form.element]}, intent(in), target, optional :: a({form.colons})"
    yield "  found = array()\n  if (.not. present(a)) return"
    shape = f"size(a, 1, i8), {'size(a, 2, i8)' if beside else 1}"
    narrow = ".true." if form.element == "i32" else ".false."
    yield f"  found = array(.true., {narrow}, {shape}, bytes={BITS[form.element] // 8})"
    yield "  if (found%rows == 0 .or. found%cols == 0) return"
    yield f"  found%first = address(c_loc(a({first})))"
    yield f"  if (found%rows > 1) found%down = address(c_loc(a({below}))) - found%first"
    if beside:
        yield f"  if (found%cols > 1) found%across = address(c_loc(a({beside}))) - found%first"
    yield "end function\n"


def _procedures(all_families: list[Family]) -> Iterator[str]:
    for form in (*ON_DEVICE, Form("i32", 1)):
        yield from _description(form)
    for form in ON_DEVICE:
        yield Template(_template("memory")).substitute(
            form=form,
            type=TYPES[form.element],
            bits=BITS[form.element],
            rank=form.rank,
            colons=form.colons,
            extents="n" if form.rank == 1 else "m, n",
            each_extent=commas(f"extents({i + 1})" for i in range(form.rank)),
        )
    for precision in PRECISIONS:
        parts = "wr, wi" if precision.domain == "real" else "w"
        letter = precision.letter
        yield Template(_template("selection")).substitute(letter=letter, type=TYPES[letter], parts=parts)
    for family in all_families:
        yield f"! ---- {family.routine.name} ----\n"
        yield from family.body()
        yield from family.specifics()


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


def _block(lines: Iterable[str], depth: int) -> str:
    """Indented for a placeholder that stands so deep."""
    return textwrap.indent("\n".join(lines), "  " * depth).strip()


def source(routines: list[Routine]) -> Iterator[str]:
    all_families = [family for routine in routines for family in families(routine)]
    text = Template(_template("module")).substitute(
        error_codes=_block(_error_codes(), 1),
        most_arguments=max(len(family.positions) for family in all_families),
        generics=_block(_generics(routines), 1),
        c_functions=_block((line for family in all_families for line in family.c_functions()), 2),
        support=_block([_template("support")], 1),
        procedures=_block(_procedures(all_families), 1),
    )
    for line in text.splitlines():
        yield from _continued(line)
