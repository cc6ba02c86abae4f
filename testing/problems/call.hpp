// A call as a value, so that one test can range over routines, options and sizes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <vector>

#include "problems/routines.hpp"
#include "tandem/eigen.hpp"
#include "tandem/options.hpp"
#include "tandem/view.hpp"

namespace tandem::testing {

/// The factors that a routine makes or takes, or the form of its eigenproblem.
enum class Family : std::uint8_t {
  none,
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
  multiply,          ///< forms a product with A, as the BLAS does
  reduce,            ///< overwrites A with a simpler matrix that has the same eigenvalues or singular values
  refine,            ///< puts the solution in X, and overwrites A with them only if `iter` is negative
  diagonalize,       ///< gives eigenvalues, and perhaps vectors
  decompose,         ///< destroys A for its eigenvalues or singular values, and perhaps vectors of each side
  fit,               ///< destroys A, and overwrites B with the shortest of the best solutions
};

/// Which fields of a Call, and which arrays, a routine has a use for.
struct Takes {
  bool k, nrhs, uplo, trans, transb, diag, side, norm, itype, jobz, compz, subset, increments, active, vect;
  bool jobu, jobvt, jobvl, jobvr, balanc, sense, sorts, rcond;
  bool depth;      ///< k is that of a product, and so may exceed m and n
  bool unitary;    ///< a complex `trans` cannot be T
  bool symmetric;  ///< a complex `trans` cannot be C
  bool panels;     ///< the panel policy matters
  bool a, writes_a, ipiv, tau;
};

/// What the routine list says of a routine, and where the rest is said.
struct Listing {
  Routine routine;
  std::string_view name;                  ///< the complex one, such as "ungqr"
  std::string_view real_name;             ///< such as "orgqr"
  std::array<std::string_view, 4> names;  ///< LAPACK's for s, d, c and z; empty where there is none
  Takes takes;
  const Description* description;
};

/// In the order of `Routine`.
extern const std::array<Listing, routine_count> listings;

inline const Listing& listing(Routine routine) { return listings.at(static_cast<std::size_t>(routine)); }

/// The sizes that a routine is passed, under LAPACK's names.
struct Sizes {
  Index m, n, k, nrhs, nb;
};

/// The matrix that is factored or reduced is m x n, also for a routine that only takes the result. For all
/// that apply reflectors, B stands for LAPACK's C.
struct Call {
  Routine routine = Routine::getrf;
  Index n = 0;
  Index nrhs = 0;  ///< B's columns, or its rows if it is multiplied from the right
  Index m = n;
  Uplo uplo = Uplo::lower;
  Op trans = Op::none;
  Diag diag = Diag::non_unit;
  Side side = Side::left;
  Norm norm = Norm::one;
  Index k = std::min(m, n);  ///< pivots, reflectors, the vectors that ungbr forms, or a product's depth
  Pencil itype = Pencil::ax_lbx;
  Job jobz = Job::vectors;  ///< or gees's jobvs, or hseqr's job, which is S for vectors
  Basis compz = Basis::identity;
  Subset subset = All{};
  Index incx = 1;
  Index incy = 1;
  Precision precision = Precision::split_fp16;  ///< the setting under which `invoke` runs a mixed solver
  Range active = {0, n};                        ///< ilo - 1, ..., ihi - 1
  BidiagonalFactor vect = BidiagonalFactor::q;
  SingularVectors jobu = SingularVectors::thin;  ///< or gesdd's jobz
  SingularVectors jobvt = SingularVectors::thin;
  Job jobvl = Job::vectors;
  Job jobvr = Job::vectors;
  Balance balanc = Balance::both;
  Sense sense = Sense::none;
  bool sorts = false;  ///< whether gees puts the left half-plane first
  double rcond = -1;
  Index nb = 36;  ///< the most reflectors in a block of geqrt's; this is Julia's number
  Op transb = Op::none;

  [[nodiscard]] const Takes& takes() const { return listing(routine).takes; }
  [[nodiscard]] const Description& description() const { return *listing(routine).description; }
  [[nodiscard]] Family family() const;
  [[nodiscard]] Role role() const;
  [[nodiscard]] Sizes sizes() const;

  /// The same sizes and options, for another routine.
  [[nodiscard]] Call as(Routine other) const;

  /// Whether it overwrites A with factors.
  [[nodiscard]] bool factors() const { return role() == Role::factor || role() == Role::factor_and_solve; }
  [[nodiscard]] bool solves() const { return role() == Role::solve || role() == Role::factor_and_solve; }
  [[nodiscard]] bool refines() const { return role() == Role::refine; }
  [[nodiscard]] bool diagonalizes() const { return role() == Role::diagonalize; }
  [[nodiscard]] bool decomposes() const { return role() == Role::decompose; }
  [[nodiscard]] bool has_reflectors() const { return family() == Family::qr || family() == Family::lq; }

  /// Whether it is a Hermitian eigensolver, or a step of one.
  [[nodiscard]] bool is_spectral() const { return is_two_sided() && !is_general(); }

  /// Whether it is the general eigensolver, an SVD or a step of either.
  [[nodiscard]] bool is_general() const { return family() >= Family::hessenberg; }
  [[nodiscard]] bool is_two_sided() const { return family() >= Family::hermitian; }

  /// Whether it takes a subset, and so leaves its vectors in Z.
  [[nodiscard]] bool selects() const { return takes().subset; }
  [[nodiscard]] bool wants_vectors() const;

  /// Whether it leaves a result in A, or a device may destroy it.
  [[nodiscard]] bool writes_a() const;

  [[nodiscard]] bool has_panels() const { return takes().panels; }
  [[nodiscard]] bool has_stages() const { return diagonalizes() && has_panels(); }
  [[nodiscard]] bool has_pivots() const { return takes().ipiv; }
  [[nodiscard]] bool has_tau() const { return takes().tau; }

  /// Whether it has a B whose columns, or rows, are each overwritten with a result of their own.
  [[nodiscard]] bool has_b() const { return solves() || role() == Role::apply || role() == Role::fit; }

  /// Of the Q, P or square A that it forms or applies.
  [[nodiscard]] Index order() const;

  /// The rows and the columns of op(A).
  [[nodiscard]] Index equations() const { return trans == Op::none ? m : n; }
  [[nodiscard]] Index unknowns() const { return trans == Op::none ? n : m; }

  [[nodiscard]] bool in_triangle(Index i, Index j) const { return uplo == Uplo::lower ? i >= j : i <= j; }

  /// Whether entry (i, j) of A is input.
  [[nodiscard]] bool reads(Index i, Index j) const;

  /// Whether entry (i, j) of A is any of its business, as input or as output.
  [[nodiscard]] bool refers_to(Index i, Index j) const;
};

using Calls = std::vector<Call>;

/// Each of the calls with every combination of the options that it takes: uplo, trans, diag, side, norm,
/// itype, jobz, compz, vect, jobvl and jobvr.
Calls with_every_option(Calls calls);

inline Calls operator+(Calls first, const Calls& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Real floating-point operations, as LAPACK Working Note 41 counts them where it has a count.
double flops(const Call& call, bool complex);

/// A subset as LAPACK's arguments. Those that the range leaves unused have values that it would refuse.
struct Bounds {
  char range = 'A';
  double vl = 1;
  double vu = -1;
  Index il = -1;
  Index iu = -7;
};

Bounds bounds_of(const Subset& subset);

inline SchurJob schur_job(Job job) { return job == Job::vectors ? SchurJob::form : SchurJob::values; }

std::ostream& operator<<(std::ostream& out, const Call& call);

}  // namespace tandem::testing
