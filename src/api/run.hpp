// From a routine's own struct of arguments to the dispatcher, which is written once for all of them.
#pragma once

#include <array>

#include "api/call.hpp"
#include "api/calls.hpp"
#include "api/dispatch.hpp"
#include "api/dropin/protocol.hpp"

namespace tandem::api {

/// `on_cpu` and `on_device` are generated for each struct.
template <class Arguments, class Dispatch>
Index with_call(const Arguments& arguments, Dispatch dispatch) {
  const auto scalars = arguments.scalars();
  const auto arrays = arguments.arrays();
  return dispatch(Call{
      .entry = Arguments::entry,
      .scalars = scalars,
      .arrays = arrays,
      .bad_argument = arguments.check(),
      .empty = arguments.empty(),
      .size = arguments.size(),
      .over_threshold = arguments.over_threshold(),
      .flops = arguments.flops(),
      .quick_return = [&] { arguments.quick_return(); },
      .on_cpu = [&] { return on_cpu(arguments); },
      .on_device = [&](gpu::Context& ctx) { return on_device(ctx, arguments); },
  });
}

template <class Arguments>
Index run(const Arguments& arguments) {
  return with_call(arguments, dispatch);
}

template <class Arguments>
Index run_for_dropin(const void* arguments, dropin::ProgramLapack lapack) {
  return with_call(*static_cast<const Arguments*>(arguments),
                   [&](const Call& call) { return dispatch_for_dropin(call, lapack); });
}

/// In the order of `entries`.
extern const std::array<dropin::Runner, entries.size()> dropin_runners;

}  // namespace tandem::api
