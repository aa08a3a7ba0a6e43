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

  // Six significant digits, with an exponent only far from 1.
  void real(std::uint32_t bits) noexcept {
    const std::uint32_t magnitude = bits & 0x7fffffffU;
    if (magnitude > 0x7f800000U) return text("NaN");
    if (bits != magnitude) put('-');
    if (magnitude == 0x7f800000U) return text("infinity");
    auto x = static_cast<double>(__builtin_bit_cast(float, magnitude));
    int exponent = 0;
    if (x > 0 && (x < 1e-4 || x >= 1e6)) {
      for (; x < 1; x *= 10) --exponent;
      for (; x >= 10; x /= 10) ++exponent;
    }
    std::uint64_t unit = 1;
    for (; x > 0 && x < 1e5; x *= 10) unit *= 10;
    const std::uint64_t digits = (static_cast<std::uint64_t>(2 * x) + 1) / 2;
    natural(digits / unit);
    if (digits % unit != 0) put('.');
    for (; digits % unit != 0; unit /= 10) natural(digits % unit / (unit / 10));
    if (exponent != 0) {
      put('e');
      integer(static_cast<std::uint64_t>(exponent));
    }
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
