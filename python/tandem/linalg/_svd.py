"""The singular value decomposition, and what is built on it."""

from functools import partial
from typing import Any

import numpy as np

from tandem import _core
from tandem._arrays import ABSENT, Array, DType, kind_of
from tandem.linalg._arguments import (
    LinAlgError,
    apart,
    check_right_side,
    is_empty,
    lapack_type,
    matrix_shape,
    real_type,
)
from tandem.linalg._batch import INDEX, Batch, Report, gemm, require, require_right_side
from tandem.linalg._host import on_host
from tandem.linalg._limits import MOST_REPEATED_BYTES
from tandem.linalg._stacks import over_stacks


def _require_converged(info: int) -> None:
    if info > 0:
        raise LinAlgError("SVD did not converge")


def _decompose_members(batch: Batch, a: Array, job: str, check: bool) -> list[Array]:
    """`[s, u, vh]`, or for the `job` "N" `[s]`."""
    (m, n), dtype = a.shape[1:], batch.kind.dtype(a)
    k, report = min(m, n), Report(batch, a)
    work, s = report.copy(a, check=check), report.empty(real_type(dtype), k)
    vectors = []
    if job != "N":
        vectors = [
            report.empty(dtype, m, m if job == "A" else k),
            report.empty(dtype, n if job == "A" else k, n),
        ]
    report.run("gesdd", job, work, s, *(vectors or (ABSENT, ABSENT)))
    report.conclude(_require_converged, s, *vectors)
    return [s, *vectors]


def _batched_svd(
    batch: Batch,
    a: Array,
    full_matrices: bool,
    compute_uv: bool,
    check_finite: bool,
    lapack_driver: str,
    **_: Any,
) -> Array | tuple[Array, Array, Array]:
    require(a.ndim >= 2 and isinstance(lapack_driver, str))
    require(lapack_driver == "gesdd" or (lapack_driver == "gesvd" and not batch.kind.on_cpu))
    job = "N" if not compute_uv else "A" if full_matrices else "S"
    a = batch.members(a, lapack_type(batch.kind, a))
    s, *vectors = map(batch.result, _decompose_members(batch, a, job, check_finite))
    return (vectors[0], s, vectors[1]) if compute_uv else s


@over_stacks(_batched_svd, a=2)
def svd(
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> Array | tuple[Array, Array, Array]:
    """The SVD `(u, s, vh)`, with `s` descending, or `s` alone without `compute_uv`.

    `u` and `vh` are square, or without `full_matrices` have one column and one row for each singular value.
    `lapack_driver` is "gesdd" or "gesvd", and chooses the method on the CPU; a GPU has one for both.
    """
    if not isinstance(lapack_driver, str):
        raise TypeError("lapack_driver must be a string")
    if lapack_driver not in ("gesdd", "gesvd"):
        raise ValueError(f'lapack_driver must be "gesdd" or "gesvd", not "{lapack_driver}"')
    kind = kind_of(a)
    m, n = matrix_shape(a)
    k, dtype = min(m, n), lapack_type(kind, a)
    work = kind.copy(a, dtype, check=check_finite, overwrite=overwrite_a)
    s = kind.empty((k,), real_type(dtype))
    job, u, vh = "N", ABSENT, ABSENT
    if compute_uv:
        make = kind.empty if k else kind.identity
        job = "A" if full_matrices else "S"
        u, vh = make((m, m if full_matrices else k), dtype), make((n if full_matrices else k, n), dtype)
    driver = partial(_core.gesdd, job) if lapack_driver == "gesdd" else partial(_core.gesvd, job, job)
    if k:
        _require_converged(driver(work, s, u, vh))
    return (u, s, vh) if compute_uv else s


def svdvals(a: Array, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """The singular values, descending."""
    return svd(a, compute_uv=False, overwrite_a=overwrite_a, check_finite=check_finite)


def _tolerances(
    atol: float | None, rtol: float | None, shape: tuple[int, int], dtype: DType
) -> tuple[float, float]:
    if atol is None:
        atol = 0.0
    if rtol is None:
        rtol = max(shape) * float(np.finfo(dtype).eps)
    if atol < 0 or rtol < 0:
        raise ValueError("atol and rtol values must be positive.")
    return atol, rtol


def _batched_pinv(
    batch: Batch, a: Array, atol: float | None, rtol: float | None, return_rank: bool, check_finite: bool
) -> Array | tuple[Array, Array]:
    require(a.ndim >= 2 and (batch.shape or not return_rank))  # a single matrix's rank is an int
    kind, (m, n) = batch.kind, a.shape[-2:]
    dtype = lapack_type(kind, a)
    atol, rtol = _tolerances(atol, rtol, (m, n), dtype)
    s, u, vh = _decompose_members(batch, batch.members(a, dtype), "S", check_finite)
    kept = s > float(atol) + float(rtol) * s[:, :1]
    u /= kind.xp.where(kept, s, 1)[:, None, :]
    u *= kept[:, None, :]
    inverse = batch.result(gemm(batch, "C", "C", vh, u, kind.empty_stack(batch.count, (n, m), dtype)))
    return (inverse, batch.result(kept.sum(1))) if return_rank else inverse


@over_stacks(_batched_pinv, a=2)
def pinv(
    a: Array,
    *,
    atol: float | None = None,
    rtol: float | None = None,
    return_rank: bool = False,
    check_finite: bool = True,
) -> Array | tuple[Array, int]:
    """The pseudoinverse, and with `return_rank` also the rank.

    Singular values up to `atol + rtol * s.max()` count as 0. By default `atol` is 0 and `rtol` is
    `max(a.shape) * eps`.
    """
    kind = kind_of(a)
    atol, rtol = _tolerances(atol, rtol, matrix_shape(a), lapack_type(kind, a))
    u, s, vh = svd(a, full_matrices=False, check_finite=check_finite)
    rank = 0 if is_empty(s) else int((s > atol + rtol * float(s[0])).sum())
    inverse = kind.conj(kind.product(u[:, :rank] / s[:rank], vh[:rank])).T
    return (inverse, rank) if return_rank else inverse


def _batched_lstsq(
    batch: Batch,
    a: Array,
    b: Array,
    cond: float | None,
    check_finite: bool,
    lapack_driver: str | None,
    **_: Any,
) -> tuple[Array, ...]:
    """By QR, once the singular values have shown that every member has full rank."""
    require(a.ndim >= 2 and batch.shape and lapack_driver in (None, "gelsd") and not batch.captured)
    kind, (m, n) = batch.kind, a.shape[-2:]
    require_right_side(m, b)
    dtype = lapack_type(kind, a, b)
    require(tuple(a.shape[:-2]) == batch.shape or batch.count * m * n * dtype.itemsize <= MOST_REPEATED_BYTES)
    a, b = batch.members(a, dtype), batch.members(b, dtype)
    (s,) = _decompose_members(batch, a, "N", check_finite)
    # gelsd takes the machine's precision for a `cond` outside this range.
    least = float(cond if cond is not None and 0 < cond < 1 else np.finfo(dtype).eps)
    require((s[:, -1] > least * s[:, 0]).all())

    report = Report(batch, a)
    work, x = report.copy(a), report.copy(b, check=check_finite)
    if m < n:
        padded = report.empty(dtype, n, *b.shape[2:])
        padded[:, :m], padded[:, m:] = x, 0
        x = padded
    report.run("gels", "N", work, x)
    report.conclude(lambda info: require(info == 0))
    residues = (abs(x[:, n:]) ** 2).sum(1) if m > n else report.empty(dtype, 0)
    ranks = kind.zeros((batch.count,), INDEX) + min(m, n)
    return tuple(map(batch.result, (x[:, :n], residues, ranks, s)))


@over_stacks(_batched_lstsq, a=2, b=2)
def lstsq(
    a: Array,
    b: Array,
    cond: float | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: str | None = None,
) -> tuple[Array, Array, int, Array]:
    """The shortest x that minimizes the norm of `b - a @ x`, as `(x, residues, rank, s)`.

    `s` has the singular values, of which those up to `cond` times the largest count as 0; the default is eps.
    `residues` has each column's squared residual if `a` is tall and of full rank, and is otherwise empty.
    `lapack_driver` is "gelsd" by default. "gelsy" and "gelss" run on the host LAPACK.
    """
    kind = kind_of(a, b)
    m, n = matrix_shape(a)
    check_right_side(a.shape, b)
    if not apart(kind, a, b):
        overwrite_a = overwrite_b = False
    if lapack_driver in ("gelsy", "gelss"):
        x, residues, rank, s = on_host(
            kind, "lstsq", lapack_driver, a, b, cond=cond, overwrite_a=overwrite_a, overwrite_b=overwrite_b,
            check_finite=check_finite, lapack_driver=lapack_driver,
        )  # fmt: skip
        return x, residues, rank, s
    if lapack_driver not in (None, "gelsd"):
        raise ValueError(f'LAPACK driver "{lapack_driver}" is not found')

    dtype = lapack_type(kind, a, b)
    work = kind.copy(a, dtype, check=check_finite, overwrite=overwrite_a)
    x = kind.copy(b, dtype, check=check_finite, overwrite=overwrite_b)
    if m < n:
        padded = kind.zeros((n, *b.shape[1:]), dtype)
        padded[:m] = x
        x = padded
    s = kind.empty((min(m, n),), real_type(dtype))
    rank = 0
    if not is_empty(work):
        info, rank = _core.gelsd(work, x, s, float(np.finfo(dtype).eps if cond is None else cond))
        if info > 0:
            raise LinAlgError("SVD did not converge in Linear Least Squares")
    determined = rank == n and (m > n or n == 0)
    residues = (abs(x[n:]) ** 2).sum(0) if determined else kind.empty((0,), dtype)
    return x[:n], residues, rank, s
