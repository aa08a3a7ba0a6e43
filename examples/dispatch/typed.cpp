// The only file with -m flags. CMakeLists.txt defines RUN as another name in each build of it.
#include "typed.hpp"

namespace lw = lanewise;

lw::status RUN(lw::tensor_view<const float> x, lw::tensor_view<const float> bias,
               lw::tensor_view<float> out, const char*& backend) {
  backend = lw::native::name;
  return lw::apply(lw::add | lw::relu, x, bias, out);
}
