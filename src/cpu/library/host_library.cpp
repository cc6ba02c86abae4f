#include "cpu/library/host_library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <limits>
#include <memory>
#include <mutex>

#include "core/error.hpp"
#include "core/process.hpp"

namespace tandem::cpu {
namespace {

using core::Error;
using core::Failure;
using Version = void(Index*, Index*, Index*);

/// A LAPACK with 32-bit integers leaves half of each slot as it was.
bool has_wide_integers(Version* ilaver) {
  std::array<Index, 3> slots{-1, -1, -1};
  ilaver(slots.data(), &slots[1], &slots[2]);
  return slots[0] >= 0 && slots[0] <= std::numeric_limits<Int>::max();
}

std::unique_ptr<core::SharedLibrary> open_library() {
  // LAPACKE normally binds to the program's own LAPACK. Where that has 64-bit integers under the plain names,
  // it must bind to the one it was built with.
  auto* const programs = reinterpret_cast<Version*>(dlsym(RTLD_DEFAULT, "ilaver_"));
  const int flags = programs != nullptr && has_wide_integers(programs) ? RTLD_DEEPBIND : 0;
  std::unique_ptr<core::SharedLibrary> library(
      new core::SharedLibrary({"liblapacke.so.3", TANDEM_LAPACKE_DIR "/liblapacke.so.3"}, flags));
  if (has_wide_integers(library->function<Version>("LAPACKE_ilaver"))) {
    throw Error(Failure::unavailable, "LAPACKE is bound to a LAPACK with 64-bit integers");
  }
  return library;
}

/// Shared by all caps, so that those which overlap in time restore the program's count and not each other's.
struct Caps {
  int holders = 0;
  int programs_count = 0;
  void (*set_threads)(int) = nullptr;
};
constinit Caps caps;
constinit std::mutex caps_mutex;

// A child has none of the threads that hold caps.
[[maybe_unused]] const bool caps_are_repaired =
    core::hold_across_forks<caps_mutex>() && core::in_each_child([] {
      if (caps.holders > 0) caps.set_threads(caps.programs_count);
      caps.holders = 0;
    });

}  // namespace

const core::SharedLibrary& host_library() {
  // No lock, which a forked child could find held: threads that race each open it, and one wins.
  static std::atomic<const core::SharedLibrary*> shared{nullptr};
  const core::SharedLibrary* known = shared.load();
  if (known != nullptr) return *known;
  auto mine = open_library();
  return shared.compare_exchange_strong(known, mine.get()) ? *mine.release() : *known;
}

Int narrow(Index value) {
  if (value > std::numeric_limits<Int>::max()) {
    throw Error(Failure::unsupported, fmt::format("the size {} is too large for the host LAPACK", value));
  }
  return static_cast<Int>(value);
}

ThreadCap::ThreadCap(int threads) {
  if (threads <= 0) return;
  auto* const get = reinterpret_cast<int (*)()>(host_library().find("openblas_get_num_threads"));
  auto* const set = reinterpret_cast<void (*)(int)>(host_library().find("openblas_set_num_threads"));
  if (get == nullptr || set == nullptr) return;

  const std::scoped_lock lock(caps_mutex);
  if (caps.holders++ == 0) caps.programs_count = get();
  caps.set_threads = set;
  set(std::min(threads, get()));
  active_ = true;
}

ThreadCap::~ThreadCap() {
  if (!active_) return;
  const std::scoped_lock lock(caps_mutex);
  if (--caps.holders == 0) caps.set_threads(caps.programs_count);
}

std::string describe_host_library() {
  const core::SharedLibrary& library = host_library();
  Int major = 0;
  Int minor = 0;
  Int patch = 0;
  library.function<void(Int*, Int*, Int*)>("LAPACKE_ilaver")(&major, &minor, &patch);
  std::string text = fmt::format("LAPACK {}.{}.{}", major, minor, patch);
  if (Dl_info where{}; dladdr(library.find("dgetrf_"), &where) != 0)
    text += fmt::format(" in {}", where.dli_fname);
  if (auto* const config = reinterpret_cast<const char* (*)()>(library.find("openblas_get_config"))) {
    text += fmt::format(" ({})", config());
  }
  return text;
}

}  // namespace tandem::cpu
