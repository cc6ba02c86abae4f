// The transfer engine: moves blocks between the caller's host memory and the device while kernels run.
//
// Pinned memory is copied directly. Pageable memory is cut into chunks, which worker threads pass through a
// ring of pinned slots. Each direction has its own queue and threads, so neither waits for the other. A
// call's first small blocks go by a staging buffer instead, without the threads.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "device/memory/pool.hpp"
#include "device/transfer/copy_queue.hpp"
#include "device/transfer/staging_buffer.hpp"
#include "device/tuning/tuning.hpp"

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

class Transfers {
 public:
  Transfers(Session& session, Pool& pinned);
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  /// Makes the ring and the staging buffers and starts the threads, unless they exist. Comes before any
  /// transfer.
  void reserve(const TransferTuning& tuning);

  /// The same for the next transfer alone, which does without the ring and the threads if it is small.
  void reserve_for_one(Index bytes, const TransferTuning& tuning);

  /// Stops the threads and gives the ring and the staging buffers back. Nothing is in flight.
  void release() noexcept;

  /// Each follows the queued work that it depends on, and later work waits for an upload that it needs. Only
  /// `finish` waits for a download.
  void upload(const Transfer& transfer, Site site = {});
  void download(const Transfer& transfer, Site site = {});

  /// Holds back all later transfers.
  void start_after(const Event& event);

  /// Waits until everything is in place, and throws the first failure of a worker.
  void finish();

  /// Drops the chunks that have not begun, waits for the workers, and forgets their failures.
  void abandon() noexcept;

  /// Whether a download may have written to the caller's arrays since `forget_writes`.
  [[nodiscard]] bool wrote_host() const { return wrote_host_; }
  void forget_writes() { wrote_host_ = false; }

 private:
  class Workers;

  Arrival start_upload(const Transfer& transfer, Site site);
  void reserve_buffers(const TransferTuning& tuning);

  Session& session_;
  Pool& pinned_;
  CopyQueue up_;
  CopyQueue down_;
  std::optional<StagingBuffer> up_buffer_;
  std::optional<StagingBuffer> down_buffer_;
  std::vector<std::function<void()>> left_to_unpack_;  ///< from the staging buffer, by `finish`
  std::unique_ptr<Workers> packers_;
  std::unique_ptr<Workers> unpackers_;
  bool wrote_host_ = false;
};

}  // namespace tandem::gpu
