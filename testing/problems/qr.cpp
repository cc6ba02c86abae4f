// QR and LQ, their Q, and least squares of full rank.
#include "problems/least_squares.hpp"

namespace tandem::testing {
namespace {

/// LQ counts as the QR of the adjoint.
Call transposed(Call c) {
  std::swap(c.m, c.n);
  return c;
}

struct Geqrf : Defaults {
  static constexpr Family family = Family::qr;
  static constexpr Role role = Role::factor;
  static constexpr Shapes shapes = Shapes::any;

  static Calls variants(Routine routine, Index n, Index nrhs) {
    return with_every_option({{routine, n, nrhs, longer(n)}});
  }

  static double flops(const Call& c, Count count) {
    const double m = to_double(c.m), n = to_double(c.n), k = std::min(m, n);
    const double updates = std::max(m, n) * k * k - k * k * k / 3;
    const double additions = updates + (m > n ? n * n / 2 : m * n - m * m / 2) + 5 * k / 6;
    return count(additions + m * n + 3 * k, additions);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("the factors", qr_error<T>(r.matrix, r.out.a, r.out.tau));
  }
};

struct Gelqf : Geqrf {
  static constexpr Family family = Family::lq;

  static Calls variants(Routine routine, Index n, Index nrhs) {
    return with_every_option({{routine, longer(n), nrhs, n}});
  }

  static double flops(const Call& c, Count count) { return Geqrf::flops(transposed(c), count); }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("the factors", lq_error<T>(r.matrix, r.out.a, r.out.tau));
  }
};

/// The input is the first k reflectors of the matrix, among entries that must be ignored.
struct FromQr : Geqrf {
  static bool reads(const Call& c, Index i, Index j) { return i > j && j < c.k; }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.run({Routine::geqrf, p.call.k, 0, p.call.m});
    Defaults::pose(p);
  }
};

struct FromLq : Gelqf {
  static bool reads(const Call& c, Index i, Index j) { return j > i && i < c.k; }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.run({Routine::gelqf, p.call.n, 0, p.call.k});
    Defaults::pose(p);
  }
};

struct Ungqr : FromQr {
  static constexpr Role role = Role::expand;
  static constexpr Shapes shapes = Shapes::tall;
  static constexpr bool fills_a = true;

  static double flops(const Call& c, Count count) {
    const double m = to_double(c.m), n = to_double(c.n), k = to_double(c.k);
    const double updates = 2 * m * n * k - (m + n) * k * k + 2 * k * k * k / 3;
    return count(updates + k * (2 * n - k - 5.0 / 3), updates + k * (n - m + 1.0 / 3));
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("Q", ungqr_error<T>(r.in.a, r.in.tau, r.out.a));
  }
};

struct Unglq : FromLq {
  static constexpr Role role = Role::expand;
  static constexpr Shapes shapes = Shapes::wide;
  static constexpr bool fills_a = true;

  static double flops(const Call& c, Count count) { return Ungqr::flops(transposed(c), count); }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("Q", unglq_error<T>(r.in.a, r.in.tau, r.out.a));
  }
};

struct Unmqr : FromQr {
  static constexpr Role role = Role::apply;

  static double flops(const Call& c, Count count) {
    const double k = to_double(c.k), updates = 2 * to_double(c.m) * k - k * k;
    return to_double(c.nrhs) * count(updates + 2 * k, updates + k);
  }

  template <Scalar T>
  static Matrix<T> matrix(const Call& c, const Recipe& recipe) {
    return generate<T>(c.m, c.k, recipe);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("C", unmqr_error<T>(r.call.side, r.call.trans, r.in.a, r.in.tau, r.in.b, r.out.b));
  }
};

struct Unmlq : FromLq {
  static constexpr Role role = Role::apply;

  static double flops(const Call& c, Count count) { return Unmqr::flops(transposed(c), count); }

  template <Scalar T>
  static Matrix<T> matrix(const Call& c, const Recipe& recipe) {
    return generate<T>(c.k, c.n, recipe);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("C", unmlq_error<T>(r.call.side, r.call.trans, r.in.a, r.in.tau, r.in.b, r.out.b));
  }
};

// geqrt and gemqrt are each judged with the other's counterpart in the host LAPACK, which uses all of T.

template <Scalar T>
Matrix<T> tau_from_triangles(HostView<const T> t) {
  Matrix<T> tau(t.cols(), 1);
  fill_with(tau.view(), [&](Index i, Index) { return t(i % t.rows(), i); });
  return tau;
}

Calls in_several_blocks(Routine routine, Index n, Index nrhs) {
  return with_every_option({{.routine = routine, .n = n, .nrhs = nrhs, .m = longer(n), .nb = 2 + n / 4}});
}

struct Geqrt : Geqrf {
  static constexpr auto variants = in_several_blocks;

  static void limit_writes(const Call& c, const Ending&, Regions& may) {
    may.tau = [nb = c.sizes().nb](Index i, Index j) { return i <= j % nb; };
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    if (r.call.k == 0) return;
    const HostView<const T> v = r.out.a.col_block({0, r.call.k});
    const Matrix<T> tau = tau_from_triangles(r.out.tau);
    const Matrix<T> c = generate<T>(r.call.m, 2, {.seed = r.recipe.seed + 1});
    Matrix<T> product = c;
    host::gemqrt<T>(Side::left, Op::none, v, r.out.tau, product.view());
    errors.add("the factors", qr_error<T>(r.matrix, r.out.a, tau));
    errors.add("T", unmqr_error<T>(Side::left, Op::none, v, tau, c, product));
  }
};

struct Gemqrt : Unmqr {
  static constexpr auto variants = in_several_blocks;

  template <Scalar T>
  static void pose(Draft<T>& p) {
    run_step(Purpose::suite, {.routine = Routine::geqrt, .n = p.call.k, .m = p.call.m, .nb = p.call.nb}, p);
    Defaults::pose(p);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("C", unmqr_error<T>(r.call.side, r.call.trans, r.in.a, tau_from_triangles(r.in.tau), r.in.b,
                                   r.out.b));
  }
};

struct Gels : LeastSquares {
  static constexpr Family family = Family::qr;
  static constexpr Role role = Role::factor_and_solve;

  /// LAPACK's may have applied Q to B before it finds R singular.
  static void limit_writes(const Call&, const Ending&, Regions&) {}

  static double flops(const Call& c, Count count) {
    const Call tall{Routine::geqrf, std::min(c.m, c.n), c.nrhs, std::max(c.m, c.n)};
    return count(tall) + count(tall.as(Routine::unmqr)) + count(tall.as(Routine::trtrs));
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    check_factors(r, errors);
    check_solution(r, r.out.a, r.out.b, errors);
  }
};

}  // namespace

constinit const Description described::geqrf = describe<Geqrf>();
constinit const Description described::gelqf = describe<Gelqf>();
constinit const Description described::ungqr = describe<Ungqr>();
constinit const Description described::unglq = describe<Unglq>();
constinit const Description described::unmqr = describe<Unmqr>();
constinit const Description described::unmlq = describe<Unmlq>();
constinit const Description described::geqrt = describe<Geqrt>();
constinit const Description described::gemqrt = describe<Gemqrt>();
constinit const Description described::gels = describe<Gels>();

}  // namespace tandem::testing
