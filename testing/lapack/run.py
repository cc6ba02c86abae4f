#!/usr/bin/env python3
"""Runs LAPACK's own test programs on the drop-in, with every non-empty call sent to the device.

The programs exit with 0 whatever happens, so their output and Tandem's log decide. A failure that the same
program has without Tandem is the host LAPACK's, and does not count, unless Tandem has replaced the routine
that fails, or its ratio is far worse with Tandem.
"""

import argparse
import ctypes
import itertools
import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from output import complaints, unexcused
from paths import ERROR_EXITS, NAMED, PATHS, ROOT, ROUTINES, Job, input_file, own_input, routines_on

FAMILIES = {
    whole[1:]: name
    for name, routine in ROUTINES.items()
    for whole in routine.get("names", {"d": "d" + routine.get("real_name", name)}).values()
}
"""The routine for a name without its first letter, where those differ."""
SKIPPED = 77

MIXED = {"d": "ds", "z": "zc"}
LOW_PRECISIONS = ["fp32", "tf32", "fp16", "split_fp16"]
REFINED_SHARE = 0.6
"""Of the systems that have a solution. Up to a third are made too ill-conditioned for a low precision."""
LEAST_REFINED = 8
"""Smaller systems do not count: LAPACK's bound for them is within the rounding errors of a residual."""


class Verdict(NamedTuple):
    summary: str
    problems: list[str]


def run_program(
    job: Job, options: argparse.Namespace, variables: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    inherited = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    if all(PATHS[path].on_reference for path in job.paths):
        directories = [options.programs, options.programs.parent / "blas", inherited.get("LD_LIBRARY_PATH")]
        inherited["LD_LIBRARY_PATH"] = ":".join(map(str, filter(None, directories)))
    return subprocess.run(
        [options.programs / (job.program + job.precision)],
        input=input_file(job, options),
        env={"OPENBLAS_NUM_THREADS": "1", **inherited, **variables},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )


def unfinished(job: Job, output: str) -> list[str]:
    problems = [] if "End of tests" in output else ["the program did not reach its end"]
    rounds = max(1, len(re.findall(r"^ \w{3}: +NB =", output, re.MULTILINE)))
    named = [(path, job.precision.upper() + end) for path in job.paths for end in NAMED.get(path, [path])]
    for path, name in named:
        verdicts = re.findall(rf"{name}.*(?:passed|failed to pass) the threshold", output)
        exits = "|".join(job.precision.upper() + rf"{end}\b" for end in ERROR_EXITS.get(path, []))
        exits = exits or ("RFP" if path == "PF" else name)
        error_exits = re.findall(rf"(?:{exits}).*the tests of the error exits", output)
        # xeigtst tests the error exits once, and for SG has none.
        expected_exits = int(path != "SG") if PATHS[path].input else PATHS[path].parts
        expected_exits = max(expected_exits, len(ERROR_EXITS.get(path, [])))
        if len(verdicts) < rounds * PATHS[path].parts or len(error_exits) < expected_exits:
            problems.append(f"a result for {name} is missing")
    return problems


def read_log(job: Job, log: str, backend: str) -> tuple[Counter[str], list[str]]:
    """The calls on the device for each routine, and the lines that should not be there."""
    excuses = r"nothing to do|\w+ is (negative|(less|greater) than .*|not .*|too small)"
    arguments = [argument for routine in ROUTINES.values() for argument in routine["arguments"].values()]
    excuses += "".join("|" + re.escape(argument["why"]) for argument in arguments if "why" in argument)
    excuses += "".join(f"|{why}" for routine in ROUTINES.values() for why in routine.get("needs_lapack", {}))
    calls: Counter[str] = Counter()
    strays = []
    for line in log.splitlines():
        if not line.startswith("tandem: "):
            continue
        name = line.split()[1][1:].rstrip(":")
        routine = FAMILIES.get(name, name)
        if f" on={backend} " in line and " error=" not in line:
            calls[routine] += 1
            if ROUTINES[routine].get("panels") and f" panel={job.panel} " not in line:
                strays.append(line)
        elif not re.search(rf'on=cpu .*reason="({excuses})"$', line):
            strays.append(line)
    return calls, strays


def refinements(job: Job, log: str) -> tuple[list[str], list[str]]:
    """How often each solver refined, and those that pass LAPACK's tests by falling back too often."""
    shares, problems = [], []
    for name in (job.precision + ending.lower() for ending in NAMED["MIXED"]):
        solved = re.findall(rf"^tandem: {name} .*?\bn=(\d+) .* info=0 iter=(-?\d+)", log, re.MULTILINE)
        iters = [int(steps) for n, steps in solved if int(n) >= LEAST_REFINED]
        refined = [steps for steps in iters if steps >= 0]
        shares.append(
            f"{name} refined {len(refined)} of {len(iters)} in up to {max(refined, default=0)} steps"
        )
        if len(refined) < REFINED_SHARE * len(iters) or not any(refined):
            problems.append(f"{name} refined too few systems")
        if -1 in iters:
            problems.append(f"{name} took FP64 outright, though {job.mixed_precision} was forced")
    return shares, problems


def preloads(job: Job, options: argparse.Namespace) -> list[Path]:
    return [options.host_drivers, options.library] if job.paths == ["STEPS"] else [options.library]


def judge(job: Job, options: argparse.Namespace) -> Verdict:
    started = time.monotonic()
    variables = {
        "LD_PRELOAD": ":".join(map(str, preloads(job, options))),
        "TANDEM_BACKEND": options.backend,
        "TANDEM_PANEL": job.panel,
        "TANDEM_STAGES": job.stages,
        "TANDEM_MIXED_PRECISION": job.mixed_precision,
        "TANDEM_BLOCK": str(options.block),
        "TANDEM_MIN_SIZE": "0",
        "TANDEM_BLAS": options.blas,
        "TANDEM_LOG": "1",
    }
    result = run_program(job, options, variables)
    calls, strays = read_log(job, result.stderr, options.backend)

    problems = unfinished(job, result.stdout)
    if result.returncode != 0:
        problems += [f"exit status {result.returncode}", *result.stderr.splitlines()[-3:]]
    problems += [f"unexpected in the log: {line}" for line in strays[:10]]
    routines = routines_on(*job.paths)
    problems += [f"{routine} never ran on={options.backend}" for routine in routines if not calls[routine]]

    found = complaints(result.stdout)
    excusable = found and not any(PATHS[path].all_ours for path in job.paths)
    excused = complaints(run_program(job, options, {}).stdout) if excusable else {}
    problems += unexcused(found, excused)

    tests = sum(map(int, re.findall(r"(\d+) tests (?:run|failed)", result.stdout)))
    summary = (
        f"{job.program}{job.precision} {' '.join(job.paths)} on={options.backend} panel={job.panel} "
        f"stages={job.stages}: {tests} tests, {time.monotonic() - started:.1f} s; "
        f"calls: {', '.join(f'{routine} {calls[routine]}' for routine in routines)}"
    )
    if job.mixed_precision:
        shares, shortfalls = refinements(job, result.stderr)
        summary += f"; from {job.mixed_precision}, {' and '.join(shares)}"
        problems += shortfalls
    if shared := len(found.keys() & excused.keys()):
        summary += f"; {shared} lines of complaint are also there without Tandem"
    return Verdict(summary, problems)


def plan(options: argparse.Namespace) -> list[Job]:
    """Paths share a run where they can, since each run starts the device. One without panels needs only one
    policy."""
    groups: dict[tuple[str, tuple[str, str], str | None], list[str]] = {}
    policies = list(zip(options.panel, itertools.cycle(options.stages)))
    for name in options.paths:
        path = PATHS[name]
        has_panels = any(ROUTINES[routine].get("panels") for routine in routines_on(name))
        for policy in policies if has_panels else policies[-1:]:
            groups.setdefault((path.program, policy, path.input and name), []).append(name)
    plain = [(precision, "") for precision in options.precisions]
    mixed = [(MIXED[p], low) for p in options.precisions if p in MIXED for low in options.mixed_precisions]
    return [
        Job(program, precision, panel, paths, low, stages)
        for (program, (panel, stages), _), paths in groups.items()
        for precision, low in (mixed if paths == ["MIXED"] else plain)
    ]


def reason_to_skip(options: argparse.Namespace) -> str | None:
    library = ctypes.CDLL(str(options.library.with_name("libtandem.so")))
    library.tandem_describe.restype = ctypes.c_char_p
    library.tandem_set_option(b"backend", options.backend.encode())
    absent = re.search(r"^gpu: not in use: .*", library.tandem_describe().decode(), re.MULTILINE)
    return absent[0] if absent else None


def shape(text: str) -> tuple[int, int]:
    rows, columns = text.split("x")
    return int(rows), int(columns)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    programs = next((path.parent for path in Path("/usr/lib").glob("*/lapack/xlintstd")), Path())
    add("--library", type=Path, default=ROOT / "build/src/api/libtandem_lapack.so", help="the drop-in")
    shim = ROOT / "build/testing/lapack/libhost_drivers.so"
    add("--host-drivers", type=Path, default=shim, metavar="LIBRARY", help="what STEPS preloads")
    add("--programs", type=Path, default=programs, metavar="DIR", help="where the programs and *.in are")
    add("--backend", choices=["sim", "cuda"], default="sim", help="the device")
    add("--panel", choices=["cpu", "gpu"], nargs="+", default=["cpu", "gpu"], help="the policies")
    add("--stages", choices=["auto", "1", "2"], nargs="+", default=["1", "2"], help="for each policy in turn")
    add("--block", type=int, default=7, help="TANDEM_BLOCK")
    add("--blas", choices=["auto", "off"], default="off", help="TANDEM_BLAS, for the programs' products")
    add("--precisions", choices=list("sdcz"), nargs="+", default=list("sdcz"), help="the programs")
    add("--mixed-precisions", choices=LOW_PRECISIONS, nargs="+", default=LOW_PRECISIONS, help="for MIXED")
    add("--paths", choices=PATHS, nargs="+", default=list(PATHS), help="LAPACK's test paths")
    add("--sizes", type=int, nargs="+", default=[0, 1, 2, 3, 5, 10, 50], help="M and N, up to 132")
    add("--nrhs", type=int, nargs="+", default=[1, 2, 15], help="right-hand sides, up to 16")
    add("--orders", type=int, nargs="+", help="for xeigtst and MIXED: N, up to 132, in place of the input's")
    add("--shapes", type=shape, nargs="+", metavar="MxN", help="for SVD: up to 20, in place of the input's")
    add("--rounds", type=int, help="for xeigtst and MIXED: how many of the input's rounds, if not all")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="programs to run at a time")
    add("--skip-without-device", action="store_true", help=f"exit with {SKIPPED} if there is no such device")
    options = parser.parse_args()

    options.library = options.library.resolve()
    options.programs = options.programs.resolve()
    options.host_drivers = options.host_drivers.resolve()
    for job in plan(options):
        program = options.programs / (job.program + job.precision)
        for needed in (*preloads(job, options), program, own_input(job, options)):
            if needed and not needed.is_file():
                parser.error(f"{needed} is missing")
    exported = {name for name, each in ROUTINES.items() if each.get("dropin", True) and not each.get("blas")}
    if untested := exported.difference(routines_on(*PATHS)):
        parser.error(f"the routine list has no known lapack_paths for {', '.join(sorted(untested))}")
    return options


def report(verdicts: Iterable[Verdict]) -> int:
    """Returns the exit status."""
    failed = False
    for summary, problems in verdicts:
        print("FAILED" if problems else "ok    ", summary, flush=True)
        for problem in problems[:80]:
            print("      ", problem)
        failed |= bool(problems)
    return int(failed)


def main() -> int:
    options = parse_arguments()
    if options.skip_without_device and (reason := reason_to_skip(options)):
        print(reason)
        return SKIPPED

    with ThreadPoolExecutor(options.jobs) as pool:
        return report(pool.map(lambda job: judge(job, options), plan(options)))


if __name__ == "__main__":
    sys.exit(main())
