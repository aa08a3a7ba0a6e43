// What is refused, what the status then says, and that nothing leaks.
#include "fixture.hpp"

#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

namespace opencl_tests::errors {

using floats = std::vector<float>;

constexpr lw::tensor_info eight{data_type::float32, {8}};

TEST_CASE("without a platform, every call says so", "[errors]") {
  device();
  spy::scoped_mischief mischief;
  mischief.failing_call = 0;
  mischief.failure = -1001;
  const ocl::context none;
  const ocl::workload w{none, unary_op::neg, eight, eight};
  float x[1]{};
  for (const lw::status& s :
       {none.status(), none.finish(), ocl::validate(none, unary_op::neg, eight, eight), w.status(),
        w.execute({}, {}), w.enqueue(nullptr, nullptr),
        ocl::apply(none, lw::neg, lw::view(x), lw::view(x))}) {
    check_error(s, errc::device_error, {"no OpenCL platform"});
  }
  check_error(ocl::context{ocl::device_info{}}.status(), errc::invalid_argument,
              {"device is null"});
  check_error(ocl::context{cl_command_queue{}}.status(), errc::invalid_argument, {"queue is null"});
}

TEST_CASE("a platform that is empty or broken hides no other", "[errors]") {
  device();
  cl_uint platforms = 0;
  clGetPlatformIDs(0, nullptr, &platforms);
  for (const cl_int failure : {CL_DEVICE_NOT_FOUND, CL_INVALID_PLATFORM}) {
    spy::scoped_mischief mischief;
    mischief.failing_call = 2;
    mischief.failure = failure;
    std::vector<ocl::device_info> found;
    const lw::status s = ocl::list_devices(found);
    CHECK(mischief.failed_function == "clGetDeviceIDs");
    if (found.empty()) {
      check_error(s, errc::device_error,
                  {failure == CL_DEVICE_NOT_FOUND ? "no OpenCL device" : "CL_INVALID_PLATFORM"});
    } else {
      CHECK((s.ok() && platforms > 1));
    }
  }
}

TEST_CASE("a wrong description has the CPU's error", "[errors]") {
  const lw::slice_descriptor slice{{2}, {INT64_MAX}};
  const ocl::workload w{device(), slice, eight, eight};
  const std::string expected = lw::validate(slice, eight, eight).message();
  check_error(w.status(), errc::out_of_bounds, {expected.c_str()});
  check_error(w.enqueue(nullptr, nullptr), errc::out_of_bounds, {expected.c_str()});
  check_error(ocl::validate(device(), slice, eight, eight), errc::out_of_bounds,
              {expected.c_str()});
}

TEST_CASE("a functor is refused where it cannot run", "[errors]") {
  const auto only_float = []<class B>(lw::lanes<float, B> v) { return v; };
  check_error(ocl::workload{device(), only_float, eight, {data_type::float64, {8}}}.status(),
              errc::unsupported, {"functor", "float64"});
  const auto many_numbers = [](auto v) {
    for (int i = 0; i < 10000; ++i) v += i;
    return v;
  };
  check_error(ocl::workload{device(), many_numbers, eight, eight}.status(), errc::unsupported,
              {"10000 numbers", "limit"});
}

TEST_CASE("indices, order, bitwise floats and too many axes are refused by name", "[errors]") {
  const lw::tensor_info places{data_type::int32, {8}};
  const auto check_refused = [](const auto& what, const std::vector<lw::tensor_info>& in,
                                const std::vector<lw::tensor_info>& out, const char* name) {
    check_error(ocl::validate(device(), what, in, out), errc::unsupported, {name});
    check_error(ocl::workload{device(), what, in, out}.status(), errc::unsupported, {name});
  };
  check_refused(lw::gather_descriptor{0}, {eight, places}, {eight}, "gather");
  check_refused(lw::scatter_descriptor{0}, {eight, places}, {eight}, "scatter");
  check_refused(lw::top_k_descriptor{}, {eight}, {eight, places}, "top_k");
  check_refused(lw::cumsum_descriptor{}, {eight}, {eight}, "cumsum");
  check_refused(lw::binary_op::bitwise_or, {eight, places}, {places}, "bitwise");

  const lw::tensor_info dense{data_type::float32, {2, 2, 2, 2, 2, 2, 2, 2, 2}};
  require_ok(ocl::validate(device(), unary_op::neg, dense, dense));
  check_refused(unary_op::neg, {{dense.type, dense.shape, {}, {1, 2, 4, 8, 16, 32, 64, 128, 256}}},
                {dense}, "8 axes");
}

TEST_CASE("a lesser device says what it cannot do", "[errors]") {
  const ocl::device_info real = device().device();
  spy::scoped_mischief mischief;

  SECTION("float64") {
    mischief.alter<char>(CL_DEVICE_EXTENSIONS, [](char* list) { *list = '\0'; });
    const ocl::context lesser{real};
    const lw::tensor_info doubles{data_type::float64, {8}};
    check_error(ocl::validate(lesser, unary_op::exp, eight, doubles), errc::unsupported,
                {"cl_khr_fp64", real.name.c_str()});
    const lw::tensor_info ints{data_type::int32, {8}};
    check_error(ocl::validate(lesser, unary_op::sqrt, ints, eight), errc::unsupported,
                {"cl_khr_fp64", "integers"});
    require_ok(ocl::validate(lesser, lw::binary_op::pow, {ints, ints}, ints));
    require_ok(ocl::validate(lesser, lw::slice_descriptor{{0}, {8}}, doubles, doubles));
  }
  SECTION("subnormals, divide and sqrt") {
    mischief.alter<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG, [](cl_device_fp_config* c) {
      *c = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_FMA;
    });
    const ocl::context lesser{real};
    const auto weaker = lesser.device().weaker_promises();
    REQUIRE(weaker.size() == 1);
    CHECK(weaker[0].find("subnormals") != std::string::npos);
    require_ok(ocl::workload{lesser, unary_op::neg, eight, eight}.status());
    CHECK(mischief.build_options.find("correctly-rounded") == std::string::npos);
  }
  SECTION("large buffers") {
    mischief.alter<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE, [](cl_ulong* limit) { *limit = 32; });
    const ocl::context lesser{real};
    const lw::tensor_info nine{data_type::float32, {9}};
    check_error(ocl::workload{lesser, unary_op::neg, nine, nine}.status(), errc::unsupported,
                {"36 bytes", "limit of 32"});
    const lw::tensor_info sparse{data_type::float32, {8}, {}, {2}};
    CHECK(executed<float>({lesser, unary_op::neg, sparse, eight}, floats(15, 1), 8) ==
          floats(8, -1));
  }
}

TEST_CASE("wrong buffers are refused, and nothing is written", "[errors]") {
  const ocl::workload w{device(), unary_op::neg, eight, eight};
  floats host(1024, 1);
  const auto bytes = std::as_writable_bytes(std::span{host});
  const auto memory = upload(host);
  const auto other = upload(host);
  cl_mem m = memory.get();

  cl_event done = reinterpret_cast<cl_event>(m);
  check_error(w.enqueue(nullptr, m, {}, &done), errc::null_data, {"input"});
  CHECK(done == nullptr);
  check_error(w.enqueue(other.get(), {m, 4068}), errc::buffer_too_small, {"output", "28", "32"});
  check_error(w.enqueue({other.get(), SIZE_MAX}, m), errc::buffer_too_small, {"input", "4096"});
  check_error(w.enqueue(other.get(), {m, 2}), errc::misaligned, {"output", "2 bytes"});
  check_error(w.enqueue(m, {m, 28}), errc::overlap, {"28 bytes"});
  check_error(w.enqueue(m, buffer_of(bytes, CL_MEM_READ_ONLY).get()), errc::invalid_argument,
              {"output", "CL_MEM_READ_ONLY"});
  check_error(w.enqueue(buffer_of(bytes, CL_MEM_WRITE_ONLY).get(), m), errc::invalid_argument,
              {"input", "CL_MEM_WRITE_ONLY"});
  check_error(w.enqueue(upload(host, ocl::context{device().device()}).get(), m),
              errc::invalid_argument, {"input", "another"});

  const cl_buffer_region region{0, 64};
  cl_int code = CL_SUCCESS;
  const owned<cl_mem> part{clCreateSubBuffer(m, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code)};
  check_error(w.enqueue(part.get(), {m, 4}), errc::overlap, {"two cl_mem"});
  check_error(w.enqueue(buffer_of(bytes, CL_MEM_USE_HOST_PTR).get(),
                        buffer_of(bytes.subspan(4), CL_MEM_USE_HOST_PTR).get()),
              errc::overlap, {"two cl_mem"});

  check_error(w.execute(bytes.first(31), bytes.last(32)), errc::buffer_too_small, {"input", "31"});
  check_error(w.execute(bytes, bytes.subspan(4)), errc::overlap, {"4 bytes"});
  CHECK((download<float>(memory, 1024) == floats(1024, 1)));
  CHECK((host == floats(1024, 1)));

  // Neighbours in one buffer are fine, and so is host memory that is not aligned for vectors.
  require_ok(w.enqueue(m, {m, 32}));
  CHECK(download<float>(memory, 8, 8) == floats(8, -1));
  const auto skewed = buffer_of(bytes.subspan(4), CL_MEM_USE_HOST_PTR);
  require_ok(w.enqueue(skewed.get(), m));
  CHECK(download<float>(memory, 8) == floats(8, -1));
}

TEST_CASE("a failed build gives its log, and is tried again", "[errors]") {
  lw::status failed;
  {
    const ocl::context fresh{device().device()};
    {
      spy::scoped_mischief mischief;
      mischief.edit_source = [](std::string& text) {
        text = "kernel void f(global int* p) { *p = never_declared; }";
      };
      failed = ocl::workload{fresh, unary_op::neg, eight, eight}.status();
    }
    require_ok(ocl::workload{fresh, unary_op::neg, eight, eight}.status());
  }
  check_error(failed, errc::device_error, {"CL_BUILD_PROGRAM_FAILURE", "never_declared"});
}

// Fails the first call that the steps make, then the second, and so on to the last.
void fail_each_call(const std::function<lw::status()>& steps) {
  const int before = spy::live_handles;
  for (int call = 0;; ++call) {
    spy::scoped_mischief mischief;
    mischief.failing_call = call;
    const lw::status s = steps();
    CAPTURE(call, mischief.failed_function);
    REQUIRE(spy::live_handles == before);
    if (mischief.failed_function.empty()) {
      require_ok(s);
      REQUIRE(call > 2);
      return;
    }
    check_error(s, errc::device_error, {mischief.failed_function.c_str(), "CL_OUT_OF_RESOURCES"});
  }
}

TEST_CASE("whichever call fails, the status names it and nothing leaks", "[errors]") {
  const ocl::context& shared = device();
  fail_each_call([&] { return ocl::context{shared.device()}.status(); });
  fail_each_call([&] {
    return ocl::workload{ocl::context{shared.queue()}, lw::descriptor{}, eight, eight}.status();
  });

  const floats scales{1, 2};
  const lw::tensor_info in{data_type::int8, {2, 8195}, lw::per_axis{0, scales}};
  const lw::tensor_info out{data_type::float32, {2, 8195}, {}, {8200, 1}};
  floats host(40000);
  const auto bytes = std::as_writable_bytes(std::span{host});
  const auto memory = upload(host);
  require_ok(ocl::workload{shared, lw::descriptor{}, in, out}.status());
  fail_each_call([&] {
    const ocl::workload w{shared, lw::descriptor{}, in, out};
    cl_event done = nullptr;
    lw::status s = w.enqueue(memory.get(), {memory.get(), 20004}, {}, &done);
    const owned<cl_event> released{done};
    if (s.ok()) s = w.execute(bytes, bytes.subspan(20000));
    return s.ok() ? shared.finish() : s;
  });
}

TEST_CASE("every error code has its name", "[errors]") {
  for (cl_int code = -1; code >= -72; code = code == -19 ? -30 : code - 1) {
    const lw::status s = lw::detail::cl::check(code, "call");
    check_error(s, code == -4 || code == -6 ? errc::out_of_memory : errc::device_error,
                {"call failed with CL_", std::to_string(code).c_str()});
  }
  check_error(lw::detail::cl::check(-9999, "call"), errc::device_error, {"vendor", "-9999"});
}

}  // namespace opencl_tests::errors
