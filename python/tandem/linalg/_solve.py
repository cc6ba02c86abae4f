"""Linear systems and inverses."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np

from tandem import _core
from tandem._arrays import HOST, WHOLE, Array, Band, DType, Kind, NumPy, kind_of, triangle
from tandem._library import setting
from tandem._threads import beside
from tandem.linalg._arguments import (
    LinAlgError,
    apart,
    at_least_2d,
    check_right_side,
    is_empty,
    lapack_type,
    operation,
    order_of,
    uplo,
    warn,
)
from tandem.linalg._host import on_host
from tandem.linalg._stacks import over_stacks

_STRUCTURES = {
    None: "gen",
    "general": "gen",
    "positive definite": "pos",
    "symmetric": "sym",
    "hermitian": "her",
} | {name: name for name in ("gen", "pos", "sym", "her", "diagonal", "tridiagonal", "banded")}
_TRIANGULAR = {"lower triangular": True, "upper triangular": False}

# From this order on, a copy of A on the host is worth avoiding. getrf and potrf are past their thresholds.
_LARGE = 2048

# For a pass beside a factorization on the device, which must not wait for a core to launch its kernels.
_BACKGROUND = NumPy(share_of_cores=0.5)

# Gives the matrix's 1-norm, perhaps after a wait, or raises ValueError if the matrix fails `check_finite`.
_Norm = Callable[[], float]


def structure_of(assume_a: str | None) -> str:
    if assume_a in _TRIANGULAR:
        return assume_a
    if assume_a not in _STRUCTURES:
        raise ValueError(f"{assume_a} is not a recognized matrix structure")
    return _STRUCTURES[assume_a]


def require_regular(info: int, structure: str = "gen") -> None:
    if info > 0:
        fault = "singular or not positive definite" if structure == "pos" else "singular"
        raise LinAlgError(f"A singular matrix detected: it is {fault}, as diagonal {info - 1} shows.")


@over_stacks(a=2, b=2)
def solve(
    a: Array,
    b: Array,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Array:
    """Solve `a @ x = b` for a square `a` and a vector or matrix `b`, or `a.T @ x = b` if `transposed`.

    `assume_a` chooses the method: LU for None or "gen", Cholesky for "pos", from the triangle that `lower`
    names, and substitution for "lower triangular" or "upper triangular". "sym", "her", "diagonal",
    "tridiagonal" and "banded" run on the host LAPACK.

    A singular `a` raises LinAlgError. One whose condition number exceeds 1 / eps gives a LinAlgWarning.
    """
    structure = structure_of(assume_a)
    kind = kind_of(a, b)
    a, b = at_least_2d(a), b if b.ndim else b.reshape(1)
    n = order_of(a)
    if n != 1:  # a number divides any b
        check_right_side(a.shape, b)
    dtype = _solution_type(kind, a, b)
    if transposed and dtype.kind == "c":
        raise NotImplementedError("solve does not take transposed=True for complex matrices")
    if not apart(kind, a, b):
        overwrite_a = overwrite_b = False
    if structure not in ("gen", "pos", *_TRIANGULAR):
        return on_host(
            kind, "solve", f"solver for assume_a={assume_a}", a, b, lower=lower, overwrite_a=overwrite_a,
            overwrite_b=overwrite_b, check_finite=check_finite, assume_a=assume_a, transposed=transposed,
        )  # fmt: skip

    x = kind.copy(b, dtype, check=check_finite, overwrite=overwrite_b)
    if n == 1 or is_empty(x):
        a = kind.readable(a, dtype, check=check_finite)
        if is_empty(x):
            return x
        require_regular(int(a[0, 0] == 0))
        return x / a[0, 0]

    if structure in _TRIANGULAR:
        lower = _TRIANGULAR[structure]
        a = kind.readable(a, dtype, check=check_finite)
        require_regular(_core.trtrs(uplo(lower), "T" if transposed else "N", "N", a, x))
        _warn_if_ill_conditioned(_core.trcon(uplo(lower), a)[1], dtype)
        return x

    a, overwrite_a = _converted(kind, a, dtype, overwrite_a)
    if n >= _LARGE and kind.is_row_major(a) and (structure == "gen" or dtype.kind == "f"):
        a, lower, transposed = a.T, not lower, not transposed
    stored = triangle(lower) if structure == "pos" else WHOLE

    def solve_in(factors: Array, norm: _Norm, x: Array) -> Array:
        if structure == "pos":
            _cholesky(factors, lower, norm, dtype)
            _core.potrs(uplo(lower), factors, x)
        else:
            _core.getrs("T" if transposed else "N", factors, _lu(kind, factors, n, norm, dtype), x)
        return x

    if kind is HOST and kind.is_usable(a, dtype) and _device_is_at_work(n):
        # Factors that nobody asked for need never be on the host: that saves a copy and three transfers. The
        # norm starts after the upload, which needs the cores, and is ready before the factors are.
        measure = partial(_one_norm, _BACKGROUND, a, dtype, stored, check_finite)
        with suppress(_core.Error):  # on the ordinary way, the library falls back or reports it
            return solve_in(_core.upload(a), beside(measure), kind.copy(x, dtype))
    norm = _one_norm(kind, a, dtype, stored, check_finite)
    return solve_in(kind.copy(a, dtype, overwrite=overwrite_a), lambda: norm, x)


def _converted(kind: Kind, a: Array, dtype: DType, overwrite: bool) -> tuple[Array, bool]:
    """Converts once for the norm and the copy, and tells whether the result may be overwritten."""
    plain = kind.plain(a, dtype)
    return plain, overwrite or plain is not a


def _device_is_at_work(n: int) -> bool:
    """Whether the settings send a solve of this order to a device that has started, or that must."""
    backend, min_size = setting("backend").lower(), setting("min_size") or "0"
    return (
        n >= _LARGE
        and backend != "cpu"
        and min_size.isdecimal()
        and n >= int(min_size)
        and not setting("memory_limit")  # which would not count the copy
        and (backend in ("cuda", "sim") or _core.memory_usage("device_peak") > 0)
    )


def _solution_type(kind: Kind, a: Array, b: Array) -> DType:
    # Unlike its neighbors, SciPy's solve takes even the short integers to double precision.
    if all(kind.dtype(x).kind in "biu" for x in (a, b)):
        return np.dtype(np.float64)
    return lapack_type(kind, a, b)


def _one_norm(kind: Kind, a: Array, dtype: DType, stored: Band, check: bool) -> float:
    """Of a general matrix, or of a Hermitian one from its stored triangle."""
    norms = kind.column_norms(a, dtype, band=stored, check=check)
    if stored != WHOLE:
        mirrored = kind.column_norms(a.T, dtype, band=stored.transposed())
        with np.errstate(over="ignore", invalid="ignore"):
            norms = norms + (mirrored - abs(kind.cast(a.diagonal(), dtype)))
    return float(norms.max())


def _lu(kind: Kind, a: Array, n: int, norm: _Norm, dtype: DType) -> Array:
    pivots = kind.empty((n,), np.int64)
    info, anorm = _core.getrf(a, pivots), norm()
    require_regular(info)
    _warn_if_ill_conditioned(_core.gecon(a, anorm)[1], dtype)
    return pivots


def _cholesky(a: Array, lower: bool, norm: _Norm, dtype: DType) -> None:
    info, anorm = _core.potrf(uplo(lower), a), norm()
    require_regular(info, "pos")
    _warn_if_ill_conditioned(_core.pocon(uplo(lower), a, anorm)[1], dtype)


def _warn_if_ill_conditioned(rcond: float, dtype: DType) -> None:
    if not rcond >= np.finfo(dtype).eps:
        warn(f"An ill-conditioned matrix detected: rcond = {rcond:.6g}.")


@over_stacks(a=2, b=2)
def solve_triangular(
    a: Array,
    b: Array,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solve `a @ x = b` with the upper triangle of `a`, or the `lower` one.

    `trans` of 1 or "T" takes the transpose of `a`, and 2 or "C" its adjoint. With `unit_diagonal` the
    diagonal counts as ones; otherwise a zero on it raises LinAlgError.
    """
    kind = kind_of(a, b)
    order_of(a)
    check_right_side(a.shape, b)
    dtype, op = lapack_type(kind, a, b), operation(trans)
    if kind.is_row_major(a) and (op != "C" or dtype.kind == "f"):
        a, lower, op = a.T, not lower, "T" if op == "N" else "N"
    a = kind.readable(a, dtype, check=check_finite)
    x = kind.copy(b, dtype, check=check_finite, overwrite=overwrite_b and apart(kind, a, b))
    info = 0 if is_empty(x) else _core.trtrs(uplo(lower), op, "U" if unit_diagonal else "N", a, x)
    if info > 0:
        raise LinAlgError(f"singular matrix: resolution failed at diagonal {info - 1}")
    return x


@over_stacks(a=2)
def inv(
    a: Array,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    assume_a: str | None = None,
    lower: bool = False,
) -> Array:
    """The inverse of a square matrix.

    `assume_a` and `lower`, and what a singular or ill-conditioned matrix brings, are as for `solve`.
    """
    structure = structure_of(assume_a)
    if structure in ("tridiagonal", "banded"):
        raise ValueError(f"inv does not take assume_a={assume_a!r}")
    kind = kind_of(a)
    n, dtype = order_of(a), lapack_type(kind, a)
    if n == 0:
        return kind.empty((0, 0), dtype)

    if structure in ("gen", "pos"):
        a, overwrite_a = _converted(kind, a, dtype, overwrite_a)
    if structure == "gen":
        norm = _one_norm(kind, a, dtype, WHOLE, check_finite)
        x = kind.copy(a, dtype, overwrite=overwrite_a)
        require_regular(_core.getri(x, _lu(kind, x, n, lambda: norm, dtype)))
    elif structure == "pos":
        norm = _one_norm(kind, a, dtype, triangle(lower), check_finite)
        x = kind.copy(a, dtype, band=triangle(lower), overwrite=overwrite_a)
        _cholesky(x, lower, lambda: norm, dtype)
        require_regular(_core.potri(uplo(lower), x))
        x += kind.conj(kind.copy(x.T, dtype, band=Band(below=-1) if lower else Band(above=-1)))
    elif structure in _TRIANGULAR:
        lower = _TRIANGULAR[structure]
        x = kind.copy(a, dtype, band=triangle(lower), check=check_finite, overwrite=overwrite_a)
        rcond = _core.trcon(uplo(lower), x)[1]
        require_regular(_core.trtri(uplo(lower), x))
        _warn_if_ill_conditioned(rcond, dtype)
    else:
        x = on_host(
            kind, "inv", f"inverse for assume_a={assume_a}", a, overwrite_a=overwrite_a,
            check_finite=check_finite, assume_a=structure, lower=lower,
        )  # fmt: skip
    return x
