// A call of apply or copy with its types erased, and the check of one against the model.
#pragma once

#include "layout.hpp"
#include "model.hpp"

#include <lanewise/core/part.hpp>
#include <lanewise/core/status.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace support {

struct job;

// What an op should compute. With neither function nor job, the bits must be copied.
struct op_model {
  double (*exact)(double) = nullptr;  // rounded to float32, unless a side is double
  bool exact_on_integers = false;
  const job* on_float32 = nullptr;  // for an op that is not exact: its float32 results count
};

struct erased_view {
  std::byte* data;
  const layout& where;
  const format_model& format;
};

struct job {
  using function = lanewise::status(const void* op, const erased_view& in, const erased_view& out,
                                    const lanewise::part& which);

  format_model in;
  format_model out;
  op_model model;
  bool flushes_subnormals;
  const void* op;
  function* call;

  // Out of line, to spare each test the compile time.
  job(format_model (*from)(), format_model (*to)(), const op_model& expected, bool flushes,
      const void* functor, function* run_it);
  job(const job&);
  job& operator=(const job&);
  ~job();

  // Runs on dense elements, with no check of the results.
  void run(const void* from, void* to, std::size_t count) const;
  [[nodiscard]] std::vector<float> operator()(std::span<const float> inputs) const;
};

struct trial {
  layout in;
  layout out;
  int parts = 1;
  bool in_place = false;                  // then both layouts are the same
  std::span<const std::byte> elements{};  // of the input, in row-major order; else random
};

// Fails the test unless the job gives the model's results, writes each of them in one part only,
// and changes no other byte. The tensors lie right after an unmapped page, then right before one,
// then at odd addresses.
void verify(const job& j, const trial& t);

// The same, on a row of stored elements.
void verify_elements(const job& j, std::span<const std::byte> elements);

// The same, on values that the input's format is first made to store.
void verify_values(const job& j, std::span<const double> values);

// The same, on a row of every bit pattern of an input of 1 or 2 bytes.
void verify_every_input(const job& j);

// Stored elements of every size, special values among them.
std::vector<std::byte> random_elements(random& rng, const format_model& format, std::size_t count);

}  // namespace support
