"""Builds and runs each example in the README and the manual, on the simulated device.

docs/developer/testing.md has the rules for examples. meson.build sets the variables read here.
"""

import ast
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from itertools import zip_longest
from pathlib import Path

from pages import MANUAL, README, ROOT, blocks

BUILD = Path(os.environ["BUILD_ROOT"])
LIBRARIES = BUILD / "src/api"
HEADERS = [f"-I{ROOT / 'include'}", f"-I{BUILD / 'include'}"]
STRICT = ["-O0", "-Wall", "-Wextra", "-Werror"]

GPU_PACKAGES = {"cupy", "torch"}
NOT_EXAMPLES = {"", "cmake", "meson", "output", "sh", "text", "toml"}
"""Any other tag must be that of a language below, so that `c++` or `py` cannot hide an example."""


class Examples(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def execute(self, *command):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("TANDEM_")}
        environment = inherited | {"TANDEM_BACKEND": "sim", "TANDEM_MIN_SIZE": "0"}
        return subprocess.run(command, cwd=self.directory, env=environment, capture_output=True, text=True)

    def output_of(self, *command):
        result = self.execute(*command)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def tool(self, variable, what):
        if not os.environ.get(variable):
            self.skipTest(f"this build has no {what}")
        return shlex.split(os.environ[variable])

    def saved(self, name, text):
        (self.directory / name).write_text(text, encoding="utf-8")
        return name

    def built(self, *command):
        self.output_of(
            *command, f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES}", "-ltandem", "-lm", "-o", "example"
        )
        return ["./example"]

    def prepare_c(self, text):
        compiler = self.tool("CC", "C compiler")
        return self.built(*compiler, "-std=c11", *STRICT, *HEADERS, self.saved("example.c", text))

    def prepare_cpp(self, text):
        compiler = self.tool("CXX", "C++ compiler")
        return self.built(*compiler, "-std=c++20", *STRICT, *HEADERS, self.saved("example.cpp", text))

    def prepare_fortran(self, text):
        compiler = self.tool("FC", "Fortran module")
        archive = Path(os.environ["FORTRAN_ARCHIVE"])
        # Meson leaves a library's module files among its objects.
        return self.built(*compiler, "-O0", f"-I{archive}.p", self.saved("example.f90", text), archive)

    def prepare_python(self, text):
        python = self.tool("PYTHON", "Python package")
        for package in sorted(imported_by(text) - {"tandem"}):
            if package in GPU_PACKAGES and not self.has_gpu():
                self.skipTest(f"{package} needs a GPU")
            if self.execute(*python, "-c", f"import {package}").returncode != 0:
                self.skipTest(f"{package} is not installed")
        return [*python, "-B", self.saved("example.py", text)]

    def has_gpu(self):
        return shutil.which("nvidia-smi") and self.execute("nvidia-smi", "-L").stdout.startswith("GPU")


def imported_by(program):
    nodes = list(ast.walk(ast.parse(program)))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {module.partition(".")[0] for module in modules}


def case_for(example, following):
    def test(self):
        prepare = getattr(self, f"prepare_{example.tag}", None)
        self.assertIsNotNone(prepare, f"a block is fenced as `{example.tag}`, which this test does not know")
        printed = self.output_of(*prepare(example.text))
        if following and following.tag == "output":
            self.assertEqual(printed, following.text)

    return test


for page in [README, *MANUAL]:
    found = blocks(page)
    for block, following in zip_longest(found, found[1:]):
        if block.tag not in NOT_EXAMPLES:
            name = f"test_{page.stem.replace('-', '_')}_line_{block.line:03}_{block.tag}"
            setattr(Examples, name, case_for(block, following))

if __name__ == "__main__":
    unittest.main()
