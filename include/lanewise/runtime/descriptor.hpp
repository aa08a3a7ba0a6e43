// What a workload is to do.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/range.hpp"
#include "../core/shape.hpp"
#include "../core/whole_number.hpp"
#include "op_enums.hpp"

namespace lanewise {

inline constexpr int max_chain_length = 16;

// One op and its parameters: {unary_op::exp}, {unary_op::elu, alpha} or {unary_op::affine, a, b}.
struct unary_descriptor {
  unary_op op;
  std::int32_t given = 0;  // how many of the parameters
  double parameters[2] = {};
  std::int16_t lost[2] = {};  // what 64-bit integers lost on the way to `parameters`

  LANEWISE_SHARED constexpr unary_descriptor(unary_op which = unary_op::identity) noexcept
      : op{which} {}

  template <class A>
    requires std::is_arithmetic_v<A>
  LANEWISE_SHARED constexpr unary_descriptor(unary_op which, A only) noexcept
      : unary_descriptor(which, only, 0) {
    given = 1;
  }

  template <class A, class B>
    requires std::is_arithmetic_v<A> && std::is_arithmetic_v<B>
  LANEWISE_SHARED constexpr unary_descriptor(unary_op which, A first, B second) noexcept
      : op{which},
        given{2},
        parameters{static_cast<double>(first), static_cast<double>(second)},
        lost{detail::lost_in_double(first), detail::lost_in_double(second)} {}

  [[nodiscard]] LANEWISE_SHARED constexpr int parameter_count() const noexcept { return given; }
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

// As lw::where. The value so far is the condition, and the next two inputs are what it picks from.
struct where_descriptor {};

// A slice of either form, or none, followed by a chain of ops. The other descriptors convert to it.
// With no ops it works as lw::copy does, and with some as lw::apply. The slice and the chain start
// from the first input, and each binary op takes the next input as its right-hand side.
class descriptor {
 public:
  LANEWISE_SHARED constexpr descriptor() noexcept = default;
  LANEWISE_SHARED constexpr descriptor(unary_op op) noexcept : descriptor(unary_descriptor{op}) {}
  LANEWISE_SHARED constexpr descriptor(const unary_descriptor& op) noexcept
      : ops_{op}, length_{1} {}
  LANEWISE_SHARED constexpr descriptor(binary_op op) noexcept
      : binary_ops_{op}, binary_places_{1}, length_{1} {}
  // A template, so that empty braces do not mean it.
  LANEWISE_SHARED constexpr descriptor(std::same_as<where_descriptor> auto /*where*/) noexcept
      : where_places_{1}, length_{1} {}
  LANEWISE_SHARED constexpr descriptor(const slice_descriptor& slice) noexcept
      : slice_{slice}, by_size_{true} {}
  LANEWISE_SHARED constexpr descriptor(const range_slice_descriptor& slice) noexcept
      : ranges_{slice} {}

  // The same, with one more op at the end.
  [[nodiscard]] LANEWISE_SHARED constexpr descriptor then(
      const unary_descriptor& op) const noexcept {
    descriptor longer = *this;
    if (length_ < max_chain_length) longer.ops_[length_] = op;
    if (length_ < INT32_MAX) ++longer.length_;
    return longer;
  }

  template <std::same_as<binary_op> Op>
  [[nodiscard]] LANEWISE_SHARED constexpr descriptor then(Op op) const noexcept {
    descriptor longer = then(unary_op::identity);
    if (length_ < max_chain_length) {
      longer.binary_ops_[length_] = op;
      longer.binary_places_ |= 1U << length_;
    }
    return longer;
  }

  [[nodiscard]] LANEWISE_SHARED constexpr descriptor then(
      std::same_as<where_descriptor> auto /*where*/) const noexcept {
    descriptor longer = then(unary_op::identity);
    if (length_ < max_chain_length) longer.where_places_ |= 1U << length_;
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

  // The chain, with identity in the place of each op that has more inputs.
  [[nodiscard]] LANEWISE_SHARED constexpr std::span<const unary_descriptor> ops() const noexcept {
    return {ops_,
            static_cast<std::size_t>(length_ < max_chain_length ? length_ : max_chain_length)};
  }

  // The number of ops given, which may be above max_chain_length.
  [[nodiscard]] LANEWISE_SHARED constexpr int length() const noexcept { return length_; }

  // Null unless the op at this place of the chain is binary.
  [[nodiscard]] LANEWISE_SHARED constexpr const binary_op* binary(int place) const noexcept {
    const bool is_binary =
        place >= 0 && place < max_chain_length && (binary_places_ >> place & 1U) != 0;
    return is_binary ? &binary_ops_[place] : nullptr;
  }

  [[nodiscard]] LANEWISE_SHARED constexpr bool is_where(int place) const noexcept {
    return place >= 0 && place < max_chain_length && (where_places_ >> place & 1U) != 0;
  }

  [[nodiscard]] LANEWISE_SHARED constexpr int inputs() const noexcept {
    return 1 + __builtin_popcount(binary_places_) + 2 * __builtin_popcount(where_places_);
  }

 private:
  slice_descriptor slice_;
  range_slice_descriptor ranges_;
  unary_descriptor ops_[max_chain_length];
  binary_op binary_ops_[max_chain_length] = {};
  std::uint32_t binary_places_ = 0;  // one bit for each
  std::uint32_t where_places_ = 0;
  std::int32_t length_ = 0;
  bool by_size_ = false;
};

}  // namespace lanewise
