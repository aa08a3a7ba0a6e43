// Decides whether an input and an output may be used together.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/shape.hpp"
#include "../core/status.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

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

  // False only if it is proved that no sum lies in [low, high].
  bool may_hit(std::int64_t low, std::int64_t high) noexcept {
    int merged = 0;
    for (int i = 0; i < count_; ++i) {
      if (merged > 0 && terms_[merged - 1].stride == terms_[i].stride) {
        terms_[merged - 1].last += terms_[i].last;
      } else {
        terms_[merged++] = terms_[i];
      }
    }
    count_ = merged;
    int budget = 1024;
    return search(0, low, high, budget);
  }

 private:
  struct term {
    std::int64_t stride;
    std::int64_t last;
  };

  [[nodiscard]] std::int64_t reach(int first) const noexcept {
    std::int64_t sum = 0;
    for (int i = first; i < count_; ++i) sum += terms_[i].stride * terms_[i].last;
    return sum;
  }

  // The large strides only make multiples of their common divisor, and the small ones may be
  // unable to bridge the gap from there. This settles most slices of one tensor at once.
  [[nodiscard]] bool falls_between_multiples(int first, std::int64_t low,
                                             std::int64_t high) const noexcept {
    std::int64_t divisor = 0;
    for (int i = first; i < count_; ++i) {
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

inline status check_output_layout(const layout& out) noexcept {
  if (out.dense) return {};
  for (int axis = 0; axis < out.extents.rank(); ++axis) {
    if (out.extents[axis] > 1 && out.steps[axis] == 0) {
      return {errc::overlap, "the output overlaps itself: axis {} has stride 0", axis};
    }
  }
  offset_sums sums;
  sums.add(out, 1);
  if (sums.nested()) return {};
  return {errc::overlap,
          "the output may overlap itself: one stride does not step over the smaller ones"};
}

inline bool same_steps(const layout& a, const layout& b) noexcept {
  for (int axis = 0; axis < a.extents.rank(); ++axis) {
    if (a.extents[axis] > 1 && a.steps[axis] != b.steps[axis]) return false;
  }
  return true;
}

inline std::int64_t distance_between(const std::byte* from, const std::byte* to) noexcept {
  return static_cast<std::int64_t>(std::uint64_t{reinterpret_cast<std::uintptr_t>(to)} -
                                   std::uint64_t{reinterpret_cast<std::uintptr_t>(from)});
}

// For tensors of one shape that are not empty. `distance` is the output's address less the
// input's, and the sizes are those of an element, all in bytes.
inline status check_overlap(const layout& in, std::int64_t in_size, const layout& out,
                            std::int64_t out_size, std::int64_t distance) noexcept {
  const offset_range read = in.dense ? offset_range{0, in.elements - 1} : offsets_of(in);
  const offset_range written = out.dense ? offset_range{0, out.elements - 1} : offsets_of(out);
  if (distance >= (read.high + 1) * in_size - written.low * out_size ||
      distance <= read.low * in_size - (written.high + 1) * out_size) {
    return {};
  }
  if (distance == 0 && in_size == out_size && same_steps(in, out)) return {};
  // Counting the input up from its lowest element and the output down from its highest, two
  // elements share a byte when their offsets add up to about the distance between those two.
  offset_sums sums;
  sums.add(in, in_size);
  sums.add(out, out_size);
  const std::int64_t gap = distance + written.high * out_size - read.low * in_size;
  if (!sums.may_hit(gap - in_size + 1, gap + out_size - 1)) return {};
  return {errc::overlap,
          "the input and the output overlap, and not in place: they start {} bytes apart",
          distance};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
