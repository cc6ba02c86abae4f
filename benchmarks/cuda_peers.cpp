#include "cuda_peers.hpp"

#include <cublasXt.h>

#include <optional>

#include "cusolver/batched.hpp"
#include "cusolver/general.hpp"
#include "cusolver/hermitian.hpp"
#include "cusolver/level3.hpp"
#include "cusolver/linear.hpp"
#include "cusolver/qr.hpp"
#include "cusolver/refinement.hpp"
#include "cusolver/svd.hpp"
#include "device_clock.hpp"

namespace tandem::testing::cuda {
namespace {

Setup cublas_setup(const Case& spec) {
  return spec.batch > 0 ? cublas_batched_setup(spec) : level3_setup(spec);
}

Setup setup_for(const Case& spec) {
  if (spec.batch > 0) return cusolver_batched_setup(spec);
  for (const auto family : {linear_setup, qr_setup, hermitian_setup, svd_setup, general_setup}) {
    if (const Setup setup = family(spec)) return setup;
  }
  return nullptr;
}

std::string library_version(auto get_property) {
  std::string text;
  for (const libraryPropertyType part : {MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL}) {
    int value = 0;
    check(get_property(part, &value), "asking for a version");
    if (!text.empty()) text += '.';
    text += std::to_string(value);
  }
  return text;
}

std::string cuda_version(cudaError_t (*get_version)(int*)) {
  int value = 0;
  check(get_version(&value), "asking for a version");
  return std::to_string(value / 1000) + '.' + std::to_string(value % 1000 / 10);
}

class Cusolver final : public Peer {
 public:
  explicit Cusolver(std::optional<LowPrecision> low) : low_(low) {}

  [[nodiscard]] Versions versions() const override {
    return {
        {"cusolver", library_version(cusolverGetProperty)},
        {"cublas", library_version(cublasGetProperty)},
        {"cuda_runtime", cuda_version(cudaRuntimeGetVersion)},
        {"cuda_driver", cuda_version(cudaDriverGetVersion)},
    };
  }

  [[nodiscard]] bool host_only() const override { return false; }
  [[nodiscard]] bool solves(const Case& spec) const override {
    return low_ ? Refinement::exists_for(spec) : setup_for(spec) != nullptr;
  }

  Measurement measure(Workload& workload, Memory memory, const Protocol& protocol) override {
    return measure_peer(workload, memory, protocol, [&]() -> Run {
      const auto task = std::make_shared<Task>(handles_, workload, [this](Task& t) { add_steps(t); });
      return run_of(task);
    });
  }

 private:
  void add_steps(Task& task) const {
    const Setup setup = setup_for(task.spec());
    if (!task.spec().refines()) return setup(task);
    beside_b(task, [&] {
      if (low_) return refine(task, *low_);
      setup(task);
      return task.array("b");
    });
  }

  std::optional<LowPrecision> low_;
  Handles handles_;
};

/// With cudaMemcpy for host arrays.
class Cublas final : public Peer {
 public:
  static bool has(const Case& spec) { return cublas_setup(spec) != nullptr; }

  [[nodiscard]] Versions versions() const override {
    return {{"cublas", library_version(cublasGetProperty)}};
  }
  [[nodiscard]] bool host_only() const override { return false; }
  [[nodiscard]] bool solves(const Case& spec) const override { return has(spec); }

  Measurement measure(Workload& workload, Memory memory, const Protocol& protocol) override {
    return measure_peer(workload, memory, protocol, [&]() -> Run {
      const auto task = std::make_shared<Task>(handles_, workload, cublas_setup(workload.spec()));
      return run_of(task);
    });
  }

 private:
  Handles handles_;
};

/// NVBLAS's engine, which streams host arrays in tiles. Its time is that of the best of three tile sizes.
class CublasXt final : public Peer {
 public:
  static bool has(const Case& spec) { return spec.name() == "dgemm"; }

  CublasXt() {
    int device = 0;
    check(cudaGetDevice(&device), "cudaGetDevice");
    check(cublasXtDeviceSelect(handle_.get(), 1, &device), "cublasXtDeviceSelect");
  }

  [[nodiscard]] Versions versions() const override {
    return {{"cublas", library_version(cublasGetProperty)}};
  }
  [[nodiscard]] bool host_only() const override { return true; }
  [[nodiscard]] bool solves(const Case& spec) const override { return has(spec); }

  Measurement measure(Workload& workload, Memory memory, const Protocol& protocol) override {
    Measurement best;
    for (const int tile : {1024, 2048, 4096}) {
      const Measurement each = measure_peer(workload, memory, protocol, [&]() -> Run {
        check(cublasXtSetBlockDim(handle_.get(), tile), "cublasXtSetBlockDim");
        return {[&] { return multiply(workload); }};
      });
      if (!best.seconds() || (each.seconds() && each.seconds() < best.seconds())) best = each;
    }
    return best;
  }

 private:
  [[nodiscard]] Index multiply(const Workload& workload) const {
    const Case& spec = workload.spec();
    const auto operands = workload.operands();
    const DeviceArray a{operands.at("a").storage}, b{operands.at("b").storage}, c{operands.at("c").storage};
    const double alpha = tester_alpha;
    const double beta = 0;
    check(cublasXtDgemm(handle_.get(), spec.trans == Op::none ? CUBLAS_OP_N : CUBLAS_OP_T, CUBLAS_OP_N,
                        spec.m, spec.n, spec.k, &alpha, a.elements(), a.ld, b.elements(), b.ld, &beta,
                        c.elements(), c.ld),
          "cublasXtDgemm");
    return 0;
  }

  Owned<cublasXtHandle_t> handle_ = create(cublasXtCreate, cublasXtDestroy, "cublasXtCreate");
};

/// gehrd reads what is left of its active block once for each column. This peer solves nothing: its time is
/// that of those reads at the rate of a copy on the device.
class CopyRate final : public Peer {
 public:
  static bool bounds(const Case& spec) { return spec.routine == Routine::gehrd; }

  [[nodiscard]] Versions versions() const override { return {}; }
  [[nodiscard]] bool host_only() const override { return false; }
  [[nodiscard]] bool solves(const Case& spec) const override { return bounds(spec); }

  Measurement measure(Workload& workload, Memory /*memory*/, const Protocol& /*protocol*/) override {
    const auto n = static_cast<double>(workload.spec().active.size());
    const double bytes = n * n * n / 3 * static_cast<double>(workload.spec().element_size());
    Measurement result;
    result.samples = {bytes / rate_};
    return result;
  }

 private:
  double rate_ = copy_rate();
};

/// Starts a peer on the card that Tandem uses, which TANDEM_GPU may have chosen.
template <class P>
std::unique_ptr<Peer> start(auto... arguments) {
  const Array<float> probe(Memory::device, 1, 1);
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, probe.data()), "cudaPointerGetAttributes");
  check(cudaSetDevice(attributes.device), "cudaSetDevice");
  return std::make_unique<P>(arguments...);
}

template <LowPrecision Low>
PeerOffer refining(const char* name) {
  return {.name = name,
          .needs_gpu = true,
          .only_with = [](const Case& spec) { return spec.refines(); },
          .start = [] { return start<Cusolver>(Low); }};
}

}  // namespace

std::vector<PeerOffer> peers() {
  return {
      {.name = "cusolver", .needs_gpu = true, .start = [] { return start<Cusolver>(std::nullopt); }},
      refining<LowPrecision::fp32>("cusolver_fp32"),
      refining<LowPrecision::tf32>("cusolver_tf32"),
      refining<LowPrecision::fp16>("cusolver_fp16"),
      {.name = "cublas",
       .needs_gpu = true,
       .only_with = Cublas::has,
       .start = [] { return start<Cublas>(); }},
      {.name = "cublasxt",
       .needs_gpu = true,
       .only_with = CublasXt::has,
       .start = [] { return start<CublasXt>(); }},
      {.name = "copy_rate",
       .needs_gpu = true,
       .only_with = CopyRate::bounds,
       .start = [] { return start<CopyRate>(); }},
  };
}

}  // namespace tandem::testing::cuda
