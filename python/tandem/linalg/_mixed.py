"""Solvers that factor in a low precision, and refine the solution to double precision."""

import math
from typing import Self

import numpy as np

from tandem import _core
from tandem._arrays import Array, DType, Kind, kind_of
from tandem.linalg._arguments import (
    LinAlgError,
    check_right_side,
    double_type,
    is_empty,
    lapack_type,
    matrix_shape,
    order_of,
    uplo,
)
from tandem.linalg._factors import require_regular, warn_if_ill_conditioned
from tandem.linalg._solve import solve
from tandem.linalg._stacks import over_stacks, with_all_memory
from tandem.linalg._structure import structure_of

_EPS = float(np.finfo(np.float64).eps)


@over_stacks(a=2, b=2)
def mixed_solve(
    a: Array,
    b: Array,
    *,
    assume_a: str | None = None,
    lower: bool = False,
    check_finite: bool = True,
    return_steps: bool = False,
) -> Array | tuple[Array, int]:
    """Solve `a @ x = b` to double precision, from factors in a lower one.

    `assume_a` is "gen", the default, or "pos", with the triangle that `lower` names. The setting
    `mixed_precision` chooses the factors' arithmetic. `return_steps` adds the number of refinement steps,
    which is negative where double-precision factors were used after all.

    A singular `a` raises LinAlgError. One whose condition number exceeds 1 / eps gives a LinAlgWarning.
    """
    structure = structure_of(assume_a)
    if structure not in ("gen", "pos"):
        raise ValueError(f"mixed_solve does not take assume_a={assume_a!r}")
    kind = kind_of(a, b)
    n, dtype = order_of(a), double_type(lapack_type(kind, a, b))
    check_right_side(a.shape, b)
    if is_empty(b):
        kind.readable(a, dtype, check=check_finite)
        x = kind.empty(tuple(b.shape), dtype)
        return (x, 0) if return_steps else x

    # A last column of noise shares every pass over the matrix, and its solution shows the inverse's size.
    columns = b.reshape(n, -1)
    sides = kind.empty((n, columns.shape[1] + 1), dtype)
    sides[:, :-1] = kind.cast(columns, dtype)
    sides[:, -1] = kind.adopt(np.random.default_rng(0).uniform(-1, 1, n))
    work, norm = kind.measured_copy(a, dtype, sides[:, -1])
    if check_finite:
        kind.check_finite(sides)
        if not math.isfinite(norm):
            kind.check_finite(work)

    x = kind.empty(tuple(sides.shape), dtype)
    if structure == "pos":
        info, steps = _core.mixed_posv(uplo(lower), work, sides, x)
    else:
        info, steps = _core.mixed_gesv(work, kind.empty((n,), np.int64), sides, x)
    del work
    require_regular(info, structure)
    if _is_doubtful(norm * float(abs(x[:, -1]).max()), n):
        _judge_square(kind, a, dtype, structure, lower)
    x = x[:, 0] if b.ndim == 1 else x[:, :-1]
    return (x, steps) if return_steps else x


def _is_doubtful(rough_condition: float, n: int) -> bool:
    """Whether the true one may reach 1 / eps. A single random vector misses sqrt(n), and more by chance."""
    return not 0 < rough_condition * 1e4 * math.sqrt(n) < 1 / _EPS


def _judge_square(kind: Kind, a: Array, dtype: DType, structure: str, lower: bool) -> None:
    """Warns or raises as `solve` does, from factors in double precision."""
    solve(a, kind.zeros((len(a),), dtype), lower=lower, check_finite=False, assume_a=structure)


def _judge_rectangle(kind: Kind, a: Array, dtype: DType) -> None:
    """Likewise by R. What QR leaves of a dependent column grows with the length of the columns."""
    tall = kind.copy(a if a.shape[0] >= a.shape[1] else a.T, dtype)
    m, n = tall.shape
    _core.geqrf(tall, kind.empty((n,), dtype))
    warn_if_ill_conditioned(_core.trcon("O", "U", "N", tall[:n])[1], dtype, roundings=math.sqrt(m))


class Solver:
    """A matrix that is factored once, in a low precision where that pays, for solves to double precision.

    Make one with `general`, `positive_definite` or `least_squares`. It has its own copy of the matrix, and
    stays on the GPU or the CPU where it was made. A matrix that cannot be factored raises LinAlgError, then
    or in the first solve that needs double-precision factors. An ill-conditioned one gives a LinAlgWarning
    when the solver is made.
    """

    @with_all_memory
    def __init__(self, a: Array, *, _problem: str, check_finite: bool = True) -> None:
        kind = kind_of(a)
        with kind.scope():
            a = kind.adopt(a)
            self._shape = matrix_shape(a)
            self._dtype = double_type(kind.dtype(a))
            self._solver = _core.Solver()
            # The condition shows a NaN or an infinity too, unless that is in the other triangle.
            definite = _problem in "LU"
            a = kind.readable(a, self._dtype, check=check_finite and definite)
            info = self._solver.factor(_problem, a)
            if info == 0 and (is_empty(a) or not _is_doubtful(self._solver.condition(), max(self._shape))):
                return
            if check_finite:
                kind.check_finite(a)
            self._require_factors(info)
            if _problem == "Q":
                _judge_rectangle(kind, a, self._dtype)
            else:
                _judge_square(kind, a, self._dtype, "pos" if definite else "gen", _problem == "L")

    @classmethod
    def general(cls, a: Array, *, check_finite: bool = True) -> Self:
        """By LU, for a square matrix."""
        return cls(a, _problem="G", check_finite=check_finite)

    @classmethod
    def positive_definite(cls, a: Array, *, lower: bool = False, check_finite: bool = True) -> Self:
        """By Cholesky, from the upper triangle or the `lower` one."""
        return cls(a, _problem=uplo(lower), check_finite=check_finite)

    @classmethod
    def least_squares(cls, a: Array, *, check_finite: bool = True) -> Self:
        """By QR, for a matrix of full rank. A wide one gives solutions of least norm."""
        return cls(a, _problem="Q", check_finite=check_finite)

    @with_all_memory
    def solve(self, b: Array, *, check_finite: bool = True) -> Array:
        """The solution for a vector or a matrix `b`, as an array of the same kind."""
        kind = kind_of(b)
        with kind.scope():
            b = kind.adopt(b)
            if b.ndim > 2:
                raise ValueError(f"expected a vector or a matrix, not the shape {tuple(b.shape)}")
            check_right_side(self._shape, b)
            if kind.dtype(b).kind == "c" and self._dtype.kind != "c":
                real, imaginary = (self.solve(part, check_finite=check_finite) for part in (b.real, b.imag))
                return real + 1j * imaginary
            x = kind.empty((self._shape[1], *b.shape[1:]), self._dtype)
            self._require_factors(self._solver.solve(kind.readable(b, self._dtype, check=check_finite), x))
            return x

    @property
    def steps(self) -> int:
        """The latest solve's steps of refinement, for the column that took most."""
        return self._solver.steps()

    @property
    def backward_error(self) -> float:
        """The latest solve's backward error for its worst column: normwise, unless that hides an equation."""
        return self._solver.backward_error()

    @property
    def precision(self) -> str:
        """That of the factors, as the setting `mixed_precision` spells it."""
        return self._solver.precision()

    @staticmethod
    def _require_factors(info: int) -> None:
        if info > 0:
            raise LinAlgError(f"The factorization failed at diagonal {info - 1}: singular or not definite.")
