// A panel of the reduction to bidiagonal form, in one cooperative launch. Each step has two barriers, and
// reads the trailing matrix once for both of its products.
//
// In the first phase a team of blocks owns some columns of A (shuttle.cuh) and of yu
// (panel_sums.cuh). Each member has as many of the rows as its threads' registers hold; most teams are one
// block. A column's product with v gives its element of the updated row, and the column times that element
// adds to the team's slot, while it is still in shared memory. The sum of the slots is A u, up to a factor
// that is known after the barrier.
//
// In the second phase a block owns some rows of vx, in which it finds x and the next column. It also stores v
// and u.
//
// All that a block reads of another's was written before the last barrier, and is next written after the
// coming one. The members of a team exchange their parts of a product in packets, of which two sets are
// enough: none sends for a batch before all have sent for the last, and so have read those of the one before.
// The panel's rows and columns change while the shuttle may hold them, but are then multiplied by zeros.
#include "gpublas/cuda/kernels/packet.cuh"
#include "gpublas/cuda/kernels/shuttle.cuh"

namespace tandem::gpu::cuda {
namespace {

/// Of a column, and also of a batch.
constexpr int most_pieces = 16;
constexpr int most_cols = 4;

/// At the start of the scratch memory. The updated row follows, and then the slots.
template <class T>
struct alignas(256) Exchange {
  unsigned arrivals;
  alignas(256) Packet<T> parts[2][most_blocks][most_cols];
  Board<T> of_column;
  Board<T> of_row;

  TANDEM_SHARED T* updated_row() { return reinterpret_cast<T*>(this + 1); }
};

/// Who owns what.
struct Layout {
  int teams;
  int members;
  int member_rows;
  int team_cols;
  int pieces;      ///< of a column, for each thread
  int batch_cols;  ///< a power of two
  int owners;      ///< the blocks that have rows in the second phase
  int own_rows;
};

template <class T>
struct Panel {
  Matrix<T> a;
  Matrix<T> vx;
  Matrix<T> yu;
  math::RealOf<T>* d;
  math::RealOf<T>* e;
  T* tauq;
  T* taup;
  int rows;
  int cols;
  int width;
  int headroom;
  Layout layout;
  Stages stages;
  Exchange<T>* exchange;

  [[nodiscard]] __device__ T* updated_row() const { return exchange->updated_row(); }

  /// The teams' slots for a run of rows lie side by side.
  [[nodiscard]] __device__ T* slot(int team, unsigned row) const {
    constexpr unsigned run = run_length<T>;
    return updated_row() + ((cols + run - 1) / run + row / run * layout.teams + team) * run + row % run;
  }
};

template <class T>
struct alignas(128) Shared {
  RunSums<T> tops;  ///< the first element of each updated column or row
  RunSums<T> sums;  ///< and the product of its others
  T dots[2][panel_warps][most_cols];
  T found[run_length<T>];  ///< conj(y), or x
  T next[run_length<T>];   ///< the updated row or column
  ScaledReflection<T> left;
  ScaledReflection<T> right;
};

/// The first phase.
template <class T>
class ColumnOwner {
  using R = math::RealOf<T>;
  static constexpr int layer = panel_threads * piece_length<T>;

 public:
  __device__ ColumnOwner(const Panel<T>& panel, Shared<T>& shared)
      : panel_(panel),
        shared_(shared),
        shuttle_(panel.stages, &shared + 1, (own_end() - own_left() + panel.layout.batch_cols - 1) / panel.layout.batch_cols) {
    with_batch_cols([&](auto cols) { shuttle_.fill(fetcher<decltype(cols)::value>()); });
  }

  __device__ void step(int j, const GridBarrier& barrier) {
    barrier.wait([] {});
    TICK(0);
    with_batch_cols([&](auto cols) { pass<decltype(cols)::value>(j); });
  }

 private:
  /// What a thread holds of its rows while batches of that many columns pass.
  template <int Cols>
  struct Rows {
    static constexpr int pieces = most_pieces / Cols;

    Scale<T> scale;         ///< of the updated row so far
    Piece<T> x[pieces];     ///< conj(down(column j)), below its head
    Piece<T> sums[pieces];  ///< for the slot
  };

  /// Some of the team's columns.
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

  [[nodiscard]] __device__ int own_left() const { return team_ * panel_.layout.team_cols; }
  [[nodiscard]] __device__ int own_end() const { return min(panel_.cols, own_left() + panel_.layout.team_cols); }
  [[nodiscard]] __device__ bool has_piece(int p) const { return p * layer < rows_from_first_; }

  template <int Cols>
  [[nodiscard]] __device__ Run run_of_batch(int j) const {
    const int left = own_left() + shuttle_.batch() * Cols / run_length<T> * run_length<T>;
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
        for (int p = 0; p < Rows<Cols>::pieces; ++p) {
          if (has_piece(p)) cache.copy(from + p * layer, &to[p * Cols + c]);
        }
      }
    };
  }

  template <int Cols>
  __device__ void pass(int j) {
    constexpr int pieces = Rows<Cols>::pieces;
    Rows<Cols> rows{{math::least_exponent<R>, panel_.headroom}};
    const auto* const column = settled(reinterpret_cast<const Piece<T>*>(&panel_.a(first_row_, j)));
#pragma unroll
    for (int p = 0; p < pieces; ++p) rows.x[p] = has_piece(p) ? Piece<T>::load(column + p * panel_threads) : Piece<T>{};
    const T alpha = load_shared_by_blocks(&panel_.a(j, j));
    const T vx_row = load_weight(&panel_.vx(j, 0), panel_.vx.ld, 2 * j);
    Run run = run_of_batch<Cols>(j);
    Bundle<T> yu = load_yu(run, j);
    Piece<T> row = load_row(run, j);
    const Totals<T> totals(panel_.exchange->of_column, panel_.layout.owners, 2 * j, panel_.headroom);

    if (warp_ == panel_warps - 1) {
      const ScaledReflection<T> found = totals.reflection(alpha);
      if (lane_id() == 0) shared_.left = found;
    }
#pragma unroll
    for (int p = 0; p < pieces; ++p) {
      rows.x[p] = Piece<T>::of([&](int r) { return p > 0 || first_row_ + r > j ? math::conj(totals.scale.down(rows.x[p].at[r])) : T{}; });
    }

    for (bool first = true;; first = false) {
      shared_.tops.put(yu.subtracted_from(row, vx_row));
      shared_.sums.put(member_ == 0 ? yu.subtracted_from({}, totals.dot) : Piece<T>{});
      __syncwarp();
      TICK(1);
      do {
        take_batch(rows, run);
      } while (shuttle_.more() && run_of_batch<Cols>(j).left == run.left);
      TICK(2);
      if (member_ == 0) finish_run(run, j, first);
      if (!shuttle_.more()) break;
      run = run_of_batch<Cols>(j);
      yu = load_yu(run, j);
      row = load_row(run, j);
      __syncthreads();
    }
    shuttle_.turn();
    TICK(3);

    auto* slot = reinterpret_cast<Piece<T>*>(panel_.slot(team_, first_row_));
#pragma unroll
    for (int p = 0; p < pieces; ++p, slot = settled(slot + panel_.layout.teams * panel_threads)) {
      if (has_piece(p)) __stcg(reinterpret_cast<uint4*>(slot), reinterpret_cast<const uint4&>(rows.sums[p]));
    }
  }

  /// The conjugates of the earlier steps' vectors.
  [[nodiscard]] __device__ Bundle<T> load_yu(const Run& run, int j) const {
    Bundle<T> yu;
    yu.load(panel_.yu.from(run.left, 0), run.begin, run.end, 2 * j);
#pragma unroll
    for (Piece<T>& vector : yu.vectors) vector = vector.conj();
    return yu;
  }

  /// Row j of A in one warp, and zeros in the others.
  [[nodiscard]] __device__ Piece<T> load_row(const Run& run, int j) const {
    if (warp_ != 0) return {};
    return Piece<T>::of_run([&](int i) { return run.is_open(i) ? load_shared_by_blocks(&panel_.a(j, run.left + i)) : T{}; });
  }

  /// Stores y and the updated row, and adds that to the tally, which waits on the board between runs.
  __device__ void finish_run(const Run& run, int j, bool first) const {
    Board<T>& board = panel_.exchange->of_row;
    Bundle<T> yu = load_yu(run, j);
    Tally<T> tally(panel_.headroom);
    if (!first) tally.resume(board, team_, 2 * j + 1);
    __syncthreads();

    const auto y = Piece<T>::of_run([&](int i) { return run.is_open(i) ? shared_.found[i] : T{}; });
    yu.put(2 * j, y);
    tally.add(Piece<T>::of_run([&](int i) { return run.is_in_tail(i) ? shared_.next[i] : T{}; }), yu);
    tally.post(board, team_, 2 * j + 1);
    if (warp_ != panel_warps - 1) return;
    y.for_run([&](int i, T value) {
      if (!run.is_open(i)) return;
      panel_.yu(run.left + i, 2 * j) = math::conj(value);
      panel_.updated_row()[run.left + i] = shared_.next[i];
    });
  }

  /// The sum of all members' `part`, which is for column lane_id() % Cols of the batch.
  template <int Cols>
  __device__ T over_team(T part) const {
    const int members = panel_.layout.members;
    auto* const packets = panel_.exchange->parts[taken_ % 2] + team_ * members;
    if (threadIdx.x < Cols) packets[member_][threadIdx.x].send(part, taken_);
    T sum{};
#pragma unroll 1
    for (int member = lane_id() / Cols; member < members; member += warp_size / Cols)
      sum = sum + packets[member][lane_id() % Cols].receive(taken_);
    return sum_over_groups<Cols>(sum);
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
    if (panel_.layout.members > 1) dot = over_team<Cols>(dot);
    const T y = shared_.left.from_left(top, dot);
    if (threadIdx.x < Cols) {
      shared_.found[place] = y;
      shared_.next[place] = top + -y;
    }
    return top + -y;
  }

  template <int Cols>
  __device__ void take_batch(Rows<Cols>& rows, const Run& run) {
    constexpr int pieces = Rows<Cols>::pieces;
    const int place = shuttle_.batch() * Cols % run_length<T> + lane_id() % Cols;
    const Stage<T> stage = shuttle_.await();
    TICK(8);
    Piece<T> a[pieces][Cols];
    T dots[Cols];
#pragma unroll
    for (int c = 0; c < Cols; ++c) {
      Piece<T> parts{};
#pragma unroll
      for (int p = 0; p < pieces; ++p) {
        a[p][c] = has_piece(p) ? stage[p * Cols + c] : Piece<T>{};
        parts = Piece<T>::of([&](int r) { return minus_product(parts.at[r], -rows.x[p].at[r], a[p][c].at[r]); });
      }
      dots[c] = total(parts.at);
    }
#if LATE == 0
    TICK(9);
    shuttle_.advance(fetcher<Cols>());
    TICK(10);
#endif

    const T updated = update_row(place, dots);
    TICK(11);
    const T tail = run.is_in_tail(place) ? updated : T{};
    if (const R factor = rows.scale.widen(math::exponent(tail)); factor != 1) {
#pragma unroll
      for (Piece<T>& sum : rows.sums) sum = sum * factor;
    }
    const T own_factor = math::conj(rows.scale.down(tail));
#if LATE == 1
    shuttle_.advance(fetcher<Cols>());
#endif
#pragma unroll
    for (int c = 0; c < Cols; ++c) {
      const T factor = Cols == 1 ? own_factor : from_lane(own_factor, c);
#pragma unroll
      for (int p = 0; p < pieces; ++p) rows.sums[p].add(a[p][c], factor);
    }
    TICK(12);
  }

  const Panel<T>& panel_;
  Shared<T>& shared_;
  int warp_ = uniform_warp();
  int team_ = static_cast<int>(blockIdx.x) / panel_.layout.members;
  int member_ = static_cast<int>(blockIdx.x) % panel_.layout.members;
  int first_row_ = member_ * panel_.layout.member_rows + static_cast<int>(threadIdx.x) * piece_length<T>;
  int rows_from_first_ = min(panel_.rows, (member_ + 1) * panel_.layout.member_rows) - first_row_;
  unsigned taken_ = 0;  ///< batches, in all steps
  Shuttle<T> shuttle_;
};

/// The second phase.
template <class T>
class RowOwner {
  static constexpr int warp_slots = most_blocks / panel_warps;

 public:
  __device__ RowOwner(const Panel<T>& panel, Shared<T>& shared) : panel_(panel), shared_(shared) {}

  /// Posts the tally of the first column.
  __device__ void begin() const {
    Tally<T> tally(panel_.headroom);
    for (int top = own_top(); top < own_end(); top += run_length<T>) tally.add(column_run(top, 0, 0), {});
    if (own_top() < own_end()) tally.post(panel_.exchange->of_column, static_cast<int>(blockIdx.x), 0);
  }

  __device__ void step(int j, const GridBarrier& barrier) const {
    if (own_top() >= own_end()) return barrier.wait([] {});
    const bool has_row = j + 1 < panel_.cols;
    Run run;
    load_own(run, own_top(), j);
    barrier.wait([] {});
    TICK(5);

    // Double complex leaves no registers for the slots beside the totals.
    constexpr bool together = sizeof(T) <= sizeof(double);
    if (together) load_others(run, j);
    const T alpha = has_row ? math::conj(load_shared_by_blocks(panel_.updated_row() + j + 1)) : T{};
    const T yu_col = math::conj(load_weight(&panel_.yu(j + 1, 0), panel_.yu.ld, has_row ? 2 * j + 1 : 0));
    const Totals<T> totals(panel_.exchange->of_row, panel_.layout.teams, 2 * j + 1, panel_.headroom);
    if (!together) load_others(run, j);

    Tally<T> tally(panel_.headroom);
    while (true) {
      Piece<T> product{};
#pragma unroll
      for (int k = 0; k < warp_slots; ++k) {
        const auto factor = totals.factor(k * panel_warps / warp_size, k * panel_warps % warp_size + warp_);
        product = Piece<T>::of([&](int r) { return product.at[r] + run.slots[k].at[r] * factor; });
      }
      shared_.sums.put(run.vx.subtracted_from(product, totals.dot));
      shared_.tops.put(run.vx.subtracted_from(run.next, yu_col));
      if (warp_ == panel_warps - 1 && run.top == own_top()) {
        const ScaledReflection<T> found = totals.reflection(alpha);
        if (lane_id() == 0) shared_.right = found;
      }
      __syncthreads();
      TICK(6);
      if (threadIdx.x < run_length<T>) finish_row(run.top, static_cast<int>(threadIdx.x), j);
      if (warp_ == panel_warps - 2) store_u(run, j);
      __syncthreads();

      run.vx.put(2 * j + 1, Piece<T>::of_run([&](int i) { return shared_.found[i]; }));
      tally.add(Piece<T>::of_run([&](int i) { return shared_.next[i]; }), run.vx);
      if (run.top + run_length<T> >= own_end()) break;
      load_own(run, run.top + run_length<T>, j);
      load_others(run, j);
    }
    tally.post(panel_.exchange->of_column, static_cast<int>(blockIdx.x), 2 * j + 2);
  }

 private:
  /// What a lane holds of some rows.
  struct Run {
    int top;
    Bundle<T> vx;
    Piece<T> next;  ///< column j + 1 of A in one warp, and the updated row in another
    Piece<T> row;
    Piece<T> slots[warp_slots];
  };

  [[nodiscard]] __device__ int own_top() const {
    return static_cast<int>(blockIdx.x) * panel_.layout.own_rows;
  }
  [[nodiscard]] __device__ int own_end() const {
    return min(panel_.rows, own_top() + panel_.layout.own_rows);
  }

  /// The run from `top` of a vector, with zeros up to element j, and from `end` on.
  [[nodiscard]] __device__ Piece<T> load_run(const T* vector, int top, int j, int end) const {
    return Piece<T>::load_run(vector + top, j + 1 - top, end - top);
  }
  [[nodiscard]] __device__ Piece<T> column_run(int top, int col, int j) const {
    return load_run(&panel_.a(0, col), top, j, own_end());
  }

  /// What the block itself wrote last. With it comes v.
  __device__ void load_own(Run& run, int top, int j) const {
    run.top = top;
    run.vx.load(panel_.vx.from(top, 0), j + 1 - top, own_end() - top, 2 * j);
    run.next = warp_ == panel_warps - 1 && j + 1 < panel_.cols ? column_run(top, j + 1, j) : Piece<T>{};
    if (!Bundle<T>::has(2 * j)) return;
    const Piece<T> x = column_run(top, j, j);
    run.vx.put(2 * j, Piece<T>::of([&](int r) {
                 return shared_.left.h.element(x.at[r], top + r * warp_size + lane_id(), j);
               }));
  }

  /// What the first phase left. The other blocks are then done with column j, and v takes its place.
  __device__ void load_others(Run& run, int j) const {
    const T* const own = settled(panel_.slot(warp_, run.top) + lane_id());
#pragma unroll
    for (int k = 0; k < warp_slots; ++k) {
      run.slots[k] = Piece<T>::of([&](int r) {
        const int teams = k * panel_warps;
        return teams + warp_ < panel_.layout.teams
                   ? load_shared_by_blocks(own + teams * run_length<T> + r * warp_size)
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

template <class T>
__global__ void __launch_bounds__(panel_threads, 1)
    bidiagonal_panel_kernel(const __grid_constant__ Panel<T> panel) {
  Shared<T>& shared = dynamic_shared<Shared<T>>();
  GridBarrier barrier(&panel.exchange->arrivals);
  ColumnOwner<T> columns(panel, shared);
  const RowOwner<T> rows(panel, shared);

  rows.begin();
  for (int j = 0; j < panel.width; ++j) {
    barrier.arrive([] {});
    columns.step(j, barrier);
    barrier.arrive([] {});
    TICK(4);
    rows.step(j, barrier);
    TICK(7);
  }
}

/// The most pieces of a batch, for each thread.
template <class T>
int batch_room(const Hardware& hardware) {
  return std::min(most_pieces, Stages::room(hardware, sizeof(Shared<Native<T>>)));
}

template <class T>
Layout lay_out(const Hardware& hardware, Index rows, Index cols, Index members) {
  constexpr Index line = 128 / sizeof(T);
  const Index member_rows = core::round_up(ceil_div(rows, members), line);
  const auto pieces = static_cast<int>(ceil_div(member_rows, Index{panel_threads} * piece_length<T>));
  const auto batch_cols = static_cast<int>(
      std::bit_floor<unsigned>(std::min(batch_room<T>(hardware) / pieces, most_cols)));
  const Index team_cols = core::round_up(ceil_div(cols, usable_blocks(hardware) / members), batch_cols);
  const Index teams = ceil_div(cols, team_cols);
  const Index own_rows = core::round_up(ceil_div(rows, teams * members), run_length<T>);
  return {static_cast<int>(teams),
          static_cast<int>(members),
          static_cast<int>(member_rows), static_cast<int>(team_cols),
          pieces,
          batch_cols,
          static_cast<int>(ceil_div(rows, own_rows)),
          static_cast<int>(own_rows)};
}

/// An exchange costs the same for a batch of any size, so teams have as many members as fill their batches
/// best.
template <class T>
Layout lay_out(const Hardware& hardware, Index rows, Index cols) {
  const Index fewest = ceil_div(rows, Index{batch_room<T>(hardware)} * panel_threads * piece_length<T>);
  const Index most = fewest == 1 ? 1 : std::min<Index>(KNOB(7, 4) * fewest, usable_blocks(hardware));
  Layout best = lay_out<T>(hardware, rows, cols, fewest);
  for (Index members = fewest + 1; members <= most; ++members) {
    const Layout other = lay_out<T>(hardware, rows, cols, members);
    if (other.team_cols / other.batch_cols < best.team_cols / best.batch_cols) best = other;
  }
  return best;
}

}  // namespace

template <class T>
Index bidiagonal_width(const Hardware& hardware, Index rows) {
  const Index most_rows =
      Index{usable_blocks(hardware)} * batch_room<T>(hardware) * panel_threads * piece_length<T>;
  return hardware.cooperative && rows <= most_rows ? panel_vectors / 2 : 0;
}

template <class T>
void reduce_panel(const Launch& on, const BidiagonalPanel<T>& panel) {
  using N = Native<T>;
  constexpr auto element = static_cast<Index>(sizeof(T));
  const Index m = panel.a.rows();
  const Index n = panel.a.cols();
  const Layout layout = lay_out<T>(on.hardware, m, n);
  const int pieces = layout.pieces * layout.batch_cols;
  const Stages stages{std::min(Stages::most, Stages::room(on.hardware, sizeof(Shared<N>)) / pieces), pieces,
                      CacheShare::of(on.hardware, m * n * element * KNOB(5, 10) / 10)};
  core::require(Index{sizeof(Exchange<N>)} +
                        (layout.teams * core::round_up(m, run_length<T>) + n + run_length<T>)*element <=
                    Launch::scratch_bytes,
                "the matrix is too large for the scratch memory");

  auto* const exchange = reinterpret_cast<Exchange<N>*>(on.scratch);
  check(cudaMemsetAsync(exchange, 0,
                        layout.members > 1 ? offsetof(Exchange<N>, of_column) : sizeof exchange->arrivals,
                        on.stream),
        "clear memory");
  launch(on, bidiagonal_panel_kernel<N>,
         cooperative({static_cast<unsigned>(layout.teams * layout.members), panel_threads,
                      sizeof(Shared<N>) + stages.bytes()}),
         {native(panel.a), native(panel.vx), native(panel.yu), panel.d.data(), panel.e.data(),
          native(panel.tauq).data, native(panel.taup).data, static_cast<int>(m), static_cast<int>(n),
          static_cast<int>(panel.d.rows()), math::headroom(m), layout, stages, exchange});
}

#define TANDEM_INSTANTIATE(T)                                 \
  template Index bidiagonal_width<T>(const Hardware&, Index); \
  template void reduce_panel<T>(const Launch&, const BidiagonalPanel<T>&);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu::cuda
