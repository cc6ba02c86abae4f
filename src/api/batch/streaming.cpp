// Members on the host pass through the card in chunks. While the kernels work on one, the host's threads pack
// the next into pinned memory, and unpack an earlier one.
#include <cstring>
#include <deque>

#include "api/batch/chunks.hpp"
#include "core/blocks.hpp"
#include "core/threads.hpp"
#include "device/context.hpp"
#include "device/copy.hpp"
#include "device/transfer/copy_anywhere.hpp"
#include "gpublas/elementwise/gather.hpp"

namespace tandem::api {
namespace {

/// One for each of the three steps.
constexpr Index most_slots = 3;

/// Small chunks overlap best, but the kernels need enough members to fill the card.
constexpr Index usual_chunk_bytes = Index{16} << 20;
constexpr Index largest_chunk_bytes = Index{64} << 20;
constexpr Index members_to_fill_card = 512;

constexpr Index bytes_per_thread = Index{256} << 10;
constexpr Index array_alignment = 256;

/// Only the triangle that may be written goes back.
void copy_members(const BatchArray& from, const BatchArray& to, Range members, std::optional<Uplo> triangle) {
  const Index height = to.rows * to.element;
  const auto copy = [](std::byte* target, const std::byte* source, Index bytes) {
    std::memcpy(target, source, static_cast<std::size_t>(bytes));
  };
  const auto is_solid = [](const BatchArray& a) { return a.cols == 1 || a.ld == a.rows; };
  const auto abuts = [](const BatchArray& a) { return a.pointers == nullptr && a.stride == a.rows * a.cols; };
  const bool whole_members = !triangle && is_solid(from) && is_solid(to);
  if (whole_members && abuts(from) && abuts(to))
    return copy(to.member(members.begin), from.member(members.begin), members.size() * to.member_bytes());

  for (Index k = members.begin; k < members.end; ++k) {
    if (whole_members) {
      copy(to.member(k), from.member(k), to.member_bytes());
      continue;
    }
    for (Index j = 0; j < to.cols; ++j) {
      const Range rows =
          gpu::bytes_of_column(triangle ? static_cast<char>(*triangle) : '\0', to.element, height, j);
      copy(to.member(k) + j * to.ld * to.element + rows.begin,
           from.member(k) + j * from.ld * from.element + rows.begin, rows.size());
    }
  }
}

class Streamer {
 public:
  Streamer(const Batch& batch, gpu::Context& ctx, bool& wrote)
      : batch_(batch), ctx_(ctx), arrays_(batch.arrays), wrote_(wrote) {
    admit_device_arrays(batch, ctx.device);
    for (BatchArray& array : arrays_) {
      upload_once(array);
      if (array.on_host) staged_bytes_ += array.member_bytes();
    }
  }

  void run() {
    const Index size = chunk_size();
    std::vector<Slot> slots;
    for (Index k = std::min(most_slots, core::ceil_div(batch_.count, size)); k > 0; --k) {
      const Index bytes = layout_for(size).bytes;
      slots.push_back({take(ctx_.pinned_memory, bytes), take(ctx_.device_memory, bytes)});
    }
    Chunks chunks(batch_, ctx_.update, [&](Index bytes) { return take(ctx_.device_memory, bytes); });

    std::deque<Trip> under_way;
    std::size_t sent = 0;
    for (const Range members : core::Blocks(batch_.count, size)) {
      send(under_way.emplace_back(Trip{members, slots[sent++ % slots.size()], layout_for(members.size())}),
           chunks);
      if (under_way.size() < slots.size()) continue;
      receive(under_way.front());
      under_way.pop_front();
    }
    for (const Trip& trip : under_way) receive(trip);
    ctx_.finish();
  }

 private:
  struct Slot {
    std::byte* pinned;
    std::byte* device;
  };

  /// Of a chunk in its slot. The arrays that are written come first, so that one copy brings them back.
  struct Layout {
    std::array<Index, most_batch_arrays> offsets{};
    Index written_bytes = 0;
    Index bytes = 0;
  };

  struct Trip {
    Range members;
    Slot slot;
    Layout layout;
  };

  std::byte* take(gpu::Pool& pool, Index bytes) { return blocks_.emplace_back(pool.take(bytes)).get(); }

  /// For an input that all members share, and for pointers to device memory.
  void upload_once(BatchArray& array) {
    if (array.on_host && array.repeats()) {
      const Index height = array.rows * array.element;
      std::byte* const copy = take(ctx_.device_memory, array.member_bytes());
      gpu::copy_anywhere(ctx_, {array.first, height, array.cols, array.ld * array.element},
                         {copy, height, array.cols});
      array = array.packed_at(copy);
    } else if (!array.on_host && array.pointers_on_host) {
      const Index bytes = batch_.count * Index{sizeof(void*)};
      std::byte* const copy = take(ctx_.device_memory, bytes);
      gpu::copy_anywhere(ctx_, {reinterpret_cast<const std::byte*>(array.pointers), bytes, 1},
                         {copy, bytes, 1});
      array.pointers = reinterpret_cast<std::byte* const*>(copy);
    }
  }

  [[nodiscard]] Index chunk_size() const {
    const Index each = std::max<Index>(staged_bytes_, 1);
    const Index wanted = std::max(
        {Index{1}, usual_chunk_bytes / each, std::min(members_to_fill_card, largest_chunk_bytes / each)});
    const Index limit = chunk_limit(batch_, most_slots * staged_bytes_, ctx_.device_memory.available());
    return even_chunk(batch_.count, std::min(wanted, limit));
  }

  [[nodiscard]] Layout layout_for(Index count) const {
    Layout layout;
    for (const bool written : {true, false}) {
      for (std::size_t i = 0; i < arrays_.size(); ++i) {
        if (!arrays_[i].on_host || arrays_[i].written != written) continue;
        layout.offsets[i] = layout.bytes;
        layout.bytes += core::round_up(count * arrays_[i].member_bytes(), array_alignment);
      }
      if (written) layout.written_bytes = layout.bytes;
    }
    return layout;
  }

  /// Calls work(the caller's array, its copy in the slot, some members) for the arrays on the host.
  template <class Work>
  void on_threads(const Trip& trip, Work work) {
    const Index width = std::max<Index>(1, bytes_per_thread / std::max<Index>(staged_bytes_, 1));
    pool_.for_blocks(trip.members.size(), width, threads_, [&](Range members, int /*thread*/) {
      for (std::size_t i = 0; i < arrays_.size(); ++i) {
        if (!arrays_[i].on_host) continue;
        work(arrays_[i].from(trip.members.begin),
             arrays_[i].packed_at(trip.slot.pinned + trip.layout.offsets[i]), members);
      }
    });
  }

  // Outputs go up too, since a member that fails must leave them as they came.
  void send(const Trip& trip, Chunks& chunks) {
    const HostView<std::byte> pinned(trip.slot.pinned, trip.layout.bytes, 1);
    const DeviceView<std::byte> device(trip.slot.device, trip.layout.bytes, 1);
    ctx_.host.run({"pack", {}, {gpu::writes(pinned)}}, [&] {
      on_threads(trip, [](const BatchArray& callers, const BatchArray& ours, Range members) {
        copy_members(callers, ours, members, std::nullopt);
      });
    });
    gpu::copy(ctx_.ahead, pinned, device);

    BatchArrays arrays = arrays_;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      arrays[i] = arrays[i].on_host ? arrays[i].packed_at(trip.slot.device + trip.layout.offsets[i])
                                    : arrays[i].from(trip.members.begin);
    }
    chunks.queue_next(arrays, trip.members.size());

    const Range results{0, trip.layout.written_bytes};
    gpu::copy(ctx_.background, device.row_block(results), pinned.row_block(results));
    ctx_.background.checkpoint();
  }

  void receive(const Trip& trip) {
    const HostView<const std::byte> results(trip.slot.pinned, trip.layout.written_bytes, 1);
    ctx_.host.run({"unpack", {}, {gpu::reads(results)}}, [&] {
      wrote_ = true;
      on_threads(trip, [](const BatchArray& callers, const BatchArray& ours, Range members) {
        if (callers.written) copy_members(ours, callers, members, callers.triangle);
      });
    });
  }

  const Batch& batch_;
  gpu::Context& ctx_;
  BatchArrays arrays_;
  bool& wrote_;
  Index staged_bytes_ = 0;  ///< of each member
  std::vector<gpu::Pool::Block> blocks_;
  int threads_ = std::min(core::cores(), ctx_.tuning.transfers.threads);
  core::ThreadPool pool_;
};

}  // namespace

void stream_through_card(const Batch& batch, const gpu::Lease& lease, bool& wrote) {
  Streamer(batch, lease.context(), wrote).run();
}

}  // namespace tandem::api
