"""Times builds of libtandem.so against each other in one process, and says whether their bits agree.

A case is ROUTINE:N, such as dgetrf:1000, and runs on device and on host arrays. The builds take turns, and a
time is the least of its build's. Ratios are over the first build.
"""

import argparse
import ctypes
import hashlib
import os
import time
from pathlib import Path

import numpy as np

# The C arguments. Letters in quotes are options, and the names in MATRICES bring their leading dimension.
SIGNATURES = {
    "getrf": "n n general pivots",
    "gesv": "n 1 general pivots vector n",
    "getrs": "'N' n n definite pivots general",
    "getri": "n definite pivots",
    "potrf": "'L' n definite",
    "posv": "'U' n n definite general",
    "trtrs": "'L' 'N' 'N' n 1 definite vector n",
    "trtri": "'L' 'N' n definite",
    "lauum": "'L' n definite",
    "potri": "'U' n definite",
    "geqrf": "n n general vector",
    "gelqf": "n n general vector",
    "orgqr": "n n n small zeros",
    "ormqr": "'L' 'T' n n n small zeros general",
    "gels": "'N' n n 1 general vector n",
    "sytrd": "'L' n definite vector vector vector",
    "syevd": "'V' 'L' n definite vector",
    "heevd": "'V' 'L' n definite vector",
    "sygvd": "1 'V' 'L' n general definite vector",
    "gehrd": "n 1 n general vector",
    "gebrd": "n n general vector vector vector vector",
    "gesdd": "'S' n n general vector general general",
    "geev": "'N' 'V' n general vector vector general general",
}
MATRICES = ("general", "definite", "small")
TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}


def array_for(kind: str, n: int, letter: str) -> np.ndarray:
    if kind == "pivots":
        return np.arange(1, n + 1)
    if kind not in MATRICES:
        return np.full(n, 1 if kind == "vector" else 0.5, TYPES[letter])
    a = np.random.default_rng(n).random((n, n), np.float32).astype(TYPES[letter])
    a -= 0.5
    if kind != "general":
        a /= n
    if kind == "definite":
        a.flat[:: n + 1] = np.linspace(1, 2, n)
    return a


class Memory:
    """Arrays on the card or on the host, through one build."""

    def __init__(self, library: ctypes.CDLL, on_device: bool) -> None:
        self.library, self.on_device = library, on_device
        self.held: list[np.ndarray | ctypes.c_void_p] = []

    def like(self, array: np.ndarray) -> ctypes.c_void_p:
        if not self.on_device:
            self.held.append(copy := array.copy())
            return ctypes.c_void_p(copy.ctypes.data)
        self.held.append(address := ctypes.c_void_p())
        self.library.tandem_malloc_device(ctypes.byref(address), ctypes.c_int64(array.nbytes))
        self.copy(ctypes.c_void_p(array.ctypes.data), address, array.nbytes)
        return address

    def copy(self, source: ctypes.c_void_p, target: ctypes.c_void_p, count: int) -> None:
        one, size = ctypes.c_int64(1), ctypes.c_int64(count)
        self.library.tandem_copy_matrix(size, one, one, source, size, target, size)

    def free(self) -> None:
        for address in self.held if self.on_device else []:
            self.library.tandem_free(address)


def compare(libraries: list[ctypes.CDLL], name: str, n: int, on_device: bool, seconds: float) -> str:
    memory = Memory(libraries[0], on_device)
    arguments: list[object] = []
    arrays = []
    for word in SIGNATURES[name[1:]].split():
        if word.startswith("'"):
            arguments.append(ctypes.c_char(word[1].encode()))
        elif word in ("n", "1"):
            arguments.append(ctypes.c_int64(n if word == "n" else 1))
        else:
            array = array_for(word, n, name[0])
            arrays.append((memory.like(array), memory.like(array), array))
            arguments += [arrays[-1][1], *([ctypes.c_int64(n)] if word in MATRICES else [])]

    def call(library: ctypes.CDLL) -> float:
        for given, used, array in arrays:
            memory.copy(given, used, array.nbytes)
        routine = getattr(library, f"tandem_{name}")
        start = time.perf_counter()
        info = routine(*arguments)
        elapsed = time.perf_counter() - start
        if info != 0:
            raise SystemExit(f"{name} at n = {n} returned {info}")
        return elapsed

    def bits(library: ctypes.CDLL) -> bytes:
        call(library)
        digest = hashlib.sha1()
        for _, used, array in arrays:
            memory.copy(used, ctypes.c_void_p(array.ctypes.data), array.nbytes)
            digest.update(array.data)
        return digest.digest()

    digests = [bits(library) for library in libraries]
    times = [float("inf")] * len(libraries)
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        for k in [*range(len(libraries)), *reversed(range(len(libraries)))]:
            times[k] = min(times[k], call(libraries[k]))
    memory.free()
    others = zip(times[1:], digests[1:], strict=True)
    cells = [f"{t / times[0]:.3f}{'' if digest == digests[0] else ' other bits'}" for t, digest in others]
    return f"{1e3 * times[0]:9.3f} ms  {'  '.join(cells)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--builds", type=Path, nargs="+", required=True, help="the paths of libtandem.so")
    parser.add_argument("--seconds", type=float, default=0.2, help="for each case, at least")
    options = parser.parse_args()
    os.environ["TANDEM_MIN_SIZE"] = "0"
    libraries = [ctypes.CDLL(str(path.resolve()), os.RTLD_DEEPBIND) for path in options.builds]
    for case in options.cases:
        name, n = case.split(":")
        device, host = (compare(libraries, name, int(n), place, options.seconds) for place in (True, False))
        print(f"{case:12} device {device}   host {host}", flush=True)


if __name__ == "__main__":
    main()
