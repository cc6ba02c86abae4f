#include "support/matrix.hpp"

#include <sys/mman.h>

#include <cstddef>
#include <new>

extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void* begin, std::size_t bytes);

namespace tandem::testing {

std::shared_ptr<void> allocate_on_heap(Index bytes, Index guard_bytes) {
  auto* const block = static_cast<std::byte*>(::operator new(static_cast<std::size_t>(bytes + guard_bytes)));
  if (__asan_poison_memory_region != nullptr)
    __asan_poison_memory_region(block + bytes, static_cast<std::size_t>(guard_bytes));
  return {block, [](void* allocated) { ::operator delete(allocated); }};
}

std::shared_ptr<void> allocate_on_host(Index bytes, Index guard_bytes) {
  constexpr Index worth_huge_pages = Index{32} << 20;
  if (bytes < worth_huge_pages) return allocate_on_heap(bytes, guard_bytes);

  const auto size = static_cast<std::size_t>(bytes + guard_bytes);
  void* const block = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw std::bad_alloc();
  madvise(block, size, MADV_HUGEPAGE);  // only a hint: a refusal changes nothing
  return {block, [size](void* mapped) { munmap(mapped, size); }};
}

}  // namespace tandem::testing
