#include "hybrid/merge/tree.hpp"

#include "core/blocks.hpp"
#include "device/copy.hpp"
#include "gpublas/elementwise/elementwise.hpp"

namespace tandem::hybrid {
namespace {

using gpu::MergeLevel;
using gpu::MergeTables;

/// Narrow merges build groups of one size, which then double. That size is about n over a power of two, so
/// the tree is nearly balanced, and all products of a wide level but the last have one shape.
std::vector<MergeLevel> plan_levels(Index n, gpu::MergeLimits limits) {
  Index group = n;
  while (group > limits.narrow) group = core::ceil_div(group, 2);
  if (group < n) group = core::round_up(group, limits.alignment);

  std::vector<MergeLevel> levels{{n, group, 1}};
  for (Index half = 2; half < group; half *= 2) levels.push_back({n, group, half});
  for (Index half = group; half < n; half *= 2) levels.push_back({n, 2 * half, half});
  return levels;
}

/// At most `room` columns at a time: whole tiles of GEMM, where there is room for them.
core::Blocks chunks(Index cols, Index room, gpu::MergeLimits limits) {
  return {cols, room < limits.chunk || room >= cols ? room : room - room % limits.chunk};
}

}  // namespace

template <Scalar T>
MergeTree<T>::MergeTree(gpu::Context& ctx, Index n, Index most_vectors)
    : ctx_(ctx),
      n_(n),
      wants_vectors_(most_vectors > 0),
      limits_(gpu::merge_limits(ctx.panel)),
      levels_(plan_levels(n, limits_)),
      host_matrix_(ctx.pinned_memory, n, 2),
      host_tables_(ctx.pinned_memory, MergeTables::size(n), 1),
      tables_(ctx.device_memory, MergeTables::size(n), wants_vectors_ ? top() + 1 : 1) {
  if (!wants_vectors_) return;
  host_columns_ = {ctx.pinned_memory, n + most_vectors, 1};
  columns_ = {ctx.device_memory, n + most_vectors, 1};
  const Index chunk = std::min(std::max(limits_.chunk, n / 8), 2 * n);
  workspace_ = {ctx.device_memory, n, width(top() - 1) + width(top() - 2) + chunk};
}

template <Scalar T>
std::span<const double> MergeTree<T>::find_values(DeviceView<const R> d, DeviceView<const R> e,
                                                  Spectrum& spectrum) {
  gpu::Queue& queue = ctx_.panel;
  const HostView<R> matrix = host_matrix_.view();
  gpu::copy(queue, d, matrix.col_block({0, 1}));
  if (n_ > 1) gpu::copy(queue, e.row_block({0, n_ - 1}), matrix({0, n_ - 1}, {1, 2}));
  queue.synchronize();
  bool finite = false;
  ctx_.host.run({"tear", {}, {gpu::reads(matrix)}},
                [&] { finite = spectrum.tear(&matrix(0, 0), &matrix(0, 1)); });
  if (!finite) return {};

  const HostView<std::byte> bytes = host_tables_.view();
  const MergeTables on_host(bytes.data(), n_);
  const Range input = MergeTables::input(n_, wants_vectors_);
  const Range output = MergeTables::output(n_);
  for (Index k = 0; k <= top(); ++k) {
    const MergeLevel level = levels_[k];
    ctx_.host.run({"deflate", {}, {gpu::writes(bytes)}}, [&] { spectrum.deflate(level, on_host); });
    gpu::copy(queue, bytes.row_block(input), tables(k).row_block(input));
    gpu::solve_secular(queue, level, tables(k));
    gpu::copy(queue, tables(k).row_block(output), bytes.row_block(output));
    queue.synchronize();
    ctx_.host.run({"sort", {}, {gpu::reads(bytes)}}, [&] { spectrum.absorb(level, on_host); });
  }
  return spectrum.finish();
}

template <Scalar T>
void MergeTree<T>::choose(Range which, const Spectrum& spectrum) {
  const Range listed{0, n_ + which.size()};
  core::require(which.begin >= 0 && which.end <= n_ && listed.end <= columns_.view().rows(),
                "choose: there is no room for these vectors");
  chosen_ = which.size();
  const HostView<Index> list = host_columns_.view().row_block(listed);
  ctx_.host.run({"sort", {}, {gpu::writes(list)}}, [&] {
    for (Index j = 0; j < n_; ++j) list(j, 0) = j;
    for (Index j = 0; j < chosen_; ++j) list(n_ + j, 0) = spectrum.column_of(which.begin + j);
  });
  gpu::copy(ctx_.panel, list, columns_.view().row_block(listed));
}

template <Scalar T>
void MergeTree<T>::form_vectors(Side side, R sign, gpu::Oriented<T> z) {
  core::require(chosen_ > 0 && gpu::has_shape(z, n_, chosen_), "form_vectors: the shapes do not agree");
  const auto all = columns_.view().row_block({0, n_});
  const auto chosen = columns_.view().row_block({n_, n_ + chosen_});
  if (side == Side::left) {
    for (Index level = 0; level <= top(); ++level)
      gpu::find_left_norms(ctx_.panel, levels_[level], tables(level));
  }

  const DeviceView<R> space = workspace_.view();
  const auto u = space.col_block({width(top() - 1) + width(top() - 2), space.cols()});
  gpu::fill(ctx_.panel, sign, sign, vectors(-1));
  for (Index level = 0; level < top(); ++level) {
    for (const Range cols : chunks(width(level), u.cols(), limits_))
      merge(side, level, all.row_block(cols), u.col_block({0, cols.size()}), vectors(level).col_block(cols));
  }

  // All but the last halves is free by now. Vectors that are complex or stored as rows pass through it.
  const auto spare = space.col_block({width(top() - 1), space.cols()});
  if constexpr (!is_complex<T>) {
    if (z.plain()) {
      for (const Range cols : chunks(chosen_, spare.cols(), limits_))
        merge(side, top(), chosen.row_block(cols), spare.col_block({0, cols.size()}),
              z.stored.col_block(cols));
      return;
    }
  }
  for (const Range cols : chunks(chosen_, spare.cols() / 2, limits_)) {
    const auto real = spare.col_block({cols.size(), 2 * cols.size()});
    merge(side, top(), chosen.row_block(cols), spare.col_block({0, cols.size()}), real);
    gpu::copy_real(ctx_.panel, real, z.col_block(cols));
  }
}

template <Scalar T>
void MergeTree<T>::merge(Side side, Index level, DeviceView<const Index> cols, DeviceView<R> u,
                         DeviceView<R> z) {
  gpu::expand_merges(ctx_.panel, side, levels_[level], tables(level), cols, u);
  gpu::multiply_halves(ctx_.panel, levels_[level], vectors(level - 1), u, z);
}

template <Scalar T>
Index MergeTree<T>::width(Index level) const {
  return level < -1 ? 0 : levels_[level + 1].half;
}

template <Scalar T>
auto MergeTree<T>::vectors(Index level) const -> DeviceView<R> {
  const Index first = (top() - level) % 2 == 1 ? 0 : width(top() - 1);
  return workspace_.view().col_block({first, first + width(level)});
}

template <Scalar T>
DeviceView<std::byte> MergeTree<T>::tables(Index level) const {
  const Index kept = wants_vectors_ ? level : 0;
  return tables_.view().col_block({kept, kept + 1});
}

#define TANDEM_INSTANTIATE(T) template class MergeTree<T>;
TANDEM_FOR_EACH_SCALAR(TANDEM_INSTANTIATE)

}  // namespace tandem::hybrid
