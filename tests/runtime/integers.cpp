// Between plain integers, results are exact and saturate.
#include "runtime/expected.hpp"
#include "runtime/fixture.hpp"

#include <algorithm>

namespace runtime_test {
namespace {

std::vector<data_type> integer_types() {
  std::vector<data_type> types = every<data_type>();
  std::erase_if(types, [](data_type type) { return !is_integer(type); });
  return types;
}

TEST_CASE("each op is exact between every pair of plain integers", "[integers]") {
  support::random random{8};
  std::vector<lw::descriptor> ops{unary_op::abs,
                                  unary_op::square,
                                  unary_op::relu,
                                  {{unary_op::clamp, -0x1p40, 33554435}},
                                  {{unary_op::affine, -3, 16777217}}};
  for (const binary_op op : every<binary_op>()) ops.emplace_back(op);
  for (const data_type in : integer_types()) {
    for (const data_type out : integer_types()) {
      for (const lw::descriptor& what : ops) {
        const std::vector<lw::tensor_info> inputs(static_cast<std::size_t>(what.inputs()),
                                                  {in, {70}});
        check_random_values(native_backend, what, inputs, {out, {70}}, random);
      }
    }
  }
}

TEST_CASE("chains are exact over inputs of mixed types", "[integers]") {
  support::random random{9};
  std::vector<data_type> types = integer_types();
  // Then no value in a chain of three ops passes 64 bits.
  if (!has_wide_integers) types = {data_type::int8, data_type::uint8, data_type::boolean};
  const auto tensor = [&] {
    return lw::tensor_info{
        types[static_cast<std::size_t>(random.between(0, std::ssize(types) - 1))], {70}};
  };
  constexpr unary_op unary_ops[] = {unary_op::abs, unary_op::neg, unary_op::square, unary_op::relu,
                                    unary_op::round};
  for (int round = 0; round < 600; ++round) {
    lw::descriptor what;
    std::vector in{tensor()};
    for (auto more = random.between(2, 3); more > 0; --more) {
      const binary_op op{static_cast<std::int32_t>(random.between(0, random.one_in(4) ? 18 : 6))};
      if (random.one_in(3) ||
          ((op == binary_op::div || op >= binary_op::pow) && !has_wide_integers)) {
        what = what.then(random.pick(unary_ops));
      } else {
        what = what.then(op);
        in.push_back(tensor());
      }
    }
    check_random_values(round % 5 == 0 ? scalar_backend : native_backend, what, in, tensor(),
                        random);
  }
}

TEST_CASE("a value beyond 128 bits never becomes a small result", "[integers]") {
  const lw::tensor_info info{data_type::int32, {3}};
  const auto what = lw::descriptor{binary_op::pow}.then(binary_op::mod);
  const std::vector<std::int32_t> bases{3, 3, 3}, sevens{7, 7, 7};
  std::vector<std::int32_t> out(3, -1);
  const auto run = [&](const backend& b, const std::vector<std::int32_t>& exponents) {
    const auto bytes_of = [](const auto& v) { return std::as_bytes(std::span{v}); };
    return b.make(what, {info, info, info}, info, {})
        .execute({bytes_of(bases), bytes_of(exponents), bytes_of(sevens)},
                 std::as_writable_bytes(std::span{out}));
  };
  for (const backend& b : {native_backend, scalar_backend}) {
    out.assign(3, -1);
    support::check_error(run(b, {1, 100, 2}), lw::errc::overflow, {"128 bits", "mod"});
    CHECK(out == std::vector<std::int32_t>(3, -1));
    support::require_ok(run(b, {1, 80, 5}));
    CHECK(out == std::vector<std::int32_t>{3, 2, 5});  // powers of 3 repeat every 6, modulo 7
  }
  // A saturated value may have left the limit, and padding must not count as saturated.
  const auto longer = [&](binary_op middle, std::int32_t exponent) {
    const std::vector<std::int32_t> exponents(3, exponent);
    const auto bytes_of = [](const auto& v) { return std::as_bytes(std::span{v}); };
    return native_backend
        .make(lw::descriptor{binary_op::pow}.then(middle).then(binary_op::mod),
              {info, info, info, info}, info, {})
        .execute({bytes_of(bases), bytes_of(exponents), bytes_of(bases), bytes_of(sevens)},
                 std::as_writable_bytes(std::span{out}));
  };
  support::check_error(longer(binary_op::sub, 100), lw::errc::overflow, {"128 bits"});
  support::require_ok(longer(binary_op::div, 3));
  CHECK(out == std::vector<std::int32_t>(3, 27 / 3 % 7));
  support::check_error(lw::validate(lw::reduce_descriptor{lw::reduce_op::sum, what},
                                    {info, info, info}, {data_type::int64, {1}}),
                       lw::errc::unsupported, {"128 bits"});
}

TEST_CASE("where copies bits in a workload, however it is named", "[integers]") {
  const lw::tensor_info codes{data_type::int32, {1}, lw::quantization{0.5f, 0}};
  const std::uint8_t condition[] = {128};
  const std::int32_t a[] = {123456789}, b[] = {1};
  const auto picked = [&](const lw::any_workload& w) {
    std::int32_t out[1]{};
    const auto bytes_of = [](const auto& v) { return std::as_bytes(std::span{v}); };
    require_ok(w.execute({bytes_of(condition), bytes_of(a), bytes_of(b)},
                         std::as_writable_bytes(std::span{out})));
    return out[0];
  };
  CHECK(picked(lw::workload{lw::where, {{data_type::uint8, {1}}, codes, codes}, codes}) == a[0]);
  const lw::tensor_info whole{data_type::int32, {1}};
  CHECK(picked(lw::workload{
            lw::where_descriptor{}, {{data_type::float8_e8m0, {1}}, whole, whole}, whole}) == a[0]);
  CHECK(lw::validate(lw::where_descriptor{},
                     {{data_type::uint8, {1}, lw::quantization{1, 300}}, codes, codes}, codes)
            .code() == lw::errc::invalid_quantization);
}

// Division corrects an estimate, which is hardest next to a multiple of the divisor.
TEST_CASE("quotients next to a whole number are exact", "[integers]") {
  support::random random{10};
  const auto check = [&]<class T>(data_type type, T largest) {
    std::vector<T> a, b, wanted;
    while (a.size() < 20000) {
      const auto any = [&] {
        return static_cast<T>(
            random.bits64() &
            static_cast<std::uint64_t>(largest >> random.between(0, 8 * sizeof(T) - 2)));
      };
      const T divisor = std::max<T>(any(), 1);
      const T multiple = any() / divisor * divisor;
      for (const T dividend : {multiple, multiple == 0 ? multiple : multiple - 1, largest}) {
        a.push_back(dividend);
        b.push_back(divisor);
        wanted.push_back(dividend / divisor);
      }
    }
    const lw::tensor_info info{type, {a.size()}};
    CHECK((result_of<T>(native_backend.make(binary_op::div, {info, info}, info, {}), a, b) ==
           wanted));
  };
  check(data_type::int32, std::int32_t{INT32_MAX});
  check(data_type::uint64, std::uint64_t{UINT64_MAX});
}

TEST_CASE("integers beyond a float's precision are kept, and nothing traps", "[integers]") {
  using ints = std::vector<std::int32_t>;
  const auto run = [](const lw::descriptor& what, const auto&... x) {
    const lw::tensor_info info{data_type::int32, {std::max({x.size()...})}};
    return result_of<std::int32_t>(
        native_backend.make(what, std::vector(sizeof...(x), info), info, {}), x...);
  };
  CHECK(run({{unary_op::clamp, 0, INT32_MAX}}, ints{1700000001}) == ints{1700000001});
  const lw::tensor_info whole{data_type::int32, {1}};
  const lw::tensor_info flag{data_type::boolean, {1}};
  CHECK(result_of<std::uint8_t>(make({{unary_op::clamp, 0.25, 0.5}}, whole, flag), ints{0})[0] ==
        1);
  CHECK(run({{unary_op::clamp, 0, 33554435}}, ints{40000000}) == ints{33554435});
  CHECK(run(unary_op::square, ints{4097, -46341}) == ints{16785409, INT32_MAX});
  CHECK(run(binary_op::div, ints{-7, 5, -5, 0, INT32_MIN}, ints{2, 0, 0, 0, -1}) ==
        ints{-3, INT32_MAX, INT32_MIN, 0, INT32_MAX});
  CHECK(run(lw::descriptor{binary_op::mul}.then(binary_op::div), ints{INT32_MAX},
            ints{INT32_MAX - 2}, ints{INT32_MAX}) == ints{INT32_MAX - 2});
  // A bound with a fraction makes the values after it floats.
  CHECK(run(lw::descriptor{{unary_op::clamp, 0.5, 2.5}}.then(binary_op::mul), ints{0, 9},
            ints{4, 4}) == ints{2, 10});

  using longs = std::vector<std::int64_t>;
  const lw::tensor_info two{data_type::int64, {2}};
  CHECK(result_of<std::int64_t>(make({{unary_op::clamp, INT64_MIN + 1, INT64_MAX - 1}}, two, two),
                                longs{INT64_MIN, INT64_MAX}) ==
        longs{INT64_MIN + 1, INT64_MAX - 1});
}

}  // namespace
}  // namespace runtime_test
