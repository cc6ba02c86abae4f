#include "hybrid/svd/batched.hpp"

#include "gpublas/spectra/spectra.hpp"

namespace tandem::hybrid::batched {

template <Scalar T>
bool gesdd_fits(const gpu::Queue& /*queue*/, Index m, Index n) {
  return std::min(m, n) <= gpu::spectra::most_singular_values &&
         std::max(m, n) <= gpu::spectra::most_svd_length && m * n <= gpu::spectra::most_svd_entries;
}

template <Scalar T>
void gesdd(gpu::BatchContext& ctx, SingularVectors jobz, gpu::BatchView<T> a, gpu::BatchView<Real<T>> s,
           gpu::BatchView<T> u, gpu::BatchView<T> vt, DeviceView<Index> info) {
  const Index m = std::max(a.rows(), a.cols());
  const Index n = std::min(a.rows(), a.cols());
  if (jobz == SingularVectors::none) u = vt = {};
  if (jobz == SingularVectors::overwrite) (a.rows() == m ? u : vt) = a;
  gpu::spectra::solve(ctx.queue, gpu::spectra::SingularProblems<T>{
                                     .a = a,
                                     .s = s,
                                     .u = u,
                                     .vt = vt,
                                     .info = info,
                                     .qr = ctx.workspace<T>(m, n, a.count),
                                     .tau = ctx.workspace<T>(n, 1, a.count),
                                     .squares = ctx.workspace<T>(n, u.empty() ? n : 2 * n, a.count),
                                     .pivots = ctx.workspace<int>(m + n + 1, 1, a.count)});
}

#define TANDEM_INSTANTIATE_BATCHED_SVD(T)                                                                 \
  template bool gesdd_fits<T>(const gpu::Queue&, Index, Index);                                           \
  template void gesdd<T>(gpu::BatchContext&, SingularVectors, gpu::BatchView<T>, gpu::BatchView<Real<T>>, \
                         gpu::BatchView<T>, gpu::BatchView<T>, DeviceView<Index>);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE_BATCHED_SVD)

}  // namespace tandem::hybrid::batched
