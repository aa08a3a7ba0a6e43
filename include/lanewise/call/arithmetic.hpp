// The one choice of a call's arithmetic: wide enough to be right, and no wider. Elementwise calls
// and reductions, typed or in a workload, on the CPU or on OpenCL, all ask choose_arithmetic, and
// all reach the lanes that it names through visit_arithmetic.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "../codecs/exact_integer.hpp"
#include "../codecs/floating.hpp"
#include "../core/config.hpp"
#include "../lanes/exact_ints.hpp"
#include "../ops/chain.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// What the choice needs to know of a format. `|` joins the facts of several.
struct format_facts {
  int integer_bits;  // that hold every element in two's complement; 0 unless all are plain integers
  bool has_wide;     // a plain integer of 32 or 64 bits, which float32 does not hold
  bool has_64_bits;  // a plain integer that double does not hold either
  bool has_double;
  bool has_bool;

  friend constexpr format_facts operator|(format_facts a, format_facts b) {
    const int widest = a.integer_bits < b.integer_bits ? b.integer_bits : a.integer_bits;
    return {a.integer_bits == 0 || b.integer_bits == 0 ? 0 : widest, a.has_wide || b.has_wide,
            a.has_64_bits || b.has_64_bits, a.has_double || b.has_double, a.has_bool || b.has_bool};
  }
};

template <class Format>
inline constexpr format_facts facts_of{
    integer_bits_of<Format>, integer_bits_of<Format> >= 32, integer_bits_of<Format> >= 64,
    std::same_as<Format, plain<double>>, std::same_as<Format, plain<bool>>};

// What it needs to know of an op, a chain or a user's functor.
struct op_facts {
  integer_needs needs;  // for the call's inputs
  bool gives_mask = false;
  bool takes_doubles = true;
  bool only_converts = false;  // identity: the formats round once, which a wider step could spoil
};

// What becomes of the op's results.
enum class ending : std::uint8_t {
  stored,    // elementwise
  folded,    // into a sum, a mean or an extreme
  located,   // the output holds an index, and so has no say
  rescaled,  // softmax and the norms, which have no integer meaning
};

enum class lane_kind : std::uint8_t {
  none,  // a copy, bit for bit
  integers,
  floats,
  doubles,
};

struct arithmetic {
  lane_kind kind;
  int bits;  // of a lane
  // Whether doubles stand in for 64-bit integers. The data must then pass call/double_range.hpp.
  bool is_guarded = false;

  // Whether these lanes give the results of the wanted ones.
  [[nodiscard]] constexpr bool serves(const arithmetic& wanted) const {
    return kind == wanted.kind && bits >= wanted.bits;
  }
};

inline constexpr arithmetic in_floats{lane_kind::floats, 32};
inline constexpr arithmetic in_doubles{lane_kind::doubles, 64};

// The narrowest integer lanes that have so many bits, or the widest that there are.
constexpr arithmetic in_integers(int bits) { return {lane_kind::integers, 32 * limbs_for(bits)}; }

constexpr arithmetic choose_arithmetic(format_facts inputs, format_facts outputs, op_facts op,
                                       ending end) {
  if (end == ending::located) outputs = inputs;
  const format_facts all = inputs | outputs;

  // A stored result may be truncated and saturated early, as its output will do that anyway. Any
  // other must be exact, and so must one that becomes a bool: 0.5 is true.
  const bool is_exact =
      all.integer_bits != 0 && end != ending::rescaled &&
      (end == ending::stored && !outputs.has_bool ? op.needs.lanes : op.needs.result) != 0;
  if (is_exact && end != ending::stored) return in_integers(op.needs.result);
  if (is_exact)
    return in_integers(op.needs.lanes < all.integer_bits ? all.integer_bits : op.needs.lanes);

  const bool would_lose_digits = inputs.integer_bits != 0
                                     ? all.has_wide
                                     : inputs.has_wide && (op.gives_mask || outputs.has_wide);
  if (would_lose_digits && op.takes_doubles && !(op.only_converts && end == ending::stored))
    return {lane_kind::doubles, 64, all.has_64_bits};
  return all.has_double ? in_doubles : in_floats;
}

// Returns visit.operator()<How>() for the first of the candidates that serves, or else the last.
// A caller lists those that it has code for, the narrower integers first.
template <arithmetic First, arithmetic... Others, class Visit>
LANEWISE_FOLDS auto visit_arithmetic([[maybe_unused]] const arithmetic& wanted,
                                     const Visit& visit) {
  if constexpr (sizeof...(Others) != 0) {
    if (!First.serves(wanted)) return visit_arithmetic<Others...>(wanted, visit);
  }
  return visit.template operator()<First>();
}

// B's lanes of float or double.
template <class B, class Real>
using real_lanes =
    lanes<Real, std::conditional_t<std::same_as<Real, double>, typename B::for_doubles, B>>;

// A struct, since GCC 12 crashes on an alias that looks into `How`.
template <class B, arithmetic How>
struct values_on {
  using reals = real_lanes<B, std::conditional_t<How.kind == lane_kind::doubles, double, float>>;
  using type = std::conditional_t<How.kind == lane_kind::integers,
                                  exact_ints<limbs_for(How.bits), B>, reals>;
};

// The values that ops see on back end B.
template <class B, arithmetic How>
using values_of = typename values_on<B, How>::type;

}  // namespace lanewise::detail::inline LANEWISE_ISA
