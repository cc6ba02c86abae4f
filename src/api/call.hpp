// A call of any routine in any precision, as the dispatcher sees it.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "api/arguments.hpp"
#include "core/error.hpp"

namespace tandem::gpu {
class Context;
}

namespace tandem::api {

struct Call {
  int entry;  ///< an index into `entries`
  std::span<const Named> scalars;
  std::span<const Array> arrays;
  BadArgument bad_argument;

  // The rest has a meaning only if no argument is bad.
  bool empty;
  Index size;
  bool over_threshold;
  double flops;
  std::function<void()> quick_return;  ///< all that an empty call does
  std::function<core::Info()> on_cpu;
  std::function<core::Info(gpu::Context&)> on_device;

  /// Such as "dgetrs trans=N n=300 nrhs=1".
  [[nodiscard]] std::string title() const;
};

}  // namespace tandem::api
