#include "fixture.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace opencl_tests {
namespace {

using support::encoding;

constexpr std::pair<data_type, encoding> encodings[] = {
    {data_type::float32, encoding::ieee},         {data_type::float16, encoding::ieee},
    {data_type::bfloat16, encoding::bfloat},      {data_type::float64, encoding::ieee},
    {data_type::int8, encoding::signed_integer},  {data_type::uint8, encoding::unsigned_integer},
    {data_type::int16, encoding::signed_integer}, {data_type::uint16, encoding::unsigned_integer},
    {data_type::int32, encoding::signed_integer}, {data_type::int64, encoding::signed_integer}};

// A view as a tensor_info and the bytes that it spans.
struct described {
  lw::tensor_info info;
  std::span<std::byte> bytes;

  explicit described(const support::erased_view& v) {
    const support::format_model& f = v.format;
    for (const auto& [type, kind] : encodings) {
      if (kind == f.kind && lw::size_of(type) == f.size) info.type = type;
    }
    info.shape = v.where.shape;
    info.strides = v.where.strides;
    if (f.axis >= 0) {
      info.format = lw::per_axis{f.axis, f.scales, f.zero_points, f.rounding};
    } else if (!f.scales.empty()) {
      info.format = lw::quantization{f.scales[0], f.zero_points[0], f.rounding};
    }
    const support::indices offsets = v.where.offsets();
    if (offsets.empty()) return;
    const auto [low, high] = std::ranges::minmax(offsets);
    info.offset = -low;
    bytes = {v.data + low * static_cast<std::ptrdiff_t>(f.size),
             static_cast<std::size_t>(high - low + 1) * f.size};
  }
};

// A copy on the device, as misaligned as the original. Its buffer ends with its last byte, so that
// oclgrind sees any access beyond.
struct mirror {
  std::size_t lead;
  std::vector<std::byte> image;
  owned<cl_mem> memory;

  explicit mirror(std::span<const std::byte> bytes)
      : lead{32 + reinterpret_cast<std::uintptr_t>(bytes.data()) % 32}, image(lead) {
    image.insert(image.end(), bytes.begin(), bytes.end());
    memory = buffer_of(image);
  }
};

template <route By>
lw::status run_job(const void* what, const support::erased_view& in_view,
                   const support::erased_view& out_view, const lw::part& /*which*/) {
  const described in{in_view};
  const described out{out_view};
  const ocl::workload w{device(), *static_cast<const lw::descriptor*>(what), in.info, out.info};
  if (By == route::execute) return w.execute(in.bytes, out.bytes);

  const mirror from{in.bytes};
  const mirror to{out.bytes};
  const mirror& source = in_view.data == out_view.data ? to : from;
  const lw::status s = w.enqueue({source.memory.get(), source.lead}, {to.memory.get(), to.lead});
  const auto after = download<std::byte>(to.memory, to.image.size());
  const auto result = std::span{after}.subspan(to.lead);
  REQUIRE(std::equal(after.data(), result.data(), to.image.data()));
  std::ranges::copy(result, out.bytes.begin());
  return s;
}

}  // namespace

const ocl::context& device() {
  // Never destroyed, as some drivers are gone by then.
  static const ocl::context* const shared = [] {
    auto* const made = new ocl::context;
    const bool found = made->status().ok();
    std::puts((found ? made->device().name : made->status().message()).c_str());
    if (!found) std::exit(std::getenv("LANEWISE_REQUIRE_OPENCL") != nullptr ? 1 : 77);
    return made;
  }();
  return *shared;
}

owned<cl_mem> buffer_of(std::span<const std::byte> bytes, cl_mem_flags flags,
                        const ocl::context& where) {
  if ((flags & CL_MEM_USE_HOST_PTR) == 0) flags |= CL_MEM_COPY_HOST_PTR;
  cl_int code = CL_SUCCESS;
  owned<cl_mem> made{clCreateBuffer(where.handle(), flags, bytes.size(),
                                    const_cast<std::byte*>(bytes.data()), &code)};
  REQUIRE(code == CL_SUCCESS);
  return made;
}

support::format_model format_of(data_type type) {
  return {encodings[static_cast<std::size_t>(type)].second, lw::size_of(type)};
}

support::format_model format_of(data_type type, const lw::quantization& q) {
  support::format_model format = format_of(type);
  format.quantize(q);
  return format;
}

support::job device_job(const lw::descriptor& what, const support::format_model& in,
                        const support::format_model& out, const support::op_model& model,
                        route by) {
  const auto unset = [] { return support::format_model{}; };
  const auto run = by == route::enqueue ? run_job<route::enqueue> : run_job<route::execute>;
  support::job j{unset, unset, model, !device().device().keeps_subnormals, &what, run};
  j.in = in;
  j.out = out;
  return j;
}

}  // namespace opencl_tests
