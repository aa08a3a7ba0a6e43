// Runs the network in int8 and in float16, and prints a digest of every tensor. No back end changes
// the digest.
#include "block.hpp"

#if MOBILENET_HAS_OPENCL
#include <lanewise/opencl.hpp>
#endif

#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace {

using namespace mobilenet;

constexpr const char* usage =
    "usage: lanewise-mobilenet [--backend native|scalar|opencl] [--dump FILE] [--expect DIGEST]\n"
    "  --dump    writes a line for each tensor: name, scale, zero point and stored elements\n"
    "  --expect  fails if the digest is another\n";

void require(const lw::status& s, int exit_code = 1) {
  if (s.ok()) return;
  std::fprintf(stderr, "%s\n", s.message().c_str());
  std::_Exit(exit_code);
}

template <class Backend>
struct cpu {
  void apply(const auto&... a) { require(lw::apply<Backend>(a...)); }
  void reduce(const auto&... a) { require(lw::reduce<Backend>(a...)); }
  void softmax(const auto&... a) { require(lw::softmax<Backend>(a...)); }
};

#if MOBILENET_HAS_OPENCL
struct opencl_device {
  lw::opencl::context context;

  opencl_device() { require(context.status(), 77); }  // a test runner's code for "skipped"
  void apply(const auto&... a) { require(lw::opencl::apply(context, a...)); }
  void reduce(const auto&... a) { require(lw::opencl::reduce(context, a...)); }
  void softmax(const auto&... a) { require(lw::opencl::softmax(context, a...)); }
};
#endif

struct results {
  std::vector<std::uint8_t> frame = camera_frame();
  network<std::int8_t> in_int8{};
  network<lw::float16> in_float16{};
};

template <class Device>
void run_on(results& all) {
  Device device;
  all.in_int8.run(device, all.frame);
  all.in_float16.run(device, all.frame);
}

// FNV-1a, continued from `digest`.
template <class T>
std::uint64_t digest_of(const network<T>& net, std::uint64_t digest = 0xcbf29ce484222325U) {
  for (const tensor<T>& t : net.tensors) {
    for (const std::byte byte : std::as_bytes(std::span{t.elements}))
      digest = (digest ^ static_cast<std::uint64_t>(byte)) * 0x100000001b3U;
  }
  return digest;
}

template <class T>
void print_probabilities(const char* type, const network<T>& net) {
  const tensor<T>& last = net.tensors.back();
  const auto zero = static_cast<float>(last.quantization.zero_point);
  std::printf("%-8s", type);
  for (const T p : last.elements)
    std::printf(" %.3f", (static_cast<float>(p) - zero) * last.quantization.scale);
  std::printf("\n");
}

template <class T>
void dump(std::ostream& file, const char* prefix, const tensor<T>& t) {
  file << prefix << t.name << ' ' << t.quantization.scale << ' ' << t.quantization.zero_point;
  for (const T x : t.elements) file << ' ' << static_cast<float>(x);
  file << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  std::map<std::string, std::string> options{
      {"--backend", "native"}, {"--dump", ""}, {"--expect", ""}};
  int next = 1;
  for (; next + 1 < argc && options.contains(argv[next]); next += 2)
    options[argv[next]] = argv[next + 1];
  const std::map<std::string, void (*)(results&)> backends{
#if MOBILENET_HAS_OPENCL
      {"opencl", run_on<opencl_device>},
#endif
      {"native", run_on<cpu<lw::native>>},
      {"scalar", run_on<cpu<lw::scalar>>}};
  if (next != argc || !backends.contains(options["--backend"])) return std::fputs(usage, stderr), 2;

  results all;
  backends.at(options["--backend"])(all);
  print_probabilities("int8:", all.in_int8);
  print_probabilities("float16:", all.in_float16);
  char digest[17];
  std::snprintf(digest, sizeof(digest), "%016" PRIx64,
                digest_of(all.in_float16, digest_of(all.in_int8)));
  std::printf("digest: %s\n", digest);

  if (const std::string& name = options["--dump"]; !name.empty()) {
    std::ofstream file{name};
    file.precision(17);
    dump(file, "", tensor<std::uint8_t>{"frame", {1, 0}, all.frame});
    for (const auto& t : all.in_int8.tensors) dump(file, "int8/", t);
    for (const auto& t : all.in_float16.tensors) dump(file, "float16/", t);
    if (!file.flush()) return std::fprintf(stderr, "cannot write %s\n", name.c_str()), 1;
  }
  return options["--expect"].empty() || options["--expect"] == digest ? 0 : 1;
}
