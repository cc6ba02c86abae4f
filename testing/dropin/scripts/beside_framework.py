"""usage: beside_framework.py torch|cupy|jax SCENE

NumPy solves in a program that also uses the GPU through that framework.
"""

import ctypes
import multiprocessing
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

FRAMEWORK, SCENE = sys.argv[1:]
library = __import__(FRAMEWORK)


def solve(n: int = 1500) -> None:
    a = np.random.default_rng(n).standard_normal((n, n)) + n * np.eye(n)
    np.testing.assert_allclose(np.linalg.solve(a, a.sum(axis=1)), 1, rtol=1e-10)


def use_gpu() -> None:
    if FRAMEWORK == "torch":
        ones = library.ones(4, device="cuda")
    elif FRAMEWORK == "cupy":
        ones = library.ones(4)
    else:
        ones = library.device_put(np.ones(4), library.devices("gpu")[0])
    assert float(ones.sum()) == 4


def fork() -> None:
    """The first solve must stay on the CPU, and the second go to the GPU."""
    solve()
    assert ctypes.CDLL("libcuda.so.1").cuDeviceGetCount(ctypes.byref(ctypes.c_int())) != 0, "CUDA has started"
    worker = multiprocessing.get_context("fork").Process(target=use_gpu)
    worker.start()
    worker.join()
    assert worker.exitcode == 0
    use_gpu()
    solve()


def capture_in_torch(work: Callable[[], None]) -> None:
    for mode in ("global", "thread_local", "relaxed"):
        x = library.zeros(4, device="cuda").add_(1)
        graph = library.cuda.CUDAGraph()
        with library.cuda.graph(graph, capture_error_mode=mode):
            x.add_(1)
            work()
            x.add_(2)
        graph.replay()
        assert x.tolist() == [4] * 4


def capture_in_cupy(work: Callable[[], None]) -> None:
    runtime = library.cuda.runtime
    for mode in (
        runtime.streamCaptureModeGlobal,
        runtime.streamCaptureModeThreadLocal,
        runtime.streamCaptureModeRelaxed,
    ):
        with library.cuda.Stream(non_blocking=False) as stream:
            x = library.zeros(4)
            x += 1
            stream.begin_capture(mode)
            x += 1
            work()
            x += 2
            stream.end_capture().launch(stream)
            assert x.tolist() == [4] * 4


def capture() -> None:
    """Tandem's first call comes during the first capture. Each new size makes it free and allocate."""
    sizes = iter(range(1000, 2000, 150))

    def work() -> None:
        solve(next(sizes))
        with ThreadPoolExecutor() as pool:
            pool.submit(solve, next(sizes)).result()

    {"torch": capture_in_torch, "cupy": capture_in_cupy}[FRAMEWORK](work)


def full_card() -> None:
    """PyTorch must get all that was free before a solve."""

    def take(size: int) -> object:
        return library.empty(size, dtype=library.uint8, device="cuda")

    use_gpu()
    solve(6000)
    taken = [take(library.cuda.mem_get_info()[0] - 2**30)]
    free = library.cuda.mem_get_info()[0]
    solve(8000)
    taken.append(take(free))


{"start": use_gpu, "fork": fork, "capture": capture, "full_card": full_card}[SCENE]()
