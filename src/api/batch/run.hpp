// From a batched routine's struct of arguments to the dispatcher.
#pragma once

#include <limits>

#include "api/array_checks.hpp"
#include "api/batch/batch.hpp"
#include "api/batch/small_members.hpp"
#include "api/boundary.hpp"
#include "api/run.hpp"
#include "device/copy.hpp"
#include "hybrid/blas/batched.hpp"

namespace tandem::api {

enum class Addressing : std::uint8_t { strides, pointers };

/// Both forms of a routine share its struct. There, an array of pointers stands in for the first member, with
/// a stride that passes every check.
inline constexpr Index no_stride = std::numeric_limits<Index>::max();

template <class T>
T* as_member(T* const* pointers) {
  return reinterpret_cast<T*>(const_cast<T**>(pointers));
}

/// Minus the position of a member's pivots if one is out of range, and else 0. `lease` is null on the CPU.
Index pivots_refusal(std::span<const Array> arrays, const gpu::Lease* lease);

Index run_batch(const Description& description, Batch& batch, Addressing addressing);

template <class Arguments>
void queue_chunk(gpu::BatchContext& ctx, const Arguments& call, const BatchArrays& x, Index count) {
  queue_algorithm(ctx, call, x, count);
}

/// With an empty A, all that is left is to clear B, as a product of no terms does.
template <Scalar T>
void queue_chunk(gpu::BatchContext& ctx, const GelsBatched<T>& call, const BatchArrays& x, Index count) {
  const auto& [a, b, infos, unused, unused_too] = x;
  if (!a.empty()) return queue_algorithm(ctx, call, x, count);
  hybrid::batched::gemm<T>(ctx, Op::none, Op::none, 0, {{nullptr, b.rows, 0}, 0, count},
                           {{nullptr, 0, b.cols}, 0, count}, 0, b.template view<T>(count));
  gpu::clear(ctx.queue, infos.template column<Index>(count));
}

/// `arrays_of`, `member_of`, `queue_algorithm` and `algorithm_fits` are generated for each struct.
template <class Arguments>
[[gnu::noinline]] Index run_batch(const Arguments& arguments, Addressing addressing) {
  using Typed = const Arguments*;
  const auto first = member_of(arguments, Addresses{});
  const auto scalars = arguments.scalars();
  const auto arrays = arguments.arrays();
  Batch batch{
      .arrays = arrays_of(arguments),
      .infos = requires { arguments.infos; } ? std::optional(arrays.size() - 1) : std::nullopt,
      .count = arguments.batch,
      .has_empty_members = first.empty(),
      .member_flops = first.flops(),
      .needs_host_blas =
          !has_small_form<std::remove_const_t<decltype(first)>> ||
          !std::ranges::all_of(first.arrays(), [](const Array& a) { return is_small(a.rows, a.cols); }),
      .call = &arguments,
      .member_on_cpu =
          [](const void* call, const Addresses& at) {
            const auto member = member_of(*static_cast<Typed>(call), at);
            if (const Index refusal = pivots_refusal(member.arrays(), nullptr)) return refusal;
            if constexpr (has_small_form<std::remove_const_t<decltype(member)>>) {
              if (const SmallResult info = if_small(member)) return info->value;
            }
            return on_cpu(member).value;
          },
      .member_on_device =
          [](const gpu::Lease& lease, const void* call, const Addresses& at) {
            const auto member = member_of(*static_cast<Typed>(call), at);
            const Index refusal = pivots_refusal(member.arrays(), &lease);
            return refusal != 0 ? refusal : on_device(lease.context(), member).value;
          },
      .queue_algorithm = [](gpu::BatchContext& ctx, const void* call, const BatchArrays& x,
                            Index count) { queue_chunk(ctx, *static_cast<Typed>(call), x, count); },
      .algorithm_fits =
          [](const gpu::Queue& queue, const void* call) {
            if constexpr (requires { algorithm_fits(queue, *static_cast<Typed>(call)); }) {
              return algorithm_fits(queue, *static_cast<Typed>(call));
            } else {
              return true;
            }
          },
  };
  return run_batch(description_of(arguments, scalars, arrays), batch, addressing);
}

}  // namespace tandem::api
