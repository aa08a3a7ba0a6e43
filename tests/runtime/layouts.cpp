// Slices, strides, offsets, per-axis channels and parts, against the typed interface.
#include "runtime/expected.hpp"
#include "runtime/fixture.hpp"
#include "support/allocations.hpp"
#include "support/guarded_memory.hpp"

#include <algorithm>
#include <numeric>
#include <string>

namespace runtime_test {
namespace {

// Dense, or with its axes padded, reordered and reversed, somewhere in a larger buffer.
struct random_tensor {
  lw::tensor_info info;
  lw::strides steps;
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  bytes data;

  random_tensor(data_type type, const lw::shape& extents, support::random& random)
      : info{type, extents, {}, {}, random.between(0, 2)}, steps{extents} {
    const bool dense = random.one_in(3);
    const int turn = dense ? 0 : static_cast<int>(random.between(0, 3));
    std::int64_t size = dense ? 1 : random.between(1, 2);
    std::int64_t first = 0;
    for (int i = extents.rank() - 1; i >= 0; --i) {
      const int axis = (i + turn) % extents.rank();
      steps[axis] = !dense && random.one_in(4) ? -size : size;
      if (steps[axis] < 0 && extents[axis] > 0) first += (extents[axis] - 1) * size;
      size = size * extents[axis] + (dense ? 0 : random.between(0, 3));
    }
    data = sample(type, static_cast<std::size_t>(size + first + info.offset + 1), random);
    info.offset += first;
    if (!dense) info.strides = steps;
  }

  lw::per_axis quantize_per_axis(support::random& random) {
    const std::int64_t axis = random.between(0, info.shape.rank() - 1);
    for (std::int64_t i = 0; i < info.shape[axis]; ++i) {
      scales.push_back(static_cast<float>(random.between(1, 40)) / 10);
      zero_points.push_back(static_cast<std::int32_t>(random.between(-9, 9)));
    }
    if (random.one_in(3)) zero_points.clear();
    return {axis, scales, zero_points};
  }

  template <class T, class Format>
  auto view(bytes& buffer, [[maybe_unused]] support::random& random) {
    T* const first = reinterpret_cast<T*>(buffer.data()) + info.offset;
    if constexpr (std::is_void_v<Format>) {
      return lw::strided_view(first, info.shape, steps);
    } else if constexpr (std::is_same_v<Format, lw::per_axis>) {
      info.format = quantize_per_axis(random);
      return lw::strided_view(first, info.shape, steps, *info.format.per_axis());
    } else {
      info.format = lw::quantization{0.7f, random.between(0, 1)};
      return lw::strided_view(first, info.shape, steps, *info.format.per_tensor());
    }
  }
};

lw::descriptor random_slice(const lw::shape& extents, support::random& random) {
  if (random.one_in(5)) return {};
  lw::slice_descriptor by_size;
  std::vector<lw::range> ranges;
  for (const std::int64_t extent : extents) {
    const std::int64_t begin = random.between(0, extent / 3);
    by_size.begin.push_back(begin);
    by_size.size.push_back(random.one_in(2) ? -1 : extent - begin - random.between(0, extent / 3));
    const lw::range choices[] = {
        lw::all, {{}, {}, -1}, {begin, SIZE_MAX, 2}, {-1, begin, -3}, {begin, -1}};
    ranges.push_back(random.pick(choices));
  }
  if (random.one_in(2)) return by_size;
  if (random.one_in(3)) ranges.pop_back();
  return lw::range_slice_descriptor{ranges};
}

// With no op it is checked against lw::copy, else against lw::apply of abs | square.
template <class In, class InFormat, class Out, class OutFormat, bool Computes = true>
void check_random_layouts(data_type in_type, data_type out_type) {
  support::random random{static_cast<std::uint64_t>(in_type)};
  for (int round = 0; round < 60; ++round) {
    lw::shape extents;
    for (auto axes = random.between(0, 3); axes > 0; --axes)
      extents.push_back(random.between(1, 4));
    extents.push_back(random.between(0, random.one_in(2) ? 9 : 300));
    lw::descriptor what = random_slice(extents, random);
    if (Computes) what = what.then(unary_op::abs).then(unary_op::square);
    lw::shape kept;
    require_ok(lw::output_shape(what, extents, kept));

    random_tensor in{in_type, extents, random};
    random_tensor out{out_type, kept, random};
    bytes wanted = out.data;
    auto from = in.view<In, InFormat>(in.data, random);
    const auto to = out.view<Out, OutFormat>(wanted, random);
    if (const auto* s = what.slice()) from = lw::slice(from, s->begin, s->size);
    if (const auto* s = what.range_slice()) from = lw::slice(from, std::span{s->ranges, s->count});
    if constexpr (Computes) {
      require_ok(lw::apply(lw::abs | lw::square, from, to));
    } else {
      require_ok(lw::copy(from, to));
    }

    const std::string label =
        lw::to_string(what) + ", " + lw::to_string(in.info) + " to " + lw::to_string(out.info);
    const lw::any_workload w = make(what, in.info, out.info);
    for (random_tensor* t : {&in, &out}) {  // the workload has copies of its own
      std::ranges::fill(t->scales, -1.0f);
      std::ranges::fill(t->zero_points, 77);
    }
    const std::int64_t parts = random.between(1, 3);
    const std::size_t allocations = support::allocation_count();
    lw::status s;
    for (std::int64_t i = 0; i < parts; ++i) s.update(execute(w, in.data, out.data, {i, parts}));
    const bool allocated = support::allocation_count() != allocations;
    require_ok(s);
    if (allocated || out.data != wanted) FAIL(label << (allocated ? " allocated" : " differs"));
  }
}

TEST_CASE("random layouts give the typed interface's buffer, and never allocate", "[layouts]") {
  using lw::per_axis, lw::quantization;
  check_random_layouts<std::int8_t, per_axis, float, void>(data_type::int8, data_type::float32);
  check_random_layouts<lw::float16, void, std::int16_t, per_axis>(data_type::float16,
                                                                  data_type::int16);
  check_random_layouts<std::uint8_t, quantization, std::int8_t, quantization>(data_type::uint8,
                                                                              data_type::int8);
  check_random_layouts<double, void, std::int32_t, void>(data_type::float64, data_type::int32);
  check_random_layouts<std::int64_t, void, std::int64_t, void, false>(data_type::int64,
                                                                      data_type::int64);
  check_random_layouts<std::int16_t, per_axis, std::int16_t, per_axis, false>(data_type::int16,
                                                                              data_type::int16);
  check_random_layouts<std::uint16_t, quantization, std::uint16_t, quantization, false>(
      data_type::uint16, data_type::uint16);
}

TEST_CASE("a workload runs in place, and between halves of one buffer", "[layouts]") {
  std::vector<std::int16_t> x(1400);
  std::iota(x.begin(), x.end(), std::int16_t{0});
  const lw::tensor_info codes{data_type::int16, {1400}};
  require_ok(execute(make({unary_op::neg}, codes, {data_type::float16, {1400}}), x, x));
  require_ok(execute(make({unary_op::abs}, {data_type::float16, {1400}}, codes), x, x));
  const lw::tensor_info pairs{data_type::int16, {700, 2}};
  const lw::tensor_info second_column{data_type::int16, {700, 1}, {}, {2, 1}, 1};
  const auto first_column = lw::descriptor{lw::slice_descriptor{{0, 0}, {-1, 1}}};
  require_ok(execute(make(first_column.then(unary_op::neg), pairs, second_column), x, x));
  int wrong = 0;
  for (int i = 0; i < 1400; ++i)
    wrong += x[static_cast<std::size_t>(i)] == (i % 2 == 0 ? i : 1 - i) ? 0 : 1;
  CHECK(wrong == 0);
}

TEST_CASE("a scalar has one element, and an empty tensor needs no buffers", "[layouts]") {
  const lw::tensor_info one{data_type::float32, {}};
  CHECK(result_of<float>(make(unary_op::sqrt, one, one), std::vector{9.0f}) == std::vector{3.0f});
  const lw::tensor_info none{data_type::float32, {4, 0}};
  require_ok(make(unary_op::exp, none, none).execute({}, {}));
  const auto w =
      native_backend.make(binary_op::add, {{one.type, {4, 1}}, {one.type, {0}}}, none, {});
  CHECK(result_of<float>(w, std::vector<float>(4), std::vector<float>{}).empty());
}

TEST_CASE("an output may be any of the inputs", "[layouts]") {
  constexpr std::size_t length = 5003;
  const auto what = lw::descriptor{binary_op::sub}.then(unary_op::abs).then(binary_op::mul);
  for (const data_type type : {data_type::float32, data_type::float16, data_type::float64,
                               data_type::int32, data_type::uint8}) {
    const lw::tensor_info info{type, {length}};
    const auto w = native_backend.make(what, {info, info, info}, info, {});
    support::random random{7};
    for (std::size_t target = 0; target < 3; ++target) {
      std::vector<bytes> x;
      while (x.size() < 3) x.push_back(sample(type, length, random));
      const bytes wanted = result_of<std::byte>(w, x[0], x[1], x[2]);
      require_ok(w.execute({x[0], x[1], x[2]}, x[target]));
      check_same(lw::name_of(type), type, x[target], wanted);
    }
  }
}

TEST_CASE("buffers may end at an unmapped page", "[layouts]") {
  const support::guarded_memory in{2048};
  const support::guarded_memory out{2048};
  const auto types = every<data_type>();
  for (std::size_t length = 0; length <= 130; ++length) {
    const lw::tensor_info from{types[length % types.size()], {length}};
    const lw::tensor_info to{types[length / 9], {length}};
    const auto last = [](const support::guarded_memory& memory, const lw::tensor_info& info) {
      const std::size_t size = static_cast<std::size_t>(info.shape[0]) * lw::size_of(info.type);
      return std::span{memory.end() - size, size};
    };
    require_ok(make(unary_op::exp, from, to).execute(last(in, from), last(out, to)));
    const lw::tensor_info one{from.type, {1}};
    require_ok(
        native_backend
            .make(lw::descriptor{binary_op::sub}.then(binary_op::mul), {from, one, from}, to, {})
            .execute({last(in, from), last(in, one), last(in, from)}, last(out, to)));
  }
}

TEST_CASE("construction allocates only for per-axis arrays and a name", "[layouts]") {
  const lw::tensor_info in{data_type::uint8, {2, 300}, lw::quantization{0.1f, 3}};
  const float scales[] = {1, 2};
  const std::size_t before = support::allocation_count();
  const auto plain = make(unary_op::exp, in, in);
  const std::size_t between = support::allocation_count();
  const auto named =
      make(unary_op::exp, in, {in.type, in.shape, lw::per_axis{0, scales}}, {nullptr, "n"});
  const std::size_t after = support::allocation_count();
  require_ok(plain.status());
  require_ok(named.status());
  CHECK(between == before);
  CHECK(after > between);
}

TEST_CASE("a single per-axis scale serves every channel", "[layouts]") {
  const float scale[] = {0.5f};
  const std::int32_t zero_point[] = {2};
  const lw::tensor_info codes{data_type::int8, {4}, lw::per_axis{0, scale, zero_point}};
  const lw::tensor_info reals{data_type::float32, {4}};
  CHECK(
      result_of<float>(make(unary_op::neg, codes, reals), std::vector<std::int8_t>{4, 6, 8, 10}) ==
      std::vector{-1.0f, -2.0f, -3.0f, -4.0f});
  CHECK(result_of<std::int8_t>(make(unary_op::neg, reals, codes), std::vector<float>{1, 2, 3, 4}) ==
        std::vector<std::int8_t>{0, -2, -4, -6});
}

TEST_CASE("a copy outlives the workload that it was made from", "[layouts]") {
  lw::any_workload copy;
  check_error(copy.execute({}, {}), errc::invalid_argument, {"never configured"});
  {
    const std::vector<float> scales{2, 3};
    const auto original = make(unary_op::neg, {data_type::int8, {2}, lw::per_axis{0, scales}},
                               {data_type::float32, {2}}, {nullptr, std::string(40, 'n')});
    copy = original;
  }
  CHECK(result_of<float>(copy, std::vector<std::int8_t>{1, 5}) == std::vector{-2.0f, -15.0f});
  CHECK(std::string{copy.name()} == std::string(40, 'n'));
}

}  // namespace
}  // namespace runtime_test
