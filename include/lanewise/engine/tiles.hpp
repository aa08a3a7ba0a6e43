// Runs a kernel over short or stepped rows, or per-axis channels, by way of a small stack tile.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/quantization.hpp"
#include "cursor.hpp"
#include "kernel.hpp"
#include "line_copy.hpp"
#include "plan.hpp"
#include "rectangle_copy.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The input's and the output's channel maps; null for a side that is not quantized per axis.
struct channel_maps {
  const channel_map* in;
  const channel_map* out;
};

// Spreads one side's scales and zero points over a tile, one of each for every element.
class channel_spreader {
 public:
  channel_spreader(const channel_map* map, stepping step, std::byte* tile,
                   std::int64_t capacity) noexcept
      : map_{map},
        step_{step},
        scales_{tile},
        zero_points_{map == nullptr ? tile : tile + 4 * capacity} {
    if (map == nullptr) return;
    // Padding, and the zero points of a map that has none.
    fill(scales_, 1.0f, capacity);
    fill(zero_points_, std::int32_t{0}, capacity);
  }

  [[nodiscard]] channel_tile tile() const noexcept { return {scales_, zero_points_}; }

  void spread(std::int64_t at, std::int64_t entry, const rectangle& r) const noexcept {
    if (map_ == nullptr) return;
    spread_array(scales_ + 4 * at, map_->scales + entry, r);
    if (map_->zero_points != nullptr)
      spread_array(zero_points_ + 4 * at, map_->zero_points + entry, r);
  }

 private:
  template <class T>
  static void fill(std::byte* to, T value, std::int64_t count) noexcept {
    constexpr std::int64_t chunk = 8;
    const T values[chunk] = {value, value, value, value, value, value, value, value};
    std::int64_t i = 0;
    for (; i + chunk <= count; i += chunk) __builtin_memcpy(to + 4 * i, values, sizeof(values));
    for (; i < count; ++i) write_element(to + 4 * i, value);
  }

  template <class T>
  void spread_array(std::byte* to, const T* from, const rectangle& r) const noexcept {
    const line down{to, 4 * r.columns, reinterpret_cast<const std::byte*>(from), 4 * step_.row,
                    r.rows};
    if (step_.column == 1) return copy_line(down, 4 * r.columns);
    each_group(down, [&](std::byte* row_to, const std::byte* row_from) {
      if (step_.column == 0) return fill(row_to, read_element<T>(row_from), r.columns);
      copy_line({row_to, 4, row_from, 4 * step_.column, r.columns}, 4);
    });
  }

  const channel_map* map_;
  stepping step_;  // in entries
  std::byte* scales_;
  std::byte* zero_points_;
};

template <class B>
[[gnu::noinline]] void run_tiles(const plan& p, const kernel& k, const std::byte* in,
                                 std::byte* out, channel_maps maps, share work) {
  // One small arena holds the input, the output and the channels of a tile.
  constexpr int arena_bytes = 4096;
  alignas(64) std::byte arena[arena_bytes];
  const std::int64_t in_channel_bytes = maps.in == nullptr ? 0 : 8;
  const std::int64_t element_bytes =
      k.in_size + k.out_size + in_channel_bytes + (maps.out == nullptr ? 0 : 8);
  const std::int64_t capacity = (arena_bytes / static_cast<int>(element_bytes)) & -max_block;
  std::byte* const in_tile = arena;
  std::byte* const out_tile = in_tile + capacity * k.in_size;
  std::byte* const channel_area = out_tile + capacity * k.out_size;

  const std::int64_t columns = p.axes[0].extent;
  const offsets& across = p.axes[0].step;
  const offsets& down = p.axes[1].step;
  const rectangle_copy<B> gather{
      {k.in_size, columns * k.in_size}, {across.in, down.in}, k.in_size, columns, work.count};
  const rectangle_copy<B> scatter{
      {across.out, down.out}, {k.out_size, columns * k.out_size}, k.out_size, columns, 0};
  const channel_spreader in_channels{
      maps.in, {across.in_channel, down.in_channel}, channel_area, capacity};
  const channel_spreader out_channels{maps.out,
                                      {across.out_channel, down.out_channel},
                                      channel_area + capacity * in_channel_bytes,
                                      capacity};
  const channel_tile channels[] = {in_channels.tile(), out_channels.tile()};
  const bool dense_in = p.is_dense(&offsets::in, k.in_size);
  const bool dense_out = p.is_dense(&offsets::out, k.out_size);

  // Calls visit(index in the tile, rectangle) until `count` elements are passed.
  const auto each_rectangle = [](cursor& walk, std::int64_t count, const auto& visit) {
    for (std::int64_t at = 0; at != count;) {
      const rectangle r = walk.take(count - at);
      visit(at, r);
      at += r.rows * r.columns;
    }
  };

  for (cursor walk{p, work.first}; work.count != 0;) {
    const std::int64_t count = lesser(work.count, capacity);
    const std::int64_t padded = (count + k.block - 1) & -k.block;
    const bool gathers = !dense_in || padded != count;
    const bool scatters = !dense_out || padded != count;
    cursor start = walk;
    each_rectangle(walk, count, [&](std::int64_t at, const rectangle& r) {
      if (gathers) gather(in_tile + at * k.in_size, in + r.start.in, r.rows, r.columns);
      in_channels.spread(at, r.start.in_channel, r);
      out_channels.spread(at, r.start.out_channel, r);
    });
    if (padded != count) {
      __builtin_memset(in_tile + count * k.in_size, k.padding,
                       static_cast<std::size_t>((padded - count) * k.in_size));
    }
    k.run(k.state, {gathers ? in_tile : in + start.position().in,
                    scatters ? out_tile : out + start.position().out, padded, 0, false, channels});
    if (scatters) {
      each_rectangle(start, count, [&](std::int64_t at, const rectangle& r) {
        scatter(out + r.start.out, out_tile + at * k.out_size, r.rows, r.columns);
      });
    }
    work.count -= count;
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
