"""The LU factorization."""

from typing import Any

import numpy as np

from tandem import _core
from tandem._arrays import Array, DType, Kind, kind_of
from tandem.linalg._arguments import (
    apart,
    check_right_side,
    is_empty,
    lapack_type,
    matrix_shape,
    operation,
    order_of,
    warn,
)
from tandem.linalg._batch import (
    INDEX,
    Batch,
    Report,
    readable,
    readable_vectors,
    require,
    require_right_side,
    square_order,
)
from tandem.linalg._stacks import over_stacks


def factor(kind: Kind, a: Array, dtype: DType, check: bool, overwrite: bool) -> tuple[Array, Array, int]:
    """The factors, the pivots from 0, and `info`."""
    lu = kind.copy(a, dtype, check=check, overwrite=overwrite)
    pivots = kind.empty((min(a.shape),), np.int64)
    info = 0 if is_empty(lu) else _core.getrf(lu, pivots)
    return lu, pivots - 1, info


def factor_members(batch: Batch, a: Array, check: bool) -> tuple[Array, Array, Report]:
    """The factors, the pivots from 1, and a report that is yet to be judged."""
    report = Report(batch, a)
    lu = report.copy(a, check=check)
    pivots = report.empty(INDEX, min(a.shape[1:]))
    report.run("getrf", lu, pivots)
    return lu, pivots, report


def _warn_if_singular(info: int) -> None:
    if info > 0:
        warn(f"Diagonal number {info} is exactly zero. Singular matrix.")


def _batched_lu_factor(batch: Batch, a: Array, check_finite: bool, **_: Any) -> tuple[Array, Array]:
    require(a.ndim >= 2)
    lu, pivots, report = factor_members(batch, batch.members(a, lapack_type(batch.kind, a)), check_finite)
    pivots = batch.kind.xp.subtract(pivots, 1, out=report.empty(np.dtype(np.int32), pivots.shape[1]))
    result = batch.result(lu), batch.result(pivots)
    report.conclude(_warn_if_singular)
    return result


@over_stacks(_batched_lu_factor, a=2)
def lu_factor(a: Array, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Array, Array]:
    """Factor a matrix as P L U with partial pivoting, and return `(lu, piv)` for `lu_solve`.

    `lu` holds U, and below the diagonal L. Row i was exchanged with row `piv[i]`, counted from 0. An exact
    zero on U's diagonal gives a LinAlgWarning.
    """
    kind = kind_of(a)
    matrix_shape(a)
    lu, pivots, info = factor(kind, a, lapack_type(kind, a), check_finite, overwrite_a)
    _warn_if_singular(info)
    return lu, kind.cast(pivots, np.int32)


def lu_solve(
    lu_and_piv: tuple[Array, Array],
    b: Array,
    trans: int | str = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solve `a @ x = b` with `lu_factor(a)`. `trans` of 1 takes the transpose of `a`, and 2 its adjoint."""
    lu, piv = lu_and_piv
    return _lu_solve(lu, piv, b, operation(trans), overwrite_b, check_finite)


def _batched_lu_solve(
    batch: Batch, lu: Array, piv: Array, b: Array, op: str, check_finite: bool, **_: Any
) -> Array:
    kind, n = batch.kind, square_order(lu)
    require_right_side(n, b)
    require(piv.shape[-1] == n)
    dtype = lapack_type(kind, lu, b)
    lu, b = readable(batch, batch.members(lu, dtype)), batch.members(b, dtype)
    pivots = batch.members(kind.cast(piv, INDEX) + 1, INDEX, rank=1)
    report = Report(batch, b)
    x = report.copy(b, check=check_finite)
    report.run("getrs", op, lu, readable_vectors(batch, pivots), x)
    # Only a pivot out of range fails, and the single routine has the words for that.
    report.conclude(lambda info: require(info == 0), x)
    return batch.result(x)


@over_stacks(_batched_lu_solve, lu=2, piv=1, b=2)
def _lu_solve(lu: Array, piv: Array, b: Array, op: str, overwrite_b: bool, check_finite: bool) -> Array:
    kind = kind_of(lu, b)
    n, dtype = order_of(lu), lapack_type(kind, lu, b)
    check_right_side(lu.shape, b)
    if tuple(piv.shape) != (n,):
        raise ValueError(f"expected {n} pivots, not the shape {tuple(piv.shape)}")
    x = kind.copy(b, dtype, check=check_finite, overwrite=overwrite_b and apart(kind, lu, b))
    if not is_empty(x):
        _core.getrs(op, kind.readable(lu, dtype), kind.cast(piv, np.int64) + 1, x)
    return x
