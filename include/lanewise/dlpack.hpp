// Runs descriptors on DLPack tensors, where they lie. It needs <dlpack/dlpack.h>, 0.8 or newer.
#pragma once

#include "core/hide_macros.hpp"

#include <dlpack/dlpack.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include "workload.hpp"

namespace lanewise {
namespace detail::inline LANEWISE_ISA {

// In the order of DLDeviceType and DLDataTypeCode. Older headers lack the later enumerators.
inline constexpr const char* dlpack_device_names[] = {
    "unknown", "CPU",    "CUDA",    "CUDAHost", "OpenCL",   "unknown", "unknown",
    "Vulkan",  "Metal",  "VPI",     "ROCM",     "ROCMHost", "ExtDev",  "CUDAManaged",
    "OneAPI",  "WebGPU", "Hexagon", "MAIA",     "Trn"};
inline constexpr const char* dlpack_code_names[] = {
    "int",   "uint",  "float", "handle", "bfloat", "complex", "bool",  "float", "float",
    "float", "float", "float", "float",  "float",  "float",   "float", "float", "float"};

inline status type_from_dlpack(DLDataType given, data_type& result) noexcept {
  // DLPack's kind and width spell our name, bar the boolean's.
  char name[16];
  const status spelling{errc::ok, "{}{}", name_in(given.code, dlpack_code_names), given.bits};
  spelling.message(name, sizeof(name));
  const auto type =
      given.code == kDLBool && given.bits == 8 ? data_type::boolean : data_type_named(name);
  if (!type || given.code > kDLBool) {
    return {errc::unsupported, "the DLPack type {}{} (code {}) is not supported",
            name_in(given.code, dlpack_code_names), given.bits, given.code};
  }
  if (given.lanes != 1) {
    return {errc::unsupported, "the DLPack vector type {}x{} is not supported", name_of(*type),
            given.lanes};
  }
  result = *type;
  return {};
}

}  // namespace detail::inline LANEWISE_ISA

namespace dlpack::inline LANEWISE_ISA {

// A DLTensor as the arguments of a workload. DLPack has no quantization: set info.format for that.
struct tensor {
  tensor_info info;
  std::span<std::byte> bytes;  // from the lowest element to the highest
  lanewise::status status;     // unless this is ok, the tensor has no elements

  explicit tensor(const DLTensor& given) noexcept : status{read(given)} {}

 private:
  lanewise::status read(const DLTensor& given) noexcept {
    if (given.device.device_type != kDLCPU) {
      return {errc::unsupported, "the DLPack device {} (type {}) is not supported, only the CPU",
              detail::name_in(given.device.device_type, detail::dlpack_device_names),
              static_cast<int>(given.device.device_type)};
    }
    tensor_info found;
    if (const auto s = detail::type_from_dlpack(given.dtype, found.type); !s.ok()) return s;
    if (given.ndim < 0 || given.ndim > max_rank) {
      return {errc::invalid_shape, "rank {} is outside 0 to {}", given.ndim, max_rank};
    }
    const auto rank = static_cast<std::size_t>(given.ndim);
    if (rank != 0 && given.shape == nullptr) return {errc::null_data, "the DLPack shape is null"};
    found.shape = std::span{given.shape, rank};
    if (given.strides != nullptr) found.strides = std::span{given.strides, rank};
    const detail::layout where = detail::layout_of(found, "DLPack");
    if (!where.error.ok()) return where.error;
    if (where.elements != 0) {
      if (given.data == nullptr) return {errc::null_data, "the DLPack data is null"};
      const detail::offset_range reach = detail::offsets_of(where);
      const auto size = static_cast<std::int64_t>(size_of(found.type));
      found.offset = -reach.low;
      bytes = {static_cast<std::byte*>(given.data) + given.byte_offset + reach.low * size,
               static_cast<std::size_t>((reach.high - reach.low + 1) * size)};
    }
    info = found;
    return {};
  }
};

// Configures and executes in one call. To run often, make a workload from two tensors' infos.
template <class Backend = native>
status execute(const descriptor& what, const DLTensor& in, const DLTensor& out,
               const part& which = {}) {
  const tensor from{in};
  const tensor to{out};
  if (!from.status.ok()) return from.status;
  if (!to.status.ok()) return to.status;
  return basic_workload<Backend>{what, from.info, to.info}.execute(from.bytes, to.bytes, which);
}

}  // namespace dlpack::inline LANEWISE_ISA
}  // namespace lanewise

#include "core/restore_macros.hpp"
