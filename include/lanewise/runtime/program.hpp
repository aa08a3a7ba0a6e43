// Chooses a job's stages, and runs them one after another over a tile that stays in the L1 cache.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../engine/kernel.hpp"
#include "job.hpp"
#include "stages.hpp"
#include "typed_op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <class B>
class program {
 public:
  // It refers to nothing outside itself, so that a workload can be copied as bytes.
  struct state : stage_state {
    const program* self;
  };

  // For any method but copy.
  void assemble(const job& work) noexcept {
    if (work.how == method::logical) {
      block_ = logical_block;
      add(&logical_stage<B>);
    } else if (const stage_function whole = fused_stage(work)) {
      add(whole);
    } else if (work.how == method::integers) {
      assemble_integers(work.in.element_size, work.out.element_size);
    } else if (work.how == method::doubles) {
      // The math library works on one double at a time, and should not be kept busy with padding.
      if (work.in.type != data_type::float32 && work.out.type != data_type::float32) block_ = 1;
      assemble_tiled<double>(work);
    } else {
      assemble_tiled<float>(work);
    }
  }

  // The kernel borrows `s`.
  LANEWISE_INLINE kernel erased(const job& work, state& s) const noexcept {
    s = {{&work, 0}, this};
    const std::uint8_t padding = work.in.scaled == scheme::plain ? padding_of<plain<float>> : 0;
    return {count_ == 1 ? stages_[0].run : &run_stages,
            static_cast<const stage_state*>(&s),
            block_,
            work.in.element_size,
            work.out.element_size,
            padding};
  }

 private:
  struct stage {
    stage_function run;
    int step;
  };

  void add(stage_function run, int step = 0) noexcept {
    if (run != nullptr) stages_[count_++] = {run, step};
  }

  // Only the formats that models mostly use get a kernel for each op, as those are slow to compile.
  static stage_function fused_stage(const job& work) noexcept {
    if (work.step_count != 1 || work.in.type != work.out.type || work.in.scaled != work.out.scaled)
      return nullptr;
    const unary_descriptor& step = work.steps[0];
    const bool unscaled = work.in.scaled == scheme::plain;
    switch (work.in.type) {
      case data_type::float16:
        return stage_for<B, plain<float16>>(step);
      case data_type::bfloat16:
        return stage_for<B, plain<bfloat16>>(step);
      case data_type::int16:
        if (work.in.scaled == scheme::per_tensor)
          return stage_for<B, quantized<std::int16_t>>(step);
        return unscaled ? sign_stage_for<std::int16_t>(step.op) : nullptr;
      case data_type::int32:
        return unscaled ? sign_stage_for<std::int32_t>(step.op) : nullptr;
      case data_type::int64:
        return sign_stage_for<std::int64_t>(step.op);
      default:
        return nullptr;
    }
  }

  template <class Backend, class Format>
  static stage_function stage_for(const unary_descriptor& step) noexcept {
    return visit_op(step, []<class Op>(const Op&) -> stage_function {
      if constexpr (std::same_as<Op, identity_op> || std::same_as<Op, logical_not_op> ||
                    (Op::is_long && sizeof(typename Format::storage) == 2)) {
        return nullptr;  // a job's steps leave it out
      } else {
        return &op_stage<Backend, Format, Op>;
      }
    });
  }

  template <class T>
  static stage_function sign_stage_for(unary_op op) noexcept {
    if (op == unary_op::abs) return &op_stage<B, plain<T>, abs_op>;
    return op == unary_op::neg ? &op_stage<B, plain<T>, neg_op> : nullptr;
  }

  // Null if there is nothing to convert.
  template <class Real, class In, class Out>
  static constexpr stage_function converter() noexcept {
    using From = typename In::storage;
    using To = typename Out::storage;
    if constexpr (std::same_as<In, Out> || !std::same_as<real_of<In, Out>, Real>) {
      return nullptr;
    } else if constexpr (B::width > 1 && std::floating_point<From> && std::floating_point<To>) {
      return &width_stage<B, From, To>;
    } else {
      return &convert_stage<backend_for<B, In, Out>, In, Out>;
    }
  }

  template <class Real>
  void assemble_tiled(const job& work) noexcept {
    using tile = plain<Real>;
    using op_backend = backend_for<B, tile, tile>;
    add(visit_stage_format(
        work.in, []<class F>(std::type_identity<F>) { return converter<Real, F, tile>(); }));
    for (int i = 0; i < work.step_count; ++i) add(stage_for<op_backend, tile>(work.steps[i]), i);
    add(visit_stage_format(
        work.out, []<class F>(std::type_identity<F>) { return converter<Real, tile, F>(); }));
    if (count_ == 0) add(&op_stage<op_backend, tile, identity_op>);
  }

  template <class From, class To>
  void add_integers(int step = 0) noexcept {
    add(&convert_stage<B, plain<From>, plain<To>>, step);
  }

  // Unequal widths meet in int32. The rule is applied next to an int64, where there is one.
  void assemble_integers(std::int64_t in_size, std::int64_t out_size) noexcept {
    using std::int16_t, std::int32_t, std::int64_t;
    if (in_size <= 2 && out_size <= 2) return add_integers<int16_t, int16_t>();
    if (in_size == 4 && out_size == 4) return add_integers<int32_t, int32_t>();
    if (in_size == 8 && out_size == 8) return add_integers<int64_t, int64_t>();
    if (in_size <= 2) add_integers<int16_t, int32_t>(out_size == 8 ? 1 : 0);
    if (in_size == 8) add_integers<int64_t, int32_t>();
    if (out_size <= 2) add_integers<int32_t, int16_t>(in_size == 8 ? 1 : 0);
    if (out_size == 8) add_integers<int32_t, int64_t>();
  }

  static void run_stages(const void* erased_state, const pass& p) {
    const auto& s = static_cast<const state&>(*static_cast<const stage_state*>(erased_state));
    const job& work = *s.work;
    // A chip without SIMD has little to gain from a long tile, and often a small stack.
    constexpr std::int64_t tile_bytes = B::width == 1 ? 1024 : 8192;
    alignas(64) std::byte tile[std::size_t{tile_bytes}];
    const std::int64_t tile_elements =
        work.how == method::doubles ? tile_bytes / 8 : tile_bytes / 4;
    for (std::int64_t at = 0; at < p.count; at += tile_elements) {
      const auto channels_of = [&](const job_tensor& side, int which) -> channel_tile {
        if (side.scaled != scheme::per_axis) return {};
        return {p.channels[which].scales + 4 * at, p.channels[which].zero_points + 4 * at};
      };
      const channel_tile channels[] = {channels_of(work.in, 0), channels_of(work.out, 1)};
      pass next{p.in + at * work.in.element_size,
                tile,
                lesser(tile_elements, p.count - at),
                p.lookahead,
                false,
                channels};
      for (int i = 0; i < s.self->count_; ++i) {
        if (i == s.self->count_ - 1) {
          next.out = p.out + at * work.out.element_size;
          next.stream = p.stream;
        }
        const stage_state current{&work, s.self->stages_[i].step};
        s.self->stages_[i].run(&current, next);
        next.in = tile;
        next.lookahead = 0;
      }
    }
  }

  stage stages_[max_chain_length + 2];
  int count_ = 0;
  std::int64_t block_ = B::width;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
