// Runs one workload on the device and on the CPU, whose own tests hold it to independent
// references.
#pragma once

#include "fixture.hpp"

#include "support/layout.hpp"
#include "support/random.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace opencl_tests {

using infos = std::vector<lw::tensor_info>;

enum class content : std::uint8_t {
  hard,      // any bits, the limits of each type, ties and NaN among ordinary values
  ordinary,  // of either sign and below 16 in size
};

// Every op of a list, or every data type.
template <class Enum>
std::vector<Enum> all_of() {
  std::vector<Enum> all;
  for (int i = 0; std::string_view{lw::name_of(Enum{i})} != "unknown"; ++i) all.push_back(Enum{i});
  return all;
}

// With the offset that its strides need.
lw::tensor_info laid_out(data_type type, const support::layout& where,
                         const lw::tensor_format& format = {});

// Fails the test unless the output buffers agree in every byte, bar a NaN's sign and payload.
// Nothing is run if the device lacks float64 and a tensor has it.
void compare(const lw::any_workload& cpu, const ocl::workload& gpu, const infos& in,
             const infos& out, content values, const ocl::context& where = device());

template <class What>
void compare(const What& what, const infos& in, const lw::tensor_info& out,
             content values = content::hard) {
  compare(lw::workload{what, in, out}, {device(), what, in, out}, in, {out}, values);
}

}  // namespace opencl_tests
