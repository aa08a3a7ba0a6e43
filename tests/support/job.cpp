#include "job.hpp"

#include "catch.hpp"
#include "check_error.hpp"
#include "guarded_memory.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <sstream>
#include <string>

namespace support {
namespace {

using bytes = std::vector<std::byte>;

constexpr std::size_t margin = 192;  // bytes of canary beside a tensor
constexpr std::byte canary{0xa5};

// Where a tensor's elements lie, in bytes from the lowest.
struct footprint {
  std::vector<std::size_t> places;
  std::size_t origin = 0;
  std::size_t span = 0;

  footprint(const layout& l, std::size_t size) {
    const indices offsets = l.offsets();
    if (offsets.empty()) return;
    const std::int64_t low = *std::min_element(offsets.begin(), offsets.end());
    places.reserve(offsets.size());
    for (const std::int64_t at : offsets)
      places.push_back(static_cast<std::size_t>(at - low) * size);
    origin = places[0];
    span = *std::max_element(places.begin(), places.end()) + size;
  }
};

enum class placement : std::uint8_t { after_guard, before_guard, anywhere };

// A tensor's span with its canaries, in guarded memory.
struct window {
  std::byte* begin;
  std::size_t lead;
  bytes before;  // what it holds until the call

  window(std::optional<guarded_memory>& memory, const footprint& f, std::size_t size, placement p,
         random& rng)
      : before(f.span + margin, canary) {
    if (!memory || memory->size() < before.size()) memory.emplace(2 * before.size());
    const std::size_t alignment = std::min<std::size_t>(size & (0 - size), 8);
    lead = p == placement::after_guard    ? 0
           : p == placement::before_guard ? margin
                                          : 64 + rng.bits() % 64 / alignment * alignment;
    begin = p == placement::before_guard ? memory->end() - before.size() : memory->begin();
  }

  void restore() const { std::memcpy(begin, before.data(), before.size()); }
};

indices channels_of(const format_model& format, const indices& shape) {
  layout counter{shape, indices(shape.size(), 0)};
  if (format.axis >= 0) counter.strides[static_cast<std::size_t>(format.axis)] = 1;
  return counter.offsets();
}

bool is_subnormal(double x) { return x != 0 && std::abs(x) < std::numeric_limits<float>::min(); }

bool copies_bits(const job& j) { return j.model.exact == nullptr && j.model.on_float32 == nullptr; }

struct expectation {
  bytes elements;
  std::vector<char> unspecified;
};

expectation expect(const job& j, const indices& shape, const bytes& inputs) {
  const std::size_t count = inputs.size() / j.in.size;
  expectation e{inputs, std::vector<char>(count)};
  if (copies_bits(j)) return e;
  e.elements.resize(count * j.out.size);

  if (j.model.exact_on_integers && j.in.is_plain_integer() && j.out.is_plain_integer()) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t x = j.in.load_integer(&inputs[i * j.in.size]);
      const bool flips = (j.model.exact(static_cast<double>(x)) < 0) != (x < 0);
      j.out.store_saturated(!flips           ? x
                            : x == INT64_MIN ? INT64_MAX
                                             : -x,
                            &e.elements[i * j.out.size]);
    }
    return e;
  }

  const bool in_double = j.in.is_double() || j.out.is_double();
  const indices in_channels = channels_of(j.in, shape);
  const indices out_channels = channels_of(j.out, shape);
  std::vector<double> x(count);
  for (std::size_t i = 0; i < count; ++i) {
    x[i] = j.in.decode(&inputs[i * j.in.size], static_cast<std::size_t>(in_channels[i]), in_double);
  }
  std::vector<float> given;
  if (j.model.on_float32 != nullptr)
    given = (*j.model.on_float32)(std::vector<float>(x.begin(), x.end()));
  for (std::size_t i = 0; i < count; ++i) {
    const double y = given.empty() ? j.model.exact(x[i]) : given[i];
    j.out.encode(in_double ? y : static_cast<float>(y), static_cast<std::size_t>(out_channels[i]),
                 &e.elements[i * j.out.size], in_double);
    e.unspecified[i] =
        static_cast<char>(j.flushes_subnormals && (is_subnormal(x[i]) || is_subnormal(y)));
  }
  return e;
}

std::string show(const format_model& format, const std::byte* element) {
  std::ostringstream text;
  if (format.is_integer()) {
    text << format.load_integer(element);
  } else if (format.kind != encoding::opaque) {
    text << std::hexfloat << format.decode(element, 0, true);
  } else {
    for (std::size_t i = 0; i < format.size; ++i) text << static_cast<int>(element[i]) << ' ';
  }
  return text.str();
}

// Says what went wrong, if anything did.
std::string find_fault(const job& j, const trial& t, random& rng) {
  static std::optional<guarded_memory> in_memory;
  static std::optional<guarded_memory> out_memory;
  const footprint from{t.in, j.in.size};
  const footprint to{t.out, j.out.size};
  const std::size_t count = from.places.size();

  // Through memory and back, because a stride of 0 makes elements share a place.
  bytes inputs = t.elements.empty() ? random_elements(rng, j.in, count)
                                    : bytes(t.elements.begin(), t.elements.end());
  bytes image(from.span, canary);
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(&image[from.places[i]], &inputs[i * j.in.size], j.in.size);
  }
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(&inputs[i * j.in.size], &image[from.places[i]], j.in.size);
  }
  const expectation e = expect(j, t.in.shape, inputs);
  const auto is_nan = [&](const std::byte* element) {
    return !copies_bits(j) && std::isnan(j.out.decode(element, 0, true));
  };

  for (const placement p : {placement::after_guard, placement::before_guard, placement::anywhere}) {
    window in{in_memory, from, j.in.size, p, rng};
    std::copy(image.begin(), image.end(), in.before.data() + in.lead);
    in.restore();
    const window out = t.in_place ? in : window{out_memory, to, j.out.size, p, rng};

    bytes after = out.before;
    for (int part = 0; part < t.parts; ++part) {
      out.restore();
      const lanewise::status s =
          j.call(j.op, {in.begin + in.lead + from.origin, t.in, j.in},
                 {out.begin + out.lead + to.origin, t.out, j.out}, {part, t.parts});
      if (!s.ok()) return s.message();
      if (part == 0) std::memcpy(after.data(), out.begin, after.size());
      for (std::size_t i = 0; part != 0 && i < after.size(); ++i) {
        if (out.begin[i] == out.before[i]) continue;
        if (after[i] != out.before[i]) return "two parts wrote the same byte";
        after[i] = out.begin[i];
      }
    }
    if (!t.in_place && std::memcmp(in.begin, in.before.data(), in.before.size()) != 0) {
      return "the input was changed";
    }

    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t at = out.lead + to.places[i];
      const std::byte* const wanted = &e.elements[i * j.out.size];
      if (std::memcmp(&after[at], wanted, j.out.size) != 0 && e.unspecified[i] == 0 &&
          !(is_nan(wanted) && is_nan(&after[at]))) {
        return "element " + std::to_string(i) + ", " + show(j.in, &inputs[i * j.in.size]) +
               ", gave " + show(j.out, &after[at]) + " and not " + show(j.out, wanted);
      }
      std::memcpy(&after[at], &out.before[at], j.out.size);
    }
    if (after != out.before) return "a byte outside the output's elements was written";
  }
  return {};
}

layout row_of(std::size_t count) { return dense({static_cast<std::int64_t>(count)}); }

}  // namespace

job::job(format_model (*from)(), format_model (*to)(), const op_model& expected, bool flushes,
         const void* functor, function* run_it)
    : in{from()},
      out{to()},
      model{expected},
      flushes_subnormals{flushes},
      op{functor},
      call{run_it} {}
job::job(const job&) = default;
job& job::operator=(const job&) = default;
job::~job() = default;

void job::run(const void* from, void* to, std::size_t count) const {
  const layout row = row_of(count);
  require_ok(call(op, {static_cast<std::byte*>(const_cast<void*>(from)), row, in},
                  {static_cast<std::byte*>(to), row, out}, {}));
}

std::vector<float> job::operator()(std::span<const float> inputs) const {
  std::vector<float> results(inputs.size());
  run(inputs.data(), results.data(), inputs.size());
  return results;
}

void verify(const job& j, const trial& t) {
  // Seeded by the trial alone, so that a test fails in the same way when it is run by itself.
  std::uint64_t seed = j.in.size;
  for (const std::int64_t n : t.in.shape) seed = seed * 1000003 + static_cast<std::uint64_t>(n);
  random rng{seed};
  const std::string fault = find_fault(j, t, rng);
  if (!fault.empty()) {
    FAIL(fault << "\nfrom " << j.in.name() << ", " << t.in.name() << "\nto " << j.out.name() << ", "
               << (t.in_place ? "in place" : t.out.name()) << ", in " << t.parts << " part(s)");
  }
  SUCCEED();
}

void verify_elements(const job& j, std::span<const std::byte> elements) {
  const layout row = row_of(elements.size() / j.in.size);
  verify(j, {.in = row, .out = row, .elements = elements});
}

void verify_values(const job& j, std::span<const double> values) {
  bytes elements(values.size() * j.in.size);
  for (std::size_t i = 0; i < values.size(); ++i)
    j.in.encode(values[i], 0, &elements[i * j.in.size]);
  verify_elements(j, elements);
}

void verify_every_input(const job& j) {
  // Bytes go once in a short row, and once in a row long enough for a table.
  for (const std::size_t count : {std::size_t{256}, std::size_t{j.in.size == 1 ? 8192U : 65536U}}) {
    bytes elements(count * j.in.size);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t pattern = j.in.size == 1 ? i + i / 256 : i;
      std::memcpy(&elements[i * j.in.size], &pattern, j.in.size);
    }
    verify_elements(j, elements);
  }
}

std::vector<std::byte> random_elements(random& rng, const format_model& format, std::size_t count) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  bytes elements(count * format.size);
  for (std::byte& b : elements) b = static_cast<std::byte>(rng.bits() >> 24);
  if (format.kind == encoding::opaque || format.size == 1) return elements;
  for (std::size_t i = 0; i < count; ++i) {
    std::byte* const element = &elements[i * format.size];
    const std::int64_t kind = rng.between(0, 15);
    if (kind < 3) continue;
    if (format.is_integer()) {
      const std::int64_t shift = rng.between(0, static_cast<std::int64_t>(8 * format.size) - 1);
      format.store_saturated(kind == 3 ? rng.pick<std::int64_t>({INT64_MIN, INT64_MAX, 0, -1})
                                       : format.load_integer(element) >> shift,
                             element);
    } else if (kind == 3) {
      format.encode(rng.pick({0.0, -0.0, infinity, -infinity, std::nan("")}), 0, element);
    } else {
      format.encode(rng.with_exponent(-3, kind == 4 ? 65 : 7) * (1 + 0x1p-30), 0, element);
    }
  }
  return elements;
}

}  // namespace support
