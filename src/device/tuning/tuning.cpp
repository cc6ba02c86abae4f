#include "device/tuning/tuning.hpp"

#include <algorithm>
#include <limits>

#include "core/threads.hpp"
#include "device/tables.hpp"

namespace tandem::gpu {
namespace {

constexpr Index never = std::numeric_limits<Index>::max();

}  // namespace

Index BlockSizes::at(Index trailing) const {
  return std::ranges::find_if(steps, [&](Step step) { return trailing >= step.from; })->size;
}

Tuning Tuning::for_device(const Properties& device) {
  Tuning tuning{};
  tuning.take(core::parse_tuning(hopper_table));
  if (!device.strong_fp64) tuning.take(core::parse_tuning(weak_fp64_table));
  tuning.transfers.threads = std::clamp(core::cores() - 1, 2, tuning.transfers.threads);
  tuning.schur.threads = std::min(core::cores(), tuning.schur.threads);
  return tuning;
}

Tuning Tuning::under(const core::Settings& settings) const {
  if (settings.tuning != nullptr) {
    Tuning overridden = *this;
    overridden.take(*settings.tuning);
    return overridden.adjusted_to(settings);
  }
  return adjusted_to(settings);
}

Tuning Tuning::adjusted_to(const core::Settings& settings) const {
  Tuning tuning = *this;
  if (settings.panel != core::Panel::automatic) tuning.panel = settings.panel;
  if (settings.stages != core::Stages::automatic) {
    const Index from = settings.stages == core::Stages::two ? 0 : never;
    tuning.two_stage.from = {from, from, from, from};
  }
  tuning.mixed.forced = settings.mixed_precision;
  // Smaller blocks lose to the CPU, which matters only where Tandem has the choice.
  if (settings.backend != core::Backend::automatic || settings.min_size) tuning.blas.least_block = 1;
  // Small matrices then cross slots too, and a fresh ring takes no time to fill with NaN.
  if (settings.backend == core::Backend::sim) {
    tuning.transfers.slot_bytes = Index{128} << 10;
    tuning.transfers.buffer_bytes = Index{16} << 10;
  }
  if (const auto block = settings.block) {
    // The other sizes follow a small block down, so that small matrices take every path.
    const Index scale = std::min<Index>(*block, 1024);
    for (FactorizationTuning* each : {&tuning.lu, &tuning.cholesky, &tuning.qr}) {
      each->blocks.steps.fill({0, *block});
      each->split = std::min(each->split, 8 * scale);
      each->cpu_leaf = std::min(each->cpu_leaf, *block);
    }
    tuning.qr.blocks.steps.fill({0, scale});  // Its workspace is ten squares of the block.
    tuning.reflectors.workspace_bytes = std::min(reflectors.workspace_bytes, 512 * scale * scale * scale);
    tuning.reflectors.slice_rows = std::min(reflectors.slice_rows, 16 * scale);
    tuning.reflectors.short_rows = std::min(reflectors.short_rows, 2 * scale - 1);
    tuning.lu_idle_tail = std::min(lu_idle_tail, 8 * scale);
    tuning.cholesky_panels = {.leaf = std::min(cholesky_panels.leaf, 5 + scale / 2),
                              .tall = std::min(cholesky_panels.tall, 4 * scale),
                              .rest = std::min(cholesky_panels.rest, 2 * scale - 1)};
    tuning.solve_slab = std::min(solve_slab, 4 * scale);
    tuning.inverse.block = *block;
    tuning.inverse.product_leaf = std::min(inverse.product_leaf, *block);
    tuning.tridiagonal.block = tuning.tridiagonal.cpu_block = tuning.tridiagonal.standard_form_block = *block;
    tuning.tridiagonal.resident_order = std::min(tridiagonal.resident_order, 2 * scale);
    tuning.two_stage.band = std::min(two_stage.band, *block);
    tuning.two_stage.delayed_panels = std::min(two_stage.delayed_panels, 2 + scale / 8);
    for (ReductionTuning* each : {&tuning.hessenberg, &tuning.bidiagonal}) {
      each->block = each->cpu_block = *block;
      each->resident_order = std::min(each->resident_order, 2 * scale);
    }
    tuning.schur.host_order = std::min(schur.host_order, 2 * scale + 4);
    for (BlockSizes::Step& step : tuning.schur.deflation_windows.steps)
      step.size = std::min(step.size, 2 * scale + 4);
    tuning.schur.chain_bulges = std::min(schur.chain_bulges, 1 + scale / 2);
    tuning.schur.chase_steps = std::min(schur.chase_steps, 2 * scale + 3);
    tuning.eigenvector_block = std::min(eigenvector_block, *block);
    tuning.refinement_slab = std::min(refinement_slab, 2 * scale);
    tuning.mixed.least_product = std::min(mixed.least_product, *block);
    tuning.mixed.cholesky_blocks = tuning.cholesky.blocks;
    tuning.blas.strip = *block;
    tuning.blas.depth = std::min(blas.depth, scale * scale);
    tuning.blas.slab = 3 * *block;
    tuning.transfers.strip = std::min(transfers.strip, 2 * scale);
  }
  return tuning;
}

}  // namespace tandem::gpu
