// MKL's names without an underscore, such as dgetrf and DGETRF. Programs also give such names to functions of
// their own, with any parameters. So these symbols have no signature: they jump to their target, and leave
// the arguments and the return address where they are. Like MKL, they exist on x86-64 alone.
#pragma once

#include <atomic>

#include "dropin/symbol.hpp"

#ifdef __x86_64__

namespace tandem::api::dropin {

/// Jumps to the target of the Alias in r11.
extern "C" [[gnu::visibility("hidden")]] void tandem_resolve_alias();

struct Alias {
  constexpr Alias(const char* name, Symbol& original) : symbol(name, original) {}

  std::atomic<void (*)()> next = tandem_resolve_alias;  ///< the target, once all callers have the same
  Symbol symbol;
};

}  // namespace tandem::api::dropin

// clang-format off
#define TANDEM_ALIAS(name, original)                                         \
  extern "C" { [[gnu::used]] constinit Alias alias_##name(#name, original); } \
  asm(".pushsection .text\n"                                                 \
      ".globl " #name "\n"                                                   \
      ".type " #name ", @function\n"                                         \
      #name ":\n"                                                            \
      "  endbr64\n"                                                          \
      "  leaq alias_" #name "(%rip), %r11\n"                                 \
      "  jmp *(%r11)\n"                                                      \
      ".size " #name ", . - " #name "\n"                                     \
      ".popsection");
// clang-format on

#else
#define TANDEM_ALIAS(name, original)
#endif
