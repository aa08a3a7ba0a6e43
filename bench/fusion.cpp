// fused/: slice, op and conversion in one pass, beside the same in three.
#include "harness/buffer.hpp"
#include "harness/contest.hpp"
#include "ours/float_ops.hpp"
#include "ours/require.hpp"

#include <cmath>

namespace bench {
namespace {

namespace lw = lanewise;

constexpr std::size_t rows = 8192;
constexpr std::size_t columns = 8192;
constexpr std::size_t first = 2048;
constexpr std::size_t kept = 4096;

contest slice_exp_float16() {
  const auto in = uniform<float>(rows * columns, -9, 10);  // every result is a normal float16
  const buffer<float> scratch(rows * kept);
  const buffer<lw::float16> out(rows * kept);
  const auto source =
      lw::slice(lw::view(in.data(), {rows, columns}), {lw::all, {first, first + kept}});
  const auto between = lw::view(scratch.data(), {rows, kept});
  const auto target = lw::view(out.data(), {rows, kept});
  const float_kernel dense_exp = find_float_op("exp")->kernel;
  const auto is_right = [=] {
    return holds_throughout(out.size(), [&](std::size_t i) {
      const double exact = std::exp(double{in[(i / kept * columns) + first + (i % kept)]});
      return std::abs(static_cast<float>(out[i]) - exact) <= 0x1.01p-11 * exact;
    });
  };

  contest c{"float32 [8192, 8192][:, 2048:6144] (128 MiB), exp, to float16", out.size(),
            out.bytes()};
  c.add("lanewise", role::ours, [=] { require(lw::apply(lw::exp, source, target)); }).check =
      is_right;
  c.add("separate passes", role::yardstick, [=] {
     require(lw::copy(source, between));
     dense_exp(scratch.data(), scratch.data(), scratch.size());
     require(lw::copy(between, target));
   }).check = is_right;
  c.comparisons = {against("lanewise", "separate passes")};
  return c;
}

const group fusion_group{
    [](suite& all) { all.push_back({"fused/slice-exp-float16", slice_exp_float16}); }};

}  // namespace
}  // namespace bench
