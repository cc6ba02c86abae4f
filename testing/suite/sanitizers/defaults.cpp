// The sanitizers' settings, which ASAN_OPTIONS and its like override.
extern "C" {

// Whole stacks and a long quarantine would slow every allocation, and our operator new calls malloc.
const char* __asan_default_options() {
  return "malloc_context_size=6:quarantine_size_mb=32:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0";
}
// LeakSanitizer passes over the loader's blocks, but cannot tell them through our malloc.
const char* __lsan_default_suppressions() { return "leak:/ld-linux\n"; }
const char* __lsan_default_options() { return "print_suppressions=0"; }
const char* __ubsan_default_options() { return "print_stacktrace=1"; }
const char* __tsan_default_options() { return "halt_on_error=1"; }
}
