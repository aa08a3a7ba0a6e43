// What a workload must give, worked out without one.
#pragma once

#include "runtime/fixture.hpp"

#include <string>
#include <vector>

namespace runtime_test {

extern const backend scalar_backend;

// Only a NaN's sign and payload may differ.
void check_same(const std::string& label, data_type type, const bytes& got, const bytes& wanted);

// Runs a workload on dense tensors of random values, in one to three parts. Plain integers must
// give the exact results, and everything else the bits of the typed interface.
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
