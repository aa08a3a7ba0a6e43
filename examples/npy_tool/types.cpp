#include "types.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>
#include <variant>

#include "names.hpp"
#include "text.hpp"

namespace npy_tool {
namespace {

using lanewise::data_type;

template <class T>
typed_numbers as(data_type type, const std::vector<number>& numbers) {
  std::vector<std::byte> bytes(numbers.size() * sizeof(T));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const T value = std::visit([](auto n) { return static_cast<T>(n); }, numbers[i]);
    std::memcpy(&bytes[i * sizeof(T)], &value, sizeof(T));
  }
  return {type, std::move(bytes)};
}

bool all_within(const argument& numbers, std::int64_t lowest, std::uint64_t highest) {
  return std::ranges::all_of(numbers.numbers, [&](const number& n) {
    return std::visit(
        [&]<class N>([[maybe_unused]] N value) {
          if constexpr (std::is_integral_v<N>)
            return std::cmp_greater_equal(value, lowest) && std::cmp_less_equal(value, highest);
          return false;
        },
        n);
  });
}

}  // namespace

bool is_plain_integer(const array_view& v) {
  return (is_integer(v.type) || v.type == data_type::boolean) && v.format.per_tensor() == nullptr;
}

bool needs_doubles(const array_view& v) {
  return v.type == data_type::float64 || (is_plain_integer(v) && lanewise::size_of(v.type) >= 4);
}

typed_numbers stored(const argument& numbers, bool beside_integers, bool in_doubles) {
  const std::vector<number>& n = numbers.numbers;
  if (!beside_integers || !is_whole(numbers))
    return in_doubles ? as<double>(data_type::float64, n) : as<float>(data_type::float32, n);
  if (holds(data_type::uint8, numbers)) return as<std::uint8_t>(data_type::uint8, n);
  if (holds(data_type::int8, numbers)) return as<std::int8_t>(data_type::int8, n);
  if (holds(data_type::int16, numbers)) return as<std::int16_t>(data_type::int16, n);
  if (holds(data_type::uint16, numbers)) return as<std::uint16_t>(data_type::uint16, n);
  if (holds(data_type::int32, numbers)) return as<std::int32_t>(data_type::int32, n);
  if (holds(data_type::int64, numbers)) return as<std::int64_t>(data_type::int64, n);
  if (holds(data_type::uint64, numbers)) return as<std::uint64_t>(data_type::uint64, n);
  fail("--ops: no integer type holds all of ", numbers.text);
}

bool is_whole(const argument& numbers) {
  return std::ranges::none_of(numbers.numbers,
                              [](const number& n) { return std::holds_alternative<double>(n); });
}

bool keeps_whole(const op_call& call) {
  const auto every_number = [&](const auto& test) {
    return std::ranges::all_of(call.arguments, [&](const argument& a) {
      return a.file.empty() &&
             std::ranges::all_of(a.numbers, [&](const number& n) { return test(as_double(n)); });
    });
  };
  if (call.name == "pow") return every_number([](double n) { return n >= 0; });
  if (call.name == "affine" || call.name == "clamp")
    return every_number([](double n) { return n == std::trunc(n); });
  if (lanewise::binary_op_named(call.name)) return call.name != "div";
  const auto others = split("identity abs neg relu square floor ceil round logical_not where", ' ');
  return std::ranges::count(others, call.name) != 0;
}

bool holds(data_type type, const argument& numbers) {
  if (!is_integer(type)) return type != data_type::boolean;
  const int bits = 8 * static_cast<int>(lanewise::size_of(type));
  const std::uint64_t highest = UINT64_MAX >> (64 - bits + (kind_of(type) == 'i' ? 1 : 0));
  const std::int64_t lowest = kind_of(type) == 'i' ? -static_cast<std::int64_t>(highest) - 1 : 0;
  return all_within(numbers, lowest, highest);
}

data_type common_type(data_type a, data_type b, data_type real) {
  if (lanewise::size_of(a) < lanewise::size_of(b) || a == data_type::boolean) std::swap(a, b);
  if (a == b || b == data_type::boolean) return a;
  if (!is_integer(a) || !is_integer(b)) return real;
  if (kind_of(a) == kind_of(b) ||
      (kind_of(a) == 'i' && lanewise::size_of(a) > lanewise::size_of(b)))
    return a;
  return a == data_type::uint64 || b == data_type::uint64 ? data_type::float64 : data_type::int64;
}

}  // namespace npy_tool
