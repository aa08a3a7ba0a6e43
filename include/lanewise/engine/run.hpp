// Carries out a plan. The typed and the run-time typed interfaces both end here.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../core/part.hpp"
#include "cursor.hpp"
#include "kernel.hpp"
#include "plan.hpp"
#include "rectangle_copy.hpp"
#include "rows.hpp"
#include "tiles.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// `in` and `out` address the elements whose indices are all 0.
template <class B>
void run_kernel(const plan& p, const kernel& k, const std::byte* in, std::byte* out,
                channel_maps maps, const part& which) {
  const share work = share_of(p, out, which);
  if (work.count == 0) return;
  if (maps.in == nullptr && maps.out == nullptr && suits_rows(p, k)) {
    run_rows<B>(p, k, in, out, work);
  } else {
    run_tiles<B>(p, k, in, out, maps, work);
  }
}

// Bit for bit.
template <class B>
void run_copy(const plan& p, const std::byte* in, std::byte* out, const part& which) {
  if (in == out) return;  // the overlap check lets this through only in place
  share work = share_of(p, out, which);
  const offsets& across = p.axes[0].step;
  const offsets& down = p.axes[1].step;
  const rectangle_copy<B> copy{
      {across.out, down.out}, {across.in, down.in}, p.in_size, p.axes[0].extent, work.count};
  for (cursor walk{p, work.first}; work.count != 0;) {
    const rectangle r = walk.take(work.count);
    copy(out + r.start.out, in + r.start.in, r.rows, r.columns);
    work.count -= r.rows * r.columns;
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA
