// format/: float32 to and from float8, beside the same for float16.
#include "harness/buffer.hpp"
#include "harness/contest.hpp"
#include "ours/require.hpp"

#include <string>

namespace bench {
namespace {

namespace lw = lanewise;

template <class From, class To>
contender& add_conversion(contest& c, const std::string& name, role kind, const buffer<To>& out) {
  const auto in = uniform<From>(in_l1_cache, -10, 10);
  contender& added = c.add(name, kind, [=] {
    require(lw::copy(lw::view(in.data(), {in.size()}), lw::view(out.data(), {out.size()})));
  });
  if (kind != role::ours) return added;
  added.check = [=] {
    return holds_throughout(in_l1_cache, [&](std::size_t i) {
      return static_cast<float>(out[i]) == static_cast<float>(To{static_cast<float>(in[i])});
    });
  };
  return added;
}

template <class From, class To, class HalfFrom, class HalfTo>
contest conversion() {
  const buffer<To> out(in_l1_cache);
  contest c{with_commas(in_l1_cache) + " elements", in_l1_cache, out.bytes()};
  add_conversion<From>(c, "lanewise", role::ours, out);
  add_conversion<HalfFrom>(c, "lanewise float16", role::yardstick, buffer<HalfTo>(in_l1_cache));
  c.comparisons = {against("lanewise", "lanewise float16")};
  return c;
}

template <class Float8>
void add_both_ways(suite& all, const std::string& name) {
  all.push_back({"format/to-" + name, conversion<float, Float8, float, lw::float16>});
  all.push_back({"format/from-" + name, conversion<Float8, float, lw::float16, float>});
}

const group float8_group{[](suite& all) {
  add_both_ways<lw::float8_e4m3>(all, "e4m3");
  add_both_ways<lw::float8_e5m2>(all, "e5m2");
}};

}  // namespace
}  // namespace bench
