"""Times tandem.linalg on stacks and on small matrices, against PyTorch's back ends and numpy.linalg.

Times are whole calls with the default options, in ms, each followed by a wait for the GPU. A ratio above 1
favors Tandem. Each of Tandem's results is compared with the peer's on the first members.

A peer that would take longer than --peer-limit runs on two shorter stacks. Its time, marked ~, is then on the
line through theirs.
"""

import argparse
import importlib
import json
import statistics
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
from tandem import linalg
from tandem.linalg import _limits

Array = Any
TYPES = {"s": "float32", "d": "float64", "c": "complex64", "z": "complex128"}


class Function(NamedTuple):
    """`operands` has a letter for each: General, Positive definite, Cholesky factor, LU, pIvots, B, Tall.

    `theirs` takes the library first. `unique` picks what is the same from any method.
    """

    operands: str
    ours: Callable[..., Any]
    theirs: Callable[..., Any]
    unique: Callable[[Any], Array] = lambda result: result
    in_numpy: bool = True


def peer(name: str, **options: Any) -> Callable[..., Any]:
    return lambda xp, *operands: getattr(xp.linalg, name)(*operands, **options)


FUNCTIONS = {
    "solve": Function("GB", linalg.solve, peer("solve")),
    "lu_factor": Function("G", linalg.lu_factor, peer("lu_factor"), lambda r: r[0][..., 0, :], False),
    "cholesky": Function("P", partial(linalg.cholesky, lower=True), peer("cholesky")),
    "qr": Function("G", partial(linalg.qr, mode="economic"), peer("qr"), lambda r: abs(r[1])),
    "eigh": Function("P", linalg.eigh, peer("eigh"), lambda r: r[0]),
    "svd": Function("G", linalg.svd, peer("svd"), lambda r: r[1]),
    "inv": Function("G", linalg.inv, peer("inv")),
    "det": Function("P", linalg.det, peer("det")),
    "slogdet": Function("G", linalg.slogdet, peer("slogdet"), lambda r: r[1]),
    "lu_solve": Function(
        "LIB", lambda lu, piv, b: linalg.lu_solve((lu, piv), b), peer("lu_solve"), in_numpy=False
    ),
    "cho_solve": Function(
        "CB",
        lambda c, b: linalg.cho_solve((c, True), b),
        lambda xp, c, b: xp.cholesky_solve(b, c),
        in_numpy=False,
    ),
    "solve_triangular": Function(
        "CB",
        partial(linalg.solve_triangular, lower=True),
        peer("solve_triangular", upper=False),
        in_numpy=False,
    ),
    "eigvalsh": Function("P", linalg.eigvalsh, peer("eigvalsh")),
    "svdvals": Function("G", linalg.svdvals, peer("svdvals")),
    "pinv": Function("P", linalg.pinv, peer("pinv")),
    "lstsq": Function("TB", linalg.lstsq, peer("lstsq"), lambda r: r[0], False),
    "matmul": Function("GG", linalg.matmul, lambda xp, a, b: a @ b),
}
SINGLES = ["lu_factor", "solve", "cholesky", "qr", "eigh", "svd"]


class Library:
    """NumPy, or PyTorch on a device."""

    def __init__(self, device: str | None) -> None:
        self.xp = np if device is None else importlib.import_module("torch")
        self.device = device

    def wait(self) -> None:
        if self.device == "cuda":
            self.xp.cuda.synchronize()

    def normal(self, shape: tuple[int, ...], dtype: str) -> Array:
        if self.device:
            return self.xp.randn(shape, dtype=getattr(self.xp, dtype), device=self.device)
        real = np.finfo(dtype).dtype
        parts = np.dtype(dtype).itemsize // real.itemsize
        return np.random.default_rng(0).standard_normal((*shape[:-1], shape[-1] * parts), real).view(dtype)

    def back_ends(self) -> Iterator[str]:
        if self.device != "cuda":
            yield self.xp.__name__
            return
        for name in ("cusolver", "magma")[: 2 if self.xp.cuda.has_magma else 1]:
            self.xp.backends.cuda.preferred_linalg_library(name)
            yield name


class Operands(dict[str, Array]):
    """By letter, made at first use."""

    def __init__(self, library: Library, stack: tuple[int, ...], n: int, dtype: str) -> None:
        self.n = n
        self.normal: Callable[[int], Array] = lambda cols: library.normal((*stack, n, cols), dtype)

    def __missing__(self, letter: str) -> Array:
        if letter in "GBT":
            self[letter] = self.normal({"G": self.n, "B": 1, "T": max(self.n // 2, 1)}[letter])
        elif letter == "P":
            p = (self["G"] + self["G"].swapaxes(-1, -2).conj()) / (8 * self.n**0.5)
            p[..., range(self.n), range(self.n)] = 1
            self[letter] = p
        elif letter == "C":
            self[letter] = linalg.cholesky(self["P"], lower=True)
        else:
            self["L"], self["I"] = linalg.lu_factor(self["G"])
        return self[letter]


def least_seconds(library: Library, call: Callable[[], Any], patience: float) -> float:
    """Of 2 to 50 calls."""
    times: list[float] = []
    while len(times) < 2 or (sum(times[1:]) < patience and len(times) < 50):
        library.wait()
        start = time.perf_counter()
        call()
        library.wait()
        times.append(time.perf_counter() - start)
    return min(times)


def peer_seconds(
    library: Library, function: Function, operands: list[Array], limit: float
) -> tuple[float, bool]:
    """And whether they were extrapolated."""

    def of(some: list[Array]) -> float:
        return least_seconds(library, partial(function.theirs, library.xp, *some), limit / 20)

    if operands[0].ndim == 2:
        return of(operands), False
    count = len(operands[0])
    points: list[tuple[int, float]] = []
    for length in sorted({max(count // 4**power, 2) for power in range(7)}):
        points.append((length, of([x[:length] for x in operands])))
        if len(points) > 1 and length < count and 4 * points[-1][1] > limit:
            (shorter, before), (_, last) = points[-2:]
            return last + max(last - before, 0) / (length - shorter) * (count - length), True
    return points[-1][1], False


def measure(library: Library, name: str, made: Operands, limit: float) -> dict[str, Any]:
    function = FUNCTIONS[name]
    operands = [made[letter] for letter in function.operands]
    theirs = [x + 1 if letter == "I" else x for letter, x in zip(function.operands, operands, strict=True)]
    ours = partial(function.ours, *operands)
    row: dict[str, Any] = {"tandem": least_seconds(library, ours, limit / 10), "peers": {}}
    first = slice(2 if operands[0].ndim > 2 else None)
    for back_end in library.back_ends():
        with suppress(RuntimeError):  # not every back end has every function
            row["peers"][back_end] = peer_seconds(library, function, theirs, limit)
            expected = function.unique(function.theirs(library.xp, *(x[first] for x in theirs)))
    found = function.unique(ours())[first]
    row["difference"] = float(abs(found - expected).max() / abs(expected).max())
    row["ratio"] = min(seconds for seconds, _ in row["peers"].values()) / row["tandem"]
    if operands[0].ndim == 2:
        for way, largest in (("as a batch", 10**9), ("alone", 0)):
            routines = dict.fromkeys(_limits.LARGEST_BATCH_OF_ONE, largest)
            with (
                mock.patch.dict(_limits.LARGEST_SINGLE, clear=True),
                mock.patch.dict(_limits.LARGEST_BATCH_OF_ONE, routines),
                mock.patch.object(_limits, "LARGEST_SINGLE_OTHERWISE", largest),
            ):
                row[way] = least_seconds(library, ours, limit / 10)
    return row


def line(row: dict[str, Any]) -> str:
    peers = "  ".join(
        f"{name} {'~' * rough}{1e3 * seconds:.3f}" for name, (seconds, rough) in row["peers"].items()
    )
    ways = "".join(f"  {way} {1e3 * row[way]:.3f}" for way in ("as a batch", "alone") if way in row)
    return (
        f"{row['type']} {row['function']:16} n={row['n']:<4} {1e3 * row['tandem']:8.3f}  "
        f"x{row['ratio']:<7.2f} {peers}{ways}  diff {row['difference']:.0e}"
    )


def run_part(part: str, options: argparse.Namespace) -> list[dict[str, Any]]:
    library = Library(None if part == "numpy" else options.device)
    names = options.functions or (SINGLES if part == "singles" else list(FUNCTIONS))
    names = [name for name in names if part != "numpy" or FUNCTIONS[name].in_numpy]
    usual = {
        "stacks": ([32, 8, 128, 65], [4, 8, 13, 16, 32, 47, 64, 100, 128, 256, 512]),
        "singles": ([48, 128, 256, 700], [48, 64, 96, 128, 192, 256, 400, 512, 700]),
        "numpy": ([16, 128, 4], [4, 8, 13, 16, 32, 47, 64, 128]),
    }[part][0 if options.quick else 1]
    types = options.types or ("d" if options.quick and part != "stacks" else "ds")
    deadline = (
        time.monotonic() + (options.seconds or 1e9) * {"stacks": 0.55, "singles": 0.15, "numpy": 0.3}[part]
    )

    print(f"{part}:")
    rows: list[dict[str, Any]] = []
    for letter, n in ((letter, n) for letter in types for n in options.n or usual):
        count = max(int(options.megabytes * 1e6) // (n * n * np.dtype(TYPES[letter]).itemsize), 2)
        made = Operands(library, () if part == "singles" else (count,), n, TYPES[letter])
        for name in names:
            if time.monotonic() > deadline:
                print("out of time")
                return rows
            case = {"part": part, "function": name, "type": letter, "n": n}
            rows.append(case | measure(library, name, made, options.peer_limit))
            print(line(rows[-1]), flush=True)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("functions", nargs="*", metavar="FUNCTION", help=", ".join(FUNCTIONS))
    parser.add_argument(
        "--parts", nargs="+", choices=["stacks", "singles", "numpy"], default=["singles", "stacks", "numpy"]
    )
    parser.add_argument(
        "--quick", action="store_true", help="fewer orders, and --seconds 40 --peer-limit 0.06"
    )
    parser.add_argument("-n", type=int, nargs="+", help="the orders")
    parser.add_argument("--types", help="among s, d, c and z, such as dz")
    parser.add_argument("--megabytes", type=float, default=200, help="of a stack")
    parser.add_argument("--device", default="cuda", help="of the tensors")
    parser.add_argument("--peer-limit", type=float, help="in seconds; 2 by default")
    parser.add_argument("--seconds", type=float, help="for all three parts; later cases are left out")
    parser.add_argument("--json", type=Path, help="also write the rows here")
    options = parser.parse_args()
    if unknown := set(options.functions) - FUNCTIONS.keys():
        parser.error(f"unknown functions: {', '.join(sorted(unknown))}")
    options.peer_limit = options.peer_limit or (0.06 if options.quick else 2)
    options.seconds = options.seconds or (40 if options.quick else None)
    warnings.simplefilter("ignore")  # among a million random matrices, some are ill-conditioned

    rows = []
    for part in options.parts:
        found = run_part(part, options)
        for name in dict.fromkeys(row["function"] for row in found):
            ratios = [row["ratio"] for row in found if row["function"] == name]
            mean = statistics.geometric_mean(ratios)
            print(f"  {name:16} geometric mean {mean:6.2f}, least {min(ratios):6.2f}")
        rows += found
        if options.json:
            options.json.write_text(json.dumps(rows, indent=1))


if __name__ == "__main__":
    main()
