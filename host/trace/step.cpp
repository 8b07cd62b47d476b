#include "host/trace/step.hpp"

// Inline, so that the recorder brings no library into the user's program.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clprec {
namespace {

void each_field(BufferRange& range, auto& field) {
  field(range.buffer);
  field(range.offset);
  field(range.bytes);
}

void each_field(StepArgument& argument, auto& field) {
  field(argument.range);
  field(argument.value);
}

void each_field(NamedText& named, auto& field) {
  field(named.name);
  field(named.text);
}

void each_field(Step& step, auto& field) {
  field(step.id);
  field(step.range);
  field(step.from);
  field(step.pieces);
  field(step.sources);
  field(step.files);
  field(step.first_item);
  field(step.global);
  field(step.local);
  field(step.arguments);
  field(step.text);
}

/// Numbers are in LEB128. A text or a list follows its length.
struct StepWriter {
  std::string& bytes;

  void operator()(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    bytes += static_cast<char>(number);
  }
  void operator()(std::string& text) {
    (*this)(text.size());
    bytes += text;
  }
  template <class Item>
  void operator()(std::vector<Item>& items) {
    (*this)(items.size());
    for (Item& item : items) (*this)(item);
  }
  template <class Fields>
  requires std::is_class_v<Fields>
  void operator()(Fields& fields) { each_field(fields, *this); }
};

struct StepReader {
  std::string_view& bytes;
  bool is_whole = true;

  void operator()(std::uint64_t& number) {
    number = 0;
    for (int shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(bytes.front());
      bytes.remove_prefix(1);
      number |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return;
    }
    is_whole = false;
  }
  std::uint64_t length(std::uint64_t most) {
    std::uint64_t count = 0;
    (*this)(count);
    is_whole = is_whole && count <= bytes.size() && count <= most;
    return is_whole ? count : 0;
  }
  void operator()(std::string& text) {
    const std::uint64_t count = length(UINT64_MAX);
    text = bytes.substr(0, count);
    bytes.remove_prefix(count);
  }
  template <class Item>
  void operator()(std::vector<Item>& items) {
    items.resize(length(1 << 20));
    for (Item& item : items) (*this)(item);
  }
  template <class Fields>
  requires std::is_class_v<Fields>
  void operator()(Fields& fields) { each_field(fields, *this); }
};

}  // namespace

void append_step(const Step& step, std::string& bytes) {
  StepWriter writer{bytes};
  writer(static_cast<std::uint64_t>(step.kind));
  // The list of fields takes a mutable step for the sake of reading. Nothing is changed here.
  each_field(const_cast<Step&>(step), writer);
}

std::optional<Step> take_step(std::string_view& bytes) {
  StepReader reader{bytes};
  std::uint64_t kind = 0;
  reader(kind);
  Step step{static_cast<StepKind>(kind)};
  each_field(step, reader);
  if (!reader.is_whole || kind > static_cast<std::uint64_t>(StepKind::digest)) return std::nullopt;
  return step;
}

std::uint64_t short_hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::pair<std::uint64_t, std::uint64_t> long_hash(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

}  // namespace clprec
