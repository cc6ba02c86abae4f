"""An ordinary SciPy script, on the matrices of numpy_script.py."""

import numpy as np
from numpy_script import a, b, check, identity, s, step, tall
from scipy import linalg

step("product")
check(linalg.blas.dgemm(2, a, tall), 2 * np.einsum("ij,jk", a, tall))
check(np.einsum("ij,jk", np.triu(s), linalg.blas.dtrsm(1, s, b)), b)

step("solve")
check(a @ linalg.solve(a, b), b)

step("solve, symmetric")
check(s @ linalg.solve(s, b, assume_a="sym"), b)

step("inv")
check(a @ linalg.inv(a), identity)

step("lu_solve")
check(a @ linalg.lu_solve(linalg.lu_factor(a), b), b)

step("cho_solve")
check(s @ linalg.cho_solve(linalg.cho_factor(s), b), b)

step("qr")
q, r = linalg.qr(a)
check(q @ r, a)
check(q.T @ q, identity)

step("qr, pivoted")
q, r, order = linalg.qr(a, pivoting=True)
check(q @ r, a[:, order])

step("lstsq")
check(tall.T @ (tall @ linalg.lstsq(tall, b)[0] - b), 0)

step("eigh")
w, v = linalg.eigh(s)
check(v * w @ v.T, s)
check(v.T @ v, identity)

step("eigh, generalized")
w, v = linalg.eigh(a + a.T, s)
check((a + a.T) @ v, s @ v * w)
check(v.T @ s @ v, identity)

step("svd")
u, values, vt = linalg.svd(a)
check(u * values @ vt, a)
check(u.T @ u, identity)
check(vt @ vt.T, identity)

step("eig")
w, v = linalg.eig(a)
check(a @ v, v * w)
check(np.linalg.norm(v, axis=0), 1)

step("eig, generalized")
w, v = linalg.eig(a, s)
check(a @ v, s @ v * w)

step("schur")
t, z, stable = linalg.schur(a, sort="lhp")
check(z @ t @ z.T, a)
check(np.sign(np.diag(t)), np.where(np.arange(len(t)) < stable, -1, 1))
