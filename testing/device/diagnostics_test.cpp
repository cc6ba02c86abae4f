// The log and the timeline trace.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "catch.hpp"
#include "core/settings.hpp"
#include "problem.hpp"
#include "process.hpp"

namespace tandem::suite {
namespace {

using Catch::Matchers::StartsWith;

template <Scalar T>
std::string log_of(const Problem<T>& problem, const Setup& setup = {}) {
  const ScopedOptions logged({.log = true});
  return standard_error_of([&] { Trial<T>(problem, setup).invoke(); });
}

TEST_CASE("the log has one line for a call, which says where it ran", "[diagnostics]") {
  const std::string place = std::string(" on=") + core::name_of(core::settings().backend);
  const std::string lu =
      log_of(Problem<double>({.routine = Routine::getrf, .n = 20, .m = 30}), {7, Panel::cpu});
  CHECK_THAT(lu, StartsWith("tandem: dgetrf m=30 n=20" + place + " panel=cpu info=0"));
  CHECK(std::ranges::count(lu, '\n') == 1);

  const std::string failed =
      log_of(Problem<std::complex<float>>({Routine::posv, 20, 3}, {Kind::ones}), {7, Panel::gpu});
  CHECK_THAT(failed, StartsWith("tandem: cposv uplo=L n=20 nrhs=3" + place + " panel=gpu info=2"));
  CHECK(std::ranges::count(failed, '\n') == 1);
}

TEST_CASE("the log gives the reason for the CPU, and for an error", "[diagnostics]") {
  const Problem<double> problem({Routine::potrf, 100});
  {
    const ScopedOptions scope({.min_size = 101});
    CHECK_THAT(log_of(problem), ContainsSubstring("on=cpu") && ContainsSubstring("TANDEM_MIN_SIZE"));
  }
  const ScopedOptions scope({.memory_limit = 1});
  CHECK_THAT(log_of(problem), ContainsSubstring("info=-1002") && ContainsSubstring("TANDEM_MEMORY_LIMIT"));
}

/// The names of the spans on each named track of a Chrome trace.
std::map<std::string, std::set<std::string>> read_tracks(const std::filesystem::path& file) {
  const auto trace = nlohmann::json::parse(std::ifstream(file));
  const auto& events = trace.is_array() ? trace : trace.at("traceEvents");
  std::map<Index, std::string> track_names;
  for (const auto& event : events) {
    if (event.at("name") == "thread_name") track_names[event.at("tid")] = event.at("args").at("name");
  }
  std::map<std::string, std::set<std::string>> tracks;
  for (const auto& event : events) {
    if (event.at("ph") != "X") continue;
    REQUIRE(event.at("ts").get<double>() >= 0);
    REQUIRE(event.at("dur").get<double>() >= 0);
    tracks[track_names.at(event.at("tid"))].insert(event.at("name").get<std::string>());
  }
  return tracks;
}

TEST_CASE("the trace shows the calls, the queues, the copies and the CPU panels", "[diagnostics]") {
  const auto file =
      std::filesystem::temp_directory_path() / ("tandem-trace-" + std::to_string(getpid()) + ".json");
  if (!respawn({{"TANDEM_TRACE", file}})) {
    CHECK_THAT(Problem<double>({Routine::getrf, 200}).defect_under({32, Panel::cpu}), is_empty());
    CHECK_THAT(Problem<double>({Routine::potrf, 200}).defect_under({32, Panel::cpu}), is_empty());
    return;
  }
  auto tracks = read_tracks(file);
  std::filesystem::remove(file);
  CHECK(tracks["calls"].contains("dgetrf m=200 n=200"));
  CHECK(tracks["calls"].contains("dpotrf uplo=L n=200"));
  CHECK(tracks["update"].contains("gemm"));
  CHECK(tracks["host"].contains("cpu panel"));
  for (const char* queue : {"panel", "up", "down"}) CHECK_FALSE(tracks[queue].empty());
}

TEST_CASE("%p in the trace file's name is the process ID", "[diagnostics]") {
  const auto directory = std::filesystem::temp_directory_path();
  const ScopedOptions traced({.trace = directory / "tandem-%p.json"});
  CHECK_THAT(Problem<double>({Routine::potrf, 20}).defect_under({}), is_empty());
  CHECK(std::filesystem::remove(directory / ("tandem-" + std::to_string(getpid()) + ".json")));
}

TEST_CASE("a trace file that cannot be written is a named error, with the arrays untouched",
          "[diagnostics]") {
  const Problem<double> problem({Routine::getrf, 20});
  const ScopedOptions traced({.trace = "/dev/null/trace.json"});
  const Outcome<double> outcome = problem.run();
  CHECK(outcome.info == TANDEM_ERROR_SETTING);
  CHECK_THAT(tandem_last_error(), ContainsSubstring("TANDEM_TRACE"));
  CHECK(outcome == problem.input());
}

}  // namespace
}  // namespace tandem::suite
