// A composite is a workload's kernel, put together at run time from stages. Each stage is a kernel
// of the typed interface, and so gives its bits. They run one after another over a tile of
// elements, whose values wait between stages in slots that stay in the L1 cache. For example,
// `add | gelu` of uint8 and float32 to float16 is: input 0 to slot 0; slot 0 plus input 1 to slot
// 0; gelu of slot 0 in place; slot 0 to the output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/call.hpp"
#include "../core/config.hpp"
#include "../core/layout.hpp"
#include "../core/stack.hpp"
#include "../map/kernel.hpp"
#include "../ops/identity.hpp"
#include "descriptor.hpp"
#include "typed_op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Where a stage finds one of its operands: the index of the call's operand, or a slot.
using stage_operand = std::int8_t;

constexpr stage_operand in_operand(int index) { return static_cast<stage_operand>(index); }
constexpr stage_operand in_slot(int index) { return in_operand(max_operands + index); }
constexpr bool is_slot(stage_operand at) { return at >= max_operands; }

struct stage {
  static constexpr std::int8_t no_link = -1;

  void (*run)(const kernel&, const pass&);
  stage_operand operands[max_tensors];  // the inputs, the outputs, then any scales and zero points
  std::int8_t count;
  std::int8_t inputs;
  std::int8_t outputs;
  std::int8_t link;    // of the chain, whose op it runs; else it runs the composite's functor
  std::int8_t tensor;  // whose scale and zero point apply to its slots
};

// It holds no address within its workload, so that the workload can be copied as bytes.
struct composite {
  kernel_traits traits{1};
  const void* functor = &identity;
  int count = 0;
  int slot_count = 0;
  std::int32_t value_size = 0;  // of a slot's elements
  std::int8_t sizes[max_operands];
  // A link may have a stage that watches it, and a tensor takes at most two to convert.
  stage stages[2 * max_chain_length + 2 * max_tensors];

  // Appends a stage that runs this kernel.
  [[gnu::noinline]] void add(const kernel& k, const stage& next) noexcept {
    stages[count] = next;
    stages[count++].run = k.run;
    for (int i = 0; i < next.count; ++i) {
      const stage_operand at = next.operands[i];
      if (is_slot(at)) {
        slot_count = larger(slot_count, at - max_operands + 1);
        continue;
      }
      const auto as_operand = [&](operand_set own) { return operand_set{contains(own, i)} << at; };
      traits.takes.constant |= as_operand(k.takes.constant);
      traits.takes.alternating |= as_operand(k.takes.alternating);
      traits.pads_with_ones |= as_operand(k.pads_with_ones);
    }
    traits.streams = k.streams && count == 1;  // with more stages, it no longer waits for memory
    traits.block = larger(traits.block, k.block);
  }
};

// A composite and what it borrows, for the time of one call.
struct bound_composite {
  const composite& parts;
  const chain_link* links;
  const void* formats[max_tensors];  // for the caller to fill in

  LANEWISE_FOLDS bound_composite(const composite& stages, const chain_link* chain) noexcept
      : parts{stages}, links{chain} {}

  // The kernel borrows this object. A lone stage runs as it is, unless it takes an input twice.
  template <class B>
  [[nodiscard]] LANEWISE_FOLDS kernel erased() const noexcept {
    const stage& first = parts.stages[0];
    const bool is_one = parts.count == 1 && first.operands[0] != first.operands[1];
    // Stages add frames, the more the wider their values, and so leave less room for buffers.
    const int for_stages = B::width == 1 ? 1 : parts.value_size > 4 ? 2 : 3;
    const int quarters = parts.value_size > 8 ? 1 : is_one ? 4 : for_stages;
    return {parts.traits, is_one ? first.run : &run_stages, is_one ? op_of(first) : this, formats,
            usual_room<B> / 4 * quarters};
  }

 private:
  [[nodiscard]] LANEWISE_FOLDS const void* op_of(const stage& s) const noexcept {
    return s.link == stage::no_link ? parts.functor : &links[s.link].op;
  }

  // Some rows and columns of a pass, and the slots that hold as many values each.
  struct tile {
    std::int64_t row;
    std::int64_t column;
    std::int64_t rows;
    std::int64_t columns;
    std::byte* memory;
    std::int64_t slot_bytes;
  };

  // Stages work on a slot in place, where blocks may not overlap. So an overlapping tail is a tile
  // of its own.
  [[gnu::noinline]] static void run_stages(const kernel& k, const pass& p) {
    const auto& self = *static_cast<const bound_composite*>(k.op);
    const composite& parts = self.parts;
    const std::int64_t body = p.columns & -k.block;
    const std::int32_t all_slots = larger(1, parts.slot_count * parts.value_size);
    const std::int64_t capacity =
        larger(k.block, static_cast<std::int32_t>(k.room) / all_slots & -k.block);
    const std::int64_t width = lesser(body, capacity);
    const std::int64_t height = p.rows == 1 ? 1 : lesser(p.rows, capacity / width);
    std::byte* const memory = LANEWISE_STACK_BYTES(width * height * all_slots);
    const std::int64_t slot_bytes = width * height * parts.value_size;
    for (std::int64_t row = 0; row < p.rows; row += height) {
      const std::int64_t rows = lesser(height, p.rows - row);
      for (std::int64_t column = 0; column < body; column += width)
        self.run_tile(p, k.dry,
                      {row, column, rows, lesser(width, body - column), memory, slot_bytes});
      if (body != p.columns)
        self.run_tile(p, k.dry, {row, p.columns - k.block, rows, k.block, memory, slot_bytes});
    }
  }

  [[gnu::noinline]] void run_tile(const pass& p, dry_run* dry, const tile& t) const {
    std::byte* at[max_tensors];
    const void* own_formats[max_tensors];
    std::int64_t pitches[max_tensors];
    std::int64_t lookaheads[max_tensors];
    kernel k;  // a stage reads no more of it than is set here
    k.formats = own_formats;
    k.dry = dry;
    for (const stage* s = parts.stages; s != parts.stages + parts.count; ++s) {
      pass own{at, t.columns, t.rows, pitches, {}, nullptr, p.stream};
      for (int i = 0; i < s->count; ++i) {
        const stage_operand operand = s->operands[i];
        own_formats[i] =
            formats[i < s->inputs + s->outputs && !is_slot(operand) ? operand : s->tensor];
        lookaheads[i] = 0;
        if (is_slot(operand)) {
          at[i] = t.memory + (operand - max_operands) * t.slot_bytes;
          pitches[i] = t.columns * parts.value_size;
          own.stream &= i < s->inputs;
          continue;
        }
        own.sparse.constant |= operand_set{contains(p.sparse.constant, operand)} << i;
        own.sparse.alternating |= operand_set{contains(p.sparse.alternating, operand)} << i;
        pitches[i] = p.rows == 1 ? 0 : p.pitches[operand];
        at[i] = p.at[operand] + t.row * pitches[i] +
                t.column * p.sparse.stride(operand) * parts.sizes[operand];
        if (p.lookaheads != nullptr && i < s->inputs) {
          lookaheads[i] = p.lookaheads[operand];
          own.lookaheads = lookaheads;
        }
      }
      k.op = op_of(*s);
      s->run(k, own);
    }
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
