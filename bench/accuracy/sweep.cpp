#include "accuracy/sweep.hpp"

#include "harness/edge_inputs.hpp"
#include "support/ulp.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <thread>

namespace bench {
namespace {

constexpr std::uint32_t sign_bit = 0x8000'0000;
constexpr std::uint64_t block_size = 1024;  // inputs, results and references all stay in L1

std::uint32_t bits(float x) { return std::bit_cast<std::uint32_t>(x); }

// Two rounds of multiply and fold, so that no small change to a result can cancel another.
std::uint64_t hash(float input, float result) {
  constexpr std::uint32_t canonical_nan = 0x7fc0'0000;
  constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
  std::uint64_t h = std::uint64_t{bits(input)} << 32U;
  h |= std::isnan(result) ? canonical_nan : bits(result);
  h = (h ^ (h >> 32U)) * golden_ratio;
  h = (h ^ (h >> 29U)) * golden_ratio;
  return h ^ (h >> 32U);
}

// f(-x) / f(x) for sin and cos, whose reference is slow at large arguments; else 0.
double symmetry(std::string_view name) {
  if (name.starts_with("fast::")) name.remove_prefix(name.rfind(':') + 1);
  if (name == "sin") return -1.0;
  return name == "cos" ? 1.0 : 0.0;
}

bool holds(const support::op_spec& spec, float input, float result, double exact) {
  if (spec.sign_only) {
    return (bits(result) & ~sign_bit) == (bits(input) & ~sign_bit) &&
           std::signbit(result) == std::signbit(exact);
  }
  return support::within_bound(input, result, exact, spec.max_ulp);
}

// One thread's buffers and findings.
class checker {
 public:
  checker(std::span<const float_op> ops, const sweep_options& options)
      : ops_(ops), options_(options), found_(ops.size()) {}

  // Checks each magnitude with both signs.
  void check(std::span<const std::uint32_t> magnitudes) {
    const auto& spec = ops_.front().spec;
    inputs_.resize(magnitudes.size());
    results_.resize(magnitudes.size());
    exact_.resize(magnitudes.size());
    for (const std::uint32_t sign : {0U, sign_bit}) {
      const double mirror = sign == 0 ? 0.0 : symmetry(spec.name);
      for (std::size_t i = 0; i < magnitudes.size(); ++i) {
        inputs_[i] = std::bit_cast<float>(magnitudes[i] | sign);
        exact_[i] =
            mirror != 0.0 ? mirror * exact_[i] : spec.reference(static_cast<double>(inputs_[i]));
      }
      for (std::size_t k = 0; k < ops_.size(); ++k) found_[k].merge(judge(ops_[k]));
    }
  }

  [[nodiscard]] const std::vector<findings>& found() const { return found_; }

 private:
  findings judge(const float_op& op) {
    op.kernel(inputs_.data(), results_.data(), inputs_.size());
    findings block;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const float input = inputs_[i];
      const float result = results_[i];
      if (options_.skip_subnormals && support::involves_subnormal(input, exact_[i])) continue;
      ++block.inputs;
      block.digest += hash(input, result);
      const double ulp = support::ulp_distance(result, exact_[i]);
      if (ulp != support::unbounded_error) block.note_error(ulp, bits(input));
      if (!holds(op.spec, input, result, exact_[i])) {
        ++block.failures;
        block.first_failure = std::min(block.first_failure, bits(input));
      }
    }
    return block;
  }

  std::span<const float_op> ops_;
  sweep_options options_;
  std::vector<findings> found_;
  std::vector<float> inputs_;
  std::vector<float> results_;
  std::vector<double> exact_;
};

// Blocks are handed out one at a time, because their cost varies tenfold along the number line.
void check_blocks(checker& worker, std::atomic<std::uint32_t>& next_block, std::uint64_t stride) {
  std::vector<std::uint32_t> magnitudes;
  for (;;) {
    const std::uint64_t first = next_block++ * block_size * stride;
    if (first >= sign_bit) return;
    const auto last = std::min<std::uint64_t>(first + (block_size * stride), sign_bit);
    magnitudes.clear();
    for (std::uint64_t pattern = first; pattern < last; pattern += stride) {
      magnitudes.push_back(static_cast<std::uint32_t>(pattern));
    }
    worker.check(magnitudes);
  }
}

}  // namespace

void findings::note_error(double ulp, std::uint32_t input) {
  if (ulp > worst_ulp || (ulp == worst_ulp && input < worst_input)) {
    worst_ulp = ulp;
    worst_input = input;
  }
}

void findings::merge(const findings& other) {
  inputs += other.inputs;
  note_error(other.worst_ulp, other.worst_input);
  failures += other.failures;
  first_failure = std::min(first_failure, other.first_failure);
  digest += other.digest;
}

std::vector<findings> sweep(std::span<const float_op> ops, const sweep_options& options) {
  std::vector<checker> workers(options.threads, checker{ops, options});
  if (options.stride > 1) workers.front().check(edge_magnitudes);
  {
    std::atomic<std::uint32_t> next_block{0};
    std::vector<std::jthread> threads;
    threads.reserve(workers.size());
    for (auto& worker : workers) {
      threads.emplace_back(check_blocks, std::ref(worker), std::ref(next_block), options.stride);
    }
  }
  std::vector<findings> total(ops.size());
  for (const auto& worker : workers) {
    for (std::size_t k = 0; k < ops.size(); ++k) total[k].merge(worker.found()[k]);
  }
  return total;
}

}  // namespace bench
