// The order of every sum. It is part of the results, and docs/reductions.md gives it in NumPy.
//
//   1. The values are cut into chunks of 512. Missing values count as -0, which changes no sum.
//   2. In a chunk, accumulator j adds values j, j + 64, ..., j + 448, one after another.
//   3. The 64 accumulators are halved: j + 32 is added to j, then j + 16, and so on.
//   4. The chunks' sums are added in pairs of neighbours, and those sums again, until one is left.
//
// 64 accumulators fill the registers of every vector width, and 8 values each suit a GPU's.
#pragma once

#include <cstdint>

#include "../core/config.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

inline constexpr std::int64_t accumulators = 64;
inline constexpr std::int64_t chunk_rows = 8;
inline constexpr std::int64_t chunk_length = accumulators * chunk_rows;

// Step 4, with the sums that wait for a neighbour on a stack. Leaf `index` is joined with this many
// of them, the latest first: leaf 1 with leaf 0; leaf 3 with leaf 2, and then with the sum of 0
// and 1. The last leaf takes all that wait.
constexpr int joins_after(std::int64_t index, bool is_last) {
  const auto bits = static_cast<unsigned long long>(index);
  return is_last ? __builtin_popcountll(bits) : __builtin_ctzll(~bits);
}

// A leaf may also be any aligned run of 2^k chunks, if all leaves have that length bar the last.
template <class T>
class pairwise_stack {
 public:
  // Returns the total after the last leaf, and is then ready for another sequence.
  template <class Join>
  LANEWISE_INLINE T add(T leaf, std::int64_t index, bool is_last, const Join& join) {
    if (index != 0) {
      for (int joins = joins_after(index, is_last); joins != 0; --joins)
        leaf = join(waiting_[--count_], leaf);
    }
    if (!is_last) waiting_[count_++] = leaf;
    return leaf;
  }

 private:
  T waiting_[64 - 9];
  int count_ = 0;
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
