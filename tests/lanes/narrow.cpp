// Lanes of 8 and 16 bits, each step against 64-bit integers.
#include "support/catch.hpp"
#include "support/random.hpp"

#include <lanewise/lanes/memory.hpp>
#include <lanewise/lanes/narrow.hpp>
#include <lanewise/lanes/native.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>

#ifndef LANEWISE_SCALAR_ONLY
namespace support::narrow_lanes_tests {

namespace detail = lanewise::detail;
using lanewise::native;

template <class T>
std::int64_t saturated(std::int64_t x) {
  constexpr std::int64_t low{std::numeric_limits<T>::min()};
  constexpr std::int64_t high{std::numeric_limits<T>::max()};
  return x < low ? low : x > high ? high : x;
}

template <class T>
void check_lanes_of() {
  using N = detail::narrow_backend<T, native>;
  using V = detail::ints<N>;
  random rng{sizeof(T)};
  int wrong = 0;
  for (int round = 0; round < 200; ++round) {
    T a[64];
    T b[64];
    for (T* values : {a, b}) {
      for (int i = 0; i < 64; ++i) {
        const std::int64_t choices[] = {rng.between(-70000, 70000), rng.between(-200, 300)};
        values[i] = static_cast<T>(rng.one_in(2) ? std::int64_t{rng.bits()}
                                                 : saturated<T>(rng.pick(choices)));
      }
    }
    const V x = detail::load<T, N>(reinterpret_cast<const std::byte*>(a));
    const V y = detail::load<T, N>(reinterpret_cast<const std::byte*>(b));
    const auto expect = [&]<class S>(S, const V& got, auto exact) {
      S out[64];
      detail::store<S, N>(reinterpret_cast<std::byte*>(out), got);
      for (int i = 0; i < N::width; ++i)
        wrong += out[i] != saturated<S>(exact(std::int64_t{a[i]}, std::int64_t{b[i]}));
    };
    const auto by = [&](auto step) {
      return detail::per_register<V>([&](int i) { return step(x.raw.at[i], y.raw.at[i]); });
    };
    expect(T{}, by(N::saturating_add), [](auto p, auto q) { return p + q; });
    expect(T{}, by(N::saturating_sub), [](auto p, auto q) { return p - q; });
    expect(T{}, by(N::saturating_mul), [](auto p, auto q) { return p * q; });
    expect(T{}, x + y, [](auto p, auto q) { return static_cast<T>(p + q); });
    expect(T{}, detail::greater_of(x, y), [](auto p, auto q) { return p < q ? q : p; });
    expect(T{}, select(x < y || x == 7, x, y),
           [](auto p, auto q) { return p < q || p == 7 ? p : q; });
    if constexpr (sizeof(T) == 2) {
      expect(std::int8_t{}, x, [](auto p, auto) { return p; });
      expect(std::uint8_t{}, x, [](auto p, auto) { return p; });
    }

    std::uint32_t sum = 0;
    for (int i = 0; i < N::width; ++i) {
      sum += static_cast<std::uint32_t>(std::int64_t{a[i]});
    }
    const auto total = [](const detail::ints<native>& totals) {
      std::uint32_t each[std::size_t{native::width}];
      detail::store<std::int32_t, native>(reinterpret_cast<std::byte*>(each), totals);
      std::uint32_t all = 0;
      for (const std::uint32_t one : each) all += one;
      return all;
    };
    wrong += total(detail::add_sums(detail::ints<native>{0}, x)) != sum;
  }
  CHECK(wrong == 0);
}

TEST_CASE("narrow lanes saturate, compare, pack and sum as wide integers would", "[lanes]") {
  check_lanes_of<std::int8_t>();
  check_lanes_of<std::uint8_t>();
  check_lanes_of<std::int16_t>();
  check_lanes_of<std::uint16_t>();
}

}  // namespace support::narrow_lanes_tests
#endif
