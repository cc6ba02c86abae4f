"""Determinants."""

from typing import Any, NamedTuple

import numpy as np

from tandem._arrays import Array, Band, DType, Kind, kind_of
from tandem.linalg._arguments import LinAlgError, double_type, lapack_type, order_of, real_type
from tandem.linalg._batch import UNEVEN, Batch, Report, square_order
from tandem.linalg._lu import factor, factor_members
from tandem.linalg._stacks import over_stacks

# For the factors of the transpose, which are those that SciPy takes.
_PREFERENCE = 30


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def _permutation_sign(kind: Kind, pivots: Array) -> int:
    return -1 if int((pivots != kind.arange(len(pivots))).sum()) % 2 else 1


def _are_even(x: Array) -> bool:
    """Whether the ratio between these magnitudes is too small to cost LU more than its usual rounding."""
    return len(x) < 2 or bool(x.max() / (100 + 10 * len(x)) < x.min())


def _cancellation(kind: Kind, lu: Array, dtype: DType) -> float:
    """The most by which the terms that made a pivot exceed it, up to where all of its digits are gone."""
    terms = kind.copy(lu.T, dtype, band=Band(below=-1))
    with np.errstate(all="ignore"):
        terms *= lu
        worst = float((kind.column_norms(terms, dtype) / abs(lu.diagonal())).max())
    return min(1 / (len(lu) * float(np.finfo(dtype).eps)), worst)


def _cancellations(kind: Kind, lu: Array) -> Array:
    """`_cancellation` of each member."""
    xp, most = kind.xp, 1 / (lu.shape[1] * float(np.finfo(kind.dtype(lu)).eps))
    with np.errstate(all="ignore"):
        terms = xp.triu(abs(lu * lu.swapaxes(1, 2)), 1).sum(1)
        worst = xp.amax(terms / abs(lu.diagonal(0, 1, 2)), 1)
    return xp.where(worst < most, worst, most)


def _determinants(batch: Batch, a: Array, check: bool = False) -> tuple[Array, Array, Report]:
    """And the factors."""
    lu, pivots, report = factor_members(batch, a, check)
    values = report.empty(double_type(batch.kind.dtype(a)))
    report.determinants(lu, pivots, values, None)
    return values, lu, report


def _batched_det(batch: Batch, a: Array, check_finite: bool, **_: Any) -> Array:
    square_order(a)
    kind = batch.kind
    a = batch.members(a, lapack_type(kind, a))
    values, lu, report = _determinants(batch, a, check_finite)
    if report.wait() & UNEVEN or batch.captured:
        uneven = report.having(UNEVEN)
        others, of_transpose, _report = _determinants(batch, uneven.of(a).swapaxes(1, 2))
        are_better = _PREFERENCE * _cancellations(kind, uneven.of(lu)) >= _cancellations(kind, of_transpose)
        uneven.put(values, others, are_better)
    return batch.result(values)


@over_stacks(_batched_det, a=2)
def det(a: Array, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """The determinant of a square matrix, in double precision. Where that overflows, `slogdet` does not."""
    kind = kind_of(a)
    order_of(a)
    dtype = lapack_type(kind, a)
    # LU is blind to the units of the columns, but not to those of the rows. So if the pivots differ widely,
    # the transpose, which is what SciPy factors, may do better.
    overwrite_a = overwrite_a and kind.is_usable(a, dtype) and _are_even(kind.column_norms(a.T, dtype))
    lu, pivots, info = factor(kind, a, dtype, check_finite, overwrite_a)
    diagonal = kind.to_host(lu.diagonal())
    even = _are_even(abs(diagonal))
    if not even and not overwrite_a:
        of_transpose = factor(kind, a.T, dtype, check=False, overwrite=False)
        if _PREFERENCE * _cancellation(kind, lu, dtype) >= _cancellation(kind, of_transpose[0], dtype):
            lu, pivots, info = of_transpose
            diagonal = kind.to_host(lu.diagonal())

    double = double_type(dtype)
    with np.errstate(over="ignore", under="ignore", invalid="ignore"):
        # In order, which a GPU's product would not be. Uneven factors may leave the range and return to it.
        product = diagonal.prod(dtype=double if even else np.promote_types(dtype, np.longdouble))
        signed = product if _permutation_sign(kind, pivots) > 0 else -product
        return kind.adopt(double.type(0 if info > 0 else signed))[()]


def _phases(z: Array) -> Array:
    # A complex division goes through a reciprocal, which overflows for a subnormal number.
    return z.real / abs(z) + 1j * (z.imag / abs(z))


def _slogdet_type(kind: Kind, a: Array) -> DType:
    return lapack_type(kind, a) if kind.dtype(a).kind in "fc" else np.dtype(np.float64)


def _logarithms(batch: Batch, a: Array) -> tuple[Array, Array]:
    """And before them the signs."""
    kind, dtype = batch.kind, batch.kind.dtype(a)
    lu, pivots, report = factor_members(batch, a, check=False)
    signs, logarithms = report.empty(dtype), report.empty(real_type(dtype))
    report.determinants(lu, pivots, signs, logarithms)
    if dtype != double_type(dtype) and (report.wait() & UNEVEN or batch.captured):
        uneven = report.having(UNEVEN)
        in_double = _logarithms(batch, kind.cast(uneven.of(a), double_type(dtype)))
        for result, better in zip((signs, logarithms), in_double, strict=True):
            uneven.put(result, kind.cast(better, kind.dtype(result)))
    return signs, logarithms


def _batched_slogdet(batch: Batch, a: Array) -> SlogdetResult:
    square_order(a)
    return SlogdetResult(
        *map(batch.result, _logarithms(batch, batch.members(a, _slogdet_type(batch.kind, a))))
    )


@over_stacks(_batched_slogdet, a=2)
def slogdet(a: Array) -> SlogdetResult:
    """The sign of the determinant and the logarithm of its magnitude, as `numpy.linalg.slogdet` gives them.

    A complex matrix's sign has magnitude 1. A singular matrix gives 0 and -inf.
    """
    kind = kind_of(a)
    order_of(a, LinAlgError)
    dtype = _slogdet_type(kind, a)
    lu, pivots, info = factor(kind, a, dtype, check=False, overwrite=False)
    if dtype != double_type(dtype) and not _are_even(abs(lu.diagonal())):
        # NumPy factors every matrix in double precision, which here may matter.
        sign, logarithm = slogdet(kind.cast(a, double_type(dtype)))
        return SlogdetResult(kind.cast(sign, dtype), kind.cast(logarithm, real_type(dtype)))
    diagonal = lu.diagonal()
    with np.errstate(divide="ignore", invalid="ignore"):
        if info > 0:
            zero = diagonal[info - 1] * 1
            return SlogdetResult(zero, kind.xp.log(abs(zero)))
        sign = (_phases(diagonal) if dtype.kind == "c" else kind.xp.sign(diagonal)).prod()
        logarithm = kind.xp.log(abs(diagonal)).sum()
    return SlogdetResult(sign if _permutation_sign(kind, pivots) > 0 else -sign, logarithm)
