"""Unchanged scripts for Python, Octave, R and Julia: which routines each of their steps brings to the device.

A program that is absent is skipped. conda's Python is that of the active environment.
"""

import os
import re
import shutil
import sys
import unittest
from pathlib import Path

from harness import LEVEL3, ON_SIM, SCRIPTS, TANDEM, Case, places_in, run

NUMPY = {
    "product": "dgemm",
    "gram": "dsyrk",
    "solve": "dgesv",
    "inv": "dgesv",
    "cholesky": "dpotrf",
    "slogdet": "dgetrf",
    "qr": "dgeqrf dorgqr",
    "lstsq": "dgelsd",
    "eigh": "dsyevd",
    "svd": "dgesdd",
    "eig": "dgeev",
}
SCIPY = {
    "product": "dgemm dtrsm",
    "solve": "dgetrf dgecon dgetrs",
    "solve, symmetric": "",
    "inv": "dgetrf dgetri",
    "lu_solve": "dgetrf dgetrs",
    "cho_solve": "dpotrf dpotrs",
    "qr": "dgeqrf dorgqr",
    "qr, pivoted": "dorgqr",
    "lstsq": "dgelsd",
    "eigh": "dsyevr",
    "eigh, generalized": "dsygvd",
    "svd": "dgesdd",
    "eig": "dgeev",
    "eig, generalized": "dgeqrf dormqr",
    "schur": "dgees",
}
OCTAVE = {
    "solve": "dgetrf dgecon dgetrs",
    "solve, positive definite": "dpotrf dpocon dpotrs",
    "inv": "dgetrf dgecon dgetri",
    "lu": "dgetrf",
    "chol": "dpotrf",
    "qr": "dgeqrf dorgqr",
    "qr, pivoted": "dorgqr",
    "least squares": "dgelsd",
    "eig, symmetric": "dsyev",
    "eig, positive definite pair": "dpotrf dsygv",
    "svd": "dgesvd",
    "eig": "dgeevx",
    "schur": "dgehrd dorghr dhseqr",
}
R = {
    "solve": "dgesv dgecon",
    "chol": "dpotrf",
    "chol2inv": "dpotri",
    "determinant": "dgetrf",
    "qr": "",
    "qr, LAPACK": "dormqr dtrtrs",
    "lm": "",
    "eigen, symmetric": "dsyevr",
    "svd": "dgesdd",
    "eigen": "dgeev",
}
JULIA = {
    "product": "dgemm",
    "gram": "dsyrk",
    "solve": "dgetrf dgetrs",
    "inv": "dgetrf dgetri",
    "cholesky": "dpotrf",
    "qr": "dgeqrt dgemqrt",
    "qr, complex": "zgeqrt zgemqrt",
    "eigen, symmetric": "dsyevr",
    "svd": "dgesdd",
    "eigen": "dgeevx",
}


def calls_by_step(stderr: str) -> dict[str, set[tuple[str, str]]]:
    _, *parts = re.split(r"^step: (.*)\n", stderr, flags=re.MULTILINE)
    return {step: set(places_in(log)) for step, log in zip(parts[::2], parts[1::2], strict=True)}


class Scripts(Case):
    def check(self, expected: dict[str, str], program: object, *arguments: object) -> None:
        """Each step must call at least its routines, and none on the CPU. One without routines calls none.
        Products count only where they are expected, as the scripts check their results with them."""
        if shutil.which(str(program)) is None:
            self.skipTest(f"needs {program}")
        result = run(TANDEM, "run", program, *arguments, **ON_SIM)
        self.assert_succeeded(result)
        found = calls_by_step(result.stderr)
        self.assertEqual(list(found), list(expected))
        for step, routines in expected.items():
            calls = {call for call in found[step] if call[0][1:] not in LEVEL3 or call[0] in routines}
            self.assertLessEqual({(routine, "sim") for routine in routines.split()}, calls, step)
            self.assertEqual({place for _, place in calls}, {"sim"} if routines else set(), step)

    def check_python(self, *candidates: object, scipy: dict[str, str] = SCIPY) -> None:
        for package, expected in (("numpy", NUMPY), ("scipy", scipy)):
            with self.subTest(package):
                able = (p for p in candidates if run("env", p, "-c", f"import {package}").returncode == 0)
                if (python := next(able, None)) is None:
                    self.skipTest(f"needs {package}")
                self.check(expected, python, "-B", SCRIPTS / f"{package}_script.py")

    def test_pip(self) -> None:
        self.check_python(Path(__file__).resolve().parents[2] / ".venv/bin/python", sys.executable)

    def test_system(self) -> None:
        self.check_python("/usr/bin/python3")

    @unittest.skipUnless("CONDA_PREFIX" in os.environ, "needs an active conda environment")
    def test_conda(self) -> None:
        prefix = Path(os.environ["CONDA_PREFIX"])
        # MKL binds the steps of its ggev internally.
        on_mkl = {"eig, generalized": ""} if any(prefix.glob("conda-meta/libblas-*mkl.json")) else {}
        self.check_python(prefix / "bin/python", scipy=SCIPY | on_mkl)

    def test_octave(self) -> None:
        self.check(OCTAVE, "octave", "--no-gui", "--norc", "--no-history", SCRIPTS / "octave_script.m")

    def test_r(self) -> None:
        self.check(R, "Rscript", "--vanilla", SCRIPTS / "r_script.R")

    def test_julia(self) -> None:
        self.check(JULIA, "julia", "--startup-file=no", SCRIPTS / "julia_script.jl")


if __name__ == "__main__":
    unittest.main()
