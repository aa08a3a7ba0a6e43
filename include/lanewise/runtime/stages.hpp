// The CPU kernels that a job is assembled from. They are the typed interface's own loops, so their
// bits are its bits; but there is one for each op and one for each format, not for each triple.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../codecs/bfloat16.hpp"
#include "../codecs/float16.hpp"
#include "../codecs/floating.hpp"
#include "../codecs/int64.hpp"
#include "../codecs/integer.hpp"
#include "../codecs/per_axis.hpp"
#include "../codecs/quantized.hpp"
#include "../core/config.hpp"
#include "../engine/kernel.hpp"
#include "job.hpp"
#include "typed_op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// What a stage is given as its kernel's state.
struct stage_state {
  const job* work;
  int step;
};

using stage_function = void (*)(const void* state, const pass&);

inline const job& job_of(const void* state) noexcept {
  return *static_cast<const stage_state*>(state)->work;
}

template <class Format>
LANEWISE_INLINE Format format_of([[maybe_unused]] const job_tensor& side) {
  if constexpr (per_axis_format<Format>) {
    return {side.channels};
  } else if constexpr (std::derived_from<Format, quantization>) {
    return {side.whole};
  } else {
    return {};
  }
}

// Returns visit(std::type_identity<Format>{}) for a side that holds numbers.
template <class Visit>
LANEWISE_INLINE stage_function visit_format(const job_tensor& side, const Visit& visit) {
  return visit_type(side.type, [&]<class T>(std::type_identity<T>) -> stage_function {
    if constexpr (narrow_integer<T>) {
      if (side.scaled == scheme::per_tensor) return visit(std::type_identity<quantized<T>>{});
      if (side.scaled == scheme::per_axis)
        return visit(std::type_identity<quantized_per_axis<T>>{});
    }
    if constexpr (std::same_as<T, bool>) {
      return nullptr;
    } else {
      return visit(std::type_identity<plain<T>>{});
    }
  });
}

// Decodes, if Out is the type that ops work in, or encodes, if In is.
template <class B, class In, class Out>
void convert_stage(const void* state, const pass& p) {
  if constexpr (B::width > 1 && std::floating_point<typename In::storage> &&
                std::floating_point<typename Out::storage>) {
    convert_blocks<B, typename In::storage, typename Out::storage>(p);
  } else {
    const job& work = job_of(state);
    transform_blocks<backend_for<B, In, Out>>(format_of<In>(work.in), identity,
                                              format_of<Out>(work.out), p);
  }
}

template <class B, class Real, class Op>
void op_stage([[maybe_unused]] const void* state, const pass& p) {
  if constexpr (std::is_empty_v<Op>) {
    transform_blocks<B>(plain<Real>{}, Op{}, plain<Real>{}, p);
  } else {
    const auto& given =
        job_of(state).steps[static_cast<const stage_state*>(state)->step].parameters;
    transform_blocks<B>(plain<Real>{}, Op{{}, given[0], given[1]}, plain<Real>{}, p);
  }
}

// The ops of an instruction or two, which would lose most of their speed to a call.
template <class Op>
concept short_op = exact_on_integers<Op> || std::same_as<Op, square_op> ||
                   std::same_as<Op, affine_op> || std::same_as<Op, clamp_op>;

template <class Op, class B>
[[gnu::noinline, gnu::flatten]] void evaluate_in_memory(floats<B>& x) {
  x = Op{}(x);
}

// A job's steps as one functor. Its branches go the same way in every block.
struct interpreter {
  const unary_descriptor* first;
  const unary_descriptor* last;

  template <class B>
  LANEWISE_INLINE floats<B> operator()(floats<B> x) const {
    for (const unary_descriptor* step = first; step != last; ++step) {
      void (*long_op)(floats<B>&) = nullptr;
      visit_op(*step, [&]<class Op>(const Op& functor) {
        if constexpr (short_op<Op>) {
          x = functor(x);
        } else {
          long_op = &evaluate_in_memory<Op, B>;
        }
      });
      if (long_op != nullptr) {
        floats<B> in_memory = x;
        long_op(in_memory);
        x = in_memory;
      }
    }
    return x;
  }
};

// A whole job between two formats of one kind, block by block.
template <class B, class Format>
void interpreted_stage(const void* state, const pass& p) {
  const job& work = job_of(state);
  transform_blocks<B>(format_of<Format>(work.in),
                      interpreter{work.steps, work.steps + work.step_count},
                      format_of<Format>(work.out), p);
}

// Between plain integers. Of two such stages, step 0 applies the job's rule and step 1 only widens
// or narrows.
template <class B, class From, class To>
[[gnu::flatten]] void integer_stage(const void* state, const pass& p) {
  const sign_rule rule =
      static_cast<const stage_state*>(state)->step == 0 ? job_of(state).rule : sign_rule{};
  const bool stream = p.stream;
  each_block<B, B::width, sizeof(From), sizeof(To)>(
      p, [&](const std::byte* from, std::byte* to, std::int64_t) {
        store<To, B>(to, transform_exactly<From, To, B>(rule, load<From, B>(from)), stream);
      });
}

inline constexpr std::int64_t logical_block = 16;

template <class B>
void logical_stage(const void* state, const pass& p) {
  using bytes [[gnu::vector_size(logical_block)]] = signed char;
  const signed char unless_flipped = job_of(state).rule.flip ? 0 : 1;
  each_block<B, logical_block, 1, 1>(p, [&](const std::byte* from, std::byte* to, std::int64_t) {
    const bytes y = ((read_element<bytes>(from) == 0) & 1) ^ unless_flipped;
    __builtin_memcpy(to, &y, sizeof(y));
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
