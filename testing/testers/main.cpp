// tandem-tester. Under a name such as testing_dgetrf, it tests that routine.
#include <string>
#include <string_view>

#include "testers/program.hpp"

int main(int argc, char** argv) {
  using namespace tandem::testing;
  constexpr std::string_view prefix = "testing_";
  const std::string path = argc > 0 ? argv[0] : "tandem-tester";
  const std::string name = path.substr(path.rfind('/') + 1);

  const Program tester{
      .name = name,
      .purpose = "Runs Tandem's routines on generated matrices, and checks their backward errors.",
      .routine = name.starts_with(prefix) ? name.substr(prefix.size()) : "",
      .peers = {host_lapack_peer()},
  };
  return run_program(tester, argc, argv);
}
