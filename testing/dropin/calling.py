"""Calls LAPACK's symbols as SciPy and NumPy do: from a library that Python has loaded locally. Only the plain
names find a LAPACK in this process, and Tandem sends every call to the simulated device."""

import array
import contextlib
import ctypes
import mmap
import os
import random
import tempfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness import DROPIN, LIBRARIES, ON_SIM

os.environ.update(ON_SIM)

INT_MAX = 2**31 - 1
UNWRITTEN = -7
Numbers = Any  # an array.array, or another buffer
UNSET = -99
"""The `info` that a routine is given."""


def start_of(numbers: Numbers, offset: int = 0) -> ctypes.Array[ctypes.c_char]:
    return (ctypes.c_char * 0).from_buffer(numbers, offset)


class Lapack(NamedTuple):
    library: ctypes.CDLL
    pattern: str = "{}_"
    integer: str = "i"

    def __call__(self, routine: str, *arguments: object) -> int:
        """Passes every argument by address, None as a null pointer, and returns `info`."""
        info = array.array(self.integer, [UNSET])
        buffers = [self.buffer(routine, argument) for argument in (*arguments, info)]
        function = self.library[self.pattern.format(routine)]
        function(*(None if buffer is None else start_of(buffer) for buffer in buffers))
        return info[0]

    def buffer(self, routine: str, argument: object) -> Numbers:
        if isinstance(argument, str):
            return bytearray(argument, "ascii")
        if isinstance(argument, int):
            return array.array(self.integer, [argument])
        return reals(routine, [argument]) if isinstance(argument, float) else argument

    def query(self, routine: str, *arguments: object) -> float:
        work = scalars(routine, 1)
        if info := self(routine, *arguments, work, -1):
            raise AssertionError(f"the query of {routine} gave {info}")
        return work[0]


HOST = Lapack(ctypes.CDLL("liblapack.so.3"))
PLAIN = Lapack(ctypes.CDLL(str(DROPIN)))
SCIPY = PLAIN._replace(pattern="scipy_{}_")
NUMPY = PLAIN._replace(pattern="scipy_{}_64_", integer="q")
SPELLINGS = (PLAIN, PLAIN._replace(pattern="{}_64_", integer="q"), SCIPY, NUMPY)


def reals(routine: str, values: list[float]) -> Numbers:
    return array.array("f" if routine[0] in "sc" else "d", values)


def scalars(routine: str, count: int, seed: int = 0) -> Numbers:
    generator = random.Random(seed)
    return reals(routine, [generator.uniform(-1, 1) for _ in range(count * (2 if routine[0] in "cz" else 1))])


def spelt(precision: str, family: str) -> str:
    return precision + (family.replace("un", "or").replace("he", "sy") if precision in "sd" else family)


@contextlib.contextmanager
def logged() -> Iterator[list[str]]:
    """Fills the list with the lines that reach stderr."""
    lines: list[str] = []
    with tempfile.TemporaryFile("w+") as file:
        stderr = os.dup(2)
        os.dup2(file.fileno(), 2)
        try:
            yield lines
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)
            file.seek(0)
            lines += file.read().splitlines()


class NamedCall:
    """A call whose arguments go by their names in `signature`. The real routines lack `rwork`."""

    def __init__(self, lapack: Lapack, precision: str, family: str, signature: str) -> None:
        self.lapack, self.routine = lapack, spelt(precision, family)
        self.parts = 2 if precision in "cz" else 1
        self.names = [name for name in signature.split() if self.parts == 2 or "rwork" not in name]
        self.workspaces = [name[1:] for name in self.names if name in ("lwork", "lrwork", "liwork")]
        self.values: dict[str, Numbers] = {}

    def __getitem__(self, name: str) -> Numbers:
        return self.values[name]

    def blank(self, like: str, count: int) -> Numbers:
        if like == "iwork":
            return array.array(self.lapack.integer, [UNWRITTEN]) * count
        return reals(self.routine, [UNWRITTEN]) * (count * (self.parts if like == "work" else 1))

    def run(self, lengths: dict[str, int], allocate: bool = True) -> int:
        """Returns `info`, and leaves Tandem's lines in `log`."""
        for name, length in lengths.items():
            self.values |= {name: self.blank(name, max(length, 1) if allocate else 1), "l" + name: length}
        with logged() as self.log:
            return self.lapack(self.routine, *(self.values[name] for name in self.names))

    def first_elements(self) -> dict[str, int]:
        return {name: int(self[name][0]) for name in self.workspaces}

    def query(self, by: str = "work") -> dict[str, int]:
        if info := self.run({name: -1 if name == by else 0 for name in self.workspaces}):
            raise AssertionError(f"the query of {self.routine} gave {info}")
        return self.first_elements()

    def solve(self) -> int:
        return self.run(self.query())


@contextlib.contextmanager
def backend(name: str) -> Iterator[None]:
    libtandem = ctypes.CDLL(str(LIBRARIES / "libtandem.so"))
    libtandem.tandem_set_option(b"backend", name.encode())
    try:
        yield
    finally:
        libtandem.tandem_set_option(b"backend", None)


def protect(pages: mmap.mmap, offset: int, access: int) -> None:
    if ctypes.CDLL(None).mprotect(start_of(pages, offset), ctypes.c_size_t(len(pages) - offset), access):
        raise OSError("mprotect failed")


def read_only(numbers: Numbers) -> mmap.mmap:
    pages = mmap.mmap(-1, len(numbers.tobytes()))
    pages.write(numbers.tobytes())
    protect(pages, 0, mmap.PROT_READ)
    return pages


def before_a_guard(numbers: Numbers) -> Numbers:
    """A copy, after whose end any access faults."""
    size = len(numbers.tobytes())
    end = (size // mmap.PAGESIZE + 1) * mmap.PAGESIZE
    pages = mmap.mmap(-1, end + mmap.PAGESIZE)
    pages[end - size : end] = numbers.tobytes()
    protect(pages, end, 0)
    return memoryview(pages)[end - size : end].cast(numbers.typecode)
