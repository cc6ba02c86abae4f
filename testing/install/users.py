"""What a user does once Tandem is installed, however it got there. Meson sets the variables."""

import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import NO_GPU, ON_SIM, Case, environment, output_of, places, run

SOURCE = Path(__file__).resolve().parents[2]
HAVE_FORTRAN = "FC" in os.environ
PYTHON = os.environ.get("PACKAGE_PYTHON", "")

ONE_SOLVE = [("dgesv", "sim")]
INTERFACE_CALLS = [("dsolver_least_squares", "sim"), ("dgesv", "sim"), ("dsolver_solve", "sim")]

PROJECT = Path(__file__).resolve().with_name("project")

needs_fortran = unittest.skipUnless(HAVE_FORTRAN, "needs the Fortran module")
needs_python = unittest.skipUnless(PYTHON, "needs the Python package")

PACKAGE_SCRIPT = """
import tandem.linalg
assert tandem.linalg.solve([[0, 2], [1, 0]], [4, 3]).tolist() == [3, 2]
print(*{line[line.index("/") : -1] for line in open("/proc/self/maps") if "libtandem" in line}, sep="\\n")
"""
NUMPY_SCRIPT = """
import numpy
assert numpy.linalg.solve([[0, 2], [1, 0]], [4, 3]).tolist() == [3, 2]
"""


def build_step(*command, **variables):
    """As output_of, for what may take as long as a whole build."""
    words = list(map(str, command))
    result = subprocess.run(words, env=environment(**variables), capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise AssertionError(f"{words} ended with {result.returncode}\n{result.stdout}{result.stderr}")
    return result.stdout


class UserCase(Case):
    def assert_runs(self, program, calls):
        result = run(program, **ON_SIM)
        self.assert_succeeded(result)
        self.assertEqual(places(result), calls)

    def assert_project_runs(self, build):
        """`build` holds the programs of the CMake or the Meson project in PROJECT."""
        programs = {
            "installed_c": ONE_SOLVE,
            "installed_interface": INTERFACE_CALLS,
            "through_lapacke": ONE_SOLVE,
        }
        if HAVE_FORTRAN:
            programs["installed_fortran"] = ONE_SOLVE
        for program, calls in programs.items():
            with self.subTest(program):
                self.assert_runs(build / program, calls)

    def configure_with_subproject(self, *options):
        project = Path(shutil.copytree(PROJECT, self.scratch / "user"))
        (project / "subprojects").mkdir()
        (project / "subprojects/tandem").symlink_to(SOURCE)
        fortran = "-Dtandem:fortran=" + ("enabled" if HAVE_FORTRAN else "disabled")
        output_of(
            "meson", "setup", project / "build", project, "--force-fallback-for=tandem", fortran, *options
        )
        return project / "build"

    def assert_package_works(self, python, libraries, **variables):
        """It must solve on the CPU and on sim, with the libtandem in `libraries` and no other."""
        script = self.scratch / "package_script.py"
        script.write_text(PACKAGE_SCRIPT)
        for place, settings in {"cpu": NO_GPU | {"TANDEM_LOG": 1}, "sim": ON_SIM}.items():
            result = run(python, script, **settings, **variables)
            self.assert_succeeded(result)
            self.assertEqual({where for _, where in places(result)}, {place})
            self.assertEqual(
                [Path(file).parent for file in result.stdout.splitlines()], [libraries.resolve()]
            )

    def assert_pip_installation_works(self, venv):
        python, tandem = venv / "bin/python", venv / "bin/tandem"
        (package,) = venv.glob("lib/*/site-packages/tandem")
        self.assert_package_works(python, package)
        self.assertIn("LAPACK", output_of(tandem, "info", **NO_GPU))

        script = self.scratch / "numpy_script.py"
        script.write_text(NUMPY_SCRIPT)
        result = run(tandem, "run", python, script, **ON_SIM)
        self.assert_succeeded(result)
        self.assertEqual(places(result), ONE_SOLVE)
        self.assert_script_leaves_no_trace(tandem, package)

    def assert_script_leaves_no_trace(self, tandem, package):
        """pip's `tandem` is a Python script, which the program that it starts must not notice."""
        variables = output_of("env", "-i", "KEPT=a=b", tandem, "run", "/usr/bin/env").splitlines()
        self.assertCountEqual(
            variables, ["KEPT=a=b", f"LD_PRELOAD={package.resolve()}/libtandem_lapack.so.0"]
        )
        self.assertEqual(run(tandem, "run", "sh", "-c", "exit 7").returncode, 7)
        self.assertEqual(run(tandem, "run", "sh", "-c", "kill -PIPE $$").returncode, -signal.SIGPIPE)
