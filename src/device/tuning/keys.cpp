// The keys of a tuning file, which are the paths of Tuning's members.
#include <algorithm>
#include <cstring>

#include "device/tuning/tuning.hpp"

namespace tandem::gpu {
namespace {

using core::TuningItem;

template <std::integral Integer>
void read(const TuningItem& item, Integer& number) {
  const std::vector<Index> numbers = item.numbers();
  const bool may_be_zero = item.key.ends_with("cpu_threads") || item.key.starts_with("two_stage.from");
  if (numbers.size() != 1 || (numbers[0] == 0 && !may_be_zero)) item.refuse("must be one positive number");
  number = static_cast<Integer>(numbers[0]);
}

void read(const TuningItem& item, BlockSizes& sizes) {
  const std::vector<Index> pairs = item.numbers();
  const std::size_t count = pairs.size() / 2;
  if (count == 0 || count > sizes.steps.size() || pairs.size() % 2 != 0 || pairs[2 * count - 2] != 0)
    item.refuse("must be up to four pairs of an order and a size, of which the last is for order 0");
  for (std::size_t k = 0; k < sizes.steps.size(); ++k) {
    const std::size_t pair = std::min(k, count - 1);
    sizes.steps[k] = {pairs[2 * pair], pairs[2 * pair + 1]};
    if (sizes.steps[k].size == 0) item.refuse("has a size of 0");
  }
}

template <class Choice>
void choose(const TuningItem& item, Choice& choice, std::initializer_list<Choice> allowed) {
  const auto* const found = std::ranges::find_if(
      allowed, [&](Choice each) { return item.values == std::vector<std::string>{name_of(each)}; });
  if (found == allowed.end()) item.refuse("cannot have that value");
  choice = *found;
}

void read(const TuningItem& item, core::Panel& panel) {
  choose(item, panel, {core::Panel::cpu, core::Panel::gpu});
}

void read(const TuningItem& item, core::Precision& precision) {
  using enum core::Precision;
  choose(item, precision, {fp32, tf32, fp16, split_fp16});
}

struct Key {
  std::string_view path;
  void (*read)(const TuningItem& item, Tuning& into);
};

// clang-format off
#define KEY(path) Key{#path, [](const TuningItem& item, Tuning& into) { read(item, into.path); }}
#define FACTORIZATION(of) KEY(of.blocks), KEY(of.split), KEY(of.cpu_leaf), KEY(of.cpu_threads), KEY(of.intake_ratio)
#define REDUCTION(of) KEY(of.block), KEY(of.cpu_block), KEY(of.cpu_threads), KEY(of.resident_order)

constexpr std::array keys{
    KEY(panel), KEY(lu_idle_tail), KEY(solve_slab), KEY(eigenvector_block), KEY(refinement_slab),
    FACTORIZATION(lu), FACTORIZATION(cholesky), FACTORIZATION(qr),
    KEY(cholesky_panels.leaf), KEY(cholesky_panels.tall), KEY(cholesky_panels.rest),
    KEY(reflectors.workspace_bytes), KEY(reflectors.slices), KEY(reflectors.slice_rows), KEY(reflectors.short_rows),
    KEY(inverse.block), KEY(inverse.product_leaf), KEY(inverse.host_strips),
    REDUCTION(tridiagonal), KEY(tridiagonal.standard_form_block), REDUCTION(hessenberg), REDUCTION(bidiagonal),
    KEY(two_stage.from.s), KEY(two_stage.from.d), KEY(two_stage.from.c), KEY(two_stage.from.z),
    KEY(two_stage.band), KEY(two_stage.delayed_panels),
    KEY(schur.host_order), KEY(schur.deflation_windows), KEY(schur.misses), KEY(schur.nibble), KEY(schur.shifts),
    KEY(schur.chain_bulges), KEY(schur.chase_steps), KEY(schur.stalls), KEY(schur.threads),
    KEY(mixed.preferred), KEY(mixed.least_lu), KEY(mixed.least_cholesky), KEY(mixed.least_qr),
    KEY(mixed.columns_per_side), KEY(mixed.least_product), KEY(mixed.cholesky_blocks),
    KEY(blas.strip), KEY(blas.depth), KEY(blas.slab), KEY(blas.most_parts), KEY(blas.least_block),
    KEY(transfers.threads), KEY(transfers.slot_bytes), KEY(transfers.buffer_bytes), KEY(transfers.strip),
    KEY(sharing.most_calls), KEY(sharing.most_elements), KEY(sharing.threads),
};
// clang-format on

}  // namespace

void Tuning::take(const core::TuningFile& file) {
  for (const TuningItem& item : file) {
    if (item.key.starts_with(core::thresholds_prefix)) continue;
    const auto* const key = std::ranges::find(keys, item.key, &Key::path);
    if (key == keys.end()) item.refuse("is not a key");
    key->read(item, *this);
  }
}

}  // namespace tandem::gpu
