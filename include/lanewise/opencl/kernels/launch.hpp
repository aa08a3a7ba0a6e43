// Cuts a plan into kernel launches. Most calls need one.
//
// An item is what a kernel takes at once: an element for `narrow`, a vector of them for `wide`, and
// a square tile for `tiled`. Items are numbered through all axes, and a `walk` is the argument that
// takes a number to a place. Numbers have 32 bits, which GPUs divide far faster; places have 64.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "../../call/plan.hpp"
#include "../../core/config.hpp"
#include "../../core/layout.hpp"
#include "../../core/status.hpp"
#include "../../map/kernel.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

inline constexpr std::int64_t preferred_group_size = 256;

// A walk is a kernel argument, and its loop is unrolled, so every call pays for this many axes.
inline constexpr int max_walk_axes = 8;

inline constexpr int wide_kernel = 0;
inline constexpr int narrow_kernel = 1;
inline constexpr int tiled_kernel = 2;
inline constexpr int tabulate_kernel = 3;
inline constexpr int look_up_kernel = 4;
inline constexpr std::int64_t narrow_repeats = 4;

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

// What a program fixes.
struct kernel_shapes {
  int axes;              // of a walk
  std::int64_t width;    // elements in a vector
  std::int64_t repeats;  // vectors for each work-item of `wide`
  std::int64_t side;     // of a tile; 0 if there is no tiled kernel
  // The most work-items in a group of each kernel. The driver may lower them when it builds.
  std::int64_t group_sizes[5];
  bool has_table = false;  // whether there are the kernels `tabulate` and `look_up`
};

// A kernel argument that is passed by value, as 32-bit words.
class argument {
 public:
  argument() = default;
  explicit argument(std::uint32_t word) : words_{word} {}

  template <class T>
  void add(const T& value) {
    words_.resize(words_.size() + sizeof(T) / 4);
    std::memcpy(&words_[words_.size() - sizeof(T) / 4], &value, sizeof(T));
  }
  void pad_to(std::size_t bytes) { words_.resize(bytes / 4); }

  [[nodiscard]] std::span<const std::uint32_t> words() const { return words_; }

 private:
  std::vector<std::uint32_t> words_;
};

struct launch {
  int kernel;
  std::int64_t groups;
  std::int64_t group_size;
  // Those that follow the memories, the scratch buffer and the numbers.
  std::vector<argument> arguments;
};

// The fields of an axis in common_text.hpp that follow its steps. For any n below 2^31,
// n / extent == (mul_hi(n, multiplier) + n) >> shift.
struct divider {
  std::uint32_t extent;
  std::uint32_t multiplier;
  std::uint32_t shift;
  std::uint32_t unused;

  static divider by(std::int64_t count) {
    const auto n = static_cast<std::uint64_t>(count);
    const std::uint64_t power = std::bit_ceil(n);
    return {static_cast<std::uint32_t>(n), static_cast<std::uint32_t>(((power - n) << 32) / n + 1),
            static_cast<std::uint32_t>(std::countr_zero(power)), 0};
  }
};

constexpr std::size_t walk_bytes(int operands, int axes) {
  return 8 + static_cast<std::size_t>(axes) *
                 (8 * static_cast<std::size_t>(operands) + sizeof(divider));
}

// The elements of an item along the first two axes.
struct item_shape {
  std::int64_t across = 1;
  std::int64_t down = 1;

  [[nodiscard]] std::int64_t along(int axis) const {
    return axis == 0 ? across : axis == 1 ? down : 1;
  }
  [[nodiscard]] std::int64_t count(const plan& p, int axis) const {
    return divide_up(p.extents[axis], along(axis));
  }
  [[nodiscard]] std::int64_t count(const plan& p) const {
    std::int64_t items = 1;
    for (int axis = 0; axis < p.rank; ++axis) items *= count(p, axis);
    return items;
  }
  // Kernels take their steps inside an item from the walk, so those axes are never left out.
  [[nodiscard]] bool walks(const plan& p, int axis) const {
    return axis == 0 || along(axis) > 1 || p.extents[axis] > 1;
  }
  [[nodiscard]] int rank(const plan& p) const {
    int walked = 0;
    for (int axis = 0; axis < p.rank; ++axis) walked += walks(p, axis) ? 1 : 0;
    return walked;
  }
};

inline status check_walk(const plan& p) {
  const int rank = item_shape{}.rank(p);
  if (rank <= max_walk_axes) return {};
  return {errc::unsupported,
          "OpenCL takes {} axes once they are merged, and these strides leave {}", max_walk_axes,
          rank};
}

// A plan that counts from the starts of its operands' memories.
inline plan_for<> placed(const plan& given, const std::int64_t* first_bytes) {
  plan_for<> p{given};
  for (int i = 0; i < p.count; ++i) p.operands[i].origin += first_bytes[i];
  return p;
}

inline argument origins_of(const plan& p) {
  argument origins;
  for (int i = 0; i < p.count; ++i) origins.add(p.operands[i].origin);
  return origins;
}

inline argument walk_of(const plan& p, const item_shape& item, int axes) {
  argument walk{static_cast<std::uint32_t>(item.rank(p))};
  walk.add(static_cast<std::uint32_t>(item.count(p)));
  for (int axis = 0; axis < p.rank; ++axis) {
    if (!item.walks(p, axis)) continue;
    for (int i = 0; i < p.count; ++i) walk.add(p.operands[i].steps[axis]);
    walk.add(divider::by(item.count(p, axis)));
  }
  walk.pad_to(walk_bytes(p.count, axes));
  return walk;
}

// The part of a plan that has a range of indices on one axis.
inline plan_for<> narrowed(const plan& given, int axis, std::int64_t first, std::int64_t count) {
  plan_for<> p{given};
  for (int i = 0; i < p.count; ++i) p.operands[i].origin += p.operands[i].steps[axis] * first;
  p.elements = p.elements / p.extents[axis] * count;
  p.extents[axis] = count;
  return p;
}

// Calls use(piece) for pieces of a plan that each have at most so many items and axes.
template <class Use>
// NOLINTNEXTLINE(misc-no-recursion): each level halves the items
void each_piece(const plan& p, const item_shape& item, std::int64_t most_items, int most_axes,
                const Use& use) {
  if (item.count(p) <= most_items && item.rank(p) <= most_axes) return use(p);
  int outer = p.rank - 1;
  while (item.count(p, outer) == 1) --outer;
  const std::int64_t half = item.count(p, outer) / 2 * item.along(outer);
  each_piece(narrowed(p, outer, 0, half), item, most_items, most_axes, use);
  each_piece(narrowed(p, outer, half, p.extents[outer] - half), item, most_items, most_axes, use);
}

// Whether an operand is contiguous along an axis, with its lines whole vectors apart.
inline bool has_vector_steps(const plan& p, int operand, int along, std::int64_t width) {
  const plan::operand& o = p.operands[operand];
  for (int axis = 0; axis < p.rank; ++axis) {
    if (axis == along ? o.steps[axis] != o.size
                      : p.extents[axis] > 1 && o.steps[axis] % (width * o.size) != 0) {
      return false;
    }
  }
  return true;
}

// Whether it can also be moved as aligned vectors, if its memory starts on one.
inline bool has_vectors(const plan& p, int operand, int along, std::int64_t width) {
  const plan::operand& o = p.operands[operand];
  return o.origin % (width * o.size) == 0 && has_vector_steps(p, operand, along, width);
}

class launch_list {
 public:
  static constexpr std::int64_t default_item_limit = std::int64_t{1} << 30;

  // Below this many elements, a launch for the ends of the rows costs more than vectors save.
  static constexpr std::int64_t peeling_threshold = 1 << 14;

  // And below this many, so does a launch that makes a table.
  static constexpr std::int64_t table_threshold = 1 << 23;
  static constexpr std::int64_t table_entries = 1 << 16;

  // The plan is not empty, and counts from the starts of the operands' memories. Those in the set
  // `aligned` start at a multiple of 16 bytes.
  launch_list(const plan& p, const kernel_shapes& shapes, operand_set aligned,
              std::int64_t item_limit = default_item_limit)
      : shapes_{shapes}, aligned_{aligned}, item_limit_{item_limit} {
    if (const int axis = crosswise_axis(p); axis != 0) {
      add_tiles(p, axis);
      return;
    }
    // The first output's rows have a head up to their first aligned vector, and a tail after their
    // last whole one.
    const plan::operand& out = p.operands[p.inputs];
    const std::int64_t columns = p.extents[0];
    const std::int64_t head = (-out.origin & (shapes.width * out.size - 1)) / out.size;
    const std::int64_t body = (columns - head) / shapes.width * shapes.width;
    const std::int64_t tail = columns - head - body;
    if (body <= 0 || !contains(aligned, p.inputs) ||
        !has_vector_steps(p, p.inputs, 0, shapes.width) ||
        (body != columns && p.elements < peeling_threshold)) {
      add_rows(p, narrow_kernel);
      return;
    }
    const bool looks_up = shapes.has_table && p.elements >= table_threshold;
    if (looks_up) {
      const std::int64_t group = shapes.group_sizes[tabulate_kernel];
      launches_.push_back({tabulate_kernel, divide_up(table_entries, group), group, {}});
    }
    add_rows(narrowed(p, 0, head, body), looks_up ? look_up_kernel : wide_kernel);
    if (head != 0) add_rows(narrowed(p, 0, 0, head), narrow_kernel);
    if (tail != 0) add_rows(narrowed(p, 0, columns - tail, tail), narrow_kernel);
  }

  [[nodiscard]] std::span<const launch> all() const { return launches_; }
  [[nodiscard]] std::size_t scratch_bytes() const {
    return launches_.front().kernel == tabulate_kernel ? 2 * table_entries : 0;
  }

 private:
  // Whether neighbours along an axis are close in an input, while those along a row are far apart.
  static bool is_crosswise(const plan& p, int input, int axis) {
    const plan::operand& o = p.operands[input];
    return o.steps[axis] != 0 && magnitude(o.steps[axis]) <= 4 * o.size &&
           magnitude(o.steps[0]) >= 8 * magnitude(o.steps[axis]);
  }

  // An axis along which some input is crosswise, and which fills enough of a tile; else 0.
  [[nodiscard]] int crosswise_axis(const plan& p) const {
    if (shapes_.side == 0 || p.extents[0] < shapes_.side / 4) return 0;
    for (int axis = 1; axis < p.rank; ++axis) {
      for (int i = 0; i < p.inputs && p.extents[axis] >= shapes_.side / 4; ++i) {
        if (is_crosswise(p, i, axis)) return axis;
      }
    }
    return 0;
  }

  [[nodiscard]] operand_set vectors_of(const plan& p, operand_set crosswise) const {
    operand_set set = 0;
    for (int i = 0; i < p.count; ++i)
      set |= operand_set{has_vectors(p, i, contains(crosswise, i) ? 1 : 0, shapes_.width)} << i;
    return set & aligned_;
  }

  void add_rows(const plan& whole, int kernel) {
    const item_shape item{kernel == narrow_kernel ? 1 : shapes_.width};
    const std::int64_t group = shapes_.group_sizes[kernel];
    const std::int64_t repeats = kernel == narrow_kernel ? narrow_repeats : shapes_.repeats;
    each_piece(whole, item, item_limit_, shapes_.axes, [&](const plan& p) {
      launches_.push_back(
          {kernel,
           divide_up(item.count(p), group * repeats),
           group,
           {origins_of(p), walk_of(p, item, shapes_.axes), argument{vectors_of(p, 0)}}});
    });
  }

  // A tile spans the first axis and this one, which becomes the second.
  void add_tiles(const plan& given, int axis) {
    plan_for<> whole{given};
    std::swap(whole.extents[1], whole.extents[axis]);
    operand_set crosswise = 0;
    for (int i = 0; i < whole.count; ++i) {
      std::swap(whole.operands[i].steps[1], whole.operands[i].steps[axis]);
      crosswise |= operand_set{i < whole.inputs && is_crosswise(whole, i, 1)} << i;
    }
    const item_shape tile{shapes_.side, shapes_.side};
    const std::int64_t most_tiles = 1 + item_limit_ / preferred_group_size;
    each_piece(whole, tile, most_tiles, shapes_.axes, [&](const plan& p) {
      launches_.push_back(
          {tiled_kernel,
           tile.count(p),
           shapes_.group_sizes[tiled_kernel],
           {origins_of(p), walk_of(p, tile, shapes_.axes), argument{vectors_of(p, crosswise)},
            argument{crosswise}, argument{static_cast<std::uint32_t>(p.extents[0])},
            argument{static_cast<std::uint32_t>(p.extents[1])}}});
    });
  }

  kernel_shapes shapes_;
  operand_set aligned_;
  std::int64_t item_limit_;
  std::vector<launch> launches_;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
