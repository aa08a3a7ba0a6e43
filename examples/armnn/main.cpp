// Arm NN layers as lanewise workloads: one by itself, and two in one pass.
#include "from_armnn.hpp"

#include <lanewise/workload.hpp>

#include <array>
#include <cstdint>
#include <cstdio>
#include <span>

namespace lw = lanewise;

namespace {

bool one_layer() {
  const armnn::TensorInfo in{{2, 2}, armnn::DataType::QAsymmU8, 0.25f, 10};
  const armnn::TensorInfo limit{{1, 1}, armnn::DataType::Float32};
  const armnn::TensorInfo out{{2, 2}, armnn::DataType::Boolean};
  const armnn::ComparisonDescriptor greater{armnn::ComparisonOperation::Greater};

  const from_armnn::layer converted{greater, {in, limit}, out};
  const lw::workload layer{converted.what, converted.in, converted.out};

  // They stand for 1, 4, 9 and 16.
  const std::array<std::uint8_t, 4> x{14, 26, 46, 74};
  const std::array five{5.0f};
  std::array<std::uint8_t, 4> y{};
  const lw::status s = layer.execute({std::as_bytes(std::span{x}), std::as_bytes(std::span{five})},
                                     std::as_writable_bytes(std::span{y}));
  std::printf("greater: %s, giving %d %d %d %d\n", s.message().c_str(), y[0], y[1], y[2], y[3]);
  return y == std::array<std::uint8_t, 4>{0, 0, 1, 1};
}

bool two_layers() {
  const armnn::TensorInfo in{{2, 4}, armnn::DataType::QAsymmU8, 0.25f, 10};
  const armnn::TensorInfo out{{2, 2}, armnn::DataType::QAsymmU8, 0.5f, 0};
  const armnn::SliceDescriptor slice{{0, 1}, {2, 2}};
  const armnn::ElementwiseUnaryDescriptor root{armnn::UnaryOperation::Sqrt};

  const auto what = lw::descriptor{from_armnn::convert(slice)}.then(from_armnn::convert(root));
  const lw::workload layer{what, from_armnn::tensor{in}.info(),
                           from_armnn::tensor{out}.output_info()};

  // The middle columns stand for 1, 4, 9 and 16.
  const std::array<std::uint8_t, 8> x{0, 14, 26, 0, 0, 46, 74, 0};
  std::array<std::uint8_t, 4> y{};
  const lw::status s =
      layer.execute(std::as_bytes(std::span{x}), std::as_writable_bytes(std::span{y}));
  std::printf("%s: %s, giving %d %d %d %d\n", lw::to_string(what).c_str(), s.message().c_str(),
              y[0], y[1], y[2], y[3]);
  return y == std::array<std::uint8_t, 4>{2, 4, 6, 8};
}

}  // namespace

int main() { return one_layer() && two_layers() ? 0 : 1; }
