// The CPU kernels that a job is assembled from. They are made of the typed interface's ops and
// formats, so their bits are its bits; but there is one for each op and for each kind of format,
// not one for each triple.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../engine/kernel.hpp"
#include "job.hpp"
#include "stage_format.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// What a stage is given as its kernel's state.
struct stage_state {
  const job* work;
  int step;
};

using stage_function = void (*)(const void* state, const pass&);

// One of the job's steps between two formats of one kind: the very loop that lw::apply runs.
template <class B, class Format, class Op>
void op_stage(const void* state, const pass& p) {
  const auto& [work, step] = *static_cast<const stage_state*>(state);
  const auto functor = op_with_parameters<Op>(work->steps[step]);
  transform_blocks<B>(format_of<Format>(work->in), functor, format_of<Format>(work->out), p);
}

// Decodes into a tile, or encodes from one. Between plain integers it is exact, and applies the
// job's sign rule if its state's step is 0.
template <class B, class In, class Out>
[[gnu::flatten]] void convert_stage(const void* state, const pass& given) {
  using From = typename In::storage;
  using To = typename Out::storage;
  const auto& [work, step] = *static_cast<const stage_state*>(state);
  const pass p = given;
  const stored_as<B, From> source{work->in};
  const stored_as<B, To> target{work->out};
  [[maybe_unused]] const sign_rule rule = step == 0 ? work->rule : sign_rule{};
  [[maybe_unused]] const In in = format_of<In>(work->in);
  [[maybe_unused]] const auto out = prepared_encoder<B>(format_of<Out>(work->out));
  const std::byte* from = p.in;
  std::byte* to = p.out;
  for (std::int64_t i = 0; i != p.count;
       i += B::width, from += source.pitch(), to += target.pitch()) {
    if constexpr (can_stream<B>) {
      if (p.lookahead != 0) [[unlikely]] {
        B::template prefetch<B::width * sizeof(From)>(from, p.lookahead);
      }
    }
    if constexpr (plain_integer<In> && plain_integer<Out>) {
      target.write(to, transform_exactly<From, To, B>(rule, source.read(from)), p.stream);
    } else {
      target.encode(block_format<B>(out, p, 1, i), to,
                    source.template decode<real_of<In, Out>>(block_format<B>(in, p, 0, i), from),
                    p.stream);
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
    const auto is_zero = reinterpret_cast<bytes>(read_element<bytes>(from) == 0);
    const bytes y = (is_zero & 1) ^ unless_flipped;
    __builtin_memcpy(to, &y, sizeof(y));
  });
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
