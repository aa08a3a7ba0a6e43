// The CPU kernels that a job is assembled from. They are made of the typed interface's ops and
// formats, so their bits are its bits; but there is one for each op and for each kind of format,
// not one for each triple.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "../core/config.hpp"
#include "../engine/kernel.hpp"
#include "job.hpp"
#include "stage_format.hpp"
#include "typed_op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// What a stage is given as its kernel's state.
struct stage_state {
  const job* work;
  int step;
};

using stage_function = void (*)(const void* state, const pass&);

// One of the job's steps, on float or double.
template <class B, class Real, class Op>
void op_stage([[maybe_unused]] const void* state, const pass& p) {
  static constexpr plain<Real> format;
  if constexpr (std::is_empty_v<Op>) {
    static constexpr Op functor{};
    transform_blocks<B>(format, functor, format, p);
  } else {
    const auto& [work, step] = *static_cast<const stage_state*>(state);
    const auto& given = work->steps[step].parameters;
    transform_blocks<B>(format, Op{{}, given[0], given[1]}, format, p);
  }
}

// What a format_stage does between its two formats.
enum class between : std::uint8_t {
  nothing,    // it decodes, or encodes
  steps,      // all of the job's
  sign_rule,  // on plain integers: the job's if the state's step is 0, else none
};

// The ops of an instruction or two, which would lose most of their speed to a call.
template <class Op>
concept short_op = exact_on_integers<Op> || std::same_as<Op, square_op> ||
                   std::same_as<Op, affine_op> || std::same_as<Op, clamp_op>;

// The branches go the same way in every block. `one_block` works in place.
template <class B>
LANEWISE_INLINE floats<B> interpret(const unary_descriptor& step, const floats<B>& x,
                                    const pass& one_block) {
  floats<B> y = x;
  const stage_function long_op = visit_op(step, [&]<class Op>(const Op& functor) -> stage_function {
    if constexpr (short_op<Op>) {
      y = functor(x);
      return nullptr;
    } else {
      return &op_stage<B, float, Op>;
    }
  });
  if (long_op == nullptr) return y;
  store<float, B>(one_block.out, x);
  long_op(nullptr, one_block);
  return load<float, B>(one_block.out);
}

template <class B, class In, between What, class Out>
[[gnu::flatten]] void format_stage(const void* state, const pass& given) {
  const auto& [work, step] = *static_cast<const stage_state*>(state);
  const pass p = given;
  const stage_format<B, In> in{work->in};
  const stage_format<B, Out> out{work->out};
  [[maybe_unused]] const sign_rule rule = step == 0 ? work->rule : sign_rule{};
  [[maybe_unused]] const std::span steps{work->steps, static_cast<std::size_t>(work->step_count)};
  [[maybe_unused]] alignas(64) std::byte block[sizeof(floats<B>)];
  [[maybe_unused]] const pass one_block{block, block, B::width, 0, false, nullptr};
  const std::byte* from = p.in;
  std::byte* to = p.out;
  for (std::int64_t i = 0; i != p.count; i += B::width, from += in.pitch(), to += out.pitch()) {
    prefetch_block<B, B::width * sizeof(typename In::storage),
                   B::width * sizeof(typename Out::storage)>(from, to, p.lookahead, p.stream);
    if constexpr (What == between::sign_rule) {
      out.write(
          to, p,
          transform_exactly<typename In::storage, typename Out::storage, B>(rule, in.read(from)));
    } else {
      auto x = in.template decode<real_of<In, Out>>(from, p, i);
      if constexpr (What == between::steps) {
        for (const unary_descriptor& next : steps) x = interpret(next, x, one_block);
      }
      out.encode(to, p, i, x);
    }
  }
}

template <class B, class From, class To>
void width_stage(const void* /*state*/, const pass& p) {
  convert_blocks<B, From, To>(p);
}

inline constexpr std::int64_t logical_block = 16;

template <class B>
[[gnu::flatten]] void logical_stage(const void* state, const pass& p) {
  using bytes [[gnu::vector_size(logical_block)]] = signed char;
  const signed char unless_flipped =
      static_cast<const stage_state*>(state)->work->rule.flip ? 0 : 1;
  each_block<B, logical_block, 1, 1>(p, [&](const std::byte* from, std::byte* to, std::int64_t) {
    const bytes y = ((read_element<bytes>(from) == 0) & 1) ^ unless_flipped;
    __builtin_memcpy(to, &y, sizeof(y));
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
