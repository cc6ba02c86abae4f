#include "command/summary.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <functional>
#include <memory>
#include <system_error>
#include <vector>

#include "api/statistics.hpp"
#include "command/preload.hpp"

namespace tandem::command {
namespace {

using api::Statistics;

struct Row {
  std::string_view routine;
  std::string_view place;
  std::string_view reason;
  std::int64_t calls = 0;
  double seconds = 0;
};

double in_seconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

Row empty_row(const Statistics& statistics, std::size_t entry, std::size_t column) {
  const char* const routine = api::entries[entry].name;
  const char* const cpu = name_of(api::Place::cpu);
  if (column >= api::place_names.size())
    return {routine, cpu, statistics.reasons[column - api::place_names.size()].view()};
  const std::string_view place = api::place_names[column];
  return {routine, place, place == cpu ? "other reasons, which --log gives" : ""};
}

void add(std::vector<Row>& rows, const Row& key, const Statistics::Count& count) {
  auto row = std::ranges::find_if(rows, [&](const Row& each) {
    return each.routine == key.routine && each.place == key.place && each.reason == key.reason;
  });
  if (row == rows.end()) row = rows.insert(row, key);
  row->calls += count.calls;
  row->seconds += in_seconds(count.nanoseconds);
}

std::vector<Row> rows_of(const Statistics& statistics) {
  std::vector<Row> rows;
  for (const auto& shard : statistics.shards) {
    for (std::size_t entry = 0; entry < shard.size(); ++entry) {
      for (std::size_t column = 0; const Statistics::Count& count : shard[entry]) {
        if (count.calls != 0) add(rows, empty_row(statistics, entry, column), count);
        ++column;
      }
    }
  }
  std::ranges::sort(rows, std::greater(), &Row::seconds);
  return rows;
}

std::string table_of(const std::vector<Row>& rows) {
  if (rows.empty()) return "tandem: the program made no call that Tandem serves\n";
  std::size_t width = 8;
  for (const Row& row : rows) width = std::max(width, row.routine.size());
  std::string text = fmt::format("tandem: summary\n{:<{}} {:<4} {:>10} {:>12}  {}\n", "routine", width, "on",
                                 "calls", "seconds", "why on the CPU");
  for (const Row& row : rows) {
    text += fmt::format("{:<{}} {:<4} {:>10} {:>12.6f}{}{}\n", row.routine, width, row.place, row.calls,
                        row.seconds, row.reason.empty() ? "" : "  ", row.reason);
  }
  return text;
}

}  // namespace

Summary::Summary()
    : path_(std::filesystem::absolute(std::filesystem::temp_directory_path()) / "tandem-summary-XXXXXX"),
      file_(mkostemp(path_.data(), O_CLOEXEC)) {
  if (file_ < 0) throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
  if (write(file_, std::make_unique<Statistics>().get(), sizeof(Statistics)) != sizeof(Statistics)) {
    unlink(path_.c_str());
    throw std::runtime_error("cannot write " + path_);
  }
  set_variable(Statistics::variable, path_);
  start_ = std::chrono::steady_clock::now();
}

Summary::~Summary() {
  close(file_);
  unlink(path_.c_str());
}

std::string Summary::report() const {
  const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - start_;
  const auto statistics = std::make_unique<Statistics>();
  if (pread(file_, statistics.get(), sizeof(Statistics), 0) != sizeof(Statistics))
    return "tandem: the summary was lost\n";
  const double inside = in_seconds(statistics->longest_series);
  return table_of(rows_of(*statistics)) +
         fmt::format("tandem: wall time {:.3f} s, of which {:.3f} s ({:.0f}%) in Tandem's routines\n",
                     wall.count(), inside, 100 * inside / wall.count());
}

}  // namespace tandem::command
