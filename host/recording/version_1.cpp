#include "host/recording/version_1.hpp"

#include <protozero/varint.hpp>

#include "host/support/text_file.hpp"
#include "host/trace/step_bytes.hpp"

namespace clprec {
namespace {

/// A number is in LEB128, and a text or a list follows its length. Throws protozero::exception.
struct UntaggedReader {
  std::string_view& bytes;

  std::uint64_t number() {
    const char* next = bytes.data();
    const std::uint64_t value = protozero::decode_varint(&next, next + bytes.size());
    bytes.remove_prefix(next - bytes.data());
    return value;
  }
  std::uint64_t length(std::uint64_t most) {
    const std::uint64_t count = number();
    if (count > bytes.size() || count > most) throw protozero::exception();
    return count;
  }
  std::string_view text() {
    const std::uint64_t count = length(UINT64_MAX);
    const std::string_view all = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return all;
  }
  BufferRange range() { return {number(), number(), number()}; }
  NamedText named_text() { return {std::string(text()), std::string(text())}; }
  LaunchArgument argument() {
    const BufferRange given = range();
    const std::string value(text());
    return given.buffer != 0 ? LaunchArgument{given, value}
                             : LaunchArgument{{}, value, given.bytes};
  }
  template <class Item>
  std::vector<Item> list(Item (UntaggedReader::*read)()) {
    std::vector<Item> items(length(longest_step_list));
    for (Item& item : items) item = (this->*read)();
    return items;
  }
};

std::optional<Step> read_untagged(UntaggedReader reader) {
  const std::uint64_t kind = reader.number();
  const std::uint64_t id = reader.number();
  const BufferRange range = reader.range();
  const BufferRange from = reader.range();
  const auto pieces = reader.list(&UntaggedReader::number);
  std::vector<ProgramUnit> units;
  for (const auto& [options, source] : reader.list(&UntaggedReader::named_text))
    units.push_back({source, options});
  const auto files = reader.list(&UntaggedReader::named_text);
  const auto first_item = reader.list(&UntaggedReader::number);
  const auto global = reader.list(&UntaggedReader::number);
  const auto local = reader.list(&UntaggedReader::number);
  const auto arguments = reader.list(&UntaggedReader::argument);
  std::string_view text = reader.text();
  switch (kind) {
    case 0:
      return step::Piece{text};
    case 1:
      return step::Device{std::string(take_line(text)), std::string(take_line(text)),
                          std::string(text)};
    case 2:
      return step::Program{id, units, files, std::string(text), range.bytes == 1};
    case 3:
      if (id > UINT8_MAX) return std::nullopt;
      return step::Create{range.buffer, range.bytes, static_cast<BufferHome>(id)};
    case 4:
      return step::Release{range.buffer};
    case 5:
      return step::Write{{range, pieces}};
    case 6:
      return step::Fill{range, std::string(text)};
    case 7:
      return step::Copy{from, range};
    case 8:
      return step::Launch{id, std::string(text), global, local, arguments, first_item};
    case 9:
      return step::Read{{range, pieces}};
    case 10:
      if (id == 1) return step::Refusal{{.kernel = std::string(text)}};
      return step::Gap{std::string(text), text.contains("a program without source")};
    case 11:
      return step::End{id};
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<Step> take_step_of_version_1(std::string_view& bytes) {
  try {
    return read_untagged({bytes});
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

}  // namespace clprec
