// The k greatest elements of a row, found and put in order with no memory but a little stack and
// the output's indices.
//
// A few dozen are kept in a sorted list. More are kept in the indices, as a heap with the least at
// its root, and are then sorted there by quicksort, or by heapsort if that goes badly. A key must
// be fetched from the row and decoded, which is cheap only in batches: so the heap is wide, and
// quicksort leaves the last steps to the list.
#pragma once

#include <cstddef>
#include <cstdint>

#include "../core/config.hpp"
#include "../lanes/memory.hpp"
#include "pick.hpp"
#include "transfer.hpp"

namespace lanewise::detail::inline LANEWISE_ISA {

// An element of the row. Keys are ordered as the values are.
struct ranked {
  std::int64_t key;
  std::int64_t index;

  // Without a branch, which no CPU could predict.
  [[nodiscard]] LANEWISE_FOLDS bool precedes(const ranked& other) const noexcept {
    return (int{key > other.key} | (int{key == other.key} & int{index < other.index})) != 0;
  }
};

template <class B>
class ranking {
 public:
  // Sets the keys of so many entries from packed values.
  using key_reader = void (*)(const std::byte* values, std::int64_t count, ranked* entries);

  // `decoder` turns the row's elements into values of `value_size` bytes. The row runs along its
  // sheet, and `indices` is a line with room for k.
  ranking(const picker& p, const line_converter& decoder, std::int64_t value_size,
          key_reader read_keys, const sheet& row, const grid& indices, std::int64_t k) noexcept
      : picker_{p},
        decoder_{decoder},
        value_size_{value_size},
        read_keys_{read_keys},
        row_{row},
        indices_{indices},
        k_{k} {}

  // Takes the row's elements in rising order of index; those that cannot be among the k may be left
  // out. It returns the least key that is still worth offering.
  LANEWISE_FOLDS std::int64_t offer(const ranked& e, std::int64_t least) {
    if (held_ == k_ && !e.precedes(last_)) return least;
    if (k_ > list_capacity) {
      offer_to_heap(e);
    } else {
      insert(held_ == k_ ? k_ - 1 : held_++, e);
      last_ = list_[held_ - 1];
    }
    if (held_ != k_) return least;
    return last_.key == INT64_MAX ? INT64_MAX : last_.key + 1;
  }

  // Leaves the indices in their final order.
  void finish() {
    if (k_ <= list_capacity) return write_list(0, k_);
    // As introsort has it: twice the depth of even splits.
    sort(0, k_, 2 * (64 - __builtin_clzll(static_cast<unsigned long long>(k_))));
  }

 private:
  // A chip without SIMD often has a small stack.
  static constexpr std::int64_t batch = B::width == 1 ? 16 : 32;
  // An insertion into a longer list would cost more than one more level of quicksort.
  static constexpr std::int64_t list_capacity = 2 * batch;
  static constexpr std::int64_t children = 16;  // of a node of the heap
  static constexpr std::int64_t samples = 7;    // whose median is a pivot

  // Into a list of `count` entries.
  LANEWISE_FOLDS void insert(std::int64_t count, const ranked e) noexcept {
    ranked* at = list_ + count;
    for (; at != list_ && e.key > at[-1].key; --at) *at = at[-1];
    for (; at != list_ && e.key == at[-1].key && e.index < at[-1].index; --at) *at = at[-1];
    *at = e;
  }

  void write_list(std::int64_t first, std::int64_t count) noexcept {
    visit_index_type(picker_.bits, [&, to = indices_.from(first, 0)]<class I>(I) {
      for (std::int64_t j = 0; j < count; ++j)
        write_element(to.at + j * to.across, static_cast<I>(list_[j].index));
    });
  }

  void set(std::int64_t place, std::int64_t index) const noexcept {
    visit_index_type(picker_.bits, [&]<class I>(I) {
      write_element(indices_.from(place, 0).at, static_cast<I>(index));
    });
  }

  // Fills `fetched_` with the entries at these places of the indices.
  [[gnu::noinline]] void fetch(std::int64_t first, std::int64_t count, std::int64_t step = 1) {
    std::int64_t picked[std::size_t{batch}];
    std::byte values[std::size_t{8 * batch}];
    picker_.widen({indices_.from(first, 0).at, 0, step * indices_.across, 0}, count, picked);
    transfer(decoder_, row_, tile_at(values, value_size_),
             {reinterpret_cast<const std::byte*>(picked), 8}, count);
    read_keys_(values, count, fetched_);
    for (std::int64_t j = 0; j < count; ++j) fetched_[j].index = picked[j];
  }

  ranked entry_at(std::int64_t place) {
    fetch(place, 1);
    return fetched_[0];
  }

  // Puts an entry into a hole of the heap that starts at `first`, or further down.
  [[gnu::noinline]] void sink(std::int64_t first, std::int64_t size, std::int64_t hole,
                              const ranked e) {
    while (hole * children + 1 < size) {
      const std::int64_t child = hole * children + 1;
      const std::int64_t count = lesser(children, size - child);
      fetch(first + child, count);
      std::int64_t least = 0;
      for (std::int64_t j = 1; j < count; ++j)
        least = fetched_[least].precedes(fetched_[j]) ? j : least;
      if (!e.precedes(fetched_[least])) break;
      set(first + hole, fetched_[least].index);
      hole = child + least;
    }
    set(first + hole, e.index);
  }

  void make_heap(std::int64_t first, std::int64_t size) {
    for (std::int64_t node = (size - 2) / children; node >= 0; --node)
      sink(first, size, node, entry_at(first + node));
  }

  [[gnu::noinline]] void offer_to_heap(const ranked& e) {
    if (held_ == k_) {
      sink(0, k_, 0, e);
    } else {
      set(held_++, e.index);
      if (held_ != k_ || k_ == picker_.extent) return;
      make_heap(0, k_);
    }
    last_ = entry_at(0);
  }

  void heapsort(std::int64_t first, std::int64_t count) {
    make_heap(first, count);
    while (--count != 0) {
      const ranked moved = entry_at(first + count);
      set(first + count, entry_at(first).index);
      sink(first, count, 0, moved);
    }
  }

  // Moves the entries that precede a pivot to the front, and counts them.
  [[gnu::noinline]] std::int64_t partition(std::int64_t first, std::int64_t count) {
    fetch(first + count / samples / 2, samples, count / samples);
    for (std::int64_t j = 0; j < samples; ++j) insert(j, fetched_[j]);
    const ranked pivot = list_[samples / 2];
    std::int64_t front = 0;
    for (std::int64_t done = 0; done < count; done += batch) {
      const std::int64_t n = lesser(batch, count - done);
      fetch(first + done, n);
      front = visit_index_type(picker_.bits, [&, all = indices_.from(first, 0)]<class I>(I) {
        std::int64_t end = front;
        for (std::int64_t j = 0; j < n; ++j) {
          const ranked e = fetched_[j];
          std::byte* const behind = all.at + end * all.across;
          write_element(all.at + (done + j) * all.across, read_element<I>(behind));
          write_element(behind, static_cast<I>(e.index));
          end += e.precedes(pivot) ? 1 : 0;
        }
        return end;
      });
    }
    return front;
  }

  // NOLINTNEXTLINE(misc-no-recursion): into the shorter side, so log2(k) levels at most
  [[gnu::noinline]] void sort(std::int64_t first, std::int64_t count, int depth) {
    while (count > list_capacity) {
      if (depth-- == 0) return heapsort(first, count);
      const std::int64_t front = partition(first, count);
      const bool front_is_shorter = 2 * front < count;
      const std::int64_t shorter = front_is_shorter ? front : count - front;
      sort(front_is_shorter ? first : first + front, shorter, depth);
      first += front_is_shorter ? front : 0;
      count -= shorter;
    }
    for (std::int64_t j = 0; j < count; ++j) {
      if (j % batch == 0) fetch(first + j, lesser(batch, count - j));
      insert(j, fetched_[j % batch]);
    }
    write_list(first, count);
  }

  const picker& picker_;
  const line_converter& decoder_;
  std::int64_t value_size_;
  key_reader read_keys_;
  sheet row_;
  grid indices_;
  std::int64_t k_;
  std::int64_t held_ = 0;
  ranked last_{};  // once k are held, the one to drop next
  ranked list_[std::size_t{list_capacity}];
  ranked fetched_[std::size_t{batch}];
};

}  // namespace lanewise::detail::inline LANEWISE_ISA
