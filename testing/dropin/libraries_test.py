"""Programs on MKL and Julia. Stand-ins always run, and the real MKL if MKLROOT names one."""

import os
import unittest
from pathlib import Path

from harness import CLIENT_CALLS, ON_SIM, WIDE, Case, output_of, places, preloaded

CAPITALS = [f"-D{name}={name.upper()}" for name in (*CLIENT_CALLS, "dgemm")]
SUFFIXED = ["-DC_SUFFIX=_64", WIDE]
MKL_SPELLINGS = {
    "dgesv_": [],
    "dgesv": ["-DSUFFIX="],
    "DGESV": ["-DSUFFIX=", *CAPITALS],
    "dgesv_64_": ["-DSUFFIX=_64_", *SUFFIXED],
    "dgesv_64": ["-DSUFFIX=_64", *SUFFIXED],
    "DGESV_64": ["-DSUFFIX=_64", *SUFFIXED, *CAPITALS],
}
CLIENTS = {"client.c": CLIENT_CALLS, "lapacke_client.c": ["dgesv"], "blas_client.c": ["dgemm"] * 3}


class OnMkl(Case):
    def check(self, *flags: object, **variables: object) -> None:
        """Each client, as a program and as a module that is loaded locally."""
        loader = self.build("loader", "loader.c", "-ldl")
        for source, calls in CLIENTS.items():
            program, module = self.build("client", source, *flags), self.build("client.so", source, *flags)
            for command in ([program, 30], [loader, 30, module]):
                for settings, place in (({}, None), ({"TANDEM_LOG": 1}, "cpu"), (ON_SIM, "sim")):
                    result = preloaded(*command, **settings, **variables)
                    self.assert_succeeded(result)
                    self.assertEqual(places(result), [(call, place) for call in calls if place], command)
                    self.assertFalse(place == "sim" and "stand-in" in result.stdout)


class StandInForMkl(OnMkl):
    def test_a_stand_in(self) -> None:
        builds = {False: [], True: ["-DSUFFIX=_64_", *SUFFIXED]}
        common = ['-DTAG="stand-in"', "-Wl,-Bsymbolic"]
        mkl = {wide: self.build(f"mkl{wide}.so", "like_mkl.c", *common, *builds[wide]) for wide in builds}
        for spelling, flags in MKL_SPELLINGS.items():
            with self.subTest(spelling):
                self.check(*flags, mkl[WIDE in flags])
        with self.subTest("ILP64"):
            self.check("-DSUFFIX=", WIDE, self.build("ilp64.so", "like_mkl.c", *common, WIDE))

    def test_a_query_that_clears_a_result(self) -> None:
        mkl = self.build("mkl.so", "like_mkl.c", '-DTAG="stand-in"')
        result = preloaded(self.build("schur", "sorted_schur.c", mkl), **ON_SIM)
        self.assert_ran(result, "1\n", [("dgees", "sim")])

    def test_a_programs_own_functions_of_those_names_are_left_alone(self) -> None:
        library = self.build("own_names.so", "own_names.c")
        linked = self.scratch / "linked"
        output_of(*os.environ["CC"].split(), library, "-o", linked)
        for command in ([linked], [self.build("loader", "loader.c", "-ldl"), 0, library]):
            result = preloaded(*command, **ON_SIM)
            self.assertEqual((result.stdout, result.stderr), ("141.5 own\n" * 2, ""))


class RealMkl(OnMkl):
    @unittest.skipUnless("MKLROOT" in os.environ, "needs MKLROOT")
    def test_each_spelling_and_layer(self) -> None:
        folder = Path(os.environ["MKLROOT"]) / "lib"

        def linked(*names: str) -> list[object]:
            files = [max(folder.glob(f"libmkl_{name}.so*")) for name in names]
            return ["-Wl,--no-as-needed", *files, "-lm", f"-Wl,-rpath,{folder}"]

        for spelling, flags in MKL_SPELLINGS.items():
            with self.subTest(spelling):
                self.check(*flags, *linked("rt"), MKL_THREADING_LAYER="sequential")
                self.check(*flags, *linked("intel_lp64", "sequential", "core"))
        for flags in ([WIDE], ["-DSUFFIX=", WIDE]):
            with self.subTest("ILP64", flags=flags):
                self.check(
                    *flags, *linked("rt"), MKL_THREADING_LAYER="sequential", MKL_INTERFACE_LAYER="ILP64"
                )
                self.check(*flags, *linked("intel_ilp64", "sequential", "core"))


class StandInForJulia(Case):
    def test_a_stand_in_that_changes_its_lapack(self) -> None:
        runtime = self.build("runtime.so", "like_julia.c", "-DRUNTIME")
        command = [
            self.build("julia", "like_julia.c", runtime),
            self.build("lbt.so", "like_julia.c", "-DTRAMPOLINE"),
        ]
        for tag in ("first", "second"):
            command.append(self.build(f"{tag}.so", "small_lapack.c", f'-DTAG="{tag}"', "-DSUFFIX=_64_", WIDE))

        result = preloaded(*command, TANDEM_LOG=1)
        self.assertEqual(result.stdout, "first dgesv\nsolved\nsecond dgesv\nsolved\n")
        self.assertEqual(places(result), [("dgesv", "cpu")] * 2)
        result = preloaded(*command, **ON_SIM)
        self.assertEqual((result.stdout, places(result)), ("solved\n" * 2, [("dgesv", "sim")] * 2))


if __name__ == "__main__":
    unittest.main()
