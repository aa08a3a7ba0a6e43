// Compiled with strict arithmetic, to judge what fast_math_user.cpp computes.
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <string>
#include <vector>

#include "fast_math.hpp"
#include "support/op_table.hpp"

namespace {

bool keeps_bound(const support::op_spec& spec, const std::vector<float>& in) {
  std::vector<float> out(in.size());
  if (!apply_named(spec.name, in, out)) return false;
  for (std::size_t i = 0; i < in.size(); ++i) {
    const double exact = spec.reference(static_cast<double>(in[i]));
    if (!std::isnormal(static_cast<float>(exact))) continue;
    if (!support::within_bound(in[i], out[i], exact, spec.max_ulp)) {
      std::printf("%s(%a) is %a, not %a\n", std::string{spec.name}.c_str(), in[i], out[i], exact);
      return false;
    }
  }
  return true;
}

bool divides_exactly(const std::vector<float>& in) {
  std::vector<float> out(in.size());
  if (!divide_by_three(in, out)) return false;
  for (std::size_t i = 0; i < in.size(); ++i) {
    if (std::isnormal(in[i] / 3) && out[i] != in[i] / 3) {
      std::printf("%a / 3 is %a\n", in[i], out[i]);
      return false;
    }
  }
  return true;
}

}  // namespace

int main() {
  std::vector<float> in;
  for (std::uint64_t bits = 0; bits >> 32U == 0; bits += 40009) {
    const auto x = std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    if (std::isnormal(x)) in.push_back(x);
  }
  int failures = 0;
  support::for_each_op([&](const support::op_spec& spec, auto) {
    if (!keeps_bound(spec, in)) ++failures;
  });
  if (!divides_exactly(in)) ++failures;

  using limits = std::numeric_limits<float>;
  if (!accepts_scale(0.5F) || accepts_scale(limits::quiet_NaN()) ||
      accepts_scale(limits::infinity())) {
    std::puts("a scale is misjudged");
    ++failures;
  }
  return failures;
}
