"""What the libraries are called, export and need."""

import platform
import re
import unittest
from pathlib import Path

from harness import BATCHED, DROPIN, LEVEL3, LIBRARIES, PROGRAMS, ROUTINES, TANDEM, Case, output_of

LIBTANDEM = LIBRARIES / "libtandem.so"

PRIVATE = [
    f"tandem_private_{name}"
    for name in ("insist_on_card", "is_on_card", "queue_pass", "runners", "upload_adjoint")
]
IN_BOTH = "tandem_private_thread_statistics"
PRIVATE.append(IN_BOTH)


def exports(library: Path) -> dict[str, str]:
    """Each symbol's version."""
    symbols = [line.split() for line in output_of("nm", "-D", "--defined-only", library).splitlines()]
    parts = (name.partition("@") for _, kind, name in symbols if kind != "A")
    return {name: version.lstrip("@") for name, _, version in parts}


def needs(binary: Path) -> list[str]:
    return re.findall(r"NEEDED.*\[(.*)\]", output_of("readelf", "-d", binary))


class Libraries(Case):
    def test_the_dropin_exports_its_spellings_and_nothing_else(self) -> None:
        without_symbols = ("ssymv", "dsymv", "chemv", "zhemv", "dsgels", "zcgels")
        lapack = [name for name in ROUTINES if name not in without_symbols and name[1:] not in LEVEL3]
        blas = [name for name in ROUTINES if name[1:] in LEVEL3] + [f"{p}gemmtr" for p in "sdcz"]

        def spelt(names: list[str], patterns: str) -> list[str]:
            return [pattern.format(name) for name in names for pattern in patterns.split()]

        bare = spelt(lapack + blas, "{} {}_64") if platform.machine() == "x86_64" else []
        expected = [
            *spelt(lapack + blas + [f"{p}copy" for p in "sdcz"], "{}_ {}_64_ scipy_{}_ scipy_{}_64_"),
            *spelt(blas, "cblas_{} cblas_{}_64 cblas_{}64_ scipy_cblas_{} scipy_cblas_{}64_"),
            *spelt(lapack, "LAPACKE_{} LAPACKE_{}_64 LAPACKE_{}_work LAPACKE_{}_work_64"),
            *bare,
            *map(str.upper, bare),
            *("ijl_load_and_lookup", "ijl_lazy_load_and_lookup", IN_BOTH),
        ]
        self.assertEqual(exports(DROPIN).keys(), set(expected))

    def test_libtandem_exports_what_its_header_declares(self) -> None:
        header = (PROGRAMS.parents[2] / "include/tandem/tandem.h").read_text()
        declared = re.findall(r"^TANDEM_API .*?(tandem_\w+)\(", header, re.MULTILINE)
        routines = [*ROUTINES, *BATCHED, *(f"{name}_pointers" for name in BATCHED)]
        expected = [*declared, *(f"tandem_{name}" for name in routines), *PRIVATE]
        self.assertCountEqual(list(exports(LIBTANDEM)), expected)

    def test_neither_links_lapack_or_cuda(self) -> None:
        self.assertNotRegex(" ".join(needs(LIBTANDEM)), "lapack|blas|cuda")
        self.assertNotRegex(" ".join(needs(DROPIN)), r"lapack|blas|cuda|tandem|stdc\+\+")

    def test_libtandem_is_never_unloaded(self) -> None:
        self.assertIn("NODELETE", output_of("readelf", "-d", LIBTANDEM))

    def test_the_sonames_have_the_abi_version(self) -> None:
        release = output_of(TANDEM, "--version").strip()
        for library in (LIBTANDEM, DROPIN):
            sonames = re.findall(r"SONAME.*\[(.*)\]", output_of("readelf", "-d", library))
            self.assertEqual(sonames, [f"{library.name}.0"])
            self.assertEqual((LIBRARIES / sonames[0]).resolve().name, f"{library.name}.{release}")

    def test_only_libtandem_has_symbol_versions(self) -> None:
        versions = exports(LIBTANDEM)
        self.assertEqual({versions.pop(name) for name in PRIVATE}, {"TANDEM_PRIVATE"})
        self.assertEqual(set(versions.values()), {"TANDEM_0.1"})
        self.assertEqual(set(exports(DROPIN).values()), {""})


if __name__ == "__main__":
    unittest.main()
