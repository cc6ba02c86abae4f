"""gehrd, gebrd and their drivers through LAPACK's symbols: workspaces, and what they must not touch."""

import ctypes
import itertools
import math
import sys
import unittest
from collections.abc import Iterator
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
    backend,
    before_a_guard,
    read_only,
    scalars,
)
from harness import DROPIN, ON_SIM, Case, places, run

EIGENPAIRS = "n a lda w wi vl ldvl vr ldvr"
SIGNATURES = {
    "gehrd": "n ilo ihi a lda tau work lwork",
    "unghr": "n ilo ihi a lda tau work lwork",
    "unmhr": "side trans m n ilo ihi a lda tau b ldb work lwork",
    "gebrd": "m n a lda s e tau taup work lwork",
    "ungbr": "vect m n k a lda tau work lwork",
    "unmbr": "vect side trans m n k a lda tau b ldb work lwork",
    "gesdd": "jobz m n a lda s u ldu vt ldvt work lwork rwork iwork",
    "gesvd": "jobu jobvt m n a lda s u ldu vt ldvt work lwork rwork",
    "gelsd": "m n nrhs a lda b ldb s rcond rank work lwork rwork iwork",
    "hseqr": "job compz n ilo ihi a lda w wi vr ldvr work lwork",
    "gees": "jobvr sort select n a lda rank w wi vr ldvr work lwork rwork iwork",
    "geev": f"jobvl jobvr {EIGENPAIRS} work lwork rwork",
    "geevx": f"balanc jobvl jobvr sense {EIGENPAIRS} low high scale abnrm rconde rcondv work lwork last",
}
DRIVERS = ["gesdd", "gesvd", "gelsd", "geev", "geevx", "gees", "hseqr"]
SCALAR_OUTPUTS = ("u", "vt", "vl", "vr", "w", "taup")
REAL_OUTPUTS = ("s", "e", "wi", "scale", "abnrm", "rconde", "rcondv")


class Call(NamedCall):
    """Random arguments for a routine, by name. Every matrix has room for any shape."""

    def __init__(self, lapack: Lapack, precision: str, family: str, room: int, /, **changes: object) -> None:
        signature = SIGNATURES[family].replace("last", "rwork" if precision in "cz" else "iwork")
        super().__init__(
            lapack, precision, family, signature.replace(" wi ", " ") if precision in "cz" else signature
        )
        self.values = {
            **{"side": "L", "trans": "N", "vect": "Q", "jobz": "A", "jobu": "S", "jobvt": "A", "balanc": "B"},
            **{"job": "S", "compz": "I", "sort": "N", "select": None},
            **{"jobvl": "V", "jobvr": "V", "sense": "B", "ilo": 1, "nrhs": 2, "rcond": -1.0},
            **dict.fromkeys(("m", "n", "k", "ihi", "lda", "ldb", "ldu", "ldvt", "ldvl", "ldvr"), room),
            **{"a": scalars(precision, room**2), "b": scalars(precision, room**2, 1)},
            **{"tau": scalars(precision, room, 2), "rwork": self.blank("rwork", 8 * room**2 + 2000)},
            **{name: self.blank("work", room**2) for name in SCALAR_OUTPUTS},
            **{name: self.blank("rwork", room) for name in REAL_OUTPUTS},
            **{name: self.blank("iwork", 30 * room) for name in ("rank", "low", "high", "iwork")},
            **changes,
        }

    def results(self) -> bytes:
        return b"".join(self[name].tobytes() for name in ("a", "b", "tau", *SCALAR_OUTPUTS, *REAL_OUTPUTS))


def variants(family: str) -> Iterator[dict[str, object]]:
    """Every job, with shapes on both sides of those at which LAPACK changes its path or its tree."""
    tall = [(1, 1), (2, 1), (9, 9), *((m, 9) for m in (13, 14, 15, 16, 17)), (40, 2)]
    tall += [(n, n) for n in (13, 14, 25, 26, 51, 52)] if family == "gelsd" else []
    shapes = [{"m": m, "n": n} for m, n in {*tall, *(shape[::-1] for shape in tall)}]
    orders = [{"m": n, "n": n, "k": n, "ihi": n} for n in (1, 9)]
    jobs: dict[str, list[dict[str, object]]] = {
        "gesdd": [{"jobz": job} for job in "NOSA"],
        "gesvd": [{"jobu": u, "jobvt": v} for u, v in itertools.product("NOSA", repeat=2) if u + v != "OO"],
        "gelsd": [{"nrhs": 1}, {"nrhs": 40}],
        "geev": [{"jobvl": u, "jobvr": v} for u, v in ("NN", "NV", "VN", "VV")],
        "geevx": [
            {"jobvl": u, "jobvr": v, "sense": s} for u, v, s in ("NNN", "NNV", "NVN", "VNV", "VVE", "VVB")
        ],
    }
    sizes = shapes if family in ("gebrd", "gesdd", "gesvd", "gelsd") else orders
    return ({**size, **job} for size in sizes for job in jobs.get(family, [{}]))


def compare_least_lengths() -> None:
    """Prints the cases in which LAPACK and Tandem differ. LAPACK's xerbla must return."""
    for precision, family in itertools.product("sdcz", SIGNATURES):
        ours, theirs = (Call(lapack, precision, family, 52) for lapack in (SCIPY, HOST))
        refusal, a = -ours.names.index("lwork") - 1, theirs["a"]
        for variant in variants(family):
            ours.values |= variant
            least = ours.query()["work"]
            verdicts = [ours.run({"work": least - 1})]
            for length in (least - 1, least):
                theirs.values |= {
                    **variant,
                    "a": a[:],
                    "work": theirs.blank("work", 2 * least),
                    "lwork": length,
                }
                verdicts.append(theirs.run({}))
            if [info == refusal for info in verdicts] != [True, True, False]:
                print(ours.routine, variant, least, verdicts)
    print("compared")


def print_eigenvalues() -> None:
    """Of an order between the thresholds of zgehrd and zgeev."""
    call = Call(PLAIN._replace(library=ctypes.CDLL(None)), "z", "geev", 110, jobvl="N", jobvr="N")
    print(call.solve(), list(call["w"][:110]))
    print(*call.log, sep="\n", file=sys.stderr)


class Watching(Case):
    def test_the_log_does_not_keep_a_small_calls_steps_from_the_device(self) -> None:
        script = "import harness; harness.ON_SIM.clear(); import two_sided_test as t; t.print_eigenvalues()"
        variables = {"LD_PRELOAD": DROPIN, "PYTHONPATH": Path(__file__).parent, "TANDEM_BACKEND": "sim"}
        unwatched, watched = (run(sys.executable, "-Bc", script, **variables, TANDEM_LOG=x) for x in (0, 1))
        self.assert_succeeded(watched)
        self.assertEqual(watched.stdout, unwatched.stdout)
        first, *_, last = places(watched)  # the host's hseqr has small steps of its own
        self.assertEqual((first, last), (("zgehrd", "sim"), ("zgeev", "cpu")))


class Workspaces(Case):
    """With no LAPACK behind them, SciPy's symbols answer a query with the least lengths."""

    def test_a_query_gets_the_programs_answers_and_does_nothing(self) -> None:
        for case in itertools.product("sdcz", SIGNATURES):
            with self.subTest(case):
                ours, theirs = (Call(lapack, *case, 30) for lapack in (PLAIN, HOST))
                self.assertEqual(ours.query(), theirs.query())
                self.assertEqual((ours["iwork"], ours["rwork"]), (theirs["iwork"], theirs["rwork"]))
                self.assertEqual((ours.results(), ours.log), (Call(HOST, *case, 30).results(), []))

    def test_the_least_lengths_are_lapacks(self) -> None:
        script = "import two_sided_test; two_sided_test.compare_least_lengths()"
        variables = {
            "LD_PRELOAD": self.build("xerbla.so", "quiet_xerbla.c"),
            "PYTHONPATH": Path(__file__).parent,
        }
        result = run(sys.executable, "-B", "-c", script, **variables, **ON_SIM)
        self.assertEqual(result.stdout, "compared\n", result.stderr)

    def test_gelsd_tells_the_other_lengths_without_a_lapack_too(self) -> None:
        for precision in "sdcz":
            ours, theirs = (Call(lapack, precision, "gelsd", 52) for lapack in (NUMPY, HOST))
            for variant in variants("gelsd"):
                for call in (ours, theirs):
                    call.values |= variant
                    call.query()
                for name in ("iwork", "rwork"):
                    self.assertEqual(ours[name][0], theirs[name][0], (precision, variant, name))

    def test_neither_the_length_nor_the_spelling_changes_a_bit(self) -> None:
        for case in itertools.product("sdcz", SIGNATURES):
            least, results = Call(SCIPY, *case, 12).query()["work"], set()
            for lapack, extra in zip(SPELLINGS, (0, 5000, 5000, 0), strict=True):
                with self.subTest(case, pattern=lapack.pattern):
                    call, asked = Call(lapack, *case, 12), Call(lapack, *case, 12)
                    self.assertEqual(call.run({"work": least + extra}), 0)
                    self.assertRegex("\n".join(call.log), rf"\Atandem: {call.routine} .* on=sim .*ms\Z")
                    self.assertEqual(call.first_elements(), asked.query())
                    self.assertEqual((call["iwork"], call["rwork"]), (asked["iwork"], asked["rwork"]))
                    self.assertLessEqual(set(call["work"][call.parts :]), {UNWRITTEN})
                    results.add((call.results(), call["rank"][0], call["low"][0], call["high"][0]))
            self.assertEqual(len(results), 1, case)

    def large(self, lapack: Lapack, precision: str, family: str, n: int, /, **changes: object) -> Call:
        sizes = dict.fromkeys(("m", "n", "lda", "ldb", "ldu", "ldvt", "ldvl", "ldvr"), n)
        return Call(lapack, precision, family, 1, a=None, **(sizes | changes))

    def test_a_long_matrix_gets_lapacks_answer_unless_that_wraps(self) -> None:
        families, shapes = ("gesdd", "gesvd", "gelsd"), ((10**8, 10), (10, 10**8))
        for precision, family, (m, n) in itertools.product("dz", families, shapes):
            for jobs in (variant for variant in variants(family) if (variant["m"], variant["n"]) == (1, 1)):
                changes = {**jobs, "m": m, "n": n}
                with self.subTest(precision + family, changes=changes):
                    ours, theirs = (self.large(x, precision, family, 10**8, **changes) for x in (PLAIN, HOST))
                    whole_q = jobs.get("jobz", jobs.get("jobu" if m > n else "jobvt")) == "A"
                    self.assertEqual(ours.query(), {"work": INT_MAX} if whole_q else theirs.query())

    def test_answers_in_a_float_are_rounded_up(self) -> None:
        for n in range(2401, 2409):
            needed = self.large(HOST, "d", "gesdd", n).query()["work"]
            self.assertIn(self.large(PLAIN, "s", "gesdd", n).query()["work"], range(needed, needed + 5))
            ours, theirs = (self.large(*case, "gelsd", n, nrhs=7000) for case in ((PLAIN, "c"), (HOST, "z")))
            ours.query()
            theirs.query()
            self.assertIn(ours["rwork"][0] - theirs["rwork"][0], range(5))

    def test_an_answer_in_a_float_that_is_enough_is_kept(self) -> None:
        self.assertEqual(self.large(PLAIN, "s", "gesdd", 9537).query()["work"], 272929888)

    def test_the_answer_for_a_wide_gelsd_is_enough_for_its_gebrd(self) -> None:
        for n in range(2**26, 2**26 + 8):
            answer = self.large(PLAIN, "s", "gelsd", n, m=2).query()["work"]
            self.assertIn(answer - (3 * 2 + n), range(8))

    def test_an_answer_that_would_wrap_is_capped_accepted_and_kept_from_the_programs_lapack(self) -> None:
        # Tandem gets as far as the null matrix. LAPACK would accept any length, and crash.
        for precision, family, n in itertools.product("sdcz", ("gesdd", "geevx"), (46341, 65536)):
            with self.subTest(precision + family, n=n), backend("cpu"):
                call = self.large(PLAIN, precision, family, n, jobz="O")
                answer = call.query()
                self.assertEqual(answer["work"], INT_MAX if precision in "dz" else 2**31 - 128)
                self.assertEqual(call.run(answer, allocate=False), -call.names.index("a") - 1)
                self.assertGreater(self.large(NUMPY, precision, family, n, jobz="O").query()["work"], n * n)


class Arguments(unittest.TestCase):
    """Each on the simulated device, and on Tandem's own CPU path."""

    PLACES = ("sim", "cpu")

    def test_what_is_not_referenced_may_be_null(self) -> None:
        jobs = dict.fromkeys(("jobz", "jobu", "jobvt", "jobvl", "jobvr", "sense", "compz"), "N") | {"nrhs": 0}
        nulls = dict.fromkeys(("u", "vt", "vl", "vr", "rconde", "rcondv", "b"))
        strides = dict.fromkeys(("ldu", "ldvt", "ldvl", "ldvr"), 1)
        for place, precision, family in itertools.product(self.PLACES, "sdcz", DRIVERS):
            with self.subTest(precision + family, on=place), backend(place):
                call = Call(NUMPY, precision, family, 9, **jobs, **nulls, **strides)
                whole = Call(HOST, precision, family, 9)
                self.assertEqual((call.solve(), whole.solve()), (0, 0))
                self.assertIn(f" on={place} ", call.log[0])
                for name in ("s", "w", "wi"):
                    self.assertLess(math.dist(sorted(call[name]), sorted(whole[name])), 1e-4)
                self.assertEqual(call["rank"][0], whole["rank"][0])

    def test_a_matrix_that_is_not_finite_is_reported(self) -> None:
        cases = itertools.product(self.PLACES, "sz", DRIVERS, (math.nan, -math.inf))
        for place, precision, family, poison in cases:
            with self.subTest(precision + family, on=place, poison=poison), backend(place):
                call = Call(SCIPY, precision, family, 9)
                call["a"][-1] = poison
                before = call.results()
                refused = family == "gesdd" and math.isnan(poison)
                info = 1 if family in ("gesdd", "gesvd", "gelsd") else call["n"]
                self.assertEqual(call.solve(), -4 if refused else info)
                self.assertEqual(call.results(), before)

    def test_a_matrix_that_lapack_destroys_does_not_survive(self) -> None:
        no_vectors = {"jobvl": "N", "jobvr": "N", "sense": "N"}
        destroying = [family for family in DRIVERS if family not in ("gees", "hseqr")]
        for lapack, precision, family in itertools.product((PLAIN, NUMPY), "sz", destroying):
            with self.subTest(precision + family):
                call = Call(lapack, precision, family, 9, m=5, n=7, **no_vectors)
                before = call["a"][:]
                self.assertEqual(call.solve(), 0)
                changed = {i // call.parts for i, x in enumerate(call["a"]) if x != before[i]}
                self.assertEqual(changed, {10 * i for i in range(7 if "geev" in family else 5)})

    def test_vectors_in_the_place_of_a_survive(self) -> None:
        apart, over, aliased = (Call(SCIPY, "d", "gesvd", 9, jobu=job) for job in "SOS")
        aliased.values["u"] = aliased["a"]
        self.assertEqual((apart.solve(), over.solve(), aliased.solve()), (0, 0, 0))
        for call in (over, aliased):
            self.assertLess(math.dist(call["a"], apart["u"]), 1e-13)

    def test_empty_calls_set_their_numbers(self) -> None:
        for lapack, precision in itertools.product((SCIPY, NUMPY), "dc"):
            call = Call(lapack, precision, "geevx", 3, n=0)
            self.assertEqual((call.solve(), call["low"][0], call["high"][0], call["abnrm"][0]), (0, 1, 0, 0))
            for place, empty in itertools.product(self.PLACES, "mn"):
                with self.subTest(precision, on=place, empty=empty), backend(place):
                    call = Call(lapack, precision, "gelsd", 3, nrhs=3, **{empty: 0})
                    expected = [0.0 if empty == "m" else x for x in call["b"]]
                    self.assertEqual((call.solve(), call["rank"][0], list(call["b"])), (0, 0, expected))

    def test_gelsd_without_rows_is_left_to_the_programs_lapack(self) -> None:
        call = Call(PLAIN, "d", "gelsd", 3, m=0)
        before = call.results()
        self.assertEqual((call.solve(), call["rank"][0], call.results()), (0, 0, before))
        self.assertEqual(call.log, ['tandem: dgelsd on=cpu reason="nothing to do"'])

    def test_only_the_active_part_of_tau_is_read(self) -> None:
        for place, precision, family in itertools.product(self.PLACES, "dc", ("unghr", "unmhr")):
            with self.subTest(precision + family, on=place), backend(place):
                ours, theirs = (
                    Call(lapack, precision, family, 20, ilo=3, ihi=17) for lapack in (SCIPY, HOST)
                )
                ours["tau"][0] = math.nan
                ours.values["tau"] = before_a_guard(ours["tau"][: 16 * ours.parts])
                self.assertEqual((ours.solve(), theirs.solve()), (0, 0))
                for name in "ab":
                    self.assertLess(math.dist(ours[name], theirs[name]), 1e-4 * math.hypot(*theirs[name]))

    def test_reflectors_may_be_read_only(self) -> None:
        n = 12
        choices = itertools.product(self.PLACES, "dz", "QP", "LR", (False, True), (n - 1, n, n + 1))
        for place, precision, vect, side, adjoint, k in choices:
            trans = "NTC"[adjoint * (1 if precision == "d" else 2)]
            options = {"vect": vect, "side": side, "trans": trans, "k": k}
            for family in ("unmbr", "unmhr") if (vect, k) == ("Q", n) else ("unmbr",):
                with self.subTest(precision + family, on=place, options=options), backend(place):
                    theirs = Call(HOST, precision, family, n, **options)
                    protected = {name: read_only(theirs[name]) for name in ("a", "tau")}
                    ours = Call(SCIPY, precision, family, n, **options, **protected)
                    self.assertEqual((ours.solve(), theirs.solve()), (0, 0))
                    self.assertLess(math.dist(ours["b"], theirs["b"]), 1e-13 * math.hypot(*theirs["b"]))


if __name__ == "__main__":
    unittest.main()
