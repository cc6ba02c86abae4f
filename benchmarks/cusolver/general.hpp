// The general eigensolver, which cuSOLVER has from CUDA 12.6 on, without left vectors.
#pragma once

#include "cusolver/task.hpp"

namespace tandem::testing::cuda {

#if CUSOLVER_VERSION >= 11701

/// With a real type for W it stores the real parts and then the imaginary ones, which are then copied apart.
inline void geev(Task& t) {
  const DeviceArray a = t.array("a");
  const DeviceArray vl = t.array("vl");
  const DeviceArray vr = t.array("vr");
  const bool real = t.spec().is_real();
  const DeviceArray w = real ? t.add_scratch("w", t.spec().n, 2) : t.array("w");
  t.add_64(CUSOLVER_64(geev), t.params(), eigen_mode(false), eigen_mode(t.spec().jobvr == Job::vectors),
           t.spec().n, t.type(), a.data, a.ld, t.type(), w.data, t.type(), vl.data, vl.ld, t.type(), vr.data,
           vr.ld, t.type());
  if (!real) return;
  t.add([w, wr = t.array("wr"), wi = t.array("wi"), half = w.bytes / 2] {
    const auto* const parts = static_cast<const std::byte*>(w.data);
    check(cudaMemcpyAsync(wr.data, parts, half, cudaMemcpyDeviceToDevice), "copying wr");
    check(cudaMemcpyAsync(wi.data, parts + half, half, cudaMemcpyDeviceToDevice), "copying wi");
  });
}

inline Setup general_setup(const Case& spec) {
  return spec.routine == Routine::geev && spec.jobvl == Job::values && spec.n > 0 ? geev : nullptr;
}

#else

inline Setup general_setup(const Case& /*spec*/) { return nullptr; }

#endif

}  // namespace tandem::testing::cuda
