// Messages on stderr. Only the C library is used here, so that the drop-in can print too.
#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <string_view>

namespace tandem::core {

/// Prints "tandem: " and the pieces as one line. One system call keeps the lines of threads and processes
/// apart, and takes no lock that a forked child could find held.
template <class... Pieces>
void print_line(const Pieces&... pieces) {
  const auto part = [](std::string_view text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
  const std::array parts{part("tandem: "), part(pieces)..., part("\n")};
  while (writev(STDERR_FILENO, parts.data(), parts.size()) < 0 && errno == EINTR) {
  }
}

}  // namespace tandem::core
