// Workloads give the bits of the typed interface, for every op and every pair of formats.
#include "runtime/fixture.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

namespace runtime_test {
namespace {

// No multiple of a block.
constexpr int rows = 29;
constexpr int columns = 7;
constexpr std::size_t count = std::size_t{rows} * columns;
constexpr float scales[columns] = {0.5f, 0.03f, 1, 7.25f, 0.1f, 2, 0.011f};
constexpr std::int32_t zero_points[columns] = {0, 100, 3, 1, 127, 8, 64};

constexpr backend scalar_backend = backend_of<lw::scalar>();

std::vector<lw::tensor_info> every_format(lw::rounding ties) {
  std::vector<lw::tensor_info> infos;
  for (int i = 0; data_type{i} != data_type::boolean; ++i) {
    const lw::shape extents{rows, columns};
    infos.emplace_back(data_type{i}, extents);
    if (data_type{i} < data_type::int8 || data_type{i} == data_type::int64) continue;
    infos.emplace_back(data_type{i}, extents, lw::quantization{0.25f, 5 + i, ties});
    infos.emplace_back(data_type{i}, extents, lw::per_axis{1, scales, zero_points, ties});
  }
  return infos;
}

template <class Visit>
void with_view(const lw::tensor_info& info, bytes& data, const Visit& visit) {
  lw::detail::visit_type(info.type, [&]<class T>(std::type_identity<T>) {
    if constexpr (lw::detail::narrow_integer<T>) {
      if (const auto* q = info.format.per_tensor())
        return visit(lw::view_as<T>(data.data(), info.shape, *q));
      if (const auto* q = info.format.per_axis())
        return visit(lw::view_as<T>(data.data(), info.shape, *q));
    }
    if constexpr (!std::is_same_v<T, bool>) visit(lw::view_as<T>(data.data(), info.shape));
  });
}

// A typed apply for each triple would take minutes to compile, so it is done in three calls: in
// between lies the float or the double that one call would hold in a register.
template <class Real>
bytes through(const backend& b, const lw::descriptor& what, const lw::tensor_info& in, bytes data,
              const lw::tensor_info& out) {
  std::vector<Real> values(count);
  const auto reals = lw::view(values, in.shape);
  lw::status s;
  with_view(in, data, [&](const auto& v) { s.update(lw::apply(lw::identity, v, reals)); });
  for (const auto& step : what.ops()) {
    if constexpr (std::is_same_v<Real, float>) {
      s.update(b.apply(step, values));
    } else {
      s.update(apply_typed<lw::scalar>(step, std::span{values}));
    }
  }
  bytes result(count * lw::size_of(out.type));
  with_view(out, result, [&](const auto& v) { s.update(lw::apply(lw::identity, reals, v)); });
  require_ok(s);
  return result;
}

// The exact, saturated result for plain integers, worked out on a sign and a magnitude.
bytes exactly(const lw::descriptor& what, data_type in, const bytes& data, data_type out) {
  bytes result(count * lw::size_of(out));
  for (std::size_t i = 0; i < count; ++i) {
    const std::int64_t x = lw::detail::visit_type(in, [&]<class T>(std::type_identity<T>) {
      return std::int64_t{element<std::conditional_t<std::is_integral_v<T>, T, int>>(data, i)};
    });
    bool negative = x < 0;
    const auto magnitude =
        negative ? 0 - static_cast<std::uint64_t>(x) : static_cast<std::uint64_t>(x);
    for (const auto& step : what.ops()) {
      if (step.op == unary_op::abs) negative = false;
      if (step.op == unary_op::neg) negative = !negative;
    }
    const std::size_t size = lw::size_of(out);
    const bool is_signed = out != data_type::uint8 && out != data_type::uint16;
    const std::uint64_t high = UINT64_MAX >> (64 - 8 * size + (is_signed ? 1 : 0));
    const std::uint64_t y =
        negative ? 0 - std::min(magnitude, is_signed ? high + 1 : 0) : std::min(magnitude, high);
    std::memcpy(&result[i * size], &y, size);
  }
  return result;
}

bool is_plain_integer(const lw::tensor_info& info) {
  return info.type >= data_type::int8 && info.format.per_tensor() == nullptr &&
         info.format.per_axis() == nullptr;
}

// Only a NaN's sign and payload may differ.
void check_same(const std::string& label, data_type type, const bytes& got, const bytes& wanted) {
  const std::size_t size = lw::size_of(type);
  for (std::size_t i = 0; got != wanted && i < wanted.size() / size; ++i) {
    if (std::memcmp(&got[i * size], &wanted[i * size], size) == 0) continue;
    const double a = stored_value(type, got, i);
    const double b = stored_value(type, wanted, i);
    if (!std::isnan(a) || !std::isnan(b))
      FAIL(label << ": [" << i << "] is " << a << ", not " << b);
  }
}

void check_against_typed(const backend& b, const lw::descriptor& what, const lw::tensor_info& in,
                         const bytes& data, const lw::tensor_info& out) {
  bool exact = is_plain_integer(in) && is_plain_integer(out);
  for (const auto& step : what.ops()) {
    exact &= step.op == unary_op::abs || step.op == unary_op::neg || step.op == unary_op::ceil ||
             step.op == unary_op::identity;
  }
  const bool wide = in.type == data_type::float64 || out.type == data_type::float64;
  const bytes wanted = exact  ? exactly(what, in.type, data, out.type)
                       : wide ? through<double>(b, what, in, data, out)
                              : through<float>(b, what, in, data, out);
  check_same(lw::to_string(what) + " on " + b.name + ", " + lw::to_string(in) + " to " +
                 lw::to_string(out),
             out.type, result_of<std::byte>(b.make(what, in, out, {}), data), wanted);
}

std::vector<lw::descriptor> every_op_and_some_chains() {
  std::vector<lw::descriptor> all;
  for (int i = 0; unary_op{i} != unary_op::affine; ++i) {
    if (unary_op{i} != unary_op::logical_not) all.emplace_back(unary_op{i});
  }
  const lw::unary_descriptor scale{unary_op::affine, 0.1, -3};
  const lw::unary_descriptor limit{unary_op::clamp, 1e-10, 40.7};
  all.insert(all.end(), {scale, limit, lw::descriptor{limit}.then(unary_op::log).then(scale),
                         lw::descriptor{unary_op::abs}.then(unary_op::ceil).then(unary_op::neg),
                         lw::descriptor{unary_op::neg}.then(unary_op::neg)});
  lw::descriptor longest;
  while (longest.length() < lw::max_chain_length)
    longest = longest.then(unary_op::sin).then({unary_op::affine, longest.length() + 2, 1});
  all.push_back(longest);
  return all;
}

TEST_CASE("every pair of formats gives the typed interface's bits", "[results]") {
  support::random random{1};
  const auto ops = every_op_and_some_chains();
  std::size_t turn = 0;
  for (const auto& in : every_format(lw::rounding::ties_away)) {
    const bytes data = sample(in.type, count, random);
    const auto ties = turn % 3 == 0 ? lw::rounding::ties_to_even : lw::rounding::ties_away;
    for (const auto& out : every_format(ties)) {
      check_against_typed(native_backend, unary_op::identity, in, data, out);
      check_against_typed(native_backend, unary_op::neg, in, data, out);
      check_against_typed(turn % 5 == 0 ? scalar_backend : native_backend,
                          ops[turn * 7 % ops.size()], in, data, out);
      ++turn;
    }
  }
}

TEST_CASE("every op gives the typed interface's bits between equal formats", "[results]") {
  support::random random{2};
  for (const auto& info : every_format(lw::rounding::ties_to_even)) {
    const bytes data = sample(info.type, count, random);
    for (const auto& what : every_op_and_some_chains()) {
      check_against_typed(native_backend, what, info, data, info);
      if (info.type == data_type::float32)
        check_against_typed(scalar_backend, what, info, data, info);
    }
  }
}

TEST_CASE("sign changes are exact between every pair of plain integers", "[results]") {
  support::random random{3};
  const lw::descriptor strip{unary_op::abs};
  for (int i = 0; i < 36; ++i) {
    const lw::tensor_info in{data_type{static_cast<int>(data_type::int8) + i / 6}, {rows, columns}};
    const lw::tensor_info out{data_type{static_cast<int>(data_type::int8) + i % 6}, in.shape};
    const bytes data = sample(in.type, count, random);
    for (const auto& what : {strip, strip.then(unary_op::neg), lw::descriptor{unary_op::ceil}})
      check_against_typed(native_backend, what, in, data, out);
  }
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
      return b.make(what, from, {to, {size}}, {});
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
