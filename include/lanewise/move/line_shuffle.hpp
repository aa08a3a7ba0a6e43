// Packs a line of small, close groups with byte shuffles: every second element, a mirrored row,
// RGBA to RGB, RGB to BGR.
#pragma once

#include <cstddef>
#include <cstdint>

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

// One shuffle reads one or two runs of 16 bytes, and writes 16 bytes of which `batch_` groups
// count.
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
    // A second run is not worth its load and its shuffle if it adds only a few groups.
    const std::int64_t in_one_run = group_span > run ? 0 : (run - group_span) / pitch + 1;
    if (3 * in_one_run > 2 * batch_) batch_ = lesser(batch_, in_one_run);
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

  // Copies the first groups of each line. It touches nothing beyond a line, and says how many
  // groups of each it copied.
  template <class B>
  [[nodiscard]] LANEWISE_FOLDS std::int64_t pack(const lines& l) const noexcept {
    if (l.each.groups < margin_) return 0;
    low_ == high_ ? pack_runs<B, false>(l) : pack_runs<B, true>(l);
    return l.each.groups - margin_ + batch_;
  }

 private:
  template <class B, bool UsesHigh>
  [[gnu::noinline, gnu::flatten]] void pack_runs(const lines& given) const noexcept {
    const typename B::byte_picker pick{indices_};
    const line l = given.each;
    const std::int64_t last = l.groups - margin_;
    const std::int64_t batches = (last + batch_ - 1) / batch_;  // before the last
    const std::int64_t to_step = batch_ * l.to_pitch;
    const std::int64_t from_step = batch_ * l.from_pitch;
    const std::int64_t low = low_;
    const std::int64_t apart = high_ - low_;
    const auto pack_one = [&](std::byte* to, const std::byte* from) {
      pick.template once<UsesHigh>(to, from, from + apart);
    };
    each_group(given.starts, [&](std::byte* to, const std::byte* from) {
      from += low;
      std::int64_t i = 0;
      // Two batches to a shuffle, where the registers are wide enough.
      if constexpr (requires { pick.template twice<true>(to, from, from, 0, 0); }) {
        const std::int64_t in_pairs = to_step == run ? batches : to_step == 12 ? batches - 1 : 0;
        for (; i + 2 <= in_pairs; i += 2) {
          const std::byte* const first = from + i * from_step;
          pick.template twice<UsesHigh>(to + i * to_step, first, first + apart, from_step, to_step);
        }
      }
#pragma GCC unroll 2
      for (; i < batches; ++i) pack_one(to + i * to_step, from + i * from_step);
      pack_one(to + last * l.to_pitch, from + last * l.from_pitch);
    });
  }

  group_pattern pattern_;
  std::uint8_t indices_[run];
  std::int64_t batch_;
  std::int64_t margin_;  // groups that one shuffle may touch
  std::int64_t low_;     // where the two runs start, from the first group
  std::int64_t high_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
