"""The LU factorization, and determinants."""

from typing import NamedTuple

import numpy as np

from tandem import _core
from tandem._arrays import Array, DType, Kind, kind_of
from tandem.linalg._arguments import (
    LinAlgError,
    apart,
    check_right_side,
    double_type,
    is_empty,
    lapack_type,
    matrix_shape,
    operation,
    order_of,
    warn,
)
from tandem.linalg._stacks import over_stacks


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def _factor(kind: Kind, a: Array, dtype: DType, check: bool, overwrite: bool) -> tuple[Array, Array, int]:
    """The factors, the pivots from 0, and `info`."""
    lu = kind.copy(a, dtype, check=check, overwrite=overwrite)
    pivots = kind.empty((min(a.shape),), np.int64)
    info = 0 if is_empty(lu) else _core.getrf(lu, pivots)
    return lu, pivots - 1, info


@over_stacks(a=2)
def lu_factor(a: Array, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Array, Array]:
    """Factor a matrix as P L U with partial pivoting, and return `(lu, piv)` for `lu_solve`.

    `lu` holds U, and below the diagonal L. Row i was exchanged with row `piv[i]`, counted from 0. An exact
    zero on U's diagonal gives a LinAlgWarning.
    """
    kind = kind_of(a)
    matrix_shape(a)
    lu, pivots, info = _factor(kind, a, lapack_type(kind, a), check_finite, overwrite_a)
    if info > 0:
        warn(f"Diagonal number {info} is exactly zero. Singular matrix.")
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


@over_stacks(lu=2, piv=1, b=2)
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


def _permutation_sign(kind: Kind, pivots: Array) -> int:
    return -1 if int((pivots != kind.arange(len(pivots))).sum()) % 2 else 1


@over_stacks(a=2)
def det(a: Array, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """The determinant of a square matrix, in double precision. Where that overflows, `slogdet` does not."""
    kind = kind_of(a)
    order_of(a)
    dtype = lapack_type(kind, a)
    lu, pivots, info = _factor(kind, a, dtype, check_finite, overwrite_a)
    diagonal = kind.cast(lu.diagonal(), double_type(dtype))
    if info > 0:
        return diagonal[info - 1] * 1  # the zero, even if the product has overflowed before it
    with np.errstate(over="ignore", invalid="ignore"):
        product = diagonal.prod()
    return product if _permutation_sign(kind, pivots) > 0 else -product


def _phases(z: Array) -> Array:
    # A complex division goes through a reciprocal, which overflows for a subnormal number.
    return z.real / abs(z) + 1j * (z.imag / abs(z))


@over_stacks(a=2)
def slogdet(a: Array) -> SlogdetResult:
    """The sign of the determinant and the logarithm of its magnitude, as `numpy.linalg.slogdet` gives them.

    A complex matrix's sign has magnitude 1. A singular matrix gives 0 and -inf.
    """
    kind = kind_of(a)
    order_of(a, LinAlgError)
    dtype = lapack_type(kind, a) if kind.dtype(a).kind in "fc" else np.dtype(np.float64)
    lu, pivots, info = _factor(kind, a, dtype, check=False, overwrite=False)
    diagonal = lu.diagonal()
    with np.errstate(divide="ignore", invalid="ignore"):
        if info > 0:
            zero = diagonal[info - 1] * 1
            return SlogdetResult(zero, kind.xp.log(abs(zero)))
        sign = (_phases(diagonal) if dtype.kind == "c" else kind.xp.sign(diagonal)).prod()
        logarithm = kind.xp.log(abs(diagonal)).sum()
    return SlogdetResult(sign if _permutation_sign(kind, pivots) > 0 else -sign, logarithm)
