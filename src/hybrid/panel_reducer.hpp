// The panel policies of the two-sided reductions: who takes the vector steps between the large products.
#pragma once

#include "gpublas/context.hpp"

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
