"""Matrix products."""

from tandem import _core
from tandem._arrays import HOST, Array, DType, Kind, kind_of
from tandem.linalg._arguments import lapack_type
from tandem.linalg._batch import Batch, gemm, oriented
from tandem.linalg._stacks import over_stacks_once, with_all_memory


@with_all_memory
def matmul(a: Array, b: Array) -> Array:
    """`a @ b`, by the rules of `numpy.matmul` for vectors and stacks. Integers become floating-point numbers.

    Like NumPy's, it does not look for NaN or Inf.
    """
    a, b = (x if kind_of(x) is not HOST else HOST.adopt(x) for x in (a, b))
    if a.ndim == 0 or b.ndim == 0 or a.shape[-1] != b.shape[-min(b.ndim, 2)]:
        raise ValueError(f"incompatible shapes: a is {tuple(a.shape)} and b is {tuple(b.shape)}")
    c = _product(a[None, :] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b)
    if a.ndim > 1 and b.ndim > 1:
        return c
    every = slice(None)
    c = c[..., 0 if a.ndim == 1 else every, 0 if b.ndim == 1 else every]
    return c[()] if c.ndim == 0 else c


def _batched_product(batch: Batch, a: Array, b: Array) -> Array:
    dtype = lapack_type(batch.kind, a, b)
    c = batch.kind.empty_stack(batch.count, (b.shape[-1], a.shape[-2]), dtype)
    (b_by_rows, b), (a_by_rows, a) = (oriented(batch, batch.members(x, dtype)) for x in (b, a))
    gemm(batch, "N" if b_by_rows else "T", "N" if a_by_rows else "T", b, a, c)
    return batch.result(c.swapaxes(1, 2))


@over_stacks_once(_batched_product, a=2, b=2)
def _product(a: Array, b: Array) -> Array:
    kind = kind_of(a, b)
    dtype = lapack_type(kind, a, b)
    # The result is row-major, as NumPy's is: C^T = B^T A^T.
    c = kind.empty((b.shape[1], a.shape[0]), dtype)
    (op_b, b), (op_a, a) = _factor(kind, b.T, dtype), _factor(kind, a.T, dtype)
    _core.gemm(op_b, op_a, 1, b, a, 0, c)
    return c.T


def _factor(kind: Kind, a: Array, dtype: DType) -> tuple[str, Array]:
    """An option and a column-major matrix that stand for `a`. One in C or Fortran order is not copied."""
    if kind.is_row_major(a):
        return "T", kind.readable(a.T, dtype)
    return "N", kind.readable(a, dtype)
