// Writes the OpenCL C of each kind of kernel into the current folder, and builds none of it.
#include "opencl/spy.hpp"

#include <fstream>
#include <string>
#include <vector>

namespace lw = lanewise;

int main() {
  const lw::opencl::context device;
  spy::scoped_mischief mischief;
  const auto write = [&](const std::string& name, const auto& what,
                         const std::vector<lw::tensor_info>& in, const lw::tensor_info& out) {
    mischief.edit_source = [&](std::string& text) {
      std::ofstream{name + ".cl"} << text;
      text = "#error";
    };
    const lw::opencl::workload refused{device, what, in, out};
  };

  const std::vector<float> scales(64, 0.5f);
  const lw::tensor_info floats{lw::data_type::float32, {64, 1024}};
  const lw::tensor_info halves{lw::data_type::float16, {64, 1024}};
  const lw::tensor_info bytes{lw::data_type::int8, {64, 1024}, lw::quantization{0.5f}};
  const lw::tensor_info channels{lw::data_type::int8, {64, 1024}, lw::per_axis{0, scales}};
  const lw::tensor_info row{lw::data_type::float32, {1024}};
  const lw::tensor_info column{lw::data_type::float32, {64, 1}};
  const lw::tensor_info indices{lw::data_type::int32, {64, 1}};

  write("sin", lw::descriptor{lw::unary_op::sin}, {floats}, floats);
  write("byte_table", lw::descriptor{lw::unary_op::exp}, {bytes}, bytes);
  write("half_table", lw::descriptor{lw::unary_op::silu}, {halves}, halves);
  write("add", lw::descriptor{lw::binary_op::add}, {channels, row}, halves);
  write("sum", lw::reduce_descriptor{lw::reduce_op::sum, lw::binary_op::mul}, {halves, row},
        column);
  write("argmax", lw::reduce_descriptor{lw::reduce_op::argmax}, {floats}, indices);
  write("softmax", lw::softmax_descriptor{}, {floats}, floats);
  write("layer_norm", lw::layer_norm_descriptor{1e-5f}, {halves, row, row}, halves);
}
