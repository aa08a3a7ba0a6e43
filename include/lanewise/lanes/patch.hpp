// The one branch that a kernel may take: a straight path for common inputs, and another for rare.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "functions.hpp"
#include "lanes.hpp"
#include "one_register.hpp"
#include "primitives.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// A test of inputs: x is rare where key(x) > limit. Keys can be merged before they are compared.
template <std::int32_t LimitBits>
struct magnitude_above {
  static constexpr std::int32_t limit = LimitBits;

  template <class B>
  LANEWISE_INLINE static ints<B> key(const floats<B>& x) {
    return bits_of(absolute(x));
  }
};

struct not_positive_normal {
  // The sum wraps, which moves the positive normal floats to the bottom of the integers.
  static constexpr std::int32_t limit = -0x01000001;

  template <class B>
  LANEWISE_INLINE static ints<B> key(const floats<B>& x) {
    return bits_of(x) + infinity_bits;
  }
};

#if defined(__aarch64__) && defined(__ELF__)
#define LANEWISE_SPARES_REGISTERS __attribute__((noinline, flatten, aarch64_vector_pcs))
#else
#define LANEWISE_SPARES_REGISTERS __attribute__((noinline, flatten))
#endif

// A kernel may have rare inputs that are frequent in practice and share one result, such as the
// masked scores that exp turns into 0. Kernel::is_trivial(x) then picks them, Kernel::trivial_bits
// is the result, and they cost little more than common inputs.
template <class Kernel>
concept has_trivial_inputs = requires { Kernel::trivial_bits; };

template <class Kernel, class T, class B>
LANEWISE_INLINE bool any_rare_but_trivial(const lanes<T, B>& x) {
  using test = typename Kernel::rare_test;
  return B::any_above(select(Kernel::is_trivial(x), 0, test::key(x)).raw, test::limit);
}

// A kernel whose two paths share steps may choose between them itself, in Kernel::mixed(x,
// is_rare).
template <class Kernel, class T, class B>
concept mixes_paths = requires(lanes<T, B> x, ints<B> key) { Kernel::mixed(x, key > 0); };

// Out of line and through memory, so that it takes no registers from the loop around it. Part is a
// back end of fewer registers, which is less code to compile.
template <class Kernel, class T, class Part>
LANEWISE_SPARES_REGISTERS void patch_rare_lanes(register_of<T, Part>* registers, int count) {
  using test = typename Kernel::rare_test;
#pragma GCC unroll 1
  for (int first = 0; first < count; first += Part::registers) {
    auto x = per_register<lanes<T, Part>>([&](int i) { return registers[first + i]; });
    const auto is_rare = test::key(x) > test::limit;
    if constexpr (mixes_paths<Kernel, T, Part>) {
      x = Kernel::mixed(x, is_rare);
    } else {
      // The common path sees 1 in the rare lanes, as their values could send it to microcode.
      x = select(is_rare, Kernel::rare(x), Kernel::common(select(is_rare, 1, x)));
    }
    for_each_register<Part::registers>([&](int i) { registers[first + i] = x.raw.at[i]; });
  }
}

// Kernel::rare(x) in the lanes that Kernel::rare_test picks, and Kernel::common(x) in the others,
// so that no lane's result depends on its neighbours.
template <class Kernel, class T, class B>
LANEWISE_INLINE lanes<T, B> patched(const lanes<T, B>& x) {
  using test = typename Kernel::rare_test;
  if constexpr (B::width > 1) {
    if (B::any_above(test::key(x).raw, test::limit)) [[unlikely]] {
      if constexpr (has_trivial_inputs<Kernel>) {
        if (!any_rare_but_trivial<Kernel>(x)) {
          return from_bits(
              select(Kernel::is_trivial(x), Kernel::trivial_bits, bits_of(Kernel::common(x))));
        }
      }
      lanes<T, B> in_memory = x;
      // A mixed path is long, and one register's steps would wait for each other.
      using part = std::conditional_t<mixes_paths<Kernel, T, one_register<B>> && B::registers == 4,
                                      narrowed<B, 2>, one_register<B>>;
      patch_rare_lanes<Kernel, T, part>(in_memory.raw.at, B::registers);
      return in_memory;
    }
    return Kernel::common(x);
  } else {
    // One lane to a value: the back end runs, or records, a true branch.
    return lanes<T, B>{typename lanes<T, B>::group{
        B::branch((test::key(x) > test::limit).raw.at[0], [&] { return Kernel::rare(x).raw.at[0]; },
                  [&]() LANEWISE_INLINE_LAMBDA { return Kernel::common(x).raw.at[0]; })}};
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
