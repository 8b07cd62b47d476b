#include "host/trace/step_bytes.hpp"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <tuple>

namespace clprec {
namespace {

// A field's number in a file is its index in these lists plus one, so a new field must go last.
auto fields_of(BufferRange& v) { return std::tie(v.buffer, v.offset, v.bytes); }
auto fields_of(LaunchArgument& v) { return std::tie(v.range, v.value, v.local_bytes); }
auto fields_of(ProgramUnit& v) { return std::tie(v.text, v.options); }
auto fields_of(NamedText& v) { return std::tie(v.name, v.text); }
auto fields_of(Transfer& v) { return std::tie(v.range, v.pieces, v.ticket, v.is_direct); }
auto fields_of(ImageShape& v) {
  return std::tie(v.type, v.order, v.channel_type, v.width, v.height, v.slices, v.row_pitch);
}
auto fields_of(ImageArgument& v) { return std::tie(v.argument, v.shape); }
auto fields_of(SamplerArgument& v) {
  return std::tie(v.argument, v.has_normalized_coordinates, v.addressing, v.filter);
}
auto fields_of(step::Piece& v) { return std::tie(v.bytes); }
auto fields_of(step::Device& v) { return std::tie(v.platform, v.name, v.driver_version); }
auto fields_of(step::Program& v) {
  return std::tie(v.id, v.units, v.included_files, v.working_folder, v.precedes_results,
                  v.link_options);
}
auto fields_of(step::Create& v) { return std::tie(v.buffer, v.bytes, v.home); }
auto fields_of(step::Release& v) { return std::tie(v.buffer); }
auto fields_of(step::Fill& v) { return std::tie(v.range, v.pattern); }
auto fields_of(step::Copy& v) { return std::tie(v.from, v.to); }
auto fields_of(step::Launch& v) {
  return std::tie(v.program, v.kernel, v.global, v.local, v.arguments, v.first_item, v.images,
                  v.samplers);
}
auto fields_of(step::Gap& v) { return std::tie(v.what, v.lacks_source); }
auto fields_of(step::Refusal& v) { return std::tie(v.launch); }
auto fields_of(step::End& v) { return std::tie(v.wait_status, v.process); }
auto fields_of(step::Arrival& v) { return std::tie(v.ticket, v.pieces); }
auto fields_of(step::Process& v) { return std::tie(v.id, v.exits, v.exit_status); }
auto fields_of(step::Upload& v) { return std::tie(v.range, v.bytes); }
auto fields_of(step::Repeat& v) { return std::tie(v.launch, v.times); }
auto fields_of(step::Digest& v) { return std::tie(v.range, v.number_bytes); }
auto fields_of(step::Describe& v) { return std::tie(v.program, v.with_parameters); }

template <class Value>
concept IsText = std::is_convertible_v<Value, std::string_view>;
template <class Value>
concept IsList = std::is_same_v<Value, std::vector<typename Value::value_type>>;

template <class Value>
void write_tagged(protozero::pbf_writer& writer, protozero::pbf_tag_type tag, const Value& value) {
  if constexpr (std::is_scalar_v<Value>) {
    static_assert(!std::is_signed_v<Value> && !std::is_pointer_v<Value>,
                  "a field holds no sign and no fraction");
    writer.add_uint64(tag, static_cast<std::uint64_t>(value));
  } else if constexpr (IsText<Value>) {
    writer.add_bytes(tag, value.data(), value.size());
  } else if constexpr (IsList<Value>) {
    for (const auto& item : value) write_tagged(writer, tag, item);
  } else {
    using Fields = decltype(fields_of(std::declval<Value&>()));
    static_assert(!IsList<std::remove_cvref_t<std::tuple_element_t<0, Fields>>>,
                  "protozero drops an empty message, so the first field must always be written");
    protozero::pbf_writer inner(writer, tag);
    protozero::pbf_tag_type next = 0;
    // `fields_of` takes a mutable value because the reader uses it too. Nothing is changed here.
    std::apply([&](const auto&... field) { (write_tagged(inner, ++next, field), ...); },
               fields_of(const_cast<Value&>(value)));
  }
}

void expect_in_step(bool holds) {
  if (!holds) throw protozero::exception();
}

/// Reads the field at which `reader` stands. Throws protozero::exception.
template <class Value>
void read_tagged(protozero::pbf_reader& reader, Value& value) {
  using Wire = protozero::pbf_wire_type;
  if constexpr (IsList<Value>) {
    expect_in_step(value.size() < longest_step_list);
    read_tagged(reader, value.emplace_back());
  } else if constexpr (std::is_scalar_v<Value>) {
    expect_in_step(reader.wire_type() == Wire::varint);
    const std::uint64_t number = reader.get_uint64();
    value = static_cast<Value>(number);
    expect_in_step(static_cast<std::uint64_t>(value) == number);
  } else if constexpr (IsText<Value>) {
    expect_in_step(reader.wire_type() == Wire::length_delimited);
    const protozero::data_view text = reader.get_view();
    value = Value(text.data(), text.size());
  } else {
    expect_in_step(reader.wire_type() == Wire::length_delimited);
    for (protozero::pbf_reader inner = reader.get_message(); inner.next();) {
      protozero::pbf_tag_type place = 0;
      const auto read_if_next = [&](auto& field) {
        return ++place == inner.tag() && (read_tagged(inner, field), true);
      };
      if (!std::apply([&](auto&... field) { return (read_if_next(field) || ...); },
                      fields_of(value)))
        inner.skip();
    }
  }
}

template <std::size_t place = 0>
Step read_kind(protozero::pbf_reader& reader) {
  if constexpr (place == std::variant_size_v<StepKinds>) {
    throw protozero::exception();
  } else {
    if (reader.tag() != place + 1) return read_kind<place + 1>(reader);
    std::variant_alternative_t<place, StepKinds> kind;
    read_tagged(reader, kind);
    return kind;
  }
}

}  // namespace

void append_step(const Step& step, std::string& bytes) {
  protozero::pbf_writer writer(bytes);
  const auto tag = static_cast<protozero::pbf_tag_type>(step.index() + 1);
  std::visit([&](const auto& kind) { write_tagged(writer, tag, kind); }, step);
}

std::optional<Step> take_step(std::string_view& bytes) {
  try {
    protozero::pbf_reader reader(bytes.data(), bytes.size());
    expect_in_step(reader.next());
    Step step = read_kind(reader);
    bytes.remove_prefix(bytes.size() - reader.length());
    return step;
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

bool starts_piece(char first) {
  return static_cast<unsigned char>(first) ==
         protozero::tag_and_type(1U, protozero::pbf_wire_type::length_delimited);
}

}  // namespace clprec
