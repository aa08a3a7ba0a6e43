#include "harness/report.hpp"

#include <iomanip>
#include <sstream>

namespace bench {
namespace {

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

// At least three significant digits, from 0.1 up.
std::string number(double value) {
  if (value >= 10) return fixed(value, value >= 100 ? 0 : 1);
  return fixed(value, value >= 1 ? 2 : 3);
}

std::string duration(double seconds) {
  if (seconds < 1e-6) return number(seconds * 1e9) + " ns";
  return seconds < 1e-3 ? number(seconds * 1e6) + " us" : number(seconds * 1e3) + " ms";
}

std::string error_cell(const std::optional<measured_error>& error) {
  if (!error) return "";
  return error->is_gross() ? "gross (" + number(error->timed_inputs) + ")"
                           : number(error->all_inputs);
}

std::string sentence(const measured_ratio& v) {
  if (!v.ratio) return v.subject + " / " + v.rivals + ": none in this build";
  std::string text = v.subject + " / " + v.rivals;
  if (v.fastest_rival != v.rivals) text += " (" + v.fastest_rival + ")";
  return text + " = " + number(*v.ratio);
}

void print_row(std::ostream& out, const std::string& name, const std::string& speed,
               const std::string& time, const std::string& error, const std::string& ratio) {
  std::ostringstream row;
  row << "  " << std::left << std::setw(24) << name << std::right << std::setw(9) << speed
      << std::setw(11) << time << std::setw(15) << error << std::setw(14) << ratio;
  const std::string text = row.str();
  out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
}

void print_table(std::ostream& out, const result& r) {
  out << '\n' << r.name << ": " << r.description << '\n';
  const timing& first = r.timings.front();
  print_row(out, "", "G elem/s", "per call", first.error ? "worst ULP" : "",
            r.ratio_to_best_peer(first) ? "/ best peer" : "");
  for (const auto& t : r.timings) {
    const auto ratio = r.ratio_to_best_peer(t);
    print_row(out, t.name, number(r.elements_per_second(t) / 1e9), duration(t.seconds),
              t.wrong ? "WRONG OUTPUT" : error_cell(t.error), ratio ? number(*ratio) : "");
  }
  for (const auto& v : r.ratios) out << "  > " << sentence(v) << '\n';
}

void print_wrong_outputs(std::ostream& out, std::span<const result> results) {
  for (const auto& r : results) {
    for (const auto& t : r.timings) {
      if (t.wrong) out << '\n' << r.name << ": " << t.name << " gave WRONG OUTPUT\n";
    }
  }
}

}  // namespace

void print_tables(std::ostream& out, const machine& host, std::span<const result> results) {
  out << "CPU       " << host.cpu << "\nback end  " << host.backend << "\ncompiler  "
      << host.compiler << ' ' << host.flags << "\npeers     " << host.peers
      << "\nspeed     one core, best of up to " << run_settings().rounds << " interleaved rounds"
      << "\nerror     one bit pattern in " << run_settings().error_stride
      << ", against double libm; 'gross (E)' is far off for some inputs,"
         "\n          and within E ULP on the timed ones\n";
  for (const auto& r : results) print_table(out, r);
  print_wrong_outputs(out, results);
}

}  // namespace bench
