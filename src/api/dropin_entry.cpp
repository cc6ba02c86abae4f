// libtandem.so's end of the drop-in's protocol.
#include <string_view>

#include "api/dropin/protocol.hpp"
#include "api/run.hpp"

const tandem::api::dropin::Runner* tandem_private_runners(const char* version) {
  return std::string_view(version) == TANDEM_VERSION ? tandem::api::dropin_runners.data() : nullptr;
}
