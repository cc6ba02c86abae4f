# An ordinary R script. Each step names itself on stderr, and checks its result with products alone.
n <- 40
set.seed(1)
a <- matrix(rnorm(n * n), n)
tall <- matrix(rnorm(n * 15), n)
b <- matrix(rnorm(n * 2), n)
s <- crossprod(a) / n + diag(n)

step <- function(name) message("step: ", name)
check <- function(x, y) stopifnot(all(abs(x - y) < 1e-10))

step("solve")
check(a %*% solve(a, b), b)

step("chol")
r <- chol(s)
check(crossprod(r), s)

step("chol2inv")
check(s %*% chol2inv(r), diag(n))

step("determinant")
check(determinant(s)$modulus, 2 * sum(log(diag(r))))

step("qr")
check(crossprod(tall, tall %*% qr.coef(qr(tall), b) - b), 0)

step("qr, LAPACK")
check(crossprod(tall, tall %*% qr.coef(qr(tall, LAPACK = TRUE), b) - b), 0)

step("lm")
check(crossprod(tall, tall %*% coef(lm(b ~ tall - 1)) - b), 0)

step("eigen, symmetric")
e <- eigen(s)
check(e$vectors %*% (e$values * t(e$vectors)), s)
check(crossprod(e$vectors), diag(n))

step("svd")
d <- svd(a)
check(d$u %*% (d$d * t(d$v)), a)
check(crossprod(d$u), diag(n))
check(crossprod(d$v), diag(n))

step("eigen")
e <- eigen(a)
check(a %*% e$vectors, e$vectors %*% diag(e$values))
check(colSums(abs(e$vectors)^2), 1)
