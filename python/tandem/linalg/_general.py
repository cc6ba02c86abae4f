"""General eigenproblems."""

from tandem import _core
from tandem._arrays import ABSENT, Array, Band, Kind, kind_of
from tandem.linalg._arguments import LinAlgError, apart, complex_type, job, lapack_type, order_of
from tandem.linalg._host import on_host
from tandem.linalg._stacks import over_stacks


@over_stacks(a=2, b=2)
def eig(
    a: Array,
    b: Array | None = None,
    left: bool = False,
    right: bool = True,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    homogeneous_eigvals: bool = False,
) -> Array | tuple[Array, ...]:
    """The complex eigenvalues of a square matrix, then the `left` and the `right` vectors if asked for.

    Vectors are columns of norm 1, and are real if the matrix and all its eigenvalues are. With
    `homogeneous_eigvals` the eigenvalues come as two rows, numerators and denominators. With `b`, the problem
    A x = w B x runs on the host LAPACK.
    """
    kind = kind_of(a)
    n = order_of(a)
    if b is not None:
        separate = apart(kind, a, b)
        return on_host(
            kind, "eig", "QZ algorithm", a, b, left=left, right=right, overwrite_a=overwrite_a and separate,
            overwrite_b=overwrite_b and separate, check_finite=check_finite,
            homogeneous_eigvals=homogeneous_eigvals,
        )  # fmt: skip

    dtype = lapack_type(kind, a)
    work = kind.copy(a, dtype, check=check_finite, overwrite=overwrite_a)
    w, imaginary = kind.empty((n,), dtype), kind.empty((n,), dtype)
    sides = [kind.empty((n, n), dtype) if wanted else ABSENT for wanted in (left, right)]
    if n and _core.geev(job(left), job(right), work, w, imaginary, *sides) > 0:
        raise LinAlgError("eig algorithm (geev) did not converge")

    vectors = [side for side in sides if side is not ABSENT]
    if dtype.kind == "f":
        w = _complex(kind, w, imaginary)
        if (imaginary != 0).any():
            vectors = [_unpack_pairs(kind, packed, imaginary) for packed in vectors]
    if homogeneous_eigvals:
        w = kind.xp.stack([w, kind.xp.ones_like(w)])
    return (w, *vectors) if vectors else w


def _complex(kind: Kind, real: Array, imaginary: Array) -> Array:
    return kind.cast(real + 1j * imaginary, complex_type(kind.dtype(real)))


def _unpack_pairs(kind: Kind, packed: Array, imaginary: Array) -> Array:
    """A conjugate pair's two columns hold the real and the imaginary part of its first vector."""
    j = kind.arange(len(imaginary))
    real_part = packed[:, kind.xp.where(imaginary < 0, j - 1, j)]
    imaginary_part = packed[:, kind.xp.where(imaginary > 0, j + 1, j)] * kind.xp.sign(imaginary)
    return _complex(kind, real_part, imaginary_part)


def eigvals(
    a: Array,
    b: Array | None = None,
    overwrite_a: bool = False,
    check_finite: bool = True,
    homogeneous_eigvals: bool = False,
) -> Array:
    """The complex eigenvalues of a square matrix or a pencil. The arguments are those of `eig`."""
    return eig(
        a,
        b,
        right=False,
        overwrite_a=overwrite_a,
        check_finite=check_finite,
        homogeneous_eigvals=homogeneous_eigvals,
    )


@over_stacks(a=2)
def hessenberg(
    a: Array, calc_q: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> Array | tuple[Array, Array]:
    """The H of `a` = Q H Q^H, which is zero below its subdiagonal, or `(h, q)` with `calc_q`."""
    kind = kind_of(a)
    n, dtype = order_of(a), lapack_type(kind, a)
    work = kind.copy(a, dtype, check=check_finite, overwrite=overwrite_a)
    if n <= 2:
        return (work, kind.identity((n, n), dtype)) if calc_q else work
    tau = kind.empty((n - 1,), dtype)
    _core.gehrd((0, n), work, tau)
    h = kind.copy(work, dtype, band=Band(below=1), overwrite=not calc_q)
    if not calc_q:
        return h
    _core.unghr((0, n), work, tau)
    return h, work
