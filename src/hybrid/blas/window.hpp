// How the parts of a caller's matrix reach the card and leave it.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "device/transfer/staged.hpp"

namespace tandem::hybrid::level3 {

struct Block {
  Range rows;
  Range cols;

  [[nodiscard]] bool empty() const { return rows.empty() || cols.empty(); }
  [[nodiscard]] bool contains(Block other) const { return shared_with(other) == other; }

  [[nodiscard]] Block shared_with(Block other) const {
    const auto both = [](Range a, Range b) {
      return Range{std::max(a.begin, b.begin), std::min(a.end, b.end)};
    };
    return {both(rows, other.rows), both(cols, other.cols)};
  }

  /// The block of A that is this block of op(A).
  [[nodiscard]] Block stored(Op op) const { return op == Op::none ? *this : Block{cols, rows}; }

  friend bool operator==(Block, Block) = default;
};

/// The steps of one pass. An upload starts as it is planned, and the device's work is queued afterwards: the
/// host must wait before it can queue what needs an upload, and would meanwhile start no other.
class Agenda {
 public:
  using Step = std::function<void(gpu::Queue&)>;

  explicit Agenda(gpu::Context& ctx) : ctx_(ctx) {}

  void add(Step step) { steps_.push_back(std::move(step)); }

  void upload(const gpu::Transfer& transfer) {
    ctx_.transfers.upload(transfer);
    has_transfers_ = true;
  }

  void download(const gpu::Transfer& transfer) {
    add([this, transfer](gpu::Queue&) { ctx_.transfers.download(transfer); });
    has_transfers_ = true;
  }

  /// Work on device arrays alone is left queued.
  void run() {
    for (const Step& step : std::exchange(steps_, {})) step(ctx_.update);
    if (has_transfers_) ctx_.finish();
  }

 private:
  gpu::Context& ctx_;
  std::vector<Step> steps_;
  bool has_transfers_ = false;
};

/// One of the caller's matrices. Only the result is ever written.
template <Scalar T>
struct Operand {
  Operand(gpu::Context& ctx, MatrixView<const T> given)
      : matrix(const_cast<T*>(given.data()), given.rows(), given.cols(), given.ld()),
        memory(gpu::memory_of(gpu::as_bytes(given))) {
    if (on_host()) {
      ctx.transfers.reserve(ctx.tuning.transfers);
    } else {
      on_device = gpu::Staged(ctx, matrix).view();
    }
  }

  [[nodiscard]] bool on_host() const { return memory != gpu::Memory::device; }

  MatrixView<T> matrix;
  gpu::Memory memory;
  DeviceView<T> on_device;  ///< unless it is on the host
  Index most_windows = 1;   ///< that one pass opens on it, when the matrices are cut into blocks
};

/// A block of an operand on the card. Its parts are named by their place in the whole operand, and each goes
/// up when it is first asked for.
template <Scalar T>
class Window {
 public:
  /// `room` has the block's shape. For an operand on the device it is the block itself.
  Window(const Operand<T>& operand, Block block, DeviceView<T> room, bool is_read)
      : operand_(&operand), block_(block), room_(room) {
    if (operand.on_host() && is_read) missing_.push_back(block);
  }

  [[nodiscard]] bool shows(const Operand<T>& operand, Block part) const {
    return operand_ == &operand && block_.contains(part);
  }

  /// A part with a `triangle` is a square on the diagonal, and no other part overlaps it.
  DeviceView<T> fetch(Agenda& agenda, Block part, std::optional<Uplo> triangle = {}) {
    for (const Block gap : std::exchange(missing_, {})) {
      const Block wanted = gap.shared_with(part);
      if (wanted.empty()) {
        missing_.push_back(gap);
        continue;
      }
      agenda.upload(transfer(wanted, triangle));
      for (const Block rest : {Block{gap.rows, {gap.cols.begin, wanted.cols.begin}},
                               Block{gap.rows, {wanted.cols.end, gap.cols.end}},
                               Block{{gap.rows.begin, wanted.rows.begin}, wanted.cols},
                               Block{{wanted.rows.end, gap.rows.end}, wanted.cols}}) {
        if (!rest.empty()) missing_.push_back(rest);
      }
    }
    return at(part);
  }

  void deliver(Agenda& agenda, Block part, std::optional<Uplo> triangle = {}) const {
    if (operand_->on_host()) agenda.download(transfer(part, triangle));
  }

 private:
  [[nodiscard]] DeviceView<T> at(Block part) const {
    const auto within = [](Range a, Range all) { return Range{a.begin - all.begin, a.end - all.begin}; };
    return room_(within(part.rows, block_.rows), within(part.cols, block_.cols));
  }

  [[nodiscard]] gpu::Transfer transfer(Block part, std::optional<Uplo> triangle) const {
    const MatrixView<T> there = operand_->matrix(part.rows, part.cols);
    const HostView<T> host(there.data(), there.rows(), there.cols(), there.ld());
    return {gpu::as_bytes(host), gpu::as_bytes(at(part)), operand_->memory == gpu::Memory::pinned, triangle};
  }

  const Operand<T>* operand_;
  Block block_;
  DeviceView<T> room_;
  std::vector<Block> missing_;
};

}  // namespace tandem::hybrid::level3
