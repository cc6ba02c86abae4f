// The C interface's per-thread state: overrides and the stream.
#include "api/support/options.hpp"

#include "api/boundary.hpp"
#include "core/settings.hpp"
#include "tandem/tandem.h"

using namespace tandem;

namespace {
thread_local void* thread_stream = nullptr;
thread_local bool queues_on_stream = false;
}  // namespace

bool api::thread_queues_on_stream() { return queues_on_stream; }

int64_t tandem_set_option(const char* name, const char* value) {
  return api::at_boundary([&] { core::set_override(name != nullptr ? name : "", value); });
}

const char* tandem_get_option(const char* name) {
  const char* value = nullptr;
  if (name != nullptr) api::at_boundary([&] { value = core::get_override(name); });
  return value;
}

void tandem_set_stream(void* stream) {
  thread_stream = stream;
  queues_on_stream = false;
}

void tandem_queue_on_stream(void* stream) {
  thread_stream = stream;
  queues_on_stream = true;
}

void* tandem_get_stream() { return thread_stream; }
