"""Linear systems and inverses."""

from contextlib import suppress
from typing import Any

from tandem import _core
from tandem._arrays import HOST, Array, DType, Kind, kind_of, triangle
from tandem._library import setting
from tandem.linalg import _batched_solve
from tandem.linalg._arguments import (
    LinAlgError,
    apart,
    at_least_2d,
    check_right_side,
    is_empty,
    lapack_type,
    operation,
    order_of,
    solution_type,
    uplo,
)
from tandem.linalg._batch import Batch, Report, oriented, readable, require_right_side, square_order, trsm
from tandem.linalg._factors import Square, may_use_device, require_regular, warn_if_ill_conditioned
from tandem.linalg._host import on_host
from tandem.linalg._stacks import over_stacks
from tandem.linalg._structure import MAYBE_DEFINITE, TRIANGULAR, find_structure, structure_of

# From this order on, a copy of A on the host is worth avoiding. getrf and potrf are past their thresholds.
_LARGE = 2048


@over_stacks(_batched_solve.solve, a=2, b=2)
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

    `assume_a` chooses the method: LU for "gen", Cholesky for "pos", from the triangle that `lower` names,
    and substitution for "lower triangular" or "upper triangular". None chooses among these from the matrix.
    "sym", "her", "diagonal", "tridiagonal" and "banded" run on the host LAPACK.

    A singular `a` raises LinAlgError. One whose condition number exceeds 1 / eps gives a LinAlgWarning.
    """
    structure = structure_of(assume_a)
    kind = kind_of(a, b)
    a, b = at_least_2d(a), b if b.ndim else b.reshape(1)
    n = order_of(a)
    if n != 1:  # a number divides any b
        check_right_side(a.shape, b)
    dtype = solution_type(kind, a, b)
    if transposed and dtype.kind == "c":
        raise NotImplementedError("solve does not take transposed=True for complex matrices")
    if not apart(kind, a, b):
        overwrite_a = overwrite_b = False
    if structure not in ("gen", "pos", *TRIANGULAR):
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

    a, overwrite_a = _converted(kind, a, dtype, overwrite_a)
    if assume_a is None:
        structure = find_structure(kind, a, dtype, tridiagonal_is_general=True)
    if structure in TRIANGULAR:
        lower = TRIANGULAR[structure]
        a = kind.readable(a, dtype, check=check_finite)
        require_regular(_core.trtrs(uplo(lower), "T" if transposed else "N", "N", a, x))
        warn_if_ill_conditioned(_core.trcon("O", uplo(lower), "N", a)[1], dtype)
        return x

    if n >= _LARGE:
        if structure in ("pos", MAYBE_DEFINITE) and dtype.kind == "f" and kind.is_row_major(a):
            a, lower = a.T, not lower
        if (
            kind is HOST
            and (kind.is_usable(a, dtype) or kind.is_usable(a.T, dtype))
            and _device_is_at_work(n)
        ):
            # Factors that nobody asked for need never be on the host: that saves a copy and three transfers.
            matrix = Square(kind, a, dtype, check_finite, overwrite=False, direct=True)
            with suppress(_core.Error):  # on the ordinary way, the library falls back or reports it
                return matrix.factor(structure, lower).solve(kind.copy(x, dtype), transposed)
    return Square(kind, a, dtype, check_finite, overwrite_a).factor(structure, lower).solve(x, transposed)


def _converted(kind: Kind, a: Array, dtype: DType, overwrite: bool) -> tuple[Array, bool]:
    """Converts once for the norm and the copy, and tells whether the result may be overwritten."""
    plain = kind.plain(a, dtype)
    return plain, overwrite or plain is not a


def _device_is_at_work(n: int) -> bool:
    """Whether the settings send a solve of this order to a device that has started, or that must."""
    return (
        may_use_device(n, _LARGE)
        and not setting("memory_limit")  # which would not count the copy
        and (setting("backend").lower() in ("cuda", "sim") or _core.memory_usage("device_peak") > 0)
    )


def _require_no_zero(info: int) -> None:
    if info > 0:
        raise LinAlgError(f"singular matrix: resolution failed at diagonal {info - 1}")


def _batched_solve_triangular(
    batch: Batch,
    a: Array,
    b: Array,
    trans: int | str,
    lower: bool,
    unit_diagonal: bool,
    check_finite: bool,
    **_: Any,
) -> Array:
    require_right_side(square_order(a), b)
    dtype, op = lapack_type(batch.kind, a, b), operation(trans)
    a, b = batch.members(a, dtype), batch.members(b, dtype)
    by_rows, a = oriented(batch, a) if op != "C" or dtype.kind == "f" else (False, readable(batch, a))
    if by_rows:
        lower, op = not lower, "T" if op == "N" else "N"
    report = Report(batch, a)
    report.survey(a, check=check_finite, zero_pivot=not unit_diagonal)
    x = report.copy(b, check=check_finite)
    trsm(batch, uplo(lower), op, "U" if unit_diagonal else "N", a, x)
    report.conclude(_require_no_zero, x)
    return batch.result(x)


@over_stacks(_batched_solve_triangular, a=2, b=2)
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
    if not is_empty(x):
        _require_no_zero(_core.trtrs(uplo(lower), op, "U" if unit_diagonal else "N", a, x))
    return x


@over_stacks(_batched_solve.inv, a=2)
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

    if structure not in ("gen", "pos", *TRIANGULAR):
        return on_host(
            kind, "inv", f"inverse for assume_a={assume_a}", a, overwrite_a=overwrite_a,
            check_finite=check_finite, assume_a=structure, lower=lower,
        )  # fmt: skip

    a, overwrite_a = _converted(kind, a, dtype, overwrite_a)
    if assume_a is None and n > 1:
        structure = find_structure(kind, a, dtype)
    if structure not in TRIANGULAR:
        if structure == MAYBE_DEFINITE and dtype.kind == "f" and kind.is_row_major(a):
            a = a.T
        return Square(kind, a, dtype, check_finite, overwrite_a).factor(structure, lower).inverse()
    lower = TRIANGULAR[structure]
    x = kind.copy(a, dtype, band=triangle(lower), check=check_finite, overwrite=overwrite_a)
    rcond = _core.trcon("O", uplo(lower), "N", x)[1]
    require_regular(_core.trtri(uplo(lower), "N", x))
    warn_if_ill_conditioned(rcond, dtype)
    return x
