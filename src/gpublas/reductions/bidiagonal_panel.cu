// A panel of the reduction to bidiagonal form, in one cooperative launch with two barriers for each step.
//
// Column j of A holds its updated values when its step begins. Blocks own columns in the first phase, and
// rows in the second. All that a block reads of another's was written before the last barrier, and is next
// written after the coming one.
#include "gpublas/reductions/bidiagonal_columns.cuh"
#include "gpublas/reductions/bidiagonal_rows.cuh"
#include "gpublas/reductions/reductions.hpp"

namespace tandem::gpu {

using namespace cuda;

namespace {

using namespace bidiagonal;

template <class T, bool Clusters>
__global__ void __launch_bounds__(panel_threads, 1)
    bidiagonal_panel_kernel(const __grid_constant__ Panel<T> panel) {
  Shared<T>& shared = dynamic_shared<Shared<T>>();
  GridBarrier barrier(&panel.exchange->arrivals);
  ColumnOwner<T, Clusters && compiling_for_clusters> columns(panel, shared);
  const RowOwner<T> rows(panel, shared);

  rows.begin();
  for (int j = 0; j < panel.width; ++j) {
    barrier.arrive([] {});
    columns.step(j, barrier);
    barrier.arrive([] {});
    rows.step(j, barrier);
  }
}

/// The most fragments of a batch, for each thread.
template <class T>
int batch_room(const Hardware& hardware) {
  return std::min(most_fragments, PipelineShape::room(hardware, sizeof(Shared<Native<T>>)));
}

template <class T>
Layout lay_out(const Hardware& hardware, Index rows, Index cols, Index members, Index clusters) {
  constexpr Index line = 128 / sizeof(T);
  const Index member_rows = core::round_up(ceil_div(rows, members), line);
  const auto fragments = static_cast<int>(ceil_div(member_rows, Index{panel_threads} * fragment_length<T>));
  const auto batch_cols =
      static_cast<int>(std::bit_floor<unsigned>(std::min(batch_room<T>(hardware) / fragments, most_cols)));
  const Index room = usable_blocks(hardware) / members;
  const Index group_cols =
      core::round_up(ceil_div(cols, clusters > 0 ? std::min(clusters, room) : room), batch_cols);
  const Index groups = ceil_div(cols, group_cols);
  const Index own_rows = core::round_up(ceil_div(rows, groups * members), run_length<T>);
  return {static_cast<int>(groups),
          static_cast<int>(members),
          static_cast<int>(member_rows),
          static_cast<int>(group_cols),
          fragments,
          batch_cols,
          static_cast<int>(ceil_div(rows, own_rows)),
          static_cast<int>(own_rows),
          clusters > 0};
}

/// How many groups of that many members can run at once as clusters.
template <class T>
Index resident_clusters(const Hardware& hardware, Index members) {
  if (members == 1 || members > std::min(hardware.cluster_blocks, most_cluster_members)) return 0;
  const auto kernel = bidiagonal_panel_kernel<Native<T>, true>;
  const auto blocks = static_cast<unsigned>(members);
  const LaunchConfig config({blocks, panel_threads, hardware.shared_bytes, false, blocks}, nullptr);
  grant_shared_memory(hardware, kernel, hardware.shared_bytes);
  int clusters = 0;
  check(cudaOccupancyMaxActiveClusters(&clusters, kernel, &config), "count clusters");
  return clusters;
}

/// An exchange through L2 is slow, and costs the same for a batch of any size. So groups that are no clusters
/// have as many members as fill their batches best.
template <class T>
Layout lay_out(const Hardware& hardware, Index rows, Index cols) {
  const Index fewest = ceil_div(rows, Index{batch_room<T>(hardware)} * panel_threads * fragment_length<T>);
  if (const Index clusters = resident_clusters<T>(hardware, fewest))
    return lay_out<T>(hardware, rows, cols, fewest, clusters);
  const Index most = fewest == 1 ? 1 : std::min<Index>(4 * fewest, usable_blocks(hardware));
  Layout best = lay_out<T>(hardware, rows, cols, fewest, 0);
  for (Index members = fewest + 1; members <= most; ++members) {
    const Layout other = lay_out<T>(hardware, rows, cols, members, 0);
    if (other.group_cols / other.batch_cols < best.group_cols / best.batch_cols) best = other;
  }
  return best;
}

}  // namespace

template <Scalar T, Space S>
Index BidiagonalPanel<T, S>::most_cols(const Hardware& hardware, Index rows) {
  const Index most_rows =
      Index{usable_blocks(hardware)} * batch_room<T>(hardware) * panel_threads * fragment_length<T>;
  return hardware.cooperative && rows <= most_rows ? panel_vectors / 2 : 0;
}

template <Scalar T, Space S>
void BidiagonalPanel<T, S>::launch(const Launch& on) const {
  using N = Native<T>;
  constexpr auto element = static_cast<Index>(sizeof(T));
  const Index m = a.rows();
  const Index n = a.cols();
  const Layout layout = lay_out<T>(on.hardware, m, n);
  const int fragments = layout.fragments * layout.batch_cols;
  // Half of the cache is left to the slots.
  const PipelineShape stages{
      std::min(PipelineShape::most, PipelineShape::room(on.hardware, sizeof(Shared<N>)) / fragments),
      fragments, CacheShare::of(on.hardware, m * n * element) / 2};
  const Index exchanged = core::round_up(n, run_length<T>) + layout.groups * core::round_up(m, run_length<T>);
  core::require(Index{sizeof(Exchange<N>)} + exchanged * element <= Launch::scratch_bytes,
                "the matrix is too large for the scratch memory");

  auto* const exchange = reinterpret_cast<Exchange<N>*>(on.scratch);
  check(cudaMemsetAsync(exchange, 0,
                        layout.members > 1 ? offsetof(Exchange<N>, of_column) : sizeof exchange->arrivals,
                        on.stream),
        "clear memory");
  cuda::launch(on, layout.clusters ? bidiagonal_panel_kernel<N, true> : bidiagonal_panel_kernel<N, false>,
               {.blocks = static_cast<unsigned>(layout.groups * layout.members),
                .threads = panel_threads,
                .shared_bytes = sizeof(Shared<N>) + stages.bytes(),
                .cooperative = true,
                .cluster_blocks = layout.clusters ? static_cast<unsigned>(layout.members) : 0},
               {native(a), native(vx), native(yu), d.data(), e.data(), native(tauq).data, native(taup).data,
                static_cast<int>(m), static_cast<int>(n), static_cast<int>(d.rows()), math::headroom(m),
                layout, stages, exchange});
}

TANDEM_INSTANTIATE_LAUNCH(BidiagonalPanel)
#define TANDEM_INSTANTIATE(T) template Index BidiagonalPanel<T>::most_cols(const Hardware&, Index);
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::gpu
