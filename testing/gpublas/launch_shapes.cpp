// Runs the kernels' launchers for cards of many sizes, without a GPU. The linker puts stand-ins in the place
// of CUDA's functions, and `launch` itself refuses a shape that the card could not run.
//
// The launchers that are left out ask for no shared memory, cluster or cooperative grid.
#include <fmt/core.h>

#include <complex>
#include <cstdlib>
#include <vector>

#include "core/error.hpp"
#include "gpublas/cuda/kernels.hpp"

namespace {
tandem::Index launches = 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker chooses these names
extern "C" {
cudaError_t __wrap_cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void*, void**) {
  ++launches;
  const dim3 grid = config->gridDim;
  const bool valid =
      grid.x > 0 && grid.y > 0 && grid.y < 65536 && config->blockDim.x > 0 && config->blockDim.x <= 1024;
  return valid ? cudaSuccess : cudaErrorInvalidConfiguration;
}

cudaError_t __wrap_cudaMemsetAsync(void*, int, std::size_t bytes, cudaStream_t) {
  return bytes <= tandem::gpu::cuda::Launch::scratch_bytes ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t __wrap_cudaFuncSetAttribute(const void*, cudaFuncAttribute, int) { return cudaSuccess; }

/// As on a large card, of which the process may have only a part.
cudaError_t __wrap_cudaOccupancyMaxActiveClusters(int* clusters, const void*, const cudaLaunchConfig_t*) {
  *clusters = 64;
  return cudaSuccess;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace tandem::gpu::cuda {
namespace {

/// No launcher reads it.
alignas(256) std::byte memory[1];

template <class T>
DeviceView<T> matrix(Index rows, Index cols = 1) {
  return {reinterpret_cast<T*>(memory), rows, cols};
}

template <class T>
void launch_factorizations(const Launch& on, Index n) {
  const auto info = matrix<Index>(1);
  const auto tall = [&](Index cols) { return matrix<T>(n, std::min(n, cols)); };
  const auto pivots = [&](Index count) { return Pivots{matrix<Index>(std::min(n, count))}; };
  if (n <= lu_strip_rows(on.hardware)) lu_strip(on, tall(lu_strip_cols<T>), pivots(lu_strip_cols<T>), info);
  lu_tall(on, tall(lu_tall_cols), pivots(lu_tall_cols), info);
  swap_rows(on, matrix<T>(n, n), pivots(n), Direction::forward, {});
  householder_strip<T>(on, {tall(householder_cols<T>)}, matrix<T>(householder_cols<T>));
  if (n <= resident_rows<T>) householder_panel<T>(on, {tall(householder_panel_cols)}, matrix<T>(n));

  const Index order = std::min<Index>(n, leaf_size<T>);
  const auto leaf = matrix<T>(order, order);
  cholesky_leaf(on, Uplo::lower, leaf, 0, info);
  trsm_leaf<T>(on, Side::left, {}, leaf, matrix<T>(order, n));
  reconstruct<T>(on, {leaf, info, {leaf}, leaf, leaf, {}});
}

template <class T>
void launch_bidiagonal(const Launch& on, Index m, Index n) {
  const Index width = std::min(n, bidiagonal_width<T>(on.hardware, m));
  const auto reals = matrix<Real<T>>(width);
  const auto taus = matrix<T>(width);
  if (width > 0) reduce_panel(on, BidiagonalPanel<T>{matrix<T>(m, n), reals, reals, taus, taus, taus, taus});
}

template <class T>
void launch_on_square(const Launch& on, Index n) {
  const auto a = matrix<T>(n, n);
  const auto x = matrix<T>(n);
  const auto d = matrix<Real<T>>(n);
  cholesky_panel(on, Uplo::lower, a, 0, matrix<Index>(1));
  trsv<T>(on, {}, a, x);
  hemv<T>(on, Uplo::lower, 1, a, x, 0, x);
  gemv<T>(on, Op::none, a, x, x);
  launch_bidiagonal<T>(on, n, n);
  if (hessenberg_width<T>(on.hardware, n) > 0) reduce_panel(on, HessenbergPanel<T>{a, x, a, a, a});
  if (n <= CudaReductionKernels<T>(on).resident_order()) {
    reduce_whole(on, WholeHessenberg<T>{a, x});
    reduce_whole(on, WholeBidiagonal<T>{a, d, d, x, x});
  }
  if (CudaHermitianKernels<T>(on).panel_width() > 0) reduce_panel(on, TridiagonalPanel<T>{a, d, d, x, a});
  if (n <= tridiagonalize_order<T>(on.hardware)) tridiagonalize<T>(on, {a, d, d, x});

  const Index band = std::min<Index>(n - 1, widest_band);
  chase<T>(on, {a, band, matrix<T>(2 * band, n), d, d});
  apply_sweeps<T>(on, matrix<T>(band + 1, band + 1), band, matrix<T>(band + 1, n));
  transform_strips<T>(on, Windows::single({0, std::min(n, largest_window)}), a, {a, {}, {}, a});
}

/// Says what went wrong, if anything.
template <class T>
bool all_fit(const Hardware& card) {
  const Launch on{nullptr, memory, card};
  for (Index n = 2; n < 5'000'000; n += 1 + n / 4) {
    try {
      launch_factorizations<T>(on, n);
      launch_bidiagonal<T>(on, n, std::min<Index>(n, 33));
      if (n < 150'000) launch_on_square<T>(on, n);
    } catch (const core::Error& error) {
      fmt::print("{}, n = {}, {} multiprocessors, {} bytes of shared memory, clusters of {}: {}\n",
                 core::prefix<T>, n, card.multiprocessors, card.shared_bytes, card.cluster_blocks,
                 error.what());
      return false;
    }
  }
  return true;
}

bool all_fit(const Hardware& card) {
  return all_fit<float>(card) && all_fit<double>(card) && all_fit<std::complex<float>>(card) &&
         all_fit<std::complex<double>>(card);
}

/// From a sliver under MPS, through Orin, a MIG slice and the RTX cards, to beyond the largest.
std::vector<Hardware> cards() {
  std::vector<Hardware> all;
  for (const int multiprocessors : {1, 2, 3, 4, 8, 14, 16, 28, 46, 108, 128, 132, 148, 170, 188, 256}) {
    for (const std::size_t kilobytes : {99, 163, 227}) {
      for (const int cluster : {0, 8, 16})
        all.push_back(
            {multiprocessors, std::min(cluster, multiprocessors), true, kilobytes << 10U, Index{2} << 20});
    }
  }
  return all;
}

}  // namespace
}  // namespace tandem::gpu::cuda

int main() {
  using namespace tandem::gpu::cuda;
  for (const Hardware& card : cards()) {
    if (!all_fit(card)) return EXIT_FAILURE;
  }
  fmt::print("{} launches fit. No card has as little as 48 KB, and so one must not:\n", launches);
  return all_fit({8, 0, true, 48 << 10, 1 << 20}) ? EXIT_FAILURE : EXIT_SUCCESS;
}
