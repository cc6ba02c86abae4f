// The TANDEM_* settings: what they accept, whom they apply to, and where they send a call.
#include <thread>

#include "catch.hpp"
#include "core/settings.hpp"
#include "problem.hpp"
#include "process.hpp"

namespace tandem::suite {
namespace {

TEST_CASE("a bad value is refused with the variable and the values allowed", "[settings]") {
  struct Case {
    const char* variable;
    const char* value;
    const char* allowed;
  };
  for (const auto& [variable, value, allowed] : {
           Case{"TANDEM_BACKEND", "opencl", "auto, cuda, sim or cpu"},
           Case{"TANDEM_PANEL", "both", "auto, cpu or gpu"},
           Case{"TANDEM_STAGES", "3", "auto, 1 or 2"},
           Case{"TANDEM_STAGES", "two", "auto, 1 or 2"},
           Case{"TANDEM_GPU", "-1", "0, 1"},
           Case{"TANDEM_MIN_SIZE", "-1", "0 or more"},
           Case{"TANDEM_MIN_SIZE", "99999999999999999999", "whole number"},
           Case{"TANDEM_BLOCK", "0", "from 1"},
           Case{"TANDEM_BLOCK", "64k", "whole number"},
           Case{"TANDEM_MEMORY_LIMIT", "8Q", "8G"},
           Case{"TANDEM_MEMORY_LIMIT", "-1G", "8G"},
           Case{"TANDEM_MEMORY_LIMIT", "99999999T", "8G"},
           Case{"TANDEM_BLAS", "on", "auto or off"},
           Case{"TANDEM_LOG", "loud", "0 or 1"},
       }) {
    INFO(variable << '=' << value);
    CHECK(tandem_set_option(variable, value) == TANDEM_ERROR_SETTING);
    CHECK_THAT(tandem_last_error(), ContainsSubstring(variable) && ContainsSubstring(allowed));
    CHECK(tandem_get_option(variable) == nullptr);
  }
}

TEST_CASE("an unknown setting is refused with the known ones", "[settings]") {
  CHECK(tandem_set_option("blok", "7") == TANDEM_ERROR_SETTING);
  CHECK_THAT(tandem_last_error(), ContainsSubstring("blok") && ContainsSubstring("TANDEM_BLOCK"));
  CHECK(tandem_set_option(nullptr, "7") == TANDEM_ERROR_SETTING);
}

TEST_CASE("a memory limit takes a unit", "[settings]") {
  for (const auto& [text, bytes] : {std::pair{"1000", Index{1000}}, std::pair{"3k", Index{3} << 10},
                                    std::pair{"1.5M", Index{3} << 19}, std::pair{"8G", Index{8} << 30}}) {
    REQUIRE(tandem_set_option("memory_limit", text) == 0);
    CHECK(core::settings().memory_limit.value_or(-1) == bytes);
  }
  REQUIRE(tandem_set_option("memory_limit", nullptr) == 0);
}

TEST_CASE("the stages come from the environment, or from an option", "[settings]") {
  if (respawn({{"TANDEM_STAGES", "2"}})) return;
  CHECK(core::settings().stages == core::Stages::two);
  for (const auto& [option, parsed] :
       {std::pair{Stages::automatic, core::Stages::automatic}, std::pair{Stages::one, core::Stages::one},
        std::pair{Stages::two, core::Stages::two}}) {
    const ScopedOptions scope({.stages = option});
    CHECK(core::settings().stages == parsed);
  }
}

TEST_CASE("an override holds for its own thread, until it is withdrawn", "[settings]") {
  if (respawn({{"TANDEM_BLOCK", "5"}})) return;
  const auto block = [] { return core::settings().block.value_or(-1); };
  CHECK(block() == 5);
  for (const char* spelling : {"block", "BLOCK", "tandem_block", "TANDEM_BLOCK"}) {
    REQUIRE(tandem_set_option(spelling, "9") == 0);
    CHECK(block() == 9);
    CHECK(std::string(tandem_get_option("Block")) == "9");

    Index elsewhere = 0;
    std::thread([&] { elsewhere = block(); }).join();
    CHECK(elsewhere == 5);

    REQUIRE(tandem_set_option(spelling, nullptr) == 0);
    CHECK(block() == 5);
  }
}

TEST_CASE("a bad variable fails each call, until an override covers it", "[settings]") {
  if (respawn({{"TANDEM_PANEL", "sideways"}, {"TANDEM_BACKEND", "sim"}})) return;
  const Problem<double> problem({Routine::gesv, 20, 1});
  Outcome<double> outcome{problem.input()};
  CHECK(invoke(problem.call(), outcome.operands()) == TANDEM_ERROR_SETTING);
  CHECK_THAT(tandem_last_error(), ContainsSubstring("TANDEM_PANEL") && ContainsSubstring("sideways"));
  CHECK(outcome == problem.input());
  CHECK_THAT(problem.defect_under({.panel = Panel::cpu}), is_empty());
}

/// Whether a call, which must be right, ran on the CPU.
bool runs_on_cpu(const Call& call, const Setup& setup = {}) {
  const ScopedOptions logged({.log = true});
  std::string defect;
  const std::string log = standard_error_of([&] { defect = Problem<double>(call).defect_under(setup); });
  CHECK_THAT(defect, is_empty());
  REQUIRE_THAT(log, ContainsSubstring(" on="));
  return log.find(" on=cpu") != std::string::npos;
}

TEST_CASE("TANDEM_MIN_SIZE keeps smaller host arrays on the CPU", "[settings]") {
  const ScopedOptions scope({.min_size = 20});
  for (const Call& call : every_routine(19, 1)) {
    INFO(call);
    CHECK(runs_on_cpu(call));
    CHECK_FALSE(runs_on_cpu(call, {.placement = {Memory::device}}));
  }
  for (Call call : every_routine(20, 1)) {
    if (call.routine == Routine::hseqr) call.active = {0, call.n};  // its size is that of this range
    INFO(call);
    CHECK_FALSE(runs_on_cpu(call));
  }
}

TEST_CASE("without TANDEM_MIN_SIZE, each routine's threshold decides", "[settings]") {
  REQUIRE(tandem_set_option("min_size", "") == 0);
  CHECK(runs_on_cpu({Routine::getrf, 16}));
  CHECK_FALSE(runs_on_cpu({Routine::getrf, 1100}));
  CHECK(runs_on_cpu({Routine::getrs, 1100, 1}));  // sending the factors takes longer than using them
  CHECK_FALSE(runs_on_cpu({Routine::getrs, 1100, 128}));
  REQUIRE(tandem_set_option("min_size", nullptr) == 0);
}

SCALAR_TEST_CASE("the cpu back end gives every variant's result", "[settings]") {
  const ScopedOptions scope({.backend = Backend::cpu});
  for (const Call& call : offered<TestType>(every_variant(30, 2))) {
    INFO(call);
    CHECK_THAT(Problem<TestType>(call).defect_under({}), is_empty());
  }
  CHECK(runs_on_cpu({Routine::gesv, 30, 2}));
}

TEST_CASE("a card that does not exist is a named error", "[settings][gpu]") {
  const ScopedOptions scope({.gpu = 99});
  CHECK(Problem<double>({Routine::getrf, 20}).run().info == TANDEM_ERROR_UNAVAILABLE);
  CHECK_THAT(tandem_last_error(), ContainsSubstring("99"));
}

}  // namespace
}  // namespace tandem::suite
