// The standard headers that nearly every file of the testers and their support includes, parsed once for each
// library. A file still includes what it uses: the linter reads it without these.
#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <complex>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>
