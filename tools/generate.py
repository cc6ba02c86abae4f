#!/usr/bin/env python3
"""Writes the files that follow from the routine list. FOLDER/NAME comes from templates/FOLDER/NAME.j2."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import batches
import cpp_interface
import fortran.module
import jinja2
import problems
import python_bindings
import reference
import routine_list
from arguments import KINDS
from routine_list import PRECISIONS, Routine, commas

import dropin

TOOLS = Path(__file__).resolve().parent
COMMENTS = {".f90": "! {}", ".md": "<!-- {} -->", ".pyi": "# {}"}


def _braced(items: Iterable[object]) -> str:
    return "{" + commas(items) + "}"


def _each(items: Iterable[object], method: str, *arguments: object) -> list[object]:
    """What that method of each item returns, in one list. A list is spliced in, and None left out."""
    results = (getattr(item, method)(*arguments) for item in items)
    return [x for result in results for x in (result if type(result) is list else [result]) if x is not None]


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TOOLS / "templates"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters.update(commas=commas, braced=_braced, each=_each, quoted='"{}"'.format)
TEMPLATES.tests.update(kind=isinstance)
TEMPLATES.globals.update(
    {kind.__name__: kind for kind in KINDS.values()},
    PRECISIONS=PRECISIONS,
    batch=batches,
    cpp=cpp_interface,
    dropin=dropin,
    fortran=fortran.module,
    python=python_bindings,
    reference=reference,
    problems=problems,
)


def render(name: str, routines: list[Routine], **values: object) -> str:
    """A template's `routines` lacks those whose interfaces are written by hand, which `listed` has too.
    They are its `singles` and its `batches`."""
    generated = [routine for routine in routines if not routine.by_hand]
    values["singles"] = [routine for routine in generated if not routine.single]
    values["batches"] = [routine for routine in generated if routine.single]
    text = TEMPLATES.get_template(f"{name}.j2").render(routines=generated, listed=routines, **values)
    suffix = Path(name).suffix
    notice = COMMENTS.get(suffix, "/* {} */").format("Generated from the routine list. Do not edit.")
    return f"{notice}\n{fortran.module.continued(text) if suffix == '.f90' else text}"


def is_current(path: Path, text: str) -> bool:
    return path.exists() and path.read_text(encoding="utf-8") == text


def _dependencies() -> list[Path]:
    """The list's folder is one, so that a new family is noticed."""
    sources = [path for pattern in ("*.py", "*.j2") for path in TOOLS.rglob(pattern)]
    return [routine_list.FOLDER, *routine_list.files(), fortran.module.C_HEADER, *sources]


def _escaped(path: Path) -> str:
    return str(path).replace(" ", "\\ ").replace("#", "\\#").replace("$", "$$")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", type=Path, nargs="+")
    parser.add_argument(
        "--depfile", type=Path, help="where to tell the build tool what the outputs depend on"
    )
    options = parser.parse_args()

    routines = routine_list.load()
    for output in options.outputs:
        text = render(f"{output.parent.name}/{output.name}", routines)
        # A file that keeps its date is not compiled again.
        if not is_current(output, text):
            output.write_text(text, encoding="utf-8")
    if options.depfile:
        rule = f"{_escaped(options.outputs[0])}: {' '.join(map(_escaped, _dependencies()))}\n"
        options.depfile.write_text(rule, encoding="utf-8")


if __name__ == "__main__":
    main()
