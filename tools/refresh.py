#!/usr/bin/env python3
"""Writes the generated files that are committed: the routines' reference pages, and the Python stub."""

import argparse
from pathlib import Path

import routine_list
from generate import is_current, render

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "docs/reference"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a file is stale")
    options = parser.parse_args()

    routines = routine_list.load()
    texts = {
        ROOT / "python/tandem/_core.pyi": render("tandem/_core.pyi", routines),
        REFERENCE / "README.md": render("reference/README.md", routines),
    }
    for routine in routines:
        page = REFERENCE / routine.family.name / f"{routine.name}.md"
        texts[page] = render("reference/routine.md", routines, routine=routine)
    stale = [path for path, text in texts.items() if not is_current(path, text)]
    orphans = sorted(set(REFERENCE.glob("*/*.md")) - texts.keys())

    if options.check and (stale or orphans):
        names = "\n".join(str(path.relative_to(ROOT)) for path in stale + orphans)
        raise SystemExit(f"{names}\nThese do not agree with the routine list: run `./dev build refresh`.")
    for path in stale:
        path.parent.mkdir(exist_ok=True)
        path.write_text(texts[path], encoding="utf-8")
    for path in orphans:
        path.unlink()


if __name__ == "__main__":
    main()
