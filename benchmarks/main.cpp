// tandem-bench: the testers' problems, timed with care beside the libraries that Tandem competes with.
#include "testers/program.hpp"

#ifdef TANDEM_HAVE_CUSOLVER
#include "cuda_peers.hpp"
#endif

int main(int argc, char** argv) {
  using namespace tandem::testing;
  Program bench{
      .name = "tandem-bench",
      .purpose = "Times Tandem and its peers on the same matrices, and checks their results.",
      .peers = {host_lapack_peer()},
      .benchmark = true,
  };
#ifdef TANDEM_HAVE_CUSOLVER
  const std::vector<PeerOffer> on_gpu = cuda::peers();
  bench.peers.insert(bench.peers.begin(), on_gpu.begin(), on_gpu.end());
#endif
  return run_program(bench, argc, argv);
}
