// Writes exact totals and indices to an output of plain integers, saturated to its type.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "tile.hpp"
#include "wide.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

struct integer_output {
  int bits;  // its format_facts::integer_bits: 8 for int8, 9 for uint8, and 0 for other formats
  bool is_bool;

  [[nodiscard]] constexpr std::int64_t least() const noexcept {
    return bits % 8 != 0 ? 0 : INT64_MIN >> (64 - bits);
  }
  [[nodiscard]] constexpr std::uint64_t greatest() const noexcept {
    return is_bool ? 1 : UINT64_MAX >> (65 - bits);
  }

  LANEWISE_FOLDS void put(std::byte* to, std::int64_t x) const noexcept {
    const auto kept = static_cast<std::uint64_t>(x < least() && !is_bool ? least() : x);
    put_bits(to, x < 0 && !is_bool ? kept : lesser(kept, greatest()));
  }

  void put(std::byte* to, const wide_total& x) const noexcept {
    if (x < wide_total::of(INT64_MIN)) return put(to, INT64_MIN);
    if (x.high < 0) return put(to, static_cast<std::int64_t>(x.low));
    put_bits(to, x.high != 0 || x.middle != 0 ? greatest() : lesser(x.low, greatest()));
  }

 private:
  LANEWISE_FOLDS void put_bits(std::byte* to, std::uint64_t x) const noexcept {
    if (bits >= 64) return write_element(to, x);
    if (bits >= 32) return write_element(to, static_cast<std::uint32_t>(x));
    if (bits >= 16) return write_element(to, static_cast<std::uint16_t>(x));
    write_element(to, static_cast<std::uint8_t>(x));
  }
};

// Writes `count` totals T, each to a row of `to`.
using put_kernel = void (*)(const std::byte* totals, std::int64_t count, const tile& to,
                            integer_output);

template <class B, class T>
[[gnu::noinline, gnu::flatten]] void put_totals(const std::byte* totals, std::int64_t count,
                                                const tile& given, integer_output out) {
  const tile to = given;
  std::int64_t i = 0;
  if (std::integral<T> && out.bits == 8 * sizeof(T) + (std::is_signed_v<T> ? 0 : 1) &&
      !out.is_bool && to.pitch == sizeof(T)) {
    __builtin_memcpy(to.at, totals, static_cast<std::size_t>(count) * sizeof(T));
    return;
  }
  if constexpr (std::same_as<T, std::int32_t> && B::width > 1) {
    const auto in_blocks = [&]<class S>(S /*type*/, int bits) {
      if (out.bits != bits || out.is_bool || to.pitch != sizeof(S)) return;
      for (; i <= count - B::width; i += B::width)
        store<S, B>(to.row(i), load_values<ints<B>>(totals, i));
    };
    in_blocks(std::int8_t{}, 8);
    in_blocks(std::uint8_t{}, 9);
    in_blocks(std::int16_t{}, 16);
    in_blocks(std::uint16_t{}, 17);
  }
  for (; i < count; ++i) out.put(to.row(i), value_at<T>(totals, i));
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
