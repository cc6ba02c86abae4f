"""Options that need a routine which Tandem lacks. SciPy runs them, and GPU arrays travel there and back."""

import os
import time
from typing import Any

import numpy as np
import scipy.linalg  # type: ignore[import-untyped]

from tandem._arrays import HOST, Array, Kind
from tandem._library import setting


def on_host(kind: Kind, name: str, lacking: str, *arrays: Array, **options: Any) -> Any:
    """Calls this function of scipy.linalg. `lacking` completes the log's "Tandem has no ..."."""
    start = time.perf_counter()
    # SciPy misreads some unaligned and byte-swapped arrays. And if allowed to overwrite, it writes even a
    # read-only one, such as a matrix that a whole stack shares.
    operands = [np.require(x, x.dtype.newbyteorder("="), "A") for x in map(kind.to_host, arrays)]
    for flag, x in zip(("overwrite_a", "overwrite_b"), operands, strict=False):
        if kind is not HOST or not x.flags.writeable:
            options.pop(flag, None)
    try:
        return _returned(kind, getattr(scipy.linalg, name)(*operands, **options))
    finally:
        if setting("log") == "1":
            m, n = arrays[0].shape
            elapsed = 1e3 * (time.perf_counter() - start)
            line = (
                f'tandem: {name} m={m} n={n} on=cpu time={elapsed:.3f}ms reason="Tandem has no {lacking}"\n'
            )
            os.write(2, line.encode())


def _returned(kind: Kind, result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(_returned(kind, part) for part in result)
    return kind.adopt(result) if isinstance(result, np.ndarray) else result
