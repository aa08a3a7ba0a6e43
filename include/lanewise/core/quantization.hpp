// The parameters of quantized tensors, and their checks.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <type_traits>

#include "config.hpp"
#include "shape.hpp"
#include "status.hpp"

namespace lanewise {

enum class rounding : std::uint8_t {
  ties_away,     // Arm NN, LiteRT
  ties_to_even,  // ONNX, PyTorch
};

// real = (stored - zero_point) * scale
struct quantization {
  float scale;
  std::int64_t zero_point;  // wide, so that a value outside the type is refused and not wrapped
  lanewise::rounding rounding;

  LANEWISE_SHARED constexpr quantization() noexcept : quantization(1.0f) {}

  template <class Scale, detail::integer Zero = int>
    requires std::is_arithmetic_v<Scale>
  LANEWISE_SHARED constexpr quantization(
      Scale step, Zero zero = 0, lanewise::rounding ties = lanewise::rounding::ties_away) noexcept
      : scale{static_cast<float>(step)}, zero_point{detail::saturate_index(zero)}, rounding{ties} {}

  // Compares the scale's bits, so that the answer does not depend on -ffast-math.
  LANEWISE_SHARED friend constexpr bool operator==(const quantization& a,
                                                   const quantization& b) noexcept {
    return __builtin_bit_cast(std::uint32_t, a.scale) ==
               __builtin_bit_cast(std::uint32_t, b.scale) &&
           a.zero_point == b.zero_point && a.rounding == b.rounding;
  }
};

namespace detail {

// Contiguous memory that outlives the expression: an lvalue, or a view such as std::span.
template <class R>
concept borrowed_array = requires(R& r) {
  std::ranges::data(r);
  std::ranges::size(r);
} && (std::is_lvalue_reference_v<R> || std::ranges::enable_borrowed_range<std::remove_cvref_t<R>>);

template <class R>
using array_element = std::remove_pointer_t<decltype(std::ranges::data(std::declval<R&>()))>;

template <class R, class T>
concept borrowed_array_of = borrowed_array<R> && std::same_as<const array_element<R>, const T>;

}  // namespace detail

// One quantization for each index of an axis, or a single one for all of them. The arrays are
// borrowed; no zero points means zeros.
struct per_axis {
  std::int64_t axis;
  const float* scales;
  std::size_t scale_count;
  const std::int32_t* zero_points;
  std::size_t zero_point_count;
  lanewise::rounding rounding;

  template <detail::integer Axis, detail::borrowed_array_of<float> Scales>
  LANEWISE_SHARED constexpr per_axis(
      Axis along, Scales&& steps, lanewise::rounding ties = lanewise::rounding::ties_away) noexcept
      : axis{detail::saturate_index(along)},
        scales{std::ranges::data(steps)},
        scale_count{std::ranges::size(steps)},
        zero_points{nullptr},
        zero_point_count{0},
        rounding{ties} {}

  template <detail::integer Axis, detail::borrowed_array_of<float> Scales,
            detail::borrowed_array_of<std::int32_t> Zeros>
  LANEWISE_SHARED constexpr per_axis(
      Axis along, Scales&& steps, Zeros&& zeros,
      lanewise::rounding ties = lanewise::rounding::ties_away) noexcept
      : per_axis(along, steps, ties) {
    zero_points = std::ranges::data(zeros);
    zero_point_count = std::ranges::size(zeros);
  }

  // With `{}` for the zero points.
  template <detail::integer Axis, detail::borrowed_array_of<float> Scales>
  LANEWISE_SHARED constexpr per_axis(Axis along, Scales&& steps, std::nullptr_t,
                                     lanewise::rounding ties) noexcept
      : per_axis(along, steps, ties) {}
};

namespace detail {

// A per_axis tied to a shape, in a form that slicing can follow.
struct channel_map {
  const float* scales;              // null on a tensor that is not quantized per axis
  const std::int32_t* zero_points;  // may be null
  std::int64_t step;  // between the entries of neighbouring indices; 0 if one serves all
  int axis;           // -1 once the axis is dropped: entry 0 then serves all
  lanewise::rounding rounding;

  [[nodiscard]] LANEWISE_SHARED constexpr quantization at(std::int64_t index) const noexcept {
    return {scales[index * step], zero_points == nullptr ? 0 : zero_points[index * step], rounding};
  }
};

inline namespace LANEWISE_ISA {

// The values that an integer element can hold.
struct integer_limits {
  std::int64_t low;
  std::int64_t high;
};

template <std::integral T>
inline constexpr integer_limits limits_of{(std::numeric_limits<T>::min)(),
                                          (std::numeric_limits<T>::max)()};

inline status check_quantization(const quantization& q, integer_limits limits,
                                 const char* side) noexcept {
  // On the bits, which -ffast-math cannot assume away.
  if (__builtin_bit_cast(std::uint32_t, q.scale) - 1 >= 0x7f7fffffU) {
    return {errc::invalid_quantization, "the {} scale is {}: it must be finite and positive", side,
            q.scale};
  }
  if (q.zero_point < limits.low || q.zero_point > limits.high) {
    return {errc::invalid_quantization,
            "the {} zero point {} is outside its type's range, {} to {}",
            side,
            q.zero_point,
            limits.low,
            limits.high};
  }
  if (q.rounding != rounding::ties_away && q.rounding != rounding::ties_to_even) {
    return {errc::invalid_quantization, "the {} rounding has the unknown value {}", side,
            static_cast<int>(q.rounding)};
  }
  return {};
}

// Of a tensor that is not empty.
inline std::int64_t channel_count(const channel_map& map, const shape& extents) noexcept {
  return map.axis < 0 || map.step == 0 ? 1 : extents[map.axis];
}

// An input's scale may be 0, as converters give that to a channel of zeros.
inline status check_channels(const channel_map& map, std::int64_t first, std::int64_t count,
                             integer_limits limits, bool is_input, const char* name) noexcept {
  const std::uint32_t least = is_input ? 0 : 1;
  const std::int64_t end = first + count;
  // There may be a scale for every 32 elements, so they are checked on vectors. The loop after this
  // one takes the rest, and finds which scale is the bad one.
  // NOLINTNEXTLINE(modernize-use-using)
  typedef std::uint32_t words __attribute__((vector_size(16)));
  std::int64_t checked = first;
  for (; map.step == 1 && checked + 32 <= end; checked += 32) {
    words worst{};
#pragma GCC unroll 8
    for (int i = 0; i < 32; i += 4) {
      words bits;
      __builtin_memcpy(&bits, map.scales + checked + i, sizeof(bits));
      bits -= least;
      worst = bits > worst ? bits : worst;
    }
    const auto bad = worst >= 0x7f800000U - least;
    if ((bad[0] | bad[1] | bad[2] | bad[3]) != 0) break;
  }
  for (std::int64_t i = checked; i < end; ++i) {
    const float scale = map.scales[i * map.step];
    if (__builtin_bit_cast(std::uint32_t, scale) - least >= 0x7f800000U - least) [[unlikely]] {
      return {errc::invalid_quantization,
              "the {} scale of channel {} is {}: it must be finite and {}",
              name,
              i,
              scale,
              is_input ? "not negative" : "positive"};
    }
  }
  for (std::int64_t i = first; i < end && map.zero_points != nullptr; ++i) {
    const std::int32_t zero_point = map.zero_points[i * map.step];
    if (zero_point < limits.low || zero_point > limits.high) {
      return {errc::invalid_quantization,
              "the {} zero point of channel {} is {}, outside its type's range", name, i,
              zero_point};
    }
  }
  return {};
}

// How one side's integers are scaled: by `channels` if it is not null, else by `whole`.
struct scaling {
  quantization whole;
  const channel_map* channels;

  [[nodiscard]] int axis() const noexcept { return channels == nullptr ? -1 : channels->axis; }
  [[nodiscard]] quantization at(std::int64_t index) const noexcept {
    return channels == nullptr ? whole : channels->at(index);
  }
};

// Whether stored values mean the same on both sides of a tensor that is not empty.
inline bool same_scaling(const scaling& a, const scaling& b, const shape& extents) noexcept {
  if (a.channels != nullptr && b.channels != nullptr && a.channels->scales == b.channels->scales &&
      a.channels->zero_points == b.channels->zero_points && a.channels->step == b.channels->step &&
      a.axis() == b.axis()) {
    return true;
  }
  // Unless both sides vary along one axis, neither may vary at all.
  const auto matches = [&](const scaling& side, const scaling& other) {
    for (std::int64_t i = 0; i < (side.axis() < 0 ? 1 : extents[side.axis()]); ++i) {
      const quantization q = other.at(a.axis() == b.axis() ? i : 0);
      if (side.at(i) != quantization{q.scale, q.zero_point, side.at(i).rounding}) return false;
    }
    return true;
  };
  return matches(a, b) && matches(b, a);
}

inline status bind_channels(const per_axis& given, const shape& extents,
                            channel_map& result) noexcept {
  int axis = 0;
  if (!normalize_axis(given.axis, extents.rank(), axis).ok()) {
    return {errc::invalid_quantization, "the quantized axis {} is out of bounds for rank {}",
            given.axis, extents.rank()};
  }
  if (given.scale_count != 1 && saturate_index(given.scale_count) != extents[axis]) {
    return {errc::invalid_quantization, "{} scales were given for axis {}, of extent {}",
            given.scale_count, axis, extents[axis]};
  }
  if (given.zero_point_count != 0 && given.zero_point_count != given.scale_count) {
    return {errc::invalid_quantization, "{} zero points were given for {} scales",
            given.zero_point_count, given.scale_count};
  }
  if ((given.scale_count != 0 && given.scales == nullptr) ||
      (given.zero_point_count != 0 && given.zero_points == nullptr)) {
    return {errc::null_data, "the scales or zero points of axis {} are null", axis};
  }
  result = {given.scales, given.zero_point_count == 0 ? nullptr : given.zero_points,
            given.scale_count == 1 ? 0 : 1, axis, given.rounding};
  return {};
}

}  // namespace LANEWISE_ISA
}  // namespace detail
}  // namespace lanewise
