// The loops of gather and scatter. A part goes over its share twice: it checks every index, and
// only then moves elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "../core/config.hpp"
#include "../core/status.hpp"
#include "../lanes/memory.hpp"
#include "checks.hpp"
#include "sheets.hpp"
#include "transfer.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Returns visit(I{}) for the type of indices that have these format_facts::integer_bits.
template <class Visit>
LANEWISE_FOLDS auto visit_index_type(int bits, const Visit& visit) {
  if (bits >= 64) return bits == 64 ? visit(std::int64_t{}) : visit(std::uint64_t{});
  if (bits >= 32) return bits == 32 ? visit(std::int32_t{}) : visit(std::uint32_t{});
  if (bits >= 16) return bits == 16 ? visit(std::int16_t{}) : visit(std::uint16_t{});
  return bits == 8 ? visit(std::int8_t{}) : visit(std::uint8_t{});
}

// A register of integers, in the compiler's own notation, which unlike `lanes` has them of 64 bits.
// Compilers do not vectorise the loops that use it reliably by themselves.
template <class Integer>
struct words_of {
  static constexpr std::int64_t bytes = LANEWISE_FLAG(__AVX2__) == 1 ? 32 : 16;
  static constexpr std::int64_t count = bytes / std::int64_t{sizeof(Integer)};
  typedef Integer type __attribute__((vector_size(bytes)));  // NOLINT(modernize-use-using)

  // The bits that any lane has.
  LANEWISE_FOLDS static Integer joined(const type& words) noexcept {
    std::uint64_t pairs[std::size_t{bytes / 8}];
    __builtin_memcpy(pairs, &words, bytes);
    std::uint64_t all = 0;
    for_each_register<bytes / 8>([&](int i) LANEWISE_INLINE_LAMBDA { all |= pairs[i]; });
    return static_cast<Integer>(sizeof(Integer) == 8 ? all : all | all >> 32);
  }
};

// Whether packed indices all lie from 0 to `last`, where neither i nor last - i has a sign.
template <class Unsigned>
bool are_within(const std::byte* at, std::int64_t count, Unsigned last) noexcept {
  using words = words_of<Unsigned>;
  constexpr std::int64_t size = sizeof(Unsigned);
  typename words::type seen{};
  const auto see = [&]<class Some>(const Some&, std::int64_t j) {
    Some i;
    __builtin_memcpy(&i, at + j * size, sizeof(i));
    seen |= i | (last - i);
  };
  const std::int64_t body = count & -words::count;
#pragma GCC unroll 4
  for (std::int64_t j = 0; j < body; j += words::count) see(seen, j);
  for (std::int64_t j = body; j < count; ++j) see(last, j);
  return words::joined(seen) >> (8 * size - 1) == 0;
}

// Indices of one type into an axis of `extent`, and the moving of elements by them.
struct picker {
  static constexpr std::int64_t capacity = 64;  // of a tile of widened indices

  int bits;  // see format_facts::integer_bits
  std::int64_t extent;
  bool scatters;
  bool are_picks;  // as they are stored; see `picks`. Whoever finds a negative one clears it.

  picker(const tensor& indices, std::int64_t length, bool of_output) noexcept
      : bits{indices.integer_bits},
        extent{length},
        scatters{of_output},
        are_picks{bits >= 64 || (bits >= 32 && length <= INT32_MAX)} {}

  // Counts the negative ones from the end. One that is out of bounds stays so.
  void widen(const grid& line, std::int64_t count, std::int64_t* tile) const noexcept {
    visit_index_type(bits, [line, count, tile, end = extent]<class I>(I) {
      for (std::int64_t j = 0; j < count; ++j) {
        const std::int64_t i = saturate_index(read_element<I>(line.at + j * line.across));
        tile[j] = i < 0 ? i + end : i;
      }
    });
  }

  // Between a line of `listed`, with an element for each index, and those that they pick.
  void move(const line_converter& way, const grid& indices, const sheet& listed,
            const sheet& picked, std::int64_t count) const {
    const auto run = [&](const sheet& own, const sheet& other, const picks& p, std::int64_t n) {
      transfer(way, scatters ? own : other, scatters ? other : own, p, n);
    };
    if (are_picks && indices.is_contiguous())
      return run(listed, picked, {indices.at, indices.size, scatters}, count);
    std::int64_t tile[capacity];
    if (indices.across == 0) {
      widen(indices, 1, tile);
      return run(listed, picked.from(0, tile[0]), {}, count);
    }
    for (std::int64_t done = 0; done < count; done += capacity) {
      const std::int64_t n = lesser(capacity, count - done);
      widen(indices.from(done, 0), n, tile);
      run(listed.from(done, 0), picked.from(done, 0),
          {reinterpret_cast<const std::byte*>(tile), 8, scatters}, n);
    }
  }
};

// Names the first index, in row-major order, that is out of bounds. There is one.
[[gnu::cold, gnu::noinline]] inline status refuse_index(const index_call& c,
                                                        std::int64_t extent) noexcept {
  const layout& all = *c.tensors[1].where;
  return visit_index_type(c.tensors[1].integer_bits, [&]<class I>(I) -> status {
    for (std::int64_t place = 0;; ++place) {
      std::int64_t offset = 0;
      for (std::int64_t axis = all.extents.rank(), rest = place; axis-- != 0;) {
        offset += rest % all.extents[axis] * all.steps[axis];
        rest /= all.extents[axis];
      }
      const I index = read_element<I>(c.starts[1] + offset * std::int64_t{sizeof(I)});
      if (saturate_index(index) >= -extent && saturate_index(index) < extent) continue;
      return {errc::out_of_bounds,
              "index {}, at place {} of the indices, is out of bounds for axis {} of extent {}",
              index,
              place,
              c.axis,
              extent};
    }
  });
}

// Checks a call's scales, bar those that lie along the axis of the tensor that is picked from. A
// table may have very many, and a cache none yet for its later rows. So `left` gets that tensor,
// for `picking`.
inline status check_unpicked_scales(const index_call& c, int picked, const tensor*& left) noexcept {
  tensor tensors[] = {c.tensors[0], c.tensors[1], c.tensors[2]};
  const channel_map* const map = tensors[picked].channels;
  if (map == nullptr || map->axis != c.axis) return check_scales(c.as_call());
  const quantization only_rounding{1, 0, map->rounding};
  tensors[picked].whole = &only_rounding;
  tensors[picked].channels = nullptr;
  left = &c.tensors[picked];
  return check_scales({tensors, c.inputs, c.outputs});
}

// One part of a gather or a scatter that has passed all checks but those of its indices.
class picking {
 public:
  status error;  // unless this is ok, nothing may be moved

  // Checks the part's indices, and the scales that they pick from `scaled`, unless that is null.
  [[gnu::noinline]] picking(const index_call& c, bool scatters, const tensor* scaled) noexcept
      : picker_{c.tensors[1], c.length(scatters ? 2 : 0), scatters} {
    for (int axis = 0; axis < c.extents(2).rank(); ++axis) {
      if (c.extents(axis == c.axis ? 1 : 2)[axis] == 0) return;
    }
    if (picker_.extent == 0) {
      error = refuse_index(c, 0);
      return;
    }
    // Equal indices meet only within a column, so a scatter's parts take whole columns.
    sheets_.lay_out(c);
    const bool splits_axis = !scatters && c.length(1) > sheets_.columns;
    span_ = even_share(c.length(1), splits_axis ? c.which : part{});
    if (span_.count != 0) columns_ = even_share(sheets_.columns, splits_axis ? part{} : c.which);
    sheets_.each(columns_, INT64_MAX, [&](const sheet* at, std::int64_t count) {
      // Each index once, in lines as long as the layout allows.
      grid indices = at[1].elements.from(0, span_.first);
      if (indices.across == 0) count = 1;
      std::int64_t lines = span_.count;
      if (count == 1 || (lines != 1 && magnitude(indices.along) < magnitude(indices.across))) {
        indices = indices.turned();
        lines = count;
        count = span_.count;
      }
      if (indices.along == count * indices.across) {
        count *= lines;
        lines = 1;
      }
      for (std::int64_t i = 0; i < lines && error.ok(); ++i)
        check(c, indices.from(0, i), count, scaled);
    });
  }

  [[gnu::noinline]] void move(const line_converter& way) const {
    // A sheet of a few short lines is gone over several times, and should stay in the L2 cache.
    constexpr std::int64_t widest_sheet = 8192;
    sheets_.each(columns_, widest_sheet, [&](const sheet* at, std::int64_t count) {
      const grid indices = at[1].elements.from(0, span_.first);
      sheet listed = at[picker_.scatters ? 0 : 2].from(0, span_.first);
      sheet picked = at[picker_.scatters ? 2 : 0];
      // A contiguous row that one index picks, and that needs no converting, is one large element.
      if (way.count == 0 && indices.across == 0 && listed.elements.is_contiguous() &&
          picked.elements.is_contiguous()) {
        listed.elements.size = picked.elements.size *= count;
        count = 1;
      }
      if (goes_across(listed.elements, count, span_.count)) {
        for (std::int64_t i = 0; i < span_.count; ++i)
          picker_.move(way, indices.from(0, i), listed.from(0, i), picked, count);
        return;
      }
      for (std::int64_t j = 0; j < count; ++j) {
        picker_.move(way, indices.from(j, 0).turned(), listed.from(j, 0).turned(),
                     picked.from(j, 0).one_column(), span_.count);
      }
    });
  }

 private:
  void check(const index_call& c, const grid& line, std::int64_t count,
             const tensor* scaled) noexcept {
    const auto last = static_cast<std::uint64_t>(picker_.extent - 1);
    if (!small_code && picker_.are_picks && scaled == nullptr && line.is_contiguous() &&
        (line.size == 8 ? are_within(line.at, count, last)
                        : are_within(line.at, count, static_cast<std::uint32_t>(last)))) {
      return;
    }
    picker_.are_picks = false;
    std::int64_t tile[picker::capacity];
    for (std::int64_t done = 0; done < count && error.ok(); done += picker::capacity) {
      const std::int64_t n = lesser(picker::capacity, count - done);
      picker_.widen(line.from(done, 0), n, tile);
      if (!are_within(reinterpret_cast<const std::byte*>(tile), n, last))
        error = refuse_index(c, picker_.extent);
      for (std::int64_t j = 0; scaled != nullptr && j < n && error.ok(); ++j) {
        error = check_channels(*scaled->channels, tile[j], 1, scaled->limits, !picker_.scatters,
                               c.as_call().name(picker_.scatters ? 2 : 0));
      }
    }
  }

  picker picker_;
  sheets sheets_;
  share columns_{0, 0};
  share span_{0, 0};  // of the indices' axis
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
