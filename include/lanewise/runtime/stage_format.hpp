// One side of a stage. The integers of up to 16 bits differ only in how they are loaded and stored,
// so int16 stands for all four, and a branch picks the load or the store.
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
#include "../engine/kernel.hpp"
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

template <class B, class Format>
class stage_format {
 public:
  using storage = typename Format::storage;

  // The side is ignored for a plain format of 32 bits or more, which may be that of a tile.
  LANEWISE_INLINE explicit stage_format(const job_tensor& side)
      : format_{format_of(side)},
        size_{is_short ? side.element_size : std::int64_t{sizeof(storage)}},
        signed_{side.type == data_type::int8 || side.type == data_type::int16} {}

  // The bytes of a block.
  [[nodiscard]] LANEWISE_INLINE std::int64_t pitch() const { return B::width * size_; }

  LANEWISE_INLINE auto read(const std::byte* from) const {
    if constexpr (is_short) {
      if (size_ == 1) return signed_ ? load<std::int8_t, B>(from) : load<std::uint8_t, B>(from);
      if (!signed_) return load<std::uint16_t, B>(from);
    }
    return load<storage, B>(from);
  }

  LANEWISE_INLINE void write(std::byte* to, const pass& p,
                             const stored_lanes<storage, B>& x) const {
    if constexpr (is_short) {
      if (size_ == 1) {
        return signed_ ? store<std::int8_t, B>(to, x, p.stream)
                       : store<std::uint8_t, B>(to, x, p.stream);
      }
      if (!signed_) return store<std::uint16_t, B>(to, x, p.stream);
    }
    store<storage, B>(to, x, p.stream);
  }

  // `index` is that of the block's first element in the pass.
  template <class Real>
  LANEWISE_INLINE lanes<Real, B> decode(const std::byte* from, const pass& p,
                                        std::int64_t index) const {
    if constexpr (is_short) {
      return decode_lanes<Real>(block_format<B>(format_, p, 0, index), read(from));
    } else {
      return decode_block<Real, B>(block_format<B>(format_, p, 0, index), from);
    }
  }

  template <class Real>
  LANEWISE_INLINE void encode(std::byte* to, const pass& p, std::int64_t index,
                              const lanes<Real, B>& x) const {
    if constexpr (is_short) {
      write(to, p, encode_lanes(block_format<B>(format_, p, 1, index), x));
    } else {
      encode_block(block_format<B>(format_, p, 1, index), to, x, p.stream);
    }
  }

 private:
  static constexpr bool is_short = std::same_as<storage, std::int16_t>;

  LANEWISE_INLINE static Format format_of([[maybe_unused]] const job_tensor& side) {
    if constexpr (per_axis_format<Format>) {
      return {side.channels};
    } else if constexpr (std::derived_from<Format, quantization>) {
      return {side.whole};
    } else {
      return {};
    }
  }

  Format format_;
  std::int64_t size_;
  bool signed_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
