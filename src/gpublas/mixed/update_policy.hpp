// The update policy of a single-precision factorization: the arithmetic of its large products.
#pragma once

#include <array>

#include "device/context.hpp"

namespace tandem::gpu {

/// The drivers do not know it. They ask for gemm, herk and trsm as ever, and the queues round the operands.
class UpdatePolicy {
 public:
  /// Reserves what `precision`, which is fp32 or lower, needs for a single-precision matrix of that many
  /// bytes.
  UpdatePolicy(Context& ctx, core::Precision precision, Index matrix_bytes);

  /// While it lives, the policy holds for all that is queued, and herk may write to the other triangle.
  class [[nodiscard]] InForce {
   public:
    explicit InForce(const UpdatePolicy& policy);
    InForce(const InForce&) = delete;
    InForce& operator=(const InForce&) = delete;
    ~InForce();

   private:
    Context& ctx_;
    Tuning outer_;
  };

 private:
  Context& ctx_;
  core::Precision precision_;
  std::array<DeviceBuffer<std::byte>, 4> workspaces_;
};

}  // namespace tandem::gpu
