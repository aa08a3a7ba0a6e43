// An 8-bit input has 256 values: run the kernel on those once, then look the results up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "kernel.hpp"
#include "operand_row.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Below this many elements, building a table costs more than it saves.
inline constexpr std::int64_t table_threshold = 512;

// Whether to compute the 256 results of an 8-bit input once, and look them up. Bytes are looked up
// a vector at a time, but wider results one by one, which beats only a kernel that also works one
// by one.
constexpr bool prefers_table(int operands, std::int64_t in_size, std::int64_t out_size,
                             bool computes_on_vectors) {
  return operands == 2 && in_size == 1 && out_size <= 8 && (out_size == 1 || !computes_on_vectors);
}

// Runs a pass from bytes to bytes. `map` takes the registers of max_block of them.
template <class B, class Map>
LANEWISE_INLINE void map_bytes(const pass& p, const Map& map) {
  operand_row<std::byte, B> in{p, 0};
  operand_row<std::byte, B> out{p, 1};
  const bool prefetches = can_stream<B> && p.lookaheads != nullptr;
  const bool stream = p.stream;
  each_block<max_block>(
      p,
      [&](std::int64_t column) LANEWISE_INLINE_LAMBDA {
        if (prefetches) [[unlikely]] {
          in.template prefetch<max_block>(p, column);
        }
        const auto load = [&](int i) { return B::load(in.address(column), i); };
        store_registers<B>(out.address(column),
                           map(each_register<max_block / B::register_bytes>(load)), stream);
      },
      [](std::int64_t) {},
      [&]() LANEWISE_INLINE_LAMBDA {
        in.next_row(p);
        out.next_row(p);
      });
}

template <looks_up_bytes B>
[[gnu::noinline, gnu::flatten]] void look_up_bytes(const kernel& k, const pass& p) {
  B::with_byte_table(static_cast<const std::byte*>(k.op),
                     [&](const auto& table) LANEWISE_INLINE_LAMBDA { map_bytes<B>(p, table); });
}

template <std::size_t Size>
[[gnu::noinline]] void look_up_elements(const kernel& k, const pass& p) {
  const auto* const entries = static_cast<const std::byte*>(k.op);
  const auto count = static_cast<std::size_t>(p.columns);
  for (std::int64_t row = 0; row < p.rows; ++row) {
    const std::byte* const from = p.at[0] + (row == 0 ? 0 : row * p.pitches[0]);
    std::byte* const to = p.at[1] + (row == 0 ? 0 : row * p.pitches[1]);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < count; ++i)
      __builtin_memcpy(to + i * Size, entries + static_cast<std::size_t>(from[i]) * Size, Size);
  }
}

// A table that is cheaper computed than looked up: clamp(byte ^ flip, low, high) + offset, modulo
// 256. Such are a change of zero point or of signedness, relu, clamp, neg and logical_not.
struct byte_ramp {
  std::uint8_t flip;  // 0x80 puts signed inputs in order, and 0xff reverses an order
  std::uint8_t low;
  std::uint8_t high;
  std::uint8_t offset;

  // Says whether there is a ramp with these 256 entries, and if so becomes it.
  bool fit(const std::byte* entries) noexcept {
    // Most tables are too steep somewhere, which a few samples show.
    for (int i = 8; i < 256; i += 16) {
      const auto rise = static_cast<std::uint8_t>(static_cast<int>(entries[i + 1]) -
                                                  static_cast<int>(entries[i]) + 1);
      if (rise > 2) return false;
    }
    constexpr std::uint8_t flips[] = {0, 0x80, 0xff, 0x7f};
    for (const std::uint8_t order : flips) {
      const auto entry = [&](int i) { return static_cast<std::uint8_t>(entries[i ^ order]); };
      int i = 0;
      while (i < 255 && entry(i + 1) == entry(i)) ++i;
      *this = {order, static_cast<std::uint8_t>(i), 0, static_cast<std::uint8_t>(entry(i) - i)};
      while (i < 255 && entry(i + 1) == static_cast<std::uint8_t>(i + 1 + offset)) ++i;
      high = static_cast<std::uint8_t>(i);
      while (i < 255 && entry(i + 1) == entry(i)) ++i;
      if (i == 255) return true;
    }
    return false;
  }
};

// Without Clamps, the ramp is nothing but its offset.
template <class B, bool Clamps>
[[gnu::noinline, gnu::flatten]] void compute_ramp(const kernel& k, const pass& p) {
  // NOLINTNEXTLINE(modernize-use-using)
  typedef std::uint8_t bytes __attribute__((vector_size(B::register_bytes)));
  const byte_ramp ramp = *static_cast<const byte_ramp*>(k.op);
  const bytes low = bytes{} + ramp.low;
  const bytes high = bytes{} + ramp.high;
  map_bytes<B>(p, [&](const auto& group) LANEWISE_INLINE_LAMBDA {
    return each_register<max_block / B::register_bytes>([&](int i) -> typename B::i32 {
      bytes x = reinterpret_cast<bytes>(group.at[i].data);
      if constexpr (Clamps) {
        x ^= ramp.flip;
        x = x < low ? low : x;
        x = x < high ? x : high;
      }
      return reinterpret_cast<typename B::i32::register_type>(x + ramp.offset);
    });
  });
}

// The 256 results of a kernel, of up to MaxSize bytes each. It can be copied as bytes.
template <class B, std::size_t MaxSize>
class result_table {
 public:
  // The results have Size bytes. Looking for a ramp pays only if there are many elements.
  template <std::size_t Size>
  void fill(const kernel& k, std::int64_t elements) {
    struct byte_values {
      alignas(64) std::byte at[256];
    };
    static constexpr byte_values every_byte = [] {
      byte_values values{};
      for (int i = 0; i < 256; ++i) values.at[i] = static_cast<std::byte>(i);
      return values;
    }();
    std::byte* const at[] = {const_cast<std::byte*>(every_byte.at), entries_};
    k.run(k, {at, 256});
    block_ = Size == 1 && looks_up_bytes<B> ? max_block : 1;
    if constexpr (Size == 1 && looks_up_bytes<B>) {
      run_ = &look_up_bytes<B>;
    } else {
      run_ = &look_up_elements<Size>;
    }
    if constexpr (Size == 1 && B::width > 1) {
      if (byte_ramp ramp{}; elements >= 16 * table_threshold && ramp.fit(entries_)) {
        new (entries_) byte_ramp{ramp};
        const bool only_adds = ramp.flip == 0 && ramp.low == 0 && ramp.high == 255;
        run_ = only_adds ? &compute_ramp<B, false> : &compute_ramp<B, true>;
        block_ = max_block;
      }
    }
  }

  // The kernel borrows the table.
  [[nodiscard]] LANEWISE_FOLDS kernel erased() const {
    return {{block_, {}, 0, 0, false, block_ != 1}, run_, entries_, nullptr, usual_room<B>};
  }

 private:
  std::byte entries_[256 * MaxSize];
  void (*run_)(const kernel&, const pass&);
  std::int64_t block_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
