// The bidiagonal reduction and the SVD. cuSOLVER's gebrd and gesvd take no wide matrix.
#pragma once

#include "cusolver/task.hpp"

namespace tandem::testing::cuda {

inline void gebrd(Task& t) {
  const DeviceArray a = t.array("a");
  // The query takes the shape alone.
  const auto with_arrays = [&t, a, routine = CUSOLVER_TYPED(t, gebrd, gebrd)](auto solver, int m, int n,
                                                                              auto... rest) {
    return routine(solver, m, n, a.elements(), narrow(a.ld), t.array("d").elements(), t.array("e").elements(),
                   t.array("tauq").elements(), t.array("taup").elements(), rest...);
  };
  t.add_32("cusolverDn gebrd", CUSOLVER_TYPED(t, gebrd_bufferSize, gebrd_bufferSize), with_arrays,
           narrow(t.spec().m), narrow(t.spec().n));
}

inline void ungbr(Task& t) {
  const Case& spec = t.spec();
  const bool q = spec.vect == BidiagonalFactor::q;
  const Sizes sizes = spec.sizes();
  const DeviceArray a = t.array("a");
  t.add_32(CUSOLVER_32(t, orgbr, ungbr), q ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, narrow(sizes.m),
           narrow(sizes.n), narrow(sizes.k), a.elements(), narrow(a.ld), t.array("tau").elements());
}

inline void gesvd(Task& t) {
  const Case& spec = t.spec();
  const DeviceArray a = t.array("a");
  const DeviceArray u = t.array("u");
  const DeviceArray vt = t.array("vt");
  t.add_64(CUSOLVER_64(gesvd), t.params(), static_cast<signed char>(spec.jobu),
           static_cast<signed char>(spec.jobvt), spec.m, spec.n, t.type(), a.data, a.ld, t.real_type(),
           t.array("s").data, t.type(), u.data, u.ld, t.type(), vt.data, vt.ld, t.type());
}

/// The SVD through the polar decomposition. It returns V, whose adjoint takes one more pass.
inline void gesvdp(Task& t) {
  const Case& spec = t.spec();
  const bool vectors = spec.jobu != SingularVectors::none;
  const int thin = spec.jobu == SingularVectors::all ? 0 : 1;
  const DeviceArray a = t.array("a");
  const DeviceArray u = vectors ? t.array("u") : t.add_scratch("u", spec.m, spec.n);
  const DeviceArray v = t.add_scratch("v", spec.n, spec.n);
  const auto routine = [perturbation = t.keep(0.0)](auto... arguments) {
    return cusolverDnXgesvdp(arguments..., perturbation);
  };
  t.add_64("cusolverDnXgesvdp", cusolverDnXgesvdp_bufferSize, routine, t.params(), eigen_mode(vectors), thin,
           spec.m, spec.n, t.type(), a.data, a.ld, t.real_type(), t.array("s").data, t.type(), u.data, u.ld,
           t.type(), v.data, v.ld, t.type());
  if (!vectors) return;
  const DeviceArray vt = t.array("vt");
  const cublasOperation_t adjoint = t.operation(Op::adjoint);
  t.add_call("cublas geam", t.typed(cublasSgeam_64, cublasDgeam_64, cublasCgeam_64, cublasZgeam_64), t.blas(),
             adjoint, adjoint, spec.n, spec.n, t.number(1), v.elements(), v.ld, t.number(0), v.elements(),
             v.ld, vt.elements(), vt.ld);
}

inline Setup svd_setup(const Case& spec) {
  if (spec.m < spec.n || spec.n == 0) return nullptr;
  if (spec.routine == Routine::gebrd) return gebrd;
  if (spec.routine == Routine::ungbr) return ungbr;
  if (spec.routine == Routine::gesvd && spec.jobvt != SingularVectors::overwrite) return gesvd;
  if (spec.routine == Routine::gesdd && spec.jobu != SingularVectors::overwrite) return gesvdp;
  return nullptr;
}

}  // namespace tandem::testing::cuda
