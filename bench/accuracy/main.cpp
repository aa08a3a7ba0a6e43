// lanewise-accuracy: checks each op on every float32 input, on the native back end.
#include "accuracy/sweep.hpp"
#include "harness/arguments.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <thread>

namespace bench {
namespace {

constexpr std::string_view usage = R"(usage: lanewise-accuracy [OP...] [--stride N] [--threads N]

Checks all 2^32 float32 inputs against the double-precision libm. 'exp' selects exp and
fast::exp; 'fast::exp' selects that alone. Equal digests at equal strides mean equal results.

  --stride N    try every Nth bit pattern, and the edges of the range
  --threads N   default: one for each core

Exit status: 0 if every bound holds, 1 if one does not, 2 if the check could not run.
)";

bool selects(const std::string& name, const float_op& op) {
  return op.spec.name == name || op.spec.name == "fast::" + name;
}

// The selected ops, grouped by their reference.
std::vector<std::vector<float_op>> select_ops(const std::vector<std::string>& names) {
  for (const auto& name : names) {
    if (find_float_op(name) != nullptr) continue;
    std::string message = "unknown op '" + name + "'; the ops are";
    for (const auto& op : float_ops()) message.append(" ").append(op.spec.name);
    throw std::invalid_argument(message);
  }
  std::vector<std::vector<float_op>> groups;
  for (const auto& op : float_ops()) {
    const auto selects_op = [&](const std::string& name) { return selects(name, op); };
    if (!names.empty() && std::ranges::none_of(names, selects_op)) continue;
    const auto group = std::ranges::find(groups, op.spec.reference,
                                         [](const auto& g) { return g.front().spec.reference; });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(op);
  }
  return groups;
}

template <class Real>
std::string hex_and_decimal(Real x) {
  std::ostringstream text;
  text << std::hexfloat << x << " (" << std::defaultfloat << std::setprecision(9) << x << ')';
  return text.str();
}

void print_failure(const float_op& op, const findings& found) {
  const auto input = std::bit_cast<float>(found.first_failure);
  float result = 0.0F;
  op.kernel(&input, &result, 1);
  std::cout << "    " << found.failures << " wrong results; the first is at "
            << hex_and_decimal(input) << ": got " << hex_and_decimal(result) << ", exact "
            << hex_and_decimal(op.spec.reference(static_cast<double>(input))) << '\n';
}

void print_row(const float_op& op, const findings& found) {
  const std::string worst_input =
      found.worst_ulp > 0.0 ? hex_and_decimal(std::bit_cast<float>(found.worst_input)) : "";
  std::ostringstream row;
  row << std::left << std::fixed << std::setw(15) << op.spec.name << std::setw(12) << found.inputs
      << std::setprecision(1) << std::setw(7) << op.spec.max_ulp << std::setprecision(4)
      << std::setw(10) << found.worst_ulp << ' ' << std::setw(36) << worst_input
      << (found.failures == 0 ? "ok    " : "FAILED");
  if (!op.spec.is_fast()) {
    row << "  " << std::right << std::hex << std::setfill('0') << std::setw(16) << found.digest;
  }
  std::cout << row.str() << '\n';
  if (found.failures != 0) print_failure(op, found);
}

int run(arguments args) {
  if (args.flag("--help") || args.flag("-h")) {
    std::cout << usage;
    return 0;
  }
  const sweep_options options{
      .stride = args.positive("--stride", 1),
      .threads = args.positive("--threads", std::max(1U, std::thread::hardware_concurrency())),
      .skip_subnormals = backend_name() == "neon",  // Armv7's Neon unit always flushes them
  };
  const auto groups = select_ops(args.names());

  std::cout << "back end " << backend_name() << ", stride " << options.stride << ", threads "
            << options.threads << (options.skip_subnormals ? ", subnormals left out" : "") << "\n\n"
            << "op             inputs      bound  worst ULP  at                                  "
               "        digest\n"
            << std::flush;
  bool all_hold = true;
  for (const auto& ops : groups) {
    const auto found = sweep(ops, options);
    for (std::size_t k = 0; k < ops.size(); ++k) {
      print_row(ops[k], found[k]);
      all_hold = all_hold && found[k].failures == 0;
    }
    std::cout << std::flush;
  }
  return all_hold ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run({argc, argv});
  } catch (const std::exception& error) {
    std::cerr << "lanewise-accuracy: " << error.what() << '\n';
    return 2;
  }
}
