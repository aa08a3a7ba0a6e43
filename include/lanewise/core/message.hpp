// Turns a pattern and its values into text. There is no printf here: on bare metal it needs a heap.
// Nor is there std::to_chars. For integers it leaves symbols that files with different -m flags
// would share, and for floats it does not link without system calls.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "config.hpp"

namespace lanewise::detail {

struct message_values {
  static constexpr int capacity = 5;
  enum class kind : std::uint8_t { integer, natural, real, text };
  union value {
    std::uint64_t bits;
    const char* text;
  };

  value values[capacity];
  kind kinds[capacity];
  int count;

  template <class T>
  LANEWISE_SHARED constexpr void add(T v) noexcept {
    if constexpr (std::integral<T>) {
      values[count].bits = static_cast<std::uint64_t>(+v);
      kinds[count] = std::signed_integral<T> ? kind::integer : kind::natural;
    } else if constexpr (std::same_as<T, float>) {
      values[count].bits = __builtin_bit_cast(std::uint32_t, v);
      kinds[count] = kind::real;
    } else {
      values[count] = value{.text = v};
      kinds[count] = kind::text;
    }
    ++count;
  }
};

inline namespace LANEWISE_ISA {

struct six_digits {
  std::uint32_t digits;  // d.ddddd, without its point
  int exponent;          // of ten
};

// Of a positive float, with ties to even. It is m * 2^e, which for a negative e is m * 5^-e /
// 10^-e, so all of its digits can be found exactly.
inline six_digits round_to_six_digits(std::uint32_t bits) noexcept {
  const int e = bits < 0x800000U ? -149 : static_cast<int>(bits >> 23) - 150;
  std::uint8_t all[112]{};  // the least first; 2^24 * 5^149 has as many
  int count = 0;
  std::uint32_t carry = bits < 0x800000U ? bits : (bits & 0x7fffffU) | 0x800000U;
  for (int round = e < 0 ? -e : e; round >= 0; --round) {
    for (int i = 0; i < count || carry != 0; ++i, carry /= 10) {
      carry += all[i] * (e < 0 ? 5U : 2U);
      all[i] = static_cast<std::uint8_t>(carry % 10);
      if (i == count) ++count;
    }
  }
  six_digits result{0, count - 1 + (e < 0 ? e : 0)};
  for (int i = 1; i <= 6; ++i) result.digits = 10 * result.digits + all[count - i];
  bool tie_rises = result.digits % 2 != 0;
  for (int i = 0; i < count - 7; ++i) tie_rises |= all[i] != 0;
  if (all[count - 7] >= (tie_rises ? 5 : 6)) ++result.digits;
  return result.digits == 1000000 ? six_digits{100000, result.exponent + 1} : result;
}

// Counts every character, and keeps those that fit before the terminator.
struct message_writer {
  char* buffer;
  std::size_t size;
  std::size_t length;

  void put(char c) noexcept {
    if (length + 1 < size) buffer[length] = c;
    ++length;
  }

  void text(const char* s) noexcept {
    while (*s != '\0') put(*s++);
  }

  void natural(std::uint64_t n) noexcept {
    std::uint64_t unit = 1;
    while (n / unit >= 10) unit *= 10;
    for (; unit != 0; unit /= 10) put(static_cast<char>('0' + n / unit % 10));
  }

  void integer(std::uint64_t bits) noexcept {
    const bool negative = bits >> 63 != 0;
    if (negative) put('-');
    natural(negative ? 0 - bits : bits);
  }

  // As printf's %g: six significant digits, with an exponent only far from 1.
  void real(std::uint32_t bits) noexcept {
    const std::uint32_t magnitude = bits & 0x7fffffffU;
    if (magnitude > 0x7f800000U) return text("NaN");
    if (bits != magnitude) put('-');
    if (magnitude == 0x7f800000U) return text("infinity");
    if (magnitude == 0) return put('0');
    const auto [digits, exponent] = round_to_six_digits(magnitude);
    const bool is_far = exponent < -4 || exponent >= 6;
    std::uint32_t unit = 1;
    for (int place = is_far ? 0 : exponent; place < 5; ++place) unit *= 10;
    natural(digits / unit);
    if (digits % unit != 0) put('.');
    for (; digits % unit != 0; unit /= 10) natural(digits % unit / (unit / 10));
    if (!is_far) return;
    text(exponent < 0 ? "e-" : "e+");
    if (exponent > -10 && exponent < 10) put('0');
    natural(static_cast<std::uint64_t>(exponent < 0 ? -exponent : exponent));
  }

  void value(message_values::kind kind, message_values::value v) noexcept {
    switch (kind) {
      case message_values::kind::integer:
        return integer(v.bits);
      case message_values::kind::natural:
        return natural(v.bits);
      case message_values::kind::real:
        return real(static_cast<std::uint32_t>(v.bits));
      case message_values::kind::text:
        return text(v.text);
    }
  }
};

inline std::size_t format_message(char* buffer, std::size_t size, const char* pattern,
                                  const message_values& values) noexcept {
  message_writer out{buffer, size, 0};
  int next = 0;
  for (const char* c = pattern; *c != '\0'; ++c) {
    if (c[0] == '{' && c[1] == '}' && next < values.count) {
      out.value(values.kinds[next], values.values[next]);
      ++next;
      ++c;
    } else {
      out.put(*c);
    }
  }
  if (size != 0) buffer[out.length < size ? out.length : size - 1] = '\0';
  return out.length;
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise::detail
