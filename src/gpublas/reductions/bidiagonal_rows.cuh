// The second phase of a step of a bidiagonal panel.
//
// A block owns some rows of vx (panel_sums.cuh), in which it finds x from the groups' slots, and then the
// next column. It also stores those elements of v and u. For the sums of a run a thread owns a row, between
// two barriers of the block.
#pragma once

#include "gpublas/reductions/bidiagonal_panel.cuh"

namespace tandem::gpu::cuda::bidiagonal {

template <class T>
class RowOwner {
  static constexpr int warp_slots = most_blocks / panel_warps;

 public:
  __device__ RowOwner(const Panel<T>& panel, Shared<T>& shared) : panel_(panel), shared_(shared) {}

  /// Posts the partial sums of the first column.
  __device__ void begin() const {
    PartialSums<T> partial(panel_.headroom);
    for (int top = own_top(); top < own_end(); top += run_length<T>) partial.add(column_run(top, 0, 0), {});
    if (own_top() < own_end()) partial.post(panel_.exchange->of_column, static_cast<int>(blockIdx.x), 0);
  }

  __device__ void step(int j, const GridBarrier& barrier) const {
    if (own_top() >= own_end()) return barrier.wait([] {});
    const bool has_row = j + 1 < panel_.cols;
    Run run;
    load_own(run, own_top(), j);
    barrier.wait([] {});

    // Double complex leaves no registers for the slots beside the totals.
    constexpr bool together = sizeof(T) <= sizeof(double);
    if (together) load_others(run, j);
    const T alpha = has_row ? math::conj(load_shared_by_blocks(panel_.updated_row() + j + 1)) : T{};
    const T yu_col = math::conj(load_weight(&panel_.yu(j + 1, 0), panel_.yu.ld, has_row ? 2 * j + 1 : 0));
    const Totals<T> totals(panel_.exchange->of_row, panel_.layout.groups, 2 * j + 1, panel_.headroom);
    if (!together) load_others(run, j);

    PartialSums<T> partial(panel_.headroom);
    while (true) {
      Fragment<T> product{};
#pragma unroll
      for (int k = 0; k < warp_slots; ++k) {
        const auto factor = totals.factor(k * panel_warps / warp_size, k * panel_warps % warp_size + warp_);
        product = Fragment<T>::of([&](int r) { return product.at[r] + run.slots[k].at[r] * factor; });
      }
      shared_.sums.put(run.vx.subtracted_from(product, totals.dot));
      shared_.tops.put(run.vx.subtracted_from(run.next, yu_col));
      if (warp_ == panel_warps - 1 && run.top == own_top()) {
        const ScaledReflection<T> found = totals.reflection(alpha);
        if (lane_id() == 0) shared_.right = found;
      }
      __syncthreads();
      if (threadIdx.x < run_length<T>) finish_row(run.top, static_cast<int>(threadIdx.x), j);
      if (warp_ == panel_warps - 2) store_u(run, j);
      __syncthreads();

      run.vx.put(2 * j + 1, Fragment<T>::of_run([&](int i) { return shared_.found[i]; }));
      partial.add(Fragment<T>::of_run([&](int i) { return shared_.next[i]; }), run.vx);
      if (run.top + run_length<T> >= own_end()) break;
      load_own(run, run.top + run_length<T>, j);
      load_others(run, j);
    }
    partial.post(panel_.exchange->of_column, static_cast<int>(blockIdx.x), 2 * j + 2);
  }

 private:
  /// What a lane holds of some rows.
  struct Run {
    int top;
    Bundle<T> vx;
    Fragment<T> next;  ///< column j + 1 of A, in one warp
    Fragment<T> row;   ///< the updated row, in another
    Fragment<T> slots[warp_slots];
  };

  [[nodiscard]] __device__ int own_top() const {
    return static_cast<int>(blockIdx.x) * panel_.layout.own_rows;
  }
  [[nodiscard]] __device__ int own_end() const {
    return min(panel_.rows, own_top() + panel_.layout.own_rows);
  }

  /// The run from `top` of a vector, with zeros up to element j, and from `end` on.
  [[nodiscard]] __device__ Fragment<T> load_run(const T* vector, int top, int j, int end) const {
    return Fragment<T>::load_run(vector + top, j + 1 - top, end - top);
  }
  [[nodiscard]] __device__ Fragment<T> column_run(int top, int col, int j) const {
    return load_run(&panel_.a(0, col), top, j, own_end());
  }

  /// What the block itself wrote last. With it comes v.
  __device__ void load_own(Run& run, int top, int j) const {
    run.top = top;
    run.vx.load(panel_.vx.from(top, 0), j + 1 - top, own_end() - top, 2 * j);
    run.next = warp_ == panel_warps - 1 && j + 1 < panel_.cols ? column_run(top, j + 1, j) : Fragment<T>{};
    if (!Bundle<T>::has(2 * j)) return;
    const Fragment<T> x = column_run(top, j, j);
    run.vx.put(2 * j, Fragment<T>::of([&](int r) {
                 return shared_.left.h.element(x.at[r], top + r * warp_size + lane_id(), j);
               }));
  }

  /// What the first phase left. The other blocks are then done with column j, and v takes its place.
  __device__ void load_others(Run& run, int j) const {
    const T* const own = settled(panel_.slot(warp_, run.top) + lane_id());
#pragma unroll
    for (int k = 0; k < warp_slots; ++k) {
      run.slots[k] = Fragment<T>::of([&](int r) {
        const int groups = k * panel_warps;
        return groups + warp_ < panel_.layout.groups
                   ? load_shared_by_blocks(own + groups * run_length<T> + r * warp_size)
                   : T{};
      });
    }
    run.row = load_run(panel_.updated_row(), run.top, j,
                       warp_ == panel_warps - 2 ? min(own_end(), panel_.cols) : 0);
    if (!Bundle<T>::has(2 * j)) return;
    run.vx.get(2 * j).for_run([&](int i, T value) {
      if (j < run.top + i && run.top + i < own_end())
        panel_.a(run.top + i, j) = panel_.vx(run.top + i, 2 * j) = value;
    });
  }

  __device__ void store_u(const Run& run, int j) const {
    const math::Reflection<T>& g = shared_.right.h;
    run.row.for_run([&](int i, T updated) {
      const int col = run.top + i;
      if (col < j || col >= min(own_end(), panel_.cols)) return;
      if (col == j) {
        const math::Reflection<T>& h = shared_.left.h;
        panel_.a(j, j) = from_real<T>(h.beta());
        panel_.d[j] = h.beta();
        panel_.tauq[j] = h.tau();
        panel_.taup[j] = g.tau();
        if (j + 1 < panel_.cols) panel_.e[j] = g.beta();
        return;
      }
      const T u = g.element(math::conj(updated), j, col);
      panel_.yu(col, 2 * j + 1) = col == j + 1 ? from_real<T>(1) : u;
      panel_.a(j, col) = col == j + 1 ? from_real<T>(g.beta()) : math::conj(u);
    });
  }

  __device__ void finish_row(int top, int i, int j) const {
    const int row = top + i;
    const T old = shared_.tops[i];
    const T x = shared_.right.from_right(old, shared_.sums[i]);
    const bool open = j < row && row < own_end();
    shared_.found[i] = open ? x : T{};
    shared_.next[i] = open && row > j + 1 ? old + -x : T{};
    if (!open) return;
    panel_.vx(row, 2 * j + 1) = x;
    if (j + 1 < panel_.width) panel_.a(row, j + 1) = old + -x;
  }

  const Panel<T>& panel_;
  Shared<T>& shared_;
  int warp_ = uniform_warp();
};

}  // namespace tandem::gpu::cuda::bidiagonal
