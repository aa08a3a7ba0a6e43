// Several inputs and outputs, broadcasting, and every op and type of the library's lists.
#include "versus_cpu.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace opencl_tests::operands {

using lw::binary_op;
using support::indices;

constexpr lw::tensor_info row(data_type type) { return {type, {1024}}; }

TEST_CASE("each binary op gives the CPU's bits", "[operands]") {
  constexpr lw::tensor_info floats{data_type::float32, {8192}};
  for (const binary_op op : all_of<binary_op>()) {
    CAPTURE(lw::name_of(op));
    if (op < binary_op::bitwise_and) compare(op, {floats, floats}, floats);
  }
}

// Which ops keep integers exact is the op's own business, so each is tried on them.
template <class Op>
bool has_integer_meaning(Op op) {
  return lw::detail::visit_op_type(
      op, []<class Type>(std::type_identity<Type>) { return lw::detail::integer_op<Type>; });
}

TEST_CASE("each op with an integer meaning is exact on integers of every width", "[operands]") {
  const std::array<data_type, 3> triples[] = {
      {data_type::int8, data_type::uint16, data_type::int16},
      {data_type::int32, data_type::uint32, data_type::int64},
      {data_type::uint64, data_type::int64, data_type::int64}};
  std::size_t turn = 0;
  for (const binary_op op : all_of<binary_op>()) {
    CAPTURE(lw::name_of(op));
    // A product or a quotient is made differently for each width.
    const bool is_long = op == binary_op::mul || op == binary_op::div;
    for (int i = 0; i < (is_long ? 3 : 1) && has_integer_meaning(op); ++i) {
      const auto [a, b, c] = triples[turn++ % 3];
      compare(op, {row(a), row(b)}, row(c));
    }
  }
  for (const unary_op op : all_of<unary_op>()) {
    CAPTURE(lw::name_of(op));
    if (!has_integer_meaning(op) || op == unary_op::logical_not) continue;
    const auto [a, b, c] = triples[turn++ % 3];
    compare(lw::parameter_count(op) != 0 ? lw::unary_descriptor{op, -7, (1LL << 60) + 1} : op,
            {row(b)}, row(c));
  }
}

TEST_CASE("each type decodes and encodes as on the CPU", "[operands]") {
  const auto halve = lw::descriptor{{unary_op::affine, 0.5, 0}};
  const std::vector<data_type> types = all_of<data_type>();
  for (std::size_t i = 0; i < types.size(); ++i) {
    CAPTURE(lw::name_of(types[i]));
    compare(halve, {row(types[i])}, row(types[(i + 5) % types.size()]));
    if (size_of(types[i]) >= 4) compare(lw::descriptor{}, {row(types[i])}, row(data_type::float32));
  }
}

TEST_CASE("arithmetic on doubles gives the CPU's bits", "[operands]") {
  const auto chain = lw::descriptor{binary_op::div}
                         .then(binary_op::squared_difference)
                         .then(unary_op::sqrt)
                         .then(binary_op::minimum)
                         .then(binary_op::maximum)
                         .then(binary_op::mul);
  compare(chain, infos(6, row(data_type::float64)), row(data_type::float64));
}

TEST_CASE("remainders of doubles, and where, give the CPU's bits", "[operands]") {
  constexpr lw::tensor_info doubles = row(data_type::float64);
  compare(binary_op::mod, {doubles, doubles}, doubles);
  compare(binary_op::floor_div, {doubles, doubles}, doubles);
  compare(lw::where_descriptor{}, {row(data_type::float16), doubles, doubles}, doubles);
  compare(lw::where_descriptor{},
          {row(data_type::int8), row(data_type::int64), row(data_type::uint64)},
          row(data_type::int64));
}

TEST_CASE("lookup gives the CPU's bits, and another table needs no build", "[operands]") {
  const infos in{row(data_type::float32)};
  const auto with = [&](const auto& op) {
    compare(lw::workload{op, in, in}, {device(), op, in, in}, in, in, content::hard);
  };
  with(lw::lookup({0, 0.5f, 1, 1.5f, 2, 3, 4, 6, -0.0f, -0.5f, -1, -1.5f, -2, -3, -4, -6}));
  const int builds = spy::source_builds;
  with(lw::lookup({7, 8, 9}));
  CHECK(spy::source_builds == builds);
}

TEST_CASE("random broadcasts, with scales that follow their channels", "[operands][oclgrind]") {
  support::random rng{31};
  const auto chain = lw::descriptor{binary_op::mul}.then(binary_op::sub);
  const std::vector<float> scales{0.5f, 0.03f, 2, 0.7f};
  for (int i = 0; i < 40; ++i) {
    indices shape = i % 4 == 0 ? indices{40, 48} : support::random_shape(rng, 300);
    shape.resize(std::min<std::size_t>(shape.size(), 7));
    const auto broadcast = [&](indices extents) {
      for (std::int64_t& extent : extents) extent = rng.one_in(3) ? 1 : extent;
      return extents;
    };
    const indices lower =
        broadcast({shape.begin() + rng.between(0, std::ssize(shape)), shape.end()});
    shape.insert(shape.begin(), 4);
    indices by_channel = broadcast(shape);
    by_channel[0] = 4;
    const auto any = [&](const indices& extents, bool is_input) {
      return rng.one_in(3) ? support::dense(extents)
                           : support::random_layout(rng, extents, is_input);
    };
    CAPTURE(i);
    compare(chain,
            {laid_out(data_type::float16, any(lower, true)),
             laid_out(data_type::int8, any(by_channel, true), lw::per_axis{0, scales}),
             laid_out(data_type::float32, any(shape, true))},
            laid_out(data_type::int16, any(shape, false), lw::per_axis{0, scales}));
  }
}

TEST_CASE("a lambda takes six inputs and gives two outputs", "[operands][oclgrind]") {
  const auto mix = [](auto a, auto b, auto c, auto d, auto e, auto f) {
    return std::pair{a * c - b * d, lw::select(e < f, a, b) >= c};
  };
  const lw::shape whole{36, 40};
  const infos in{
      {data_type::float32, whole}, {data_type::float16, whole, {}, {1, 36}},
      {data_type::bfloat16, {40}}, {data_type::uint8, {36, 1}, lw::quantization{0.25f, 100}},
      {data_type::boolean, {}},    {data_type::int32, whole, {}, {1, 37}}};
  const infos out{{data_type::float32, whole}, {data_type::boolean, whole, {}, {1, 36}}};
  compare(lw::workload{mix, in, out}, {device(), mix, in, out}, in, out, content::hard);
}

TEST_CASE("views of host memory broadcast, and rotate in place", "[operands]") {
  std::vector<float> x{1, 2, 3, 4, 5, 6, 7, 8};
  const float cosines[] = {0, 0.5f};
  const float sine = 2;
  const auto pairs = lw::view(x, {2, 2, 2});
  const auto x0 = lw::slice(pairs, {lw::all, lw::all, {0, 1}});
  const auto x1 = lw::slice(pairs, {lw::all, lw::all, {1, 2}});
  require_ok(ocl::apply(
      device(),
      [](auto a, auto b, auto c, auto s) { return std::pair{a * c - b * s, a * s + b * c}; }, x0,
      x1, lw::view(cosines, {2, 1}), lw::view(&sine, lw::shape{}), lw::outputs(x0, x1)));
  CHECK(x == std::vector<float>{-4, 2, -6.5f, 8, -12, 10, -12.5f, 18});

  const std::int64_t large[] = {(1LL << 60) + 1, -5, 1LL << 60};
  const std::uint64_t limit[] = {1ULL << 60};
  bool above[3] = {};
  require_ok(ocl::apply(device(), lw::greater, lw::view(large), lw::view(limit), lw::view(above)));
  CHECK((above[0] && !above[1] && !above[2]));
}

TEST_CASE("quantized binary ops, and an extent of 0", "[operands]") {
  using bytes = std::vector<std::int8_t>;
  const bytes a{4, -2, 127};
  const bytes b{3, -5, 127};
  const auto run = [&](binary_op op, lw::rounding ties) {
    const ocl::workload w{device(),
                          op,
                          {{data_type::int8, {3}, lw::quantization{0.5f, 1}},
                           {data_type::int8, {3}, lw::quantization{0.25f, -1}}},
                          {data_type::int8, {3}, lw::quantization{1, 1, ties}}};
    bytes y(3);
    require_ok(w.execute({std::as_bytes(std::span{a}), std::as_bytes(std::span{b})},
                         std::as_writable_bytes(std::span{y})));
    return y;
  };
  CHECK(run(binary_op::add, lw::rounding::ties_away) == bytes{4, -2, 96});
  CHECK(run(binary_op::add, lw::rounding::ties_to_even) == bytes{3, -1, 96});
  CHECK(run(binary_op::mul, lw::rounding::ties_away) == bytes{3, 3, 127});
  compare(binary_op::add, {{data_type::float32, {2, 1}}, {data_type::float32, {0}}},
          {data_type::float32, {2, 0}});
}

TEST_CASE("a copy with strides of 0 fills a slice", "[operands]") {
  const auto value = upload(std::vector<std::int64_t>{(1LL << 60) + 1});
  const auto memory = upload(std::vector<std::int64_t>(6));
  const ocl::workload w{device(),
                        lw::descriptor{},
                        {data_type::int64, {2, 2}, {}, {0, 0}},
                        {data_type::int64, {2, 2}, {}, {3, 1}, 1}};
  require_ok(w.enqueue(value.get(), memory.get()));
  constexpr std::int64_t v = (1LL << 60) + 1;
  CHECK(download<std::int64_t>(memory, 6) == std::vector<std::int64_t>{0, v, v, 0, v, v});
}

TEST_CASE("a costly op on many 16-bit elements gives the same bits from a table", "[operands]") {
  // The input repeats all bit patterns, and the output's rows have ends that are no whole vectors.
  constexpr std::int64_t rows = lw::detail::cl::launch_list::table_threshold >> 16;
  std::vector<std::uint16_t> patterns(1 << 16);
  std::iota(patterns.begin(), patterns.end(), std::uint16_t{0});
  const lw::tensor_info line{data_type::float16, {1 << 16}};
  const lw::tensor_info in{data_type::float16, {rows, 1 << 16}, {}, {0, 1}};
  const lw::tensor_info out{data_type::float16, in.shape, {}, {}, 3};
  const auto from = upload(patterns);
  const auto computed = upload(patterns);
  const auto looked_up = upload(std::vector<std::uint16_t>((rows << 16) + 3));
  for (const unary_op op : {unary_op::gelu, unary_op::sigmoid}) {
    require_ok(ocl::workload{device(), op, line, line}.enqueue(from.get(), computed.get()));
    require_ok(ocl::workload{device(), op, in, out}.enqueue(from.get(), looked_up.get()));
    const auto expected = download<std::uint16_t>(computed, 1 << 16);
    const auto found = download<std::uint16_t>(looked_up, (rows << 16) + 3);
    for (auto row = found.begin() + 3; row != found.end(); row += 1 << 16)
      REQUIRE(std::equal(expected.begin(), expected.end(), row));
  }
}

TEST_CASE("a status names the operand and the axis", "[operands]") {
  const lw::tensor_info matrix{data_type::float32, {2, 4}};
  const lw::tensor_info line{data_type::float32, {4}};
  check_error(ocl::validate(device(), binary_op::add, {matrix, {data_type::float32, {3}}}, matrix),
              errc::shape_mismatch, {"axis 1", "second input"});
  check_error(ocl::validate(device(), binary_op::add, matrix, matrix), errc::invalid_argument,
              {"2 inputs", "given 1"});

  const std::vector<float> ones(64, 1);
  const auto first = upload(ones);
  const auto second = upload(ones);
  cl_mem a = first.get();
  cl_mem b = second.get();
  const ocl::workload w{device(), binary_op::add, {matrix, line}, matrix};
  check_error(w.enqueue(a, b), errc::invalid_argument, {"1 input buffers", "takes 2"});
  check_error(w.enqueue({a, {a, 248}}, b), errc::buffer_too_small, {"second input"});
  check_error(w.enqueue({a, b}, b), errc::overlap, {"second input", "output"});
  CHECK(download<float>(second, 64) == ones);
  require_ok(w.enqueue({b, {b, 32}}, b));
  CHECK(download<float>(second, 9) == std::vector<float>{2, 2, 2, 2, 2, 2, 2, 2, 1});

  std::vector<float> host(8);
  check_error(ocl::apply(device(), lw::add, lw::view(host, {2, 4}), lw::view(host.data(), {4}),
                         lw::view(host, {2, 4})),
              errc::overlap, {"second input"});
}

}  // namespace opencl_tests::operands
