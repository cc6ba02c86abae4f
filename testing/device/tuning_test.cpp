// Tuned numbers and thresholds that come from a file.
#include "device/tuning/tuning.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "catch.hpp"
#include "process.hpp"
#include "tandem/tandem.hpp"

namespace tandem::suite {
namespace {

/// While it lives, this thread's TANDEM_TUNING has that text.
class ScopedTuning {
 public:
  explicit ScopedTuning(const std::string& text) {
    std::ofstream(path_) << text;
    REQUIRE(tandem_set_option("tuning", path_.c_str()) == 0);
  }
  ScopedTuning(const ScopedTuning&) = delete;
  ScopedTuning& operator=(const ScopedTuning&) = delete;
  ~ScopedTuning() {
    tandem_set_option("tuning", nullptr);
    unlink(path_.c_str());
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / ("tuning " + std::to_string(getpid()));
};

std::string log_of_potrf(Index n) {
  const ScopedOptions logged({.log = true});
  std::vector<double> a(n * n);
  for (Index j = 0; j < n; ++j) a[j + j * n] = 4;
  return standard_error_of([&] { tandem_dpotrf('L', n, a.data(), n); });
}

TEST_CASE("a tuning file overrides the card's numbers, however it was saved", "[tuning]") {
  const ScopedTuning file(
      GENERATE("[lu]\nblocks = [100, 32, 0, 16]\n[two_stage.from]\nd = 7\n",
               "\xEF\xBB\xBF[lu]\r\n# wide\r\n  blocks=[100,32,0,16]\r\n\r\n[two_stage.from]\r\nd=7",
               "lu.blocks = [100, 32, 0, 16]  # wide\ntwo_stage.from.d = 7  # soon\n"));
  const gpu::Tuning usual = gpu::Tuning::for_device({});
  const gpu::Tuning tuned = usual.under(core::settings());
  CHECK(tuned.lu.blocks.at(100) == 32);
  CHECK(tuned.lu.blocks.at(99) == 16);
  CHECK(tuned.two_stage.from.d == 7);
  CHECK(tuned.two_stage.from.z == usual.two_stage.from.z);
}

TEST_CASE("a tuning file overrides a routine's thresholds", "[tuning]") {
  if (respawn({{"TANDEM_MIN_SIZE", ""}})) return;
  CHECK_THAT(log_of_potrf(20), ContainsSubstring("below the threshold"));
  const ScopedTuning file("[thresholds.dpotrf]\nsize = [20]\n");
  CHECK_THAT(log_of_potrf(19), ContainsSubstring("below the threshold"));
  CHECK_THAT(log_of_potrf(20), ContainsSubstring("info=0") && !ContainsSubstring("on=cpu"));
}

TEST_CASE("a bad tuning file is refused with the key at fault", "[tuning]") {
  if (respawn({{"TANDEM_MIN_SIZE", ""}})) return;
  const std::map<std::string, std::string> complaints{
      {"[lu]\nblock = 4", "lu.block is not a key"},
      {"solve_slab = 0", "solve_slab must be one positive number"},
      {"solve_slab = 1e3", "solve_slab takes only whole numbers"},
      {"[qr]\nblocks = [100, 32]", "qr.blocks must be up to four pairs"},
      {"panel = \"auto\"", "panel cannot have that value"},
      {"[thresholds.potrf]\nsize = 1", "names no routine"},
      {"[thresholds.dpotrf]\nnrhs = 1", "is not a measure"},
  };
  for (const auto& [text, complaint] : complaints) {
    const ScopedTuning file(text);
    CHECK_THAT(log_of_potrf(800), ContainsSubstring(complaint));
  }
  CHECK(tandem_set_option("tuning", "no such file") == TANDEM_ERROR_SETTING);
}

}  // namespace
}  // namespace tandem::suite
