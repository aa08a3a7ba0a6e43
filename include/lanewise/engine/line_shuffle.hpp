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
};

// One shuffle reads two runs of 16 bytes, and writes 16 bytes of which `batch_` groups count.
class line_shuffle {
 public:
  static constexpr std::int64_t run = 16;

  // Not usable: pack does nothing.
  line_shuffle() noexcept = default;

  explicit line_shuffle(const group_pattern& g) noexcept {
    const std::int64_t bytes = g.size * g.elements;
    const std::int64_t inner = (g.elements - 1) * g.step;
    const std::int64_t group_span = magnitude(inner) + g.size;
    const std::int64_t pitch = magnitude(g.pitch);
    if (2 * bytes > run || group_span < bytes || pitch < bytes || pitch + group_span > 2 * run)
      return;

    batch_ = lesser(run / bytes, (2 * run - group_span) / pitch + 1);
    margin_ = (run + bytes - 1) / bytes;
    // The runs cover the batch, and any bytes to spare lie toward the groups that follow it.
    const std::int64_t span = (batch_ - 1) * pitch + group_span;
    const std::int64_t window = span < run ? run : span;
    const std::int64_t lowest = lesser<std::int64_t>(inner, 0);
    low_ = g.pitch > 0 ? lowest : lowest + group_span - window;
    high_ = low_ + window - run;
    std::uint8_t* index = indices_;
    for (std::int64_t group = 0; group < batch_; ++group) {
      for (std::int64_t element = 0; element < g.elements; ++element) {
        for (std::int64_t byte = 0; byte < g.size; ++byte) {
          const std::int64_t at = group * g.pitch + element * g.step + byte;
          *index++ = static_cast<std::uint8_t>(at < low_ + run ? at - low_ : at - high_ + run);
        }
      }
    }
  }

  // Copies the line's first groups, touching nothing beyond the line, and says how many.
  template <class B>
  [[nodiscard, gnu::flatten]] std::int64_t pack(const line l) const noexcept {
    if (batch_ == 0 || l.groups < margin_) return 0;
    const typename B::byte_picker pick{indices_};
    const auto pack_from = [&, low = l.from + low_, high = l.from + high_](std::int64_t group) {
      pick(l.to + group * l.to_pitch, low + group * l.from_pitch, high + group * l.from_pitch);
    };
    const std::int64_t last = l.groups - margin_;
    const std::int64_t batch = batch_;
    std::int64_t group = 0;
    if constexpr (requires { pick.template twice<true>(l.to, l.from, l.from, 0); }) {
      const auto pack_pairs = [&]<bool UsesHigh>(const std::byte* low, const std::byte* high) {
        for (; group + batch <= last; group += 2 * batch) {
          B::template prefetch<1>(l.to + group * l.to_pitch, 512);
          pick.template twice<UsesHigh>(l.to + group * l.to_pitch, low + group * l.from_pitch,
                                        high + group * l.from_pitch, batch * l.from_pitch);
        }
      };
      if (batch * l.to_pitch == run && low_ == high_) {
        pack_pairs.template operator()<false>(l.from + low_, l.from + high_);
      } else if (batch * l.to_pitch == run) {
        pack_pairs.template operator()<true>(l.from + low_, l.from + high_);
      }
      if (group == last + batch) return group;
    }
    for (; group < last; group += batch) pack_from(group);
    pack_from(last);
    return last + batch;
  }

 private:
  std::uint8_t indices_[run] = {};
  std::int64_t batch_ = 0;
  std::int64_t margin_ = 0;  // groups that one shuffle may touch
  std::int64_t low_ = 0;     // where the two runs start, from the first group
  std::int64_t high_ = 0;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
