#include "array_view.hpp"

#include <algorithm>
#include <utility>

#include "text.hpp"

namespace npy_tool {
namespace {

using form = subscript::form;

// The subscripts, with whole axes in place of the '...', or else at the end.
std::vector<subscript> spelled_out(std::span<const subscript> given, const indices& shape) {
  std::vector<subscript> items{given.begin(), given.end()};
  if (std::ranges::count(items, form::ellipsis, &subscript::kind) > 1) {
    fail("--slice: there can be only one '...'");
  }
  auto gap = std::ranges::find(items, form::ellipsis, &subscript::kind);
  if (gap != items.end()) gap = items.erase(gap);
  const auto used = std::ssize(items) - std::ranges::count(items, form::new_axis, &subscript::kind);
  if (used > std::ssize(shape)) {
    fail("--slice: ", used, " axes are too many for the shape ", list_text(shape));
  }
  items.insert(gap, shape.size() - static_cast<std::size_t>(used), subscript{});
  return items;
}

}  // namespace

array_view::array_view(const array_info& whole, const lanewise::tensor_format& meaning)
    : type{whole.type}, shape{whole.shape}, format{meaning} {
  strides = whole.byte_count() == 0 ? indices(shape.size()) : whole.strides();
}

array_view sliced(const array_view& whole, std::span<const subscript> items) {
  array_view part = whole;
  part.shape.clear();
  part.strides.clear();
  std::size_t axis = 0;
  for (const subscript& item : spelled_out(items, whole.shape)) {
    if (item.kind == form::new_axis) {
      part.shape.push_back(1);
      part.strides.push_back(0);
      continue;
    }
    const std::int64_t extent = whole.shape[axis];
    const std::int64_t stride = whole.strides[axis];
    const auto from_start = [&](std::int64_t at) { return at < 0 ? at + extent : at; };
    if (item.kind == form::index) {
      const std::int64_t index = item.start.value_or(0);
      if (index < -extent || index >= extent) {
        fail("--slice: index ", index, " is outside axis ", axis, " of ", list_text(whole.shape));
      }
      part.offset += from_start(index) * stride;
    } else {
      if (item.step == 0) fail("--slice: axis ", axis, " has step 0");
      // A backward range ends before element 0, at -1.
      const std::int64_t low = item.step > 0 ? 0 : -1;
      const auto end = [&](std::optional<std::int64_t> given, bool is_high) {
        return given ? std::clamp(from_start(*given), low, low + extent)
                     : low + (is_high ? extent : 0);
      };
      const std::int64_t first = end(item.start, item.step < 0);
      const std::int64_t reach = (end(item.stop, item.step > 0) - first) * (item.step > 0 ? 1 : -1);
      const std::int64_t count = reach <= 0 ? 0 : 1 + (reach - 1) / std::abs(item.step);
      part.offset += count == 0 ? 0 : first * stride;
      part.shape.push_back(count);
      part.strides.push_back(count > 1 ? item.step * stride : stride);
    }
    ++axis;
  }
  return part;
}

array_view with_rank(array_view v, std::size_t rank) {
  const std::size_t missing = rank - std::min(rank, v.shape.size());
  v.shape.insert(v.shape.begin(), missing, 1);
  v.strides.insert(v.strides.begin(), missing, 1);
  return v;
}

array_view with_last(array_view v, std::int64_t axis) {
  std::swap(v.shape.end()[axis], v.shape.back());
  std::swap(v.strides.end()[axis], v.strides.back());
  return v;
}

indices broadcast(const indices& a, const indices& b) {
  indices wide = a.size() < b.size() ? b : a;
  const indices& narrow = a.size() < b.size() ? a : b;
  auto extent = wide.end() - std::ssize(narrow);
  for (const std::int64_t other : narrow) {
    if (*extent == 1) *extent = other;
    if (other != 1 && other != *extent) {
      fail("the shapes ", list_text(a), " and ", list_text(b), " do not broadcast on axis ",
           extent - wide.end());
    }
    ++extent;
  }
  return wide;
}

std::vector<lanewise::tensor_info> infos_of(std::span<const array_view> views,
                                            std::int64_t last_kept) {
  std::ptrdiff_t rank = 0;
  std::vector<lanewise::tensor_info> infos;
  for (const array_view& v : views) {
    rank = std::max(rank, std::ssize(v.shape));
    infos.push_back({v.type, {}, v.format, {}, v.offset});
  }
  // Axes are counted from the end, where all the views have them.
  for (std::ptrdiff_t back = rank; back > 0; --back) {
    const auto has_one = [&](const array_view& v) {
      return back > std::ssize(v.shape) || v.shape.end()[-back] == 1;
    };
    if (rank > lanewise::max_rank && back > last_kept && std::ranges::all_of(views, has_one))
      continue;
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (back > std::ssize(views[i].shape)) continue;
      infos[i].shape.push_back(views[i].shape.end()[-back]);
      infos[i].strides.push_back(views[i].strides.end()[-back]);
    }
  }
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (views[i].strides == array_view{{views[i].type, views[i].shape}}.strides)
      infos[i].strides = {};
  }
  return infos;
}

}  // namespace npy_tool
