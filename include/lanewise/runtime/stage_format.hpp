// The formats that stages are compiled for. The integers of up to 16 bits differ only in how they
// are loaded and stored, so int16 stands for all four, and a branch picks the load or the store.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../codecs/bfloat16.hpp"
#include "../codecs/block.hpp"
#include "../codecs/float16.hpp"
#include "../codecs/floating.hpp"
#include "../codecs/int64.hpp"
#include "../codecs/integer.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/quantized.hpp"
#include "../core/config.hpp"
#include "job_tensor.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Returns visit(std::type_identity<Format>{}) for a side that holds numbers.
template <class Visit>
LANEWISE_INLINE auto visit_stage_format(const job_tensor& side, const Visit& visit) {
  return visit_type(side.type, [&]<class T>(std::type_identity<T>) {
    using S = std::conditional_t<std::integral<T> && sizeof(T) <= 2, std::int16_t, T>;
    if constexpr (narrow_integer<S>) {
      if (side.scaled == scheme::per_tensor) return visit(std::type_identity<quantized<S>>{});
      if (side.scaled == scheme::per_axis)
        return visit(std::type_identity<quantized_per_axis<S>>{});
    }
    return visit(std::type_identity<plain<S>>{});
  });
}

// The side is ignored for a plain format, which may be that of a tile.
template <class Format>
LANEWISE_INLINE Format format_of([[maybe_unused]] const job_tensor& side) {
  if constexpr (per_axis_format<Format>) {
    return {side.channels};
  } else if constexpr (std::derived_from<Format, quantization>) {
    return {side.whole};
  } else {
    return {};
  }
}

// Reads and writes blocks of T, or for int16, of whichever short integer a side has.
template <class B, class T>
class stored_as {
 public:
  LANEWISE_INLINE explicit stored_as(const job_tensor& side)
      : size_{is_short ? side.element_size : std::int64_t{sizeof(T)}},
        signed_{side.type == data_type::int8 || side.type == data_type::int16} {}

  // The bytes of a block.
  [[nodiscard]] LANEWISE_INLINE std::int64_t pitch() const { return B::width * size_; }

  LANEWISE_INLINE stored_lanes<T, B> read(const std::byte* from) const {
    if constexpr (is_short) {
      if (size_ == 1) return signed_ ? load<std::int8_t, B>(from) : load<std::uint8_t, B>(from);
      if (!signed_) return load<std::uint16_t, B>(from);
    }
    return load<T, B>(from);
  }

  LANEWISE_INLINE void write(std::byte* to, const stored_lanes<T, B>& x, bool stream) const {
    if constexpr (is_short) {
      if (size_ == 1) {
        return signed_ ? store<std::int8_t, B>(to, x, stream)
                       : store<std::uint8_t, B>(to, x, stream);
      }
      if (!signed_) return store<std::uint16_t, B>(to, x, stream);
    }
    store<T, B>(to, x, stream);
  }

  template <class Real, class Format>
  LANEWISE_INLINE lanes<Real, B> decode(const Format& format, const std::byte* from) const {
    if constexpr (is_short) {
      return decode_lanes<Real>(format, read(from));
    } else {
      return decode_block<Real, B>(format, from);
    }
  }

  template <class Format, class Real>
  LANEWISE_INLINE void encode(const Format& format, std::byte* to, const lanes<Real, B>& x,
                              bool stream) const {
    if constexpr (is_short) {
      write(to, encode_lanes(format, x), stream);
    } else {
      encode_block(format, to, x, stream);
    }
  }

 private:
  static constexpr bool is_short = std::same_as<T, std::int16_t>;

  std::int64_t size_;
  bool signed_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
