// Touches each part of the CPU interface, so that its templates meet the flags under test.
#include <complex.h>  // NOLINT(modernize-deprecated-headers): for its macro I
#include <cstddef>

#ifdef _WIN32
#include <windows.h>  // for its macros, such as near and far
#undef min
#undef max
#endif

// As <windows.h> does. They follow a standard header because libstdc++ drops earlier ones.
// NOLINTBEGIN(readability-identifier-naming)
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
// NOLINTEND(readability-identifier-naming)

#include <lanewise/lanewise.hpp>
#include <lanewise/workload.hpp>

#if !defined(min) || !defined(max) || (!defined(I) && !defined(__STRICT_ANSI__))
#error "lanewise must leave the user's macros in place"
#endif

#include <array>
#include <cstdint>
#include <span>

namespace lw = lanewise;

int main() {
  const std::array<std::int8_t, 6> bytes{0, 8, 18, 0, 32, 50};
  const std::array<float, 2> scales{0.5F, 0.25F};
  std::array<lw::float16, 4> halves{};
  std::array<std::int16_t, 4> shorts{};
  std::array<double, 4> doubles{};
  std::array<float, 4> floats{};

  const auto squares = lw::view(bytes, {2, 3}, lw::quantization{0.5F, 0});
  const auto channels = lw::view(shorts, {2, 2}, lw::per_axis{0, scales});
  lw::status result =
      lw::apply(lw::sqrt, lw::slice(squares, {lw::all, {1, 3}}), lw::view(halves, {2, 2}));
  result.update(lw::apply(
      lw::log | lw::fast::exp | [](auto v) { return v + lw::square(lw::sin(v * 0)); },
      lw::view(halves, {2, 2}), channels));
  result.update(lw::apply(lw::affine(2.0F, 1.0F), channels, lw::view(doubles, {2, 2})));

  const lw::workload negate{lw::unary_descriptor{lw::unary_op::neg},
                            lw::tensor_info{lw::data_type::float64, {4}},
                            lw::tensor_info{lw::data_type::float32, {4}}};
  result.update(
      negate.execute(std::as_bytes(std::span{doubles}), std::as_writable_bytes(std::span{floats})));
  result.update(lw::softmax(lw::view(halves), lw::view(halves)));
  result.update(lw::reduce(lw::sum, lw::view(shorts), lw::view(doubles.data(), {1})));
  return result.ok() && floats == std::array<float, 4>{-5, -7, -9, -11} ? 0 : 1;
}
