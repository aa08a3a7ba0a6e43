#include "operand.hpp"

#include <algorithm>
#include <utility>

namespace support {
namespace {

constexpr std::byte operand_canary{0xa5};

// The offsets of the lowest and the highest element.
std::pair<std::int64_t, std::int64_t> ends_of(const layout& l) {
  const indices offsets = l.offsets();
  if (offsets.empty()) return {0, 0};
  const auto [low, high] = std::minmax_element(offsets.begin(), offsets.end());
  return {*low, *high};
}

std::size_t span_of(const layout& l) {
  const auto [low, high] = ends_of(l);
  return static_cast<std::size_t>(high - low + 1);
}

}  // namespace

untyped_operand::untyped_operand(random& rng, layout elements, std::size_t element_size)
    : where{std::move(elements)}, size_{element_size}, memory_{span_of(where) * size_} {
  std::fill(memory_.begin(), memory_.end(), operand_canary);
  origin_ = rng.one_in(2) ? memory_.begin() : memory_.end() - span_of(where) * size_;
  origin_ -= ends_of(where).first * static_cast<std::int64_t>(size_);
}

std::vector<std::byte*> untyped_operand::places(const indices& whole) const {
  layout spread{whole, indices(whole.size(), 0)};
  const std::size_t shift = whole.size() - where.shape.size();
  for (std::size_t axis = 0; axis < where.shape.size(); ++axis) {
    if (where.shape[axis] != 1) spread.strides[shift + axis] = where.strides[axis];
  }
  std::vector<std::byte*> found;
  for (const std::int64_t offset : spread.offsets())
    found.push_back(origin_ + offset * static_cast<std::int64_t>(size_));
  return found;
}

bool untyped_operand::has_all_canaries() const {
  std::vector<std::byte> copy(memory_.begin(), memory_.end());
  for (const std::byte* const place : places(where.shape))
    std::fill_n(copy.begin() + (place - memory_.begin()), size_, operand_canary);
  return copy == std::vector<std::byte>(copy.size(), operand_canary);
}

layout random_broadcast(random& rng, const indices& whole) {
  const auto dropped = rng.one_in(3) ? rng.between(0, static_cast<std::int64_t>(whole.size())) : 0;
  indices shape(whole.begin() + static_cast<std::ptrdiff_t>(dropped), whole.end());
  for (std::int64_t& extent : shape) extent = rng.one_in(4) ? 1 : extent;
  return random_layout(rng, shape, true);
}

}  // namespace support
