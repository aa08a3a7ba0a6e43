// lanes<T, Backend>: the values that ops and users' functors compute on.
//
// One lanes value spans Backend::registers registers, and every step is applied to each in turn, so
// that independent work always lies side by side for the processor to overlap. lanes/backend.hpp
// says what a back end must have.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "backend.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

template <class T>
concept number = std::is_arithmetic_v<T>;

// Calls make(i) for each register of a group.
template <int Count, class Make>
LANEWISE_INLINE auto each_register(const Make& make) {
  using group = register_group<decltype(make(0)), Count>;
  static_assert(Count == 1 || Count == 2 || Count == 4);
  if constexpr (Count == 1) {
    return group{{make(0)}};
  } else if constexpr (Count == 2) {
    return group{{make(0), make(1)}};
  } else {
    return group{{make(0), make(1), make(2), make(3)}};
  }
}

// Written out, since a loop would keep the group in memory.
template <int Count, int First = 0, class Visit>
LANEWISE_INLINE void for_each_register(const Visit& visit) {
  visit(First);
  if constexpr (Count > First + 1) visit(First + 1);
  if constexpr (Count > First + 2) visit(First + 2);
  if constexpr (Count > First + 3) visit(First + 3);
  if constexpr (Count > First + 4) for_each_register<Count, First + 4>(visit);
}

// Builds lanes or a mask from a function of the register's index.
template <class Result, class Make>
LANEWISE_INLINE Result per_register(const Make& make) {
  auto group = each_register<Result::backend::registers>(make);
  if constexpr (keeps_abreast<typename Result::backend, decltype(group)>) {
    Result::backend::keep_abreast(group);
  }
  return Result{group};
}

}  // namespace detail::inline LANEWISE_ISA

inline namespace LANEWISE_ISA {

// The outcome of comparing lanes<T, Backend>, for lw::select.
template <class T, class Backend>
struct mask {
  using value_type = T;
  using backend = Backend;

  detail::register_group<typename Backend::mask_register, Backend::registers> raw;

  LANEWISE_INLINE friend mask operator&(const mask& a, const mask& b) {
    return detail::per_register<mask>(
        [&](int i) { return Backend::both(a.raw.at[i], b.raw.at[i]); });
  }
  LANEWISE_INLINE friend mask operator|(const mask& a, const mask& b) {
    return detail::per_register<mask>(
        [&](int i) { return Backend::either(a.raw.at[i], b.raw.at[i]); });
  }
  LANEWISE_INLINE friend mask operator!(const mask& a) {
    return detail::per_register<mask>([&](int i) { return Backend::opposite(a.raw.at[i]); });
  }
  LANEWISE_INLINE friend mask operator&&(const mask& a, const mask& b) { return a & b; }
  LANEWISE_INLINE friend mask operator||(const mask& a, const mask& b) { return a | b; }
};

// T is float, std::int32_t, or double where the back end has it. Each floating-point operation
// rounds once, whatever the compiler's flags; integer operations wrap.
template <class T, class Backend>
struct lanes {
  static_assert(detail::has_narrow_lanes<Backend> || detail::any_backend<Backend>,
                "lanewise: this is not a back end");

  using value_type = T;
  using backend = Backend;
  using mask_type = mask<T, Backend>;
  using group = detail::group_of<T, Backend>;

  group raw;  // for lanes/ alone

  LANEWISE_INLINE lanes() : lanes(0) {}
  LANEWISE_INLINE explicit lanes(const group& registers) : raw{registers} {}
#if defined(__ARM_NEON) && !defined(__clang__)
  // GCC would move a copy of the whole through four neighbouring registers.
  LANEWISE_INLINE lanes(const lanes& other)
      : raw{detail::each_register<Backend::registers>([&](int i) { return other.raw.at[i]; })} {}
  lanes& operator=(const lanes&) = default;
#endif

  template <detail::number N>
    requires(std::floating_point<T> || std::integral<N>)
  LANEWISE_INLINE lanes(N value)
      : raw{detail::each_register<Backend::registers>(
            [same = Backend::splat(static_cast<T>(value))](int) { return same; })} {}

  LANEWISE_INLINE friend lanes operator+(const lanes& a, const lanes& b) {
    return detail::per_register<lanes>(
        [&](int i) { return Backend::add(a.raw.at[i], b.raw.at[i]); });
  }
  LANEWISE_INLINE friend lanes operator-(const lanes& a, const lanes& b) {
    return detail::per_register<lanes>(
        [&](int i) { return Backend::sub(a.raw.at[i], b.raw.at[i]); });
  }
  LANEWISE_INLINE friend lanes operator*(const lanes& a, const lanes& b) {
    return detail::per_register<lanes>(
        [&](int i) { return Backend::mul(a.raw.at[i], b.raw.at[i]); });
  }
  LANEWISE_INLINE friend lanes operator/(const lanes& a, const lanes& b)
    requires std::floating_point<T>
  {
    return detail::per_register<lanes>(
        [&](int i) { return Backend::div(a.raw.at[i], b.raw.at[i]); });
  }
  LANEWISE_INLINE friend lanes operator+(const lanes& a) { return a; }
  LANEWISE_INLINE friend lanes operator-(const lanes& a) {
    if constexpr (std::integral<T>) {
      return 0 - a;
    } else {
      return detail::per_register<lanes>([&](int i) { return Backend::neg(a.raw.at[i]); });
    }
  }

  LANEWISE_INLINE lanes& operator+=(const lanes& b) { return *this = *this + b; }
  LANEWISE_INLINE lanes& operator-=(const lanes& b) { return *this = *this - b; }
  LANEWISE_INLINE lanes& operator*=(const lanes& b) { return *this = *this * b; }
  LANEWISE_INLINE lanes& operator/=(const lanes& b) { return *this = *this / b; }

  LANEWISE_INLINE friend mask_type operator==(const lanes& a, const lanes& b) {
    return detail::per_register<mask_type>(
        [&](int i) { return Backend::equal(a.raw.at[i], b.raw.at[i]); });
  }
  LANEWISE_INLINE friend mask_type operator<(const lanes& a, const lanes& b) {
    return detail::per_register<mask_type>(
        [&](int i) { return Backend::less(a.raw.at[i], b.raw.at[i]); });
  }
  LANEWISE_INLINE friend mask_type operator<=(const lanes& a, const lanes& b) {
    if constexpr (std::integral<T>) {
      return !(b < a);
    } else {
      return detail::per_register<mask_type>(
          [&](int i) { return Backend::less_equal(a.raw.at[i], b.raw.at[i]); });
    }
  }
  LANEWISE_INLINE friend mask_type operator!=(const lanes& a, const lanes& b) { return !(a == b); }
  LANEWISE_INLINE friend mask_type operator>(const lanes& a, const lanes& b) { return b < a; }
  LANEWISE_INLINE friend mask_type operator>=(const lanes& a, const lanes& b) { return b <= a; }

  LANEWISE_INLINE friend lanes operator&(const lanes& a, const lanes& b) {
    return a.bitwise([&](auto i) { return Backend::bit_and(a.raw.at[i], b.raw.at[i]); });
  }
  LANEWISE_INLINE friend lanes operator|(const lanes& a, const lanes& b) {
    return a.bitwise([&](auto i) { return Backend::bit_or(a.raw.at[i], b.raw.at[i]); });
  }
  LANEWISE_INLINE friend lanes operator^(const lanes& a, const lanes& b) {
    return a.bitwise([&](auto i) { return Backend::bit_xor(a.raw.at[i], b.raw.at[i]); });
  }

  // The count is from 0 to 31. Shifting right copies the sign bit.
  LANEWISE_INLINE friend lanes operator<<(const lanes& a, int count) {
    return a.bitwise([&](auto i) { return Backend::shift_left(a.raw.at[i], count); });
  }
  LANEWISE_INLINE friend lanes operator>>(const lanes& a, int count) {
    return a.bitwise([&](auto i) { return Backend::shift_right(a.raw.at[i], count); });
  }

 private:
  // Float lanes have these operators only to say what is wrong.
  template <class Make>
  [[nodiscard]] LANEWISE_INLINE lanes bitwise(const Make& make) const {
    static_assert(std::is_integral_v<T>,
                  "lanewise: &, |, ^, << and >> need integer lanes, and a functor is given floats: "
                  "use lw::convert<std::int32_t>(v)");
    if constexpr (std::integral<T>) return detail::per_register<lanes>(make);
    return *this;
  }
};

}  // namespace LANEWISE_ISA

namespace detail::inline LANEWISE_ISA {

template <class B>
using floats = lanes<float, B>;
template <class B>
using doubles = lanes<double, B>;
template <class B>
using ints = lanes<std::int32_t, B>;

template <class V>
concept any_lanes = std::same_as<V, lanes<typename V::value_type, typename V::backend>>;

}  // namespace detail::inline LANEWISE_ISA
}  // namespace lanewise
