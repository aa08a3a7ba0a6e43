// When a program is built, and when it is not.
#include "fixture.hpp"

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

namespace opencl_tests::caches {

namespace fs = std::filesystem;

TEST_CASE("no shape, bound or number from the user builds a program", "[caches]") {
  int builds = 0;
  for (const int n : {1, 2, 16, 50}) {
    const ocl::workload w{
        device(),
        lw::descriptor{lw::slice_descriptor{{n % 3, 0}, {1, n}}}.then({unary_op::affine, n, 0.5}),
        [n](auto v) { return v - n; },
        {data_type::int16, {3, n + 1}, lw::quantization{n, n}},
        {data_type::int32, {1, n}, lw::quantization{0.5f, -n}}};
    if (n == 1) builds = spy::source_builds;
    const auto count = static_cast<std::size_t>(n);
    const auto y = executed<std::int32_t>(w, std::vector<std::int16_t>(3 * count + 3, 60), count);
    CHECK(y.back() == 2 * ((60 - n) * n * n - n) + 1 - n);
  }
  CHECK(spy::source_builds == builds);
}

struct scratch_directory {
  fs::path path =
      fs::temp_directory_path() / ("lanewise " + std::to_string(std::random_device{}()));

  scratch_directory() = default;
  scratch_directory(const scratch_directory&) = delete;
  scratch_directory& operator=(const scratch_directory&) = delete;
  ~scratch_directory() { fs::remove_all(path); }

  [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator{path}, {}}; }
};

enum class origin : std::uint8_t { source, binary, both };

// How a new context comes by a program, which must then work.
origin run_with_cache(const fs::path& directory, unary_op op = unary_op::neg) {
  const ocl::context fresh{device().device(), {directory}};
  const int sources = spy::source_builds;
  const int binaries = spy::binary_builds;
  const lw::tensor_info info{data_type::float32, {1}};
  CHECK(executed<float>({fresh, op, info, info}, std::vector{3.0f}, 1)[0] ==
        (op == unary_op::neg ? -3 : 3));
  if (spy::source_builds == sources) return origin::binary;
  return spy::binary_builds == binaries ? origin::source : origin::both;
}

TEST_CASE("a cached binary is used only if it is whole and its key matches", "[caches]") {
  const scratch_directory cache;
  REQUIRE(run_with_cache(cache.path) == origin::source);
  REQUIRE(cache.files().size() == 1);
  CHECK(run_with_cache(cache.path) == origin::binary);

  const fs::path entry = cache.files()[0];
  std::ifstream stream{entry, std::ios::binary};
  const std::string whole{std::istreambuf_iterator<char>{stream}, {}};
  std::string flipped = whole;
  flipped[whole.size() - 100] ^= 1;
  for (const std::string& damaged : {std::string{}, whole.substr(0, whole.size() - 50), flipped}) {
    std::ofstream{entry, std::ios::binary} << damaged;
    CHECK(run_with_cache(cache.path) == origin::source);
    CHECK(run_with_cache(cache.path) == origin::binary);
  }

  // Another program's entry, under this one's name.
  fs::remove(entry);
  CHECK(run_with_cache(cache.path, unary_op::abs) == origin::source);
  fs::rename(cache.files()[0], entry);
  CHECK(run_with_cache(cache.path) == origin::source);

  {
    spy::scoped_mischief mischief;
    mischief.alter<char>(CL_DRIVER_VERSION, [](char* version) { *version = '~'; });
    CHECK(run_with_cache(cache.path) == origin::source);
  }
  CHECK(cache.files().size() == 2);

  // An entry that can be neither read nor replaced.
  fs::remove(entry);
  fs::create_directories(entry / "in the way");
  CHECK(run_with_cache(cache.path) == origin::source);
  CHECK(cache.files().size() == 2);
}

TEST_CASE("a binary that the driver refuses is rebuilt", "[caches]") {
  const scratch_directory cache;
  const lw::tensor_info info{data_type::float32, {1}};
  run_with_cache(cache.path);
  const ocl::context fresh{device().device(), {cache.path}};
  spy::scoped_mischief mischief;
  mischief.failing_call = 0;
  mischief.failure = CL_INVALID_BINARY;
  CHECK(executed<float>({fresh, unary_op::neg, info, info}, std::vector{3.0f}, 1)[0] == -3);
  CHECK(mischief.failed_function == "clCreateProgramWithBinary");
}

TEST_CASE("a cache directory that cannot be made is an error", "[caches]") {
  const scratch_directory taken;
  std::ofstream{taken.path} << "a file";
  check_error(ocl::context{device().device(), {taken.path}}.status(), errc::invalid_argument,
              {"cache directory", taken.path.string().c_str()});
}

}  // namespace opencl_tests::caches
