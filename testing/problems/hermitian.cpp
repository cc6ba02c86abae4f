// The Hermitian eigensolvers, standard and generalized, and their steps.
#include "checks/eigen_error.hpp"
#include "problems/description.hpp"
#include "support/hermitian_matrices.hpp"

namespace tandem::testing {
namespace {

constexpr Uplo upper = Uplo::upper;

struct Hermitian : Defaults {
  static constexpr Family family = Family::hermitian;
  static constexpr Form form = Form::hermitian;
};

struct Hemv : Hermitian {
  static constexpr Role role = Role::multiply;

  static Calls variants(Routine routine, Index n, Index) {
    return {{routine, n}, {.routine = routine, .n = n, .uplo = upper, .incx = 3, .incy = -2}};
  }
  static Calls samples(Routine routine, Index n, Index) {
    return {{.routine = routine, .n = n, .incx = -2, .incy = 3}};
  }

  /// y may be a row.
  static void limit_writes(const Call&, const Ending&, Regions& may) { may.z = everywhere; }

  static double flops(const Call& c, Count count) {
    const double n = to_double(c.n);
    return count(n * n + 2 * n, n * n);
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    const auto vector = [&, n = p.call.n](Index increment, std::uint64_t which) {
      const bool dense = std::abs(increment) == 1;
      return p.random({.rows = dense ? n : 1, .cols = dense ? 1 : n}, which);
    };
    p.b = vector(p.call.incx, 1);
    p.z = vector(p.call.incy, 2);
    const Matrix<T> factors = p.random({.rows = 2, .cols = 1}, 3);
    p.alpha = p.purpose == Purpose::suite ? factors(0) : T(tester_alpha);
    p.beta = p.purpose == Purpose::suite ? factors(1) : T(tester_hemv_beta);
  }

  /// A vector lies backwards if its increment is negative.
  template <Scalar T>
  static Matrix<T> as_column(HostView<const T> vector, Index increment) {
    const Index n = vector.rows() * vector.cols();
    Matrix<T> column(n, 1);
    for (Index i = 0; i < n; ++i)
      column(increment > 0 ? i : n - 1 - i) = vector.cols() == 1 ? vector(i, 0) : vector(0, i);
    return column;
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const Call& c = r.call;
    errors.add("y", hemv_error<T>(c.uplo, r.in.alpha, r.matrix, as_column(r.in.b, c.incx), r.in.beta,
                                  as_column(r.in.z, c.incy), as_column(r.out.z, c.incy)));
  }
};

struct Hetrd : Hermitian {
  static constexpr Role role = Role::reduce;

  static double flops(const Call& c, Count count) {
    const double n = to_double(c.n);
    return count(2 * n * n * n / 3 + 5 * n * n / 2 - n / 6, 2 * n * n * n / 3 + n * n - 5 * n / 3);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const Uplo uplo = r.call.uplo;
    if (r.rules != Rules::peer)
      errors.require("T in A", holds_tridiagonal<T>(uplo, r.out.a, r.out.d, r.out.e));
    errors.add("the reduction", hetrd_error<T>(uplo, r.matrix, r.out.a, r.out.d, r.out.e, r.out.tau));
  }
};

struct FromHetrd : Hermitian {
  /// The reflectors lie beyond the tridiagonal band.
  static bool reads(const Call& c, Index i, Index j) { return c.in_triangle(i, j) && std::abs(i - j) > 1; }

  static double flops(const Call& c, Count count) {
    return count({c.has_b() ? Routine::unmqr : Routine::ungqr, std::max<Index>(c.n - 1, 0), c.nrhs});
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.run(Routine::hetrd);
    Defaults::pose(p);
  }
};

struct Ungtr : FromHetrd {
  static constexpr Role role = Role::expand;
  static constexpr bool fills_a = true;

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("Q", ungtr_error<T>(r.call.uplo, r.in.a, r.in.tau, r.out.a));
  }
};

struct Unmtr : FromHetrd {
  static constexpr Role role = Role::apply;

  static Calls samples(Routine routine, Index n, Index nrhs) { return {{routine, n, nrhs, n, upper}}; }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const Call& c = r.call;
    errors.add("C", unmtr_error<T>(c.side, c.uplo, c.trans, r.in.a, r.in.tau, r.in.b, r.out.b));
  }
};

/// All eigenvalues, to judge a subset or values without vectors by. A tester's come with a full set of
/// vectors, whose check proves them.
template <Scalar T>
std::vector<double> spectrum_of(Eigenproblem<T> problem, Purpose purpose) {
  if (purpose == Purpose::suite) return host_spectrum(problem);
  Arrays<T> all;
  all.a = Matrix<T>(problem.a);
  all.b = Matrix<T>(problem.b);
  run_step(purpose,
           {.routine = problem.pencil ? Routine::hegvd : Routine::heevd,
            .n = problem.a.rows(),
            .uplo = problem.uplo,
            .itype = problem.pencil.value_or(Pencil::ax_lbx)},
           all);
  problem.factor = all.b;
  if (!passes(eigenpairs_error<T>(problem, all.d, all.a)) ||
      !passes(cholesky_error<T>(problem.uplo, problem.b, all.b)))
    throw std::runtime_error("the run with all vectors, which the check needs, went wrong");
  return {all.d.data(), all.d.data() + all.d.rows()};
}

/// How many places of isuppz or ifail LAPACK promises to fill, for `found` eigenvalues.
Index remarks_promised(const Call& c, Index found) {
  if (!c.selects() || !c.wants_vectors()) return 0;
  if (c.routine != Routine::heevr) return found;
  return found == c.n && !std::holds_alternative<Interval>(c.subset) ? 2 * found : 0;
}

/// ifail is zero. A device's isuppz gives every vector all rows, and any other's at least rows that exist.
bool remarks_are_right(const Call& c, HostView<const Index> remarks, Index found, Rules rules) {
  for (Index k = 0; k < remarks_promised(c, found); ++k) {
    const Index remark = remarks(k, 0);
    const bool support =
        rules == Rules::device ? remark == (k % 2 == 0 ? 1 : c.n) : 1 <= remark && remark <= c.n;
    if (c.routine == Routine::heevr ? !support : remark != 0) return false;
  }
  return true;
}

/// The most eigenvalues that the subset can hold.
Index room_in(const Call& c) {
  const auto* const places = std::get_if<Range>(&c.subset);
  return places != nullptr ? places->size() : c.n;
}

struct Eigensolver : Hermitian {
  static constexpr Role role = Role::diagonalize;
  static constexpr bool fills_a = true;
  static constexpr bool checks_failures = true;

  static bool reads_b(const Call& c, Index i, Index j) { return c.in_triangle(i, j); }

  static void limit_writes(const Call& c, const Ending& ending, Regions& may) {
    const auto triangle = [&c](Index i, Index j) { return c.in_triangle(i, j); };
    if (ending.rules == Rules::lapack) {
      if (!c.writes_a()) may.a = triangle;
      may.d = may.ifail = everywhere;
    } else if (ending.info > 0) {
      may = {};
    } else {
      const Index found = c.selects() ? ending.found : c.n;
      may.d = [found](Index i, Index) { return i < found; };
      if (may.z) may.z = [found](Index, Index j) { return j < found; };
      may.ifail = [count = remarks_promised(c, found)](Index i, Index) { return i < count; };
    }
    may.b = triangle;
  }

  /// Nominal: divide and conquer without deflation, or for eigenvalues alone the QR iteration.
  static double flops(const Call& c, Count count) {
    const Call steps{.n = c.n,
                     .nrhs = c.wants_vectors() ? room_in(c) : 0,
                     .compz = c.wants_vectors() && room_in(c) > 0 ? Basis::identity : Basis::none};
    const auto of = [&](Routine step) { return count(steps.as(step)); };
    const double standard = of(Routine::hetrd) + of(Routine::stedc) + of(Routine::unmtr);
    return c.takes().itype ? of(Routine::potrf) + of(Routine::hegst) + standard + of(Routine::trtrs)
                           : standard;
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    const Index n = p.call.n;
    if (p.call.takes().itype && p.b.data() == nullptr) p.b = overlap_matrix<T>(n, p.recipe.seed + 1);
    p.arguments.a.destroyed = !p.call.writes_a();
    p.arguments.d.rows = n;  // LAPACK's own drivers need that many, whatever the subset
    p.arguments.ifail.rows = 2 * n;
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const Call& c = r.call;
    const Index found = c.selects() ? r.out.found : c.n;
    if (c.selects() && !errors.require("m", 0 <= found && found <= (r.info > 0 ? 0 : room_in(c)))) return;
    if (r.info > 0 || c.n == 0) return;

    Eigenproblem<T> problem{c.uplo, r.matrix};
    if (c.takes().itype) {
      problem = {c.uplo, r.matrix, c.itype, r.overlap};
      if (r.purpose == Purpose::tester) problem.factor = r.out.b;
      errors.add("the factor of B", cholesky_error<T>(c.uplo, r.overlap, r.out.b));
    }
    if (!r.out.ifail.empty())
      errors.require("isuppz or ifail", remarks_are_right(c, r.out.ifail, found, r.rules));
    check_pairs(r, problem, r.out.d.row_block({0, found}), errors);
  }

  template <Scalar T>
  static void check_pairs(const Result<T>& r, const Eigenproblem<T>& problem, Input<Real<T>> w,
                          Errors& errors) {
    const Call& c = r.call;
    if (c.wants_vectors()) {
      // A device has one method for all drivers, and is held to its accuracy.
      const bool one_by_one = c.selects() && r.rules != Rules::device;
      const HostView<const T> z = (c.writes_a() ? r.out.a : r.out.z).col_block({0, w.rows()});
      errors.add("the eigenpairs", eigenpairs_error<T>(problem, w, z, Method::automatic,
                                                       one_by_one ? Orthogonality::by_accuracy
                                                                  : Orthogonality::by_construction));
      // A whole basis of eigenvectors leaves no eigenvalue out.
      if (w.rows() == c.n && std::holds_alternative<All>(c.subset)) return;
    }
    errors.add("w",
               eigenvalue_error<T>(r.once([&] { return spectrum_of(problem, r.purpose); }), c.subset, w));
  }
};

/// T is the reduction of the matrix, and the given basis is its Q.
struct Stedc : Eigensolver {
  static constexpr Family family = Family::tridiagonal;

  static Calls samples(Routine routine, Index n, Index) {
    return {{.routine = routine, .n = n, .compz = Basis::given}};
  }

  static double flops(const Call& c, Count count) {
    const double n = to_double(c.n);
    if (c.compz == Basis::none) return 30 * n * n;
    return (4.0 / 3 + (c.compz == Basis::given ? (count.complex ? 4 : 2) : 0)) * n * n * n;
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    const bool given = p.call.compz == Basis::given;
    if (given) p.matrix = p.a;
    p.run(Routine::hetrd);
    p.arguments.e.destroyed = true;
    if (given) {
      p.run(Routine::ungtr);
      p.z = std::move(p.a);
    } else {
      p.matrix = tridiagonal_matrix<T>(p.d, p.e);
    }
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    if (r.info == 0 && r.call.n > 0) check_pairs<T>(r, {.a = r.matrix}, r.out.d, errors);
  }
};

struct Heevd : Eigensolver {
  static Calls samples(Routine routine, Index n, Index) {
    return {{routine, n}, {.routine = routine, .n = n, .uplo = upper, .jobz = Job::values}};
  }
};

struct Heevd2Stage : Eigensolver {
  /// It is only another name for heevd.
  static Calls variants(Routine, Index, Index) { return {}; }

  /// The host LAPACK's own finds no vectors.
  template <Scalar T>
  static Index on_host(const Call& c, const Operands<T>& x) {
    return invoke_on_host(c.as(Routine::heevd), x);
  }
};

struct Heev : Eigensolver {
  static constexpr bool own_algorithm = false;

  static Calls variants(Routine routine, Index n, Index nrhs) {
    return Calls{{.routine = routine, .n = n, .jobz = Job::values}} + samples(routine, n, nrhs);
  }
  static Calls samples(Routine routine, Index n, Index) { return {{routine, n, 0, n, upper}}; }
};

/// All, some from the inside of the spectrum, and about half of a random matrix's.
std::array<Subset, 3> subsets(Index n) {
  return {All{}, Range{n / 4, n - n / 2 + n / 8}, Interval{-0.5, 1000}};
}

/// Each kind of subset with either triangle, one of which has vectors. heevx and heevr differ in which.
Calls every_subset(Routine routine, Index n, Index /*nrhs*/) {
  Calls calls;
  for (const Uplo uplo : {Uplo::lower, upper}) {
    for (const Subset& subset : subsets(n)) {
      const bool vectors =
          ((uplo == upper) != std::holds_alternative<Range>(subset)) == (routine == Routine::heevx);
      calls.push_back({.routine = routine,
                       .n = n,
                       .uplo = uplo,
                       .jobz = vectors ? Job::vectors : Job::values,
                       .subset = subset});
    }
  }
  return calls;
}

struct Heevx : Eigensolver {
  static constexpr auto variants = every_subset;
  static Calls samples(Routine routine, Index n, Index) {
    return {{.routine = routine, .n = n, .uplo = upper, .subset = subsets(n)[2]}};
  }
};

struct Heevr : Eigensolver {
  static constexpr bool own_algorithm = false;
  static constexpr auto variants = every_subset;
  static Calls samples(Routine routine, Index n, Index) { return {{routine, n}}; }
};

struct Hegst : Hermitian {
  static constexpr Family family = Family::pencil;
  static constexpr Role role = Role::reduce;
  static constexpr auto reads_b = Eigensolver::reads_b;

  static Calls samples(Routine routine, Index n, Index) {
    return {{routine, n}, {.routine = routine, .n = n, .uplo = upper, .itype = Pencil::abx_lx}};
  }

  static double flops(const Call& c, Count count) { return count({Routine::trtrs, c.n, c.n}); }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    if (p.b.data() == nullptr) p.b = overlap_matrix<T>(p.call.n, p.recipe.seed + 1);
    std::swap(p.a, p.b);
    p.run(Routine::potrf);
    std::swap(p.a, p.b);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("the reduction", hegst_error<T>(r.call.itype, r.call.uplo, r.matrix, r.in.b, r.out.a));
  }
};

Call pencil(Routine routine, Index n, Uplo uplo, int itype, Job jobz, const Subset& subset = All{}) {
  return {.routine = routine, .n = n, .uplo = uplo, .itype = Pencil(itype), .jobz = jobz, .subset = subset};
}

struct Hegvd : Eigensolver {
  static constexpr Family family = Family::pencil;

  static Calls variants(Routine routine, Index n, Index) {
    Calls calls{pencil(routine, n, Uplo::lower, 2, Job::values), pencil(routine, n, upper, 1, Job::values)};
    for (const Uplo uplo : {Uplo::lower, upper}) {
      for (const int itype : {1, 2, 3}) calls.push_back(pencil(routine, n, uplo, itype, Job::vectors));
    }
    return calls;
  }
  static Calls samples(Routine routine, Index n, Index) { return {{routine, n, 0, n, upper}}; }
};

struct Hegv : Hegvd {
  static constexpr bool own_algorithm = false;

  static Calls variants(Routine routine, Index n, Index) {
    return {pencil(routine, n, Uplo::lower, 3, Job::vectors), pencil(routine, n, upper, 2, Job::values)};
  }
  static Calls samples(Routine routine, Index n, Index) {
    return {pencil(routine, n, Uplo::lower, 2, Job::values)};
  }
};

struct Hegvx : Hegvd {
  static Calls variants(Routine routine, Index n, Index) {
    const auto subset = subsets(n);
    Calls calls{pencil(routine, n, Uplo::lower, 1, Job::values, subset[1]),
                pencil(routine, n, upper, 3, Job::values, subset[2])};
    for (const int itype : {1, 2, 3}) {
      calls.push_back(pencil(routine, n, Uplo::lower, itype, Job::vectors, subset.at(itype % 3)));
      calls.push_back(pencil(routine, n, upper, itype, Job::vectors, subset.at((itype + 1) % 3)));
    }
    return calls;
  }
  static Calls samples(Routine routine, Index n, Index) {
    return {pencil(routine, n, Uplo::lower, 3, Job::vectors, subsets(n)[1])};
  }
};

}  // namespace

constinit const Description described::hemv = describe<Hemv>();
constinit const Description described::hetrd = describe<Hetrd>();
constinit const Description described::ungtr = describe<Ungtr>();
constinit const Description described::unmtr = describe<Unmtr>();
constinit const Description described::stedc = describe<Stedc>();
constinit const Description described::heevd = describe<Heevd>();
constinit const Description described::heevd_2stage = describe<Heevd2Stage>();
constinit const Description described::heev = describe<Heev>();
constinit const Description described::heevr = describe<Heevr>();
constinit const Description described::heevx = describe<Heevx>();
constinit const Description described::hegst = describe<Hegst>();
constinit const Description described::hegvd = describe<Hegvd>();
constinit const Description described::hegv = describe<Hegv>();
constinit const Description described::hegvx = describe<Hegvx>();

}  // namespace tandem::testing
