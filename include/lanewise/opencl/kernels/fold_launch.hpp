// Cuts a call that folds sequences into kernel launches. fold_text.hpp explains teams and segments.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "../../call/call.hpp"
#include "../../call/plan.hpp"
#include "../../core/config.hpp"
#include "../../core/status.hpp"
#include "../../reduce/checks.hpp"
#include "../../reduce/order.hpp"
#include "../../reduce/sequences.hpp"
#include "launch.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

static_assert(accumulators == 64 && chunk_rows == 8, "fold_text.hpp is written for these");

inline constexpr int strided_kernel = 2;
inline constexpr int gather_kernel = 3;

// What the launches must know of a call that folds.
struct fold_facts {
  folding folded;
  int sources;         // the inputs that make the values
  operand_set walked;  // the operands that are read or written for each value
  int passes;
  bool rescales;  // it writes a result for each value, and not for each sequence
  std::int64_t total_bytes;
};

// How one launch divides its work: the kernels' argument of this name.
struct division {
  std::uint64_t length;    // of a sequence
  std::uint64_t from;      // where `gather` reads in the scratch buffer, counted in totals
  std::uint64_t to;        // where the segments' totals go
  std::uint32_t batches;   // the work-groups that take one segment of all sequences
  std::uint32_t segments;  // of a sequence
  std::uint32_t team_bits;
  std::uint32_t accumulator_bits;  // below 6 only for a sequence of up to 32 values
  std::uint32_t across;            // neighbouring work-items take neighbouring sequences
  std::uint32_t known_passes;
};

// A call's sequences, with their axes as the plans that launches walk.
struct planned_sequences {
  plan_for<> within;
  plan_for<> between;
  bool along;
  bool crosswise;

  static planned_sequences of(const call& c, const fold_facts& facts, std::int64_t block) {
    sequences all{c, facts.folded};
    all.choose_way(c, facts.sources, block, 1);
    return {all.plan_over(c, all.within), all.plan_over(c, all.between), all.along, all.crosswise};
  }
};

class fold_launch_list {
 public:
  // The call has results.
  fold_launch_list(const call& c, const fold_facts& facts, const kernel_shapes& shapes)
      : facts_{facts}, shapes_{shapes}, sequences_{planned_sequences::of(c, facts, least_batch)} {
    const bool holds_chunk =
        lesser(group_of(wide_kernel), group_of(strided_kernel)) * shapes.width >= accumulators;
    kernel_ = sequences_.within.extents[1] == 1 && holds_chunk ? strided_kernel : narrow_kernel;
  }

  // A work-item's number has 32 bits, and a walk cannot be cut inside a sequence.
  [[nodiscard]] status check() const {
    const std::int64_t longest = std::int64_t{1} << (kernel_ == narrow_kernel ? 31 : 35);
    if (facts_.folded.length >= longest) {
      return {errc::unsupported, "on OpenCL, fewer than {} values with these strides can be folded",
              longest};
    }
    if (item_shape{}.rank(sequences_.within) <= shapes_.axes) return check_walk(sequences_.between);
    return {errc::unsupported, "OpenCL's kernel arguments have room for {} folded axes only",
            shapes_.axes};
  }

  // Makes the launches, for operands at these places in their memories.
  void place(const std::int64_t* first_bytes, operand_set aligned) {
    const plan_for<> between = placed(sequences_.between, first_bytes);
    if (kernel_ == strided_kernel && has_only_vectors(between, aligned)) kernel_ = wide_kernel;
    const std::int64_t length = facts_.folded.length;
    const std::int64_t count = kernel_ == narrow_kernel ? 1 : shapes_.width;
    const std::int64_t used = std::clamp(power_of_two_from(length), count, accumulators);
    const std::int64_t members =
        used / count * (std::max<std::int64_t>)(1, divide_up(length, chunk_length));
    const bool across = !sequences_.along && !sequences_.crosswise;
    // Smaller groups wait less at barriers, and leave fewer registers unused.
    const std::int64_t group =
        lesser(group_of(kernel_), across || members > 128 ? preferred_group_size : 128);
    const std::int64_t least_team = count == 1 ? 1 : used / count;
    const std::int64_t team = lesser(power_of_two_from(members),
                                     across ? (std::max)(least_team, group / least_batch) : group);

    const std::int64_t most_sequences = 1 + launch_list::default_item_limit / (members + team);
    each_piece(between, {}, most_sequences, shapes_.axes, [&](const plan& p) {
      division d = divide(p, length, members, team, group);
      d.accumulator_bits = bits_of_power(used);
      d.across = across ? 1 : 0;
      add_passes(p, d, group);
    });
  }

  [[nodiscard]] std::span<const launch> all() const { return launches_; }
  [[nodiscard]] std::size_t scratch_bytes() const {
    return static_cast<std::size_t>(scratch_totals_) * static_cast<std::size_t>(facts_.total_bytes);
  }

 private:
  // Work-items that take neighbouring sequences come in runs of at least so many.
  static constexpr std::int64_t least_batch = 16;

  static std::int64_t power_of_two_from(std::int64_t n) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
  }
  static std::uint32_t bits_of_power(std::int64_t n) {
    return static_cast<std::uint32_t>(std::countr_zero(static_cast<std::uint64_t>(n)));
  }

  [[nodiscard]] std::int64_t group_of(int kernel) const {
    return power_of_two_from(shapes_.group_sizes[kernel] + 1) / 2;
  }

  // For sequences that each need so many work-items.
  static division divide(const plan& p, std::int64_t length, std::int64_t members,
                         std::int64_t team, std::int64_t group) {
    division d{};
    d.length = static_cast<std::uint64_t>(length);
    d.batches = static_cast<std::uint32_t>(divide_up(p.elements, group / team));
    d.segments = static_cast<std::uint32_t>(divide_up(members, team));
    d.team_bits = bits_of_power(team);
    return d;
  }

  [[nodiscard]] bool has_only_vectors(const plan& between, operand_set aligned) const {
    bool all = facts_.folded.length % shapes_.width == 0;
    for (int i = 0; i < between.count; ++i) {
      if (!contains(facts_.walked, i)) continue;
      const plan::operand& o = between.operands[i];
      std::int64_t offsets = o.origin;
      for (int axis = 0; axis < between.rank; ++axis)
        offsets |= between.extents[axis] > 1 ? o.steps[axis] : 0;
      all &= contains(aligned, i) && sequences_.within.operands[i].steps[0] == o.size &&
             offsets % (shapes_.width * o.size) == 0;
    }
    return all;
  }

  void add_passes(const plan& p, division d, std::int64_t group) {
    if (d.segments == 1) return add(kernel_, group, p, d);
    const auto sequences = static_cast<std::uint64_t>(p.elements);
    const auto passes = static_cast<std::uint32_t>(facts_.passes);
    d.to = passes * sequences;
    for (; d.known_passes < passes; ++d.known_passes) {
      add(kernel_, group, p, d);
      for (division last = d; last.segments != 1;) {
        const std::int64_t members = divide_up(last.segments, 8);
        const std::int64_t most = group_of(gather_kernel);
        division next =
            divide(p, last.segments, members, lesser(power_of_two_from(members), most), most);
        const std::uint64_t end = last.to + sequences * last.segments;
        next.from = last.to;
        next.to = next.segments == 1 ? d.known_passes * sequences : end;
        next.known_passes = d.known_passes;
        scratch_totals_ = (std::max)(scratch_totals_, end);
        add(gather_kernel, most, p, next);
        last = next;
      }
    }
    if (facts_.rescales) add(kernel_, group, p, d);
  }

  void add(int kernel, std::int64_t group, const plan& p, const division& d) {
    launch next{kernel,
                std::int64_t{d.batches} * d.segments,
                group,
                {origins_of(p), walk_of(p, {}, shapes_.axes), {}}};
    next.arguments.back().add(d);
    if (kernel != gather_kernel)
      next.arguments.push_back(walk_of(sequences_.within, {}, shapes_.axes));
    launches_.push_back(std::move(next));
  }

  fold_facts facts_;
  kernel_shapes shapes_;
  planned_sequences sequences_;
  int kernel_;
  std::vector<launch> launches_;
  std::uint64_t scratch_totals_ = 0;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
