#include "harness/float_contest.hpp"

#include "harness/buffer.hpp"
#include "harness/edge_inputs.hpp"
#include "harness/measure.hpp"
#include "peers/peer.hpp"
#include "support/ulp.hpp"

#include <bit>
#include <cmath>
#include <map>

namespace bench {
namespace {

using reference_function = double (*)(double);

struct entrant {
  std::string_view name;
  role kind;
  float_kernel kernel;
  std::optional<double> max_ulp{};  // what we promise; peers are only measured
};

std::vector<entrant> entrants_for(const std::string& op) {
  std::vector<entrant> all;
  if (const float_op* plain = find_float_op(op)) {
    all.push_back({"lanewise", role::ours, plain->kernel, plain->spec.max_ulp});
  }
  if (const float_op* fast = find_float_op("fast::" + op)) {
    all.push_back({"lanewise fast", role::ours, fast->kernel, fast->spec.max_ulp});
  }
  for (const auto& p : peer_ops()) {
    if (p.op == op) all.push_back({p.peer, p.kind, p.kernel});
  }
  return all;
}

// Magnitudes, or else logits and angles, as a model has them. None takes a peer off its fast path.
buffer<float> timed_inputs(const std::string& op, std::size_t count) {
  if (op.starts_with("log") || op == "sqrt" || op == "rsqrt")
    return uniform<float>(count, 1e-3F, 100);
  return uniform<float>(count, -10, 10);
}

// Raises each entrant's worst error to cover these inputs. No one is marked down for the sign of a
// zero here: that would strike a fast peer off the list of rivals for a trifle.
void note_errors(const std::vector<entrant>& entrants, reference_function reference,
                 const buffer<float>& in, std::span<measured_error> errors,
                 double measured_error::* worst) {
  const buffer<float> out(in.size());
  std::vector<double> exact(in.size());
  std::ranges::transform(in.span(), exact.begin(), reference);
  const bool flushes_subnormals = backend_name() == "neon";
  for (std::size_t k = 0; k < entrants.size(); ++k) {
    entrants[k].kernel(in.data(), out.data(), in.size());
    for (std::size_t i = 0; i < in.size(); ++i) {
      if (flushes_subnormals && support::involves_subnormal(in[i], exact[i])) continue;
      errors[k].*worst = std::max(errors[k].*worst, support::ulp_distance(out[i], exact[i]));
    }
  }
}

std::vector<measured_error> measure_errors(const std::string& op,
                                           const std::vector<entrant>& entrants,
                                           reference_function reference) {
  std::vector<measured_error> errors(entrants.size());
  note_errors(entrants, reference, timed_inputs(op, 65536), errors, &measured_error::timed_inputs);
  for (auto& error : errors) error.all_inputs = error.timed_inputs;

  const buffer<float> block(256 * peer_granule);
  for (std::size_t i = 0; i < block.size(); ++i) {
    const auto magnitude = std::bit_cast<float>(edge_magnitudes[i / 2 % edge_magnitudes.size()]);
    block[i] = i % 2 == 0 ? magnitude : -magnitude;
  }
  note_errors(entrants, reference, block, errors, &measured_error::all_inputs);

  for (std::uint64_t pattern = 0; pattern <= UINT32_MAX;) {
    for (float& x : block.span()) {
      x = std::bit_cast<float>(static_cast<std::uint32_t>(pattern));
      pattern += run_settings().error_stride;
    }
    note_errors(entrants, reference, block, errors, &measured_error::all_inputs);
  }
  return errors;
}

// Of a peer this asks only that it did the work.
bool is_acceptable(const entrant& e, float input, float result, double exact) {
  if (e.max_ulp) return support::within_bound(input, result, exact, *e.max_ulp);
  return std::abs(static_cast<double>(result) - exact) <= 1e-3 * (1.0 + std::abs(exact));
}

}  // namespace

contest float_contest(const std::string& op, std::size_t count, bool with_memcpy) {
  const auto entrants = entrants_for(op);
  const reference_function reference = find_float_op(op)->spec.reference;
  static std::map<std::string, std::vector<measured_error>> errors_by_op;
  auto& errors = errors_by_op[op];
  if (errors.empty()) errors = measure_errors(op, entrants, reference);

  const auto in = timed_inputs(op, count);
  const buffer<float> out(count);
  contest c{"float32, " + with_commas(count) + " elements", count, out.bytes()};
  for (std::size_t k = 0; k < entrants.size(); ++k) {
    const entrant& e = entrants[k];
    contender& added = c.add(std::string(e.name), e.kind,
                             [=, kernel = e.kernel] { kernel(in.data(), out.data(), count); });
    added.error = errors[k];
    added.check = [=] {
      return holds_throughout(count, [&](std::size_t i) {
        return is_acceptable(e, in[i], out[i], reference(static_cast<double>(in[i])));
      });
    };
  }
  if (with_memcpy) c.add_memcpy(in.data());
  return c;
}

}  // namespace bench
