// How a call's elements get from its inputs to its outputs. Typed calls decide this at compile
// time, and workloads and OpenCL at run time, all by the rules here.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "../codecs/exact_integer.hpp"
#include "../codecs/floating.hpp"
#include "../core/config.hpp"
#include "../lanes/exact_ints.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// What the choice needs to know of a format, or of all the formats of a call.
struct format_facts {
  int integer_bits;  // that hold every element in two's complement; 0 unless all are plain integers
  bool has_double;

  friend constexpr format_facts operator|(format_facts a, format_facts b) {
    const int widest = a.integer_bits < b.integer_bits ? b.integer_bits : a.integer_bits;
    return {a.integer_bits == 0 || b.integer_bits == 0 ? 0 : widest, a.has_double || b.has_double};
  }
};

template <class Format>
inline constexpr format_facts facts_of{integer_bits_of<Format>,
                                       std::same_as<Format, plain<double>>};

// What a call computes in, unless it is exact.
template <bool HasDouble>
using real_for = std::conditional_t<HasDouble, double, float>;

enum class arithmetic : std::uint8_t {
  none,      // a copy, bit for bit
  integers,  // exact_ints
  floats,
  doubles,
};

struct method {
  arithmetic kind;
  int limbs;  // for integers
};

// `all` covers the inputs and the outputs. `bits_into_last` is how many bits the values that reach
// the last op of a chain need (see ops/chain.hpp), or 0 for an op that has no integer meaning.
constexpr method choose_method(format_facts all, int bits_into_last) {
  if (all.integer_bits == 0 || bits_into_last == 0) {
    return {all.has_double ? arithmetic::doubles : arithmetic::floats, 0};
  }
  return {arithmetic::integers,
          limbs_for(bits_into_last < all.integer_bits ? all.integer_bits : bits_into_last)};
}

// Whether to compute the 256 results of an 8-bit input once, and look them up. Bytes are looked up
// a vector at a time, but wider results one by one, which beats only a kernel that also works one
// by one.
constexpr bool prefers_table(int operands, std::int64_t in_size, std::int64_t out_size,
                             bool computes_on_vectors) {
  return operands == 2 && in_size == 1 && out_size <= 8 && (out_size == 1 || !computes_on_vectors);
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
