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
    if kind is not HOST:
        options = {key: value for key, value in options.items() if not key.startswith("overwrite_")}
    try:
        return _returned(kind, getattr(scipy.linalg, name)(*map(kind.to_host, arrays), **options))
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
