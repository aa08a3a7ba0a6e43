// minimum and maximum on floats. Their instructions differ between ISAs on NaN and on zeros.
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/ulp.hpp"

#include <lanewise/lanewise.hpp>

#include <cmath>
#include <cstddef>
#include <iterator>
#include <vector>

namespace support::extreme_tests {

namespace lw = lanewise;

TEST_CASE("minimum and maximum keep NaN and order the zeros, either way round", "[ops]") {
  const float ascending[] = {-INFINITY, -2, -0.0f, 0.0f, 0x1p-126f, 3, INFINITY, NAN, -NAN};
  constexpr std::size_t count = std::size(ascending);
  std::vector<float> a(count * count);
  std::vector<float> b(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    a[i] = ascending[i / count];
    b[i] = ascending[i % count];
  }
  std::vector<float> lower(a.size());
  std::vector<float> upper(a.size());
  require_ok(lw::apply(lw::minimum, lw::view(a), lw::view(b), lw::view(lower)));
  require_ok(lw::apply(lw::maximum, lw::view(a), lw::view(b), lw::view(upper)));
  for (std::size_t i = 0; i < a.size(); ++i) {
    CAPTURE(a[i], b[i]);
    const bool has_nan = std::isunordered(a[i], b[i]);
    const bool a_is_lower = i / count < i % count;
    CHECK(same_value(lower[i], has_nan ? NAN : a_is_lower ? a[i] : b[i]));
    CHECK(same_value(upper[i], has_nan ? NAN : a_is_lower ? b[i] : a[i]));
  }
}

}  // namespace support::extreme_tests
