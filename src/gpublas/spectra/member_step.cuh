// Runs a step of member_step.hpp on a GPU. A group of whole warps is a block, and smaller ones share a
// block. Groups share no memory, and each barrier or shuffle names the threads of one group alone.
#pragma once

#include "gpublas/cuda/sums.cuh"
#include "gpublas/spectra/member_step.hpp"

namespace tandem::gpu::spectra {

// Each join commutes, so that all threads end with the same bits. For that no product may be fused into a
// sum.
struct Add {
  __device__ float operator()(float a, float b) const { return __fadd_rn(a, b); }
  __device__ double operator()(double a, double b) const { return __dadd_rn(a, b); }
  template <class R>
  __device__ cuda::Complex<R> operator()(cuda::Complex<R> a, cuda::Complex<R> b) const {
    return {(*this)(a.re, b.re), (*this)(a.im, b.im)};
  }
};

struct Larger {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a > b ? a : b;
  }
};

/// `sum`, `max` and `min` for a group with `reduce(x, join)`.
template <class Group>
struct Reductions {
  template <class T>
  using Element = cuda::Native<T>;

  template <class T>
  __device__ T sum(T x) const {
    return static_cast<const Group&>(*this).reduce(x, Add{});
  }

  template <class T>
  __device__ T max(T x) const {
    return static_cast<const Group&>(*this).reduce(x, Larger{});
  }

  template <class T>
  __device__ T min(T x) const {
    return -max(-x);
  }

 private:
  friend Group;
  Reductions() = default;
};

/// Over each `lanes` neighbours, of the lanes in `mask`.
template <class T, class Join>
__device__ T reduce_lanes(unsigned mask, int lanes, T x, Join join) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    if constexpr (std::is_arithmetic_v<T>) {
      x = join(x, __shfl_xor_sync(mask, x, distance));
    } else {
      x = join(x, T{__shfl_xor_sync(mask, x.re, distance), __shfl_xor_sync(mask, x.im, distance)});
    }
  }
  return x;
}

struct WholeWarp : Reductions<WholeWarp> {
  WholeWarp() = default;

  __device__ static int size() { return cuda::warp_size; }
  __device__ static int rank() { return cuda::lane_id(); }
  __device__ static void sync() { __syncwarp(); }

  template <class T, class Join>
  __device__ static T reduce(T x, Join join) {
    return reduce_lanes(cuda::all_lanes, cuda::warp_size, x, join);
  }

  template <class T, int Count, class Use>
  __device__ static void use_sums(const T (&terms)[Count], Use use) {
    const T sum = cuda::sum_columns(terms);
    if (rank() < Count) use(rank(), sum);
  }
};

/// A power of two of neighbouring lanes. Several in one warp take their shuffles in turn, which is slow.
class Lanes : public Reductions<Lanes> {
 public:
  static constexpr bool has_warps = false;

  __device__ explicit Lanes(int size)
      : size_(size), mask_(cuda::all_lanes >> (cuda::warp_size - size) << (cuda::lane_id() & -size)) {}

  __device__ int size() const { return size_; }
  __device__ int rank() const { return cuda::lane_id() & (size_ - 1); }
  __device__ void sync() const { __syncwarp(mask_); }
  __device__ static Lanes part(int lanes) { return Lanes(lanes); }

  template <class T, class Join>
  __device__ T reduce(T x, Join join) const {
    return reduce_lanes(mask_, size_, x, join);
  }

  template <class T>
  __device__ T sum_among(int /*count*/, T x) const {
    return sum(x);
  }

  template <class T>
  __device__ T sum_in_parts(int lanes, T x) const {
    return reduce_lanes(mask_, lanes, x, Add{});
  }

 private:
  int size_;
  unsigned mask_;
};

class Block : public Reductions<Block> {
 public:
  static constexpr bool has_warps = true;

  Block() = default;

  __device__ static int size() { return static_cast<int>(blockDim.x); }
  __device__ static int rank() { return static_cast<int>(threadIdx.x); }
  __device__ static void sync() { __syncthreads(); }
  __device__ static Lanes part(int lanes) { return Lanes(lanes); }
  __device__ static WholeWarp warp() { return {}; }

  template <class T, class Join>
  __device__ static T reduce(T x, Join join) {
    return reduce_among(size(), x, join);
  }

  template <class T>
  __device__ static T sum_among(int count, T x) {
    return reduce_among(count < size() ? count : size(), x, Add{});
  }

  template <class T>
  __device__ static T sum_in_parts(int lanes, T x) {
    return reduce_lanes(cuda::all_lanes, lanes, x, Add{});
  }

 private:
  template <class T, class Join>
  __device__ static T reduce_among(int count, T x, Join join) {
    static_assert(sizeof(T) <= sizeof(double), "local_limit leaves room for no more");
    __shared__ T of_warp[cuda::warp_size];
    const int warps = (count + cuda::warp_size - 1) / cuda::warp_size;
    const bool takes_part = cuda::warp_id() < warps;
    if (takes_part) x = WholeWarp::reduce(x, join);
    if (warps == 1) return x;
    if (takes_part && cuda::lane_id() == 0) of_warp[cuda::warp_id()] = x;
    __syncthreads();
    if (takes_part) {
      x = of_warp[0];
#pragma unroll 2
      for (int k = 1; k < warps; ++k) x = join(x, of_warp[k]);
    }
    __syncthreads();
    return x;
  }
};

inline constexpr int shared_block_threads = 64;

template <class Step>
__global__ void __launch_bounds__(Step::most_threads, 1) block_kernel(const __grid_constant__ Step step) {
  step(Block{}, Index{blockIdx.x}, LocalMemory(&cuda::dynamic_shared<char>()));
}

template <class Step>
__global__ void __launch_bounds__(shared_block_threads)
    lanes_kernel(const __grid_constant__ Step step, Index count, int lanes, int local_bytes) {
  const int in_block = static_cast<int>(threadIdx.x) / lanes;
  const Index member = Index{blockIdx.x} * (static_cast<int>(blockDim.x) / lanes) + in_block;
  if (member < count)
    step(Lanes(lanes), member, LocalMemory(&cuda::dynamic_shared<char>() + Index{in_block} * local_bytes));
}

template <class Step>
void ForEachMember<Step>::launch(const Launch& on) const {
  constexpr Index alignment = 16;
  const auto [threads, bytes] = step.shape();
  if (threads >= cuda::warp_size) {
    return cuda::launch(on, block_kernel<Step>,
                        {cuda::block_count(count, 1), threads, static_cast<std::size_t>(bytes)}, step);
  }
  // An odd multiple, so that the groups of a warp start in different banks.
  const Index unit = threads < 4 ? alignment : 2 * alignment;
  const Index local_bytes = core::round_up(bytes, unit) | unit;
  const Index groups =
      std::clamp<Index>(local_limit(&on.hardware) / local_bytes, 1, shared_block_threads / threads);
  const cuda::Shape shape{cuda::block_count(count, groups), static_cast<int>(groups) * threads,
                          static_cast<std::size_t>(groups * local_bytes)};
  cuda::launch(on, lanes_kernel<Step>, shape, step, count, threads, static_cast<int>(local_bytes));
}

#define TANDEM_INSTANTIATE_STEP(...) template void ForEachMember<__VA_ARGS__>::launch(const Launch&) const;

}  // namespace tandem::gpu::spectra
