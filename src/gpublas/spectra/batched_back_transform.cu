// Applies a member's reflectors to columns that stay in registers.
//
// A power of two of lanes own a few whole columns, and each of them every few rows. They meet only in the
// shuffles that sum a product, which all lanes of the warp take together. No memory is shared.
#include "gpublas/spectra/back_transform.hpp"
#include "gpublas/spectra/member_step.cuh"

namespace tandem::gpu::spectra {
namespace {

constexpr int threads = 128;

template <class T>
constexpr int cols_each = sizeof(T) > 8 ? 2 : 4;

template <class T, int Rows, int Lanes>
class HeldColumns {
  using E = cuda::Native<T>;
  static constexpr int cols = cols_each<T>;

 public:
  __device__ HeldColumns(const BackTransform<T>& step, Index member, int first_col)
      : step_(step), member_(member), first_col_(first_col) {}

  __device__ void load() {
    for_each_held([&](E& x, int i, int j) { x = step_.template start<E>(member_, i, j); });
  }

  __device__ void store() {
    for_each_held([&](E& x, int i, int j) {
      if (i < step_.m && j < step_.cols) step_.out.put(member_, step_.destination(member_, i), j, x);
    });
  }

  /// Applies the reflectors below `end` that leave no more than a thread's first `Skipped` rows alone, and
  /// then the others.
  template <int Skipped>
  __device__ void reflect_from(int end) {
    const int begin = ::max(Skipped * Lanes - step_.offset, 0);
#pragma unroll 1
    for (int k = end - 1; k >= begin; --k) reflect<Skipped>(k);
    if constexpr (Skipped > 0) reflect_from<Skipped - Rows / 4>(::min(begin, end));
  }

 private:
  [[nodiscard]] __device__ int row(int r) const { return (cuda::lane_id() & (Lanes - 1)) + r * Lanes; }

  template <class Body>
  __device__ void for_each_held(Body body) {
#pragma unroll
    for (int c = 0; c < cols; ++c) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) body(x_[r][c], row(r), first_col_ + c);
    }
  }

  __device__ void prefetch(Columns<E> reflectors, int k) const {
    const int i = row(0) * Rows;
    if (k >= 0 && i + Rows > k && i < step_.m)
      asm volatile("prefetch.global.L1 [%0];" ::"l"(&reflectors(i, k)));
  }

  template <int Skipped>
  __device__ void reflect(int k) {
    const Columns<E> reflectors = step_.reflectors.template workspace<E>(member_);
    const E tau = step_.tau.template workspace<E>(member_)(k);
    const E* const column = &reflectors(row(0), k);
    if constexpr (Lanes >= 16) prefetch(reflectors, k - 2);
    E v[Rows];
    E dots[cols] = {};
#pragma unroll
    for (int r = Skipped; r < Rows; ++r) {
      const bool is_below = r >= Skipped + Rows / 4;
      v[r] = is_below ? (row(r) < step_.m ? column[Index{r} * Lanes] : E{})
                      : step_.reflector_element(reflectors, row(r), k);
    }
#pragma unroll
    for (int r = Skipped; r < Rows; ++r) {
#pragma unroll
      for (int c = 0; c < cols; ++c) dots[c] = plus_product(dots[c], math::conj(v[r]), x_[r][c]);
    }
#pragma unroll
    for (int c = 0; c < cols; ++c) {
      const E weight = -(tau * cuda::sum_over_warp<Lanes>(dots[c]));
#pragma unroll
      for (int r = Skipped; r < Rows; ++r) x_[r][c] = plus_product(x_[r][c], weight, v[r]);
    }
  }

  const BackTransform<T>& step_;
  Index member_;
  int first_col_;
  E x_[Rows][cols];
};

/// Lanes without a member to deliver compute all the same, for the sake of the shuffles.
template <class T, int Rows, int Lanes>
__global__ void __launch_bounds__(threads)
    back_transform_kernel(const __grid_constant__ BackTransform<T> step, Index count, int slabs) {
  const Index slab = (Index{blockIdx.x} * threads + threadIdx.x) / Lanes;
  const Index member = smaller(slab / slabs, count - 1);
  const bool delivers = slab < count * slabs && step.info[member] == 0;
  if (!__any_sync(cuda::all_lanes, delivers)) return;
  HeldColumns<T, Rows, Lanes> held(step, member, static_cast<int>(slab % slabs) * cols_each<T>);
  held.load();
  held.template reflect_from<Rows - Rows / 4>(step.n - step.offset);
  if (delivers) held.store();
}

/// Whether the columns fit.
template <int Rows, int Lanes, class T>
bool launch_in_registers(const Launch& on, const BackTransform<T>& step, Index count) {
  if (step.m > Rows * Lanes) return false;
  const auto slabs = static_cast<int>(core::ceil_div(step.cols, cols_each<T>));
  cuda::launch(on, back_transform_kernel<T, Rows, Lanes>,
               {cuda::block_count(count * slabs * Lanes, threads), threads}, step, count, slabs);
  return true;
}

}  // namespace

template <Scalar T>
void BackTransforms<T>::launch(const Launch& on) const {
  const auto& [step, count] = in_place;
  const bool launched =
      launch_in_registers<4, 1>(on, step, count) || launch_in_registers<4, 4>(on, step, count) ||
      launch_in_registers<8, 4>(on, step, count) || launch_in_registers<8, 8>(on, step, count) ||
      launch_in_registers<8, 16>(on, step, count) || launch_in_registers<16, 16>(on, step, count) ||
      launch_in_registers<12, 32>(on, step, count) || launch_in_registers<16, 32>(on, step, count);
  if (!launched) in_place.launch(on);
}

TANDEM_INSTANTIATE_LAUNCH(BackTransforms)

}  // namespace tandem::gpu::spectra
