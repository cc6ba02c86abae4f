#include "support/parallel.hpp"

#include <algorithm>

#include "core/threads.hpp"

namespace tandem::testing {

void parallel_for(Index count, Index cost, const std::function<void(Range)>& body) {
  constexpr Index elements_worth_a_thread = Index{1} << 18;
  constexpr Index blocks_per_thread = 4;  // evens out the work on a triangle

  const Index worth = std::min(count, count * cost / elements_worth_a_thread);
  if (worth <= 1) return body({0, count});

  const Index threads = std::min<Index>(worth, core::cores());
  const Index width = std::max<Index>(1, count / (threads * blocks_per_thread));
  // A pool of its own leaves nothing running that could disturb a timing or a fork.
  core::ThreadPool().for_blocks(count, width, threads, [&](Range block, int) { body(block); });
}

}  // namespace tandem::testing
