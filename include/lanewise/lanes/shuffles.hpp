// Rearranges elements in registers, whatever they mean: interleaving, its reverse, and transposes.
//
// These use the compiler's own vectors. Every shuffle keeps within 16 bytes, which is quick on
// every ISA; a vector of 32 bytes does the same work on two such halves at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#ifdef __ARM_NEON
#include <arm_neon.h>
#endif

#include "../core/config.hpp"
#include "lanes.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

template <std::size_t Size>
using unsigned_of_size =
    std::conditional_t<Size <= 2, std::conditional_t<Size == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>;

// Vectors of elements of Size bytes, in one or two halves.
template <std::size_t Size, int Halves>
struct shuffles {
  using element = unsigned_of_size<Size>;
  // NOLINTBEGIN(modernize-use-using)
  typedef element vector __attribute__((vector_size(16 * Halves)));
  // NOLINTEND(modernize-use-using)

  static constexpr int per_half = 16 / Size;
  static constexpr int per_vector = Halves * per_half;
  static constexpr std::int64_t bytes = std::int64_t{16} * Halves;

  // Whether interleaved loads and stores are single instructions.
  static constexpr bool has_structures = LANEWISE_FLAG(__ARM_NEON) == 1 && Size < 8;

  template <int Count>
  struct vectors {
    vector at[static_cast<unsigned>(Count)];
  };

  LANEWISE_INLINE static vector load(const std::byte* from) { return read<vector>(from); }
  LANEWISE_INLINE static void store(std::byte* to, vector v) {
    // With memcpy, GCC for Arm may take the vector through integer registers.
    // NOLINTNEXTLINE(modernize-use-using)
    typedef vector anywhere __attribute__((aligned(1), may_alias));
    *reinterpret_cast<anywhere*>(to) = v;
  }

  // The second half lies `pitch` bytes after the first.
  LANEWISE_INLINE static vector load_halves(const std::byte* from,
                                            [[maybe_unused]] std::int64_t pitch) {
    if constexpr (Halves == 1) {
      return load(from);
    } else {
#if defined(__AVX2__) && !defined(__clang__)
      // GCC would spend a shuffle on what the load can do.
      vector both;
      __asm__("vinserti128 {$1, %2, %t1, %0|%0, %t1, %2, 1}"
              : "=x"(both)
              : "x"(read<words>(from)), "m"(*reinterpret_cast<const loose_words*>(from + pitch)));
      return both;
#else
      return reinterpret_cast<vector>(
          __builtin_shufflevector(read<words>(from), read<words>(from + pitch), 0, 1, 2, 3));
#endif
    }
  }

  LANEWISE_INLINE static void store_halves(std::byte* to, [[maybe_unused]] std::int64_t pitch,
                                           vector v) {
    if constexpr (Halves == 1) {
      store(to, v);
    } else {
      const auto both = reinterpret_cast<double_words>(v);
      const words first = __builtin_shufflevector(both, both, 0, 1);
      __builtin_memcpy(to, &first, sizeof(first));
#if defined(__AVX2__) && !defined(__clang__)
      __asm__("vextracti128 {$1, %1, %0|%0, %1, 1}"
              : "=m"(*reinterpret_cast<loose_words*>(to + pitch))
              : "x"(both));
#else
      const words second = __builtin_shufflevector(both, both, 2, 3);
      __builtin_memcpy(to + pitch, &second, sizeof(second));
#endif
    }
  }

  // Reads per_vector groups of Channels elements, and gives a vector for each channel.
  template <int Channels>
  LANEWISE_INLINE static vectors<Channels> load_interleaved(const std::byte* from) {
#ifdef __ARM_NEON
    if constexpr (has_structures) return load_structures<Channels>(from);
#endif
    const auto piece = [&](std::ptrdiff_t i) { return load_halves(from + 16 * i, 16 * Channels); };
    if constexpr (Channels == 2) {
      return unzip(piece(0), piece(1));
    } else if constexpr (Channels == 3) {
      const vectors<3> pieces{{piece(0), piece(1), piece(2)}};
      return {{gather_third<0>(pieces), gather_third<1>(pieces), gather_third<2>(pieces)}};
    } else {
      const vectors<2> front = unzip(piece(0), piece(1));
      const vectors<2> back = unzip(piece(2), piece(3));
      const vectors<2> even = unzip(front.at[0], back.at[0]);
      const vectors<2> odd = unzip(front.at[1], back.at[1]);
      return {{even.at[0], odd.at[0], even.at[1], odd.at[1]}};
    }
  }

  // The reverse.
  template <int Channels>
  LANEWISE_INLINE static void store_interleaved(std::byte* to, const vectors<Channels>& v) {
#ifdef __ARM_NEON
    if constexpr (has_structures) return store_structures<Channels>(to, v);
#endif
    const auto put = [&](std::ptrdiff_t i, vector piece) {
      store_halves(to + 16 * i, 16 * Channels, piece);
    };
    if constexpr (Channels == 3) {
      const vectors<3> spread{
          {spread_third<0>(v.at[0]), spread_third<1>(v.at[1]), spread_third<2>(v.at[2])}};
      put(0, blend<channel_in<0>>(spread));
      put(1, blend<channel_in<1>>(spread));
      put(2, blend<channel_in<2>>(spread));
    } else {
      const vectors<Channels> pieces = interleave(v);
      for_each_register<Channels>([&](int i) { put(i, pieces.at[i]); });
    }
  }

  // Takes one element from each vector in turn. With per_half vectors, that is a transpose.
  template <int Count>
  LANEWISE_INLINE static vectors<Count> interleave(vectors<Count> v) {
#pragma GCC unroll 4
    for (int round = 1; round < Count; round *= 2) {
      vectors<Count> next;
#pragma GCC unroll 8
      for (int i = 0; i < Count / 2; ++i) {
        next.at[2 * i] = pick<zip_index<0>>(v.at[i], v.at[i + Count / 2]);
        next.at[2 * i + 1] = pick<zip_index<1>>(v.at[i], v.at[i + Count / 2]);
      }
      v = next;
    }
    return v;
  }

 private:
  // NOLINTBEGIN(modernize-use-using)
  typedef long long words __attribute__((vector_size(16)));
  typedef long long loose_words __attribute__((vector_size(16), aligned(1), may_alias));
  // x86 picks two words from each of two registers in one step only if they are floats.
  using picked = std::conditional_t<Size == 4 && LANEWISE_FLAG(__SSE2__) == 1, float, element>;
  typedef picked picked_vector __attribute__((vector_size(16 * Halves)));
  typedef long long double_words __attribute__((vector_size(32)));
  // NOLINTEND(modernize-use-using)

  template <class V>
  LANEWISE_INLINE static V read(const std::byte* from) {
    V v;
    __builtin_memcpy(&v, from, sizeof(v));
    return v;
  }

  // In each half, element i is element Index(i) of that half of `a` followed by that half of `b`.
  template <auto Index>
  LANEWISE_INLINE static vector pick(vector a, vector b) {
    return pick_each<Index>(a, b, std::make_integer_sequence<int, per_vector>{});
  }

  template <auto Index, int... Place>
  LANEWISE_INLINE static vector pick_each(vector a, vector b,
                                          std::integer_sequence<int, Place...>) {
    return reinterpret_cast<vector>(__builtin_shufflevector(
        reinterpret_cast<picked_vector>(a), reinterpret_cast<picked_vector>(b),
        in_vectors(Place, Index(Place % per_half))...));
  }

  static constexpr int in_vectors(int place, int index) {
    return place / per_half * per_half + index % per_half + index / per_half * per_vector;
  }

  template <int Upper>
  static constexpr int zip_index(int i) {
    return Upper * per_half / 2 + i / 2 + i % 2 * per_half;
  }
  template <int Odd>
  static constexpr int unzip_index(int i) {
    return 2 * i + Odd;
  }

  LANEWISE_INLINE static vectors<2> unzip(vector a, vector b) {
    return {{pick<unzip_index<0>>(a, b), pick<unzip_index<1>>(a, b)}};
  }

  // Three channels. A half holds a power of two of elements, so across three pieces, each place
  // holds each channel once. Blending the pieces thus collects a channel, and one shuffle sorts it.

  template <int Piece>
  static constexpr int channel_in(int place) {
    return (Piece * per_half + place) % 3;
  }
  template <int Channel>
  static constexpr int piece_with(int place) {
    return channel_in<0>(place) == Channel ? 0 : channel_in<1>(place) == Channel ? 1 : 2;
  }
  template <int Channel>
  static constexpr int place_of(int i) {
    return (3 * i + Channel) % per_half;
  }
  template <int Channel>
  static constexpr int element_at(int place) {
    return (piece_with<Channel>(place) * per_half + place) / 3;
  }
  template <auto Source, int Second>
  static constexpr int blend_index(int place) {
    return place + (Source(place) == Second ? per_half : 0);
  }

  // Each place comes from vector Source(place).
  template <auto Source>
  LANEWISE_INLINE static vector blend(const vectors<3>& v) {
    return pick<blend_index<Source, 2>>(pick<blend_index<Source, 1>>(v.at[0], v.at[1]), v.at[2]);
  }

  template <int Channel>
  LANEWISE_INLINE static vector gather_third(const vectors<3>& pieces) {
    const vector mixed = blend<piece_with<Channel>>(pieces);
    return pick<place_of<Channel>>(mixed, mixed);
  }
  template <int Channel>
  LANEWISE_INLINE static vector spread_third(vector v) {
    return pick<element_at<Channel>>(v, v);
  }

#ifdef __ARM_NEON
  // Neon has instructions for all of the above.
  // clang-format off
#define LANEWISE_EACH_STRUCTURE(MOVE) \
  MOVE(2, u8, uint8x16x2_t) MOVE(3, u8, uint8x16x3_t) MOVE(4, u8, uint8x16x4_t) \
  MOVE(2, u16, uint16x8x2_t) MOVE(3, u16, uint16x8x3_t) MOVE(4, u16, uint16x8x4_t) \
  MOVE(2, u32, uint32x4x2_t) MOVE(3, u32, uint32x4x3_t) MOVE(4, u32, uint32x4x4_t)
  // clang-format on
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define LANEWISE_LOAD(channels, suffix, type)                                              \
  if constexpr (Channels == (channels) && sizeof(type{}.val[0][0]) == Size) {              \
    const type loaded = vld##channels##q_##suffix(reinterpret_cast<const element*>(from)); \
    _Pragma("GCC unroll 4") for (int i = 0; i < Channels; ++i) v.at[i] =                   \
        reinterpret_cast<vector>(loaded.val[i]);                                           \
  }
#define LANEWISE_STORE(channels, suffix, type)                                   \
  if constexpr (Channels == (channels) && sizeof(type{}.val[0][0]) == Size) {    \
    type stored;                                                                 \
    _Pragma("GCC unroll 4") for (int i = 0; i < Channels; ++i) stored.val[i] =   \
        reinterpret_cast<std::remove_cvref_t<decltype(stored.val[0])>>(v.at[i]); \
    vst##channels##q_##suffix(reinterpret_cast<element*>(to), stored);           \
  }
  // NOLINTEND(bugprone-macro-parentheses)

  template <int Channels>
  LANEWISE_INLINE static vectors<Channels> load_structures(const std::byte* from) {
    vectors<Channels> v;
    LANEWISE_EACH_STRUCTURE(LANEWISE_LOAD)
    return v;
  }
  template <int Channels>
  LANEWISE_INLINE static void store_structures(std::byte* to, const vectors<Channels>& v) {
    LANEWISE_EACH_STRUCTURE(LANEWISE_STORE)
  }
#undef LANEWISE_EACH_STRUCTURE
#undef LANEWISE_LOAD
#undef LANEWISE_STORE
#endif
};

// Interleaving on AVX-512, where one instruction picks any elements of two whole registers.
template <std::size_t Size>
struct permutes : shuffles<Size, 4> {
  using base = shuffles<Size, 4>;
  using base::per_vector;
  using typename base::vector;
  template <int Count>
  using vectors = typename base::template vectors<Count>;

  static constexpr bool has_structures = true;

  template <int Channels>
  LANEWISE_INLINE static vectors<Channels> load_interleaved(const std::byte* from) {
    vectors<Channels> pieces;
    for_each_register<Channels>(
        [&](std::ptrdiff_t i) { pieces.at[i] = base::load(from + i * base::bytes); });
    return transposed<Channels, false>(pieces);
  }

  template <int Channels>
  LANEWISE_INLINE static void store_interleaved(std::byte* to, const vectors<Channels>& v) {
    const vectors<Channels> pieces = transposed<Channels, true>(v);
    for_each_register<Channels>(
        [&](std::ptrdiff_t i) { base::store(to + i * base::bytes, pieces.at[i]); });
  }

 private:
  // Which element of all the sources goes to this place of this result.
  template <int Channels, bool Merges>
  static constexpr int source_of(int result, int place) {
    const int at = result * per_vector + place;
    return Merges ? at % Channels * per_vector + at / Channels : place * Channels + result;
  }

  // Each result takes what it needs from the first two sources, and then from each other one.
  template <int Channels, bool Merges, int Result, int... Place>
  LANEWISE_INLINE static vector collect(const vectors<Channels>& v,
                                        std::integer_sequence<int, Place...>) {
    constexpr auto from = [](int place, int next) {
      const int source = source_of<Channels, Merges>(Result, place);
      return source / per_vector == next ? per_vector + source % per_vector
             : next == 1                 ? source % per_vector
                                         : place;
    };
    vector all = __builtin_shufflevector(v.at[0], v.at[1], from(Place, 1)...);
    if constexpr (Channels > 2) all = __builtin_shufflevector(all, v.at[2], from(Place, 2)...);
    if constexpr (Channels > 3) all = __builtin_shufflevector(all, v.at[3], from(Place, 3)...);
    return all;
  }

  template <int Channels, bool Merges>
  LANEWISE_INLINE static vectors<Channels> transposed(const vectors<Channels>& v) {
    return [&]<int... Result>(std::integer_sequence<int, Result...>) {
      constexpr std::make_integer_sequence<int, per_vector> places;
      return vectors<Channels>{{collect<Channels, Merges, Result>(v, places)...}};
    }(std::make_integer_sequence<int, Channels>{});
  }
};

// For a SIMD back end.
template <class B, std::size_t Size>
using shuffles_for = shuffles<Size, B::register_bytes == 16 ? 1 : 2>;

// Its quickest way to split and merge channels. Permuting bytes takes VBMI.
template <class B, std::size_t Size>
using channel_shuffles_for =
    std::conditional_t<B::register_bytes == 64 && (Size > 1 || LANEWISE_FLAG(__AVX512VBMI__) == 1),
                       permutes<Size>, shuffles_for<B, Size>>;

}  // namespace lanewise::detail::inline LANEWISE_ISA
