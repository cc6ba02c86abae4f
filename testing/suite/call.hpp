// A call as a value, so that one test can range over routines, options, sizes and settings.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <vector>

#include "support/array.hpp"
#include "tandem/eigen.hpp"
#include "tandem/options.hpp"
#include "tandem/view.hpp"

namespace tandem::suite {

using testing::Memory;

// clang-format off
/// The names are the complex ones, for real scalars too.
enum class Routine : std::uint8_t {
  getrf, getrs, gesv, getri, gecon,
  potrf, potrs, posv, potri, pocon, lauum,
  trtrs, trtri, trcon,
  geqrf, ungqr, unmqr,
  gelqf, unglq, unmlq,
  gels,
  hemv, hetrd, ungtr, unmtr, stedc,
  heevd, heev, heevx, heevr,
  hegst, hegvd, hegv, hegvx,
  mixed_gesv, mixed_posv, mixed_gels,
  gehrd, unghr, unmhr, hseqr, geev, geevx, gees,
  gebrd, ungbr, unmbr, gesdd, gesvd, gelsd,
};
// clang-format on

/// The factors that a routine makes or takes, or the form of its eigenproblem.
enum class Family : std::uint8_t {
  lu,
  cholesky,
  triangular,  ///< such a matrix is its own factor
  qr,
  lq,
  hermitian,
  tridiagonal,  ///< d and e take the place of A
  pencil,       ///< A is Hermitian, and B positive definite
  hessenberg,
  bidiagonal,
};

/// What a routine does about them.
enum class Role : std::uint8_t {
  factor,            ///< overwrites A with them
  factor_and_solve,  ///< and B with the solution
  solve,             ///< overwrites B with the solution
  apply,             ///< overwrites B with its product with Q
  expand,            ///< overwrites them with an inverse, Q or their product
  estimate,          ///< gives the reciprocal of the condition number
  multiply,          ///< adds the product of A and x to y
  reduce,            ///< overwrites A with a simpler matrix that has the same eigenvalues or singular values
  refine,            ///< puts the solution in X, and overwrites A with them only if `iter` is negative
  diagonalize,       ///< gives eigenvalues, and perhaps vectors
  decompose,         ///< destroys A for its eigenvalues or singular values, and perhaps vectors of each side
  fit,               ///< destroys A, and overwrites B with the shortest of the best solutions
};

/// A is always m x n. For unmqr and unmlq it is just the reflectors, and for unmbr it is all that gebrd
/// left. For all that apply reflectors, B stands for LAPACK's C.
struct Call {
  Routine routine = Routine::getrf;
  Index n = 0;
  Index nrhs = 0;  ///< B's columns, or its rows if Q is applied from the right
  Index m = n;
  Uplo uplo = Uplo::lower;
  Op trans = Op::none;
  Diag diag = Diag::non_unit;
  Side side = Side::left;
  Norm norm = Norm::one;
  Index k = std::min(m, n);  ///< the number of pivots or reflectors; ungqr, unglq and ungbr take others
  Pencil itype = Pencil::ax_lbx;
  Job jobz = Job::vectors;  ///< or hseqr's job, which is S for vectors
  Basis compz = Basis::identity;
  Subset subset = All{};
  Index incx = 1;
  Index incy = 1;
  Precision precision = Precision::split_fp16;  ///< the setting that a mixed-precision solver runs under
  Range active = {0, n};                        ///< ilo - 1, ..., ihi - 1
  BidiagonalFactor vect = BidiagonalFactor::q;
  SingularVectors jobu = SingularVectors::thin;  ///< or gesdd's jobz
  SingularVectors jobvt = SingularVectors::thin;
  Job jobvl = Job::vectors;
  Job jobvr = Job::vectors;  ///< or gees's jobvs
  Balance balanc = Balance::both;
  Sense sense = Sense::none;
  bool sorts = false;  ///< whether gees puts the left half-plane first

  [[nodiscard]] Family family() const;
  [[nodiscard]] Role role() const;

  /// Whether it overwrites A with factors.
  [[nodiscard]] bool factors() const { return role() == Role::factor || role() == Role::factor_and_solve; }
  [[nodiscard]] bool solves() const { return role() == Role::solve || role() == Role::factor_and_solve; }
  [[nodiscard]] bool refines() const { return role() == Role::refine; }
  [[nodiscard]] bool diagonalizes() const { return role() == Role::diagonalize; }
  [[nodiscard]] bool decomposes() const { return role() == Role::decompose; }
  [[nodiscard]] bool has_reflectors() const { return family() == Family::qr || family() == Family::lq; }

  /// Whether it is a Hermitian eigensolver, or a step of one.
  [[nodiscard]] bool is_spectral() const { return family() >= Family::hermitian && !is_general(); }

  /// Whether it is the general eigensolver, an SVD or a step of either.
  [[nodiscard]] bool is_general() const { return family() >= Family::hessenberg; }

  [[nodiscard]] bool is_two_sided() const { return is_spectral() || is_general(); }

  /// Whether it takes a subset, and so leaves its vectors in Z.
  [[nodiscard]] bool selects() const;
  [[nodiscard]] bool wants_vectors() const;

  /// The jobu and jobvt with which gesvd does what this SVD does.
  [[nodiscard]] SingularVectors left_vectors() const;
  [[nodiscard]] SingularVectors right_vectors() const;

  /// Of the Q or P that it forms or applies, in the general families.
  [[nodiscard]] Index order_of_factor() const;

  /// The k of ungbr and unmbr: the other dimension of the matrix that gebrd reduced.
  [[nodiscard]] Index bidiagonal_k() const;

  /// Whether it leaves a result in A, or may destroy it.
  [[nodiscard]] bool writes_a() const;

  /// Whether the panel policy matters to it.
  [[nodiscard]] bool has_panels() const;

  [[nodiscard]] bool has_pivots() const { return family() == Family::lu && role() != Role::estimate; }
  [[nodiscard]] bool has_tau() const;
  [[nodiscard]] bool makes_tau() const { return has_tau() && (factors() || role() == Role::reduce); }

  /// Whether it has a B whose columns, or rows, are each overwritten with a result of their own.
  [[nodiscard]] bool has_b() const { return solves() || role() == Role::apply || role() == Role::fit; }

  [[nodiscard]] Index rows_of_b() const;
  [[nodiscard]] Index cols_of_b() const;

  /// The rows of B that hold input. For gels and gelsd, the others are only room for the solution.
  [[nodiscard]] Index rows_given_in_b() const;

  /// The rows of B that a solution takes.
  [[nodiscard]] Index rows_of_x() const { return trans == Op::none ? n : m; }

  [[nodiscard]] bool in_triangle(Index i, Index j) const {
    return i < m && (uplo == Uplo::lower ? i >= j : i <= j);
  }

  /// Whether entry (i, j) of A is input.
  [[nodiscard]] bool reads(Index i, Index j) const;

  /// Whether entry (i, j) of A is any of its business, as input or as output.
  [[nodiscard]] bool refers_to(Index i, Index j) const;
};

inline SchurJob job_of_hseqr(const Call& call) {
  return call.jobz == Job::vectors ? SchurJob::form : SchurJob::values;
}

/// LU, Cholesky and their solves.
inline bool is_basic(const Call& call) { return !call.has_reflectors() && (call.factors() || call.solves()); }

/// The routines with reflectors, with every side and trans: QR of m x n, LQ of n x m, and gels of both.
/// ungqr and unglq take all n reflectors. Needs m >= n.
std::vector<Call> every_reflector_variant(Index m, Index n, Index nrhs);

/// The eigensolvers and their steps, with every option for each triangle, though not in every combination.
std::vector<Call> every_spectral_variant(Index n, Index nrhs);

/// gehrd, unghr, and unmhr with every side and trans.
std::vector<Call> every_hessenberg_variant(Index n, Range active, Index nrhs);

/// gebrd of m x n, ungbr of both factors, thin and whole, and unmbr with every vect, side and trans.
std::vector<Call> every_bidiagonal_variant(Index m, Index n, Index nrhs);

/// Those and their drivers, with every option and kind of shape, though not in every combination.
std::vector<Call> every_general_variant(Index n, Index nrhs);

/// Each of them once or twice, so that tall and wide matrices take each of their paths.
std::vector<Call> every_general_routine(Index n, Index nrhs);

/// The mixed-precision solvers: both triangles, and least squares of m x n and n x m with either trans.
std::vector<Call> every_mixed_variant(Index m, Index n, Index nrhs, Precision precision);

/// Every routine with every option. A has order n, or is longer by up to a third, or for an SVD by up to n.
std::vector<Call> every_variant(Index n, Index nrhs);

/// Every routine once, most of those that overwrite a triangle once for each, and gels both tall and wide.
std::vector<Call> every_routine(Index n, Index nrhs);

/// The same without heev, heevr, hegv and geev, which on a device are cases of heevd, heevx, hegvd and geevx.
std::vector<Call> every_algorithm(Index n, Index nrhs);

/// Those of the calls that `keep` holds for. It may be a member, such as &Call::solves.
template <class Predicate>
std::vector<Call> only(Predicate keep, std::vector<Call> calls) {
  std::erase_if(calls, std::not_fn(keep));
  return calls;
}

/// Those of the calls that exist for T. The mixed-precision solvers have no single-precision form. The
/// complex ones get TF32, as their split products of small matrices go in many pieces, and are slow.
template <Scalar T>
std::vector<Call> offered(std::vector<Call> calls) {
  if (std::same_as<Real<T>, float>) std::erase_if(calls, std::mem_fn(&Call::refines));
  for (Call& call : calls) call.precision = is_complex<T> ? Precision::tf32 : call.precision;
  return calls;
}

struct Placement {
  Memory a = Memory::host;
  Memory column = a;  ///< the pivots, tau, the eigenvalues and the like, U, VL and hemv's x
  Memory b = a;       ///< also X, Z, V^H, VR, e, taup and hemv's y
};

/// How a call is run. An empty block is the tuned one.
struct Setup {
  std::optional<Index> block = std::nullopt;
  Panel panel = Panel::automatic;
  Placement placement = {};
  Stages stages = Stages::automatic;

  [[nodiscard]] Options options() const { return {.panel = panel, .block = block, .stages = stages}; }
};

/// Every combination, with both panel policies if the call has panels, and with two stages too if it can take
/// them.
std::vector<Setup> setups(const Call& call, const std::vector<std::optional<Index>>& blocks,
                          const std::vector<Placement>& placements = {{Memory::host}, {Memory::device}});

/// For a test whose cost is the square of a call's steps. A mixed-precision solver has many, and takes each
/// placement with one panel policy, in turn.
std::vector<Setup> setups_for_sweep(const Call& call, Index block, const std::vector<Placement>& placements);

inline constexpr std::optional<Index> tuned = std::nullopt;

/// A call's arrays, each in a Holder of its elements. Those that the routine does not take are empty.
///
/// hemv's vectors are columns if their increment is 1 or -1, and else rows with that leading dimension.
template <Scalar T, template <class> class Holder>
struct ArraySet {
  Holder<T> a = {};
  Holder<Index> ipiv = {};
  Holder<T> tau = {};
  Holder<T> b = {};          ///< or hemv's x
  Holder<Real<T>> d = {};    ///< a diagonal, real eigenvalues, singular values or geevx's scale
  Holder<Real<T>> e = {};    ///< or wi
  Holder<T> z = {};          ///< or X, V^H, VR or hemv's y
  Holder<Index> marks = {};  ///< isuppz or ifail
  Holder<T> taup = {};
  Holder<T> w = {};  ///< geev's, or its wr
  Holder<T> u = {};  ///< or VL
  Holder<Real<T>> rconde = {};
  Holder<Real<T>> rcondv = {};
};

/// The set of convert(array) for each array of another.
template <Scalar T, template <class> class Holder>
ArraySet<T, Holder> converted(auto& from, auto convert) {
  return {convert(from.a), convert(from.ipiv),   convert(from.tau),   convert(from.b),    convert(from.d),
          convert(from.e), convert(from.z),      convert(from.marks), convert(from.taup), convert(from.w),
          convert(from.u), convert(from.rconde), convert(from.rcondv)};
}

/// Calls visit(name, array, ...) with each array of some sets.
void for_each_array(auto visit, auto&... sets) {
  visit("A", sets.a...);
  visit("ipiv", sets.ipiv...);
  visit("tau", sets.tau...);
  visit("B or x", sets.b...);
  visit("d, w, s or scale", sets.d...);
  visit("e or wi", sets.e...);
  visit("Z, X, V^H, VR or y", sets.z...);
  visit("isuppz or ifail", sets.marks...);
  visit("taup", sets.taup...);
  visit("w or wr", sets.w...);
  visit("U or VL", sets.u...);
  visit("rconde", sets.rconde...);
  visit("rcondv", sets.rcondv...);
}

/// A call's single numbers, which are always on the host.
template <Scalar T>
struct Numbers {
  T alpha = 0;
  T beta = 0;
  Real<T> anorm = 0;  ///< or geevx's abnrm
  Real<T> rcond = -1;
  Index found = -1;  ///< the eigenvalues in a subset, gelsd's rank or gees's sdim
  Index iter = -99;
  Index ilo = -1;
  Index ihi = -1;
};

/// A call's data, wherever it lives.
template <Scalar T>
struct Operands : ArraySet<T, MatrixView> {
  Numbers<T>& numbers;
};

template <Scalar T>
Operands<T> operands_of(auto& arrays, Numbers<T>& numbers) {
  return {converted<T, MatrixView>(arrays, [](auto& array) { return array.view(); }), numbers};
}

enum class Letters : std::uint8_t { upper_case, lower_case };

/// Makes the call through the C interface.
template <Scalar T>
Index invoke(const Call& call, const Operands<T>& operands, Letters letters = Letters::upper_case);

std::ostream& operator<<(std::ostream& out, const Call& call);
std::ostream& operator<<(std::ostream& out, const Setup& setup);

}  // namespace tandem::suite
