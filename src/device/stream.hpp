// A back end's streams and events, and what work on them declares.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>

#include "core/error.hpp"
#include "device/cuda/launch.hpp"

namespace tandem::gpu {

using core::Site;

/// The same memory as a matrix of bytes.
template <class T, Space S>
auto as_bytes(View<T, S> a) {
  using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
  constexpr auto size = static_cast<Index>(sizeof(T));
  return View<Byte, S>(reinterpret_cast<Byte*>(a.data()), a.rows() * size, a.cols(), a.ld() * size);
}

struct Access {
  MatrixView<const std::byte> bytes;
  bool writes = false;
};

template <class T, Space S>
Access reads(View<T, S> a) {
  return {as_bytes(a), false};
}

template <class T, Space S>
Access writes(View<T, S> a) {
  return {as_bytes(a), true};
}

/// What a piece of work is called, who asked for it, and all the memory it touches.
struct Footprint {
  const char* name;
  Site site;
  std::initializer_list<Access> accesses;
};

/// How the host will wait for an event.
enum class Wait : std::uint8_t {
  spinning,  ///< wakes soonest
  sleeping,  ///< leaves the core to others
  timed,     ///< spins, and notes when it happened
};

/// A point in a stream.
class NativeEvent {
 public:
  virtual ~NativeEvent() = default;

  virtual void synchronize() const = 0;

  /// Both events are timed, and have been reached.
  [[nodiscard]] virtual double seconds_since(const NativeEvent& earlier) const = 0;
};

/// Work that runs in order, apart from the host. One thread at a time uses it.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Announces the kernels or the copy that come next, with no other call in between.
  virtual void declare(const Footprint& footprint) = 0;

  virtual std::shared_ptr<const NativeEvent> record(Wait wait) = 0;
  virtual void wait(const NativeEvent& event, Site site) = 0;
  virtual void synchronize() = 0;

  /// Between device memory and device or pinned memory.
  virtual void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) = 0;
  virtual void clear(DeviceView<std::byte> bytes) = 0;

  /// Gives the kernels Properties::scratch_bytes of device memory, until the next such call.
  virtual void lend_scratch(std::byte* scratch) = 0;

  /// Where CUDA's kernels are launched, or null on the simulated device.
  [[nodiscard]] virtual const cuda::Launch* cuda_launch() const = 0;

  /// The simulated device's kernels, which are loops on the host. It runs them when something waits for them.
  virtual void defer(std::function<void()> work) = 0;
};

}  // namespace tandem::gpu
