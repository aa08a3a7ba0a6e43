#include "options.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <memory>

#include "names.hpp"
#include "text.hpp"

namespace npy_tool {
namespace {

// Words that are separated by spaces, as lines in the help's right-hand column.
std::string column_of(const std::string& words) {
  constexpr std::size_t indent = 27;
  constexpr std::size_t width = 100;
  std::string lines;
  std::size_t used = width;
  for (const std::string_view word : split(words, ' ')) {
    if (used + 1 + word.size() > width) {
      lines.append("\n").append(indent - 1, ' ');
      used = indent - 1;
    }
    lines.append(" ") += word;
    used += 1 + word.size();
  }
  return lines;
}

// Saturates, since slices clamp anyway.
std::int64_t parse_integer(std::string_view text) {
  const char* const last = std::to_address(text.end());
  std::int64_t value = 0;
  const bool plus = text.starts_with('+') && !text.starts_with("+-");
  const auto [end, error] =
      std::from_chars(std::to_address(text.begin()) + (plus ? 1 : 0), last, value);
  if (error == std::errc::invalid_argument || end != last) fail("'", text, "' is not an integer");
  if (error == std::errc{}) return value;
  constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
  return text.starts_with('-') ? -largest : largest;
}

std::optional<number> number_in(std::string_view text) {
  const std::string terminated{text};
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  if (text.empty() || end != terminated.c_str() + text.size()) return std::nullopt;
  const auto is_all = [&](auto& whole) {
    const auto read = std::from_chars(&terminated[text[0] == '+' ? 1 : 0], end, whole);
    return read.ec == std::errc{} && read.ptr == end;
  };
  if (std::int64_t whole = 0; is_all(whole)) return whole;
  if (std::uint64_t whole = 0; is_all(whole)) return whole;
  return value;
}

number parse_number(std::string_view text) {
  const std::optional<number> value = number_in(text);
  if (!value) fail("'", text, "' is not a number");
  return *value;
}

bool is_none(std::string_view text) {
  const std::string word = lower_case(text);
  return word == "none" || word == "np.newaxis" || word == "newaxis";
}

subscript parse_subscript(std::string_view text) {
  if (text == "..." || lower_case(text) == "ellipsis") return {.kind = subscript::form::ellipsis};
  if (is_none(text)) return {.kind = subscript::form::new_axis};
  auto fields = split(text, ':');
  if (fields.size() == 1) return {.kind = subscript::form::index, .start = parse_integer(text)};
  if (fields.size() > 3) fail("'", text, "' is not START:STOP:STEP");
  fields.resize(3);
  const auto field = [&](std::size_t i) -> std::optional<std::int64_t> {
    if (fields[i].empty() || is_none(fields[i])) return std::nullopt;
    return parse_integer(fields[i]);
  };
  return {.start = field(0), .stop = field(1), .step = field(2).value_or(1)};
}

// The items of a list, with or without its brackets.
std::vector<std::string_view> items_of(std::string_view text) {
  text = trim(text);
  if (!unwrap(text, '[', ']')) unwrap(text, '(', ')');
  return split_list(text);
}

std::vector<subscript> parse_slice(std::string_view text) {
  std::vector<subscript> slice;
  for (const std::string_view item : items_of(text)) slice.push_back(parse_subscript(item));
  return slice;
}

std::vector<std::int64_t> parse_permutation(std::string_view text) {
  std::vector<std::int64_t> axes;
  for (const std::string_view item : items_of(text)) axes.push_back(parse_integer(item));
  return axes;
}

lanewise::data_type parse_type(std::string_view text) {
  // NumPy's codes of one letter differ by their case.
  auto type = type_named(trim(text));
  if (!type && trim(text).size() > 2) type = type_named(lower_case(trim(text)));
  if (!type) fail("the type '", text, "' is not one of ", names_of(all<lanewise::data_type>()));
  return *type;
}

// A level of brackets at a time: each item of one must be a list, and all of the same length.
argument parse_list(std::string_view text) {
  argument list{std::string{text}};
  std::vector<std::string_view> level{text};
  while (!level.empty() && level[0].find_first_of("[(") == 0) {
    if (list.shape.size() == lanewise::max_rank)
      fail("a list may have ", lanewise::max_rank, " levels at most");
    std::vector<std::string_view> next;
    for (std::size_t i = 0; i < level.size(); ++i) {
      if (!unwrap(level[i], '[', ']') && !unwrap(level[i], '(', ')'))
        fail("'", level[i], "' is not a list in brackets");
      const auto items = split_list(level[i]);
      if (i == 0) list.shape.push_back(std::ssize(items));
      if (std::ssize(items) != list.shape.back()) fail("the lists in ", text, " differ in length");
      next.insert(next.end(), items.begin(), items.end());
    }
    level = std::move(next);
  }
  for (const std::string_view item : level) list.numbers.push_back(parse_number(item));
  return list;
}

argument parse_argument(std::string_view text) {
  if (text.starts_with("axis=")) text = trim(text.substr(5));
  std::string_view name = text;
  if (!unquote(name) && !lower_case(name).ends_with(".npy") && !name.starts_with('/')) {
    if (text.find_first_of("[(") == 0 || number_in(text)) return parse_list(text);
    fail("'", text, "' is not a number, a [list] or the name of a .npy file");
  }
  if (name.empty()) fail("the file name is empty");
  return {std::string{text}, std::string{name}};
}

void add_op(options& to, std::string_view text) {
  const std::size_t open = std::min(text.find('('), text.size());
  op_call& call = to.ops.emplace_back(op_call{lower_case(trim(text.substr(0, open))), {}});
  std::string_view arguments = text.substr(open);
  if (!arguments.empty() && !unwrap(arguments, '(', ')')) fail("'", text, "' must end with ')'");
  for (const std::string_view item : split_list(arguments)) {
    const argument& next = call.arguments.emplace_back(parse_argument(item));
    const bool is_operand = !next.file.empty() && call.arguments.size() <= operand_count(call.name);
    if (is_operand && std::ranges::count(to.operand_files, next.file) == 0)
      to.operand_files.push_back(next.file);
  }
}

scale_and_zero parse_quantization(std::string_view text) {
  const auto fields = items_of(text);
  if (fields.size() != 2) fail("'", text, "' is not SCALE,ZERO");
  const std::int64_t zero_point = parse_integer(fields[1]);
  if (zero_point != static_cast<std::int32_t>(zero_point)) {
    fail("the zero point ", fields[1], " does not fit in 32 bits");
  }
  return {std::visit([](auto scale) { return static_cast<float>(scale); }, parse_number(fields[0])),
          static_cast<std::int32_t>(zero_point)};
}

struct valued_option {
  std::string_view name;
  void (*set)(options&, std::string_view value);
};

constexpr valued_option valued_options[] = {
    {"--slice", [](options& to, std::string_view value) { to.slice = parse_slice(value); }},
    {"--ops",
     [](options& to, std::string_view value) {
       for (const std::string_view item : split_list(value)) add_op(to, item);
     }},
    {"--in-quant",
     [](options& to, std::string_view value) { to.in_quant = parse_quantization(value); }},
    {"--out-quant",
     [](options& to, std::string_view value) { to.out_quant = parse_quantization(value); }},
    {"--out-type", [](options& to, std::string_view value) { to.out_type = parse_type(value); }},
    {"--in-type", [](options& to, std::string_view value) { to.in_type = parse_type(value); }},
    {"--permute",
     [](options& to, std::string_view value) { to.permutation = parse_permutation(value); }},
    {"--profile",
     [](options& to, std::string_view value) {
       if (value.empty()) fail("the file name is empty");
       to.profile = value;
     }},
    {"--backend",
     [](options& to, std::string_view value) {
       const std::string name = lower_case(trim(value));
       if (name != "cpu" && name != "opencl") fail("'", value, "' is not cpu or opencl");
       to.opencl = name == "opencl";
     }},
};

}  // namespace

number argument::as_number() const {
  if (!file.empty() || !shape.empty()) fail("--ops: '", text, "' is not a number");
  return numbers[0];
}

std::string usage() {
  std::string ops;
  std::string fast;
  for (const auto op : all<lanewise::unary_op>()) {
    const std::string name = lanewise::name_of(op);
    const int count = lanewise::parameter_count(op);
    if (name.starts_with("fast_")) continue;
    ops += name + (count == 0 ? " " : count == 1 ? "(A) " : "(A,B) ");
    if (lanewise::fast_variant(op) != op) fast += name + ' ';
  }
  std::string binary;
  for (const auto op : all<lanewise::binary_op>()) binary.append(lanewise::name_of(op)) += "(Y) ";
  std::string folds;
  for (const auto how : all<lanewise::reduce_op>()) folds += numpy_name(how) + "(AXIS...) ";
  constexpr const char* row_arguments[] = {"(AXIS) ", "(Y,EPSILON) ", "(Y,Y,EPSILON) "};
  for (const auto how : all<lanewise::row_op>())
    folds.append(lanewise::name_of(how)) += row_arguments[weight_count(how)];
  std::string extras;
  for (const extra_op& op : extra_ops) extras.append(op.name).append(op.arguments) += ' ';
  return R"(usage: lanewise-npy [IN.npy OUT.npy [OPTION...]]

Slices IN.npy, runs a chain of ops on it, permutes it and writes OUT.npy.
With no arguments, shows a built-in example.

  --slice '::2,16:-16,:'   a NumPy subscript of ranges, indices, None and ...
  --ops 'abs,clamp(0,6)'   ops from left to right, where affine(A,B) is A * x + B:)" +
         column_of(std::string{trim(ops)}) + R"(
                           and those whose Y is a number, a [list] or a .npy file, broadcast:)" +
         column_of(std::string{trim(binary)}) + R"(
                           and those along axes, where AXIS and EPSILON may be left out:)" +
         column_of(std::string{trim(folds)}) + R"(
                           and those that pick, order or count, where INDICES is like Y:)" +
         column_of(std::string{trim(extras)}) + R"(
  --fast                   the 3 ULP forms of:)" +
         column_of(std::string{trim(fast)}) + R"(
  --permute 2,0,1          reorder the result's axes, as numpy.transpose does
  --in-type TYPE           what the input's raw bytes are, for a type that NumPy lacks
  --in-quant SCALE,ZERO    the input's integers stand for (q - ZERO) * SCALE
  --out-type TYPE          by default the input's, float32 after --in-quant, or boolean:)" +
         column_of(names_of(all<lanewise::data_type>())) + R"(
  --out-quant SCALE,ZERO   quantize the output
  --backend cpu|opencl     where to run; by default cpu
  --profile FILE           print a profile, and write it to FILE as a Chrome trace
)";
}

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

}  // namespace npy_tool
