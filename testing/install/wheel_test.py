"""A wheel that pip makes from this build's objects, installed in an environment of its own."""

import json
import os
import re
import shutil
import sys
import tempfile
import tomllib
import unittest
import zipfile
from pathlib import Path

from harness import BUILD, output_of, run
from users import PYTHON, SOURCE, UserCase, build_step

OPTIONS_THAT_CHANGE_OBJECTS = ("b_ndebug", "buildtype", "cuda", "gpu_architectures", "optimization")


def options_of_this_build():
    options = json.loads(output_of("meson", "introspect", "--buildoptions", BUILD))
    return [f"-D{o['name']}={o['value']}" for o in options if o["name"] in OPTIONS_THAT_CHANGE_OBJECTS]


class Wheel(UserCase):
    def give_up(self, reason):
        (self.fail if os.environ.get("CI") == "true" else self.skipTest)(reason)

    def configure_on_our_objects(self, build, options):
        """ninja keeps a copied object if its command is the same, so `build` must lie beside ours."""
        pyproject = tomllib.loads((SOURCE / "pyproject.toml").read_text())
        settings = pyproject["tool"]["meson-python"]["args"]["setup"]
        for directory in ("include", "src", "python"):
            shutil.copytree(BUILD / directory, build / directory, symlinks=True)
        for record in (".ninja_deps", ".ninja_log"):
            shutil.copy2(BUILD / record, build)
        # A shim such as pyenv's changes PATH, and with it the command that generates our headers.
        machine = build / "generator.ini"
        machine.write_text(f"[binaries]\npython3 = '{os.environ['GENERATOR_PYTHON']}'\n")
        output_of("meson", "setup", build, SOURCE, "--native-file", machine, *settings, *options)
        plan = output_of("ninja", "-C", build, "-n")
        if objects := re.findall(r"\bsrc/\S+\.o\b", plan):
            self.give_up(f"the wheel would compile {objects[0]} again")

    def make_wheel(self):
        if not PYTHON or run(PYTHON, "-c", "import mesonpy, pip").returncode != 0:
            self.give_up("needs the Python package, pip and meson-python")
        options = options_of_this_build()
        with tempfile.TemporaryDirectory(prefix=f"{BUILD.name}-wheel-", dir=BUILD.parent) as build:
            self.configure_on_our_objects(Path(build), options)
            settings = [f"build-dir={build}", *(f"setup-args={option}" for option in options)]
            build_step(
                *(PYTHON, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "--no-index"),
                *(f"--config-settings={setting}" for setting in settings),
                *("--wheel-dir", self.scratch, SOURCE),
                PATH=f"{os.environ['PATH']}:{Path(PYTHON).parent}",  # for patchelf
            )
        return next(self.scratch.glob("tandem_lapack-*.whl"))

    def install(self, wheel):
        """With the NumPy and SciPy of the tests, so that it takes no network."""
        venv = self.scratch / "venv"
        output_of(PYTHON, "-m", "venv", "--without-pip", venv)
        output_of(
            PYTHON, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", "--no-index", wheel
        )
        numpy = Path(output_of(PYTHON, "-c", "import numpy; print(numpy.__path__[0], end='')"))
        (next(venv.glob("lib/*/site-packages")) / "numpy.pth").write_text(f"{numpy.parent}\n")
        return venv

    def test_it_works_once_its_build_directory_is_gone(self):
        wheel = self.make_wheel()
        with zipfile.ZipFile(wheel) as archive:
            names = [name for name in archive.namelist() if ".dist-info/" not in name]
        self.assertEqual({name.partition("/")[0] for name in names}, {"tandem", "_tandem_command.py"})
        self.assertIn("tandem/py.typed", names)
        self.assert_pip_installation_works(self.install(wheel))

    def test_pips_python_serves_where_python3_is_too_old(self):
        old = self.scratch / "python3"
        old.write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.2\n')
        old.chmod(0o755)
        machine = self.scratch / "pip.ini"
        machine.write_text(f"[binaries]\npython3 = '{old}'\npython = '{sys.executable}'\n")
        options = ["-Dcuda=disabled", "-Dfortran=disabled", "-Dpython=disabled", "-Dtests=disabled"]
        output_of("meson", "setup", self.scratch / "build", SOURCE, "--native-file", machine, *options)
        output_of("ninja", "-C", self.scratch / "build", "include/tandem/routines.h")

    def test_a_python_without_jinja_is_told_what_to_install(self):
        (self.scratch / "jinja2.py").write_text("raise ImportError\n")
        result = run("meson", "setup", self.scratch / "build", SOURCE, PYTHONPATH=self.scratch)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("apt install python3-jinja2", result.stdout)

    def test_missing_libraries_are_named_together(self):
        nowhere = {"PKG_CONFIG_LIBDIR": self.scratch, "PKG_CONFIG_PATH": "", "CMAKE": "false"}
        result = run("meson", "setup", self.scratch / "build", SOURCE, "-Dwheel=true", **nowhere)
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stdout, "apt install .*libfmt-dev liblapacke-dev libopenblas-dev")


if __name__ == "__main__":
    unittest.main()
