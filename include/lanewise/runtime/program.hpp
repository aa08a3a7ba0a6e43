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
    } else if (work.how == method::integers) {
      assemble_integers(work.in.type, work.out.type);
    } else if (work.how == method::doubles) {
      // The math library works on one double at a time, and should not be kept busy with padding.
      if (work.in.type != data_type::float32 && work.out.type != data_type::float32) block_ = 1;
      assemble_tiled<double>(work);
    } else if (const stage_function whole = interpreted(work)) {
      add(whole);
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

  void add(stage_function run, int step = 0) noexcept { stages_[count_++] = {run, step}; }

  // Equal formats skip the tile, unless a table or a kernel of the op's own serves them.
  static stage_function interpreted(const job& work) noexcept {
    if (work.in.type != work.out.type || work.in.scaled != work.out.scaled ||
        (work.in.type == data_type::float32 && work.step_count < 2)) {
      return nullptr;
    }
    return visit_format(work.in, []<class Format>(std::type_identity<Format>) -> stage_function {
      if constexpr (sizeof(typename Format::storage) == 1 || per_axis_format<Format> ||
                    std::same_as<Format, plain<double>>) {
        return nullptr;
      } else {
        return &interpreted_stage<B, Format>;
      }
    });
  }

  template <class Real>
  void assemble_tiled(const job& work) noexcept {
    using tile = plain<Real>;
    constexpr auto converter = []<class In, class Out>(In*, Out*) -> stage_function {
      if constexpr (std::same_as<In, Out> || !std::same_as<real_of<In, Out>, Real>) {
        return nullptr;
      } else {
        return &convert_stage<B, In, Out>;
      }
    };
    const stage_function decode = visit_format(work.in, [&]<class In>(std::type_identity<In>) {
      return converter(static_cast<In*>(nullptr), static_cast<tile*>(nullptr));
    });
    const stage_function encode = visit_format(work.out, [&]<class Out>(std::type_identity<Out>) {
      return converter(static_cast<tile*>(nullptr), static_cast<Out*>(nullptr));
    });
    using op_backend = backend_for<B, tile, tile>;
    if (decode != nullptr) add(decode);
    for (int i = 0; i < work.step_count; ++i) {
      add(visit_op(work.steps[i],
                   []<class Op>(const Op&) { return &op_stage<op_backend, Real, Op>; }),
          i);
    }
    if (encode != nullptr) add(encode);
    if (count_ == 0) add(&op_stage<op_backend, Real, identity_op>);
  }

  // Unequal types meet in int32. The rule is applied next to an int64, where there is one.
  void assemble_integers(data_type in, data_type out) noexcept {
    const auto between = [](data_type type, auto pick) {
      return visit_type(type, [&]<class T>(std::type_identity<T>) -> stage_function {
        if constexpr (plain_integer<plain<T>>) {
          return pick(T{});
        } else {
          return nullptr;
        }
      });
    };
    if (in == out && size_of(in) > 1) {
      return add(between(in, []<class T>(T) {
        using same = std::conditional_t<sizeof(T) == 1, std::int32_t, T>;
        return &integer_stage<B, same, same>;
      }));
    }
    const bool rule_last = in == data_type::int32 || out == data_type::int64;
    if (in != data_type::int32) {
      add(between(in, []<class T>(T) { return &integer_stage<B, T, std::int32_t>; }),
          rule_last ? 1 : 0);
    }
    if (out != data_type::int32) {
      add(between(out, []<class T>(T) { return &integer_stage<B, std::int32_t, T>; }),
          rule_last ? 0 : 1);
    }
  }

  static void run_stages(const void* erased_state, const pass& p) {
    const auto& s = static_cast<const state&>(*static_cast<const stage_state*>(erased_state));
    const job& work = *s.work;
    constexpr std::int64_t tile_elements = 512;
    alignas(64) std::byte tile[tile_elements * sizeof(double)];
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
