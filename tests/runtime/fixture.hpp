// What the workload tests share.
#pragma once

#include "runtime/backends.hpp"
#include "support/catch.hpp"
#include "support/check_error.hpp"
#include "support/random.hpp"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace runtime_test {

using lw::binary_op;
using lw::data_type;
using lw::errc;
using lw::unary_op;
using support::check_error;
using support::require_ok;
using bytes = std::vector<std::byte>;

inline lw::any_workload make(const lw::descriptor& what, const lw::tensor_info& in,
                             const lw::tensor_info& out, const lw::profiling& options = {}) {
  return native_backend.make(what, {in}, out, options);
}

template <class What>
lw::any_workload make_either(const What& what, infos in, const lw::tensor_info& out) {
  if constexpr (std::is_base_of_v<lw::fold_descriptor, What>) {
    return native_backend.make_fold(what, in, out);
  } else {
    return native_backend.make(what, in, out, {});
  }
}

// Every enumerator of a data_type or an op.
template <class Enum>
std::vector<Enum> every() {
  std::vector<Enum> values;
  for (int i = 0; lw::name_of(Enum{i}) != std::string_view{"unknown"}; ++i)
    values.push_back(Enum{i});
  return values;
}

inline bool is_integer(data_type type) {
  return lw::detail::visit_type(
      type, []<class T>(std::type_identity<T>) { return std::is_integral_v<T>; });
}

inline bool can_be_quantized(data_type type) {
  return type >= data_type::int8 && type <= data_type::int32;
}

template <class In, class Out>
lw::status execute(const lw::any_workload& w, const std::vector<In>& in, std::vector<Out>& out,
                   const lw::part& which = {}) {
  return w.execute(std::as_bytes(std::span{in}), std::as_writable_bytes(std::span{out}), which);
}

template <class Out, class... In>
std::vector<Out> result_of(const lw::any_workload& w, const std::vector<In>&... in) {
  std::vector<Out> out(w.output_bytes() / sizeof(Out));
  require_ok(w.execute({std::as_bytes(std::span{in})...}, std::as_writable_bytes(std::span{out})));
  return out;
}

template <class T>
T element(const bytes& data, std::size_t index) {
  T value;
  std::memcpy(&value, data.data() + index * sizeof(T), sizeof(T));
  return value;
}

// Elements of any type: every kind of bit pattern, the type's ends, and small numbers.
inline bytes sample(data_type type, std::size_t count, support::random& random,
                    bool only_small = false) {
  const std::size_t size = lw::size_of(type);
  bytes data(count * size);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t top = std::uint64_t{1} << (8 * size - 1);
    const std::uint64_t edges[] = {0, 1, top, top - 1, top + 1, ~std::uint64_t{0}};
    const std::uint64_t bits = random.one_in(4) ? random.pick(edges) : random.bits64();
    std::memcpy(&data[i * size], &bits, size);
    if (random.one_in(2) && !only_small) continue;
    const float small = static_cast<float>(random.between(only_small ? 0 : -400, 800)) / 8;
    lw::detail::visit_type(type, [&]<class T>(std::type_identity<T>) {
      const auto value =
          static_cast<T>(static_cast<std::conditional_t<std::is_integral_v<T>, int, float>>(small));
      std::memcpy(&data[i * size], &value, size);
    });
  }
  return data;
}

// As a double, whatever its format says.
inline double stored_value(data_type type, const bytes& data, std::size_t index) {
  return lw::detail::visit_type(type, [&]<class T>(std::type_identity<T>) {
    using stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
    using number = std::conditional_t<std::is_class_v<T>, float, stored>;
    return static_cast<double>(static_cast<number>(element<stored>(data, index)));
  });
}

}  // namespace runtime_test
