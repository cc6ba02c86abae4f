#include "api/batch/run.hpp"

#include <fmt/core.h>

#include "device/context.hpp"
#include "tandem/tandem.h"

namespace tandem::api {
namespace {

/// A host member beyond this goes to the single routine, which overlaps its own transfers with its work.
constexpr Index largest_streamed_member = Index{16} << 20;

class BatchCall {
 public:
  BatchCall(const Description& description, Batch& batch, Addressing addressing)
      : call_{description}, batch_(batch), by_pointers_(addressing == Addressing::pointers) {
    std::ranges::copy(description.arrays, arrays_.begin());
    call_.arrays = {arrays_.data(), description.arrays.size()};
    call_.members = batch.count;
    if (by_pointers_) leave_out_strides(description.arrays);
    if (batch.has_empty_members && !call_.bad_argument) leave_only_infos();
  }

  Index run() {
    call_.quick_return = [this] {
      if (batch_.infos)
        std::fill_n(reinterpret_cast<Index*>(batch_.arrays.at(*batch_.infos).first), batch_.count, 0);
    };
    call_.find_members = [this] { find_members(); };
    call_.on_cpu = [this] { return attempt([&] { run_on_cpu(batch_, wrote_); }); };
    call_.on_stream = [this](gpu::CardId card) {
      return queue_on_stream(batch_, card, tandem_get_stream(), core::settings());
    };
    call_.on_device = [this](gpu::CardId, const gpu::Lease& lease) {
      return attempt(
          [&] { (suits_algorithm(lease) ? stream_through_card : run_one_by_one)(batch_, lease, wrote_); });
    };
    call_.wrote_arrays = &wrote_;
    return dispatch(call_);
  }

 private:
  /// The single routine reserves its memory for each member anew, and a lack of it would say that the arrays
  /// are untouched.
  template <class Work>
  core::Info attempt(Work work) const try {
    work();
    return {};
  } catch (const std::exception& error) {
    const auto* const ours = dynamic_cast<const core::Error*>(&error);
    if (!wrote_ || (ours != nullptr && ours->failure() == core::Failure::internal)) throw;
    throw core::Error(core::Failure::device,
                      fmt::format("{}, after some members were done", sentence_for(error)));
  }

  /// The positions are those of the form with strides, in which one follows each array and its leading
  /// dimension.
  void leave_out_strides(std::span<const Array> arrays) {
    const auto without_strides = [&](int position) {
      int strides = 0;
      for (std::size_t i = 0; i < arrays.size(); ++i)
        strides += i != batch_.infos && arrays[i].position + 1 < position ? 1 : 0;
      return position - strides;
    };
    for (Array& array : arrays_) array.position = without_strides(array.position);
    call_.bad_argument.position = without_strides(call_.bad_argument.position);
  }

  void leave_only_infos() {
    for (std::size_t i = 0; i < call_.arrays.size(); ++i) {
      if (i != batch_.infos) arrays_[i].rows = batch_.arrays[i].rows = 0;
    }
    const void* const infos = batch_.infos ? arrays_.at(*batch_.infos).data : nullptr;
    call_.empty |= !batch_.infos || (infos != nullptr && gpu::locate(infos).memory != gpu::Memory::device);
  }

  void find_members() {
    for (std::size_t i = 0; i < call_.arrays.size(); ++i) {
      BatchArray& array = batch_.arrays[i];
      if (array.empty()) continue;
      array.on_host = gpu::locate(array.first).memory != gpu::Memory::device;
      if (!by_pointers_ || i == batch_.infos) continue;
      array.pointers = reinterpret_cast<std::byte* const*>(array.first);
      array.pointers_on_host = array.on_host;
      if (!array.pointers_on_host) continue;
      arrays_[i].data = array.pointers[0];
      array.on_host = check_pointers(array, arrays_[i]);
    }
  }

  /// Returns whether they point to the host.
  [[nodiscard]] bool check_pointers(const BatchArray& array, const Array& argument) const {
    const auto card_of = [](const void* pointer) {
      const gpu::Location location = gpu::locate(pointer);
      return location.memory == gpu::Memory::device ? std::optional(location.card) : std::nullopt;
    };
    const auto card = card_of(array.pointers[0]);
    for (Index k = 0; k < batch_.count; ++k) {
      const auto refuse = [&](const char* why) {
        throw ArgumentError(argument.position, fmt::format("{}[{}] {}", argument.name, k, why));
      };
      const std::byte* const member = array.pointers[k];
      if (member == nullptr) refuse("is null");
      if (card_of(member) != card) refuse("is not in the same memory as the first member");
      if (card && reinterpret_cast<std::uintptr_t>(member) % array.element != 0)
        refuse("is not a multiple of its element's size");
    }
    return !card;
  }

  [[nodiscard]] bool suits_algorithm(const gpu::Lease& lease) const {
    const auto is_large = [](const BatchArray& array) {
      return array.on_host && !array.repeats() && array.member_bytes() > largest_streamed_member;
    };
    return batch_.has_empty_members || (std::ranges::none_of(batch_.arrays, is_large) &&
                                        batch_.algorithm_fits(lease.context().update, batch_.call));
  }

  Call call_;
  Batch& batch_;
  bool by_pointers_;
  std::array<Array, most_batch_arrays> arrays_{};
  bool wrote_ = false;
};

}  // namespace

Index pivots_refusal(std::span<const Array> arrays, const gpu::Lease* lease) try {
  lease != nullptr ? check_pivots(arrays, *lease) : check_pivots(arrays);
  return 0;
} catch (const ArgumentError& error) {
  return -error.position();
}

Index run_batch(const Description& description, Batch& batch, Addressing addressing) {
  return BatchCall(description, batch, addressing).run();
}

}  // namespace tandem::api
