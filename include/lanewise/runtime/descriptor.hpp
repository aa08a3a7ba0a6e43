// What a workload is to do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/range.hpp"
#include "../core/shape.hpp"
#include "../core/whole_number.hpp"
#include "unary_op.hpp"

namespace lanewise {

inline constexpr int max_chain_length = 16;

// One op and its parameters: {unary_op::exp}, {unary_op::elu, alpha} or {unary_op::affine, a, b}.
struct unary_descriptor {
  unary_op op;
  bool has_parameters;
  double parameters[2];
  // For the library alone.
  bool lacks_second;
  std::int16_t lost[2];  // what 64-bit integers lost on the way to `parameters`

  LANEWISE_SHARED constexpr unary_descriptor(unary_op which = unary_op::identity) noexcept
      : op{which}, has_parameters{false}, parameters{}, lacks_second{false}, lost{} {}

  template <class A>
    requires std::is_arithmetic_v<A>
  LANEWISE_SHARED constexpr unary_descriptor(unary_op which, A only) noexcept
      : unary_descriptor(which, only, 0) {
    lacks_second = true;
  }

  template <class A, class B>
    requires std::is_arithmetic_v<A> && std::is_arithmetic_v<B>
  LANEWISE_SHARED constexpr unary_descriptor(unary_op which, A first, B second) noexcept
      : op{which},
        has_parameters{true},
        parameters{static_cast<double>(first), static_cast<double>(second)},
        lacks_second{false},
        lost{detail::lost_in_double(first), detail::lost_in_double(second)} {}

  [[nodiscard]] LANEWISE_SHARED constexpr int parameter_count() const noexcept {
    return !has_parameters ? 0 : lacks_second ? 1 : 2;
  }
};

// Arm NN and LiteRT rules: one entry for each axis, a size of -1 means the rest, and out of
// bounds is an error.
struct slice_descriptor {
  index_list begin;
  index_list size;

  LANEWISE_SHARED constexpr slice_descriptor() noexcept = default;
  LANEWISE_SHARED constexpr slice_descriptor(const index_list& first,
                                             const index_list& extents) noexcept
      : begin{first}, size{extents} {}
};

// NumPy rules. Axes left out at the end stay whole.
struct range_slice_descriptor {
  range ranges[max_rank];
  std::size_t count;  // as given, so that a list that is too long can be refused

  LANEWISE_SHARED constexpr range_slice_descriptor() noexcept : count{0} {}
  LANEWISE_SHARED constexpr explicit range_slice_descriptor(std::span<const range> given) noexcept
      : count{given.size()} {
    for (std::size_t i = 0; i < count && i < max_rank; ++i) ranges[i] = given[i];
  }
  LANEWISE_SHARED constexpr range_slice_descriptor(std::initializer_list<range> given) noexcept
      : range_slice_descriptor(std::span<const range>{given.begin(), given.size()}) {}
};

// A slice of either form, or none, followed by a chain of ops. The other descriptors convert to it.
// With no ops it works as lw::copy does, and with some as lw::apply.
class descriptor {
 public:
  LANEWISE_SHARED constexpr descriptor() noexcept : length_{0}, by_size_{false} {}
  LANEWISE_SHARED constexpr descriptor(unary_op op) noexcept : descriptor(unary_descriptor{op}) {}
  LANEWISE_SHARED constexpr descriptor(const unary_descriptor& op) noexcept
      : ops_{op}, length_{1}, by_size_{false} {}
  LANEWISE_SHARED constexpr descriptor(const slice_descriptor& slice) noexcept
      : slice_{slice}, length_{0}, by_size_{true} {}
  LANEWISE_SHARED constexpr descriptor(const range_slice_descriptor& slice) noexcept
      : ranges_{slice}, length_{0}, by_size_{false} {}

  // The same, with one more op at the end.
  [[nodiscard]] LANEWISE_SHARED constexpr descriptor then(
      const unary_descriptor& op) const noexcept {
    descriptor longer = *this;
    if (length_ < max_chain_length) longer.ops_[length_] = op;
    if (length_ < INT32_MAX) ++longer.length_;
    return longer;
  }

  // Each is null unless there is a slice of that form.
  [[nodiscard]] LANEWISE_SHARED constexpr const slice_descriptor* slice() const noexcept {
    return by_size_ ? &slice_ : nullptr;
  }
  [[nodiscard]] LANEWISE_SHARED constexpr const range_slice_descriptor* range_slice()
      const noexcept {
    return ranges_.count != 0 ? &ranges_ : nullptr;
  }

  [[nodiscard]] LANEWISE_SHARED constexpr std::span<const unary_descriptor> ops() const noexcept {
    return {ops_,
            static_cast<std::size_t>(length_ < max_chain_length ? length_ : max_chain_length)};
  }

  // The number of ops given, which may be above max_chain_length.
  [[nodiscard]] LANEWISE_SHARED constexpr int length() const noexcept { return length_; }

 private:
  slice_descriptor slice_;
  range_slice_descriptor ranges_;
  unary_descriptor ops_[max_chain_length];
  std::int32_t length_;
  bool by_size_;
};

}  // namespace lanewise
