#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace tandem::testing {

void parallel_for(Index count, Index cost, const std::function<void(Range)>& body) {
  constexpr Index elements_worth_a_thread = Index{1} << 18;
  constexpr Index pieces_per_thread = 4;  // evens out the work on a triangle
  static const Index cores = std::max(1U, std::thread::hardware_concurrency());

  const Index threads = std::min({cores, count, count * cost / elements_worth_a_thread});
  if (threads <= 1) {
    body({0, count});
    return;
  }

  const Index piece = std::max<Index>(1, count / (threads * pieces_per_thread));
  std::atomic<Index> next = 0;
  const auto work = [&] {
    for (Index begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece)) {
      body({begin, std::min(count, begin + piece)});
    }
  };
  // No pool: nothing is left running to disturb a timing or a fork.
  std::vector<std::jthread> others;
  for (Index thread = 1; thread < threads; ++thread) others.emplace_back(work);
  work();
}

}  // namespace tandem::testing
