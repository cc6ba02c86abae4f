// From a routine's own struct of arguments to the dispatcher, which is written once for all of them.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "api/call.hpp"
#include "api/calls.hpp"
#include "api/dispatch.hpp"
#include "api/dropin_protocol.hpp"
#include "api/refused_nan.hpp"
#include "api/sorting.hpp"

namespace tandem::api {

/// `scalars` and `arrays` are those of the arguments, and must outlive the result.
template <class Arguments>
Description description_of(const Arguments& arguments, std::span<const Named> scalars,
                           std::span<const Array> arrays) {
  Description description{
      .entry = Arguments::entry,
      .scalars = scalars,
      .arrays = arrays,
      .bad_argument = arguments.check(),
      .empty = arguments.empty(),
      .size = arguments.size(),
      .over_threshold = arguments.over_threshold(),
      .flops = arguments.flops(),
      .single_precision = Arguments::single_precision,
      .measures = arguments.measures(),
  };
  if constexpr (requires { arguments.traffic(); }) description.traffic = arguments.traffic();
  return description;
}

/// Gives `use` a Call that says what the arguments are, and not yet what to do with them.
template <class Arguments, class Use>
Index with_description(const Arguments& arguments, Use use) {
  const auto scalars = arguments.scalars();
  const auto arrays = arguments.arrays();
  Call call{description_of(arguments, scalars, arrays)};
  return use(call);
}

/// A generated routine's actions. They are plain functions of its struct, since a std::function for each
/// action, routine and precision takes the compiler several times as long.
struct Actions {
  const void* arguments;
  void (*quick_return)(const void* arguments);
  core::Info (*on_cpu)(const void* arguments);
  core::Info (*on_device)(gpu::Context& ctx, const void* arguments);
  const Integers<Index>* iter = nullptr;  ///< for the log
  void (*refuse_norm)(const void* arguments) = nullptr;
  void (*refuse_nan)(const void* arguments) = nullptr;
  std::unique_ptr<Sorting> (*sorting)(const void* arguments) = nullptr;
};

/// `lapack` is null for the C interface.
Index run(const Description& description, const Actions& actions, const dropin::ProgramLapack* lapack);

/// `on_cpu` and `on_device` are generated for each struct.
template <class Arguments>
[[gnu::noinline]] Index run(const Arguments& arguments, const dropin::ProgramLapack* lapack = nullptr) {
  using Typed = const Arguments*;
  Actions actions{
      &arguments,
      [](const void* call) { static_cast<Typed>(call)->quick_return(); },
      [](const void* call) { return on_cpu(*static_cast<Typed>(call)); },
      [](gpu::Context& ctx, const void* call) { return on_device(ctx, *static_cast<Typed>(call)); },
  };
  if constexpr (requires { arguments.iter; }) actions.iter = &arguments.iter;
  if constexpr (requires { refuse_norm(arguments); })
    actions.refuse_norm = [](const void* call) { refuse_norm(*static_cast<Typed>(call)); };
  if constexpr (requires { refuse_nan(arguments); })
    actions.refuse_nan = [](const void* call) { refuse_nan(*static_cast<Typed>(call)); };
  if constexpr (requires { sorting_for(arguments); }) {
    if (upper_case(arguments.sort) == 'S')
      actions.sorting = [](const void* call) { return sorting_for(*static_cast<Typed>(call)); };
  }
  return run(description_of(arguments, arguments.scalars(), arguments.arrays()), actions, lapack);
}

template <class Arguments>
Index run_for_dropin(const void* arguments, dropin::ProgramLapack lapack) {
  return run(*static_cast<const Arguments*>(arguments), &lapack);
}

/// In the order of `entries`.
extern const std::array<dropin::Runner, entries.size()> dropin_runners;

}  // namespace tandem::api
