// A shared library through which test_numpy.py reaches lanewise.
#include <lanewise/dlpack.hpp>

#include <string>
#include <string_view>

namespace lw = lanewise;

namespace {

const char* keep(const std::string& text) {
  static std::string kept;
  kept = text;
  return kept.c_str();
}

}  // namespace

// Runs the op on in[::step], and gives the status's message.
extern "C" const char* run_op(const char* op, int step, const DLTensor* in, const DLTensor* out) {
  lw::descriptor what;
  if (step != 1) what = lw::range_slice_descriptor{{{}, {}, step}};
  if (*op != '\0') what = what.then(lw::unary_op_named(op).value_or(lw::unary_op{-1}));
  return keep(lw::dlpack::execute(what, *in, *out).message());
}

extern "C" const char* run_binary(const char* op, const DLTensor* a, const DLTensor* b,
                                  const DLTensor* out) {
  const lw::binary_op which = lw::binary_op_named(op).value_or(lw::binary_op{-1});
  return keep(lw::dlpack::execute(which, {*a, *b}, *out).message());
}

// -abs(in), through the two managed forms. The input is always read-only.
extern "C" const char* run_managed([[maybe_unused]] const DLTensor* in,
                                   [[maybe_unused]] const DLTensor* out,
                                   [[maybe_unused]] unsigned major,
                                   [[maybe_unused]] bool read_only) {
#ifdef DLPACK_FLAG_BITMASK_READ_ONLY
  constexpr std::uint64_t flag = DLPACK_FLAG_BITMASK_READ_ONLY;
  const DLManagedTensorVersioned from{{1, 0}, nullptr, nullptr, flag, *in};
  const DLManagedTensorVersioned to{{major, 99}, nullptr, nullptr, read_only ? flag : 0, *out};
  lw::status s = lw::dlpack::execute(lw::unary_op::abs, from, to);
  if (s.ok())
    s = lw::dlpack::execute(lw::unary_op::neg, DLManagedTensor{*out, nullptr, nullptr}, to);
  return keep(s.message());
#else
  return nullptr;
#endif
}

// The trace of a named workload that runs twice, in place.
extern "C" const char* trace_of(const char* name, std::size_t length, const DLTensor* data) {
  const lw::dlpack::tensor t{*data};
  lw::profiler profiler;
  const lw::workload w{lw::unary_op::neg, t.info, t.info, {&profiler, {name, length}, 42}};
  lw::status s = w.execute(t.bytes, t.bytes);
  s.update(w.execute(t.bytes, t.bytes));
  profiler.ran_on_device({lw::event_kind::execute, 42, 0, 0, {}}, 0, {0, 1, 2});
  return keep(s.ok() ? profiler.chrome_trace() : s.message());
}
