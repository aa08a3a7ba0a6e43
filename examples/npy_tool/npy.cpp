#include "npy.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <string_view>

#include "names.hpp"
#include "text.hpp"

namespace npy_tool {
namespace {

using lanewise::data_type;

constexpr std::string_view magic = "\x93NUMPY";
constexpr char own_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char other_order = own_order == '<' ? '>' : '<';
// Far above any header of a plain array; it bounds what a lying length can make us read.
constexpr std::size_t longest_header = 1 << 20;

// An excerpt of a damaged header that is safe to print.
std::string printable(std::string_view text) {
  std::string shown{text.substr(0, 80)};
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return shown;
}

std::string read_header_bytes(input_file& file, std::size_t count) {
  std::string text = file.read(count);
  if (text.size() != count) fail("truncated: the file ends inside its header");
  return text;
}

std::string read_header_text(input_file& file) {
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

// The types that a descr may mean, given without its quotes and byte order.
std::vector<data_type> types_meant(std::string_view descr) {
  if (const auto named = type_named(descr)) return {*named};
  if (descr == "f1") return {data_type::float8_e5m2};  // as ml_dtypes saves it
  std::vector<data_type> raw = all<data_type>();
  std::erase_if(raw, [&](data_type type) { return code_of(type) != descr; });
  return raw;
}

void parse_descr(std::string_view text, std::optional<data_type> stated, array_info& info) {
  std::string_view descr = text;
  if (!unquote(descr)) descr = {};
  if (descr.find_first_of("<>|=") == 0) {
    info.swapped = descr[0] == other_order;
    descr.remove_prefix(1);
  }
  const std::vector<data_type> meant = types_meant(descr);
  if (meant.empty()) {
    fail("the element type ", printable(text), " is not one of ", names_of(all<data_type>()));
  }
  if (stated ? std::ranges::count(meant, *stated) == 0 : meant.size() > 1) {
    fail("for the element type ", printable(text), ", --in-type must be one of: ", names_of(meant));
  }
  info.type = stated.value_or(meant[0]);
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

void check_length(const array_info& info, std::uint64_t held, std::string_view qualifier = "") {
  const std::size_t needed = info.byte_count();
  if (held == needed) return;
  fail(held < needed ? "truncated: " : "too much data: ", lanewise::name_of(info.type), ' ',
       list_text(info.shape), " takes ", needed, " bytes, but the file holds ", held, qualifier);
}

}  // namespace

// As in NumPy, the other extents of an empty array must not overflow either.
std::size_t array_info::byte_count() const {
  auto bytes = static_cast<std::ptrdiff_t>(lanewise::size_of(type));
  for (const std::int64_t extent : shape) {
    if (extent != 0 && __builtin_mul_overflow(bytes, extent, &bytes)) {
      fail("the shape ", list_text(shape), " is too large");
    }
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : static_cast<std::size_t>(bytes);
}

std::vector<std::int64_t> array_info::strides() const {
  std::vector<std::int64_t> result(shape.size());
  std::int64_t stride = 1;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = fortran_order ? i : shape.size() - 1 - i;
    result[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return result;
}

array_info read_header(input_file& file, std::optional<data_type> stated) {
  const std::string header = read_header_text(file);
  const header_fields fields = split_header(header);
  if (fields.fortran_order != "True" && fields.fortran_order != "False") {
    fail("fortran_order is ", printable(fields.fortran_order), ", not True or False");
  }
  array_info info{{}, parse_shape(fields.shape), fields.fortran_order == "True"};
  parse_descr(fields.descr, stated, info);
  check_length(info, file.bytes_left().value_or(info.byte_count()));
  return info;
}

shared_bytes read_data(input_file& file, const array_info& info) {
  shared_bytes data = file.map_or_read(info.byte_count(), lanewise::size_of(info.type));
  check_length(info, data.bytes.size());
  check_length(info, data.bytes.size() + file.read(1).size(), " or more");
  return data;
}

void write_npy(const std::string& path, const array_info& info, std::span<const std::byte> bytes) {
  std::ostringstream fields;
  fields << "{'descr': '" << (lanewise::size_of(info.type) == 1 ? '|' : own_order)
         << code_of(info.type) << "', 'fortran_order': False, 'shape': "
         << list_text(info.shape, "(", info.shape.size() == 1 ? ",)" : ")") << ", }";
  std::string header = fields.str();
  // The data starts at a multiple of 64 bytes, after the magic, version, length and a newline.
  header.append(63 - (magic.size() + 4 + header.size()) % 64, ' ') += '\n';
  const char version_and_length[] = {1, 0, static_cast<char>(header.size() % 256),
                                     static_cast<char>(header.size() / 256)};
  write_file(path, {magic,
                    {version_and_length, sizeof version_and_length},
                    header,
                    {reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
}

}  // namespace npy_tool
