#include "gpublas/qr/batched.hpp"

#include "gpublas/math/group.hpp"

namespace tandem::gpu::batched {

template <Scalar T>
void QrPanel<T>::reference() const {
  const math::ReflectorSteps<T, math::OneThread> steps({}, a.rows());
  unless.for_each(a.count,
                  [&](Index member) { steps.factor(sim::open(a[member]), a.cols(), tau[member].data()); });
}

template <Scalar T>
void ApplyReflectors<T>::reference() const {
  const math::ReflectorSteps<T, math::OneThread> steps({}, c.rows());
  unless.for_each(c.count, [&](Index member) {
    for (Index j = 0; j < c.cols(); ++j)
      steps.apply(product, sim::open(v[member]), tau[member].data(), v.cols(), j, &sim::at(c[member], 0, j));
  });
}

template <Scalar T>
void TakeGelsStep<T>::reference() const {
  const GelsArrays<T>& x = arrays;
  for (Index k = 0; k < x.a.count; ++k) {
    const math::GelsMember<T, HostView<T>, math::OneThread> member{{},
                                                                   x.shape,
                                                                   sim::open(x.a[k]),
                                                                   sim::open(x.b[k]),
                                                                   sim::open(x.tall[k]),
                                                                   sim::open(x.sorted[k]),
                                                                   x.pivots[k].data(),
                                                                   sim::at(x.scale, k),
                                                                   sim::at(x.info, k),
                                                                   sim::at(x.skip_plain, k),
                                                                   sim::at(x.skip_sorted, k)};
    member.take(step);
  }
}

TANDEM_INSTANTIATE_REFERENCE(QrPanel)
TANDEM_INSTANTIATE_REFERENCE(ApplyReflectors)
TANDEM_INSTANTIATE_REFERENCE(TakeGelsStep)

}  // namespace tandem::gpu::batched
