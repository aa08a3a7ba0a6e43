// The size of a workload, and the stack that an elementwise one takes.
#include <lanewise/workload.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/backends.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/random.hpp"
#include "support/stack_depth.hpp"

namespace support::workload_stack_tests {

namespace lw = lanewise;
using lw::data_type;

static_assert(sizeof(lw::workload) <= std::size_t{8} * 1024);

TEST_CASE("a chain of any formats and layouts keeps within its stack", "[runtime]") {
  const runtime_test::backend& native = runtime_test::native_backend;
  random r{18};
  const std::vector<float> scales(2500, 0.5f);
  const std::vector<std::int32_t> zero_points(2500, 1);
  // As floats these bytes are 1.4e10, for which sin takes its rare path.
  const std::vector<std::byte> large(std::size_t{8} * 5400, std::byte{0x50});
  const std::vector<std::byte> zeros(large.size());
  std::vector<std::byte> results(large.size());
  for (int trial = 0; trial < 200; ++trial) {
    lw::shape whole{r.pick({1, 3, 40}), r.pick({3, 70, 130})};
    if (r.one_in(4)) whole = r.one_in(2) ? lw::shape{2, 2500} : lw::shape{600, 9};
    const auto any_info = [&] {
      lw::tensor_info info{r.pick({data_type::float32, data_type::float64, data_type::float16,
                                   data_type::int64, data_type::int8, data_type::int32}),
                           whole};
      if ((info.type == data_type::int8 || info.type == data_type::int32) && !r.one_in(3)) {
        const std::int64_t axis = r.between(0, 1);
        const auto count = static_cast<std::size_t>(whole[axis]);
        info.format =
            lw::per_axis{axis, std::span{scales}.first(count), std::span{zero_points}.first(count)};
      }
      if (r.one_in(2)) info.strides = {1, whole[0]};
      return info;
    };
    const auto inputs = static_cast<int>(r.between(1, r.one_in(4) ? 6 : 3));
    lw::descriptor what{r.pick({lw::unary_op::neg, lw::unary_op::gelu, lw::unary_op::sin})};
    std::vector<lw::tensor_info> in{any_info()};
    while (std::ssize(in) < inputs) {
      what = what.then(r.pick({lw::binary_op::mul, lw::binary_op::pow, lw::binary_op::mod}));
      in.push_back(any_info());
    }
    const lw::tensor_info out = any_info();
    std::vector<std::span<const std::byte>> buffers;
    std::string names;
    for (const lw::tensor_info& info : in) {
      buffers.emplace_back(info.type == data_type::float32 ? large : zeros);
      names += lw::to_string(info) + ", ";
    }
    INFO(lw::to_string(what) << " of " << names << "to " << lw::to_string(out));
    const lw::any_workload w = native.make(what, in, out, {});
    lw::status s;
    const std::ptrdiff_t depth = stack_depth([&] { s = w.execute(buffers, results); });
    if (s.code() != lw::errc::overflow) require_ok(s);  // which a 64-bit output may well give
    const int kib =
        (std::string_view{w.backend()} == "scalar" ? 8 : 16) + 2 * std::max(0, inputs - 3);
    if (native.has_small_frames) CHECK(depth <= std::ptrdiff_t{1024} * kib);
  }
}

}  // namespace support::workload_stack_tests
