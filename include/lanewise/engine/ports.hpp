// A kernel's way to each of its tensors: where its blocks are, and how they become values.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../codecs/block.hpp"
#include "../codecs/exact_integer.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/quantized.hpp"
#include "../codecs/reciprocal.hpp"
#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "kernel.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// What kernel::formats holds for a format. The library's own are given by their parameters, which a
// workload has without the type.
template <class Format>
LANEWISE_FOLDS const void* format_address(const Format& format) noexcept {
  if constexpr (per_axis_format<Format>) {
    return &format.channels;
  } else if constexpr (quantized_format<Format>) {
    return static_cast<const quantization*>(&format);
  } else {
    return __builtin_addressof(format);
  }
}

// A local copy cannot alias the output, and so can stay in registers.
template <class T>
using local = std::conditional_t<std::is_trivially_copy_constructible_v<T> && sizeof(T) <= 256,
                                 const T, const T&>;

template <class Format>
LANEWISE_INLINE auto format_at([[maybe_unused]] const void* address) -> local<Format> {
  if constexpr (plain_format<Format>) {
    return {};
  } else if constexpr (quantized_format<Format>) {
    return *static_cast<const quantization*>(address);
  } else {
    return *static_cast<const Format*>(address);
  }
}

// Whether one element can be spread over lanes with a single instruction. Narrower constants are
// spread over a tile instead, which costs little as they are narrow.
template <class Format, class B, class S = typename Format::storage>
concept spreads_in_registers =
    (std::floating_point<S> || std::same_as<S, std::int32_t>) && decodes_lanes<Format, B>;

// One of the library's own formats for exact_ints that are too wide for any element type.
template <class Format, class V>
concept writes_limbs = !any_lanes<V> && requires(std::byte* to, V x) { Format::write(to, x); };

// The current row of an operand whose elements are S.
template <class S, bool MayBeConstant>
class operand_row {
 public:
  LANEWISE_INLINE operand_row(const pass& p, int index)
      : at_{p.at[index]}, index_{index}, constant_{MayBeConstant && contains(p.constants, index)} {}

  [[nodiscard]] LANEWISE_INLINE std::byte* address(std::int64_t column) const {
    return at_ + column * std::int64_t{sizeof(S)};
  }

  template <class B>
  [[nodiscard]] LANEWISE_INLINE stored_lanes<S, B> stored(std::int64_t column) const {
    if constexpr (MayBeConstant) {
      if (constant_) return read_element<S>(at_);
    }
    return load<S, B>(address(column));
  }

  template <class B, std::int64_t Block>
  LANEWISE_INLINE void prefetch([[maybe_unused]] const pass& p,
                                [[maybe_unused]] std::int64_t column) const {
    if constexpr (can_stream<B>) {
      if (!constant_)
        B::template prefetch<Block * sizeof(S)>(address(column), p.lookaheads[index_]);
    }
  }

  LANEWISE_INLINE void next_row(const pass& p) { at_ += p.pitches[index_]; }

 private:
  std::byte* at_;
  int index_;
  bool constant_;
};

// The format of each block of a tensor. An output may get a form that is quicker over many blocks.
template <class B, class Format, bool IsOutput>
struct block_format {
  static constexpr bool multiplies = [] {
    if constexpr (quantized_format<Format>) {
      return IsOutput && multiplies_by_reciprocal<typename Format::storage, B>;
    }
    return false;
  }();

  std::conditional_t<multiplies, reciprocal_encoder<typename Format::storage, B>, local<Format>>
      format;

  LANEWISE_INLINE block_format(const void* address, const pass&, int)
      : format(format_at<Format>(address)) {}

  [[nodiscard]] LANEWISE_INLINE const auto& at(std::int64_t) const { return format; }
  LANEWISE_INLINE void next_row(const pass&) {}
};

// Per axis, the scales and the zero points are two operands of their own.
template <class B, per_axis_format Format, bool IsOutput>
struct block_format<B, Format, IsOutput> {
  operand_row<float, true> scales;
  operand_row<std::int32_t, true> zero_points;
  lanewise::rounding rounding;

  LANEWISE_INLINE block_format(const void* address, const pass& p, int scales_index)
      : scales{p, scales_index},
        zero_points{p, scales_index + 1},
        rounding{static_cast<const channel_map*>(address)->rounding} {}

  [[nodiscard]] LANEWISE_INLINE auto at(std::int64_t column) const {
    return quantized_lanes<typename Format::storage, B>{
        scales.template stored<B>(column), zero_points.template stored<B>(column), rounding};
  }
  LANEWISE_INLINE void next_row(const pass& p) {
    scales.next_row(p);
    zero_points.next_row(p);
  }
};

// Tensor `index` of a kernel, whose scales, if they are per axis, are operand `scales_index`.
template <class B, class Format, bool IsOutput, bool MayBeConstant = false>
struct port {
  using storage = typename Format::storage;

  operand_row<storage, MayBeConstant> row;
  block_format<B, Format, IsOutput> format;

  LANEWISE_INLINE port(const kernel& k, const pass& p, int index, int scales_index)
      : row{p, index}, format{k.formats[index], p, scales_index} {}

  // V is lanes of floats or doubles, or exact_ints.
  template <class V>
  [[nodiscard]] LANEWISE_INLINE V read(std::int64_t column) const {
    if constexpr (std::same_as<Format, limb_format<V>>) {
      return Format::read(row.address(column));
    } else if constexpr (!any_lanes<V>) {
      return decode_exactly<V, storage>(row.template stored<B>(column));
    } else if constexpr (MayBeConstant) {
      return decode_lanes<typename V::value_type>(format.at(column),
                                                  row.template stored<B>(column));
    } else {
      return decode_block<typename V::value_type, B>(format.at(column), row.address(column));
    }
  }

  // `result` is what a functor on V gave.
  template <class V, class Result>
  LANEWISE_INLINE void write(std::int64_t column, const Result& result, bool stream) const {
    std::byte* const to = row.address(column);
    if constexpr (any_mask<Result> && std::same_as<Format, plain<bool>>) {
      store<bool, B>(to, as_values<ints<B>>(result), stream);
    } else if constexpr (writes_limbs<Format, V>) {
      Format::write(to, as_values<V>(result));
    } else if constexpr (!any_lanes<V>) {
      store<storage, B>(to, encode_exactly<storage>(as_values<V>(result)), stream);
    } else {
      encode_block(format.at(column), to, as_values<V>(result), stream);
    }
  }

  LANEWISE_INLINE void next_row(const pass& p) {
    row.next_row(p);
    format.next_row(p);
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
