// The batched routines of cuBLAS and cuSOLVER. Arrays of pointers are made before the clock starts.
#pragma once

#include <vector>

#include "cusolver/level3.hpp"
#include "cusolver/task.hpp"

namespace tandem::testing::cuda {

inline int batch_of(const Task& t) { return narrow(t.spec().batch); }

/// In elements of the task's type.
inline Index stride_of(const Task& t, const DeviceArray& array) {
  return array.bytes / t.spec().batch / static_cast<Index>(t.element_size());
}

/// Room on the device for that many integers or pointers for each member.
template <class T>
T* for_each_member(Task& t, Index count = 1) {
  return static_cast<T*>(t.keep(allocate(sizeof(T) * count * t.spec().batch))->get());
}

inline Elements pointers_to(Task& t, const DeviceArray& array) {
  std::vector<void*> on_host;
  on_host.reserve(static_cast<std::size_t>(t.spec().batch));
  for (Index k = 0; k < t.spec().batch; ++k)
    on_host.push_back(static_cast<std::byte*>(array.data) + k * (array.bytes / t.spec().batch));
  void** const pointers = for_each_member<void*>(t);
  check(cudaMemcpy(pointers, on_host.data(), sizeof(void*) * on_host.size(), cudaMemcpyHostToDevice),
        "copying pointers");
  return {pointers};
}

/// Its pivots have 32 bits, and are widened after the clock has stopped.
inline void getrf_batched(Task& t) {
  const DeviceArray a = t.array("a");
  const Index n = t.spec().n;
  int* const pivots = for_each_member<int>(t, n);
  t.add_call("cublas getrfBatched",
             t.typed(cublasSgetrfBatched, cublasDgetrfBatched, cublasCgetrfBatched, cublasZgetrfBatched),
             t.blas(), narrow(n), pointers_to(t, a), narrow(a.ld), pivots, for_each_member<int>(t),
             batch_of(t));
  t.before_check = [pivots, to = t.workload().operands().at("ipiv").storage.data,
                    count = n * t.spec().batch] {
    std::vector<int> narrow_ones(count);
    check(cudaMemcpy(narrow_ones.data(), pivots, sizeof(int) * count, cudaMemcpyDefault), "fetching pivots");
    const std::vector<Index> wide(narrow_ones.begin(), narrow_ones.end());
    check(cudaMemcpy(to, wide.data(), sizeof(Index) * count, cudaMemcpyDefault), "widening pivots");
  };
}

inline void geqrf_batched(Task& t) {
  const DeviceArray a = t.array("a");
  t.add_call("cublas geqrfBatched",
             t.typed(cublasSgeqrfBatched, cublasDgeqrfBatched, cublasCgeqrfBatched, cublasZgeqrfBatched),
             t.blas(), narrow(t.spec().m), narrow(t.spec().n), pointers_to(t, a), narrow(a.ld),
             pointers_to(t, t.array("tau")), t.keep(0), batch_of(t));
}

inline void gemm_batched(Task& t) {
  const Case& spec = t.spec();
  const DeviceArray a = t.array("a"), b = t.array("b"), c = t.array("c");
  t.add_call("cublas gemmStridedBatched",
             t.typed(cublasSgemmStridedBatched, cublasDgemmStridedBatched, cublasCgemmStridedBatched,
                     cublasZgemmStridedBatched),
             t.blas(), t.operation(spec.trans), CUBLAS_OP_N, narrow(spec.m), narrow(spec.n), narrow(spec.k),
             t.number(tester_alpha), a.elements(), narrow(a.ld), stride_of(t, a), b.elements(), narrow(b.ld),
             stride_of(t, b), t.number(0), c.elements(), narrow(c.ld), stride_of(t, c), batch_of(t));
}

inline void trsm_batched(Task& t) {
  const Sizes sizes = t.spec().sizes();
  const DeviceArray a = t.array("a"), b = t.array("b");
  t.add_call("cublas trsmBatched",
             t.typed(cublasStrsmBatched, cublasDtrsmBatched, cublasCtrsmBatched, cublasZtrsmBatched),
             t.blas(), side_mode(t.spec().side), t.uplo(), t.operation(t.spec().trans), t.diag(),
             narrow(sizes.m), narrow(sizes.n), t.number(tester_alpha), pointers_to(t, a), narrow(a.ld),
             pointers_to(t, b), narrow(b.ld), batch_of(t));
}

inline void potrf_batched(Task& t) {
  const DeviceArray a = t.array("a");
  t.add_call("cusolverDn potrfBatched", CUSOLVER_TYPED(t, potrfBatched, potrfBatched), t.solver(), t.uplo(),
             narrow(t.spec().n), pointers_to(t, a), narrow(a.ld), for_each_member<int>(t), batch_of(t));
}

#if CUSOLVER_VERSION >= 11701
inline void heevd_batched(Task& t) {
  const DeviceArray a = t.array("a");
  const auto query = [batch = t.spec().batch](auto... arguments) {
    return cusolverDnXsyevBatched_bufferSize(arguments..., batch);
  };
  const auto routine = [batch = t.spec().batch](auto... arguments) {
    return cusolverDnXsyevBatched(arguments..., batch);
  };
  t.add_64("cusolverDnXsyevBatched", query, routine, t.params(), eigen_mode(t.spec().jobz == Job::vectors),
           t.uplo(), t.spec().n, t.type(), a.data, a.ld, t.real_type(), t.array("w").data, t.type());
}
#else
inline constexpr Setup heevd_batched = nullptr;
#endif

/// For square members. It returns V, which is turned into V^H after the clock has stopped.
inline void gesdd_batched(Task& t) {
  const Case& spec = t.spec();
  const DeviceArray a = t.array("a"), v = t.add_scratch("v", spec.n, spec.n * spec.batch);
  const bool vectors = spec.jobu != SingularVectors::none;
  const DeviceArray u = vectors ? t.array("u") : t.add_scratch("u", spec.n, spec.n * spec.batch);
  auto* const params =
      t.keep(create(cusolverDnCreateGesvdjInfo, cusolverDnDestroyGesvdjInfo, "cusolverDnCreateGesvdjInfo"))
          ->get();
  const auto with_batch = [params, batch = batch_of(t)](auto function) {
    return [=](auto... arguments) { return function(arguments..., params, batch); };
  };
  t.add_32("cusolverDn gesvdjBatched",
           with_batch(CUSOLVER_TYPED(t, gesvdjBatched_bufferSize, gesvdjBatched_bufferSize)),
           with_batch(CUSOLVER_TYPED(t, gesvdjBatched, gesvdjBatched)), eigen_mode(vectors), narrow(spec.n),
           narrow(spec.n), a.elements(), narrow(a.ld), t.array("s").elements(), u.elements(), narrow(u.ld),
           v.elements(), narrow(v.ld));
  if (!vectors) return;

  t.before_check = [v, n = spec.n, batch = spec.batch, size = t.element_size(), real = spec.is_real(),
                    to = t.workload().operands().at("vt").storage.data] {
    std::vector<std::byte> from(v.bytes), adjoint(v.bytes);
    check(cudaMemcpy(from.data(), v.data, from.size(), cudaMemcpyDefault), "fetching V");
    for (Index place = 0; place < batch * n * n; ++place) {
      const Index member = place / (n * n), i = place % n, j = place / n % n;
      std::copy_n(&from[((member * n + i) * n + j) * size], size, &adjoint[place * size]);
      if (!real) adjoint[(place + 1) * size - 1] ^= std::byte{0x80};  // the sign of the imaginary part
    }
    check(cudaMemcpy(to, adjoint.data(), adjoint.size(), cudaMemcpyDefault), "placing V^H");
  };
}

inline Setup cublas_batched_setup(const Case& spec) {
  if (spec.routine == Routine::getrf && spec.m == spec.n) return getrf_batched;
  if (spec.routine == Routine::geqrf) return geqrf_batched;
  if (spec.routine == Routine::gemm) return gemm_batched;
  if (spec.routine == Routine::trsm) return trsm_batched;
  return nullptr;
}

inline Setup cusolver_batched_setup(const Case& spec) {
  constexpr Index largest_jacobi_svd = 32;
  if (spec.routine == Routine::potrf) return potrf_batched;
  if (spec.routine == Routine::heevd) return heevd_batched;
  const bool suits_jacobi =
      spec.m == spec.n && spec.n <= largest_jacobi_svd && spec.jobu != SingularVectors::overwrite;
  return spec.routine == Routine::gesdd && suits_jacobi ? gesdd_batched : nullptr;
}

}  // namespace tandem::testing::cuda
