#include "hybrid/refine/kept_solver.hpp"

#include <limits>
#include <utility>

#include "core/blocks.hpp"
#include "device/transfer/staged.hpp"
#include "hybrid/graded/survey.hpp"
#include "hybrid/refine/refinement.hpp"
#include "hybrid/routines.hpp"

namespace tandem::hybrid {
namespace {

using core::Info;
using core::Precision;
using gpu::Context;
using gpu::Lease;

/// Only the holder of a lease can free the caller's memory, so no destructor does.
template <class T>
DeviceView<T> allocate(const Lease& lease, Index rows, Index cols) {
  constexpr auto element = static_cast<Index>(sizeof(T));
  constexpr Index line = 128 / element;
  const Index ld = rows < 8 * line ? rows : core::round_up(rows, line);
  return {static_cast<T*>(lease.allocate_for_caller(gpu::Memory::device, ld * cols * element)), rows, cols,
          ld};
}

template <class T>
void discard(const Lease& lease, DeviceView<T>& a) {
  if (!a.empty()) lease.free_for_caller(gpu::Memory::device, std::exchange(a, {}).data());
}

template <Scalar F>
void discard(const Lease& lease, FactorStorage<F>& storage) {
  discard(lease, storage.matrix);
  discard(lease, storage.pivots);
  discard(lease, storage.tau);
}

template <Scalar T>
class Kept final : public KeptSolver<T> {
  using F = gpu::Single<T>;

 public:
  explicit Kept(const Layout& layout) : system_(layout, {}, {}) {}

  Info start(const Lease& lease, MatrixView<const T> a) {
    Context& ctx = lease.context();
    const Layout layout = system_.layout();
    if (gpu::memory_of(gpu::as_bytes(a)) == gpu::Memory::device) ctx.device.admit(a.data());
    a_ = allocate<T>(lease, a.rows(), a.cols());
    exponents_ = allocate<int>(lease, layout.order(), 2);
    system_ = {layout, a_, exponents_};
    copy_matrix(lease, a);

    const Precision low = choose_precision<T>(ctx.tuning.mixed, layout, 1);
    finite_ = system_.equilibrate(ctx);
    answers_zero_ = finite_ && layout.augmented() && system_.norms().scaled == 0;
    if (answers_zero_) return {};
    if (finite_ && low != Precision::fp64 && try_low_precision(lease, low)) return {};
    return factor_in(lease, Precision::fp64, fp64_);
  }

  void release(const Lease& lease) override {
    discard(lease, a_);
    discard(lease, exponents_);
    discard(lease, single_);
    discard(lease, fp64_);
  }

  Info solve(const Lease& lease, MatrixView<const T> b, MatrixView<T> x, SolveReport& report) override {
    Context& ctx = lease.context();
    if (answers_zero_) return gels<T>(ctx, Op::none, {}, x);
    gpu::Staged given(ctx, b);
    Refinement<T> refinement(ctx, system_, b.cols());

    given.fetch();
    refinement.load(given.view());
    if (precision_ != Precision::fp64) {
      const auto factors = make_factors(ctx, b.cols());
      const Ending ending = refinement.refine(*factors);
      if (ending != Ending::converged) {
        if (const Info info = factor_in(lease, Precision::fp64, fp64_); !info.ok()) return info;
        discard(lease, single_);
      }
    }

    // Not earlier: to find room for FP64 factors, the lease may have given up the transfer engine's ring.
    gpu::Staged sought(ctx, x);
    const auto fp64 = precision_ == Precision::fp64 ? make_factors(ctx, b.cols()) : nullptr;
    if (fp64 != nullptr) {
      refinement.solve_in_fp64(*fp64, given.view(), sought.view());
    } else {
      refinement.store(sought.view());
    }
    sought.deliver();
    ctx.finish();
    report = refinement.report();
    return {};
  }

  [[nodiscard]] Precision precision() const override { return precision_; }

  [[nodiscard]] double condition(const Lease& lease) const override {
    if (!finite_ || answers_zero_) return std::numeric_limits<double>::infinity();
    Context& ctx = lease.context();
    const auto factors = make_factors(ctx, 1);
    Refinement<T> refinement(ctx, system_, 0);
    const double condition = refinement.condition(*factors);
    ctx.finish();
    return condition;
  }

 private:
  [[nodiscard]] std::unique_ptr<Factors<T>> make_factors(Context& ctx, Index sides) const {
    return precision_ == Precision::fp64 ? Factors<T>::make(ctx, system_, fp64_, sides)
                                         : Factors<T>::make(ctx, system_, single_, sides);
  }

  /// A triangle goes in a few block columns, which leave out most of the other one.
  void copy_matrix(const Lease& lease, MatrixView<const T> a) const {
    const std::optional<Uplo> triangle = system_.layout().triangle();
    constexpr Index least_width = 1024;
    const Index width = triangle.has_value() ? std::max(least_width, a.cols() / 16) : a.cols();
    for (const Range cols : core::Blocks(a.cols(), width)) {
      const Range rows{triangle == Uplo::lower ? cols.begin : 0,
                       triangle == Uplo::upper ? cols.end : a.rows()};
      lease.copy(gpu::as_bytes(a(rows, cols)), gpu::as_bytes(a_(rows, cols)));
    }
  }

  bool try_low_precision(const Lease& lease, Precision precision) {
    try {
      if (factor_in(lease, precision, single_).ok() && can_solve(lease.context())) return true;
    } catch (const core::Error& error) {
      const bool forced = lease.context().tuning.mixed.forced != Precision::automatic;
      if (error.failure() != core::Failure::memory || forced) throw;
      lease.context().drain();
    }
    discard(lease, single_);
    return false;
  }

  /// A singular matrix should get its `info` now, whatever the right-hand sides will be.
  bool can_solve(Context& ctx) const {
    const auto factors = make_factors(ctx, 1);
    if (!factors->may_be_singular(precision_)) return true;
    Refinement<T> refinement(ctx, system_, 0);
    refinement.add_probe();
    const Ending ending = refinement.refine(*factors);
    ctx.finish();
    return ending == Ending::converged;
  }

  /// Unless it succeeds, the solver stays as it was. Either way the queues end idle.
  template <Scalar Stored>
  Info factor_in(const Lease& lease, Precision precision, FactorStorage<Stored>& storage) {
    Context& ctx = lease.context();
    const Layout& layout = system_.layout();
    try {
      storage.matrix = allocate<Stored>(lease, a_.rows(), a_.cols());
      if (layout.structure == Structure::general) storage.pivots = allocate<Index>(lease, layout.cols, 1);
      if (layout.augmented()) storage.tau = allocate<Stored>(lease, layout.cols, 1);
      if (layout.augmented() && precision == Precision::fp64) keep_order(lease, storage.pivots);
      Info info = factor_into(ctx, precision, storage);
      if (!info.ok() && layout.augmented() && !storage.pivots.empty()) {
        discard(lease, storage.pivots);  // `info` counts in the caller's order.
        info = factor_into(ctx, precision, storage);
      }
      if (info.ok()) {
        precision_ = precision;
      } else {
        discard(lease, storage);
      }
      return info;
    } catch (...) {
      ctx.drain();
      discard(lease, storage);
      throw;
    }
  }

  /// As gels does, for rows of very different sizes.
  void keep_order(const Lease& lease, DeviceView<Index>& pivots) const {
    std::optional<Survey> found = survey<T>(lease.context(), system_.matrix());
    if (!found || found->row_pivots.empty()) return;
    std::vector<Index>& both = found->row_pivots;
    both.insert(both.end(), found->col_pivots.begin(), found->col_pivots.end());
    pivots = allocate<Index>(lease, system_.layout().cols, 2);
    lease.copy(gpu::as_bytes(HostView<Index>(both.data(), pivots.rows(), 2)), gpu::as_bytes(pivots));
  }

  template <Scalar Stored>
  Info factor_into(Context& ctx, Precision precision, FactorStorage<Stored> storage) const {
    std::optional<gpu::UpdatePolicy> policy;
    if (precision != Precision::fp64)
      policy.emplace(reserve_policy<Stored>(ctx, precision, system_.layout()));
    const auto factors = Factors<T>::make(ctx, system_, storage, 0);
    const Info info = factors->factor(policy ? &*policy : nullptr);
    ctx.finish();
    return info;
  }

  DeviceView<T> a_;
  DeviceView<int> exponents_;
  System<T> system_;
  FactorStorage<F> single_;
  FactorStorage<T> fp64_;
  Precision precision_ = Precision::fp64;
  bool finite_ = false;
  bool answers_zero_ = false;  ///< as gels does for a matrix of zeros
};

}  // namespace

template <Scalar T>
std::unique_ptr<KeptSolver<T>> KeptSolver<T>::factor(const Lease& lease, Structure structure, Uplo uplo,
                                                     MatrixView<const T> a, Info& info) {
  Context& ctx = lease.context();
  auto solver = std::make_unique<Kept<T>>(structure == Structure::least_squares
                                              ? Layout::least_squares(Op::none, a.rows(), a.cols())
                                              : Layout{structure, a.rows(), a.cols(), uplo});
  try {
    info = solver->start(lease, a);
  } catch (...) {
    ctx.drain();
    solver->release(lease);
    throw;
  }
  if (info.ok()) return solver;
  solver->release(lease);
  return nullptr;
}

#define TANDEM_INSTANTIATE(T) template class KeptSolver<T>;
TANDEM_FOR_EACH_DOUBLE(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
