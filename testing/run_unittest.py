"""usage: run_unittest.py SCRIPT [ARGUMENTS...]

Runs a script that ends in unittest.main(). If none of its tests fails and one is skipped, the exit status is
the one that Meson counts as a skip, so that its summary shows what was absent.
"""

import runpy
import sys
import unittest
from pathlib import Path

SKIPPED = 77


def run_tests(**options: object) -> None:
    result = unittest.TestProgram(exit=False, **options).result
    if not result.wasSuccessful() or not (result.testsRun or result.skipped):
        sys.exit(1)
    sys.exit(SKIPPED if result.skipped else 0)


if __name__ == "__main__":
    del sys.argv[0]
    sys.path[0] = str(Path(sys.argv[0]).resolve().parent)
    unittest.main = run_tests
    runpy.run_path(sys.argv[0], run_name="__main__")
