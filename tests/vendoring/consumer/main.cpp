// The program that every way of adopting lanewise must be able to build.
#include <array>
#include <cstdio>

#include <lanewise/lanewise.hpp>

namespace lw = lanewise;

int main() {
  const std::array<float, 3> x{1, 4, 9};
  std::array<float, 3> y{};
  if (!lw::apply(lw::sqrt, lw::view(x), lw::view(y)).ok()) return 1;
  std::printf("%d.%d.%d %s %g %g %g\n", LANEWISE_VERSION_MAJOR, LANEWISE_VERSION_MINOR,
              LANEWISE_VERSION_PATCH, lw::native::name, y[0], y[1], y[2]);
}
