// A whole program: recorded functions inside the kernels that call them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "../../call/call.hpp"
#include "../../call/plan.hpp"
#include "../../core/config.hpp"
#include "../device.hpp"
#include "../kernels/common_text.hpp"
#include "../kernels/fold_launch.hpp"
#include "../kernels/launch.hpp"
#include "../kernels/map_text.hpp"
#include "recording.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

struct source {
  std::string text;  // the same for all shapes, strides and numbers
  std::vector<std::uint32_t> numbers;
  std::vector<const char*> kernels;  // their names; a launch gives an index
  kernel_shapes shapes{};
  std::size_t argument_bytes = 0;  // of the kernel that takes most
  bool uses_double = false;
  std::optional<fold_facts> folds;  // none if the call maps elements to elements

  void define(const std::string& macro, const std::string& value) {
    text += "#define " + macro + ' ' + value + '\n';
  }
  void define(const std::string& macro, std::int64_t value) {
    define(macro, std::to_string(value));
  }

  // Writes all that comes before the kernels, for the operands of a plan. Beside their memories,
  // origins and numbers, the kernels take `walks` walks and up to `other_bytes`.
  void start(const opencl::device_info& device, const recording& r, const plan& p, int walks,
             std::size_t other_bytes) {
    numbers = r.numbers;
    if (numbers.empty()) numbers.push_back(0);
    uses_double = r.uses_double;

    // A walk has as many axes as the device has room for. Launches loop over any further ones.
    const std::size_t fixed =
        16 * static_cast<std::size_t>(p.count) + (4 * numbers.size() + 7) / 8 * 8 + other_bytes;
    for (shapes.axes = max_walk_axes;; --shapes.axes) {
      argument_bytes = fixed + static_cast<std::size_t>(walks) * walk_bytes(p.count, shapes.axes);
      if (argument_bytes <= device.max_argument_bytes || shapes.axes == 2) break;
    }

    if (uses_double) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    define_operands(p);
    define("AXES", shapes.axes);
    define("WIDTH", shapes.width);
    text += "typedef struct { uint at[" + std::to_string(numbers.size()) + "]; } numbers;\n";
    text += prelude_text;
    text +=
        device.rounds_divide_and_sqrt ? exact_divide_and_sqrt_text : mended_divide_and_sqrt_text;
    text += r.definitions;
  }

  // For a kernel's text that is used several times, with different macros.
  void begin_kernel(const char* name, std::int64_t count) {
    kernels.push_back(name);
    define("NAME", name);
    define("COUNT", count);
  }

 private:
  void define_operands(const plan& p) {
    std::string each[2];
    std::string memories;
    std::string starts;
    for (int i = 0; i < p.count; ++i) {
      const std::string index = std::to_string(i);
      each[p.is_output(i) ? 1 : 0] +=
          " FOR_OPERAND(" + index + ", " + std::to_string(p.operands[i].size) + ", STATEMENT)";
      memories += (i == 0 ? "__global uchar* memory" : ", __global uchar* memory") + index;
      starts += (i == 0 ? "memory" : ", memory") + index;
    }
    define("OPERANDS", p.count);
    define("INPUTS", p.inputs);
    define("EACH_INPUT(STATEMENT)", each[0]);
    define("EACH_OUTPUT(STATEMENT)", each[1]);
    define("MEMORIES", memories);
    define("STARTS", "((places){{" + starts + "}})");
  }
};

// The largest element among a range of a plan's operands.
inline std::int64_t largest_size(const plan& p, int first, int end) {
  std::int64_t size = 1;
  for (int i = first; i < end; ++i) size = (std::max)(size, p.operands[i].size);
  return size;
}

// The program of a call that maps elements to elements, by the function that has been recorded.
inline source map_source(const opencl::device_info& device, recording& r, const call& c) {
  const plan_for<> p{c};
  const bool computes = r.steps() != 0;
  r.end_function("void transform(uint2* e, const numbers* n)");
  const std::int64_t in_size = largest_size(p, 0, p.inputs);
  const std::int64_t out_size = largest_size(p, p.inputs, p.tensors);

  source s;
  kernel_shapes& shapes = s.shapes;
  std::ranges::fill(shapes.group_sizes, preferred_group_size);
  shapes.width = 16 / largest_size(p, 0, p.count);
  // A work-item needs about 16 bytes in flight, and twice that if computing them takes long.
  const std::int64_t in_flight = computes && (out_size < 4 || r.steps() > 32) ? 32 : 16;
  shapes.repeats = lesser<std::int64_t>(in_flight / (shapes.width * in_size), 4);
  // The tiles of all inputs take at most 25 KiB, and the full profile promises 32.
  const std::int64_t staged = p.inputs * in_size;
  if (device.local_memory_bytes >= 32768) {
    shapes.side = staged == 1 ? 128 : staged <= 4 ? 64 : staged <= 24 ? 32 : 16;
  }
  // A look-up takes about as long as a correctly rounded quotient and 20 other steps.
  shapes.has_table = shapes.side != 0 && p.count == 2 && in_size == 2 && out_size == 2 &&
                     r.divides && r.steps() > 32;
  s.start(device, r, p, 1, sizeof(cl_ulong) + 4 * sizeof(cl_uint));

  // A table of 256 results takes up to 2 KiB, and the embedded profile promises only 1.
  const bool has_room = device.local_memory_bytes >= 4096;
  s.define("TABLED", computes && has_room && p.count == 2 && in_size == 1 ? 1 : 0);
  s.text += "typedef " + unsigned_type(out_size) + " table_entry;\n";
  s.text += compute_text;
  const auto add_kernel = [&](const char* name, std::int64_t count, std::int64_t repeats) {
    s.begin_kernel(name, count);
    s.define("LOOKS_UP", std::ssize(s.kernels) == look_up_kernel + 1 ? 1 : 0);
    s.define("REPEATS", repeats);
    s.text += row_kernel_text;
  };
  add_kernel("wide", shapes.width, shapes.repeats);
  add_kernel("narrow", 1, narrow_repeats);
  if (shapes.side != 0) {
    s.kernels.push_back("tiled");
    s.define("SIDE", shapes.side);
    s.define("LARGEST_INPUT", in_size);
    const std::int64_t items = shapes.side * shapes.side / shapes.width;
    s.define("LOADS", std::clamp<std::int64_t>(items / preferred_group_size, 1, 4));
    s.text += tiled_kernel_text;
  }
  if (shapes.has_table) {
    s.kernels.push_back("tabulate");
    s.text += tabulate_text;
    add_kernel("look_up", shapes.width, shapes.repeats);
  }
  return s;
}

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
