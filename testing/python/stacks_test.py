"""A stack is one batched call, and gives what its members give alone. So does a call that a graph replays.

Each class is skipped without its library or a GPU. `python3 -m unittest stacks_test` needs no pytest.
"""

import contextlib
import json
import math
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from unittest import mock

import gpu_arrays_test
import numpy as np
import scipy.linalg
import tandem
from problems import LAPACK_TYPES, adjoint, assert_close, definite, hermitian, random, regular
from tandem import _arrays, _core, linalg
from tandem.linalg import _limits, _stacks


def leaves(result):
    return [leaf for part in result for leaf in leaves(part)] if isinstance(result, tuple) else [result]


def magnitudes(result):
    return tuple(abs(x) for x in leaves(result))


def full_qr(t, **options):
    q, r = linalg.qr(t, **options)
    return linalg.matmul(q, r), linalg.matmul(q.swapaxes(-1, -2).conj(), q)


# Each takes general, positive definite and tall matrices, right sides and check_finite. Results are unique.
IN_A_GRAPH = {
    "solve": lambda a, p, t, b, **o: linalg.solve(a, b, **o),
    "solve gen": lambda a, p, t, b, **o: linalg.solve(a, b.reshape(-1)[: b.shape[-2]], assume_a="gen", **o),
    "solve pos": lambda a, p, t, b, **o: linalg.solve(p, b, assume_a="pos", **o),
    "solve transposed": lambda a, p, t, b, **o: linalg.solve(a.real, b.real, transposed=True, **o),
    "solve lower": lambda a, p, t, b, **o: linalg.solve(p, b, assume_a="lower triangular", **o),
    "solve_triangular": lambda a, p, t, b, **o: tuple(
        linalg.solve_triangular(p, b, trans=trans, lower=trans == 1, **o) for trans in range(3)
    ),
    "inv": lambda a, p, t, b, **o: linalg.inv(a, **o),
    "inv pos": lambda a, p, t, b, **o: linalg.inv(p, assume_a="pos", lower=True, **o),
    "inv upper": lambda a, p, t, b, **o: linalg.inv(p, assume_a="upper triangular", **o),
    "det": lambda a, p, t, b, **o: (linalg.det(a / (2 * a.shape[-1]), **o), *linalg.slogdet(a)),
    "lu": lambda a, p, t, b, **o: (
        linalg.lu_factor(t, **o),
        linalg.lu_solve(linalg.lu_factor(a, **o), b, trans=2, **o),
    ),
    "cholesky": lambda a, p, t, b, **o: (
        linalg.cholesky(p, **o),
        linalg.cho_factor(p, lower=True, **o)[0],
        linalg.cho_solve((p, False), b, **o),
    ),
    "qr": lambda a, p, t, b, **o: (
        full_qr(t, **o),
        full_qr(t.swapaxes(-1, -2), **o),
        magnitudes(tuple(linalg.qr(t, mode=mode, **o) for mode in ("economic", "r"))),
        linalg.qr(t, mode="raw", **o),
    ),
    "eigvalsh": lambda a, p, t, b, **o: (
        linalg.eigvalsh(a, lower=False, **o),
        linalg.eigvalsh(a, p, type=2, **o),
        linalg.eigvalsh(a, subset_by_index=(0, 1), **o),
    ),
    "eigh": lambda a, p, t, b, **o: rebuilt(*linalg.eigh(a, **o)),
    "svd": lambda a, p, t, b, **o: (linalg.svdvals(t, **o), rebuilt(*linalg.svd(t, **o)[1:], by_rows=True)),
    "pinv": lambda a, p, t, b, **o: linalg.pinv(t, **o),
    "matmul": lambda a, p, t, b, **o: (linalg.matmul(t.swapaxes(-1, -2), a), linalg.matmul(a, b)),
}
CALLS = IN_A_GRAPH | {
    "lstsq": lambda a, p, t, b: (
        linalg.lstsq(t, b),
        linalg.lstsq(t.swapaxes(-1, -2), b[..., : t.shape[-1], :]),
    ),
    "pinv with its rank": lambda a, p, t, b: linalg.pinv(t, rtol=1e-3, return_rank=True),
}


def rebuilt(values, vectors, by_rows=False):
    if by_rows:
        vectors = vectors.swapaxes(-1, -2)
    return linalg.matmul(vectors * values[..., None, :], vectors.swapaxes(-1, -2).conj())


def problem(n, dtype, of_a=(5,), of_b=(5,), seed=0):
    rng = np.random.default_rng(seed)
    square, tall = (*of_a, n, n), (*of_a, n, n // 2 + 1)
    a, p = regular(rng, square, dtype), definite(rng, square, dtype)
    return (
        a,
        p,
        random(rng, tall, dtype) + 2 * n * np.eye(*tall[-2:], dtype=dtype),
        random(rng, (*of_b, n, 3), dtype),
    )


def one_by_one(call, *arrays):
    with mock.patch.object(_stacks, "_suits", return_value=False), tandem.options(backend="cpu"):
        return call(*arrays)


def pascal(n):
    return np.array([[math.comb(i, j) for j in range(n)] for i in range(n)], float)


def of_every_structure(n=30):
    """General, lower and upper triangular, diagonal, and definite and indefinite in mixed units."""
    rng = np.random.default_rng(1)
    units = 2.0 ** rng.permutation(np.arange(n))
    c = hermitian(definite(rng, (n, n), float), True)
    signs = np.where(np.arange(n) % 2, -1, 1)
    graded = [m * units * units[:, None] for m in (c, c - np.diag((1 - signs) * c.diagonal()))]
    a = np.stack([regular(rng, (n, n), float), pascal(n), pascal(n).T, np.diag(units), *graded])
    x = np.stack([np.ones(n)] * 4 + [1 / units] * 2)[..., None]
    return a, x, a @ x


class AnyKind:
    """Subclasses have `upload` and `download`."""

    def assert_results(self, found, expected, dtype):
        for ours, theirs in zip(leaves(found), leaves(expected), strict=True):
            ours = np.asarray(ours if isinstance(ours, int) else self.download(ours))
            self.assertEqual(ours.dtype, np.asarray(theirs).dtype)
            assert_close(ours, theirs, 4 * np.finfo(dtype).eps)

    def layouts(self, x):
        yield self.upload(x)
        yield self.upload(x.swapaxes(-1, -2).copy()).swapaxes(-1, -2)
        yield self.upload(x.swapaxes(0, -1).copy()).swapaxes(0, -1)

    def test_a_stack_gives_what_its_members_give_without_a_loop(self):
        shapes = [(3, (5,), (5,)), (20, (2, 1), (3,)), (37, (), (2, 2)), (8, (300,), ())]
        for turn, dtype in enumerate(LAPACK_TYPES * 2):
            n, of_a, of_b = shapes[(turn + turn // 4) % 4]
            host = problem(n, dtype, of_a, of_b)
            layouts = list(zip(*map(self.layouts, host), strict=True))
            for name, call in CALLS.items():
                expected = one_by_one(call, *host)
                for arrays in layouts:
                    with self.subTest(name, dtype=dtype, n=n), mock.patch.object(_stacks, "_loop") as loop:
                        self.assert_results(call(*arrays), expected, dtype)
                        loop.assert_not_called()
            for arrays in layouts:
                for x, before in zip(arrays, host, strict=True):
                    np.testing.assert_equal(self.download(x), before)

    def test_single_matrices_on_both_sides_of_the_limits(self):
        for n in (48, 260):
            host = problem(n, "float64", (), ())
            for name, call in CALLS.items():
                with self.subTest(name, n=n):
                    self.assert_results(call(*map(self.upload, host)), one_by_one(call, *host), "float64")

    def test_errors_name_the_first_matrix_that_fails(self):
        _, p, _, b = problem(6, "float64", (2, 3), ())
        p[1, 1, 4, :] = p[1, 1, :, 4] = p[1, 2] = 0
        spoiled = p.copy()
        spoiled[0, 2, 5, 0] = np.inf
        p, spoiled, b = map(self.upload, (p, spoiled, b))
        failing = [
            (lambda a: linalg.solve(a, b), "diagonal"),
            (lambda a: linalg.solve(a, b, assume_a="pos"), "diagonal 4"),
            (lambda a: linalg.solve(a, b, assume_a="sym"), "singular"),
            (lambda a: linalg.solve_triangular(a, b), "diagonal 4"),
            (linalg.inv, "diagonal"),
            (linalg.cholesky, "5-th leading minor"),
            (lambda a: linalg.eigh(a, a), "order 5 of B"),
        ]
        for call, words in failing:
            with self.assertRaisesRegex(linalg.LinAlgError, rf"(?s){words}.*matrix \[1, 1\] of the stack"):
                call(p)
        others = [
            linalg.det,
            linalg.lu_factor,
            linalg.qr,
            linalg.svd,
            lambda a: linalg.cho_solve((a, False), b),
        ]
        for call in others + [call for call, _ in failing]:
            with self.assertRaisesRegex(ValueError, r"infs or NaNs \(matrix \[0, 2\] of the stack"):
                call(spoiled)

    def test_just_the_ill_conditioned_members_warn(self):
        for dtype, n in (("float64", 9), ("float32", 9), ("complex64", 40)):
            rng, eps = np.random.default_rng(n), np.finfo(dtype).eps
            a = regular(rng, (40, n, n), dtype)
            for member, least in ((3, eps / 50), (17, 30 * n * eps), (31, eps / 50)):
                a[member, :, 2] *= least
            for call in (linalg.inv, lambda a, n=n, dtype=dtype: linalg.solve(a, np.ones(n, dtype))):
                with warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always")
                    call(self.upload(a))
                self.assertEqual([w.category for w in caught], [linalg.LinAlgWarning] * 2)
                for warning, member in zip(caught, (3, 31), strict=True):
                    self.assertRegex(str(warning.message), rf"rcond = .*matrix \[{member}\]")
                    self.assertEqual(warning.filename, __file__)
        with self.assertWarnsRegex(linalg.LinAlgWarning, r"number 2 is exactly zero.*matrix \[1\]"):
            linalg.lu_factor(self.upload(np.array([np.eye(2), np.ones((2, 2))])))

    def test_each_member_gets_the_method_for_its_structure(self):
        a, x, b = of_every_structure()
        with warnings.catch_warnings(action="ignore"):
            assert_close(self.download(linalg.solve(self.upload(a), self.upload(b))) / x, x / x)
            inverse = self.download(linalg.inv(self.upload(a)))
        np.testing.assert_equal(abs(inverse[1]), a[1])
        np.testing.assert_equal(inverse[4], inverse[4].T)

    def test_a_complex_symmetric_member_is_not_taken_for_hermitian(self):
        a = np.array([[[1e6, 1j], [1j, 1]], [[1e6, 1j], [-1j, 1]]])
        assert_close(self.download(linalg.solve(self.upload(a), self.upload(a))), [np.eye(2)] * 2, 1e-13)

    def test_a_singular_complex_symmetric_member_gives_an_error_or_numbers(self):
        units = np.outer([1, 100, 1000], [1, 100, 1000])
        for v in np.random.default_rng(0).integers(-8, 8, (150, 3, 2, 2)) @ [1, 1j]:
            a = self.upload(np.array([v @ np.diag([1, -1]) @ v.T * units] * 2))
            with contextlib.suppress(np.linalg.LinAlgError), warnings.catch_warnings(action="ignore"):
                self.assertTrue(np.isfinite(self.download(linalg.solve(a, a))).all())

    def test_determinants_at_the_ends_of_the_range(self):
        diagonals = [[1e300, 1e300, -1e-300], [1e-300, 1e-300, 1e300], [1e300] * 3, [1, 0, 1]]
        a = np.array([np.diag(d) for d in diagonals])
        np.testing.assert_allclose(
            self.download(linalg.det(self.upload(a))), [-1e300, 1e-300, np.inf, 0], 1e-15
        )
        for ours, theirs in zip(linalg.slogdet(self.upload(a * 1j)), np.linalg.slogdet(a * 1j), strict=True):
            np.testing.assert_allclose(self.download(ours), theirs, 1e-15)

    def test_a_rank_deficient_member_gets_its_shortest_solution(self):
        a, _, _, b = problem(6, "float64")
        a[2, :, 3] = a[2, :, 0]
        x, _, ranks, _ = linalg.lstsq(self.upload(a), self.upload(b), cond=1e-10)
        self.assertEqual(self.download(ranks).tolist(), [6, 6, 5, 6, 6])
        assert_close(self.download(x), scipy.linalg.lstsq(a, b, cond=1e-10)[0])

    def test_a_long_stack(self):
        a, _, _, b = problem(3, "float32", (65537,), (65537,))
        assert_close(a @ self.download(linalg.solve(self.upload(a), self.upload(b))), b)

    def test_a_stack_waits_once(self):
        arrays = [self.upload(x) for x in problem(12, "float64")]
        for name in ("solve", "solve pos", "inv", "eigh", "pinv"):
            with (
                mock.patch.object(linalg._batch, "Selection") as look,
                mock.patch.object(_core, "judge_members", wraps=_core.judge_members) as judge,
            ):
                CALLS[name](*arrays)
            self.assertEqual((look.call_count, judge.call_count), (0, 1), name)


class InAGraph:
    """Subclasses also have `captured`, which gives a function that replays a task."""

    def replayed(self, call, first, second):
        """What a call that was captured with the first arrays gives for the second."""
        arrays, results = [self.upload(x) for x in first], []
        call(*arrays)

        def task():
            results[:] = [call(*arrays)]

        replay = self.captured(task)
        for x, values in zip(arrays, second, strict=True):
            x[...] = self.upload(values)
        replay()
        replay()
        return results[0]

    def test_a_replay_solves_the_new_problem(self):
        cases = [(9, "float32", (5,)), (33, "complex128", (2, 2)), (100, "float64", ())]
        for n, dtype, stack in cases:
            first, second = (problem(n, dtype, stack, stack, seed) for seed in (1, 2))
            for name, call in IN_A_GRAPH.items():
                with self.subTest(name, n=n):
                    found = self.replayed(lambda *x, call=call: call(*x, check_finite=False), first, second)
                    self.assert_results(found, one_by_one(call, *second), dtype)

    def test_solvers_of_any_order_are_captured(self):
        first, second = (problem(300, "float64", (), (), seed) for seed in (1, 2))
        for name in ("solve", "solve pos", "lu", "cholesky", "matmul"):
            call = IN_A_GRAPH[name]
            with self.subTest(name):
                found = self.replayed(lambda *x, call=call: call(*x, check_finite=False), first, second)
                self.assert_results(found, one_by_one(call, *second), "float64")

    def test_a_failed_member_is_nan_and_leaves_the_others_alone(self):
        _, p, _, b = problem(7, "float64")
        bad = p.copy()
        bad[1], bad[3] = 0, np.nan
        calls = [
            lambda p, b: linalg.solve(p, b, check_finite=False),
            lambda p, b: linalg.solve(p, b, assume_a="pos", check_finite=False),
            lambda p, b: linalg.solve_triangular(p, b, check_finite=False),
            lambda p, b: linalg.inv(p, check_finite=False),
            lambda p, b: linalg.cholesky(p, check_finite=False),
            lambda p, b: linalg.eigh(p, p, check_finite=False),
        ]
        for call in calls:
            for found, good in zip(
                *(leaves(self.replayed(call, (p, b), (x, b))) for x in (bad, p)), strict=True
            ):
                found, good = self.download(found), self.download(good)
                self.assertTrue(np.isnan(found[1]).all() and np.isnan(found[3]).any())
                np.testing.assert_equal(found[::2], good[::2])

    def test_a_replay_finds_each_members_structure(self):
        a, x, b = of_every_structure()
        ordinary = np.broadcast_to(a[0], a.shape).copy()
        found = self.replayed(lambda a, b: linalg.solve(a, b, check_finite=False), (ordinary, b), (a, b))
        assert_close(self.download(found) / x, x / x)

    def test_what_a_graph_cannot_take_is_refused(self):
        a, _, t, b = map(self.upload, problem(5, "float64"))
        calls = [
            lambda: linalg.solve(a, b),
            lambda: linalg.solve(a, [1.0] * 5, check_finite=False),
            lambda: linalg.solve(a, b, assume_a="sym", check_finite=False),
            lambda: linalg.lstsq(t, b, check_finite=False),
            lambda: linalg.eig(a, check_finite=False),
        ]

        def task():
            for call in calls:
                with self.assertRaisesRegex(tandem.Error, "during the capture"):
                    call()
            linalg.matmul(a, b)

        linalg.matmul(a, b)
        self.captured(task)()


class NumPyOnTheCpuTest(AnyKind, unittest.TestCase):
    backend = "cpu"
    upload = download = staticmethod(np.array)

    def setUp(self):
        self.enterContext(tandem.options(backend=self.backend, min_size=0))

    def test_a_graded_member_gets_scipys_eigensolver(self):
        g = np.random.default_rng(0).standard_normal((3, 400, 100))
        a = adjoint(g) @ g / 400
        a[1, 0, :] *= 1e8
        a[1, :, 0] *= 1e8
        np.testing.assert_allclose(linalg.eigh(a)[0][1], linalg.eigh(a[1])[0], 1e-12)

    def test_copies_of_a_broadcast_matrix_are_bounded(self):
        a, _, _, b = problem(4, "float64", (2, 1), (3,))
        with (
            mock.patch.object(linalg._batch, "MOST_REPEATED_BYTES", a.nbytes),
            mock.patch.object(_core, "gesv_batched") as gesv,
        ):
            assert_close(a @ linalg.solve(a, b), np.broadcast_to(b, (2, *b.shape)))
        gesv.assert_not_called()

    def test_a_few_large_matrices_go_one_by_one(self):
        self.assertTrue(_limits.suits_stack(8, 512, 512))
        self.assertFalse(_limits.suits_stack(2, 512, 512) or _limits.suits_stack(1000, 4096, 4096))


class NumPyOnSimTest(NumPyOnTheCpuTest):
    backend = "sim"


class BenchmarkTest(unittest.TestCase):
    def test_its_rows_compare_like_with_like(self):
        script = Path(__file__).parents[2] / "benchmarks/stacks_speed.py"
        report = Path(self.enterContext(tempfile.TemporaryDirectory())) / "rows.json"
        flags = "--quick --parts numpy -n 5 --megabytes 0.002 --peer-limit 0.001 --json"
        subprocess.run([sys.executable, script, *flags.split(), report], check=True, capture_output=True)
        rows = json.loads(report.read_text())
        self.assertLessEqual({"solve", "eigh", "matmul"}, {row["function"] for row in rows})
        self.assertLess(max(row["difference"] for row in rows), 1e-10)


class LikeGpuArrays:
    """Host memory that takes the ways of a GPU's. A capture forbids what a real one would not survive."""

    def setUp(self):
        self.is_capturing = False
        kind = _arrays.kind_of(self.upload(np.ones(1)))

        def scope(capturable=False):
            if self.is_capturing and not capturable:
                _arrays.refuse_capture()
            return contextlib.nullcontext(self.is_capturing)

        self.enterContext(mock.patch.multiple(kind, on_cpu=False, scope=scope))
        self.enterContext(mock.patch.object(_core, "is_on_card", return_value=True))
        self.enterContext(tandem.options(backend="cpu"))

    def captured(self, task):
        from torch.utils._python_dispatch import TorchDispatchMode

        case = self

        class WithoutWaits(TorchDispatchMode):
            def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
                case.assertNotRegex(str(operation), "local_scalar|nonzero|lift_fresh|masked_select")
                return operation(*args, **kwargs or {})

        def replay():
            with mock.patch.object(self, "is_capturing", True), WithoutWaits():
                task()

        return replay


class TorchTensors:
    upload, download = gpu_arrays_test.Tensors.upload, gpu_arrays_test.Tensors.download

    @classmethod
    def setUpClass(cls):
        cls.torch = gpu_arrays_test.library(
            "torch", lambda torch: cls.device == "cpu" or torch.cuda.is_available()
        )


class PyTorchOnTheCpuTest(TorchTensors, AnyKind, unittest.TestCase):
    device = "cpu"


class PyTorchLikeGpuArraysTest(LikeGpuArrays, TorchTensors, AnyKind, InAGraph, unittest.TestCase):
    device = "cpu"


class PyTorchTest(TorchTensors, AnyKind, InAGraph, unittest.TestCase):
    device = "cuda"
    captured = gpu_arrays_test.PyTorchTest.captured


class CuPyTest(AnyKind, unittest.TestCase):
    upload, download = gpu_arrays_test.CuPyTest.upload, gpu_arrays_test.CuPyTest.download

    @classmethod
    def setUpClass(cls):
        cls.cupy = gpu_arrays_test.library("cupy", lambda cupy: cupy.cuda.is_available())
