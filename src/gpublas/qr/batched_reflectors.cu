// Applies each member's reflectors to its C. A group of lanes holds a few neighbouring columns of C in
// registers, and reads the reflectors one by one through the cache. Groups share nothing, so there is no
// barrier. One without columns works on zeros, and so all lanes reach every shuffle.
//
// A column that is too tall stays in memory, and has a block.
#include "gpublas/cuda/groups.cuh"
#include "gpublas/qr/batched_tile.cuh"

namespace tandem::gpu::cuda {
namespace {

using math::QProduct;

template <class T>
struct Products {
  QProduct product;
  MatrixBatch<const T> v;
  MatrixBatch<const T> tau;
  MatrixBatch<T> c;
  int rows;
  int cols;
  int reflectors;
  Index count;
  LeftOut left_out;
};

constexpr int apply_threads = 128;

/// A lane's rows of one reflector.
template <class T, int Lanes, int Rows>
struct Reflector {
  T v[Rows];
  T tau;

  /// The identity, unless j is one of the `count` reflectors.
  __device__ Reflector(Matrix<const T> vs, const T* taus, int rows, int count, int j) {
    const bool exists = j >= 0 && j < count;
    const int first = lane_id() % Lanes;
    const auto below = static_cast<unsigned>(exists ? rows - j - 1 : 0);
    const T* const top = &vs(first, j);
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const int past = first - j - 1 + r * Lanes;
      v[r] = from_real<T>(past == -1 ? 1 : 0);
      if (static_cast<unsigned>(past) < below) v[r] = top[Index{r} * Lanes];
    }
    tau = exists ? taus[j] : T{};
  }
};

template <class T, int Lanes, int Rows, int Cols>
__global__ void __launch_bounds__(apply_threads) resident_apply_kernel(Products<T> p, int groups_per_member) {
  const Index group = (Index{blockIdx.x} * apply_threads + threadIdx.x) / Lanes;
  Index member = group / groups_per_member;
  const int first_col = static_cast<int>(group - member * groups_per_member) * Cols;
  const bool wanted = member < p.count && !p.left_out(member);
  if (!__any_sync(all_lanes, wanted)) return;
  if (!wanted) member = 0;
  const int cols = wanted ? p.cols : 0;
  int count = wanted ? p.reflectors : 0;

  Columns<T, Lanes, Rows, Cols> own;
  if (p.product == QProduct::alone) {
#pragma unroll
    for (int c = 0; c < Cols; ++c) {
#pragma unroll
      for (int r = 0; r < Rows; ++r) own.at[c][r] = from_real<T>(own.row(r) == first_col + c ? 1 : 0);
    }
    count = min(count, first_col + Cols);
  } else {
    own.load(p.c[member], p.rows, cols, first_col, 1);
  }

  const bool adjoint = p.product == QProduct::adjoint;
  const int steps = __reduce_max_sync(all_lanes, count);
  const auto fetch = [&](int step) {
    return Reflector<T, Lanes, Rows>(p.v[member], p.tau[member].data, p.rows, count,
                                     adjoint ? step : steps - 1 - step);
  };
  const auto apply = [&](const Reflector<T, Lanes, Rows>& h) {
    own.template reflect<0, 0>(h.v, choose(adjoint, math::conj(h.tau), h.tau), true);
  };
  if constexpr (Rows * sizeof(T) <= 128) {
    // The registers have room for the next reflector to arrive while this one is applied.
    auto even = fetch(0);
#pragma unroll 1
    for (int step = 0; step < steps; step += 2) {
      const auto odd = fetch(step + 1);
      apply(even);
      even = fetch(step + 2);
      apply(odd);
    }
  } else {
#pragma unroll 1
    for (int step = 0; step < steps; ++step) apply(fetch(step));
  }
  own.store(p.c[member], p.rows, cols, first_col, 1);
}

template <class T>
struct ResidentApply {
  const Launch& on;
  Products<T> products;

  template <int Lanes, int Groups, int Rows, int Cols>
  void operator()() const {
    const Index groups = ceil_div(products.cols, Cols);
    launch(on, resident_apply_kernel<T, Lanes, Rows, Cols>,
           {block_count(products.count * groups * Lanes, apply_threads), apply_threads}, products,
           static_cast<int>(groups));
  }
};

using ColumnBlock = ThreadBlock<256>;

template <class T>
__global__ void __launch_bounds__(ColumnBlock::size) tall_apply_kernel(Products<T> p) {
  const Index member = blockIdx.x / p.cols;
  const Index col = blockIdx.x % p.cols;
  if (p.left_out(member)) return;
  const math::ReflectorSteps<T, ColumnBlock> steps({}, p.rows);
  steps.apply(p.product, p.v[member], p.tau[member].data, p.reflectors, col, &p.c[member](0, col));
}

}  // namespace
}  // namespace tandem::gpu::cuda

namespace tandem::gpu::batched {

template <Scalar T>
void ApplyReflectors<T>::launch(const Launch& on) const {
  using namespace cuda;
  const Products<Native<T>> products{product,
                                     native(v),
                                     native(tau),
                                     native(c),
                                     static_cast<int>(c.rows()),
                                     static_cast<int>(c.cols()),
                                     static_cast<int>(v.cols()),
                                     c.count,
                                     native(unless)};
  if (c.rows() <= resident_rows<T>)
    return with_tiling<apply_tilings<T>>(c.rows(), 1, ResidentApply<Native<T>>{on, products});
  cuda::launch(on, tall_apply_kernel<Native<T>>, {block_count(c.count * c.cols(), 1), ColumnBlock::size},
               products);
}

TANDEM_INSTANTIATE_LAUNCH(ApplyReflectors)

}  // namespace tandem::gpu::batched
