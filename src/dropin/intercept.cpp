#include "dropin/intercept.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "api/calls.hpp"
#include "api/dropin_protocol.hpp"
#include "api/statistics.hpp"
#include "core/log.hpp"

namespace tandem::api::dropin {

constinit std::atomic<bool> forward_small_calls = false;

namespace {

/// The routine of the CBLAS or LAPACKE call that this thread is passing on. The program's function may call
/// the Fortran one in turn, and that is the same call.
constexpr int no_entry = -1;
constinit thread_local int wrapped_entry = no_entry;

/// A call, and the ways to have the program's library take it.
struct Offer : Assessment {
  /// Returns `info`.
  Index pass_on() const {
    forwarded = true;
    if (received.is_c()) wrapped_entry = entry;
    received.pass_on();
    wrapped_entry = no_entry;
    // LAPACKE's codes for a lack of memory are Tandem's for fatal errors.
    return std::max(*received.info, -static_cast<Index>(Arguments::most));
  }

  /// The same with -1 for each workspace's length.
  Index query() const {
    std::int64_t length = Workspace::query;  // all its bits are set, so it serves either width
    std::array<void*, Arguments::most> addresses{};
    std::ranges::copy(received.given, addresses.begin());
    for (const Workspace& workspace : workspaces) {
      if (const int position = workspace.position_of_length())
        addresses[received.is_lapacke() ? position : position - 1] = &length;
    }
    received.pass_on(addresses.data());
    return *received.info;
  }

  const Received& received;
  const LapackeArrays& arrays;
  bool has_library = received.target.function != nullptr;
  bool may_pass_on = has_library;
  mutable bool forwarded = false;
  mutable bool prepared = false;
};

/// The little that the drop-in must know before, or without, libtandem.so, which validates the settings.
struct Environment {
  bool log = false;
  bool device_required = false;
  bool cpu_required = false;
  bool blas_is_off = false;
  bool sees_small_calls = false;  ///< whether libtandem.so must, to log or to move them
};

const char* value_of(const char* variable) {
  const char* const value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : "";
}

bool has_value(const char* variable, const char* value) { return strcasecmp(value_of(variable), value) == 0; }

const Environment& environment() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit Environment known;
  pthread_once(&once, [] {
    known.log = !has_value("TANDEM_LOG", "") && !has_value("TANDEM_LOG", "0");
    known.device_required = has_value("TANDEM_BACKEND", "cuda") || has_value("TANDEM_BACKEND", "sim");
    known.cpu_required = has_value("TANDEM_BACKEND", "cpu");
    known.blas_is_off = has_value("TANDEM_BLAS", "off");
    known.sees_small_calls =
        known.log || !has_value("TANDEM_MIN_SIZE", "") || !has_value("TANDEM_TUNING", "");
    forward_small_calls = !known.sees_small_calls && !statistics_are_kept();
  });
  return known;
}

struct Library {
  const Runner* runners = nullptr;
  std::array<char, 512> obstacle{};  ///< why there are none
};

/// Prefers the file beside the drop-in, which is of the same release.
void* open_libtandem() {
  Dl_info unused{};
  void* self = nullptr;
  std::array<char, PATH_MAX> directory{};
  if (dladdr1(reinterpret_cast<void*>(&open_libtandem), &unused, &self, RTLD_DL_LINKMAP) != 0 &&
      dlinfo(self, RTLD_DI_ORIGIN, directory.data()) == 0) {
    std::array<char, PATH_MAX + sizeof TANDEM_SONAME> file{};
    std::snprintf(file.data(), file.size(), "%s/%s", directory.data(), TANDEM_SONAME);
    if (void* const handle = dlopen(file.data(), RTLD_NOW | RTLD_LOCAL)) return handle;
  }
  return dlopen(TANDEM_SONAME, RTLD_NOW | RTLD_LOCAL);
}

const Library& libtandem() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit Library library;
  pthread_once(&once, [] {
    void* const handle = open_libtandem();
    void* const entry = handle != nullptr ? dlsym(handle, "tandem_private_runners") : nullptr;
    if (entry != nullptr)
      library.runners = reinterpret_cast<decltype(&tandem_private_runners)>(entry)(TANDEM_VERSION);
    if (library.runners != nullptr) return;
    const char* const why = entry == nullptr
                                ? dlerror()  // NOLINT(concurrency-mt-unsafe): per thread in glibc
                                : TANDEM_SONAME " is not of the drop-in's release, " TANDEM_VERSION;
    std::snprintf(library.obstacle.data(), library.obstacle.size(), "%s", why);
  });
  return library;
}

/// Logs before the call, which need not return, and so without its result.
Index forward(const Offer& offer, const char* reason) {
  if (environment().log) core::print_line(entries[offer.entry].name, " on=cpu reason=\"", reason, "\"");
  CountedCall counted;
  counted.let_program_in();
  const Index info = offer.pass_on();
  counted.finish(offer.entry, Place::cpu, reason);
  return info;
}

/// For routines without a workspace, which are quick enough to feel the way through libtandem.so.
Index count_small_call(const Offer& offer) {
  const CountedCall counted;
  const Index info = offer.pass_on();
  counted.finish(offer.entry, Place::cpu,
                 environment().cpu_required ? "TANDEM_BACKEND is cpu" : "below the threshold");
  return info;
}

/// A query is no work, so it is neither logged nor counted.
Index answer_query(const Offer& offer) {
  const Index info = offer.has_library ? offer.query() : 0;
  if (info != 0) return info;
  for (const Workspace& workspace : offer.workspaces) workspace.answer(offer.has_library);
  return 0;
}

/// The workspaces get the lengths that LAPACK would leave. That comes first, as MKL's queries clear results
/// such as gees's `sdim`.
const char* prepare(const Offer& offer) {
  offer.prepared = true;
  if (!offer.workspaces.empty()) answer_query(offer);
  return offer.arrays.prepare();
}

ProgramLapack program_lapack(const Offer& offer) {
  using Closure = const Offer*;
  return {[](const void* closure) { return static_cast<Closure>(closure)->pass_on(); },
          [](const void* closure) { return prepare(*static_cast<Closure>(closure)); },
          [](const void* closure) {
            return is_in_blas_or_lapack(static_cast<Closure>(closure)->received.caller);
          },
          &offer};
}

/// Where the program's LAPACK has not done the work, an input that it would destroy does not survive either.
Index run(Runner runner, const Offer& offer) {
  if (!offer.may_pass_on && !offer.bad_argument) prepare(offer);
  const Index info = runner(offer.arguments, offer.may_pass_on ? program_lapack(offer) : ProgramLapack{});
  if (offer.forwarded || info < 0) return info;
  if (info == 0 && !offer.empty && offer.destroy_input != nullptr) offer.destroy_input(offer.arguments);
  if (offer.prepared) offer.arrays.deliver();
  return info;
}

BadArgument short_workspace(const Offer& offer) {
  for (const Workspace& workspace : offer.workspaces) {
    if (const BadArgument bad = workspace.check()) return bad;
  }
  for (const Workspace& workspace : offer.workspaces) {
    if (!workspace.needs_query() || !offer.has_library || offer.query() != 0) continue;
    if (const BadArgument bad = workspace.check_against_answer()) return bad;
  }
  return {};
}

[[noreturn]] Index give_up(const Offer& offer, const char* reason) {
  core::print_line(entries[offer.entry].name, ": ", reason);
  std::abort();
}

const char* obstacle_to(const Offer& offer) {
  if (offer.received.target.obstacle != nullptr) return offer.received.target.obstacle;
  if (offer.arrays.obstacle() != nullptr) return offer.arrays.obstacle();
  return offer.has_library ? offer.reason_lapacks_differ : nullptr;
}

Index place(Offer& offer) {
  const Environment& asked = environment();
  const char* const obstacle = obstacle_to(offer);
  if (obstacle == nullptr && !offer.bad_argument) {
    if (std::ranges::any_of(offer.workspaces, &Workspace::is_query)) return answer_query(offer);
    // Tandem's own CPU path brings its workspace, and so can stand in.
    if (std::ranges::any_of(offer.workspaces, &Workspace::deceives_lapack)) offer.may_pass_on = false;
  }
  const bool wrapped = std::exchange(wrapped_entry, no_entry) == offer.entry;
  if (offer.may_pass_on && (wrapped || (offer.received.is_blas() && asked.blas_is_off)))
    return offer.pass_on();
  if (obstacle != nullptr) return offer.may_pass_on ? forward(offer, obstacle) : give_up(offer, obstacle);

  // The program's xerbla may throw or longjmp, so no call that it may refuse gets as far as libtandem.so.
  if (offer.bad_argument) {
    if (offer.may_pass_on) return forward(offer, offer.bad_argument.why);
  } else if (const BadArgument bad = short_workspace(offer)) {
    if (offer.may_pass_on) return forward(offer, bad.why);
    core::print_line(entries[offer.entry].name, ": ", bad.why);
    return -bad.position;
  }
  // Versions of LAPACK differ in the workspace that they demand of an empty call. Empty products are common
  // as steps, of which only libtandem.so knows.
  if (offer.may_pass_on && offer.empty && !offer.received.is_blas()) return forward(offer, "nothing to do");
  if (offer.may_pass_on && !offer.over_threshold && !asked.sees_small_calls) {
    if (forward_small_calls) return offer.pass_on();
    if (offer.workspaces.empty()) return count_small_call(offer);
  }

  const Library& library = libtandem();
  if (library.runners != nullptr) return run(library.runners[offer.entry], offer);
  if (offer.may_pass_on && !asked.device_required) return forward(offer, library.obstacle.data());
  return give_up(offer, library.obstacle.data());
}

}  // namespace

bool may_share_copies() { return !environment().cpu_required && !environment().blas_is_off; }

void settle(const Received& received, const Assessment& assessment, const LapackeArrays& arrays) {
  Offer offer{assessment, received, arrays};
  if (received.interface == Interface::lapacke) offer.workspaces = {};
  const Index info = place(offer);
  if (offer.forwarded) return;
  // LAPACKE counts the layout as an argument, as its own answer to a query has done.
  const bool shifted = received.is_lapacke() && info < 0 && *received.info == 0;
  Integers<Index>(received.info).set(0, shifted ? info - 1 : info);
}

}  // namespace tandem::api::dropin
