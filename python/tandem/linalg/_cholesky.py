"""The Cholesky factorization."""

from typing import Any

from tandem import _core
from tandem._arrays import WHOLE, Array, kind_of, triangle
from tandem.linalg._arguments import (
    LinAlgError,
    apart,
    at_least_2d,
    check_right_side,
    is_empty,
    lapack_type,
    order_of,
    uplo,
)
from tandem.linalg._batch import Batch, Report, oriented, readable, require_right_side, square_order
from tandem.linalg._stacks import over_stacks


def _require_definite(info: int) -> None:
    if info > 0:
        raise LinAlgError(f"{info}-th leading minor of the array is not positive definite")


def _batched_factor(batch: Batch, a: Array, lower: bool, clean: bool, check_finite: bool, **_: Any) -> Array:
    square_order(a)
    a = batch.members(a, lapack_type(batch.kind, a))
    report = Report(batch, a)
    c = report.copy(a, check=check_finite, triangle=uplo(lower) if clean else "G")
    report.run("potrf", uplo(lower), c)
    report.conclude(_require_definite, c)
    return batch.result(c)


@over_stacks(_batched_factor, a=2)
def _factor(a: Array, lower: bool, clean: bool, overwrite_a: bool, check_finite: bool) -> Array:
    kind = kind_of(a)
    a = at_least_2d(a)
    n = order_of(a)
    # If A^T = L L^H, then A = U^H U with U = L^T, for complex scalars too.
    by_rows = kind.is_row_major(a)
    if by_rows:
        a, lower = a.T, not lower
    band = triangle(lower) if clean else WHOLE
    c = kind.copy(a, lapack_type(kind, a), band=band, check=check_finite, overwrite=overwrite_a)
    if n:
        _require_definite(_core.potrf(uplo(lower), c))
    return c.T if by_rows else c


def cholesky(a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """The upper triangular U with `a` = U^H U, or with `lower` the L with `a` = L L^H.

    Only that triangle of `a` counts. If `a` is not positive definite, this raises LinAlgError.
    """
    return _factor(a, lower, True, overwrite_a, check_finite)


def cho_factor(
    a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, bool]:
    """`(c, lower)` for `cho_solve`. `c` is the result of `cholesky`, but keeps the other triangle of `a`."""
    return _factor(a, lower, False, overwrite_a, check_finite), lower


def cho_solve(
    c_and_lower: tuple[Array, bool], b: Array, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solve `a @ x = b` with `cho_factor(a)`."""
    c, lower = c_and_lower
    return _cho_solve(c, b, lower, overwrite_b, check_finite)


def _batched_cho_solve(batch: Batch, c: Array, b: Array, lower: bool, check_finite: bool, **_: Any) -> Array:
    require_right_side(square_order(c), b)
    dtype = lapack_type(batch.kind, c, b)
    c, b = batch.members(c, dtype), batch.members(b, dtype)
    by_rows, c = oriented(batch, c) if dtype.kind == "f" else (False, readable(batch, c))
    report = Report(batch, c)
    x = report.copy(b, check=check_finite)
    report.run("potrs", uplo(bool(lower) != by_rows), c, x)
    if check_finite:
        report.survey(c, check=True)
        report.check_finite()
    return batch.result(x)


@over_stacks(_batched_cho_solve, c=2, b=2)
def _cho_solve(c: Array, b: Array, lower: bool, overwrite_b: bool, check_finite: bool) -> Array:
    kind = kind_of(c, b)
    order_of(c)
    check_right_side(c.shape, b)
    dtype = lapack_type(kind, c, b)
    # The transposed factor is that of conj(A), and conj(A) conj(x) = conj(b).
    by_rows = kind.is_row_major(c)
    if by_rows:
        c, lower, b = c.T, not lower, kind.conj(b)
    c = kind.readable(c, dtype, check=check_finite)
    x = kind.copy(b, dtype, check=check_finite, overwrite=overwrite_b and apart(kind, c, b))
    if not is_empty(x):
        _core.potrs(uplo(lower), c, x)
    return kind.conj(x) if by_rows else x
