// Walks a plan, or one part of it, a rectangle at a time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/part.hpp"
#include "plan.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline constexpr std::int64_t cache_line = 64;

// Whole rows, or a piece of one row.
struct rectangle {
  offsets start;
  std::int64_t rows;
  std::int64_t columns;
};

class cursor {
 public:
  // Starts at the element that the plan visits after `first` others.
  cursor(const plan& p, std::int64_t first) noexcept : plan_{&p}, at_{p.origin}, index_{} {
    for (int i = 0; first != 0 && i < p.rank; ++i) {
      index_[i] = first % p.axes[i].extent;
      first /= p.axes[i].extent;
      at_.add(p.axes[i].step, index_[i]);
    }
  }

  [[nodiscard]] const offsets& position() const noexcept { return at_; }

  // Passes over the largest rectangle of at most `limit` elements that starts here.
  rectangle take(std::int64_t limit) noexcept {
    const std::int64_t columns = plan_->axes[0].extent;
    if (index_[0] != 0 || limit < columns) {
      const rectangle piece{at_, 1, lesser(columns - index_[0], limit)};
      advance(0, piece.columns);
      return piece;
    }
    const std::int64_t rows_left = plan_->axes[1].extent - index_[1];
    const rectangle whole{at_, rows_left * columns <= limit ? rows_left : limit / columns, columns};
    advance(1, whole.rows);
    return whole;
  }

 private:
  void advance(int i, std::int64_t count) noexcept {
    for (; i < plan_->rank; ++i, count = 1) {
      const plan::axis& axis = plan_->axes[i];
      if (index_[i] + count < axis.extent) {
        index_[i] += count;
        at_.add(axis.step, count);
        return;
      }
      at_.add(axis.step, -index_[i]);
      index_[i] = 0;
    }
  }

  const plan* plan_;
  offsets at_;
  std::int64_t index_[max_rank];
};

// A run of elements, numbered in the order of a plan.
struct share {
  std::int64_t first;
  std::int64_t count;
};

// Where a part begins: at an even share, moved on to the next element in a new cache line.
inline std::int64_t part_start(const plan& p, const std::byte* out, std::int64_t index,
                               std::int64_t parts) noexcept {
  std::int64_t start = p.elements / parts * index + lesser(index, p.elements % parts);
  if (start == 0 || start == p.elements) return start;
  cursor walk{p, start - 1};
  const auto next_line = [&] {
    return reinterpret_cast<std::uintptr_t>(out + walk.take(1).start.out) /
           std::uintptr_t{cache_line};
  };
  const std::uintptr_t line = next_line();
  while (start < p.elements && next_line() == line) ++start;
  return start;
}

inline share share_of(const plan& p, const std::byte* out, const part& which) noexcept {
  if (which.count == 1) return {0, p.elements};
  const std::int64_t first = part_start(p, out, which.index, which.count);
  return {first, part_start(p, out, which.index + 1, which.count) - first};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
