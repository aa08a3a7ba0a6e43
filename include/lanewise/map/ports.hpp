// A kernel's way to each of its tensors: where its blocks are, and how they become values.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../codecs/block.hpp"
#include "../codecs/exact_integer.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/prepared.hpp"
#include "../codecs/quantized.hpp"
#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "../ops/op.hpp"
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

// Whether a loop expects an operand's rows to be constant. If they may be, it asks in every block.
enum class constancy : std::uint8_t { never, seldom, mostly, always };

// What a loop expects of an operand's rows, which are otherwise contiguous.
struct row_kinds {
  constancy constant = constancy::never;
  bool alternating = false;
};

// Whether one element can be spread over lanes with a single instruction. Narrower constants are
// spread over a tile instead, which costs little as they are narrow.
template <class Format, class B, class S = typename Format::storage>
concept spreads_in_registers =
    (std::floating_point<S> || std::same_as<S, std::int32_t>) && decodes_lanes<Format, B>;

// One of the library's own formats for exact_ints that are too wide for any element type.
template <class Format, class V>
concept writes_limbs = !any_lanes<V> && requires(std::byte* to, V x) { Format::write(to, x); };

template <class Format, class B>
concept alternates_in_registers =
    loads_alternating<typename Format::storage, B> && decodes_lanes<Format, B>;

// The current row of an operand whose elements are S.
template <class S, class B, row_kinds Kinds = row_kinds{}>
class operand_row {
 public:
  static constexpr bool is_contiguous = Kinds.constant == constancy::never && !Kinds.alternating;

  LANEWISE_INLINE operand_row(const pass& p, int index)
      : at_{p.at[index]},
        index_{index},
        sparse_{!is_contiguous && contains(p.sparse.both(), index)},
        constant_{contains(p.sparse.constant, index)} {}

  [[nodiscard]] LANEWISE_INLINE std::byte* address(std::int64_t column) const {
    std::byte* sum = at_ + column * std::int64_t{sizeof(S)};
    // With one base for the whole block, Arm moves its registers in pairs.
    if constexpr (B::width > 1) __asm__("" : "+r"(sum));
    return sum;
  }

  [[nodiscard]] LANEWISE_INLINE auto stored([[maybe_unused]] std::int64_t column) const {
    using result = stored_lanes<S, B>;
    if constexpr (Kinds.constant == constancy::always) {
      return result{read_element<S>(at_)};
    } else {
      // The odds only order the code, so that the commoner kind of row needs no jump.
      if (Kinds.constant == constancy::mostly
              ? __builtin_expect_with_probability(sparse_, true, 0.7)
              : __builtin_expect_with_probability(sparse_, true, 0.3)) {
        if constexpr (Kinds.constant != constancy::never) {
          if (!Kinds.alternating || constant_) return result{read_element<S>(at_)};
        }
        if constexpr (Kinds.alternating) return load_alternating<S, B>(address(2 * column));
      }
      return load<S, B>(address(column));
    }
  }

  template <std::int64_t Block>
  LANEWISE_INLINE void prefetch([[maybe_unused]] const pass& p,
                                [[maybe_unused]] std::int64_t column) const {
    if constexpr (can_stream<B> && Kinds.constant != constancy::always) {
      if (!sparse_) B::template prefetch<Block * sizeof(S)>(address(column), p.lookaheads[index_]);
    }
  }

  LANEWISE_INLINE void next_row(const pass& p) { at_ += p.pitches[index_]; }

 private:
  std::byte* at_;
  int index_;
  bool sparse_;
  bool constant_;
};

// The format of each block of a tensor. An output may get a form that is quicker over many blocks.
template <class B, class Format, bool IsOutput, bool ConstantScales>
struct block_format {
  std::conditional_t<IsOutput && has_prepared_encoder<Format, B>, prepared_encoder<Format, B>,
                     local<Format>>
      format;

  LANEWISE_INLINE block_format(const void* address, const pass&, int)
      : format(format_at<Format>(address)) {}

  [[nodiscard]] LANEWISE_INLINE const auto& at(std::int64_t) const { return format; }
  LANEWISE_INLINE void next_row(const pass&) {}
};

// Per axis, the scales and the zero points are two operands of their own.
template <class B, per_axis_format Format, bool IsOutput, bool ConstantScales>
struct block_format<B, Format, IsOutput, ConstantScales> {
  operand_row<float, B, row_kinds{ConstantScales ? constancy::always : constancy::seldom}> scales;
  operand_row<std::int32_t, B, row_kinds{ConstantScales ? constancy::always : constancy::mostly}>
      zero_points;
  lanewise::rounding rounding;

  LANEWISE_INLINE block_format(const void* address, const pass& p, int scales_index)
      : scales{p, scales_index},
        zero_points{p, scales_index + 1},
        rounding{static_cast<const channel_map*>(address)->rounding} {}

  [[nodiscard]] LANEWISE_INLINE auto at(std::int64_t column) const {
    return quantized_lanes<typename Format::storage, B>{scales.stored(column),
                                                        zero_points.stored(column), rounding};
  }
  LANEWISE_INLINE void next_row(const pass& p) {
    scales.next_row(p);
    zero_points.next_row(p);
  }
};

// Tensor `index` of a kernel, whose scales, if they are per axis, are operand `scales_index`.
template <class B, class Format, bool IsOutput, row_kinds Kinds = row_kinds{},
          bool ConstantScales = false>
struct port {
  using storage = typename Format::storage;

  operand_row<storage, B, Kinds> row;
  block_format<B, Format, IsOutput, ConstantScales> format;

  LANEWISE_INLINE port(const kernel& k, const pass& p, int index, int scales_index)
      : row{p, index}, format{k.formats[index], p, scales_index} {}

  // V is lanes of floats or doubles, or exact_ints.
  template <class V>
  [[nodiscard]] LANEWISE_INLINE V read(std::int64_t column) const {
    if constexpr (std::same_as<Format, limb_format<V>>) {
      return Format::read(row.address(column));
    } else if constexpr (!any_lanes<V>) {
      return decode_exactly<V, storage>(row.stored(column));
    } else if constexpr (!decltype(row)::is_contiguous) {
      return decode_lanes<typename V::value_type>(format.at(column), row.stored(column));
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
