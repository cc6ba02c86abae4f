#include "hybrid/hermitian/eigensolver.hpp"

#include "hybrid/magnitude.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

/// By the order alone, so that the eigenvalues have the same bits whichever vectors are wanted.
template <Scalar T>
std::unique_ptr<Reduction<T>> choose_reduction(gpu::Context& ctx, const WorkingCopy<T>& a) {
  const auto [s, d, c, z] = ctx.tuning.two_stage.from;
  const auto [real, complex] = std::same_as<Real<T>, float> ? std::pair{s, c} : std::pair{d, z};
  const Index from = is_complex<T> ? complex : real;
  return a.order() < from ? in_one_stage(ctx, a) : in_two_stages(ctx, a);
}

}  // namespace

template <Scalar T>
Eigensolver<T>::Eigensolver(gpu::Context& ctx, Uplo uplo, Index n, Index most_vectors)
    : ctx_(ctx),
      most_vectors_(most_vectors),
      a_(ctx, uplo, n),
      reduction_(choose_reduction(ctx, a_)),
      tridiagonal_(ctx, n, most_vectors),
      norm_(ctx, ctx.panel) {
  if (most_vectors > 0) reduction_->reserve_for(most_vectors);
}

template <Scalar T>
std::optional<Real<T>> Eigensolver<T>::finite_norm(gpu::In<T> x) const {
  return hybrid::finite_norm<T>(norm_, x);
}

template <Scalar T>
std::optional<ScaledValues> Eigensolver<T>::find_values() {
  const auto largest = finite_norm(a_.matrix());
  if (!largest) return std::nullopt;
  const int exponent = scaling_exponent(*largest);
  scale_by(ctx_.panel, exponent, a_.matrix());

  a_.mirror(a_.matrix());
  reduction_->reduce();
  const std::span<const double> scaled = tridiagonal_.eigenvalues(reduction_->d(), reduction_->e());
  if (scaled.empty()) return std::nullopt;
  return ScaledValues{scaled, exponent};
}

template <Scalar T>
std::vector<double> Eigensolver<T>::bisect(const ScaledValues& rough, Range which) const {
  return hybrid::bisect<Real<T>>(ctx_, TwoDiagonals::tridiagonal, reduction_->d(), reduction_->e(), rough,
                                 which);
}

template <Scalar T>
void Eigensolver<T>::find_vectors(Range places, gpu::Staged<T>& z, const LastStep& last_step) {
  find_vectors(tridiagonal_, places, z, last_step);
}

template <Scalar T>
void Eigensolver<T>::find_vectors(TridiagonalSolver<T>& tridiagonal, Range places, gpu::Staged<T>& z,
                                  const LastStep& last_step) {
  tridiagonal.eigenvectors(places, z.view());
  reduction_->apply_inner(z.view());
  for_each_slab(ctx_, z, [&](gpu::Queue& queue, Range slab) {
    reduction_->apply_outer(queue, z.view().col_block(slab));
    a_.template mirror_rows<T>(queue, {z.view().col_block(slab)});
    if (last_step) last_step(queue, slab);
  });
}

template <Scalar T>
void Eigensolver<T>::find_all_vectors(DeviceView<T> z) {
  const Index n = a_.order();
  std::optional<TridiagonalSolver<T>> larger;
  if (most_vectors_ < n) {
    reduction_->reserve_for(n);
    std::ignore = larger.emplace(ctx_, n, n).eigenvalues(reduction_->d(), reduction_->e());
  }
  gpu::Staged<T> on_device(ctx_, z);
  find_vectors(larger ? *larger : tridiagonal_, {0, n}, on_device, {});
  ctx_.finish();
}

template <Scalar T>
std::vector<double> replace_with_eigenvectors(gpu::Context& ctx, DeviceView<T> a) {
  Eigensolver<T> solver(ctx, Uplo::lower, a.rows(), a.rows());
  gpu::expand_hermitian<T>(ctx.panel, std::nullopt, a, solver.input().matrix());
  const std::optional<ScaledValues> found = solver.find_values();
  if (!found) return {};
  solver.find_all_vectors(a);
  return {found->values.begin(), found->values.end()};
}

#define TANDEM_INSTANTIATE(T)    \
  template class Eigensolver<T>; \
  template std::vector<double> replace_with_eigenvectors<T>(gpu::Context&, DeviceView<T>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
