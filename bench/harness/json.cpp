#include "harness/report.hpp"

#include <cmath>
#include <iomanip>
#include <sstream>

namespace bench {
namespace {

std::string text(std::string_view raw) {
  std::ostringstream out;
  out << '"' << std::hex << std::setfill('0');
  for (const char c : raw) {
    if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
      out << "\\u" << std::setw(4) << int{c};
    } else {
      out << c;
    }
  }
  out << '"';
  return out.str();
}

// JSON has no infinity, so an unbounded error is null.
std::string number(std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return "null";
  std::ostringstream out;
  out << *value;
  return out.str();
}

std::string boolean(bool value) { return value ? "true" : "false"; }

std::string object(std::initializer_list<std::pair<std::string_view, std::string>> members) {
  std::string out;
  for (const auto& [key, value] : members) {
    out.append(out.empty() ? "" : ", ").append(text(key)).append(": ").append(value);
  }
  return '{' + out + '}';
}

template <class Range, class ToJson>
std::string list(const Range& items, std::size_t indent, ToJson to_json) {
  std::string out;
  for (const auto& item : items) {
    out.append(out.empty() ? "\n" : ",\n").append(indent, ' ').append(to_json(item));
  }
  return '[' + out + ']';
}

std::string_view role_name(role kind) {
  if (kind == role::ours) return "ours";
  return kind == role::peer ? "peer" : "yardstick";
}

std::string error_json(const measured_error& error) {
  return object({{"ulp", number(error.all_inputs)},
                 {"ulp_on_timed_inputs", number(error.timed_inputs)},
                 {"gross", boolean(error.is_gross())}});
}

std::string ratio_json(const measured_ratio& v) {
  return object({{"subject", text(v.subject)},
                 {"rivals", text(v.rivals)},
                 {"fastest_rival", v.ratio ? text(v.fastest_rival) : "null"},
                 {"ratio", number(v.ratio)}});
}

std::string result_json(const result& r) {
  const auto timing_json = [&](const timing& t) {
    return object({{"name", text(t.name)},
                   {"role", text(role_name(t.kind))},
                   {"seconds_per_call", number(t.seconds)},
                   {"elements_per_second", number(r.elements_per_second(t))},
                   {"ratio_to_best_peer", number(r.ratio_to_best_peer(t))},
                   {"error", t.error ? error_json(*t.error) : "null"},
                   {"wrong_output", boolean(t.wrong)}});
  };
  return object({{"name", text(r.name)},
                 {"description", text(r.description)},
                 {"elements", std::to_string(r.elements)},
                 {"rounds", std::to_string(r.rounds)},
                 {"contenders", list(r.timings, 4, timing_json)},
                 {"comparisons", list(r.ratios, 4, ratio_json)}});
}

}  // namespace

void write_json(std::ostream& out, const machine& host, std::span<const result> results) {
  out << object({{"cpu", text(host.cpu)},
                 {"compiler", text(host.compiler)},
                 {"flags", text(host.flags)},
                 {"backend", text(host.backend)},
                 {"peers", text(host.peers)},
                 {"error_stride", std::to_string(run_settings().error_stride)},
                 {"benchmarks", list(results, 2, result_json)}})
      << '\n';
}

}  // namespace bench
