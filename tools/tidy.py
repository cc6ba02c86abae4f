"""Runs clang-tidy on C, C++ and CUDA files side by side, for `./dev lint`.

Most of a run would go into the same few library headers. clang-tidy cannot write a precompiled header, but it
does build and cache Clang modules, so files with the same costly headers share a module of them: a prelude.
A prelude holds only headers that the file includes anyway, so a missing #include is still an error.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# Huge pages spare clang-tidy most of its page faults.
ENVIRONMENT = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", **os.environ}

# Clang reads this before any CUDA file, unless told -nocudainc.
CUDA_BUILTINS = "__clang_cuda_runtime_wrapper.h"

# Each header here saves its parsing, but splits the files among more preludes.
COSTLY_HEADERS = (
    "complex",
    "functional",
    "memory",
    "algorithm",
    "vector",
    "future",
    "fmt/core.h",
    "catch2/catch.hpp",
    "catch2/catch_test_macros.hpp",
)

# The build's precompiled headers would hide a missing #include, and its outputs are not to be written.
BUILD_ONLY_FLAGS = re.compile(r" (-fpch-preprocess|-include(-pch)? \S*precompiled\S*|-MD|-(MQ|MF|o|c) \S+)")
INCLUDE = re.compile(r'^#include [<"]([^>"]+)', re.MULTILINE)
CONFIGURES_A_HEADER = re.compile(r"^#define .*^#include ", re.MULTILINE | re.DOTALL)

Prelude = tuple[str, ...]


@dataclass(frozen=True)
class Unit:
    """A source file, and its flags as seen from the build directory."""

    source: Path
    flags: list[str]


@dataclass(frozen=True)
class Job:
    """One run of clang-tidy."""

    source: Path
    arguments: list[str]
    prelude_flags: list[str]


def compile_commands(build: Path) -> list[dict[str, str]]:
    entries: list[dict[str, str]] = json.loads((build / "compile_commands.json").read_text())
    return [entry | {"command": BUILD_ONLY_FLAGS.sub("", entry["command"])} for entry in entries]


def compiled_units(build: Path) -> dict[Path, list[Unit]]:
    units: dict[Path, list[Unit]] = {}
    for entry in compile_commands(build):
        source = (build / entry["file"]).resolve()
        flags = dropwhile(lambda word: not word.startswith("-"), shlex.split(entry["command"]))
        units.setdefault(source, []).append(Unit(source, list(flags)))
    return units


def kernel_unit(source: Path, toolkit: Path) -> Unit:
    flags = ["-xcuda", "-std=c++20", f"-I{ROOT}/include", f"-I{ROOT}/src", "--cuda-host-only", "-nocudalib"]
    flags += [f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl", f"-isystem{toolkit}/include"]
    return Unit(source, [*flags, "-Wno-unknown-cuda-version"])


def outside_headers(unit: Unit, build: Path) -> set[str]:
    """What the source, and those of our headers that it reaches, include from elsewhere."""
    search = [build / flag[2:] for flag in unit.flags if flag.startswith("-I")]
    outside, reached, unread = set(), {unit.source}, [unit.source]
    while unread:
        file = unread.pop()
        for name in INCLUDE.findall(file.read_text()):
            candidates = (directory / name for directory in (file.parent, *search))
            header = next((path.resolve() for path in candidates if path.is_file()), None)
            if header is None:
                outside.add(name)
            elif header not in reached:
                reached.add(header)
                unread.append(header)
    return outside


def prelude_of(unit: Unit, build: Path) -> Prelude:
    if unit.source.suffix == ".c" or CONFIGURES_A_HEADER.search(unit.source.read_text()):
        return ()
    included = outside_headers(unit, build)
    costly = tuple(name for name in COSTLY_HEADERS if name in included)
    return (CUDA_BUILTINS, *costly) if unit.source.suffix == ".cu" else costly


def write_module(prelude: Prelude, directory: Path) -> list[str]:
    """Returns the flags that make a file start with it."""
    directory.mkdir()
    # Catch2's two versions have different headers.
    lines = (f"#if __has_include(<{name}>)\n#include <{name}>\n#endif\n" for name in prelude)
    (directory / "prelude.hpp").write_text("".join(lines))
    (directory / "prelude.modulemap").write_text('module prelude [system] { header "prelude.hpp" export * }')
    return [
        "-fmodules",
        "-fno-implicit-module-maps",
        f"-fmodule-map-file={directory}/prelude.modulemap",
        f"-fmodules-cache-path={directory}",
        f"-include{directory}/prelude.hpp",
        *(["-nocudainc"] if CUDA_BUILTINS in prelude else []),
    ]


def own_macros_ignored(flags: list[str]) -> list[str]:
    """No library header reads them, so files that differ only in these can share a module."""
    names = (flag[2:].partition("=")[0] for flag in flags if flag.startswith("-DTANDEM_"))
    return [f"-fmodules-ignore-macro={name}" for name in names]


def unit_jobs(units: list[Unit], build: Path, scratch: Path) -> list[Job]:
    preludes = [prelude_of(unit, build) for unit in units]
    shared = [prelude for prelude, users in Counter(preludes).items() if prelude and users > 1]
    modules = {prelude: write_module(prelude, scratch / str(k)) for k, prelude in enumerate(shared)}
    return [
        Job(
            unit.source,
            ["--", *unit.flags, "-Wno-unknown-warning-option"],
            [*modules[prelude], *own_macros_ignored(unit.flags)] if prelude in modules else [],
        )
        for unit, prelude in zip(units, preludes, strict=True)
    ]


def header_job(source: Path, build: Path, scratch: Path) -> Job:
    """clang-tidy takes a header's flags from the nearest source in a database."""
    entries = compile_commands(build)
    for entry in entries:
        entry["command"] += f" -c {shlex.quote(entry['file'])}"
    (scratch / "compile_commands.json").write_text(json.dumps(entries))
    return Job(source, ["-p", str(scratch), "--extra-arg=-Wno-unknown-warning-option"], [])


def passes(job: Job, clang_tidy: Path, build: Path) -> bool:
    def run(*flags: str) -> subprocess.CompletedProcess[str]:
        command = [str(clang_tidy), "--quiet", str(job.source), *job.arguments, *flags]
        return subprocess.run(
            command, cwd=build, env=ENVIRONMENT, capture_output=True, text=True, check=False
        )

    # Not every standard library need work as a module, so only a run without one can fail a file.
    if job.prelude_flags and run(*job.prelude_flags).returncode == 0:
        return True
    result = run()
    name = os.path.relpath(job.source)
    if result.returncode != 0:
        print(
            f"{result.stdout}{result.stderr}clang-tidy ended with {result.returncode} on {name}", flush=True
        )
    elif job.prelude_flags:
        print(f"clang-tidy had to read {name} again, without its prelude", file=sys.stderr)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", type=Path, required=True)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cuda-toolkit", type=Path)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("sources", type=Path, nargs="*")
    options = parser.parse_args()
    build = options.build.resolve()
    compiled = compiled_units(build)

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        units: list[Unit] = []
        jobs = []
        for source in map(Path.resolve, options.sources):
            if source.suffix in (".h", ".hpp"):
                jobs.append(header_job(source, build, Path(scratch)))
            elif source.suffix == ".cu" and options.cuda_toolkit:
                units.append(kernel_unit(source, options.cuda_toolkit))
            elif source in compiled:
                units += compiled[source]
            else:
                name = os.path.relpath(source)
                print(f"clang-tidy leaves out {name}, which this build does not compile", file=sys.stderr)
        jobs += unit_jobs(units, build, Path(scratch))
        # The longest first, so that no core waits for the last.
        jobs.sort(key=lambda job: job.source.stat().st_size, reverse=True)
        verdicts = list(pool.map(lambda job: passes(job, options.clang_tidy.absolute(), build), jobs))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
