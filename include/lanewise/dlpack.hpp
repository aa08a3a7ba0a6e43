// Runs descriptors on DLPack tensors, where they lie. It needs <dlpack/dlpack.h>, 0.8 or newer.
#pragma once

#include "core/hide_macros.hpp"

#include <dlpack/dlpack.h>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

#include "core/float8.hpp"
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

// The DLDataTypeCode of an element type, or -1 if it has none.
template <class T>
constexpr int dlpack_code() noexcept {
  if constexpr (std::same_as<T, bool>) return kDLBool;
  if constexpr (std::signed_integral<T>) return kDLInt;
  if constexpr (std::unsigned_integral<T>) return kDLUInt;
  if constexpr (std::floating_point<T> || std::same_as<T, float16>) return kDLFloat;
  if constexpr (std::same_as<T, bfloat16>) return kDLBfloat;
  // kDLFloat8_e4m3fn, kDLFloat8_e5m2 and kDLFloat8_e8m0fnu, which older headers lack.
  if constexpr (std::same_as<T, float8_e4m3>) return 10;
  if constexpr (std::same_as<T, float8_e5m2>) return 12;
  if constexpr (std::same_as<T, float8_e8m0>) return 14;
  return -1;
}

inline std::optional<data_type> find_dlpack_type(DLDataType given) noexcept {
  for (std::int32_t i = 0; size_of(data_type{i}) != 0; ++i) {
    const bool same = visit_type(data_type{i}, [given]<class T>(std::type_identity<T>) {
      return given.code == dlpack_code<T>() && given.bits == 8 * sizeof(T);
    });
    if (same) return data_type{i};
  }
  return std::nullopt;
}

// Memory that the CPU can reach: its own, pinned for a GPU, or managed by one.
inline bool is_host_memory(DLDevice device) noexcept {
  return device.device_type == kDLCPU || device.device_type == kDLCUDAHost ||
         device.device_type == kDLROCMHost || device.device_type == kDLCUDAManaged;
}

inline status type_from_dlpack(DLDataType given, data_type& result) noexcept {
  const auto type = find_dlpack_type(given);
  if (!type) {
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
  bool read_only = false;      // its owner forbids writing to `bytes`

  explicit tensor(const DLTensor& given) noexcept : status{read(given)} {}

  // These two only borrow: calling the deleter is left to the caller.
  explicit tensor(const DLManagedTensor& given) noexcept : tensor(given.dl_tensor) {}
#ifdef DLPACK_FLAG_BITMASK_READ_ONLY
  explicit tensor(const DLManagedTensorVersioned& given) noexcept {
    // Another major version may lay out its other fields differently.
    if (given.version.major != DLPACK_MAJOR_VERSION) {
      status = {errc::unsupported, "the DLPack tensor has major version {}, not {}",
                given.version.major, DLPACK_MAJOR_VERSION};
      return;
    }
    status = read(given.dl_tensor);
    read_only = (given.flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
  }
#endif

 private:
  lanewise::status read(const DLTensor& given) noexcept {
    if (!detail::is_host_memory(given.device)) {
      return {errc::unsupported,
              "the DLPack device {} (type {}) is not supported, only the CPU's memory",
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
    const detail::layout places = detail::layout_of(found, "DLPack");
    if (!places.error.ok()) return places.error;
    if (places.elements != 0) {
      if (given.data == nullptr) return {errc::null_data, "the DLPack data is null"};
      const detail::offset_range reach = detail::offsets_of(places);
      const auto size = static_cast<std::int64_t>(size_of(found.type));
      found.offset = -reach.low;
      bytes = {static_cast<std::byte*>(given.data) + given.byte_offset + reach.low * size,
               static_cast<std::size_t>((reach.high - reach.low + 1) * size)};
    }
    info = found;
    return {};
  }
};

// Configures and executes in one call. To run often, make a workload from the tensors' infos.
// Each tensor is anything that a `tensor` can be made from, and several inputs go in braces.
template <class Backend = native, class In = DLTensor, class Out = DLTensor,
          detail::any_descriptor What = descriptor>
  requires std::constructible_from<tensor, const In&> && std::constructible_from<tensor, const Out&>
status execute(const What& what, std::span<const In> in, const Out& out, const part& which = {}) {
  if (in.size() > max_inputs) return detail::check_counts({}, in.size(), 1, nullptr);
  tensor_info infos[max_inputs];
  std::span<const std::byte> buffers[max_inputs];
  for (std::size_t i = 0; i < in.size(); ++i) {
    const tensor from{in[i]};
    if (!from.status.ok()) return from.status;
    infos[i] = from.info;
    buffers[i] = from.bytes;
  }
  const tensor to{out};
  if (!to.status.ok()) return to.status;
  if (to.read_only) return {errc::invalid_argument, "the DLPack output is read-only"};
  return basic_workload<Backend>{what, std::span{infos, in.size()}, to.info}.execute(
      std::span{buffers, in.size()}, to.bytes, which);
}

template <class Backend = native, class In, std::size_t Count, class Out = DLTensor,
          detail::any_descriptor What = descriptor>
  requires std::constructible_from<tensor, const In&>
status execute(const What& what, const In (&in)[Count], const Out& out, const part& which = {}) {
  return dlpack::execute<Backend>(what, std::span<const In>{in}, out, which);
}

template <class Backend = native, class In = DLTensor, class Out = DLTensor,
          detail::any_descriptor What = descriptor>
  requires std::constructible_from<tensor, const In&> && std::constructible_from<tensor, const Out&>
status execute(const What& what, const In& in, const Out& out, const part& which = {}) {
  return dlpack::execute<Backend>(what, std::span<const In>{&in, 1}, out, which);
}

}  // namespace dlpack::inline LANEWISE_ISA
}  // namespace lanewise

#include "core/restore_macros.hpp"
