// A profile as a table and as a trace. Numbers are formatted as integers, which no locale changes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../core/config.hpp"
#include "../runtime/data_type.hpp"
#include "../runtime/profile_sink.hpp"
#include "../views/print.hpp"
#include "json_string.hpp"

namespace lanewise {
inline namespace LANEWISE_ISA {

struct profile_totals {
  std::uint64_t calls = 0;  // each part counts as one
  std::uint64_t nanoseconds = 0;
  std::uint64_t bytes = 0;  // read plus written

  friend bool operator==(const profile_totals&, const profile_totals&) = default;
};

// One workload's description, and the totals of its execute events.
struct workload_profile {
  std::uint64_t id = 0;
  std::string name{};
  std::string backend{};
  std::string op{};
  std::string input{};
  std::string output{};
  profile_totals host{};
  profile_totals device{};  // what a device measured of the same calls

  friend bool operator==(const workload_profile&, const workload_profile&) = default;
};

}  // namespace LANEWISE_ISA

namespace detail::inline LANEWISE_ISA {

struct timed_event {
  profile_event event;
  std::uint64_t start;  // in nanoseconds, as is the duration
  std::uint64_t duration;
  std::uint32_t thread;  // from 1, or 0 for a device
};

// 12345 as "12.345".
inline std::string thousandths(std::uint64_t n) {
  return text("{}.{}{}{}", n / 1000, n / 100 % 10, n / 10 % 10, n % 10);
}

inline std::string summary_table(const std::vector<workload_profile>& workloads,
                                 std::uint64_t dropped_events) {
  constexpr std::size_t columns = 10;
  constexpr std::size_t numbers = 5;  // the first columns, which are aligned to the right
  std::vector<std::array<std::string, columns>> rows{
      {"id", "calls", "total ms", "mean us", "GB/s", "name", "op", "back end", "input", "output"}};
  for (const workload_profile& w : workloads) {
    const std::string name = json_string(w.name);  // so that it keeps to its line
    const auto add = [&](const profile_totals& t, const char* where) {
      const auto rate = [&] {
        return 1000 * static_cast<double>(t.bytes) / static_cast<double>(t.nanoseconds);
      };
      rows.push_back({text("{}", w.id), text("{}", t.calls), thousandths(t.nanoseconds / 1000),
                      t.calls == 0 ? "-" : thousandths(t.nanoseconds / t.calls),
                      t.nanoseconds == 0 ? "-" : thousandths(static_cast<std::uint64_t>(rate())),
                      name.substr(1, name.size() - 2), w.op, w.backend + where, w.input, w.output});
    };
    // The host's time for a device's work may be that of the launch alone.
    add(w.host, w.device.calls == 0 ? "" : " (host)");
    if (w.device.calls != 0) add(w.device, " (device)");
  }
  std::size_t widths[columns] = {};
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < columns; ++i)
      widths[i] = row[i].size() > widths[i] ? row[i].size() : widths[i];
  }
  std::string table;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < columns; ++i) {
      const std::size_t gap = widths[i] - row[i].size();
      table.append(i < numbers ? gap : 0, ' ')
          .append(row[i])
          .append(i < numbers ? 2 : gap + 2, ' ');
    }
    table.erase(table.find_last_not_of(' ') + 1).push_back('\n');
  }
  if (dropped_events != 0)
    table += text("{} events are counted here but did not fit in the trace.\n", dropped_events);
  return table;
}

class trace_writer {
 public:
  void add(const timed_event& e, const workload_profile& w) {
    const std::string name = json_string(w.name.empty() ? w.op : w.name);
    if (e.thread != 0) {
      constexpr const char* kinds[] = {"configure", "execute", "build"};
      open(name, name_in(e.event.kind, kinds), "X", e.thread, e.start);
      json_.append(R"(,"dur":)").append(thousandths(e.duration));
      return close(e, w);
    }
    // A device's runs may overlap, which only asynchronous events are allowed to do.
    ++device_runs_;
    for (const bool begins : {true, false}) {
      open(name, "device", begins ? "b" : "e", 0, begins ? e.start : e.start + e.duration);
      json_ += text(R"(,"id":{})", device_runs_);
      close(e, w);
    }
  }

  [[nodiscard]] std::string finish(std::uint64_t dropped_events) const {
    return json_ + text("\n],\"otherData\":{\"dropped_events\":{}}}\n", dropped_events);
  }

 private:
  void open(const std::string& name, const char* category, const char* phase, std::uint32_t thread,
            std::uint64_t time) {
    json_.append(json_.back() == '[' ? "\n" : ",\n").append(R"({"name":)").append(name);
    json_ += text(R"(,"cat":"{}","ph":"{}","pid":1,"tid":{},"ts":)", category, phase, thread);
    json_ += thousandths(time);
  }

  void close(const timed_event& e, const workload_profile& w) {
    json_ += text(R"(,"args":{"id":{},"bytes":{},"part":{},"parts":{})", e.event.id, e.event.bytes,
                  e.event.which.index, e.event.which.count);
    json_.append(R"(,"op":)").append(json_string(w.op));
    json_.append(R"(,"backend":)").append(json_string(w.backend));
    json_.append(R"(,"input":)").append(json_string(w.input));
    json_.append(R"(,"output":)").append(json_string(w.output)).append("}}");
  }

  std::uint64_t device_runs_ = 0;
  std::string json_ = R"({"displayTimeUnit":"ns","traceEvents":[)";
};

}  // namespace detail::inline LANEWISE_ISA
}  // namespace lanewise
