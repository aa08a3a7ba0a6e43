// The workloads under test. The tests are built without SIMD, and get the native back end's
// workloads from a file with other flags, as a portable program would.
#pragma once

#include <lanewise/lanewise.hpp>
#include <lanewise/workload.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace runtime_test {

namespace lw = lanewise;
using infos = lw::list_of<lw::tensor_info>;

// The functors that the tests make workloads from.
enum class functor : std::uint8_t {
  add_relu,     // lw::add | lw::relu
  swiglu,       // silu(a) * b
  rotate,       // of a and b by a cosine and a sine, with two outputs
  sum_of_all,   // of any number of inputs
  above_limit,  // a mask; it owns a share of the limit
};

struct backend {
  const char* name;
  lw::any_workload (*make)(const lw::descriptor&, infos in, const lw::tensor_info& out,
                           const lw::profiling&);
  lw::any_workload (*make_from)(functor, const std::shared_ptr<const float>& limit, infos in,
                                infos out, const lw::profiling&);
  // See apply_typed.
  lw::status (*on_floats)(const lw::descriptor&, int, std::span<float>, std::span<const float>);
  lw::status (*on_doubles)(const lw::descriptor&, int, std::span<double>, std::span<const double>);
  lw::any_workload (*make_fold)(const lw::fold_descriptor&, infos in, const lw::tensor_info& out);
  lw::any_workload (*make_index)(const lw::index_descriptor&, infos in, infos out,
                                 const lw::profiling&);
  bool has_small_frames;  // as only optimised code has
};

extern const backend native_backend;

template <class B, class T, class Op>
lw::status apply_in_place(const Op& op, std::span<T> left, std::span<const T> right) {
  // An op on numbers is much quicker to compile, and has the same bits unless it is a fast op, or
  // the back end lacks a fused multiply-add or flushes subnormals.
  constexpr bool same_on_numbers =
      B::width == 1 ||
      (B::has_fma && std::string_view{B::name} != "neon" &&
       (sizeof(T) == 8 || std::is_same_v<Op, typename lw::detail::plain_variant<Op>::type>));
  if constexpr (same_on_numbers && Op::inputs == 1) {
    for (T& x : left) x = op(x);
  } else if constexpr (same_on_numbers) {
    for (std::size_t i = 0; i < left.size(); ++i) left[i] = op(left[i], right[i]);
  } else if constexpr (Op::inputs == 1) {
    return lw::apply<B>(op, lw::view(left), lw::view(left));
  } else {
    return lw::apply<B>(op, lw::view(left), lw::view(right), lw::view(left));
  }
  return {};
}

// The op at one place of a chain, through the typed interface. It follows the list of ops, so it
// knows every one.
template <class B, class T>
lw::status apply_typed(const lw::descriptor& what, int place, std::span<T> left,
                       std::span<const T> right) {
  const lw::unary_descriptor& unary = what.ops()[static_cast<std::size_t>(place)];
  const auto run = [&]<class Op>(const Op& op) {
    const auto [a, b] = unary.parameters;
    if constexpr (lw::detail::integers_only<Op>) {
      return lw::status{lw::errc::unsupported, "the op takes no floats"};
    } else if constexpr (Op::parameter_count == 0) {
      return apply_in_place<B>(op, left, right);
    } else if constexpr (Op::parameter_count == 1) {
      return apply_in_place<B>(Op{{}, a}, left, right);
    } else {
      return apply_in_place<B>(Op{{}, a, b}, left, right);
    }
  };
#define RUNTIME_TEST_CASE(name, object) \
  if (which == decltype(which)::name) return run(object);
  if (const lw::binary_op* const binary = what.binary(place)) {
    const lw::binary_op which = *binary;
    LANEWISE_BINARY_OPS(RUNTIME_TEST_CASE)
  }
  const lw::unary_op which = unary.op;
  LANEWISE_UNARY_OPS(RUNTIME_TEST_CASE)
#undef RUNTIME_TEST_CASE
  return {lw::errc::unsupported, "there is no such op"};
}

template <class B>
lw::any_workload make_from(functor which, const std::shared_ptr<const float>& limit, infos in,
                           infos out, const lw::profiling& options) {
  const auto from = [&](const auto& op) -> lw::any_workload {
    return lw::basic_workload<B>{op, in, out, options};
  };
  switch (which) {
    case functor::add_relu:
      return from(lw::add | lw::relu);
    case functor::swiglu:
      return from([](auto gate, auto up) { return lw::silu(gate) * up; });
    case functor::rotate:
      return from(
          [](auto a, auto b, auto c, auto s) { return std::pair{a * c - b * s, a * s + b * c}; });
    case functor::sum_of_all:
      return from([](auto... x) { return (... + x); });
    case functor::above_limit:
      break;
  }
  return from([limit](auto x) { return x > *limit; });
}

template <class B>
constexpr backend backend_of() {
  return {B::name,
          [](const lw::descriptor& what, infos in, const lw::tensor_info& out,
             const lw::profiling& options) -> lw::any_workload {
            return lw::basic_workload<B>{what, in, out, options};
          },
          &make_from<B>,
          &apply_typed<B, float>,
          &apply_typed<B, double>,
          [](const lw::fold_descriptor& what, infos in, const lw::tensor_info& out)
              -> lw::any_workload { return lw::basic_workload<B>{what, in, out}; },
          [](const lw::index_descriptor& what, infos in, infos out, const lw::profiling& options)
              -> lw::any_workload { return lw::basic_workload<B>{what, in, out, options}; },
          LANEWISE_FLAG(__OPTIMIZE__) == 1};
}

}  // namespace runtime_test
