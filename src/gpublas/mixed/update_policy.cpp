#include "gpublas/mixed/update_policy.hpp"

namespace tandem::gpu {
namespace {

using core::Precision;

/// Enough for the smallest part of any product.
constexpr Index least_bytes = Index{64} << 10;

struct Share {
  Queue Context::* queue;
  Index percent;  ///< of the single-precision matrix
};

constexpr std::array<Share, 4> shares{
    {{&Context::panel, 6}, {&Context::ahead, 4}, {&Context::update, 11}, {&Context::background, 7}}};

/// Only the split is accurate enough for the panels.
bool rounds(Precision precision, const Share& share) {
  return precision == Precision::split_fp16 ||
         (precision != Precision::fp32 && share.queue != &Context::panel);
}

}  // namespace

UpdatePolicy::UpdatePolicy(Context& ctx, Precision precision, Index matrix_bytes)
    : ctx_(ctx), precision_(precision) {
  for (std::size_t k = 0; k < shares.size(); ++k) {
    if (rounds(precision, shares[k]))
      workspaces_[k] = {ctx.device_memory, std::max(least_bytes, matrix_bytes / 100 * shares[k].percent), 1};
  }
}

UpdatePolicy::InForce::InForce(const UpdatePolicy& policy) : ctx_(policy.ctx_), outer_(ctx_.tuning) {
  if (policy.precision_ == Precision::fp32) return;
  ctx_.tuning.cholesky.blocks = outer_.mixed.cholesky_blocks;
  for (std::size_t k = 0; k < shares.size(); ++k) {
    if (rounds(policy.precision_, shares[k]))
      (ctx_.*shares[k].queue).rounding = {policy.precision_, outer_.mixed.least_product,
                                          policy.workspaces_[k].view()};
  }
}

UpdatePolicy::InForce::~InForce() {
  for (const Share& share : shares) (ctx_.*share.queue).rounding.reset();
  ctx_.tuning = outer_;
}

}  // namespace tandem::gpu
