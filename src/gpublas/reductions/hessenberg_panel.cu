// A panel of the reduction to Hessenberg form, in one cooperative launch with two barriers for each column.
//
// A block owns some rows of A (pipeline.cuh) and of V, Y and Z (panel_sums.cuh), so the product A v needs no
// sum over blocks. Its threads form groups, each with a fragment of every row, which take the columns in
// turn.
//
// At the first barrier the updated column x is complete, and so are the partial sums of x and V. Every block
// finds the same reflector, then y and z in its rows, and the next column b as the reflectors leave it from
// the right. At the second barrier the partial sums of b and Z are complete, and b - V Z^H b is the next x.
//
// All that a block reads of another's was written before the last barrier, and is next written after the
// coming one. The panel's columns change while the pipeline may hold them, but are then multiplied by zeros.
#include "gpublas/reductions/pipeline.cuh"
#include "gpublas/reductions/reductions.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

constexpr int batch_fragments = 8;
constexpr int window_bytes = 32 << 10;

/// At the start of the scratch memory. The column x follows.
template <class T>
struct alignas(256) Exchange {
  unsigned arrivals;
  alignas(256) Board<T> of_x;
  Board<T> of_b;

  TANDEM_SHARED T* x() { return reinterpret_cast<T*>(this + 1); }
};

template <class T>
struct Panel {
  Matrix<T> a;
  Matrix<T> v;
  Matrix<T> z;
  Matrix<T> y;
  T* tau;
  int order;
  int width;
  int headroom;
  int group_size;  ///< the fragments in a block's rows
  int groups;
  int window_batches;
  PipelineShape stages;
  Exchange<T>* exchange;
};

template <class T>
struct alignas(128) Shared {
  struct Sums {
    Fragment<T> of_threads[panel_threads];
    RunSums<T> y;
    RunSums<T> z;
    RunSums<T> next;
  };

  union {
    T window[window_bytes / sizeof(T)];  ///< down(x) for some batches
    Sums sums;
  };
  T z[run_length<T>];
  T next[run_length<T>];
  ScaledReflection<T> reflection;
};

template <class T>
class Reducer {
 public:
  __device__ Reducer(const Panel<T>& panel, Shared<T>& shared)
      : panel_(panel),
        shared_(shared),
        pipeline_(panel.stages, &shared + 1, (panel.order + batch_cols() - 1) / batch_cols()) {}

  __device__ void run() {
    pipeline_.fill(fetcher());
    PartialSums<T> partial(panel_.headroom);
    for (int top = own_top(); top < own_end(); top += run_length<T>) {
      const auto x = column_run(top, 0, 2);
      if (warp_ == 0) store_x(top, column_run(top, 0, 0));
      partial.add(x, {});
    }
    post(partial, panel_.exchange->of_x, 0);

    for (int j = 0; reflect(j); ++j) apply_from_left(j + 1);
  }

 private:
  [[nodiscard]] __device__ int batch_cols() const { return batch_fragments * panel_.groups; }
  [[nodiscard]] __device__ int own_top() const {
    return static_cast<int>(blockIdx.x) * panel_.group_size * fragment_length<T>;
  }
  [[nodiscard]] __device__ int own_end() const {
    return min(panel_.order, own_top() + panel_.group_size * fragment_length<T>);
  }

  [[nodiscard]] __device__ auto fetcher() const {
    return [this](int batch, Stage<T> to, CacheShare cache) {
      const int row = own_top() + member_ * fragment_length<T>;
      if (group_ >= panel_.groups || row >= panel_.order) return;
#pragma unroll
      for (int k = 0; k < batch_fragments; ++k) {
        const int col = batch * batch_cols() + k * panel_.groups + group_;
        cache.copy(&panel_.a(row, min(col, panel_.order - 1)), &to[k]);
      }
    };
  }

  /// Column j of A in the run from `top`, with zeros above row `first`.
  [[nodiscard]] __device__ Fragment<T> column_run(int top, int j, int first) const {
    return Fragment<T>::load_run(&panel_.a(top, j), first - top, own_end() - top);
  }

  __device__ void store_x(int top, const Fragment<T>& x) const {
    x.for_run([&](int i, T value) {
      if (top + i < own_end()) panel_.exchange->x()[top + i] = value;
    });
  }

  __device__ void load(Bundle<T>& bundle, Matrix<T> vectors, int top, int count) const {
    bundle.load(vectors.from(top, 0), 0, own_end() - top, count);
  }

  __device__ void post(const PartialSums<T>& partial, Board<T>& board, int count) {
    partial.post(board, static_cast<int>(blockIdx.x), count);
    barrier_.arrive([] {});
  }

  using Window = T[window_bytes / sizeof(T) / panel_threads];

  /// This thread's elements of x, without its head, for the window with the pipeline's batch. Returns the
  /// first batch.
  __device__ int load_window(int j, Window& x) const {
    const int first = pipeline_.batch() - pipeline_.batch() % panel_.window_batches;
    const int col = first * batch_cols() + static_cast<int>(threadIdx.x);
    const T* const own = settled(panel_.exchange->x() + col);
#pragma unroll
    for (int k = 0; k < sizeof x / sizeof(T); ++k) {
      const int offset = k * panel_threads;
      x[k] = j + 1 < col + offset && col + offset < panel_.order ? load_shared_by_blocks(own + offset) : T{};
    }
    return first;
  }

  /// Leaves in shared memory the threads' parts of A down(x). `x` is the window from the batch `first`.
  __device__ void multiply(int j, ExponentScale<T> scale, int first, Window& x) {
    Fragment<T> sum{};
    while (true) {
#pragma unroll
      for (int k = 0; k < sizeof x / sizeof(T); ++k)
        shared_.window[k * panel_threads + threadIdx.x] = scale.down(x[k]);
      __syncthreads();
      do {
        const T* const factors =
            shared_.window + (pipeline_.batch() - first) * batch_cols() + min(group_, panel_.groups - 1);
        const Stage<T> stage = pipeline_.await();
#pragma unroll
        for (int k = 0; k < batch_fragments; ++k) sum.add(stage[k], factors[k * panel_.groups]);
        pipeline_.advance(fetcher());
      } while (pipeline_.more() && first <= pipeline_.batch() &&
               pipeline_.batch() < first + panel_.window_batches);
      if (!pipeline_.more()) break;
      first = load_window(j, x);
      __syncthreads();
    }
    pipeline_.turn();
    __syncthreads();
    shared_.sums.of_threads[threadIdx.x] = sum;
    __syncthreads();
  }

  /// Some of the groups' parts of that product, in the run from `top`.
  [[nodiscard]] __device__ Fragment<T> product_run(int top) const {
    const T* const parts = shared_.sums.of_threads[0].at + (top - own_top());
    Fragment<T> sum{};
    for (int group = warp_; group < panel_.groups; group += panel_warps) {
      sum = Fragment<T>::of([&](int r) {
        const int i = r * warp_size + lane_id();
        return top + i < own_end() ? sum.at[r] + parts[group * panel_.group_size * fragment_length<T> + i]
                                   : T{};
      });
    }
    return sum;
  }

  /// Ends the first phase for row i of the run from `top`, given its element of x.
  __device__ void finish_row(int top, int i, int j, T x) const {
    const math::Reflection<T>& h = shared_.reflection.h;
    const int row = top + i;
    const T v = row > j + 1 ? h.element(x, row, j) : from_real<T>(row == j + 1 ? 1 : 0);
    const T y = shared_.sums.y[i];
    shared_.z[i] = h.tau() * v + shared_.sums.z[i];
    shared_.next[i] = shared_.sums.next[i] + -y;
    if (row >= own_end()) return;

    panel_.v(row, j) = v;
    panel_.y(row, j) = y;
    panel_.z(row, j) = shared_.z[i];
    panel_.a(row, j) = row > j + 1 ? v : (row == j + 1 ? from_real<T>(h.beta()) : x);
    if (j + 1 < panel_.width) panel_.a(row, j + 1) = shared_.next[i];
    if (row == j + 1) panel_.tau[j] = h.tau();
  }

  /// The first phase. Returns whether the panel has another column.
  __device__ bool reflect(int j) {
    Exchange<T>& exchange = *panel_.exchange;
    const int i = static_cast<int>(threadIdx.x);
    Bundle<T> ys;
    Bundle<T> zs;
    Fragment<T> old;
    T x_row;
    const auto load_run = [&](int top) {
      load(ys, panel_.y, top, j);
      load(zs, panel_.z, top, j);
      old = warp_ == panel_warps - 1 ? column_run(top, j + 1, 0) : Fragment<T>{};
      x_row = i < run_length<T> && top + i < own_end() ? load_shared_by_blocks(exchange.x() + top + i) : T{};
    };
    barrier_.wait([] {});

    Window x;
    const int first = load_window(j, x);
    const T alpha = load_shared_by_blocks(exchange.x() + j + 1);
    const T v_row = math::conj(load_weight(&panel_.v(j + 1, 0), panel_.v.ld, j));
    const Totals<T> totals(exchange.of_x, static_cast<int>(gridDim.x), j, panel_.headroom);
    load_run(own_top());
    if (warp_ == panel_warps - 1) {
      const ScaledReflection<T> found = totals.reflection(alpha);
      if (lane_id() == 0) shared_.reflection = found;
    }
    multiply(j, totals.scale, first, x);

    const ScaledReflection<T>& h = shared_.reflection;
    const T weight = h.from_right(v_row, math::conj(totals.dot));
    PartialSums<T> partial(panel_.headroom);
    for (int top = own_top();;) {
      const Fragment<T> product = product_run(top);
      const auto av = Fragment<T>::of([&](int r) { return h.from_right(old.at[r], product.at[r]); });
      shared_.sums.y.put(ys.subtracted_from(av, weight));
      shared_.sums.z.put(zs.subtracted_from({}, weight));
      shared_.sums.next.put(ys.subtracted_from(old, v_row));
      __syncthreads();
      if (i < run_length<T>) finish_row(top, i, j, x_row);
      __syncthreads();
      zs.put(j, Fragment<T>::of_run([&](int k) { return shared_.z[k]; }));
      // Z is 0 in the first row, which so must not set the scale.
      partial.add(Fragment<T>::of_run([&](int k) { return top + k > 0 ? shared_.next[k] : T{}; }), zs);
      top += run_length<T>;
      if (top >= own_end()) break;
      load_run(top);
    }
    if (j + 1 == panel_.width) return false;
    post(partial, exchange.of_b, j + 1);
    return true;
  }

  /// The second phase, which makes column j the next x.
  __device__ void apply_from_left(int j) {
    Bundle<T> vs;
    Fragment<T> b;
    const auto load_run = [&](int top) {
      load(vs, panel_.v, top, j);
      b = warp_ == panel_warps - 1 ? column_run(top, j, 0) : Fragment<T>{};
    };
    load_run(own_top());
    barrier_.wait([] {});

    const Totals<T> totals(panel_.exchange->of_b, static_cast<int>(gridDim.x), j, panel_.headroom);
    const T weight = totals.scale.up(math::conj(totals.dot));
    PartialSums<T> partial(panel_.headroom);
    for (int top = own_top();;) {
      shared_.sums.next.put(vs.subtracted_from(b, weight));
      __syncthreads();
      if (const int i = static_cast<int>(threadIdx.x); i < run_length<T>) {
        const T x = shared_.sums.next[i];
        shared_.next[i] = top + i > j + 1 ? x : T{};
        if (top + i < own_end()) panel_.exchange->x()[top + i] = x;
      }
      __syncthreads();
      partial.add(Fragment<T>::of_run([&](int k) { return shared_.next[k]; }), vs);
      top += run_length<T>;
      if (top >= own_end()) break;
      load_run(top);
    }
    post(partial, panel_.exchange->of_x, j);
  }

  const Panel<T>& panel_;
  Shared<T>& shared_;
  GridBarrier barrier_{&panel_.exchange->arrivals};
  int warp_ = uniform_warp();
  int group_ = static_cast<int>(threadIdx.x) / panel_.group_size;
  int member_ = static_cast<int>(threadIdx.x) % panel_.group_size;
  Pipeline<T> pipeline_;
};

template <class T>
__global__ void __launch_bounds__(panel_threads, 1)
    hessenberg_panel_kernel(const __grid_constant__ Panel<T> panel) {
  Reducer<T>(panel, dynamic_shared<Shared<T>>()).run();
}

/// The fragments in a block's rows: whole lines of the cache.
template <class T>
Index group_size(const Hardware& hardware, Index rows) {
  constexpr Index line = 128 / fragment_bytes;
  return core::round_up(ceil_div(rows, Index{usable_blocks(hardware)} * fragment_length<T>), line);
}

}  // namespace

template <Scalar T, Space S>
Index HessenbergPanel<T, S>::most_cols(const Hardware& hardware, Index rows) {
  const bool fits = hardware.cooperative &&
                    PipelineShape::room(hardware, sizeof(Shared<Native<T>>)) >= batch_fragments &&
                    group_size<T>(hardware, rows) <= panel_threads;
  return fits ? panel_vectors : 0;
}

template <Scalar T, Space S>
void HessenbergPanel<T, S>::launch(const Launch& on) const {
  using N = Native<T>;
  const Index n = a.rows();
  const auto members = static_cast<int>(group_size<T>(on.hardware, n));
  const int groups = panel_threads / members;
  const PipelineShape stages{
      std::min(PipelineShape::most, PipelineShape::room(on.hardware, sizeof(Shared<N>)) / batch_fragments),
      batch_fragments, CacheShare::of(on.hardware, n * n * static_cast<Index>(sizeof(T)))};

  auto* const exchange = reinterpret_cast<Exchange<N>*>(on.scratch);
  check(cudaMemsetAsync(exchange, 0, sizeof exchange->arrivals, on.stream), "clear memory");
  cuda::launch(on, hessenberg_panel_kernel<N>,
               {.blocks = block_count(n, Index{members} * fragment_length<T>),
                .threads = panel_threads,
                .shared_bytes = sizeof(Shared<N>) + stages.bytes(),
                .cooperative = true},
               {native(a), native(v), native(z), native(y), native(tau).data, static_cast<int>(n),
                static_cast<int>(tau.rows()), math::headroom(n), members, groups,
                static_cast<int>(window_bytes / sizeof(T)) / (batch_fragments * groups), stages, exchange});
}

TANDEM_INSTANTIATE_LAUNCH(HessenbergPanel)
#define TANDEM_INSTANTIATE(T) template Index HessenbergPanel<T>::most_cols(const Hardware&, Index);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
