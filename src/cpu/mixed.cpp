// The mixed-precision solvers. LAPACK's do not equilibrate, and their test for convergence passes NaN. It
// also passes errors of single precision in rows or columns that are small beside the others. So they see
// only systems that have neither, and their solution must be finite.
#include <algorithm>
#include <cmath>
#include <new>
#include <vector>

#include "core/settings.hpp"
#include "cpu/lapack.hpp"
#include "cpu/lapacke_call.hpp"

namespace tandem::cpu {
namespace {

// LAPACK's values for `iter`.
constexpr Index chose_double = -1;
constexpr Index out_of_range = -2;
constexpr Index did_not_converge = -31;

using core::Single;

/// Within a factor of two of the modulus, and infinite for NaN.
template <Scalar T>
double rough_modulus(T value) {
  const double sum = std::abs(std::real(value)) + std::abs(std::imag(value));
  return std::isnan(sum) ? std::numeric_limits<double>::infinity() : sum;
}

template <Scalar T>
bool is_finite(HostView<const T> a) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (std::isinf(rough_modulus(a(i, j)))) return false;
    }
  }
  return true;
}

template <Scalar T>
void copy(HostView<const T> from, HostView<T> to) {
  for (Index j = 0; j < to.cols() && to.rows() > 0; ++j) std::copy_n(&from(0, j), to.rows(), &to(0, j));
}

/// The `iter` for a system that LAPACK's refinement should not see, or 0. With `triangle`, A is Hermitian.
template <Scalar T>
Index obstacle(std::optional<Uplo> triangle, HostView<const T> a, HostView<const T> b) {
  const Index n = a.rows();
  // LAPACK indexes its single-precision copies with its own integers.
  const bool countable = n + b.cols() < std::numeric_limits<Int>::max() / n;
  if (!countable || core::settings().mixed_precision == core::Precision::fp64) return chose_double;

  std::vector<double> largest(static_cast<std::size_t>(triangle ? n : 2 * n));
  double* const in_row = largest.data();
  double* const in_column = triangle ? in_row : in_row + n;
  for (Index j = 0; j < n; ++j) {
    const Range rows{triangle == Uplo::lower ? j : 0, triangle == Uplo::upper ? j + 1 : n};
    double so_far = 0;
    for (Index i = rows.begin; i < rows.end; ++i) {
      const double size = triangle && i == j ? rough_modulus(std::real(a(i, j))) : rough_modulus(a(i, j));
      in_row[i] = std::max(in_row[i], size);
      so_far = std::max(so_far, size);
    }
    in_column[j] = std::max(in_column[j], so_far);
  }
  const auto [least, most] = std::ranges::minmax(largest);
  if (std::isinf(most) || !is_finite(b)) return out_of_range;
  constexpr double well_scaled = 0.1;  // LAPACK's expert drivers equilibrate below this
  return least < well_scaled * most ? chose_double : 0;
}

/// The work arrays of one of LAPACK's solvers.
template <Scalar T>
class Refinement {
 public:
  Refinement(Index n, Index nrhs)
      : work_(reserve<T>(n * std::max<Index>(nrhs, 1))),  // it also serves for the norm
        swork_(reserve<Single<T>>(n * (n + nrhs))),
        rwork_(reserve<double>(n)) {}

  /// `name` begins with the letter of the single precision, and `args` end at `ldx`.
  template <class Name, class... Args>
  Info run(Index& iter, Name name, Args... args) const {
    auto* const work = reinterpret_cast<T*>(work_.get());
    auto* const swork = reinterpret_cast<Single<T>*>(swork_.get());
    Int steps = 0;
    Info info;
    if constexpr (is_complex<T>) {
      info = lapacke<T>(name, args..., work, swork, reinterpret_cast<double*>(rwork_.get()), &steps);
    } else {
      info = lapacke<T>(name, args..., work, swork, &steps);
    }
    iter = steps;
    return info;
  }

 private:
  using Bytes = std::unique_ptr<std::byte[]>;

  template <class Element>
  static Bytes reserve(Index count) {
    const auto length = static_cast<std::size_t>(count + margin_after<Element>(1));
    return std::make_unique_for_overwrite<std::byte[]>(sizeof(Element) * length);
  }

  Bytes work_;
  Bytes swork_;
  Bytes rwork_;
};

/// The result of `routine(refinement, a, b, x)`, or none if A is unchanged and still needs double precision.
/// Either way `iter` says why.
template <Scalar T, class Routine>
std::optional<Info> refine(std::optional<Uplo> triangle, HostView<T> a, HostView<const T> b, HostView<T> x,
                           Index& iter, Routine routine) {
  iter = obstacle<T>(triangle, a, b);
  if (iter < 0) return {};
  std::optional<Refinement<T>> refinement;
  try {
    refinement.emplace(a.rows(), b.cols());
  } catch (const std::bad_alloc&) {
    iter = chose_double;
    return {};
  }
  const Info info = routine(*refinement, Operand(a, triangle), Operand(b), Operand(x));
  if (iter < 0 || is_finite<T>(x)) return info;
  iter = did_not_converge;  // the solution overflowed in single precision
  return {};
}

}  // namespace

template <Scalar T>
Info mixed_gesv(HostView<T> a, HostView<Index> ipiv, Given<HostView<const T>> b, HostView<T> x, Index& iter) {
  std::vector<Int> pivots(static_cast<std::size_t>(a.rows()));
  const auto routine = [&](const Refinement<T>& refinement, const auto& lu, const auto& rhs,
                           const auto& out) {
    return refinement.run(
        iter, [] { return is_complex<T> ? "cgesv_work" : "sgesv_work"; }, lu.rows(), rhs.cols(), lu.data(),
        lu.ld(), pivots.data(), rhs.data(), rhs.ld(), out.data(), out.ld());
  };
  if (const auto info = refine<T>({}, a, b, x, iter, routine)) {
    std::ranges::copy(pivots, ipiv.data());
    return *info;
  }
  if (const Info info = getrf(a, ipiv); !info.ok()) return info;
  copy(b, x);
  return getrs(Op::none, a, ipiv, x);
}

template <Scalar T>
Info mixed_posv(Uplo uplo, HostView<T> a, Given<HostView<const T>> b, HostView<T> x, Index& iter) {
  const auto routine = [&](const Refinement<T>& refinement, const auto& l, const auto& rhs, const auto& out) {
    return refinement.run(
        iter, [] { return is_complex<T> ? "cposv_work" : "sposv_work"; }, static_cast<char>(uplo), l.rows(),
        rhs.cols(), l.data(), l.ld(), rhs.data(), rhs.ld(), out.data(), out.ld());
  };
  if (const auto info = refine<T>(uplo, a, b, x, iter, routine)) return *info;
  if (const Info info = potrf(uplo, a); !info.ok()) return info;
  copy(b, x);
  return potrs(uplo, a, x);
}

template <Scalar T>
Info mixed_gels(Op trans, HostView<T> a, Given<HostView<const T>> b, HostView<T> x, Index& iter) {
  const Index rows = std::max(b.rows(), x.rows());
  std::vector<T> storage(static_cast<std::size_t>(rows * x.cols() + margin_after<T>(1)));
  const HostView<T> both(storage.data(), rows, x.cols());
  copy(b, both.row_block({0, b.rows()}));
  iter = a.empty() ? 0 : chose_double;
  const Info info = gels(trans, a, both);
  if (info.ok()) copy<T>(both, x);
  return info;
}

#define TANDEM_INSTANTIATE(T)                                                                        \
  template Info mixed_gesv<T>(HostView<T>, HostView<Index>, HostView<const T>, HostView<T>, Index&); \
  template Info mixed_posv<T>(Uplo, HostView<T>, HostView<const T>, HostView<T>, Index&);            \
  template Info mixed_gels<T>(Op, HostView<T>, HostView<const T>, HostView<T>, Index&);
TANDEM_INSTANTIATE(double)
TANDEM_INSTANTIATE(std::complex<double>)

}  // namespace tandem::cpu
