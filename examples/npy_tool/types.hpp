#pragma once

// The element types that the tool picks, for numbers from the command line and for results.
// Failures throw std::runtime_error.

#include <cstddef>
#include <vector>

#include "array_view.hpp"
#include "options.hpp"

namespace npy_tool {

// Booleans count, and quantized integers do not.
bool is_plain_integer(const array_view& v);

// Whether float32 lacks the precision for its elements.
bool needs_doubles(const array_view& v);

struct typed_numbers {
  lanewise::data_type type;
  std::vector<std::byte> bytes;
};

// Whole numbers beside integers take the narrowest integer type, which keeps the call exact and
// does not widen it. Others are float32, or float64 if the call is in doubles.
typed_numbers stored(const argument& numbers, bool beside_integers, bool in_doubles);

// Whether every number is written as an integer.
bool is_whole(const argument& numbers);

// Whether the op gives whole numbers when its input and its operand are whole.
bool keeps_whole(const op_call& call);

// Whether the type is a float, or has every one of the numbers.
bool holds(lanewise::data_type type, const argument& numbers);

// A type that holds the values of both, or else `real`.
lanewise::data_type common_type(lanewise::data_type a, lanewise::data_type b,
                                lanewise::data_type real);

}  // namespace npy_tool
