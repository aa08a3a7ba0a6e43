// Decides whether two tensors share a byte, or an output overlaps itself.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/shape.hpp"
#include "../core/status.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

enum class overlap : std::uint8_t { none, found, undecided };

// The sums of k * stride, with each k from 0 to its own `last`. Strides are kept in falling order.
class offset_sums {
 public:
  void add(const layout& l, std::int64_t unit) noexcept {
    for (int axis = 0; axis < l.extents.rank(); ++axis) {
      if (l.extents[axis] == 1 || l.steps[axis] == 0) continue;
      const term next{magnitude(l.steps[axis]) * unit, l.extents[axis] - 1};
      int at = count_++;
      for (; at > 0 && terms_[at - 1].stride < next.stride; --at) terms_[at] = terms_[at - 1];
      terms_[at] = next;
    }
  }

  // Whether each stride steps over all that the smaller ones reach, so that no two sums are equal.
  [[nodiscard]] bool nested() const noexcept {
    for (int i = 0; i < count_; ++i) {
      if (terms_[i].stride <= reach(i + 1)) return false;
    }
    return true;
  }

  // Whether a sum lies in [low, high]. The search gives up after a fixed number of tries.
  overlap find(std::int64_t low, std::int64_t high) noexcept {
    absorb();
    int budget = 1024;
    if (!search(0, low, high, budget)) return overlap::none;
    return budget < 0 ? overlap::undecided : overlap::found;
  }

 private:
  struct term {
    std::int64_t stride;
    std::int64_t last;
  };

  // Where a small stride fills the gaps of a multiple of it, the two make every multiple of the
  // small one, and become one term. So do 0 to 9 times 2 and 0 to 3 times 6: 0 to 18 times 2.
  void absorb() noexcept {
    for (int small = count_ - 1; small > 0; --small) {
      for (int large = small - 1; large >= 0 && terms_[small].last != 0; --large) {
        const std::int64_t ratio = terms_[large].stride / terms_[small].stride;
        if (terms_[large].stride % terms_[small].stride != 0 || terms_[small].last + 1 < ratio)
          continue;
        terms_[small].last += ratio * terms_[large].last;
        terms_[large].last = 0;
      }
    }
    int kept = 0;
    for (int i = 0; i < count_; ++i) {
      if (terms_[i].last != 0) terms_[kept++] = terms_[i];
    }
    count_ = kept;
  }

  [[nodiscard]] std::int64_t reach(int first) const noexcept {
    std::int64_t total = 0;
    for (int i = first; i < count_; ++i) total += terms_[i].stride * terms_[i].last;
    return total;
  }

  // The large strides only make multiples of their common divisor, and the small ones may be
  // unable to bridge the gap from there. This settles most slices of one tensor at once.
  [[nodiscard]] bool falls_between_multiples(int first, std::int64_t low,
                                             std::int64_t high) const noexcept {
    std::int64_t divisor = 0;
    for (int i = first; i < count_; ++i) {
      // std::gcd would leave a symbol that files with different -m flags share.
      for (std::int64_t other = terms_[i].stride; other != 0;) {
        const std::int64_t remainder = divisor % other;
        divisor = other;
        other = remainder;
      }
      if (divisor != 0 && high - high % divisor < low - reach(i + 1)) return true;
    }
    return false;
  }

  // NOLINTNEXTLINE(misc-no-recursion): one level for each term
  bool search(int first, std::int64_t low, std::int64_t high, int& budget) const noexcept {
    if (high < 0 || low > reach(first) || falls_between_multiples(first, low, high)) return false;
    if (first == count_) return true;
    const term t = terms_[first];
    const std::int64_t rest = reach(first + 1);
    for (std::int64_t k = lesser(t.last, high / t.stride); k >= 0 && k * t.stride + rest >= low;
         --k) {
      if (--budget < 0) return true;
      if (search(first + 1, low - k * t.stride, high - k * t.stride, budget)) return true;
    }
    return false;
  }

  term terms_[2 * max_rank];
  int count_ = 0;
};

inline status check_output_layout(const layout& out, const char* name) noexcept {
  for (int axis = 0; axis < out.extents.rank(); ++axis) {
    if (out.extents[axis] > 1 && out.steps[axis] == 0) {
      return {errc::overlap, "the {} overlaps itself: axis {} has stride 0", name, axis};
    }
  }
  offset_sums sums;
  sums.add(out, 1);
  if (sums.nested()) return {};
  return {errc::overlap,
          "the {} may overlap itself: one stride does not step over the smaller ones", name};
}

// Whether an input that broadcasts to an output's shape has each element at that output's offset.
inline bool same_places(const layout& in, const layout& out) noexcept {
  const int shift = out.extents.rank() - in.extents.rank();
  for (int axis = 0; axis < in.extents.rank(); ++axis) {
    if (in.extents[axis] > 1 && in.steps[axis] != out.steps[axis + shift]) return false;
  }
  return in.elements == out.elements;
}

inline std::int64_t distance_between(const std::byte* from, const std::byte* to) noexcept {
  return static_cast<std::int64_t>(std::uint64_t{reinterpret_cast<std::uintptr_t>(to)} -
                                   std::uint64_t{reinterpret_cast<std::uintptr_t>(from)});
}

// Whether two runs of so many bytes share none, if the second starts `distance` after the first.
LANEWISE_FOLDS bool are_apart(std::int64_t distance, std::int64_t first_bytes,
                              std::int64_t second_bytes) noexcept {
  return distance >= first_bytes || distance <= -second_bytes;
}

// For tensors that are not empty. `distance` is the address of `b` less that of `a`, and the sizes
// are those of an element, all in bytes.
inline overlap find_overlap(const layout& a, std::int64_t a_size, const layout& b,
                            std::int64_t b_size, std::int64_t distance) noexcept {
  const offset_range in_a = a.dense ? offset_range{0, a.elements - 1} : offsets_of(a);
  const offset_range in_b = b.dense ? offset_range{0, b.elements - 1} : offsets_of(b);
  if (distance >= (in_a.high + 1) * a_size - in_b.low * b_size ||
      distance <= in_a.low * a_size - (in_b.high + 1) * b_size) {
    return overlap::none;
  }
  // Channels of pairs or of pixels: all steps are multiples of one power of two, within which the
  // two keep to different bytes.
  std::int64_t steps = 0;
  for (int axis = 0; axis < a.extents.rank(); ++axis)
    steps |= a.extents[axis] == 1 ? 0 : a.steps[axis] * a_size;
  for (int axis = 0; axis < b.extents.rank(); ++axis)
    steps |= b.extents[axis] == 1 ? 0 : b.steps[axis] * b_size;
  const std::int64_t period = steps & -steps;
  const std::int64_t phase = distance & (period - 1);
  if (phase >= a_size && phase <= period - b_size) return overlap::none;
  // Counting `a` up from its lowest element and `b` down from its highest, two elements share a
  // byte when their offsets add up to about the distance between those two.
  offset_sums sums;
  sums.add(a, a_size);
  sums.add(b, b_size);
  const std::int64_t gap = distance + in_b.high * b_size - in_a.low * a_size;
  return sums.find(gap - a_size + 1, gap + b_size - 1);
}

[[gnu::cold]] inline status refuse_overlap(overlap verdict, const char* first, const char* second,
                                           std::int64_t distance) noexcept {
  return {errc::overlap,
          verdict == overlap::found
              ? "the {} and the {} overlap, and not in place: they start {} bytes apart"
              : "the {} and the {} may overlap: they start {} bytes apart, and their strides are "
                "too intricate to decide",
          first, second, distance};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
