// The command line of both tools: `--option VALUE` pairs, flags and names, in any order.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

// Each query removes what it finds, so that what is left at the end is the names.
class arguments {
 public:
  arguments(int argc, char** argv) : words_(argv + std::min(argc, 1), argv + argc) {}

  bool flag(std::string_view option) { return std::erase(words_, option) != 0; }

  std::optional<std::string> text(std::string_view option) {
    const auto found = std::ranges::find(words_, option);
    if (found == words_.end()) return std::nullopt;
    if (found + 1 == words_.end()) throw std::invalid_argument(*found + " needs a value");
    std::string value = found[1];
    words_.erase(found, found + 2);
    return value;
  }

  std::uint32_t positive(std::string_view option, std::uint32_t fallback) {
    const auto word = text(option);
    if (!word) return fallback;
    std::uint32_t value = 0;
    const char* const last = word->data() + word->size();
    const auto [end, error] = std::from_chars(word->data(), last, value);
    if (error != std::errc{} || end != last || value == 0) {
      throw std::invalid_argument(
          std::string(option) + " needs a whole number from 1 to 4294967295, not '" + *word + "'");
    }
    return value;
  }

  [[nodiscard]] const std::vector<std::string>& names() const {
    for (const auto& word : words_) {
      if (word.starts_with('-')) {
        throw std::invalid_argument("unknown or repeated option '" + word + "'; try --help");
      }
    }
    return words_;
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace bench
