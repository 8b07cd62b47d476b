#include "host/runner/inputs_file.hpp"

#include "host/support/arrays/formats.hpp"
#include "host/support/arrays/table.hpp"
#include "host/support/fingerprint.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

/// The cells stay text, so that each is rounded only once, to the type under test.
InputsFile calls_of_table(ByteSource text, const ArrayName& name, std::size_t arity) {
  std::string transcript;
  Table table(std::move(text), name,
              {.counts_rows = false, .width = arity, .has_errno = true, .transcript = &transcript});
  InputsFile file;
  for (std::size_t line = 1; table.next_row();) {
    for (; line < table.line_number(); ++line) file.lines += '\n';
    for (std::size_t i = 0; i < table.layout().columns(); ++i) {
      const std::string_view cell = table.next_cell();
      // The parser of calls also takes a number that overflows a double.
      const bool is_number = number_in(cell).has_value();
      if (!is_number && cell.find_first_not_of("0123456789+-.eExXpPabcdfABCDF") != nowhere)
        table.reject_cell(cell);
      table.check_mark(cell);
      file.lines += (is_number ? in_c_syntax(cell) : std::string(cell)) + " ";
    }
  }
  // Saved runs hold this fingerprint, so the text that it is made from must not change.
  for (const std::string& suffix : name.suffixes) transcript += ":" + suffix;
  file.fingerprint = fingerprint(transcript);
  file.notes = table.layout().notes;
  if (!table.layout().names.empty() && name.parts.empty() && arity > 1)
    file.notes.emplace_back("the columns are the arguments in order, whatever their names");
  return file;
}

InputsFile calls_of_array(const Array& array, std::size_t arity) {
  const std::vector<std::size_t>& shape = array.info.shape;
  if (array.info.is_complex) throw InputError("it holds complex numbers, which no function takes");
  const bool fits = arity == 1 || (array.info.is_flat ? array.size() % arity == 0
                                                      : !shape.empty() && shape.back() == arity);
  if (!fits)
    throw InputError(
        fmt::format("its shape is {}, but a call has {} arguments", shape_text(shape), arity));
  InputsFile file{.notes = array.info.notes};
  for (std::size_t i = 0; i < array.size(); ++i) {
    const double value = array.values[i];
    const bool is_whole =
        is_integer(value) && std::abs(value) <= 0x1p64 && !(value == 0 && std::signbit(value));
    file.lines += is_whole ? fmt::format("{}", array.integer(i))
                           : to_hex(Kind::real, binary64, std::bit_cast<Bits>(value));
    file.lines += (i + 1) % arity == 0 ? '\n' : ' ';
    if (file.lines.size() > 4 * largest_input_file)
      throw InputError("as text, its values take more than the limit of 256 MiB");
  }
  file.fingerprint = fingerprint(file.lines);
  return file;
}

}  // namespace

InputsFile read_inputs_file(const std::string& name, std::size_t arity) {
  const ArrayName parsed = parse_array_name(name);
  ByteSource source = limited(ByteSource::of_file(parsed.path), largest_input_file);
  const auto reader = reader_unless_table(source, parsed);
  return reader ? calls_of_array(load_array(*reader), arity)
                : calls_of_table(std::move(source), parsed, arity);
}

}  // namespace clprec
