#include "device/discovery/ranks.hpp"

#include <array>
#include <charconv>
#include <cstdlib>
#include <string_view>

namespace tandem::gpu {
namespace {

/// A launcher passes on the variables of the one that it runs under, so the inner ones come first.
constexpr std::array rank_variables{
    "LOCAL_RANK",                  // torchrun
    "OMPI_COMM_WORLD_LOCAL_RANK",  // Open MPI
    "MV2_COMM_WORLD_LOCAL_RANK",   // MVAPICH 2
    "MVP_COMM_WORLD_LOCAL_RANK",   // MVAPICH 3 and later
    "MPI_LOCALRANKID",             // Hydra, for MPICH and Intel MPI
    "PALS_LOCAL_RANKID",
    "FLUX_TASK_LOCAL_ID",
    "SLURM_LOCALID",
};

}  // namespace

std::optional<int> local_rank() {
  for (const char* const name : rank_variables) {
    const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
    const std::string_view text = value != nullptr ? value : "";
    int rank = 0;
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), rank);
    if (error == std::errc() && rest == text.end() && rank >= 0) return rank;
  }
  return std::nullopt;
}

int card_for_rank(int rank, int cards, const std::function<bool(int card)>& is_in_use) {
  const int dealt = rank % cards;
  for (int step = 0; step < cards; ++step) {
    if (const int card = (dealt + step) % cards; is_in_use(card)) return card;
  }
  return dealt;
}

}  // namespace tandem::gpu
