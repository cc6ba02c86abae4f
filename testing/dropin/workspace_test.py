"""The routines that take a workspace, called with a query first. The eigensolvers have their own file."""

import array
import ctypes
import itertools
import math
import re
import unittest
from typing import NamedTuple

from calling import (
    HOST,
    INT_MAX,
    NUMPY,
    PLAIN,
    SCIPY,
    SPELLINGS,
    Lapack,
    Numbers,
    backend,
    logged,
    read_only,
    reals,
    scalars,
    spelt,
)


class Call(NamedTuple):
    routine: str
    arguments: list[object]
    """Those before the workspace."""
    least: int

    def arrays(self) -> list[Numbers]:
        return [argument for argument in self.arguments if isinstance(argument, array.array)]


def make_call(precision: str, family: str, integer: str = "i") -> Call:
    """The reflectors are short and random, which does not make them unitary. No routine relies on that."""
    routine = spelt(precision, family)
    m, n, k, nrhs = 19, 11, 9, 14
    a, b, tau = (scalars(routine, count, seed) for seed, count in enumerate((m * m, m * m, m)))
    for j in range(m):
        a[j * (m + 1) * len(a) // (m * m)] += 4
    adjoint = "T" if precision in "sd" else "C"
    calls: dict[str, tuple[list[object], int]] = {
        "geqrf": ([m, n, a, m, tau], n),
        "gelqf": ([m, n, a, m, tau], m),
        "ungqr": ([m, n, k, a, m, tau], n),
        "unglq": ([n, m, k, a, m, tau], n),
        "unmqr": (["L", adjoint, m, n, k, a, m, tau, b, m], n),
        "unmlq": (["R", "N", m, n, k, a, m, tau, b, m], m),
        "gels": ([adjoint, m, n, nrhs, a, m, b, m], n + nrhs),
        "getri": ([m, a, m, array.array(integer, [min(j + 3, m) for j in range(m)])], m),
    }
    return Call(routine, *calls[family])


FAMILIES = ("geqrf", "gelqf", "ungqr", "unglq", "unmqr", "unmlq", "gels", "getri")
CASES = list(itertools.product("sdcz", FAMILIES))


class Workspaces(unittest.TestCase):
    def run_on_sim(self, lapack: Lapack, call: Call, work: Numbers, lwork: int) -> None:
        with logged() as log:
            info = lapack(call.routine, *call.arguments, work, lwork)
        self.assertEqual(info, 0)
        self.assertRegex("\n".join(log), rf"\Atandem: {call.routine} .* on=sim .*\Z")

    def test_a_query_gets_the_programs_answer_and_does_nothing(self) -> None:
        for case in CASES:
            with self.subTest(case), logged() as log:
                call = make_call(*case)
                answer = PLAIN.query(call.routine, *call.arguments)
                self.assertEqual(answer, HOST.query(call.routine, *call.arguments))
                self.assertGreaterEqual(SCIPY.query(call.routine, *call.arguments), call.least)
                self.assertEqual(call, make_call(*case))
            self.assertEqual(log, [])

    def test_neither_the_length_nor_the_spelling_changes_a_bit(self) -> None:
        for case in CASES:
            results = set()
            for lapack, extra in itertools.product(SPELLINGS, (0, 5000)):
                with self.subTest(case, pattern=lapack.pattern, extra=extra):
                    call = make_call(*case, lapack.integer)
                    work = scalars(call.routine, 3)
                    beyond_the_first = work[len(work) // 3 :]
                    self.run_on_sim(lapack, call, work, call.least + extra)
                    self.assertEqual(work[0], lapack.query(call.routine, *call.arguments))
                    self.assertEqual(work[len(work) // 3 :], beyond_the_first)
                    results.add(b"".join(x.tobytes() for x in call.arrays() if x.typecode in "fd"))
            self.assertEqual(len(results), 1, case)

    def test_a_short_workspace_is_refused_without_a_lapack_too(self) -> None:
        for case in CASES:
            call = make_call(*case)
            with self.subTest(case), logged() as log:
                info = SCIPY(call.routine, *call.arguments, scalars(call.routine, 1), call.least - 1)
                self.assertEqual(info, -len(call.arguments) - 2)
                self.assertEqual(call, make_call(*case))
            self.assertEqual(log, [f"tandem: {call.routine}: lwork is too small"])

    def query_wide_qr(self, lapack: Lapack, routine: str, n: int) -> float:
        nothing = scalars(routine, 1)
        return lapack.query(routine, 200, n, nothing, 200, nothing)

    def test_an_answer_in_a_float_is_rounded_up_only_if_it_is_too_short(self) -> None:
        n = 2**24 + 1
        for routine in ("sgeqrf", "cgeqrf"):
            self.assertEqual(self.query_wide_qr(PLAIN, routine, n), self.query_wide_qr(HOST, routine, n))
            self.assertEqual(self.query_wide_qr(NUMPY, routine, n), n + 1)

    def test_an_answer_does_not_wrap(self) -> None:
        # LAPACK's 32 n wraps to a negative number, to 32, and to more than n.
        for n in (10**8, 2**27 + 1, 2 * 10**8):
            self.assertEqual(self.query_wide_qr(PLAIN, "dgeqrf", n), INT_MAX)
            self.assertEqual(self.query_wide_qr(PLAIN, "sgeqrf", n), 2**31 - 128)
        self.assertEqual(self.query_wide_qr(NUMPY, "dgeqrf", 2**33), 2**33)

    def test_the_capped_answer_is_accepted(self) -> None:
        # Neither call can start, so each shows only how far it got: past the workspace, to the null matrix.
        for routine, cap in (("dgels", INT_MAX), ("sgels", 2**31 - 128)):
            work, info = scalars(routine, 1), ctypes.c_int()
            size = ctypes.byref(ctypes.c_int(2**30 + 1))
            for lwork, expected in ((cap, -5), (cap - 1, -10)):
                with logged():
                    SCIPY.library[f"scipy_{routine}_"](
                        *(b"N", size, size, size, None, size, None, size),
                        *((ctypes.c_char * 0).from_buffer(work), ctypes.byref(ctypes.c_int(lwork))),
                        ctypes.byref(info),
                    )
                self.assertEqual(info.value, expected)


class Estimates(unittest.TestCase):
    def estimate(
        self, lapack: Lapack, routine: str, n: int, anorm: float, which: str = "1"
    ) -> tuple[float, str]:
        """For twice the identity. Returns `rcond` and the place."""
        a = reals(routine, [0.0] * len(scalars(routine, n * n + 1)))
        for j in range(n):
            a[j * (n + 1) * (2 if routine[0] in "cz" else 1)] = 2
        options = {"gecon": [which], "pocon": ["l"], "trcon": ["i", "U", "N"]}[routine[1:]]
        rcond, work = reals(routine, [-1.0]), [scalars(routine, 4 * n + 1) for _ in range(2)]
        norm = [] if routine[1:] == "trcon" else [anorm]
        with logged() as log:
            self.assertEqual(lapack(routine, *options, n, a, max(n, 1), *norm, rcond, *work), 0)
        return rcond[0], re.findall(r" on=(\w+)", log[0])[0]

    def test_each_spelling(self) -> None:
        norms = {"gecon": 2.0, "pocon": 4.0, "trcon": 2.0}
        for lapack, precision, family in itertools.product(SPELLINGS, "sdcz", norms):
            with self.subTest(precision + family, pattern=lapack.pattern):
                rcond, place = self.estimate(lapack, precision + family, 16, norms[family])
                self.assertAlmostEqual(rcond, 1, places=5)
                self.assertEqual(place, "sim")
                self.assertEqual(self.estimate(lapack, precision + family, 0, 0.0), (1, "cpu"))

    def test_a_norm_that_is_not_finite_is_left_to_the_programs_lapack(self) -> None:
        self.assertEqual(self.estimate(PLAIN, "dpocon", 16, math.inf), (0, "cpu"))
        self.assertEqual(self.estimate(SCIPY, "dpocon", 16, math.inf), (0, "sim"))

    def test_the_call_whose_workspace_latdf_reads_is_left_to_the_programs_lapack(self) -> None:
        for n, anorm, which, place in [
            (8, 1.0, "I", "cpu"),
            (9, 1.0, "I", "sim"),
            (8, 2.0, "I", "sim"),
            (8, 1.0, "O", "sim"),
        ]:
            self.assertEqual(self.estimate(PLAIN, "dgecon", n, anorm, which)[1], place)


class OwnCpuPath(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(backend("cpu"))

    def test_reflectors_may_be_read_only(self) -> None:
        # Three groups of reflectors, and then two slabs of C.
        shapes = ((140, 135, 3), (3, 2, 2**16 + 2))
        for precision, form, (order, k, across) in itertools.product("dz", ("qr", "lq"), shapes):
            routine = spelt(precision, "unm" + form)
            a, tau = scalars(routine, order * order), scalars(routine, order)
            c = scalars(routine, order * across, seed=1)
            work = reals(routine, [0.0]) * (2 * max(order, across))
            HOST(f"{precision}ge{form}f", order, order, a, order, tau, work, order)
            for side, trans in itertools.product("LR", "NT" if precision == "d" else "NC"):
                m, n = (order, across) if side == "L" else (across, order)
                ours, theirs = c[:], c[:]
                with self.subTest(routine, side=side, trans=trans, k=k), logged():
                    HOST(routine, side, trans, m, n, k, a, order, tau, theirs, m, work, across)
                    reflectors = [read_only(a), order, read_only(tau)]
                    self.assertEqual(
                        SCIPY(routine, side, trans, m, n, k, *reflectors, ours, m, work, across), 0
                    )
                    self.assertLess(math.dist(ours, theirs), 1e-14 * math.hypot(*c))


if __name__ == "__main__":
    unittest.main()
