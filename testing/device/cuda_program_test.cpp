// Tandem beside a program that uses CUDA itself: its memory, its streams and its context.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <chrono>
#include <thread>

#include "catch.hpp"
#include "core/shared_library.hpp"
#include "problem.hpp"
#include "process.hpp"
#include "tandem/tandem.h"

namespace tandem::suite {
namespace {

using T = double;

std::size_t bytes_of(const Matrix<T>& a) { return a.ld() * a.cols() * sizeof(T); }

template <class Function>
Function* driver(const char* name) {
  return core::SharedLibrary({"libcuda.so.1"}).function<Function>(name);
}

/// Factors the problem's matrix, which lies at `a`, and judges the result.
std::string defect_at(const Problem<T>& problem, T* a) {
  Outcome<T> outcome{problem.input()};
  Operands<T> operands = outcome.operands();
  operands.a = {a, outcome.a.rows(), outcome.a.cols(), outcome.a.ld()};
  outcome.info = invoke(problem.call(), operands);
  REQUIRE(cudaMemcpy(outcome.a.data(), a, bytes_of(outcome.a), cudaMemcpyDefault) == cudaSuccess);
  return problem.defect(outcome);
}

TEST_CASE("managed memory is used where it is", "[cuda][gpu]") {
  const Problem<T> problem({GENERATE(Routine::getrf, Routine::potrf, Routine::geqrf, Routine::heevd), 700});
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
  outcome.info = invoke(problem.call(), outcome.operands());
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

TEST_CASE("a queued product returns before its stream reaches it, and keeps its place there", "[cuda][gpu]") {
  constexpr Index n = 1500;
  const std::vector<T> ones(n * n, 1);
  const std::size_t bytes = ones.size() * sizeof(T);
  T* a = nullptr;
  REQUIRE(cudaMalloc(reinterpret_cast<void**>(&a), 4 * bytes) == cudaSuccess);
  T* const c = a + n * n;
  T* const source = c + n * n;
  T* const result = source + n * n;
  REQUIRE(cudaMemset(a, 0, 4 * bytes) == cudaSuccess);
  REQUIRE(cudaMemcpy(source, ones.data(), bytes, cudaMemcpyDefault) == cudaSuccess);
  const auto square = [&] { return tandem_dgemm('N', 'N', n, n, n, 1, a, n, a, n, 0, c, n); };
  REQUIRE(square() == 0);  // Loading a kernel may wait for every stream.

  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  const auto nap = [](void*) { std::this_thread::sleep_for(std::chrono::seconds(1)); };
  REQUIRE(cudaLaunchHostFunc(stream, nap, nullptr) == cudaSuccess);
  REQUIRE(cudaMemcpyAsync(a, source, bytes, cudaMemcpyDefault, stream) == cudaSuccess);
  tandem_queue_on_stream(stream);
  CHECK(square() == 0);
  tandem_set_stream(nullptr);
  CHECK(cudaStreamQuery(stream) == cudaErrorNotReady);
  REQUIRE(cudaMemcpyAsync(result, c, bytes, cudaMemcpyDefault, stream) == cudaSuccess);
  REQUIRE(cudaStreamSynchronize(stream) == cudaSuccess);

  std::vector<T> product(ones.size());
  REQUIRE(cudaMemcpy(product.data(), result, bytes, cudaMemcpyDefault) == cudaSuccess);
  CHECK(std::ranges::count(product, n) == n * n);
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
  CHECK(cudaFree(a) == cudaSuccess);
}

TEST_CASE("a thread keeps its CUDA context, or its lack of one", "[cuda][gpu]") {
  auto* const get = driver<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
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

TEST_CASE("calls work again after the program has reset the card", "[cuda][gpu]") {
  if (respawn()) return;
  const Problem<T> problem({Routine::gesv, 700, 1});
  CHECK_THAT(problem.defect_under({}), is_empty());
  REQUIRE(cudaSetDevice(0) == cudaSuccess);
  REQUIRE(cudaDeviceReset() == cudaSuccess);
  CHECK_THAT(problem.defect_under({}), is_empty());
  CHECK(tandem_release_memory() == 0);
  CHECK(tandem_memory_usage("device") == 0);
}

/// Takes the card's memory, down to about that many bytes.
class Hoard {
 public:
  explicit Hoard(std::size_t left) {
    void* spared = nullptr;
    REQUIRE(cudaMalloc(&spared, left) == cudaSuccess);
    for (std::size_t bytes = std::size_t{1} << 34; bytes >= std::size_t{1} << 24; bytes /= 2) {
      for (void* block = nullptr; cudaMalloc(&block, bytes) == cudaSuccess;)
        blocks_.emplace_back(block, cudaFree);
    }
    REQUIRE(cudaFree(spared) == cudaSuccess);
  }

 private:
  std::vector<std::unique_ptr<void, cudaError_t (*)(void*)>> blocks_;
};

TEST_CASE("a card that others have filled since the last call is a named error", "[cuda][gpu][fills]") {
  const Problem<T> problem({Routine::gesv, 300, 1});
  REQUIRE_THAT(problem.defect_under({}), is_empty());
  {
    const Hoard hoard(0);
    const Outcome<T> outcome = problem.run();
    CHECK(outcome.info == TANDEM_ERROR_MEMORY);
    CHECK(outcome == problem.input());
  }
  CHECK_THAT(problem.defect_under({}), is_empty());
}

TEST_CASE("a call on a nearly full card gives back what earlier ones kept", "[cuda][gpu][fills]") {
  const Problem<T> problem({Routine::gesv, 2000, 1});
  REQUIRE(tandem_release_memory() == 0);
  REQUIRE_THAT(problem.defect_under({}), is_empty());
  const Index kept = tandem_memory_usage("device");
  REQUIRE(kept > 0);
  const Hoard hoard(std::size_t{320} << 20);
  const auto free_bytes = [] {
    std::size_t free = 0;
    std::size_t total = 0;
    REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
    return static_cast<Index>(free);
  };
  const Index before = free_bytes();
  CHECK_THAT(problem.defect_under({}), is_empty());
  CHECK(tandem_memory_usage("device") == 0);
  CHECK(free_bytes() >= before + kept / 2);
}

// The process is new, so cuBLAS starts and each kernel loads with what little is left.
TEST_CASE("under auto, every routine is right on a card that is nearly full", "[cuda][gpu][stress][fills]") {
  if (respawn({{"TANDEM_BACKEND", "auto"}})) return;
  std::vector<Problem<T>> problems;
  for (const Call& call : every_algorithm(200, 2)) problems.emplace_back(call);
  for (const std::size_t megabytes : {0, 64, 160, 256, 320, 384, 512, 1024}) {
    const Hoard hoard(megabytes << 20);
    for (const Problem<T>& problem : problems) {
      INFO(problem.call() << ", " << megabytes << " MiB left");
      CHECK_THAT(problem.defect_under({}), is_empty());
    }
    if (megabytes == 0) CHECK(tandem_memory_usage("device_peak") == 0);
  }
  CHECK(tandem_memory_usage("device_peak") > 0);
}

TEST_CASE("an array of another context is refused", "[cuda][gpu]") {
  CUcontext context = nullptr;
  REQUIRE(driver<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2")(&context, 0, 0) == CUDA_SUCCESS);
  void* a = nullptr;
  CHECK(cudaMalloc(&a, sizeof(T)) == cudaSuccess);
  CHECK(tandem_dpotrf('L', 1, static_cast<T*>(a), 1) == TANDEM_ERROR_UNSUPPORTED);
  CHECK(driver<decltype(cuCtxDestroy)>("cuCtxDestroy_v2")(context) == CUDA_SUCCESS);
}

}  // namespace
}  // namespace tandem::suite
