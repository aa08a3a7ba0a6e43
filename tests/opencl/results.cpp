// Values: against the digest, the CPU's bits, and the model that the CPU's tests use.
#include "fixture.hpp"

#include "support/digest.hpp"
#include "support/double_digest.hpp"
#include "support/op_table.hpp"
#include "support/random.hpp"
#include "support/ulp.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <vector>

namespace opencl_tests::results {

constexpr support::op_model same{[](double x) { return x; }, true};
constexpr support::op_model negated{support::reference::neg, true};
constexpr support::op_model magnitude{support::reference::abs, true};
constexpr lw::descriptor identity{unary_op::identity};
constexpr lw::descriptor neg{unary_op::neg};
constexpr lw::descriptor abs{unary_op::abs};
constexpr auto to_even = lw::rounding::ties_to_even;

bool gives_the_cpu_bits() {
  const auto weaker = device().device().weaker_promises();
  for (const std::string& sentence : weaker) WARN(sentence);
  return weaker.empty();
}

// A row for the wide kernel, and one for the narrow.
void verify_rows(const support::job& j) {
  if (!device().device().has_double && (j.in.is_double() || j.out.is_double())) return;
  for (const std::int64_t count : {1024, 333}) {
    support::verify(j, {support::dense({count}), support::dense({count})});
  }
}

TEST_CASE("the device reproduces the digest", "[results]") {
  if (!device().device().has_fma) SKIP("the bits are promised only with a hardware fma");
  const auto inputs =
      gives_the_cpu_bits() ? support::digest_inputs::all : support::digest_inputs::normal;
  const auto run = [](const auto& op, const auto& in, const auto& out) {
    const lw::status s = ocl::apply(device(), op, in, out);
    require_ok(s);
    return s;
  };
  CHECK(support::digest(inputs, run) == support::recorded_digest(inputs));
  CHECK(support::activation_digest(inputs, run) == support::recorded_activation_digest(inputs));
}

TEST_CASE("each op keeps its bound, and a plain one gives the CPU's bits", "[results]") {
  constexpr float inf = std::numeric_limits<float>::infinity();
  std::vector<float> x{0.0f,
                       -0.0f,
                       inf,
                       -inf,
                       NAN,
                       1,
                       2,
                       -1,
                       1e-40f,
                       0x1p-149f,
                       88.7228317f,
                       88.7228394f,
                       100,
                       1e10f,
                       -0.3f,
                       -88.5f,
                       -103,
                       -104,
                       std::bit_cast<float>(0xff800001U)};
  support::random rng{7};
  while (x.size() < 4096) x.push_back(rng.with_exponent(-8, 6));
  while (x.size() < 8192) x.push_back(std::bit_cast<float>(rng.bits()));
  const lw::tensor_info info{data_type::float32, {x.size()}};
  const bool exact_device = gives_the_cpu_bits();

  std::vector<std::pair<support::op_spec, float (*)(float)>> ops;
  support::for_each_op([&]<class Op>(const support::op_spec& spec, const Op&) {
    ops.emplace_back(spec, [](float v) { return Op{}(v); });
  });
  for (const auto& [spec, on_cpu] : ops) {
    const std::string name =
        spec.is_fast() ? "fast_" + std::string{spec.name.substr(6)} : std::string{spec.name};
    const unary_op op = *lw::unary_op_named(name);
    const auto what = lw::parameter_count(op) != 0 ? lw::unary_descriptor{op, spec.parameter} : op;
    const auto y = executed<float>({device(), what, info, info}, x, x.size());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double exact = spec.reference(x[i]);
      if (!exact_device && support::involves_subnormal(x[i], exact)) continue;
      const auto changed = std::bit_cast<std::uint32_t>(x[i]) ^ std::bit_cast<std::uint32_t>(y[i]);
      if (!support::within_bound(x[i], y[i], exact, spec.max_ulp) ||
          (exact_device && !spec.is_fast() && !support::same_value(y[i], on_cpu(x[i]))) ||
          (spec.sign_only && changed << 1 != 0)) {
        FAIL(name << " of " << std::hexfloat << x[i] << " gave " << y[i]);
      }
    }
    SUCCEED();
  }
}

TEST_CASE("each format decodes and encodes as the model does", "[results][oclgrind]") {
  // Each is the input of one job and the output of the next.
  const support::format_model ring[] = {format_of(data_type::float32),
                                        format_of(data_type::int8, {0.5f, -3}),
                                        format_of(data_type::float16),
                                        format_of(data_type::uint8, {0.1f, 128, to_even}),
                                        format_of(data_type::bfloat16),
                                        format_of(data_type::int64),
                                        format_of(data_type::float64),
                                        format_of(data_type::float16),
                                        format_of(data_type::int16),
                                        format_of(data_type::int32, {0.3f, -2000000000}),
                                        format_of(data_type::uint16, {700.0f, 40000}),
                                        format_of(data_type::float64),
                                        format_of(data_type::float32)};
  for (std::size_t i = 0; i + 1 < std::size(ring); ++i) {
    verify_rows(device_job(neg, ring[i], ring[i + 1], negated));
  }
}

TEST_CASE("every float16 comes through unchanged", "[results]") {
  const auto half = format_of(data_type::float16);
  support::verify_every_input(device_job(identity, half, format_of(data_type::float32), same));
  support::verify_every_input(device_job(neg, half, half, negated));
}

TEST_CASE("plain integers never pass through float", "[results][oclgrind]") {
  const auto int8 = format_of(data_type::int8);
  const auto int32 = format_of(data_type::int32);
  const auto int64 = format_of(data_type::int64);
  support::verify_every_input(device_job(abs, int8, int8, magnitude));
  verify_rows(device_job(neg, int32, int64, negated));
  verify_rows(device_job(neg, int8, int64, negated));
  verify_rows(device_job(abs, int64, format_of(data_type::uint8), magnitude));
}

TEST_CASE("quantized results that other libraries have got wrong", "[results]") {
  using bytes = std::vector<std::int8_t>;
  const auto run = [](unary_op op, lw::quantization in, lw::quantization out, const bytes& x) {
    const lw::shape shape{x.size()};
    return executed<std::int8_t>(
        {device(), op, {data_type::int8, shape, in}, {data_type::int8, shape, out}}, x, x.size());
  };
  CHECK(run(unary_op::neg, {1.5f, 6}, {1.5f, 6}, {8, -128}) == bytes{4, 127});
  CHECK(run(unary_op::neg, {1}, {2}, {-1, -3, -5}) == bytes{1, 2, 3});
  CHECK(run(unary_op::neg, {1}, {2, 0, to_even}, {-1, -3, -5}) == bytes{0, 2, 2});
  CHECK(run(unary_op::neg, {1}, {2, 1}, {1, 3, 5, -1, 0}) == bytes{0, -1, -2, 2, 1});
  CHECK(run(unary_op::rsqrt, {1}, {0.01f, 7}, {-1, 0}) == bytes{7, 127});
}

TEST_CASE("any byte but 0 is true", "[results]") {
  const lw::tensor_info info{data_type::boolean, {4}};
  const std::vector<std::uint8_t> x{0, 1, 2, 255};
  CHECK(executed<std::uint8_t>({device(), unary_op::logical_not, info, info}, x, 4) ==
        std::vector<std::uint8_t>{1, 0, 0, 0});
}

TEST_CASE("float64 keeps its digits", "[results]") {
  if (!device().device().has_double) SKIP("the device has no float64");
  const std::vector<double> x{0.1, 1 + 0x1p-40, 3, 1e200};
  const lw::tensor_info info{data_type::float64, {x.size()}};
  const auto chain = lw::descriptor{unary_op::log}
                         .then({unary_op::affine, 0.001, 0.1})
                         .then(unary_op::sin)
                         .then(unary_op::exp)
                         .then(unary_op::cos)
                         .then(unary_op::square)
                         .then(unary_op::rsqrt);
  const auto y = executed<double>({device(), chain, info, info}, x, x.size());
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double exact = 1 / std::abs(std::cos(std::exp(std::sin(0.001 * std::log(x[i]) + 0.1))));
    CHECK(std::abs(y[i] / exact - 1) < 1e-13);
  }
}

TEST_CASE("our functions of doubles give the CPU's bits", "[results]") {
  if (!device().device().has_double) SKIP("the device has no float64");
  const auto run = [](const auto& op, const std::vector<double>& x, auto /*reference*/) {
    std::vector<double> y(x.size());
    require_ok(ocl::apply(device(), op, lw::view(x), lw::view(y)));
    return y;
  };
  CHECK(support::double_digest(run) == support::fused_double_digest);
}

TEST_CASE("a slice, a chain and a lambda run as one", "[results][oclgrind]") {
  std::vector<std::int8_t> x(std::size_t{3} * 85);
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<std::int8_t>(i * 7);
  const auto snake = [a = 1.5f](auto v) { return v + lw::square(lw::sin(v * a)); };
  const auto first = lw::descriptor{lw::range_slice_descriptor{{{}, {}, -1}, {2, 4}}};
  const ocl::workload w{device(),
                        first.then(unary_op::exp),
                        lw::affine(8, 0) | snake,
                        {data_type::int8, {3, 85}, lw::quantization{0.05f, -3}},
                        {data_type::float32, {3, 2}}};
  const auto y = executed<float>(w, x, 6);
  for (std::size_t i = 0; i < 6; ++i) {
    const float decoded = static_cast<float>(x[(2 - i / 2) * 85 + 2 + i % 2] + 3) * 0.05f;
    CHECK(y[i] == (lw::exp | lw::affine(8, 0) | snake)(decoded));
  }
}

TEST_CASE("a typed op on plain integers is exact, and a lambda computes in double", "[results]") {
  const lw::tensor_info in{data_type::int32, {2}};
  const lw::tensor_info out{data_type::int64, {2}};
  const std::vector<std::int32_t> x{16777217, INT32_MIN};
  CHECK(executed<std::int64_t>({device(), lw::neg | lw::ceil, in, out}, x, 2) ==
        std::vector<std::int64_t>{-16777217, 2147483648});
  if (!device().device().has_double) return;
  CHECK(executed<std::int64_t>({device(), [](auto v) { return -v; }, in, out}, x, 2) ==
        std::vector<std::int64_t>{-16777217, 2147483648});
}

TEST_CASE("64-bit integers that double would change are refused on the host", "[results]") {
  if (!device().device().has_double) SKIP("the device has no float64");
  using longs = std::vector<std::int64_t>;
  longs y{7, 7};
  const auto tripled = [&](const longs& x) {
    return ocl::apply(device(), [](auto v) { return v * 3; }, lw::view(x), lw::view(y));
  };
  check_error(tripled({1, (1LL << 53) + 1}), errc::overflow, {"input", "9007199254740993"});
  check_error(tripled({1, (1LL << 52) + 1}), errc::overflow, {"output"});
  CHECK(y == longs{7, 7});
  require_ok(tripled({1700000000123, 1LL << 62}));
  CHECK(y == longs{5100000000369, INT64_MAX});
}

TEST_CASE("a host input need not be aligned", "[results]") {
  alignas(4) std::byte bytes[9] = {};
  const float x[] = {1.5f, -2};
  std::memcpy(bytes + 1, x, sizeof(x));
  const lw::tensor_info info{data_type::float32, {2}};
  std::vector<float> y(2);
  require_ok(ocl::workload{device(), neg, info, info}.execute(
      std::span{bytes}.subspan(1), std::as_writable_bytes(std::span{y})));
  CHECK(y == std::vector<float>{-1.5f, 2});
}

// Sixteenths, with a bias that the user chooses.
struct biased {
  using storage = std::uint16_t;
  int bias;

  template <class B>
  [[nodiscard]] lw::lanes<float, B> decode(lw::lanes<std::int32_t, B> stored) const {
    return lw::convert<float>(stored - bias) * 0.0625f;
  }
};

TEST_CASE("a user's format reaches the device through its lanes", "[results]") {
  const std::uint16_t x[] = {0, 100, 65535};
  std::vector<float> y(3);
  require_ok(ocl::apply(device(), lw::neg, lw::view(x, biased{116}), lw::view(y)));
  CHECK(y == std::vector<float>{7.25f, 1, -4088.6875f});
}

}  // namespace opencl_tests::results
