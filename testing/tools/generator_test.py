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
    *("tandem/routines.h", "tandem/routines.hpp", "fortran/tandem.f90", "python/routines.cpp"),
    *("api/routines.cpp", "api/lapack_symbols.cpp", "hybrid/routines.hpp"),
    *("cpu/lapack.hpp", "cpu/instantiate.hpp", "cpu/plain_routines.cpp"),
]
RECORD = "n=3 nrhs=2 lda=4 ldb=3 strides=12,3,6 batch=2 last=5"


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

    def lines_printed_by(self, compiler: str, *words: str) -> list[str]:
        self.compile("CC", "-c", "recorder.c")
        library = Path(os.environ["LIBTANDEM"])
        # The linker drops the callers of the C functions that the recorder lacks.
        link = [str(library), f"-Wl,-rpath,{library.parent}", "-ffunction-sections", "-Wl,--gc-sections"]
        self.compile(compiler, *words, "recorder.o", *link, "-o", "caller")
        return self.output_of("./caller").splitlines()

    def test_the_library_compiles(self) -> None:
        sources = ["checks.cpp", "api/routines.cpp", "api/lapack_symbols.cpp", "cpu/plain_routines.cpp"]
        self.compile("CXX", "-std=c++20", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", *sources)

    def test_a_symbol_without_info_has_no_such_parameter(self) -> None:
        symbols = (self.folder / "api/lapack_symbols.cpp").read_text(encoding="utf-8")
        self.assertIn(
            "void dsample_(void* uplo, void* m, void* n, void* a, void* lda, void* b, void* ldb)", symbols
        )
        self.assertIn("Word LAPACKE_dsample(", symbols)

    def test_cpp_passes_a_batch(self) -> None:
        lines = self.lines_printed_by("CXX", "-std=c++20", "caller.cpp")
        self.assertEqual(lines, [RECORD, "7", "sample_batched: ipiv is shorter than 6"])

    def test_fortran_passes_a_batch(self) -> None:
        refusals = [
            "the number of members of b is 1, but must be 2",
            "a is a section that cannot be used in place",
        ]
        lines = self.lines_printed_by("FC", "fortran/tandem.f90", "caller.f90")
        self.assertEqual(lines, [RECORD, "7", *(f"tandem_sample_batched: {why}" for why in refusals)])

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
            ('info = "none"', 'info = "each"', "kind infos"),
            ('info = "none"', "blas = true", "BLAS has no info"),
            ('cols = "n" }', 'cols = "n", batched = true }', "batched only with"),
            ('quick_return = ["batch"]', 'quick_return = ["batch", "n"]', "no other quick return"),
            ("dropin = false", "", "no symbol for a batch"),
            ("size = 100 }", "size = [1, 2] }", "one number or four"),
        ):
            changed = self.folder / "changed.toml"
            changed.write_text(SAMPLE.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
            with self.subTest(new), self.assertRaisesRegex(SystemExit, complaint):
                routine_list.load([changed])


if __name__ == "__main__":
    unittest.main()
