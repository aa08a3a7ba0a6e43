// Any bytes as a JSON string.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The length of the UTF-8 character that starts the text, or 0 if it is not well formed.
inline std::size_t utf8_length(std::string_view text) noexcept {
  const unsigned lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || length > text.size()) return 0;
  // The second byte's range rules out overlong forms, surrogates, and all above U+10FFFF.
  unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
  unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
  for (std::size_t i = 1; i < length; ++i, low = 0x80, high = 0xbf) {
    const unsigned next = static_cast<unsigned char>(text[i]);
    if (next < low || next > high) return 0;
  }
  return length;
}

// With its quotes. JSON cannot hold a byte that is not UTF-8, so that is taken as Latin-1.
inline std::string json_string(std::string_view text) {
  std::string result{'"'};
  while (!text.empty()) {
    const unsigned lead = static_cast<unsigned char>(text[0]);
    const std::size_t length = utf8_length(text);
    if (length == 0 || lead < 0x20 || lead == 0x7f) {
      constexpr const char* digits = "0123456789abcdef";
      result.append("\\u00").append({digits[lead / 16], digits[lead % 16]});
    } else {
      if (lead == '"' || lead == '\\') result += '\\';
      result += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result += '"';
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
