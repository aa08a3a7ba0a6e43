// What a workload must give, worked out without one.
#pragma once

#include "runtime/fixture.hpp"

#include <optional>
#include <string>
#include <vector>

namespace runtime_test {

extern const backend scalar_backend;

// Only a NaN's sign and payload may differ.
void check_same(const std::string& label, data_type type, const bytes& got, const bytes& wanted);

// The results in 128-bit integers, saturated to the output's type. Nothing unless every tensor is
// dense and of plain integers, and every op has an integer meaning. `saturated` gets the elements
// where a value at the limit of 128 bits comes before a division, mod or bitwise op, which a
// workload may refuse.
std::optional<bytes> exact_result(const lw::descriptor& what,
                                  const std::vector<lw::tensor_info>& in,
                                  const std::vector<bytes>& data, const lw::tensor_info& out,
                                  std::vector<std::size_t>* saturated = nullptr);

// Whether integers of 32 or 64 bits make a call compute in double, if it is not exact or a copy.
bool widens_to_double(const std::vector<lw::tensor_info>& in, const lw::tensor_info& out,
                      bool gives_mask);

// Runs a workload on dense tensors of random values, in one to three parts. Plain integers must
// give the exact results, and everything else the bits of the typed interface, unless the call must
// be refused.
void check_random_values(const backend& b, const lw::descriptor& what,
                         const std::vector<lw::tensor_info>& in, const lw::tensor_info& out,
                         support::random& random);

// Whether this machine can work out integers beyond 64 bits, as they arise within a chain.
#ifdef __SIZEOF_INT128__
inline constexpr bool has_wide_integers = true;
#else
inline constexpr bool has_wide_integers = false;
#endif

}  // namespace runtime_test
