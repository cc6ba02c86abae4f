#include "hybrid/hermitian/driver.hpp"

#include <algorithm>
#include <cmath>

#include "core/conventions.hpp"
#include "hybrid/graded/vector_refinement.hpp"
#include "hybrid/hermitian/eigensolver.hpp"
#include "hybrid/hermitian/grading.hpp"
#include "hybrid/hermitian/pencil_factor.hpp"
#include "hybrid/hermitian/standard_form.hpp"
#include "hybrid/magnitude.hpp"
#include "hybrid/solve.hpp"

namespace tandem::hybrid {
namespace {

using core::not_finite;

/// Nothing of the caller's is written until the eigenvalues are final, as the careful methods may lack
/// memory.
template <Scalar T>
class Driver {
  using R = Real<T>;

 public:
  Driver(gpu::Context& ctx, const EigenRequest<T>& request)
      : ctx_(ctx),
        request_(request),
        n_(request.a.extent()),
        solver_(std::in_place, ctx, request.uplo, n_, wants_vectors() ? request.z.extent() : 0),
        w_(ctx, request.w),
        rounded_(ctx.pinned_memory, n_, 1) {}

  EigenOutcome standard() {
    request_.a.fetch();
    solver().input().expand(a());
    std::optional<ScaledValues> values = solver().find_values();
    if (values && wants_small(*values)) values = improve_standard(*values);
    if (!values) return {not_finite};
    return deliver(*values, {});
  }

  EigenOutcome generalized(Pencil pencil, PencilFactor<T>& b) {
    gpu::fetch(b, request_.a);
    if (const core::Info info = b.factor(); !info.ok()) return {{n_ + info.value}};
    // Cholesky notices every NaN and infinity in B but one on the diagonal.
    if (!solver().finite_norm(b.view().diagonal())) return {not_finite};

    const auto graded = [&] { return is_graded<T>(ctx_, request_.uplo, a(), b.view(), pencil); };
    // To defer a small factor is quicker than to ask whether that is needed.
    const bool deferred = n_ <= ctx_.tuning.tridiagonal.standard_form_block || graded();
    const StandardForm<T> form(ctx_, pencil, request_.uplo, b.reserve_home(deferred));
    deferred ? b.move_home() : b.deliver();

    solver().input().expand(a());
    form.transform(solver().input().matrix());
    std::optional<ScaledValues> values = solver().find_values();
    if (values && deferred && wants_small(*values) && graded()) values = refine(*values, &b);
    if (!values) return {not_finite};

    b.deliver();
    const EigenOutcome outcome = deliver(*values, [&](gpu::Queue& queue, Range slab) {
      const DeviceView<T> z = request_.z.view();
      refinement_ ? b.to_eigenvectors(queue, z.col_block(slab)) : form.back_transform(queue, z, slab);
    });
    ctx_.finish();
    return outcome;
  }

  /// Free until the matrix is expanded.
  [[nodiscard]] DeviceView<T> room() { return solver().input().matrix(); }

 private:
  [[nodiscard]] bool wants_vectors() const { return request_.job == Job::vectors; }
  [[nodiscard]] DeviceView<const T> a() const { return request_.a.view(); }
  [[nodiscard]] Eigensolver<T>& solver() { return solver_.value(); }

  /// Whether the subset may have an eigenvalue that is small beside the norm.
  [[nodiscard]] bool wants_small(const ScaledValues& rough) const {
    const Range small = rough.small();
    if (small.empty()) return false;
    if (const auto* const range = std::get_if<Range>(&request_.subset))
      return range->begin < small.end && small.begin < range->end;
    const auto* const interval = std::get_if<Interval>(&request_.subset);
    const double bound = std::ldexp(rough.least_accurate(), -rough.exponent);
    return interval == nullptr || (interval->lower < bound && -bound < interval->upper);
  }

  /// The reduction leaves a tridiagonal matrix as it is, so bisection has its true eigenvalues.
  std::optional<ScaledValues> improve_standard(const ScaledValues& rough) {
    const bool graded = is_graded<T>(ctx_, request_.uplo, a());
    if (!is_within_band<T>(ResultCell<R>(ctx_, ctx_.panel), request_.uplo, a(), 1))
      return graded ? refine(rough, nullptr) : rough;

    bisected_ = solver().bisect(rough, graded ? Range{0, n_} : rough.small());
    if (graded && wants_vectors() && !refine(rough, nullptr)) return std::nullopt;
    return ScaledValues{bisected_, rough.exponent};
  }

  std::optional<ScaledValues> refine(const ScaledValues& rough, const PencilFactor<T>* b) {
    VectorRefinement<T>& refinement = refinement_.emplace(ctx_, VectorRefinement<T>::Kind::hermitian, n_);
    const DeviceView<T> x = refinement.vectors(Side::right);
    refined_.assign(rough.values.begin(), rough.values.end());
    solver().find_all_vectors(x);
    solver_.reset();

    RefinedProblem<T> problem{
        [&](DeviceView<T> part, auto) { return replace_with_eigenvectors(ctx_, part); }};
    if (b != nullptr) {
      b->from_standard_form(x, refinement.matrix());
      problem.metric = [b](auto... arguments) { b->multiply_by_metric(arguments...); };
    }
    gpu::expand_hermitian<T>(ctx_.panel, request_.uplo, a(), refinement.matrix());
    scale_by(ctx_.panel, rough.exponent, refinement.matrix());
    refined_ = refinement.refine(refined_, problem);
    if (refined_.empty()) return std::nullopt;
    return ScaledValues{refined_, rough.exponent};
  }

  EigenOutcome deliver(const ScaledValues& values, const typename Eigensolver<T>::LastStep& last_step) {
    for (Index i = 0; i < n_; ++i) rounded_.view()(i, 0) = values.unscaled<R>(i);
    const Range places = wanted_places();
    w_.reuse(places.size(), 1);
    w_.deliver_copy(ctx_.panel, rounded_.view().row_block(places));
    if (!wants_vectors() || places.empty()) return {{}, places.size()};

    gpu::Staged<T>& z = request_.z;
    z.reuse(n_, places.size());
    if (refinement_) {
      gpu::copy(ctx_.panel, refinement_->vectors(Side::right).col_block(places), z.view());
      for_each_slab(ctx_, z, last_step ? last_step : [](gpu::Queue&, Range) {});
    } else {
      solver().find_vectors(places, z, last_step);
    }
    return {{}, places.size()};
  }

  [[nodiscard]] Range wanted_places() const {
    if (const auto* const range = std::get_if<Range>(&request_.subset)) return *range;
    const auto* const interval = std::get_if<Interval>(&request_.subset);
    if (interval == nullptr) return {0, n_};
    if (!(interval->lower < interval->upper)) return {};
    const std::span<const R> ascending(rounded_.view().data(), static_cast<std::size_t>(n_));
    const auto up_to = [&](double bound) -> Index {
      return std::ranges::partition_point(ascending, [bound](R value) { return value <= bound; }) -
             ascending.begin();
    };
    return {up_to(interval->lower), up_to(interval->upper)};
  }

  gpu::Context& ctx_;
  const EigenRequest<T>& request_;
  Index n_;
  std::optional<Eigensolver<T>> solver_;  ///< until the refinement takes over
  std::optional<VectorRefinement<T>> refinement_;
  std::vector<double> bisected_;
  std::vector<double> refined_;
  gpu::Staged<R> w_;
  gpu::PinnedBuffer<R> rounded_;
};

}  // namespace

template <Scalar T>
EigenOutcome solve_standard(gpu::Context& ctx, const EigenRequest<T>& request) {
  Driver<T> driver(ctx, request);
  const EigenOutcome outcome = driver.standard();
  ctx.finish();
  return outcome;
}

template <Scalar T>
EigenOutcome solve_generalized(gpu::Context& ctx, Pencil pencil, MatrixView<T> b,
                               const EigenRequest<T>& request) {
  Driver<T> driver(ctx, request);
  PencilFactor<T> factor(ctx, pencil, request.uplo, b, driver.room());
  const EigenOutcome outcome = driver.generalized(pencil, factor);
  factor.deliver();
  ctx.finish();
  return outcome;
}

#define TANDEM_INSTANTIATE(T)                                                     \
  template EigenOutcome solve_standard<T>(gpu::Context&, const EigenRequest<T>&); \
  template EigenOutcome solve_generalized<T>(gpu::Context&, Pencil, MatrixView<T>, const EigenRequest<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
