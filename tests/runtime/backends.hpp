// The workloads under test. The tests are built without SIMD, and get the native back end's
// workloads from a file with other flags, as a portable program would.
#pragma once

#include <lanewise/lanewise.hpp>
#include <lanewise/workload.hpp>

#include <span>
#include <string_view>

namespace runtime_test {

namespace lw = lanewise;

struct backend {
  const char* name;
  lw::any_workload (*make)(const lw::descriptor&, const lw::tensor_info&, const lw::tensor_info&,
                           const lw::profiling&);
  // One op in place, through the typed interface.
  lw::status (*apply)(const lw::unary_descriptor&, std::span<float>);
};

extern const backend native_backend;

// Written apart from the library's own mapping, which it checks.
template <class B, class T>
lw::status apply_typed(const lw::unary_descriptor& step, std::span<T> values) {
  const auto run = [&](const auto& op) {
    return lw::apply<B>(op, lw::view(values), lw::view(values));
  };
  const std::string_view name = lw::name_of(step.op);
  if (name == "abs") return run(lw::abs);
  if (name == "neg") return run(lw::neg);
  if (name == "exp") return run(lw::exp);
  if (name == "log") return run(lw::log);
  if (name == "sqrt") return run(lw::sqrt);
  if (name == "rsqrt") return run(lw::rsqrt);
  if (name == "sin") return run(lw::sin);
  if (name == "cos") return run(lw::cos);
  if (name == "ceil") return run(lw::ceil);
  if (name == "square") return run(lw::square);
  if (name == "identity") return run(lw::identity);
  if (name == "fast_exp") return run(lw::fast::exp);
  if (name == "fast_log") return run(lw::fast::log);
  if (name == "fast_sqrt") return run(lw::fast::sqrt);
  if (name == "fast_rsqrt") return run(lw::fast::rsqrt);
  if (name == "fast_sin") return run(lw::fast::sin);
  if (name == "fast_cos") return run(lw::fast::cos);
  if (name == "affine") return run(lw::affine(step.parameters[0], step.parameters[1]));
  if (name == "clamp") return run(lw::clamp(step.parameters[0], step.parameters[1]));
  return {lw::errc::unsupported, "the typed interface has no {}", lw::name_of(step.op)};
}

template <class B>
constexpr backend backend_of() {
  return {B::name,
          [](const lw::descriptor& what, const lw::tensor_info& in, const lw::tensor_info& out,
             const lw::profiling& options) -> lw::any_workload {
            return lw::basic_workload<B>{what, in, out, options};
          },
          &apply_typed<B, float>};
}

}  // namespace runtime_test
