// A batch as calls of the single routine: on the CPU's threads, or on a card for large members.
#include <atomic>
#include <exception>
#include <ranges>
#include <vector>

#include "api/batch/batch.hpp"
#include "api/placement/prediction.hpp"
#include "core/inside_tandem.hpp"
#include "core/threads.hpp"
#include "cpu/library/host_library.hpp"
#include "device/context.hpp"
#include "device/copy.hpp"
#include "gpublas/elementwise/triangle.hpp"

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

/// cuBLAS chooses its kernels by the alignment, on which a member's bits must not depend. So a device member
/// that is not aligned moves into a copy that is, with the same leading dimension.
class AlignedMember {
 public:
  AlignedMember(gpu::Context& ctx, const BatchArray& array, Index count) : ctx_(ctx), array_(array) {
    if (array.on_host || array.empty()) return;
    if (std::ranges::any_of(std::views::iota(Index{0}, count), [&](Index k) { return moves(k); }))
      copy_ = ctx.device_memory.take(array.ld * array.cols * array.element);
  }

  /// Returns where the routine finds the member.
  void* load(Index k) const {
    if (copy_ == nullptr || !moves(k)) return array_.member(k);
    gpu::copy(ctx_.panel, as<std::byte>(array_.member(k)), as<std::byte>(copy_.get()));
    return copy_.get();
  }

  void store(Index k) const {
    if (copy_ == nullptr || !moves(k) || !array_.written) return;
    std::byte* const member = array_.member(k);
    if (!array_.triangle) return gpu::copy(ctx_.panel, as<std::byte>(copy_.get()), as<std::byte>(member));
    const auto store_as = [&]<class T>(T /*of the element's size*/) {
      gpu::copy_triangle<T>(ctx_.panel, *array_.triangle, as<T>(copy_.get()), as<T>(member));
    };
    if (array_.element == sizeof(float)) store_as(float{});
    if (array_.element == sizeof(double)) store_as(double{});
    if (array_.element == 2 * sizeof(double)) store_as(std::complex<double>{});
  }

 private:
  static constexpr std::uintptr_t alignment = 256;

  [[nodiscard]] bool moves(Index k) const {
    return reinterpret_cast<std::uintptr_t>(array_.member(k)) % alignment != 0;
  }

  template <class T>
  [[nodiscard]] DeviceView<T> as(std::byte* first) const {
    const Index each = array_.element / Index{sizeof(T)};
    return {reinterpret_cast<T*>(first), each * array_.rows, array_.cols, each * array_.ld};
  }

  gpu::Context& ctx_;
  const BatchArray& array_;
  gpu::Pool::Block copy_{nullptr, {nullptr}};
};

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
  const cpu::ThreadCap cap(batch.needs_host_blas ? 1 : 0);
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

  std::vector<AlignedMember> aligned;
  aligned.reserve(known.arrays.size());
  for (const BatchArray& array : known.arrays)
    aligned.emplace_back(lease.context(), array, batch.infos == aligned.size() ? 0 : batch.count);

  for (Index k = 0; k < batch.count; ++k) {
    Addresses at;
    std::ranges::transform(aligned, at.begin(), [k](const AlignedMember& each) { return each.load(k); });
    lease.context().finish();
    const Index info = batch.member_on_device(lease, batch.call, at);
    for (const AlignedMember& each : aligned) each.store(k);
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
