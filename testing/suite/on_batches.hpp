// For tests of the batched algorithms themselves: their context, and batches on the suite's back end.
#pragma once

#include "device/batch_context.hpp"
#include "on_device.hpp"

namespace tandem::suite {

/// Members side by side, with poison under each column and between them.
template <class T>
class Members {
 public:
  Members(Index rows, Index cols, Index count) : cols_(cols), all_(rows, (cols + 1) * count, 3) {
    testing::fill(all_.view(), testing::poison<T>());
  }

  [[nodiscard]] Index count() const { return all_.cols() / (cols_ + 1); }
  HostView<T> operator[](Index member) { return all_.view().col_block(cols_of(member)); }
  HostView<const T> operator[](Index member) const { return all_.view().col_block(cols_of(member)); }

  [[nodiscard]] bool padding_intact() const {
    const Members unused(all_.rows(), 0, 1);
    for (Index member = 0; member < count(); ++member) {
      const Range gap = cols_of(member).following(1, all_.cols());
      if (!testing::same_bits(all_.view().col_block(gap), unused.all_.view())) return false;
    }
    return all_.padding_intact();
  }

  friend bool operator==(const Members& a, const Members& b) {
    return testing::same_bits(a.all_.padded(), b.all_.padded());
  }

 private:
  friend class OnBatches;

  [[nodiscard]] Range cols_of(Index member) const {
    return {member * (cols_ + 1), member * (cols_ + 1) + cols_};
  }

  Index cols_;
  testing::Matrix<T> all_;
};

class OnBatches : private OnDevice, public gpu::BatchContext {
 public:
  OnBatches() : BatchContext(ctx.panel) {}

  template <class T>
  gpu::BatchView<T> upload(const Members<T>& a) {
    const DeviceView<T> all = OnDevice::upload(a.all_);
    return {all.col_block(a.cols_of(0)), all.ld() * (a.cols_ + 1), a.count()};
  }

  template <class T>
  Members<T> download(gpu::BatchView<T> a) {
    Members<T> result(a.rows(), a.cols(), a.count);
    result.all_ = OnDevice::download(DeviceView<T>(a.first.data(), a.rows(), result.all_.cols(), a.ld()));
    return result;
  }

  /// With poison, so that an `info` that is not written shows.
  DeviceView<Index> infos(Index count) { return upload(Members<Index>(count, 1, 1)).first; }

  std::vector<Index> download(DeviceView<Index> infos) {
    const testing::Matrix<Index> column = OnDevice::download(infos);
    return {column.data(), column.data() + column.rows()};
  }

 private:
  std::byte* allocate(Index bytes) override {
    return reinterpret_cast<std::byte*>(workspace_.emplace_back(ctx.device_memory.take(bytes)).get());
  }

  std::vector<gpu::Pool::Block> workspace_;
};

}  // namespace tandem::suite
