// Which card a process takes when a launcher has started several on its node.
#pragma once

#include <functional>
#include <optional>

namespace tandem::gpu {

/// The process's number among those on its node, from the environment. None without a launcher.
std::optional<int> local_rank();

/// Deals the ranks out in turn, but keeps a process to a card that it uses already, on any of its threads.
int card_for_rank(int rank, int cards, const std::function<bool(int card)>& is_in_use);

}  // namespace tandem::gpu
