// The inner loop: decode, op and encode over whole blocks of contiguous elements.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../codecs/block.hpp"
#include "../codecs/exact_integer.hpp"
#include "../codecs/floating.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/reciprocal.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../lanes/memory.hpp"
#include "../lanes/scalar.hpp"
#include "../ops/identity.hpp"
#include "../ops/op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The scale (float) and zero point (int32) of each element of a pass.
struct channel_tile {
  const std::byte* scales;
  const std::byte* zero_points;
};

// One call of a kernel.
struct pass {
  const std::byte* in;
  std::byte* out;
  std::int64_t count;            // elements, a multiple of the kernel's block
  std::int64_t lookahead;        // if not 0, prefetch; the input this many bytes on
  bool stream;                   // only with an aligned output: bypass the cache
  const channel_tile* channels;  // the input's and the output's, if either is quantized per axis
  // Only with a lookahead. A kernel may skip this many elements before each turn, and wrap around
  // at the end; the count is such that it still meets every element once.
  std::int64_t leap = 0;
};

// The elements that a kernel takes between two leaps: whole blocks, and a few cache lines.
constexpr std::int64_t turn_of(std::int64_t out_size) {
  return 256 / lesser<std::int64_t>(out_size, 4);
}

// An inner loop with its types erased, so that the loops around it are compiled once.
struct kernel {
  void (*run)(const void* state, const pass&);
  const void* state;
  std::int64_t block;  // a power of two, up to max_block
  std::int64_t in_size;
  std::int64_t out_size;
  std::uint8_t padding;  // the byte that fills the input of a partial block
};

inline constexpr std::int64_t max_block = 64;
inline constexpr std::int64_t max_element_size = 16;

// Calls step(from, to, index) for each block of a pass.
template <class B, std::int64_t Block, std::int64_t InSize, std::int64_t OutSize, class Step>
LANEWISE_INLINE void each_block(const pass& p, const Step& step) {
  const std::byte* from = p.in;
  std::byte* to = p.out;
  const std::byte* const first = from;
  const std::int64_t count = p.count;
  const std::byte* const end = from + count * InSize;
  const std::int64_t lookahead = p.lookahead;
  const std::int64_t leap = p.leap;
  for (; from != end; from += Block * InSize, to += Block * OutSize) {
    // Under the lookahead's test, so that a pass in cache takes one branch for both.
    if (can_stream<B> && lookahead != 0) [[unlikely]] {
      if (leap != 0 && (from - first) % (turn_of(OutSize) * InSize) == 0) {
        const std::int64_t by = leap * InSize < end - from ? leap : leap - count;
        from += by * InSize;
        to += by * OutSize;
      }
      if constexpr (can_stream<B>) B::template prefetch<Block * InSize>(from, lookahead);
    }
    step(from, to, (from - first) / InSize);
  }
}

template <class In, class Out>
using real_of =
    std::conditional_t<std::same_as<In, plain<double>> || std::same_as<Out, plain<double>>, double,
                       float>;

// The math library works on one double at a time.
template <class B, class In, class Out>
using backend_for = std::conditional_t<std::same_as<real_of<In, Out>, double>, scalar, B>;

// A local copy cannot alias the output, and so can stay in registers.
template <class T>
using local = std::conditional_t<std::is_trivially_copy_constructible_v<T> && sizeof(T) <= 256,
                                 const T, const T&>;

// A local copy of a format, or a form of it that is quicker over many blocks.
template <class B, class Format>
LANEWISE_INLINE auto prepared_encoder(const Format& format) -> local<Format> {
  return format;
}

template <class B, class T>
  requires multiplies_by_reciprocal<T, B>
LANEWISE_INLINE reciprocal_encoder<T, B> prepared_encoder(const quantized<T>& format) {
  return reciprocal_encoder<T, B>{format};
}

// The format of the block that starts at `index`.
template <class B, class Format>
LANEWISE_INLINE decltype(auto) block_format(const Format& format, [[maybe_unused]] const pass& p,
                                            [[maybe_unused]] int side,
                                            [[maybe_unused]] std::int64_t index) {
  if constexpr (per_axis_format<Format>) {
    const channel_tile& tile = p.channels[side];
    return quantized_lanes<typename Format::storage, B>{
        load<float, B>(tile.scales + 4 * index),
        load<std::int32_t, B>(tile.zero_points + 4 * index), format.channels.rounding};
  } else {
    return (format);
  }
}

template <class B, class In, class Op, class Out>
[[gnu::noinline, gnu::flatten]] void transform_blocks(const In& in_format, const Op& functor,
                                                      const Out& out_format, const pass& p) {
  using From = typename In::storage;
  using To = typename Out::storage;
  using Real = real_of<In, Out>;
  local<In> in = in_format;
  local<Op> op = functor;
  const auto& out = prepared_encoder<B>(out_format);
  const bool stream = p.stream;
  each_block<B, B::width, sizeof(From), sizeof(To)>(
      p, [&](const std::byte* from, std::byte* to,
             [[maybe_unused]] std::int64_t index) LANEWISE_INLINE_LAMBDA {
        if constexpr (plain_integer<In> && plain_integer<Out> && exact_on_integers<Op>) {
          store<To, B>(to, transform_exactly<From, To, B>(Op::on_integers, load<From, B>(from)),
                       stream);
        } else {
          const lanes<Real, B> x = decode_block<Real, B>(block_format<B>(in, p, 0, index), from);
          const lanes<Real, B> y = as_values<lanes<Real, B>>(op(x));
          encode_block(block_format<B>(out, p, 1, index), to, y, stream);
        }
      });
}

// Between float and double with no op, nothing needs the math library, and vectors can be used.
template <class B, class From, class To>
[[gnu::noinline, gnu::flatten]] void convert_blocks(const pass& p) {
  constexpr int count = B::width / B::registers;
  // NOLINTBEGIN(modernize-use-using)
  typedef From from_vector __attribute__((vector_size(count * sizeof(From))));
  typedef To to_vector __attribute__((vector_size(count * sizeof(To))));
  // NOLINTEND(modernize-use-using)
  each_block<B, count, sizeof(From), sizeof(To)>(
      p, [](const std::byte* from, std::byte* to, std::int64_t) {
        from_vector x;
        __builtin_memcpy(&x, from, sizeof(x));
        const to_vector y = __builtin_convertvector(x, to_vector);
        __builtin_memcpy(to, &y, sizeof(y));
      });
}

// Floats are padded with 0x3f bytes, near 1, where no op takes its rare path.
template <class Format>
inline constexpr std::uint8_t padding_of =
    std::same_as<Format, plain<typename Format::storage>> ? 0x3f : 0;

// An op between two formats. It must outlive its kernel.
template <class Backend, class In, class Op, class Out>
struct pipeline {
  const In& in;
  const Op& op;
  const Out& out;

  [[nodiscard]] LANEWISE_FOLDS kernel erased() const {
    return {&run,          this, block, sizeof(typename In::storage), sizeof(typename Out::storage),
            padding_of<In>};
  }

 private:
  using B = backend_for<Backend, In, Out>;
  static constexpr bool converts_only =
      Backend::width > 1 && std::same_as<Op, identity_op> &&
      ((std::same_as<In, plain<float>> && std::same_as<Out, plain<double>>) ||
       (std::same_as<In, plain<double>> && std::same_as<Out, plain<float>>));
  static constexpr std::int64_t block = converts_only ? Backend::width : B::width;

  static void run([[maybe_unused]] const void* state, const pass& p) {
    if constexpr (converts_only) {
      convert_blocks<Backend, typename In::storage, typename Out::storage>(p);
    } else {
      const auto& self = *static_cast<const pipeline*>(state);
      transform_blocks<B>(self.in, self.op, self.out, p);
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
