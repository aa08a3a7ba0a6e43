// The kinds of reduction and of work along rows, as run-time values and as arguments of `reduce`.
#pragma once

#include <concepts>
#include <cstdint>

#include "../core/config.hpp"
#include "../ops/maximum.hpp"
#include "../ops/minimum.hpp"

namespace lanewise {

// GCC takes a scoped enumerator to shadow the object of the same name.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"

// Programs store these values, so a new one goes at the end.
enum class reduce_op : std::int32_t { sum, mean, maximum, minimum, argmax, argmin };
enum class row_op : std::int32_t { softmax, log_softmax, rms_norm, layer_norm };

#pragma GCC diagnostic pop

namespace detail::inline LANEWISE_ISA {

inline constexpr const char* reduce_op_names[] = {"sum",     "mean",   "maximum",
                                                  "minimum", "argmax", "argmin"};
inline constexpr const char* row_op_names[] = {"softmax", "log_softmax", "rms_norm", "layer_norm"};

constexpr bool gives_index(reduce_op how) {
  return how == reduce_op::argmax || how == reduce_op::argmin;
}

// What a reduction finds first: a mean starts from a sum, and an index from an extreme.
constexpr reduce_op base_of(reduce_op how) {
  return how == reduce_op::mean     ? reduce_op::sum
         : how == reduce_op::argmax ? reduce_op::maximum
         : how == reduce_op::argmin ? reduce_op::minimum
                                    : how;
}

constexpr bool is_norm(row_op how) { return how == row_op::rms_norm || how == row_op::layer_norm; }

// The inputs after the first that a workload's norm has: a weight, and a bias.
constexpr int weights_of(row_op how) {
  return how == row_op::layer_norm ? 2 : how == row_op::rms_norm ? 1 : 0;
}

template <reduce_op How>
struct reduction_tag {
  static constexpr reduce_op value = How;
};

template <class How>
concept reduction_kind = std::same_as<How, maximum_op> || std::same_as<How, minimum_op> ||
                         std::same_as<How, reduction_tag<How::value>>;

// Says whether `reduce` may have this for its first argument.
template <class How>
consteval bool report_reduction_kind() {
  static_assert(reduction_kind<How>,
                "lanewise: reduce starts with lw::sum, mean, maximum, minimum, argmax or argmin "
                "(not lw::max or lw::min); an op such as lw::mul comes second");
  return reduction_kind<How>;
}

template <class How>
inline constexpr reduce_op reduce_op_of = How::value;
template <>
inline constexpr reduce_op reduce_op_of<maximum_op> = reduce_op::maximum;
template <>
inline constexpr reduce_op reduce_op_of<minimum_op> = reduce_op::minimum;

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// `reduce` also takes lw::maximum and lw::minimum.
inline constexpr detail::reduction_tag<reduce_op::sum> sum{};
inline constexpr detail::reduction_tag<reduce_op::mean> mean{};
inline constexpr detail::reduction_tag<reduce_op::argmax> argmax{};
inline constexpr detail::reduction_tag<reduce_op::argmin> argmin{};

}  // namespace LANEWISE_ISA
}  // namespace lanewise
