// What a workload is to do if it ends in a reduction, softmax or a norm.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

#include "../core/config.hpp"
#include "../reduce/kinds.hpp"
#include "data_type.hpp"
#include "descriptor.hpp"
#include "index_descriptor.hpp"

namespace lanewise {

// The last step of such a workload.
struct fold_step {
  bool reduces;
  reduce_op reduction;  // if it reduces; the output's shape says over which axes
  row_op row;           // if it does not, as are the axis and the parameter
  std::int64_t axis;
  double parameter;  // a norm's epsilon, or softmax's beta
};

// A descriptor's slice and chain, which make the values, and then a fold_step. It is a type of its
// own so that only the files that use one compile its kernels. Those below add only constructors.
class fold_descriptor {
 public:
  [[nodiscard]] LANEWISE_SHARED constexpr const descriptor& first() const noexcept {
    return first_;
  }
  [[nodiscard]] LANEWISE_SHARED constexpr const fold_step& step() const noexcept { return step_; }

  // The number of inputs: the chain's, and then a norm's weight and bias.
  [[nodiscard]] LANEWISE_SHARED constexpr int inputs() const noexcept {
    const bool has_bias = !step_.reduces && step_.row == row_op::layer_norm;
    const bool has_weight = has_bias || (!step_.reduces && step_.row == row_op::rms_norm);
    return first_.inputs() + int{has_weight} + int{has_bias};
  }

 protected:
  LANEWISE_SHARED constexpr fold_descriptor(const descriptor& before, reduce_op how) noexcept
      : first_{before}, step_{true, how, {}, 0, 0} {}

  LANEWISE_SHARED constexpr fold_descriptor(const descriptor& before, row_op how, std::int64_t axis,
                                            double parameter) noexcept
      : first_{before}, step_{false, {}, how, axis, parameter} {}

 private:
  descriptor first_;
  fold_step step_;
};

// As lw::reduce.
struct reduce_descriptor : fold_descriptor {
  LANEWISE_SHARED constexpr explicit reduce_descriptor(reduce_op how,
                                                       const descriptor& before = {}) noexcept
      : fold_descriptor{before, how} {}
};

// Of beta * x, along an axis. As in Arm NN, the extreme is subtracted before beta multiplies.
struct softmax_descriptor : fold_descriptor {
  LANEWISE_SHARED constexpr explicit softmax_descriptor(double beta = 1, std::int64_t axis = -1,
                                                        const descriptor& before = {}) noexcept
      : fold_descriptor{before, row_op::softmax, axis, beta} {}
};

struct log_softmax_descriptor : fold_descriptor {
  LANEWISE_SHARED constexpr explicit log_softmax_descriptor(double beta = 1, std::int64_t axis = -1,
                                                            const descriptor& before = {}) noexcept
      : fold_descriptor{before, row_op::log_softmax, axis, beta} {}
};

// Its last input is the weight.
struct rms_norm_descriptor : fold_descriptor {
  LANEWISE_SHARED constexpr explicit rms_norm_descriptor(double epsilon, std::int64_t axis = -1,
                                                         const descriptor& before = {}) noexcept
      : fold_descriptor{before, row_op::rms_norm, axis, epsilon} {}
};

// Its last two inputs are the weight and the bias.
struct layer_norm_descriptor : fold_descriptor {
  LANEWISE_SHARED constexpr explicit layer_norm_descriptor(double epsilon, std::int64_t axis = -1,
                                                           const descriptor& before = {}) noexcept
      : fold_descriptor{before, row_op::layer_norm, axis, epsilon} {}
};

namespace detail {

// Functions take these as templates, so that braces always mean a plain descriptor.
template <class What>
concept any_fold = std::derived_from<What, fold_descriptor>;
template <class What>
concept any_descriptor =
    any_fold<What> || any_index<What> || std::convertible_to<const What&, descriptor>;

}  // namespace detail

inline namespace LANEWISE_ISA {

// The enumerator's spelling, or "unknown".
constexpr const char* name_of(reduce_op how) noexcept {
  return detail::name_in(how, detail::reduce_op_names);
}
constexpr const char* name_of(row_op how) noexcept {
  return detail::name_in(how, detail::row_op_names);
}

constexpr std::optional<reduce_op> reduce_op_named(std::string_view name) noexcept {
  return detail::find_name<reduce_op>(name, detail::reduce_op_names);
}
constexpr std::optional<row_op> row_op_named(std::string_view name) noexcept {
  return detail::find_name<row_op>(name, detail::row_op_names);
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
