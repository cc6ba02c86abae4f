"""The Cholesky factorization."""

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
from tandem.linalg._stacks import over_stacks


@over_stacks(a=2)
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
    info = _core.potrf(uplo(lower), c) if n else 0
    if info > 0:
        raise LinAlgError(f"{info}-th leading minor of the array is not positive definite")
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


@over_stacks(c=2, b=2)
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
