"""Times what Tandem costs a new process: its first large call, and a script that is too small for the GPU.

Times are in milliseconds. The large call's are medians over a few processes. The small script's are the least
of many, since processes differ by far more than Tandem adds.
"""

import argparse
import ctypes
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

LARGE, SMALL = 8192, 1000
FUNCTIONS = {"solve": lambda a: np.linalg.solve(a, a[0]), "eigh": np.linalg.eigh}


def start_cuda() -> float:
    """Returns the time to make the card's context and one cuBLAS handle."""
    start = time.perf_counter()
    driver, handle = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    failed = driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(ctypes.byref(handle), 0)
    if failed or ctypes.CDLL("libcublas.so").cublasCreate_v2(ctypes.byref(handle)):
        raise SystemExit("CUDA or cuBLAS did not start")
    return time.perf_counter() - start


def child(function: str, n: int) -> None:
    """Prints the time of each step. A large matrix is taken twice, after CUDA has started."""
    a = np.random.default_rng(0).random((n, n))
    steps = [start_cuda()] if n == LARGE else []
    for _ in range(2 if n == LARGE else 1):
        start = time.perf_counter()
        FUNCTIONS[function](a)
        steps.append(time.perf_counter() - start)
    print(*steps)


def run(function: str, n: int, preload: Path | None) -> list[float]:
    """Returns the child's steps, and then the time of the whole process."""
    environment = os.environ | ({"LD_PRELOAD": str(preload)} if preload else {})
    command = [sys.executable, __file__, "--child", function, str(n)]
    start = time.perf_counter()
    printed = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return [*map(float, printed.split()), time.perf_counter() - start]


def medians(runs: list[list[float]]) -> list[float]:
    return [1e3 * statistics.median(step) for step in zip(*runs, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dropin", type=Path, help="the path of libtandem_lapack.so")
    parser.add_argument("--small-only", action="store_true", help="leave out what needs a GPU")
    options = parser.parse_args()
    dropin = options.dropin.resolve()
    if not dropin.is_file():
        parser.error(f"{dropin} is missing")

    for function in FUNCTIONS:
        in_turns = [run(function, SMALL, None) + run(function, SMALL, dropin) for _ in range(15)]
        call, script, our_call, our_script = (1e3 * min(step) for step in zip(*in_turns, strict=True))
        print(f"{function} n={SMALL}: script {our_script:.0f}, call {our_call:.1f};", end=" ")
        print(f"without Tandem {script:.0f} and {call:.1f}", flush=True)
    for function in () if options.small_only else FUNCTIONS:
        cuda, first, second, _ = medians([run(function, LARGE, dropin) for _ in range(3)])
        print(
            f"{function} n={LARGE}: CUDA and cuBLAS {cuda:.0f}, first call {first:.0f}, second {second:.0f}"
        )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        child(sys.argv[2], int(sys.argv[3]))
    else:
        main()
