// The mixed-precision solvers, for double and double complex.
#include "checks/refinement_error.hpp"
#include "problems/least_squares.hpp"

namespace tandem::testing {
namespace {

template <class T>
concept Double = Scalar<T> && std::same_as<Real<T>, double>;

/// B is only read, and A is either unchanged or factored, as `iter` says.
template <class Base>
struct Mixed : Base {
  static constexpr Role role = Role::refine;
  static constexpr bool checks_failures = true;

  static void limit_writes(const Call&, const Ending& ending, Regions& may) {
    if (ending.iter >= 0) may.a = nullptr;
  }

  /// Checks those rules, and says whether A holds factors to be checked. A peer is free to leave any.
  template <Scalar T>
  static bool fell_back(const Result<T>& r, Errors& errors) {
    if (r.rules == Rules::peer) return false;
    const Index iter = r.out.iter;
    errors.require("B", same_bits(r.out.b, r.in.b));
    if (iter >= 0) errors.require("A", same_bits(r.out.a, r.in.a));
    return errors.require("iter", iter >= 0 ? r.info == 0 : iter >= -3 || iter == -31) && iter < 0;
  }
};

struct Square : Mixed<Defaults> {
  /// The rows of B get the scales of A's.
  template <Scalar T>
  static void pose(Draft<T>& p) {
    const Scales scales = scales_of<T>(p.call.n, p.call.n, p.recipe);
    p.b = p.random(p.arguments.b);
    if (!scales.rows.empty())
      fill_with(p.b.view(), [&](Index i, Index j) { return p.b(i, j) * scales.rows[i]; });
  }

  /// The norms of a badly scaled system see only its largest entries, so a refined solution is judged without
  /// the scales too. One from FP64 is gesv's, which does not promise that.
  template <Scalar T>
  static void check_solution(const Result<T>& r, const Operator<T>& a, Errors& errors) {
    if (r.info > 0) return;
    const Scales scales = scales_of<T>(r.call.n, r.call.n, r.recipe);
    errors.add("X", refinement_error(a, r.out.z, r.in.b));
    if (!scales.rows.empty() && r.out.iter >= 0)
      errors.add("X without the scales", refinement_error(a, r.out.z, r.in.b, scales));
  }
};

struct MixedGesv : Square {
  static constexpr Family family = Family::lu;

  static double flops(const Call& c, Count count) { return count(c.as(Routine::gesv)); }

  template <Double T>
  static void check(const Result<T>& r, Errors& errors) {
    if (r.rules == Rules::peer) return errors.add("X", solve_error<T>(Op::none, r.matrix, r.out.z, r.in.b));
    for (Index i = 0; i < r.call.n; ++i) {
      if (!errors.require("a pivot", i < r.out.ipiv(i, 0) && r.out.ipiv(i, 0) <= r.call.n)) return;
    }
    if (fell_back(r, errors)) errors.add("the factors", lu_error<T>(r.matrix, r.out.a, r.out.ipiv));
    check_solution(r, Operator<T>::general(r.matrix), errors);
  }
};

struct MixedPosv : Square {
  static constexpr Family family = Family::cholesky;
  static constexpr Form form = Form::positive_definite;

  static double flops(const Call& c, Count count) { return count(c.as(Routine::posv)); }

  template <Double T>
  static void check(const Result<T>& r, Errors& errors) {
    const Uplo uplo = r.call.uplo;
    if (r.rules == Rules::peer)
      return errors.add("X", hermitian_solve_error<T>(uplo, r.matrix, r.out.z, r.in.b));
    if (fell_back(r, errors) && r.info == 0)
      errors.add("the factor", cholesky_error<T>(uplo, r.matrix, r.out.a));
    check_solution(r, Operator<T>::hermitian(r.matrix, uplo), errors);
  }
};

struct MixedGels : Mixed<LeastSquares> {
  static constexpr Family family = Family::qr;

  static double flops(const Call& c, Count count) { return count(c.as(Routine::gels)); }

  /// LAPACK has no such routine, so this is its gels.
  template <Scalar T>
  static Index on_host(const Call& c, const Operands<T>& x) {
    Matrix<T> both(std::max(c.m, c.n), c.nrhs);
    copy(host_view(x.b), both.view().row_block({0, c.equations()}));
    const Index info = host::gels(c.trans, host_view(x.a), both.view());
    copy(both.view().row_block({0, c.unknowns()}), host_view(x.z));
    x.numbers.iter = -1;
    return info;
  }

  template <Double T>
  static void check(const Result<T>& r, Errors& errors) {
    const Call& c = r.call;
    if (fell_back(r, errors) && r.info == 0) check_factors(r, errors);
    if (r.info > 0) return;
    if (c.equations() >= c.unknowns()) return check_solution(r, r.matrix, r.out.z, errors);

    Arrays<T> factors;  // only a shortest solution needs them for its check
    factors.a = Matrix<T>(r.matrix);
    run_step(r.purpose, c.as(c.m > c.n ? Routine::geqrf : Routine::gelqf), factors);
    check_solution(r, factors.a, r.out.z, errors);
  }
};

}  // namespace

constinit const Description described::mixed_gesv = describe<MixedGesv>();
constinit const Description described::mixed_posv = describe<MixedPosv>();
constinit const Description described::mixed_gels = describe<MixedGels>();

}  // namespace tandem::testing
