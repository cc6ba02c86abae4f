// Batches on the program's own streams, and in its CUDA graphs.
#include <cuda_runtime_api.h>

#include <atomic>
#include <cstdlib>
#include <functional>
#include <thread>

#include "batches.hpp"
#include "catch.hpp"
#include "process.hpp"
#include "tandem/tandem.h"

namespace tandem::suite {
namespace {

using T = double;

const BatchLayout on_device{{Memory::device}};
constexpr std::array capture_modes{cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal,
                                   cudaStreamCaptureModeRelaxed};

/// The thread's stream while it lives.
class OwnStream {
 public:
  explicit OwnStream(unsigned flags = cudaStreamNonBlocking) {
    REQUIRE(cudaStreamCreateWithFlags(&stream_, flags) == cudaSuccess);
    tandem_set_stream(stream_);
  }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;
  ~OwnStream() {
    tandem_set_stream(nullptr);
    cudaStreamDestroy(stream_);
  }

  [[nodiscard]] cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

using Graph = std::unique_ptr<CUgraphExec_st, cudaError_t (*)(cudaGraphExec_t)>;

Graph capture(const OwnStream& stream, cudaStreamCaptureMode mode, const std::function<void()>& work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  REQUIRE(cudaStreamBeginCapture(stream.get(), mode) == cudaSuccess);
  work();
  REQUIRE(cudaStreamEndCapture(stream.get(), &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&executable, graph, 0) == cudaSuccess);
  cudaGraphDestroy(graph);
  return {executable, cudaGraphExecDestroy};
}

void replay(const Graph& graph, const OwnStream& stream) {
  REQUIRE(cudaGraphLaunch(graph.get(), stream.get()) == cudaSuccess);
  REQUIRE(cudaStreamSynchronize(stream.get()) == cudaSuccess);
}

void queue(const BatchTrial<T>& trial) {
  const Index result = trial.invoke();
  INFO(tandem_last_error());
  CHECK(result == 0);
}

TEST_CASE("a batch can be captured and replayed, with the bits of a plain call",
          "[batched][cuda][capture][gpu]") {
  const OwnStream stream;
  const auto takes_any_order = [](const Call& call) {
    return !call.has_reflectors() && !call.is_two_sided();
  };
  const auto within_128 = [](const Call& call) { return std::max(call.m, call.n) <= 128; };
  Calls calls = every_batched_routine(7, 2) + every_batched_routine(45, 2) +
                only(takes_any_order, every_batched_routine(700, 2)) +
                only(within_128, every_batched_routine(128, 2));
  for (const Routine routine : {Routine::geqrf, Routine::ungqr, Routine::gels, Routine::gesdd})
    calls.push_back({routine, 128, 2});
  std::size_t turn = 0;
  for (const Call& call : calls) {
    const auto problems = problems_for_batch<T>(call, 1);
    BatchLayout layout = on_device;
    if (++turn % 2 == 0) layout.pointers = Memory::device;
    INFO(call << ", " << layout);
    BatchTrial<T> trial(problems, 3, layout);
    const Graph graph = capture(stream, capture_modes.at(turn % 3), [&] { queue(trial); });
    CHECK(trial.outcome() == trial.input());

    queue(trial);
    const auto expected = trial.outcome();
    for (int round = 0; round < 2; ++round) {
      trial.restore();
      replay(graph, stream);
      CHECK(trial.outcome() == expected);
    }
    CHECK_THAT(trial.defect(), is_empty());
  }
}

TEST_CASE("one graph may hold a routine at several orders", "[batched][cuda][capture][gpu]") {
  const OwnStream stream;
  for (const Call& call : every_batched_routine(4, 2)) {
    INFO(call);
    const auto larger = problems_for_batch<T>({call.routine, 120, 2}, 1);
    const auto smaller = problems_for_batch<T>({call.routine, 100, 2}, 1);
    const BatchTrial<T> first(larger, 2, on_device), second(smaller, 2, on_device);
    replay(capture(stream, cudaStreamCaptureModeGlobal, [&] { queue(first), queue(second); }), stream);
    CHECK_THAT(first.defect() + second.defect(), is_empty());
  }
}

TEST_CASE("the first call of a process may be a captured batch", "[batched][cuda][capture][gpu]") {
  if (respawn()) return;
  const OwnStream stream(cudaStreamDefault);
  struct Arrays {
    std::array<T, 4> a{2, 1, 1, 2};
    std::array<T, 2> w{};
    Index info = -1;
  } on_host;
  Arrays* x = nullptr;
  REQUIRE(cudaMalloc(reinterpret_cast<void**>(&x), sizeof on_host) == cudaSuccess);
  REQUIRE(cudaMemcpy(x, &on_host, sizeof on_host, cudaMemcpyDefault) == cudaSuccess);
  const auto solve = [&] {
    CHECK(tandem_dsyevd_batched('V', 'L', 2, x->a.data(), 2, 4, x->w.data(), 2, &x->info, 1) == 0);
  };
  replay(capture(stream, cudaStreamCaptureModeGlobal, solve), stream);
  REQUIRE(cudaMemcpy(&on_host, x, sizeof on_host, cudaMemcpyDefault) == cudaSuccess);
  CHECK(on_host.info == 0);
  CHECK(std::abs(on_host.w[0] - 1) + std::abs(on_host.w[1] - 3) < 1e-14);
}

TEST_CASE("a batch that must wait is refused, and leaves the capture whole",
          "[batched][cuda][capture][gpu]") {
  const OwnStream stream(cudaStreamDefault);
  const auto small = problems_for_batch<T>({Routine::heevd, 5}, 1);
  const auto large = problems_for_batch<T>({Routine::heevd, 1100}, 1);
  const BatchTrial<T> queued(small, 2, on_device), too_large(large, 1, on_device);
  const BatchTrial<T> waiting(small, 2, {.placement = {Memory::device}, .infos = Memory::host});
  const Graph graph = capture(stream, cudaStreamCaptureModeGlobal, [&] {
    CHECK(waiting.invoke() == TANDEM_ERROR_UNSUPPORTED);
    CHECK(too_large.invoke() == TANDEM_ERROR_UNSUPPORTED);
    CHECK_THAT(tandem_last_error(), ContainsSubstring("CUDA graph"));
    queue(queued);
    const ScopedOptions on_legacy_stream({.stream = nullptr});
    CHECK(queued.invoke() == TANDEM_ERROR_UNSUPPORTED);
  });
  replay(graph, stream);
  CHECK_THAT(queued.defect(), is_empty());
  CHECK(too_large.outcome() == too_large.input());
}

TEST_CASE("a batch on the device returns while its stream is still busy", "[batched][cuda][gpu]") {
  const OwnStream stream;
  for (const Call& call : every_batched_routine(20, 2)) {
    INFO(call);
    const auto problems = problems_for_batch<T>(call, 2);
    BatchTrial<T> trial(problems, 9, on_device);
    queue(trial);  // to load its kernels may wait for the card
    trial.restore();

    std::atomic<bool> released = false;
    const auto hold = [](void* flag) {
      for (int turn = 0; turn < 2000 && !*static_cast<std::atomic<bool>*>(flag); ++turn)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    REQUIRE(cudaLaunchHostFunc(stream.get(), hold, &released) == cudaSuccess);
    queue(trial);
    CHECK(cudaStreamQuery(stream.get()) == cudaErrorNotReady);
    released = true;
    CHECK_THAT(trial.defect(), is_empty());
  }
}

TEST_CASE("batches go on after the program has reset the card", "[batched][cuda][gpu]") {
  if (respawn()) return;
  const auto problems = problems_for_batch<T>({Routine::gesv, 20, 2}, 2);
  for (int round = 0; round < 2; ++round) {
    {
      const BatchTrial<T> trial(problems, 9, {.placement = {Memory::device}, .pointers = Memory::device});
      queue(trial);
      CHECK_THAT(trial.defect(), is_empty());
    }
    REQUIRE(cudaSetDevice(0) == cudaSuccess);
    REQUIRE(cudaDeviceReset() == cudaSuccess);
  }
}

}  // namespace
}  // namespace tandem::suite
