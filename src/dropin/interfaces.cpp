#include "dropin/interfaces.hpp"

#include <array>

namespace tandem::api::dropin {

void receive_without_info(Server serve, Interface interface, Symbol& symbol, const void* caller,
                          Invoker invoke, std::span<void* const> given, void* const* addresses) {
  const Target target = symbol.target_for(caller);
  Word info = 0;
  serve({interface, caller, target, invoke, given, {addresses, target.wide}, {&info, true}});
}

void receive_lapack(Server serve, Symbol& symbol, const void* caller, Invoker invoke,
                    std::span<void* const> given) {
  const Target target = symbol.target_for(caller);
  const Arguments arguments{given.data(), target.wide};
  serve({Interface::lapack, caller, target, invoke, given, arguments, arguments.integer(given.size() - 1)});
}

Word receive_lapacke(Server serve, Symbol& symbol, const void* caller, Invoker invoke,
                     std::span<void* const> given, Interface interface, std::uint32_t absent) {
  const Target target = symbol.target_for(caller);
  if (!is_layout(*static_cast<Word*>(given[0])))
    return target.function != nullptr ? invoke(target.function, given.data()) : -1;

  Word nothing = 0;
  std::array<void*, Arguments::most> addresses;
  for (std::size_t place = 0, next = 1; next < given.size() || absent != 0; ++place, absent >>= 1)
    addresses[place] = (absent & 1) != 0 ? &nothing : given[next++];

  Word result = 0;
  const IntegerAddress info{&result, target.wide};
  serve({interface, caller, target, invoke, given, {addresses.data(), target.wide}, info});
  return *info;
}

}  // namespace tandem::api::dropin
