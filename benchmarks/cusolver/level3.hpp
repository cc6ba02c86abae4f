// Level-3 BLAS in cuBLAS.
#pragma once

#include "cusolver/task.hpp"

namespace tandem::testing::cuda {

inline cublasSideMode_t side_mode(Side side) {
  return side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}

inline void gemm(Task& t) {
  const Case& spec = t.spec();
  const DeviceArray a = t.array("a"), b = t.array("b"), c = t.array("c");
  t.add_call("cublas gemm", t.typed(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm), t.blas(),
             t.operation(spec.trans), CUBLAS_OP_N, narrow(spec.m), narrow(spec.n), narrow(spec.k),
             t.number(tester_alpha), a.elements(), narrow(a.ld), b.elements(), narrow(b.ld), t.number(0),
             c.elements(), narrow(c.ld));
}

inline void symm(Task& t) {
  const Sizes sizes = t.spec().sizes();
  const DeviceArray a = t.array("a"), b = t.array("b"), c = t.array("c");
  t.add_call("cublas symm", t.typed(cublasSsymm, cublasDsymm, cublasCsymm, cublasZsymm), t.blas(),
             side_mode(t.spec().side), t.uplo(), narrow(sizes.m), narrow(sizes.n), t.number(tester_alpha),
             a.elements(), narrow(a.ld), b.elements(), narrow(b.ld), t.number(0), c.elements(), narrow(c.ld));
}

inline void syrk(Task& t) {
  const Case& spec = t.spec();
  const DeviceArray a = t.array("a"), c = t.array("c");
  t.add_call("cublas syrk", t.typed(cublasSsyrk, cublasDsyrk, cublasCsyrk, cublasZsyrk), t.blas(), t.uplo(),
             t.operation(spec.trans), narrow(spec.n), narrow(spec.k), t.number(tester_alpha), a.elements(),
             narrow(a.ld), t.number(0), c.elements(), narrow(c.ld));
}

inline void trsm(Task& t) {
  const Sizes sizes = t.spec().sizes();
  const DeviceArray a = t.array("a"), b = t.array("b");
  t.add_call("cublas trsm", t.typed(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm), t.blas(),
             side_mode(t.spec().side), t.uplo(), t.operation(t.spec().trans), t.diag(), narrow(sizes.m),
             narrow(sizes.n), t.number(tester_alpha), a.elements(), narrow(a.ld), b.elements(), narrow(b.ld));
}

inline Setup level3_setup(const Case& spec) {
  if (spec.routine == Routine::gemm) return gemm;
  if (spec.routine == Routine::symm) return symm;
  if (spec.routine == Routine::syrk) return syrk;
  if (spec.routine == Routine::trsm) return trsm;
  return nullptr;
}

}  // namespace tandem::testing::cuda
