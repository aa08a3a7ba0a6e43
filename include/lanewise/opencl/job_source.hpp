// The program for a job, whose types and ops are run-time values.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "../codecs/bfloat16.hpp"
#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../runtime/data_type.hpp"
#include "../runtime/job.hpp"
#include "../runtime/typed_op.hpp"
#include "recording.hpp"
#include "source.hpp"
#include "stages.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

// A user's functor, to follow a job's own steps. A form that it does not have is null.
struct extra_op {
  const void* op = nullptr;
  traced<float> (*on_floats)(const void*, const traced<float>&) = nullptr;
  traced<double> (*on_doubles)(const void*, const traced<double>&) = nullptr;
  const sign_rule* on_integers = nullptr;

  extra_op() = default;

  template <class Op>
  explicit extra_op(const Op* functor) : op{functor} {
    static_assert(functor_on<Op, traced<float>>,
                  "lanewise: a functor must take and return lanes: write [](auto v) { ... }");
    if constexpr (functor_on<Op, traced<float>>) on_floats = &call<Op, float>;
    if constexpr (functor_on<Op, traced<double>>) on_doubles = &call<Op, double>;
    if constexpr (exact_on_integers<Op>) on_integers = &Op::on_integers;
  }

  // Changes the method of a job that was made with identity in this op's place.
  status join(job& work) const {
    if (op == nullptr) return {};
    if (work.in.type == data_type::boolean) {
      return {errc::unsupported, "a functor is not supported on booleans"};
    }
    if (work.how == method::doubles && on_doubles == nullptr) {
      return {errc::unsupported, "the functor does not take float64 lanes"};
    }
    if (work.how == method::integers && on_integers == nullptr) work.how = method::floats;
    if (work.how == method::integers) work.rule = work.rule.then(*on_integers);
    return {};
  }

  traced<float> operator()(const traced<float>& x) const { return op ? on_floats(op, x) : x; }
  traced<double> operator()(const traced<double>& x) const { return op ? on_doubles(op, x) : x; }

 private:
  template <class Op, class Real>
  static traced<Real> call(const void* functor, const traced<Real>& x) {
    return record_op(*static_cast<const Op*>(functor), x);
  }
};

// Calls use(format) with the typed interface's format for a tensor of numbers.
template <class Use>
void with_typed_format(const job_tensor& tensor, const Use& use) {
  visit_type(tensor.type, [&]<class T>(std::type_identity<T>) {
    if constexpr (narrow_integer<T>) {
      if (tensor.scaled == scheme::per_axis) return use(quantized_per_axis<T>{tensor.channels});
      if (tensor.scaled == scheme::per_tensor) return use(quantized<T>{tensor.whole});
    }
    if constexpr (!std::same_as<T, bool>) use(plain<T>{});
  });
}

template <class Real>
void record_steps(const job& work, const extra_op& last) {
  traced<Real> x = unset<Real>();
  with_typed_format(work.in, [&](const auto& format) { x = record_decode<Real>(format); });
  for (int i = 0; i < work.step_count; ++i) {
    x = visit_op(work.steps[i], [&](const auto& op) { return record_op(op, x); });
  }
  x = last(x);
  with_typed_format(work.out, [&](const auto& format) { record_encode(format, x); });
}

inline void record_integers(const job& work) {
  visit_type(work.in.type, [&]<class In>(std::type_identity<In>) {
    visit_type(work.out.type, [&]<class Out>(std::type_identity<Out>) {
      if constexpr (plain_integer<plain<In>> && plain_integer<plain<Out>>) {
        record_exact<In, Out>(work.rule);
      }
    });
  });
}

inline source source_of(const job& work, const extra_op& last) {
  recording r;
  switch (work.how) {
    case method::copy:
      record_copy();
      break;
    case method::logical:
      statement(work.rule.flip ? "  return x == 0;\n" : "  return x != 0;\n");
      break;
    case method::integers:
      record_integers(work);
      break;
    case method::floats:
      record_steps<float>(work, last);
      break;
    case method::doubles:
      record_steps<double>(work, last);
      break;
  }
  return {r, work.in.as_operand(), work.out.as_operand()};
}

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
