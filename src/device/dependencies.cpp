#include "device/dependencies.hpp"

#include <algorithm>

#include "device/overlap.hpp"

namespace tandem::gpu {
namespace {

bool conflicts(const Access& earlier, std::span<const Access> accesses) {
  return std::ranges::any_of(accesses, [&](const Access& access) {
    return (earlier.writes || access.writes) && overlap(earlier.bytes, access.bytes);
  });
}

}  // namespace

bool Dependencies::Upload::precedes(const Clock& done) const {
  return !std::ranges::equal(awaited_by, done,
                             [](std::size_t task, std::size_t known) { return task == 0 || known < task; });
}

std::size_t Dependencies::enroll(Stream& stream) {
  lanes_.at(enrolled_).stream = &stream;
  return enrolled_++;
}

void Dependencies::order(std::size_t queue, const Footprint& footprint) {
  Lane& lane = lanes_[queue];
  const auto wait = [&](const Event& event) {
    end_task(queue);
    lane.stream->wait(*event, footprint.site);
  };

  for (std::size_t other = 0; other < enrolled_; ++other) {
    const std::size_t needed =
        other == queue ? 0 : tasks_needed(other, footprint.accesses, lane.clock[other]);
    if (needed == 0) continue;
    const Task& task = last_of(other, needed);
    wait(task.done);
    std::ranges::transform(lane.clock, task.clock, lane.clock.begin(), std::ranges::max);
  }
  for (Upload& upload : uploads_) {
    if (!conflicts(upload.access, footprint.accesses) || upload.precedes(lane.clock)) continue;
    wait(upload.arrival.get());
    lane.clock[queue] = upload.awaited_by[queue] = lane.ended.size() + 1;
  }

  lane.has_open_task = true;
  lane.clock[queue] = lane.ended.size() + 1;
  for (const Access& access : footprint.accesses) lane.records.push_back({access, lane.clock[queue]});
}

void Dependencies::end_task(std::size_t queue) {
  Lane& lane = lanes_[queue];
  if (lane.has_open_task) lane.ended.push_back({lane.stream->record(Wait::spinning), lane.clock});
  lane.has_open_task = false;
}

void Dependencies::synchronize(std::size_t queue) {
  Lane& lane = lanes_[queue];
  lane.stream->synchronize();
  lane.has_open_task = false;  // nothing will ask for it, and the next takes its number
  drop_records_within(lane.clock);
  std::erase_if(uploads_, [&](const Upload& upload) { return upload.precedes(lane.clock); });
}

void Dependencies::wait_on_host(std::span<const Access> accesses) {
  for (const Upload& upload : uploads_) {
    if (conflicts(upload.access, accesses)) upload.arrival.get()->synchronize();
  }
  for (std::size_t queue = 0; queue < enrolled_; ++queue) {
    const std::size_t needed = tasks_needed(queue, accesses);
    if (needed > lanes_[queue].ended.size()) {
      synchronize(queue);
    } else if (needed > 0) {
      const Task& task = last_of(queue, needed);
      task.done->synchronize();
      drop_records_within(task.clock);
    }
  }
}

std::vector<Event> Dependencies::events_before(std::span<const Access> accesses, bool heed_uploads) {
  std::vector<Event> events;
  Clock done{};
  for (std::size_t queue = 0; queue < enrolled_; ++queue) {
    const std::size_t needed = tasks_needed(queue, accesses, done[queue]);
    if (needed == 0) continue;
    const Task& task = last_of(queue, needed);
    events.push_back(task.done);
    std::ranges::transform(done, task.clock, done.begin(), std::ranges::max);
  }
  for (const Upload& upload : uploads_) {
    if (heed_uploads && conflicts(upload.access, accesses) && !upload.precedes(done))
      events.push_back(upload.arrival.get());
  }
  return events;
}

void Dependencies::expect(std::span<const Access> accesses, const Arrival& arrival) {
  for (const Access& access : accesses) uploads_.push_back({access, arrival, {}});
}

void Dependencies::forget() noexcept {
  for (Lane& lane : lanes_) {
    lane.records.clear();
    lane.ended.clear();
    lane.has_open_task = false;
    lane.clock = {};
  }
  uploads_.clear();
}

std::size_t Dependencies::tasks_needed(std::size_t queue, std::span<const Access> accesses,
                                       std::size_t known) const {
  const std::vector<Record>& records = lanes_[queue].records;
  for (auto record = records.rbegin(); record != records.rend() && record->tasks > known; ++record) {
    if (conflicts(record->access, accesses)) return record->tasks;
  }
  return 0;
}

auto Dependencies::last_of(std::size_t queue, std::size_t tasks) -> const Task& {
  if (tasks > lanes_[queue].ended.size()) end_task(queue);
  return lanes_[queue].ended[tasks - 1];
}

void Dependencies::drop_records_within(const Clock& done) {
  for (std::size_t queue = 0; queue < enrolled_; ++queue) {
    Lane& lane = lanes_[queue];
    auto& records = lane.records;
    records.erase(records.begin(), std::ranges::upper_bound(records, done[queue], {}, &Record::tasks));
    for (auto k = std::min(done[queue], lane.ended.size()); k > 0 && lane.ended[k - 1].done != nullptr; --k)
      lane.ended[k - 1].done = nullptr;
  }
}

}  // namespace tandem::gpu
