// Calls on narrow lanes, and the short ways to quantize, against plain arithmetic on wide numbers.
// Most run only the kernel of a call, which compiles several times faster than all of `apply`.
#include "support/catch.hpp"
#include "support/flushing.hpp"
#include "support/guarded_memory.hpp"
#include "support/random.hpp"

#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <vector>

namespace support::narrow_tests {

namespace lw = lanewise;
namespace detail = lw::detail;
using detail::narrow_lane;
using i8 = std::int8_t;
using u8 = std::uint8_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

constexpr bool has_vectors = lw::native::width > 1;
constexpr std::size_t count = 65536;

template <class Op, class Out, class... In>
using choice = detail::typed_arithmetic<lw::native, Op, detail::ending::stored,
                                        detail::type_list<In...>, detail::type_list<Out>>;

// Runs the usual kernel over `length` elements. The output comes last in both lists.
template <class Out, class... In, class Op>
void run_kernel(const Op& op, std::initializer_list<void*> data, std::size_t length = count,
                const lw::quantization* parameters = nullptr) {
  using V = detail::values_of<lw::native, choice<Op, Out, In...>::usual>;
  const void* const formats[] = {parameters, parameters, parameters, parameters};
  std::byte* at[4]{};
  std::ranges::transform(data, at, [](void* p) { return static_cast<std::byte*>(p); });
  const detail::kernel k =
      detail::pipeline<V, Op, detail::type_list<In...>, detail::type_list<Out>>::erased(&op,
                                                                                        formats);
  k.run(k, {at, static_cast<i64>(length)});
}

// Integers, with their types erased.

struct integer_type {
  std::size_t size;
  i64 low;
  i64 high;  // 1 for a bool

  [[nodiscard]] i64 read(const std::vector<std::byte>& bytes, std::size_t i) const {
    i64 bits = 0;
    std::memcpy(&bits, &bytes[i * size], size);
    return high == 1 ? i64{bits != 0} : bits > high ? bits + 2 * low : bits;
  }
};

template <class T>
constexpr integer_type type_of{sizeof(T), std::numeric_limits<T>::min(),
                               std::numeric_limits<T>::max()};

// For bytes, the two sides together give every pair. For 16 bits, the first gives every value, and
// the second meets them with edges and random values.
std::vector<std::byte> integer_inputs(const integer_type& type, int side) {
  std::vector<std::byte> bytes(count * type.size);
  random rng{1};
  const i64 edges[] = {type.low, type.low + 1, -1, 0, 1, 2, 181, 182, 255, 256, type.high};
  for (std::size_t i = 0; i < count; ++i) {
    i64 value = static_cast<i64>(side == 0 ? i : i >> 8);
    if (type.size > 1 && side != 0) value = rng.one_in(2) ? rng.pick(edges) : i64{rng.bits()};
    if (type.size > 2 && side == 0) value = rng.one_in(9) ? rng.pick(edges) : i64{rng.bits()};
    std::memcpy(&bytes[i * type.size], &value, type.size);
  }
  return bytes;
}

using exact_function = i64 (*)(i64, i64);

void check_integers(int line, const integer_type (&types)[3], exact_function exact, const void* op,
                    void (*run)(const void*, void*, void*, void*)) {
  std::vector<std::byte> a = integer_inputs(types[0], 0);
  std::vector<std::byte> b = integer_inputs(types[1], 1);
  const integer_type& out = types[2];
  std::vector<std::byte> results(count * out.size);
  run(op, a.data(), b.data(), results.data());
  int wrong = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const i64 value = exact(types[0].read(a, i), types[1].read(b, i));
    wrong += out.high == 1 ? results[i] != std::byte{value != 0}
                           : out.read(results, i) != std::clamp(value, out.low, out.high);
  }
  CAPTURE(line);
  CHECK(wrong == 0);
}

// B is void for an op of one input.
template <narrow_lane Lane, class A, class B, class Out, class Op>
void check(const Op& op, exact_function exact, int line = __builtin_LINE()) {
  using Second = std::conditional_t<std::is_void_v<B>, A, B>;
  check_integers(
      line, {type_of<A>, type_of<Second>, type_of<Out>}, exact, &op,
      [](const void* f, void* a, [[maybe_unused]] void* b, void* out) {
        using lw::plain;
        if constexpr (std::is_void_v<B>) {
          static_assert(!has_vectors || choice<Op, plain<Out>, plain<A>>::usual.narrow == Lane);
          run_kernel<plain<Out>, plain<A>>(*static_cast<const Op*>(f), {a, out});
        } else {
          static_assert(!has_vectors ||
                        choice<Op, plain<Out>, plain<A>, plain<B>>::usual.narrow == Lane);
          run_kernel<plain<Out>, plain<A>, plain<B>>(*static_cast<const Op*>(f), {a, b, out});
        }
      });
}

i64 sum(i64 a, i64 b) { return a + b; }
i64 difference(i64 a, i64 b) { return a - b; }
i64 product(i64 a, i64 b) { return a * b; }
i64 squared(i64 a, i64 b) { return (a - b) * (a - b); }
i64 is_less(i64 a, i64 b) { return a < b ? 1 : 0; }
i64 same(i64 a, i64 /*b*/) { return a; }

TEST_CASE("narrow integer lanes give the exact result, saturated once", "[codecs][narrow]") {
  using enum narrow_lane;
  check<uint8, u8, u8, u8>(lw::add, sum);
  check<uint8, u8, u8, u8>(lw::squared_difference, squared);
  check<uint8, u8, u8, bool>(lw::less, is_less);
  check<uint8, bool, bool, bool>(lw::bitwise_xor, [](i64 a, i64 b) { return a ^ b; });
  check<uint8, u8, u8, u8>(lw::sub | lw::clamp(-9, 300), difference);
  check<int8, i8, bool, i8>(lw::sub, difference);
  check<int8, i8, i8, i8>(lw::mul | lw::relu, [](i64 a, i64 b) { return a * b < 0 ? 0 : a * b; });
  check<int8, i8, void, i8>(lw::abs, [](i64 a, i64) { return a < 0 ? -a : a; });
  check<int16, u8, u8, bool>(lw::sub, difference);
  check<int16, u8, u8, u8>(lw::sub | lw::abs, [](i64 a, i64 b) { return a < b ? b - a : a - b; });
  check<int16, i8, u8, i8>(lw::maximum, [](i64 a, i64 b) { return a < b ? b : a; });
  check<int16, i8, i8, i16>(lw::mul, product);
  check<int16, i16, i16, i16>(lw::squared_difference, squared);
  check<int16, i16, void, i16>(lw::neg, [](i64 a, i64) { return -a; });
  check<int16, i16, void, u8>(lw::identity, same);
  check<int16, i16, void, i16>(lw::clamp(-1e9, -7), [](i64 a, i64) { return a < -7 ? a : -7; });
  check<uint16, u16, u8, u16>(lw::mul, product);
  check<uint16, u16, u16, u8>(lw::sub, difference);
  check<uint16, u16, u16, bool>(lw::less, is_less);
}

TEST_CASE("what narrow lanes cannot hold takes wider ones", "[codecs][narrow]") {
  using enum narrow_lane;
  check<none, u8, u8, u16>(lw::sub | lw::square, squared);
  check<none, u8, void, u8>(lw::clamp(-5, -1) | lw::neg, [](i64, i64) -> i64 { return 1; });
  check<none, u16, u16, bool>(lw::sub, difference);
  check<none, i16, i16, i32>(lw::mul, product);
  check<none, u16, u16, i32>(lw::mul, product);
  check<none, i32, i32, i32>(lw::sub, difference);
}

// float16

bool is_same(lw::float16 a, lw::float16 b) {
  return a.bits() == b.bits() || ((a.bits() & 0x7fff) > 0x7c00 && (b.bits() & 0x7fff) > 0x7c00);
}

// Every value meets edges, its own neighbours, and random values. The reference is float32.
void check_halves(int line, int rounds, const void* op, float (*exact)(const void*, float, float),
                  void (*run)(const void*, void*, void*, void*)) {
  constexpr u16 edges[] = {0, 1, 0x3ff, 0x400, 0x3c00, 0x3c01, 0x7bff, 0x7c00, 0x7c01, 0x7e00};
  std::vector<lw::float16> a(count);
  std::vector<lw::float16> b(count);
  std::vector<lw::float16> out(count);
  random rng{2};
  int wrong = 0;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t bits = rng.bits();
      const std::size_t other = bits % 8 == 0   ? rng.pick(edges)
                                : bits % 8 == 1 ? i + bits / 8 % 3
                                                : bits >> 8;
      a[i] = lw::float16::from_bits(static_cast<u16>(i));
      b[i] = lw::float16::from_bits(static_cast<u16>(other ^ (bits >> 31 << 15)));
    }
    wrong += !with_flushing(round % 2 == 1, [&] { run(op, a.data(), b.data(), out.data()); });
    for (std::size_t i = 0; i < count; ++i) {
      const float wide = exact(op, static_cast<float>(a[i]), static_cast<float>(b[i]));
      wrong += !is_same(out[i], lw::float16{wide});
    }
  }
  CAPTURE(line);
  CHECK(wrong == 0);
}

template <int Inputs, class Op>
void check_on_halves(const Op& op, int rounds, int line = __builtin_LINE()) {
  check_halves(
      line, rounds, &op,
      [](const void* f, float a, [[maybe_unused]] float b) -> float {
        if constexpr (Inputs == 1) {
          return (*static_cast<const Op*>(f))(a);
        } else {
          return (*static_cast<const Op*>(f))(a, b);
        }
      },
      [](const void* f, void* a, [[maybe_unused]] void* b, void* out) {
        using H = lw::plain<lw::float16>;
        if constexpr (Inputs == 1) {
          run_kernel<H, H>(*static_cast<const Op*>(f), {a, out});
        } else {
          static_assert(choice<Op, H, H, H>::usual.narrow == narrow_lane::float16);
          run_kernel<H, H, H>(*static_cast<const Op*>(f), {a, b, out});
        }
      });
}

#if defined(__aarch64__) && defined(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC) && \
    !defined(LANEWISE_SCALAR_ONLY)
TEST_CASE("float16 arithmetic gives float32's results, flushing or not", "[codecs][narrow]") {
  // These four meet 10^7 pairs between them.
  check_on_halves<2>(lw::add, 39);
  check_on_halves<2>(lw::sub, 39);
  check_on_halves<2>(lw::mul, 39);
  check_on_halves<2>(lw::div, 39);
  check_on_halves<2>(lw::minimum, 2);
  check_on_halves<2>(lw::maximum, 2);
  check_on_halves<2>(lw::mul | lw::relu, 2);
  check_on_halves<2>(lw::add | lw::clamp(0, 6), 2);
  check_on_halves<1>(lw::sqrt, 2);
  check_on_halves<1>(lw::reciprocal, 2);
  check_on_halves<1>(lw::square, 2);
  check_on_halves<1>(lw::abs, 2);
  check_on_halves<1>(lw::neg, 2);
}
#endif

// Through `apply`, which looks at the bounds.
TEST_CASE("a clamp of float16 keeps float32's zeros, with any bounds", "[codecs][narrow]") {
  const double bounds[] = {0.0, -0.0, 1e-10, -1e-10, 0.1, -7, 1e9, std::nan("")};
  constexpr u16 inputs[] = {0, 1, 0x2e66, 0x2e67, 0x4700, 0x7bff, 0x7c00, 0x7e00};
  lw::float16 x[64];
  lw::float16 y[64];
  for (std::size_t i = 0; i < 64; ++i)
    x[i] = lw::float16::from_bits(static_cast<u16>(inputs[i % 8] | (i & 8) << 12));
  int wrong = 0;
  for (const double low : bounds) {
    for (const double high : bounds) {
      wrong += !lw::apply(lw::clamp(low, high), lw::view(x), lw::view(y)).ok();
      for (std::size_t i = 0; i < 64; ++i)
        wrong += !is_same(y[i], lw::float16{lw::clamp(low, high)(static_cast<float>(x[i]))});
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("bfloat16 keeps its subnormals, flushing or not", "[codecs][narrow]") {
  std::vector<float> x(count);
  std::vector<lw::bfloat16> y(count);
  int wrong = 0;
  for (const std::uint32_t rest : {0x0000U, 0x7fffU, 0x8000U, 0x8001U}) {
    for (std::size_t i = 0; i < count; ++i)
      x[i] = std::bit_cast<float>(static_cast<std::uint32_t>(i << 16 | rest));
    for (const bool flushes : {false, true}) {
      with_flushing(flushes, [&] {
        run_kernel<lw::plain<lw::bfloat16>, lw::plain<float>>(lw::identity, {x.data(), y.data()});
      });
      for (std::size_t i = 0; i < count; ++i) {
        wrong += std::isnan(x[i]) ? !std::isnan(static_cast<float>(y[i]))
                                  : y[i].bits() != lw::bfloat16{x[i]}.bits();
      }
    }
  }
  run_kernel<lw::plain<float>, lw::plain<lw::bfloat16>>(lw::identity, {y.data(), x.data()});
  for (std::size_t i = 0; i < count; ++i)
    wrong += std::bit_cast<std::uint32_t>(x[i]) != std::uint32_t{y[i].bits()} << 16;
  CHECK(wrong == 0);
}

// Quantizing

// Of any size, and often with low bits near a multiple of 2^8 or 2^16, where a product with the
// reciprocal comes nearest to rounding wrongly.
float hard_scale(random& rng) {
  const int reach = rng.one_in(8) ? 100 : 10;
  auto bits = std::bit_cast<std::uint32_t>(std::abs(rng.with_exponent(-reach, reach)));
  if (!rng.one_in(4))
    bits = (bits & (rng.one_in(2) ? ~0xffU : ~0xffffU)) +
           static_cast<std::uint32_t>(rng.between(-12, 12));
  return std::bit_cast<float>(bits);
}

template <class T>
void check_quantizing(int rounds) {
  constexpr std::size_t length = 2048;
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const float rare[] = {infinity, -infinity, std::nanf(""), -std::nanf(""), 3e38f, -3e38f, -0.0f};
  random rng{3};
  std::vector<float> x(length);
  std::vector<T> y(length);
  int wrong = 0;
  for (int round = 0; round < rounds; ++round) {
    const integer_type& type = type_of<T>;
    const i64 zeros[] = {type.low, type.high, rng.between(type.low, type.high)};
    const bool to_even = rng.one_in(2);
    // The product with the reciprocal of each of these would round some byte wrongly.
    constexpr float known[] = {0x1.23fffep0f, 0x1.8ffffcp0f, 0x1.cdfffap0f};
    const lw::quantization q{round < 30 ? known[round % 3] : hard_scale(rng), rng.pick(zeros),
                             to_even ? lw::rounding::ties_to_even : lw::rounding::ties_away};
    // The four floats around each tie, and now and then one far out of range.
    for (std::size_t i = 0; i < length; i += 4) {
      const i64 step = sizeof(T) == 1 ? static_cast<i64>(i / 4) - 256
                                      : rng.between(type.low, type.high) - q.zero_point;
      const auto tie = std::bit_cast<std::uint32_t>((static_cast<float>(step) + 0.5f) * q.scale);
      for (std::uint32_t k = 0; k < 4; ++k) x[i + k] = std::bit_cast<float>(tie + k - 2);
      if (rng.one_in(40))
        x[i] = rng.one_in(2) ? rng.pick(rare) : rng.with_exponent(16, 24) * q.scale;
    }
    with_flushing(round % 2 == 1, [&] {
      run_kernel<lw::quantized<T>, lw::plain<float>>(lw::identity, {x.data(), y.data()}, length,
                                                     &q);
    });
    for (std::size_t i = 0; i < length; ++i) {
      const float quotient = x[i] / q.scale;
      const double steps = std::isnan(quotient) ? 0
                           : to_even            ? std::nearbyint(quotient)
                                                : std::round(quotient);
      wrong += y[i] != std::clamp(steps + static_cast<double>(q.zero_point),
                                  static_cast<double>(type.low), static_cast<double>(type.high));
    }
    run_kernel<lw::plain<float>, lw::quantized<T>>(lw::identity, {y.data(), x.data()}, length, &q);
    for (std::size_t i = 0; i < length; ++i)
      wrong += x[i] != static_cast<float>(y[i] - q.zero_point) * q.scale;
  }
  CHECK(wrong == 0);
}

TEST_CASE("quantizing rounds as a true division does, beside every tie", "[codecs][narrow]") {
  check_quantizing<i8>(200);
  check_quantizing<u8>(200);
  check_quantizing<i16>(200);
  check_quantizing<u16>(200);
}

TEST_CASE("one quantization is ordered by its integers only where decoding agrees",
          "[codecs][narrow]") {
  std::vector<u8> a(count);
  std::vector<u8> b(count);
  std::vector<u8> out(count);
  for (std::size_t i = 0; i < count; ++i) {
    a[i] = static_cast<u8>(i);
    b[i] = static_cast<u8>(i >> 8);
  }
  int wrong = 0;
  // With the last scale, most values decode to an infinity.
  for (const float scale : {0.037f, 0x1.1p-60f, 0x1.fp59f, 1e37f}) {
    for (const int other_zero : {100, 101}) {
      const lw::quantized<u8> q{{scale, 100}};
      const lw::quantized<u8> r{{scale, other_zero}};
      const auto with = [](std::vector<u8>& v, const lw::quantization& f) {
        return lw::view(v, f);
      };
      wrong += !lw::apply(lw::maximum, with(a, q), with(b, r), with(out, q)).ok();
      for (std::size_t i = 0; i < count; ++i)
        wrong += out[i] != q.encode(std::max(q.decode(a[i]), r.decode(b[i])));
    }
  }
  CHECK(wrong == 0);
  const auto invalid = lw::view(a, lw::quantization{1, 256});
  CHECK(lw::apply(lw::maximum, invalid, invalid, invalid).code() == lw::errc::invalid_quantization);
}

TEST_CASE("narrow lanes stay inside their tensors, at any length and stride", "[codecs][narrow]") {
  const guarded_memory memory[3] = {guarded_memory{4096}, guarded_memory{4096},
                                    guarded_memory{4096}};
  random rng{4};
  int wrong = 0;
  for (int round = 0; round < 600; ++round) {
    const i64 rows = rng.between(1, 3);
    const i64 columns = rng.between(1, 200);
    const i64 step = rng.between(0, 2);
    const i64 pitch = step * columns + rng.between(0, 3);
    const i64 sizes[] = {(rows - 1) * pitch + (columns - 1) * step + 1, columns, rows * columns};
    i16* at[3];
    for (int k = 0; k < 3; ++k) {
      at[k] = round % 2 == 0 ? reinterpret_cast<i16*>(memory[k].begin())
                             : reinterpret_cast<i16*>(memory[k].end()) - sizes[k];
      std::generate_n(at[k], sizes[k], [&] { return static_cast<i16>(rng.bits()); });
    }
    wrong += !lw::apply(lw::add, lw::strided_view(at[0], {rows, columns}, {pitch, step}),
                        lw::view(at[1], {columns}), lw::view(at[2], {rows, columns}))
                  .ok();
    for (i64 i = 0; i < rows * columns; ++i) {
      const int exact = at[0][i / columns * pitch + i % columns * step] + at[1][i % columns];
      wrong += at[2][i] != std::clamp(exact, -32768, 32767);
    }
  }
  CHECK(wrong == 0);
}

}  // namespace support::narrow_tests
