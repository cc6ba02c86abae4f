"""The QR factorization."""

from typing import Any

from tandem import _core
from tandem._arrays import Array, kind_of, triangle
from tandem.linalg._arguments import lapack_type, matrix_shape
from tandem.linalg._batch import Batch, Report, require
from tandem.linalg._host import on_host
from tandem.linalg._stacks import over_stacks

_MODES = ("full", "qr", "r", "economic", "raw")


def _batched_qr(
    batch: Batch, a: Array, lwork: int | None, mode: str, pivoting: bool, check_finite: bool, **_: Any
) -> Any:
    require(a.ndim >= 2 and mode in _MODES and not pivoting)
    m, n = a.shape[-2:]
    require(lwork is None or lwork == -1 or lwork >= n)
    k, dtype = min(m, n), lapack_type(batch.kind, a)
    inner = k if mode in ("economic", "raw") else m
    a = batch.members(a, dtype)
    report = Report(batch, a)
    reflectors, tau = report.copy(a, check=check_finite), report.empty(dtype, k)
    report.run("geqrf", reflectors, tau)
    r = batch.result(report.copy(reflectors if inner == m else reflectors[:, :inner], triangle="U"))
    if mode == "r":
        result = r if batch.shape else (r,)
    elif mode == "raw":
        result = (batch.result(reflectors), batch.result(tau)), r
    else:
        # ungqr does not read the columns after the reflectors.
        q = reflectors if inner == n else report.copy(reflectors[:, :, :k], probes=inner - k)
        report.run("ungqr", k, q, tau)
        result = batch.result(q), r
    if check_finite:
        report.check_finite()
    return result


@over_stacks(_batched_qr, a=2)
def qr(
    a: Array,
    overwrite_a: bool = False,
    lwork: int | None = None,
    mode: str = "full",
    pivoting: bool = False,
    check_finite: bool = True,
) -> tuple[Array, ...]:
    """Factor an m x n matrix as Q R, with orthonormal columns in Q and an upper triangular R.

    With k = min(m, n), `mode` chooses the result:

    - "full": `(q, r)`, m x m and m x n
    - "economic": `(q, r)`, m x k and k x n
    - "r": `(r,)`, m x n; for a stack, just `r`
    - "raw": `((reflectors, tau), r)`, as geqrf stores them, and k x n

    `pivoting` runs on the host LAPACK, and appends the order of the columns to the result. Only that needs a
    workspace, and SciPy sizes it, so `lwork` changes no result.
    """
    if mode not in _MODES:
        raise ValueError(f"mode must be 'full', 'r', 'economic' or 'raw', not {mode!r}")
    kind = kind_of(a)
    m, n = matrix_shape(a)
    if pivoting:
        return tuple(
            on_host(
                kind, "qr", "pivoted QR", a, overwrite_a=overwrite_a, lwork=lwork, mode=mode, pivoting=True,
                check_finite=check_finite,
            )
        )  # fmt: skip
    if lwork is not None and lwork != -1 and lwork < n:
        raise ValueError(f"lwork is {lwork}, but must be at least {n}")

    k, dtype = min(m, n), lapack_type(kind, a)
    reflectors = kind.copy(a, dtype, check=check_finite, overwrite=overwrite_a)
    tau = kind.empty((k,), dtype)
    if k:
        _core.geqrf(reflectors, tau)
    inner = k if mode in ("economic", "raw") else m
    r = kind.copy(reflectors[:inner], dtype, band=triangle(lower=False))
    if mode == "r":
        return (r,)
    if mode == "raw":
        return (reflectors, tau), r
    if k == 0:
        return kind.identity((m, inner), dtype), r

    if inner == n:
        q = reflectors
    else:
        q = kind.empty((m, inner), dtype)
        q[:, :k] = reflectors[:, :k]
        q[:, k:] = 0
    _core.ungqr(q, tau)
    return q, r
