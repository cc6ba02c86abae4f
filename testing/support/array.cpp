#include "support/array.hpp"

#include <stdexcept>
#include <string>

#include "tandem/tandem.h"

namespace tandem::testing {

std::string_view name(Memory memory) {
  if (memory == Memory::host) return "host";
  return memory == Memory::pinned ? "pinned" : "device";
}

Index checked(Index result) {
  if (result < 0) throw std::runtime_error("error " + std::to_string(result) + ": " + tandem_last_error());
  return result;
}

std::shared_ptr<void> allocate(Memory memory, Index bytes, Index guard_bytes) {
  // An empty array still has an address, which tells its kind of memory.
  bytes = std::max<Index>(bytes, 1);
  if (memory == Memory::host) return allocate_on_heap(bytes, guard_bytes);

  void* block = nullptr;
  checked(memory == Memory::pinned ? tandem_malloc_pinned(&block, bytes + guard_bytes)
                                   : tandem_malloc_device(&block, bytes));
  return {block, tandem_free};
}

void copy_anywhere(Index rows, Index cols, Index element_size, const void* from, Index ld_from, void* to,
                   Index ld_to) {
  checked(tandem_copy_matrix(rows, cols, element_size, from, ld_from, to, ld_to));
}

}  // namespace tandem::testing
