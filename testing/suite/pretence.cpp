// SUITE_PRETEND has the suite run as on a lesser card. It lists any of the words below, with commas.
#include "device/discovery/pretence.hpp"

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>

namespace tandem::suite {
namespace {

bool pretend(const std::string& word) {
  const auto is = [&](const char* name) { return word == name || word == "all"; };
  const gpu::Pretence before = gpu::pretence;
  if (is("small_shared_memory")) gpu::pretence.shared_bytes = 99 << 10;
  if (is("few_multiprocessors")) gpu::pretence.multiprocessors = 8;
  if (is("no_clusters")) gpu::pretence.clusters = false;
  if (is("weak_fp64")) gpu::pretence.strong_fp64 = false;
  return gpu::pretence != before;
}

[[maybe_unused]] const bool pretending = [] {
  const char* const list = std::getenv("SUITE_PRETEND");
  std::istringstream words(list != nullptr ? list : "");
  for (std::string word; std::getline(words, word, ',');) {
    if (pretend(word)) continue;
    std::fprintf(stderr, "SUITE_PRETEND: '%s' is unknown, or adds nothing\n", word.c_str());
    std::exit(EXIT_FAILURE);
  }
  return list != nullptr;
}();

}  // namespace
}  // namespace tandem::suite
