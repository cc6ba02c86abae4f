"""Programs built against what `meson install` leaves, through pkg-config, CMake and Meson."""

import os
import re
import shlex
import shutil
import unittest

from harness import BUILD, ON_SIM, client_calls_on, flags_of, output_of, places, run
from users import INTERFACE_CALLS, ONE_SOLVE, PROJECT, PYTHON, UserCase, needs_fortran, needs_python

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]


class Installation(UserCase):
    def setUp(self):
        super().setUp()
        self.root = self.scratch / "root"
        output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.root)
        self.command = next(self.root.rglob("bin/tandem"))
        self.pkgconfig = next(self.root.rglob("tandem.pc")).parent
        self.libraries = self.pkgconfig.parent
        # Under /usr the files leave the run path to the system, which does not know this copy.
        self.run_path = f"-Wl,-rpath,{self.libraries}"
        for file in self.pkgconfig.iterdir():
            file.write_text(re.sub("^prefix=", f"prefix={self.root}", file.read_text(), flags=re.MULTILINE))

    def flags(self, package):
        flags = output_of("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=self.pkgconfig)
        return [*shlex.split(flags), self.run_path]

    def build_fortran(self, *words):
        program = self.scratch / "program"
        output_of("env", "-C", self.scratch, *os.environ["FC"].split(), "-o", program, *words)
        return program

    def test_programs_find_their_libraries_under_any_prefix(self):
        for program in self.command.parent.iterdir():
            with self.subTest(program.name):
                self.assert_succeeded(run(program, "--help"))
        result = run(self.command, "run", self.build("client", "client.c", *flags_of("lapack")), 30, **ON_SIM)
        self.assertEqual(places(result), client_calls_on("sim"))

    @needs_python
    def test_the_python_package_finds_its_library(self):
        site = next(self.root.rglob("tandem/__init__.py")).parents[1]
        self.assert_package_works(PYTHON, self.libraries, PYTHONPATH=site)

    def test_c_through_pkg_config(self):
        self.assert_runs(
            self.build("program", PROJECT / "installed_interface.c", *STRICT, *self.flags("tandem")),
            ONE_SOLVE,
        )

    def test_cpp_through_pkg_config(self):
        program = self.build("program", PROJECT / "installed_interface.cpp", *STRICT, *self.flags("tandem"))
        result = run(program, TANDEM_LOG=1)
        self.assert_succeeded(result)
        self.assertEqual(places(result), INTERFACE_CALLS)

    @needs_fortran
    def test_fortran_through_pkg_config(self):
        program = self.build_fortran(PROJECT / "installed_interface.f90", *self.flags("tandem-fortran"))
        self.assert_runs(program, ONE_SOLVE)

    @needs_fortran
    def test_fortran_from_the_source_of_the_module(self):
        module = next(self.root.rglob("tandem.f90"))
        program = self.build_fortran(module, PROJECT / "installed_interface.f90", *self.flags("tandem"))
        self.assert_runs(program, ONE_SOLVE)

    def test_as_needed_keeps_the_dropin_before_lapacke(self):
        flags = ["-Wl,--as-needed", *self.flags("tandem-lapack"), *flags_of("lapacke")]
        self.assert_runs(self.build("program", PROJECT / "through_lapacke.c", *flags), ONE_SOLVE)

    def test_as_needed_keeps_the_lapack_after_the_dropin(self):
        lapack = self.build("libown.so", "small_lapack.c", '-DTAG="own"')
        client = self.build("client", "client.c", "-Wl,--as-needed", *self.flags("tandem-lapack"), lapack)
        self.assertIn("own dgesv", output_of(client, 30))
        self.assertEqual(places(run(client, 30, **ON_SIM)), client_calls_on("sim"))

    @unittest.skipUnless(shutil.which("cmake"), "needs cmake")
    def test_a_cmake_project(self):
        build = self.scratch / "cmake"
        output_of("cmake", "-S", PROJECT, "-B", build, f"-DTandem_DIR={self.libraries}/cmake/Tandem")
        output_of("cmake", "--build", build)
        self.assert_project_runs(build)

    def test_a_meson_project(self):
        build = self.scratch / "meson"
        output_of(
            "meson", "setup", build, PROJECT, f"--pkg-config-path={self.pkgconfig}", LDFLAGS=self.run_path
        )
        output_of("ninja", "-C", build, "-j1")
        self.assert_project_runs(build)


if __name__ == "__main__":
    unittest.main()
