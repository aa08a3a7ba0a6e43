// An Arm NN Slice layer and an ElementwiseUnary layer, run as one lanewise workload.
#include "from_armnn.hpp"

#include <lanewise/workload.hpp>

#include <array>
#include <cstdint>
#include <cstdio>
#include <span>

namespace lw = lanewise;

int main() {
  const armnn::TensorInfo in{{2, 4}, armnn::DataType::QAsymmU8, 0.25f, 10};
  const armnn::TensorInfo out{{2, 2}, armnn::DataType::QAsymmU8, 0.5f, 0};
  const armnn::SliceDescriptor slice{{0, 1}, {2, 2}};
  const armnn::ElementwiseUnaryDescriptor root{armnn::UnaryOperation::Sqrt};

  const auto what = lw::descriptor{from_armnn::convert(slice)}.then(from_armnn::convert(root));
  const lw::workload layer{what, from_armnn::tensor{in}.info(), from_armnn::tensor{out}.info()};

  // The middle columns stand for 1, 4, 9 and 16.
  const std::array<std::uint8_t, 8> x{0, 14, 26, 0, 0, 46, 74, 0};
  std::array<std::uint8_t, 4> y{};
  const lw::status s =
      layer.execute(std::as_bytes(std::span{x}), std::as_writable_bytes(std::span{y}));
  std::printf("%s: %s, giving %d %d %d %d\n", lw::to_string(what).c_str(), s.message().c_str(),
              y[0], y[1], y[2], y[3]);
  return y == std::array<std::uint8_t, 4>{2, 4, 6, 8} ? 0 : 1;
}
