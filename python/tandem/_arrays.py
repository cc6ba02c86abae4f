"""What the routines need from an array's own library: NumPy, CuPy or PyTorch.

Beyond a `Kind`'s methods, routines use only what the three spell alike: indexing, arithmetic, `shape`, `T`,
`diagonal`, `sum`, `prod`, `max`, and a few functions of `Kind.xp`.
"""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy.sparse  # type: ignore[import-untyped]
from numpy.typing import DTypeLike

from tandem import _core
from tandem._neighbors import claiming_caches, is_capturing, refuse_capture
from tandem._threads import beside, threads_for

Array: TypeAlias = Any
"""A NumPy array, a CuPy array or a PyTorch tensor. As an argument, also whatever NumPy makes an array of."""

DType: TypeAlias = np.dtype[Any]

ABSENT = _core.Operand()
_ANY = 2**60

# From this size on, malloc maps fresh pages, which are zero without being touched.
_FRESH_BYTES = 2**25


class Band(NamedTuple):
    """So many diagonals on each side of the main one. -1 leaves out the main one too."""

    below: int = _ANY
    above: int = _ANY

    def transposed(self) -> "Band":
        return Band(self.above, self.below)


WHOLE = Band()


def triangle(lower: bool) -> Band:
    return Band(above=0) if lower else Band(below=0)


def require_finite(finite: object) -> None:
    if not finite:
        raise ValueError("array must not contain infs or NaNs")


class Kind(ABC):
    """The arrays of one library on one device."""

    xp: Any
    on_cpu: bool

    @abstractmethod
    def adopt(self, x: Any) -> Array:
        """An argument as an array of this kind. Host data is uploaded if need be."""

    @abstractmethod
    def to_host(self, x: Array) -> Array:
        """The values as a NumPy array."""

    @abstractmethod
    def scope(self, capturable: bool = False) -> AbstractContextManager[bool]:
        """Surrounds a call: makes the device current, and has Tandem start after its current stream.

        It tells whether that stream is being captured, and then refuses a call that is not `capturable`.
        """

    def holds(self, x: Any) -> bool:
        """Whether this is an array of this kind already."""
        return type(x) is self.xp.ndarray

    @abstractmethod
    def address(self, x: Array) -> int:
        """Of the first element."""

    def is_reachable(self, x: Array) -> bool:
        return self.on_cpu or _core.is_on_card(self.address(x))

    def stack(self, x: Array) -> _core.Operand:
        """For a batched routine: the members along the first axis of a plain, reachable array."""
        return _core.stack(x, self.address(x), x.dtype.char, x.shape, x.strides, True, self.on_cpu)

    def empty_stack(self, count: int, core: tuple[int, ...], dtype: DType) -> Array:
        """Column-major members, one after another."""
        x = self.xp.empty((count, *core[::-1]), dtype=dtype)
        return x.swapaxes(1, 2) if len(core) == 2 else x

    def dtype(self, x: Array) -> DType:
        dtype: DType = x.dtype
        return dtype

    def strides(self, x: Array) -> tuple[int, ...]:
        """In elements."""
        size = x.itemsize
        return tuple([stride // size for stride in x.strides])

    def cast(self, x: Array, dtype: DTypeLike) -> Array:
        """`x` itself, if it has this type."""
        return x.astype(dtype, copy=False)

    def conj(self, x: Array) -> Array:
        return self.xp.conj(x) if self.dtype(x).kind == "c" else x

    def arange(self, n: int) -> Array:
        return self.xp.arange(n)

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        """Column-major."""
        return self.xp.empty(shape, dtype=dtype, order="F")

    def zeros(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        return self.xp.zeros_like(self.empty(shape, dtype))

    def identity(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        return self.cast(self.arange(shape[0])[:, None] == self.arange(shape[1]), dtype)

    def is_row_major(self, a: Array) -> bool:
        """Whether the matrix is cheaper to read by rows."""
        down, across = self.strides(a)
        return min(a.shape) > 1 and abs(down) > abs(across)

    def is_usable(self, a: Array, dtype: DType) -> bool:
        """Whether the library can take this vector or matrix as it is."""
        rows, strides = a.shape[0], self.strides(a)
        return bool(
            self.dtype(a) == dtype
            and (rows <= 1 or strides[0] == 1)
            and (a.ndim == 1 or a.shape[1] <= 1 or strides[1] >= rows)
        )

    def plain(self, a: Array, dtype: DType) -> Array:
        """In the form that passes over it want, and in its own order. `a` itself, if it has that form."""
        return self.cast(a, dtype)

    def check_finite(self, a: Array) -> None:
        require_finite(self.xp.isfinite(a).all())

    def copy(
        self, a: Array, dtype: DType, *, band: Band = WHOLE, check: bool = False, overwrite: bool = False
    ) -> Array:
        """A column-major array to work in, with zeros outside the band. With `overwrite` it may be `a`."""
        if check:
            self.check_finite(a)
        result = self.empty(tuple(a.shape), dtype)
        result[...] = self._banded(self.cast(a, dtype), band)
        return result

    def measured_copy(self, a: Array, dtype: DType, noise: Array) -> tuple[Array, float]:
        """A copy of a matrix and its rough norm, not finite unless it is. `noise` is a random vector."""
        result = self.copy(a, dtype)
        return result, float(abs(result @ noise).max())

    def readable(self, a: Array, dtype: DType, *, check: bool = False) -> Array:
        """A column-major array that must not be written."""
        if not self.is_usable(a, dtype):
            return self.copy(a, dtype, check=check)
        if check:
            self.check_finite(a)
        return a

    def column_norms(self, a: Array, dtype: DType, *, band: Band = WHOLE, check: bool = False) -> Array:
        """The 1-norm of each column of the band."""
        if check:
            self.check_finite(a)
        return abs(self._banded(self.cast(a, dtype), band)).sum(0)

    def row_norms(self, a: Array, weights: Array) -> Array:
        """|A| times a vector of doubles, for a column-major matrix or a stack of them."""
        return (abs(a) * weights[..., None, :]).sum(-1)

    def is_symmetric(self, a: Array, *, hermitian: bool) -> bool:
        """Of a matrix in the form that `plain` gives."""
        return bool((a == (self.conj(a.T) if hermitian else a.T)).all())

    def mirror(self, a: Array, lower: bool) -> None:
        """Makes a matrix Hermitian, from the triangle that `lower` names."""
        beside_diagonal = self._banded(a, Band(above=-1) if lower else Band(below=-1))
        a[...] = self._banded(a, triangle(lower)) + self.conj(beside_diagonal).T

    def product(self, a: Array, b: Array) -> Array:
        """In double precision, which no setting for TF32 or autocast can lower."""
        dtype = self.dtype(a)
        double = np.promote_types(dtype, np.float64)
        return self.cast(self.cast(a, double) @ self.cast(b, double), dtype)

    def _banded(self, a: Array, band: Band) -> Array:
        if band.below != _ANY:
            a = self.xp.triu(a, -band.below)
        return a if band.above == _ANY else self.xp.tril(a, band.above)


class NumPy(Kind):
    """Passes over a matrix are the extension's, on several threads."""

    xp = np
    on_cpu = True

    def __init__(self, share_of_cores: float = 1) -> None:
        self._share_of_cores = share_of_cores

    def adopt(self, x: Any) -> Array:
        if type(x) is np.ndarray and x.dtype.kind in "biufc":
            return x
        if scipy.sparse.issparse(x):
            raise ValueError("sparse arrays are not supported")
        if isinstance(x, np.ma.MaskedArray):
            raise ValueError("masked arrays are not supported")
        x = np.asarray(x)
        if x.dtype.kind not in "biufc":
            error = ValueError if x.dtype.kind == "O" else TypeError
            raise error(f"{x.dtype} arrays are not supported")
        return x

    def to_host(self, x: Array) -> Array:
        return x

    def scope(self, capturable: bool = False) -> AbstractContextManager[bool]:
        return claiming_caches()

    def address(self, x: Array) -> int:
        address: int = x.ctypes.data
        return address

    def is_usable(self, a: Array, dtype: DType) -> bool:
        return self._is_plain(a, dtype) and super().is_usable(a, dtype)

    def plain(self, a: Array, dtype: DType) -> Array:
        if self._is_plain(a, dtype):
            return a
        # Order K converts without transposing, which is left to the extension.
        result = np.empty_like(a, dtype, order="K")
        threads = self._threads(result)
        if threads == 1:
            result[...] = a
            return result
        slowest = max(range(a.ndim), key=lambda axis: (a.shape[axis] >= threads, result.strides[axis]))
        slabs = zip(
            np.array_split(result, threads, slowest), np.array_split(a, threads, slowest), strict=True
        )
        for wait in [beside(partial(np.copyto, to, slab, "unsafe")) for to, slab in slabs]:
            wait()
        return result

    def check_finite(self, a: Array) -> None:
        if a.ndim == 2 and a.dtype.char in "fdFD":
            self.column_norms(a.T if self.is_row_major(a) else a, np.dtype(a.dtype.char), check=True)
        else:
            super().check_finite(a)

    def copy(
        self, a: Array, dtype: DType, *, band: Band = WHOLE, check: bool = False, overwrite: bool = False
    ) -> Array:
        source = self.plain(a, dtype)
        disposable = source is not a or (overwrite and a.flags.writeable)
        if disposable and source.flags.f_contiguous:
            if check or band != WHOLE:
                self._gather(source, source, band, check=check, clear=True)
            return source
        born_clear = band != WHOLE and source.nbytes >= _FRESH_BYTES
        result = (np.zeros if born_clear else np.empty)(a.shape, dtype, order="F")
        self._gather(source, result, band, check=check, clear=not born_clear)
        return result

    def measured_copy(self, a: Array, dtype: DType, noise: Array) -> tuple[Array, float]:
        source = self.plain(a, dtype)
        result = source if source is not a and source.flags.f_contiguous else self.empty(a.shape, dtype)
        return result, float(self._gather(source, result, WHOLE, check=False, clear=False).max())

    def column_norms(self, a: Array, dtype: DType, *, band: Band = WHOLE, check: bool = False) -> Array:
        a = self.plain(a, dtype)
        if band == WHOLE and not check and self.is_row_major(a) and super().is_usable(a.T, dtype):
            return self.row_norms(a.T, ABSENT)
        return self._gather(a, ABSENT, band, check=check, clear=False)

    def row_norms(self, a: Array, weights: Array) -> Array:
        if a.ndim > 2:
            return super().row_norms(a, weights)
        norms = np.empty(len(a))
        _core.row_norms(a, weights, norms, self._threads(a))
        return norms

    def is_symmetric(self, a: Array, *, hermitian: bool) -> bool:
        return _core.is_symmetric(a, hermitian, self._threads(a))

    def mirror(self, a: Array, lower: bool) -> None:
        _core.mirror(a.T if lower else a, self._threads(a))

    def product(self, a: Array, b: Array) -> Array:
        return a @ b

    def _threads(self, a: Array) -> int:
        return threads_for(a.nbytes, self._share_of_cores)

    def _gather(self, source: Array, target: Array, band: Band, *, check: bool, clear: bool) -> Array:
        sums = np.zeros(source.shape[1] if source.ndim == 2 else 1)
        threads = self._threads(source)
        finite = source.size == 0 or _core.gather(source, target, *band, bool(check), clear, sums, threads)
        require_finite(finite or not check)
        return sums

    @staticmethod
    def _is_plain(a: Array, dtype: DType) -> bool:
        flags = a.flags
        if a.dtype != dtype or not flags.aligned:
            return False
        return bool(flags.forc or not any(stride % a.itemsize for stride in a.strides))


class _OnGpu:
    """A GPU kind's scope. `device` makes its device current, and is None if that is so already."""

    __slots__ = ("_before", "_capturable", "_device", "_kind")

    def __init__(self, kind: "CuPy | PyTorch", device: Any, capturable: bool) -> None:
        self._kind, self._device, self._capturable = kind, device, capturable

    def __enter__(self) -> bool:
        if self._device is not None:
            self._device.__enter__()
        try:
            captured = is_capturing()
            if captured and not (self._capturable and self._kind.can_record()):
                refuse_capture()
            self._before = _core.exchange_stream(self._kind.current_stream())
        except BaseException:
            self._leave_device()
            raise
        return captured

    def __exit__(self, *_: object) -> None:
        _core.exchange_stream(self._before)
        self._leave_device()

    def _leave_device(self) -> None:
        if self._device is not None:
            self._device.__exit__(None, None, None)


class CuPy(Kind):
    on_cpu = False

    def __init__(self, example: Array) -> None:
        self.xp = sys.modules["cupy"]
        self.device_id = example.device.id

    def adopt(self, x: Any) -> Array:
        return x if isinstance(x, self.xp.ndarray) else self.xp.asarray(_for_upload(x))

    def to_host(self, x: Array) -> Array:
        return self.xp.asnumpy(x)

    def scope(self, capturable: bool = False) -> AbstractContextManager[bool]:
        return _OnGpu(self, self.xp.cuda.Device(self.device_id), capturable)

    def current_stream(self) -> int:
        return int(self.xp.cuda.get_current_stream().ptr)

    def can_record(self) -> bool:
        """CuPy's pool would hand out our working memory again, while the graph still uses it."""
        return False

    def address(self, x: Array) -> int:
        return int(x.data.ptr)


class PyTorch(Kind):
    def __init__(self, torch: Any, device: Any) -> None:
        if device.type not in ("cpu", "cuda"):
            raise ValueError(f"tensors on {device} are not supported")
        self.xp, self.device, self.on_cpu = torch, device, device.type == "cpu"
        self._numpy_type = cache(lambda own: np.dtype(str(own).removeprefix("torch.")))
        self._own_type: Callable[[Any], Any] = cache(lambda dtype: getattr(torch, np.dtype(dtype).name))
        # The public way makes a Stream object, which takes as long as a launch.
        self._raw_stream = getattr(torch._C, "_cuda_getCurrentRawStream", None)

    def holds(self, x: Any) -> bool:
        return isinstance(x, self.xp.Tensor) and bool(x.device == self.device)

    def adopt(self, x: Any) -> Array:
        torch = self.xp
        if not isinstance(x, torch.Tensor):
            return torch.from_numpy(_for_upload(x)).to(self.device)
        if x.layout != torch.strided:
            raise ValueError("sparse tensors are not supported")
        if x.requires_grad and torch.is_grad_enabled():
            raise ValueError("Tandem computes no gradients: use tensor.detach() or torch.no_grad()")
        # A lazy conjugate or negative has the old values in its memory.
        if (
            type(x) is not torch.Tensor
            or x.requires_grad
            or x.is_conj()
            or x.is_neg()
            or x.device != self.device
        ):
            x = x.detach().resolve_conj().resolve_neg().to(self.device)
        return x.float() if x.dtype == torch.bfloat16 else x

    def to_host(self, x: Array) -> Array:
        return x.cpu().numpy()

    def scope(self, capturable: bool = False) -> AbstractContextManager[bool]:
        if self.on_cpu:
            return claiming_caches()
        cuda = self.xp.cuda
        is_current = cuda.current_device() == self.device.index
        return _OnGpu(self, None if is_current else cuda.device(self.device), capturable)

    def current_stream(self) -> int:
        if self._raw_stream is None:
            return int(self.xp.cuda.current_stream(self.device).cuda_stream)
        return int(self._raw_stream(self.device.index))

    def can_record(self) -> bool:
        """Whether the capture is that of our own stream."""
        return bool(self.xp.cuda.is_current_stream_capturing())

    def address(self, x: Array) -> int:
        return int(x.data_ptr())

    def stack(self, x: Array) -> _core.Operand:
        letter = self._numpy_type(x.dtype).char
        return _core.stack(x, x.data_ptr(), letter, x.shape, x.stride(), False, self.on_cpu)

    def dtype(self, x: Array) -> DType:
        return self._numpy_type(x.dtype)

    def strides(self, x: Array) -> tuple[int, ...]:
        return tuple(x.stride())

    def cast(self, x: Array, dtype: DTypeLike) -> Array:
        own = self._own_type(dtype)
        return x if x.dtype == own else x.to(own)

    def conj(self, x: Array) -> Array:
        return x.conj().resolve_conj()

    def arange(self, n: int) -> Array:
        return self.xp.arange(n, device=self.device)

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        strides, step = [], 1
        for extent in shape:
            strides.append(step)
            step *= extent or 1
        return self.xp.empty_strided(shape, strides, dtype=self._own_type(dtype), device=self.device)

    def empty_stack(self, count: int, core: tuple[int, ...], dtype: DType) -> Array:
        strides = (math.prod(core), 1, *core[:1])[: len(core) + 1]
        return self.xp.empty_strided((count, *core), strides, dtype=self._own_type(dtype), device=self.device)


_of_tensors = cache(PyTorch)
HOST = NumPy()


def _for_upload(x: Any) -> Array:
    x = HOST.adopt(x)
    return x.astype(x.dtype.newbyteorder("="), order="C")


def kind_of(*arrays: Any) -> Kind:
    """The kind of a call's arguments, and so of its results. Host data goes with any other."""
    cupy, torch = sys.modules.get("cupy"), sys.modules.get("torch")
    if not (cupy or torch):
        return HOST
    of_cupy = [x for x in arrays if cupy and isinstance(x, cupy.ndarray)]
    of_torch = [x for x in arrays if torch and isinstance(x, torch.Tensor)]
    if of_cupy and of_torch:
        raise TypeError("one call cannot mix CuPy arrays and PyTorch tensors")
    on_gpu = of_cupy or [x for x in of_torch if x.is_cuda]
    if len(on_gpu) > 1 and any(x.device != on_gpu[0].device for x in on_gpu[1:]):
        raise ValueError("the arrays are on different GPUs")
    if of_cupy:
        return CuPy(of_cupy[0])
    return _of_tensors(torch, (on_gpu or of_torch)[0].device) if of_torch else HOST
