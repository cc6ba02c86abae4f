// OpenBLAS 0.3.21's complex gemv and dot read one element past the end of a vector. For a row of a matrix
// that is up to a column past the matrix, where a sanitizer's allocator may have mapped nothing. So every
// block gets a padding. It is poisoned, so instrumented code that enters it is still reported.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

extern "C" {
void* __interceptor_malloc(std::size_t bytes);
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* begin, std::size_t bytes);
}

namespace {

constexpr std::size_t longest_column = std::size_t{64} << 10;

// The sanitizer itself calls malloc while it starts, when it cannot poison yet.
bool started = false;
[[gnu::constructor]] void start() { started = true; }

}  // namespace

extern "C" void* malloc(std::size_t size) noexcept {
  const std::size_t padding = started ? std::min({size, longest_column, SIZE_MAX - size}) : 0;
  auto* const block = static_cast<std::byte*>(__interceptor_malloc(size + padding));
  if (block != nullptr && padding > 0 && __asan_poison_memory_region != nullptr)
    __asan_poison_memory_region(block + size, padding);
  return block;
}

void* operator new(std::size_t size) {
  if (void* const block = std::malloc(size)) return block;
  throw std::bad_alloc();
}
void* operator new[](std::size_t size) { return operator new(size); }
