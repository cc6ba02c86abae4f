"""Hermitian eigenproblems."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from tandem import _core
from tandem._arrays import ABSENT, Array, kind_of
from tandem.linalg._arguments import LinAlgError, apart, job, lapack_type, order_of, real_type, uplo
from tandem.linalg._batch import UNEVEN, Batch, Report, require, square_order
from tandem.linalg._stacks import over_stacks

_FOR_ALL = ("ev", "evd", "gv", "gvd")
_FOR_SUBSETS = ("evr", "evx", "gvx")


def _choose_driver(driver: str | None, generalized: bool, subset: bool) -> str:
    if driver is None:
        return ("gvx" if subset else "gvd") if generalized else "evr"
    if driver not in _FOR_ALL + _FOR_SUBSETS:
        raise ValueError(f'"{driver}" is unknown. The drivers are {", ".join(_FOR_ALL + _FOR_SUBSETS)}.')
    if driver.startswith("g") != generalized:
        raise ValueError(f'"{driver}" {"does not accept" if generalized else "requires"} input b array')
    if subset and driver in _FOR_ALL:
        raise ValueError(f'"{driver}" cannot compute subsets of eigenvalues')
    return driver


def _subset(
    n: int, by_index: Sequence[int] | None, by_value: Sequence[float] | None
) -> tuple[str, float, float]:
    """LAPACK's `range`, with half-open places or the bounds of the values."""
    if by_index is not None and by_value is not None:
        raise ValueError("Either index or value subset can be requested.")
    if by_index is not None:
        first, last = map(int, by_index)
        if not 0 <= first <= last < n:
            raise ValueError(f"Requested eigenvalue indices are not valid: {first} to {last}, for order {n}")
        return "I", first, last + 1
    if by_value is not None:
        low, high = map(float, by_value)
        if not low < high:
            raise ValueError(f"Requested eigenvalue bounds are not valid: {low} is not below {high}")
        return "V", low, high
    return "A", 0, 0


def _require_solved(info: int, n: int, generalized: bool) -> None:
    if generalized and info > n:
        raise LinAlgError(f"The leading minor of order {info - n} of B is not positive definite.")
    if info > 0:
        raise LinAlgError("The eigenvalues did not converge, or the matrix is not finite.")


def _batched_eigh(
    batch: Batch,
    a: Array,
    b: Array | None,
    lower: bool,
    eigvals_only: bool,
    type: int,
    check_finite: bool,
    subset_by_index: Sequence[int] | None,
    subset_by_value: Sequence[float] | None,
    driver: str | None,
    **_: Any,
) -> Array | tuple[Array, Array]:
    kind, n = batch.kind, square_order(a)
    require(subset_by_value is None and (b is None or (square_order(b) == n and type in (1, 2, 3))))
    is_default, driver = driver is None, _choose_driver(driver, b is not None, subset_by_index is not None)
    # The CPU's batches divide and conquer, which loses digits of a graded matrix that the default keeps.
    is_other_method = kind.on_cpu and driver not in ("evd", "gvd")
    require(is_default or not is_other_method)
    which, first, end = _subset(n, subset_by_index, None)

    dtype = lapack_type(kind, a) if b is None else lapack_type(kind, a, b)
    matrices = [batch.members(x, dtype) for x in (a, b) if x is not None]
    report = Report(batch, matrices[0])
    triangle = uplo(lower) if is_other_method else "G"
    works = [
        report.copy(x, check=check_finite, triangle=triangle, mirrored=True, measure=is_other_method)
        for x in matrices
    ]
    w, v = report.empty(real_type(dtype), n), works[0]
    routine: list[Any] = ["heevd"] if b is None else ["hegvd", int(type)]
    report.run(*routine, job(not eigvals_only), uplo(lower), *works, w)
    if which == "I":
        wanted = slice(int(first), int(end))
        w, v = w[:, wanted], v if eigvals_only else report.copy(v[:, :, wanted])
    results = (w,) if eigvals_only else (w, v)
    found = report.conclude(partial(_require_solved, n=n, generalized=b is not None), *results)

    if is_other_method and found & UNEVEN:
        for member in report.having(UNEVEN).places.tolist():
            own = {name: x[member] for name, x in zip("ab", matrices, strict=False)}
            with batch.naming(member):
                again = batch.single(**own, overwrite_a=False, overwrite_b=False)
            for result, better in zip(results, (again,) if eigvals_only else again, strict=True):
                result[member] = better
    return batch.result(w) if eigvals_only else (batch.result(w), batch.result(v))


@over_stacks(_batched_eigh, a=2, b=2)
def eigh(
    a: Array,
    b: Array | None = None,
    *,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    driver: str | None = None,
) -> Array | tuple[Array, Array]:
    """The ascending eigenvalues `w` of a Hermitian matrix and its vectors `v`, or `w` with `eigvals_only`.

    With a positive definite `b`, `type` 1, 2 or 3 solves A x = w B x, A B x = w x or B A x = w x. `lower`
    says which triangles count. `subset_by_index=(first, last)` counts from 0 and includes both ends.
    `subset_by_value=(low, high)` includes only `high`.

    `driver` chooses the method on the CPU; a GPU has one for all. It is "ev", "evd", "evr" or "evx", and with
    `b` "gv", "gvd" or "gvx". The default is "evr", and with `b` "gvd", or "gvx" for a subset.
    """
    kind = kind_of(a)
    n = order_of(a)
    driver = _choose_driver(driver, b is not None, subset_by_index is not None or subset_by_value is not None)
    dtype = lapack_type(kind, a) if b is None else lapack_type(kind, a, b)
    work_b = ABSENT
    if b is not None:
        if order_of(b) != n:
            raise ValueError(f"wrong b dimensions {tuple(b.shape)}, should be {tuple(a.shape)}")
        if type not in (1, 2, 3):
            raise ValueError('"type" keyword only accepts 1, 2, and 3.')
        work_b = kind.copy(b, dtype, check=check_finite, overwrite=overwrite_b and apart(kind, a, b))
    v = work = kind.copy(a, dtype, check=check_finite, overwrite=overwrite_a)
    w = kind.empty((n,), real_type(dtype))
    if n == 0:
        return w if eigvals_only else (w, v)

    routine = getattr(_core, "he" + driver)
    leading = [job(not eigvals_only)] if b is None else [int(type), job(not eigvals_only)]
    matrices = [work] if b is None else [work, work_b]
    if driver in _FOR_ALL:
        info = routine(*leading, uplo(lower), *matrices, w)
    else:
        which, low, high = _subset(n, subset_by_index, subset_by_value)
        if eigvals_only:
            z = ABSENT
        elif driver == "evr" and which == "A":
            z = work  # so that a GPU does just what it does for "evd"
        else:
            z = kind.empty((n, int(high - low) if which == "I" else n), dtype)
        info, found = routine(*leading, (which, float(low), float(high)), uplo(lower), *matrices, w, z)
        w = w[:found]
        if not eigvals_only:
            v = _leading_columns(z, found)
    _require_solved(info, n, b is not None)
    return w if eigvals_only else (w, v)


def _leading_columns(z: Array, count: int) -> Array:
    # A view of a few vectors would keep room for all n alive.
    kind = kind_of(z)
    return z if count == z.shape[1] else kind.copy(z[:, :count], kind.dtype(z))


def eigvalsh(
    a: Array,
    b: Array | None = None,
    *,
    lower: bool = True,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    driver: str | None = None,
) -> Array:
    """The ascending eigenvalues of a Hermitian matrix or pencil. The arguments are those of `eigh`."""
    return eigh(
        a,
        b,
        lower=lower,
        eigvals_only=True,
        overwrite_a=overwrite_a,
        overwrite_b=overwrite_b,
        type=type,
        check_finite=check_finite,
        subset_by_index=subset_by_index,
        subset_by_value=subset_by_value,
        driver=driver,
    )
