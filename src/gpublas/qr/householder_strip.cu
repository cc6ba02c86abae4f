// Householder QR of a narrow strip of any height, in one launch with one exchange for each column.
//
// A block owns a run of rows, which it keeps in shared memory if they fit; block 0 has the diagonal. For
// column j there are two phases, each ended by a barrier. First a thread owns a row: it finishes the previous
// reflector's v, applies it to column j, and the block finds that column's exponent. Then a warp owns a
// column k >= j: it applies the previous reflector there, takes the product with column j, and trades that
// sum with the same warp of every other block. All blocks add the sums in the same order, and so find the
// same reflector.
//
// The launch is cooperative, so that all blocks run at once. Two sets of packets are enough: a block sends
// for column j + 2 only after it has heard about j + 1 from everyone, who had all finished reading j by then.
#include "gpublas/cuda/oriented.cuh"
#include "gpublas/cuda/packet.cuh"
#include "gpublas/math/householder.hpp"
#include "gpublas/qr/householder.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

template <class T>
constexpr int threads = householder_cols<T> * warp_size;

/// Loads that a thread has in flight for each operand.
constexpr int batch = 4;

/// y^H c over some rows, where y is column j divided by 2^exponent. For column j itself, y^H y.
template <class T>
struct Partial {
  T sum;
  int exponent;

  [[nodiscard]] __device__ T under(int larger, bool squared) const {
    const auto factor = math::power_of_two<math::RealOf<T>>(exponent - larger);
    return sum * (squared ? factor * factor : factor);
  }
};

template <class T>
struct Strip {
  Strided<T> a;
  Index rows;
  int cols;
  int rows_per_block;
  int headroom;
  bool resident;
  bool conjugated;
  T* tau;
  Packet<Partial<T>>* packets;  ///< by parity, column and block; one more "block" carries the diagonal's row
};

template <class T>
struct alignas(16) Shared {
  math::Reflection<T> reflection;
  T tops[householder_cols<T>];  ///< the diagonal's row
  Partial<T> dots[householder_cols<T>];
  int exponents[householder_cols<T>];

  /// A resident block's rows follow.
  __device__ T* rows() { return reinterpret_cast<T*>(this + 1); }
};

/// A block's rows in shared memory, where offsets are cheap.
template <class T>
struct Resident {
  T* data;
  int ld;

  __device__ T& operator()(int row, int col) const { return data[row + col * ld]; }
};

/// The first phase, for the rows from `first` on. The exponent leaves out the rows before `below`.
template <class T, class Rows>
__device__ void prepare_column(Shared<T>& shared, Rows a, int rows, int first, int below, int j, int cols) {
  const math::Reflection<T> h = shared.reflection;
  const T weight =
      0 < j && j < cols ? h.weight(shared.tops[j], shared.dots[j].sum, shared.dots[j].exponent) : T{};
  int largest = math::least_exponent<math::RealOf<T>>;
  for (int i = first + static_cast<int>(threadIdx.x); i < rows; i += threads<T>) {
    T x = j < cols ? a(i, j) : T{};
    if (j > 0) {
      const T v = h.element(a(i, j - 1), blockIdx.x * rows + i, j);
      a(i, j - 1) = v;
      x = minus_product(x, v, weight);
      if (j < cols) a(i, j) = x;
    }
    if (i >= below) largest = max(largest, math::exponent(x));
  }
  largest = __reduce_max_sync(all_lanes, largest);
  if (lane_id() == 0 && j < cols) atomicMax(&shared.exponents[j], largest);
}

/// The second phase, for the rows from `first` on. The sum leaves out the rows before `below`.
template <class T, class Rows>
__device__ T update_and_multiply(Rows a, int rows, int first, int below, int j, T weight,
                                 math::RealOf<T> down) {
  const int k = warp_id();
  const bool updates = 0 < j && j < k;
  T negated{};
  for (int start = lane_id(); start < rows; start += batch * warp_size) {
    T v[batch];
    T y[batch];
    T c[batch];
#pragma unroll
    for (int s = 0; s < batch; ++s) {
      const int i = start + s * warp_size;
      const bool mine = first <= i && i < rows;
      v[s] = mine && updates ? a(i, j - 1) : T{};
      y[s] = mine ? a(i, j) : T{};
      c[s] = mine ? a(i, k) : T{};
    }
#pragma unroll
    for (int s = 0; s < batch; ++s) {
      const int i = start + s * warp_size;
      if (updates && first <= i && i < rows) a(i, k) = c[s] = minus_product(c[s], v[s], weight);
      y[s] = y[s] * down;
      if (i >= below) negated = minus_product(negated, math::conj(y[s]), k == j ? y[s] : c[s]);
    }
  }
  return -sum_over_warp(negated);
}

/// Turns this block's `part` into the whole strip's, and gives every block the `top` of block 0.
template <class T>
__device__ void exchange(const Strip<T>& strip, int j, Partial<T>& part, T& top) {
  const int blocks = static_cast<int>(gridDim.x);
  const unsigned tag = j + 1;
  const bool squared = warp_id() == j;
  auto* const packets = strip.packets + (j % 2 * householder_cols<T> + warp_id()) * (blocks + 1);
  if (lane_id() == 0) packets[blockIdx.x].send(part, tag);
  if (lane_id() == 1 && blockIdx.x == 0) packets[blocks].send({top, 0}, tag);

  part = {T{}, math::least_exponent<math::RealOf<T>>};
  for (int from = lane_id(); from <= blocks; from += warp_size) {
    const Partial<T> other = packets[from].receive(tag);
    if (from == blocks) {
      top = other.sum;
    } else {
      const int larger = max(part.exponent, other.exponent);
      part = {part.under(larger, squared) + other.under(larger, squared), larger};
    }
  }
  const int largest = __reduce_max_sync(all_lanes, part.exponent);
  part = {sum_over_warp(part.under(largest, squared)), largest};
  top = from_lane(top, blocks % warp_size);
}

template <class T, class Rows>
__device__ void factor(const Strip<T>& strip, Shared<T>& shared, Rows a, int rows) {
  const bool has_diagonal = blockIdx.x == 0;
  const int k = warp_id();
  T weight{};
  for (int j = 0;; ++j) {
    const int first = has_diagonal ? j : 0;
    const int below = has_diagonal ? j + 1 : 0;
    prepare_column(shared, a, rows, first, below, j, strip.cols);
    __syncthreads();
    if (j == strip.cols) return;

    const bool active = j <= k && k < strip.cols;
    Partial<T> part{T{}, shared.exponents[j]};
    T top{};
    if (active) {
      const auto down = math::power_of_two<math::RealOf<T>>(-part.exponent);
      part.sum = update_and_multiply(a, rows, first, below, j, weight, down);
      if (k > j && math::near_overflow(part.sum)) {
        // This factor may be subnormal, but is exact.
        const auto further = down * math::power_of_two<math::RealOf<T>>(-strip.headroom);
        part = {update_and_multiply(a, rows, first, below, j, T{}, further), part.exponent + strip.headroom};
      }
      top = from_lane(has_diagonal && lane_id() == j ? a(j, k) : T{}, j);
      if (gridDim.x > 1) exchange(strip, j, part, top);
      if (lane_id() == 0) {
        shared.tops[k] = top;
        shared.dots[k] = part;
        if (k == j) shared.reflection = math::Reflection<T>(top, math::real(part.sum), part.exponent);
      }
    }
    __syncthreads();

    if (!active) continue;
    weight = shared.reflection.weight(top, part.sum, part.exponent);
    if (!has_diagonal || lane_id() != j) continue;
    a(j, k) = k == j ? from_real<T>(shared.reflection.beta()) : top + -weight;
    if (k == j)
      strip.tau[j] = strip.conjugated ? math::conj(shared.reflection.tau()) : shared.reflection.tau();
  }
}

template <class T>
__global__ void __launch_bounds__(threads<T>) householder_strip_kernel(const Strip<T> strip) {
  auto& shared = dynamic_shared<Shared<T>>();
  const Index first = Index{blockIdx.x} * strip.rows_per_block;
  const int rows = static_cast<int>(min(strip.rows - first, Index{strip.rows_per_block}));
  const Strided<T> stored{&strip.a(first, 0), strip.a.row_stride, strip.a.col_stride};
  const Resident<T> resident{shared.rows(), strip.rows_per_block};
  const int k = warp_id();

  if (lane_id() == 0) shared.exponents[k] = math::least_exponent<math::RealOf<T>>;
  if (strip.resident && k < strip.cols) {
#pragma unroll 4
    for (int i = lane_id(); i < rows; i += warp_size) resident(i, k) = load_shared_by_blocks(&stored(i, k));
  }
  __syncthreads();
  if (!strip.resident) return factor(strip, shared, stored, rows);

  factor(strip, shared, resident, rows);
  for (int i = lane_id(); i < rows && k < strip.cols; i += warp_size) stored(i, k) = resident(i, k);
}

}  // namespace

// The kernel factors the transpose of a stored adjoint as it is. That conjugates every result, which is right
// for all but tau.
template <Scalar T>
void HouseholderStrip<T>::launch(const Launch& on) const {
  using N = Native<T>;
  constexpr Index usual_rows = 256;
  constexpr Index few_blocks = warp_size - 1;  // one packet for each lane
  const Index row_bytes = a.cols() * static_cast<Index>(sizeof(N));
  const Index room = static_cast<Index>(on.hardware.shared_bytes - sizeof(Shared<N>)) / row_bytes;
  const Index capacity = room / warp_size * warp_size;

  // An exchange takes as long as twice the usual rows, so a short strip is better off in one block.
  const Index for_speed =
      a.rows() <= 2 * usual_rows ? 1 : std::min(ceil_div(a.rows(), usual_rows), few_blocks);
  const Index wanted =
      std::max({for_speed, ceil_div(a.rows(), capacity), ceil_div(a.rows(), 4 * usual_rows)});
  const Index most = on.hardware.cooperative ? on.hardware.multiprocessors : 1;
  const Index rows_per_block = core::round_up(ceil_div(a.rows(), std::min(wanted, most)), warp_size);
  core::require(rows_per_block < (Index{1} << 30U), "householder_strip: too many rows for one block");
  const bool resident = rows_per_block <= capacity;

  Shape shape{block_count(a.rows(), rows_per_block), threads<N>,
              sizeof(Shared<N>) + (resident ? rows_per_block * row_bytes : 0)};
  auto* const packets = reinterpret_cast<Packet<Partial<N>>*>(on.scratch);
  if (shape.blocks.x > 1) {
    shape.cooperative = true;
    check(cudaMemsetAsync(packets, 0, sizeof *packets * 2 * householder_cols<N> * (shape.blocks.x + 1),
                          on.stream),
          "clear memory");
  }
  cuda::launch(on, householder_strip_kernel<N>, shape,
               {native(a).stored, a.rows(), static_cast<int>(a.cols()), static_cast<int>(rows_per_block),
                math::headroom(a.rows()), resident, !a.plain(), native(tau).data, packets});
}

TANDEM_INSTANTIATE_LAUNCH(HouseholderStrip)

}  // namespace tandem::gpu
