// lanewise-bench: times lanewise beside its peers.
#include "harness/arguments.hpp"
#include "harness/buffer.hpp"
#include "harness/report.hpp"

#include <exception>
#include <fstream>
#include <iostream>

namespace bench {
namespace {

constexpr std::string_view usage = R"(usage: lanewise-bench [NAME...] [OPTION...]

Runs the benchmarks whose names contain one of the NAMEs, or all of them.

  --list            print the names and stop
  --json FILE       also write the results as JSON, for scripts/charts.py
  --rounds N        take the best of N interleaved rounds (15); slow work may stop at N/3
  --page-aligned    start every buffer on a page; by default they lie as malloc leaves them
  --error-stride N  measure errors on one float32 bit pattern in N (1021)

To choose the instruction set, put -march or -mcpu in the compiler flags:
  CXXFLAGS=-march=x86-64-v3 BUILD_DIR=build/avx2 ./dev bench

Exit status: 1 if some output was wrong, 2 if the run failed.
)";

suite select_benchmarks(const std::vector<std::string>& names) {
  const auto matches = [](const benchmark& b, const std::string& name) {
    return b.name.find(name) != std::string::npos;
  };
  suite all = all_benchmarks();
  for (const auto& name : names) {
    if (std::ranges::none_of(all, [&](const benchmark& b) { return matches(b, name); })) {
      throw std::invalid_argument("no benchmark's name contains '" + name + "'; try --list");
    }
  }
  std::erase_if(all, [&](const benchmark& b) {
    return !names.empty() &&
           std::ranges::none_of(names, [&](const std::string& name) { return matches(b, name); });
  });
  return all;
}

void save_json(const std::string& path, const machine& host, std::span<const result> results) {
  std::ofstream file(path);
  write_json(file, host, results);
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path);
}

int run(arguments args) {
  if (args.flag("--help") || args.flag("-h")) {
    std::cout << usage;
    return 0;
  }
  const bool list_only = args.flag("--list");
  placement::on_pages = args.flag("--page-aligned");
  const auto json_path = args.text("--json");
  settings& options = run_settings();
  options.rounds = args.positive("--rounds", options.rounds);
  options.error_stride = args.positive("--error-stride", options.error_stride);
  const suite selected = select_benchmarks(args.names());
  if (list_only) {
    for (const auto& b : selected) std::cout << b.name << '\n';
    return 0;
  }
  // Appending finds a bad path before the run, and leaves earlier results whole until it is over.
  if (json_path && !std::ofstream(*json_path, std::ios::app)) {
    throw std::runtime_error("cannot write " + *json_path);
  }

  std::vector<result> results;
  for (const auto& b : selected) {
    std::cerr << '[' << results.size() + 1 << '/' << selected.size() << "] " << b.name << '\n';
    results.push_back(measure(b));
  }
  const machine host = this_machine();
  print_tables(std::cout, host, results);
  if (json_path) save_json(*json_path, host, results);
  const auto has_wrong = [](const result& r) {
    return std::ranges::any_of(r.timings, &timing::wrong);
  };
  return std::ranges::any_of(results, has_wrong) ? 1 : 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run({argc, argv});
  } catch (const std::exception& error) {
    std::cerr << "lanewise-bench: " << error.what() << '\n';
    return 2;
  }
}
