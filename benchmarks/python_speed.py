"""Times whole calls from ordinary NumPy arrays: Tandem, and plain NumPy, SciPy or CuPy.

Every timed result is checked. Tandem's time is the best of several calls after the one that starts CUDA.
A peer that takes more than two seconds is timed once. One that --peer-limit stops gives a lower bound.
"""

import argparse
import importlib
import json
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Array = Any
SLOW_SECONDS = 2.0


class Problem(NamedTuple):
    """`call` takes a module with SciPy's or NumPy's functions. `residual` is relative, along a probe."""

    a: Array
    call: Callable[[Any], Any]
    residual: Callable[[Any], float]


def make_problem(function: str, n: int) -> Problem:
    rng = np.random.default_rng(0)
    a, b = rng.standard_normal((n, n)), rng.standard_normal(n)
    if function in ("cholesky", "eigh"):
        a = a + a.T
    if function == "cholesky":
        a[np.diag_indices(n)] += n

    def distance(x: Array, product: Array) -> float:
        return float(np.linalg.norm(a @ x - product) / (np.linalg.norm(a) * np.linalg.norm(x)))

    residuals: dict[str, Callable[[Any], float]] = {
        "solve": lambda x: distance(x, b),
        "cholesky": lambda u: distance(b, u.T @ (u @ b)),
        "eigh": lambda wv: distance(b, wv[1] @ (wv[0] * (wv[1].T @ b))),
        "svd": lambda usv: distance(b, usv[0] @ (usv[1] * (usv[2] @ b))),
    }
    arguments = (a, b) if function == "solve" else (a,)
    return Problem(a, lambda module: getattr(module, function)(*arguments), residuals[function])


class CuPyWithCopies:
    @staticmethod
    def solve(a: Array, b: Array) -> Array:
        cupy = importlib.import_module("cupy")
        return cupy.asnumpy(cupy.linalg.solve(cupy.asarray(a), cupy.asarray(b)))


def timed(problem: Problem, module: Any, limit: float = 0) -> float:
    """After `limit` seconds, if that is not 0, SIGALRM ends the process: nothing else interrupts LAPACK."""
    start = time.perf_counter()
    signal.setitimer(signal.ITIMER_REAL, limit)
    result = problem.call(module)
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    residual = problem.residual(result)
    if not residual < len(problem.a) * np.finfo(float).eps:
        sys.exit(f"a wrong result from {module}: the residual is {residual:.3g}")
    time.sleep(0.2)  # the check's BLAS threads spin for a while, on cores that the next call needs
    return seconds


def best_time(problem: Problem, module: Any, repeats: int, *, starts_cuda: bool, limit: float = 0) -> float:
    first = timed(problem, module, limit)
    if first > SLOW_SECONDS and not starts_cuda:
        return first
    return min(timed(problem, module) for _ in range(repeats))


def this_script(options: argparse.Namespace, *arguments: str) -> list[str]:
    return [sys.executable, __file__, "-n", str(options.n), "--repeats", str(options.repeats), *arguments]


def peer_time(row: str, options: argparse.Namespace) -> float:
    peer, _, function = row.rpartition("-")
    module = CuPyWithCopies if peer == "cupy" else importlib.import_module(f"{peer or 'scipy'}.linalg")
    problem, limit = make_problem(function, options.n), options.peer_limit if options.peer_child else 0
    return best_time(problem, module, options.repeats, starts_cuda=peer == "cupy", limit=limit)


def limited_peer_time(row: str, options: argparse.Namespace) -> float | None:
    """From a child process. None if its first call was stopped."""
    child = this_script(options, "--peer-child", row, "--peer-limit", str(options.peer_limit))
    done = subprocess.run(child, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode == -signal.SIGALRM:
        return None
    done.check_returncode()
    return float(done.stdout)


def under_tandem_run(function: str, options: argparse.Namespace) -> tuple[float, float]:
    """NumPy's best time in a child process, and how much of that was spent in Tandem's routine."""
    child = this_script(options, "--child", function)
    done = subprocess.run(
        ["env", "TANDEM_LOG=1", options.command, "run", *child], capture_output=True, text=True, check=False
    )
    inside = re.findall(r" on=(\w+) .*time=([\d.]+)ms", done.stderr)[-options.repeats :]
    if done.returncode != 0 or len(inside) != options.repeats:
        sys.exit(f"the calls did not reach Tandem:\n{done.stderr}")
    calls = zip(json.loads(done.stdout), inside, strict=True)
    seconds, (place, milliseconds) = min(calls)
    print(f"  numpy.linalg.{function} ran on={place}", file=sys.stderr)
    return seconds, float(milliseconds) / 1e3


def report(row: str, options: argparse.Namespace) -> None:
    peer, _, function = row.rpartition("-")
    note = ""
    if peer == "numpy":
        ours, inside = under_tandem_run(function, options)
        note = f"; {1 - inside / ours:.0%} of it is NumPy's own copying, with the drop-in's dcopy"
    else:
        problem = make_problem(function, options.n)
        ours = best_time(problem, importlib.import_module("tandem.linalg"), options.repeats, starts_cuda=True)
    line = f"{row:12} n={options.n} Tandem {1e3 * ours:9.1f} ms{note}"
    if not options.no_peers:
        limited = options.peer_limit > 0 and peer != "cupy"  # CuPy's first call starts CUDA
        finished = limited_peer_time(row, options) if limited else peer_time(row, options)
        theirs, bound = (options.peer_limit, "> ") if finished is None else (finished, "")
        line += f"; {peer or 'scipy'} {bound}{1e3 * theirs:9.1f} ms; ratio {bound}{theirs / ours:.2f}"
    print(line, flush=True)


def main() -> None:
    rows = ["solve", "cholesky", "eigh", "svd", "numpy-eigh", "numpy-solve", "cupy-solve"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(rows)}; all by default")
    parser.add_argument("-n", type=int, default=8192, help="the order of the matrix")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-peers", action="store_true", help="time only Tandem")
    parser.add_argument(
        "--peer-limit", type=float, default=0, metavar="SECONDS", help="stop NumPy or SciPy after this long"
    )
    parser.add_argument("--command", default="tandem", help="the command for the numpy- rows")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    parser.add_argument("--peer-child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer_child:
        print(peer_time(options.peer_child, options))
        return
    if options.child:
        problem = make_problem(options.child, options.n)
        print(json.dumps([timed(problem, np.linalg) for _ in range(1 + options.repeats)][1:]))
        return
    if unknown := set(options.rows) - set(rows):
        parser.error(f"unknown rows: {', '.join(sorted(unknown))}")
    for row in options.rows or rows:
        report(row, options)


if __name__ == "__main__":
    main()
