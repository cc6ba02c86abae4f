#include "api/boundary.hpp"

#include <array>
#include <cstdio>
#include <new>

#include "core/error.hpp"
#include "tandem/tandem.h"

namespace tandem::api {
namespace {

/// Of fixed size, because the failure to report may be that memory ran out.
thread_local std::array<char, 1024> last_error{};

bool out_of_memory(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

}  // namespace

const char* sentence_for(const std::exception& error) {
  return out_of_memory(error) ? "out of host memory" : error.what();
}

Index record_failure(const char* function, const std::exception& error) {
  const bool named = function != nullptr;
  std::snprintf(last_error.data(), last_error.size(), "%s%s%s", named ? function : "", named ? ": " : "",
                sentence_for(error));
  if (const auto* const bad = dynamic_cast<const ArgumentError*>(&error)) return -bad->position();
  if (const auto* const ours = dynamic_cast<const core::Error*>(&error))
    return static_cast<Index>(ours->failure());
  return out_of_memory(error) ? TANDEM_ERROR_MEMORY : TANDEM_ERROR_INTERNAL;
}

}  // namespace tandem::api

const char* tandem_last_error() { return tandem::api::last_error.data(); }
