// Values that other libraries have got wrong.
#include "support/catch.hpp"
#include "support/float_ops.hpp"
#include "support/ulp.hpp"

#include <limits>
#include <string_view>

namespace support::special_value_tests {

constexpr float inf = std::numeric_limits<float>::infinity();
constexpr float nan = std::numeric_limits<float>::quiet_NaN();

struct known_value {
  std::string_view op;
  float input;
  float result;
};

constexpr known_value known_values[] = {
    // An estimate plus Newton steps meets 0 or infinity.
    {"sqrt", 0.0f, 0.0f},
    {"sqrt", -0.0f, -0.0f},
    {"sqrt", inf, inf},
    {"rsqrt", 0.0f, inf},
    {"rsqrt", -0.0f, -inf},
    {"rsqrt", inf, 0.0f},
    {"rsqrt", 2, 0.70710677f},
    // Subnormal inputs.
    {"rsqrt", 1e-40f, 1.00000266e20f},
    {"log", 0x1p-149f, -103.278931f},
    // The edges of a domain.
    {"log", 0.0f, -inf},
    {"log", -0.0f, -inf},
    {"log", -1, nan},
    {"log", 1, 0.0f},
    {"log", inf, inf},
    {"sqrt", -1, nan},
    {"rsqrt", -inf, nan},
    {"exp", nan, nan},
    {"exp", -inf, 0.0f},
    {"exp", -0.0f, 1},
    {"sin", inf, nan},
    {"cos", -inf, nan},
    {"cos", -0.0f, 1},
    // Subnormal results.
    {"exp", -88.5f, 3.67230161e-39f},
    {"exp", -103, 0x1p-149f},
    {"exp", -104, 0.0f},
    // Early or missing overflow.
    {"exp", 88.7228317f, 3.40279852e38f},
    {"exp", 88.7228394f, inf},
    {"exp", 100, inf},
    // A large argument.
    {"sin", 1e10f, -0.487506032f},
    // The sign of zero.
    {"abs", 0.0f, 0.0f},
    {"abs", -0.0f, 0.0f},
    {"neg", 0.0f, -0.0f},
    {"sin", -0.0f, -0.0f},
    {"ceil", -0.3f, -0.0f},
    {"tanh", -0.0f, -0.0f},
    {"expm1", -0.0f, -0.0f},
    {"log1p", -0.0f, -0.0f},
    {"gelu", -0.0f, -0.0f},
    {"hard_swish", -3, -0.0f},
    {"floor", -0.0f, -0.0f},
    {"floor", -1e-30f, -1},
    {"relu", -0.0f, 0.0f},
    {"relu", nan, nan},
    // Ties.
    {"round", 0.5f, 0.0f},
    {"round", 1.5f, 2},
    {"round", 2.5f, 2},
    {"round", -0.5f, -0.0f},
    {"round", 0.49999997f, 0.0f},
    {"round", 8388609, 8388609},
    // The limit at an infinity, with its sign.
    {"sigmoid", -inf, 0.0f},
    {"silu", -inf, -0.0f},
    {"silu", inf, inf},
    {"gelu", -inf, -0.0f},
    {"gelu_tanh", -inf, -0.0f},
    {"hard_swish", -inf, -0.0f},
    {"softplus", -inf, 0.0f},
    {"expm1", -inf, -1},
    {"erf", -inf, -1},
    // Overflow on the way.
    {"tanh", 100, 1},
    {"softplus", 90, 90},
    {"softplus", 200, 200},
    {"gelu_tanh", 3e38f, 3e38f},
    // Cancellation near 0.
    {"tanh", 1e-5f, 9.99999975e-6f},
    {"expm1", -3e-9f, -3.00000003e-9f},
    {"expm1", -2e-5f, -1.99997994e-5f},
    {"log1p", 3e-9f, 3.00000003e-9f},
    {"erf", 1e-6f, 1.12837915e-6f},
    // A lost tail.
    {"sigmoid", -17.5f, 2.51099905e-8f},
    {"sigmoid", -30, 9.35762291e-14f},
    {"sigmoid", -95, 5.52111595e-42f},
    {"gelu", -5.25f, -3.99260415e-7f},
    {"gelu", -7, -8.95868796e-12f},
    {"gelu", -12, -2.13177855e-32f},
    {"softplus", -30, 9.35762291e-14f},
};

TEST_CASE("special values are those of IEEE 754, in the fast ops too", "[ops]") {
  for (const auto& [name, input, expected] : known_values) {
    if (native_flushes && involves_subnormal(input, expected)) continue;
    int matches = 0;
    for (const float_op& op : float_ops()) {
      if (op.spec.name.substr(op.spec.is_fast() ? 6 : 0) != name) continue;
      ++matches;
      const float result = op.native({&input, 1})[0];
      if (!within_bound(input, result, expected, op.spec.max_ulp)) {
        FAIL_CHECK(op.spec.name << ' ' << input << " is " << expected << ", not " << result);
      }
    }
    CHECK(matches > 0);
  }
}

}  // namespace support::special_value_tests
