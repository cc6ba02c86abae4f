"""What the batched form of a function works with: the stack as one axis, and a report on its members.

A batched form copies its arguments, runs a routine and reads one number, the summary of the report. Only if
that shows a fault, or members that need a more careful method, does it look at the members.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from tandem import _core
from tandem._arrays import ABSENT, Array, DType, Kind, require_finite
from tandem.linalg._arguments import naming
from tandem.linalg._limits import LARGEST_BATCH_OF_ONE, MOST_REPEATED_BYTES

# The findings of src/gpublas/stacks/passes.hpp.
NOT_FINITE = 1
FAILED = 2
DOUBTFUL = 4
UNEVEN = 8
LOWER = 16
HERMITIAN = 32
UNEVEN_SYMMETRIC = 64

INDEX = np.dtype(np.int64)
_INFO, _NORM, _FINDINGS = range(3)


class UnsuitableError(Exception):
    """This call is for the function of single matrices, which also says what is wrong with an argument."""


def require(suitable: object) -> None:
    if not suitable:
        raise UnsuitableError


def square_order(a: Array) -> int:
    require(a.ndim >= 2 and a.shape[-1] == a.shape[-2])
    return int(a.shape[-1])


def require_right_side(rows: int, b: Array) -> None:
    require(b.ndim > 0 and b.shape[-min(b.ndim, 2)] == rows)


class Batch:
    """A call's stack, of this `shape`: () for a single matrix. `single` is the call for one member.

    While the stream is `captured` into a graph, nothing may wait for the GPU.
    """

    __slots__ = ("captured", "count", "kind", "shape", "single")

    def __init__(
        self, kind: Kind, shape: tuple[int, ...], captured: bool, single: Callable[..., Any]
    ) -> None:
        self.kind, self.shape, self.captured, self.single = kind, shape, captured, single
        self.count = math.prod(shape)

    def members(self, x: Array, dtype: DType, rank: int = 2) -> Array:
        """An argument with one axis for the stack, along which a shared matrix has the stride 0."""
        x = self.kind.plain(x, dtype)
        shape = tuple(x.shape)
        own, core = shape[:-rank], shape[-rank:]
        if own == self.shape:
            return x if len(own) == 1 else x.reshape(self.count, *core) if own else x[None]
        if math.prod(own) not in (1, self.count):
            require(self.count * math.prod(core) * dtype.itemsize <= MOST_REPEATED_BYTES)
        return self.kind.xp.broadcast_to(x, self.shape + core).reshape(self.count, *core)

    def result(self, x: Array) -> Array:
        """With the stack's own axes again."""
        if len(self.shape) == 1:
            return x
        return x.reshape(self.shape + tuple(x.shape[1:])) if self.shape else x[0]

    def naming(self, member: int) -> AbstractContextManager[None]:
        return naming(tuple(map(int, np.unravel_index(member, self.shape))) if self.shape else ())


class Report:
    """The `info`, the norm and the findings of each member. The first copy or survey writes it."""

    __slots__ = ("_infos", "_is_open", "batch", "count", "kind", "words")

    def __init__(self, batch: Batch, a: Array) -> None:
        self.batch, self.kind, self.count = batch, batch.kind, a.shape[0]
        self.words = self.kind.empty((self.count + 1, 3), INDEX)
        address = self.kind.address(self.words)
        self._infos = _core.stack(self.words, address, "l", (self.count,), (1,), False, self.kind.on_cpu)
        self._is_open = False

    def empty(self, dtype: DType, *core: int) -> Array:
        """Column-major members, one after another."""
        return self.kind.empty_stack(self.count, core, dtype)

    def copy(
        self,
        a: Array,
        *,
        check: bool = False,
        triangle: str = "G",
        mirrored: bool = False,
        measure: bool = False,
        structure: bool = False,
        probes: int | None = None,
    ) -> Array:
        """Members to work in. With a number of `probes`, they are matrices that have so many more columns.

        `triangle` takes just "L" or "U". The other becomes zero, or if `mirrored` the adjoint. `measure`
        finds the norms and what is UNEVEN, which `structure` needs too.
        """
        dtype, core = self.kind.dtype(a), tuple(a.shape)[1:]
        if probes is not None:
            core = core[0], math.prod(core[1:]) + probes
        result = self.empty(dtype, *core)
        self._pass(a, self.kind.stack(result), triangle, mirrored, check, measure, structure, False)
        return result

    def survey(
        self, a: Array, *, check: bool, triangle: str = "G", measure: bool = False, zero_pivot: bool = False
    ) -> None:
        """What `copy` finds. With `zero_pivot`, `info` is the place of the first zero on the diagonal."""
        self._pass(a, ABSENT, triangle, False, check, measure, False, zero_pivot)

    def _pass(
        self, a: Array, to: _core.Operand, triangle: str, mirrored: bool, check: bool, *finds: bool
    ) -> None:
        opens, self._is_open = not self._is_open, True
        _core.copy_members(
            self._infos, self.kind.stack(a), to, triangle, mirrored, opens, bool(check), *finds
        )

    def run(self, name: str, *arguments: Any) -> None:
        """A batched routine, which writes each member's `info`. Its first array sets the order."""
        kind = self.kind
        if not self.batch.shape and name in LARGEST_BATCH_OF_ONE and not self.batch.captured:
            order = next(max(x.shape) for x in arguments if not isinstance(x, str))
            if order > LARGEST_BATCH_OF_ONE[name]:
                singles = (x if isinstance(x, str) else x[0] for x in arguments)
                self.words[0, _INFO] = getattr(_core, name)(*singles)
                return
        stacks = [x if isinstance(x, str | int | _core.Operand) else kind.stack(x) for x in arguments]
        getattr(_core, name + "_batched")(*stacks, self._infos)

    def judge(self, *results: Array) -> None:
        """Sums up the report. In a graph, which cannot raise, a failed member's results become NaN."""
        if self.batch.captured:
            for result in results:
                _core.judge_members(self._infos, self.kind.stack(result), 0, 0, True)
        else:
            _core.judge_members(self._infos, ABSENT, 0, 0, False)

    def judge_condition(self, x: Array, first_probe: int, limit: float) -> None:
        """`judge`, which also multiplies each norm by that of `x[:, :, first_probe:]` and compares it."""
        captured = self.batch.captured
        _core.judge_members(self._infos, self.kind.stack(x), first_probe, 0 if captured else limit, captured)

    def determinants(self, lu: Array, pivots: Array, value: Array, logarithm: Array | None) -> None:
        """In the place of `judge`. With a `logarithm`, `value` gets the sign."""
        stack = self.kind.stack
        last = ABSENT if logarithm is None else stack(logarithm)
        _core.determinants(self._infos, stack(lu), stack(pivots), stack(value), last)

    def wait(self) -> int:
        """All members' findings together, or in a graph none. Raises if an argument is not finite."""
        if self.batch.captured:
            return 0
        found = int(self.words[self.count, _FINDINGS])
        if found & NOT_FINITE:
            with self.batch.naming(int(self.having(NOT_FINITE).places[0])):
                require_finite(False)
        return found

    def check_finite(self) -> None:
        """All that is to conclude where no member can fail."""
        self.judge()
        self.wait()

    def conclude(self, on_failure: Callable[[int], None], *results: Array) -> int:
        """`judge`, `wait` and `tell`."""
        self.judge(*results)
        found = self.wait()
        if found & FAILED:
            self.tell(on_failure)
        return found

    def tell(self, on_failure: Callable[[int], None]) -> None:
        """Calls a function that raises or warns with each failed member's `info`, under its name."""
        failed = self.having(FAILED)
        for member, info in failed.listed(failed.of(self.words[:-1, _INFO])):
            with self.batch.naming(member):
                on_failure(info)

    def having(self, findings: int) -> "Selection":
        """The members that have all of these."""
        return Selection(self.batch, (self.words[:-1, _FINDINGS] & findings) == findings)

    def succeeded(self) -> Array:
        return self.words[:-1, _INFO] == 0

    def conditions(self) -> Array:
        """After `judge_condition`."""
        return self.words[:-1, _NORM].view(self.kind.xp.float64)

    def add(self, finding: int) -> None:
        self.words[:, _FINDINGS] |= finding


class Selection:
    """Some members of a stack. A graph cannot know which, so there it computes for all and keeps for some."""

    def __init__(self, batch: Batch, chosen: Array) -> None:
        self._kind, self._chosen = batch.kind, chosen
        self.places: Array = None if batch.captured else batch.kind.xp.argwhere(chosen)[:, 0]

    def __bool__(self) -> bool:
        return self.places is None or len(self.places) > 0

    def of(self, x: Array) -> Array:
        is_all = self.places is None or len(self.places) == len(self._chosen)
        return x if x is None or is_all else x[self.places]

    def put(self, x: Array, values: Array, only: Array | None = None) -> None:
        """Gives these members of `x` the values that were computed from `of`, where `only` is true."""
        if self.places is None:
            only = self._chosen if only is None else self._chosen & only
        if only is not None:
            values = self._kind.xp.where(only.reshape(-1, *[1] * (x.ndim - 1)), values, self.of(x))
        x[... if self.places is None else self.places] = values

    def listed(self, values: Array) -> Iterator[tuple[int, Any]]:
        """Each member's place in the stack and its value, on the host."""
        return zip(self.places.tolist(), values.tolist(), strict=True)


def is_column_major(kind: Kind, a: Array) -> bool:
    """Whether a batched routine can read these members where they are."""
    (count, rows, cols), (stride, down, across) = a.shape, kind.strides(a)
    if (rows > 1 and down != 1) or (cols > 1 and across < rows):
        return False
    return bool(count == 1 or stride == 0 or stride >= (cols - 1) * across + rows)


def readable(batch: Batch, a: Array) -> Array:
    """Column-major members that must not be written. A shared one is copied at most once."""
    if is_column_major(batch.kind, a):
        return a
    distinct = a[:1] if batch.kind.strides(a)[0] == 0 else a
    copied = Report(batch, distinct).copy(distinct)
    return copied if distinct is a else batch.kind.xp.broadcast_to(copied, tuple(a.shape))


def readable_vectors(batch: Batch, x: Array) -> Array:
    """Likewise for vectors of integers, which the passes do not take."""
    if is_column_major(batch.kind, x[:, :, None]):
        return x
    result = batch.kind.empty_stack(len(x), (x.shape[1],), INDEX)
    result[...] = x
    return result


def oriented(batch: Batch, a: Array) -> tuple[bool, Array]:
    """Whether these column-major members are the transposes. Those in C or Fortran order are not copied."""
    if not is_column_major(batch.kind, a):
        transposes = a.swapaxes(1, 2)
        if is_column_major(batch.kind, transposes):
            return True, transposes
    return False, readable(batch, a)


def gemm(batch: Batch, op_a: str, op_b: str, a: Array, b: Array, c: Array) -> Array:
    stack = batch.kind.stack
    _core.gemm_batched(op_a, op_b, 1, stack(a), stack(b), 0, stack(c), len(c))
    return c


def trsm(batch: Batch, uplo: str, op: str, diag: str, a: Array, x: Array) -> None:
    stack = batch.kind.stack
    _core.trsm_batched("L", uplo, op, diag, 1, stack(a), stack(x), len(x))
