// Records the arithmetic of a reduction, of softmax or of a norm, for the kernels of fold_text.hpp:
//
//   evaluate    decodes the inputs and applies the op, which gives a value
//   take_term   makes a total of one value
//   join        joins a second total to the first
//   clear       gives the total that changes no other
//   settle      turns a row's total into its statistics
//   finish      encodes a reduction's result, or a value rescaled by its row's statistics
//
// Softmax and the norms fold a row several times, so take_term, join, clear and settle also take
// the number of the pass.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "../../call/call.hpp"
#include "../../core/config.hpp"
#include "../../reduce/checks.hpp"
#include "../../reduce/find.hpp"
#include "../../reduce/formulas.hpp"
#include "../../reduce/kinds.hpp"
#include "../../runtime/fold_descriptor.hpp"
#include "../device.hpp"
#include "../kernels/fold_launch.hpp"
#include "../kernels/fold_text.hpp"
#include "source.hpp"
#include "stages.hpp"

namespace lanewise::detail::inline LANEWISE_ISA::cl {

template <class V>
inline constexpr int words_in = sizeof(V::limb) / sizeof(typename V::limb_type);
template <class T>
inline constexpr int words_in<traced<T>> = sizeof(T) / 4;

// A V in one of the kernels' structs, which are arrays of 32-bit words.
template <class V>
struct field {
  const char* pointer;
  int first = 0;

  [[nodiscard]] V get() const {
    if constexpr (std::same_as<V, traced<float>>) {
      return expression<float>("as_float(" + word(0) + ')');
    } else if constexpr (std::same_as<V, traced<double>>) {
      return expression<double>("as_double(upsample(" + word(1) + ", " + word(0) + "))");
    } else {
      return with_literals([&] {
        return V::from_limbs(
            [&](int i) { return expression<std::int32_t>("as_int(" + word(i) + ')'); });
      });
    }
  }

  [[nodiscard]] field next() const { return {pointer, first + words_in<V>}; }

  void set(const V& x) const {
    for (int i = 0; i < words_in<V>; ++i) {
      if constexpr (std::same_as<V, traced<float>>) {
        statement("  " + word(i) + " = as_uint($);\n", x);
      } else if constexpr (std::same_as<V, traced<double>>) {
        statement("  " + word(i) + " = (uint)(as_ulong($) >> " + std::to_string(32 * i) + ");\n",
                  x);
      } else {
        statement("  " + word(i) + " = as_uint($);\n", x.limb[i]);
      }
    }
  }

 private:
  [[nodiscard]] std::string word(int i) const {
    return std::string{pointer} + "->at[" + std::to_string(first + i) + ']';
  }
};

// What softmax and the norms keep of a value and of its row; see reduce/formulas.hpp.
template <class V>
struct row_fields {
  field<V> x{"x"};
  field<traced_ints<1>> is_retried{"s"};
  field<V> centre{"s", 1};
  field<V> shift{"s", 1 + words_in<V>};
  field<V> scale{"s", 1 + 2 * words_in<V>};
  field<V> factor{"s", 1 + 3 * words_in<V>};  // of a row that is retried
};

class fold_recording {
 public:
  fold_recording(const opencl::device_info& device, recording& r, const call& c,
                 const folding& folded, int sources)
      : device_{device}, r_{r}, call_{c}, facts_{folded, sources, 0, 1, false, 0} {}

  // `x` is the value, whose steps have been recorded. encode(y) records the encoding of a V, or of
  // traced_ints<max_limbs> for an index or an exact result.
  template <class V, class Encode>
  source reduction(const V& x, reduce_op how, bool output_is_bool, const Encode& encode) {
    start(x);
    if (gives_index(how)) {
      encode(find_index<V>(how == reduce_op::argmax));
    } else {
      encode(find_total<V>(how, output_is_bool));
    }
    r_.end_function("void finish(uint2* e, const total* t, const numbers* n)");
    return assemble();
  }

  // finish(y) records what becomes of a rescaled value: any weights, and the encoding. The
  // parameter is a norm's epsilon, or softmax's beta.
  template <class T, class Finish>
  source rows(const traced<T>& x, row_op how, double parameter, const Finish& finish) {
    facts_.rescales = true;
    if (is_norm(how)) {
      record_norm(x, how == row_op::layer_norm, static_cast<T>(parameter));
    } else {
      record_softmax(x, how == row_op::log_softmax, parameter);
    }
    const row_fields<traced<T>> row;
    finish(rescaled(row.x.get(), row.centre.get(), row.shift.get(), row.scale.get()));
    r_.end_function("void finish(uint2* e, const value* x, const statistics* s, const numbers* n)");
    return assemble();
  }

 private:
  template <class V>
  void start(const V& x) {
    field<V>{"x"}.set(x);
    r_.end_function("void evaluate(value* x, const uint2* e, const numbers* n)");
    value_words_ = words_in<V>;
  }

  // Records a function whose body for each pass is steps(pass).
  template <class Steps>
  void for_passes(std::string_view name, std::string_view parameters, const Steps& steps) {
    for (int pass = 0; pass < facts_.passes; ++pass) {
      statement("  if (pass == " + std::to_string(pass) + ") {\n");
      with_literals([&] { return steps(pass), 0; });
      statement("  }\n");
    }
    r_.end_function("void " + std::string{name} + "(uint pass, " + std::string{parameters} +
                    ", const numbers* n)");
  }

  template <class Clear, class Take, class Join>
  void record_fold(int total_words, const Clear& clear, const Take& take_term, const Join& join) {
    facts_.total_bytes = 4 * std::int64_t{total_words};
    for_passes("clear", "total* t", clear);
    for_passes("take_term", "total* t, value* x, const statistics* s, ulong place", take_term);
    for_passes("join", "total* t, const total* u", join);
  }

  // A number that is a kernel argument, so that calls which differ in it share a program.
  template <class T>
  traced<T> argument_of(T value) {
    return r_.with_literals([&] { return traced<T>{value}; }, false);
  }

  template <class V>
  static V neutral(reduce_op how) {
    if constexpr (any_lanes<V>) {
      return special_value<typename V::value_type>(how != reduce_op::minimum,
                                                   how != reduce_op::sum);
    } else {
      return how == reduce_op::sum ? V{0} : V::limit(how == reduce_op::maximum ? -1 : 0);
    }
  }

  // A row's greatest value may miss a NaN, which its sum will not.
  template <class V>
  [[nodiscard]] V joined(reduce_op how, const V& a, const V& b) const {
    if constexpr (any_lanes<V>) {
      if (facts_.rescales && how == reduce_op::maximum) return greater_of(a, b);
    }
    return how == reduce_op::sum       ? a + b
           : how == reduce_op::maximum ? maximum_op::evaluate(a, b)
                                       : minimum_op::evaluate(a, b);
  }

  // For a total of one or two Vs, which are all joined as kind(pass) says.
  template <class V, class Kind, class Take>
  void record_parts(int parts, const Kind& kind, const Take& take_term) {
    const auto part = [](const char* total, int i) { return field<V>{total, i * words_in<V>}; };
    const auto clear = [&](int pass) {
      for (int i = 0; i < parts; ++i) part("t", i).set(neutral<V>(kind(pass)));
    };
    record_fold(parts * words_in<V>, clear, take_term, [&](int pass) {
      for (int i = 0; i < parts; ++i)
        part("t", i).set(joined(kind(pass), part("t", i).get(), part("u", i).get()));
    });
  }

  // Two more limbs hold any sum of integers, and their limits lie beyond those of every output.
  // A mean of floats also adds the values scaled down, in case their sum overflows.
  template <class V>
  auto find_total(reduce_op how, bool output_is_bool) {
    using Total = std::conditional_t<any_lanes<V>, V, traced_ints<words_in<V> + 2>>;
    const field<Total> t{"t"};
    const reduce_op base = base_of(how);
    const int parts = any_lanes<V> && how == reduce_op::mean ? 2 : 1;
    record_parts<Total>(
        parts, [&](int) { return base; },
        [&](int) {
          if constexpr (any_lanes<V>) {
            t.set(field<V>{"x"}.get());
            if (parts == 2) t.next().set(t.get() * mean_factor);
          } else {
            t.set(field<V>{"x"}.get().template resized<words_in<Total>>());
          }
        });

    // An empty sum is +0, where -0 is neutral, and the lowest bool is false.
    const bool is_zero = facts_.folded.length == 0 &&
                         (base == reduce_op::sum || (base == reduce_op::maximum && output_is_bool));
    return with_literals([&] {
      const Total total = select(argument_of<std::int32_t>(is_zero) != 0, Total{0}, t.get());
      if constexpr (any_lanes<V>) {
        if (how != reduce_op::mean) return total;
        return select(is_not_finite(total), unscaled_mean(mean_of(t.next().get())), mean_of(total));
      } else {
        return (how == reduce_op::mean ? mean_of(total) : total).template resized<max_limbs>();
      }
    });
  }

  template <class T>
  traced<T> mean_of(const traced<T>& sum) {
    return sum / argument_of(static_cast<T>(facts_.folded.length));
  }

  // Truncated. The mean of nothing is 0.
  template <int Limbs>
  traced_ints<Limbs> mean_of(const traced_ints<Limbs>& sum) {
    const std::int64_t count = (std::max<std::int64_t>)(facts_.folded.length, 1);
    const auto high = argument_of(static_cast<std::int32_t>(count >> 32));
    const auto low = argument_of(static_cast<std::int32_t>(count));
    r_.definitions += long_division_text;
    statement("  ulong rest = 0;\n");
    const auto is_negative = sum.top() < 0;
    traced_ints<Limbs> size = select(is_negative, -sum, sum);
    for (int i = Limbs - 1; i >= 0; --i)
      size.limb[i] =
          expression<std::int32_t>("divide_word(&rest, $, $, $)", size.limb[i], high, low);
    return select(is_negative, -size, size);
  }

  // A total is an extreme and its first place.
  template <class V>
  traced_ints<max_limbs> find_index(bool of_maximum) {
    using index = traced_ints<2>;
    const reduce_op base = of_maximum ? reduce_op::maximum : reduce_op::minimum;
    const field<V> extreme{"t"};
    const field<index> place{"t", words_in<V>};
    record_fold(
        words_in<V> + 2,
        [&](int) {
          extreme.set(neutral<V>(base));
          place.set(index::limit(0));
        },
        [&](int) {
          extreme.set(field<V>{"x"}.get());
          place.set(index::from_limbs([](int i) {
            return expression<std::int32_t>(i == 0 ? "as_int((uint)place)" : "(int)(place >> 32)");
          }));
        },
        [&](int) {
          const V a = extreme.get();
          const V b = field<V>{"u"}.get();
          const index here = place.get();
          const index there = field<index>{"u", place.first}.get();
          const V best = joined(base, a, b);
          const auto has_it = [&](const V& x) {
            if constexpr (any_lanes<V>) {
              return select(is_extreme(x, best), traced<std::int32_t>{1}, 0) != 0;
            } else {
              return x == best;
            }
          };
          place.set(select(has_it(a) && (here < there || !has_it(b)), here, there));
          extreme.set(best);
        });
    return with_literals([&] { return place.get().template resized<max_limbs>(); });
  }

  // Pass 0 finds the greatest value, and pass 1 adds the exponentials.
  template <class T>
  void record_softmax(const traced<T>& value, bool is_log, double beta) {
    using V = traced<T>;
    const row_fields<V> row;
    const field<V> t{"t"};
    const split_beta split{beta};
    start(beta == 1 ? value : value * argument_of(static_cast<T>(split.factor)));
    facts_.passes = 2;
    const auto kind = [](int pass) { return pass == 0 ? reduce_op::maximum : reduce_op::sum; };
    record_parts<V>(1, kind, [&](int pass) {
      if (pass == 0) return t.set(row.x.get());
      const V difference = beta == 1 ? row.x.get() - row.centre.get()
                                     : tempered(row.x.get(), row.centre.get(),
                                                argument_of(static_cast<T>(split.gain)));
      t.set(lanewise::exp(difference));
      row.x.set(is_log ? difference : t.get());
    });
    for_passes("settle", "statistics* s, const total* t", [&](int pass) {
      if (pass == 0) return row.centre.set(softmax_centre(t.get()));
      row.centre.set(0);
      row.shift.set(is_log ? log_softmax_shift(t.get()) : V{0});
      row.scale.set(is_log ? V{1} : softmax_scale(t.get()));
    });
  }

  // The passes are an attempt, the search for the greatest magnitude, and the attempt again on
  // scaled values. layer_norm's attempt adds the values, and then their squared deviations beside
  // the deviations themselves. rms_norm's only adds the squares.
  template <class T>
  void record_norm(const traced<T>& value, bool is_centred, T epsilon) {
    using V = traced<T>;
    const row_fields<V> row;
    const field<V> t{"t"};
    const int search = is_centred ? 2 : 1;
    const auto adds_values = [&](int pass) { return is_centred && pass % (search + 1) == 0; };
    start(value);
    facts_.passes = 2 * search + 1;
    retry_passes_ = search + 1;
    row.x.set(row.x.get() * row.factor.get());
    r_.end_function("void scale_value(value* x, const statistics* s, const numbers* n)");
    const auto kind = [&](int pass) {
      return pass == search ? reduce_op::maximum : reduce_op::sum;
    };
    record_parts<V>(is_centred ? 2 : 1, kind, [&](int pass) {
      const V x = row.x.get();
      const bool is_square = pass != search && !adds_values(pass);
      const V deviation = is_centred && is_square ? x - row.centre.get() : x;
      t.set(is_square ? deviation * deviation : pass == search ? absolute(x) : x);
      if (is_centred) t.next().set(is_square ? deviation : neutral<V>(kind(pass)));
    });
    for_passes("settle", "statistics* s, const total* t", [&](int pass) {
      if (pass == search) return row.factor.set(norm_factor(t.get(), argument_of(epsilon)));
      const V mean = mean_of(t.get());
      if (adds_values(pass)) return row.centre.set(mean);
      if (!is_centred) row.centre.set(0);
      row.shift.set(is_centred ? lost_by_mean(row.centre.get(), mean, mean_of(t.next().get()))
                               : V{0});
      const V given = argument_of(epsilon);
      const V own = pass < search ? given : scaled_epsilon(given, row.factor.get());
      row.scale.set(norm_scale(mean, row.shift.get(), own));
      if (pass < search) row.is_retried.set(as_values<traced_ints<1>>(needs_scaling(mean, given)));
    });
  }

  source assemble() {
    const plan_for<> p{call_, facts_.folded.whole, 0};
    operand_set sources = 0;
    std::int64_t source_words = 0;
    std::int64_t largest = 4;
    for (int i = 0; i < p.count; ++i) {
      const bool is_source =
          i < facts_.sources || (i >= p.tensors && i < scales_operand(call_, facts_.sources));
      sources |= operand_set{is_source} << i;
      source_words += is_source ? divide_up(p.operands[i].size, 4) : 0;
      if (!is_source && !facts_.rescales) continue;
      facts_.walked |= operand_set{1} << i;
      largest = (std::max)(largest, p.operands[i].size);
    }

    source s;
    s.folds = facts_;
    s.shapes.width = 16 / largest;
    const auto fitting = static_cast<std::int64_t>(device_.local_memory_bytes) /
                         (s.shapes.width * facts_.total_bytes);
    std::ranges::fill(s.shapes.group_sizes,
                      std::clamp<std::int64_t>(fitting * 7 / 8, 1, preferred_group_size));
    const auto words = [](std::int64_t count, const char* name) {
      return "typedef struct { uint at[" + std::to_string(count) + "]; } " + name + ";\n";
    };
    r_.definitions = words(value_words_, "value") + words(1 + 4 * value_words_, "statistics") +
                     words(facts_.total_bytes / 4, "total") + r_.definitions;
    s.start(device_, r_, p, 2, sizeof(division) + sizeof(cl_ulong));
    s.define("SOURCES", sources);
    s.define("PASSES", facts_.passes - retry_passes_);
    s.define("ALL_PASSES", facts_.passes);
    s.define("IS_GPU", device_.is_gpu ? 1 : 0);
    s.define("RESCALES", facts_.rescales ? 1 : 0);
    s.define("LARGEST_GROUP", s.shapes.group_sizes[0]);
    s.text += team_text;
    const auto add_kernel = [&](const char* name, std::int64_t count, std::int64_t per_item) {
      s.begin_kernel(name, count);
      s.define("PER_ITEM", per_item);
      // A work-item starts all its loads before it uses any, if they fit in its registers.
      s.define("LOADS", (source_words * count <= 8 ? 8 : 2) * count / per_item);
      s.text += fold_kernel_text;
    };
    add_kernel("wide", s.shapes.width, s.shapes.width);
    add_kernel("narrow", 1, 1);
    add_kernel("strided", s.shapes.width, 1);
    s.kernels.push_back("gather");
    return s;
  }

  const opencl::device_info& device_;
  recording& r_;
  const call& call_;
  fold_facts facts_;
  std::int64_t value_words_ = 0;
  int retry_passes_ = 0;
};

// The program of a call that ends in a fold. The value `x` has been recorded, from the first
// `sources` inputs, and any others are a norm's weights. `formats` is as for record_input.
template <bool Reduces, class V, class Formats>
source fold_source(const opencl::device_info& device, recording& r, const call& c,
                   const fold_step& step, const folding& folded, int sources, const V& x,
                   const Formats& formats) {
  fold_recording steps{device, r, c, folded, sources};
  const auto encode = [&](const auto& y) { record_output(c, c.inputs, formats, y); };
  if constexpr (Reduces) {
    bool is_bool = false;
    formats(c.inputs, [&]<class Format>(const Format&) { is_bool = facts_of<Format>.has_bool; });
    return steps.reduction(x, step.reduction, is_bool, encode);
  } else {
    return steps.rows(x, step.row, step.parameter, [&](const V& y) {
      if (sources == c.inputs) return encode(y);
      const V weight = record_input<V>(c, sources, formats);
      encode(sources + 1 == c.inputs ? weigh(y, weight)
                                     : weigh(y, weight, record_input<V>(c, sources + 1, formats)));
    });
  }
}

}  // namespace lanewise::detail::inline LANEWISE_ISA::cl
