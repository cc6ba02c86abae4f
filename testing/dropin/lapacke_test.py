"""LAPACKE's symbols, called as <lapacke.h> declares them, against the Fortran ones on the same device."""

import array
import ctypes
import math
import os
import re
import subprocess
import unittest
from typing import NamedTuple

from calling import PLAIN, UNSET, Numbers, logged, reals, scalars, start_of
from harness import ROUTINES, places_in

ROW_MAJOR, COLUMN_MAJOR = 101, 102
LD = 11
"""Each matrix lies at the top left of a square of this order."""
WORK = 4000
HOST = ctypes.CDLL("liblapacke.so.3")

LETTERS = {"uplo": "U", "trans": "N", "diag": "N", "side": "L", "norm": "1", "vect": "Q", "range": "I"}
LETTERS |= {"job": "S", "balanc": "B", "sense": "B", "sort": "N", "jobu": "S", "jobvt": "A"}
LETTERS |= dict.fromkeys(["compz", "jobz", "jobvl", "jobvr", "jobvs"], "V")
INTEGERS = {"m": 9, "n": 7, "k": 5, "nb": 3, "nrhs": 2, "ilo": 1, "ihi": 7, "il": 2, "iu": 4, "itype": 1}
CHANGES = {"glq": {"n": 10}, "gesdd": {"jobz": "S"}, "2stage": {"jobz": "N"}}

Values = dict[str, Numbers]


def preprocessed(text: str) -> str:
    command = [*os.environ["CC"].split(), "-E", "-P", "-"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


HEADER = preprocessed("#include <lapacke.h>")
DECLARED = {
    name: {each: type for type, each in re.findall(r"\s*(?:const )?([^,]+?)\s*(\w+)\s*(?:,|$)", rest)}
    for name, rest in re.findall(r"LAPACKE_(\w+)\(\s*int matrix_layout,(.*?)\);", HEADER, re.DOTALL)
}
"""The type of each parameter of each function, after the layout."""
WITHOUT_INFO = {name for name, rest in re.findall(r"\b(\w+)_\s*\(([^)]*)\);", HEADER) if "info" not in rest}
SERVED = [name for name in ROUTINES if f"{name}_work" in DECLARED and hasattr(PLAIN.library, f"{name}_")]


class Problem(NamedTuple):
    routine: str
    integer: str = "i"

    @property
    def parts(self) -> int:
        return 2 if self.routine[0] in "cz" else 1

    @property
    def matrices(self) -> list[str]:
        names = DECLARED[self.routine]
        return [name for name in names if f"ld{name}" in names]

    def values(self, **changes: object) -> Values:
        """For the parameters of both forms. Diagonals dominate, so that every routine succeeds."""
        chosen = LETTERS | INTEGERS
        for ending, special in CHANGES.items():
            chosen |= special if self.routine.endswith(ending) else {}
        values: Values = {}
        for seed, (name, type) in enumerate(
            (DECLARED[f"{self.routine}_work"] | DECLARED[self.routine]).items()
        ):
            if not type.endswith("*"):
                other = LD if name.startswith("ld") else WORK if "work" in name else 1e-9
                values[name] = None if name == "select" else (chosen | changes).get(name, other)
            elif "int" in type:
                values[name] = array.array(self.integer, range(1, WORK if "work" in name else 2 * LD))
            elif "work" in name:
                values[name] = reals(self.routine, [0]) * (2 * WORK)
            else:
                values[name] = scalars(self.routine, LD * LD, seed)
        for name in self.matrices:
            for i in range(LD):
                values[name][i * (LD + 1) * self.parts] += 2 * LD
        return values

    def transposed(self, values: Values) -> Values:
        places = [
            (i * LD + j) * self.parts + p for j in range(LD) for i in range(LD) for p in range(self.parts)
        ]
        return values | {
            name: reals(self.routine, [values[name][p] for p in places]) for name in self.matrices
        }

    def call(self, form: str, layout: int, values: Values, library: ctypes.CDLL = PLAIN.library) -> int:
        """Takes and leaves column-major matrices in `values`."""
        integer = ctypes.c_int32 if self.integer == "i" else ctypes.c_int64
        by_value = {"float": ctypes.c_float, "double": ctypes.c_double, "char": ord}
        given = self.transposed(values) if layout == ROW_MAJOR else values
        arguments = [
            given[name] and (start_of if type.endswith("*") else by_value.get(type, integer))(given[name])
            for name, type in DECLARED[self.routine + form].items()
        ]
        function = library[f"LAPACKE_{self.routine}{form}{'' if self.integer == 'i' else '_64'}"]
        function.restype = integer
        info = function(layout, *arguments)
        values |= self.transposed(given) if layout == ROW_MAJOR else {}
        return info

    def call_fortran(self, values: Values) -> int:
        lapack = PLAIN if self.integer == "i" else PLAIN._replace(pattern="{}_64_", integer="q")
        return lapack(self.routine, *(values[name] for name in DECLARED[f"{self.routine}_work"]))


class Lapacke(unittest.TestCase):
    def check(self, problem: Problem, **changes: object) -> None:
        expected = problem.values(**changes)
        with logged():
            self.assertEqual(problem.call_fortran(expected), UNSET if problem.routine in WITHOUT_INFO else 0)
        tolerance = 1e-4 if problem.routine[0] in "sc" else 1e-12
        for form in ("", "_work"):
            for layout in (COLUMN_MAJOR, ROW_MAJOR):
                values = problem.values(**changes)
                with logged() as log:
                    self.assertEqual(problem.call(form, layout, values), 0)
                self.assertEqual(places_in("\n".join(log)), [(problem.routine, "sim")])
                for name, value in expected.items():
                    if "work" not in name and value != values[name]:
                        self.assertLess(math.dist(value, values[name]), tolerance * math.hypot(*value), name)

    def test_every_routine_in_both_forms_and_layouts(self) -> None:
        self.assertGreater(len(SERVED), 180)
        for routine in SERVED:
            for integer, changes in {"i": {}, "q": {"uplo": "L", "side": "R"}}.items():
                with self.subTest(routine, integer=integer):
                    self.check(Problem(routine, integer), **changes)

    def test_nan_in_the_input_gets_the_answer_of_the_programs_lapacke(self) -> None:
        for routine, name in (
            ("dgetrf", "a"),
            ("zgesv", "b"),
            ("spotrf", "a"),
            ("dorgqr", "tau"),
            ("dstedc", "e"),
        ):
            for layout in (COLUMN_MAJOR, ROW_MAJOR):
                with self.subTest(routine, layout=layout), logged():
                    problem = Problem(routine)
                    values = problem.values()
                    values[name][LD * problem.parts if name in problem.matrices else 1] = math.nan
                    info = problem.call("", layout, values)
                    self.assertEqual(info, -2 - list(DECLARED[routine]).index(name))

    def test_nan_outside_the_input_changes_nothing(self) -> None:
        for routine, name in (
            ("dpotrf", "a"),
            ("dposv", "a"),
            ("dsygv", "b"),
            ("dsyevr", "z"),
            ("dgesvd", "u"),
        ):
            for layout in (COLUMN_MAJOR, ROW_MAJOR):
                with self.subTest(routine, layout=layout):
                    values = Problem(routine).values()
                    values[name][1] = math.nan
                    with logged() as log:
                        self.assertEqual(Problem(routine).call("", layout, values), 0)
                    self.assertEqual(places_in("\n".join(log)), [(routine, "sim")])
                    self.assertEqual(math.isnan(values[name][1]), name in "ab")

    def test_bad_arguments_go_to_the_programs_lapacke(self) -> None:
        problem = Problem("dgeqrf")
        cases = [(7, {}), (ROW_MAJOR, {"lda": 6}), (COLUMN_MAJOR, {"lda": 8}), (ROW_MAJOR, {"lwork": 2})]
        for layout, changes in cases:
            with self.subTest(layout=layout, **changes), logged():
                theirs = problem.call("_work", layout, problem.values(**changes), HOST)
                self.assertLess(theirs, 0)
                self.assertEqual(problem.call("_work", layout, problem.values(**changes)), theirs)

    def test_a_query(self) -> None:
        for integer in "iq":
            for layout in (COLUMN_MAJOR, ROW_MAJOR):
                problem = Problem("dgeqrf", integer)
                values = problem.values(lwork=-1)
                with logged() as log:
                    self.assertEqual(problem.call("_work", layout, values), 0)
                self.assertEqual((log, values["a"]), ([], problem.values()["a"]))
                self.assertGreaterEqual(values["work"][0], INTEGERS["n"])


if __name__ == "__main__":
    unittest.main()
