#include "support/host_lapack.hpp"
#include "testers/peer.hpp"

namespace tandem::testing {
namespace {

class HostLapack final : public Peer {
 public:
  [[nodiscard]] Versions versions() const override { return {{"lapack", host::version()}}; }
  [[nodiscard]] bool host_only() const override { return true; }
  [[nodiscard]] bool solves(const Case& /*spec*/) const override { return true; }

  Measurement measure(Workload& workload, Memory memory, const Protocol& protocol) override {
    return measure_peer(workload, memory, protocol,
                        [&] { return Run{[&workload] { return workload.run_host_lapack(); }}; });
  }
};

}  // namespace

PeerOffer host_lapack_peer() {
  return {.name = "lapack",
          .start = []() -> std::unique_ptr<Peer> { return std::make_unique<HostLapack>(); }};
}

}  // namespace tandem::testing
