// The first phase of a step of a bidiagonal panel, which reads the trailing matrix once for both products.
//
// A group of blocks owns some columns of A (pipeline.cuh) and their rows of yu (panel_sums.cuh). Each member
// has as many of the rows as its threads' registers hold; up to 64 KiB a column, a group is one block. A
// column's product with v gives its element of the updated row, and the column times that element adds to the
// group's slot. The sum of the slots is A u, up to a factor that is known after the barrier.
//
// The warps' parts of a product meet in shared memory, and the members' in their cluster or in packets. Two
// sets of each are enough: none writes for a batch before all have written for the last, and so have read
// those of the one before. The panel's rows and columns change while the pipeline may hold them, but are then
// multiplied by zeros.
#pragma once

#include "gpublas/reductions/bidiagonal_panel.cuh"

namespace tandem::gpu::cuda::bidiagonal {

template <class T, bool Clusters>
class ColumnOwner {
  using R = math::RealOf<T>;
  static constexpr int layer = panel_threads * fragment_length<T>;

 public:
  __device__ ColumnOwner(const Panel<T>& panel, Shared<T>& shared)
      : panel_(panel),
        shared_(shared),
        pipeline_(panel.stages, &shared + 1,
                  (own_end() - own_left() + panel.layout.batch_cols - 1) / panel.layout.batch_cols) {
    if constexpr (Clusters) shared.arrivals.open();
    with_batch_cols([&](auto cols) { pipeline_.fill(fetcher<decltype(cols)::value>()); });
  }

  __device__ void step(int j, const GridBarrier& barrier) {
    barrier.wait([] {});
    with_batch_cols([&](auto cols) { pass<decltype(cols)::value>(j); });
  }

 private:
  /// What a thread holds of its rows while batches of that many columns pass.
  template <int Cols>
  struct Rows {
    static constexpr int fragments = most_fragments / Cols;

    ExponentScale<T> scale;       ///< of the updated row so far
    Fragment<T> x[fragments];     ///< conj(down(column j)), below its head
    Fragment<T> sums[fragments];  ///< for the slot
  };

  /// Some of the group's columns.
  struct Run {
    int left;
    int begin;  ///< counted from there, the first that step j updates
    int end;

    [[nodiscard]] __device__ bool is_open(int place) const { return begin <= place && place < end; }
    [[nodiscard]] __device__ bool is_in_tail(int place) const { return begin < place && place < end; }
  };

  template <int Cols = most_cols, class Work>
  __device__ void with_batch_cols(Work work) const {
    if constexpr (Cols > 1) {
      if (panel_.layout.batch_cols < Cols) return with_batch_cols<Cols / 2>(work);
    }
    work(std::integral_constant<int, Cols>{});
  }

  [[nodiscard]] __device__ int own_left() const { return group_ * panel_.layout.group_cols; }
  [[nodiscard]] __device__ int own_end() const {
    return min(panel_.cols, own_left() + panel_.layout.group_cols);
  }
  [[nodiscard]] __device__ bool has_fragment(int p) const { return p * layer < rows_from_first_; }

  template <int Cols>
  [[nodiscard]] __device__ Run run_of_batch(int j) const {
    const int left = own_left() + pipeline_.batch() * Cols / run_length<T> * run_length<T>;
    return {left, j + 1 - left, own_end() - left};
  }

  /// The last batch is filled up with its last column.
  template <int Cols>
  [[nodiscard]] __device__ auto fetcher() const {
    return [this](int batch, Stage<T> to, CacheShare cache) {
      const int left = own_left() + batch * Cols;
      const T* from = &panel_.a(first_row_, left);
#pragma unroll
      for (int c = 0; c < Cols; ++c) {
        from = settled(c > 0 && left + c < own_end() ? from + panel_.a.ld : from);
#pragma unroll
        for (int p = 0; p < Rows<Cols>::fragments; ++p) {
          if (has_fragment(p)) cache.copy(from + p * layer, &to[p * Cols + c]);
        }
      }
    };
  }

  template <int Cols>
  __device__ void pass(int j) {
    constexpr int fragments = Rows<Cols>::fragments;
    Rows<Cols> rows{{math::least_exponent<R>, panel_.headroom}};
    const auto* const column = settled(reinterpret_cast<const Fragment<T>*>(&panel_.a(first_row_, j)));
#pragma unroll
    for (int p = 0; p < fragments; ++p)
      rows.x[p] = has_fragment(p) ? Fragment<T>::load(column + p * panel_threads) : Fragment<T>{};
    const T alpha = load_shared_by_blocks(&panel_.a(j, j));
    const T vx_row = load_weight(&panel_.vx(j, 0), panel_.vx.ld, 2 * j);
    Run run = run_of_batch<Cols>(j);
    Bundle<T> yu = load_yu(run, j);
    Fragment<T> row = load_row(run, j);
    const Totals<T> totals(panel_.exchange->of_column, panel_.layout.owners, 2 * j, panel_.headroom);

    if (warp_ == panel_warps - 1) {
      const ScaledReflection<T> found = totals.reflection(alpha);
      if (lane_id() == 0) shared_.left = found;
    }
#pragma unroll
    for (int p = 0; p < fragments; ++p) {
      rows.x[p] = Fragment<T>::of([&](int r) {
        return p > 0 || first_row_ + r > j ? math::conj(totals.scale.down(rows.x[p].at[r])) : T{};
      });
    }

    for (bool first = true;; first = false) {
      shared_.tops.put(yu.subtracted_from(row, vx_row));
      shared_.sums.put(member_ == 0 ? yu.subtracted_from({}, totals.dot) : Fragment<T>{});
      __syncwarp();
      do {
        take_batch(rows, run);
      } while (pipeline_.more() && run_of_batch<Cols>(j).left == run.left);
      if (member_ == 0) finish_run(run, j, first);
      if (!pipeline_.more()) break;
      run = run_of_batch<Cols>(j);
      yu = load_yu(run, j);
      row = load_row(run, j);
      __syncthreads();
    }
    pipeline_.turn();

    auto* slot = reinterpret_cast<Fragment<T>*>(panel_.slot(group_, first_row_));
#pragma unroll
    for (int p = 0; p < fragments; ++p, slot = settled(slot + panel_.layout.groups * panel_threads)) {
      if (has_fragment(p)) rows.sums[p].store(slot);
    }
  }

  /// The conjugates of the earlier steps' vectors.
  [[nodiscard]] __device__ Bundle<T> load_yu(const Run& run, int j) const {
    Bundle<T> yu;
    yu.load(panel_.yu.from(run.left, 0), run.begin, run.end, 2 * j);
#pragma unroll
    for (Fragment<T>& vector : yu.vectors) vector = vector.conj();
    return yu;
  }

  /// Row j of A in one warp, and zeros in the others.
  [[nodiscard]] __device__ Fragment<T> load_row(const Run& run, int j) const {
    if (warp_ != 0) return {};
    return Fragment<T>::of_run(
        [&](int i) { return run.is_open(i) ? load_shared_by_blocks(&panel_.a(j, run.left + i)) : T{}; });
  }

  /// Stores y and the updated row, and adds that to the partial sums, which wait on the board between runs.
  __device__ void finish_run(const Run& run, int j, bool first) const {
    Board<T>& board = panel_.exchange->of_row;
    Bundle<T> yu = load_yu(run, j);
    PartialSums<T> partial(panel_.headroom);
    if (!first) partial.resume(board, group_, 2 * j + 1);
    __syncthreads();

    const auto y = Fragment<T>::of_run([&](int i) { return run.is_open(i) ? shared_.found[i] : T{}; });
    yu.put(2 * j, y);
    partial.add(Fragment<T>::of_run([&](int i) { return run.is_in_tail(i) ? shared_.next[i] : T{}; }), yu);
    partial.post(board, group_, 2 * j + 1);
    if (warp_ != panel_warps - 1) return;
    y.for_run([&](int i, T value) {
      if (!run.is_open(i)) return;
      panel_.yu(run.left + i, 2 * j) = math::conj(value);
      panel_.updated_row()[run.left + i] = shared_.next[i];
    });
  }

  /// The sum of all members' `part`, which is for column lane_id() % Cols of the batch.
  template <int Cols>
  __device__ T over_group(T part) const {
    const int members = panel_.layout.members;
    auto* const packets = panel_.exchange->parts[taken_ % 2] + group_ * members;
    if (threadIdx.x < Cols) packets[member_][threadIdx.x].send(part, taken_);
    T sum{};
#pragma unroll 1
    for (int member = lane_id() / Cols; member < members; member += warp_size / Cols)
      sum = sum + packets[member][lane_id() % Cols].receive(taken_);
    return sum_over_groups<Cols>(sum);
  }

  /// The same for a group that is a cluster.
  template <int Cols>
  __device__ T over_cluster(T part) const {
    const unsigned step = taken_ - 1;
    const int member = lane_id() / Cols;
    const bool exists = member < panel_.layout.members;
    const auto& parts = shared_.parts[step % 2];
    if (warp_ == 0 && exists) shared_.arrivals.send(part, parts[member_][lane_id() % Cols], member, step);
    if (threadIdx.x == warp_size) shared_.arrivals.expect(panel_.layout.members * Cols * sizeof(T), step);
    shared_.arrivals.await(step);
    return sum_over_groups<Cols>(exists ? parts[member][lane_id() % Cols] : T{});
  }

  /// Given each thread's `dots` with x, finds the updated row's element for column lane_id() % Cols of the
  /// batch, which has that place in the run.
  template <int Cols>
  __device__ T update_row(int place, const T (&dots)[Cols]) {
    const T own_dot = sum_columns(dots);
    auto& of_warp = shared_.dots[++taken_ % 2];
    if (lane_id() < Cols) of_warp[warp_][lane_id()] = own_dot + shared_.sums.of_warp[warp_][place];
    __syncthreads();

    T dot = RunSums<T>::sum_of_warps(&of_warp[0][lane_id() % Cols], most_cols);
    const T top = shared_.tops[place];
    if constexpr (Clusters) {
      dot = over_cluster<Cols>(dot);
    } else if (panel_.layout.members > 1) {
      dot = over_group<Cols>(dot);
    }
    const T y = shared_.left.from_left(top, dot);
    if (threadIdx.x < Cols) {
      shared_.found[place] = y;
      shared_.next[place] = top + -y;
    }
    return top + -y;
  }

  template <int Cols>
  __device__ void take_batch(Rows<Cols>& rows, const Run& run) {
    constexpr int fragments = Rows<Cols>::fragments;
    const int place = pipeline_.batch() * Cols % run_length<T> + lane_id() % Cols;
    const Stage<T> stage = pipeline_.await();
    Fragment<T> a[fragments][Cols];
    T dots[Cols];
#pragma unroll
    for (int c = 0; c < Cols; ++c) {
      Fragment<T> parts{};
#pragma unroll
      for (int p = 0; p < fragments; ++p) {
        a[p][c] = has_fragment(p) ? stage[p * Cols + c] : Fragment<T>{};
        parts = Fragment<T>::of(
            [&](int r) { return minus_product(parts.at[r], -rows.x[p].at[r], a[p][c].at[r]); });
      }
      dots[c] = total(parts.at);
    }
    pipeline_.advance(fetcher<Cols>());

    const T updated = update_row(place, dots);
    const T tail = run.is_in_tail(place) ? updated : T{};
    if (const R factor = rows.scale.widen(math::exponent(tail)); factor != 1) {
#pragma unroll
      for (Fragment<T>& sum : rows.sums) sum = sum * factor;
    }
    const T own_factor = math::conj(rows.scale.down(tail));
#pragma unroll
    for (int c = 0; c < Cols; ++c) {
      const T factor = Cols == 1 ? own_factor : from_lane(own_factor, c);
#pragma unroll
      for (int p = 0; p < fragments; ++p) rows.sums[p].add(a[p][c], factor);
    }
  }

  const Panel<T>& panel_;
  Shared<T>& shared_;
  int warp_ = uniform_warp();
  int group_ = static_cast<int>(blockIdx.x) / panel_.layout.members;
  int member_ = static_cast<int>(blockIdx.x) % panel_.layout.members;
  int first_row_ = member_ * panel_.layout.member_rows + static_cast<int>(threadIdx.x) * fragment_length<T>;
  int rows_from_first_ = min(panel_.rows, (member_ + 1) * panel_.layout.member_rows) - first_row_;
  unsigned taken_ = 0;  ///< batches, in all steps
  Pipeline<T> pipeline_;
};

}  // namespace tandem::gpu::cuda::bidiagonal
