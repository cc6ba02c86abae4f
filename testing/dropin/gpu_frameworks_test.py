"""NumPy under `tandem run`, beside PyTorch, CuPy and JAX on a GPU. A framework that is absent is skipped."""

import functools
import importlib.util
import sys
import unittest

from harness import SCRIPTS, TANDEM, Case, places, run

SCRIPT = SCRIPTS / "beside_framework.py"
SETTINGS = {"TANDEM_LOG": 1, "TANDEM_MIN_SIZE": 500, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}


@functools.cache
def has_gpu() -> bool:
    return "backend: cuda" in run(TANDEM, "info").stdout


class BesideFramework(Case):
    def check(self, framework: str, scene: str, expected: list[str]) -> None:
        """`expected` has the place of each solve."""
        if not has_gpu() or importlib.util.find_spec(framework) is None:
            self.skipTest(f"needs a GPU and {framework}")
        result = run(TANDEM, "run", sys.executable, SCRIPT, framework, scene, **SETTINGS)
        if result.returncode != 0 and run(sys.executable, SCRIPT, framework, "start").returncode != 0:
            self.skipTest(f"{framework} cannot use the GPU even without Tandem")
        self.assert_succeeded(result)
        self.assertEqual([place for routine, place in places(result) if routine == "dgesv"], expected)

    def test_a_forked_worker_can_use_the_gpu(self) -> None:
        for framework in ("torch", "cupy", "jax"):
            with self.subTest(framework):
                self.check(framework, "fork", ["cpu", "cuda"])

    def test_solves_leave_a_capture_whole(self) -> None:
        for framework in ("torch", "cupy"):
            with self.subTest(framework):
                self.check(framework, "capture", ["cuda"] * 6)

    def test_a_solve_keeps_nothing_of_a_nearly_full_card(self) -> None:
        self.check("torch", "full_card", ["cuda"] * 2)


if __name__ == "__main__":
    unittest.main()
