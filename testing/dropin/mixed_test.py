"""The mixed-precision solvers as another language meets them: LAPACK's symbols, and the solver object."""

import array
import contextlib
import ctypes
import itertools
import math
import os
import random
import unittest
from collections.abc import Iterator
from typing import NamedTuple

from calling import PLAIN, SCIPY, SPELLINGS, Lapack, Numbers, logged, read_only, start_of
from harness import LIBRARIES

C = ctypes.CDLL(str(LIBRARIES / "libtandem.so"))
C.tandem_last_error.restype = C.tandem_solver_precision.restype = ctypes.c_char_p
C.tandem_solver_backward_error.restype = ctypes.c_double

N = 43
"""Much smaller, and LAPACK's bound would be within the rounding of a residual."""
SOLVERS = ("dsgesv", "zcgesv", "dsposv", "zcposv")
STRUCTURES = (
    ("general", N, N),
    ("positive_definite", N, N),
    ("least_squares", N, 8),
    ("least_squares", 8, N),
)
UNAVAILABLE = -1001

Columns = list[list[complex]]


@contextlib.contextmanager
def options(**values: str) -> Iterator[None]:
    for name, value in values.items():
        if C.tandem_set_option(name.encode(), value.encode()) != 0:
            raise AssertionError(C.tandem_last_error())
    try:
        yield
    finally:
        for name in values:
            C.tandem_set_option(name.encode(), None)


def call(name: str, *arguments: object) -> int:
    """Of the C interface."""

    def by_value(argument: object) -> object:
        if isinstance(argument, int):
            return ctypes.c_int64(argument)
        if isinstance(argument, str):
            return ctypes.c_char(argument.encode())
        return start_of(argument) if isinstance(argument, array.array) else argument

    with logged():
        return int(C["tandem_" + name](*map(by_value, arguments)))


def packed(routine: str, columns: Columns) -> Numbers:
    parts = 2 if routine[0] == "z" else 1
    return array.array("d", [x for column in columns for z in column for x in (z.real, z.imag)[:parts]])


class System(NamedTuple):
    a: Numbers
    b: Numbers
    solution: Numbers

    def blank(self) -> Numbers:
        return array.array("d", [math.nan]) * len(self.solution)

    def error(self, x: Numbers) -> float:
        return math.dist(x, self.solution) / math.hypot(*self.solution)


def system(routine: str, m: int = N, n: int = N, first_row: float = 1, a_scale: float = 1) -> System:
    """Part of a positive definite matrix. The solution lies in the range of A^H, so its norm is least."""
    generator = random.Random(1)
    noise = [
        [complex(generator.random(), generator.random() * (routine[0] == "z")) for _ in range(N)]
        for _ in range(N)
    ]
    a = [[noise[j][i] + noise[i][j].conjugate() + N * (i == j) for i in range(m)] for j in range(n)]
    x = [sum(z.conjugate() for z in column) for column in a]
    a = [[z * a_scale * (first_row if i == 0 else 1) for i, z in enumerate(column)] for column in a]
    b = [sum(a[j][i] * x[j] for j in range(n)) for i in range(m)]
    return System(packed(routine, a), packed(routine, [b]), packed(routine, [x]))


def solve(lapack: Lapack, routine: str, of: System, nrhs: int = 1) -> tuple[int, int, Numbers]:
    """Returns `info`, `iter` and X. B is read-only, and the work arrays are null."""
    x, iters = of.blank(), array.array(lapack.integer, [-99, -99])
    pivots = array.array(lapack.integer, [0] * N)
    head = [N, nrhs, of.a, N, pivots] if "gesv" in routine else ["U", N, nrhs, of.a, N]
    work = [None] * (3 if routine[0] == "z" else 2)
    b = read_only(of.b)
    info = lapack(routine, *head, b, N, x, N, *work, iters)
    if iters[1] != -99 or ("gesv" in routine and min(pivots) < 1):
        raise AssertionError(f"iter is {iters}, and the pivots are {pivots}")
    return info, iters[0], x


class Symbols(unittest.TestCase):
    def test_each_spelling_refines_and_logs_its_steps(self) -> None:
        for lapack, routine in itertools.product(SPELLINGS, SOLVERS):
            with self.subTest(routine, pattern=lapack.pattern), options(mixed_precision="fp32"):
                given = system(routine)
                with logged() as log:
                    info, steps, x = solve(lapack, routine, given)
                self.assertEqual((info, given), (0, system(routine)))
                self.assertGreater(steps, 0)
                self.assertLess(given.error(x), 1e-14)
                self.assertRegex("\n".join(log), rf"\Atandem: {routine} .* on=sim .* iter={steps} .*\Z")

    def test_empty_calls_take_no_steps(self) -> None:
        for lapack in (PLAIN, SCIPY):
            iters = array.array("i", [-99])
            with logged():
                info = lapack("dsgesv", 0, 1, None, 1, None, None, 1, None, 1, None, None, iters)
            self.assertEqual((info, iters[0]), (0, 0))
        for place, routine in itertools.product(("sim", "cpu"), SOLVERS):
            with self.subTest(routine, place=place), options(backend=place, mixed_precision="fp32"), logged():
                self.assertEqual(solve(SCIPY, routine, system(routine), nrhs=0)[:2], (0, 0))

    def test_x_may_not_be_b(self) -> None:
        given, iters = system("d"), array.array("q", [0])
        self.assertEqual(call("dsposv", "L", N, 1, given.a, N, given.b, N, given.b, N, iters), -8)
        self.assertEqual(given, system("d"))

    def test_no_equations_give_zeros(self) -> None:
        for place in ("sim", "cpu"):
            with self.subTest(place), options(backend=place):
                x, iters = array.array("d", [1, 2, 3, 4]), array.array("q", [-99])
                self.assertEqual(call("dsgels", "N", 0, 3, 1, None, 1, None, 1, x, 3, iters), 0)
                self.assertEqual((list(x), iters[0]), ([0, 0, 0, 4], 0))


class OwnCpuPath(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(options(backend="cpu"))
        self.enterContext(logged())

    def test_it_refines_unless_told_not_to(self) -> None:
        for routine, setting in itertools.product(SOLVERS, ("auto", "fp16", "fp64")):
            with self.subTest(routine, setting=setting), options(mixed_precision=setting):
                given = system(routine)
                info, steps, x = solve(SCIPY, routine, given)
                self.assertEqual(info, 0)
                self.assertIn(steps, [-1] if setting == "fp64" else range(1, 5))
                self.assertEqual(given == system(routine), steps >= 0)
                self.assertLess(given.error(x), 1e-14)

    def test_one_large_row_does_not_hide_the_errors_of_the_others(self) -> None:
        for routine in SOLVERS[:2]:
            given = system(routine, first_row=1e12)
            info, steps, x = solve(SCIPY, routine, given)
            self.assertEqual((info, steps), (0, -1))
            self.assertLess(given.error(x), 1e-14)

    def test_a_solution_beyond_single_precision(self) -> None:
        for routine in SOLVERS:
            a, b, solution = system(routine, a_scale=1e-30)
            given = System(a, *(array.array("d", [x * 1e50 for x in each]) for each in (b, solution)))
            info, steps, x = solve(SCIPY, routine, given)
            self.assertEqual((info, steps < 0), (0, True))
            self.assertLess(given.error(x), 1e-14)

    def test_nan_does_not_converge(self) -> None:
        for routine in SOLVERS:
            given = system(routine)
            given.a[0] = math.nan
            self.assertEqual(solve(SCIPY, routine, given)[:2], (int("posv" in routine), -2))


class SolverObject(unittest.TestCase):
    def make(self, precision: str, structure: str, m: int, n: int, a: Numbers) -> ctypes.c_void_p:
        solver = ctypes.c_void_p()
        head = {"general": [n], "positive_definite": ["u", n], "least_squares": [m, n]}[structure]
        self.assertEqual(call(f"{precision}solver_{structure}", *head, a, max(m, 1), ctypes.byref(solver)), 0)
        self.addCleanup(C.tandem_solver_destroy, solver)
        return solver

    def on_sim(self, numbers: Numbers) -> ctypes.c_void_p:
        pointer = ctypes.c_void_p()
        self.assertEqual(call("malloc_device", ctypes.byref(pointer), 8 * len(numbers)), 0)
        self.addCleanup(C.tandem_free, pointer)
        call("copy_matrix", len(numbers), 1, 8, numbers, len(numbers), pointer, len(numbers))
        return pointer

    def test_x_may_replace_b_in_any_memory_wherever_the_solver_is(self) -> None:
        for place, precision, (structure, m, n) in itertools.product(("sim", "cpu"), "dz", STRUCTURES):
            given = system(precision, m, n)
            with options(backend=place, mixed_precision="fp32"):
                solver = self.make(precision, structure, m, n, given.a)
            given.a[0] = math.nan
            self.assertEqual(call("release_memory"), 0)
            for memory in ("host", "device"):
                with self.subTest(precision + structure, m=m, place=place, memory=memory):
                    both = given.b + given.blank()
                    at = self.on_sim(both) if memory == "device" else both
                    self.assertEqual(call(f"{precision}solver_solve", solver, 1, at, m, at, n), 0)
                    x = given.blank()
                    call("copy_matrix", len(x), 1, 8, at, len(x), x, len(x))
                    self.assertLess(given.error(x), 1e-14)
                    self.assertTrue(0 < C.tandem_solver_backward_error(solver) < 1e-15)
                    self.assertEqual(C.tandem_solver_steps(solver) > 0, place == "sim")
                    self.assertEqual(
                        C.tandem_solver_precision(solver), b"fp32" if place == "sim" else b"fp64"
                    )

    def test_least_squares_on_the_cpu_at_the_ends_of_the_range(self) -> None:
        for scale, (structure, m, n) in itertools.product((1e-305, 1e303), STRUCTURES[2:]):
            with self.subTest(scale, m=m), options(backend="cpu"):
                given = system("z", m, n, a_scale=scale)
                solver, x = self.make("z", structure, m, n, given.a), given.blank()
                self.assertEqual(call("zsolver_solve", solver, 1, given.b, m, x, n), 0)
                self.assertLess(given.error(x), 1e-14)
                self.assertLess(C.tandem_solver_backward_error(solver), 1e-15)

    def test_empty_matrices(self) -> None:
        for structure, m, n in (("general", 0, 0), ("least_squares", 3, 0), ("least_squares", 0, 3)):
            b, x = array.array("d", [1] * 3), array.array("d", [1] * 3)
            self.assertEqual(call("dsolver_solve", self.make("d", structure, m, n, None), 1, b, 3, x, 3), 0)
            self.assertEqual(list(x), [0] * n + [1] * (3 - n))

    def test_mistakes(self) -> None:
        given, made = system("d"), ctypes.c_void_p(1)
        solver, x = self.make("d", "general", N, N, given.a), given.blank()
        for name, arguments, expected in (
            ("dsolver_general", [N, given.a, N - 1, ctypes.byref(made)], -3),
            ("dsolver_general", [N, None, N, ctypes.byref(made)], -2),
            ("dsolver_general", [N, given.a, N, None], -4),
            ("dsolver_general", [2, array.array("d", [1] * 4), 2, ctypes.byref(made)], 2),
            ("dsolver_positive_definite", ["N", N, given.a, N, ctypes.byref(made)], -1),
            ("dsolver_solve", [None, 1, given.b, N, x, N], -1),
            ("zsolver_solve", [solver, 0, given.b, N, x, N], -1),
            ("dsolver_solve", [solver, 1, given.b, N - 1, x, N], -4),
            ("dsolver_solve", [solver, 1, given.b, N, None, N], -5),
        ):
            self.assertEqual(call(name, *arguments), expected, C.tandem_last_error())
        self.assertIsNone(made.value)
        self.assertEqual((C.tandem_solver_steps(None), C.tandem_solver_precision(None)), (-1, b""))
        C.tandem_solver_destroy(None)

    def test_a_forked_child_keeps_only_a_solver_on_the_cpu(self) -> None:
        given = system("d")
        for place, expected in (("sim", UNAVAILABLE), ("cpu", 0)):
            with options(backend=place):
                solver = self.make("d", "general", N, N, given.a)
            if (child := os.fork()) == 0:
                info = call("dsolver_solve", solver, 1, given.b, N, given.blank(), N)
                C.tandem_solver_destroy(solver)
                os._exit(info != expected)
            self.assertEqual(os.waitpid(child, 0)[1], 0, place)
            self.assertEqual(call("dsolver_solve", solver, 1, given.b, N, given.blank(), N), 0)


if __name__ == "__main__":
    unittest.main()
