// The transfer engine: moves blocks between the caller's host memory and the device while kernels run.
//
// Pinned memory is copied directly. Pageable memory is cut into pieces, which worker threads pass through a
// ring of pinned slots. Each direction has its own queue and threads, so neither waits for the other. A
// call's first small blocks go by a tray instead, without the threads.
#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "gpublas/pool.hpp"
#include "gpublas/queue.hpp"
#include "gpublas/tray.hpp"
#include "gpublas/tuning.hpp"

namespace tandem::gpu {

/// Two matrices of bytes with the same shape.
struct Transfer {
  HostView<std::byte> host;
  DeviceView<std::byte> device;
  bool pinned = false;
  /// If set, the matrices are square, and the host's other triangle is never written.
  std::optional<Uplo> triangle;
  bool callers = true;  ///< or else the host matrix is the library's own
};

/// Yields the event that a block is on the device, as soon as all of its copies have been queued.
using Arrival = std::shared_future<Event>;

class Transfers {
 public:
  Transfers(Device& device, Timeline& timeline, Pool& pinned);
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  /// Makes the ring and the trays and starts the threads, unless they exist. Comes before any transfer.
  void reserve(const TransferTuning& tuning);

  /// The same for the next transfer alone, which does without the ring and the threads if it is small.
  void reserve_for_one(Index bytes, const TransferTuning& tuning);

  /// Stops the threads and gives the ring and the trays back. Nothing is in flight.
  void release() noexcept;

  Arrival upload(const Transfer& transfer, Site site = {});
  void download(const Transfer& transfer, const Event& ready, Site site = {});

  /// Waits until everything is in place, and throws the first failure of a worker.
  void finish();

  /// Drops the pieces that have not begun, waits for the others, and forgets this call's failures and writes.
  void reset() noexcept;

  /// Whether a download may have written to the caller's arrays since `reset`.
  [[nodiscard]] bool wrote_host() const { return wrote_host_; }

  Queue up;
  Queue down;

 private:
  class Crew;

  void reserve_trays(const TransferTuning& tuning);

  Device& device_;
  Timeline& timeline_;
  Pool& pinned_;
  Host caller_;
  std::optional<Tray> up_tray_;
  std::optional<Tray> down_tray_;
  std::vector<std::function<void()>> left_to_unpack_;  ///< from the tray, by `finish`
  std::unique_ptr<Crew> packers_;
  std::unique_ptr<Crew> unpackers_;
  bool wrote_host_ = false;
};

}  // namespace tandem::gpu
