// Moves one line of elements to another, converted as `copy` would. On one side they may be picked
// by a list of indices. The calls of this folder read and write their tensors through it, so their
// own loops know no formats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/quantization.hpp"
#include "../lanes/memory.hpp"
#include "../lanes/scalar.hpp"
#include "../map/kernel.hpp"
#include "../move/line_copy.hpp"
#include "../ops/identity.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Elements of `size` bytes in two dimensions: `along` the call's axis, and `across` it. Both are
// steps in bytes. Taken as a line, a grid runs across.
struct grid {
  std::byte* at;
  std::int64_t size;
  std::int64_t across;
  std::int64_t along;

  [[nodiscard]] LANEWISE_FOLDS grid from(std::int64_t column, std::int64_t index) const noexcept {
    return {at + (column * across + index * along), size, across, along};
  }
  // As a line, this runs along the axis.
  [[nodiscard]] LANEWISE_FOLDS grid turned() const noexcept { return {at, size, along, across}; }
  [[nodiscard]] LANEWISE_FOLDS bool is_contiguous() const noexcept { return across == size; }
};

// The same of a tensor, with what its elements mean.
struct sheet {
  grid elements;
  grid scales{};                 // null unless it is quantized per axis
  const void* format = nullptr;  // see format_address

  [[nodiscard]] LANEWISE_FOLDS sheet from(std::int64_t column, std::int64_t index) const noexcept {
    return {elements.from(column, index), scales.from(column, index), format};
  }
  [[nodiscard]] LANEWISE_FOLDS sheet turned() const noexcept {
    return {elements.turned(), scales.turned(), format};
  }
  // Its first column, again and again.
  [[nodiscard]] LANEWISE_FOLDS sheet one_column() const noexcept {
    sheet same = *this;
    same.elements.across = same.scales.across = 0;
    return same;
  }
};

// A packed line on the stack.
LANEWISE_FOLDS sheet tile_at(void* tile, std::int64_t size) noexcept {
  return {{static_cast<std::byte*>(tile), size, size, 0}};
}

// Indices that are known to be in bounds: packed, of 4 or 8 bytes, and none negative. On the side
// that they pick from, element j of a line lies at j * across + picks[j] * along.
struct picks {
  const std::byte* at = nullptr;  // null if neither side is picked
  std::int64_t size = 0;
  bool of_output = false;

  [[nodiscard]] LANEWISE_FOLDS picks from(std::int64_t first) const noexcept {
    return {at + first * size, size, of_output};
  }
};

// For elements of Size bytes, or with a Size of 0, of any.
template <std::int64_t Size, class Pick>
[[gnu::noinline, gnu::flatten]] void move_picked(const grid& from, const grid& to, const picks& p,
                                                 std::int64_t count) noexcept {
  const auto size = static_cast<std::size_t>(Size != 0 ? Size : from.size);
  const auto loop = [=, in = from.at, out = to.at, list = p.at](
                        std::int64_t in_step, std::int64_t in_jump, std::int64_t out_step,
                        std::int64_t out_jump) LANEWISE_INLINE_LAMBDA {
#pragma GCC unroll 4
    for (std::int64_t j = 0; j < count; ++j) {
      const std::int64_t pick = read_element<Pick>(list + j * std::int64_t{sizeof(Pick)});
      __builtin_memcpy(out + (j * out_step + pick * out_jump), in + (j * in_step + pick * in_jump),
                       size);
    }
  };
  // Between contiguous lines the steps are constants, which fit in the loads and the stores.
  const grid& picked = p.of_output ? to : from;
  if (Size != 0 && picked.across == 0 && picked.along == Size &&
      (p.of_output ? from : to).is_contiguous()) {
    return p.of_output ? loop(Size, 0, 0, Size) : loop(0, Size, Size, 0);
  }
  loop(from.across, p.of_output ? 0 : from.along, to.across, p.of_output ? to.along : 0);
}

// Bit for bit, from the first element to the last. There is at least one.
[[gnu::noinline]] inline void move_elements(const grid& from, const grid& to, const picks& p,
                                            std::int64_t count) noexcept {
  if (p.at == nullptr) {
    if (!from.is_contiguous() || !to.is_contiguous())
      return copy_lines<scalar>(only({to.at, to.across, from.at, from.across, count}), from.size);
    __builtin_memcpy(to.at, from.at, static_cast<std::size_t>(count * from.size));
    return;
  }
  const auto move = [&]<class Pick>(Pick) {
    if (small_code) return move_picked<0, Pick>(from, to, p, count);
    if (from.size == 1) return move_picked<1, Pick>(from, to, p, count);
    if (from.size == 2) return move_picked<2, Pick>(from, to, p, count);
    if (from.size == 4) return move_picked<4, Pick>(from, to, p, count);
    if (from.size == 8) return move_picked<8, Pick>(from, to, p, count);
    move_picked<0, Pick>(from, to, p, count);
  };
  p.size == 4 ? move(std::int32_t{}) : move(std::int64_t{});
}

// The way from one format to another: kernels of `identity`, each of which feeds the next. A typed
// call has one, and a workload up to four. With none, the bits are copied.
struct line_converter {
  void (*convert)(const line_converter&, const sheet& from, const sheet& to, const picks&,
                  std::int64_t count) = nullptr;
  const kernel* stages[4] = {};
  int count = 0;
  int decoding = 0;         // the stage that takes the input's scales
  int encoding = 0;         // the stage that takes the output's
  std::int64_t block = 1;   // the greatest of the stages'
  std::int64_t widest = 1;  // the greatest size of an element, between the stages too
};

// The types that top_k, cumsum and iota compute on, and have their tensors converted to and from.
enum class value_kind : std::uint8_t { float32, float64, int64, uint64 };

template <value_kind Kind>
using value_of = std::conditional_t<
    Kind == value_kind::float32, float,
    std::conditional_t<Kind == value_kind::float64, double,
                       std::conditional_t<Kind == value_kind::int64, std::int64_t, std::uint64_t>>>;

LANEWISE_FOLDS void transfer(const line_converter& way, const sheet& from, const sheet& to,
                             const picks& p, std::int64_t count) {
  if (way.count == 0) return move_elements(from.elements, to.elements, p, count);
  way.convert(way, from, to, p, count);
}

// Packs `count` elements of a line into a tile, and pads them to `room` with this byte.
inline std::byte* pack_line(const grid& line, const picks& p, std::int64_t count, std::int64_t room,
                            std::byte* tile, std::uint8_t padding) noexcept {
  move_elements(line, {tile, line.size, line.size, 0}, {p.at, p.size}, count);
  if (room == count) return tile;
  __builtin_memset(tile + count * line.size, padding,
                   static_cast<std::size_t>((room - count) * line.size));
  return tile;
}

// The scales and the zero points of a line, as a kernel's operands.
template <std::int64_t Capacity>
struct line_scales {
  std::byte* at[2] = {};
  operand_set constant = 0;

  static bool vary(const sheet& line, const picks& p) noexcept {
    return line.scales.across != 0 || (p.at != nullptr && line.scales.along != 0);
  }

  line_scales(const sheet& line, const picks& p, std::int64_t count, std::int64_t room) noexcept {
    static constexpr std::int32_t zero = 0;
    if (line.scales.at == nullptr) return;
    const auto& map = *static_cast<const channel_map*>(line.format);
    const std::int64_t entry = reinterpret_cast<const float*>(line.scales.at) - map.scales;
    const void* const zeros = map.zero_points == nullptr ? &zero : map.zero_points + entry;
    at[0] = line.scales.at;
    at[1] = static_cast<std::byte*>(const_cast<void*>(zeros));
    constant = !vary(line, p) ? 0b11 : map.zero_points == nullptr ? 0b10 : 0;
    for (int i = 0; i < 2 && !contains(constant, i); ++i) {
      at[i] = pack_line({at[i], 4, line.scales.across, line.scales.along}, p, count, room,
                        tiles_[i], i == 0 ? float_padding : 0);
    }
  }

 private:
  std::byte tiles_[2][std::size_t{4 * Capacity}];
};

// line_converter::convert. Kernels take whole blocks of a contiguous side where they lie. All else
// goes through two tiles, which the stages use in turn. These have room for Capacity elements of
// any size, or more of a smaller one.
template <std::int64_t Capacity>
void convert_line(const line_converter& way, const sheet& from, const sheet& to, const picks& p,
                  std::int64_t count) {
  using scales = line_scales<Capacity>;
  alignas(64) std::byte tiles[2][std::size_t{Capacity * max_element_size}];
  const picks in_picks = p.of_output ? picks{} : p;
  const picks out_picks = p.of_output ? p : picks{};
  const bool reads = in_picks.at == nullptr && from.elements.is_contiguous();
  const bool writes = out_picks.at == nullptr && to.elements.is_contiguous();
  const std::int64_t most = scales::vary(from, in_picks) || scales::vary(to, out_picks) ? Capacity
                            : reads && writes && way.count == 1
                                ? count
                                : Capacity * max_element_size / way.widest;
  const void* const formats[] = {from.format, to.format};
  for (std::int64_t done = 0, n = 0; done < count; done += n) {
    n = lesser(most, count - done);
    if (n > way.block) n &= -way.block;
    const std::int64_t room = n < way.block ? way.block : n;
    const sheet in = from.from(done, 0);
    const sheet out = to.from(done, 0);
    const scales decoding{in, in_picks.from(done), n, room};
    const scales encoding{out, out_picks.from(done), n, room};
    const bool is_direct = writes && n == room;
    std::byte* values = reads && n == room
                            ? in.elements.at
                            : pack_line(in.elements, in_picks.from(done), n, room, tiles[1], 0);
    for (int i = 0; i < way.count; ++i) {
      std::byte* at[6] = {values, is_direct && i == way.count - 1 ? out.elements.at : tiles[i % 2]};
      pass run{at, room};
      int next = 2;
      const auto add = [&](const scales& side) {
        if (side.at[0] == nullptr) return;
        run.sparse.constant |= side.constant << next;
        for (std::byte* const operand : side.at) at[next++] = operand;
      };
      if (i == way.decoding) add(decoding);
      if (i == way.encoding) add(encoding);
      kernel k = *way.stages[i];
      k.op = &identity;
      k.formats = formats;
      k.run(k, run);
      values = at[1];
    }
    if (is_direct) continue;
    move_elements(tile_at(values, out.elements.size).elements, out.elements, out_picks.from(done),
                  n);
  }
}

// A chip without SIMD often has a small stack, and needs no room for a block.
template <class B>
inline constexpr auto convert_line_on = &convert_line < B::width == 1 ? 16 : max_block > ;

}  // namespace lanewise::detail::inline LANEWISE_ISA
