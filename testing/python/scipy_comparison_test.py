"""Property tests: for seeded shapes, stacks, layouts and types, tandem.linalg answers as SciPy does.

Unique results must agree. Vectors are not, and must have SciPy's shape and type and solve the problem.
"""

import inspect
import os
import re
import zlib

import numpy as np
import pytest
import scipy.linalg
import tandem
from problems import (
    LAPACK_TYPES,
    LAYOUTS,
    OTHER_TYPES,
    adjoint,
    assert_close,
    assert_orthonormal,
    assert_same_eigenvalues,
    definite,
    epsilon,
    hermitian,
    random,
    regular,
)
from tandem import linalg

pytestmark = pytest.mark.filterwarnings("error")

SEEDS = int(os.environ.get("SEEDS", "20"))


def leaves(result):
    if isinstance(result, tuple | list):
        return [leaf for part in result for leaf in leaves(part)]
    return [result]


class Case:
    """One draw. Its seed takes it through every layout of the first argument in turn."""

    def __init__(self, name, seed):
        self.rng = np.random.default_rng([zlib.crc32(name.encode()), seed])
        self.layout = list(LAYOUTS)[seed % len(LAYOUTS)]
        self.dtype = self.pick(*LAPACK_TYPES * 3, *OTHER_TYPES)
        self.batch = self.pick((), (), (), (), (2,), (2, 1))
        self.m, self.n = (self.pick(1, 2, 3, 7, 8, 9, 17, 26) for _ in range(2))

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def flag(self):
        return self.pick(False, True)

    def square(self, make=regular):
        return make(self.rng, (*self.batch, self.n, self.n), self.dtype)

    def rectangle(self, make=regular):
        return make(self.rng, (*self.batch, self.m, self.n), self.dtype)

    def right_side(self, rows):
        shape = self.pick((rows,), (rows, 1), (rows, 5), (*self.batch, rows, 2))
        return random(self.rng, shape, self.pick(self.dtype, self.dtype, *LAPACK_TYPES))

    def run(self, name, *arguments, reference=scipy.linalg, **options):
        """Both results, after checking their shapes and types, and that the arguments are unchanged."""
        function = getattr(linalg, name)
        expected = getattr(reference, name)(*arguments, **options)
        layouts = iter([self.layout, self.pick(*LAYOUTS), self.pick(*LAYOUTS)])

        def arranged(x):
            if isinstance(x, tuple):
                return tuple(map(arranged, x))
            return LAYOUTS[next(layouts)](x) if isinstance(x, np.ndarray) else x

        given = arranged(arguments)
        parameters = inspect.signature(function).parameters
        overwrite = {key: self.pick(False, False, True) for key in parameters if key.startswith("overwrite_")}
        found = function(*given, **options, **overwrite)
        for key, before, after in zip(parameters, arguments, given, strict=False):
            if not overwrite.get(f"overwrite_{key}"):
                np.testing.assert_equal(after, before)
        for ours, theirs in zip(leaves(found), leaves(expected), strict=True):
            assert np.shape(ours) == np.shape(theirs)
            assert np.asarray(ours).dtype == np.asarray(theirs).dtype
        return found, expected

    def compare(self, name, *arguments, **options):
        found, expected = self.run(name, *arguments, **options)
        for ours, theirs in zip(leaves(found), leaves(expected), strict=True):
            if np.asarray(ours).dtype.kind in "fc":
                assert_close(ours, theirs)
            else:
                np.testing.assert_equal(ours, theirs)
        return found


@pytest.fixture(params=range(SEEDS))
def case(request, place):
    return Case(request.node.originalname, request.param)


@pytest.mark.parametrize(
    "name", [name for name in linalg.__all__ if name.islower() and hasattr(scipy.linalg, name)]
)
def test_the_signature_is_scipys(name):
    ours, theirs = (
        [(p.name, p.kind, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()]
        for module in (linalg, scipy.linalg)
    )
    assert ours == theirs


def test_solve(case):
    a, b = case.square(), case.right_side(case.n)
    transposed = case.flag() and np.result_type(a, b).kind != "c"
    case.compare("solve", a, b, assume_a=case.pick(None, "gen", "general"), transposed=transposed)


def test_solve_with_a_structure(case):
    structure = case.pick("pos", "positive definite", "upper triangular", "lower triangular")
    a, b = case.square(definite), case.right_side(case.n)
    transposed = case.flag() and np.result_type(a, b).kind != "c"
    case.compare("solve", a, b, assume_a=structure, lower=case.flag(), transposed=transposed)


def test_solve_triangular(case):
    unit = case.flag() and case.n < 4  # larger ones are ill-conditioned
    a, b = case.square(definite), case.right_side(case.n)
    trans = case.pick(0, 1, 2, "N", "T", "C")
    case.compare("solve_triangular", a, b, trans=trans, lower=case.flag(), unit_diagonal=unit)


def test_inv(case):
    structure = case.pick(None, "gen", "pos", "pos", "upper triangular", "lower triangular")
    a = case.square(regular if structure in (None, "gen") else definite)
    found, expected = case.run("inv", a, assume_a=structure, lower=case.flag())
    if structure and "triangular" in structure:
        expected = np.tril(expected) if "lower" in structure else np.triu(expected)
    assert_close(found, expected)


def test_det(case):
    a = case.square()
    found, expected = case.run("det", a)
    assert_close(found, expected, case.n * epsilon(scipy.linalg.inv(a)))


def test_slogdet(case):
    if case.dtype == "float16":  # which NumPy refuses
        case.dtype = "float32"
    found, expected = case.run("slogdet", case.square(), reference=np.linalg)
    assert_close(found.sign, expected.sign, case.n * epsilon(found.sign))
    assert_close(found.logabsdet, expected.logabsdet)


def test_lu_factor(case):
    if case.m > case.n:
        case.m, case.n = case.n, case.m
    case.compare("lu_factor", case.rectangle())


def test_lu_solve(case):
    factors = tuple(scipy.linalg.lu_factor(case.square()))
    case.compare("lu_solve", factors, case.right_side(case.n), trans=case.pick(0, 1, 2))


def test_cholesky(case):
    case.compare("cholesky", case.square(definite), lower=case.flag())


def test_cho_factor_and_cho_solve(case):
    case.batch = ()
    factor = case.compare("cho_factor", case.square(definite), lower=case.flag())
    case.compare("cho_solve", factor, case.right_side(case.n))


def test_qr(case):
    mode = case.pick("full", "economic", "r", "raw")
    if mode == "raw":  # whose nested result SciPy cannot stack
        case.batch = ()
    a = case.rectangle()
    found, expected = case.run("qr", a, mode=mode)
    assert isinstance(found, np.ndarray) == isinstance(expected, np.ndarray)
    r = leaves(found)[-1]
    assert not np.tril(r, -1).any()
    assert_close(np.abs(r), np.abs(leaves(expected)[-1]))
    if mode == "raw":
        (reflectors, tau), k = found[0], min(case.m, case.n)
        form = scipy.linalg.get_lapack_funcs("orgqr", (r,))
        assert_close(form(reflectors[:, :k], tau)[0] @ r, a)
    elif mode != "r":
        assert_orthonormal(found[0])
        assert_close(found[0] @ r, a)


def test_lstsq(case):
    case.compare("lstsq", case.rectangle(), case.right_side(case.m))


def test_lstsq_and_pinv_of_deficient_rank(case):
    m, n, dtype = case.m + 2, case.n + 2, case.pick(*LAPACK_TYPES)
    a = regular(case.rng, (m, 2), dtype) @ regular(case.rng, (2, n), dtype)
    assert case.compare("lstsq", a, random(case.rng, (m, 2), dtype), cond=1e-4)[2] == 2
    assert case.compare("pinv", a, rtol=1e-4, return_rank=True)[1] == 2
    assert case.compare("pinv", a, atol=1e9, return_rank=True)[1] == 0


def test_pinv(case):
    case.compare("pinv", case.rectangle(), return_rank=case.flag())


def test_svd(case):
    a, driver = case.rectangle(random), case.pick("gesdd", "gesvd")
    (u, s, vh), expected = case.run("svd", a, full_matrices=case.flag(), lapack_driver=driver)
    k = s.shape[-1]
    assert_close(s, expected[1])
    assert_orthonormal(u)
    assert_orthonormal(adjoint(vh))
    assert_close(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a)
    case.compare("svdvals", a)


def subset_and_driver(case, generalized, spectrum):
    """An interval ends between two eigenvalues, so that rounding cannot change their number."""
    first, last = sorted(case.rng.integers(case.n, size=2).tolist())
    subsets = [{}, {"subset_by_index": (first, last)}]
    if not case.batch and first > 0 and spectrum[first] - spectrum[first - 1] > 1e-3 * abs(spectrum).max():
        subsets.append({"subset_by_value": (spectrum[first - 1 : first + 1].mean(), np.inf)})
    subset = case.pick(*subsets)
    drivers = ["gvx"] if generalized else ["evr", "evx"]
    if not subset:
        drivers += ["gv", "gvd"] if generalized else ["ev", "evd"]
    return {**subset, "driver": case.pick(None, *drivers)}


def test_eigh(case):
    a, lower = case.square(definite), case.flag()
    options = {"lower": lower, **subset_and_driver(case, False, scipy.linalg.eigvalsh(a, lower=lower))}
    (w, v), expected = case.run("eigh", a, **options)
    assert_close(w, expected[0], case.n * epsilon(w))
    assert_orthonormal(v)
    assert_close(v * w[..., None, :], hermitian(a, lower) @ v)
    assert_close(case.run("eigvalsh", a, **options)[0], w, case.n * epsilon(w))


def test_generalized_eigh(case):
    a, b, options = (
        case.square(definite),
        case.square(definite),
        {"lower": case.flag(), "type": case.pick(1, 2, 3)},
    )
    options |= subset_and_driver(case, True, scipy.linalg.eigvalsh(a, b, **options))
    (w, v), expected = case.run("eigh", a, b, **options)
    assert_close(w, expected[0], case.n * epsilon(w))
    assert_close(case.run("eigvalsh", a, b, **options)[0], w, case.n * epsilon(w))
    a, b = (hermitian(x.astype(complex), options["lower"]) for x in (a, b))
    operator = {1: np.linalg.solve(b, a), 2: a @ b, 3: b @ a}[options["type"]]
    assert_close(v * w[..., None, :], operator @ v)
    metric = np.linalg.inv(b) if options["type"] == 3 else b
    gram = adjoint(v) @ metric @ v
    assert_close(gram, np.broadcast_to(np.eye(w.shape[-1]), gram.shape), case.n * epsilon(w))


def test_eig(case):
    if np.dtype(case.dtype).kind == "i":  # small integer matrices are often defective
        case.n = 26
    a, left, right = case.square(random), case.flag(), case.flag()
    found, expected = map(leaves, case.run("eig", a, left=left, right=right))
    w = found[0]
    assert_same_eigenvalues(w, expected[0])
    sides = [(adjoint(a), w.conj())] * left + [(a, w)] * right
    for (operator, values), v in zip(sides, found[1:], strict=True):
        assert_close(v * values[..., None, :], operator @ v)
        assert_close(np.linalg.norm(v, axis=-2), np.ones(w.shape))
    pairs, _ = case.run("eigvals", a, homogeneous_eigvals=True)
    assert_same_eigenvalues(pairs[..., 0, :] / pairs[..., 1, :], expected[0])


def test_hessenberg(case):
    case.n += 2  # SciPy returns smaller matrices unconverted
    a = case.square(random)
    (h, q), _ = case.run("hessenberg", a, calc_q=True)
    assert not np.tril(h, -2).any()
    assert_orthonormal(q)
    assert_close(q @ h @ adjoint(q), a)
    np.testing.assert_equal(case.run("hessenberg", a)[0], h)


@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0)])
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_empty_matrices(place, shape, dtype):
    case, a = Case("empty", 0), np.zeros(shape, dtype)
    for mode in ("full", "economic", "r", "raw"):
        case.compare("qr", a, mode=mode)
    for full in (False, True):
        case.compare("svd", a, full_matrices=full)
    for name in ("svdvals", "pinv", "lu_factor"):
        case.compare(name, a)
    b = np.ones((shape[0], 2), dtype)
    for ours, theirs in zip(linalg.lstsq(a, b), scipy.linalg.lstsq(a, b), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-6)
    if shape == (0, 0):
        for name in (
            "inv",
            "det",
            "cholesky",
            "cho_factor",
            "eigh",
            "eigvalsh",
            "eig",
            "eigvals",
            "hessenberg",
        ):
            case.compare(name, a)
        case.compare("slogdet", a, reference=np.linalg)
        case.compare("solve", a, b)
        case.compare("solve_triangular", a, b)
        case.compare("cho_solve", (a, True), b)


def test_empty_stacks_and_right_sides(place):
    case = Case("empty", 0)
    case.compare("solve", np.ones((0, 3, 3)), np.ones(3))
    case.compare("solve", np.eye(3), np.ones((3, 0)))
    case.compare("inv", np.ones((2, 0, 3, 3), "f"))
    case.compare("det", np.ones((0, 3, 3)))


def test_lists_and_numbers(place):
    assert_close(linalg.solve([[2, 1], [1, 3]], [3, 4]), [1, 1])
    assert_close(linalg.solve(2, [2, 4, 6]), [1, 2, 3])
    assert_close(linalg.cholesky(4), [[2]])
    assert linalg.det(np.eye(2, dtype=bool)) == 1
    assert_close(linalg.inv(np.eye(2, dtype=np.longdouble) * 2), np.eye(2) / 2)


ON_THE_HOST = [
    *(("solve", 2, {"assume_a": a}) for a in ("sym", "her", "diagonal", "tridiagonal", "banded")),
    *(("inv", 1, {"assume_a": a}) for a in ("sym", "her")),
    *(("lstsq", 2, {"lapack_driver": driver}) for driver in ("gelsy", "gelss")),
    ("qr", 1, {"pivoting": True}),
    ("eig", 2, {}),
    ("eigvals", 2, {}),
]


def overwriting(function):
    return {key: True for key in inspect.signature(function).parameters if key.startswith("overwrite_")}


@pytest.mark.parametrize(("name", "arrays", "options"), ON_THE_HOST)
def test_options_on_the_host_lapack_take_any_layout(name, arrays, options):
    rng, function = np.random.default_rng(1), getattr(linalg, name)
    arguments = [definite(rng, (5, 5), float) for _ in range(arrays)]
    expected = leaves(getattr(scipy.linalg, name)(*arguments, **options))[0]
    for layout, arrange in LAYOUTS.items():
        given = [arrange(x) for x in arguments]
        assert_close(leaves(function(*given, **options, **overwriting(function)))[0], expected)
        if layout == "read-only":
            np.testing.assert_equal(given, arguments)


@pytest.mark.parametrize(("name", "options"), [(name, o) for name, arrays, o in ON_THE_HOST if arrays == 2])
def test_options_on_the_host_lapack_spare_what_a_stack_shares(name, options):
    rng, function = np.random.default_rng(1), getattr(linalg, name)
    for shapes in [((5, 5), (3, 5, 5)), ((3, 5, 5), (5, 5))]:
        arguments = [definite(rng, shape, float).copy("F") for shape in shapes]
        expected = leaves(function(*arguments, **options))[0]
        assert_close(leaves(function(*arguments, **options, **overwriting(function)))[0], expected)


@pytest.mark.parametrize(("name", "arrays", "options"), ON_THE_HOST)
def test_options_on_the_host_lapack_are_logged(capfd, name, arrays, options):
    rng = np.random.default_rng(1)
    arguments = [definite(rng, (5, 5), float) for _ in range(arrays)]
    Case(name, 0).compare(name, *arguments, **options)
    assert capfd.readouterr().err == ""
    with tandem.options(log=True):
        getattr(linalg, name)(*arguments, **options)
    assert re.fullmatch(
        r'tandem: \w+ m=5 n=5 on=cpu time=\S+ms reason="Tandem has no .+"\n', capfd.readouterr().err
    )


SQUARE, WIDE, SINGULAR = np.eye(3), np.ones((2, 3)), np.diag([1.0, 0, 1])
SQUARE_ONLY = ["inv", "det", "cholesky", "cho_factor", "eigh", "eigvalsh", "eig", "eigvals", "hessenberg"]
ANY_SHAPE = ["lu_factor", "qr", "svd", "svdvals", "pinv"]
WITH_B = ["solve", "solve_triangular", "lstsq", "eigh"]
SPOILED = [np.array([[1, 0, 0], [0, 1, 0], [bad, 0, 1]]) for bad in (np.nan, -np.inf, complex(0, np.inf))]
MISUSES = [
    *((name, (WIDE,), {}) for name in SQUARE_ONLY),
    *((name, (np.ones(3),), {}) for name in SQUARE_ONLY + ANY_SHAPE[1:]),
    *((name, (a,), {}) for name in SQUARE_ONLY + ANY_SHAPE for a in (*SPOILED, SPOILED[0].T)),
    *(
        (name, pair, {})
        for name in WITH_B
        for pair in [(SPOILED[0], SQUARE), (SQUARE, SPOILED[1]), (SQUARE, WIDE)]
    ),
    *((name, (SINGULAR, SQUARE), {}) for name in ("solve", "solve_triangular")),
    *((name, (SINGULAR,), {}) for name in ("inv", "cholesky", "cho_factor")),
    *(("solve", (SINGULAR, SQUARE), {"assume_a": a}) for a in ("pos", "upper triangular", "sym", "unknown")),
    *(("eigh", (SQUARE,), {"driver": driver}) for driver in ("gvd", "unknown")),
    ("solve", (WIDE, np.ones(2)), {}),
    ("solve", ([[0]], [1]), {}),
    ("solve", (SQUARE * 1j, SQUARE), {"transposed": True}),
    ("solve", (np.ones((2, 3, 3)), np.ones((4, 3, 1))), {}),
    ("solve", (SQUARE.astype(object), SQUARE), {}),
    ("det", (SQUARE.astype(str),), {}),
    ("inv", (np.ma.masked_array(SQUARE),), {}),
    ("lu_solve", ((SQUARE, np.arange(3)), WIDE), {}),
    ("lu_solve", ((SQUARE, np.arange(3)), SPOILED[0]), {}),
    ("cho_solve", ((SQUARE, True), WIDE), {}),
    ("cho_solve", ((SPOILED[0], False), SQUARE), {}),
    ("qr", (SQUARE,), {"mode": "unknown"}),
    ("svd", (SQUARE,), {"lapack_driver": "unknown"}),
    ("svd", (SQUARE,), {"lapack_driver": 1}),
    ("lstsq", (SQUARE, SQUARE), {"lapack_driver": "unknown"}),
    ("pinv", (SQUARE,), {"atol": -1}),
    ("eigh", (SQUARE, SINGULAR), {}),
    ("eigh", (SQUARE, SQUARE), {"type": 4}),
    ("eigh", (SQUARE, SQUARE), {"driver": "evr"}),
    ("eigh", (SQUARE,), {"subset_by_index": (1, 3)}),
    ("eigh", (SQUARE,), {"subset_by_value": (2, 1)}),
    ("eigh", (SQUARE,), {"subset_by_index": (0, 1), "subset_by_value": (0, 1)}),
    ("eigh", (SQUARE,), {"subset_by_index": (0, 1), "driver": "evd"}),
]


@pytest.mark.parametrize(("name", "arguments", "options"), MISUSES)
def test_the_exception_is_scipys(place, name, arguments, options):
    errors = (ValueError, TypeError, NotImplementedError)
    with pytest.raises(errors) as theirs:
        getattr(scipy.linalg, name)(*arguments, **options)
    with pytest.raises(errors) as ours:
        getattr(linalg, name)(*arguments, **options)
    assert ours.type is theirs.type


@pytest.mark.parametrize("structure", [None, "pos", "upper triangular"])
def test_ill_conditioning_warns_at_the_callers_line(place, structure):
    for call in (
        lambda a: linalg.solve(a, np.ones(3), assume_a=structure),
        lambda a: linalg.inv(a, assume_a=structure),
    ):
        call(np.diag([1, 1e-15, 1]))
        with pytest.warns(scipy.linalg.LinAlgWarning, match="ill-conditioned") as caught:
            call(np.diag([1, 1e-17, 1]))
        assert [warning.filename for warning in caught] == [__file__]


def test_singular_matrices_have_factors_and_determinants(place):
    with pytest.warns(scipy.linalg.LinAlgWarning, match="number 2"):
        linalg.lu_factor(SINGULAR)
    assert linalg.det(SINGULAR) == 0
    assert linalg.slogdet(SINGULAR * 1j) == (0, -np.inf)
