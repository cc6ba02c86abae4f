% An ordinary Octave script. Each step names itself on stderr, and checks its result with products alone.
n = 40;
randn("state", 1);
a = randn(n); tall = randn(n, 15); b = randn(n, 2);
s = a' * a / n + eye(n);

function step(name)
  fprintf(stderr, "step: %s\n", name);
  fflush(stderr);
end

function check(x, y)
  assert(all(abs(x - y)(:) < 1e-10));
end

step("solve");
check(a * (a \ b), b);

step("solve, positive definite");
check(s * (s \ b), b);

step("inv");
check(a * inv(a), eye(n));

step("lu");
[l, u, p] = lu(a);
check(l * u, p * a);

step("chol");
r = chol(s);
check(r' * r, s);

step("qr");
[q, r] = qr(a);
check(q * r, a);
check(q' * q, eye(n));

step("qr, pivoted");
[q, r, p] = qr(a);
check(q * r, a * p);

step("least squares");
check(tall' * (tall * (tall \ b) - b), 0);

step("eig, symmetric");
[v, w] = eig(s);
check(v * w * v', s);
check(v' * v, eye(n));

step("eig, positive definite pair");
[v, w] = eig(a + a', s);
check((a + a') * v, s * v * w);
check(v' * s * v, eye(n));

step("svd");
[u, values, v] = svd(a);
check(u * values * v', a);
check(u' * u, eye(n));
check(v' * v, eye(n));

step("eig");
[v, w] = eig(a);
check(a * v, v * w);
check(vecnorm(v), 1);

step("schur");
[z, t] = schur(a);
check(z * t * z', a);
