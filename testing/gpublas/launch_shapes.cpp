// Runs the kernels' launchers for cards of many sizes, without a GPU. The linker puts stand-ins in the place
// of CUDA's functions, and `launch` itself refuses a shape that the card could not run.
//
// The launchers that are left out ask for no shared memory, cluster or cooperative grid.
#include <cuda_runtime_api.h>
#include <fmt/core.h>

#include <complex>
#include <cstdlib>
#include <vector>

#include "core/error.hpp"
#include "gpublas/band/band.hpp"
#include "gpublas/blas/gemv.hpp"
#include "gpublas/cholesky/batched.hpp"
#include "gpublas/cholesky/cholesky_panel.hpp"
#include "gpublas/hermitian/hermitian.hpp"
#include "gpublas/lu/batched_solve.hpp"
#include "gpublas/lu/lu_strip.hpp"
#include "gpublas/qr/householder.hpp"
#include "gpublas/qr/reconstruct.hpp"
#include "gpublas/reductions/reductions.hpp"
#include "gpublas/schur/windows.hpp"
#include "gpublas/spectra/spectra.hpp"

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
  const auto lu_strip = [&](Index cols) {
    return LuStrip<T>{tall(cols), {0, std::min(n, cols)}, pivots(cols), info};
  };
  if (n <= lu_strip_rows(on.hardware)) lu_strip(lu_strip_cols<T>).launch_in_registers(on);
  lu_strip(lu_tall_cols).launch_tall(on);
  SwapRows<T>{matrix<T>(n, n), pivots(n), Direction::forward, {}}.launch(on);
  HouseholderStrip<T>{{tall(householder_cols<T>)}, matrix<T>(householder_cols<T>)}.launch(on);
  if (n <= householder_panel_rows)
    HouseholderPanel<T>{{tall(householder_panel_cols)}, matrix<T>(n)}.launch(on);

  const Index order = std::min<Index>(n, leaf_size<T>);
  const auto leaf = matrix<T>(order, order);
  CholeskyPanel<T>{Uplo::lower, leaf, 0, info}.launch_one_block(on);
  TrsmLeaf<T>{Side::left, {}, leaf, matrix<T>(order, n)}.launch(on);
  Reconstruction<T>{leaf, info, {leaf}, leaf, leaf, {}}.launch(on);
}

template <class T>
void launch_batched_linear(const Launch& on, Index n) {
  constexpr Index count = 70'000;
  const auto members = [](Index rows, Index cols) { return BatchView<T>{matrix<T>(rows, cols), 0, count}; };
  const auto pivots = [](Index steps) { return BatchView<Index>{matrix<Index>(steps), 0, count}; };
  const auto info = matrix<Index>(count);
  const Index order = std::min<Index>(n, batched::tile_size<T>);
  const auto tile = members(order, order);
  const Index width = n <= batched::lu_panel_threads ? order : batched::lu_tall_panel_cols;
  batched::LuPanel<T>{members(n, width), pivots(width), 0, info}.launch(on);
  batched::SwapRows<T>{members(n, order), pivots(n), 0, Direction::forward, {}}.launch(on);
  batched::InvertTile<T>{tile, pivots(order), {}}.launch(on);
  batched::CholeskyTile<T>{Uplo::lower, tile, 0, info}.launch(on);
  batched::Substitution<T>{Side::left, {}, 1, tile, members(order, order), {}}.launch(on);
  if (n > batched::narrow_trsm_order) return;

  const auto a = members(n, n);
  batched::Substitution<T>{Side::left, {}, 1, a, members(n, batched::narrow_trsm_sides<T>), {}}.launch(on);
  batched::Gemm<T>{Op::none, Op::none, n, 1, a, a, 0, a, {}, {}}.launch(on);
}

template <class T>
void launch_bidiagonal(const Launch& on, Index m, Index n) {
  const Index width = std::min(n, BidiagonalPanel<T>::most_cols(on.hardware, m));
  const auto reals = matrix<Real<T>>(width);
  const auto taus = matrix<T>(width);
  if (width > 0) BidiagonalPanel<T>{matrix<T>(m, n), reals, reals, taus, taus, taus, taus}.launch(on);
}

template <class T>
void launch_on_square(const Launch& on, Index n) {
  const auto a = matrix<T>(n, n);
  const auto x = matrix<T>(n);
  const auto d = matrix<Real<T>>(n);
  CholeskyPanel<T>{Uplo::lower, a, 0, matrix<Index>(1)}.launch_tiles(on);
  Trsv<T>{{}, a, x}.launch(on);
  Hemv<T>{Uplo::lower, 1, a, x, 0, x}.launch(on);
  Gemv<T>{Op::none, a, x, x}.launch(on);
  launch_bidiagonal<T>(on, n, n);
  if (HessenbergPanel<T>::most_cols(on.hardware, n) > 0) HessenbergPanel<T>{a, x, a, a, a}.launch(on);
  if (n <= reduce_whole_order<T>(on.hardware)) {
    WholeHessenberg<T>{a, x}.launch(on);
    WholeBidiagonal<T>{a, d, d, x, x}.launch(on);
  }
  if (tridiagonal_width(on.hardware) > 0) TridiagonalPanel<T>{a, d, d, x, a}.launch(on);
  if (n <= Tridiagonalization<T>::most_rows(on.hardware)) Tridiagonalization<T>{a, d, d, x}.launch(on);

  const Index band = std::min<Index>(n - 1, widest_band);
  Band<T>{a, band, matrix<T>(2 * band, n), d, d}.launch(on);
  ApplySweeps<T>{matrix<T>(band + 1, band + 1), band, matrix<T>(band + 1, n)}.launch(on);
  TransformStrips<T>{Windows::single({0, std::min(n, largest_window)}), a, {a, {}, {}, a}}.launch(on);
}

template <class T>
void launch_batched_spectra(const Launch& on, Index n) {
  constexpr Index count = 70'000;
  const auto batch = []<class E>(E, Index rows, Index cols) {
    return BatchView<E>{matrix<E>(rows, cols), rows * cols, count};
  };
  const auto launch_all = [&](const auto& problems) {
    problems.kernels(spectra::local_limit(&on.hardware), [&](const auto& kernel) { kernel.launch(on); });
  };
  const auto reals = batch(Real<T>{}, n, 2 * n);
  const auto square = batch(T{}, n, n);
  const auto info = matrix<Index>(count);
  if (n <= spectra::eigen_order<T>(&on.hardware))
    launch_all(
        spectra::Eigenproblems<T>{Uplo::lower, square, reals, info, false, square, square, reals, reals});
  if (n > spectra::most_singular_values) return;
  for (const Index m : {n, 3 * n, std::min(spectra::most_svd_length, spectra::most_svd_entries / n)}) {
    const auto tall = batch(T{}, m, n);
    launch_all(spectra::SingularProblems<T>{tall, reals, tall, square, info, tall, square,
                                            batch(T{}, n, 2 * n), batch(0, m + n + 1, 1)});
  }
}

/// Says what went wrong, if anything.
template <class T>
bool all_fit(const Hardware& card) {
  const Launch on{nullptr, memory, card};
  for (Index n = 2; n < 5'000'000; n += 1 + n / 4) {
    try {
      launch_factorizations<T>(on, n);
      launch_batched_linear<T>(on, n);
      launch_bidiagonal<T>(on, n, std::min<Index>(n, 33));
      if (n < 150'000) launch_on_square<T>(on, n);
      if (n <= spectra::most_eigen_order) launch_batched_spectra<T>(on, n);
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
