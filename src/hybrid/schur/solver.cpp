// The multishift QR iteration with aggressive early deflation. The host works in windows on the diagonal, and
// every choice depends on their numbers and the tuning alone.
#include "hybrid/schur/solver.hpp"

#include "core/threads.hpp"
#include "cpu/finite.hpp"
#include "cpu/schur/window_qr.hpp"
#include "device/copy.hpp"
#include "hybrid/schur/host_solver.hpp"
#include "hybrid/schur/sweep_plan.hpp"
#include "hybrid/schur/window_exchange.hpp"

namespace tandem::hybrid {
namespace {

/// Every so many sweeps without a deflation, the shifts are exceptional.
constexpr Index exceptional_period = 6;

enum class Progress : std::uint8_t { fine, stalled, not_finite };

Range relative_to(Index origin, Range range) { return {range.begin - origin, range.end - origin}; }

/// The most that a matrix of order n asks for.
struct Extents {
  Extents(Index n, const gpu::SchurTuning& tuning) : window(std::min(n, tuning.host_order)) {
    if (n <= tuning.host_order) return;
    for (const auto& step : tuning.deflation_windows.steps) {
      if (step.from > n) continue;
      window = std::max(window, step.size + 1);
      bulges = std::max(bulges, bulges_from(step.size, tuning));
    }
    chains = core::ceil_div(bulges, tuning.chain_bulges);
    chase_window = SweepPlan::window_order(tuning.chain_bulges, tuning.chase_steps);
  }

  static Index bulges_from(Index window, const gpu::SchurTuning& tuning) {
    return std::max<Index>(1, window * tuning.shifts / 200);
  }

  Index window;
  Index bulges = 0;
  Index chains = 0;
  Index chase_window = 0;
};

}  // namespace

template <Scalar T>
class SchurSolver<T>::Iteration {
 public:
  Iteration(gpu::Context& ctx, Index n, Job job, const Extents& most)
      : ctx_(ctx),
        tuning_(ctx.tuning.schur),
        exchange_(ctx,
                  std::max(WindowExchange<T>::room_for(most.window, most.window),
                           WindowExchange<T>::room_for(most.chase_window, most.chains * most.chase_window))),
        diagonals_(ctx.pinned_memory, n, 3),
        early_(most.window, tuning_.misses),
        fallback_(ctx, n, job) {
    shifts_.reserve(most.bulges);
  }

  core::Info solve(Range active, DeviceView<T> h, DeviceView<T> z, HostView<T> w, HostView<Real<T>> wi) {
    if (h.empty()) return {};
    ctx_.finish();
    fetch_diagonals(h);
    exchange_.attach(h, z.empty() ? z : z.row_block(active));
    Range left = active;
    const Progress progress = iterate(left);
    exchange_.flush();
    // hseqr passes over what has converged, but takes the rows of Z from its range.
    if (progress == Progress::stalled) return fallback_.solve(active, h, z, w, wi);

    fetch_diagonals(h);
    ctx_.host.run(
        {"schur: eigenvalues", {}, {gpu::reads(diagonals_.view()), gpu::writes(w), gpu::writes(wi)}},
        [&] { read_eigenvalues({left.end, active.end}, w, wi); });
    return {progress == Progress::fine ? 0 : left.end};
  }

 private:
  /// Takes converged rows off the end of `left`.
  Progress iterate(Range& left) {
    Index stalls = 0;
    while (!left.empty()) {
      const Range block = last_block(left);
      const Index end = left.end;
      Progress progress = Progress::fine;
      if (block.size() == 1) {
        --left.end;
      } else if (block.size() <= tuning_.host_order) {
        progress = finish_small_blocks(left);
      } else if (stalls++ == tuning_.stalls) {
        progress = Progress::stalled;
      } else {
        progress = deflate_and_sweep(block, left, stalls % exceptional_period == 0);
      }
      if (progress != Progress::fine) return progress;
      if (left.end < end) stalls = 0;
    }
    return Progress::fine;
  }

  /// The unreduced block with which those rows end.
  [[nodiscard]] Range last_block(Range rows) const {
    Index begin = rows.end - 1;
    while (begin > rows.begin && below(begin) != T{}) --begin;
    return {begin, rows.end};
  }

  /// As many as fit one window.
  Progress finish_small_blocks(Range& left) {
    Range rows{std::max(left.begin, left.end - tuning_.host_order), left.end};
    while (rows.begin > left.begin && below(rows.begin) != T{}) ++rows.begin;
    return in_window("schur: small blocks", rows, [&](cpu::Window<T> window) {
      if (!cpu::triangularize(window, 0)) return false;
      exchange_.commit();
      left.end = rows.begin;
      return true;
    });
  }

  Progress deflate_and_sweep(Range block, Range& left, bool exceptional) {
    const Index order = std::min(tuning_.deflation_windows.at(block.size()), block.size() - 1);
    const Range rows{block.end - order - 1, block.end};
    const Index bulges = Extents::bulges_from(order, tuning_);
    const Progress progress = in_window("schur: deflation", rows, [&](cpu::Window<T> window) {
      shifts_.clear();
      for (Index k = order; exceptional && k > 0 && std::ssize(shifts_) < bulges; k -= 2)
        shifts_.push_back(cpu::exceptional_shifts<T>(window.h, k));
      const std::optional<Index> deflated = early_.deflate(window);
      if (!deflated) return false;
      if (!exceptional)
        shifts_.assign(early_.shifts().begin(),
                       early_.shifts().begin() + std::min(bulges, std::ssize(early_.shifts())));
      if (*deflated == 0) return true;
      exchange_.commit();
      for (Index k = 1; k <= order; ++k) below(rows.begin + k) = window.h(k, k - 1);
      left.end -= *deflated;
      return true;
    });
    if (progress != Progress::fine || 100 * (block.end - left.end) > tuning_.nibble * order) return progress;

    const Range rest = last_block(left);
    if (rest.size() > tuning_.host_order && !shifts_.empty()) sweep(rest);
    return progress;
  }

  /// `work(window)` says whether its iteration converged.
  template <class Work>
  Progress in_window(const char* name, Range rows, Work work) {
    exchange_.fetch(gpu::Windows::single(rows));
    Progress progress = Progress::not_finite;
    exchange_.on_host(name, [&] {
      const cpu::Window<T> window = exchange_.open(0);
      if (cpu::all_finite(window.h)) progress = work(window) ? Progress::fine : Progress::stalled;
    });
    return progress;
  }

  void sweep(Range block) {
    const SweepPlan plan(block, std::ssize(shifts_), tuning_);
    for (Index round = 0; round < plan.rounds(); ++round) {
      const Range chains = plan.chains(round);
      if (chains.empty()) continue;
      const gpu::Windows windows = plan.windows(round);
      const auto move_chain = [&](Range chain, int /*thread*/) {
        const Index k = chain.begin;
        const cpu::Window<T> window = exchange_.open(k);
        const Index origin = windows[k].begin;
        const Range bulges = plan.bulges(chains.end - 1 - k);
        for (Index bulge = bulges.begin; bulge < bulges.end; ++bulge) {
          cpu::chase_bulge(window, relative_to(origin, block), relative_to(origin, plan.steps(round, bulge)),
                           shifts_[bulge]);
        }
        if (bulges.end == std::ssize(shifts_))
          split_behind(plan.steps(round, bulges.end - 1), block, window, origin);
      };
      exchange_.fetch(windows);
      exchange_.on_host("schur: chase",
                        [&] { threads_.for_blocks(chains.size(), 1, tuning_.threads, move_chain); });
      exchange_.commit();
    }
  }

  /// Looks for negligible elements where the last bulge has passed. Any sooner, a zero would stop the others.
  void split_behind(Range steps, Range block, cpu::Window<T> window, Index origin) const {
    if (steps.empty()) return;
    const Index end = steps.end == block.end - 1 ? block.end : steps.end;
    for (Index k = std::max(steps.begin, block.begin + 1); k < end; ++k) {
      T& element = window.h(k - origin, k - origin - 1);
      if (cpu::is_negligible<T>(window.h, k - origin)) element = 0;
      below(k) = element;
    }
  }

  /// H(k, k - 1), which is kept up to date in the rows that are left. The other two are as last fetched.
  [[nodiscard]] T& below(Index k) const { return diagonals_.view()(k, 0); }
  [[nodiscard]] T on_diagonal(Index k) const { return diagonals_.view()(k, 1); }
  [[nodiscard]] T above(Index k) const { return diagonals_.view()(k, 2); }

  void fetch_diagonals(DeviceView<T> h) const {
    const Index n = h.rows();
    const auto fetch = [&](DeviceView<T> square, Index col) {
      const Index count = square.cols();
      if (count > 0)
        gpu::copy(ctx_.panel, square.diagonal(), HostView<T>(&diagonals_.view()(n - count, col), 1, count));
    };
    fetch(h({1, n}, {0, n - 1}), 0);
    fetch(h, 1);
    fetch(h({0, n - 1}, {1, n}), 2);
    ctx_.finish();
  }

  void read_eigenvalues(Range converged, HostView<T> w, HostView<Real<T>> wi) const {
    for (Index k = 0; k < w.rows(); ++k) w(k, 0) = on_diagonal(k);
    if constexpr (!is_complex<T>) {
      std::fill_n(wi.data(), wi.rows(), T{});
      for (Index k = converged.begin + 1; k < converged.end; ++k) {
        if (below(k) == 0) continue;
        wi(k - 1, 0) = cpu::imaginary_part(above(k), below(k));
        wi(k, 0) = -wi(k - 1, 0);
      }
    }
  }

  gpu::Context& ctx_;
  gpu::SchurTuning tuning_;
  WindowExchange<T> exchange_;
  gpu::PinnedBuffer<T> diagonals_;
  cpu::EarlyDeflation<T> early_;
  std::vector<cpu::ShiftPair<T>> shifts_;  ///< of the next sweep
  HostSchurSolver<T> fallback_;
  core::ThreadPool threads_{20'000'000};  ///< which stay awake through a deflation
};

template <Scalar T>
SchurSolver<T>::SchurSolver(gpu::Context& ctx, Index n, Job job)
    : iteration_(std::make_unique<Iteration>(ctx, n, job, Extents(n, ctx.tuning.schur))) {}

template <Scalar T>
SchurSolver<T>::~SchurSolver() = default;

template <Scalar T>
core::Info SchurSolver<T>::solve(Range active, DeviceView<T> h, DeviceView<T> z, HostView<T> w,
                                 HostView<Real<T>> wi) const {
  return iteration_->solve(active, h, z, w, wi);
}

#define TANDEM_INSTANTIATE(T) template class SchurSolver<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
