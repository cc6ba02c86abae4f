"""Which failures in the output of LAPACK's test programs count against Tandem."""

import unittest

from output import complaints, unexcused

LINES = (
    "M =   10, N =   10, NB =   1, type  4, test( 1) = {}",
    "DGESV , N =   10, type  4, test( 2) = {}",
    "N=   10, NRHS=   2, type  4, test  3, ratio = {}",
    "Matrix order=   16, type= 9, seed=1494,3156,1807,2209, result  11 is {}",
)


def against_tandem(with_tandem: list[str], without: list[str]) -> list[str]:
    def found(lines: list[str]):
        summary = [f"DGE: {len(lines):6} out of   3653 tests failed to pass the threshold"] if lines else []
        preamble = ["Relative machine precision is taken to be    0.1D-15", "DGE:  General dense matrices"]
        return complaints("\n".join([*preamble, *lines, *summary, "End of tests"]))

    return unexcused(found(with_tandem), found(without))


class SharedFailures(unittest.TestCase):
    def test_a_like_ratio_is_excused(self) -> None:
        for line in LINES:
            for ours in ("31.250", "45.17", "0.44000E+03"):
                with self.subTest(line.format(ours)):
                    self.assertEqual(against_tandem([line.format(ours)], [line.format("45.170")]), [])

    def test_a_far_worse_ratio_counts(self) -> None:
        for line in LINES:
            for ours in ("460.00", "0.45036E+16", "4.504D+15", "0.10000+301", "********", "NaN", "Infinity"):
                with self.subTest(line.format(ours)):
                    self.assertEqual(
                        against_tandem([line.format(ours)], [line.format("45.170")]),
                        [line.format(ours) + " (without Tandem, 45.17)"],
                    )

    def test_the_worst_of_equal_cases_decides(self) -> None:
        good, bad = (LINES[0].format(ratio) for ratio in ("45.170", "0.1E+09"))
        for lines in ([good, bad], [bad, good]):
            self.assertEqual(len(against_tandem(lines, [good, good])), 1)

    def test_a_failure_of_another_case_counts(self) -> None:
        ours, theirs = LINES[0].format("31.0"), LINES[1].format("31.0")
        self.assertEqual(against_tandem([ours], [theirs]), [ours])
        self.assertIn(ours, against_tandem([ours], []))


if __name__ == "__main__":
    unittest.main()
