// LU, Cholesky, triangular solves and inverses.
#pragma once

#include <cstring>
#include <vector>

#include "cusolver/task.hpp"

namespace tandem::testing::cuda {

inline Index* pivots(const Task& t) { return t.array("ipiv").elements(); }

inline void getrf(Task& t) {
  const DeviceArray a = t.array("a");
  // Unlike the query, the routine has the pivots among its first arguments.
  const auto with_pivots = [ipiv = pivots(t)](auto solver, auto params, Index m, Index n, cudaDataType type,
                                              void* data, Index ld, auto... rest) {
    return cusolverDnXgetrf(solver, params, m, n, type, data, ld, ipiv, rest...);
  };
  t.add_64("cusolverDnXgetrf", cusolverDnXgetrf_bufferSize, with_pivots, t.params(), t.spec().m, t.spec().n,
           t.type(), a.data, a.ld, t.type());
}

inline void solve_with_lu(Task& t, Index nrhs) {
  const DeviceArray a = t.array("a");
  const DeviceArray b = t.array("b");
  t.add_call("cusolverDnXgetrs", cusolverDnXgetrs, t.solver(), t.params(), t.operation(t.spec().trans),
             t.spec().n, nrhs, t.type(), a.data, a.ld, pivots(t), t.type(), b.data, b.ld, t.new_info());
}

inline void getrs(Task& t) { solve_with_lu(t, t.spec().nrhs); }

inline void potrf(Task& t) {
  const DeviceArray a = t.array("a");
  t.add_64(CUSOLVER_64(potrf), t.params(), t.uplo(), t.spec().n, t.type(), a.data, a.ld, t.type());
}

inline void potrs(Task& t) {
  const DeviceArray a = t.array("a");
  const DeviceArray b = t.array("b");
  t.add_call("cusolverDnXpotrs", cusolverDnXpotrs, t.solver(), t.params(), t.uplo(), t.spec().n,
             t.spec().nrhs, t.type(), a.data, a.ld, t.type(), b.data, b.ld, t.new_info());
}

inline void trsm(Task& t, cublasFillMode_t uplo, cublasDiagType_t diag) {
  const DeviceArray a = t.array("a");
  const DeviceArray b = t.array("b");
  t.add_call("cublas trsm", t.typed(cublasStrsm_64, cublasDtrsm_64, cublasCtrsm_64, cublasZtrsm_64), t.blas(),
             CUBLAS_SIDE_LEFT, uplo, t.operation(t.spec().trans), diag, t.spec().n, t.spec().nrhs,
             t.number(1), a.elements(), a.ld, b.elements(), b.ld);
}

inline void trtrs(Task& t) { trsm(t, t.uplo(), t.diag()); }

/// Solves for the identity, and leaves the result in place of the factors.
inline void getri(Task& t) {
  const Index n = t.spec().n;
  const std::size_t size = t.element_size();
  const DeviceArray b = t.add_scratch("b", n, n);
  const DeviceArray ones = t.add_scratch("ones", n, 1);
  const Elements one = t.number(1);
  std::vector<std::byte> on_host(n * size);
  for (Index i = 0; i < n; ++i) std::memcpy(&on_host[i * size], one.address, size);
  check(cudaMemcpy(ones.data, on_host.data(), on_host.size(), cudaMemcpyHostToDevice), "copying ones");

  t.add([=] {
    check(cudaMemsetAsync(b.data, 0, b.bytes), "cudaMemsetAsync");
    check(cudaMemcpy2DAsync(b.data, (b.ld + 1) * size, ones.data, size, size, n, cudaMemcpyDeviceToDevice),
          "setting the diagonal");
  });
  solve_with_lu(t, n);
  t.add([a = t.array("a"), b] {
    check(cudaMemcpyAsync(a.data, b.data, b.bytes, cudaMemcpyDeviceToDevice), "copying the inverse");
  });
}

inline void trtri(Task& t) {
  const DeviceArray a = t.array("a");
  t.add_64(CUSOLVER_64(trtri), t.uplo(), t.diag(), t.spec().n, t.type(), a.data, a.ld);
}

inline void lauum(Task& t) {
  const DeviceArray a = t.array("a");
  t.add_32(CUSOLVER_32(t, lauum, lauum), t.uplo(), narrow(t.spec().n), a.elements(), narrow(a.ld));
}

inline void potri(Task& t) {
  const DeviceArray a = t.array("a");
  t.add_32(CUSOLVER_32(t, potri, potri), t.uplo(), narrow(t.spec().n), a.elements(), narrow(a.ld));
}

// cuSOLVER's own gesv is a mixed-precision iteration, so the drivers are put together here.
inline Setup linear_setup(const Case& spec) {
  if (spec.routine == Routine::getrf) return getrf;
  if (spec.routine == Routine::getrs) return getrs;
  if (spec.routine == Routine::gesv || spec.routine == Routine::mixed_gesv) return in_turn<getrf, getrs>;
  if (spec.routine == Routine::potrf) return potrf;
  if (spec.routine == Routine::potrs) return potrs;
  if (spec.routine == Routine::posv || spec.routine == Routine::mixed_posv) return in_turn<potrf, potrs>;
  if (spec.routine == Routine::trtrs) return trtrs;
  if (spec.routine == Routine::getri) return getri;
  if (spec.routine == Routine::trtri) return trtri;
  if (spec.routine == Routine::lauum) return lauum;
  if (spec.routine == Routine::potri) return potri;
  return nullptr;
}

}  // namespace tandem::testing::cuda
