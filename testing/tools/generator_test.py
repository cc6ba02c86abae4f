"""Compiles what the generator makes of sample.toml. meson.build sets the variables read here."""

import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(ROOT / "tools"))

import routine_list  # noqa: E402
from generate import render  # noqa: E402

SAMPLE = HERE / "sample.toml"
OUTPUTS = [
    *("tandem/routines.h", "tandem/routines.hpp", "python/routines.cpp"),
    *("api/routines.cpp", "api/lapack_symbols.cpp", "hybrid/routines.hpp"),
    *("cpu/lapack.hpp", "cpu/instantiate.hpp", "cpu/plain_routines.cpp"),
]


class Sample(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.routines = routine_list.load([SAMPLE])
        texts = {name: render(name, cls.routines) for name in OUTPUTS}
        # Hand-written headers name some of the product's structs.
        texts["api/calls.hpp"] = render("api/calls.hpp", routine_list.load([*routine_list.files(), SAMPLE]))
        texts |= {source.stem: source.read_text(encoding="utf-8") for source in HERE.glob("*.in")}
        for name, text in texts.items():
            (cls.folder / name).parent.mkdir(exist_ok=True)
            (cls.folder / name).write_text(text, encoding="utf-8")

    def output_of(self, *command: str) -> str:
        result = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def compile(self, compiler: str, *words: str) -> None:
        if not os.environ[compiler]:
            self.skipTest(f"this build has no {compiler}")
        includes = ["-I.", f"-I{ROOT / 'include'}", f"-I{ROOT / 'src'}"]
        self.output_of(*shlex.split(os.environ[compiler]), *includes, *words)

    def test_the_library_compiles(self) -> None:
        sources = ["checks.cpp", "api/routines.cpp", "api/lapack_symbols.cpp", "cpu/plain_routines.cpp"]
        self.compile("CXX", "-std=c++20", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", *sources)

    def test_a_symbol_without_info_has_no_such_parameter(self) -> None:
        symbols = (self.folder / "api/lapack_symbols.cpp").read_text(encoding="utf-8")
        self.assertIn(
            "void dsample_(void* uplo, void* m, void* n, void* a, void* lda, void* b, void* ldb)", symbols
        )
        self.assertIn("Word LAPACKE_dsample(", symbols)

    def test_the_python_bindings_compile(self) -> None:
        self.compile(
            "CXX_FOR_PYTHON",
            "-std=c++20",
            f"-I{ROOT / 'python/core'}",
            "-fsyntax-only",
            "python/routines.cpp",
        )

    def test_the_reference_shows_each_parameter(self) -> None:
        for routine in self.routines:
            page = render("reference/routine.md", self.routines, routine=routine)
            for position, parameter in enumerate(routine.parameters(), 1):
                self.assertIn(f"| {position} | `{parameter.name}` |", page)

    def test_entries_that_contradict_themselves_are_refused(self) -> None:
        for old, new, complaint in (
            ('info = "none"', 'info = "some"', "one, none or each"),
            ('info = "none"', 'info = "each"', "only batch_of"),
            ('info = "none"', "blas = true", "BLAS has no info"),
            ('cols = "n" }', 'cols = "n", batched = true }', "only batch_of"),
            ("size = 100 }", "size = [1, 2] }", "one number or four"),
        ):
            changed = self.folder / "changed.toml"
            changed.write_text(SAMPLE.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
            with self.subTest(new), self.assertRaisesRegex(SystemExit, complaint):
                routine_list.load([changed])


if __name__ == "__main__":
    unittest.main()
