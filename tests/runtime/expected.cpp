#include "runtime/expected.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <optional>

namespace runtime_test {

constinit const backend scalar_backend = backend_of<lw::scalar>();

namespace {

std::size_t element_count(const lw::shape& extents) {
  std::int64_t product = 1;
  for (const std::int64_t extent : extents) product *= extent;
  return static_cast<std::size_t>(product);
}

// The element of a dense input that is broadcast to element `index` of the output.
std::size_t source_of(std::size_t index, const lw::shape& in, const lw::shape& out) {
  auto rest = static_cast<std::int64_t>(index);
  std::int64_t source = 0;
  std::int64_t stride = 1;
  for (int back = 1; back <= in.rank(); ++back) {
    const std::int64_t extent = in[in.rank() - back];
    source += rest % extent * stride;
    rest /= out[out.rank() - back];
    stride *= extent;
  }
  return static_cast<std::size_t>(source);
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
    visit(lw::view_as<T>(data.data(), info.shape));
  });
}

// A typed apply for each combination would take minutes to compile, so each step is a call of its
// own. In between lies the float or the double that one call would hold in a register.
template <class Real>
bytes typed_result(const backend& b, const lw::descriptor& what,
                   const std::vector<lw::tensor_info>& in, std::vector<bytes> data,
                   const lw::tensor_info& out) {
  const std::size_t length = element_count(out.shape);
  lw::status s;
  const auto decoded = [&](std::size_t input) {
    std::vector<Real> own(element_count(in[input].shape));
    with_view(in[input], data[input], [&](const auto& v) {
      s.update(lw::apply(lw::identity, v, lw::view(own, in[input].shape)));
    });
    std::vector<Real> all(length);
    for (std::size_t i = 0; i < length; ++i) all[i] = own[source_of(i, in[input].shape, out.shape)];
    return all;
  };
  std::size_t next = 0;
  std::vector<Real> values = decoded(next++);
  for (int place = 0; place < what.length(); ++place) {
    const auto right = what.binary(place) != nullptr ? decoded(next++) : std::vector<Real>{};
    if constexpr (std::is_same_v<Real, float>) {
      s.update(b.on_floats(what, place, values, right));
    } else {
      s.update(b.on_doubles(what, place, values, right));
    }
  }
  bytes result(length * lw::size_of(out.type));
  with_view(out, result, [&](const auto& v) {
    s.update(lw::apply(lw::identity, lw::view(values, out.shape), v));
  });
  require_ok(s);
  return result;
}

// An integer as a sign and a magnitude, which saturates where two's complement of 128 bits does.
// Without 128-bit integers it saturates at 2^64 - 1, which is enough for the last op of a chain.
struct whole {
#ifdef __SIZEOF_INT128__
  __extension__ using size_type = unsigned __int128;
#else
  using size_type = std::uint64_t;
#endif
  static constexpr size_type huge = ~size_type{0};

  bool negative;
  size_type size;

  whole(bool is_negative, size_type magnitude)
      : negative{is_negative && magnitude != 0},
        size{has_wide_integers ? std::min<size_type>(magnitude, huge / 2 + (negative ? 1 : 0))
                               : magnitude} {}

  bool operator==(const whole&) const = default;
  bool operator<(const whole& b) const {
    return negative != b.negative ? negative : negative ? size > b.size : size < b.size;
  }
  [[nodiscard]] whole plus(bool other_negative, size_type other) const {
    if (negative == other_negative) return {negative, size + std::min(other, huge - size)};
    return size < other ? whole{other_negative, other - size} : whole{negative, size - other};
  }
  whole operator*(const whole& b) const {
    return {negative != b.negative, size != 0 && b.size > huge / size ? huge : size * b.size};
  }
  whole operator/(const whole& b) const {
    return {negative != b.negative, b.size != 0 ? size / b.size : size == 0 ? 0 : huge};
  }
};

whole power(const whole& a, const whole& b) {
  if (b.negative && a.size != 1) return {false, a.size == 0 ? whole::huge : 0};
  // Beyond 128 factors, only their parity matters.
  whole product{false, 1};
  for (auto left = b.size > 128 ? 128 + b.size % 2 : b.size; left != 0; --left)
    product = product * a;
  return product;
}

// In two's complement, whose sign is one more bit.
template <class Combine>
whole bitwise(const whole& a, const whole& b, Combine combine) {
  const auto bits = combine(a.negative ? 0 - a.size : a.size, b.negative ? 0 - b.size : b.size);
  const bool is_negative = combine(a.negative, b.negative) != 0;
  return {is_negative, !is_negative ? bits : bits == 0 ? whole::huge : 0 - bits};
}

whole truth(bool holds) { return {false, holds ? 1U : 0U}; }

// Nothing if the op has no integer meaning.
std::optional<whole> exactly(const lw::unary_descriptor& step, bool is_last, const whole& x) {
  const auto [low, high] = step.parameters;
  const auto bound = [](double at) {
    return whole{at < 0, static_cast<std::uint64_t>(std::abs(at))};
  };
  switch (step.op) {
    case unary_op::abs:
      return whole{false, x.size};
    case unary_op::neg:
      return whole{!x.negative, x.size};
    case unary_op::square:
      return x * x;
    case unary_op::relu:
      return std::max(x, truth(false));
    case unary_op::logical_not:
      return truth(x.size == 0);
    case unary_op::clamp:
      if (!is_last && (low != std::trunc(low) || high != std::trunc(high))) return std::nullopt;
      return std::clamp(x, bound(low), bound(high));
    case unary_op::affine:
      if (low != std::trunc(low) || high != std::trunc(high)) return std::nullopt;
      return (x * bound(low)).plus(high < 0, bound(high).size);
    case unary_op::identity:
    case unary_op::floor:
    case unary_op::ceil:
    case unary_op::round:
      return x;
    default:
      return std::nullopt;
  }
}

std::optional<whole> exactly(binary_op op, const whole& a, const whole& b) {
  const whole difference = a.plus(!b.negative, b.size);
  const whole rest{a.negative, b.size == 0 ? 0 : a.size % b.size};
  const bool is_raised = rest.size != 0 && a.negative != b.negative;
  if (op == binary_op::floor_div) return (a / b).plus(true, is_raised ? 1 : 0);
  if (op == binary_op::mod) return is_raised ? rest.plus(b.negative, b.size) : rest;
  if (op == binary_op::pow) return power(a, b);
  if (op == binary_op::bitwise_and) return bitwise(a, b, std::bit_and{});
  if (op == binary_op::bitwise_or) return bitwise(a, b, std::bit_or{});
  if (op == binary_op::bitwise_xor) return bitwise(a, b, std::bit_xor{});
  // In the order of the enumerators.
  const whole results[] = {a.plus(b.negative, b.size),
                           difference,
                           a * b,
                           a / b,
                           std::min(a, b),
                           std::max(a, b),
                           difference * difference,
                           truth(a == b),
                           truth(a != b),
                           truth(a < b),
                           truth(!(b < a)),
                           truth(b < a),
                           truth(!(a < b))};
  return results[static_cast<int>(op)];
}

whole read_whole(data_type type, const bytes& data, std::size_t index) {
  return lw::detail::visit_type(type, [&]<class T>(std::type_identity<T>) {
    if constexpr (!std::is_integral_v<T> || std::is_same_v<T, bool>) {
      return truth(data[index] != std::byte{0});
    } else {
      const T x = element<T>(data, index);
      const auto bits = static_cast<std::uint64_t>(+x);
      return std::cmp_less(x, 0) ? whole{true, 0 - bits} : whole{false, bits};
    }
  });
}

void write_whole(data_type type, const whole& x, bytes& data, std::size_t index) {
  const std::size_t size = lw::size_of(type);
  const bool is_signed = lw::name_of(type)[0] == 'i';
  const std::uint64_t high = UINT64_MAX >> (64 - 8 * size + (is_signed ? 1 : 0));
  const auto at_most = [&](std::uint64_t limit) {
    return static_cast<std::uint64_t>(std::min<whole::size_type>(x.size, limit));
  };
  const std::uint64_t y = type == data_type::boolean ? at_most(1)
                          : x.negative               ? 0 - at_most(is_signed ? high + 1 : 0)
                                                     : at_most(high);
  std::memcpy(&data[index * size], &y, size);
}

bool is_plain(const lw::tensor_info& info) {
  return is_integer(info.type) && info.format.per_tensor() == nullptr &&
         info.format.per_axis() == nullptr;
}

bool is_wide(const lw::tensor_info& info) { return is_plain(info) && lw::size_of(info.type) >= 4; }

// Whether double changes an input of 64-bit integers, or may have changed such a result.
bool is_beyond_double(data_type type, const bytes& data, bool is_input) {
  for (std::size_t i = 0; i < data.size() / 8 && is_integer(type) && lw::size_of(type) == 8; ++i) {
    const whole x = read_whole(type, data, i);
    const auto size = static_cast<std::uint64_t>(x.size);
    const std::uint64_t limit = type == data_type::uint64 ? UINT64_MAX : (1ULL << 63) - !x.negative;
    if (size >> 53 != 0 && (is_input ? size >> std::countr_zero(size) >> 53 != 0 : size != limit))
      return true;
  }
  return false;
}

}  // namespace

bool widens_to_double(const std::vector<lw::tensor_info>& in, const lw::tensor_info& out,
                      bool gives_mask) {
  const bool has_wide_input = std::ranges::any_of(in, is_wide);
  return std::ranges::all_of(in, is_plain) ? has_wide_input || is_wide(out)
                                           : has_wide_input && (gives_mask || is_wide(out));
}

std::optional<bytes> exact_result(const lw::descriptor& what,
                                  const std::vector<lw::tensor_info>& in,
                                  const std::vector<bytes>& data, const lw::tensor_info& out,
                                  std::vector<std::size_t>* saturated) {
  if (!is_plain(out) || !std::ranges::all_of(in, is_plain)) return std::nullopt;
  bytes result(element_count(out.shape) * lw::size_of(out.type));
  for (std::size_t i = 0; i < element_count(out.shape); ++i) {
    std::size_t input = 0;
    const auto next = [&] {
      const lw::tensor_info& info = in[input];
      return read_whole(info.type, data[input++], source_of(i, info.shape, out.shape));
    };
    whole x = next();
    int place = 0;
    bool has_saturated = false;
    for (const lw::unary_descriptor& step : what.ops()) {
      const binary_op* const binary = what.binary(place++);
      has_saturated |= x.size >= whole::huge / 2;
      const bool shrinks =
          binary != nullptr && (*binary == binary_op::div || *binary >= binary_op::floor_div);
      if (saturated != nullptr && shrinks && has_saturated) saturated->push_back(i);
      const auto y =
          binary != nullptr
              ? exactly(*binary, x, next())
              : exactly(step, place == what.length() && out.type != data_type::boolean, x);
      if (!y) return std::nullopt;
      x = *y;
    }
    write_whole(out.type, x, result, i);
  }
  return result;
}

void check_same(const std::string& label, data_type type, const bytes& got, const bytes& wanted) {
  const std::size_t size = lw::size_of(type);
  REQUIRE(got.size() == wanted.size());
  if (got == wanted) return;
  for (std::size_t i = 0; i < wanted.size() / size; ++i) {
    if (std::memcmp(&got[i * size], &wanted[i * size], size) == 0) continue;
    const double a = stored_value(type, got, i);
    const double b = stored_value(type, wanted, i);
    if (std::isnan(a) && std::isnan(b)) continue;
    FAIL_CHECK(label << ": [" << i << "] is " << a << ", not " << b);
    return;
  }
}

void check_random_values(const backend& b, const lw::descriptor& what,
                         const std::vector<lw::tensor_info>& in, const lw::tensor_info& out,
                         support::random& random) {
  std::string label = lw::to_string(what) + " on " + b.name + ", ";
  bool has_double = out.type == data_type::float64;
  for (const lw::tensor_info& info : in) {
    label += lw::to_string(info) + ", ";
    has_double |= info.type == data_type::float64;
  }
  label += "to " + lw::to_string(out);
  bool only_converts = true;
  bool gives_mask = false;
  bool is_bitwise = false;
  for (int i = 0; i < what.length(); ++i) {
    const binary_op op = what.binary(i) != nullptr ? *what.binary(i) : binary_op::add;
    const unary_op unary = what.ops()[static_cast<std::size_t>(i)].op;
    only_converts &= what.binary(i) == nullptr && unary == unary_op::identity;
    gives_mask = (op >= binary_op::equal && op <= binary_op::greater_equal) ||
                 unary == unary_op::logical_not;
    is_bitwise |= op >= binary_op::bitwise_and;
  }
  const bool widens = !only_converts && widens_to_double(in, out, gives_mask);
  const lw::any_workload w = b.make(what, in, out, {});

  // If double would change any of the hardest values, the small ones get their turn.
  for (const bool is_small : {false, true}) {
    std::vector<bytes> data;
    bool is_refused = false;
    for (const lw::tensor_info& info : in) {
      data.push_back(sample(info.type, element_count(info.shape), random, is_small));
      is_refused |= is_beyond_double(info.type, data.back(), true);
    }
    std::vector<std::size_t> saturated;
    std::optional<bytes> wanted = exact_result(what, in, data, out, &saturated);
    if (wanted) {
      is_refused = false;
    } else if (is_bitwise) {
      return check_error(w.status(), errc::unsupported, {"bitwise", "plain integers"});
    } else {
      wanted = (has_double || widens ? typed_result<double> : typed_result<float>)(b, what, in,
                                                                                   data, out);
      is_refused = widens && (is_refused || is_beyond_double(out.type, *wanted, false));
    }
    const std::vector<std::span<const std::byte>> buffers(data.begin(), data.end());
    const bytes untouched(wanted->size(), std::byte{0x55});
    bytes got = untouched;
    if (is_refused) {
      if (w.execute(buffers, got).code() != errc::overflow || got != untouched)
        FAIL_CHECK(label << " was not refused");
      continue;
    }
    if (!saturated.empty() && w.execute(buffers, got).code() == errc::overflow) {
      if (got != untouched) FAIL_CHECK(label << " wrote, though refused");
      continue;
    }
    const std::int64_t parts = random.one_in(2) ? 1 : random.between(2, 3);
    for (std::int64_t i = 0; i < parts; ++i) require_ok(w.execute(buffers, got, {i, parts}));
    return check_same(label, out.type, got, *wanted);
  }
}

}  // namespace runtime_test
