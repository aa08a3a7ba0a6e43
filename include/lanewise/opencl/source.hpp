// A whole program: a recorded function inside the two kernels that call it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "../core/config.hpp"
#include "../engine/plan.hpp"
#include "kernel_text.hpp"
#include "recording.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

struct kernel_shape {
  const char* name;
  std::int64_t width;    // elements in an item
  std::int64_t repeats;  // items for a work-item
};

struct source {
  std::string text;  // the same for all shapes, strides and numbers
  std::vector<std::uint32_t> numbers;
  kernel_shape wide{};
  kernel_shape narrow{"narrow", 1, 4};
  bool uses_double = false;

  source() = default;

  source(const recording& r, const operand& in, const operand& out)
      : numbers{r.numbers}, uses_double{r.uses_double} {
    const bool computes = r.has_steps();
    // A byte has 256 values, and each work-group computes them once.
    const bool tabled =
        computes && in.element_size == 1 && in.channels == nullptr && out.channels == nullptr;
    const std::int64_t width = 16 / (std::max)(in.element_size, out.element_size);
    // A work-item needs about 16 bytes in flight, and twice that to compute short elements.
    const std::int64_t in_flight = computes && out.element_size < 4 ? 32 : 16;
    wide = {"wide", width, lesser<std::int64_t>(in_flight / (width * in.element_size), 4)};
    if (numbers.empty()) numbers.push_back(0);

    if (uses_double) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    define("IN_SIZE", in.element_size);
    define("OUT_SIZE", out.element_size);
    define("TABLED", tabled ? 1 : 0);
    text += "typedef " + unsigned_type(in.element_size) + " in_bits;\n";
    text += "typedef " + unsigned_type(out.element_size) + " out_bits;\n";
    text += "typedef struct { uint at[" + std::to_string(numbers.size()) + "]; } numbers;\n";
    text += prelude_text;
    text += r.tables;
    text +=
        "INLINE out_bits transform(in_bits x, const numbers* n, __global const uint2* channels,\n"
        "                          offsets at) {\n";
    text += r.statements + "}\n";
    for (const kernel_shape& shape : {wide, narrow}) {
      text += std::string{"#define NAME "} + shape.name + '\n';
      define("WIDTH", shape.width);
      define("REPEATS", shape.repeats);
      text += kernel_text;
    }
  }

 private:
  static std::string unsigned_type(std::int64_t size) {
    return size == 1 ? "uchar" : size == 2 ? "ushort" : size == 4 ? "uint" : "ulong";
  }

  void define(const std::string& macro, std::int64_t value) {
    text += "#define " + macro + ' ' + std::to_string(value) + '\n';
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
