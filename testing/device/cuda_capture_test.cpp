// Tandem while the program captures a CUDA graph.
#include <cuda_runtime_api.h>

#include <cstdlib>
#include <functional>
#include <future>
#include <thread>

#include "catch.hpp"
#include "problem.hpp"
#include "process.hpp"
#include "tandem/tandem.h"

namespace tandem::suite {
namespace {

using T = double;

struct Scene {
  cudaStreamCaptureMode mode;
  bool blocking;
  bool on_another_thread;
};

std::ostream& operator<<(std::ostream& out, const Scene& scene) {
  return out << "mode " << scene.mode << (scene.blocking ? ", blocking" : ", non-blocking")
             << (scene.on_another_thread ? ", on another thread" : ", on this thread");
}

std::vector<Scene> every_scene() {
  std::vector<Scene> scenes;
  for (const auto mode :
       {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed}) {
    for (const bool blocking : {false, true})
      scenes.insert(scenes.end(), {{mode, blocking, false}, {mode, blocking, true}});
  }
  return scenes;
}

/// Captures two steps, with `work` between them. The graph must have just those, and must run.
void check_capture_around(const Scene& scene, const std::function<void(cudaStream_t)>& work) {
  INFO(scene);
  cudaStream_t stream = nullptr;
  void* cell = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, scene.blocking ? cudaStreamDefault : cudaStreamNonBlocking) ==
          cudaSuccess);
  REQUIRE(cudaMalloc(&cell, 2) == cudaSuccess);

  cudaGraph_t graph = nullptr;
  cudaError_t ending = cudaSuccess;
  const auto capture = [&](const std::function<void()>& between) {
    cudaStreamBeginCapture(stream, scene.mode);
    cudaMemsetAsync(cell, 1, 2, stream);
    between();
    cudaMemsetAsync(cell, 2, 1, stream);
    ending = cudaStreamEndCapture(stream, &graph);
  };
  const auto guarded_work = [&] { CHECK_NOTHROW(work(stream)); };
  if (scene.on_another_thread) {
    std::promise<void> begun;
    std::promise<void> worked;
    const std::jthread other(capture, [&] {
      begun.set_value();
      worked.get_future().wait();
    });
    begun.get_future().wait();
    guarded_work();
    worked.set_value();
  } else {
    capture(guarded_work);
  }
  REQUIRE(ending == cudaSuccess);

  std::size_t nodes = 0;
  cudaGraphExec_t executable = nullptr;
  std::array<char, 2> bytes{};
  CHECK((cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess && nodes == 2));
  REQUIRE(cudaGraphInstantiate(&executable, graph, 0) == cudaSuccess);
  CHECK(cudaGraphLaunch(executable, stream) == cudaSuccess);
  CHECK(cudaStreamSynchronize(stream) == cudaSuccess);
  CHECK(cudaMemcpy(bytes.data(), cell, 2, cudaMemcpyDefault) == cudaSuccess);
  CHECK(bytes == std::array<char, 2>{2, 1});
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
  cudaFree(cell);
}

TEST_CASE("calls on host arrays leave a capture whole", "[cuda][capture][gpu]") {
  const Problem<T> large({Routine::gesv, 700, 1});  // It takes the transfer threads.
  std::vector<Problem<T>> problems;
  for (const Call& call : every_algorithm(40, 2)) problems.emplace_back(call);
  for (const Scene& scene : every_scene()) {
    check_capture_around(scene, [&](cudaStream_t stream) {
      tandem_set_stream(stream);
      CHECK(tandem_release_memory() == 0);
      CHECK_THAT(large.defect_under({}), is_empty());
      CHECK_THAT(large.defect_under({.panel = Panel::cpu, .placement = {Memory::pinned}}), is_empty());
      for (const Problem<T>& problem : problems) {
        INFO(problem.call());
        CHECK_THAT(problem.defect_under({}), is_empty());
      }
      CHECK(tandem_release_memory() == 0);
      tandem_set_stream(nullptr);
    });
  }
}

TEST_CASE("the first call of a process leaves a capture whole", "[cuda][capture][gpu]") {
  constexpr const char* variable = "SUITE_SCENE";
  if (!respawned()) {
    for (const char* const scene : {"0", "3", "6", "9"}) respawn({{variable, scene}});
    return;
  }
  respawn();
  const Problem<T> problem({Routine::gesv, 700, 1});
  check_capture_around(every_scene().at(std::stoul(std::getenv(variable))),
                       [&](cudaStream_t) { CHECK_THAT(problem.defect_under({}), is_empty()); });
}

TEST_CASE("memory and solvers come and go during a capture", "[cuda][capture][gpu]") {
  constexpr Index n = 300;
  const Matrix<T> a = testing::generate<T>(n, n);
  const Matrix<T> b = testing::generate<T>(n, 1);
  const auto solution = [&] {
    Matrix<T> x = b;
    tandem_solver* solver = nullptr;
    CHECK(tandem_dsolver_general(n, a.data(), n, &solver) == 0);
    CHECK(tandem_dsolver_solve(solver, 1, b.data(), n, x.data(), n) == 0);
    tandem_solver_destroy(solver);
    return x;
  };
  const Matrix<T> expected = solution();
  for (const Scene& scene : every_scene()) {
    check_capture_around(scene, [&](cudaStream_t) {
      for (auto* const allocate : {tandem_malloc_device, tandem_malloc_pinned}) {
        void* memory = nullptr;
        CHECK(allocate(&memory, Index{1} << 22) == 0);
        CHECK(tandem_free(memory) == 0);
      }
      CHECK(testing::same_bits(solution().view(), expected.view()));
    });
  }
}

TEST_CASE("a call on device arrays is refused if its stream is part of a capture", "[cuda][capture][gpu]") {
  const Problem<T> problem({Routine::gesv, 100, 1});
  const Setup on_device{.placement = {Memory::device}};
  const testing::Array<T> cell(Memory::device, 1, 1);
  for (const Scene& scene : every_scene()) {
    Trial<T> refused(problem, on_device);
    Trial<T> on_legacy_stream(problem, on_device);
    check_capture_around(scene, [&](cudaStream_t stream) {
      const T one = 1;
      tandem_set_stream(stream);
      CHECK(refused.invoke() == TANDEM_ERROR_UNSUPPORTED);
      CHECK_THAT(tandem_last_error(), ContainsSubstring("CUDA graph"));
      CHECK(tandem_copy_matrix(1, 1, sizeof one, &one, 1, cell.data(), 1) == TANDEM_ERROR_UNSUPPORTED);
      tandem_set_stream(nullptr);
      CHECK(on_legacy_stream.invoke() == (scene.blocking ? TANDEM_ERROR_UNSUPPORTED : 0));
    });
    CHECK(refused.outcome() == problem.input());
    if (!scene.blocking) CHECK_THAT(problem.defect(on_legacy_stream.outcome()), is_empty());
  }
}

TEST_CASE("a thread keeps its capture mode", "[cuda][capture][gpu]") {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeThreadLocal;
  REQUIRE(cudaThreadExchangeStreamCaptureMode(&mode) == cudaSuccess);
  CHECK(mode == cudaStreamCaptureModeGlobal);
  CHECK_THAT(Problem<T>({Routine::gesv, 100, 1}).defect_under({}), is_empty());
  REQUIRE(cudaThreadExchangeStreamCaptureMode(&mode) == cudaSuccess);
  CHECK(mode == cudaStreamCaptureModeThreadLocal);
}

}  // namespace
}  // namespace tandem::suite
