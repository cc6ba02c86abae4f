#!/usr/bin/env python3
"""Writes the files that follow from the routine list. Without outputs, prints the routines' names."""

import argparse
from pathlib import Path

import fortran.module
import lapack_symbols
import library_sources
import public_headers
import routine_list

WRITERS = {
    "routines.h": public_headers.c_header,
    "routines.hpp": public_headers.cpp_header,
    "calls.hpp": library_sources.calls_header,
    "routines.cpp": library_sources.c_source,
    "lapack_symbols.cpp": lapack_symbols.source,
    "tandem.f90": fortran.module.source,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", type=Path, nargs="+", help="the files in src/routines, in order")
    parser.add_argument("--outputs", type=Path, nargs="+", default=[], help=f"any of {', '.join(WRITERS)}")
    options = parser.parse_args()

    routines = routine_list.load(options.families)
    if not options.outputs:
        print(*(r.name_in(precision) for r in routine_list.generated(routines) for precision in r.precisions))
    for output in options.outputs:
        if output.name not in WRITERS:
            parser.error(f"cannot write {output.name}")
        comment = "! {}" if output.suffix == ".f90" else "/* {} */"
        lines = [
            comment.format("Generated from the routine list. Do not edit."),
            *WRITERS[output.name](routines),
        ]
        output.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
