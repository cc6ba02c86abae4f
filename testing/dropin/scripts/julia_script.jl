# An ordinary script. It names each step on stderr, and checks the result without the BLAS.
using LinearAlgebra

n = 24
a = [sin(i * j + i) + (i == j) * 4 for i in 1:n, j in 1:n]
b = [cos(i + 3j) for i in 1:n, j in 1:5]
times(x, y) = [sum(x[i, l] * y[l, j] for l in axes(x, 2)) for i in axes(x, 1), j in axes(y, 2)]
s = times(a', a)

function step(work, name)
    println(stderr, "step: ", name)
    found, expected = work()
    maximum(abs, found - expected) < 1e-9 || error(name, " is wrong")
end

step(() -> (a * b, times(a, b)), "product")
step(() -> (a' * a, s), "gram")
step(() -> (times(a, a \ b), b), "solve")
step(() -> (times(a, inv(a)), I), "inv")
step(() -> (u = Matrix(cholesky(s).U); (times(u', u), s)), "cholesky")
step(() -> (f = qr(a); (f.Q * f.R, a)), "qr")
step(() -> (z = a + im * s; f = qr(z); (times(Matrix(f.Q), f.R), z)), "qr, complex")
step(() -> (f = eigen(Symmetric(s)); (times(s, f.vectors), f.vectors .* f.values')), "eigen, symmetric")
step(() -> (f = svd(a); (times(f.U .* f.S', f.Vt), a)), "svd")
step(() -> (f = eigen(a); (times(a, f.vectors), f.vectors .* transpose(f.values))), "eigen")
