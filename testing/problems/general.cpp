// The Hessenberg form, its Q, and the eigenproblems of a general matrix.
#include "checks/general_eigen_error.hpp"
#include "checks/reduction_error.hpp"
#include "problems/sentinels.hpp"
#include "problems/two_sided.hpp"

namespace tandem::testing {
namespace {

/// Rows and columns stay out at both ends, from n = 5.
Range inner_block(Index n) { return {n / 4, n - n / 5}; }

Call inner(Routine routine, Index n, Index nrhs) {
  return {.routine = routine, .n = n, .nrhs = nrhs, .active = inner_block(n)};
}

bool in_block(const Call& c, Index i, Index j) { return c.active.begin <= j && i < c.active.end; }

struct Gehrd : Defaults {
  static constexpr Family family = Family::hessenberg;
  static constexpr Role role = Role::reduce;

  static bool reads(const Call& c, Index i, Index j) { return i <= j || in_block(c, i, j); }

  static Calls variants(Routine routine, Index n, Index) { return {{routine, n}, inner(routine, n, 0)}; }
  static Calls samples(Routine routine, Index n, Index nrhs) {
    return {{.routine = routine, .n = n + n / 4, .nrhs = nrhs, .active = {n / 8, n / 8 + n}}};
  }

  /// The rows and columns outside the active block meet Q from one side.
  static double flops(const Call& c, Count count) {
    const double n = to_double(c.active.size()), both = 5 * n * n * n / 3;
    return count(both + n * n / 2 - 7 * n / 6, both - n * n - 2 * n / 3) +
           count({Routine::unmtr, c.active.size(), c.n - c.active.size()});
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    make_triangular_outside(p.call.active, p.a.view());
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    Matrix<T> without_sentinels;
    if (r.purpose == Purpose::suite) {
      without_sentinels = Matrix<T>(r.out.a);
      make_triangular_outside(r.call.active, without_sentinels.view());
    }
    const Input<T> factors = r.purpose == Purpose::suite ? without_sentinels : r.out.a;
    errors.add("the reduction", gehrd_error<T>(r.call.active, r.matrix, factors, r.out.tau));
  }
};

struct FromGehrd : Gehrd {
  static bool reads(const Call& c, Index i, Index j) { return in_block(c, i, j) && i > j + 1; }

  static double flops(const Call& c, Count count) {
    return count({c.has_b() ? Routine::unmtr : Routine::ungtr, c.active.size(), c.nrhs});
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    Gehrd::pose(p);
    p.run(Routine::gehrd);
    for (Index j = 0; j < p.tau.rows(); ++j) {
      if (!in_block(p.call, j + 1, j)) p.tau(j) = sentinel<T>();
    }
    Defaults::pose(p);
  }
};

struct Unghr : FromGehrd {
  static constexpr Role role = Role::expand;
  static constexpr bool fills_a = true;

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    errors.add("Q", unghr_error<T>(r.call.active, r.in.a, r.in.tau, r.out.a));
  }
};

struct Unmhr : FromGehrd {
  static constexpr Role role = Role::apply;

  static Calls variants(Routine routine, Index n, Index nrhs) {
    return half_each({routine, n, nrhs}, inner(routine, n, nrhs));
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const Call& c = r.call;
    errors.add("C", unmhr_error<T>(c.side, c.trans, c.active, r.in.a, r.in.tau, r.in.b, r.out.b));
  }
};

/// Their counts of operations are nominal, as the work depends on the matrix.
struct Eigensolver : Defaults {
  static constexpr Family family = Family::hessenberg;
  static constexpr Role role = Role::decompose;
  static constexpr auto limit_writes = none_after_failure;

  static double cubes(double factor, const Call& c, Count count) {
    const double half = factor * to_double(c.n) * to_double(c.n) * to_double(c.n) / 2;
    return count(half, half);
  }
};

/// H is the matrix after gehrd, with the reflectors still below it, and a Z that is given is their Q.
struct Hseqr : Eigensolver {
  static constexpr bool fills_a = true;

  static bool reads(const Call& c, Index i, Index j) { return i <= j || (in_block(c, i, j) && i == j + 1); }

  static Calls variants(Routine routine, Index n, Index nrhs) {
    return Calls{{.routine = routine, .n = n, .jobz = Job::values, .compz = Basis::none},
                 {routine, n},
                 {.routine = routine, .n = n, .compz = Basis::none, .active = inner_block(n)}} +
           samples(routine, n, nrhs);
  }
  static Calls samples(Routine routine, Index n, Index) {
    return {{.routine = routine, .n = n, .compz = Basis::given, .active = inner_block(n)}};
  }

  static double flops(const Call& c, Count count) {
    const double n = to_double(c.active.size());
    const double half = (c.jobz == Job::vectors ? 20 * to_double(c.n) : 20 * n / 3) * n * n / 2;
    return count(half, half);
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    Gehrd::pose(p);
    p.matrix = p.a;
    p.run(Routine::gehrd);
    p.arguments.a.destroyed = p.call.jobz == Job::values;
    if (p.call.compz == Basis::given) {
      p.z = p.a;
      p.run(Routine::unghr);
      std::swap(p.a, p.z);
    } else {
      fill_with(p.matrix.view(), [&](Index i, Index j) { return i > j + 1 ? T(0) : p.a(i, j); });
    }
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const Eigenvalues w = eigenvalues_of<T>(r.out.w, r.out.e);
    if (r.call.jobz == Job::values) return errors.add("the eigenvalues", geev_error<T>(r.matrix, w, {}, {}));
    errors.add("the Schur form", schur_error<T>(r.matrix, r.out.a, w, r.out.z));
  }
};

struct Gees : Eigensolver {
  static Calls variants(Routine routine, Index n, Index nrhs) {
    return Calls{{.routine = routine, .n = n, .jobz = Job::values, .sorts = true}, {routine, n}} +
           samples(routine, n, nrhs);
  }
  static Calls samples(Routine routine, Index n, Index) {
    return {{.routine = routine, .n = n, .sorts = true}};
  }

  static double flops(const Call& c, Count count) {
    return cubes(c.jobz == Job::vectors ? 25 : 40.0 / 3, c, count);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    const Eigenvalues w = eigenvalues_of<T>(r.out.w, r.out.e);
    const auto selected = [&](std::complex<double> value) { return r.call.sorts && value.real() < 0; };
    errors.require("the order", std::ranges::is_partitioned(w, selected));
    errors.require("sdim", std::ranges::count_if(w, selected) == r.out.found);
    errors.add("the Schur form", schur_error<T>(r.matrix, r.out.a, w, r.out.z));
  }
};

int sides_of(const Call& c) { return (c.jobvl == Job::vectors ? 1 : 0) + (c.jobvr == Job::vectors ? 1 : 0); }

struct Geev : Eigensolver {
  static constexpr bool own_algorithm = false;

  static Calls samples(Routine routine, Index n, Index) {
    return {{.routine = routine, .n = n, .jobvl = Job::values}};
  }

  static double flops(const Call& c, Count count) {
    return cubes(sides_of(c) == 0 ? 10 : 25 + 4.0 * sides_of(c) / 3, c, count);
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.arguments.a.destroyed = true;
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    if (r.call.n == 0) return;
    errors.add("the eigenpairs",
               geev_error<T>(r.matrix, eigenvalues_of<T>(r.out.w, r.out.e), r.out.u, r.out.z,
                             Method::automatic, r.rules == Rules::peer ? Phase::any : Phase::largest_real));
  }
};

struct Geevx : Geev {
  static constexpr bool own_algorithm = true;

  static bool leaves_schur_form(const Call& c) { return sides_of(c) > 0 || c.sense != Sense::none; }
  static bool senses(const Call& c, Sense what) { return c.sense == what || c.sense == Sense::both; }

  static Calls variants(Routine routine, Index n, Index) {
    using enum Job;
    const auto with = [&](Balance balanc, Job jobvl, Job jobvr, Sense sense) {
      return Call{
          .routine = routine, .n = n, .jobvl = jobvl, .jobvr = jobvr, .balanc = balanc, .sense = sense};
    };
    return {with(Balance::none, values, values, Sense::vectors),
            with(Balance::permute, vectors, vectors, Sense::values),
            with(Balance::scale, values, vectors, Sense::none),
            with(Balance::both, vectors, vectors, Sense::both)};
  }
  static Calls samples(Routine routine, Index n, Index) {
    return {{.routine = routine, .n = n, .sense = Sense::values}};
  }

  template <Scalar T>
  static void pose(Draft<T>& p) {
    p.arguments.a.destroyed = !leaves_schur_form(p.call);
    if (p.purpose == Purpose::suite) p.arguments.rconde.rows = p.arguments.rcondv.rows = p.call.n;
  }

  /// The estimates depend on the Schur form. The host LAPACK leaves that as it is, and so should find the
  /// same.
  template <Scalar T>
  static double error_in_rcondv(const Result<T>& r, const Eigenvalues& w) {
    if (r.purpose == Purpose::tester)
      return rcondv_error<T>(r.once([&] { return host_separations<T>(r.call.balanc, r.matrix); }), w,
                             r.out.rcondv);
    Arrays<T> again;
    again.a = Matrix<T>(r.out.a);
    run_step(r.purpose,
             {.routine = Routine::geevx,
              .n = r.call.n,
              .jobvl = Job::values,
              .jobvr = Job::values,
              .balanc = Balance::none,
              .sense = Sense::vectors},
             again);
    return distance<Real<T>>(r.out.rcondv, again.rcondv);
  }

  template <Scalar T>
  static void check(const Result<T>& r, Errors& errors) {
    if (r.call.n == 0) return;
    Geev::check(r, errors);
    const Eigenvalues w = eigenvalues_of<T>(r.out.w, r.out.e);
    const Balancing<T> balancing{{r.out.ilo - 1, r.out.ihi}, r.out.d, r.out.anorm};
    errors.add("the balancing", balancing_error<T>(r.matrix, balancing));
    if (leaves_schur_form(r.call)) errors.require("the Schur form", holds_schur_form<T>(r.out.a, w));
    if (!passes(errors.worst())) return;
    if (senses(r.call, Sense::values))
      errors.add("rconde", rconde_error<T>(balancing, w, r.out.u, r.out.z, r.out.rconde));
    if (senses(r.call, Sense::vectors)) errors.add("rcondv", error_in_rcondv(r, w));
  }
};

}  // namespace

constinit const Description described::gehrd = describe<Gehrd>();
constinit const Description described::unghr = describe<Unghr>();
constinit const Description described::unmhr = describe<Unmhr>();
constinit const Description described::hseqr = describe<Hseqr>();
constinit const Description described::geev = describe<Geev>();
constinit const Description described::geevx = describe<Geevx>();
constinit const Description described::gees = describe<Gees>();

}  // namespace tandem::testing
