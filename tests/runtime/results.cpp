// Workloads give the bits of the typed interface, for every op and every pair of formats.
#include "runtime/expected.hpp"
#include "runtime/fixture.hpp"
#include "support/op_table.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

namespace runtime_test {
namespace {

// No multiple of a block.
constexpr int rows = 29;
constexpr int columns = 7;
constexpr float scales[columns] = {0.5f, 0.03f, 1, 7.25f, 0.1f, 2, 0.011f};
constexpr std::int32_t zero_points[columns] = {0, 100, 3, 1, 127, 8, 64};

std::vector<lw::tensor_info> every_format(lw::rounding ties) {
  std::vector<lw::tensor_info> all;
  for (const data_type type : every<data_type>()) {
    const lw::shape extents{rows, columns};
    all.emplace_back(type, extents);
    if (!can_be_quantized(type)) continue;
    all.emplace_back(type, extents, lw::quantization{0.25f, 5 + static_cast<int>(type), ties});
    all.emplace_back(type, extents, lw::per_axis{1, scales, zero_points, ties});
  }
  return all;
}

// logical_not takes booleans only, so it follows a comparison.
std::vector<lw::descriptor> every_op_and_some_chains() {
  std::vector<lw::descriptor> all;
  for (const unary_op op : every<unary_op>()) {
    const lw::descriptor by_count[] = {op, {{op, 0.3}}, {{op, -3.5, 40.7}}};
    all.push_back(op == unary_op::logical_not ? lw::descriptor{binary_op::less}.then(op)
                                              : by_count[lw::parameter_count(op)]);
  }
  for (const binary_op op : every<binary_op>()) all.emplace_back(op);
  const lw::descriptor limit{{unary_op::clamp, 1e-10, 40.7}};
  all.insert(all.end(), {limit.then(unary_op::log).then({unary_op::affine, 0.1, -3}),
                         limit.then(binary_op::mul),
                         lw::descriptor{unary_op::abs}.then(unary_op::ceil).then(unary_op::neg),
                         lw::descriptor{unary_op::silu}.then(binary_op::mul).then(binary_op::add)});
  lw::descriptor longest;
  while (longest.length() < lw::max_chain_length)
    longest = longest.then(unary_op::sin).then({unary_op::affine, longest.length() + 2, 1});
  all.push_back(longest);
  return all;
}

// All inputs have one format.
void check_between(const backend& b, const lw::descriptor& what, const lw::tensor_info& in,
                   const lw::tensor_info& out, support::random& random) {
  check_random_values(b, what, std::vector(static_cast<std::size_t>(what.inputs()), in), out,
                      random);
}

TEST_CASE("every pair of formats gives the typed interface's bits", "[results]") {
  support::random random{1};
  const auto ops = every_op_and_some_chains();
  std::size_t turn = 0;
  for (const auto& in : every_format(lw::rounding::ties_away)) {
    const auto ties = turn % 3 == 0 ? lw::rounding::ties_to_even : lw::rounding::ties_away;
    for (const auto& out : every_format(ties)) {
      if (in.type != data_type::boolean || out.type != in.type)
        check_between(native_backend, unary_op::identity, in, out, random);
      check_between(native_backend, unary_op::neg, in, out, random);
      check_between(turn % 5 == 0 ? scalar_backend : native_backend, ops[turn % ops.size()], in,
                    out, random);
      ++turn;
    }
  }
}

TEST_CASE("every op gives the typed interface's bits between equal formats", "[results]") {
  support::random random{2};
  for (const auto& info : every_format(lw::rounding::ties_to_even)) {
    for (const auto& what : every_op_and_some_chains()) {
      if (info.type == data_type::boolean && lw::to_string(what) == "identity") continue;  // a copy
      check_between(native_backend, what, info, info, random);
      if (info.type == data_type::float32 || info.type == data_type::float64)
        check_between(scalar_backend, what, info, info, random);
    }
  }
}

TEST_CASE("up to six inputs each have their own format, and broadcast", "[results]") {
  support::random random{3};
  const auto formats = every_format(lw::rounding::ties_away);
  const auto binary_ops = every<binary_op>();
  const auto any_of = [&](const auto& choices) {
    return choices[static_cast<std::size_t>(random.between(0, std::ssize(choices) - 1))];
  };
  for (int round = 0; round < 300; ++round) {
    // A short last axis, or a long one.
    const lw::shape full = round % 2 == 0 ? lw::shape{3, 11, columns} : lw::shape{2, columns, 70};
    const auto tensor = [&](bool is_whole) {
      lw::tensor_info info = any_of(formats);
      info.shape = {};
      for (auto axis = is_whole ? 0 : random.between(0, 3); axis < 3; ++axis)
        info.shape.push_back(is_whole || random.one_in(2) ? full[axis] : 1);
      if (info.format.per_axis() == nullptr) return info;
      const auto axis = std::ranges::find(info.shape, columns) - info.shape.begin();
      info.format = {};
      if (axis != info.shape.rank()) info.format = lw::per_axis{axis, scales, zero_points};
      return info;
    };
    lw::descriptor what;
    std::vector in{tensor(false)};
    for (auto more = random.between(1, random.one_in(3) ? 5 : 2); more > 0; --more) {
      what = what.then(random.one_in(2) ? binary_op::add : any_of(binary_ops));
      if (random.one_in(4)) what = what.then(unary_op::abs);
      in.push_back(tensor(false));
    }
    in[static_cast<std::size_t>(random.between(0, std::ssize(in) - 1))] = tensor(true);
    check_random_values(round % 7 == 0 ? scalar_backend : native_backend, what, in, tensor(true),
                        random);
  }
}

// The tests above take an enumerator's function object from the list of ops. This checks the list.
TEST_CASE("each enumerator is the op that its name says", "[results]") {
  std::map<std::string, support::op_spec> specs;
  support::for_each_op([&](const support::op_spec& spec, const auto&) {
    specs.emplace(
        (spec.is_fast() ? "fast_" : "") + std::string{spec.name.substr(spec.is_fast() ? 6 : 0)},
        spec);
  });
  const std::vector<float> x{-2.5f, -0.75f, 0.3f, 1.5f, 7.6f};
  const lw::tensor_info info{data_type::float32, {x.size()}};
  std::string others;
  for (const unary_op op : every<unary_op>()) {
    const auto row = specs.find(lw::name_of(op));
    if (row == specs.end()) {
      others.append(lw::name_of(op)) += ' ';
      continue;
    }
    const support::op_spec& spec = row->second;
    const lw::descriptor what =
        lw::parameter_count(op) != 0 ? lw::unary_descriptor{op, spec.parameter} : op;
    const auto y = result_of<float>(scalar_backend.make(what, {info}, info, {}), x);
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!support::within_bound(x[i], y[i], spec.reference(x[i]), spec.max_ulp)) FAIL(row->first);
    }
  }
  CHECK(others == "identity logical_not affine clamp ");
  CHECK(
      result_of<float>(
          make(lw::descriptor{{unary_op::clamp, -2, 1}}.then({unary_op::affine, 4, 1}), info, info),
          std::vector<float>{-3, -1, 0, 0.5f, 2}) == std::vector<float>{-7, -3, 1, 3, 5});

  const std::vector<float> a{2, 4, 6}, b{4, 4, 2};
  const lw::tensor_info three{data_type::float32, {3}};
  const std::vector<std::vector<float>> wanted{{6, 8, 8}, {-2, 0, 4},    {8, 16, 12}, {0.5f, 1, 3},
                                               {2, 4, 2}, {4, 4, 6},     {4, 0, 16},  {0, 1, 0},
                                               {1, 0, 1}, {1, 0, 0},     {1, 1, 0},   {0, 0, 1},
                                               {0, 1, 1}, {16, 256, 36}, {0, 1, 3},   {2, 0, 0}};
  std::vector<std::vector<float>> found;
  for (const binary_op op : every<binary_op>()) {
    if (op >= binary_op::bitwise_and) continue;
    found.push_back(result_of<float>(native_backend.make(op, {three, three}, three, {}), a, b));
  }
  CHECK(found == wanted);
}

TEST_CASE("quantized inputs each keep their own scale", "[results]") {
  using int8s = std::vector<std::int8_t>;
  const auto run = [](binary_op op, lw::rounding ties) {
    const auto info = [&](float scale, int zero_point) {
      return lw::tensor_info{data_type::int8, {3}, lw::quantization{scale, zero_point, ties}};
    };
    return result_of<std::int8_t>(
        native_backend.make(op, {info(0.5f, 1), info(0.25f, -1)}, info(1, 1), {}),
        int8s{4, -2, 127}, int8s{3, -5, 127});
  };
  CHECK(run(binary_op::add, lw::rounding::ties_away) == int8s{4, -2, 96});
  CHECK(run(binary_op::add, lw::rounding::ties_to_even) == int8s{3, -1, 96});
  CHECK(run(binary_op::mul, lw::rounding::ties_away) == int8s{3, 3, 127});
}

TEST_CASE("booleans and float8 convert to and from numbers", "[results]") {
  using codes = std::vector<std::uint8_t>;
  const auto encode = [](data_type type, const std::vector<float>& x) {
    return result_of<std::uint8_t>(make({}, {data_type::float32, {x.size()}}, {type, {x.size()}}),
                                   x);
  };
  CHECK(encode(data_type::boolean, {0, -0.0f, 0.25f, NAN, -256}) == codes{0, 0, 1, 1, 1});
  CHECK(encode(data_type::float8_e4m3, {460, 470, -1e6f, 0x1p-10f, 0x1.8p-10f}) ==
        codes{0x7e, 0x7e, 0xfe, 0, 1});
  CHECK(encode(data_type::float8_e5m2, {61439, 61440}) == codes{0x7b, 0x7b});
  CHECK(result_of<float>(make({}, {data_type::boolean, {3}}, {data_type::float32, {3}}),
                         codes{0, 1, 200}) == std::vector<float>{0, 1, 1});
}

TEST_CASE("quantizing rounds before it adds the zero point, which NaN becomes", "[results]") {
  using int8s = std::vector<std::int8_t>;
  const lw::tensor_info in{data_type::int8, {3}, lw::quantization{1}};
  const auto run = [&](unary_op op, const int8s& x, const lw::quantization& q) {
    return result_of<std::int8_t>(make(op, in, {data_type::int8, {3}, q}), x);
  };
  CHECK(run(unary_op::abs, {1, 3, 5}, {2}) == int8s{1, 2, 3});
  CHECK(run(unary_op::abs, {1, 3, 5}, {2, 0, lw::rounding::ties_to_even}) == int8s{0, 2, 2});
  CHECK(run(unary_op::neg, {1, 3, -1}, {2, 1}) == int8s{0, -1, 2});
  CHECK(run(unary_op::rsqrt, {-1, 0, 4}, {0.01f, 7}) == int8s{7, 127, 57});
}

TEST_CASE("logical_not takes any byte but 0 as true, and gives 0 or 1", "[results]") {
  const lw::tensor_info flags{data_type::boolean, {259}};
  std::vector<std::uint8_t> x(259);
  std::vector<std::uint8_t> once(x.size());
  std::vector<std::uint8_t> twice(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = static_cast<std::uint8_t>(i);
    (x[i] == 0 ? once : twice)[i] = 1;
  }
  const lw::descriptor negate{unary_op::logical_not};
  CHECK(result_of<std::uint8_t>(make(negate, flags, flags), x) == once);
  CHECK(result_of<std::uint8_t>(make(negate.then(unary_op::logical_not), flags, flags), x) ==
        twice);
  CHECK(result_of<std::uint8_t>(make(unary_op::identity, flags, flags), x) == x);
}

TEST_CASE("a slice copies bits where the formats agree, and converts elsewhere", "[results]") {
  using words = std::vector<std::uint16_t>;
  const lw::slice_descriptor tail{{1}, {-1}};
  const words x{9, 0x7c01, 6};  // a signalling NaN, as float16
  const auto run = [&](data_type type, const lw::tensor_format& in, const lw::tensor_format& out) {
    return result_of<std::uint16_t>(make(tail, {type, {3}, in}, {type, {2}, out}), x);
  };
  const lw::quantization unset{0};
  CHECK(run(data_type::float16, {}, {}) == words{0x7c01, 6});
  CHECK(run(data_type::float16, unset, {}) == words{0x7c01, 6});
  CHECK(run(data_type::uint16, unset, unset) == words{0x7c01, 6});
  CHECK(run(data_type::uint16, lw::quantization{1}, lw::quantization{2, 1}) == words{0x3e02, 4});
}

TEST_CASE("ids are unique across files with different flags", "[results]") {
  const lw::tensor_info info{data_type::float32, {4}};
  std::set<std::uint64_t> ids;
  for (int i = 0; i < 3; ++i) {
    ids.insert(make({}, info, info).id());
    ids.insert(lw::workload{{}, info, info}.id());
  }
  CHECK(ids.size() == 6);
}

TEST_CASE("long rows go through several tiles", "[results]") {
  constexpr std::size_t size = 5003;
  std::vector<std::int16_t> x(size);
  std::vector<float> own_scales(size);
  for (std::size_t i = 0; i < size; ++i) {
    x[i] = static_cast<std::int16_t>(i);
    own_scales[i] = static_cast<float>(1 + i % 13);
  }
  const lw::tensor_info in{data_type::int16, {size}};
  const lw::tensor_info channels{in.type, in.shape, lw::per_axis{0, own_scales}};
  const auto what = lw::descriptor{unary_op::neg}.then({unary_op::affine, 2, 1});
  for (const backend& b : {native_backend, scalar_backend}) {
    const auto run = [&](const lw::tensor_info& from, data_type to) {
      return b.make(what, {from}, {to, {size}}, {});
    };
    const auto floats = result_of<float>(run(in, data_type::float32), x);
    const auto doubles = result_of<double>(run(in, data_type::float64), x);
    const auto scaled = result_of<std::int32_t>(run(channels, data_type::int32), x);
    std::size_t right = 0;
    for (std::size_t i = 0; i < size; ++i) {
      right += floats[i] == static_cast<float>(1 - 2 * x[i]) && doubles[i] == 1 - 2 * x[i] &&
                       scaled[i] == 1 - 2 * x[i] * static_cast<int>(own_scales[i])
                   ? 1U
                   : 0U;
    }
    CHECK(right == size);
  }
}

TEST_CASE("a tensor far beyond the caches goes through the stages", "[large]") {
  constexpr std::size_t size = 9'000'001;
  std::vector<lw::float16> x(size);
  for (std::size_t i = 0; i < size; ++i) x[i] = lw::float16::from_bits(i % 0x7001 & 0xffff);
  const auto y = result_of<float>(
      make(unary_op::neg, {data_type::float16, {size}}, {data_type::float32, {size}}), x);
  std::size_t right = 0;
  for (std::size_t i = 0; i < size; ++i) right += y[i] == -static_cast<float>(x[i]) ? 1U : 0U;
  CHECK(right == size);
}

}  // namespace
}  // namespace runtime_test
