"""The factors behind `solve` and `inv`, which nobody else sees."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from tandem import _core
from tandem._arrays import WHOLE, Array, Band, DType, Kind, NumPy, triangle
from tandem._library import setting
from tandem._threads import beside
from tandem.linalg._arguments import LinAlgError, real_type, uplo, warn
from tandem.linalg._host import on_host
from tandem.linalg._structure import MAYBE_DEFINITE, MAYBE_SYMMETRIC

# For a pass beside a factorization on the device, which must not wait for a core to launch its kernels.
_BACKGROUND = NumPy(share_of_cores=0.5)

_THRESHOLD_OF_GETRF = 256

# Up to this ratio between a symmetric matrix's column norms, LU is about as accurate as SciPy's sytrf.
_EVEN = 32

_MOST_SCALING_STEPS = 16


def require_regular(info: int, structure: str = "gen") -> None:
    if info > 0:
        fault = "singular or not positive definite" if structure == "pos" else "singular"
        raise LinAlgError(f"A singular matrix detected: it is {fault}, as diagonal {info - 1} shows.")


def warn_if_ill_conditioned(rcond: float, dtype: DType, roundings: float = 1) -> None:
    if not rcond >= roundings * np.finfo(dtype).eps:
        warn(f"An ill-conditioned matrix detected: rcond = {rcond:.6g}.")


class _Norms(NamedTuple):
    of_columns: Array
    largest: float

    def are_even(self) -> bool:
        return self.largest / _EVEN <= float(self.of_columns.min())


class Factors(Protocol):
    def solve(self, x: Array, transposed: bool) -> Array:
        """May work in `x`, which is column-major."""

    def inverse(self) -> Array:
        """May work in the factors."""


class _Lu(NamedTuple):
    lu: Array
    pivots: Array

    def solve(self, x: Array, transposed: bool) -> Array:
        _core.getrs("T" if transposed else "N", self.lu, self.pivots, x)
        return x

    def inverse(self) -> Array:
        require_regular(_core.getri(self.lu, self.pivots))
        return self.lu


class _Cholesky(NamedTuple):
    kind: Kind
    factor: Array
    lower: bool

    def solve(self, x: Array, transposed: bool) -> Array:
        _core.potrs(uplo(self.lower), self.factor, x)
        return x

    def inverse(self) -> Array:
        require_regular(_core.potri(uplo(self.lower), self.factor))
        self.kind.mirror(self.factor, self.lower)
        return self.factor


class _Conjugated(NamedTuple):
    """From the factors of conj(A), as conj(A) conj(x) = conj(b)."""

    factors: Factors

    def solve(self, x: Array, transposed: bool) -> Array:
        return np.conj(self.factors.solve(np.conj(x, out=x), transposed), out=x)

    def inverse(self) -> Array:
        return np.conj(self.factors.inverse())


class _Scaled(NamedTuple):
    """Of a symmetric or Hermitian A, from those of diag(scales) A.

    Zeros on the diagonal leave some units open. One step of refinement makes up for a poor choice of them.
    """

    kind: Kind
    a: Array
    factors: Factors
    scales: Array

    def solve(self, x: Array, transposed: bool) -> Array:
        first = self._unrefined(x)
        with np.errstate(over="ignore", invalid="ignore"):
            return first + self._unrefined(x - self.kind.product(self.a, first))

    def inverse(self) -> Array:
        return self.solve(self.kind.identity(self.a.shape, self.kind.dtype(self.a)), False)

    def _unrefined(self, b: Array) -> Array:
        x = self.kind.copy(b, self.kind.dtype(b))
        x *= self.scales if x.ndim == 1 else self.scales[:, None]
        return self.factors.solve(x, False)


class _LeftToSciPy(NamedTuple):
    """Of a symmetric or Hermitian A."""

    kind: Kind
    a: Array

    def solve(self, x: Array, transposed: bool) -> Array:
        return on_host(self.kind, "solve", "symmetric indefinite solver", self.a, x, check_finite=False)

    def inverse(self) -> Array:
        return on_host(self.kind, "inv", "symmetric indefinite inverse", self.a, check_finite=False)


@dataclass(slots=True)
class Square:
    """A matrix of type `dtype` to be factored. With `direct` it goes from the host straight to the device."""

    kind: Kind
    a: Array
    dtype: DType
    check: bool
    overwrite: bool
    direct: bool = False

    def factor(self, structure: str, lower: bool) -> Factors:
        """Raises or warns if the matrix is singular or nearly so."""
        if structure in ("pos", MAYBE_DEFINITE):
            assumed = structure == "pos"
            work, norms = self._working_copy(triangle(lower) if assumed else WHOLE, lambda _: assumed)
            info, norm = _core.potrf(uplo(lower), work), norms().largest
            if assumed or info == 0:
                require_regular(info, "pos")
                warn_if_ill_conditioned(_core.pocon(uplo(lower), work, norm)[1], self.dtype)
                return self._of_a(_Cholesky(self.kind, work, lower))
            del work
        return self._lu(symmetric=structure in (MAYBE_DEFINITE, MAYBE_SYMMETRIC))

    def _lu(self, symmetric: bool) -> Factors:
        """Partial pivoting is misled by a symmetric matrix's units, which SciPy's sytrf is not."""
        work, wait = self._working_copy(WHOLE, lambda norms: not symmetric or norms.are_even())
        if symmetric and not self.direct and self._needs_scaling(wait()) and self._stays_on_cpu():
            return _LeftToSciPy(self.kind, self.a)
        pivots = self.kind.empty((len(self.a),), np.int64)
        info, norms = _core.getrf(work, pivots), wait()
        rcond = 0 if info else _reciprocal_condition(work, norms.largest, self.dtype)
        factors = self._of_a(_Lu(work, pivots))
        if symmetric and self._needs_scaling(norms):
            del work, factors
            work = self.kind.copy(self.a, self.dtype)
            scales = symmetric_scales(self.kind, work, self.dtype)
            work *= scales[:, None]
            info, factors = _core.getrf(work, pivots), _Scaled(self.kind, self.a, _Lu(work, pivots), scales)
        require_regular(info)
        warn_if_ill_conditioned(rcond, self.dtype)
        return factors

    def _working_copy(
        self, stored: Band, is_last_use: Callable[[_Norms], bool]
    ) -> tuple[Array, Callable[[], _Norms]]:
        """And a function that gives the column norms, perhaps after a wait."""
        if self.direct:
            # The norms start after the upload, which needs the cores, and are ready before the factors are.
            # LU of the transpose would pivot along the rows, and so lose digits that SciPy keeps.
            by_rows = self.kind.is_row_major(self.a)
            work = _core.upload_adjoint(self.a.T) if by_rows else _core.upload(self.a)
            return work, beside(partial(self._column_norms, _BACKGROUND, stored))
        norms = self._column_norms(self.kind, stored)
        work = self.kind.copy(self.a, self.dtype, overwrite=self.overwrite and is_last_use(norms))
        return work, lambda: norms

    def _of_a(self, factors: Factors) -> Factors:
        """From those of the working copy."""
        conjugated = self.direct and self.dtype.kind == "c" and self.kind.is_row_major(self.a)
        return _Conjugated(factors) if conjugated else factors

    def _column_norms(self, kind: Kind, stored: Band) -> _Norms:
        """Of a general matrix, or of a Hermitian one from its stored triangle. Also heeds `check`."""
        a, dtype = self.a, self.dtype
        norms = kind.column_norms(a, dtype, band=stored, check=self.check and stored != WHOLE)
        if stored != WHOLE:
            mirrored = kind.column_norms(a.T, dtype, band=stored.transposed())
            with np.errstate(over="ignore", invalid="ignore"):
                norms = norms + (mirrored - abs(a.diagonal()))
        largest = float(norms.max())
        if self.check and not math.isfinite(largest):  # which a sum of finite numbers may be too
            kind.check_finite(a)
        return _Norms(norms, largest)

    def _needs_scaling(self, norms: _Norms) -> bool:
        forms = (True, False) if self.dtype.kind == "c" else (True,)
        return not norms.are_even() and any(self.kind.is_symmetric(self.a, hermitian=form) for form in forms)

    def _stays_on_cpu(self) -> bool:
        return self.kind.on_cpu and not may_use_device(len(self.a), _THRESHOLD_OF_GETRF)


def may_use_device(n: int, threshold: int) -> bool:
    """Whether the settings let a routine with this threshold leave the CPU for a host matrix of order n."""
    min_size = setting("min_size") or str(threshold)
    return setting("backend").lower() != "cpu" and min_size.isdecimal() and n >= int(min_size)


def _reciprocal_condition(lu: Array, norm: float, dtype: DType) -> float:
    """gecon would refuse a norm that is not finite in `dtype`, where our callers only warn."""
    if norm <= float(np.finfo(dtype).max):
        return _core.gecon("O", lu, norm)[1]
    return norm if math.isnan(norm) else 0


def symmetric_scales(kind: Kind, a: Array, dtype: DType, may_wait: bool = True) -> Array:
    """Powers of two d that bring the row sums of diag(d) |A| diag(d) near 1, by Ruiz's iteration."""
    xp = kind.xp
    scales = kind.zeros(tuple(a.shape[:-1]), np.float64) + 1
    for _ in range(_MOST_SCALING_STEPS):
        with np.errstate(over="ignore"):
            sums = (scales * kind.row_norms(a, scales)).clip(max=np.finfo(float).max)
        exponents = xp.round(xp.log2(xp.where(sums > 0, sums, 1.0)) / 2)
        if may_wait and not exponents.any():
            break
        scales = scales * xp.exp2(-exponents)
    return kind.cast(scales, real_type(dtype))
