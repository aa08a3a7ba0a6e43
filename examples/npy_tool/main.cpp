// lanewise-npy: turns a command line and .npy files into workloads, and saves their result.
#include <lanewise/workload.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <new>
#include <sstream>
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
  std::vector<std::string> files = given.operand_files;
  files.insert(files.end(), {given.input, given.output});
  for (const std::string& file : files) {
    if (resolve(*given.profile) == resolve(file)) fail("--profile would overwrite ", file);
  }
}

// A .npy file whose header has been read. A failure names the file.
class array_file {
 public:
  array_file(std::string path, std::optional<lw::data_type> stated)
      : path_{std::move(path)},
        file_{naming_it([&] { return input_file{path_}; })},
        header_{naming_it([&] { return read_header(file_, stated); })} {}

  [[nodiscard]] const array_info& header() const { return header_; }
  shared_bytes data() {
    return naming_it([&] { return read_data(file_, header_); });
  }

 private:
  template <class Read>
  [[nodiscard]] std::invoke_result_t<Read> naming_it(const Read& read) const {
    try {
      return read();
    } catch (const std::runtime_error& error) {
      fail("cannot read ", path_, ": ", error.what());
    }
  }

  std::string path_;
  input_file file_;
  array_info header_;
};

void swap_bytes(std::span<std::byte> data, lw::data_type type) {
  const std::size_t size = lw::size_of(type);
  for (std::size_t at = 0; at < data.size(); at += size)
    std::ranges::reverse(data.subspan(at, size));
}

// In this machine's byte order.
shared_bytes read_operand(array_file& file) {
  shared_bytes stored = file.data();
  if (!file.header().swapped) return stored;
  const auto copy =
      std::make_shared<std::vector<std::byte>>(stored.bytes.begin(), stored.bytes.end());
  swap_bytes(*copy, file.header().type);
  return {*copy, copy};
}

// Whether a chain makes fractions of whole numbers, going by a few. An operand counts as 3, or as
// 0.3 if it is of a type that has fractions.
bool makes_fractions(const request& job) {
  const auto* const chain = std::get_if<lw::descriptor>(&job.what);
  // Bit ops refuse the doubles of this trial.
  if (chain == nullptr || lw::to_string(*chain).find("bitwise_") != std::string::npos) return false;
  static constexpr double whole[] = {0, 1, 2, 3, 7, 100};
  static constexpr double operands[] = {3, 0.3};
  double results[std::size(whole)];
  const lw::tensor_info info{lw::data_type::float64, {std::size(whole)}};
  request probe{job.what, {info}, {info}};
  buffers data{{std::as_bytes(std::span{whole})}, {std::as_writable_bytes(std::span{results})}};
  for (std::size_t i = 1; i < job.in.size(); ++i) {
    probe.in.push_back({info.type, {}});
    const bool is_whole = is_integer(job.in[i].type) || job.in[i].type == lw::data_type::boolean;
    data.in.push_back(std::as_bytes(std::span{&operands[is_whole ? 0 : 1], 1}));
  }
  run_on_cpu(probe, data, {});
  return std::ranges::any_of(results, [](double x) { return x != std::trunc(x); });
}

std::string text_of(const request& job) {
  return std::visit(
      []<class What>([[maybe_unused]] const What& what) -> std::string {
        if constexpr (std::same_as<What, iota_request>) {
          return "iota";
        } else {
          return lw::to_string(what);
        }
      },
      job.what);
}

auto runner(bool opencl) {
  if (!opencl) return &run_on_cpu;
#if NPY_TOOL_HAS_OPENCL
  return &run_on_opencl;
#else
  fail("built without OpenCL: install its headers and loader, then delete the build folder");
#endif
}

void convert(const options& given) {
  // All that can be refused is refused before any data is read.
  array_file input{given.input, given.in_type};
  std::vector<array_file> operand_files;
  std::vector<array_info> headers;
  headers.reserve(given.operand_files.size());
  for (const std::string& path : given.operand_files) {
    headers.push_back(operand_files.emplace_back(path, std::nullopt).header());
  }
  const plan p = make_plan(given, input.header(), headers);
  check_outputs(given);
  const auto run = runner(given.opencl);

  const shared_bytes stored = input.data();
  std::map<std::string, shared_bytes> operands;
  for (std::size_t i = 0; i < operand_files.size(); ++i)
    operands[given.operand_files[i]] = read_operand(operand_files[i]);
  lw::profiler profiler;
  std::vector<std::byte> output;
  std::string ran;
  for (const step& s : p.steps) {
    const bool is_first = &s == p.steps.data();
    buffers data;
    for (const source& from : s.inputs) {
      data.in.push_back(from.is_value       ? (is_first ? stored.bytes : output)
                        : from.file.empty() ? from.numbers
                                            : operands[from.file].bytes);
    }
    std::vector<std::vector<std::byte>> results(s.output_bytes.size());
    if (s.updates_value) results[0].swap(output);
    for (std::size_t i = 0; i < results.size(); ++i) {
      results[i].resize(s.output_bytes[i]);
      data.out.emplace_back(results[i]);
    }
    if (is_first && input.header().swapped) {
      run_on_cpu(s.job, data, {});
      swap_bytes(results[0], s.job.out[0].type);
    } else {
      const bool is_indexed = std::holds_alternative<lw::index_descriptor>(s.job.what) ||
                              std::holds_alternative<iota_request>(s.job.what);
      const std::string backend = (is_indexed ? run_indexed : run)(
          s.job, data, {given.profile ? &profiler : nullptr, given.input});
      ran += "ran   " + text_of(s.job) + " on " + backend + "\n";
    }
    output = std::move(results[s.result]);
  }

  // The report keeps out of the data's way.
  const bool piped =
      is_standard_output(given.output) || (given.profile && is_standard_output(*given.profile));
  std::FILE* const report = piped ? stderr : stdout;
  // The output comes last, so that it survives every failure.
  if (given.profile) write_file(*given.profile, {profiler.chrome_trace()});
  write_npy(given.output, p.saved, output);

  const auto describe = [](const array_info& array, const std::optional<scale_and_zero>& quant) {
    std::ostringstream text;
    text << lw::name_of(array.type) << list_text(array.shape);
    if (quant) text << " scale " << quant->scale << " zero point " << quant->zero_point;
    return text.str();
  };
  std::fprintf(report, "read  %s: %s\n%swrote %s: %s\n", given.input.c_str(),
               describe(input.header(), given.in_quant).c_str(), ran.c_str(), given.output.c_str(),
               describe(p.saved, given.out_quant).c_str());
  if (given.profile) std::fprintf(report, "\n%s", profiler.summary().c_str());
  if (is_integer(p.saved.type) && !given.out_type && !given.out_quant &&
      makes_fractions(p.steps.back().job)) {
    std::fprintf(stderr,
                 "lanewise-npy: warning: the results were truncated to %s, the input's type; "
                 "--out-type float32 keeps their fractions\n",
                 lw::name_of(p.saved.type));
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
