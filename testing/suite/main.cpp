// Runs the suite on the simulated device, or on the GPU under TANDEM_BACKEND=cuda. A case tagged [sim] or
// [gpu] runs only there, and [large] marks those that take seconds and gigabytes. Without a GPU to run on,
// the suite is skipped, or fails if REQUIRE_GPU is set.
#define CATCH_CONFIG_RUNNER
#include "catch.hpp"

#include <malloc.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "process.hpp"
#include "tandem/tandem.h"

namespace {

constexpr int skipped = 77;  // Meson's exit status for it

bool gpu_is_missing() {
  void* probe = nullptr;
  if (tandem_malloc_device(&probe, 1) == TANDEM_ERROR_UNAVAILABLE) return true;
  tandem_free(probe);
  return false;
}

/// The sweeps free the simulated device's memory and allocate it again at each of their points. Handing it
/// back to the system each time would make page faults most of their cost.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
}

/// Filters hold together, but a comma starts an alternative, which needs the exclusion again.
void exclude(const std::string& tag, std::vector<std::string>& filters) {
  for (std::string& filter : filters) {
    for (auto end = filter.find("],"); end != std::string::npos;
         end = filter.find("],", end + tag.size() + 2)) {
      filter.insert(end + 1, '~' + tag);
    }
  }
  filters.push_back('~' + tag);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace tandem::suite;

  Catch::Session session;
  if (const int status = session.applyCommandLine(argc, argv); status != 0) return status;
  // A respawned case has the environment it asked for, and must make the process's first call itself.
  if (respawned()) return session.run();

  keep_freed_memory();
  setenv("TANDEM_BACKEND", "sim", /*replace=*/0);
  setenv("TANDEM_MIN_SIZE", "0", /*replace=*/1);
  const bool on_gpu = std::string(std::getenv("TANDEM_BACKEND")) == "cuda";
  if (on_gpu && gpu_is_missing()) {
    std::printf("No GPU to test: %s\n", tandem_last_error());
    return std::getenv("REQUIRE_GPU") != nullptr ? EXIT_FAILURE : skipped;
  }

  exclude(on_gpu ? "[sim]" : "[gpu]", session.configData().testsOrTags);
  // Catch2 2 returns the number of failures, which could be read as a skip.
  if (session.run() != 0) return EXIT_FAILURE;
  return any_skipped() ? skipped : EXIT_SUCCESS;
}
