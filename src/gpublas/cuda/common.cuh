// What all kernels share: their scalar and matrix types, and the way to launch them.
#pragma once

#include <cuda_runtime.h>

#include <complex>
#include <cstring>
#include <map>
#include <mutex>

#include "core/scalar.hpp"
#include "device/cuda/status.hpp"
#include "gpublas/kernel.hpp"

namespace tandem::gpu::cuda {

using core::ceil_div;
using math::from_real;

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = ~0U;

__device__ inline int lane_id() { return static_cast<int>(threadIdx.x) % warp_size; }
__device__ inline int warp_id() { return static_cast<int>(threadIdx.x) / warp_size; }

/// The same, for all lanes at once. The compiler then knows that a branch on it keeps them together.
__device__ inline int uniform_warp() { return __shfl_sync(all_lanes, warp_id(), 0); }

/// std::complex's layout with Fortran's multiplication, which has no branches for infinities.
template <class R>
struct alignas(2 * sizeof(R)) Complex {
  R re;
  R im;

  [[nodiscard]] TANDEM_SHARED R real() const { return re; }
  [[nodiscard]] TANDEM_SHARED R imag() const { return im; }

  friend TANDEM_SHARED Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend TANDEM_SHARED Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend TANDEM_SHARED Complex operator*(Complex a, R b) { return {a.re * b, a.im * b}; }
  friend TANDEM_SHARED Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend TANDEM_SHARED bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
};

template <class T>
struct NativeOf {
  using Type = T;
};
template <class R>
struct NativeOf<std::complex<R>> {
  using Type = Complex<R>;
};
template <class T>
struct NativeOf<const T> {
  using Type = const typename NativeOf<T>::Type;
};

/// The kernels' type for the scalar T.
template <class T>
using Native = typename NativeOf<T>::Type;

template <class T>
Native<T> native_scalar(T x) {
  if constexpr (is_complex<T>) {
    return {x.real(), x.imag()};
  } else {
    return x;
  }
}

/// c - a b, in fused multiply-adds.
template <class T>
__device__ T minus_product(T c, T a, T b) {
  if constexpr (math::is_real<T>) {
    return fma(-a, b, c);
  } else {
    return {fma(a.im, b.im, fma(-a.re, b.re, c.re)), fma(-a.im, b.re, fma(-a.re, b.im, c.im))};
  }
}

template <class T>
__device__ T from_lane(T x, int lane) {
  if constexpr (math::is_real<T>) {
    return __shfl_sync(all_lanes, x, lane);
  } else {
    return {from_lane(x.re, lane), from_lane(x.im, lane)};
  }
}

/// The sum over each group of that many lanes, which all get the same bits.
template <int Lanes = warp_size, class T>
__device__ T sum_over_warp(T x) {
#pragma unroll
  for (int distance = Lanes / 2; distance > 0; distance /= 2) x = x + from_lane(x, lane_id() ^ distance);
  return x;
}

/// The sum over the lanes that have the same place in each group of that many.
template <int Lanes, class T>
__device__ T sum_over_groups(T x) {
#pragma unroll
  for (int distance = Lanes; distance < warp_size; distance *= 2) x = x + from_lane(x, lane_id() ^ distance);
  return x;
}

/// Reads what another block has written, past this multiprocessor's cache.
template <class T>
__device__ T load_shared_by_blocks(const T* address) {
  if constexpr (math::is_real<T>) {
    return __ldcg(address);
  } else {
    using Pair = std::conditional_t<sizeof(T) == sizeof(float2), float2, double2>;
    const Pair parts = __ldcg(reinterpret_cast<const Pair*>(address));
    return {parts.x, parts.y};
  }
}

/// The same value, of which the compiler knows nothing. Offsets made from it are computed where they are
/// used, and are not kept in registers from an earlier use.
__device__ inline Index afresh(Index value) {
  asm volatile("" : "+l"(value));
  return value;
}

/// A matrix with any strides, so that one kernel serves it transposed or back to front.
template <class T>
struct Strided {
  T* data;
  Index row_stride;
  Index col_stride;

  TANDEM_SHARED T& operator()(Index row, Index col) const {
    return data[row * row_stride + col * col_stride];
  }

  [[nodiscard]] TANDEM_SHARED Strided transposed() const { return {data, col_stride, row_stride}; }
  [[nodiscard]] Strided rows_reversed(Index rows) const {
    return {&(*this)(rows - 1, 0), -row_stride, col_stride};
  }
  [[nodiscard]] Strided cols_reversed(Index cols) const {
    return {&(*this)(0, cols - 1), row_stride, -col_stride};
  }
};

/// A column-major matrix.
template <class T>
struct Matrix {
  T* data;
  Index ld;

  TANDEM_SHARED T& operator()(Index row, Index col) const { return data[row + col * ld]; }

  /// The part from (row, col) on.
  [[nodiscard]] __device__ Matrix from(Index row, Index col) const {
    return {&(*this)(row, col), afresh(ld)};
  }

  [[nodiscard]] Strided<T> strided() const { return {data, 1, ld}; }
};

template <class T, Space S>
Matrix<Native<T>> native(View<T, S> a) {
  return {reinterpret_cast<Native<T>*>(a.data()), a.ld()};
}

/// For a kernel that was launched with sizeof(Layout) bytes of shared memory.
template <class Layout>
__device__ Layout& dynamic_shared() {
  extern __shared__ uint4 storage[];
  return *reinterpret_cast<Layout*>(storage);
}

/// Keeps the first failure. One thread calls it, and the stream orders the kernels that do.
__device__ inline void report(Index* info, Index column) {
  if (*info == 0) *info = column + 1;
}

struct Shape {
  dim3 blocks;
  int threads;
  std::size_t shared_bytes = 0;
  bool cooperative = false;     ///< all blocks run at once
  unsigned cluster_blocks = 0;  ///< or 0 for no clusters

  /// A block of a cooperative launch may need a multiprocessor to itself.
  [[nodiscard]] bool fits(const Hardware& hardware) const {
    const bool run_at_once = hardware.cooperative && static_cast<int>(blocks.x) <= hardware.multiprocessors;
    return shared_bytes <= hardware.shared_bytes && (run_at_once || !cooperative) &&
           static_cast<int>(cluster_blocks) <= hardware.cluster_blocks;
  }
};

/// A shape as CUDA takes it.
class LaunchConfig : public cudaLaunchConfig_t {
 public:
  LaunchConfig(const Shape& shape, cudaStream_t on)
      : cudaLaunchConfig_t{shape.blocks, dim3(shape.threads), shape.shared_bytes, on, attributes_, 0} {
    if (shape.cooperative) add(cudaLaunchAttributeCooperative).cooperative = 1;
    if (shape.cluster_blocks > 0)
      add(cudaLaunchAttributeClusterDimension).clusterDim = {shape.cluster_blocks, 1, 1};
  }
  LaunchConfig(const LaunchConfig&) = delete;
  LaunchConfig& operator=(const LaunchConfig&) = delete;
  ~LaunchConfig() = default;

 private:
  cudaLaunchAttributeValue& add(cudaLaunchAttributeID id) {
    attributes_[numAttrs].id = id;
    return attributes_[numAttrs++].val;
  }

  cudaLaunchAttribute attributes_[2]{};
};

inline unsigned block_count(Index items, Index per_block) {
  return static_cast<unsigned>(ceil_div(items, per_block));
}

/// The limit belongs to the kernel, and never falls: another thread's launch, or a graph, may need more.
template <class Kernel>
void grant_shared_memory(const Hardware& hardware, Kernel kernel, std::size_t bytes) {
  constexpr std::size_t granted_anyway = 48 << 10;
  if (bytes <= granted_anyway) return;
  static std::mutex mutex;
  static auto& most_by_kind_of_card =
      *new std::map<std::size_t, std::map<Kernel, std::size_t>>;  // outlives any call
  const std::lock_guard lock(mutex);
  std::size_t& most = most_by_kind_of_card[hardware.shared_bytes][kernel];
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(std::max(most, bytes))),
        "grant shared memory");
  most = std::max(most, bytes);
}

template <class... Parameters>
void launch(const Launch& on, void (*kernel)(Parameters...), Shape shape,
            core::Given<Parameters>... arguments) {
  core::require(shape.fits(on.hardware), "a launch asks for more than the card has");
  grant_shared_memory(on.hardware, kernel, shape.shared_bytes);
  const LaunchConfig config(shape, on.stream);
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launch a kernel");
}

/// What was written before another block released this count is visible after it.
__device__ inline unsigned load_acquire(const unsigned* count) {
  unsigned seen = 0;
  asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(count) : "memory");
  return seen;
}

}  // namespace tandem::gpu::cuda
