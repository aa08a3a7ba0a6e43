// Packs a line of small, close groups with byte shuffles: every second element, a mirrored row,
// RGBA to RGB, RGB to BGR.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "line_copy.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A group of `elements` elements of `size` bytes. In the source they are `step` bytes apart, and
// the groups `pitch` bytes; in the destination there are no gaps.
struct group_pattern {
  std::int64_t size;
  std::int64_t elements;
  std::int64_t step;
  std::int64_t pitch;

  friend bool operator==(const group_pattern&, const group_pattern&) = default;
};

// One shuffle reads two runs of 16 bytes, and writes 16 bytes of which `batch_` groups count.
class line_shuffle {
 public:
  static constexpr std::int64_t run = 16;

  LANEWISE_FOLDS line_shuffle() noexcept { pattern_.size = 0; }

  // Works out the shuffle for a pattern, unless that was the last one, and says if there is one.
  bool prepare(const group_pattern& g) noexcept {
    if (g == pattern_) return batch_ != 0;
    pattern_ = g;
    batch_ = 0;
    const std::int64_t bytes = g.size * g.elements;
    const std::int64_t inner = (g.elements - 1) * g.step;
    const std::int64_t group_span = magnitude(inner) + g.size;
    const std::int64_t pitch = magnitude(g.pitch);
    if (2 * bytes > run || pitch < group_span || pitch + group_span > 2 * run) return false;

    batch_ = lesser(run / bytes, (2 * run - group_span) / pitch + 1);
    const std::int64_t written = (run + bytes - 1) / bytes;
    const std::int64_t read = (run - group_span + pitch - 1) / pitch + 1;
    margin_ = written < read ? read : written;
    // The runs cover the batch, and any bytes to spare lie toward the groups that follow it.
    const std::int64_t span = (batch_ - 1) * pitch + group_span;
    const std::int64_t window = span < run ? run : span;
    const std::int64_t lowest = lesser<std::int64_t>(inner, 0);
    low_ = g.pitch > 0 ? lowest : lowest + group_span - window;
    high_ = low_ + window - run;
    __builtin_memset(indices_, 0, sizeof(indices_));
    std::uint8_t* index = indices_;
    for (std::int64_t group = 0; group < batch_; ++group) {
      for (std::int64_t element = 0; element < g.elements; ++element) {
        for (std::int64_t byte = 0; byte < g.size; ++byte) {
          const std::int64_t at = group * g.pitch + element * g.step + byte;
          *index++ = static_cast<std::uint8_t>(at < low_ + run ? at - low_ : at - high_ + run);
        }
      }
    }
    return true;
  }

  // Copies the first groups of a line, and of the lines like it that start at each group of
  // `starts`. It touches nothing beyond a line, and says how many groups of each it copied.
  template <class B>
  [[nodiscard, gnu::flatten]] std::int64_t pack(const line starts, const line l) const noexcept {
    if (l.groups < margin_) return 0;
    const typename B::byte_picker pick{indices_};
    const std::int64_t last = l.groups - margin_;
    const std::int64_t batch = batch_;
    const std::int64_t low = low_;
    const std::int64_t high = high_;
    each_group(starts, [&](std::byte* to, const std::byte* from) {
      const std::int64_t done = pack_in_pairs<B>(
          pick, {to, l.to_pitch, from, l.from_pitch, last + batch}, batch, low, high);
      if (done == last + batch) return;
      const auto pack_from = [&](std::int64_t group) {
        const std::byte* const first = from + group * l.from_pitch;
        pick(to + group * l.to_pitch, first + low, first + high);
      };
      for (std::int64_t group = done; group < last; group += batch) pack_from(group);
      pack_from(last);
    });
    return last + batch;
  }

 private:
  // Two batches to a shuffle, where the registers are wide enough and the batches fill them.
  template <class B>
  static std::int64_t pack_in_pairs([[maybe_unused]] const typename B::byte_picker& pick,
                                    [[maybe_unused]] const line& l,
                                    [[maybe_unused]] std::int64_t batch,
                                    [[maybe_unused]] std::int64_t low,
                                    [[maybe_unused]] std::int64_t high) noexcept {
    if constexpr (requires { pick.template twice<true>(l.to, l.from, l.from, 0); }) {
      if (batch * l.to_pitch != run) return 0;
      const std::int64_t pairs = l.groups * l.to_pitch / (2 * run);
      const std::int64_t step = batch * l.from_pitch;
      const auto pack_all = [&](auto uses_high) {
#pragma GCC unroll 2
        for (std::int64_t i = 0; i < pairs; ++i) {
          const std::byte* const first = l.from + 2 * i * step;
          pick.template twice<uses_high>(l.to + 2 * i * run, first + low, first + high, step);
        }
      };
      low == high ? pack_all(std::false_type{}) : pack_all(std::true_type{});
      return 2 * pairs * batch;
    } else {
      return 0;
    }
  }

  group_pattern pattern_;
  std::uint8_t indices_[run];
  std::int64_t batch_;
  std::int64_t margin_;  // groups that one shuffle may touch
  std::int64_t low_;     // where the two runs start, from the first group
  std::int64_t high_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
