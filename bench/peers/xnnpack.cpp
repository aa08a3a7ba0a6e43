#include "peers/xnnpack.hpp"

#include <xnnpack.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace bench::xnnpack {
namespace {

void require(xnn_status status) {
  if (status != xnn_status_success)
    throw std::runtime_error("XNNPACK gave status " + std::to_string(status));
}

std::int8_t zero_of(const quantization& q) { return static_cast<std::int8_t>(q.zero_point); }

template <class Create, class Setup>
call prepared(const Create& create, const Setup& setup) {
  require(xnn_initialize(nullptr));
  xnn_operator_t made = nullptr;
  require(create(&made));
  const std::shared_ptr<xnn_operator> op{made, xnn_delete_operator};
  require(setup(made));
  return [op] { require(xnn_run_operator(op.get(), nullptr)); };
}

}  // namespace

call add(std::size_t count, const std::int8_t* a, const quantization& of_a, const std::int8_t* b,
         const quantization& of_b, std::int8_t* out, const quantization& of_out) {
  return prepared(
      [&](xnn_operator_t* op) {
        return xnn_create_add_nd_qs8(zero_of(of_a), of_a.scale, zero_of(of_b), of_b.scale,
                                     zero_of(of_out), of_out.scale, INT8_MIN, INT8_MAX, 0, op);
      },
      [&](xnn_operator_t op) {
        return xnn_setup_add_nd_qs8(op, 1, &count, 1, &count, a, b, out, nullptr);
      });
}

call quantize(std::size_t count, const float* in, std::int8_t* out, const quantization& of_out) {
  return prepared(
      [&](xnn_operator_t* op) {
        return xnn_create_convert_nc_f32_qs8(1, 1, 1, of_out.scale, zero_of(of_out), INT8_MIN,
                                             INT8_MAX, 0, op);
      },
      [&](xnn_operator_t op) { return xnn_setup_convert_nc_f32_qs8(op, count, in, out, nullptr); });
}

call column_means(std::size_t rows, std::size_t columns, const std::int8_t* in,
                  const quantization& of_in, std::int8_t* out, const quantization& of_out) {
  return prepared(
      [&](xnn_operator_t* op) {
        return xnn_create_global_average_pooling_nwc_qs8(columns, columns, columns, zero_of(of_in),
                                                         of_in.scale, zero_of(of_out), of_out.scale,
                                                         INT8_MIN, INT8_MAX, 0, op);
      },
      [&](xnn_operator_t op) {
        return xnn_setup_global_average_pooling_nwc_qs8(op, 1, rows, in, out, nullptr);
      });
}

call max_pooling(std::size_t side, std::size_t channels, const std::int8_t* in, std::int8_t* out) {
  return prepared(
      [&](xnn_operator_t* op) {
        return xnn_create_max_pooling2d_nhwc_s8(0, 0, 0, 0, 2, 2, 2, 2, 1, 1, channels, channels,
                                                channels, INT8_MIN, INT8_MAX, 0, op);
      },
      [&](xnn_operator_t op) {
        return xnn_setup_max_pooling2d_nhwc_s8(op, 1, side, side, in, out, nullptr);
      });
}

}  // namespace bench::xnnpack
