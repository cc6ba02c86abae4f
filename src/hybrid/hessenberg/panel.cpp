#include "hybrid/hessenberg/panel.hpp"

#include <numeric>
#include <ranges>
#include <vector>

#include "device/copy.hpp"
#include "gpublas/lu/swap_rows.hpp"
#include "gpublas/math/arithmetic.hpp"
#include "gpublas/reductions/host_panels.hpp"
#include "hybrid/device_products.hpp"
#include "hybrid/graded/line_sizes.hpp"

namespace tandem::hybrid {
namespace {

using gpu::Context;
using gpu::HessenbergPanel;
using gpu::writes;

/// The host BLAS takes the steps within the panel, while the device multiplies by the trailing matrix.
template <Scalar T>
class CpuHessenbergReducer : public HessenbergReducer<T> {
 public:
  CpuHessenbergReducer(Context& ctx, Index order, Index width)
      : HessenbergReducer<T>(width),
        ctx_(ctx),
        products_(ctx, order),
        columns_(ctx.pinned_memory, order, 4 * width),
        tau_(ctx.pinned_memory, width, 1) {}

  void reduce(const HessenbergPanel<T>& panel) override {
    const Range cols{0, panel.tau.rows()};
    const auto part = [&](Index k) {
      return columns_.view()({0, panel.a.rows()}, {k * cols.end, (k + 1) * cols.end});
    };
    const HessenbergPanel<T, Space::host> host{part(0), tau_.view().row_block(cols), part(1), part(2),
                                               part(3)};

    gpu::copy(ctx_.panel, panel.a.col_block(cols), host.a);
    ctx_.host.run({"cpu panel", {}, {writes(columns_.view()), writes(host.tau)}}, [&] {
      const cpu::ThreadCap cap(ctx_.tuning.hessenberg.cpu_threads);
      take_steps(panel.a, host, products_.with(panel.a));
    });
    gpu::copy(ctx_.panel, host.a, panel.a.col_block(cols));
    gpu::copy(ctx_.panel, host.tau, panel.tau);
    gpu::copy(ctx_.panel, host.v, panel.v);
    gpu::copy(ctx_.panel, host.z, panel.z);
    gpu::copy(ctx_.panel, host.y, panel.y);
  }

 protected:
  virtual void take_steps(DeviceView<T> /*a*/, const HessenbergPanel<T, Space::host>& host,
                          gpu::TrailingMatrix<T>& products) {
    gpu::reduce_on_host(host, products);
  }

  Context& ctx_;

 private:
  DeviceProducts<T> products_;
  gpu::PinnedBuffer<T> columns_;
  gpu::PinnedBuffer<T> tau_;
};

/// A matrix whose variables have changed places on the host, and not yet on the device.
template <Scalar T>
class Reordered final : public gpu::TrailingMatrix<T> {
 public:
  Reordered(gpu::TrailingMatrix<T>& stored, Index n) : stored_(stored), origins_(n), column_(n) {
    std::iota(origins_.begin(), origins_.end(), 0);
  }

  void exchange(Index i, Index j) { std::swap(origins_[i], origins_[j]); }
  [[nodiscard]] Index origin(Index i) const { return origins_[i]; }

  /// For A(:, cols) x alone.
  void multiply(Op op, Range rows, Range cols, HostView<const T> x) override {
    std::ranges::fill(column_, T{});
    for (Index i = 0; i < cols.size(); ++i) column_[origins_[cols.begin + i]] = x(i, 0);
    stored_.multiply(op, rows, rows, {column_.data(), rows.size(), 1});
  }

  [[nodiscard]] HostView<const T> product() override {
    const HostView<T> column(column_.data(), std::ssize(column_), 1);
    reorder(stored_.product(), column);
    return column;
  }

  void reorder(HostView<const T> stored, HostView<T> column) const {
    for (Index i = 0; i < column.rows(); ++i) column(i, 0) = stored(origins_[i], 0);
  }

 private:
  gpu::TrailingMatrix<T>& stored_;
  std::vector<Index> origins_;
  std::vector<T> column_;
};

/// A reflector that moved a large variable into a small one's place would leave its rounding errors there.
template <Scalar T>
class PivotingHessenbergReducer final : public CpuHessenbergReducer<T> {
 public:
  PivotingHessenbergReducer(Context& ctx, DeviceView<T> a, Range active, DeviceView<Index> pivots,
                            Index width)
      : CpuHessenbergReducer<T>(ctx, active.size(), width),
        whole_(a),
        active_(active),
        pivots_(pivots),
        chosen_(ctx.pinned_memory, width, 1),
        fetched_(ctx.pinned_memory, active.size(), 1) {}

  void reduce(const HessenbergPanel<T>& panel) override {
    if (panel.a.rows() == active_.size()) choose_first();
    CpuHessenbergReducer<T>::reduce(panel);
  }

 private:
  void take_steps(DeviceView<T> a, const HessenbergPanel<T, Space::host>& host,
                  gpu::TrailingMatrix<T>& products) override {
    gpu::Queue& queue = this->ctx_.panel;
    const Index first = active_.end - a.rows();
    const Index width = host.tau.rows();
    Reordered<T> trailing(products, a.rows());

    gpu::reduce_on_host<T>(host, trailing, [&](Index j) {
      const Index next = j + 1;
      const T* const column = &host.a(0, j);
      const Index pivot =
          std::ranges::max_element(column + next, column + a.rows(), {}, gpu::math::magnitude<T>) - column;
      chosen_.view()(j, 0) = first + pivot + 1;
      trailing.exchange(next, pivot);
      for (const HostView<T> part :
           {host.a, host.v.col_block({0, j}), host.z.col_block({0, j}), host.y.col_block({0, j})}) {
        for (Index k = 0; k < part.cols(); ++k) std::swap(part(next, k), part(pivot, k));
      }
      if (next == width || trailing.origin(next) == next) return;

      const HostView<T> fetched = fetched_.view().row_block({0, a.rows()});
      gpu::copy(queue, a.col_block({trailing.origin(next), trailing.origin(next) + 1}), fetched);
      queue.synchronize();
      trailing.reorder(fetched, host.a.col_block({next, next + 1}));
    });

    exchange({first + 1, first + 1 + width});
  }

  /// The first variable decides the Hessenberg form, whose eigenvalues are best determined if that is the
  /// largest. But zeros in its column may be a structure that another would lose.
  void choose_first() {
    const DeviceView<const T> a = whole_(active_, active_);
    gpu::copy(this->ctx_.panel, a.col_block({0, 1}), fetched_.view());
    LineMeter meter(this->ctx_, 3 * a.rows());
    const LineSizes rows = meter.measure_rows<T>({a});
    const LineSizes cols = meter.measure_rows<T>({a, Op::adjoint});
    meter.wait();

    const auto size = [&](Index i) { return std::sqrt(rows[i].largest) * std::sqrt(cols[i].largest); };
    const T* const column = fetched_.view().data();
    const bool dense = std::find(column + 1, column + a.rows(), T{}) == column + a.rows();
    const Index first = dense ? std::ranges::max(std::views::iota(Index{0}, a.rows()), {}, size) : 0;
    chosen_.view()(0, 0) = active_.begin + first + 1;
    exchange({active_.begin, active_.begin + 1});
  }

  /// Makes the chosen exchanges for those places.
  void exchange(Range places) {
    gpu::Queue& queue = this->ctx_.panel;
    const DeviceView<Index> own = pivots_.row_block(places);
    gpu::copy(queue, chosen_.view().row_block({0, places.size()}), own);
    for (const Op op : {Op::none, Op::adjoint}) {
      gpu::swap_rows<T>(queue, gpu::Oriented<T>{whole_, op}.row_block({places.begin, active_.end}),
                        {own, places.begin}, gpu::Direction::forward);
    }
  }

  DeviceView<T> whole_;
  Range active_;
  DeviceView<Index> pivots_;
  gpu::PinnedBuffer<Index> chosen_;
  gpu::PinnedBuffer<T> fetched_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<HessenbergReducer<T>> make_hessenberg_reducer(Context& ctx, Index order) {
  const gpu::ReductionTuning& tuning = ctx.tuning.hessenberg;
  if (const Index widest = gpu::hessenberg_width<T>(ctx.panel, order);
      ctx.tuning.panel == core::Panel::gpu && widest > 0) {
    return std::make_unique<GpuReducer<HessenbergPanel<T>>>(
        ctx, core::round_up(std::min({tuning.block, widest, order}), gpu::panel_alignment<T>(ctx.panel)));
  }
  return make_host_hessenberg_reducer<T>(ctx, order);
}

template <Scalar T>
std::unique_ptr<HessenbergReducer<T>> make_host_hessenberg_reducer(Context& ctx, Index order) {
  return std::make_unique<CpuHessenbergReducer<T>>(ctx, order,
                                                   std::min(ctx.tuning.hessenberg.cpu_block, order));
}

template <Scalar T>
std::unique_ptr<HessenbergReducer<T>> make_pivoting_hessenberg_reducer(Context& ctx, DeviceView<T> a,
                                                                       Range active,
                                                                       DeviceView<Index> pivots) {
  return std::make_unique<PivotingHessenbergReducer<T>>(
      ctx, a, active, pivots, std::min(ctx.tuning.hessenberg.cpu_block, active.size()));
}

#define TANDEM_INSTANTIATE(T)                                                                      \
  template std::unique_ptr<HessenbergReducer<T>> make_hessenberg_reducer<T>(Context&, Index);      \
  template std::unique_ptr<HessenbergReducer<T>> make_host_hessenberg_reducer<T>(Context&, Index); \
  template std::unique_ptr<HessenbergReducer<T>> make_pivoting_hessenberg_reducer<T>(              \
      Context&, DeviceView<T>, Range, DeviceView<Index>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
