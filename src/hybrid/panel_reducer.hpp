// The panel policies of the two-sided reductions: who takes the vector steps between the large products.
#pragma once

#include <algorithm>

#include "core/blocks.hpp"
#include "device/context.hpp"

namespace tandem::hybrid {

template <class Panel>
class PanelReducer {
 public:
  explicit PanelReducer(Index width) : width_(width) {}
  virtual ~PanelReducer() = default;

  /// The most columns of a panel.
  [[nodiscard]] Index width() const { return width_; }

  /// Complete in the order of the panel queue.
  virtual void reduce(const Panel& panel) = 0;

 private:
  Index width_;
};

/// How many of `cols` columns go in panels of that width, before one kernel can hold the rest of the `rows`.
/// That takes up to the tuned order and its own limit, and none under the `cpu` policy.
inline Index panel_columns(const gpu::Tuning& tuning, Index rows, Index cols, Index width, Index tuned_order,
                           Index kernel_order) {
  if (tuning.panel == core::Panel::cpu) return cols;
  return std::min(cols, core::round_up(rows - std::min({rows, tuned_order, kernel_order}), width));
}

/// Our kernel. The host never waits.
template <class Panel>
class GpuReducer final : public PanelReducer<Panel> {
 public:
  GpuReducer(gpu::Context& ctx, Index width) : PanelReducer<Panel>(width), ctx_(ctx) {}

  void reduce(const Panel& panel) override { reduce_panel(ctx_.panel, panel); }

 private:
  gpu::Context& ctx_;
};

}  // namespace tandem::hybrid
