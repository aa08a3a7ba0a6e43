// What a format is, and how a block of elements passes through one.
//
// A format may add forms over lanes, which must give the same results as its scalar forms:
//   template <class B> lanes<float, B> decode(lanes<std::int32_t, B> stored) const;
//   template <class B> lanes<std::int32_t, B> encode(lanes<float, B> x) const;
// They see integers extended to 32 bits, and other types of 1, 2 or 4 bytes as their bit pattern.
// An encoded integer is saturated to the storage type.
#pragma once

#include <concepts>
#include <cstddef>

#include "../core/config.hpp"
#include "../lanes/functions.hpp"
#include "../lanes/lanes.hpp"
#include "../lanes/memory.hpp"
#include "../lanes/scalar.hpp"

namespace lanewise {

template <class Format>
concept decoder = requires(const Format& format, typename Format::storage stored) {
  { format.decode(stored) } -> std::convertible_to<float>;
};

template <class Format>
concept encoder = requires(const Format& format, float x) {
  { format.encode(x) } -> std::convertible_to<typename Format::storage>;
};

// The default format: an element stands for itself. Each of the library's element types has a
// specialisation. Any other type can be sliced and copied, but not computed on.
template <class T>
struct plain {
  using storage = T;
};

namespace detail::inline LANEWISE_ISA {

template <class Format>
concept plain_format = std::same_as<Format, plain<typename Format::storage>>;

template <class Format, class B>
concept decodes_lanes =
    (fits_lanes<typename Format::storage> || std::same_as<Format, plain<double>>) &&
    requires(const Format& format, const stored_lanes<typename Format::storage, B>& stored) {
      { format.decode(stored) } -> std::same_as<floats<B>>;
    };

template <class Format, class B>
concept encodes_lanes =
    (fits_lanes<typename Format::storage> || std::same_as<Format, plain<double>>) &&
    requires(const Format& format, const floats<B>& x) {
      { format.encode(x) } -> std::same_as<stored_lanes<typename Format::storage, B>>;
    };

// T is float or double. A format that can do better in double than by way of float has
// decode_double or encode_double.
template <class T, class Format, class Stored>
LANEWISE_INLINE auto decode_lanes(const Format& format, const Stored& stored) {
  if constexpr (std::same_as<T, double> && requires { format.decode_double(stored); }) {
    return format.decode_double(stored);
  } else {
    return convert<T>(format.decode(stored));
  }
}

template <class Format, class T, class B>
LANEWISE_INLINE auto encode_lanes(const Format& format, const lanes<T, B>& x) {
  if constexpr (requires { format.encode_double(x); }) {
    return format.encode_double(x);
  } else {
    return format.encode(convert<float>(x));
  }
}

// The scalar forms of a format that is written over lanes.
template <class Format>
LANEWISE_INLINE float decode_one(const Format& format, typename Format::storage stored) {
  const auto* bytes = reinterpret_cast<const std::byte*>(&stored);
  return format.decode(load<typename Format::storage, scalar>(bytes)).raw.at[0];
}

template <class Format>
LANEWISE_INLINE typename Format::storage encode_one(const Format& format, float x) {
  typename Format::storage stored{};
  store<typename Format::storage, scalar>(reinterpret_cast<std::byte*>(&stored),
                                          format.encode(floats<scalar>{x}));
  return stored;
}

}  // namespace detail::inline LANEWISE_ISA
}  // namespace lanewise
