#pragma once

#include <cctype>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace npy_tool {

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::runtime_error(message.str());
}

inline std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

inline std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

// The trimmed pieces between those separators that are outside all brackets.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  std::ptrdiff_t depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '(' || text[i] == '[') ++depth;
    if (text[i] == ')' || text[i] == ']') --depth;
    if (text[i] == separator && depth == 0) {
      pieces.push_back(trim(text.substr(start, i - start)));
      start = i + 1;
    }
  }
  pieces.push_back(trim(text.substr(start)));
  return pieces;
}

// The items of a Python list, which may be empty or end with a comma.
inline std::vector<std::string_view> split_list(std::string_view text) {
  auto items = split(text, ',');
  if (items.back().empty()) items.pop_back();
  return items;
}

// Takes `open` and `close` off the ends of `text`, if both are there.
inline bool unwrap(std::string_view& text, char open, char close) {
  if (text.size() < 2 || text.front() != open || text.back() != close) return false;
  text = text.substr(1, text.size() - 2);
  return true;
}

inline bool unquote(std::string_view& text) {
  return unwrap(text, '\'', '\'') || unwrap(text, '"', '"');
}

// Such as "[480, 640, 3]", with other brackets if given.
template <class Integers>
std::string list_text(const Integers& values, std::string_view open = "[",
                      std::string_view close = "]") {
  std::string text;
  for (const auto value : values) text.append(text.empty() ? "" : ", ") += std::to_string(value);
  return std::string(open).append(text).append(close);
}

}  // namespace npy_tool
