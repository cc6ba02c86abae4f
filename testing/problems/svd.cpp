// The bidiagonal form, its factors, the SVD and least squares through it.
#include "checks/reduction_error.hpp"
#include "checks/svd_error.hpp"
#include "problems/least_squares.hpp"
#include "problems/two_sided.hpp"

namespace tandem::testing {
namespace {

using enum SingularVectors;

/// Too short for an SVD to begin with QR. At twice n, LAPACK's does.
Index a_little_longer(Index n) { return n + n / 5; }

struct Gebrd : Defaults {
  static constexpr Family family = Family::bidiagonal;
  static constexpr Role role = Role::reduce;
  static constexpr Shapes shapes = Shapes::any;

  static Calls variants(Routine routine, Index n, Index) {
    return {{routine, n, 0, longer(n)}, {routine, longer(n), 0, n}};
  }

  static double flops(const Call& c, Count count) {
    const double m = to_double(std::max(c.m, c.n)), n = to_double(std::min(c.m, c.n));
    const double both = 2 * m * n * n - 2 * n * n * n / 3;
    return count(both + 2 * n * n + 20 * n / 3, both + n * n - m * n + 5 * n / 3);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const HostView<const Real<T>> d = r.out.d, e = r.out.e;
    if (r.rules != Rules::peer)
      return errors.add("the reduction", gebrd_error<T>(r.matrix, r.out.a, d, e, r.out.tau, r.out.taup));

    // A peer need not copy B into A, nor write the tau that has no reflector.
    const bool upper = r.call.m >= r.call.n;
    Matrix<T> factors(r.out.a), tauq(r.out.tau), taup(r.out.taup);
    for (Index j = 0; j < d.rows(); ++j) factors(j, j) = d(j, 0);
    for (Index j = 0; j < e.rows(); ++j) (upper ? factors(j, j + 1) : factors(j + 1, j)) = e(j, 0);
    if (!d.empty()) (upper ? taup : tauq)(e.rows()) = 0;
    errors.add("the reduction", gebrd_error<T>(r.matrix, factors, d, e, tauq, taup));
  }
};

bool is_q(const Call& c) { return c.vect == BidiagonalFactor::q; }

/// The k that ungbr and unmbr are passed.
Index other_side(const Call& c) { return is_q(c) ? c.n : c.m; }

struct FromGebrd : Gebrd {
  /// The reflectors lie beyond the band, which is above the diagonal unless the matrix was wide.
  static bool reads(const Call& c, Index i, Index j) {
    return is_q(c) ? j < c.n && i > j + (c.m < c.n ? 1 : 0) : i < c.m && j > i + (c.m < c.n ? 0 : 1);
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.run(Routine::gebrd);
    const Matrix<T> whole = std::move(p.a);
    p.a = Matrix<T>(p.arguments.a.rows, p.arguments.a.cols);
    fill_with(p.a.view(), [&](Index i, Index j) {
      return i < whole.rows() && j < whole.cols() ? whole(i, j) : poison<T>();
    });
    if (!is_q(p.call)) p.tau = std::move(p.taup);
    Defaults::pose(p);
  }
};

struct Ungbr : FromGebrd {
  static constexpr Role role = Role::expand;
  static constexpr bool fills_a = true;

  static Sizes sizes(const Call& c) {
    return {is_q(c) ? c.m : c.k, is_q(c) ? c.k : c.n, other_side(c), 0, 0};
  }

  /// Both factors thin, and the larger one whole.
  static Calls variants(Routine routine, Index n, Index nrhs) {
    const Index m = longer(n);
    return with_every_option(Gebrd::variants(routine, n, nrhs)) +
           Calls{{.routine = routine, .n = n, .m = m, .k = m},
                 {.routine = routine, .n = m, .m = n, .k = m, .vect = BidiagonalFactor::p}};
  }
  static Calls samples(Routine routine, Index n, Index) {
    return with_every_option({{routine, n, 0, longer(n)}});
  }

  static double flops(const Call& c, Count count) { return count({Routine::ungqr, c.k, 0, c.order()}); }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("the factor", ungbr_error<T>(r.call.vect, other_side(r.call), r.in.a, r.in.tau, r.out.a));
  }
};

struct Unmbr : FromGebrd {
  static constexpr Role role = Role::apply;

  static Sizes sizes(const Call& c) {
    Sizes sizes = Defaults::sizes(c);
    sizes.k = other_side(c);
    return sizes;
  }

  static Calls variants(Routine routine, Index n, Index nrhs) {
    return half_each({routine, n, nrhs, longer(n)}, {routine, longer(n), nrhs, n});
  }
  static Calls samples(Routine routine, Index n, Index nrhs) {
    return {{.routine = routine, .n = n, .nrhs = nrhs, .m = longer(n), .vect = BidiagonalFactor::p}};
  }

  static double flops(const Call& c, Count count) { return count({Routine::unmqr, c.k, c.nrhs, c.order()}); }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const Call& c = r.call;
    errors.add("C",
               unmbr_error<T>(c.vect, c.side, c.trans, other_side(c), r.in.a, r.in.tau, r.in.b, r.out.b));
  }
};

/// The right singular values. Unless the kind of matrix prescribes them, a tester's come from a run with both
/// sets of vectors, whose check proves them.
template <Scalar T>
std::vector<double> singular_values_of(const Result<T>& r) {
  if (r.purpose == Purpose::suite) return host_singular_values<T>(r.matrix);
  if (has_prescribed_singular_values(r.recipe.kind)) return prescribed_singular_values(r.recipe, r.call.k);
  Arrays<T> all;
  all.a = Matrix<T>(r.matrix);
  run_step(r.purpose, {Routine::gesdd, r.call.n, 0, r.call.m}, all);
  if (!passes(svd_error<T>(r.matrix, all.d, all.u, all.z)))
    throw std::runtime_error("the run with all vectors, which the check needs, went wrong");
  return {all.d.data(), all.d.data() + all.d.rows()};
}

template <Scalar T>
void check_singular_values(const Result<T>& r, Errors& errors) {
  if (r.call.k == 0) return;
  const std::vector<double>& known = r.once([&] { return singular_values_of(r); });
  errors.add("s", singular_value_error<T>(known, r.out.d, std::max(r.call.m, r.call.n)));
}

/// Nominal: the cheaper of gebrd with and without QR before it, and the QR iteration.
double flops_for_values(const Call& c, Count count) {
  const double after_qr = count({Routine::geqrf, c.k, 0, std::max(c.m, c.n)}) + count({Routine::gebrd, c.k});
  return std::min(Gebrd::flops(c, count), after_qr) +
         count({.routine = Routine::stedc, .n = c.k, .compz = Basis::none});
}

/// gesdd's job O puts only the larger side in A's place.
SingularVectors left_job(const Call& c) {
  return !c.takes().jobvt && c.jobu == overwrite && c.m < c.n ? all : c.jobu;
}

SingularVectors right_job(const Call& c) {
  if (c.takes().jobvt) return c.jobvt;
  return c.jobu == overwrite && c.m >= c.n ? all : c.jobu;
}

struct Svd : Gebrd {
  static constexpr Role role = Role::decompose;
  static constexpr auto limit_writes = none_after_failure;

  /// Each side that has vectors adds divide and conquer, and their product with one set of reflectors.
  static double flops(const Call& c, Count count) {
    const auto side = [&](SingularVectors job, Index order) {
      const Index vectors = job == all ? order : c.k;
      return job == none ? 0 : count({Routine::stedc, c.k}) + count({Routine::unmqr, c.k, vectors, order});
    };
    return flops_for_values(c, count) + side(left_job(c), c.m) + side(right_job(c), c.n);
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.arguments.a.destroyed = left_job(p.call) != overwrite && right_job(p.call) != overwrite;
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const Range steps{0, r.call.k};
    const HostView<const T> u = left_job(r.call) == overwrite ? r.out.a.col_block(steps) : r.out.u;
    const HostView<const T> vt = right_job(r.call) == overwrite ? r.out.a.row_block(steps) : r.out.z;
    errors.add("the decomposition", svd_error<T>(r.matrix, r.out.d, u, vt));
    if (u.empty() || vt.empty()) check_singular_values(r, errors);
  }
};

Call svd(Routine routine, Index m, Index n, SingularVectors jobu, SingularVectors jobvt = thin) {
  return {.routine = routine, .n = n, .m = m, .jobu = jobu, .jobvt = jobvt};
}

struct Gesdd : Svd {
  static Calls variants(Routine r, Index n, Index) {
    const Index m = a_little_longer(n);
    return {svd(r, m, n, none), svd(r, m, n, overwrite), svd(r, n, m, overwrite), svd(r, m, n, all),
            svd(r, n, m, thin), svd(r, 2 * n, n, thin),  svd(r, n, 2 * n, all)};
  }
  static Calls samples(Routine r, Index n, Index) { return {svd(r, longer(n), n, thin)}; }
};

struct Gesvd : Svd {
  static Calls variants(Routine r, Index n, Index) {
    const Index m = a_little_longer(n);
    return {svd(r, n, n, thin, overwrite), svd(r, n, m, none, all),           svd(r, n, m, overwrite, thin),
            svd(r, 2 * n, n, all, none),   svd(r, 2 * n, n, none, overwrite), svd(r, n, 2 * n, none, none)};
  }
  static Calls samples(Routine r, Index n, Index) { return {svd(r, n, a_little_longer(n), overwrite, all)}; }
};

struct Gelsd : LeastSquares {
  static constexpr Family family = Family::bidiagonal;
  static constexpr Role role = Role::fit;
  static constexpr auto limit_writes = none_after_failure;

  static Calls variants(Routine r, Index n, Index nrhs) {
    const Index m = a_little_longer(n);
    return {{r, n, nrhs, m}, {r, m, nrhs, n}, {r, n, nrhs, 2 * n}, {r, 2 * n, nrhs, n}};
  }
  static Calls samples(Routine r, Index n, Index nrhs) {
    return {{r, n, nrhs, a_little_longer(n)}, {r, longer(n), nrhs, n}};
  }

  /// Both sets of reflectors are applied to B.
  static double flops(const Call& c, Count count) {
    return flops_for_values(c, count) + count({Routine::unmqr, c.k, c.nrhs, c.m}) +
           count({Routine::unmqr, c.k, c.nrhs, c.n});
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    LeastSquares::pose(p);
    p.rcond = static_cast<Real<T>>(p.call.rcond);
    p.arguments.a.destroyed = true;
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    check_singular_values(r, errors);
    errors.add("X or the rank", gelsd_error<T>(r.matrix, r.in.b.row_block({0, r.call.m}),
                                               {r.out.b, r.out.d, r.in.rcond, r.out.found}));
  }
};

}  // namespace

constinit const Description described::gebrd = describe<Gebrd>();
constinit const Description described::ungbr = describe<Ungbr>();
constinit const Description described::unmbr = describe<Unmbr>();
constinit const Description described::gesdd = describe<Gesdd>();
constinit const Description described::gesvd = describe<Gesvd>();
constinit const Description described::gelsd = describe<Gelsd>();

}  // namespace tandem::testing
