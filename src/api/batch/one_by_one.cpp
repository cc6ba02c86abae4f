// A batch as calls of the single routine: on the CPU's threads, or on a card for large members.
#include <atomic>
#include <exception>
#include <vector>

#include "api/batch/batch.hpp"
#include "api/placement/prediction.hpp"
#include "core/inside_tandem.hpp"
#include "core/threads.hpp"
#include "cpu/library/host_library.hpp"
#include "device/context.hpp"

namespace tandem::api {
namespace {

/// From here on, the host BLAS's own threads share each member. The count plays no part in this choice, since
/// a member's bits depend on those threads.
constexpr double flops_for_threaded_blas = 2e9;

/// The work that pays for starting a thread, and that which one takes at a time.
constexpr double seconds_per_thread = 100e-6;
constexpr double seconds_per_block = 30e-6;

template <class T>
MatrixView<std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>> bytes_at(T* data,
                                                                                        Index count) {
  return gpu::as_bytes(MatrixView<T>(data, count, 1));
}

}  // namespace

void run_on_cpu(const Batch& batch, bool& wrote) {
  auto* const infos = batch.infos ? reinterpret_cast<Index*>(batch.arrays.at(*batch.infos).first) : nullptr;
  const auto run = [&](Range members) {
    for (Index k = members.begin; k < members.end; ++k) {
      const Index info = batch.member_on_cpu(batch.call, batch.member(k));
      if (infos != nullptr) infos[k] = info;
      if (const std::atomic_ref any(wrote); !any.load(std::memory_order_relaxed)) any = true;
    }
  };
  if (batch.member_flops >= flops_for_threaded_blas) return run({0, batch.count});

  const double each = seconds_on_host({batch.member_flops, 0, false, 1}, {1, 1});
  const auto threads = static_cast<Index>(
      std::min<double>(host_threads(), 1 + each * static_cast<double>(batch.count) / seconds_per_thread));
  const auto width = static_cast<Index>(1 + seconds_per_block / each);
  const cpu::ThreadCap cap(1);
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  core::ThreadPool().for_blocks(batch.count, width, threads, [&](Range members, int /*thread*/) {
    try {
      const core::InsideTandem inside;
      if (!failed) run(members);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void run_one_by_one(const Batch& batch, const gpu::Lease& lease, bool& wrote) {
  Batch known = batch;
  std::vector<std::vector<std::byte*>> tables;
  for (BatchArray& array : known.arrays) {
    if (array.pointers == nullptr || array.pointers_on_host) continue;
    std::byte** const table = tables.emplace_back(static_cast<std::size_t>(batch.count)).data();
    lease.copy(bytes_at(array.pointers, batch.count), bytes_at(table, batch.count));
    array.pointers = table;
  }

  for (Index k = 0; k < batch.count; ++k) {
    const Addresses at = known.member(k);
    const Index info = batch.member_on_device(lease, batch.call, at);
    lease.context().finish();
    wrote = true;
    if (!batch.infos) continue;
    auto* const place = static_cast<Index*>(at.at(*batch.infos));
    if (batch.arrays.at(*batch.infos).on_host) {
      *place = info;
    } else {
      lease.copy(bytes_at(&info, 1), bytes_at(place, 1));
    }
  }
}

}  // namespace tandem::api
