#!/usr/bin/env python3
"""Runs the linalg tests of the installed NumPy and SciPy, with every non-empty call sent to the device.

Each test that does not pass under `tandem run` is run again without it, and counts against Tandem if it
passes there. So does a module of which the log shows nothing on the device.
"""

import argparse
import importlib.util
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
NEEDED = ["numpy", "scipy", "pytest", "hypothesis"]
SKIPPED = 77

DEFAULTS = {
    "OPENBLAS_NUM_THREADS": "1",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTHONHASHSEED": "0",
    # The few tests that need 16 GB or more then skip themselves.
    "NPY_AVAILABLE_MEM": "4GB",
    "SCIPY_AVAILABLE_MEM": "4GB",
}

MODULES = [
    "numpy.linalg",
    "scipy.decomp",
    "scipy.basic",
    "scipy.lapack",
    "scipy.matfuncs",
    "scipy.decomp_update",
    "scipy.interpolative",
    "scipy.batch",
    "scipy.solvers",
    "scipy.decomp_cossin",
    "scipy.decomp_lu",
    "scipy.decomp_cholesky",
    "scipy.decomp_polar",
    "scipy.procrustes",
    "scipy.solve_toeplitz",
    "scipy.special_matrices",
    "scipy.blas",
    "numpy.regression",
    "numpy.deprecations",
]
"""Those that reach a routine of Tandem's. scipy.basic stands for scipy.linalg.tests.test_basic."""


@dataclass
class Run:
    """One pytest process, or the sum of several."""

    outcomes: dict[str, tuple[str, str]] = field(default_factory=dict)
    """For each test, how it ended, and pytest's account of that."""
    calls: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By routine and place."""
    problems: list[str] = field(default_factory=list)

    def add(self, other: "Run") -> None:
        self.outcomes |= other.outcomes
        self.calls += other.calls
        self.problems += other.problems

    def tests_that(self, outcome: str) -> set[str]:
        return {name for name, (end, _) in self.outcomes.items() if end == outcome}


def import_name(module: str) -> str:
    package, _, name = module.partition(".")
    return f"{package}.linalg.tests.test_{name}"


def is_installed(module: str) -> bool:
    """Older releases lack some of the modules."""
    package, *path = import_name(module).split(".")
    directory = Path(importlib.util.find_spec(package).origin).parent
    return directory.joinpath(*path).with_suffix(".py").is_file()


def run_pytest(prefix: list[object], settings: dict[str, str], arguments: list[str], scratch: Path) -> Run:
    inherited = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    search = [str(HERE), *(str(Path(p).resolve()) for p in os.getenv("PYTHONPATH", "").split(":") if p)]
    outcomes = scratch / "outcomes"
    outcomes.touch()
    # With --capture=sys, what Tandem writes to file descriptor 2 comes through.
    pytest = [sys.executable, "-B", "-m", "pytest", "-p", "outcomes", "-p", "no:cacheprovider", "--quiet"]
    pytest += [
        "--capture=sys",
        "--assert=plain",
        "--tb=short",
        "--disable-warnings",
        f"--outcomes={outcomes}",
    ]
    result = subprocess.run(
        [*prefix, *pytest, "--pyargs", *arguments],
        cwd=scratch,
        env=DEFAULTS | inherited | settings | {"PYTHONPATH": ":".join(search)},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )

    run = Run()
    for name, outcome, detail in map(json.loads, outcomes.read_text().splitlines()):
        run.outcomes[name] = outcome, detail
    call = re.compile(r"^tandem: (\w+) (?:.* )?on=(\w+).*\n", re.MULTILINE)
    run.calls.update(call.findall(result.stderr))
    ordinary = (0, 1, 5)  # all passed, some failed, the share is empty
    if result.returncode not in ordinary or run.tests_that("unfinished"):
        where = "".join(f" in {name}" for name in run.tests_that("unfinished"))
        output = result.stdout[-2000:] + call.sub("", result.stderr)[:4000]
        run.problems.append(f"pytest ended with {result.returncode}{where}\n{output}")
    return run


def run_share(module: str, share: int, options: argparse.Namespace) -> tuple[Run, Run]:
    """With Tandem, and then without it the tests that did not pass."""
    settings = {"TANDEM_BACKEND": options.backend, "TANDEM_MIN_SIZE": "0", "TANDEM_LOG": "1"}
    arguments = [import_name(module), "-k", options.keyword, *["--plain-stacks"] * options.plain_stacks]
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        chosen = f"--share={share}/{options.shares * options.one_in}"
        ours = run_pytest([options.tandem, "run"], settings, [*arguments, chosen], Path(first))
        doubtful = ours.tests_that("failed") | ours.tests_that("skipped")
        if not doubtful:
            return ours, Run()
        only = Path(second) / "only"
        only.write_text(json.dumps(sorted(doubtful)))
        return ours, run_pytest([], {}, [*arguments, f"--only={only}"], Path(second))


def report(module: str, ours: Run, plain: Run, backend: str) -> bool:
    """Prints the verdict on a module, and tells whether it is good."""
    problems = ours.problems + [f"without Tandem, {problem}" for problem in plain.problems]
    for test in sorted(plain.tests_that("passed")):
        outcome, detail = ours.outcomes[test]
        problems.append(f"{test} {outcome}, and passes without Tandem\n{detail}")
    if unmatched := ours.tests_that("failed") - plain.outcomes.keys():
        problems.append(f"failed, and not found without Tandem: {', '.join(sorted(unmatched))}")
    on_device = sum(count for (_, place), count in ours.calls.items() if place == backend)
    if on_device == 0:
        problems.append(f"the log shows no call on {backend}")

    print(
        f"{module:<24} {'FAILED' if problems else 'ok':<6} {len(ours.tests_that('passed')):>5} passed,"
        f" {len(plain.tests_that('failed'))} failed without Tandem too,"
        f" {len(plain.tests_that('skipped'))} skipped; {on_device} of {ours.calls.total()} calls on {backend}"
    )
    for problem in problems:
        print(f"  {problem}".replace("\n", "\n    "))
    sys.stdout.flush()
    return not problems


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("modules", nargs="*", metavar="MODULE", help="such as scipy.basic; by default, all that reach Tandem")
    add("--tandem", type=Path, default=HERE.parents[1] / "build/src/command/tandem", help="the command")
    add("--backend", choices=["sim", "cuda"], default="sim")
    add("--keyword", "-k", default="", help="pytest's expression for choosing tests by name")
    add("--plain-stacks", action="store_true", help="leave out the strided copies of NumPy's stacked cases")
    add("--one-in", type=int, default=1, metavar="N", help="run only about one test in N")
    add("--shares", type=int, default=1, metavar="N", help="divide each module among N processes")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="the most processes at a time")
    add("--skip-without-device", action="store_true", help=f"exit with {SKIPPED} if there is no GPU")
    options = parser.parse_args()
    if min(options.one_in, options.shares, options.jobs) < 1:
        parser.error("--one-in, --shares and --jobs must be at least 1")
    options.tandem = options.tandem.resolve()
    return options


def reason_to_skip(options: argparse.Namespace) -> str | None:
    variables = os.environ | {"TANDEM_BACKEND": options.backend}
    description = subprocess.check_output([options.tandem, "info"], env=variables, text=True)
    absent = re.search(r"^gpu: not in use: .*", description, re.MULTILINE)
    return absent[0] if absent else None


def main() -> int:
    options = parse_options()
    if options.skip_without_device and (reason := reason_to_skip(options)):
        print(reason)
        return 1 if os.getenv("REQUIRE_GPU") else SKIPPED
    if absent := [name for name in NEEDED if importlib.util.find_spec(name) is None]:
        print(f"{sys.executable} lacks {', '.join(absent)}")
        return 1 if os.getenv("CI") == "true" else SKIPPED

    start = time.monotonic()
    good, total = True, Run()
    with ThreadPoolExecutor(options.jobs) as pool:
        shares = range(0, options.shares * options.one_in, options.one_in)
        pending = {
            module: [pool.submit(run_share, module, share, options) for share in shares]
            for module in options.modules or filter(is_installed, MODULES)
        }
        for module, futures in pending.items():
            ours, plain = Run(), Run()
            for future in futures:
                with_tandem, without = future.result()
                ours.add(with_tandem)
                plain.add(without)
            good &= report(module, ours, plain, options.backend)
            total.add(ours)

    routines = sorted(routine for routine, place in total.calls if place == options.backend)
    print(f"on {options.backend}: {' '.join(routines)}")
    seconds = time.monotonic() - start
    print(f"{'ok' if good else 'FAILED'}: {len(total.tests_that('passed'))} passed in {seconds:.0f} s")
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())
