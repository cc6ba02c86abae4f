"""The Hermitian eigensolvers through LAPACK's symbols: their workspaces, and what they must not touch."""

import itertools
import math
import sys
import unittest
from pathlib import Path

from calling import (
    HOST,
    INT_MAX,
    NUMPY,
    PLAIN,
    SCIPY,
    SPELLINGS,
    UNWRITTEN,
    Lapack,
    NamedCall,
    Numbers,
    backend,
    before_a_guard,
    read_only,
    reals,
    scalars,
)
from harness import DROPIN, NO_GPU, run

SELECTION = "vl vu il iu abstol m w z ldz"
SIGNATURES = {
    "hetrd": "uplo n a lda d e tau work lwork",
    "ungtr": "uplo n a lda tau work lwork",
    "unmtr": "side uplo trans n n a lda tau z ldz work lwork",
    "stedc": "jobz n d e z ldz work lwork rwork lrwork iwork liwork",
    "heev": "jobz uplo n a lda w work lwork rwork",
    "heevd": "jobz uplo n a lda w work lwork rwork lrwork iwork liwork",
    "heevr": f"jobz range uplo n a lda {SELECTION} isuppz work lwork rwork lrwork iwork liwork",
    "heevx": f"jobz range uplo n a lda {SELECTION} work lwork rwork iwork ifail",
    "hegst": "itype uplo n a lda b ldb",
    "hegv": "itype jobz uplo n a lda b ldb w work lwork rwork",
    "hegvd": "itype jobz uplo n a lda b ldb w work lwork rwork lrwork iwork liwork",
    "hegvx": f"itype jobz range uplo n a lda b ldb {SELECTION} work lwork rwork iwork ifail",
}
WITH_WORKSPACE = [family for family, names in SIGNATURES.items() if "lwork" in names]
WITH_SUBSET = [family for family, names in SIGNATURES.items() if "range" in names]
DRIVERS = [family for family, names in SIGNATURES.items() if "jobz" in names]


class Call(NamedCall):
    """Random arguments for a routine, by name. B is positive definite, and so also serves as a factor."""

    def __init__(self, lapack: Lapack, precision: str, family: str, order: int, /, **changes: object) -> None:
        super().__init__(lapack, precision, family, SIGNATURES[family])
        n = order
        a, b, z, tau = (scalars(precision, n * n, seed) for seed in range(4))
        for j in range(0, len(b), (n + 1) * self.parts):
            b[j : j + self.parts] = reals(precision, [2.0 * n, 0.0][: self.parts])
        self.values = {
            **{"itype": 1, "jobz": "V", "range": "A", "uplo": "U", "side": "L", "trans": "N"},
            **dict.fromkeys(("n", "lda", "ldb", "ldz", "iu"), n),
            **{"vl": -1.0, "vu": 1.0, "il": 1, "abstol": 0.0, "a": a, "b": b, "z": z, "tau": tau},
            **{"d": a[:n], "e": z[:n], "w": self.blank("rwork", n), "rwork": self.blank("rwork", 7 * n)},
            **{name: self.blank("iwork", 5 * n) for name in ("m", "isuppz", "ifail", "iwork")},
            **changes,
        }

    def results(self) -> bytes:
        return b"".join(self[name].tobytes() for name in ("a", "b", "d", "e", "tau", "w", "z"))


class Workspaces(unittest.TestCase):
    """With no LAPACK behind them, SciPy's symbols answer a query with the least lengths."""

    def test_a_query_by_any_length_gets_the_programs_answers_and_does_nothing(self) -> None:
        for case in itertools.product("sdcz", WITH_WORKSPACE):
            call = Call(PLAIN, *case, 30)
            for name in call.workspaces:
                with self.subTest(case, by=name):
                    self.assertEqual(call.query(name), Call(HOST, *case, 30).query())
                    self.assertEqual((call.results(), call.log), (Call(HOST, *case, 30).results(), []))

    def test_lapack_accepts_the_least_lengths_and_tandem_no_less(self) -> None:
        for *case, n, jobz in itertools.product("dz", WITH_WORKSPACE, (1, 2, 25, 26, 33), "NVI"):
            if jobz == "I" and case[1] != "stedc":
                continue
            with self.subTest(case, n=n, jobz=jobz):
                ours, theirs = (Call(lapack, case[0], case[1], n, jobz=jobz) for lapack in (SCIPY, HOST))
                least = ours.query()
                self.assertEqual(theirs.run(least), 0)
                if case[1] == "stedc":  # its answers are its least lengths
                    self.assertEqual(theirs.query(), least)
                for name, length in least.items():
                    self.assertEqual(ours.run(least | {name: length - 1}), -ours.names.index("l" + name) - 1)
                    self.assertEqual(ours.log, [f"tandem: {ours.routine}: l{name} is too small"])

    def test_neither_the_lengths_nor_the_spelling_change_a_bit(self) -> None:
        for case in itertools.product("sdcz", WITH_WORKSPACE):
            least, results = Call(SCIPY, *case, 12).query(), set()
            for lapack, extra in zip(SPELLINGS, (0, 5000, 5000, 0), strict=True):
                with self.subTest(case, pattern=lapack.pattern):
                    call = Call(lapack, *case, 12)
                    answers = call.query()
                    self.assertEqual(call.run({name: length + extra for name, length in least.items()}), 0)
                    self.assertRegex("\n".join(call.log), rf"\Atandem: {call.routine} .* on=sim .*\Z")
                    self.assertEqual(call.first_elements(), answers)
                    for name in call.workspaces:
                        self.assertLessEqual(
                            set(call[name][call.parts if name == "work" else 1 :]), {UNWRITTEN}
                        )
                    results.add(call.results())
            self.assertEqual(len(results), 1, case)

    def large(self, lapack: Lapack, precision: str, family: str, n: int) -> Call:
        return Call(lapack, precision, family, 1, n=n, lda=n, ldb=n, ldz=n, a=None, d=None)

    def test_answers_in_a_float_are_rounded_up(self) -> None:
        for lapack, family in itertools.product((PLAIN, NUMPY), ("heevd", "hegvd")):
            self.assertIn(
                self.large(lapack, "s", family, 2895).query()["work"], range(16_779_421, 16_779_425)
            )
            self.assertIn(
                self.large(lapack, "c", family, 2896).query()["rwork"], range(16_788_113, 16_788_117)
            )

    def test_answers_do_not_wrap(self) -> None:
        for family, n in itertools.product(("heevd", "hegvd", "stedc"), (32767, 46341, 65536)):
            with self.subTest(family, n=n):
                wide = self.large(NUMPY, "z", family, n).query()
                self.assertGreater(wide["rwork"], 2 * n * n)
                capped = {name: min(length, INT_MAX) for name, length in wide.items()}
                self.assertEqual(self.large(PLAIN, "z", family, n).query(), capped)
                self.assertEqual(self.large(PLAIN, "d", family, n).query()["work"], INT_MAX)
                self.assertEqual(self.large(PLAIN, "s", family, n).query()["work"], 2**31 - 128)

    def test_a_capped_answer_is_accepted_and_kept_from_the_programs_lapack(self) -> None:
        # Tandem gets as far as the null matrix. LAPACK would accept any length, and crash.
        for precision, family in itertools.product("sdcz", ("heevd", "hegvd", "stedc")):
            with self.subTest(precision + family), backend("cpu"):
                call = self.large(PLAIN, precision, family, 32767)
                answers, longest = call.query(), "work" if call.parts == 1 else "rwork"
                null = call.names.index("d" if family == "stedc" else "a")
                self.assertEqual(call.run(answers, allocate=False), -null - 1)
                short = answers | {longest: answers[longest] - 1}
                self.assertEqual(call.run(short, allocate=False), -call.names.index("l" + longest) - 1)


class Arguments(unittest.TestCase):
    """Each on the simulated device, and on Tandem's own CPU path."""

    CASES = tuple(itertools.product(("sim", "cpu"), (SCIPY, NUMPY), "sdcz", WITH_SUBSET))

    def test_what_is_not_referenced_may_be_null(self) -> None:
        unused = {"A": ("vl", "vu", "il", "iu"), "V": ("il", "iu"), "I": ("vl", "vu")}
        for (place, lapack, precision, family), letter in itertools.product(self.CASES, unused):
            with self.subTest(precision + family, on=place, range=letter), backend(place):
                nulls = dict.fromkeys((*unused[letter], "z", "isuppz", "ifail"))
                call = Call(lapack, precision, family, 9, jobz="N", range=letter, ldz=1, **nulls)
                self.assertEqual(call.solve(), 0)
                self.assertIn(f" on={place} ", call.log[0])
                self.assertIn(call["m"][0], range(1, 10) if letter == "V" else [9])

    def test_nothing_past_the_vectors_that_are_found_is_touched(self) -> None:
        for (place, lapack, precision, family), n in itertools.product(self.CASES, (1, 12)):
            with self.subTest(precision + family, on=place, n=n), backend(place):
                whole = Call(lapack, precision, family, n)
                self.assertEqual(whole.solve(), 0)
                m, w = n // 4, whole["w"]
                vu = (w[m - 1] + w[m]) / 2 if m else w[0] - 1
                call = Call(lapack, precision, family, n, range="V", vl=-math.inf, vu=vu, isuppz=None)
                for name, like, count in (("w", "rwork", m), ("z", "work", m * n)):
                    call.values[name] = before_a_guard(call.blank(like, count))
                self.assertEqual(call.solve(), 0)
                self.assertEqual(list(call["m"][:2]), [m, UNWRITTEN])
                self.assertLess(math.dist(call["w"], w[:m]), 1e-5)
                self.assertNotIn(UNWRITTEN, list(call["z"]))
                zeros = 0 if family == "heevr" else m
                self.assertEqual(list(call["ifail"][: zeros + 1]), [*[0] * zeros, UNWRITTEN])

    def test_supports_come_with_all_the_vectors_only(self) -> None:
        for place, lapack, il in itertools.product(("sim", "cpu"), (SCIPY, NUMPY), (1, 2)):
            with self.subTest(on=place, pattern=lapack.pattern, il=il), backend(place):
                call = Call(lapack, "d", "heevr", 5, range="I", il=il)
                self.assertEqual(call.solve(), 0)
                pairs = [1, 5] * 5 if il == 1 else []
                self.assertEqual(list(call["isuppz"][: len(pairs) + 1]), [*pairs, UNWRITTEN])

    def test_a_matrix_that_is_not_finite_gives_1(self) -> None:
        cases = itertools.product(("sim", "cpu"), "sz", DRIVERS, (math.nan, -math.inf))
        for place, precision, family, poison in cases:
            with self.subTest(precision + family, on=place, poison=poison), backend(place):
                call = Call(SCIPY, precision, family, 9)
                call["e"][7] = call["a"][-call.parts - 1] = poison
                before = [call[name].tobytes() for name in "adwz"]
                self.assertEqual(call.solve(), 1)
                self.assertEqual([call[name].tobytes() for name in "adwz"], before)
                self.assertEqual(call["m"][0], 0 if family in WITH_SUBSET else UNWRITTEN)

    def test_inputs_may_be_read_only(self) -> None:
        # With more than two groups of reflectors.
        n = 135
        for precision, uplo in itertools.product("dz", "UL"):
            reduced = Call(HOST, precision, "hetrd", n, uplo=uplo)
            self.assertEqual(reduced.solve(), 0)
            options = itertools.product("LR", "NT" if precision == "d" else "NC")
            variants: list[tuple[str, str, dict[str, Numbers], dict[str, object]]] = [
                *(
                    ("unmtr", "z", {x: reduced[x] for x in ("a", "tau")}, {"side": s, "trans": t})
                    for s, t in options
                ),
                *(("hegst", "a", {"b": reduced["b"]}, {"itype": itype}) for itype in (1, 2)),
            ]
            for family, output, inputs, more in variants:
                with self.subTest(precision + family, uplo=uplo, more=more), backend("cpu"):
                    theirs = Call(HOST, precision, family, n, uplo=uplo, **inputs, **more)
                    protected = {name: read_only(numbers) for name, numbers in inputs.items()}
                    ours = Call(SCIPY, precision, family, n, uplo=uplo, **protected, **more)
                    lengths = dict.fromkeys(ours.workspaces, n)
                    self.assertEqual((ours.run(lengths), theirs.run(lengths)), (0, 0))
                    self.assertLess(
                        math.dist(ours[output], theirs[output]), 1e-14 * math.hypot(*theirs[output])
                    )


class Routing(unittest.TestCase):
    def test_small_calls_load_neither_libtandem_nor_cuda(self) -> None:
        script = (
            "import os, eigen_test as t\n"
            "for name in [name for name in os.environ if name.startswith('TANDEM_')]: del os.environ[name]\n"
            "assert not any(t.Call(t.PLAIN, p, f, 16).solve() for p in 'sdcz' for f in t.DRIVERS)\n"
            "print(open('/proc/self/maps').read())"
        )
        result = run(sys.executable, "-B", "-c", script, PYTHONPATH=Path(__file__).parent, **NO_GPU)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(DROPIN.name, result.stdout)
        self.assertNotRegex(result.stdout, r"libtandem\.so|libcuda")


if __name__ == "__main__":
    unittest.main()
