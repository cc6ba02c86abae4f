#include "dropin/alias.hpp"

#ifdef __x86_64__

namespace tandem::api::dropin {

extern "C" [[gnu::used]] void* tandem_target_of_alias(Alias& alias, const void* caller) {
  void* const function = alias.symbol.target_for(caller).function;
  if (alias.symbol.has_one_target_for_all()) alias.next = reinterpret_cast<void (*)()>(function);
  return function;
}

// Keeps every register that may hold an argument.
asm(R"(
  .pushsection .text
  .globl tandem_resolve_alias
  .hidden tandem_resolve_alias
  .type tandem_resolve_alias, @function
tandem_resolve_alias:
  .cfi_startproc
  endbr64
  .irp name, rax, rdi, rsi, rdx, rcx, r8, r9
  pushq %\name
  .cfi_adjust_cfa_offset 8
  .endr
  subq $128, %rsp
  .cfi_adjust_cfa_offset 128
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
  movups %xmm\number, 16 * \number(%rsp)
  .endr

  movq %r11, %rdi
  movq 128 + 7 * 8(%rsp), %rsi
  call tandem_target_of_alias
  movq %rax, %r11

  .irp number, 0, 1, 2, 3, 4, 5, 6, 7
  movups 16 * \number(%rsp), %xmm\number
  .endr
  addq $128, %rsp
  .cfi_adjust_cfa_offset -128
  .irp name, r9, r8, rcx, rdx, rsi, rdi, rax
  popq %\name
  .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
  .cfi_endproc
  .size tandem_resolve_alias, . - tandem_resolve_alias
  .popsection
)");

}  // namespace tandem::api::dropin

#endif
