"""An ordinary NumPy script. Each step names itself on stderr, and checks its result with products."""

import sys

import numpy as np

n = 40
rng = np.random.default_rng(1)
a, tall, b = rng.standard_normal((n, n)), rng.standard_normal((n, 15)), rng.standard_normal((n, 2))
identity = np.eye(n)
s = a.T @ a / n + identity


def step(name):
    print("step:", name, file=sys.stderr, flush=True)


def check(x, y):
    np.testing.assert_allclose(x, y, rtol=0, atol=1e-10, equal_nan=False)


def main():
    step("product")
    for x in (a, np.asfortranarray(a), a[3:, ::-1].copy()[:20]):
        check(x @ tall, np.einsum("ij,jk", x, tall))

    step("gram")
    check(tall.T @ tall, np.einsum("ij,ik", tall, tall))

    step("solve")
    check(a @ np.linalg.solve(a, b), b)

    step("inv")
    check(a @ np.linalg.inv(a), identity)

    step("cholesky")
    lower = np.linalg.cholesky(s)
    check(lower @ lower.T, s)

    step("slogdet")
    check(np.linalg.slogdet(s)[1], 2 * np.log(lower.diagonal()).sum())

    step("qr")
    q, r = np.linalg.qr(a)
    check(q @ r, a)
    check(q.T @ q, identity)

    step("lstsq")
    x = np.linalg.lstsq(tall, b, rcond=None)[0]
    check(tall.T @ (tall @ x - b), 0)

    step("eigh")
    w, v = np.linalg.eigh(s)
    check(v * w @ v.T, s)
    check(v.T @ v, identity)

    step("svd")
    u, values, vt = np.linalg.svd(a)
    check(u * values @ vt, a)
    check(u.T @ u, identity)
    check(vt @ vt.T, identity)

    step("eig")
    w, v = np.linalg.eig(a)
    check(a @ v, v * w)
    check(np.linalg.norm(v, axis=0), 1)


if __name__ == "__main__":
    main()
