"""What the Fortran tests cannot check themselves. Arguments: their program, and the module's source."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

PROGRAM, MODULE = sys.argv[1:3]


class Outside(unittest.TestCase):
    def test_a_failure_without_info_stops_with_its_message(self):
        for case, message in (
            ("singular", "tandem_gesv: the result is info = 1"),
            ("misshapen", "tandem_gesv: the number of rows of b is 1, but must be 2"),
        ):
            run = subprocess.run([PROGRAM, case], capture_output=True, text=True, check=False)
            self.assertEqual(run.returncode, 1)
            self.assertEqual(run.stderr.splitlines()[0], message)
            self.assertEqual(run.stdout, "")

    def test_every_public_name_has_the_prefix_and_a_test(self):
        lists = re.findall(r"public :: ([\w, ]+)", Path(MODULE).read_text())
        names = {name.strip() for names in lists for name in names.split(",")}
        tests = "".join(path.read_text() for path in Path(__file__).parent.glob("*_test.*"))
        self.assertIn("tandem_gesv", names)
        self.assertEqual({name for name in names if not name.startswith("tandem_")}, set())
        self.assertEqual(names - set(re.findall(r"\w+", tests)), set())


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
