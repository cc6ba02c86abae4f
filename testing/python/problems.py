"""Seeded matrices in every layout that NumPy has, and the measures that results are held to."""

import numpy as np

LAPACK_TYPES = ["float32", "float64", "complex64", "complex128"]
OTHER_TYPES = ["int8", "int16", "int32", "int64", "float16"]


def random(rng, shape, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "i":
        return rng.integers(-3, 4, shape).astype(dtype)
    x = rng.standard_normal(shape)
    return (x + 1j * rng.standard_normal(shape) if dtype.kind == "c" else x).astype(dtype)


def adjoint(a):
    return np.conj(np.swapaxes(a, -1, -2))


def regular(rng, shape, dtype):
    """Well conditioned, yet in need of pivoting."""
    *_, m, n = shape
    strong = np.eye(m, n, dtype=int)[rng.permutation(m)] * (2 * max(m, n) + 8)
    return (random(rng, shape, dtype) + strong).astype(dtype)


def definite(rng, shape, dtype):
    """Its triangles differ, and each is that of a positive definite matrix, so a wrong choice shows."""
    n = shape[-1]
    off_diagonal = random(rng, shape, dtype) * (1 - np.eye(n, dtype=int))
    return (off_diagonal + np.eye(n, dtype=int) * (3 * n + 4)).astype(dtype)


def hermitian(a, lower):
    half = np.tril(a) if lower else adjoint(np.triu(a))
    return half + adjoint(np.tril(half, -1))


def _inside(a, order, step):
    room = np.full([abs(step) * n + 1 for n in a.shape], 99, a.dtype, order=order)
    view = room[(slice(1, None),) * a.ndim][(slice(None, None, step),) * a.ndim]
    view[...] = a
    return view


def _field(a, padding):
    records = np.zeros(a.shape, [("padding", "u1", padding), ("value", a.dtype)])
    records["value"] = a
    return records["value"]


def _read_only(a):
    a = a.copy(order="F")
    a.flags.writeable = False
    return a


LAYOUTS = {
    "C": lambda a: a.copy(order="C"),
    "F": lambda a: a.copy(order="F"),
    "block of C": lambda a: _inside(a, "C", 1),
    "block of F": lambda a: _inside(a, "F", 1),
    "every other": lambda a: _inside(a, "C", 2),
    "backwards": lambda a: _inside(a, "F", -1),
    "swapped bytes": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": lambda a: _field(a, 1),
    "strides between elements": lambda a: _field(a, 8),
    "read-only": _read_only,
}


def epsilon(x):
    return float(np.finfo(x.dtype).eps)


def assert_close(found, expected, eps=None):
    """Normwise, within LAPACK's threshold of 30 n eps."""
    found, expected = np.asarray(found), np.asarray(expected)
    assert found.shape == expected.shape, (found.shape, expected.shape)
    if found.size:
        bound = 30 * max(found.shape[-2:], default=1) * (eps or epsilon(found)) * np.abs(expected).max()
        error = np.abs(found - expected).max()
        assert error <= bound, (error, bound)


def assert_orthonormal(q):
    products = adjoint(q) @ q
    assert_close(products, np.broadcast_to(np.eye(q.shape[-1]), products.shape))


def assert_same_eigenvalues(found, expected):
    """In any order. A general matrix's eigenvalues may be ill-conditioned, so half the digits will do."""
    distances = np.abs(found[..., :, None] - expected[..., None, :])
    if distances.size:
        bound = np.sqrt(epsilon(found)) * np.abs(expected).max()
        assert max(distances.min(-1).max(), distances.min(-2).max()) <= bound
