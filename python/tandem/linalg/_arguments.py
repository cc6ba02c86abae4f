"""SciPy's rules for types, shapes and options."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from types import FrameType

import numpy as np
from numpy.linalg import LinAlgError
from scipy.linalg import LinAlgWarning  # type: ignore[import-untyped]

from tandem._arrays import HOST, Array, DType, Kind

__all__ = ["LinAlgError", "LinAlgWarning"]

_member = ContextVar("member", default="")


def lapack_type(kind: Kind, *arrays: Array) -> DType:
    """The narrowest of the four scalar types that holds every array's values, or else the widest."""
    return _lapack_type(*map(kind.dtype, arrays))


@cache
def _lapack_type(*types: DType) -> DType:
    single = all(np.can_cast(t, np.complex64) for t in types)
    if any(t.kind == "c" for t in types):
        return np.dtype(np.complex64 if single else np.complex128)
    return np.dtype(np.float32 if single else np.float64)


def solution_type(kind: Kind, a: Array, b: Array) -> DType:
    # Unlike its neighbors, SciPy's solve takes even the short integers to double precision.
    if kind.dtype(a).kind in "biu" and kind.dtype(b).kind in "biu":
        return np.dtype(np.float64)
    return lapack_type(kind, a, b)


def real_type(dtype: DType) -> DType:
    return np.dtype(dtype.char.lower())


def complex_type(dtype: DType) -> DType:
    return np.dtype(dtype.char.upper())


def double_type(dtype: DType) -> DType:
    return np.dtype(np.complex128 if dtype.kind == "c" else np.float64)


def matrix_shape(a: Array) -> tuple[int, int]:
    if a.ndim != 2:
        raise ValueError(f"expected a matrix, not the shape {tuple(a.shape)}")
    return a.shape[0], a.shape[1]


def order_of(a: Array, error: type[Exception] = ValueError) -> int:
    if a.ndim != 2 or a.shape[0] != a.shape[1]:
        raise error(f"expected square matrix, not the shape {tuple(a.shape)}")
    return int(a.shape[0])


def check_right_side(shape: tuple[int, ...], b: Array) -> None:
    if b.ndim == 0 or b.shape[0] != shape[0]:
        raise ValueError(f"incompatible shapes: a is {tuple(shape)} and b is {tuple(b.shape)}")


def at_least_2d(a: Array) -> Array:
    return a if a.ndim >= 2 else a.reshape(1, a.shape[0] if a.ndim else 1)


def is_empty(x: Array) -> bool:
    return 0 in x.shape


def apart(kind: Kind, a: Array, b: Array) -> bool:
    """Whether writing one array is sure to leave the other alone. Only NumPy's are ever written."""
    return kind is HOST and not np.may_share_memory(a, b)


def job(vectors: bool) -> str:
    return "V" if vectors else "N"


def uplo(lower: bool) -> str:
    return "L" if lower else "U"


def operation(trans: int | str) -> str:
    """LAPACK's letter."""
    for number, letter in enumerate("NTC"):
        if trans in (number, letter):
            return letter
    raise ValueError(f"trans must be 0, 1, 2, 'N', 'T' or 'C', not {trans!r}")


@contextmanager
def naming(index: tuple[int, ...]) -> Iterator[None]:
    """Has the warnings and errors about a matrix's values name that member of a stack, if there is one."""
    name = f" (matrix {list(index)} of the stack)" if index else ""
    token = _member.set(name)
    try:
        yield
    except ValueError as error:
        if isinstance(error, LinAlgError) or "infs or NaNs" in str(error):
            error.args = (f"{error}{name}",)
        raise
    finally:
        _member.reset(token)


def warn(message: str) -> None:
    """A LinAlgWarning that points at the caller's line, however deep inside the package it arises."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("tandem."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message + _member.get(), LinAlgWarning, stacklevel=level)
