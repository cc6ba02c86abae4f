// Runs a step of member_step.hpp on a GPU. A group of more than a warp is a block, and smaller ones share a
// block. Groups share no memory, and each barrier or shuffle names the threads of one group alone.
#pragma once

#include "gpublas/cuda/common.cuh"
#include "gpublas/spectra/member_step.hpp"

namespace tandem::gpu::spectra {

/// `sum`, `max` and `min` for a group with `reduce(x, join)`. Each join commutes, so that all threads end
/// with the same bits, and for that no product may be fused into a sum.
template <class Group>
struct Reductions {
  template <class T>
  using Element = cuda::Native<T>;

  template <class T>
  __device__ T sum(T x) const {
    if constexpr (std::same_as<T, float>) {
      return group().reduce(x, [](T a, T b) { return __fadd_rn(a, b); });
    } else if constexpr (std::same_as<T, double>) {
      return group().reduce(x, [](T a, T b) { return __dadd_rn(a, b); });
    } else {
      return {sum(x.re), sum(x.im)};
    }
  }

  template <class T>
  __device__ T max(T x) const {
    return group().reduce(x, [](T a, T b) { return a > b ? a : b; });
  }

  template <class T>
  __device__ T min(T x) const {
    return -max(-x);
  }

 private:
  __device__ const Group& group() const { return static_cast<const Group&>(*this); }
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
#pragma unroll 1
    for (int distance = size_ / 2; distance > 0; distance /= 2)
      x = join(x, __shfl_xor_sync(mask_, x, distance));
    return x;
  }

 private:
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

  template <class T, class Join>
  __device__ T reduce(T x, Join join) const {
    x = in_warp_.reduce(x, join);
    if (!is_block()) return x;
    __shared__ T of_warp[cuda::warp_size];
    if (cuda::lane_id() == 0) of_warp[cuda::warp_id()] = x;
    __syncthreads();
    x = of_warp[0];
#pragma unroll 4
    for (int warp = 1; warp < size_ / cuda::warp_size; ++warp) x = join(x, of_warp[warp]);
    __syncthreads();
    return x;
  }

 private:
  __device__ bool is_block() const { return size_ > cuda::warp_size; }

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
