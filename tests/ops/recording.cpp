// Every op must work on lanes that only record their steps, as the OpenCL back end's do. A kernel
// that branches on a value, or needs a primitive that is not listed here, fails to compile.
#include "support/catch.hpp"
#include "support/op_table.hpp"
#include "support/random.hpp"
#include "support/ulp.hpp"

#include <lanewise/lanewise.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

namespace support::recording_tests {

namespace lw = lanewise;

template <class T>
struct symbol {
  std::size_t step;
};

// Each step makes a value from the earlier ones. Step 0 is the input.
struct tape {
  union value {
    float real;
    std::int32_t integer;
    bool truth;

    template <class T>
    T& as() {
      if constexpr (std::is_same_v<T, float>) return real;
      if constexpr (std::is_same_v<T, std::int32_t>) return integer;
      if constexpr (std::is_same_v<T, bool>) return truth;
    }
  };

  std::vector<std::function<void(value*)>> steps{[](value*) {}};

  template <class R, class... Args>
  [[gnu::noinline]] symbol<R> add(const std::function<R(Args...)>& compute, symbol<Args>... args) {
    steps.emplace_back([=, step = steps.size()](value* values) {
      values[step].as<R>() = compute(values[args.step].template as<Args>()...);
    });
    return {steps.size() - 1};
  }

  [[nodiscard]] float replay(float input, symbol<float> result) const {
    std::vector<value> values(steps.size(), value{input});
    for (const auto& step : steps) step(values.data());
    return values[result.step].real;
  }
};

// Has float32 and 32-bit integers only, and leaves their arithmetic to `scalar`.
struct recorder {
  static constexpr const char* name = "recorder";
  static constexpr int registers = 1;
  static constexpr int width = 1;
  static constexpr bool has_fma = true;
  static constexpr bool has_exponent_ops = false;
  static constexpr int estimate_bits = 0;

  template <class T>
  using register_of = symbol<T>;
  using mask_register = symbol<bool>;
  using i32 = std::int32_t;

  static inline tape recorded;

  template <class Compute, class... Args>
  [[gnu::noinline]] static auto record(const Compute& compute, symbol<Args>... args) {
    return recorded.add(std::function<decltype(compute(Args{}...))(Args...)>{compute}, args...);
  }

#define RECORDED(primitive)                                                         \
  template <class... Args>                                                          \
  static auto primitive(symbol<Args>... args) {                                     \
    return record(+[](Args... x) { return lw::scalar::primitive(x...); }, args...); \
  }
  // clang-format off
  RECORDED(add) RECORDED(sub) RECORDED(mul) RECORDED(div) RECORDED(fma) RECORDED(fnma)
  RECORDED(neg) RECORDED(abs) RECORDED(sqrt) RECORDED(ceil) RECORDED(reinterpret)
  RECORDED(bit_and) RECORDED(bit_or) RECORDED(bit_xor)
  RECORDED(equal) RECORDED(less) RECORDED(less_equal) RECORDED(lesser_of) RECORDED(greater_of)
  RECORDED(select) RECORDED(both) RECORDED(either) RECORDED(opposite)
#undef RECORDED

  template <class T>
  static symbol<T> splat(T value) { return record([value] { return value; }); }
  // clang-format on

  static symbol<i32> shift_left(symbol<i32> a, int count) {
    return record(&lw::scalar::shift_left, a, splat(count));
  }
  static symbol<i32> shift_right(symbol<i32> a, int count) {
    return record(&lw::scalar::shift_right, a, splat(count));
  }
  static symbol<i32> shift_right_unsigned(symbol<i32> a, int count) {
    return record(&lw::scalar::shift_right_unsigned, a, splat(count));
  }
  template <class To, class From>
  static symbol<To> convert(symbol<From> a) {
    return record(&lw::scalar::convert<To, From>, a);
  }
  template <std::size_t Size>
  static symbol<i32> gather(const i32 (&table)[Size], symbol<i32> index) {
    const std::vector<i32> copy(table, table + Size);
    return record([copy](i32 i) { return copy.at(static_cast<std::size_t>(i)); }, index);
  }
  template <class Rare, class Common>
  static symbol<float> branch(symbol<bool> is_rare, const Rare& rare, const Common& common) {
    return select(is_rare, rare(), common());
  }
};

using recorded_lanes = lw::lanes<float, recorder>;

recorded_lanes start_recording() {
  recorder::recorded = {};
  return recorded_lanes{recorded_lanes::group{{{0}}}};
}

void check_replay(const recorded_lanes& result, float (*on_scalar)(float)) {
  random rng{5};
  std::vector<float> inputs{0.0f, -0.0f, INFINITY, -INFINITY, NAN, 1e-40f};
  for (int i = 0; i < 200; ++i) inputs.push_back(rng.with_exponent(-8, i % 2 == 0 ? 7 : 127));
  for (const float x : inputs) {
    CAPTURE(x);
    REQUIRE(same_value(recorder::recorded.replay(x, result.raw.at[0]), on_scalar(x)));
  }
}

TEST_CASE("each op can be recorded, and replays to the bits of scalar", "[ops]") {
  for_each_op([]<class Op>(const op_spec& spec, const Op& op) {
    CAPTURE(spec.name);
    check_replay(op(start_recording()), [](float x) { return Op{}(x); });
  });
}

TEST_CASE("so can a chain with a lambda", "[ops]") {
  static constexpr auto op = lw::identity | lw::clamp(-9, 9) | lw::affine(0.3f, 1) | [](auto v) {
    return lw::select(v >= 2 || v == 1, lw::min(v, 3) / v, lw::max(-v, -1));
  };
  check_replay(op(start_recording()), [](float x) { return op(x); });
}

}  // namespace support::recording_tests
