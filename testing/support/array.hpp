// A matrix in the kind of memory that a test asks for. It goes through Tandem's C interface, so it works on
// the simulated device too.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "support/matrix.hpp"

namespace tandem::testing {

/// `host` is plain malloc'ed memory.
enum class Memory : std::uint8_t { host, pinned, device };

std::string_view name(Memory memory);

/// Passes on a result of the C interface. If it is negative, throws std::runtime_error with the reason.
Index checked(Index result);

/// Uninitialized memory, on the back end that this thread's settings choose. The host LAPACK never sees
/// device memory, which so goes without the `guard_bytes`.
std::shared_ptr<void> allocate(Memory memory, Index bytes, Index guard_bytes);

/// tandem_copy_matrix, checked.
void copy_anywhere(Index rows, Index cols, Index element_size, const void* from, Index ld_from, void* to,
                   Index ld_to);

/// Transfers carry the padding along, so that a test sees what happened to it.
template <class T>
class Array {
 public:
  /// The elements and the padding start uninitialized.
  Array(Memory memory, Index rows, Index cols, Index padding = 0) : memory_(memory) {
    const Index ld = std::max<Index>(1, rows + padding);
    storage_ = allocate(memory, ld * cols * Index{sizeof(T)}, margin_bytes<T>(ld));
    view_ = {static_cast<T*>(storage_.get()), rows, cols, ld};
  }

  Array(Memory memory, const Matrix<T>& from)
      : Array(memory, from.rows(), from.cols(), from.ld() - from.rows()) {
    assign(from);
  }

  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  Array(Array&&) noexcept = default;
  Array& operator=(Array&&) noexcept = default;
  ~Array() = default;

  [[nodiscard]] Memory memory() const { return memory_; }
  [[nodiscard]] T* data() const { return view_.data(); }
  [[nodiscard]] Index rows() const { return view_.rows(); }
  [[nodiscard]] Index cols() const { return view_.cols(); }
  [[nodiscard]] Index ld() const { return view_.ld(); }
  [[nodiscard]] MatrixView<T> view() const { return view_; }

  [[nodiscard]] HostView<T> host_view() const {
    if (memory_ == Memory::device) throw std::logic_error("the array is on the device");
    return {data(), rows(), cols(), ld()};
  }

  /// `from` has this array's shape and padding.
  void assign(const Matrix<T>& from) { transfer(Memory::host, from.view(), memory_, view_); }
  void assign(const Array& from) { transfer(from.memory_, from.view_, memory_, view_); }

  /// `to` has this array's shape and padding.
  void download(Matrix<T>& to) const { transfer(memory_, view_, Memory::host, to.view()); }

  [[nodiscard]] Matrix<T> download() const {
    Matrix<T> result(rows(), cols(), ld() - rows());
    download(result);
    return result;
  }

 private:
  static void transfer(Memory source, MatrixView<const T> from, Memory target, MatrixView<T> to) {
    const Index ld = to.ld();
    if (from.ld() != ld || from.cols() != to.cols()) throw std::invalid_argument("Array: shapes differ");
    if (source == Memory::device || target == Memory::device) {
      copy_anywhere(ld, to.cols(), sizeof(T), from.data(), ld, to.data(), ld);
    } else {
      copy({from.data(), ld, to.cols()}, HostView<T>(to.data(), ld, to.cols()));
    }
  }

  Memory memory_;
  std::shared_ptr<void> storage_;
  MatrixView<T> view_;
};

}  // namespace tandem::testing
