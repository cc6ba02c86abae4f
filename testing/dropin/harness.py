"""Builds and runs the small programs that stand in for the drop-in's users. Meson sets the variables."""

import os
import re
import resource
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
SCRIPTS = PROGRAMS.with_name("scripts")
BUILD = Path(os.environ["BUILD_ROOT"])
LIBRARIES = BUILD / "src/api"
DROPIN = LIBRARIES / "libtandem_lapack.so"
TANDEM = BUILD / "src/command/tandem"
BATCHED = os.environ["BATCHED_ROUTINES"].split()
ROUTINES = os.environ["ROUTINES"].split()
LEVEL3 = ("gemm", "gemmt", "symm", "hemm", "syrk", "herk", "syr2k", "her2k", "trmm", "trsm")

ON_SIM = {"TANDEM_BACKEND": "sim", "TANDEM_MIN_SIZE": "0", "TANDEM_BLOCK": "7", "TANDEM_LOG": "1"}
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}
CLIENT_CALLS = ["dgesv", "dgetrs", "dtrtrs"]

WIDE = "-DINTEGER=int64_t"
SPELLING_FLAGS = {
    "plain": [],
    "suffixed": ["-DSUFFIX=_64_", "-DC_SUFFIX=64_", WIDE],
    "scipy": ["-DPREFIX=scipy_"],
    "numpy": ["-DPREFIX=scipy_", "-DSUFFIX=_64_", "-DC_SUFFIX=64_", WIDE],
}

Result = subprocess.CompletedProcess[str]

# Some of the programs are meant to abort.
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def environment(**variables: object) -> dict[str, str]:
    """Without the caller's settings, and without Meson's library path, which would hide a wrong run path."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TANDEM_", "LD_PRELOAD"))}
    search = inherited.pop("LD_LIBRARY_PATH", "").split(":")
    if outside := [path for path in search if path and not Path(path).is_relative_to(BUILD)]:
        inherited["LD_LIBRARY_PATH"] = ":".join(outside)
    return inherited | {name: str(value) for name, value in variables.items()}


def run(*command: object, **variables: object) -> Result:
    words = list(map(str, command))
    return subprocess.run(
        words, env=environment(**variables), capture_output=True, text=True, timeout=120, check=False
    )


def preloaded(*command: object, **variables: object) -> Result:
    return run(*command, LD_PRELOAD=DROPIN, **variables)


def output_of(*command: object, **variables: object) -> str:
    result = run(*command, **variables)
    if result.returncode != 0:
        raise AssertionError(f"{result.args} ended with {result.returncode}\n{result.stdout}{result.stderr}")
    return result.stdout


def flags_of(package: str) -> list[str]:
    """Skips the test if the package is absent."""
    result = run("pkg-config", "--cflags", "--libs", package)
    if result.returncode != 0:
        raise unittest.SkipTest(f"needs {package}")
    return shlex.split(result.stdout)


def places_in(log: str) -> list[tuple[str, str]]:
    """The routine and the place of each call."""
    return re.findall(r"^tandem: (\w+) .*?\bon=(\w+)", log, re.MULTILINE)


def places(result: Result) -> list[tuple[str, str]]:
    return places_in(result.stderr)


def client_calls_on(place: str) -> list[tuple[str, str]]:
    return [(routine, place) for routine in CLIENT_CALLS]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def build(self, name: str, source: str | Path, *flags: object) -> Path:
        """A name that ends in .so makes a shared library."""
        cpp = Path(source).suffix == ".cpp"
        compiler = [*os.environ["CXX"].split(), "-std=c++20"] if cpp else os.environ["CC"].split()
        shared = ["-shared", "-fPIC"] if name.endswith(".so") else []
        target = self.scratch / name
        output_of(*compiler, "-O2", "-fstack-protector-all", *shared, PROGRAMS / source, "-o", target, *flags)
        return target

    def assert_succeeded(self, result: Result) -> None:
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def assert_ran(self, result: Result, output: str, log: list[tuple[str, str]]) -> None:
        self.assert_succeeded(result)
        self.assertEqual(result.stdout, output)
        self.assertEqual(places(result), log)
