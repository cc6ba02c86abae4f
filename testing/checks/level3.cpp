#include "checks/level3.hpp"

#include "checks/columns.hpp"
#include "checks/probe.hpp"
#include "support/scalar.hpp"
#include "tandem/routines.hpp"

namespace tandem::testing {
namespace {

std::pair<Index, Index> stored(Op op, Index rows, Index cols) {
  return op == Op::none ? std::pair(rows, cols) : std::pair(cols, rows);
}

/// The entries of a result, from the arguments on entry.
template <Scalar T>
class Definition {
 public:
  using W = Wide<T>;

  struct Sum {
    W value = 0;
    double moduli = 0;

    void add(W term) {
      value += term;
      moduli += abs1(term);
    }
  };

  /// trsm counts as trmm.
  Definition(const BlasCall& call, T alpha, Input<T> a, Input<T> b, T beta, Input<T> c)
      : call_(call), alpha_(alpha), beta_(call.in_place() ? T{} : beta), a_(a), b_(b), c_(c) {
    if (call.in_place() || call.family.ends_with("rk")) b_ = call.in_place() ? c : a;
    if (call.family == "herk") alpha_ = std::real(alpha);
    if (real_diagonal_) beta_ = std::real(beta);
  }

  Sum operator()(Index i, Index j) const {
    Sum sum;
    for (Index l = 0; alpha_ != W{} && l < depth_; ++l) add_terms(sum, i, j, l);
    const bool is_real = real_diagonal_ && i == j;
    if (beta_ != W{}) sum.add(beta_ * (is_real ? W(std::real(c_(i, j))) : W(c_(i, j))));
    if (is_real) sum.value = std::real(sum.value);
    return sum;
  }

 private:
  static W entry(Op op, HostView<const T> a, Index i, Index j) {
    return op == Op::none ? a(i, j) : op == Op::transpose ? a(j, i) : conjugate(a(j, i));
  }

  [[nodiscard]] W mirrored(W x) const { return hermitian_ ? conjugate(x) : x; }

  /// None for a zero of a triangular A, which no NaN or Inf meets.
  [[nodiscard]] std::optional<W> of_square(Index i, Index j) const {
    if (!triangular_) {
      if (i == j && hermitian_) return std::real(a_(i, i));
      return call_.in_triangle(i, j) ? W(a_(i, j)) : mirrored(a_(j, i));
    }
    if (i == j && call_.diag == Diag::unit) return 1;
    if (call_.op_a == Op::none ? !call_.in_triangle(i, j) : !call_.in_triangle(j, i)) return std::nullopt;
    return entry(call_.op_a, a_, i, j);
  }

  void add_terms(Sum& sum, Index i, Index j, Index l) const {
    const Op op = call_.op_a;
    if (square_) {
      const bool left = call_.side == Side::left;
      if (const auto a = left ? of_square(i, l) : of_square(l, j))
        sum.add(alpha_ * *a * W(left ? b_(l, j) : b_(i, l)));
    } else if (general_) {
      sum.add(alpha_ * entry(op, a_, i, l) * entry(call_.op_b, b_, l, j));
    } else {
      sum.add(alpha_ * entry(op, a_, i, l) * mirrored(entry(op, b_, j, l)));
      if (two_terms_) sum.add(mirrored(alpha_) * entry(op, b_, i, l) * mirrored(entry(op, a_, j, l)));
    }
  }

  BlasCall call_;
  Index depth_ = call_.depth();
  bool square_ = call_.has_square_a();
  bool triangular_ = call_.in_place();
  bool general_ = call_.family.starts_with("ge");
  bool hermitian_ = call_.is_hermitian();
  bool two_terms_ = call_.family.ends_with("2k");
  bool real_diagonal_ = hermitian_ && !square_;
  W alpha_;
  W beta_;
  HostView<const T> a_;
  HostView<const T> b_;
  HostView<const T> c_;
};

}  // namespace

std::pair<Index, Index> BlasCall::shape_of_a() const {
  return has_square_a() ? std::pair(depth(), depth()) : stored(op_a, m, k);
}

std::pair<Index, Index> BlasCall::shape_of_b() const {
  if (in_place() || family.ends_with("rk")) return {0, 0};
  if (has_square_a()) return {m, n};
  return family.ends_with("2k") ? shape_of_a() : stored(op_b, k, n);
}

double BlasCall::flops() const {
  const bool half = in_place() || family.ends_with("rk") || family == "gemmt";
  return (half ? 1 : 2) * static_cast<double>(m * n) * static_cast<double>(depth());
}

template <Scalar T>
Info run_in_tandem(const BlasCall& call, const BlasArguments<T, Space::any>& x) {
  const auto& [family, m, n, k, side, uplo, op, op_b, diag] = call;
  const auto& [alpha, a, b, beta, c] = x;
  if constexpr (is_complex<T>) {
    if (family == "hemm") return hemm(side, uplo, alpha, a, b, beta, c);
    if (family == "herk") return herk(uplo, op, alpha.real(), a, beta.real(), c);
    if (family == "her2k") return her2k(uplo, op, alpha, a, b, beta.real(), c);
  }
  if (family == "gemm") return gemm(op, op_b, alpha, a, b, beta, c);
  if (family == "gemmt") return gemmt(uplo, op, op_b, alpha, a, b, beta, c);
  if (family == "symm") return symm(side, uplo, alpha, a, b, beta, c);
  if (family == "syrk") return syrk(uplo, op, alpha, a, beta, c);
  if (family == "syr2k") return syr2k(uplo, op, alpha, a, b, beta, c);
  if (family == "trmm") return trmm(side, uplo, op, diag, alpha, a, c);
  if (family == "trsm") return trsm(side, uplo, op, diag, alpha, a, c);
  throw std::invalid_argument("there is no such BLAS routine");
}

template <Scalar T>
void run_by_definition(const BlasCall& call, const BlasArguments<T, Space::host>& x) {
  const Matrix<T> on_entry(x.c);
  const Definition<T> definition(call, x.alpha, x.a, x.b, x.beta, on_entry);
  fill_with(x.c, [&](Index i, Index j) {
    return call.writes(i, j) ? static_cast<T>(definition(i, j).value) : on_entry(i, j);
  });
}

template <Scalar T>
double blas_error(const BlasCall& call, const BlasArguments<T, Space::host>& x, Input<T> c_on_entry) {
  using W = Wide<T>;
  const bool solves = call.family == "trsm";
  const Definition<T> definition(call, solves ? T{1} : x.alpha, x.a, x.b, x.beta,
                                 solves ? Input<T>(x.c) : c_on_entry);
  const Index step = call.flops() < 3e7 ? 1 : call.m / 4 + 1;
  return worst_of(call.n, call.m / step * call.depth(), [&](Index j) {
    double worst = 0;
    for (Index i = j * 7919 % step; i < call.m; i += step) {
      if (!call.writes(i, j)) continue;
      const auto [value, moduli] = definition(i, j);
      const W found = solves ? W(x.alpha) * W(c_on_entry(i, j)) : W(x.c(i, j));
      worst = worse(worst, ratio(std::abs(found - value), moduli, eps<T> * growth(call.depth())));
    }
    return worst;
  });
}

#define INSTANTIATE(T)                                          \
  template decltype(run_in_tandem<T>) run_in_tandem<T>;         \
  template decltype(run_by_definition<T>) run_by_definition<T>; \
  template decltype(blas_error<T>) blas_error<T>;
TANDEM_TESTING_EACH_SCALAR(INSTANTIATE)

}  // namespace tandem::testing
