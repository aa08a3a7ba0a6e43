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

// x86 adds a column to an address for free. Arm moves registers in pairs only from one base, so a
// loop there advances its addresses instead, and then counts columns from those.
template <class B>
inline constexpr bool advances_addresses = B::width > 1 && !can_stream<B>;

// The operand's elements are S.
template <class S, class B, row_kinds Kinds = row_kinds{}>
class operand_row {
 public:
  static constexpr bool is_contiguous = Kinds.constant == constancy::never && !Kinds.alternating;

  LANEWISE_INLINE operand_row(const pass& p, int index)
      : start_{p.at[index]},
        index_{index},
        sparse_{!is_contiguous && contains(p.sparse.both(), index)},
        constant_{contains(p.sparse.constant, index)} {
    start_row();
  }

  [[nodiscard]] LANEWISE_INLINE std::byte* address(std::int64_t column) const {
    return __builtin_constant_p(column) ? at_ + column * size : as_base(at_ + column * size);
  }

  // The odds only order the code, so that the commoner kind of row needs no jump.
  [[nodiscard]] LANEWISE_INLINE bool is_sparse() const {
    if constexpr (is_contiguous || is_constant) return is_constant;
    return Kinds.constant == constancy::mostly
               ? __builtin_expect_with_probability(sparse_, true, 0.7)
               : __builtin_expect_with_probability(sparse_, true, 0.3);
  }

  // The one element of a constant row.
  [[nodiscard]] LANEWISE_INLINE const std::byte* constant() const {
    return is_constant ? element_ : at_;
  }

  [[nodiscard]] LANEWISE_INLINE auto stored([[maybe_unused]] std::int64_t column) const {
    if (is_sparse()) {
      if constexpr (Kinds.constant != constancy::never) {
        if (!Kinds.alternating || constant_) return stored_lanes<S, B>{read_element<S>(constant())};
      }
      if constexpr (Kinds.alternating) return load_alternating<S, B>(address(2 * column));
    }
    return load<S, B>(address(column));
  }

  // Whether `next` alternates too, between this operand's elements, in all rows of a pass.
  [[nodiscard]] LANEWISE_INLINE bool pairs_with(const auto& next, const pass& p) const {
    return (p.sparse.alternating >> index_ & 3U) == 3 && next.address(0) == at_ + size &&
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
    if constexpr (!is_constant) {
#if defined(__aarch64__) && !defined(__clang__)
      // GCC would fold the sum into the block's first load, and copy the address for the others.
      if constexpr (B::width > 1) __asm__ volatile("" : "+r"(at_));
#endif
      at_ = as_base(at_ + columns * step());
    }
  }
  LANEWISE_INLINE void seek(std::int64_t column) { at_ = start_ + column * step(); }
  LANEWISE_INLINE void next_row(const pass& p) {
    start_ += p.pitches[index_];
    start_row();
  }

 private:
  static constexpr std::int64_t size = sizeof(S);
  static constexpr bool is_constant = Kinds.constant == constancy::always;

  // Hides how an address was made, so that the compiler keeps it as the base of a block.
  LANEWISE_INLINE static std::byte* as_base(std::byte* address) {
    if constexpr (advances_addresses<B>) __asm__("" : "+r"(address));
    return address;
  }

  [[nodiscard]] LANEWISE_INLINE std::int64_t step() const {
    return is_constant ? 0 : !sparse_ ? size : !Kinds.alternating || constant_ ? 0 : 2 * size;
  }

  // A copy of the constant cannot alias the output, and so is decoded once for the row.
  LANEWISE_INLINE void start_row() {
    at_ = start_;
    if constexpr (is_constant) __builtin_memcpy(element_, at_, sizeof(S));
  }

  std::byte* start_;  // of the row
  std::byte* at_;
  int index_;
  bool sparse_;
  bool constant_;
  std::byte element_[is_constant ? sizeof(S) : 1]{};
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
