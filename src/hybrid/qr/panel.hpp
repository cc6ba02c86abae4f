// The panel policies of QR: who finds the reflectors of a block column.
#pragma once

#include <memory>

#include "hybrid/qr/block_reflector.hpp"

namespace tandem::hybrid {

template <Scalar T>
class QrPanel {
 public:
  /// The policy that `ctx.tuning` names, with all its memory, for the panels of `a`. It works on `on`.
  static std::unique_ptr<QrPanel> make(gpu::Context& ctx, ReflectorQueue<T>& on, Oriented<const T> a);

  virtual ~QrPanel() = default;

  /// LAPACK's geqrf for a panel that is no wider than it is tall. Waits for the panel queue on the way.
  virtual void factor(Oriented<T> panel, DeviceView<T> tau) = 0;
};

}  // namespace tandem::hybrid
