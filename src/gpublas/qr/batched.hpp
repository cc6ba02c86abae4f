// Householder reflectors for each member of a batch, and the other steps of its least squares.
#pragma once

#include "gpublas/batch.hpp"
#include "gpublas/qr/batched_tiling.hpp"
#include "gpublas/qr/least_squares_steps.hpp"
#include "gpublas/qr/reflector_steps.hpp"

namespace tandem::gpu::batched {

using math::GelsStep;
using math::QProduct;

/// The most columns of that height for `factor_panel`.
template <Scalar T>
Index qr_panel_cols(const Queue& queue, Index rows) {
  if (hardware_of(queue) == nullptr) return 5;
  constexpr Index in_memory = 4;
  return rows <= resident_rows<T> ? resident_cols<T>(rows) : in_memory;
}

template <Scalar T>
struct QrPanel {
  BatchView<T> a;
  BatchView<T> tau;
  Unless unless;

  void launch(const Launch& on) const;
  void reference() const;
};

/// LAPACK's geqr2.
template <Scalar T>
void factor_panel(Queue& queue, BatchView<T> a, BatchView<T> tau, Unless unless = {}, Site site = {}) {
  require(tau.rows() == std::min(a.rows(), a.cols()) && a.cols() <= qr_panel_cols<T>(queue, a.rows()),
          "factor_panel: the panel does not fit", site);
  if (a.empty()) return;
  run(queue, {"batched QR panel", site, {writes(a), writes(tau), reads(unless.info)}},
      QrPanel<T>{a, tau, unless});
}

template <Scalar T>
struct ApplyReflectors {
  QProduct product;
  BatchView<const T> v;
  BatchView<const T> tau;
  BatchView<T> c;
  Unless unless;

  void launch(const Launch& on) const;
  void reference() const;
};

/// LAPACK's unm2r from the left, or its ung2r out of place. Only what lies below the diagonal of V is read.
template <Scalar T>
void apply_reflectors(Queue& queue, QProduct product, In<T> v, In<T> tau, BatchView<T> c, Unless unless = {},
                      Site site = {}) {
  require(has_shape(v, c.rows(), tau.rows()) && v.cols() <= v.rows(),
          "apply_reflectors: the shapes do not agree", site);
  if (c.empty()) return;
  run(queue, {"batched reflectors", site, {reads(v), reads(tau), writes(c), reads(unless.info)}},
      ApplyReflectors<T>{product, v, tau, c, unless});
}

/// The operands and the workspace of gels, which math::GelsMember describes.
template <Scalar T>
struct GelsArrays {
  math::GelsShape shape;
  BatchView<T> a;
  BatchView<T> b;
  BatchView<T> tall;
  BatchView<T> sorted;
  BatchView<std::int32_t> pivots;
  DeviceView<Real<T>> scale;
  Infos info;
  Infos skip_plain;
  Infos skip_sorted;
};

template <Scalar T>
struct TakeGelsStep {
  GelsStep step;
  GelsArrays<T> arrays;

  void launch(const Launch& on) const;
  void reference() const;
};

template <Scalar T>
void take_gels_step(Queue& queue, GelsStep step, const GelsArrays<T>& x, Site site = {}) {
  const TakeGelsStep<T> kernel{step, x};
  run(queue,
      {"batched gels step",
       site,
       {writes(x.a), writes(x.b), writes(x.tall), writes(x.sorted), writes(x.pivots), writes(x.scale),
        writes(x.info), writes(x.skip_plain), writes(x.skip_sorted)}},
      kernel);
}

}  // namespace tandem::gpu::batched
