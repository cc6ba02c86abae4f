// A block's share of a matrix that it reads again and again, in batches through shared memory.
//
// The passes go back and forth, so each begins on the batches with which the last one ended, and which are
// still there. A thread copies the very fragments that it reads, and so needs no barrier.
#pragma once

#include "gpublas/cuda/cache_share.cuh"
#include "gpublas/reductions/panel_sums.cuh"

namespace tandem::gpu::cuda {

/// How a launch uses the shared memory that follows its own.
struct PipelineShape {
  static constexpr int most = 8;
  static constexpr Index layer_bytes = Index{panel_threads} * fragment_bytes;

  /// How many fragments for each thread fit beside that many bytes.
  static int room(const Hardware& hardware, std::size_t beside) {
    return static_cast<int>((static_cast<Index>(hardware.shared_bytes) - static_cast<Index>(beside)) /
                            layer_bytes);
  }

  [[nodiscard]] std::size_t bytes() const {
    return static_cast<std::size_t>(layer_bytes * count * fragments);
  }

  int count;
  int fragments;  ///< of a batch, for each thread
  float cached;   ///< the share of the matrix that the L2 cache can keep
};

/// A thread's fragments of one batch.
template <class T>
struct Stage {
  Fragment<T>* first;

  __device__ Fragment<T>& operator[](Index k) const { return first[k * panel_threads]; }
};

/// `fetch(batch, stage, cache)` starts the copies for a batch.
template <class T>
class Pipeline {
 public:
  __device__ Pipeline(const PipelineShape& stages, void* memory, int batches)
      : stages_(stages), own_(static_cast<Fragment<T>*>(memory) + threadIdx.x), batches_(batches) {}

  /// Before the first pass.
  template <class Fetch>
  __device__ void fill(Fetch fetch) const {
#pragma unroll 1
    for (int batch = 0; batch < stages_.count; ++batch) refill(batch, stage(batch), fetch);
  }

  /// Whether there is another batch in this pass.
  [[nodiscard]] __device__ bool more() const { return exists(batch_); }
  [[nodiscard]] __device__ int batch() const { return batch_; }

  [[nodiscard]] __device__ Stage<T> await() const {
    wait_until_pending(stages_.count - 1);
    return stage(place_);
  }

  /// Gives up the batch, and goes on to the next.
  template <class Fetch>
  __device__ void advance(Fetch fetch) {
    refill(batch_ + step_ * stages_.count, stage(place_), fetch);
    move();
  }

  /// After each pass.
  __device__ void turn() {
    step_ = -step_;
    move();
  }

 private:
  [[nodiscard]] __device__ bool exists(int batch) const { return 0 <= batch && batch < batches_; }
  [[nodiscard]] __device__ Stage<T> stage(int place) const {
    return {own_ + place * stages_.fragments * panel_threads};
  }

  __device__ void move() {
    batch_ += step_;
    place_ += step_;
    if (place_ < 0) place_ = stages_.count - 1;
    if (place_ == stages_.count) place_ = 0;
  }

  template <class Fetch>
  __device__ void refill(int batch, Stage<T> to, Fetch fetch) const {
    if (exists(batch)) fetch(batch, to, CacheShare(stages_.cached));
    asm volatile("cp.async.commit_group;" ::: "memory");
  }

  /// The instruction takes only a constant.
  template <int Low = 0, int High = PipelineShape::most>
  __device__ static void wait_until_pending(int groups) {
    constexpr int middle = (Low + High) / 2;
    if constexpr (Low == middle) {
      asm volatile("cp.async.wait_group %0;" ::"n"(Low) : "memory");
    } else {
      groups < middle ? wait_until_pending<Low, middle>(groups) : wait_until_pending<middle, High>(groups);
    }
  }

  const PipelineShape& stages_;
  Fragment<T>* own_;
  int batches_;
  int batch_ = 0;
  int place_ = 0;  ///< the batch modulo the stages
  int step_ = 1;
};

}  // namespace tandem::gpu::cuda
