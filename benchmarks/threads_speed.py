"""Times threads that call the system's dsyevd_ at once, without and with `tandem run`, once CUDA has started.

The host LAPACK runs with one BLAS thread and with all, and the quicker counts. A case is N,THREADS.
"""

import argparse
import ctypes
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

SECONDS = 0.5


def calls_per_second(n: int, threads: int, seconds: float) -> float:
    ctypes.CDLL("liblapack.so.3", os.RTLD_GLOBAL)
    dsyevd = ctypes.CDLL(None).dsyevd_

    def call_until(end: float) -> int:
        given = np.random.default_rng(n).standard_normal((n, n))
        a, w, work = np.empty((n, n)), np.empty(n), np.empty(2 * n * n + 64 * n + 1)
        iwork, info = np.empty(5 * n + 3, np.int32), ctypes.c_int()
        order, lwork, liwork = (ctypes.byref(ctypes.c_int(size)) for size in (n, work.size, iwork.size))
        arguments = b"V", b"L", order, a.ctypes, order, w.ctypes, work.ctypes, lwork, iwork.ctypes, liwork
        calls = 0
        while calls == 0 or time.perf_counter() < end:
            np.copyto(a, given)
            dsyevd(*arguments, ctypes.byref(info), 1, 1)
            assert info.value == 0
            calls += 1
        return calls

    with ThreadPoolExecutor(threads) as pool:
        start = time.perf_counter()
        return sum(pool.map(call_until, [start + seconds] * threads)) / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["200,1", "200,8", "200,16", "500,8", "1000,8"])
    parser.add_argument("--tandem", default="tandem", help="the command")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        if "LD_PRELOAD" in os.environ:
            calls_per_second(3000, 1, 0)  # enough work to start CUDA
        for n, threads in (map(int, case.split(",")) for case in options.cases):
            print(max(calls_per_second(n, threads, SECONDS) for _ in range(2)))
        return

    def rates(blas_threads: str, *prefix: str) -> list[float]:
        command = [*prefix, sys.executable, __file__, "--serve", *options.cases]
        environment = os.environ | {"OPENBLAS_NUM_THREADS": blas_threads}
        return list(map(float, subprocess.check_output(command, env=environment).split()))

    columns = [rates(threads, *prefix) for prefix in ((), (options.tandem, "run")) for threads in ("1", "")]
    for case, one, every, ours_one, ours_every in zip(options.cases, *columns, strict=True):
        best = max(one, every)
        print(
            f"{case}: {one:.0f} calls a second with one BLAS thread, {every:.0f} with all; with Tandem"
            f" {ours_one:.0f} and {ours_every:.0f}, ratios {ours_one / best:.2f} and {ours_every / best:.2f}"
        )


if __name__ == "__main__":
    main()
