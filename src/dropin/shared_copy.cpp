#include "dropin/shared_copy.hpp"

#include <cstring>
#include <memory>

#include "core/process.hpp"
#include "core/threads.hpp"

namespace tandem::api::dropin {
namespace {

constexpr int most_copy_threads = 16;
/// In elements. With a stride that is a power of two, lines from further ahead evict each other.
constexpr Index prefetch_distance = 12;

/// Never destroyed, since other threads may still copy at exit.
struct Copiers {
  constexpr Copiers() : pool() {}
  ~Copiers() {}  // NOLINT(modernize-use-equals-default)

  union {
    core::ThreadPool pool;
  };
  std::atomic<bool> in_use = false;
};
constinit Copiers copiers;

/// No hardware prefetcher follows a stride across pages.
template <Index bytes>
void copy_elements(const Copy& copy, Index begin, Index end) {
  const Index x_step = copy.incx * bytes;
  const Index y_step = copy.incy * bytes;
  const std::byte* const x = copy.x;
  std::byte* const y = copy.y;
  for (Index i = begin; i < end; ++i) {
    const Index ahead = std::min(i + prefetch_distance, end - 1);
    __builtin_prefetch(x_step >= y_step ? x + ahead * x_step : y + ahead * y_step, 0, 2);
    std::memcpy(y + i * y_step, x + i * x_step, bytes);
  }
}

void copy_part(const Copy& copy, Index begin, Index end) {
  if (copy.element_bytes == 4) copy_elements<4>(copy, begin, end);
  if (copy.element_bytes == 8) copy_elements<8>(copy, begin, end);
  if (copy.element_bytes == 16) copy_elements<16>(copy, begin, end);
}

}  // namespace

bool start_copy_threads() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { core::in_each_child([] { std::construct_at(&copiers); }); });
  const int cores = core::cores();
  return cores > 1 && copiers.pool.resize(std::min(cores, most_copy_threads));
}

bool copy_on_threads(const Copy& copy) {
  const int shares = copiers.pool.size();
  if (shares == 0 || copiers.in_use.exchange(true)) return false;
  copiers.pool.run(shares, [copy, shares](int share) {
    copy_part(copy, copy.n * share / shares, copy.n * (share + 1) / shares);
  });
  copiers.in_use.store(false, std::memory_order_release);
  return true;
}

void copy_alone(const Copy& copy) { copy_part(copy, 0, copy.n); }

}  // namespace tandem::api::dropin
