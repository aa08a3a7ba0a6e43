// Every op has a form for double lanes, which computes its function to double's precision.
#include "support/catch.hpp"
#include "support/op_table.hpp"

#include <cmath>
#include <cstddef>
#include <iterator>

namespace support::on_doubles_tests {

using backend = lanewise::native::for_doubles;
constexpr std::size_t count = 80;

// The op works on one block, in place.
void check_on_doubles(const op_spec& spec, void (*op)(std::byte*)) {
  const auto input = [](std::size_t i) {
    const double special[] = {0.0, -0.0, HUGE_VAL, -HUGE_VAL, std::nan("")};
    return i < std::size(special) ? special[i] : 0.37 * static_cast<double>(i) - 15;
  };
  double values[count];
  for (std::size_t i = 0; i < count; ++i) values[i] = input(i);
  for (std::size_t i = 0; i < count; i += backend::width)
    op(reinterpret_cast<std::byte*>(values + i));
  for (std::size_t i = 0; i < count; ++i) {
    const double exact = spec.reference(input(i));
    const double bound = spec.is_formula() ? 1e-12 : 0x1p-51;
    const bool is_close = std::isinf(exact)
                              ? values[i] == exact
                              : std::abs(values[i] - exact) <= bound * std::abs(exact);
    if (std::isnan(exact) ? !std::isnan(values[i])
                          : !is_close || std::signbit(values[i]) != std::signbit(exact)) {
      FAIL(spec.name << " of " << input(i) << " gave " << values[i]);
    }
  }
  SUCCEED();
}

TEST_CASE("each op computes doubles in double", "[ops]") {
  for_each_op([]<class Op>(const op_spec& spec, const Op&) {
    check_on_doubles(spec, [](std::byte* block) {
      namespace detail = lanewise::detail;
      detail::store<double, backend>(block, Op{}(detail::load<double, backend>(block)));
    });
  });
}

}  // namespace support::on_doubles_tests
