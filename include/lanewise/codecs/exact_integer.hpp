// The way between plain integers and exact_ints, which never goes through float.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../lanes/exact_ints.hpp"
#include "../lanes/memory.hpp"
#include "../lanes/one_register.hpp"
#include "boolean.hpp"
#include "format.hpp"
#include "int64.hpp"
#include "integer.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// bool counts as one.
template <class Format>
concept plain_integer =
    plain_format<Format> && std::integral<typename Format::storage> && decoder<Format>;

// The bits that hold each of a format's elements in two's complement, or 0 if they are no integers.
template <class Format, class S = typename Format::storage>
inline constexpr int integer_bits_of =
    plain_integer<Format> ? 8 * static_cast<int>(sizeof(S)) + (std::is_signed_v<S> ? 0 : 1) : 0;

// V has the limbs to hold every S.
template <class V, class S>
  requires(!has_narrow_lanes<typename V::backend>)
LANEWISE_INLINE V decode_exactly(const stored_lanes<S, typename V::backend>& stored) {
  using limb = typename V::limb_type;
  const auto extension = [](const limb& top) { return std::is_signed_v<S> ? top >> 31 : limb{0}; };
  return V::from_limbs([&](int i) -> limb {
    if constexpr (sizeof(S) == 8) {
      return i == 0 ? stored.low : i == 1 ? stored.high : extension(stored.high);
    } else if constexpr (std::same_as<S, bool>) {
      return i == 0 ? lesser_of(stored, 1) : 0;
    } else {
      return i == 0 ? stored : extension(stored);
    }
  });
}

// Saturates. The store does the rest of that for a type of less than 32 bits.
template <class S, int Limbs, class B>
LANEWISE_INLINE stored_lanes<S, B> encode_exactly(const exact_ints<Limbs, B>& x) {
  constexpr int kept = sizeof(S) == 8 ? 2 : 1;
  const auto stored = [](const auto& y) -> stored_lanes<S, B> {
    if constexpr (sizeof(S) == 8) {
      return {y.limb[0], y.limb[1]};
    } else {
      return y.limb[0];
    }
  };
  if constexpr (std::same_as<S, bool>) {
    return lanewise::select(x == 0, ints<B>{0}, 1);
  } else if constexpr (std::is_signed_v<S> || sizeof(S) < 4) {
    return stored(x.template resized<kept>());
  } else {
    using V = exact_ints<Limbs, B>;
    return stored(x.at_least(0).at_most(V::from_limbs([](int i) { return i < kept ? -1 : 0; })));
  }
}

// Narrow lanes hold an element as it is loaded, and the store saturates them.
template <class V, class S>
  requires has_narrow_lanes<typename V::backend>
LANEWISE_INLINE V decode_exactly(const stored_lanes<S, typename V::backend>& stored) {
  if constexpr (std::same_as<S, bool> && std::same_as<typename V::backend::lane, std::int8_t>) {
    return select(stored == 0, V{0}, V{1});
  } else {
    return V::from_limbs(
        [&](int) { return std::same_as<S, bool> ? lesser_of(stored, 1) : stored; });
  }
}

template <class S, has_narrow_lanes B>
LANEWISE_INLINE stored_lanes<S, B> encode_exactly(const exact_ints<1, B>& x) {
  if constexpr (std::same_as<S, bool>) return lanewise::select(x == 0, ints<B>{0}, 1);
  return x.top();
}

// exact_ints as they lie in a workload's tile: for each register's worth of elements, its limbs one
// after another. Back ends that differ only in their number of registers agree on that.
template <class V>
struct limb_format {
  struct storage {
    std::byte bytes[sizeof(V::limb) / sizeof(typename V::limb_type) * 4];
  };

  LANEWISE_INLINE static V read(const std::byte* from) {
    return V::from_limbs([&](int limb) {
      return per_register<ints<B>>(
          [&](int i) { return load<std::int32_t, One>(from + offset(i, limb)).raw.at[0]; });
    });
  }

  LANEWISE_INLINE static void write(std::byte* to, const V& x) {
    for_each_register<limbs>([&](int limb) {
      for_each_register<B::registers>([&](int i) {
        store<std::int32_t, One>(to + offset(i, limb),
                                 ints<One>{typename ints<One>::group{{x.limb[limb].raw.at[i]}}});
      });
    });
  }

 private:
  using B = typename V::backend;
  using One = one_register<B>;
  static constexpr int limbs = sizeof(storage) / 4;

  static constexpr int offset(int index, int limb) {
    return (index * limbs + limb) * 4 * One::width;
  }
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
