"""LAPACK for a CPU and an NVIDIA GPU. The routines are in `tandem.linalg`, under SciPy's names."""

# First, so that a conda environment's libstdc++ is loaded, and not the system's older one in its place.
import scipy.linalg  # type: ignore[import-untyped]  # noqa: F401

from tandem import _core, linalg
from tandem._core import Error
from tandem._library import describe, options, release_memory

__all__ = ["Error", "describe", "linalg", "options", "release_memory"]
__version__: str = _core.version()
