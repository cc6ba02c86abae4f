! Every routine, for the type SCALAR. Each result is put back into the equation that defines it.
  implicit none
  private
  public :: test_routines

  integer, parameter :: m = 13, n = 9
  ! Square, Hermitian, positive definite, tall, and two right-hand sides with their solutions
  SCALAR :: g(n, n), h(n, n), p(n, n), tall(m, n), solution(n, 2), rhs(n, 2)

contains

  subroutine test_routines(on_device)
    logical, intent(in) :: on_device
    context = merge('complex', 'real   ', IS_COMPLEX == 1) // merge(' double', ' single', IS_DOUBLE == 1)
    g = noise(n, n) + 2 * cshift(eye(n), 1)
    h = g + adj(g)
    p = matmul(g, adj(g)) + eye(n)
    tall = noise(m, n)
    solution = noise(n, 2)
    rhs = matmul(g, solution)
    call general_systems()
    call definite_systems()
    call triangles()
    call products()
    call orthogonal_factors()
    call hermitian_problems()
    call hermitian_reductions()
    call singular_values()
    call general_problems()
    call sections()
    call batches()
    if (on_device) call device_memory()
#if IS_DOUBLE
    call mixed_precision()
#endif
  end subroutine

  ! ---- Helpers ----

  function noise(rows, cols) result(a)
    integer, intent(in) :: rows, cols
    SCALAR :: a(rows, cols)
    integer(c_int64_t), save :: state = 1
    real(wp) :: parts(2)
    integer :: i, j, k
    do j = 1, cols
      do i = 1, rows
        do k = 1, 2
          state = mod(48271 * state, 2147483647_c_int64_t)
          parts(k) = real(state, wp) / 2.0_wp**31 - 0.5_wp
        end do
        a(i, j) = transfer(parts, a(i, j))
      end do
    end do
  end function

  function adj(a)
    SCALAR, intent(in) :: a(:, :)
    SCALAR :: adj(size(a, 2), size(a, 1))
    adj = transpose(a)
#if IS_COMPLEX
    adj = conjg(adj)
#endif
  end function

  ! With `above` as the diagonal above the main one
  function diag(d, above) result(a)
    real(wp), intent(in) :: d(:)
    real(wp), intent(in), optional :: above(:)
    SCALAR :: a(size(d), size(d))
    integer :: i
    a = 0
    do i = 1, size(d)
      a(i, i) = d(i)
      if (present(above) .and. i < size(d)) a(i, i + 1) = above(i)
    end do
  end function

  function eye(order)
    integer, intent(in) :: order
    SCALAR :: eye(order, order)
    eye = diag(spread(1.0_wp, 1, order))
  end function

  ! What lies on and above the diagonal that is `below` under the main one
  function upper(a, below)
    SCALAR, intent(in) :: a(:, :)
    integer, intent(in) :: below
    SCALAR :: upper(size(a, 1), size(a, 2))
    integer :: j
    upper = a
    do j = 1, size(a, 2)
      upper(j + below + 1:, j) = 0
    end do
  end function

  real(wp) function norm(a)
    SCALAR, intent(in) :: a(:, :)
    norm = maxval(sum(abs(a), 1))
  end function

  subroutine near(found, expected, what)
    SCALAR, intent(in) :: found(:, :), expected(:, :)
    character(*), intent(in) :: what
    call check(all(abs(found - expected) <= 30 * n * epsilon(1.0_wp) * norm(expected)), what)
  end subroutine

  ! An estimate is never below the true value, and seldom far above.
  subroutine estimates(rcond, a, inverse, what)
    real(wp), intent(in) :: rcond
    SCALAR, intent(in) :: a(:, :), inverse(:, :)
    character(*), intent(in) :: what
    real(wp) :: ratio
    ratio = rcond * norm(a) * norm(inverse)
    call check(ratio > 0.99 .and. ratio < 3, what)
  end subroutine

  ! ---- Routines ----

  subroutine general_systems()
    SCALAR :: a(n, n), b(n, 2)
    integer :: ipiv(n + 1), info
    integer(c_int64_t) :: wide(n)
    real(wp) :: rcond
    a = g; b = rhs; ipiv = -7; info = -7
    call tandem_gesv(a, ipiv, b, info)
    call near(b, solution, 'gesv')
    call check(info == 0 .and. ipiv(n + 1) == -7, 'gesv: info, and the spare pivot')
    a = g; b = rhs
    call tandem_gesv(a, wide, b(:, 1))
    call tandem_getrs('N', a, ipiv, b(:, 2))
    call near(b, solution, 'gesv and getrs with a vector')
    call check(all(wide == ipiv(:n)) .and. wide(1) /= 1, 'both kinds of pivots')
    a = g; b = matmul(adj(g), solution)
    call tandem_getrf(a, wide)
    call tandem_getrs('conjugate', a, wide, b)
    call near(b, solution, 'getrf and getrs')
    call tandem_gecon('1', a, norm(g), rcond)
    call tandem_getri(a, ipiv)
    call near(matmul(a, g), eye(n), 'getri')
    call estimates(rcond, g, a, 'gecon')
  end subroutine

  subroutine definite_systems()
    SCALAR :: a(n, n), b(n, 2)
    real(wp) :: rcond
    a = p; b = matmul(p, solution)
    call tandem_posv('L', a, b)
    call near(b, solution, 'posv')
    a = p; b = matmul(p, solution)
    call tandem_potrf('u', a)
    call near(matmul(adj(upper(a, 0)), upper(a, 0)), p, 'potrf')
    call tandem_potrs('U', a, b)
    call near(b, solution, 'potrs')
    call tandem_pocon('U', a, norm(p), rcond)
    call tandem_potri('U', a)
    a = upper(a, 0) + adj(upper(a, -1))
    call near(matmul(a, p), eye(n), 'potri')
    call estimates(rcond, p, a, 'pocon')
  end subroutine

  subroutine triangles()
    SCALAR :: t(n, n), a(n, n), b(n, 2)
    real(wp) :: rcond
    t = upper(p, 0); b = matmul(t, solution)
    call tandem_trtrs('U', 'N', 'N', t, b)
    call near(b, solution, 'trtrs')
    a = t
    call tandem_trtri('U', 'N', a)
    call near(matmul(a, t), eye(n), 'trtri')
    call tandem_trcon('1', 'U', 'N', t, rcond)
    call estimates(rcond, t, a, 'trcon')
    a = t
    call tandem_lauum('U', a)
    call near(a, upper(matmul(t, adj(t)), 0), 'lauum')
  end subroutine

  subroutine orthogonal_factors()
    SCALAR :: a(m, n), q(m, n), c(m, n), wide(n, m), wide_q(n, m), wide_c(n, m), tau(n), taul(n), b(m, 2), t(2, n)
    a = tall; c = tall
    call tandem_geqrt(a, t)
    call tandem_gemqrt('L', 'C', a, t, c)
    call near(c, upper(a, 0), 'geqrt and gemqrt')
    a = tall
    call tandem_geqrf(a, tau)
    q = a; c = tall
    call tandem_ungqr(q, tau)
    call near(matmul(q, upper(a(:n, :), 0)), tall, 'geqrf and ungqr')
    call tandem_unmqr('L', 'C', a, tau, c(:, 2:))
    call tandem_unmqr('L', 'C', a, tau, c(:, 1))
    call near(c, upper(a, 0), 'unmqr')
    c = tall
    call tandem_unmqr('L', 'C', a, tau(:3), c)
    call near(c(:, :3), upper(a(:, :3), 0), 'unmqr with some of the reflectors')
    wide = adj(tall)
    call tandem_gelqf(wide, taul)
    wide_q = wide; wide_c = adj(tall)
    call tandem_unglq(wide_q, taul)
    call tandem_unmlq('R', 'C', wide, taul, wide_c)
    call near(adj(wide_c), upper(adj(wide), 0), 'gelqf and unmlq')
    call near(matmul(wide_c(:, :n), wide_q), adj(tall), 'unglq')
#if !IS_COMPLEX
    c = upper(a, 0)
    call tandem_ormqr('L', 'N', a, tau, c)
    call near(c, tall, 'ormqr')
    call tandem_orgqr(a, tau)
    call near(a, q, 'orgqr')
    call tandem_ormlq('R', 'N', wide, taul, wide_c)
    call near(wide_c, adj(tall), 'ormlq')
    call tandem_orglq(wide, taul)
    call near(wide, wide_q, 'orglq')
#endif
    a = tall; b = matmul(tall, solution)
    call tandem_gels('N', a, b)
    call near(b(:n, :), solution, 'gels')
  end subroutine

  ! That h z = b z w, with z orthonormal under b
  subroutine eigenpairs(b, w, z, what)
    SCALAR, intent(in) :: b(:, :), z(:, :)
    real(wp), intent(in) :: w(:)
    character(*), intent(in) :: what
    call near(matmul(b, matmul(z, diag(w))), matmul(h, z), what)
    call near(matmul(adj(z), matmul(b, z)), eye(size(w)), what // ', orthonormal')
  end subroutine

  subroutine hermitian_problems()
    SCALAR :: a(n, n), b(n, n), z(n, n)
    real(wp) :: w(n), all_w(n)
    integer :: found
    a = h; call tandem_heevd('V', 'L', a, all_w); call eigenpairs(eye(n), all_w, a, 'heevd')
    a = h; call tandem_heevd_2stage('V', 'L', a, w); call eigenpairs(eye(n), w, a, 'heevd_2stage')
    a = h; call tandem_heev('V', 'U', a, w); call eigenpairs(eye(n), w, a, 'heev')
    a = h; call tandem_heevr('V', 'L', a, found, w, z); call eigenpairs(eye(n), w, z, 'heevr')
    call check(found == n, 'heevr finds all')
    a = h; call tandem_heevx('V', 'L', a, found, w(:3), z(:, :3), il=2, iu=4)
    call eigenpairs(eye(n), all_w(2:4), z(:, :3), 'heevx by place')
    call check(found == 3, 'heevx finds three')
    a = h; call tandem_heevr('N', 'L', a, found, w, vl=sum(all_w(4:5)) / 2, vu=sum(all_w(6:7)) / 2)
    call near(diag(w(:2)), diag(all_w(5:6)), 'heevr by value, without z')
    call check(found == 2, 'heevr finds two')
    a = h; b = p; call tandem_hegvd(1, 'V', 'L', a, b, w); call eigenpairs(p, w, a, 'hegvd')
    a = h; b = p; call tandem_hegv(1, 'V', 'L', a, b, w); call eigenpairs(p, w, a, 'hegv')
    a = h; b = p; call tandem_hegvx(1, 'V', 'U', a, b, found, w, z, il=1, iu=2)
    call eigenpairs(p, w(:2), z(:, :2), 'hegvx')
    a = h; call tandem_hegst(1, 'U', a, b)
    b = upper(b, 0)
    call near(matmul(adj(b), matmul(upper(a, 0) + adj(upper(a, -1)), b)), h, 'hegst')
#if !IS_COMPLEX
    z = h; call tandem_sygst(1, 'U', z, b); call near(z, a, 'sygst')
    a = h; call tandem_syevd('V', 'L', a, w); call eigenpairs(eye(n), w, a, 'syevd')
    a = h; call tandem_syevd_2stage('V', 'L', a, w); call eigenpairs(eye(n), w, a, 'syevd_2stage')
    a = h; call tandem_syev('V', 'L', a, w); call eigenpairs(eye(n), w, a, 'syev')
    a = h; call tandem_syevr('V', 'L', a, found, w, z); call eigenpairs(eye(n), w, z, 'syevr')
    a = h; b = p; call tandem_sygvx(1, 'V', 'L', a, b, found, w, z); call eigenpairs(p, w, z, 'sygvx')
    a = h; call tandem_syevx('V', 'L', a, found, w, z); call eigenpairs(eye(n), w, z, 'syevx')
    a = h; b = p; call tandem_sygvd(1, 'V', 'L', a, b, w); call eigenpairs(p, w, a, 'sygvd')
    a = h; b = p; call tandem_sygv(1, 'V', 'L', a, b, w); call eigenpairs(p, w, a, 'sygv')
#endif
  end subroutine

  subroutine hermitian_reductions()
    SCALAR :: a(n, n), q(n, n), z(n, n), tau(n - 1), y(2, n), alpha, beta
    real(wp) :: d(n), e(n - 1)
    a = h
    call tandem_hetrd('L', a, d, e, tau)
    q = a
    call tandem_ungtr('L', q, tau)
    call near(matmul(q, matmul(diag(d, e) + adj(diag(0 * d, e)), adj(q))), h, 'hetrd and ungtr')
    call tandem_stedc('I', d, e, z)
    call tandem_unmtr('L', 'L', 'N', a, tau, z)
    call eigenpairs(eye(n), d, z, 'stedc and unmtr')
    alpha = g(1, 1); beta = g(2, 2); y = transpose(rhs)
    call tandem_hemv('U', alpha, h, solution(:, 1), beta, y(1, :))
    call near(transpose(y(:1, :)), alpha * matmul(h, solution(:, :1)) + beta * rhs(:, :1), 'hemv')
#if !IS_COMPLEX
    call tandem_symv('U', alpha, h, solution(:, 2), beta, y(2, :))
    call near(transpose(y), alpha * matmul(h, solution) + beta * rhs, 'symv')
    a = h; z = eye(n)
    call tandem_sytrd('L', a, d, e, tau)
    call tandem_ormtr('L', 'L', 'N', a, tau, z)
    call near(z, q, 'sytrd and ormtr')
    call tandem_orgtr('L', a, tau)
    call near(a, q, 'orgtr')
#endif
  end subroutine

  subroutine products()
    SCALAR :: alpha, beta, c(m, n), s(n, n), l(n, n), x(n, 2)
    logical :: lower(n, n)
    integer :: i, j, info
    alpha = g(1, 1); beta = g(2, 2)
    lower = reshape([((i >= j, i = 1, n), j = 1, n)], [n, n])
    c = tall; call tandem_gemm('N', 'C', alpha, tall, g, beta, c)
    call near(c, alpha * matmul(tall, adj(g)) + beta * tall, 'gemm')
    s = g; call tandem_gemm('t', 'n', alpha, tall(::2, :), tall(:7, :), beta, s)
    call near(s, alpha * matmul(transpose(tall(::2, :)), tall(:7, :)) + beta * g, 'gemm on sections')
    call tandem_gemm('N', 'N', alpha, tall, tall, beta, c, info)
    call check(info == -5, 'gemm refuses factors that do not fit')
    s = g; call tandem_gemmt('L', 'N', 'N', alpha, g, h, beta, s)
    call near(s, merge(alpha * matmul(g, h) + beta * g, g, lower), 'gemmt')
    c = tall; call tandem_symm('R', 'U', alpha, g + transpose(g), tall, beta, c)
    call near(c, alpha * matmul(tall, g + transpose(g)) + beta * tall, 'symm')
    s = g; call tandem_syrk('L', 'T', alpha, tall, beta, s)
    call near(s, merge(alpha * matmul(transpose(tall), tall) + beta * g, g, lower), 'syrk')
    s = g; l = matmul(rhs, transpose(solution)); call tandem_syr2k('L', 'N', alpha, rhs, solution, beta, s)
    call near(s, merge(alpha * (l + transpose(l)) + beta * g, g, lower), 'syr2k')
    x = solution; call tandem_trmm('L', 'L', 'C', 'N', alpha, p, x)
    call near(x, alpha * matmul(adj(merge(p, 0 * p, lower)), solution), 'trmm')
    call tandem_trsm('L', 'L', 'C', 'N', 1 / alpha, p, x)
    call near(x, solution, 'trsm')
#if IS_COMPLEX
    x = rhs; call tandem_hemm('L', 'L', alpha, h, solution, beta, x)
    call near(x, alpha * matmul(h, solution) + beta * rhs, 'hemm')
    s = h; call tandem_herk('L', 'C', 2.0_wp, tall, 3.0_wp, s)
    call near(s, merge(2 * matmul(adj(tall), tall) + 3 * h, h, lower), 'herk')
    s = h; l = alpha * matmul(rhs, adj(solution)); call tandem_her2k('L', 'N', alpha, rhs, solution, 3.0_wp, s)
    call near(s, merge(l + adj(l) + 3 * h, h, lower), 'her2k')
#endif
  end subroutine

  subroutine singular_values()
    SCALAR :: a(m, n), u(m, m), vt(n, n), c(m, n), tauq(n), taup(n), b(m, 2)
    real(wp) :: s(n), values(n), e(n - 1)
    integer :: rank
    a = tall; call tandem_gesdd('S', a, s, u(:, :n), vt)
    call near(matmul(u(:, :n), matmul(diag(s), vt)), tall, 'gesdd')
    a = tall; call tandem_gesdd('N', a, values)
    call near(diag(values), diag(s), 'gesdd without vectors')
    a = tall; call tandem_gesvd('A', 'A', a, s, u, vt)
    call near(matmul(u(:, :n), matmul(diag(s), vt)), tall, 'gesvd')
    a = tall; call tandem_gesvd('O', 'S', a, s, vt=vt)
    call near(matmul(a, matmul(diag(s), vt)), tall, 'gesvd without u')
    a = tall; b = matmul(tall, solution)
    call tandem_gelsd(a, b, s, -1.0_wp, rank)
    call near(b(:n, :), solution, 'gelsd')
    a = tall
    call tandem_gelsd(a, b(:, 1), s, sum(values(4:5)) / 2 / values(1), rank)
    call check(rank == 4, 'gelsd with a cutoff')
    a = tall
    call tandem_gebrd(a, s, e, tauq, taup)
    vt = a(:n, :); c = 0
    call tandem_ungbr('P', m, vt, taup)
    c(:n, :) = matmul(diag(s, e), vt)
    call tandem_unmbr('Q', 'L', 'N', n, a, tauq, c)
    call near(c, tall, 'gebrd, ungbr and unmbr')
#if !IS_COMPLEX
    call tandem_ormbr('P', 'R', 'N', m, a, taup, c)
    call tandem_orgbr('Q', n, a, tauq)
    call near(matmul(a, diag(s, e)), c, 'ormbr and orgbr')
#endif
  end subroutine

#if IS_COMPLEX
  logical function on_the_left(w)
    SCALAR, intent(in) :: w
#else
  logical function on_the_left(wr, wi)
    SCALAR, intent(in) :: wr, wi
    complex(wp) :: w
    w = cmplx(wr, wi, wp)
#endif
    on_the_left = real(w) < 0
  end function

  subroutine general_problems()
    SCALAR :: a(n, n), q(n, n), c(n, n), vl(n, n), vr(n, n), tau(n - 1), w(n)
    real(wp) :: factors(n), abnrm, rconde(n)
    integer :: ilo, ihi, sdim
#if IS_COMPLEX
#define EIGENVALUES w
#else
#define EIGENVALUES w, wi
    real(wp) :: wi(n)
#endif
    a = g
    call tandem_gehrd(1, n, a, tau)
    q = a; c = upper(a, 1)
    call tandem_unghr(1, n, q, tau)
    call tandem_unmhr('L', 'N', 1, n, a, tau, c)
    call near(matmul(c, adj(q)), g, 'gehrd, unghr and unmhr')
    vl = a; vr = q
    call tandem_hseqr('S', 'V', 1, n, vl, EIGENVALUES, vr)
    call near(matmul(vr, vl), matmul(g, vr), 'hseqr')
#if !IS_COMPLEX
    call tandem_ormhr('R', 'T', 1, n, a, tau, c)
    call near(c, g, 'ormhr')
    call tandem_orghr(1, n, a, tau)
    call near(a, q, 'orghr')
#endif
    a = g
    call tandem_geev('N', 'V', a, EIGENVALUES, vr=vr)
    call near(matmul(vr, lambda()), matmul(g, vr), 'geev')
    call check(norm(vr) >= 1, 'geev gives vectors')
    a = g
    call tandem_geevx('N', 'V', 'V', 'E', a, EIGENVALUES, vl, vr, ilo, ihi, factors, abnrm, rconde)
    call near(matmul(lambda(), adj(vl)), matmul(adj(vl), g), 'geevx')
    call check(ilo == 1 .and. ihi == n .and. all(factors == 1), 'geevx: balancing')
    call check(abs(abnrm / norm(g) - 1) < 1e-5 .and. all(rconde > 0 .and. rconde < 1.001), 'geevx: its figures')
    a = g
    call tandem_gees('N', a, sdim, EIGENVALUES)
    call check(sdim == 0 .and. a(n, n) == w(n), 'gees')
    a = g
    call tandem_gees('V', a, sdim, EIGENVALUES, vr, on_the_left)
    call near(matmul(vr, a), matmul(g, vr), 'gees with select')
    call check(sdim > 0 .and. all(real(w(:sdim)) < 0) .and. all(real(w(sdim + 1:)) >= 0), 'gees sorts')
#undef EIGENVALUES
  contains
    ! For real scalars, a conjugate pair is a block of order 2.
    function lambda()
      SCALAR :: lambda(n, n)
      integer :: j
      lambda = 0
      do j = 1, n
        lambda(j, j) = w(j)
#if !IS_COMPLEX
        if (wi(j) /= 0) lambda(j, j + nint(sign(1.0_wp, wi(j)))) = wi(j)
#endif
      end do
    end function
  end subroutine

#if IS_DOUBLE
  subroutine mixed_precision()
    SCALAR :: a(n, n), thin(m, n), x(n, 2)
    integer :: ipiv(n), iter, info
    type(tandem_solver) :: solver
    a = g; x = 0; iter = -99
    call tandem_mixed_gesv(a, ipiv, rhs, x, iter)
    call near(x, solution, 'mixed_gesv')
    call check(iter >= -1 .and. iter < 30, 'mixed_gesv: iter')
    a = p; x = 0
    call tandem_mixed_posv('L', a, matmul(p, solution(:, 1)), x(:, 1), iter)
    call near(x(:, :1), solution(:, :1), 'mixed_posv')
    thin = tall; x = 0
    call tandem_mixed_gels('N', thin, matmul(tall, solution), x, iter)
    call near(x, solution, 'mixed_gels')

    x = 0
    call tandem_solver_general(g, solver)
    call tandem_solver_solve(solver, rhs, x)
    call near(x, solution, 'solver_general')
    call check(tandem_solver_steps(solver) >= 0 .and. tandem_solver_backward_error(solver) < 1e-14, 'its figures')
    call check(index(tandem_solver_precision(solver), 'f') > 0, 'its precision')
    call tandem_solver_solve(solver, rhs(2:, :), x, info)
    call check(info == -2, 'a solver knows its shape')
    call tandem_solver_destroy(solver)
    call tandem_solver_solve(solver, rhs, x, info)
    call check(info == -1 .and. tandem_solver_steps(solver) == -1, 'a destroyed solver')
    x = 0
    call tandem_solver_positive_definite('U', p, solver)
    call tandem_solver_solve(solver, matmul(p, solution(:, 1)), x(:, 1))
    call near(x(:, :1), solution(:, :1), 'solver_positive_definite')
    call tandem_solver_destroy(solver)
    x = 0
    call tandem_solver_least_squares(tall, solver)
    call tandem_solver_solve(solver, matmul(tall, solution), x)
    call near(x, solution, 'solver_least_squares')
    call tandem_solver_destroy(solver)
  end subroutine
#endif

  ! ---- Layouts ----

  ! Every pair of steps must give the factors of a plain array, and leave all around the section alone.
  subroutine sections()
    integer, parameter :: steps(*) = [1, 2, -1, -3], mid = 3 * n
    SCALAR :: a(n, n), big(2 * mid, 2 * mid), expected(2 * mid, 2 * mid), b(3, n)
    integer :: plain(n), ipiv(2 * mid), i, j, down, across, bottom, right
    type :: tagged
      SCALAR :: value
      integer :: tag = 5
    end type
    type(tagged) :: records(n, n)
    a = g
    call tandem_getrf(a, plain)
    do i = 1, size(steps)
      do j = 1, size(steps)
        down = steps(i); across = steps(j); bottom = mid + (n - 1) * down; right = mid + (n - 1) * across
        big = 77; expected = 77; b = 77; ipiv = 77
        big(mid:bottom:down, mid:right:across) = g
        expected(mid:bottom:down, mid:right:across) = a
        b(2, n:1:-1) = rhs(:, 1)
        call tandem_gesv(big(mid:bottom:down, mid:right:across), ipiv(mid:bottom:down), b(2, n:1:-1))
        call near(big(mid:bottom:down, mid:right:across), a, 'a section: factors')
        call near(transpose(b(2:2, n:1:-1)), solution(:, :1), 'a section: solution')
        call check(all(ipiv(mid:bottom:down) == plain) .and. count(ipiv /= 77) == n, 'a section: pivots')
        call check(all((big == 77) .eqv. (expected == 77)) .and. all(b(1:3:2, :) == 77), 'around a section')
      end do
    end do
    records%value = g
    call tandem_getrf(records%value, plain)
    call near(records%value, a, 'a component')
    call check(all(records%tag == 5), 'beside a component')
    a = transpose(a); b(1, :) = rhs(:, 1)
    call tandem_getrs('N', transpose(a), plain, b(1, :))
    call near(transpose(b(:1, :)), solution(:, :1), 'a transposed expression')
  end subroutine

  ! The second member of each batch is twice the first.
  subroutine batches()
    SCALAR :: a(n, n, 2), b(n, 2, 2), c(n, n, 2), q(m + 1, n, 2), tau(n, 2), vt(n, n, 2), one(n, n, 1)
    SCALAR, parameter :: unit = 1
    real(wp) :: w(n, 2)
    integer(c_int64_t) :: ipiv(n, 2), infos(2)
    integer :: info
    a = pair(g); b = pair(rhs)
    call tandem_gesv_batched(a, ipiv, b, infos)
    call near(b(:, :, 2), solution, 'gesv_batched')
    a = pair(g); b = pair(rhs)
    call tandem_getrf_batched(a, ipiv, infos)
    call tandem_getrs_batched('N', a(:, :, :1), ipiv(:, :1), b, infos)
    call near(b(:, :, 2), 2 * solution, 'getrs_batched with one A')
    call tandem_getri_batched(a, ipiv, infos)
    one(:, :, 1) = g
    call tandem_gemm_batched('N', 'N', unit, a, one, 0 * unit, c, 2)
    call near(2 * c(:, :, 2), eye(n), 'getri_batched and gemm_batched')

    a = pair(p); b = pair(matmul(p, solution))
    call tandem_posv_batched('U', a, b, infos)
    call near(b(:, :, 2), solution, 'posv_batched')
    a = pair(p); b = pair(matmul(p, solution)); c = a
    call tandem_potrf_batched('U', a, infos)
    call tandem_potrs_batched('U', a, b, infos)
    call near(b(:, :, 2), solution, 'potrs_batched')
    call tandem_trsm_batched('L', 'U', 'C', 'N', unit, a, c, 2)
    call near(c(:, :, 2), upper(a(:, :, 2), 0), 'trsm_batched')
    a = pair(p); a(3, 3, 2) = -1
    call tandem_potrf_batched('L', a, infos)
    call check(all(infos == [0, 3]), 'the infos of a batch')

    q(:m, :, :) = pair(tall)
    call tandem_geqrf_batched(q(:m, :, :), tau, infos)
    c = q(:n, :, :)
    call tandem_ungqr_batched(n, q(:m, :, :), tau, infos)
    call near(matmul(q(:m, :, 2), upper(c(:, :, 2), 0)), 2 * tall, 'geqrf_batched and ungqr_batched')
    a = pair(g); b = pair(rhs)
    call tandem_gels_batched('N', a, b, infos)
    call near(b(:, :, 2), solution, 'gels_batched')

    a = pair(h)
    call tandem_heevd_batched('V', 'L', a, w, infos)
    call near(a(:, :, 2) * spread(w(:, 2), 1, n), matmul(2 * h, a(:, :, 2)), 'heevd_batched')
    a = pair(h); c = pair(p)
    call tandem_hegvd_batched(1, 'V', 'L', a, c, w, infos)
    call near(matmul(p, a(:, :, 2)) * spread(w(:, 2), 1, n), matmul(h, a(:, :, 2)), 'hegvd_batched')
    a = pair(g)
    call tandem_gesdd_batched('S', a, w, c, vt, infos)
    call near(matmul(c(:, :, 2) * spread(w(:, 2), 1, n), vt(:, :, 2)), 2 * g, 'gesdd_batched')
#if !IS_COMPLEX
    a = pair(p); c = a
    call tandem_sygvd_batched(1, 'N', 'L', a, c, w, infos)
    call check(all(abs(w - 1) < sqrt(epsilon(w))), 'sygvd_batched')
    call tandem_orgqr_batched(0, a, tau, infos)
    call tandem_syevd_batched('N', 'L', a, w, infos)
    call check(all(w == 1), 'orgqr_batched and syevd_batched')
#endif

    call tandem_gesv_batched(a, ipiv, b(:, :, :1), infos, info)
    call check(info == -3, 'a batch with too few members')
    call tandem_gesv_batched(a(n:1:-1, :, :), ipiv, b, infos, info)
    call check(info == -1, 'a batch that cannot be used in place')
  contains
    function pair(x)
      SCALAR, intent(in) :: x(:, :)
      SCALAR :: pair(size(x, 1), size(x, 2), 2)
      pair(:, :, 1) = x
      pair(:, :, 2) = 2 * x
    end function
  end subroutine

  subroutine device_memory()
    SCALAR, pointer :: a(:, :), big(:, :), x(:)
    integer(c_int64_t), pointer :: ipiv(:)
    SCALAR :: b(n, 2), factors(n, n), back(n, n)
    call tandem_upload(g, a)
    call tandem_upload(rhs(:, 1), x)
    call tandem_allocate(ipiv, n)
    call tandem_gesv(a, ipiv, x)
    call tandem_download(x, b(:, 1))
    b(:, 2) = rhs(:, 2)
    call tandem_getrs('N', a, ipiv, b(:, 2))
    call near(b, solution, 'device arrays, alone and with host arrays')
    call tandem_download(a, factors)

    call tandem_allocate(big, 3 * n, 2 * n)
    call check(all(shape(big) == [3 * n, 2 * n]), 'the shape of a device array')
    call tandem_copy(g, big(2:n + 1, 2:n + 1))
    call tandem_getrf(big(2:n + 1, 2:n + 1), ipiv)
    call tandem_download(big(2:n + 1, 2:n + 1), back)
    call near(back, factors, 'a block of a device array')
    call tandem_copy(g, big(3 * n:1:-3, 1::2))
    call tandem_getrf(big(3 * n:1:-3, 1::2), ipiv(n:1:-1))
    call tandem_copy(big(3 * n:1:-3, 1::2), a)
    call tandem_download(a, back)
    call near(back, factors, 'a strided section of a device array')

    call tandem_free(a)
    call tandem_free(big)
    call tandem_free(x)
    call tandem_free(ipiv)
    call check(.not. (associated(a) .or. associated(x) .or. associated(ipiv)), 'free nullifies')
  end subroutine
#undef SCALAR
#undef IS_COMPLEX
#undef IS_DOUBLE
