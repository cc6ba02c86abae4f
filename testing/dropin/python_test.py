"""NumPy and SciPy themselves, under `tandem run`. Debian's use the plain names, and pip's have their own."""

import sys
import textwrap
import unittest

from harness import ON_SIM, PROGRAMS, TANDEM, Case, places, run

PRELUDE = """
import numpy as np
from numpy.testing import assert_allclose, assert_equal, assert_raises, assert_raises_regex

def matrices(m, n):
    real, imaginary = np.random.default_rng(m + n).standard_normal((2, m, n))
    return real, real + 1j * imaginary

def assert_close(x, y):
    assert_allclose(x, y, rtol=0, atol=1e-11)
"""


class Python(Case):
    def check(self, module: str, script: str, routines: str) -> None:
        """The script must succeed, and have called each of the routines, and all on the device."""
        candidates = (PROGRAMS.parents[2] / ".venv/bin/python", sys.executable, "python3", "/usr/bin/python3")
        python = next(
            (p for p in candidates if run("env", p, "-c", f"import {module}").returncode == 0), None
        )
        if python is None:
            self.skipTest(f"needs {module}")
        result = run(TANDEM, "run", python, "-c", PRELUDE + textwrap.dedent(script), **ON_SIM)
        self.assert_succeeded(result)
        expected = {(routine, "sim") for routine in routines.split()}
        self.assertEqual({call for call in places(result) if call[0] in routines.split()}, expected)

    def test_numpy(self) -> None:
        script = """
            for m, n in ((40, 9), (17, 17), (12, 19)):
                for a, b in zip(matrices(m, n), matrices(m, 2)):
                    u, s, vt = np.linalg.svd(a)
                    k = min(m, n)
                    assert_close(u[:, :k] * s @ vt[:k], a)
                    assert_close(u.conj().T @ u, np.eye(m))
                    assert_equal(np.linalg.svd(a, compute_uv=False), s)

                    x, residuals, rank, values = np.linalg.lstsq(a, b, rcond=None)
                    assert_close(x, vt[:k].conj().T / s @ u[:, :k].conj().T @ b)
                    assert_close(residuals, (abs(a @ x - b) ** 2).sum(axis=0) if m > n else [])
                    assert_close(values, s)
                    assert rank == k

            for a in matrices(23, 23):
                w, v = np.linalg.eig(a)
                assert_close(a @ v, v * w)
                assert_equal(np.linalg.eigvals(a), w)

                a[3, 4] = np.nan
                assert_raises(np.linalg.LinAlgError, np.linalg.svd, a)
                assert_raises(np.linalg.LinAlgError, np.linalg.lstsq, a, a[0], None)
        """
        self.check("numpy", script, "dgesdd zgesdd dgelsd zgelsd dgeev zgeev")

    def test_scipy(self) -> None:
        script = """
            from scipy import linalg

            for a in matrices(23, 23):
                h, q = linalg.hessenberg(a, calc_q=True)
                assert_close(q @ h @ q.conj().T, a)

                w, left, right = linalg.eig(a, left=True)
                assert_close(a @ right, right * w)
                assert_close(a.conj().T @ left, left * w.conj())

                u, s, vt = linalg.svd(a[:, :9], full_matrices=False, lapack_driver="gesvd")
                assert_close(u * s @ vt, a[:, :9])
                assert_close(linalg.lstsq(a[:, :9], a[:, 0])[0], np.eye(9)[0])

                a[3, 4] = np.inf
                assert_raises(linalg.LinAlgError, linalg.svd, a, check_finite=False)
                assert_raises(linalg.LinAlgError, linalg.eig, a, check_finite=False)

                # gesdd's -4, of which the wording depends on SciPy's version
                a[3, 4] = np.nan
                assert_raises_regex(ValueError, "NaN|4th argument", linalg.svd, a, check_finite=False)
        """
        self.check("scipy", script, "dgehrd zgehrd dorghr zunghr dgeev zgeev dgesvd zgesvd dgelsd zgelsd")


if __name__ == "__main__":
    unittest.main()
