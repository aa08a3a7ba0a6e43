#include "check_error.hpp"

#include "catch.hpp"

#include <string>

namespace support {

void require_ok(const lanewise::status& s, std::source_location where) {
  if (!s.ok()) FAIL(where.file_name() << ':' << where.line() << ": " << s.message());
  SUCCEED();
}

void check_error(const lanewise::status& s, lanewise::errc code,
                 std::initializer_list<const char*> words, std::source_location where) {
  INFO(where.file_name() << ':' << where.line() << ": " << s.message());
  CHECK(s.code() == code);
  for (const char* word : words) {
    CAPTURE(word);
    CHECK(s.message().find(word) != std::string::npos);
  }
}

}  // namespace support
