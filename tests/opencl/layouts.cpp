// Places: strides, slices, channels, the ends of rows, and offsets beyond 32 bits.
#include "fixture.hpp"

#include "support/layout.hpp"
#include "support/op_table.hpp"
#include "support/random.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace opencl_tests::layouts {

using support::dense;
using support::indices;

constexpr lw::descriptor copy{};
constexpr lw::descriptor neg{unary_op::neg};
constexpr support::op_model negated{support::reference::neg, true};

std::vector<support::job> jobs(route by) {
  std::vector<support::job> all;
  for (const auto type :
       {data_type::uint8, data_type::float16, data_type::float32, data_type::int64}) {
    all.push_back(device_job(copy, format_of(type), format_of(type), {}, by));
  }
  const auto bytes = format_of(data_type::int8, {0.5f, -3});
  all.push_back(device_job(neg, format_of(data_type::float32), bytes, negated, by));
  all.push_back(device_job(neg, bytes, format_of(data_type::float16), negated, by));
  return all;
}

TEST_CASE("random layouts", "[layouts][oclgrind]") {
  support::random rng{11};
  for (const route by : {route::enqueue, route::execute}) {
    for (const support::job& j : jobs(by)) {
      for (int i = 0; i < 12; ++i) {
        const indices shape = support::random_shape(rng, 500);
        const support::layout out = support::random_layout(rng, shape, false);
        const bool in_place = j.in.size == j.out.size && rng.one_in(4);
        support::verify(
            j, {in_place ? out : support::random_layout(rng, shape, true), out, 1, in_place});
      }
    }
  }
}

TEST_CASE("rows of vectors, from an input of any step", "[layouts][oclgrind]") {
  for (const support::job& j : jobs(route::enqueue)) {
    for (const indices& strides : {indices{512, 64, 1}, {-509, 67, 1}, {1, 200, -3}, {0, 1, 0}}) {
      support::verify(j, {{{2, 3, 48}, strides}, dense({2, 3, 48})});
    }
  }
}

TEST_CASE("rows whose ends are not whole vectors", "[layouts][oclgrind]") {
  const support::layout padded{{130, 127}, {160, 1}};
  for (const support::job& j : {jobs(route::enqueue)[0], jobs(route::enqueue)[4]}) {
    support::verify(j, {dense({16411}), dense({16411})});
    support::verify(j, {padded, padded, 1, j.in.size == j.out.size});
  }
}

TEST_CASE("transposes, in whole tiles and ragged ones", "[layouts][oclgrind]") {
  for (const support::job& j : jobs(route::enqueue)) {
    support::verify(j, {{{144, 48}, {1, 144}}, dense({144, 48})});
    support::verify(j, {{{37, 2, 131}, {-2, 75, 151}}, {{37, 2, 131}, {270, -133, 1}}});
    CHECK(spy::last_kernel() == "tiled");
  }
}

TEST_CASE("scales follow their channels, on both sides", "[layouts][oclgrind]") {
  support::random rng{12};
  for (int i = 0; i < 24; ++i) {
    const indices shape = i % 2 == 0 ? indices{3, 2, 32} : support::random_shape(rng, 300);
    if (shape.empty() || std::ranges::count(shape, 0) != 0) continue;
    const auto per_axis = [&](data_type type) {
      support::format_model format = format_of(type);
      format.axis = static_cast<int>(rng.between(0, std::ssize(shape) - 1));
      for (std::int64_t k = 0; k < shape[static_cast<std::size_t>(format.axis)]; ++k) {
        format.scales.push_back(std::abs(rng.with_exponent(-2, 2)));
        format.zero_points.push_back(static_cast<std::int32_t>(rng.between(-100, 100)));
      }
      return format;
    };
    const auto in = per_axis(data_type::int8);
    const auto out = per_axis(data_type::int16);
    support::verify(device_job(neg, in, out, negated, i % 3 == 0 ? route::execute : route::enqueue),
                    {support::random_layout(rng, shape, true),
                     i % 4 == 0 ? dense(shape) : support::random_layout(rng, shape, false)});
  }
}

TEST_CASE("a workload keeps its own copy of the scales that a slice leaves", "[layouts]") {
  std::vector<float> scales{1, 2, 3, 4, 5};
  const ocl::workload w{device(),
                        lw::range_slice_descriptor{lw::all, {{}, {}, -2}},
                        {data_type::int8, {2, 5}, lw::per_axis{1, scales}},
                        {data_type::float32, {2, 3}}};
  scales.assign(5, 0);
  CHECK(w.input_bytes() == 10);
  CHECK(w.output_bytes() == 24);
  const std::vector<std::int8_t> x{1, 1, 1, 1, 1, 2, 2, -2, 2, 2};
  CHECK(executed<float>(w, x, 6) == std::vector<float>{5, 3, 1, 10, -6, 2});
}

TEST_CASE("slices that other libraries have got wrong", "[layouts]") {
  using floats = std::vector<float>;
  const auto run = [](const lw::descriptor& what, std::size_t count) {
    return executed<float>(
        {device(), what, {data_type::float32, {6}}, {data_type::float32, {count}}},
        floats{0, 1, 2, 3, 4, 5}, count);
  };
  CHECK(run(lw::slice_descriptor{{2}, {-1}}, 4) == floats{2, 3, 4, 5});
  CHECK(run(lw::range_slice_descriptor{{1, -1}}, 4) == floats{1, 2, 3, 4});
  CHECK(run(lw::range_slice_descriptor{{-1, INT64_MIN, -1}}, 6) == floats{5, 4, 3, 2, 1, 0});
  CHECK(run(lw::range_slice_descriptor{{-1, INT64_MAX, -1}}, 0).empty());
}

TEST_CASE("a divider is exact below 2^31", "[layouts]") {
  support::random rng{15};
  for (int i = 0; i < 2000; ++i) {
    const std::int64_t extent = rng.between(1, std::int64_t{1} << rng.between(0, 30));
    const auto by = lw::detail::cl::divider::by(extent);
    const std::int64_t multiple = INT32_MAX / extent * extent;
    for (const std::int64_t n : {extent - 1, extent, multiple - 1, multiple}) {
      REQUIRE(((n * by.multiplier >> 32) + n) >> by.shift == n / extent);
    }
  }
}

TEST_CASE("launches that are split for their size visit each element once", "[layouts]") {
  namespace cl = lw::detail::cl;
  using pairs = std::vector<std::pair<std::int64_t, std::int64_t>>;
  support::random rng{13};
  for (int i = 0; i < 200; ++i) {
    const indices shape = support::random_shape(rng, 500);
    const support::layout in = support::random_layout(rng, shape, true);
    const support::layout out = support::random_layout(rng, shape, false);
    const lw::detail::layout from{shape, in.strides};
    const lw::detail::layout to{shape, out.strides};
    if (to.elements == 0) continue;
    const lw::detail::tensor tensors[] = {{&from, 1, {}, {}, {}}, {&to, 1, {}, {}, {}}};
    const std::int64_t most_items = rng.between(1, 40);
    const int most_axes = static_cast<int>(rng.between(2, 4));
    const cl::item_shape item{rng.between(1, 4), rng.between(1, 4)};
    pairs visited;
    cl::each_piece(lw::detail::plan_for<>{lw::detail::call{tensors, 1, 1}}, item, most_items,
                   most_axes, [&](const lw::detail::plan& p) {
                     REQUIRE((item.count(p) <= most_items && item.rank(p) <= most_axes));
                     for (std::int64_t n = 0; n < p.elements; ++n) {
                       lw::detail::share one{n, 1};
                       const lw::detail::box b = take_box(p, one);
                       visited.emplace_back(b.offset(p, 0), b.offset(p, 1));
                     }
                   });
    pairs wanted;
    std::ranges::transform(in.offsets(), out.offsets(), std::back_inserter(wanted),
                           [](std::int64_t a, std::int64_t b) { return std::pair{a, b}; });
    std::ranges::sort(wanted);
    std::ranges::sort(visited);
    REQUIRE((visited == wanted));
  }
}

constexpr std::size_t four_gib = std::size_t{1} << 32;

owned<cl_mem> large_buffer(std::size_t bytes) {
  if (bytes > device().device().max_buffer_bytes) return nullptr;
  cl_int code = CL_SUCCESS;
  return owned<cl_mem>{clCreateBuffer(device().handle(), CL_MEM_READ_WRITE, bytes, nullptr, &code)};
}

void write(const owned<cl_mem>& to, std::size_t offset, const std::vector<std::uint8_t>& bytes) {
  REQUIRE(clEnqueueWriteBuffer(device().queue(), to.get(), CL_TRUE, offset, bytes.size(),
                               bytes.data(), 0, nullptr, nullptr) == CL_SUCCESS);
}

// It touches a few pages only.
TEST_CASE("strides and offsets beyond 2^32 bytes", "[layouts]") {
  const owned<cl_mem> memory = large_buffer(four_gib + 4096);
  if (!memory) SKIP("the device has no buffer above 4 GiB");
  std::vector<std::uint8_t> x(64);
  std::iota(x.begin(), x.end(), std::uint8_t{1});
  for (const std::size_t columns : {32U, 31U}) {
    write(memory, 0, std::vector<std::uint8_t>(4096));
    write(memory, four_gib, std::vector<std::uint8_t>(4096));
    write(memory, four_gib + 64, x);
    const lw::tensor_info near{data_type::uint8, {2, columns}, {}, {32, 1}};
    const lw::tensor_info far{data_type::uint8, {2, columns}, {}, {four_gib + 1024, 1}, 512};
    const auto result = upload(std::vector<std::uint8_t>(64));
    const auto spread = upload(x);
    require_ok(ocl::workload{device(), copy, near, far}.enqueue(spread.get(), memory.get()));
    const auto row = std::span{x}.subspan(32, columns);
    CHECK(std::ranges::equal(download<std::uint8_t>(memory, columns, four_gib + 1536), row));
    require_ok(ocl::workload{device(), copy, far, near}.enqueue(memory.get(), result.get()));
    CHECK(std::ranges::equal(download<std::uint8_t>(result, columns, 32), row));
    require_ok(ocl::workload{device(), copy, near, near}.enqueue({memory.get(), four_gib + 64},
                                                                 result.get()));
    CHECK(download<std::uint8_t>(result, 1)[0] == 1);
  }
}

// It needs 9 GiB on the device, so it runs only when asked for: tests-opencl '[large]'.
TEST_CASE("more than 2^32 elements", "[.large]") {
  for (const std::size_t columns : {4096U, 4099U}) {
    const std::size_t rows = four_gib / columns + 1000;
    const owned<cl_mem> first = large_buffer(rows * columns);
    const owned<cl_mem> second = large_buffer(rows * columns);
    REQUIRE((first && second));
    // Row r, column c holds x[r + c].
    support::random rng{14};
    std::vector<std::uint8_t> x(rows + columns);
    for (std::uint8_t& value : x) value = static_cast<std::uint8_t>(rng.bits());
    const auto small = upload(x);
    const lw::tensor_info whole{data_type::uint8, {rows, columns}};
    require_ok(ocl::workload{device(), copy, {data_type::uint8, {rows, columns}, {}, {1, 1}}, whole}
                   .enqueue(small.get(), first.get()));
    require_ok(
        ocl::workload{device(), lw::range_slice_descriptor{{{}, {}, -1}}, whole, whole}.enqueue(
            first.get(), second.get()));
    const auto y = download<std::uint8_t>(second, rows * columns);
    std::size_t wrong_rows = 0;
    for (std::size_t r = 0; r < rows; ++r) {
      wrong_rows += std::memcmp(&y[r * columns], &x[rows - 1 - r], columns) != 0 ? 1U : 0U;
    }
    CHECK(wrong_rows == 0);
  }
}

}  // namespace opencl_tests::layouts
