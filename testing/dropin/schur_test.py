"""gees's `select` and the two-stage names through LAPACK's symbols. two_sided_test.py has the workspaces of
hseqr and gees."""

import ctypes
import itertools
import math
import sys
import unittest
from pathlib import Path

from calling import HOST, NUMPY, PLAIN, SCIPY, SPELLINGS, Lapack, NamedCall, Numbers, backend, scalars
from harness import DROPIN, ON_SIM, Case, flags_of, places, run
from two_sided_test import Call

ORDER = 24


def left_half_plane(lapack: Lapack, precision: str) -> Numbers:
    """A function with the LOGICAL result of that library."""
    logical = ctypes.c_int64 if lapack.integer == "q" else ctypes.c_int32
    real = ctypes.POINTER(ctypes.c_float if precision in "sc" else ctypes.c_double)
    return ctypes.CFUNCTYPE(logical, real)(lambda w: w[0] < 0)


class Select(Case):
    def test_every_spelling_sorts_as_lapack_does(self) -> None:
        for precision, lapack, place in itertools.product("sdcz", SPELLINGS, ("sim", "cpu")):
            with self.subTest(precision, pattern=lapack.pattern, on=place), backend(place):
                found = []
                for library in (HOST, lapack):
                    function = left_half_plane(library, precision)
                    code = (ctypes.c_char * 1).from_address(ctypes.cast(function, ctypes.c_void_p).value or 0)
                    call = Call(library, precision, "gees", ORDER, sort="S", select=code)
                    self.assertEqual(call.solve(), 0)
                    sdim, parts = call["rank"][0], call["w"][: ORDER * call.parts : call.parts]
                    self.assertEqual([part < 0 for part in parts], [i < sdim for i in range(ORDER)])
                    found.append(sorted(parts))
                self.assertLess(math.dist(*found), 1e-4)
                self.assertEqual(call.log[-1].endswith(" reorder=cpu"), place == "sim")

    def test_select_may_call_lapack_throw_or_jump(self) -> None:
        program = self.build("own_select", "own_select.cpp", *flags_of("lapack"))
        for place in ("sim", "cpu"):
            result = run(program, LD_PRELOAD=DROPIN, **(ON_SIM | {"TANDEM_BACKEND": place}))
            self.assert_succeeded(result)
            self.assertEqual(result.stdout, "info 0, sdim 1: -2 3\ncaught\n")
            self.assertIn(("dgees", place), places(result))
            self.assertIn(f"dgetrf m=1 n=1 on={place} ", result.stderr)
            self.assertIn(f"dgetrf m=2 n=2 on={place} ", result.stderr)


def two_stage(lapack: Lapack, precision: str, jobz: str = "N") -> NamedCall:
    signature = "jobz uplo n a lda w work lwork rwork lrwork iwork liwork"
    call = NamedCall(lapack, precision, "heevd_2stage", signature)
    call.values = {"jobz": jobz, "uplo": "L", "n": ORDER, "lda": ORDER, "a": scalars(precision, ORDER**2)}
    call.values["w"] = call.blank("rwork", ORDER)
    return call


def print_refusals() -> None:
    """LAPACK's xerbla must return."""
    for precision in "sdcz":
        least = two_stage(HOST, precision).query()
        short = least | {"work": least["work"] - 1}
        print(two_stage(PLAIN, precision).run(short), two_stage(PLAIN, precision, "V").run(least))


class TwoStages(Case):
    def test_the_eigenvalues_and_the_answer_to_a_query_are_lapacks(self) -> None:
        for precision, lapack in itertools.product("sdcz", SPELLINGS):
            with self.subTest(precision, pattern=lapack.pattern):
                ours, theirs = two_stage(lapack, precision), two_stage(HOST, precision)
                self.assertEqual(two_stage(PLAIN, precision).query(), theirs.query())
                self.assertEqual((ours.solve(), theirs.solve()), (0, 0))
                self.assertIn(" on=sim ", ours.log[0])
                self.assertLess(math.dist(ours["w"], theirs["w"]), 1e-4)

    def test_what_the_programs_lapack_refuses_is_refused(self) -> None:
        variables = {
            "LD_PRELOAD": self.build("xerbla.so", "quiet_xerbla.c"),
            "PYTHONPATH": Path(__file__).parent,
        }
        result = run(sys.executable, "-Bc", "import schur_test; schur_test.print_refusals()", **variables)
        self.assertEqual(result.stdout, "-8 -1\n" * 4, result.stderr)

    def test_vectors_are_refused_without_a_lapack_too(self) -> None:
        for precision, lapack in itertools.product("dc", (SCIPY, NUMPY)):
            call = two_stage(lapack, precision, "V")
            self.assertEqual(call.run(two_stage(lapack, precision).query()), -1)
            self.assertIn("jobz is not N", call.log[-1])


if __name__ == "__main__":
    unittest.main()
