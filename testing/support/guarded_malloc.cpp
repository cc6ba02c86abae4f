// A malloc to preload, whose blocks end where unmapped pages begin. A read past an array then faults every
// time, even in a library that no sanitizer sees into. Addresses are never used twice.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_realloc(void* block, std::size_t size);
void __libc_free(void* block);
}

namespace {

/// Smaller blocks are too many to have a mapping each.
constexpr std::size_t smallest_guarded = 1024;
constexpr std::size_t arena_bytes = std::size_t{1} << 37;

std::byte* forbid(void* address, std::size_t bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address != nullptr ? MAP_FIXED : 0);
  void* const pages = mmap(address, bytes, PROT_NONE, flags, -1, 0);
  if (pages == MAP_FAILED) std::abort();
  return static_cast<std::byte*>(pages);
}

std::byte* arena() {
  static std::byte* const start = forbid(nullptr, arena_bytes);
  return start;
}

std::atomic<std::size_t> arena_used = 0;

/// What lies just before a block.
struct alignas(std::max_align_t) Header {
  std::byte* pages;
  std::size_t page_bytes;
  std::size_t size;
};

const Header* header_of(void* block) {
  const auto offset = reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(arena());
  return offset < arena_bytes ? static_cast<const Header*>(block) - 1 : nullptr;
}

std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

extern "C" void* malloc(std::size_t size) noexcept {
  if (size < smallest_guarded || size > arena_bytes) return __libc_malloc(size);
  const std::size_t aligned = round_up(size, alignof(Header));
  const std::size_t page_bytes = round_up(sizeof(Header) + aligned, static_cast<std::size_t>(getpagesize()));
  // The gap is as long as the block, so that no stride of a matrix can jump it.
  const std::size_t offset = arena_used.fetch_add(2 * page_bytes);
  if (offset + 2 * page_bytes > arena_bytes) return nullptr;
  std::byte* const pages = arena() + offset;
  if (mprotect(pages, page_bytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
  auto* const block = reinterpret_cast<Header*>(pages + page_bytes - aligned);
  block[-1] = {pages, page_bytes, size};
  return block;
}

extern "C" void free(void* ptr) noexcept {
  if (const Header* const header = header_of(ptr)) {
    forbid(header->pages, header->page_bytes);
  } else {
    __libc_free(ptr);
  }
}

extern "C" void* realloc(void* ptr, std::size_t size) noexcept {
  const Header* const header = header_of(ptr);
  if (header == nullptr) return __libc_realloc(ptr, size);
  void* const moved = malloc(size);
  if (moved == nullptr) return nullptr;
  std::memcpy(moved, ptr, std::min(size, header->size));
  free(ptr);
  return moved;
}
