// A library that is opened at first use, so that libtandem.so loads where it is absent.
#pragma once

#include <initializer_list>
#include <string>

namespace tandem::core {

/// Never closed: BLAS and CUDA libraries own threads and exit handlers.
class SharedLibrary {
 public:
  /// Opens the first of `files` that loads. Throws Failure::unavailable if none does.
  SharedLibrary(std::initializer_list<std::string> files, int extra_dlopen_flags = 0);

  /// Looks in the library and in those it depends on. Null if absent.
  [[nodiscard]] void* find(const std::string& name) const;

  /// As `find`, but throws Failure::unavailable if absent.
  template <class Function>
  [[nodiscard]] Function* function(const std::string& name) const {
    return reinterpret_cast<Function*>(get(name));
  }

 private:
  [[nodiscard]] void* get(const std::string& name) const;

  void* handle_ = nullptr;
};

}  // namespace tandem::core
