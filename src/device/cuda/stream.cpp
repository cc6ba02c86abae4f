#include "device/cuda/stream.hpp"

#include <limits>
#include <utility>

#include "device/cuda/cublas.hpp"
#include "device/cuda/event.hpp"
#include "device/cuda/status.hpp"

namespace tandem::gpu::cuda {
namespace {

/// CUDA hears of a wait only when work follows it, and of an event only when work has come before it.
class CudaStream final : public Stream {
 public:
  CudaStream(const Hardware& hardware, Role role) {
    int lowest = 0;
    int highest = 0;
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "find the stream priorities");
    int priority = lowest;
    if (role == Role::urgent) priority = highest;
    if (role == Role::early) priority = (lowest + highest) / 2;
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority), "make a stream",
          core::Failure::unavailable);
    stream_.reset(stream);
    if (role != Role::copies) cublas_ = std::make_unique<Cublas>(stream);
    launch_ = {stream, nullptr, hardware, role == Role::early, cublas_.get()};
  }

  void declare(const Footprint& /*footprint*/) override { begin_work(); }

  std::shared_ptr<const NativeEvent> record(Wait wait) override {
    if (wait != Wait::spinning) begin_work();  // Only an event of its own sleeps, or tells the time.
    if (has_new_work_) tail_.record(stream_.get(), wait, events_);
    has_new_work_ = false;
    return std::make_shared<CudaEvent>(tail_);
  }

  void wait(const NativeEvent& event, Site /*site*/) override {
    tail_.join(static_cast<const CudaEvent&>(event));
  }

  void synchronize() override {
    const CudaEvent tail = std::exchange(tail_, {});
    if (has_new_work_) check(cudaStreamSynchronize(stream_.get()), "finish queued work");
    has_new_work_ = false;
    tail.synchronize();
  }

  void copy(MatrixView<const std::byte> from, MatrixView<std::byte> to) override {
    const auto copy_run = [&](Index col, Index bytes) {
      check(cudaMemcpyAsync(to.data() + col * to.ld(), from.data() + col * from.ld(), size(bytes),
                            cudaMemcpyDefault, launch_.stream),
            "queue a copy");
    };
    if (to.cols() == 1 || (from.ld() == to.rows() && to.ld() == to.rows())) {
      copy_run(0, to.rows() * to.cols());
    } else if (std::max(from.ld(), to.ld()) > widest_pitch) {
      for (Index col = 0; col < to.cols(); ++col) copy_run(col, to.rows());
    } else {
      check(cudaMemcpy2DAsync(to.data(), size(to.ld()), from.data(), size(from.ld()), size(to.rows()),
                              size(to.cols()), cudaMemcpyDefault, launch_.stream),
            "queue a copy");
    }
  }

  void clear(DeviceView<std::byte> bytes) override {
    check(cudaMemset2DAsync(bytes.data(), size(bytes.ld()), 0, size(bytes.rows()), size(bytes.cols()),
                            launch_.stream),
          "clear memory");
  }

  void lend_scratch(std::byte* scratch) override {
    launch_.scratch = scratch;
    cublas_->set_workspace(scratch + Launch::scratch_bytes, cublas_workspace_bytes);
  }

  [[nodiscard]] const Launch* cuda_launch() const override { return &launch_; }

  void defer(std::function<void()> /*work*/) override {
    throw core::Error(core::Failure::internal, "a GPU was given a kernel of the simulated device");
  }

  void redirect(cudaStream_t to) { launch_.stream = to; }

 private:
  /// cudaDeviceProp::memPitch, on every GPU that CUDA supports.
  static constexpr Index widest_pitch = std::numeric_limits<int>::max();

  static std::size_t size(Index bytes) { return static_cast<std::size_t>(bytes); }

  void begin_work() {
    tail_.impose_on(stream_.get());
    tail_ = {};
    has_new_work_ = true;
  }

  std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<Cublas> cublas_;
  Launch launch_;

  std::shared_ptr<EventPool> events_ = std::make_shared<EventPool>();
  CudaEvent tail_;  ///< the end of the stream, but for new work
  bool has_new_work_ = false;
};

}  // namespace

std::unique_ptr<Stream> make_stream(const Hardware& hardware, Role role) {
  return std::make_unique<CudaStream>(hardware, role);
}

void redirect(Stream& ours, cudaStream_t to) { static_cast<CudaStream&>(ours).redirect(to); }

}  // namespace tandem::gpu::cuda
