// Tandem beside a program that uses CUDA itself: its memory, its streams and its context.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <chrono>
#include <thread>

#include "catch.hpp"
#include "problem.hpp"
#include "tandem/tandem.h"

namespace tandem::suite {
namespace {

using T = double;

std::size_t bytes_of(const Matrix<T>& a) { return a.ld() * a.cols() * sizeof(T); }

/// Factors the problem's matrix, which lies at `a`, and judges the result.
std::string defect_at(const Problem<T>& problem, T* a) {
  Outcome<T> outcome{problem.input()};
  outcome.info = invoke<T>(problem.call(), {a, outcome.a.rows(), outcome.a.cols(), outcome.a.ld()},
                           outcome.ipiv.data(), {});
  REQUIRE(cudaMemcpy(outcome.a.data(), a, bytes_of(outcome.a), cudaMemcpyDefault) == cudaSuccess);
  return problem.defect(outcome);
}

TEST_CASE("managed memory is used where it is", "[cuda][gpu]") {
  const Problem<T> problem({GENERATE(Routine::getrf, Routine::potrf), 700});
  const Matrix<T>& input = problem.input().a;
  void* managed = nullptr;
  REQUIRE(cudaMallocManaged(&managed, bytes_of(input)) == cudaSuccess);
  std::memcpy(managed, input.data(), bytes_of(input));
  CHECK_THAT(defect_at(problem, static_cast<T*>(managed)), is_empty());
  CHECK(cudaFree(managed) == cudaSuccess);
}

TEST_CASE("an array may be registered with CUDA wholly or in part", "[cuda][gpu]") {
  const Problem<T> problem({GENERATE(Routine::getrf, Routine::potrf), 700});
  Outcome<T> outcome{problem.input()};
  REQUIRE(cudaHostRegister(outcome.a.data(), bytes_of(outcome.a) / GENERATE(1, 2), 0) == cudaSuccess);
  outcome.info = invoke<T>(problem.call(), outcome.a.view(), outcome.ipiv.data(), {});
  CHECK(cudaHostUnregister(outcome.a.data()) == cudaSuccess);
  CHECK_THAT(problem.defect(outcome), is_empty());
}

TEST_CASE("work on device arrays starts after what the thread's stream holds", "[cuda][gpu]") {
  const Problem<T> problem({Routine::getrf, 300});
  const Matrix<T>& input = problem.input().a;
  const testing::Array<T> source(Memory::device, input);
  const testing::Array<T> a(Memory::device, input);
  REQUIRE_THAT(defect_at(problem, a.data()), is_empty());  // Loading a kernel may wait for every stream.

  cudaStream_t stream = nullptr;
  if (GENERATE(false, true))
    REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  const auto nap = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  REQUIRE(cudaLaunchHostFunc(stream, nap, nullptr) == cudaSuccess);
  REQUIRE(cudaMemcpyAsync(a.data(), source.data(), bytes_of(input), cudaMemcpyDefault, stream) ==
          cudaSuccess);
  tandem_set_stream(stream);
  const std::string defect = defect_at(problem, a.data());
  tandem_set_stream(nullptr);
  CHECK_THAT(defect, is_empty());
  if (stream != nullptr) CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}

TEST_CASE("a thread keeps its CUDA context, or its lack of one", "[cuda][gpu]") {
  auto* const get = reinterpret_cast<decltype(&cuCtxGetCurrent)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"));
  REQUIRE(get != nullptr);
  const Problem<T> problem({Routine::gesv, 100, 1});
  const bool has_context = GENERATE(false, true);
  CUcontext before = nullptr;
  CUcontext after = nullptr;
  std::string defect;
  std::thread([&] {
    if (has_context) cudaSetDevice(0);
    get(&before);
    defect = problem.defect_under({});
    get(&after);
  }).join();
  CHECK_THAT(defect, is_empty());
  CHECK((before != nullptr) == has_context);
  CHECK(after == before);
}

}  // namespace
}  // namespace tandem::suite
