"""Sharing a GPU with PyTorch and CuPy: their graph captures, and the memory that they cache."""

import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, NoReturn

from tandem import _core


def _neighbors() -> tuple[Any, Any]:
    """PyTorch and CuPy, or None for one that cannot have used a GPU."""
    torch = sys.modules.get("torch")
    return torch if torch and torch.cuda.is_initialized() else None, sys.modules.get("cupy")


def is_capturing() -> bool:
    """Whether either library's current stream is. The other's allocations would spoil that too."""
    torch, cupy = _neighbors()
    if torch and torch.cuda.is_current_stream_capturing():
        return True
    stream = cupy and cupy.cuda.get_current_stream()
    return bool(cupy and stream.ptr != 0 and stream.is_capturing())


def refuse_capture() -> NoReturn:
    raise _core.Error(
        "tandem.linalg cannot make this call during the capture of a CUDA graph. A graph takes only some "
        "of its functions, with check_finite=False and with every array a PyTorch tensor on the capturing "
        "GPU. The capture is unharmed: make this call before or after it."
    )


def release_caches() -> None:
    """Has both libraries free the device memory that no array uses, unless that would spoil a capture."""
    torch, cupy = _neighbors()
    # CUDA's errors, as in a forked child. The call that follows has the last word.
    with suppress(RuntimeError):
        if is_capturing():
            return
        if torch:
            torch.cuda.empty_cache()
        if cupy:
            # The pool is the default one, unless the program has chosen another.
            pool = getattr(cupy.cuda.get_allocator(), "__self__", None)
            getattr(pool, "free_all_blocks", cupy.get_default_memory_pool().free_all_blocks)()


class _Insisting:
    def __enter__(self) -> bool:
        self._before = _core.insist_on_card(True)
        return False

    def __exit__(self, *_: object) -> None:
        _core.insist_on_card(self._before)


_ALONE = nullcontext(False)


def claiming_caches() -> AbstractContextManager[bool]:
    """For host arrays: a routine that lacks memory calls `release_caches` and tries again, before the CPU."""
    return _Insisting() if any(_neighbors()) else _ALONE


def is_shortage(error: Exception) -> bool:
    """Whether more free device memory might have spared Tandem, PyTorch or CuPy this failure."""
    torch, cupy = _neighbors()
    return bool(
        (isinstance(error, _core.Error) and error._may_lack_room)
        or (torch and isinstance(error, torch.cuda.OutOfMemoryError))
        or (cupy and isinstance(error, cupy.cuda.memory.OutOfMemoryError))
        # CUDA's own error, when a kernel is loaded at its first use.
        or ((torch or cupy) and isinstance(error, RuntimeError) and ": out of memory" in str(error))
    )
