// The rate of the symv/hemv kernel beside cuBLAS's and the card's copy rate. The times come from device
// events around batches of calls, since a wall clock around one call hides a kernel of a few microseconds.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <sstream>
#include <vector>

#include "checks/probe.hpp"
#include "cuda_resources.hpp"
#include "device/context.hpp"
#include "device/lease.hpp"
#include "device_clock.hpp"
#include "gpublas/hermitian/hermitian.hpp"
#include "support/generate.hpp"
#include "testers/plan.hpp"
#include "testers/sizes.hpp"

namespace tandem::testing {
namespace {

using cuda::check;
using cuda::on_default_stream;
using cuda::seconds_per_call;

constexpr const char* usage =
    "usage: hemv_rate PRECISIONS TRIANGLES ORDERS [PADDING]\n"
    "  such as: hemv_rate dz LU 1000,4096:16384:x2 1\n"
    "  The leading dimension is the order plus PADDING, which is 0 by default.\n";

struct Request {
  std::string precisions;
  std::string triangles;
  std::vector<Index> orders;
  Index padding = 0;
};

Request parse(const std::vector<std::string>& words) {
  if (words.size() != 3 && words.size() != 4)
    throw std::invalid_argument("three or four arguments are needed");
  Request request{words[0], words[1], {}, words.size() == 4 ? parse_count(words[3]) : 0};
  if (request.precisions.find_first_not_of("sdcz") != std::string::npos)
    throw std::invalid_argument("a precision is s, d, c or z");
  if (request.triangles.find_first_not_of("LU") != std::string::npos)
    throw std::invalid_argument("a triangle is L or U");
  std::istringstream list(words[2]);
  for (std::string item; std::getline(list, item, ',');) {
    for (const Index n : parse_range(item)) {
      if (n == 0) throw std::invalid_argument("an order is at least 1");
      request.orders.push_back(n);
    }
  }
  return request;
}

cuda::Stopwatch on_queue(gpu::Queue& queue) {
  return [&queue](const std::function<void()>& work) {
    const auto begin = queue.stream().record(gpu::Wait::timed);
    work();
    const auto end = queue.stream().record(gpu::Wait::timed);
    end->synchronize();
    return end->seconds_since(*begin);
  };
}

/// A matrix, as many times as asked.
template <Scalar T>
class Copies {
 public:
  explicit Copies(const Matrix<T>& a, Index count = 1) : shape_(a.view()) {
    for (Index i = 0; i < count; ++i) {
      const void* const source = i == 0 ? a.data() : blocks_.front().get();
      blocks_.push_back(cuda::allocate(bytes()));
      check(cudaMemcpy(blocks_.back().get(), source, bytes(), cudaMemcpyDefault), "copying up");
    }
    check(cudaDeviceSynchronize(), "copying up");  // Tandem's queues do not wait for the default stream
  }

  /// The copies take turns.
  [[nodiscard]] DeviceView<T> view(Index turn = 0) const {
    return {static_cast<T*>(blocks_[turn % blocks_.size()].get()), shape_.rows(), shape_.cols(), shape_.ld()};
  }

  [[nodiscard]] Matrix<T> download() const {
    Matrix<T> a(shape_.rows(), shape_.cols(), shape_.ld() - shape_.rows());
    check(cudaMemcpy(a.data(), view().data(), bytes(), cudaMemcpyDeviceToHost), "copying down");
    return a;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return shape_.ld() * shape_.cols() * sizeof(T); }

  MatrixView<const T> shape_;  ///< its elements are never read
  std::vector<cuda::Owned<void*>> blocks_;
};

class Bench {
 public:
  explicit Bench(gpu::CardId card) : lease_(card, core::settings(), "hemv_rate") {
    check(cudaSetDevice(card.ordinal), "cudaSetDevice");
    check(cudaDeviceGetAttribute(&cache_bytes_, cudaDevAttrL2CacheSize, card.ordinal),
          "asking for L2's size");
    blas_ = cuda::create(cublasCreate, cublasDestroy, "cublasCreate");
    check(cublasSetAtomicsMode(blas_.get(), CUBLAS_ATOMICS_NOT_ALLOWED), "cublasSetAtomicsMode");
    copy_rate_ = cuda::copy_rate();
    fmt::print("# card: {}\n# copy: {:.0f} GB/s, read plus written\n", lease_.properties().description,
               copy_rate_ / 1e9);
    fmt::print("# GB/s: of one triangle; share: of the copy's; ratio: cuBLAS's time over Tandem's\n");
    fmt::print(
        "# routine      n     ld uplo        us   GB/s  share cublas_us   GB/s  share  ratio    error  "
        "status\n");
  }

  /// False if a result differs from cuBLAS's by more than rounding.
  template <Scalar T>
  bool run(const Request& request, Index n) {
    constexpr double most_copies = 1024;
    const double bytes = static_cast<double>(n * (n + 1)) / 2 * sizeof(T);
    // Not Hermitian, so that a look at the wrong triangle shows.
    Matrix<T> matrix = generate<T>(n, n, {}, request.padding);
    for (Index i = 0; i < n; ++i) matrix(i, i) = std::real(matrix(i, i));
    // By the time that a copy has its next turn, the others have passed through L2 several times over.
    const Copies<T> a(matrix, static_cast<Index>(std::min(1 + 4.0 * cache_bytes_ / bytes, most_copies)));
    const Copies<T> x(generate<T>(n, 1, {.seed = 2}));
    Matrix<T> unwritten(n, 1);
    fill(unwritten.view(), poison<T>());

    bool passed = true;
    for (const char triangle : request.triangles) {
      const Uplo uplo{triangle};
      const Copies<T> their_y(unwritten);
      const Copies<T> our_y(unwritten);
      const double theirs = seconds_per_call(on_default_stream, bytes, [&](Index turn) {
        cublas_hemv(uplo, a.view(turn), x.view(), their_y.view());
      });
      gpu::Queue& queue = lease_.context().panel;
      const double ours = seconds_per_call(on_queue(queue), bytes, [&](Index turn) {
        gpu::hemv<T>(queue, uplo, T(1), a.view(turn), x.view(), T(0), our_y.view());
      });
      const double error = difference(our_y.download(), their_y.download());
      passed = passed && passes(error);
      fmt::print("{:<9} {:6} {:6} {:>4} {} {} {:6.2f} {:8.2g}  {}\n",
                 pick<T>("ssymv", "dsymv", "chemv", "zhemv"), n, matrix.ld(), triangle, figures(bytes, ours),
                 figures(bytes, theirs), theirs / ours, error, passes(error) ? "ok" : "failed");
      std::fflush(stdout);
    }
    return passed;
  }

 private:
  template <Scalar T>
  void cublas_hemv(Uplo uplo, DeviceView<T> a, DeviceView<T> x, DeviceView<T> y) const {
    using cuda::Elements;
    T one = 1;
    T zero = 0;
    check(pick<T>(cublasSsymv, cublasDsymv, cublasChemv, cublasZhemv)(
              blas_.get(), cuda::fill_mode(uplo), cuda::narrow(a.rows()), Elements{&one}, Elements{a.data()},
              cuda::narrow(a.ld()), Elements{x.data()}, 1, Elements{&zero}, Elements{y.data()}, 1),
          "cublas hemv");
  }

  /// In units of rounding. Each entry is a sum of n terms whose moduli average 1/4 or more.
  template <Scalar T>
  static double difference(const Matrix<T>& ours, const Matrix<T>& theirs) {
    double worst = 0;
    for (Index i = 0; i < ours.rows(); ++i) worst = worse(worst, std::abs(ours(i) - theirs(i)));
    return worst / (static_cast<double>(ours.rows()) / 4 * eps<T>);
  }

  [[nodiscard]] std::string figures(double bytes, double seconds) const {
    const double rate = bytes / seconds;
    return fmt::format("{:9.1f} {:6.0f} {:5.1f}%", seconds * 1e6, rate / 1e9, 100 * rate / copy_rate_);
  }

  gpu::Lease lease_;
  cuda::Owned<cublasHandle_t> blas_;
  int cache_bytes_ = 0;
  double copy_rate_ = 0;
};

ExitStatus carry_out(const Request& request) {
  core::Settings settings = core::settings();
  settings.backend = core::Backend::cuda;
  Bench bench(gpu::card_for_host_arrays(settings));
  bool passed = true;
  for (const char precision : request.precisions) {
    for (const Index n : request.orders) {
      if (precision == 's') passed &= bench.run<float>(request, n);
      if (precision == 'd') passed &= bench.run<double>(request, n);
      if (precision == 'c') passed &= bench.run<std::complex<float>>(request, n);
      if (precision == 'z') passed &= bench.run<std::complex<double>>(request, n);
    }
  }
  return passed ? exit_passed : exit_failed;
}

}  // namespace
}  // namespace tandem::testing

int main(int argc, char** argv) {
  using namespace tandem;
  try {
    return testing::carry_out(testing::parse({argv + 1, argv + argc}));
  } catch (const std::invalid_argument& error) {
    fmt::print(stderr, "hemv_rate: {}\n{}", error.what(), testing::usage);
    return testing::exit_usage;
  } catch (const std::exception& error) {
    fmt::print(stderr, "hemv_rate: {}\n", error.what());
    const auto* const ours = dynamic_cast<const core::Error*>(&error);
    const bool no_gpu = ours != nullptr && ours->failure() == core::Failure::unavailable;
    return no_gpu ? testing::exit_no_gpu : testing::exit_failed;
  }
}
