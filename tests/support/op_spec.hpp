// One row of the op table. It stands apart so that a file can read rows without the library.
#pragma once

#include <string_view>

namespace support {

struct op_spec {
  std::string_view name;
  double (*reference)(double);
  double max_ulp;          // over all float32 inputs, as within_bound reads it
  bool sign_only = false;  // every other bit is kept, even a NaN's payload
  double parameter = 0;    // of an op that takes one

  // Only the plain ops promise the same bits on every back end.
  [[nodiscard]] constexpr bool is_fast() const { return name.starts_with("fast::"); }

  // The math library lacks these, so on doubles they and their references round several times.
  [[nodiscard]] constexpr bool is_formula() const {
    return max_ulp == 2 || name.ends_with("sigmoid") || name.ends_with("silu");
  }
};

}  // namespace support
