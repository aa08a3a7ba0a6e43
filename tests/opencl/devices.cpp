// Devices that lack something: which are refused, and what the others report.
#include "fixture.hpp"

#include <cstring>
#include <string>
#include <vector>

namespace opencl_tests::devices {

// Each change is no longer than the real value.
struct defect {
  const char* words;
  void (*alter)(cl_device_info name, void* value);
};

template <cl_device_info Property>
void deny(cl_device_info name, void* value) {
  if (name == Property) *static_cast<cl_bool*>(value) = CL_FALSE;
}

constexpr defect defects[] = {
    {"OpenCL 1.1",
     [](cl_device_info name, void* value) {
       if (name == CL_DEVICE_VERSION) std::memcpy(value, "OpenCL 1.1", 11);
     }},
    {"OpenCL C 1.1",
     [](cl_device_info name, void* value) {
       if (name == CL_DEVICE_OPENCL_C_VERSION) std::memcpy(value, "OpenCL C 1.1", 13);
     }},
    {"256 bytes",
     [](cl_device_info name, void* value) {
       if (name == CL_DEVICE_MAX_PARAMETER_SIZE) *static_cast<std::size_t*>(value) = 256;
     }},
    {"no compiler", deny<CL_DEVICE_COMPILER_AVAILABLE>},
    {"not available", deny<CL_DEVICE_AVAILABLE>},
};

TEST_CASE("a device that cannot run our kernels is refused by name", "[devices]") {
  const ocl::device_info real = device().device();
  for (const defect& d : defects) {
    spy::scoped_mischief mischief;
    mischief.alter_device = [&](cl_device_id, cl_device_info name, void* value) {
      d.alter(name, value);
    };
    check_error(ocl::context{real}.status(), errc::unsupported, {real.name.c_str(), d.words});
    check_error(ocl::context{device().queue()}.status(), errc::unsupported, {d.words});
    check_error(ocl::context{}.status(), errc::unsupported, {"cannot be used"});
  }
}

TEST_CASE("such a device is not the default, even as the only GPU", "[devices]") {
  device();
  std::vector<ocl::device_info> found;
  require_ok(ocl::list_devices(found));
  std::erase_if(found, [](const ocl::device_info& d) { return !d.why_unusable.empty(); });
  for (const ocl::device_info& broken : found) {
    spy::scoped_mischief mischief;
    mischief.alter_device = [&](cl_device_id id, cl_device_info name, void* value) {
      if (id == broken.id) deny<CL_DEVICE_COMPILER_AVAILABLE>(name, value);
      if (name != CL_DEVICE_TYPE) return;
      *static_cast<cl_device_type*>(value) =
          id == broken.id ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
    };
    const ocl::context chosen;
    CHECK(chosen.status().ok() == (found.size() > 1));
    CHECK((chosen.device().id != broken.id || found.size() == 1));
  }
}

TEST_CASE("a missing hardware fma is reported", "[devices]") {
  const ocl::device_info real = device().device();
  spy::scoped_mischief mischief;
  mischief.alter<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, [](cl_device_fp_config* c) {
    *c = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
  });
  const ocl::context lesser{real};
  CHECK(!lesser.device().has_fma);
  const auto weaker = lesser.device().weaker_promises();
  REQUIRE(weaker.size() == 1);
  CHECK(weaker[0].starts_with("the device has no hardware fma"));
}

TEST_CASE("a group stays within the device's limit for one dimension", "[devices]") {
  const ocl::device_info real = device().device();
  spy::scoped_mischief mischief;
  mischief.alter<std::size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES,
                              [](std::size_t* sizes) { *sizes = 8; });
  const lw::tensor_info row{data_type::float32, {1000}};
  const ocl::workload w{ocl::context{real}, unary_op::neg, row, row};
  CHECK((executed<float>(w, std::vector<float>(1000, 1), 1000) == std::vector<float>(1000, -1)));
  CHECK(spy::last_group_size == 8);
}

}  // namespace opencl_tests::devices
