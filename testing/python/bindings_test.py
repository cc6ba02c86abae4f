"""The generated functions of tandem._core, for the kinds of argument that tandem.linalg does not use."""

import ast
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from tandem import _core

ABSENT = _core.Operand()


def random(rows, cols, dtype):
    parts = np.random.default_rng(rows).standard_normal((2, rows, cols))
    return np.asfortranarray(parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0], dtype)


def test_the_stub_has_the_modules_functions():
    stub = ast.parse(Path(_core.__file__).with_name("_core.pyi").read_text(encoding="utf-8"))
    declared = {node.name for node in stub.body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    assert declared == {name for name in dir(_core) if not name.startswith("_")}


def test_factors_are_scalars_or_real_numbers():
    a, b = random(3, 2, complex), random(3, 2, complex)[::-1].copy("F")
    c = np.eye(3, dtype=complex, order="F")
    assert _core.her2k("U", "N", 2j, a, b, 3, c) == 0
    product = 2j * a @ b.conj().T
    assert_allclose(c, np.triu(product + product.conj().T + 3 * np.eye(3)), atol=1e-14)


def test_what_a_routine_cannot_take_is_refused():
    a, c = random(2, 2, float), random(2, 2, float)
    with pytest.raises(ValueError, match="factor is complex"):
        _core.syrk("U", "N", 1j, a, 0, c)
    with pytest.raises(ValueError, match="dtype"):
        _core.herk("U", "N", 1, a, 0, c)


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
def test_single_results_follow_info(dtype):
    a = np.array([[1, 2, 3], [0, 4, 5], [0, 6, 5]], dtype, order="F")
    w, wi, scale = np.zeros(3, dtype), np.zeros(3, dtype), np.zeros(3, a.real.dtype)
    results = _core.geevx("P", "N", "N", "N", a, w, wi, ABSENT, ABSENT, scale, ABSENT, ABSENT)
    assert results == (0, 1, 3, 13)  # info, the active range, and the 1-norm
    assert_allclose(np.sort(w.real), [-1, 1, 10], rtol=1e-5)


def test_gees_does_not_sort():
    a = random(4, 4, float)
    t, z = a.copy("F"), np.zeros_like(a)
    assert _core.gees("V", t, np.zeros(4), np.zeros(4), z) == (0, 0)
    assert_allclose(z @ t @ z.T, a, atol=1e-14)


def test_an_explicit_size_is_an_argument():
    a = random(4, 3, float)
    q, (d, e, tauq, taup) = a.copy("F"), np.zeros((4, 3))
    assert _core.gebrd(q, d, e, tauq, taup) == 0
    assert _core.ungbr("Q", 3, q, tauq) == 0
    assert_allclose(q @ q.T @ a, a, atol=1e-14)
