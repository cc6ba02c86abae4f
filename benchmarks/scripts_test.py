"""losses.py, plot.py and tables.py on a report of tandem-bench, which is the first argument."""

import importlib.util
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BENCH = sys.argv.pop(1)


def run(script, *arguments):
    command = [sys.executable, "-B", Path(__file__).with_name(script), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Scripts(unittest.TestCase):
    def setUp(self):
        self.directory = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.path = self.directory / "report.json"
        flags = "dgetrf dpotrf -n 20,40 --backend sim --memory host --peers lapack --json"
        self.report = json.loads(subprocess.check_output([BENCH, *flags.split()]))
        for row, ratio in zip(self.report["results"], (0.9, 2, 0.5, None), strict=True):
            row["peers"]["lapack"]["seconds"] = ratio and ratio * row["tandem"]["seconds"]
        self.path.write_text(json.dumps(self.report))

    def test_losses_come_worst_first(self):
        _, *rows, summary = run("losses.py", self.path).stdout.splitlines()
        expected = [["0.50", "lapack", "dpotrf"], ["0.90", "lapack", "dgetrf"]]
        self.assertEqual([row.split()[:3] for row in rows], expected)
        self.assertEqual(summary, "2 of 3 comparisons are below 0.95")

    def test_unfit_files_are_named(self):
        other = self.directory / "other.json"
        self.assertIn("other.json: No such file", run("losses.py", other).stderr)
        other.write_text("[]")
        self.assertIn("other.json is not a report", run("losses.py", other).stderr)
        other.write_text(json.dumps(self.report | {"card": "another"}))
        self.assertIn("different machines", run("losses.py", self.path, other).stderr)

    def page_with(self, marker):
        page = self.directory / "README.md"
        page.write_text(f"Before\n<!-- table: {marker} -->\nOld\n<!-- end of table -->\nAfter\n")
        return page

    def tables(self, *arguments):
        return run("tables.py", "--root", self.directory, *arguments)

    def test_a_marked_table_follows_the_kept_report(self):
        for row, ours, theirs in zip(
            self.report["results"], (1e-3, 1.2344, 0.05, 0.09999), (2.5e-3, 2, 0.01, None), strict=True
        ):
            row["tandem"]["seconds"] = ours
            row["peers"] = {"cusolver": {"seconds": theirs}}
        self.path.write_text(json.dumps(self.report))
        page = self.page_with("host; dpotrf n=40; dgetrf n=20,40")
        self.assertEqual(self.tables(self.path).returncode, 0)
        lines = page.read_text().splitlines()
        self.assertEqual((lines[0], lines[-1]), ("Before", "After"))
        self.assertIn(self.report["card"], lines[3])
        expected = [
            "| dpotrf | 40 | 100 |  |  |",
            "| dgetrf | 20 | 1.00 | 2.50 | 2.50 |",
            "| dgetrf | 40 | 1234 | 2000 | 1.62 |",
        ]
        self.assertEqual([line for line in lines if line.startswith("| d")], expected)

        self.assertEqual(self.tables("--check").returncode, 0)
        page.write_text(page.read_text().replace("1234", "1235"))
        self.assertIn("README.md", self.tables("--check").stderr)
        self.assertIn("1235", page.read_text())

    def test_a_table_that_lacks_a_case_is_not_written(self):
        page = self.page_with("host; dgetrf n=20,30")
        self.assertIn("no dgetrf at n = 30", self.tables(self.path).stderr)
        self.assertIn("Old", page.read_text())

    @unittest.skipUnless(importlib.util.find_spec("matplotlib"), "needs Matplotlib")
    def test_the_plot_names_its_panels_curves_and_machine(self):
        plot = self.directory / "plot.svg"
        self.assertEqual(run("plot.py", self.path, "-o", plot).returncode, 0)
        for label in ("dgetrf", "dpotrf L", "Host LAPACK", "from malloc", self.report["card"]):
            self.assertIn(label, plot.read_text())
        self.assertNotIn("cuSOLVER", plot.read_text())


if __name__ == "__main__":
    unittest.main()
