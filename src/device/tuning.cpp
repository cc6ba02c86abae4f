#include "device/tuning.hpp"

#include <algorithm>
#include <limits>

#include "core/threads.hpp"

namespace tandem::gpu {
namespace {

/// Measured on an H200 with 16 cores; docs/developer/benchmarking.md has the method.
constexpr Tuning measured{
    .panel = core::Panel::gpu,
    .lu = {.blocks = {{{{11000, 1024}, {6000, 512}, {3000, 256}, {0, 128}}}},
           .split = 4096,
           .cpu_leaf = 16,
           .cpu_threads = 1,
           .intake_ratio = 3},
    .cholesky = {.blocks = {{{{18000, 2048}, {9000, 1024}, {0, 512}, {0, 512}}}},
                 .split = 4096,
                 .cpu_leaf = 128,
                 .cpu_threads = 1,
                 .intake_ratio = 2},
    .qr = {.blocks = {{{{20000, 1024}, {4500, 512}, {0, 256}, {0, 256}}}},
           .split = 4096,
           .cpu_leaf = 16,
           .cpu_threads = 1,
           .intake_ratio = 3},
    .reflectors = {.workspace_bytes = Index{56} << 20, .slices = 8, .slice_rows = 2048, .short_rows = 2048},
    .lu_idle_tail = 4096,
    .cholesky_panels = {.leaf = 512, .tall = 4096, .rest = 3072},
    .solve_slab = 2048,
    .inverse = {.block = 512, .product_leaf = 512, .host_strips = 8},
    .tridiagonal =
        {.block = 64, .cpu_block = 16, .cpu_threads = 1, .resident_order = 2048, .standard_form_block = 512},
    .two_stage = {.from = {.s = 7200, .d = 5200, .c = 12500, .z = 5000}, .band = 64, .delayed_panels = 8},
    .hessenberg = {.block = 64, .cpu_block = 16, .cpu_threads = 1, .resident_order = 1536},
    .bidiagonal = {.block = 32, .cpu_block = 16, .cpu_threads = 1, .resident_order = 1536},
    // The device is quickest on windows of 96 or 192 rows, and a deflation window takes one more than its
    // size.
    .schur = {.host_order = 128,
              .deflation_windows = {{{{6000, 191}, {3000, 127}, {1500, 95}, {0, 63}}}},
              .misses = 4,
              .nibble = 14,
              .shifts = 75,
              .chain_bulges = 8,
              .chase_steps = 71,
              .stalls = 60,
              .threads = 12},
    .eigenvector_block = 128,
    .refinement_slab = 1024,
    .mixed = {.forced = core::Precision::automatic,
              .preferred = core::Precision::split_fp16,
              .least_lu = 14000,
              .least_cholesky = 13000,
              .least_qr = 10000,
              .columns_per_side = 192,
              .least_product = 512,
              .cholesky_blocks = {{{{9000, 1024}, {0, 512}, {0, 512}, {0, 512}}}}},
    .blas = {.strip = 512, .depth = 8192, .slab = 1536, .most_parts = 16, .least_block = 1024},
    .transfers = {.threads = 12, .slot_bytes = Index{2} << 20, .buffer_bytes = Index{1} << 20, .strip = 512},
};

constexpr Index never = std::numeric_limits<Index>::max();

}  // namespace

Index BlockSizes::at(Index trailing) const {
  return std::ranges::find_if(steps, [&](Step step) { return trailing >= step.from; })->size;
}

Tuning Tuning::for_device(const Properties& device) {
  Tuning tuning = measured;
  tuning.transfers.threads = std::clamp(core::cores() - 1, 2, measured.transfers.threads);
  tuning.schur.threads = std::min(core::cores(), measured.schur.threads);
  if (!device.strong_fp64) {
    // In double precision, updates are slow enough to hide wide CPU panels. No such card has been measured.
    tuning.panel = core::Panel::cpu;
    for (FactorizationTuning* each : {&tuning.lu, &tuning.cholesky, &tuning.qr}) {
      each->cpu_leaf = 256;
      each->cpu_threads = 0;
    }
    tuning.two_stage.from = {never, never, never, never};  // The way back from the band is all FP64.
    tuning.mixed.preferred = core::Precision::fp32;
    tuning.mixed.least_lu = tuning.mixed.least_cholesky = tuning.mixed.least_qr = 1024;
    tuning.mixed.columns_per_side = 32;
  }
  return tuning;
}

Tuning Tuning::under(const core::Settings& settings) const {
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
