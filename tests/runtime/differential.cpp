// No silently wrong value. Ops, chains, lambdas and reductions run between every pair of types, on
// values at each type's edges, against 128-bit integers and long double. Each result is exact,
// within its op's bound, or refused with nothing written.
#include "runtime/expected.hpp"
#include "runtime/fixture.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <functional>
#include <string>

// The reference must hold every 64-bit integer.
#if defined(__SIZEOF_INT128__) && LDBL_MANT_DIG >= 64

namespace runtime_test::differential {

using real = long double;
using reals = std::vector<real>;
using tensors = std::vector<lw::tensor_info>;

// A longer long double is emulated, and slow.
constexpr std::int64_t cases_per_call = LDBL_MANT_DIG == 64 ? 40 : 6;

struct float_type {
  data_type type;
  int digits;
  int least_exponent;  // of a normal value
  real greatest;
  bool saturates;
};

constexpr float_type float_types[] = {{data_type::float32, 24, -126, FLT_MAX, false},
                                      {data_type::float64, 53, -1022, DBL_MAX, false},
                                      {data_type::float16, 11, -14, 65504, false},
                                      {data_type::bfloat16, 8, -126, 0x1.fep127L, false},
                                      {data_type::float8_e4m3, 4, -6, 448, true},
                                      {data_type::float8_e5m2, 3, -14, 57344, true}};

const float_type& facts_of(data_type type) {
  return *std::ranges::find(float_types, type, &float_type::type);
}

// The distance between a float type's values near a finite x.
real spacing(data_type type, real x) {
  const float_type& t = facts_of(type);
  return std::ldexp(1.0L, std::max(std::ilogb(x), t.least_exponent) + 1 - t.digits);
}

// The value that x becomes in an element of a type, by the table of docs/types.md.
real stored_as(data_type type, real x) {
  if (type == data_type::boolean) return x != 0 ? 1 : 0;
  if (is_integer(type)) {
    const bool is_signed = lw::name_of(type)[0] == 'i';
    const real end =
        std::ldexp(1.0L, 8 * static_cast<int>(lw::size_of(type)) - (is_signed ? 1 : 0));
    return std::isnan(x)
               ? 0
               : std::clamp(std::trunc(x), is_signed ? -end : 0, end - 1) + 0;  // never -0
  }
  if (std::isnan(x)) return x;
  if (type == data_type::float8_e8m0) {
    const real limited = std::clamp(x, 0x1p-127L, 0x1p127L);
    const real below = std::ldexp(1.0L, std::ilogb(limited));
    return below < limited ? 2 * below : below;
  }
  const float_type& t = facts_of(type);
  const real unit = std::isinf(x) ? 1 : spacing(type, x);
  const real nearest = std::rint(x / unit) * unit;
  if (std::abs(nearest) <= t.greatest) return nearest;
  return std::copysign(t.saturates ? t.greatest : HUGE_VALL, x);
}

// The type holds each value.
bytes elements_of(data_type type, const reals& values) {
  bytes data(values.size() * lw::size_of(type));
  lw::detail::visit_type(type, [&]<class T>(std::type_identity<T>) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto value = static_cast<T>(values[i]);
      std::memcpy(&data[i * sizeof(T)], &value, sizeof(T));
    }
  });
  return data;
}

real value_at(data_type type, const bytes& data, std::size_t index) {
  if (type == data_type::int64) return element<std::int64_t>(data, index);
  if (type == data_type::uint64) return element<std::uint64_t>(data, index);
  return stored_value(type, data, index);
}

// Next to the end of some type, or of the whole numbers that some type holds; or else anywhere.
real edge_value(data_type type, support::random& random) {
  constexpr int powers[] = {0, 1, 4, 7, 8, 11, 15, 16, 24, 25, 31, 32, 53, 54, 63, 64};
  constexpr real others[] = {0,       0.1L,    0.5L,    0.49999999999L, 2.5L,         65504,
                             FLT_MAX, DBL_MAX, FLT_MIN, FLT_TRUE_MIN,   DBL_TRUE_MIN, HUGE_VALL,
                             NAN};
  real size = std::ldexp(1.0L, random.pick(powers)) + static_cast<real>(random.between(-2, 2));
  if (random.one_in(4)) size = random.pick(others);
  if (random.one_in(3)) {
    const auto digits = static_cast<real>(random.bits64());
    size = std::ldexp(digits, static_cast<int>(random.between(-66, 0)));
  }
  return stored_as(type, random.one_in(3) ? -size : size);
}

enum class verdict : std::uint8_t { served, refused, open };

// The inputs of one result, and what it may be.
struct trial {
  reals inputs;
  real low = 0;
  real high = 0;
  verdict is = verdict::served;

  // The values of `lanes` within a distance of the true one, beyond the half ULP of rounding.
  void allow(data_type lanes, real truth, real distance) {
    const bool is_sharp = distance == 0 || !std::isfinite(truth);
    low = stored_as(lanes, is_sharp ? truth : truth - distance);
    high = stored_as(lanes, is_sharp ? truth : truth + distance);
  }

  // Takes the bounds on to the output, for a call in which double may stand in for integers.
  void finish(const std::vector<data_type>& in, data_type out, bool widens) {
    if (out == data_type::boolean && low < high && low <= 0 && high >= 0) is = verdict::open;
    low = stored_as(out, low);
    high = stored_as(out, high);
    if (!widens) return;
    const auto is_lost = [&](real x, real from) {
      return is_integer(out) && std::abs(x) >= from && x != stored_as(out, x * 4);
    };
    if (is_lost(low, 0x1p53L) || is_lost(high, 0x1p53L)) {
      const bool is_sure = is == verdict::served && low == high && is_lost(low, 0x1p53L + 1);
      is = is_sure ? verdict::refused : verdict::open;
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (is_integer(in[i]) && stored_as(data_type::float64, inputs[i]) != inputs[i])
        is = verdict::refused;
    }
  }
};

// One tensor for each input of the trials, or for a reduction one with a row for each trial.
std::vector<bytes> buffers_of(const tensors& in, const std::vector<trial>& trials) {
  std::vector<reals> values(in.size());
  for (const trial& t : trials) {
    for (std::size_t i = 0; i < t.inputs.size(); ++i) values[i % in.size()].push_back(t.inputs[i]);
  }
  std::vector<bytes> data;
  data.reserve(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) data.push_back(elements_of(in[i].type, values[i]));
  return data;
}

using call = std::function<lw::status(const std::vector<bytes>& in, bytes& out)>;

call call_of(const lw::any_workload& w) {
  return [w](const std::vector<bytes>& in, bytes& out) {
    return w.execute(std::vector<std::span<const std::byte>>(in.begin(), in.end()), out);
  };
}

// Runs the trials that must be served, and then those with one among them that must be refused.
void run(std::string label, const call& subject, const tensors& in, data_type out,
         std::vector<trial> trials) {
  for (const lw::tensor_info& info : in) label.append(" ") += lw::name_of(info.type);
  label.append(" to ") += lw::name_of(out);
  const auto refused = std::ranges::find(trials, verdict::refused, &trial::is);
  const trial bad = refused == trials.end() ? trial{} : *refused;
  const auto served = std::ranges::find(trials, verdict::served, &trial::is);
  if (served == trials.end()) return;
  for (trial& t : trials) t = t.is == verdict::served ? t : *served;

  const bytes untouched(trials.size() * lw::size_of(out), std::byte{0x55});
  bytes got = untouched;
  const auto execute = [&] { return subject(buffers_of(in, trials), got); };
  if (const lw::status s = execute(); !s.ok()) FAIL(label << ": " << s.message());
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const trial& t = trials[i];
    const real y = value_at(out, got, i);
    if (std::isnan(t.low) ? std::isnan(y) : y >= t.low && y <= t.high) continue;
    for (const real x : t.inputs) UNSCOPED_INFO(std::hexfloat << x);
    FAIL_CHECK(label << " gave " << std::hexfloat << y << ", not " << t.low << " to " << t.high);
    return;
  }
  if (bad.is != verdict::refused) return;
  trials.back() = bad;
  got = untouched;
  if (execute().code() != errc::overflow || got != untouched)
    FAIL_CHECK(label << " was not refused, for " << std::hexfloat << bad.inputs[0]);
}

// An op's true result and its bound in ULP. A negative bound means that nothing is promised.
struct outcome {
  real value;
  real bound = 0.5L;
};

outcome truth_of(const lw::unary_descriptor& step, real x) {
  const auto [a, b] = step.parameters;
  switch (step.op) {
    case unary_op::abs:
      return {std::abs(x)};
    case unary_op::neg:
      return {-x};
    case unary_op::floor:
      return {std::floor(x)};
    case unary_op::ceil:
      return {std::ceil(x)};
    case unary_op::round:
      return {std::rint(x)};
    case unary_op::relu:
      return {x <= 0 ? 0 : x};
    case unary_op::leaky_relu:
      return {x < 0 ? a * x : x};
    case unary_op::square:
      return {x * x};
    case unary_op::sqrt:
      return {std::sqrt(x)};
    case unary_op::reciprocal:
      return {1 / x};
    case unary_op::affine:
      return {a * x + b};
    case unary_op::clamp:
      return {x < a ? a : x > b ? b : x};
    case unary_op::exp:
      return {std::exp(x), 1};
    case unary_op::log:
      return {std::log(x), 1};
    case unary_op::sin:
      return {std::sin(x), 1};
    case unary_op::rsqrt:
      return {1 / std::sqrt(x), 1};
    default:
      return {x};
  }
}

outcome truth_of(binary_op op, real a, real b) {
  const auto mask = [](bool holds) { return outcome{holds ? 1.0L : 0.0L}; };
  if (op == binary_op::pow) return {std::pow(a, b), 1};
  if (op == binary_op::mod || op == binary_op::floor_div) {
    const real rest = std::fmod(a, b);
    const bool is_raised = rest != 0 && (rest < 0) != (b < 0);
    if (op == binary_op::mod) return {is_raised ? rest + b : rest};
    // NumPy's steps round a large quotient twice.
    return {std::rint((a - rest) / b) - (is_raised ? 1 : 0), std::abs(a / b) < 0x1p21L ? 0.5L : -1};
  }
  const real nan = std::isunordered(a, b) ? NAN : 0;
  // In the order of the enumerators. A squared difference is made of two of the others.
  const outcome all[] = {{a + b},
                         {a - b},
                         {a * b},
                         {a / b},
                         {std::min(a, b) + nan},
                         {std::max(a, b) + nan},
                         {0, -1},
                         mask(a == b),
                         mask(a != b),
                         mask(a < b),
                         mask(a <= b),
                         mask(a > b),
                         mask(a >= b)};
  return all[static_cast<int>(op)];
}

// Each step rounds to the lanes.
void follow(const lw::descriptor& what, data_type lanes, trial& t) {
  std::size_t next = 0;
  t.allow(lanes, t.inputs[next++], 0);
  const auto step = [&](const outcome& y) {
    if (t.low < t.high || y.bound < 0) t.is = verdict::open;
    const real beyond = std::isfinite(y.value) ? (y.bound - 0.5L) * spacing(lanes, y.value) : 0;
    t.allow(lanes, y.value, beyond + std::abs(y.value) * LDBL_EPSILON);
  };
  for (int i = 0; i < what.length(); ++i) {
    const binary_op* const op = what.binary(i);
    const bool is_after_zero = i != 0 && t.low == 0;
    if (op == nullptr) {
      step(truth_of(what.ops()[static_cast<std::size_t>(i)], t.low));
    } else if (*op == binary_op::squared_difference) {
      step({t.low - stored_as(lanes, t.inputs[next++])});
      step({t.low * t.low});
    } else {
      step(truth_of(*op, t.low, stored_as(lanes, t.inputs[next++])));
    }
    // The sign of a zero that an op gave is left to that op's own tests.
    if (is_after_zero && std::isinf(t.low)) t.is = verdict::open;
  }
}

data_type lanes_for(std::vector<data_type> types, data_type out, bool widens) {
  types.push_back(out);
  return widens || std::ranges::count(types, data_type::float64) != 0 ? data_type::float64
                                                                      : data_type::float32;
}

// Neighbours are often close, which is where a comparison or a difference goes wrong.
std::vector<trial> trials_of(const std::vector<data_type>& types, support::random& random) {
  std::vector<trial> trials(cases_per_call);
  for (trial& t : trials) {
    for (const data_type type : types) {
      const bool is_close = !t.inputs.empty() && random.one_in(3);
      t.inputs.push_back(
          is_close ? stored_as(type, t.inputs[0] + static_cast<real>(random.between(-1, 1)))
                   : edge_value(type, random));
    }
  }
  return trials;
}

// With a lambda or a typed call, `what` says what that does.
void check_map(const lw::descriptor& what, const functor* lambda, std::vector<data_type> types,
               data_type out_type, support::random& random, const call& typed = {}) {
  types.resize(static_cast<std::size_t>(what.inputs()));
  tensors in;
  in.reserve(types.size());
  for (const data_type type : types) in.emplace_back(type, lw::shape{cases_per_call});
  const lw::tensor_info out{out_type, {cases_per_call}};
  std::vector<trial> trials = trials_of(types, random);
  const backend& b = random.one_in(4) ? scalar_backend : native_backend;
  const std::string label = lw::to_string(what) + (lambda != nullptr ? " as a lambda" : "");
  const lw::any_workload w =
      lambda != nullptr ? b.make_from(*lambda, nullptr, in, {out}, {}) : b.make(what, in, out, {});

  std::vector<std::size_t> saturated;
  const auto exact = exact_result(what, in, buffers_of(in, trials), out, &saturated);
  for (const std::size_t i : saturated) trials[i].is = verdict::open;
  const binary_op* const last = what.binary(what.length() - 1);
  if (!exact && last != nullptr && *last >= binary_op::bitwise_and)
    return check_error(w.status(), errc::unsupported, {"bitwise"});
  const bool is_mask = last != nullptr && *last >= binary_op::equal && *last < binary_op::pow;
  const bool widens = what.length() != 0 && widens_to_double(in, out, is_mask);
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (exact && lambda == nullptr) {
      trials[i].low = trials[i].high = value_at(out_type, *exact, i);
    } else {
      follow(what, lanes_for(types, out_type, widens), trials[i]);
      trials[i].finish(types, out_type, widens);
    }
  }
  run(label + " on " + (typed ? "views" : b.name), typed ? typed : call_of(w), in, out_type,
      trials);
}

TEST_CASE("ops, chains and lambdas are right or refused, between all types", "[differential]") {
  support::random random{17};
  const std::vector<data_type> types = every<data_type>();
  const auto any_of = [&](const auto& choices) {
    return choices[static_cast<std::size_t>(random.between(0, std::ssize(choices) - 1))];
  };
  // Their parameters are floats, and make a product exact.
  const lw::unary_descriptor unary[] = {unary_op::abs,
                                        unary_op::neg,
                                        unary_op::floor,
                                        unary_op::ceil,
                                        unary_op::round,
                                        unary_op::relu,
                                        unary_op::square,
                                        unary_op::sqrt,
                                        unary_op::reciprocal,
                                        unary_op::exp,
                                        unary_op::log,
                                        unary_op::sin,
                                        unary_op::rsqrt,
                                        {unary_op::leaky_relu, 0.25},
                                        {unary_op::affine, 0.5, 3},
                                        {unary_op::affine, -4, 7},
                                        {unary_op::clamp, -2.5, 0x1p40},
                                        {unary_op::clamp, 0x1p31, 0x1p33}};
  const std::vector<binary_op> binary = every<binary_op>();
  constexpr binary_op early[] = {binary_op::add, binary_op::sub, binary_op::mul,
                                 binary_op::minimum};
  constexpr functor sum = functor::sum_of_all;
  for (const data_type in : types) {
    for (const data_type out : types) {
      const auto check = [&](const lw::descriptor& what, const functor* lambda = nullptr) {
        check_map(what, lambda, {in, random.one_in(2) ? in : any_of(types), in}, out, random);
      };
      check({});
      check(binary_op::add, &sum);
      for (int i = 0; i < 4; ++i) check(any_of(unary));
      for (int i = 0; i < 6; ++i) check(any_of(binary));
      check(lw::descriptor{any_of(early)}.then(any_of(unary)));
      check(lw::descriptor{any_of(unary)}.then(any_of(early)).then(any_of(binary)));
    }
  }
}

template <class A, class B, class Out, class Op>
call typed_call_of(Op op) {
  return [op](const std::vector<bytes>& in, bytes& out) {
    const lw::shape row{cases_per_call};
    return lw::apply(op, lw::view_as<A>(in[0].data(), row), lw::view_as<B>(in[1].data(), row),
                     lw::view_as<Out>(out.data(), row));
  };
}

TEST_CASE("typed calls are right or refused", "[differential]") {
  support::random random{19};
  using std::int64_t;
  constexpr data_type int64 = data_type::int64;
  constexpr data_type float32 = data_type::float32;
  constexpr functor sum = functor::sum_of_all;
  for (int round = 0; round < 20; ++round) {
    check_map(binary_op::sub, nullptr, {int64, int64}, float32, random,
              typed_call_of<int64_t, int64_t, float>(lw::sub));
    check_map(binary_op::greater, nullptr, {int64, float32}, data_type::uint8, random,
              typed_call_of<int64_t, float, std::uint8_t>(lw::greater));
    check_map(binary_op::add, &sum, {data_type::uint32, int64}, int64, random,
              typed_call_of<std::uint32_t, int64_t, int64_t>([](auto a, auto b) { return a + b; }));
  }
}

// Of one row, in lanes of float32 or float64, or exactly if they are int64.
void fold(lw::reduce_op how, data_type lanes, trial& t) {
  const bool is_exact = lanes == data_type::int64;
  const auto count = std::ssize(t.inputs);
  __extension__ __int128 whole = 0;
  real sum = 0;
  real size = 0;
  std::size_t best = 0;
  const bool wants_least = how == lw::reduce_op::minimum || how == lw::reduce_op::argmin;
  for (std::size_t i = 0; i < t.inputs.size(); ++i) {
    const real x = t.inputs[i];
    if (is_exact) whole += static_cast<decltype(whole)>(x);
    sum += x;
    size += std::abs(x);
    if (!std::isnan(t.inputs[best]) && !(wants_least ? x >= t.inputs[best] : x <= t.inputs[best]))
      best = i;
  }
  const auto divisor = how == lw::reduce_op::mean ? count : 1;
  if (lw::detail::gives_index(how)) {
    // Zeros of both signs have an order of their own.
    if (t.inputs[best] == 0 && !is_exact) t.is = verdict::open;
    t.low = t.high = static_cast<real>(best);
  } else if (how == lw::reduce_op::maximum || how == lw::reduce_op::minimum) {
    t.low = t.high = t.inputs[best];
  } else if (is_exact) {
    const auto truncated = whole / divisor;
    t.low = t.high = static_cast<real>(truncated);
  } else {
    if (size > facts_of(lanes).greatest && (divisor == 1 || std::isinf(size))) t.is = verdict::open;
    const bool adds_exactly =
        std::isfinite(size) && spacing(lanes, size) <= 1 &&
        std::ranges::all_of(t.inputs, [](real x) { return x == std::trunc(x); });
    // Each addition rounds by half an ULP of a partial sum at most.
    const real error = adds_exactly || !std::isfinite(size)
                           ? 0
                           : static_cast<real>(count) / 2 * spacing(lanes, size);
    t.allow(lanes, sum / static_cast<real>(divisor), error / static_cast<real>(divisor));
  }
}

TEST_CASE("reductions are right or refused, between all types", "[differential]") {
  support::random random{18};
  constexpr int length = 3;
  for (const data_type from : every<data_type>()) {
    for (const data_type to : every<data_type>()) {
      for (const lw::reduce_op how : every<lw::reduce_op>()) {
        const bool is_index = lw::detail::gives_index(how);
        if (is_index && to != data_type::int64 && to != data_type::uint8) continue;
        const tensors in{{from, {cases_per_call, length}}};
        const lw::tensor_info out{to, {cases_per_call, 1}};
        const std::vector types(length, from);
        const bool is_exact = is_integer(from) && is_integer(to);
        const bool widens = !is_exact && widens_to_double(in, out, false);
        std::vector<trial> trials = trials_of(types, random);
        for (trial& t : trials) {
          fold(how, is_exact ? data_type::int64 : lanes_for(types, to, widens), t);
          t.finish(types, to, widens);
        }
        run(lw::name_of(how),
            call_of(native_backend.make_fold(lw::reduce_descriptor{how}, in, out)), in, to, trials);
      }
    }
  }
}

}  // namespace runtime_test::differential

#endif
