#include "npy.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <map>
#include <string>

#include "files.hpp"
#include "text.hpp"

namespace npy_tool {
namespace {

// NumPy has no bfloat16 of its own, so that travels as two raw bytes.
constexpr element_type element_types[] = {
    {"float32", "f4", 4}, {"float16", "f2", 2}, {"bfloat16", "V2", 2}, {"float64", "f8", 8},
    {"int8", "i1", 1},    {"uint8", "u1", 1},   {"int16", "i2", 2},    {"uint16", "u2", 2},
    {"int32", "i4", 4},   {"int64", "i8", 8},   {"boolean", "b1", 1},
};

constexpr std::string_view magic = "\x93NUMPY";
constexpr char own_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char other_order = own_order == '<' ? '>' : '<';
// Far above any header of a plain array; it bounds what a lying length can make us read.
constexpr std::size_t longest_header = 1 << 20;

std::string supported_types() {
  std::string names;
  for (const element_type& type : element_types)
    names.append(names.empty() ? "" : ", ") += type.name;
  return names;
}

// An excerpt of a damaged header that is safe to print.
std::string printable(std::string_view text) {
  std::string shown{text.substr(0, 80)};
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

// As in NumPy, the other extents of an empty array must not overflow either.
std::size_t byte_count(const element_type& type, std::span<const std::int64_t> shape) {
  auto bytes = static_cast<std::ptrdiff_t>(type.size);
  for (const std::int64_t extent : shape) {
    if (extent != 0 && __builtin_mul_overflow(bytes, extent, &bytes)) {
      fail("the shape ", list_text(shape), " is too large");
    }
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : static_cast<std::size_t>(bytes);
}

std::string read_header_bytes(std::istream& file, std::size_t count) {
  std::string text(count, '\0');
  if (!file.read(text.data(), static_cast<std::streamsize>(count))) {
    fail("truncated: the file ends inside its header");
  }
  return text;
}

std::string read_header_text(std::istream& file) {
  const std::string start = read_header_bytes(file, magic.size() + 2);
  if (start.starts_with("PK")) fail("this is a .npz archive; save one array with numpy.save");
  if (!start.starts_with(magic)) fail("not a .npy file");
  const int version = static_cast<unsigned char>(start[magic.size()]);
  if (version < 1 || version > 3) fail("format version ", version, " is not 1, 2 or 3");

  const std::string field = read_header_bytes(file, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < field.size(); ++i) {
    length |= std::size_t{static_cast<unsigned char>(field[i])} << (8 * i);
  }
  if (length > longest_header) fail("the header claims to be ", length, " bytes long");
  return read_header_bytes(file, length);
}

bool unquote(std::string_view& text) { return unwrap(text, '\'', '\'') || unwrap(text, '"', '"'); }

// The header is a Python dictionary with exactly these three keys.
struct header_fields {
  std::string_view descr, fortran_order, shape;
};

header_fields split_header(std::string_view text) {
  std::string_view body = trim(text);
  if (!unwrap(body, '{', '}')) fail("the header is not a dictionary: ", printable(text));
  std::map<std::string_view, std::string_view> entries;
  for (const std::string_view item : split_list(body)) {
    auto pair = split(item, ':');
    if (pair.size() != 2 || !unquote(pair[0]) || !entries.emplace(pair[0], pair[1]).second) {
      fail("the header has a bad entry: ", printable(item));
    }
  }
  const header_fields fields{entries["descr"], entries["fortran_order"], entries["shape"]};
  if (entries.size() != 3 || fields.descr.empty() || fields.fortran_order.empty() ||
      fields.shape.empty()) {
    fail("the header must hold just descr, fortran_order and shape: ", printable(text));
  }
  return fields;
}

struct stored_type {
  element_type type;
  bool swapped;
};

stored_type parse_descr(std::string_view text) {
  std::string_view descr = text;
  if (unquote(descr) && descr.find_first_of("<>|=") == 0) {
    for (const element_type& type : element_types) {
      if (descr.substr(1) == type.code) return {type, descr[0] == other_order};
    }
  }
  fail("the element type ", printable(text), " is not one of ", supported_types());
}

std::vector<std::int64_t> parse_shape(std::string_view text) {
  std::string_view items = text;
  if (!unwrap(items, '(', ')')) fail("the shape is not a tuple: ", printable(text));
  std::vector<std::int64_t> shape;
  for (std::string_view item : split_list(items)) {
    if (item.ends_with('L')) item.remove_suffix(1);  // written by Python 2
    std::int64_t extent = 0;
    const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), extent);
    if (error != std::errc{} || end != item.data() + item.size() || extent < 0) {
      fail("the shape ", printable(text), " has a bad extent");
    }
    shape.push_back(extent);
  }
  return shape;
}

array read_array(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t file_size = std::filesystem::file_size(path, error);
  if (error) fail(error.message());
  std::ifstream file{path, std::ios::binary};
  if (!file) fail(std::strerror(errno));

  const std::string header = read_header_text(file);
  const header_fields fields = split_header(header);
  if (fields.fortran_order != "True" && fields.fortran_order != "False") {
    fail("fortran_order is ", printable(fields.fortran_order), ", not True or False");
  }
  const auto [type, swapped] = parse_descr(fields.descr);
  array result{type, parse_shape(fields.shape), fields.fortran_order == "True", {}};

  const std::size_t needed = byte_count(type, result.shape);
  const std::uintmax_t held = file_size - static_cast<std::uintmax_t>(file.tellg());
  if (held != needed) {
    fail(held < needed ? "truncated: " : "too much data: ", type.name, ' ', list_text(result.shape),
         " takes ", needed, " bytes, but the file holds ", held);
  }
  result.bytes.resize(needed);
  if (!file.read(reinterpret_cast<char*>(result.bytes.data()),
                 static_cast<std::streamsize>(needed))) {
    fail("reading the data failed");
  }
  for (std::size_t at = 0; swapped && at < needed; at += type.size) {
    std::ranges::reverse(std::span{result.bytes}.subspan(at, type.size));
  }
  return result;
}

}  // namespace

const element_type& element_type_named(std::string_view name) {
  for (const element_type& type : element_types) {
    if (type.name == name) return type;
  }
  fail("the type '", name, "' is not one of ", supported_types());
}

std::vector<std::int64_t> array::strides() const {
  std::vector<std::int64_t> result(shape.size());
  std::int64_t stride = 1;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = fortran_order ? i : shape.size() - 1 - i;
    result[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return result;
}

array make_array(const element_type& type, std::span<const std::int64_t> shape) {
  return {
      type, {shape.begin(), shape.end()}, false, std::vector<std::byte>(byte_count(type, shape))};
}

array read_npy(const std::filesystem::path& path) {
  try {
    return read_array(path);
  } catch (const std::runtime_error& error) {
    fail("cannot read ", path.string(), ": ", error.what());
  }
}

void write_npy(const std::filesystem::path& path, const array& data) {
  std::ostringstream fields;
  fields << "{'descr': '" << (data.type.size == 1 ? '|' : own_order) << data.type.code
         << "', 'fortran_order': " << (data.fortran_order ? "True" : "False")
         << ", 'shape': " << list_text(data.shape, "(", data.shape.size() == 1 ? ",)" : ")")
         << ", }";
  std::string header = fields.str();
  // The data starts at a multiple of 64 bytes, after the magic, version, length and a newline.
  header.append(63 - (magic.size() + 4 + header.size()) % 64, ' ') += '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(header.size() % 256),
                                     static_cast<char>(header.size() / 256)};
  replace_file(path, {magic,
                      {version_and_length, sizeof version_and_length},
                      header,
                      {reinterpret_cast<const char*>(data.bytes.data()), data.bytes.size()}});
}

}  // namespace npy_tool
