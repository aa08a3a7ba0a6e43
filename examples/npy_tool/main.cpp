// lanewise-npy: turns a command line and a .npy file into one workload, and saves its result.
#include <lanewise/runtime/print.hpp>
#include <lanewise/runtime/profiler.hpp>
#include <lanewise/runtime/validate.hpp>

#include <cstdio>
#include <filesystem>
#include <new>
#include <vector>

#include "backends.hpp"
#include "demo.hpp"
#include "files.hpp"
#include "npy.hpp"
#include "options.hpp"
#include "text.hpp"

namespace npy_tool {
namespace {

namespace lw = lanewise;

lw::unary_descriptor describe_op(const op_call& call, bool fast) {
  const auto op = lw::unary_op_named(call.name);
  if (!op) fail("--ops: there is no op '", call.name, "'; --help lists them");
  const std::size_t wanted = lw::takes_parameters(*op) ? 2 : 0;
  if (call.arguments.size() != wanted) {
    fail("--ops: ", call.name, " takes ", wanted, " numbers, not ", call.arguments.size());
  }
  if (wanted != 0) return {*op, call.arguments[0], call.arguments[1]};
  return fast ? lw::fast_variant(*op) : *op;
}

lw::descriptor describe_work(const options& given, std::span<const subscript> axes) {
  std::vector<lw::range> ranges;
  for (const subscript& axis : axes) {
    lw::range& range = ranges.emplace_back();
    if (axis.start) range.start = *axis.start;
    if (axis.stop) range.stop = *axis.stop;
    range.step = axis.step;
  }
  if (given.slice.empty()) ranges.clear();
  lw::descriptor what = lw::range_slice_descriptor{ranges};
  for (const op_call& call : given.ops) what = what.then(describe_op(call, given.fast));
  return what;
}

lw::tensor_info describe_array(const array& data, const std::optional<scale_and_zero>& quant,
                               std::string_view option) {
  lw::tensor_info info{lw::data_type_named(data.type.name).value(), data.shape};
  if (data.fortran_order) info.strides = data.strides();
  if (quant) {
    if (!data.type.is_integer() || info.type == lw::data_type::int64) {
      fail(option, " needs an integer type of up to 32 bits, not ", data.type.name);
    }
    info.format = lw::quantization{quant->scale, quant->zero_point};
  }
  return info;
}

element_type output_type(const options& given, const array& input) {
  if (given.out_type) return element_type_named(*given.out_type);
  return given.in_quant ? element_type_named("float32") : input.type;
}

void drop_indexed_axes(array& data, std::span<const subscript> axes) {
  for (auto axis = std::ssize(axes); axis-- > 0;) {
    if (axes.begin()[axis].kind == subscript::form::index) {
      data.shape.erase(data.shape.begin() + axis);
    }
  }
}

void check_profile_path(const options& given) {
  const auto resolve = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
  };
  for (const std::string& file : {given.input, given.output}) {
    if (resolve(*given.profile) == resolve(file)) fail("--profile would overwrite ", file);
  }
}

std::string run_request(const request& job, bool opencl, const array& input, array& output) {
  if (!opencl) return run_on_cpu(job, input.bytes, output.bytes);
#if NPY_TOOL_HAS_OPENCL
  return run_on_opencl(job, input.bytes, output.bytes);
#else
  fail("built without OpenCL: install its headers and loader, then delete the build folder");
#endif
}

void convert(const options& given) {
  if (given.profile) check_profile_path(given);
  const array input = read_npy(given.input);
  const std::vector<subscript> axes = subscripts_per_axis(given.slice, input.shape);

  lw::profiler profiler;
  request job{describe_work(given, axes),
              describe_array(input, given.in_quant, "--in-quant"),
              {},
              {given.profile ? &profiler : nullptr, given.input}};
  lw::shape shape;
  require(lw::output_shape(job.what, job.in.shape, shape));
  array output = make_array(output_type(given, input), shape);
  job.out = describe_array(output, given.out_quant, "--out-quant");

  const std::string backend = run_request(job, given.opencl, input, output);
  drop_indexed_axes(output, axes);

  // The output comes last, so that it survives every failure.
  if (given.profile) replace_file(*given.profile, {profiler.chrome_trace()});
  write_npy(given.output, output);

  job.out.shape = output.shape;
  std::printf("read  %s: %s\nran   %s on %s\nwrote %s: %s\n", given.input.c_str(),
              lw::to_string(job.in).c_str(), lw::to_string(job.what).c_str(), backend.c_str(),
              given.output.c_str(), lw::to_string(job.out).c_str());
  if (given.profile) std::printf("\n%s", profiler.summary().c_str());
}

void run_command(const std::vector<std::string_view>& arguments) {
  if (arguments.empty()) return run_demo();
  const options given = parse_options(arguments);
  if (given.help) {
    std::fputs(usage, stdout);
  } else {
    convert(given);
  }
}

}  // namespace
}  // namespace npy_tool

int main(int argc, char** argv) {
  try {
    npy_tool::run_command({argv + 1, argv + argc});
    return 0;
  } catch (const std::bad_alloc&) {
    std::fputs("lanewise-npy: not enough memory for the input and output arrays\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "lanewise-npy: %s\n", error.what());
  }
  return 1;
}
