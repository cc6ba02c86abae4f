#include "support/matrix.hpp"

#include <sys/mman.h>

#include <new>

namespace tandem::testing {

std::shared_ptr<void> allocate_on_host(Index bytes) {
  constexpr Index worth_huge_pages = Index{32} << 20;
  const auto size = static_cast<std::size_t>(bytes);
  if (bytes < worth_huge_pages) return {::operator new(size), [](void* block) { ::operator delete(block); }};

  void* const block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw std::bad_alloc();
  madvise(block, size, MADV_HUGEPAGE);  // only a hint: a refusal changes nothing
  return {block, [size](void* mapped) { munmap(mapped, size); }};
}

}  // namespace tandem::testing
