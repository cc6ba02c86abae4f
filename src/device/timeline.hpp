// The trace of one call: what ran when, on each queue and host thread, for Chrome's and Perfetto's viewers.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "device/backend.hpp"

namespace tandem::gpu {

class Timeline {
 public:
  /// The lanes of every context but a card's first have its number in their names.
  explicit Timeline(int context) : suffix_(context > 0 ? " #" + std::to_string(context + 1) : "") {}

  /// Seconds on the host's steady clock.
  static double now();

  [[nodiscard]] bool recording() const { return origin_ != nullptr; }

  /// Starts to record, and sets the device's clock against the host's through `idle`.
  /// A %p in the file's name is the process's number. Throws Failure::setting if the file cannot be written.
  void start(const std::string& file, const std::string& title, Stream& idle);

  void add(const char* lane, const char* name, double begin, double end);
  void add(const char* lane, const char* name, std::shared_ptr<const NativeEvent> begin,
           std::shared_ptr<const NativeEvent> end);

  /// Appends the call to the file, which is valid JSON between calls. The device is idle.
  void finish();

 private:
  struct Span {
    std::string lane;
    std::string name;
    double begin = 0;
    double end = 0;
    std::shared_ptr<const NativeEvent> device_begin;
    std::shared_ptr<const NativeEvent> device_end;
  };

  std::string suffix_;
  std::string file_;
  std::string title_;
  std::shared_ptr<const NativeEvent> origin_;
  double origin_time_ = 0;
  std::mutex mutex_;
  std::vector<Span> spans_;
};

}  // namespace tandem::gpu
