// Results for people and for scripts.
#pragma once

#include "harness/machine.hpp"
#include "harness/measure.hpp"

#include <iosfwd>

namespace bench {

void print_tables(std::ostream& out, const machine& host, std::span<const result> results);
void write_json(std::ostream& out, const machine& host, std::span<const result> results);

}  // namespace bench
