// A panel of the reduction to bidiagonal form, in one cooperative launch. Each step has two barriers, and
// reads the trailing matrix once for both of its products.
//
// In the first phase a team of blocks owns every so-manyth column of A (shuttle.cuh) and of yu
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
constexpr int most_pieces = 8;

/// At the start of the scratch memory. The slots follow, and then the updated row.
template <class T>
struct alignas(256) Exchange {
  unsigned arrivals;
  alignas(256) Packet<T> parts[2][most_blocks][most_pieces];
  Board<T> of_column;
  Board<T> of_row;

  TANDEM_SHARED T* slots() { return reinterpret_cast<T*>(this + 1); }
};

/// Who owns what.
struct Layout {
  int teams;
  int members;
  int member_rows;
  int pieces;      ///< of a column, for each thread
  int batch_cols;  ///< a power of two
  int owners;      ///< the blocks that have rows in the second phase
  int own_rows;
  Index pitch;  ///< from one slot to the next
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

  [[nodiscard]] __device__ T* slot(int team) const { return exchange->slots() + team * layout.pitch; }
  [[nodiscard]] __device__ T* updated_row() const { return slot(layout.teams); }
};

template <class T>
struct alignas(128) Shared {
  RunSums<T> tops;  ///< the first element of each updated column or row
  RunSums<T> sums;  ///< and the product of its others
  T dots[2][panel_warps][most_pieces];
  T x[run_length<T>];
  T next[run_length<T>];
  ScaledReflection<T> left;
  ScaledReflection<T> right;
};

/// The first phase.
template <class T>
class ColumnOwner {
  using R = math::RealOf<T>;

 public:
  __device__ ColumnOwner(const Panel<T>& panel, Shared<T>& shared)
      : panel_(panel),
        shared_(shared),
        shuttle_(panel.stages, &shared + 1,
                 (own_cols_ + panel.layout.batch_cols - 1) / panel.layout.batch_cols, fetcher()) {}

  __device__ void step(int j, const GridBarrier& barrier) {
    Pass pass{j, {math::least_exponent<R>, panel_.headroom}};
    barrier.wait([] {});

    load_column(pass);
    const T alpha = load_shared_by_blocks(&panel_.a(j, j));
    const auto vx_row = Weights<T>::of(2 * j, [&](int q) { return load_shared_by_blocks(&panel_.vx(j, q)); });
    load_run(pass);
    const Totals<T> totals(panel_.exchange->of_column, panel_.layout.owners, 2 * j, panel_.headroom);
    if (warp_ == panel_warps - 1) {
      const ScaledReflection<T> found = totals.reflection(alpha);
      if (lane_id() == 0) shared_.left = found;
    }
#pragma unroll
    for (Piece<T>& x : pass.x)
      x = Piece<T>::of([&](int r) { return math::conj(totals.scale.down(x.at[r])); });

    Tally<T> tally(panel_.headroom);
    while (true) {
      shared_.tops.put(pass.yu.subtracted_from(pass.row, vx_row));
      shared_.sums.put(member_ == 0 ? pass.yu.subtracted_from({}, totals.dots) : Piece<T>{});
      __syncwarp();
      take_run(pass);
      finish_run(pass, tally);
      if (!shuttle_.more()) break;
      load_run(pass);
      __syncthreads();
    }
    shuttle_.turn();

#pragma unroll
    for (int p = 0; p < most_pieces; ++p) {
      if (row_of(p) < end_row()) *reinterpret_cast<Piece<T>*>(panel_.slot(team_) + row_of(p)) = pass.sums[p];
    }
    if (member_ == 0) tally.post(panel_.exchange->of_row, team_, 2 * j + 1);
  }

 private:
  /// What a thread holds while the columns pass.
  struct Pass {
    int j;
    Scale<T> scale;              ///< of the updated row so far
    Piece<T> x[most_pieces];     ///< conj(down(column j)), below its head
    Piece<T> sums[most_pieces];  ///< for the slot
    int run;                     ///< the first of the team's columns that the rest is about
    Bundle<T> yu;
    Piece<T> row;  ///< row j of A in one warp, and then the updated row in all
    Piece<T> y;    ///< conjugated
  };

  [[nodiscard]] __device__ int col_of(int own) const { return team_ + own * panel_.layout.teams; }
  [[nodiscard]] __device__ int row_of(int piece) const {
    return member_ * panel_.layout.member_rows +
           (piece * panel_threads + static_cast<int>(threadIdx.x)) * piece_length<T>;
  }
  [[nodiscard]] __device__ int end_row() const {
    return min(panel_.rows, (member_ + 1) * panel_.layout.member_rows);
  }
  [[nodiscard]] __device__ int first_of_batch() const { return shuttle_.batch() * panel_.layout.batch_cols; }

  [[nodiscard]] __device__ auto fetcher() const {
    return [this](int batch, Stage<T> to, CacheShare cache) {
      const Layout& layout = panel_.layout;
      for (int c = 0; c < layout.batch_cols; ++c) {
        const int own = batch * layout.batch_cols + c;
        const T* const from = &panel_.a(row_of(0), col_of(own));
        const int rows = own < own_cols_ ? end_row() - row_of(0) : 0;
#pragma unroll
        for (int p = 0; p < most_pieces; ++p) {
          constexpr int layer = panel_threads * piece_length<T>;
          if (p < layout.pieces)
            cache.copy(from + p * layer, bytes_within<T>(rows - p * layer), &to[c * layout.pieces + p]);
        }
      }
    };
  }

  __device__ void load_column(Pass& pass) const {
#pragma unroll
    for (int p = 0; p < most_pieces; ++p) {
      pass.x[p] = Piece<T>::of([&](int r) {
        const int i = row_of(p) + r;
        return pass.j < i && i < end_row() ? load_shared_by_blocks(&panel_.a(i, pass.j)) : T{};
      });
    }
  }

  /// The run with the shuttle's batch.
  __device__ void load_run(Pass& pass) const {
    pass.run = first_of_batch() - first_of_batch() % run_length<T>;
    const int first = (pass.j - team_ + panel_.layout.teams) / panel_.layout.teams - pass.run;
    const int end = own_cols_ - pass.run;
    pass.yu.load(first, end, 2 * pass.j, [&](int i, int q) { return &panel_.yu(q, col_of(pass.run + i)); });
    pass.row = Piece<T>::of_run([&](int i) {
      const bool wanted = warp_ == panel_warps - 1 && first <= i && i < end;
      return wanted ? load_shared_by_blocks(&panel_.a(pass.j, col_of(pass.run + i))) : T{};
    });
  }

  __device__ void take_run(Pass& pass) {
    pass.row = pass.y = {};
    do {
      take_batch(pass);
      shuttle_.advance(fetcher());
    } while (shuttle_.more() && pass.run <= first_of_batch() && first_of_batch() < pass.run + run_length<T>);
  }

  __device__ void finish_run(Pass& pass, Tally<T>& tally) const {
    const int j = pass.j;
    const auto col = [&](int r) { return col_of(pass.run + r * warp_size + lane_id()); };
    pass.yu.put(2 * j, pass.y);
    tally.add(Piece<T>::of([&](int r) { return col(r) > j + 1 ? pass.row.at[r] : T{}; }), pass.yu);
    if (member_ != 0 || warp_ != panel_warps - 2) return;
#pragma unroll
    for (int r = 0; r < piece_length<T>; ++r) {
      if (col(r) >= panel_.cols) continue;
      panel_.yu(2 * j, col(r)) = pass.y.at[r];
      panel_.updated_row()[col(r)] = pass.row.at[r];
    }
  }

  /// The sum of all members' `part`, which is for column lane_id() % Cols of the batch.
  template <int Cols>
  __device__ T over_team(T part) const {
    const int members = panel_.layout.members;
    auto* const packets = panel_.exchange->parts[taken_ % 2] + team_ * members;
    if (threadIdx.x < Cols) packets[member_][threadIdx.x].send(part, taken_);
    T sum{};
    for (int member = lane_id() / Cols; member < members; member += warp_size / Cols)
      sum = sum + packets[member][lane_id() % Cols].receive(taken_);
    return sum_over_groups<Cols>(sum);
  }

  template <int Cols = most_pieces>
  __device__ void take_batch(Pass& pass) {
    if constexpr (Cols > 1) {
      if (panel_.layout.batch_cols < Cols) return take_batch<Cols / 2>(pass);
    }
    const Stage<T> stage = shuttle_.await();
    const auto for_each_piece = [&](auto use) {
#pragma unroll
      for (int p = 0; p < most_pieces / Cols; ++p) {
#pragma unroll
        for (int c = 0; c < Cols; ++c) {
          if (p < panel_.layout.pieces) use(p, c, Piece<T>(stage[c * panel_.layout.pieces + p]));
        }
      }
    };

    T dots[Cols] = {};
    for_each_piece([&](int p, int c, const Piece<T>& piece) {
#pragma unroll
      for (int r = 0; r < piece_length<T>; ++r)
        dots[c] = minus_product(dots[c], -pass.x[p].at[r], piece.at[r]);
    });
    const T own_dot = sum_columns(dots);
    const int place = first_of_batch() - pass.run + lane_id() % Cols;
    auto& of_warp = shared_.dots[++taken_ % 2];
    if (lane_id() < Cols) of_warp[warp_][lane_id()] = own_dot + shared_.sums.of_warp[warp_][place];
    __syncthreads();

    // One half of the warp adds up the products, and the other the first elements.
    constexpr int half = warp_size / 2;
    const T sum = lane_id() < half ? RunSums<T>::sum_of_warps(&of_warp[0][lane_id() % Cols], most_pieces)
                                   : shared_.tops[place];
    const T top = from_lane(sum, lane_id() | half);
    T dot = from_lane(sum, lane_id() % half);
    if (panel_.layout.members > 1) dot = over_team<Cols>(dot);

    const int col = col_of(pass.run + place);
    const T y = col > pass.j ? shared_.left.from_left(top, dot) : T{};
    const T updated = top + -y;
#pragma unroll
    for (int r = 0; r < piece_length<T>; ++r) {
      const bool mine = place == r * warp_size + lane_id();
      pass.y.at[r] = choose(mine, y, pass.y.at[r]);
      pass.row.at[r] = choose(mine, updated, pass.row.at[r]);
    }

    const T tail = col > pass.j + 1 ? updated : T{};
    if (const R factor = pass.scale.widen(math::exponent(tail)); factor != 1) {
#pragma unroll
      for (int p = 0; p < most_pieces / Cols; ++p) pass.sums[p] = pass.sums[p] * factor;
    }
    const T own_factor = math::conj(pass.scale.down(tail));
    T factors[Cols];
#pragma unroll
    for (int c = 0; c < Cols; ++c) factors[c] = Cols == 1 ? own_factor : from_lane(own_factor, c);
    for_each_piece([&](int p, int c, const Piece<T>& piece) { pass.sums[p].add(piece, factors[c]); });
  }

  const Panel<T>& panel_;
  Shared<T>& shared_;
  int warp_ = uniform_warp();
  int team_ = static_cast<int>(blockIdx.x) / panel_.layout.members;
  int member_ = static_cast<int>(blockIdx.x) % panel_.layout.members;
  int own_cols_ = (panel_.cols - team_ + panel_.layout.teams - 1) / panel_.layout.teams;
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

    load_others(run, j);
    const T alpha = has_row ? math::conj(load_shared_by_blocks(panel_.updated_row() + j + 1)) : T{};
    const auto yu_col = Weights<T>::of(has_row ? 2 * j + 1 : 0,
                                       [&](int q) { return load_shared_by_blocks(&panel_.yu(q, j + 1)); });
    const Totals<T> totals(panel_.exchange->of_row, panel_.layout.teams, 2 * j + 1, panel_.headroom);

    Tally<T> tally(panel_.headroom);
    while (true) {
      Piece<T> product{};
#pragma unroll
      for (int k = 0; k < warp_slots; ++k) {
        const auto factor = totals.factor(k * panel_warps / warp_size, k * panel_warps % warp_size + warp_);
        product = Piece<T>::of([&](int r) { return product.at[r] + run.slots[k].at[r] * factor; });
      }
      shared_.sums.put(run.vx.subtracted_from(product, totals.dots));
      shared_.tops.put(run.vx.subtracted_from(run.next, yu_col));
      if (warp_ == panel_warps - 1 && run.top == own_top()) {
        const ScaledReflection<T> found = totals.reflection(alpha);
        if (lane_id() == 0) shared_.right = found;
      }
      __syncthreads();
      if (threadIdx.x < run_length<T>) finish_row(run.top, static_cast<int>(threadIdx.x), j);
      if (warp_ == panel_warps - 2) store_u(run, j);
      __syncthreads();

      run.vx.put(2 * j + 1, Piece<T>::of_run([&](int i) { return shared_.x[i]; }));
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
    return Piece<T>::of_run(
        [&](int i) { return j < top + i && top + i < end ? load_shared_by_blocks(vector + top + i) : T{}; });
  }
  [[nodiscard]] __device__ Piece<T> column_run(int top, int col, int j) const {
    return load_run(&panel_.a(0, col), top, j, own_end());
  }

  /// What the block itself wrote last. With it comes v.
  __device__ void load_own(Run& run, int top, int j) const {
    run.top = top;
    run.vx.load(j + 1 - top, own_end() - top, 2 * j, [&](int i, int q) { return &panel_.vx(top + i, q); });
    run.next = warp_ == panel_warps - 1 && j + 1 < panel_.cols ? column_run(top, j + 1, j) : Piece<T>{};
    if (!Bundle<T>::has(2 * j)) return;
    const Piece<T> x = column_run(top, j, j);
    run.vx.put(2 * j, Piece<T>::of([&](int r) {
                 return shared_.left.h.element(x.at[r], top + r * warp_size + lane_id(), j);
               }));
  }

  /// What the first phase left. The other blocks are then done with column j, and v takes its place.
  __device__ void load_others(Run& run, int j) const {
#pragma unroll
    for (int k = 0; k < warp_slots; ++k) {
      const int team = k * panel_warps + warp_;
      run.slots[k] = load_run(panel_.slot(team), run.top, j, team < panel_.layout.teams ? own_end() : 0);
    }
    run.row = load_run(panel_.updated_row(), run.top, j,
                       warp_ == panel_warps - 2 ? min(own_end(), panel_.cols) : 0);
    if (!Bundle<T>::has(2 * j)) return;
    const Piece<T> v = Piece<T>::of(
        [&](int r) { return choose(j % 2 == 0, run.vx.vectors[0].at[r], run.vx.vectors[2].at[r]); });
    v.for_run([&](int i, T value) {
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
      const T u = math::conj(g.element(math::conj(updated), j, col));
      panel_.yu(2 * j + 1, col) = col == j + 1 ? from_real<T>(1) : u;
      panel_.a(j, col) = col == j + 1 ? from_real<T>(g.beta()) : u;
    });
  }

  __device__ void finish_row(int top, int i, int j) const {
    const int row = top + i;
    const T old = shared_.tops[i];
    const T x = shared_.right.from_right(old, shared_.sums[i]);
    shared_.x[i] = x;
    shared_.next[i] = row > j + 1 ? old + -x : T{};
    if (row <= j || row >= own_end()) return;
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
    rows.step(j, barrier);
  }
}

/// The pieces of a batch for each thread, such that two batches fit.
template <class T>
int batch_room(const Hardware& hardware) {
  return std::min(KNOB(3, most_pieces), Stages::room(hardware, sizeof(Shared<Native<T>>)) / 2);
}

int usable_blocks(const Hardware& hardware) { return std::min(hardware.multiprocessors, most_blocks); }

template <class T>
Layout lay_out(const Hardware& hardware, Index rows, Index cols) {
  constexpr Index layer = Index{panel_threads} * piece_length<T>;
  constexpr Index line = 128 / sizeof(T);
  const int room = batch_room<T>(hardware);
  const Index members = ceil_div(rows, room * layer);
  const Index member_rows = core::round_up(ceil_div(rows, members), line);
  const auto pieces = static_cast<int>(ceil_div(member_rows, layer));
  const auto batch_cols = static_cast<int>(std::bit_floor(static_cast<unsigned>(room / pieces)));
  const Index teams = std::min(usable_blocks(hardware) / members, ceil_div(cols, batch_cols));
  const Index own_rows = core::round_up(ceil_div(rows, teams * members), KNOB(4, 16));
  return {static_cast<int>(teams),
          static_cast<int>(members),
          static_cast<int>(member_rows),
          pieces,
          batch_cols,
          static_cast<int>(ceil_div(rows, own_rows)),
          static_cast<int>(own_rows),
          core::round_up(rows, line)};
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
  core::require(
      Index{sizeof(Exchange<N>)} + (layout.teams * layout.pitch + n) * element <= Launch::scratch_bytes,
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
