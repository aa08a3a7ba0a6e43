// Devices that lack something: which are refused, and what the others report.
#include "versus_cpu.hpp"

#include "support/random.hpp"
#include "support/ulp.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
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

template <cl_device_fp_config Flag>
void lack(cl_device_info name, void* value) {
  if (name == CL_DEVICE_SINGLE_FP_CONFIG) *static_cast<cl_device_fp_config*>(value) &= ~Flag;
}

constexpr defect defects[] = {
    {"rounds toward zero", lack<CL_FP_ROUND_TO_NEAREST>},
    {"no infinity", lack<CL_FP_INF_NAN>},
    {"big-endian", deny<CL_DEVICE_ENDIAN_LITTLE>},
    {"local memory",
     [](cl_device_info name, void* value) {
       if (name == CL_DEVICE_LOCAL_MEM_SIZE) *static_cast<cl_ulong*>(value) = 0;
     }},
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
    *c = CL_FP_DENORM | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  });
  const ocl::context lesser{real};
  CHECK(!lesser.device().has_fma);
  const auto weaker = lesser.device().weaker_promises();
  REQUIRE(weaker.size() == 1);
  CHECK(weaker[0].starts_with("the device has no hardware fma"));
}

// OpenCL allows a divider to be off by 3 ULP and a square root by 4, so these are made to be.
TEST_CASE("quotients, roots and quantized outputs keep their bits on a rough device", "[devices]") {
  const ocl::device_info real = device().device();
  spy::scoped_mischief mischief;
  mischief.alter<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, [](cl_device_fp_config* c) {
    *c &= ~cl_device_fp_config{CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT};
  });
  mischief.edit_source = [](std::string& text) {
    const std::string exact = "return a / b;";
    text.replace(text.find(exact), exact.size(),
                 "const float q = a / b;"
                 "return isnormal(q) ? as_float(as_int(q) + (as_int(a) >> 1 & 3) * "
                 "(as_int(a) & 1 ? 1 : -1)) : q;");
    const std::string root = "float s = sqrt(x);";
    text.replace(text.find(root), root.size(),
                 "float s = as_float(as_int(sqrt(x)) + (int)(as_uint(x) % 9) - 4);");
  };
  const ocl::context rough{real};

  support::random rng{21};
  constexpr std::size_t count = 1 << 15;
  std::vector<float> a{0, -0.0f, 1, INFINITY, 0, NAN, 0x1p127f};
  std::vector<float> b{1, 2, 0, -3, 0, 1, 0.25f};
  while (a.size() < count) {
    const bool is_tiny = real.keeps_subnormals && rng.one_in(2);
    a.push_back(is_tiny ? rng.with_exponent(-127, -120) : rng.with_exponent(-60, 60));
    b.push_back(is_tiny ? rng.with_exponent(-2, 8) : rng.with_exponent(-60, 60));
  }
  std::vector<float> q(count);
  require_ok(ocl::apply(rough, lw::div, lw::view(a), lw::view(b), lw::view(q)));
  for (std::size_t i = 0; i < count; ++i) {
    if (!support::same_value(q[i], a[i] / b[i])) FAIL(std::hexfloat << a[i] << " / " << b[i]);
  }

  // Beside those values, the floats around squares and around the squares of ties.
  for (std::size_t i = 0; i < count / 2; ++i) {
    const double root = static_cast<double>(rng.between(1 << 24, 1 << 25)) * 0x1p-20;
    b[i] = std::bit_cast<float>(std::bit_cast<int>(static_cast<float>(root * root)) +
                                static_cast<int>(rng.between(-1, 1)));
  }
  for (const std::vector<float>& x : {a, b}) {
    require_ok(ocl::apply(rough, lw::sqrt, lw::view(x), lw::view(q)));
    for (std::size_t i = 0; i < count; ++i) {
      if (!support::same_value(q[i], std::sqrt(x[i])))
        FAIL("the root of " << std::hexfloat << x[i]);
    }
  }

  // The floats around each tie.
  const lw::quantization scaled{0.37f, -3};
  for (std::size_t i = 0; i < count; ++i) {
    const float tie = (static_cast<float>(rng.between(-30000, 30000)) + 0.5f) * scaled.scale;
    a[i] = std::bit_cast<float>(std::bit_cast<int>(tie) + static_cast<int>(rng.between(-2, 2)));
  }
  const auto y = executed<std::int16_t>({rough,
                                         unary_op::identity,
                                         {data_type::float32, {count}},
                                         {data_type::int16, {count}, scaled}},
                                        a, count);
  for (std::size_t i = 0; i < count; ++i) {
    if (y[i] != std::lround(a[i] / scaled.scale) - 3) FAIL(std::hexfloat << a[i]);
  }
}

TEST_CASE("the embedded profile's 1 KiB of local memory and flushed halves are served",
          "[devices]") {
  const ocl::device_info real = device().device();
  spy::scoped_mischief mischief;
  mischief.alter<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, [](cl_ulong* bytes) { *bytes = 1024; });
  std::string source;
  mischief.edit_source = [&](std::string& text) {
    for (const auto& [call, flushed] :
         {std::pair{"return vload_half(", "if ((bits & 0x7c00) == 0) bits = 0;"},
          std::pair{"vstore_half_rte(", "if (fabs(x) < 0x1p-14f) x = 0;"}}) {
      text.insert(text.find(call), flushed);
    }
    source = text = "#define __EMBEDDED_PROFILE__ 1\n" + text;
  };
  const ocl::context embedded{real};

  const lw::tensor_info halves{data_type::float16, {65536}};
  const lw::descriptor shrink{{unary_op::affine, 0.75, 0}};
  compare(lw::workload{shrink, halves, halves}, {embedded, shrink, halves, halves}, {halves},
          {halves}, content::hard, embedded);

  const lw::tensor_info bytes{data_type::int8, {1000}};
  const lw::tensor_info longs{data_type::int64, {1000}};
  compare(lw::workload{unary_op::neg, bytes, longs}, {embedded, unary_op::neg, bytes, longs},
          {bytes}, {longs}, content::hard, embedded);
  CHECK(source.find("#define TABLED 0") != std::string::npos);
}

TEST_CASE("a transpose needs neither large groups nor local memory", "[devices]") {
  const ocl::device_info real = device().device();
  spy::scoped_mischief mischief;
  bool has_memory = true;
  SECTION("groups of 7") {
    mischief.alter<std::size_t>(CL_DEVICE_MAX_WORK_ITEM_SIZES, [](std::size_t* n) { *n = 7; });
  }
  SECTION("4 KiB of local memory") {
    has_memory = false;
    mischief.alter<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE, [](cl_ulong* bytes) { *bytes = 4096; });
  }
  std::vector<float> x(std::size_t{70} * 70);
  std::iota(x.begin(), x.end(), 0.0f);
  const ocl::workload w{ocl::context{real},
                        lw::descriptor{},
                        {data_type::float32, {70, 70}, {}, {1, 70}},
                        {data_type::float32, {70, 70}}};
  const auto y = executed<float>(w, x, x.size());
  CHECK((spy::last_kernel() == "tiled") == has_memory);
  for (std::size_t i = 0; i < x.size(); ++i) REQUIRE(y[i] == x[i % 70 * 70 + i / 70]);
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
