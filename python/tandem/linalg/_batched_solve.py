"""`solve` and `inv` for a whole stack.

Every member gets LU, while the copy that precedes it looks for structure. Those that `solve` would treat
otherwise are then solved again, each kind in one batch. A few probes beside the right sides show which
members may be ill-conditioned, and only those are inverted to find out.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tandem._arrays import Array, DType
from tandem.linalg._arguments import lapack_type, solution_type, uplo
from tandem.linalg._batch import (
    DOUBTFUL,
    FAILED,
    HERMITIAN,
    INDEX,
    LOWER,
    UNEVEN_SYMMETRIC,
    Batch,
    Report,
    gemm,
    readable,
    require,
    require_right_side,
    square_order,
    trsm,
)
from tandem.linalg._factors import require_regular, symmetric_scales, warn_if_ill_conditioned
from tandem.linalg._structure import TRIANGULAR, structure_of

# Up to this order, factoring a shared matrix for each right side costs less than rearranging the right sides.
_CHEAP_TO_REPEAT = 16


class _Systems(NamedTuple):
    """op(A) X = B for each member. Without `b`, X is the inverse."""

    batch: Batch
    a: Array
    b: Array | None = None
    op: str = "N"
    check: bool = False

    def screen(self) -> tuple[int, float]:
        """The number of probes, and the estimate of the condition number above which a member is doubtful.

        The estimate is too low by a factor f with a probability of about f^-probes. Single precision has no
        room for a large factor, so it takes more probes, as far as they are cheap.
        """
        n, eps = self.a.shape[1], float(np.finfo(self.batch.kind.dtype(self.a)).eps)
        if self.b is None or self.batch.captured:
            return 0, 0.5 / eps
        probes, bits = (1, 22) if eps < 1e-10 else (min(max(n // 8, 2), 8), 16)
        return probes, 2 ** (-bits / probes) / eps / (1 if self.op == "N" else n)

    def sides(self, report: Report) -> Array:
        """B and the probes, or the identity, to be solved for in place."""
        if self.b is not None:
            return report.copy(self.b, check=self.check, probes=self.screen()[0])
        kind = self.batch.kind
        identity = kind.identity(tuple(self.a.shape[1:]), kind.dtype(self.a))
        return report.copy(kind.xp.broadcast_to(identity, tuple(self.a.shape)))

    def judged(self, x: Array, report: Report) -> tuple[Array, Report]:
        probes, limit = self.screen()
        report.judge_condition(x, 0 if self.b is None else x.shape[2] - probes, limit)
        return x, report


_Method: TypeAlias = Callable[[_Systems], tuple[Array, Report]]


def _by_lu(s: _Systems, structure: bool = False) -> tuple[Array, Report]:
    report = Report(s.batch, s.a)
    lu = report.copy(s.a, check=s.check, measure=True, structure=structure)
    pivots = report.empty(INDEX, lu.shape[1])
    if s.b is None:
        report.run("getrf", lu, pivots)
        report.run("getri", lu, pivots)
        return s.judged(lu, report)
    x = s.sides(report)
    if s.op == "N":
        report.run("gesv", lu, pivots, x)
    else:
        report.run("getrf", lu, pivots)
        Report(s.batch, lu).run("getrs", s.op, lu, pivots, x)
    return s.judged(x, report)


def _by_cholesky(s: _Systems, lower: bool = True) -> tuple[Array, Report]:
    report = Report(s.batch, s.a)
    factor = report.copy(s.a, check=s.check, triangle=uplo(lower), mirrored=True, measure=True)
    x = s.sides(report)
    if s.b is not None:
        report.run("posv", "L", factor, x)
        return s.judged(x, report)
    report.run("potrf", "L", factor)
    trsm(s.batch, "L", "N", "N", factor, x)
    inverse = gemm(s.batch, "C", "N", x, x, factor)
    return s.judged(report.copy(inverse, triangle="L", mirrored=True), report)


def _by_substitution(s: _Systems, lower: bool = True) -> tuple[Array, Report]:
    report = Report(s.batch, s.a)
    report.survey(s.a, check=s.check, triangle=uplo(lower), measure=True, zero_pivot=True)
    x = s.sides(report)
    trsm(s.batch, uplo(lower), s.op, "N", readable(s.batch, s.a), x)
    return s.judged(x, report)


def _by_scaled_lu(s: _Systems) -> tuple[Array, Report]:
    """For symmetric matrices in mixed units, as `_Scaled` does it. Their condition stays in doubt."""
    kind, report = s.batch.kind, Report(s.batch, s.a)
    lu, b = report.copy(s.a), s.sides(report)
    pivots = report.empty(INDEX, lu.shape[1])
    scales = symmetric_scales(kind, lu, kind.dtype(lu), may_wait=not s.batch.captured)[:, :, None]
    lu *= scales
    report.run("getrf", lu, pivots)

    def unrefined(sides: Array) -> Array:
        x = report.copy(sides * scales)
        Report(s.batch, lu).run("getrs", "N", lu, pivots, x)
        return x

    first = unrefined(b)
    product = gemm(s.batch, "N", "N", readable(s.batch, s.a), first, report.copy(first))
    x = report.copy(first + unrefined(b - product))
    report.judge(x)
    report.add(DOUBTFUL)
    return x, report


def _solve_again(s: _Systems, x: Array, report: Report, finding: int, method: _Method) -> None:
    """Members for which Cholesky fails keep what they have."""
    chosen = report.having(finding)
    if chosen:
        again, its_report = method(_Systems(s.batch, chosen.of(s.a), chosen.of(s.b), s.op))
        only = its_report.succeeded() if method is _by_cholesky else None
        chosen.put(x, again, only)
        chosen.put(report.words[:-1], its_report.words[:-1], only)


def _solutions(s: _Systems, assume_a: str | None, lower: bool) -> Array:
    """With the probes' columns. Raises and warns."""
    structure = structure_of(assume_a)
    method: _Method = _by_lu
    if structure == "pos":
        method = partial(_by_cholesky, lower=lower)
    elif structure in TRIANGULAR:
        method = partial(_by_substitution, lower=TRIANGULAR[structure])
    else:
        require(structure == "gen")
    x, report = _by_lu(s, structure=True) if assume_a is None else method(s)
    found = report.wait()

    if assume_a is None:
        # LU makes no interchange in an upper triangle, and loses nothing to Cholesky in even units.
        # But only Cholesky gives an inverse that is Hermitian to the last bit.
        definite = HERMITIAN if s.b is None else HERMITIAN | UNEVEN_SYMMETRIC
        for finding, careful in ((LOWER, _by_substitution), (definite, _by_cholesky)):
            if found & finding == finding or s.batch.captured:
                _solve_again(s, x, report, finding, careful)
                found |= FAILED | DOUBTFUL
        if found & UNEVEN_SYMMETRIC or s.batch.captured:
            with np.errstate(all="ignore"):
                _solve_again(s, x, report, UNEVEN_SYMMETRIC, _by_scaled_lu)
            found |= FAILED | DOUBTFUL
    if s.batch.captured:
        return x
    if found & FAILED:
        report.tell(partial(require_regular, structure=structure))
    if found & DOUBTFUL:
        _warn_of_doubtful(s, report, method)
    return x


def _warn_of_doubtful(s: _Systems, report: Report, method: _Method) -> None:
    chosen = report.having(DOUBTFUL)
    if not chosen:
        return
    dtype = s.batch.kind.dtype(s.a)
    inverted = method(_Systems(s.batch, chosen.of(s.a)))[1]
    if inverted.wait() & DOUBTFUL:
        ill = inverted.having(DOUBTFUL)
        for member, condition in zip(
            ill.of(chosen.places).tolist(), ill.of(inverted.conditions()).tolist(), strict=True
        ):
            with s.batch.naming(member):
                warn_if_ill_conditioned(1 / condition, dtype)


def _solve_with_one_matrix(batch: Batch, a: Array, b: Array, dtype: DType, check: bool) -> Array:
    """The stack's right sides become the columns of one system."""
    if check:
        report = Report(batch, b)
        report.survey(b, check=True)
        report.check_finite()
    n = a.shape[-1]
    sides = b.swapaxes(0, 1).reshape(n, -1)
    x = batch.single(
        a=batch.kind.plain(a, dtype).reshape(n, n), b=sides, overwrite_a=False, overwrite_b=False
    )
    return x.reshape(n, batch.count, -1).swapaxes(0, 1)


def solve(
    batch: Batch,
    a: Array,
    b: Array,
    lower: bool,
    check_finite: bool,
    assume_a: str | None,
    transposed: bool,
    **_: Any,
) -> Array:
    n, dtype = square_order(a), solution_type(batch.kind, a, b)
    require_right_side(n, b)
    require(not transposed or dtype.kind == "f")
    columns = 0 if b.ndim == 1 else slice(b.shape[-1])
    b = batch.members(b, dtype)
    if batch.count > 1 and n > _CHEAP_TO_REPEAT and set(a.shape[:-2]) <= {1} and not batch.captured:
        return batch.result(_solve_with_one_matrix(batch, a, b, dtype, check_finite))
    systems = _Systems(batch, batch.members(a, dtype), b, "T" if transposed else "N", check_finite)
    return batch.result(_solutions(systems, assume_a, lower)[:, :, columns])


def inv(batch: Batch, a: Array, check_finite: bool, assume_a: str | None, lower: bool, **_: Any) -> Array:
    square_order(a)
    systems = _Systems(batch, batch.members(a, lapack_type(batch.kind, a)), check=check_finite)
    return batch.result(_solutions(systems, assume_a, lower))
