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
#include "../core/half.hpp"
#include "../lanes/exact_ints.hpp"
#include "../lanes/narrow.hpp"
#include "../ops/chain.hpp"
#include "../ops/narrow_needs.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// The lanes of fewer than 32 bits, in the order in which they are tried.
enum class narrow_lane : std::uint8_t { none, uint8, int8, int16, uint16, float16 };

template <std::same_as<narrow_lane>... Lane>
constexpr unsigned lane_set(Lane... lane) {
  return (0U | ... | (1U << static_cast<unsigned>(lane)));
}

// Those that hold every element of a format.
template <class Format, class S = typename Format::storage>
consteval unsigned narrow_lanes_for() {
  using enum narrow_lane;
  if (std::same_as<Format, plain<bool>>) return lane_set(uint8, int8, int16, uint16, float16);
  if (std::same_as<Format, plain<lanewise::float16>>) return lane_set(float16);
  if (!plain_integer<Format> || sizeof(S) > 2) return 0;
  if (sizeof(S) == 2) return lane_set(std::is_signed_v<S> ? int16 : uint16);
  return std::is_signed_v<S> ? lane_set(int8, int16) : lane_set(uint8, int16, uint16);
}

// What the choice needs to know of a format. `|` joins the facts of several.
struct format_facts {
  int integer_bits;  // that hold every element in two's complement; 0 unless all are plain integers
  bool has_wide;     // a plain integer of 32 or 64 bits, which float32 does not hold
  bool has_64_bits;  // a plain integer that double does not hold either
  bool has_double;
  bool has_bool;
  unsigned narrow_lanes = 0;  // a lane_set

  friend constexpr format_facts operator|(format_facts a, format_facts b) {
    const int widest = a.integer_bits < b.integer_bits ? b.integer_bits : a.integer_bits;
    return {a.integer_bits == 0 || b.integer_bits == 0 ? 0 : widest,
            a.has_wide || b.has_wide,
            a.has_64_bits || b.has_64_bits,
            a.has_double || b.has_double,
            a.has_bool || b.has_bool,
            a.narrow_lanes & b.narrow_lanes};
  }
};

template <class Format>
inline constexpr format_facts facts_of{
    integer_bits_of<Format>,           integer_bits_of<Format> >= 32,
    integer_bits_of<Format> >= 64,     std::same_as<Format, plain<double>>,
    std::same_as<Format, plain<bool>>, narrow_lanes_for<Format>()};

// What it needs to know of an op, a chain or a user's functor.
struct op_facts {
  integer_needs needs;  // for the call's inputs
  bool gives_mask = false;
  bool takes_doubles = true;
  bool only_converts = false;  // identity, which would round twice if it went through double
  narrow_needs narrow{};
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
  // These two change no result, and a back end or a caller is free to ignore them.
  narrow_lane narrow = narrow_lane::none;
  bool never_overflows = false;  // no step of the integers reaches their limits

  // Whether these lanes give the results of the wanted ones.
  [[nodiscard]] constexpr bool serves(const arithmetic& wanted) const {
    return kind == wanted.kind && bits >= wanted.bits &&
           (narrow == narrow_lane::none || narrow == wanted.narrow);
  }
};

inline constexpr arithmetic in_floats{lane_kind::floats, 32};
inline constexpr arithmetic in_doubles{lane_kind::doubles, 64};

// The narrowest integer lanes that have so many bits, or the widest that there are.
constexpr arithmetic in_integers(int bits) { return {lane_kind::integers, 32 * limbs_for(bits)}; }

// Adds the narrow lanes, if any, that give the same results as those of an elementwise call.
constexpr arithmetic with_narrow_lanes(arithmetic how, format_facts inputs, format_facts outputs,
                                       const narrow_needs& op) {
  using enum narrow_lane;
  const auto holds = [&](narrow_lane lane) {
    return ((inputs | outputs).narrow_lanes & lane_set(lane)) != 0;
  };
  if (how.kind == lane_kind::floats) {
    if (op.on_halves && holds(float16) && !inputs.has_bool && (op.gives_mask || !outputs.has_bool))
      how.narrow = float16;
  } else if (op.on_integers) {
    const bool takes_inputs = op.operand_bits == inputs.integer_bits;
    // Unsigned lanes saturate a negative result to 0, which a bool would show.
    const bool may_be_unsigned =
        takes_inputs &&
        (!outputs.has_bool || (op.result_bits == inputs.integer_bits && !op.is_limited));
    how.narrow = holds(uint8) && may_be_unsigned                           ? uint8
                 : holds(int8) && takes_inputs                             ? int8
                 : holds(int16) && (takes_inputs || op.operand_bits <= 16) ? int16
                 : holds(uint16) && may_be_unsigned                        ? uint16
                                                                           : none;
    how.never_overflows = op.result_bits <= (how.narrow == none    ? how.bits
                                             : how.narrow == int16 ? 16
                                                                   : 0);
  }
  return how;
}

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
  if (is_exact) {
    const int bits = op.needs.lanes < all.integer_bits ? all.integer_bits : op.needs.lanes;
    return with_narrow_lanes(in_integers(bits), inputs, outputs, op.narrow);
  }

  const bool would_lose_digits = inputs.integer_bits != 0
                                     ? all.has_wide
                                     : inputs.has_wide && (op.gives_mask || outputs.has_wide);
  if (would_lose_digits && op.takes_doubles && !(op.only_converts && end == ending::stored))
    return {lane_kind::doubles, 64, all.has_64_bits};
  if (all.has_double) return in_doubles;
  return end == ending::stored ? with_narrow_lanes(in_floats, inputs, outputs, op.narrow)
                               : in_floats;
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
  static constexpr auto backend() {
    using enum narrow_lane;
    if constexpr (How.narrow == float16 && computes_halves<B>) {
      return std::type_identity<typename B::for_halves>{};
    } else if constexpr (How.narrow == none || How.narrow == float16 || B::width == 1) {
      return std::type_identity<B>{};
    } else {
      using Byte = std::conditional_t<How.narrow == int8, std::int8_t, std::uint8_t>;
      using Pair = std::conditional_t<How.narrow == int16, std::int16_t, std::uint16_t>;
      return std::type_identity<
          narrow_backend<std::conditional_t<(How.narrow < int16), Byte, Pair>, B>>{};
    }
  }
  using lanes_backend = typename decltype(backend())::type;

  static constexpr auto values() {
    if constexpr (How.kind == lane_kind::integers) {
      constexpr bool wraps = How.never_overflows && B::width > 1;
      constexpr int limbs = has_narrow_lanes<lanes_backend> ? 1 : limbs_for(How.bits);
      return std::type_identity<
          exact_ints<limbs, std::conditional_t<wraps, roomy<lanes_backend>, lanes_backend>>>{};
    } else if constexpr (How.kind == lane_kind::doubles) {
      return std::type_identity<real_lanes<B, double>>{};
    } else {
      return std::type_identity<floats<lanes_backend>>{};
    }
  }
  using type = typename decltype(values())::type;
};

// The values that ops see on back end B.
template <class B, arithmetic How>
using values_of = typename values_on<B, How>::type;

}  // namespace lanewise::detail::inline LANEWISE_ISA
