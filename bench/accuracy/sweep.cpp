#include "accuracy/sweep.hpp"

#include "accuracy/screen.hpp"
#include "harness/edge_inputs.hpp"
#include "support/ulp.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <thread>

namespace bench {
namespace {

constexpr std::uint32_t sign_bit = 0x8000'0000;
constexpr std::uint64_t block_size = 1024;  // inputs, results and references all stay in L1

std::uint32_t bits(float x) { return std::bit_cast<std::uint32_t>(x); }

// Two rounds of multiply and fold, so that no small change to a result can cancel another.
constexpr auto hash = [](float input, float result) {
  constexpr std::uint32_t canonical_nan = 0x7fc0'0000;
  constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
  std::uint64_t h = std::uint64_t{bits(input)} << 32U;
  h |= std::isnan(result) ? canonical_nan : bits(result);
  h = (h ^ (h >> 32U)) * golden_ratio;
  h = (h ^ (h >> 29U)) * golden_ratio;
  return h ^ (h >> 32U);
};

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
    estimates_.resize(magnitudes.size());
    doubts_.resize(magnitudes.size());
    for (const std::uint32_t sign : {0U, sign_bit}) {
      std::ranges::transform(magnitudes, inputs_.begin(),
                             [=](std::uint32_t m) { return std::bit_cast<float>(m | sign); });
      estimate(spec, sign == 0 ? 0.0 : symmetry(spec.name));
      for (std::size_t k = 0; k < ops_.size(); ++k) judge(ops_[k], found_[k]);
    }
  }

  [[nodiscard]] const std::vector<findings>& found() const { return found_; }

 private:
  void estimate(const support::op_spec& spec, double mirror) {
    // A whole block is evenly spaced, as it lies within one binade. The ops that must be correctly
    // rounded have steps, and sin and cos may have many periods in a block.
    const bool is_smooth = options_.stride == 1 && spec.max_ulp > support::correctly_rounded &&
                           symmetry(spec.name) == 0.0;
    if (mirror != 0.0) {
      for (double& y : estimates_) y *= mirror;
    } else if (!is_smooth || !interpolate(spec.reference, inputs_, estimates_)) {
      std::ranges::transform(inputs_, estimates_.begin(), spec.reference);
    }
  }

  // Marks the results that could fail or be the worst so far, and says whether there are any.
  bool find_doubts(const support::op_spec& spec, double worst_ulp) {
    const double ulp = std::clamp(worst_ulp, support::correctly_rounded, spec.max_ulp);
    const bool has_special_input = inputs_.front() == 0.0F || std::isinf(inputs_.front());
    if (options_.stride > 1 || options_.skip_subnormals || spec.sign_only || has_special_input) {
      std::ranges::fill(doubts_, 1U);
      return true;
    }
    unsigned any = 0;
    for (std::size_t i = 0; i < doubts_.size(); ++i) {
      doubts_[i] = unsigned{!is_beyond_doubt(results_[i], estimates_[i], ulp - estimate_margin)};
      any |= doubts_[i];
    }
    return any != 0;
  }

  void judge(const float_op& op, findings& found) {
    op.kernel(inputs_.data(), results_.data(), inputs_.size());
    found.inputs += inputs_.size();
    found.digest += std::transform_reduce(inputs_.begin(), inputs_.end(), results_.begin(),
                                          std::uint64_t{0}, std::plus{}, hash);
    if (!find_doubts(op.spec, found.worst_ulp)) return;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (doubts_[i] == 0) continue;
      const float input = inputs_[i];
      const float result = results_[i];
      const double exact = op.spec.reference(static_cast<double>(input));
      if (options_.skip_subnormals && support::involves_subnormal(input, exact)) {
        --found.inputs;
        found.digest -= hash(input, result);
        continue;
      }
      const double ulp = support::ulp_distance(result, exact);
      if (ulp != support::unbounded_error) found.note_error(ulp, bits(input));
      if (!holds(op.spec, input, result, exact)) {
        ++found.failures;
        found.first_failure = std::min(found.first_failure, bits(input));
      }
    }
  }

  std::span<const float_op> ops_;
  sweep_options options_;
  std::vector<findings> found_;
  std::vector<float> inputs_;
  std::vector<float> results_;
  std::vector<double> estimates_;
  std::vector<unsigned> doubts_;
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
