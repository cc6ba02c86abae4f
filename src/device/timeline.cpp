#include "device/timeline.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <map>
#include <string_view>
#include <utility>

namespace tandem::gpu {
namespace {

/// The process's trace files, which all cards share. The first use of a name replaces that file.
class TraceFiles {
 public:
  static TraceFiles& instance() {
    static auto* const files = new TraceFiles;  // Other threads may still trace at exit.
    return *files;
  }

  void open(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    if (lanes_.contains(name) && access(name.c_str(), W_OK) == 0) return;
    std::ofstream file(name);
    file << fmt::format(R"([{{"ph":"M","name":"process_name","pid":{},"args":{{"name":"Tandem"}}}})",
                        getpid())
         << closing << std::flush;
    if (!file) throw core::Error(core::Failure::setting, "TANDEM_TRACE: cannot write the file " + name);
    lanes_[name].clear();
  }

  template <class Spans>
  void append(const std::string& name, const Spans& spans) {
    const std::scoped_lock lock(mutex_);
    std::fstream file(name, std::ios::in | std::ios::out);
    file.seekp(-static_cast<std::streamoff>(closing.size()), std::ios::end);
    auto& lanes = lanes_[name];
    const pid_t pid = getpid();
    for (const auto& span : spans) {
      const auto [lane, is_new] = lanes.try_emplace(span.lane, lanes.size() + 1);
      if (is_new) {
        file << ",\n"
             << fmt::format(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":"{}"}}}})",
                            pid, lane->second, span.lane);
      }
      file << ",\n"
           << fmt::format(R"({{"ph":"X","name":"{}","cat":"{}","pid":{},"tid":{},"ts":{:.2f},"dur":{:.2f}}})",
                          span.name, span.lane, pid, lane->second, span.begin * 1e6,
                          (span.end - span.begin) * 1e6);
    }
    file << closing;
  }

 private:
  static constexpr std::string_view closing = "\n]\n";

  std::mutex mutex_;
  std::map<std::string, std::map<std::string, std::size_t>> lanes_;
};

}  // namespace

double Timeline::now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void Timeline::start(const std::string& file, const std::string& title, Stream& idle) {
  file_ = file;
  if (const auto mark = file_.find("%p"); mark != std::string::npos)
    file_.replace(mark, 2, std::to_string(getpid()));
  TraceFiles::instance().open(file_);
  title_ = title;
  auto origin = idle.record(Wait::timed);
  origin->synchronize();
  origin_time_ = now();
  origin_ = std::move(origin);
}

void Timeline::add(const char* lane, const char* name, double begin, double end) {
  const std::scoped_lock lock(mutex_);
  spans_.push_back({lane, name, begin, end, nullptr, nullptr});
}

void Timeline::add(const char* lane, const char* name, std::shared_ptr<const NativeEvent> begin,
                   std::shared_ptr<const NativeEvent> end) {
  const std::scoped_lock lock(mutex_);
  spans_.push_back({lane, name, 0, 0, std::move(begin), std::move(end)});
}

void Timeline::finish() {
  if (!recording()) return;
  const auto origin = std::exchange(origin_, nullptr);
  auto spans = std::exchange(spans_, {});
  spans.push_back({"calls", title_, origin_time_, now(), nullptr, nullptr});
  for (Span& span : spans) {
    span.lane += suffix_;
    if (span.device_begin == nullptr) continue;
    span.begin = origin_time_ + span.device_begin->seconds_since(*origin);
    span.end = origin_time_ + span.device_end->seconds_since(*origin);
  }
  TraceFiles::instance().append(file_, spans);
}

}  // namespace tandem::gpu
