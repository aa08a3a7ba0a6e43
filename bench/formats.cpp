// table/: 8 bits to 8 bits. format/: exp on 16-bit types.
#include "harness/buffer.hpp"
#include "harness/contest.hpp"
#include "ours/float_ops.hpp"
#include "ours/require.hpp"

#include <array>
#include <cmath>
#include <limits>

namespace bench {
namespace {

namespace lw = lanewise;

struct quantizations {
  lw::quantization in;
  lw::quantization out;

  // Before rounding, so that a right result is at most half a step away, give or take float32.
  template <class T>
  double exact(double (*function)(double), T q) const {
    const double x = (q - static_cast<double>(in.zero_point)) * static_cast<double>(in.scale);
    const double y =
        (function(x) / static_cast<double>(out.scale)) + static_cast<double>(out.zero_point);
    return std::clamp<double>(y, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  }
};

template <class T, class Op>
void add_quantized(contest& c, Op op, double (*reference)(double), const quantizations& q,
                   const buffer<T>& in, const buffer<T>& out) {
  c.add("lanewise", role::ours, [=] {
     require(lw::apply(op, lw::view(in.data(), {in.size()}, q.in),
                       lw::view(out.data(), {out.size()}, q.out)));
   }).check = [=] {
    return holds_throughout(in.size(), [&](std::size_t i) {
      return std::abs(out[i] - q.exact(reference, in[i])) < 0.52;
    });
  };
}

template <class T>
buffer<T> whole_range(std::size_t count) {
  return uniform<T>(count, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

[[gnu::noinline]] void look_up(const std::uint8_t* table, const std::uint8_t* in, std::uint8_t* out,
                               std::size_t count) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) out[i] = table[in[i]];
}

// We build our table in every call. The scalar loop is handed its own ready-made.
template <class T, class Op>
contest table_contest(const std::string& what, Op op, double (*reference)(double),
                      const quantizations& q) {
  constexpr std::size_t count = 65536;
  const auto in = whole_range<T>(count);
  const buffer<T> out(count);
  std::array<std::uint8_t, 256> table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    table[i] = static_cast<std::uint8_t>(std::lround(q.exact(reference, static_cast<T>(i))));
  }

  contest c{what + ", " + with_commas(count) + " elements", count, out.bytes()};
  add_quantized(c, op, reference, q, in, out);
  c.add("scalar table loop", role::yardstick, [=] {
     look_up(table.data(), reinterpret_cast<const std::uint8_t*>(in.data()),
             reinterpret_cast<std::uint8_t*>(out.data()), count);
   }).check = c.contenders.front().check;
  c.add_memcpy(in.data());
  c.comparisons = {
      against("lanewise", "scalar table loop"),
      against("lanewise", "memcpy"),
  };
  return c;
}

double exact_exp(double x) { return std::exp(x); }

contest table_exp() {
  return table_contest<std::int8_t>("int8 to int8", lw::exp, exact_exp,
                                    {{0.02F, -3}, {0.06F, -128}});
}

contest table_chain() {
  return table_contest<std::uint8_t>(
      "sin | abs | affine, uint8 to uint8", lw::sin | lw::abs | lw::affine(2.0F, 1.0F),
      [](double x) { return (2 * std::abs(std::sin(x))) + 1; }, {{0.05F, 128}, {0.0125F, 0}});
}

void compare_with_float32(contest& c) {
  const auto in = uniform<float>(in_l1_cache, -10, 10);
  const buffer<float> out(in_l1_cache);
  const float_kernel kernel = find_float_op("exp")->kernel;
  c.add("lanewise float32", role::yardstick, [=] { kernel(in.data(), out.data(), in_l1_cache); });
  c.comparisons = {against("lanewise", "lanewise float32")};
}

template <class Half>
contest half_exp(const std::string& type, double relative_error) {
  const auto in = uniform<Half>(in_l1_cache, -9, 10);  // every result is a normal float16
  const buffer<Half> out(in_l1_cache);
  contest c{type + " in and out, " + with_commas(in_l1_cache) + " elements", in_l1_cache,
            out.bytes()};
  c.add("lanewise", role::ours, [=] {
     require(
         lw::apply(lw::exp, lw::view(in.data(), {in.size()}), lw::view(out.data(), {out.size()})));
   }).check = [=] {
    return holds_throughout(in_l1_cache, [&](std::size_t i) {
      const double exact = exact_exp(static_cast<float>(in[i]));
      return std::abs(static_cast<float>(out[i]) - exact) <= relative_error * exact;
    });
  };
  compare_with_float32(c);
  return c;
}

contest int16_exp() {
  const buffer<std::int16_t> out(in_l1_cache);
  contest c{"quantized int16 in and out, " + with_commas(in_l1_cache) + " elements", in_l1_cache,
            out.bytes()};
  add_quantized(c, lw::exp, exact_exp, {{1e-4F, 0}, {1e-3F, 0}},
                whole_range<std::int16_t>(in_l1_cache), out);
  compare_with_float32(c);
  return c;
}

void add_formats(suite& all) {
  all.push_back({"table/exp", table_exp});
  all.push_back({"table/chain", table_chain});
  // The errors allowed are half a unit of the type, and a little for float32.
  all.push_back(
      {"format/exp-float16", [] { return half_exp<lw::float16>("float16", 0x1.01p-11); }});
  all.push_back(
      {"format/exp-bfloat16", [] { return half_exp<lw::bfloat16>("bfloat16", 0x1.01p-8); }});
  all.push_back({"format/exp-int16", int16_exp});
}

const group formats_group{add_formats};

}  // namespace
}  // namespace bench
