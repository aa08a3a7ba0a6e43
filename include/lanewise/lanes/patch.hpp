// The one branch that a kernel may take: a straight path for common inputs, and another for rare.
#pragma once

#include <cstdint>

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

// Out of line and through memory, so that it takes no registers from the loop around it. A register
// at a time, which is a quarter of the code to compile.
template <class Kernel, class T, class One>
LANEWISE_SPARES_REGISTERS void patch_rare_lanes(register_of<T, One>* registers, int count) {
  using test = typename Kernel::rare_test;
#pragma GCC unroll 1
  for (int i = 0; i < count; ++i) {
    const lanes<T, One> x{group_of<T, One>{{registers[i]}}};
    const auto is_rare = test::key(x) > test::limit;
    if constexpr (requires { Kernel::mixed(x, is_rare); }) {
      // The kernel's own form of the choice below, if its two paths share steps.
      registers[i] = Kernel::mixed(x, is_rare).raw.at[0];
    } else {
      // The common path sees 1 in the rare lanes, as their values could send it to microcode.
      registers[i] =
          select(is_rare, Kernel::rare(x), Kernel::common(select(is_rare, 1, x))).raw.at[0];
    }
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
      patch_rare_lanes<Kernel, T, one_register<B>>(in_memory.raw.at, B::registers);
      return in_memory;
    }
    return Kernel::common(x);
  } else {
    // One lane to a value: the back end runs, or records, a true branch.
    return lanes<T, B>{typename lanes<T, B>::group{
        B::branch((test::key(x) > test::limit).raw.at[0], [&] { return Kernel::rare(x).raw.at[0]; },
                  [&] { return Kernel::common(x).raw.at[0]; })}};
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
