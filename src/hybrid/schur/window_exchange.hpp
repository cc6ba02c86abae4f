// The traffic of the QR iteration. H and Z stay on the device, which lends windows of H to the host, takes
// them back, and applies their similarities to the rest.
#pragma once

#include <optional>

#include "cpu/schur/window.hpp"
#include "device/context.hpp"
#include "gpublas/schur/windows.hpp"

namespace tandem::hybrid {

/// A launch costs the host as much as a small product costs the device. So one queue takes everything, in an
/// order that needs no events but the one that the host waits for.
template <Scalar T>
class WindowExchange {
 public:
  /// The elements of a packed matrix for windows of that order, with that many rows in all.
  static Index room_for(Index order, Index span) { return cpu::window_stride<T>(order) * span; }

  WindowExchange(gpu::Context& ctx, Index room)
      : ctx_(ctx),
        packed_(ctx.pinned_memory, room, 1),
        u_(ctx.pinned_memory, room, 1),
        transposes_(ctx.device_memory, room, 1) {}

  void attach(DeviceView<T> h, DeviceView<T> z) {
    h_ = h;
    z_ = z;
    changed_ = false;
  }

  /// Returns when the host has these windows. The device then goes on with those strips of the last ones that
  /// lie far from the diagonal.
  void fetch(gpu::Windows next) {
    const Range near{std::min(lent_.span.begin, next.span.begin), std::max(lent_.span.end, next.span.end)};
    if (changed_) update_within(near);
    gpu::fetch_windows(ctx_.panel, next, h_, pack(packed_, next));
    ctx_.panel.checkpoint();
    if (changed_) update_around(near);
    ctx_.host.run({"schur: wait", {}, {}}, [&] { ctx_.host.wait_for({gpu::reads(pack(packed_, next))}); });
    lent_ = next;
    changed_ = false;
  }

  /// Runs `work()`, which may open the windows.
  template <class Work>
  void on_host(const char* name, Work work, core::Site site = {}) const {
    ctx_.host.run({name, site, {gpu::writes(pack(packed_, lent_)), gpu::writes(pack(u_, lent_))}}, work);
  }

  /// Once for each window, on any thread.
  [[nodiscard]] cpu::Window<T> open(Index k) const {
    const Range cols = lent_.packed(k);
    const Range rows{0, cols.size()};
    const cpu::Window<T> window{pack(packed_, lent_)(rows, cols), pack(u_, lent_)(rows, cols)};
    cpu::open_window(window, gpu::bulge_depth);
    return window;
  }

  /// Without this, what the host did to the windows is forgotten.
  void commit() { changed_ = true; }

  /// Queues all that H and Z still lack.
  void flush() {
    if (!std::exchange(changed_, false)) return;
    update_within(lent_.span);
    update_around(lent_.span);
  }

 private:
  template <Space S>
  static View<T, S> pack(const gpu::Buffer<T, S>& buffer, gpu::Windows windows) {
    core::require(room_for(windows.order, windows.span.size()) <= buffer.view().rows(),
                  "the windows exceed their room");
    return {buffer.view().data(), windows.order, windows.span.size(), cpu::window_stride<T>(windows.order)};
  }

  /// One window's columns cross another's rows here, so the two sides take turns.
  void update_within(Range near) const {
    gpu::return_windows(ctx_.panel, lent_, pack(packed_, lent_), pack(u_, lent_), h_,
                        pack(transposes_, lent_));
    transform({.h = h_, .cols = near});
    transform({.h = h_, .rows = near});
  }

  void update_around(Range near) const {
    transform({.h = h_, .cols = {near.end, h_.cols()}, .rows = {0, near.begin}, .z = z_});
  }

  void transform(const gpu::Strips<T>& strips, core::Site site = {}) const {
    gpu::transform_strips(ctx_.panel, lent_, pack(transposes_, lent_), strips, site);
  }

  gpu::Context& ctx_;
  gpu::PinnedBuffer<T> packed_;
  gpu::PinnedBuffer<T> u_;
  gpu::DeviceBuffer<T> transposes_;
  DeviceView<T> h_;
  DeviceView<T> z_;
  gpu::Windows lent_;
  bool changed_ = false;
};

}  // namespace tandem::hybrid
