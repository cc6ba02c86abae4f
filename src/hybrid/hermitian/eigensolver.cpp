#include "hybrid/hermitian/eigensolver.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "gpublas/operations/elementwise.hpp"
#include "hybrid/magnitude.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

template <class R>
Range places_of(const Subset& subset, std::span<const R> ascending) {
  if (const auto* const range = std::get_if<Range>(&subset)) return *range;
  const auto* const interval = std::get_if<Interval>(&subset);
  if (interval == nullptr) return {0, std::ssize(ascending)};
  if (!(interval->lower < interval->upper)) return {};
  const auto up_to = [&](double bound) -> Index {
    return std::ranges::partition_point(ascending, [bound](R value) { return value <= bound; }) -
           ascending.begin();
  };
  return {up_to(interval->lower), up_to(interval->upper)};
}

/// By the order alone, so that the eigenvalues have the same bits whichever vectors are wanted.
template <Scalar T>
std::unique_ptr<Reduction<T>> choose_reduction(gpu::Context& ctx, const WorkingCopy<T>& a, Index vectors) {
  const auto [s, d, c, z] = ctx.tuning.two_stage.from;
  const auto [real, complex] = std::same_as<Real<T>, float> ? std::pair{s, c} : std::pair{d, z};
  const Index from = is_complex<T> ? complex : real;
  return a.order() < from ? in_one_stage(ctx, a, vectors) : in_two_stages(ctx, a, vectors);
}

}  // namespace

template <Scalar T>
Eigensolver<T>::Eigensolver(gpu::Context& ctx, Uplo uplo, Index n, MatrixView<Real<T>> w, Index most_vectors)
    : ctx_(ctx),
      a_(ctx, uplo, n),
      reduction_(choose_reduction(ctx, a_, most_vectors)),
      tridiagonal_(ctx, n, most_vectors),
      norm_(ctx, ctx.panel),
      w_(ctx, w),
      values_(ctx.pinned_memory, n, 1) {}

template <Scalar T>
std::optional<Real<T>> Eigensolver<T>::finite_norm(gpu::In<T> x) const {
  return hybrid::finite_norm<T>(norm_, x);
}

template <Scalar T>
std::optional<Range> Eigensolver<T>::find_values(const Subset& subset) {
  using R = Real<T>;
  const auto largest = finite_norm(a_.matrix());
  if (!largest) return std::nullopt;
  const int exponent = scaling_exponent(*largest);
  if (exponent != 0) gpu::scale(ctx_.panel, std::ldexp(R{1}, exponent), a_.matrix());

  a_.mirror(a_.matrix());
  reduction_->reduce();
  const std::span<const double> scaled = tridiagonal_.eigenvalues(reduction_->d(), reduction_->e());
  if (scaled.empty()) return std::nullopt;

  const std::span<R> values(values_.view().data(), scaled.size());
  std::ranges::transform(scaled, values.begin(),
                         [&](double value) { return static_cast<R>(std::ldexp(value, -exponent)); });
  const Range places = places_of<R>(subset, values);
  w_.reuse(places.size(), 1);
  w_.deliver_copy(ctx_.panel, values_.view().row_block(places));
  return places;
}

template <Scalar T>
void Eigensolver<T>::find_vectors(Range places, gpu::Staged<T>& z,
                                  const std::function<void(gpu::Queue&, Range)>& last_step) {
  if (places.empty()) return;
  z.reuse(a_.order(), places.size());
  tridiagonal_.eigenvectors(places, z.view());
  reduction_->apply_inner(z.view());
  for_each_slab(ctx_, z, {}, [&](gpu::Queue& queue, Range slab) {
    reduction_->apply_outer(queue, z.view().col_block(slab));
    a_.template mirror_rows<T>(queue, {z.view().col_block(slab)});
    last_step(queue, slab);
  });
}

#define TANDEM_INSTANTIATE(T) template class Eigensolver<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
