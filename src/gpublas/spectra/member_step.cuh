// Runs a step of member_step.hpp on a GPU. A group of more than a warp is a block, and smaller ones share a
// block. Groups share no memory, and each barrier or shuffle names the threads of one group alone.
#pragma once

#include "gpublas/cuda/common.cuh"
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
};

/// A power of two of neighbouring lanes.
class Lanes : public Reductions<Lanes> {
 public:
  __device__ explicit Lanes(int size)
      : size_(size), mask_(cuda::all_lanes >> (cuda::warp_size - size) << (cuda::lane_id() & -size)) {}

  __device__ int size() const { return size_; }
  __device__ int rank() const { return cuda::lane_id() & (size_ - 1); }
  __device__ void sync() const { __syncwarp(mask_); }

  template <class T, class Join>
  __device__ T reduce(T x, Join join) const {
    if (size_ == cuda::warp_size) {
#pragma unroll
      for (int distance = cuda::warp_size / 2; distance > 0; distance /= 2)
        x = join(x, partner(cuda::all_lanes, x, distance));
    } else {
#pragma unroll 1
      for (int distance = size_ / 2; distance > 0; distance /= 2) x = join(x, partner(mask_, x, distance));
    }
    return x;
  }

 private:
  template <class T>
  __device__ static T partner(unsigned mask, T x, int distance) {
    if constexpr (std::is_arithmetic_v<T>) {
      return __shfl_xor_sync(mask, x, distance);
    } else {
      return {partner(mask, x.re, distance), partner(mask, x.im, distance)};
    }
  }

  int size_;
  unsigned mask_;
};

class MemberGroup : public Reductions<MemberGroup> {
 public:
  __device__ explicit MemberGroup(int size)
      : size_(size), in_warp_(size < cuda::warp_size ? size : cuda::warp_size) {}

  __device__ int size() const { return size_; }
  __device__ int rank() const { return is_block() ? static_cast<int>(threadIdx.x) : in_warp_.rank(); }
  __device__ void sync() const { is_block() ? __syncthreads() : in_warp_.sync(); }
  __device__ Lanes part(int lanes) const { return Lanes(lanes); }
  __device__ Lanes warp() const { return Lanes(cuda::warp_size); }

  template <class T>
  __device__ T sum_among(int count, T x) const {
    return reduce(x, Add{}, count < size_ ? count : size_);
  }

  template <class T, class Join>
  __device__ T reduce(T x, Join join) const {
    return reduce(x, join, size_);
  }

 private:
  __device__ bool is_block() const { return size_ > cuda::warp_size; }

  template <class T, class Join>
  __device__ T reduce(T x, Join join, int count) const {
    if (!is_block()) return in_warp_.reduce(x, join);
    static_assert(sizeof(T) <= sizeof(double), "local_limit leaves room for no more");
    __shared__ T of_warp[cuda::warp_size];
    const int warps = (count + cuda::warp_size - 1) / cuda::warp_size;
    const bool takes_part = cuda::warp_id() < warps;
    if (takes_part) x = warp().reduce(x, join);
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

  int size_;
  Lanes in_warp_;
};

template <class Step>
__global__ void __launch_bounds__(Step::most_threads)
    member_kernel(const __grid_constant__ Step step, Index count, int threads, int local_bytes) {
  const int in_block = static_cast<int>(threadIdx.x) / threads;
  const Index member = Index{blockIdx.x} * (static_cast<int>(blockDim.x) / threads) + in_block;
  if (member < count)
    step(MemberGroup(threads), member, LocalMemory(&cuda::dynamic_shared<char>() + in_block * local_bytes));
}

template <class Step>
void ForEachMember<Step>::launch(const Launch& on) const {
  constexpr Index shared_block = 64;
  constexpr Index alignment = 32;
  const auto [threads, bytes] = step.shape();
  // An odd multiple, so that the groups of a warp start in different banks.
  const Index local_bytes = core::round_up(bytes, alignment) | alignment;
  const Index fitting = std::max<Index>(local_limit(&on.hardware) / local_bytes, 1);
  const Index groups = threads > cuda::warp_size ? 1 : std::min(shared_block / threads, fitting);
  const cuda::Shape shape{cuda::block_count(count, groups), static_cast<int>(groups) * threads,
                          static_cast<std::size_t>(groups * local_bytes)};
  cuda::launch(on, member_kernel<Step>, shape, step, count, threads, static_cast<int>(local_bytes));
}

#define TANDEM_INSTANTIATE_STEP(...) template void ForEachMember<__VA_ARGS__>::launch(const Launch&) const;

}  // namespace tandem::gpu::spectra
