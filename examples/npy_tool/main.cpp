// lanewise-npy: turns a command line and a .npy file into one workload, and saves its result.
#include <lanewise/runtime/print.hpp>
#include <lanewise/runtime/profiler.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <new>
#include <vector>

#include "backends.hpp"
#include "demo.hpp"
#include "files.hpp"
#include "names.hpp"
#include "npy.hpp"
#include "options.hpp"
#include "plan.hpp"
#include "text.hpp"

namespace npy_tool {
namespace {

namespace lw = lanewise;

void check_outputs(const options& given) {
  check_writable(given.output);
  if (!given.profile) return;
  check_writable(*given.profile);
  const auto resolve = [](const std::string& path) {
    std::error_code unnamed;  // a pipe has no path
    const auto resolved =
        std::filesystem::weakly_canonical(std::filesystem::absolute(path), unnamed);
    return unnamed ? std::filesystem::path{path} : resolved;
  };
  for (const std::string& file : {given.input, given.output}) {
    if (resolve(*given.profile) == resolve(file)) fail("--profile would overwrite ", file);
  }
}

// Calls read(), and names the file in its failure.
auto reading(const std::string& path, const auto& read) {
  try {
    return read();
  } catch (const std::runtime_error& error) {
    fail("cannot read ", path, ": ", error.what());
  }
}

// Copies the slice, so that no more of the file is read, and swaps the copy's bytes. The job is
// changed to start from that.
std::vector<std::byte> swap_slice(const options& given, plan& p, std::span<const std::byte> data) {
  const lw::tensor_info dense{p.job.in.type, p.job.out.shape, p.job.in.format};
  std::vector<std::byte> copy(array_info{dense.type, p.saved.shape}.byte_count());
  run_on_cpu({p.slice, p.job.in, dense, {}}, data, copy);
  const std::size_t size = lw::size_of(dense.type);
  for (std::size_t at = 0; at < copy.size(); at += size) {
    std::ranges::reverse(std::span{copy}.subspan(at, size));
  }
  p.job.what = with_ops({}, given);
  p.job.in = dense;
  return copy;
}

// Whether the ops make fractions of whole numbers, going by a few.
bool makes_fractions(const options& given) {
  constexpr double whole[] = {0, 1, 2, 3, 7, 100};
  double results[std::size(whole)];
  const lw::tensor_info info{lw::data_type::float64, {std::size(whole)}};
  run_on_cpu({with_ops({}, given), info, info, {}}, std::as_bytes(std::span{whole}),
             std::as_writable_bytes(std::span{results}));
  return std::ranges::any_of(results, [](double x) { return x != std::trunc(x); });
}

std::string run_request(const request& job, bool opencl, std::span<const std::byte> in,
                        std::span<std::byte> out) {
  if (!opencl) return run_on_cpu(job, in, out);
#if NPY_TOOL_HAS_OPENCL
  return run_on_opencl(job, in, out);
#else
  fail("built without OpenCL: install its headers and loader, then delete the build folder");
#endif
}

void convert(const options& given) {
  // All that can be refused is refused before any data is read.
  input_file file = reading(given.input, [&] { return input_file{given.input}; });
  const array_info input = reading(given.input, [&] { return read_header(file, given.in_type); });
  plan p = make_plan(given, input);
  check_outputs(given);
  const std::string described = lw::to_string(p.job.in) + "\nran   " + lw::to_string(p.job.what);

  const shared_bytes stored = reading(given.input, [&] { return read_data(file, input); });
  std::vector<std::byte> swapped;
  if (input.swapped) swapped = swap_slice(given, p, stored.bytes);
  lw::profiler profiler;
  p.job.profiling = {given.profile ? &profiler : nullptr, given.input};
  std::vector<std::byte> output(p.saved.byte_count());
  const std::string backend =
      run_request(p.job, given.opencl, input.swapped ? swapped : stored.bytes, output);

  // The report keeps out of the data's way.
  const bool piped =
      is_standard_output(given.output) || (given.profile && is_standard_output(*given.profile));
  std::FILE* const report = piped ? stderr : stdout;
  // The output comes last, so that it survives every failure.
  if (given.profile) write_file(*given.profile, {profiler.chrome_trace()});
  write_npy(given.output, p.saved, output);

  const char* const type = lw::name_of(p.saved.type);
  // New axes can take the rank beyond that of a tensor_info.
  const std::string written =
      p.saved.shape.size() > lw::max_rank
          ? type + list_text(p.saved.shape)
          : lw::to_string(lw::tensor_info{p.saved.type, p.saved.shape, p.job.out.format});
  std::fprintf(report, "read  %s: %s on %s\nwrote %s: %s\n", given.input.c_str(), described.c_str(),
               backend.c_str(), given.output.c_str(), written.c_str());
  if (given.profile) std::fprintf(report, "\n%s", profiler.summary().c_str());
  if (is_integer(p.saved.type) && !given.out_type && !given.out_quant && makes_fractions(given)) {
    std::fprintf(stderr,
                 "lanewise-npy: warning: the results were truncated to %s, the input's type; "
                 "--out-type float32 keeps their fractions\n",
                 type);
  }
}

void run_command(const std::vector<std::string_view>& arguments) {
  if (arguments.empty()) return run_demo();
  const options given = parse_options(arguments);
  if (given.help) {
    std::fputs(usage().c_str(), stdout);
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
