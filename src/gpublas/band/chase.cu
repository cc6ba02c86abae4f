// Bulge chasing, with the band in the L2 cache, by rows.
//
// A step changes only its own rows: a block B, whose first column it clears, and the diagonal block D beside
// it. A thread block takes a sweep at a time. Eight warps hold B and D in registers, 4 x 4 elements for each
// thread, and pass their partial sums through shared memory. A ninth makes the reflectors, and publishes the
// sweep's progress while the others load.
//
// The rows of a step lie one below those of the same step in the sweep before. So only its last row has to
// wait for that sweep's next step. Sweeps are handed out in order, so the one that a block waits for is
// running, whichever blocks the device holds at once.
#include "gpublas/band/band.hpp"
#include "gpublas/cuda/common.cuh"
#include "gpublas/math/householder.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int side = 16;                  ///< of the square of threads
constexpr int tile = widest_band / side;  ///< a thread has every 16th row and column
constexpr int tile_threads = side * side;
constexpr int chase_threads = tile_threads + warp_size;
constexpr int per_lane = widest_band / warp_size;

/// Counters in scratch memory, a sector apart: the next sweep to hand out, and the steps that each has done.
struct alignas(32) Counter {
  unsigned value;

  __device__ void publish(unsigned count) {
    asm volatile("st.release.gpu.global.u32 [%0], %1;" ::"l"(&value), "r"(count) : "memory");
  }

  __device__ void await(unsigned count) const {
    while (count > 0 && load_acquire(&value) < count) {
    }
  }
};

template <class T>
struct Arguments {
  Sweeps sweeps;
  Matrix<T> a;
  Strided<T> band;
  math::RealOf<T>* d;
  math::RealOf<T>* e;
  Counter* next_sweep;
  Counter* progress;
};

/// What 16 threads have each found for a row or a column.
template <class T>
struct PartialSums {
  T parts[side][widest_band + 1];

  [[nodiscard]] __device__ T total(int line) const {
    T sums[4] = {};
#pragma unroll
    for (int k = 0; k < side; ++k) sums[k % 4] = sums[k % 4] + parts[k][line];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
};

template <class T>
struct Shared {
  PartialSums<T> along_rows;  ///< of B u, and then of the lower part of D v
  PartialSums<T> down_b;      ///< of B^H v
  PartialSums<T> down_d;      ///< of the upper part of D v
  T first_column[widest_band];
  T bu[widest_band];  ///< times the tau of u
  T v[widest_band];
  T bv[widest_band];  ///< B^H v
  T dv[2][widest_band];
  T tau;
  math::RealOf<T> beta;
  unsigned sweep;
};

/// Where a step works. The first has only one column in B.
struct Window {
  __device__ Window(const Sweeps& sweeps, Index sweep, int step)
      : top(sweeps.first_row(sweep, step)),
        rows(static_cast<int>(sweeps.length(sweep, step))),
        cols(step == 0 ? 1 : static_cast<int>(sweeps.width)) {}

  Index top;
  int rows;
  int cols;
};

template <class T>
__device__ T plus_product(T c, T a, T b) {
  return minus_product(c, -a, b);
}

/// A thread's elements of B and D, with zeros beyond the window and above the diagonal. u is the reflector of
/// the step before.
template <class T>
class Tile {
 public:
  __device__ explicit Tile(Shared<T>& shared) : shared_(shared) {}

  /// Whether this warp has elements of that row.
  [[nodiscard]] __device__ static bool warp_has(int row) {
    return row % side / (warp_size / side) == warp_id();
  }

  __device__ void load(Strided<T> band, const Window& window) {
    visit(band, window,
          [](T& own, const T* address, bool inside) { own = inside ? load_shared_by_blocks(address) : T{}; });
  }

  __device__ void store(Strided<T> band, const Window& window) {
    visit(band, window, [](const T& own, T* address, bool inside) {
      if (inside) *address = own;
    });
  }

  __device__ void multiply_by_u() const {
#pragma unroll
    for (int i = 0; i < tile; ++i) {
      T sum{};
#pragma unroll
      for (int j = 0; j < tile; ++j) sum = plus_product(sum, b_[i][j], u_[j]);
      shared_.along_rows.parts[col(0)][row(i)] = sum;
      if (col(0) == 0) shared_.first_column[row(i)] = b_[i][0];
    }
  }

  /// Finishes B = B H(u), and multiplies both blocks by v, which then takes the place of u.
  __device__ void multiply_by_v() {
    T down_b[tile] = {};
    T down_d[tile] = {};
#pragma unroll
    for (int i = 0; i < tile; ++i) {
      const T bu = shared_.bu[row(i)];
      const T v = shared_.v[row(i)];
      T along{};
#pragma unroll
      for (int j = 0; j < tile; ++j) {
        b_[i][j] = minus_product(b_[i][j], bu, math::conj(u_[j]));
        down_b[j] = plus_product(down_b[j], math::conj(b_[i][j]), v);
        if (j > i) continue;
        along = plus_product(along, d_[i][j], shared_.v[col(j)]);
        if (row(i) != col(j)) down_d[j] = plus_product(down_d[j], math::conj(d_[i][j]), v);
      }
      shared_.along_rows.parts[col(0)][row(i)] = along;
    }
#pragma unroll
    for (int j = 0; j < tile; ++j) {
      shared_.down_b.parts[row(0)][col(j)] = down_b[j];
      shared_.down_d.parts[row(0)][col(j)] = down_d[j];
      u_[j] = shared_.v[col(j)];
    }
  }

  __device__ void add_up() const {
    const int line = static_cast<int>(threadIdx.x) % widest_band;
    const int which = static_cast<int>(threadIdx.x) / widest_band;
    if (which == 0) shared_.dv[0][line] = shared_.along_rows.total(line);
    if (which == 1) shared_.dv[1][line] = shared_.down_d.total(line);
    if (which == 2) shared_.bv[line] = shared_.down_b.total(line);
  }

  /// B = H^H B, and D = H^H D H = D - v w^H - w v^H.
  __device__ void reflect() {
    const auto dv = [&](int k) { return shared_.dv[0][k] + shared_.dv[1][k]; };
    math::RealOf<T> form = 0;
#pragma unroll
    for (int k = lane_id(); k < widest_band; k += warp_size)
      form += math::real(math::conj(shared_.v[k]) * dv(k));
    const T tau = shared_.tau;
    const auto half = sum_over_warp(form) * (math::squared_modulus(tau) / -2);

    T from_b[tile];
    T w_across[tile];
#pragma unroll
    for (int j = 0; j < tile; ++j) {
      from_b[j] = math::conj(tau * shared_.bv[col(j)]);
      w_across[j] = plus_product(u_[j] * half, tau, dv(col(j)));
    }
#pragma unroll
    for (int i = 0; i < tile; ++i) {
      const T v = shared_.v[row(i)];
      const T w = plus_product(v * half, tau, dv(row(i)));
#pragma unroll
      for (int j = 0; j < tile; ++j) {
        b_[i][j] = minus_product(b_[i][j], v, from_b[j]);
        if (j > i) continue;
        d_[i][j] = minus_product(minus_product(d_[i][j], v, math::conj(w_across[j])), w, math::conj(u_[j]));
      }
      if (row(i) == col(i)) d_[i][i] = from_real<T>(math::real(d_[i][i]));
      if (col(0) == 0) b_[i][0] = from_real<T>(row(i) == 0 ? shared_.beta : 0);
    }
  }

  /// The first thread's first element of D.
  [[nodiscard]] __device__ math::RealOf<T> corner() const { return math::real(d_[0][0]); }

 private:
  [[nodiscard]] __device__ static int row(int i) { return static_cast<int>(threadIdx.x) / side + i * side; }
  [[nodiscard]] __device__ static int col(int j) { return static_cast<int>(threadIdx.x) % side + j * side; }

  template <class Visitor>
  __device__ void visit(Strided<T> band, const Window& window, Visitor visitor) {
#pragma unroll
    for (int i = 0; i < tile; ++i) {
      T* const in_d = &band(window.top + row(i), 0) + window.top + col(0);
      T* const in_b = in_d - window.cols;
#pragma unroll
      for (int j = 0; j < tile; ++j) {
        visitor(b_[i][j], in_b + j * side, row(i) < window.rows && col(j) < window.cols);
        if (j <= i) visitor(d_[i][j], in_d + j * side, row(i) < window.rows && col(j) <= row(i));
      }
    }
  }

  Shared<T>& shared_;
  T b_[tile][tile];
  T d_[tile][tile];
  T u_[tile] = {};
};

/// The ninth warp's job: the reflector for the first column of B H(u). Returns its tau.
template <class T>
__device__ T make_reflector(Shared<T>& shared, T tau_of_u, unsigned sweep, const Window& window, T* stored) {
  using R = math::RealOf<T>;
  const auto row = [](int k) { return lane_id() + k * warp_size; };
  T x[per_lane];
  int exponent = math::least_exponent<R>;
#pragma unroll
  for (int k = 0; k < per_lane; ++k) {
    const T bu = tau_of_u * shared.along_rows.total(row(k));
    shared.bu[row(k)] = bu;
    x[k] = shared.first_column[row(k)] + -bu;
    if (row(k) > 0) exponent = max(exponent, math::exponent(x[k]));
  }
  exponent = __reduce_max_sync(all_lanes, exponent);
  R squares = 0;
#pragma unroll
  for (int k = 0; k < per_lane; ++k)
    squares += row(k) > 0 ? math::squared_modulus(x[k] * math::power_of_two<R>(-exponent)) : 0;

  const math::Reflection<T> h(from_lane(x[0], 0), sum_over_warp(squares), exponent);
#pragma unroll
  for (int k = 0; k < per_lane; ++k) {
    const T v = row(k) == 0 ? from_real<T>(1) : h.element(x[k], row(k), sweep);
    shared.v[row(k)] = v;
    if (row(k) < window.rows) stored[row(k)] = row(k) == 0 ? h.tau() : v;
  }
  if (lane_id() == 0) {
    shared.tau = h.tau();
    shared.beta = h.beta();
  }
  return h.tau();
}

template <class T>
__device__ void run_sweep(const Arguments<T>& args, Shared<T>& shared, Index sweep) {
  const Sweeps& sweeps = args.sweeps;
  const auto steps = static_cast<int>(sweeps.steps(sweep));
  const int steps_before = sweep == 0 ? 0 : static_cast<int>(sweeps.steps(sweep - 1));
  const bool has_tile = uniform_warp() < tile_threads / warp_size;
  const bool has_last_row = Tile<T>::warp_has(static_cast<int>(sweeps.width) - 1);
  Tile<T> own(shared);
  T tau{};

  for (int step = 0; step < steps; ++step) {
    const Window window(sweeps, sweep, step);
    if (has_tile) {
      // After the first step, the barriers pass on what the warp with the last row has seen.
      if (has_last_row || step == 0)
        args.progress[sweep - 1].await(min(step + (has_last_row ? 2 : 1), steps_before));
      own.load(args.band, window);
      own.multiply_by_u();
    }
    __syncthreads();
    if (!has_tile) tau = make_reflector(shared, tau, sweep, window, sweeps.reflector(args.a, sweep, step));
    __syncthreads();
    if (has_tile) own.multiply_by_v();
    __syncthreads();
    if (has_tile) own.add_up();
    __syncthreads();
    if (has_tile) {
      own.reflect();
      own.store(args.band, window);
    }
    if (step == 0 && threadIdx.x == 0) {
      args.e[sweep] = shared.beta;
      args.d[sweep + 1] = own.corner();
    }
    __syncthreads();
    if (threadIdx.x == tile_threads) args.progress[sweep].publish(step + 1);
  }
}

template <class T>
__global__ void __launch_bounds__(chase_threads) chase_kernel(const Arguments<T> args) {
  auto& shared = dynamic_shared<Shared<T>>();
  while (true) {
    if (threadIdx.x == 0) shared.sweep = atomicAdd(&args.next_sweep->value, 1U);
    __syncthreads();
    const Index sweep = shared.sweep;
    if (sweep >= args.sweeps.count()) return;
    run_sweep(args, shared, sweep);
  }
}

/// A block for each row, with zeros where the bulges will be.
template <class T>
__global__ void gather_band_kernel(const Arguments<T> args) {
  const Index row = blockIdx.x;
  const Index distance = threadIdx.x;
  const Index col = row - distance;
  const T element = col >= 0 && distance <= args.sweeps.width ? args.a(row, col) : T{};
  args.band(row, col) = distance == 0 ? from_real<T>(math::real(element)) : element;
  if (row == 0 && distance == 0) args.d[0] = math::real(element);
}

}  // namespace

template <Scalar T>
void Band<T>::launch(const Launch& on) const {
  using N = Native<T>;
  const Sweeps sweeps{a.rows(), width};
  const std::size_t counter_bytes =
      sizeof(Counter) * static_cast<std::size_t>(sweeps.n);  // A sweep's 32 bytes.
  auto* const counters = reinterpret_cast<Counter*>(on.scratch);
  const Strided<N> rows{native(work).data + work.rows() - 1, work.ld() - 1, 1};
  const Arguments<N> args{sweeps, native(a), rows, d.data(), e.data(), counters, counters + 1};

  cuda::launch(on, gather_band_kernel<N>, {block_count(sweeps.n, 1), static_cast<int>(work.rows())}, args);
  if (sweeps.count() == 0) return;
  core::require(counter_bytes <= Launch::scratch_bytes, "chase: there are too many sweeps");
  check(cudaMemsetAsync(counters, 0, counter_bytes, on.stream), "clear memory");
  // Each sweep is at least two steps behind the one before.
  const Index blocks = std::min<Index>(sweeps.steps(0) / 2 + 1, Index{2} * on.hardware.multiprocessors);
  cuda::launch(on, chase_kernel<N>, {block_count(blocks, 1), chase_threads, sizeof(Shared<N>)}, args);
}

TANDEM_INSTANTIATE_LAUNCH(Band)

}  // namespace tandem::gpu
