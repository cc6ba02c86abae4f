// Finds the function that a call would have reached without the drop-in.
#pragma once

#include <atomic>
#include <cstdint>

namespace tandem::api::dropin {

/// Of the integers. The plain names have 32 bits in most builds of BLAS and LAPACK, and 64 in some.
enum class Width : std::uint8_t { narrow, wide, to_be_probed };

struct Target {
  void* function = nullptr;        ///< null if the process has no library with this symbol
  const char* obstacle = nullptr;  ///< why the arguments cannot be trusted to be what we declare, or null
  bool wide = false;               ///< whether the integers have 64 bits
};

/// One exported name. Modules that were loaded locally can each have a LAPACK of their own, so the target
/// depends on the caller. Takes no lock: threads that race each find the same answer.
class Symbol {
 public:
  constexpr Symbol(const char* name, Width width) : name_(name), width_(width) {}

  /// For a name that some libraries give to the routine `original`, and others to a function of their own.
  /// The target is the drop-in's `original` for the first kind.
  constexpr Symbol(const char* name, Symbol& original) : name_(name), original_(&original) {}

  /// Null before the first call from that caller's module.
  [[nodiscard, gnu::always_inline]] const Target* known_target(const void* caller) const {
    const auto address = reinterpret_cast<std::uintptr_t>(caller);
    for (const Route* route = routes_.load(std::memory_order_acquire); route != nullptr;
         route = route->next) {
      if (route->begin <= address && address < route->end) [[likely]]
        return &route->target;
    }
    return nullptr;
  }

  Target target_for(const void* caller) {
    const Target* const known = known_target(caller);
    return known != nullptr ? *known : add_route(caller);
  }

  [[nodiscard]] bool has_one_target_for_all() const { return known_target(nullptr) != nullptr; }

  /// Makes `function` the target of all callers, for a name that settles the width.
  void bind(void* function);

  [[nodiscard]] const char* name() const { return name_; }

  /// The drop-in's function of this name.
  [[nodiscard]] void* own_function() const;

 private:
  /// For the callers in one range of addresses. Never freed.
  struct Route {
    std::uintptr_t begin;
    std::uintptr_t end;
    Target target;
    const Route* next;
  };

  Target add_route(const void* caller);
  void* target_of_alias(void* function, const void* caller) const;
  void remember(const Route& route);

  const char* name_;
  Width width_ = Width::to_be_probed;
  Symbol* original_ = nullptr;
  std::atomic<const Route*> routes_ = nullptr;
};

/// Whether `code` lies in a BLAS, a LAPACK or a LAPACKE.
bool is_in_blas_or_lapack(const void* code);

}  // namespace tandem::api::dropin
