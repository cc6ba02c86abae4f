"""Tests the flags, table, JSON and exit statuses of tandem-tester, given as the first argument."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

TESTER = Path(sys.argv.pop(1)).absolute()


def run(arguments: str, program: Path = TESTER, **variables: str) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("TANDEM_")}
    environment |= {"TANDEM_BACKEND": "sim", **variables}
    command = [str(program), *arguments.split()]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def results(arguments: str, *keys: str, **variables: str) -> list[tuple[Any, ...]]:
    finished = run(f"{arguments} --json", TESTER, **variables)
    finished.check_returncode()
    return [tuple(row[key] for key in keys) for row in json.loads(finished.stdout)["results"]]


def table(finished: subprocess.CompletedProcess[str]) -> list[dict[str, str]]:
    lines = finished.stdout.splitlines()
    titles = [line for line in lines if line.startswith("#")][-1].split()[1:]
    rows = [line.split(maxsplit=len(titles) - 1) for line in lines if not line.startswith("#")]
    return [dict(zip(titles, row, strict=True)) for row in rows]


class CommandLine(unittest.TestCase):
    def test_sizes(self) -> None:
        self.assertEqual(
            results("-n 0,10:35:10 dgetrf -n 2:9:x2 -N 7,3 -N 5,1:2:1", "m", "n"),
            [(0, 0), (10, 10), (20, 20), (30, 30), (2, 2), (4, 4), (8, 8), (7, 3), (5, 1), (5, 2)],
        )

    def test_only_the_parameters_of_a_routine_multiply_its_rows(self) -> None:
        self.assertEqual(
            results(
                "spotrf,zgetrs -n 9 -N 4,5 -L -U --trans c --nrhs 2,n", "routine", "uplo", "trans", "nrhs"
            ),
            [
                ("spotrf", "L", None, None),
                ("spotrf", "U", None, None),
                ("zgetrs", None, "C", 2),
                ("zgetrs", None, "C", 9),
            ],
        )

    def test_the_names_of_a_routine_with_q(self) -> None:
        names = [("sorgqr",), ("dorgqr",), ("cungqr",), ("zungqr",)]
        self.assertEqual(results("orgqr ungqr -n 4 --backend cpu", "routine"), names * 2)
        self.assertEqual(run("dungqr -n 4").returncode, 2)

    def test_reflectors_sides_and_norms(self) -> None:
        self.assertEqual(
            results("dormlq dgecon -n 6 -k 2,all --side r --norm 1,i", "routine", "k", "side", "norm"),
            [
                ("dormlq", 2, "R", None),
                ("dormlq", 6, "R", None),
                ("dgecon", None, None, "O"),
                ("dgecon", None, None, "I"),
            ],
        )

    def test_cases_that_lapack_does_not_define_are_left_out(self) -> None:
        self.assertEqual(
            results("dorgqr dorglq -N 6,3 -N 3,6 -k 3,4", "routine", "m", "n", "k"),
            [("dorgqr", 6, 3, 3), ("dorglq", 3, 6, 3)],
        )
        self.assertEqual(
            results("dgels zgels -n 5 --trans T,C", "routine", "trans"),
            [("dgels", "T"), ("dgels", "C"), ("zgels", "C")],
        )

    def test_qr_takes_every_hard_kind_of_matrix(self) -> None:
        kinds = "ones,scaled,positive,half_rank,repeated,graded"
        rows = results(f"sgeqrf zgelqf -N 40,30 --nb 8 --matrix {kinds} --cond 1e6", "matrix", "ok")
        self.assertEqual(rows, [(kind, True) for kind in kinds.split(",")] * 2)
        (row,) = table(run("dpotrf -n 5 --matrix half_rank"))
        self.assertIn("neither positive definite", row["status"])

    def test_the_names_of_a_hermitian_routine(self) -> None:
        names = [("ssyevd",), ("dsyevd",), ("cheevd",), ("zheevd",)]
        self.assertEqual(results("syevd heevd -n 4 --backend cpu", "routine"), names * 2)
        self.assertEqual(run("dheevd -n 4").returncode, 2)

    def test_jobs_and_pencils(self) -> None:
        self.assertEqual(results("dsygvd dsygst -n 5", "itype", "jobz"), [(1, "V"), (1, None)])
        self.assertEqual(
            results("dsyev zhegv -n 5 -JN -JV --itype 3", "itype", "jobz"),
            [(None, "N"), (None, "V"), (3, "N"), (3, "V")],
        )
        self.assertEqual(results("dstedc -n 5 -JN -JV --compz I,V", "compz"), [("N",), ("I",), ("V",)])

    def test_subsets(self) -> None:
        # The eigenvalues are 2 - 2 cos(k pi / 11), so five are below 2.
        flags = "dsyevr -n 10 --matrix laplacian"
        subsets = "--irange 2,4 --irange 9,11 --vrange -1,2 --vrange 5,6 --fraction 0.01 --fraction 0.5,1"
        self.assertEqual(
            results(f"{flags} {subsets}", "range", "il", "iu", "vl", "vu", "found"),
            [
                ("I", 2, 4, None, None, 3),
                ("V", None, None, -1, 2, 5),
                ("V", None, None, 5, 6, 0),
                ("I", 1, 1, None, None, 1),
                ("I", 6, 10, None, None, 5),
            ],
        )
        self.assertEqual(results(f"{flags} dsyevd", "range", "found"), [("A", 10), (None, None)])
        rows = table(run("zhegvx -n 6 -U -JN --itype 2 --irange 2,3 --vrange -99,99.5"))
        self.assertEqual(
            [(row["opts"], row["subset"], row["found"]) for row in rows],
            [("2NU", "2:3", "2"), ("2NU", "(-99,99.5]", "6")],
        )

    def test_the_eigensolvers_take_every_kind_of_matrix(self) -> None:
        kinds = (
            "random,dominant,min_ij,ones,shifted_ones,scaled,positive,half_rank,repeated,graded,arithmetic,"
            "geometric,clustered,staircase,low_rank,diagonal,tridiagonal,laplacian,wilkinson,glued_wilkinson"
        )
        rows = results(
            f"ssyevd zhegvx -n 50 --nb 8 --fraction 0.4 --matrix {kinds} --cond 1e6", "matrix", "ok"
        )
        self.assertEqual(rows, [(kind, True) for kind in kinds.split(",")] * 2)
        (row,) = table(run("dgetrf -n 5 --matrix wilkinson"))
        self.assertIn("only for the Hermitian", row["status"])

    def test_jobs_of_the_svd(self) -> None:
        self.assertEqual(
            results("dgesdd cgesvd -N 7,4 --jobu n,o --jobv o,a", "jobz", "jobu", "jobvt"),
            [("N", None, None), ("O", None, None), (None, "N", "O"), (None, "N", "A"), (None, "O", "A")],
        )
        self.assertEqual(results("dgesvd -n 4 --jobvt N", "jobu", "jobvt"), [("S", "N")])

    def test_jobs_of_the_general_eigensolvers(self) -> None:
        keys = ("balanc", "jobvl", "jobvr", "sense")
        self.assertEqual(results("dgeev -n 5", *keys), [(None, "N", "V", None)])
        self.assertEqual(
            results("zgeevx -n 5 -LN -LV -RV --balanc p --sense E,V", *keys),
            [("P", "N", "V", "V"), ("P", "V", "V", "E"), ("P", "V", "V", "V")],
        )
        self.assertEqual([row["opts"] for row in table(run("dgeevx -n 5 -LV -RN"))], ["BVNN"])
        self.assertEqual(results("dpotrf -U -LN 4,4", "n", "uplo"), [(4, "L"), (4, "U")])

    def test_parts_of_the_reductions(self) -> None:
        self.assertEqual(
            results(
                "dgehrd zunmbr -n 6 --active 2,5 --active 1,7 --active all --vect p", "ilo", "ihi", "vect"
            ),
            [(2, 5, None), (1, 6, None), (None, None, "P")],
        )

    def test_the_rank(self) -> None:
        flags = "sgelsd -N 30,20 --matrix half_rank,low_rank --rcond 1e-4"
        self.assertEqual(results(flags, "rcond", "rank", "found"), [(1e-4, 10, None), (1e-4, 5, None)])
        self.assertEqual([row["rank"] for row in table(run(flags))], ["10", "5"])

    def test_the_svd_takes_every_general_kind_of_matrix(self) -> None:
        kinds = (
            "random,dominant,min_ij,ones,shifted_ones,scaled,unbalanced,positive,half_rank,repeated,graded,"
            "arithmetic,geometric,clustered,staircase,low_rank"
        )
        flags = f"-N 40,35 --nb 8 --matrix {kinds} --cond 1e6 --rcond 1e-3"
        rows = results(f"sgesdd zgelsd {flags}", "matrix", "ok")
        self.assertEqual(rows, [(kind, True) for kind in kinds.split(",")] * 2)

    def test_a_slow_peer_runs_once(self) -> None:
        for limit, samples in (("0", 1), ("1000", 3)):
            ((ours, peers),) = results(
                f"dgetrf -n 9 -l --warmup 1 --niter 3 --peer-once {limit}", "tandem", "peers"
            )
            self.assertEqual((len(ours["samples"]), len(peers["lapack"]["samples"])), (3, samples))

    def test_the_names_of_a_mixed_precision_solver(self) -> None:
        self.assertEqual(
            results("mixed_gesv zcposv -n 4", "routine"), [("dsgesv",), ("zcgesv",), ("zcposv",)]
        )

    def test_condition_numbers_multiply_the_kinds_that_have_one(self) -> None:
        self.assertEqual(
            results("dgesv -n 9 --matrix random,geometric --cond 5,1e2:1e6:x100,1:2:0.5", "cond"),
            [(None,), (5,), (1e2,), (1e4,), (1e6,), (1,), (1.5,), (2,)],
        )

    def test_precisions_and_steps(self) -> None:
        rows = table(run("dgesv dsgesv -n 60 --nb 8 --precision auto,fp64,fp32,fp16 -l"))
        self.assertEqual([row["precision"] for row in rows], ["-", "auto", "fp64", "fp32", "fp16"])
        self.assertEqual([row["iter"] for row in rows[:3]], ["-", "-1", "-1"])
        self.assertTrue(0 < int(rows[3]["iter"]) < int(rows[4]["iter"]))
        self.assertGreater(int(rows[1]["steps"]), 0)
        self.assertEqual(
            results("dposv dsposv -n 9", "precision", TANDEM_MIXED_PRECISION="TF32"), [(None,), ("tf32",)]
        )

    def test_refinement_passes_lapacks_test_at_every_condition(self) -> None:
        kinds = "arithmetic,geometric,clustered,unbalanced"
        flags = f"-n 90 --nb 16 --precision split_fp16 --matrix {kinds} --cond 1e2:1e14:x1000"
        rows = results(f"dsgesv zcposv {flags}", "cond", "tandem")
        self.assertEqual(len(rows), 32)
        self.assertTrue(all(result["iter"] >= 0 for cond, result in rows if cond in (None, 1e2)))
        self.assertTrue(any(result["iter"] < -1 for _, result in rows))

    def test_flags_override_the_environment(self) -> None:
        variables = {"TANDEM_PANEL": "cpu", "TANDEM_BLOCK": "5"}
        self.assertEqual(results("dgetrf -n 9", "panel", "nb", **variables), [("cpu", 5)])
        self.assertEqual(results("dgetrf -n 9 --panel gpu --nb 3", "panel", "nb", **variables), [("gpu", 3)])
        self.assertEqual(results("dgetrf -n 9 --nb auto", "nb", **variables), [(None,)])

    def test_the_environment_is_read_as_the_library_reads_it(self) -> None:
        variables = {"TANDEM_BACKEND": "SIM", "TANDEM_PANEL": "Cpu", "TANDEM_BLOCK": "AUTO"}
        self.assertEqual(results("dgetrf -n 9", "on", "panel", "nb", **variables), [("sim", "cpu", None)])
        finished = run("dgetrf -n 9", TANDEM_PANEL="both")
        self.assertEqual(finished.returncode, 2)
        self.assertIn("TANDEM_PANEL", finished.stderr)

    def test_a_shape_that_is_left_out_is_noted(self) -> None:
        finished = run("dpotrf -n 9 -N 6,3")
        self.assertEqual(len(table(finished)), 1)
        self.assertIn("only square", finished.stderr)

    def test_every_regular_kind_of_matrix_passes(self) -> None:
        kinds = "random,dominant,min_ij,shifted_ones,scaled,unbalanced,arithmetic,geometric,clustered"
        rows = results(f"cgesv cposv ctrtrs -n 30 --nb 8 --matrix {kinds} --cond 1e4", "matrix", "ok")
        self.assertEqual(rows, [(kind, True) for kind in kinds.split(",")] * 3)

    def test_a_link_names_the_routine(self) -> None:
        finished = run("-n 20 -c -l -JN --niter 2", TESTER.with_name("testing_zposv"))
        (row,) = table(finished)
        self.assertEqual((finished.returncode, row["routine"], row["status"]), (0, "zposv", "ok"))
        self.assertGreater(float(row["lapack_ms"]), 0)

    def test_the_log_agrees_with_the_table(self) -> None:
        for backend in ("sim", "cpu"):
            finished = run(f"dgetrf -n 3 --backend {backend}", TANDEM_LOG="1", TANDEM_MIN_SIZE="1000")
            self.assertEqual(table(finished)[0]["on"], backend)
            self.assertIn(f"dgetrf m=3 n=3 on={backend}", finished.stderr)

    def test_a_failure_sets_the_status_and_spares_other_rows(self) -> None:
        finished = run("dgetrf -n 5 --matrix ones,random")
        self.assertEqual([row["status"] for row in table(finished)], ["failed (info 2)", "ok"])
        self.assertEqual(finished.returncode, 1)

    def test_a_call_that_the_device_refuses_gets_no_time(self) -> None:
        (row,) = table(run("dgetrf -n 500", TANDEM_MEMORY_LIMIT="1K"))
        self.assertEqual((row["ms"], row["status"].split()[0]), ("-", "failed"))

    def test_without_a_gpu(self) -> None:
        self.assertEqual(run("dgetrf -n 5 --backend cuda", CUDA_VISIBLE_DEVICES="").returncode, 77)
        finished = run("dgetrf -n 5 --backend auto", CUDA_VISIBLE_DEVICES="")
        self.assertEqual((finished.returncode, table(finished)[0]["on"]), (0, "cpu"))
        self.assertIn("no GPU", finished.stderr)

    def test_mistakes(self) -> None:
        sizes = (
            "-n x",
            "-n 9:1:1",
            "-n 1:9:0",
            "-n 0:9:x2",
            "-n 1:9",
            "-N 1,2,3",
            "-N 1:2:1,1:3:1",
            "--nb 0",
        )
        others: tuple[str, ...] = (
            "--nrhs m",
            "--memory disk",
            "--niter 0",
            "--cond 0.5",
            "--peers magma",
            "-JX",
        )
        others += ("--cond 1e4:1e2:x10", "--cond 1:9:x1", "--cond 1:9", "--cond 1:1e9:1", "--precision fp8")
        others += ("--side B", "--norm F", "--itype 4", "--compz N")
        others += ("--jobu V", "-RS", "-LS", "--vect V", "--sense A", "--peer-once -1")
        subsets = (
            "--irange 0,2",
            "--irange 3,2",
            "--irange 3",
            "--irange 1,9",
            "--vrange 1,1",
            "--vrange 0,nan",
        )
        shares = ("--fraction 0", "--fraction 1.5", "--fraction 0.5,0.2", "--fraction half")
        for arguments in (
            "",
            "dgetrx",
            "dpotrf -N 3,4",
            "dorgqr -k x",
            "dgehrd -n 5 --active 0,3",
            "dgelsd -n 5 --rcond x",
            "dgeevx -n 5 --sense B",
            *(f"dgesv {flag}" for flag in sizes + others),
            *(f"dsyevx -n 5 {flag}" for flag in subsets + shares),
        ):
            with self.subTest(arguments):
                finished = run(arguments)
                self.assertEqual((finished.returncode, finished.stdout), (2, ""))
                self.assertNotEqual(finished.stderr, "")


if __name__ == "__main__":
    unittest.main()
