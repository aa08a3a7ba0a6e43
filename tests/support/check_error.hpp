// Assertions on a status. They are functions because Catch2's macros are slow to compile.
#pragma once

#include <lanewise/core/status.hpp>

#include <initializer_list>
#include <source_location>

namespace support {

void require_ok(const lanewise::status& s,
                std::source_location where = std::source_location::current());

// The message must hold each of the words.
void check_error(const lanewise::status& s, lanewise::errc code,
                 std::initializer_list<const char*> words,
                 std::source_location where = std::source_location::current());

}  // namespace support
