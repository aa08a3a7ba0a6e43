// A kernel's place in one operand, and the stored elements that it finds there.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "../lanes/shuffles.hpp"
#include "kernel.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// Whether a loop expects an operand's rows to be constant. If they may be, it asks in every block.
enum class constancy : std::uint8_t { never, seldom, mostly, always };

// What a loop expects of an operand's rows, which are otherwise contiguous.
struct row_kinds {
  constancy constant = constancy::never;
  bool alternating = false;
};

// The operand's elements are S. Columns count from where it has advanced to.
template <class S, class B, row_kinds Kinds = row_kinds{}>
class operand_row {
 public:
  static constexpr bool is_contiguous = Kinds.constant == constancy::never && !Kinds.alternating;

  LANEWISE_INLINE operand_row(const pass& p, int index)
      : at_{p.at[index]},
        index_{index},
        step_{Kinds.constant == constancy::always ? 0
              : is_contiguous                     ? size
                                                  : size * p.sparse.stride(index)} {}

  [[nodiscard]] LANEWISE_INLINE std::byte* address(std::int64_t column) const {
    return __builtin_constant_p(column) ? at_ + column * size : as_base(at_ + column * size);
  }

  // The odds only order the code, so that the commoner kind of row needs no jump.
  [[nodiscard]] LANEWISE_INLINE bool is_sparse() const {
    if constexpr (is_contiguous || Kinds.constant == constancy::always) return !is_contiguous;
    return Kinds.constant == constancy::mostly
               ? __builtin_expect_with_probability(step_ != size, true, 0.7)
               : __builtin_expect_with_probability(step_ != size, true, 0.3);
  }

  [[nodiscard]] LANEWISE_INLINE auto stored([[maybe_unused]] std::int64_t column) const {
    if (is_sparse()) {
      if constexpr (Kinds.constant != constancy::never) {
        if (!Kinds.alternating || step_ == 0) return stored_lanes<S, B>{read_element<S>(at_)};
      }
      if constexpr (Kinds.alternating) return load_alternating<S, B>(address(2 * column));
    }
    return load<S, B>(address(column));
  }

  // Whether `next` alternates too, between this operand's elements, in all rows of a pass.
  [[nodiscard]] LANEWISE_INLINE bool pairs_with(const auto& next, const pass& p) const {
    return step_ == 2 * size && contains(p.sparse.alternating, index_ + 1) &&
           next.address(0) == at_ + size &&
           (p.rows == 1 || p.pitches[index_] == p.pitches[index_ + 1]);
  }

  template <std::int64_t Block>
  LANEWISE_INLINE void prefetch([[maybe_unused]] const pass& p,
                                [[maybe_unused]] std::int64_t column) const {
    if constexpr (can_stream<B>) {
      if (!is_sparse()) B::template prefetch<Block * size>(address(column), p.lookaheads[index_]);
    }
  }

  LANEWISE_INLINE void advance([[maybe_unused]] std::int64_t columns) {
    if constexpr (Kinds.constant != constancy::always) {
#if defined(__aarch64__) && !defined(__clang__)
      // GCC would fold the sum into the block's first load, and copy the address for the others.
      if constexpr (B::width > 1) __asm__ volatile("" : "+r"(at_));
#endif
      at_ = as_base(at_ + columns * step_);
    }
  }
  LANEWISE_INLINE void next_row(const pass& p) { at_ += p.pitches[index_]; }

 private:
  static constexpr std::int64_t size = sizeof(S);

  // Hides how an address was made. With one base for a whole block, Arm moves registers in pairs.
  LANEWISE_INLINE static std::byte* as_base(std::byte* address) {
    if constexpr (B::width > 1) __asm__("" : "+r"(address));
    return address;
  }

  std::byte* at_;
  int index_;
  std::int64_t step_;  // bytes from column to column
};

// One block of elements of Size bytes, for a format to decode or encode. The compiler keeps it in
// registers.
template <std::size_t Size, class B>
struct block_bytes {
  static constexpr std::int64_t count = B::width * Size;

  std::byte at[std::size_t{count < 16 ? 16 : count}];

  // All equal to one element.
  LANEWISE_INLINE void spread(const std::byte* element) {
    using S = shuffles<Size, (count < 16 ? 16 : lesser<int>(count, B::register_bytes)) / 16>;
    const auto same = typename S::vector{} + read_element<typename S::element>(element);
    for_each_register<sizeof(at) / S::bytes>([&](int i) { S::store(at + i * S::bytes, same); });
  }
};

// Whether two blocks of such elements can be split from, or merged into, pairs in registers.
template <std::size_t Size, class B>
concept moves_pairs = B::width > 1 && Size == sizeof(unsigned_of_size<Size>) &&
                      B::width* Size >= channel_shuffles_for<B, Size>::bytes;

template <std::size_t Size, class B>
struct block_pair {
  block_bytes<Size, B> first;
  block_bytes<Size, B> second;

  LANEWISE_INLINE void split(const std::byte* pairs) {
    for_each_register<vectors>([&](std::ptrdiff_t i) {
      const auto both = S::template load_interleaved<2>(pairs + 2 * i * S::bytes);
      S::store(first.at + i * S::bytes, both.at[0]);
      S::store(second.at + i * S::bytes, both.at[1]);
    });
  }

  LANEWISE_INLINE void merge(std::byte* pairs) const {
    for_each_register<vectors>([&](std::ptrdiff_t i) {
      S::template store_interleaved<2>(
          pairs + 2 * i * S::bytes,
          {{S::load(first.at + i * S::bytes), S::load(second.at + i * S::bytes)}});
    });
  }

 private:
  using S = channel_shuffles_for<B, Size>;
  static constexpr int vectors = B::width * Size / S::bytes;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
