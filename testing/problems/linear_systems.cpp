// LU, Cholesky and triangular solves. A solve is checked against the matrix itself, so wrong factors cannot
// pass.
#include "problems/description.hpp"

namespace tandem::testing {
namespace {

struct Getrf : Defaults {
  static constexpr Family family = Family::lu;
  static constexpr Role role = Role::factor;
  static constexpr Shapes shapes = Shapes::any;
  static constexpr bool checks_failures = true;  // the factors are completed even if U is singular

  static double flops(const Call& c, Count count) {
    const double m = to_double(std::max(c.m, c.n)), n = to_double(std::min(c.m, c.n));
    const double updates = m * n * n / 2 - n * n * n / 6;
    return count(updates + m * n / 2 - n * n / 2 + 2 * n / 3, updates - m * n / 2 + n / 6);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("the factors", lu_error<T>(r.matrix, r.out.a, r.out.ipiv));
  }
};

struct Getrs : Defaults {
  static constexpr Family family = Family::lu;
  static constexpr Role role = Role::solve;

  static double flops(const Call& c, Count count) {
    const double n = to_double(c.n);
    return to_double(c.nrhs) * count(n * n, n * (n - 1));
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.matrix = p.a;
    p.run(Routine::getrf);
    p.b = p.random(p.arguments.b);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("X", solve_error<T>(r.call.trans, r.matrix, r.out.b, r.in.b));
  }
};

struct Gesv : Getrf {
  static constexpr Role role = Role::factor_and_solve;
  static constexpr Shapes shapes = Shapes::square;

  static double flops(const Call& c, Count count) { return Getrf::flops(c, count) + Getrs::flops(c, count); }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    Getrf::check(r, errors);
    if (r.info == 0) Getrs::check(r, errors);
  }
};

struct Trtrs : Defaults {
  static constexpr Family family = Family::triangular;
  static constexpr Role role = Role::solve;
  static constexpr Form form = Form::triangular;

  static double flops(const Call& c, Count count) {
    const double n = to_double(c.n);
    return to_double(c.nrhs) * count(n * (n + 1) / 2, n * (n - 1) / 2);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const Call& c = r.call;
    errors.add("X", triangular_solve_error<T>(c.uplo, c.trans, c.diag, r.matrix, r.out.b, r.in.b));
  }
};

struct Potrf : Defaults {
  static constexpr Family family = Family::cholesky;
  static constexpr Role role = Role::factor;
  static constexpr Form form = Form::positive_definite;

  static double flops(const Call& c, Count count) {
    const double n = to_double(c.n);
    return count(n * n * n / 6 + n * n / 2 + n / 3, n * n * n / 6 - n / 6);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("the factor", cholesky_error<T>(r.call.uplo, r.matrix, r.out.a));
  }
};

struct Potrs : Potrf {
  static constexpr Role role = Role::solve;

  static double flops(const Call& c, Count count) { return 2 * Trtrs::flops(c, count); }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.matrix = p.a;
    p.run(Routine::potrf);
    p.b = p.random(p.arguments.b);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("X", hermitian_solve_error<T>(r.call.uplo, r.matrix, r.out.b, r.in.b));
  }
};

struct Posv : Potrf {
  static constexpr Role role = Role::factor_and_solve;

  static double flops(const Call& c, Count count) { return Potrf::flops(c, count) + Potrs::flops(c, count); }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    Potrf::check(r, errors);
    Potrs::check(r, errors);
  }
};

}  // namespace

constinit const Description described::getrf = describe<Getrf>();
constinit const Description described::getrs = describe<Getrs>();
constinit const Description described::gesv = describe<Gesv>();
constinit const Description described::potrf = describe<Potrf>();
constinit const Description described::potrs = describe<Potrs>();
constinit const Description described::posv = describe<Posv>();
constinit const Description described::trtrs = describe<Trtrs>();

}  // namespace tandem::testing
