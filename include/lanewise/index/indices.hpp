// gather, scatter, top_k, cumsum and iota on views. All that is compiled for each call is the
// kernels that convert its formats.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "../call/lower.hpp"
#include "../call/stored_bits.hpp"
#include "../call/typed_arithmetic.hpp"
#include "../core/config.hpp"
#include "../core/part.hpp"
#include "../core/status.hpp"
#include "../lanes/native.hpp"
#include "../lanes/upper_halves.hpp"
#include "../map/misuse.hpp"
#include "../map/pipeline.hpp"
#include "../views/tensor_view.hpp"
#include "pick.hpp"
#include "sums.hpp"
#include "top_k.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <class B, class In, class Out>
inline constexpr kernel copy_kernel =
    pipeline<values_of<B, typed_arithmetic<B, identity_op, ending::stored, type_list<In>,
                                           type_list<Out>>::usual>,
             identity_op, type_list<In>, type_list<Out>>::erased(nullptr, nullptr);

// From one type of view to another. It reports the mistakes that `copy` would.
template <class B, class From, class To>
inline constexpr line_converter typed_converter = [] {
  using In = typename From::format_type;
  using Out = typename To::format_type;
  line_converter way{};
  if constexpr (!std::same_as<In, Out> || !std::is_empty_v<In> ||
                std::is_const_v<typename To::element_type>) {
    if constexpr (report_misuse<B, identity_op, ending::stored, false, To, To, From>()) {
      constexpr const kernel& k = copy_kernel<B, In, Out>;
      constexpr std::int64_t in_size = sizeof(typename In::storage);
      constexpr std::int64_t out_size = sizeof(typename Out::storage);
      way = {convert_line_on<B>, {&k}, 1, 0, 0, k.block, in_size < out_size ? out_size : in_size};
    }
  }
  return way;
}();

// The same from the input of a call to its first output, unless their formats agree.
template <class B, class From, class To>
line_converter converter_between(const index_call& c, const From& x, const To& out) {
  if constexpr (std::same_as<typename From::format_type::storage,
                             typename To::format_type::storage>) {
    if (c.is_empty() || (keeps_channels(c) && same_meaning(x.format(), out.format(), out.shape())))
      return {};
  }
  return typed_converter<B, From, To>;
}

template <class... View>
LANEWISE_FOLDS index_call lower_index_call(int inputs, const part& which, const View&... v) {
  return {inputs,           int{sizeof...(View)} - inputs,   {tensor_of(v)...},
          {start_of(v)...}, {format_address(v.format())...}, which};
}

template <class View>
inline constexpr bool holds_bool = facts_of<typename View::format_type>.has_bool;

template <class B, class X, class Indices, class Out>
status pick(index_op op, const X& x, const Indices& indices, const Out& out, std::int64_t axis,
            const part& which) {
  const upper_halves_guard guard;
  index_call c = lower_index_call(2, which, x, indices, out);
  if (const status s = check_index_call(c, op, axis, holds_bool<Indices>); !s.ok()) return s;
  const bool scatters = op == index_op::scatter;
  const line_converter way = converter_between<B>(c, x, out);
  const tensor* scaled = nullptr;
  if (way.count != 0) {
    if (const status s = check_unpicked_scales(c, scatters ? 2 : 0, scaled); !s.ok()) return s;
  }
  const picking work{c, scatters, scaled};
  if (work.error.ok()) work.move(way);
  return work.error;
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// NumPy's take_along_axis. For axis 0 of a matrix, out[i][j] = x[indices[i][j]][j]. On the other
// axes, x and the indices broadcast against the output. A negative index or axis counts from the
// end. Elements are converted as by `copy`.
template <class Backend = native, class T, class In, class I, class Index, class U, class Out>
status gather(const tensor_view<T, In>& x, const tensor_view<I, Index>& indices,
              const tensor_view<U, Out>& out, std::int64_t axis, const part& which = {}) {
  return detail::pick<Backend>(index_op::gather, x, indices, out, axis, which);
}

// The reverse: out[indices[i][j]][j] = x[i][j]. Of equal indices the last wins, and the output's
// other elements are not touched.
template <class Backend = native, class T, class In, class I, class Index, class U, class Out>
status scatter(const tensor_view<T, In>& x, const tensor_view<I, Index>& indices,
               const tensor_view<U, Out>& out, std::int64_t axis, const part& which = {}) {
  return detail::pick<Backend>(index_op::scatter, x, indices, out, axis, which);
}

// The k greatest along the last axis, where k is the outputs' extent there. The greatest comes
// first, NaN before all, and of equals the lower index.
template <class Backend = native, class T, class In, class U, class Out, class I, class Index>
status top_k(const tensor_view<T, In>& x, const tensor_view<U, Out>& values,
             const tensor_view<I, Index>& indices, const part& which = {}) {
  using namespace detail;
  static_assert(!std::is_const_v<I>, "lanewise: the output view is const");
  using Key = value_of<kind_to_rank(facts_of<In>, facts_of<Out>)>;
  const upper_halves_guard guard;
  index_call c = lower_index_call(1, which, x, values, indices);
  status s = check_index_call(c, index_op::top_k, -1, holds_bool<tensor_view<I, Index>>);
  if (s.ok()) s = check_scales(c.as_call());
  if (!s.ok() || c.is_empty()) return s;
  top_k_on<Backend, Key>::run(c, typed_converter<Backend, tensor_view<T, In>, tensor_view<Key>>,
                              converter_between<Backend>(c, x, values));
  return {};
}

// Running sums along the last axis, added from left to right in double. Plain integers are exact.
template <class Backend = native, class T, class In, class U, class Out>
status cumsum(const tensor_view<T, In>& x, const tensor_view<U, Out>& out, const part& which = {}) {
  using namespace detail;
  constexpr summation how = choose_summation(
      facts_of<In>, facts_of<Out>, std::same_as<In, plain<float>> && std::same_as<Out, In>);
  static constexpr summer loop{
      how, adder_of<Backend, how.in>,
      typed_converter<Backend, tensor_view<T, In>, tensor_view<value_of<how.in>>>,
      typed_converter<Backend, tensor_view<value_of<how.out>>, tensor_view<U, Out>>};
  const upper_halves_guard guard;
  index_call c = lower_index_call(1, which, x, out);
  status s = check_index_call(c, index_op::cumsum, -1, false);
  if (s.ok()) s = check_scales(c.as_call());
  if (s.ok() && !c.is_empty()) run_cumsum<Backend>(c, loop);
  return s;
}

// Element i, in row-major order, is start + i * step: exact if both are of integer types, and
// otherwise computed in double.
template <class Backend = native, class T, class Format, detail::number Start,
          detail::number Step = int>
status iota(const tensor_view<T, Format>& out, Start start, Step step = 1, const part& which = {}) {
  using namespace detail;
  constexpr bool is_exact = std::integral<Start> && std::integral<Step>;
  constexpr summation how = choose_summation(
      is_exact ? facts_of<plain<std::int64_t>> : facts_of<plain<double>>, facts_of<Format>, false);
  constexpr const line_converter& encoder =
      typed_converter<Backend, tensor_view<value_of<how.out>>, tensor_view<T, Format>>;
  const upper_halves_guard guard;
  const index_call c = lower_index_call(0, which, out);
  status s = check_call(c.as_call(), c.starts, which);
  if (s.ok()) s = check_scales(c.as_call());
  if (!s.ok() || c.is_empty()) return s;
  if (!is_exact && facts_of<Format>.has_64_bits &&
      (lost_in_double(start) | lost_in_double(step)) != 0) {
    return {errc::overflow,
            "iota computes in double unless its start and its step are both integers, and double "
            "would change the one that is"};
  }
  if constexpr (is_exact) {
    run_iota(c, whole_number::of(start), whole_number::of(step), how, encoder);
  } else {
    run_iota(c, static_cast<double>(start), static_cast<double>(step), how, encoder);
  }
  return {};
}

template <class Backend = native, class T, class Format>
status iota(const tensor_view<T, Format>& out, const part& which = {}) {
  return lanewise::iota<Backend>(out, 0, 1, which);
}

}  // namespace LANEWISE_ISA
}  // namespace lanewise
