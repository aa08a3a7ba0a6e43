// The caller's device memory, and what can be wrong with it.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../call/call.hpp"
#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../runtime/job.hpp"
#include "../runtime/list_of.hpp"
#include "host/api.hpp"

namespace lanewise {
namespace opencl {

// A cl_mem from some byte on. It is borrowed.
struct buffer {
  cl_mem memory = nullptr;
  std::size_t offset = 0;

  LANEWISE_SHARED constexpr buffer() noexcept = default;

  // A template, so that the 0 in {memory, 0} is an offset, and not a second buffer that is null.
  template <std::convertible_to<cl_mem> Memory>
  LANEWISE_SHARED constexpr buffer(Memory&& whole, std::size_t first_byte = 0) noexcept
      : memory{whole}, offset{first_byte} {}
};

}  // namespace opencl

namespace detail::inline LANEWISE_ISA::cl {

// Where a cl_mem's bytes really are: in the host's memory, or else in its parent or itself.
struct allocation {
  cl_mem root;  // null for the host's memory
  std::uint64_t start;
  std::uint64_t size;

  [[nodiscard]] bool meets(const allocation& other) const {
    return root == other.root && start < other.start + other.size && other.start < start + size;
  }
};

// Where an operand is on the device.
struct place {
  cl_mem memory;
  std::int64_t first_byte;  // of the element whose indices are all 0
  bool is_aligned = true;   // the memory starts at a multiple of 16 bytes, as the driver's own does
};

// `forbidden` is the access flag that rules the tensor's use out.
inline status inspect(const opencl::buffer& given, const job_tensor& tensor, cl_context context,
                      cl_mem_flags forbidden, allocation& found) {
  const char* const side = tensor.name;
  if (given.memory == nullptr) return {errc::null_data, "the {} buffer is null", side};
  properties<cl_mem> info{clGetMemObjectInfo, "clGetMemObjectInfo", given.memory};
  const auto type = info.value<cl_mem_object_type>(CL_MEM_TYPE);
  const auto flags = info.value<cl_mem_flags>(CL_MEM_FLAGS);
  const auto size = info.value<std::size_t>(CL_MEM_SIZE);
  auto* const owner = info.value<cl_context>(CL_MEM_CONTEXT);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    found = {nullptr, reinterpret_cast<std::uintptr_t>(info.value<void*>(CL_MEM_HOST_PTR)), size};
  } else if (auto* const parent = info.value<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT)) {
    found = {parent, info.value<std::size_t>(CL_MEM_OFFSET), size};
  } else {
    found = {given.memory, 0, size};
  }
  if (!info.error.ok()) return info.error;

  if (type != CL_MEM_OBJECT_BUFFER) {
    return {errc::invalid_argument, "the {} is an image, and must be a buffer", side};
  }
  if (owner != context) {
    return {errc::invalid_argument, "the {} buffer belongs to another OpenCL context", side};
  }
  if ((flags & forbidden) != 0) {
    return {errc::invalid_argument, "the {} buffer is {}", side,
            forbidden == CL_MEM_READ_ONLY ? "CL_MEM_READ_ONLY" : "CL_MEM_WRITE_ONLY"};
  }
  if (given.offset > size) {
    return {errc::buffer_too_small, "the {} offset {} is beyond its buffer of {} bytes", side,
            given.offset, size};
  }
  if (const status s = tensor.check_size(size - given.offset); !s.ok()) return s;
  // Offset and address are tested apart, since a device may work on a copy of the host's memory.
  for (const std::uint64_t start : {std::uint64_t{given.offset}, found.start}) {
    if (const auto excess = start % static_cast<std::uint64_t>(tensor.element_size)) {
      return {errc::misaligned, "the {} buffer is misaligned: {} bytes past a multiple of {}", side,
              excess, tensor.element_size};
    }
  }
  return {};
}

// All that can be wrong with the buffers of a job, of which there are as many as it has tensors. If
// nothing is, `places` gets an entry for each. An empty tensor needs no buffer.
inline status check_buffers(const job& work, cl_context context, list_of<opencl::buffer> in,
                            list_of<opencl::buffer> out, place* places) {
  allocation found[max_tensors]{};
  for (int i = 0; i < work.count(); ++i) {
    const job_tensor& tensor = work.tensors[i];
    const bool is_input = i < work.inputs;
    const opencl::buffer& given = is_input ? in[i] : out[i - work.inputs];
    places[i] = {nullptr, 0};
    if (tensor.where.elements == 0) continue;
    const status s =
        inspect(given, tensor, context, is_input ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY, found[i]);
    if (!s.ok()) return s;
    places[i] = {given.memory, static_cast<std::int64_t>(given.offset) + tensor.first_byte(),
                 found[i].start % 16 == 0};
  }
  for (int written = work.inputs; written < work.count(); ++written) {
    for (int i = 0; i < written; ++i) {
      if (places[i].memory == nullptr || !found[i].meets(found[written])) continue;
      if (places[i].memory != places[written].memory) {
        return {errc::overlap,
                "the {} and the {} are two cl_mem objects that overlap, which OpenCL leaves "
                "undefined: pass one of them twice, with offsets",
                work.tensors[i].name, work.tensors[written].name};
      }
      const status s = check_overlap(job::lowered{work}, i, written,
                                     places[written].first_byte - places[i].first_byte,
                                     !work.fold.reduces || work.folded.length == 1);
      if (!s.ok()) return s;
    }
  }
  return {};
}

}  // namespace detail::inline LANEWISE_ISA::cl
}  // namespace lanewise
