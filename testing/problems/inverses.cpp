// Inverses, the product of triangles that potri ends with, and condition estimates.
#include "checks/inverse_error.hpp"
#include "problems/description.hpp"

namespace tandem::testing {
namespace {

struct Getri : Defaults {
  static constexpr Family family = Family::lu;
  static constexpr Role role = Role::expand;

  static double flops(const Call& c, Count count) {
    const double n = to_double(c.n), both = 2 * n * n * n / 3 + 5 * n / 6;
    return count(both + n * n / 2, both - 3 * n * n / 2);
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.matrix = p.a;
    p.run(Routine::getrf);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("the inverse", inverse_error<T>(r.matrix, r.out.a));
  }
};

struct Trtri : Defaults {
  static constexpr Family family = Family::triangular;
  static constexpr Role role = Role::expand;
  static constexpr Form form = Form::triangular;

  static double flops(const Call& c, Count count) {
    const double n = to_double(c.n), both = n * n * n / 6 + n / 3;
    return count(both + n * n / 2, both - n * n / 2);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("the inverse", triangular_inverse_error<T>(r.call.uplo, r.call.diag, r.matrix, r.out.a));
  }
};

/// Either triangle of a positive definite matrix has the real diagonal of a Cholesky factor.
struct Lauum : Defaults {
  static constexpr Family family = Family::cholesky;
  static constexpr Role role = Role::expand;
  static constexpr Form form = Form::positive_definite;

  static double flops(const Call& c, Count count) { return count(c.as(Routine::potrf)); }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("the product", lauum_error<T>(r.call.uplo, r.in.a, r.out.a));
  }
};

struct Potri : Lauum {
  static double flops(const Call& c, Count count) { return Trtri::flops(c, count) + Lauum::flops(c, count); }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.matrix = p.a;
    p.run(Routine::potrf);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("the inverse", hermitian_inverse_error<T>(r.call.uplo, r.matrix, r.out.a));
  }
};

/// An estimate is checked against the host LAPACK's from the same factors.
struct Estimate : Defaults {
  static constexpr Role role = Role::estimate;

  /// Its length depends on the matrix. It usually takes five solves.
  static double flops(const Call& c, Count count) {
    return 5 * (c.family() == Family::triangular ? 1 : 2) * count({Routine::trtrs, c.n, 1});
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const auto on_host = [&] {
      Numbers<T> numbers = r.in;
      const MatrixView<T> factors(const_cast<T*>(r.in.a.data()), r.call.n, r.call.n, r.in.a.ld());
      invoke_on_host<T>(r.call, {{.a = factors}, numbers});
      return numbers.rcond;
    };
    errors.add("rcond", rcond_error<T>(r.out.rcond, r.once(on_host)));
  }
};

struct Gecon : Estimate {
  static constexpr Family family = Family::lu;

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.anorm = matrix_norm<T>(p.call.norm, p.a);
    p.run(Routine::getrf);
  }
};

struct Pocon : Estimate {
  static constexpr Family family = Family::cholesky;
  static constexpr Form form = Form::positive_definite;

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.anorm = matrix_norm<T>(Norm::one, p.a);
    p.run(Routine::potrf);
  }
};

struct Trcon : Estimate {
  static constexpr Family family = Family::triangular;
  static constexpr Form form = Form::triangular;
};

}  // namespace

constinit const Description described::getri = describe<Getri>();
constinit const Description described::trtri = describe<Trtri>();
constinit const Description described::lauum = describe<Lauum>();
constinit const Description described::potri = describe<Potri>();
constinit const Description described::gecon = describe<Gecon>();
constinit const Description described::pocon = describe<Pocon>();
constinit const Description described::trcon = describe<Trcon>();

}  // namespace tandem::testing
