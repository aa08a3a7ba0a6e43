#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <memory>

#include "text.hpp"

namespace npy_tool {

const char* const usage = R"(usage: lanewise-npy [IN.npy OUT.npy [OPTION...]]

Slices IN.npy, runs a chain of ops on it and writes OUT.npy, in one pass.
With no arguments, shows a built-in example.

  --slice '::2,16:-16,:'   a NumPy subscript of ranges, indices and ...
  --ops 'abs,clamp(0,6)'   abs neg exp log sqrt rsqrt sin cos ceil square identity logical_not
                           affine(A,B) clamp(LOW,HIGH)
  --fast                   the 3 ULP forms of exp, log, sqrt, rsqrt, sin and cos
  --in-quant SCALE,ZERO    the input's integers stand for (q - ZERO) * SCALE
  --out-type TYPE          float32 float16 bfloat16 float64 int8 uint8 int16 uint16 int32 int64
                           boolean; by default the input's, or float32 after --in-quant
  --out-quant SCALE,ZERO   quantize the output
  --backend cpu|opencl     where to run; by default cpu
  --profile FILE           print a profile, and write it to FILE as a Chrome trace
)";

namespace {

// Saturates, since slices clamp anyway.
std::int64_t parse_integer(std::string_view text) {
  const char* const last = std::to_address(text.end());
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, value);
  if (error == std::errc::invalid_argument || end != last) fail("'", text, "' is not an integer");
  if (error == std::errc{}) return value;
  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
  return text.starts_with('-') ? -largest : largest;
}

double parse_number(std::string_view text) {
  const std::string terminated{text};
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  if (text.empty() || *end != '\0') fail("'", text, "' is not a number");
  return value;
}

subscript parse_subscript(std::string_view text) {
  if (text == "...") return {.kind = subscript::form::ellipsis};
  const auto fields = split(text, ':');
  if (fields.size() == 1) return {.kind = subscript::form::index, .start = parse_integer(text)};
  if (fields.size() > 3) fail("'", text, "' is not START:STOP:STEP");
  subscript range;
  if (!fields[0].empty()) range.start = parse_integer(fields[0]);
  if (!fields[1].empty()) range.stop = parse_integer(fields[1]);
  if (fields.size() == 3 && !fields[2].empty()) range.step = parse_integer(fields[2]);
  return range;
}

std::vector<subscript> parse_slice(std::string_view text) {
  unwrap(text, '[', ']');
  std::vector<subscript> slice;
  for (const std::string_view item : split_list(text)) slice.push_back(parse_subscript(item));
  return slice;
}

op_call parse_op(std::string_view text) {
  const std::size_t open = std::min(text.find('('), text.size());
  op_call call{std::string{trim(text.substr(0, open))}, {}};
  std::string_view arguments = text.substr(open);
  if (!arguments.empty() && !unwrap(arguments, '(', ')')) fail("'", text, "' must end with ')'");
  for (const std::string_view item : split_list(arguments)) {
    call.arguments.push_back(parse_number(item));
  }
  return call;
}

scale_and_zero parse_quantization(std::string_view text) {
  const auto fields = split(text, ',');
  if (fields.size() != 2) fail("'", text, "' is not SCALE,ZERO");
  const std::int64_t zero_point = parse_integer(fields[1]);
  if (zero_point != static_cast<std::int32_t>(zero_point)) {
    fail("the zero point ", fields[1], " does not fit in 32 bits");
  }
  return {static_cast<float>(parse_number(fields[0])), static_cast<std::int32_t>(zero_point)};
}

struct valued_option {
  std::string_view name;
  void (*set)(options&, std::string_view value);
};

constexpr valued_option valued_options[] = {
    {"--slice", [](options& to, std::string_view value) { to.slice = parse_slice(value); }},
    {"--ops",
     [](options& to, std::string_view value) {
       for (const std::string_view item : split_list(value)) to.ops.push_back(parse_op(item));
     }},
    {"--in-quant",
     [](options& to, std::string_view value) { to.in_quant = parse_quantization(value); }},
    {"--out-quant",
     [](options& to, std::string_view value) { to.out_quant = parse_quantization(value); }},
    {"--out-type", [](options& to, std::string_view value) { to.out_type = value; }},
    {"--profile",
     [](options& to, std::string_view value) {
       if (value.empty()) fail("the file name is empty");
       to.profile = value;
     }},
    {"--backend",
     [](options& to, std::string_view value) {
       if (value != "cpu" && value != "opencl") fail("'", value, "' is not cpu or opencl");
       to.opencl = value == "opencl";
     }},
};

}  // namespace

options parse_options(std::span<const std::string_view> arguments) {
  options result;
  std::vector<std::string_view> files, seen;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view argument = arguments[i];
    if (argument == "-h" || argument == "--help") {
      result.help = true;
      return result;
    }
    if (argument == "--fast") {
      result.fast = true;
      continue;
    }
    if (!argument.starts_with('-')) {
      files.push_back(argument);
      continue;
    }

    const std::string_view name = argument.substr(0, argument.find('='));
    const auto* option = std::ranges::find(valued_options, name, &valued_option::name);
    if (option == std::end(valued_options)) fail("unknown option ", argument, "; try --help");
    if (std::ranges::count(seen, name) > 0) fail(name, " is given twice");
    seen.push_back(name);
    const bool joined = name != argument;
    if (!joined && (i + 1 == arguments.size() || arguments[i + 1].starts_with("--"))) {
      fail(name, " needs a value");
    }
    try {
      option->set(result, joined ? argument.substr(name.size() + 1) : arguments[++i]);
    } catch (const std::runtime_error& error) {
      fail(name, ": ", error.what());
    }
  }
  if (files.size() != 2) fail("expected IN.npy and OUT.npy, got ", files.size(), " file names");
  result.input = files[0];
  result.output = files[1];
  return result;
}

std::vector<subscript> subscripts_per_axis(std::span<const subscript> slice,
                                           std::span<const std::int64_t> shape) {
  std::vector<subscript> axes(slice.begin(), slice.end());
  if (std::ranges::count(axes, subscript::form::ellipsis, &subscript::kind) > 1) {
    fail("--slice: there can be only one '...'");
  }
  auto gap = std::ranges::find(axes, subscript::form::ellipsis, &subscript::kind);
  if (gap != axes.end()) gap = axes.erase(gap);
  if (axes.size() > shape.size()) {
    fail("--slice: ", axes.size(), " axes are too many for the shape ", list_text(shape));
  }
  axes.insert(gap, shape.size() - axes.size(), subscript{});

  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (axes[axis].kind != subscript::form::index) continue;
    const std::int64_t index = *axes[axis].start;
    if (index < -shape[axis] || index >= shape[axis]) {
      fail("--slice: index ", index, " is outside axis ", axis, " of ", list_text(shape));
    }
    axes[axis].start = index < 0 ? index + shape[axis] : index;
    axes[axis].stop = *axes[axis].start + 1;
  }
  return axes;
}

}  // namespace npy_tool
