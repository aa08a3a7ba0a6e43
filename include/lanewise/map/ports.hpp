// A kernel's way to each of its tensors: where its blocks are, and how they become values.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../call/arguments.hpp"
#include "../codecs/block.hpp"
#include "../codecs/exact_integer.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/prepared.hpp"
#include "../codecs/quantized.hpp"
#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "../ops/op.hpp"
#include "kernel.hpp"
#include "operand_row.hpp"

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

// Whether a loop can take one element of a format for a whole row.
template <class Format, class B, class S = typename Format::storage>
concept spreads = B::width > 1 && (plain_format<Format> || quantized_format<Format>) &&
                  sizeof(S) == sizeof(unsigned_of_size<sizeof(S)>);

// Whether that is a single instruction, which is worth a question in every block. Narrower
// constants may be staged instead, which costs little as they are narrow.
template <class Format, class B, class S = typename Format::storage>
concept spreads_in_registers =
    (std::floating_point<S> || std::same_as<S, std::int32_t>) && decodes_lanes<Format, B>;

// One of the library's own formats for exact_ints that are too wide for any element type.
template <class Format, class V>
concept writes_limbs = !any_lanes<V> && requires(std::byte* to, V x) { Format::write(to, x); };

template <class Format, class B>
concept alternates_in_registers =
    loads_alternating<typename Format::storage, B> && decodes_lanes<Format, B>;

// The format of each block of a tensor. An output may get a form that is quicker over many blocks.
template <class B, class Format, bool IsOutput, bool ConstantScales>
struct block_format {
  std::conditional_t<IsOutput && has_prepared_encoder<Format, B>, prepared_encoder<Format, B>,
                     local<Format>>
      format;

  LANEWISE_INLINE block_format(const void* address, const pass&, int)
      : format(format_at<Format>(address)) {}

  [[nodiscard]] LANEWISE_INLINE const auto& at(std::int64_t) const { return format; }
  LANEWISE_INLINE void each_row(const auto&) {}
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
  LANEWISE_INLINE void each_row(const auto& move) {
    move(scales);
    move(zero_points);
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
    if constexpr (decltype(row)::is_contiguous) {
      return decode<V>(row.address(column), column);
    } else if constexpr (Kinds.constant != constancy::never && !spreads_in_registers<Format, B>) {
      if (!row.is_sparse()) return decode<V>(row.address(column), column);
      block_bytes<sizeof(storage), B> same;
      same.spread(row.constant());
      return decode<V>(same.at, column);
    } else if constexpr (any_lanes<V>) {
      return decode_lanes<typename V::value_type>(format.at(column), row.stored(column));
    } else {
      return decode_exactly<V, storage>(row.stored(column));
    }
  }

  // For floats on lanes of one register.
  [[nodiscard]] LANEWISE_INLINE floats<B> read_first(std::int64_t column,
                                                     std::int64_t count) const {
    return row.is_sparse() ? read<floats<B>>(0)
                           : load_up_to<B>(row.address(column), count, float_padding);
  }

  // A contiguous block, wherever it is, with the scales of that column.
  template <class V>
  [[nodiscard]] LANEWISE_INLINE V decode(const std::byte* from, std::int64_t column) const {
    if constexpr (std::same_as<Format, limb_format<V>>) {
      return Format::read(from);
    } else if constexpr (any_lanes<V>) {
      return decode_block<typename V::value_type, B>(format.at(column), from);
    } else {
      return decode_exactly<V, storage>(load<storage, B>(from));
    }
  }

  // `result` is what a functor on V gave.
  template <class V, class Result>
  LANEWISE_INLINE void encode(std::byte* to, std::int64_t column, const Result& result,
                              bool stream) const {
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

  // These move the scales and the zero points too.
  LANEWISE_INLINE void advance(std::int64_t columns) {
    each_row([&](auto& r) { r.advance(columns); });
  }
  LANEWISE_INLINE void seek(std::int64_t column) {
    each_row([&](auto& r) { r.seek(column); });
  }
  LANEWISE_INLINE void next_row(const pass& p) {
    each_row([&](auto& r) { r.next_row(p); });
  }

 private:
  LANEWISE_INLINE void each_row(const auto& move) {
    move(row);
    format.each_row(move);
  }
};

// Returns compute(values...) for the inputs' block at a column. With `is_pair`, the first two
// interleave in memory, and are loaded together.
template <class V, class Port, class... Others>
LANEWISE_INLINE auto read_with_pair(const auto& compute, std::int64_t column, bool is_pair,
                                    const Port& first, const Port& second,
                                    const Others&... others) {
  V a;
  V b;
  if (is_pair) {
    block_pair<sizeof(typename Port::storage), typename V::backend> both;
    both.split(first.row.address(2 * column));
    a = first.template decode<V>(both.first.at, column);
    b = second.template decode<V>(both.second.at, column);
  } else {
    a = first.template read<V>(column);
    b = second.template read<V>(column);
  }
  return compute(a, b, others.template read<V>(column)...);
}

// Result `Index` of a functor that has so many.
template <std::size_t Index, std::size_t Count>
LANEWISE_INLINE const auto& result_at(const auto& results) {
  if constexpr (Count == 1) {
    return results;
  } else {
    return nth<Index>(results.first, results.second);
  }
}

// Stores the outputs' block at a column. Two that alternate are a pair, and are stored together.
template <class V, class Port, class... Second>
LANEWISE_INLINE void write_results(const auto& results, std::int64_t column, bool stream,
                                   const Port& first, const Second&... second) {
  constexpr std::size_t count = 1 + sizeof...(Second);
  const auto encode = [&](std::byte* to, auto... second_to) LANEWISE_INLINE_LAMBDA {
    first.template encode<V>(to, column, result_at<0, count>(results), stream);
    (second.template encode<V>(second_to, column, result_at<1, count>(results), stream), ...);
  };
  if constexpr (!decltype(first.row)::is_contiguous) {
    if (first.row.is_sparse()) {
      block_pair<sizeof(typename Port::storage), typename V::backend> both;
      stream = false;
      encode(both.first.at, both.second.at);
      return both.merge(first.row.address(2 * column));
    }
  }
  encode(first.row.address(column), second.row.address(column)...);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
