// A composite is a workload's kernel, put together at run time from stages. Each stage is a kernel
// of the typed interface, and so gives its bits. They run one after another over a tile of
// elements, whose values wait between stages in slots that stay in the L1 cache.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../call/plan.hpp"
#include "../core/config.hpp"
#include "../map/kernel.hpp"
#include "descriptor.hpp"
#include "typed_op.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Where a stage finds one of its operands.
struct place {
  std::int8_t operand;  // of the plan; from max_operands on, a slot
  std::int8_t tensor;   // whose scale and zero point apply

  static constexpr place of_operand(int index, int tensor) {
    return {static_cast<std::int8_t>(index), static_cast<std::int8_t>(tensor)};
  }
  static constexpr place of_slot(int index, int tensor = 0) {
    return of_operand(max_operands + index, tensor);
  }
  [[nodiscard]] LANEWISE_FOLDS bool is_slot() const { return operand >= max_operands; }
};

// It refers to nothing in itself, so that a workload can be copied as bytes.
template <class B>
class composite {
 public:
  // The slots' values have `value_size` bytes.
  composite(const plan& p, std::int64_t value_size) noexcept : value_size_{value_size} {
    for (int i = 0; i < p.count; ++i) sizes_[i] = static_cast<std::int8_t>(p.operands[i].size);
  }

  // Adds a kernel of so many inputs and outputs, which are followed in `places` by any scales and
  // zero points. A kernel without an op of its own gets a copy of `op`.
  [[gnu::noinline]] void add(const kernel& k, const erased_op& op, int inputs, int outputs,
                             const place* places, int count) noexcept {
    stage& s = stages_[count_++];
    s.run = k.run;
    s.borrowed_op = k.op;
    s.own_op = op;
    s.count = static_cast<std::int8_t>(count);
    s.inputs = static_cast<std::int8_t>(inputs);
    s.writes_slots = false;
    for (int i = 0; i < count; ++i) {
      const place at = s.places[i] = places[i];
      if (at.is_slot()) {
        s.writes_slots |= i >= inputs && i < inputs + outputs;
        if (at.operand - max_operands >= slots_) slots_ = at.operand - max_operands + 1;
      } else {
        takes_.constant |= operand_set{contains(k.takes.constant, i)} << at.operand;
        takes_.alternating |= operand_set{contains(k.takes.alternating, i)} << at.operand;
        pads_with_ones_ |= operand_set{contains(k.pads_with_ones, i)} << at.operand;
      }
    }
    if (k.block > block_) block_ = k.block;
    if (slots_ != 0) capacity_ = tile_bytes / (slots_ * value_size_) & -block_;
  }

  // The kernel borrows the composite, and `formats`, which has an entry for each tensor.
  [[nodiscard]] LANEWISE_FOLDS kernel erased(const void* const* formats) const noexcept {
    const bool is_one = count_ == 1;
    return {is_one ? stages_[0].run : &run_stages,
            is_one ? stages_[0].op() : this,
            formats,
            block_,
            takes_,
            pads_with_ones_};
  }

 private:
  // A chip without SIMD has little to gain from a long tile, and often a small stack.
  static constexpr std::int64_t tile_bytes = B::width == 1 ? 1024 : 8192;

  struct stage {
    void (*run)(const kernel&, const pass&);
    const void* borrowed_op;
    erased_op own_op;
    place places[max_tensors];
    std::int8_t count;
    std::int8_t inputs;
    bool writes_slots;

    [[nodiscard]] LANEWISE_FOLDS const void* op() const {
      return borrowed_op != nullptr ? borrowed_op : &own_op;
    }
  };

  // Stages work on a slot in place, where blocks may not overlap. So a row's last block, if it
  // overlaps the one before, is a tile of its own.
  static void run_stages(const kernel& k, const pass& p) {
    const auto& self = *static_cast<const composite*>(k.op);
    alignas(64) std::byte slot_memory[std::size_t{tile_bytes}];
    const std::int64_t body = p.columns & -k.block;
    const std::int64_t width = lesser(body, self.capacity_);
    const std::int64_t height = p.rows == 1 ? 1 : self.capacity_ / width;
    for (std::int64_t row = 0; row < p.rows; row += height) {
      const std::int64_t rows = lesser(height, p.rows - row);
      for (std::int64_t column = 0; column < body; column += width)
        self.run_tile(k, p, row, column, rows, lesser(width, body - column), slot_memory);
      if (body != p.columns)
        self.run_tile(k, p, row, p.columns - k.block, rows, k.block, slot_memory);
    }
  }

  [[gnu::noinline]] void run_tile(const kernel& k, const pass& p, std::int64_t row,
                                  std::int64_t column, std::int64_t rows, std::int64_t columns,
                                  std::byte* slot_memory) const {
    std::byte* at[max_tensors];
    const void* formats[max_tensors];
    std::int64_t pitches[max_tensors];
    std::int64_t lookaheads[max_tensors];
    for (const stage* s = stages_; s != stages_ + count_; ++s) {
      pass own{at, columns, rows, pitches, {}, nullptr, p.stream && !s->writes_slots};
      for (int i = 0; i < s->count; ++i) {
        const auto operand = s->places[i].operand;
        formats[i] = k.formats[s->places[i].tensor];
        lookaheads[i] = 0;
        if (s->places[i].is_slot()) {
          at[i] = slot_memory + (operand - max_operands) * capacity_ * value_size_;
          pitches[i] = columns * value_size_;
          continue;
        }
        own.sparse.constant |= operand_set{contains(p.sparse.constant, operand)} << i;
        own.sparse.alternating |= operand_set{contains(p.sparse.alternating, operand)} << i;
        pitches[i] = p.rows == 1 ? 0 : p.pitches[operand];
        at[i] =
            p.at[operand] + row * pitches[i] + column * p.sparse.stride(operand) * sizes_[operand];
        if (p.lookaheads != nullptr && i < s->inputs) {
          lookaheads[i] = p.lookaheads[operand];
          own.lookaheads = lookaheads;
        }
      }
      s->run({s->run, s->op(), formats, block_, {}, 0}, own);
    }
  }

  // Each tensor takes at most two stages to convert.
  stage stages_[max_chain_length + 2 * max_tensors];
  int count_ = 0;
  int slots_ = 0;
  std::int64_t value_size_;
  std::int64_t capacity_ = 0;  // of a slot, in elements
  std::int64_t block_ = 1;
  sparse_inputs takes_;
  operand_set pads_with_ones_ = 0;
  std::int8_t sizes_[max_operands];
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
