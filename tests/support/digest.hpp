// One number that stands for the results of the plain ops, a chain, a lambda and the codecs. Every
// back end with a fused multiply-add must give the recorded one. It needs no Catch2 and no heap.
//
// A released op keeps its bits, so a change that moves a digest is a fault. New ops get a digest of
// their own. To record one, run `tests-scalar '[digest]'` and `tests-sse2 '[digest]'` in the
// build's tests/ directory: a failure prints the constants.
#pragma once

#include "random.hpp"

#include <lanewise/lanewise.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace support {

enum class digest_inputs : std::uint8_t {
  all,
  normal,  // no subnormal input, result or value in between, for hardware that flushes them
};

// SSE2 is not `fused`, and has digests of its own.
constexpr std::uint64_t recorded_digest(digest_inputs inputs, bool fused = true) {
  if (!fused) return inputs == digest_inputs::all ? 0x3c1c0d96ba7190d1U : 0xe929d6d7668c82f2U;
  return inputs == digest_inputs::all ? 0xc7cf91a6d30c652aU : 0x93e84088f6111da8U;
}

constexpr std::uint64_t recorded_activation_digest(digest_inputs inputs, bool fused = true) {
  if (!fused) return inputs == digest_inputs::all ? 0xb236a98457e9ff1cU : 0x31d105ec0a8f4e56U;
  return inputs == digest_inputs::all ? 0x5ed990907c0216ddU : 0x8cb71ad1aa3e1e75U;
}

template <class Run>
class digester {
 public:
  digester(digest_inputs inputs, const Run& run) : inputs_{inputs}, run_{run} {}

  // The exponents are those for which the op meets no subnormal.
  template <class Op>
  void add_op(const Op& op, int low, int high) {
    draw(low, high);
    float results[count]{};
    run(op, floats(), lanewise::view(results));
    if (inputs_ == digest_inputs::normal) {  // the tail of an activation may still be subnormal
      for (float& y : results) {
        const auto bits = __builtin_bit_cast(std::uint32_t, y);
        if ((bits & 0x7f800000U) == 0) y = __builtin_bit_cast(float, bits & 0x80000000U);
      }
    }
    absorb(results);
  }

  // Encodes floats with the given exponents, then decodes random bits.
  template <class T, class... Format>
  void add_codec(int low, int high, const Format&... format) {
    draw(low, high);
    T stored[count]{};
    run(lanewise::identity, floats(), lanewise::view(stored, format...));
    absorb(stored);

    for (T& value : stored) {
      std::uint64_t bits = random_.bits64();
      if constexpr (std::is_same_v<T, lanewise::bfloat16>) {
        if (inputs_ == digest_inputs::normal) bits |= 0x80U;
      }
      if constexpr (std::is_integral_v<T>) {
        value = static_cast<T>(static_cast<T>(bits) >> random_.between(0, 8 * sizeof(T) - 1));
      } else {
        value = T::from_bits(static_cast<std::uint16_t>(bits));
      }
    }
    run(lanewise::identity, lanewise::view(static_cast<const T*>(stored), {count}, format...),
        lanewise::view(floats_));
    absorb(floats_);
  }

  [[nodiscard]] std::uint64_t result() const { return failed_ ? 0 : hash_; }

 private:
  static constexpr std::size_t count = 1021;  // a prime, so that there is always a tail

  [[nodiscard]] lanewise::tensor_view<const float> floats() const {
    return lanewise::view(floats_);
  }

  template <class Op, class In, class Out>
  [[gnu::noinline]] void run(const Op& op, const In& in, const Out& out) {
    failed_ |= !run_(op, in, out).ok();
  }

  // On the bits alone, so that no compiler flag can change the inputs.
  [[gnu::noinline]] void draw(int low, int high) {
    constexpr std::uint32_t specials[] = {0, 0x80000000, 0x7f800000, 0xff800000, 0x7fc00000};
    for (float& x : floats_) {
      const std::int64_t kind = random_.between(0, 15);
      if (kind == 0) {
        x = __builtin_bit_cast(float, random_.pick(specials));
      } else if (kind <= 3 && inputs_ == digest_inputs::all) {
        x = kind == 1 ? random_.with_exponent(-127, -126) : random_.with_exponent(-127, 127);
      } else if (kind == 4 && inputs_ == digest_inputs::all) {
        x = random_.with_exponent(6, 6);  // where exp overflows, and underflows gradually
      } else if (kind <= 6) {             // few digits make ties
        const auto bits = __builtin_bit_cast(std::uint32_t, random_.with_exponent(-2, 5));
        x = __builtin_bit_cast(float, bits & 0xfff80000U);
      } else {
        x = kind <= 10 ? random_.with_exponent(-4, 4) : random_.with_exponent(low, high);
      }
    }
  }

  template <class T>
  void absorb(const T (&values)[count]) {
    for (const T& value : values) {
      std::uint64_t word = 0;
      if constexpr (std::is_integral_v<T>) {
        word = static_cast<std::uint64_t>(+value);
      } else {
        const auto bits = __builtin_bit_cast(std::uint32_t, static_cast<float>(value));
        word = (bits & 0x7fffffffU) > 0x7f800000U ? 0x7fc00000U : bits;  // one NaN for all
      }
      hash_ = (hash_ ^ word) * 0x9e3779b97f4a7c15U;
      hash_ ^= hash_ >> 29;
    }
  }

  digest_inputs inputs_;
  const Run& run_;
  random random_{1};
  float floats_[count]{};
  std::uint64_t hash_ = 1;
  bool failed_ = false;
};

// A product and a sum that must not be contracted, a true division, a comparison, and two ops.
inline constexpr auto digest_lambda = [](auto v) {
  const auto ratio = (v * v + 0.1f) / (lanewise::abs(v) + 3);
  return lanewise::select(v < 1, lanewise::fma(ratio, v, 0.3f), lanewise::sqrt(ratio) - v * 0.7f);
};

// run(op, in, out) does what lanewise::apply does, on dense views of rank 1 in host memory, and
// returns a status. The digest is 0 if one of them is an error. It takes about 16 KiB of stack.
template <class Run>
std::uint64_t digest(digest_inputs inputs, const Run& run) {
  namespace lw = lanewise;
  digester<Run> d{inputs, run};
  d.add_op(lw::abs, -126, 127);
  d.add_op(lw::neg, -126, 127);
  d.add_op(lw::ceil, -3, 33);
  d.add_op(lw::square, -60, 66);
  d.add_op(lw::sqrt, -126, 127);
  d.add_op(lw::rsqrt, -126, 127);
  d.add_op(lw::exp, -20, 5);
  d.add_op(lw::log, -126, 127);
  for (const int high : {18, 127}) {
    d.add_op(lw::sin, -12, high);
    d.add_op(lw::cos, -12, high);
  }
  d.add_op(lw::clamp(1e-10f, 1e6f) | lw::log | lw::affine(0.1f, 1), -40, 40);
  d.add_op(digest_lambda, -20, 20);

  constexpr lw::rounding to_even = lw::rounding::ties_to_even;
  d.template add_codec<lw::float16>(-27, 17);
  d.template add_codec<lw::bfloat16>(-126, 127);
  d.template add_codec<std::int8_t>(-6, 6, lw::quantization{0.5f, -3});
  d.template add_codec<std::int8_t>(-6, 6, lw::quantization{0.5f, 5, to_even});
  d.template add_codec<std::uint8_t>(-6, 6, lw::quantization{0.1f, 128});
  d.template add_codec<std::int16_t>(-8, 8, lw::quantization{0.003f, 100});
  d.template add_codec<std::int32_t>(-8, 30, lw::quantization{0.3f, -2000000000, to_even});
  d.template add_codec<std::uint16_t>(-2, 17);
  d.template add_codec<std::int32_t>(-2, 32);
  d.template add_codec<std::int64_t>(-2, 64);
  return d.result();
}

// A released digest never changes, so the ops that came later have their own.
template <class Run>
std::uint64_t activation_digest(digest_inputs inputs, const Run& run) {
  namespace lw = lanewise;
  digester<Run> d{inputs, run};
  const auto add_ops = [&](int low, int high, const auto&... op) {
    (d.add_op(op, low, high), ...);
  };
  add_ops(-100, 100, lw::reciprocal, lw::leaky_relu(0.01f), lw::log2, lw::log10);
  add_ops(-12, 5, lw::exp2, lw::expm1, lw::log1p, lw::tanh, lw::erf, lw::sigmoid, lw::silu,
          lw::gelu, lw::gelu_tanh, lw::softplus, lw::elu(0.7f), lw::hard_sigmoid, lw::hard_swish);
  return d.result();
}

template <class Backend = lanewise::native>
inline constexpr auto apply_on = [](const auto& op, const auto& in, const auto& out) {
  return lanewise::apply<Backend>(op, in, out);
};

template <class Backend = lanewise::native>
std::uint64_t digest(digest_inputs inputs) {
  return digest(inputs, apply_on<Backend>);
}

}  // namespace support
