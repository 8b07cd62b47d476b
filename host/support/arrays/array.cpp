#include "host/support/arrays/array.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/support/arrays/formats.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

/// Puts the file's name before each error.
class NamedReader : public ArrayReader {
 public:
  NamedReader(std::string path, std::unique_ptr<ArrayReader> inner)
      : path_(std::move(path)), inner_(std::move(inner)) {
    info = inner_->info;
  }

  void read(Numbers& numbers, std::size_t count) override {
    const std::size_t full = numbers.size() + count;
    about_file(path_, [&] { inner_->read(numbers, count); });
    if (numbers.size() < full) info = inner_->info;
  }

 private:
  std::string path_;
  std::unique_ptr<ArrayReader> inner_;
};

/// One column of a matrix whose shape is known.
class ColumnReader : public ArrayReader {
 public:
  ColumnReader(std::unique_ptr<ArrayReader> matrix, const std::string& part)
      : matrix_(std::move(matrix)), lanes_(matrix_->info.is_complex ? 2 : 1) {
    info = matrix_->info;
    if (info.shape.size() != 1 + lanes_)
      throw InputError(
          fmt::format("its shape is {}, so ':{}' chooses no column", shape_text(info.shape), part));
    row_size_ = info.shape[1] * lanes_;
    column_ = index_numbered(part, info.shape[1], "column");
    info.shape.erase(info.shape.begin() + 1);
  }

  void read(Numbers& numbers, std::size_t count) override {
    for (const std::size_t full = numbers.size() + count; numbers.size() < full;
         ++next_, ++position_) {
      if (next_ == piece_.size()) {
        piece_.clear();
        next_ = 0;
        matrix_->read(piece_, 1 << 13);
        if (piece_.size() == 0) return;
      }
      if (position_ % row_size_ / lanes_ == column_)
        numbers.add(piece_.values[next_], piece_.remainder(next_));
    }
  }

 private:
  std::unique_ptr<ArrayReader> matrix_;
  std::size_t lanes_;
  std::size_t row_size_ = 0;
  std::size_t column_ = 0;
  Numbers piece_;
  std::size_t next_ = 0;
  std::size_t position_ = 0;
};

/// Applies the suffixes of `name` to a file whose format states its own type and shape.
std::unique_ptr<ArrayReader> with_suffixes(std::unique_ptr<ArrayReader> reader,
                                           const ArrayName& name) {
  const Element* element = reader->info.element;
  for (const std::string& suffix : name.suffixes) {
    const bool is_column =
        name.parts.size() == 1 && suffix == name.parts[0] && whole_text_as<std::size_t>(suffix);
    if (is_column) {
      reader = std::make_unique<ColumnReader>(std::move(reader), suffix);
    } else if (element == nullptr || suffix != element->name) {
      throw InputError(fmt::format("it is {}, so ':{}' does not apply",
                                   element == nullptr
                                       ? "a Matrix Market file"
                                       : fmt::format("a NumPy array of {}", element->name),
                                   suffix));
    }
  }
  return reader;
}

bool looks_like_text(std::string_view start) {
  const auto is_printable = [](char c) {
    return (c >= ' ' && c <= '~') || c == '\t' || c == '\r' || c == '\n';
  };
  return start.size() >= 16 && start.contains('\n') &&
         std::all_of(start.begin(), start.end(), is_printable);
}

std::unique_ptr<ArrayReader> reader_for(const ArrayName& name, const TableUse& use) {
  ByteSource source = ByteSource::of_file(name.path);
  auto reader = reader_unless_table(source, name);
  return reader ? std::move(reader) : table_reader(std::move(source), name, use);
}

}  // namespace

std::size_t index_numbered(const std::string& part, std::size_t count, const char* what) {
  const std::size_t number = whole_text_as<std::size_t>(part).value_or(0);
  if (number == 0 || number > count)
    throw InputError(
        fmt::format("it has no {0} '{1}': its {0}s count from 1 to {2}", what, part, count));
  return number - 1;
}

std::unique_ptr<ArrayReader> reader_unless_table(ByteSource& source, const ArrayName& name) {
  const std::string_view start = source.ahead();
  if (start.starts_with(npy_magic)) return with_suffixes(npy_reader(std::move(source)), name);
  if (start.starts_with(npz_magic) && name.framing == ArrayName::Framing::unstated) {
    ArrayName rest = name;
    ByteSource member = npz_member(rest);
    return with_suffixes(npy_reader(std::move(member)), rest);
  }
  if (name.element != nullptr) {
    // Raw bytes may look like text, so for a one-byte type only a text of numbers is refused.
    if (name.framing == ArrayName::Framing::unstated && looks_like_text(start) &&
        (name.element->bytes > 1 ||
         start.find_first_not_of("0123456789+-.,;eE \t\r\n") == std::string_view::npos))
      throw InputError(fmt::format("it is text, but ':{}' is for raw binary", name.element->name));
    return raw_or_fortran_reader(std::move(source), name);
  }
  if (start.starts_with("\x1f\x8b")) throw InputError("it is a gzip archive; unpack it first");
  source = decoded(std::move(source));
  if (lower_case(source.ahead().substr(0, matrix_market_magic.size())) != matrix_market_magic)
    return nullptr;
  return with_suffixes(matrix_market_reader(std::move(source)), name);
}

std::unique_ptr<ArrayReader> open_array(const std::string& name, const TableUse& use) {
  const ArrayName parsed = parse_array_name(name);
  return std::make_unique<NamedReader>(
      parsed.path, about_file(parsed.path, [&] { return reader_for(parsed, use); }));
}

Array load_array(ArrayReader& reader) {
  const auto check = [](std::size_t count) {
    if (count > most_loaded_values) throw InputError("it has more than the limit of 2^28 values");
  };
  std::size_t expected = 1;
  for (const std::size_t size : reader.info.shape) expected *= size;
  check(expected);
  Array array;
  constexpr std::size_t piece = 1 << 16;
  array.values.reserve(expected);
  for (std::size_t asked = 0; array.size() == asked; asked += piece) {
    reader.read(array, piece);
    check(array.size());
  }
  if (array.size() == 0) throw InputError("it holds no numbers");
  array.info = reader.info;
  return array;
}

Array load_array(const std::string& name, const TableUse& use) {
  const ArrayName parsed = parse_array_name(name);
  return about_file(parsed.path, [&] { return load_array(*reader_for(parsed, use)); });
}

std::vector<std::string> notes_on(const std::string& name, const ArrayInfo& info) {
  std::vector<std::string> sentences;
  sentences.reserve(info.notes.size());
  for (const std::string& note : info.notes)
    sentences.push_back(fmt::format("{}: {}.", name, note));
  return sentences;
}

std::string element_text(std::uint64_t index, const std::vector<std::size_t>& shape) {
  if (shape.size() < 2) return std::to_string(index);
  std::vector<std::uint64_t> place(shape.size());
  std::uint64_t rest = index;
  for (std::size_t d = shape.size(); d-- > 0; rest /= shape[d]) place[d] = rest % shape[d];
  return fmt::format("{} ({})", index, fmt::join(place, ", "));
}

std::string shape_text(const std::vector<std::size_t>& shape) {
  return shape.empty() ? "1" : fmt::format("{}", fmt::join(shape, " x "));
}

}  // namespace clprec
