"""Captures, caches and foreign memory, with stand-ins for CuPy and PyTorch."""

import contextlib
import ctypes
import functools
import sys
import weakref
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import tandem
from gpu_arrays_test import CALLS, N
from problems import assert_close, definite, random, regular
from tandem import _core, linalg

DLPACK_DEVICES = {"cpu": 1, "cuda": 2, "rocm": 10, "managed": 13}

capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Claimed(np.ndarray):
    """Host memory that DLPack gives out as some device's."""

    claim = "cpu"
    device = SimpleNamespace(id=0)
    data = property(lambda self: SimpleNamespace(ptr=self.ctypes.data))

    def __dlpack__(self, **_):
        capsule = np.asarray(self).__dlpack__()
        # A DLTensor starts with its address and its type of device.
        place = capsule_pointer(capsule, b"dltensor") + ctypes.sizeof(ctypes.c_void_p)
        ctypes.c_int.from_address(place).value = DLPACK_DEVICES[self.claim]
        return capsule


class OutOfMemoryError(Exception):
    pass


class FakeCuPy:
    ndarray = Claimed
    asnumpy = staticmethod(np.asarray)
    broadcast_to = staticmethod(functools.partial(np.broadcast_to, subok=True))

    def __init__(self):
        self.stream = SimpleNamespace(ptr=0, is_capturing=lambda: False)
        self.pool = mock.Mock(["free_all_blocks"])
        self.empty = mock.Mock(side_effect=lambda *a, **k: np.empty(*a, **k).view(Claimed))
        self.cuda = SimpleNamespace(
            Device=lambda _: contextlib.nullcontext(),
            get_current_stream=lambda: self.stream,
            get_allocator=lambda: None,
            memory=SimpleNamespace(OutOfMemoryError=OutOfMemoryError),
        )

    def get_default_memory_pool(self):
        return self.pool

    def asarray(self, x):
        return np.asarray(x).view(Claimed)

    def __getattr__(self, name):
        return getattr(np, name)


@pytest.fixture
def cupy(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", FakeCuPy())
    return sys.modules["cupy"]


@pytest.fixture
def torch(monkeypatch):
    cuda = mock.Mock(OutOfMemoryError=MemoryError, **{"is_current_stream_capturing.return_value": False})
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(Tensor=type("Tensor", (), {}), cuda=cuda))
    return sys.modules["torch"]


@pytest.fixture
def arrays():
    rng = np.random.default_rng(8)
    a, p, tall = regular(rng, (N, N), float), definite(rng, (N, N), float), regular(rng, (N, 9), float)
    return a, p, tall, random(rng, (N, 3), float)


ON_THE_CARD = [name for name in CALLS if name not in ("solve on the host", "empty")]


@pytest.mark.parametrize("claim", ["cuda", "rocm", "managed"])
@pytest.mark.parametrize("name", ON_THE_CARD)
def test_memory_that_the_build_cannot_reach_is_refused(place, cupy, monkeypatch, arrays, name, claim):
    monkeypatch.setattr(Claimed, "claim", claim)
    with pytest.raises(tandem.Error, match="this build of Tandem cannot use"):
        CALLS[name](*map(cupy.asarray, arrays))


@pytest.mark.parametrize("capturer", ["cupy", "torch"])
@pytest.mark.parametrize("name", CALLS)
def test_a_capture_is_refused_before_anything_is_allocated(cupy, torch, arrays, name, capturer):
    if capturer == "cupy":
        cupy.stream = SimpleNamespace(ptr=64, is_capturing=lambda: True)
    torch.cuda.is_current_stream_capturing.return_value = capturer == "torch"
    with pytest.raises(tandem.Error, match="during the capture of a CUDA graph"):
        CALLS[name](*map(cupy.asarray, arrays))
    cupy.empty.assert_not_called()
    assert _core.exchange_stream(0) == 0
    CALLS[name](*arrays)


def short_until(release):
    """Settings under which no call has enough memory, before this mock is called."""
    release.side_effect = lambda: _core.clear_option("memory_limit")
    return tandem.options(backend="sim", min_size=0, memory_limit=64)


def first_result(result):
    return np.asarray(result[0] if isinstance(result, tuple) else result)


@pytest.mark.parametrize("holder", ["cupy", "torch"])
@pytest.mark.parametrize("name", ON_THE_CARD)
def test_a_call_that_lacks_memory_has_the_caches_emptied(cupy, torch, arrays, name, holder):
    expected = first_result(CALLS[name](*arrays))
    release = cupy.pool.free_all_blocks if holder == "cupy" else torch.cuda.empty_cache
    for given in (arrays, [cupy.asarray(x.copy()) for x in arrays]):
        release.reset_mock()
        with short_until(release):
            assert_close(first_result(CALLS[name](*given)), expected, 1e-15)
        release.assert_called_once()
    assert not _core.insist_on_card(False)


@pytest.mark.parametrize("function", [linalg.inv, linalg.svd, linalg.pinv, linalg.Solver.general])
def test_no_working_copy_holds_a_cached_block_when_the_caches_are_emptied(cupy, arrays, function):
    allocate, allocated, alive = cupy.empty.side_effect, [], []

    def remember(*arguments, **options):
        x = allocate(*arguments, **options)
        allocated.append(weakref.ref(x))
        return x

    def release():
        alive.append([reference() is not None for reference in allocated])
        _core.clear_option("memory_limit")

    cupy.empty.side_effect = remember
    with short_until(cupy.pool.free_all_blocks):
        cupy.pool.free_all_blocks.side_effect = release
        function(cupy.asarray(arrays[0]))
    assert alive[0]
    assert not any(alive[0])


def test_an_array_that_may_be_overwritten_survives_the_first_attempt(torch, arrays):
    p = arrays[1]
    with short_until(torch.cuda.empty_cache):
        assert_close(linalg.cholesky(p.copy("F"), overwrite_a=True), np.linalg.cholesky(p.T).T)


def test_a_shortage_that_remains_is_reported(torch):
    with short_until(mock.Mock()), pytest.raises(tandem.Error, match="MEMORY_LIMIT"):
        linalg.cholesky(np.eye(N))
    torch.cuda.empty_cache.assert_called_once()


def test_no_cache_is_emptied_during_a_capture(cupy, torch):
    torch.cuda.is_current_stream_capturing.return_value = True
    with short_until(torch.cuda.empty_cache), pytest.raises(tandem.Error, match="MEMORY_LIMIT"):
        linalg.cholesky(np.eye(N))
    cupy.pool.free_all_blocks.assert_not_called()


@pytest.mark.parametrize(("helps", "end"), [(True, "on=sim"), (False, "on=cpu")])
def test_host_arrays_go_to_the_cpu_only_after_the_caches_are_empty(torch, capfd, helps, end):
    def find_a_card():
        _core.set_option("backend", "sim")
        _core.set_option("gpu", "0")

    torch.cuda.empty_cache.side_effect = find_a_card if helps else None
    with tandem.options(backend="auto", gpu=999, min_size=0, log=True):
        assert_close(linalg.cholesky(4 * np.eye(N)), 2 * np.eye(N))
    failure, success = capfd.readouterr().err.splitlines()
    assert "error=" in failure
    assert end in success


def test_a_library_that_has_not_used_a_gpu_is_left_alone(torch, monkeypatch, capfd):
    monkeypatch.delitem(sys.modules, "cupy", raising=False)
    torch.cuda.is_initialized.return_value = False
    with tandem.options(backend="auto", gpu=999, min_size=0, log=True):
        linalg.cholesky(np.eye(N))
    assert len(capfd.readouterr().err.splitlines()) == 1
    assert {call[0] for call in torch.cuda.method_calls} == {"is_initialized"}


@pytest.mark.parametrize("error", [OutOfMemoryError, RuntimeError("CUDA error: out of memory")])
@pytest.mark.parametrize("name", ON_THE_CARD)
def test_one_librarys_allocation_gets_the_others_cache(cupy, torch, arrays, name, error):
    allocate, cupy.empty.side_effect = cupy.empty.side_effect, error
    torch.cuda.empty_cache.side_effect = lambda: setattr(cupy.empty, "side_effect", allocate)
    found = CALLS[name](*map(cupy.asarray, arrays))
    torch.cuda.empty_cache.assert_called_once()
    assert_close(first_result(found), first_result(CALLS[name](*arrays)), 1e-15)
