// How far a sweep has come, on standard error.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <string>

#include "testers/case.hpp"

namespace tandem::testing {

/// A terminal shows the case under way on a line that it reuses. A file gets a line every half minute.
class Progress {
 public:
  Progress(std::string program, std::size_t cases) : program_(std::move(program)), cases_(cases) {}

  void begin(const Case& spec) {
    const Clock::time_point now = Clock::now();
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(now - start_).count();
    line_ = fmt::format("{}: case {} of {} after {}:{:02}: {} {} x {}", program_, ++begun_, cases_,
                        seconds / 60, seconds % 60, spec.name(), spec.m, spec.n);
    show();
    if (terminal_ || now - last_logged_ < std::chrono::seconds(30)) return;
    std::cerr << line_ << '\n';
    last_logged_ = now;
  }

  // Other output to the terminal goes between these two.
  void hide() const {
    if (terminal_) std::cerr << erase_line;
  }

  void show() const {
    if (terminal_) std::cerr << erase_line << line_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr const char* erase_line = "\r\033[K";

  std::string program_;
  std::size_t cases_;
  std::size_t begun_ = 0;
  std::string line_;
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_logged_ = start_;
};

}  // namespace tandem::testing
