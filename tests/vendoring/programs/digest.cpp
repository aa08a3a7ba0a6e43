// For targets that have no lanes and no Catch2. It uses no heap and no I/O.
#include "support/digest.hpp"

#include <type_traits>

static_assert(std::is_same_v<lanewise::native, lanewise::scalar>);

int main() {
  constexpr auto inputs = support::digest_inputs::all;
  if (support::digest(inputs) != support::recorded_digest(inputs)) return 1;

  float x[2]{};
  char text[100]{};
  const auto whole = lanewise::view(x);
  lanewise::copy(lanewise::slice(whole, {1}, {7}), whole).message(text, sizeof text);
  return text[0] != '\0' ? 0 : 2;
}
