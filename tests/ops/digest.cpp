// The same bits on every back end that has a fused multiply-add, and from release to release.
#include "support/digest.hpp"
#include "support/catch.hpp"
#include "support/flushing.hpp"
#include "support/make_job.hpp"

#include <cstdint>

namespace support::digest_tests {

void check_digest(digest_inputs inputs) {
  const std::uint64_t found = digest(inputs);
  INFO((inputs == digest_inputs::all ? "all" : "normal") << " inputs give 0x" << std::hex << found);
  CHECK(found == recorded_digest(inputs, native_fuses));

  const std::uint64_t activations = activation_digest(inputs, apply_on<>);
  INFO("and for the activations 0x" << std::hex << activations);
  CHECK(activations == recorded_activation_digest(inputs, native_fuses));
}

TEST_CASE("the digest is the recorded one", "[ops][digest]") {
  check_digest(digest_inputs::normal);
  if (!native_flushes) check_digest(digest_inputs::all);
}

#if defined(__x86_64__) || defined(__aarch64__)

TEST_CASE("normal values keep their bits when the process flushes subnormals", "[ops]") {
  const std::uint64_t usual = controls();
  const std::uint64_t expected = digest(digest_inputs::normal);
  const std::uint64_t expected_activations = activation_digest(digest_inputs::normal, apply_on<>);
  CHECK(controls() == usual);

  set_controls(usual | flush_bits);
  const std::uint64_t flushed = digest(digest_inputs::normal);
  const std::uint64_t flushed_activations = activation_digest(digest_inputs::normal, apply_on<>);
  const std::uint64_t afterwards = controls();
  set_controls(usual);
  CHECK(flushed == expected);
  CHECK(flushed_activations == expected_activations);
  CHECK(afterwards == (usual | flush_bits));
}

#endif

}  // namespace support::digest_tests
