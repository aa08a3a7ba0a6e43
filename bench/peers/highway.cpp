// Highway with static dispatch.
#include "peers/peer.hpp"
#include "peers/quiet_intrinsics.hpp"

// The x86-64-v3 and v4 levels leave out AES, without which Highway would settle for SSSE3.
#define HWY_DISABLE_PCLMUL_AES
#define HWY_COMPILE_ONLY_STATIC
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>
#if __has_include(<hwy/contrib/math/fast_math-inl.h>)
#include <hwy/contrib/math/fast_math-inl.h>
#define HAVE_HIGHWAY_FAST_MATH
#endif

HWY_BEFORE_NAMESPACE();
namespace bench {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using tag = hn::ScalableTag<float>;
using vec = hn::Vec<tag>;

#if defined(__AVX2__)
static_assert(hn::MaxLanes(tag{}) >= 8, "Highway chose a narrower target than the flags allow");
#endif

template <vec (*Function)(tag, vec)>
void each_vector(const float* HWY_RESTRICT in, float* HWY_RESTRICT out, std::size_t count) {
  const tag d;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    hn::StoreU(Function(d, hn::LoadU(d, in + i)), d, out + i);
  }
}

HWY_INLINE vec absolute(tag /*d*/, vec x) { return hn::Abs(x); }
HWY_INLINE vec negated(tag /*d*/, vec x) { return hn::Neg(x); }
HWY_INLINE vec root(tag /*d*/, vec x) { return hn::Sqrt(x); }
HWY_INLINE vec reciprocal_root(tag d, vec x) { return hn::Div(hn::Set(d, 1.0F), hn::Sqrt(x)); }

const peer highway{"Highway",
                   role::peer,
                   {
                       {"abs", each_vector<absolute>},
                       {"neg", each_vector<negated>},
                       {"sqrt", each_vector<root>},
                       {"rsqrt", each_vector<reciprocal_root>},
                       {"exp", each_vector<hn::Exp<tag, vec>>},
                       {"log", each_vector<hn::Log<tag, vec>>},
                       {"sin", each_vector<hn::Sin<tag, vec>>},
                       {"cos", each_vector<hn::Cos<tag, vec>>},
                       {"tanh", each_vector<hn::Tanh<tag, vec>>},
                       {"expm1", each_vector<hn::Expm1<tag, vec>>},
                       {"log1p", each_vector<hn::Log1p<tag, vec>>},
                       {"log2", each_vector<hn::Log2<tag, vec>>},
                       {"log10", each_vector<hn::Log10<tag, vec>>},
                   }};

#if defined(HAVE_HIGHWAY_FAST_MATH)
HWY_INLINE vec fast_exp(tag d, vec x) { return hn::FastExp(d, x); }
HWY_INLINE vec fast_log(tag d, vec x) { return hn::FastLog(d, x); }
HWY_INLINE vec fast_tanh(tag d, vec x) { return hn::FastTanh(d, x); }

const peer highway_fast{"Highway Fast",
                        role::peer,
                        {
                            {"exp", each_vector<fast_exp>},
                            {"log", each_vector<fast_log>},
                            {"tanh", each_vector<fast_tanh>},
                        }};
#endif

}  // namespace
}  // namespace bench
HWY_AFTER_NAMESPACE();
