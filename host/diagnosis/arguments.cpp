#include "host/diagnosis/arguments.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "host/diagnosis/image_arguments.hpp"
#include "host/measure/buffer_values.hpp"
#include "host/support/arrays/cells.hpp"
#include "host/support/text_file.hpp"
#include "host/workload/images.hpp"
#include "reference/inputs/random.hpp"
#include "reference/numbers/choices.hpp"
#include "reference/numbers/counts.hpp"

namespace clprec {
namespace {

using Role = KernelArgument::Role;

std::vector<std::string> fields_of(const std::string& spec) {
  std::vector<std::string> fields(1);
  for (const char c : spec) c == ':' ? fields.emplace_back() : fields.back() += c;
  return fields;
}

/// A parameter's element type and vector width. The type is null for a struct, void and the like.
std::pair<const Element*, std::size_t> type_of(const KernelParameter& parameter,
                                               const SyntaxNode* declaration) {
  if (declaration != nullptr)
    return {declaration->type->base().element, declaration->type->base().lanes};
  std::string name(trimmed(parameter.type.substr(0, parameter.type.find('*'))));
  if (name.starts_with("unsigned ")) name = name.replace(1, 8, "");
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const auto lanes = digits == name.size() ? std::optional<std::size_t>(1)
                                           : whole_text_as<std::size_t>(name.substr(digits));
  return {lanes ? find_element(name.substr(0, digits)) : nullptr, lanes.value_or(1)};
}

const Element& element_named(const std::string& name) {
  std::vector<std::string> names;
  names.reserve(elements.size());
  for (const Element& element : elements) names.emplace_back(element.name);
  return elements.at(choose("type", name, names));
}

Count count_of(const std::string& text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const std::size_t each = whole_text_as<std::size_t>(text.substr(0, slash)).value_or(0);
  if (each == 0 || each > largest_kernel_buffer)
    throw InputError(
        fmt::format("'{}' is not a count from 1 to 2^31, such as 1024, 4/item or 1/group", text));
  return {each,
          static_cast<Count::Per>(slash == text.size() ? 0
                                                       : 1 + choose("unit", text.substr(slash + 1),
                                                                    {"item", "group"}))};
}

std::string packed_as(const Element& element, const Numbers& numbers) {
  if (element.format != nullptr) return packed(*element.format, numbers.values);
  std::string bytes(numbers.size() * element.bytes, '\0');
  const WideInteger top = WideInteger{1} << (8 * element.bytes - (element.is_signed() ? 1 : 0));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const bool is_whole = is_integer(numbers.values[i]) && std::abs(numbers.values[i]) <= 0x1p64;
    const WideInteger integer = is_whole ? numbers.integer(i) : top;
    if (integer >= top || integer < (element.is_signed() ? -top : 0))
      throw InputError(is_whole ? fmt::format("{} is no {}", integer, element.name)
                                : fmt::format("{} is no {}", numbers.values[i], element.name));
    std::memcpy(&bytes[i * element.bytes], &integer, element.bytes);
  }
  return bytes;
}

void reject_overflow(const Format& format, std::span<const double> values) {
  for (const double value : values) {
    if (std::isfinite(value) && std::isinf(nearest_in(format, value)))
      throw InputError(fmt::format("{} is too large for a {}", value, format.name));
  }
}

std::string scalar_of(const Element& element, const std::string& text) {
  Bits bits = 0;
  if (element.format != nullptr) {
    bits = parse_number(Kind::real, *element.format, text).bits;
  } else if (element.bytes == 8) {
    bits = parse_number(element.is_signed() ? Kind::int64 : Kind::uint64, binary32, text).bits;
  } else {
    return packed_as(element, {{binary64.decode(parse_number(Kind::real, binary64, text).bits)}});
  }
  return {reinterpret_cast<const char*>(&bits), static_cast<std::size_t>(element.bytes)};
}

class Reader {
 public:
  Reader(const std::string& spec, const KernelParameter& parameter, const SyntaxNode* declaration,
         std::size_t items)
      : spec_(spec), fields_(fields_of(spec)), items_(items), argument_{.parameter = parameter} {
    std::tie(declared_, lanes_) = type_of(parameter, declaration);
    if (declaration != nullptr && declaration->type->base().record != nullptr)
      record_ = packing_of_parameter(*declaration);
    argument_.lanes = declared_ != nullptr ? lanes_ : 0;
  }

  KernelArgument read(Random random, std::vector<std::string>& notes) {
    const std::vector<std::string> roles{"in", "inout", "out", "random", "local"};
    const bool is_scalar =
        names_struct(fields_[0]) ||
        find_element(fields_[0].substr(0, fields_[0].find_first_of("0123456789"))) != nullptr;
    if (!is_scalar && !std::ranges::contains(roles, fields_[0]))
      throw InputError(
          "write in:FILE, inout:FILE, out:TYPE:COUNT, random:TYPE:COUNT:LO:HI, local:BYTES or a "
          "scalar such as int:255");
    argument_.role =
        is_scalar ? Role::scalar : static_cast<Role>(choose("role", fields_[0], roles));
    check_space();
    if (argument_.role <= Role::inout) read_file(notes);
    if (argument_.role == Role::out) read_sized(3, "out:TYPE:COUNT");
    if (argument_.role == Role::random) read_random(random);
    if (argument_.role == Role::scalar) read_scalar();
    if (argument_.role == Role::local) {
      expect(2, "local:BYTES");
      argument_.count = count_of(fields_[1]);
      argument_.element = declared_;
    }
    return argument_;
  }

 private:
  void expect(std::size_t fields, const char* form) const {
    if (fields_.size() != fields) throw InputError(fmt::format("write it as {}", form));
  }

  void check_space() const {
    const AddressSpace space = argument_.parameter.space;
    const bool is_written = argument_.role == Role::inout || argument_.role == Role::out;
    if ((space == AddressSpace::private_) != (argument_.role == Role::scalar) ||
        (space == AddressSpace::local) != (argument_.role == Role::local) ||
        (space == AddressSpace::constant && is_written)) {
      throw InputError(space == AddressSpace::private_ ? "that takes a value, such as int:255"
                       : space == AddressSpace::local  ? "that takes local:BYTES"
                       : space == AddressSpace::constant
                           ? "that takes in: or random:"
                           : "that takes a buffer: in:, inout:, out: or random:");
    }
  }

  bool names_struct(const std::string& type) const {
    const std::string& own = argument_.parameter.type;
    return type == "struct" || (record_.bytes != 0 && type == own.substr(0, own.find('*')));
  }

  void use_struct() {
    if (record_.bytes == 0)
      throw InputError("that is no struct, or Clang is not there to read its members");
    const bool fits_float =
        std::all_of(record_.numbers.begin(), record_.numbers.end(),
                    [](const PackedNumber& n) { return n.element->bytes <= 4; });
    argument_.element = find_element(fits_float && record_.has_reals() ? "float" : "double");
    argument_.members = record_;
  }

  /// Lays numbers out as the buffer's elements, or as its structs' members in turn.
  std::string content_of(const Numbers& numbers) const {
    if (!argument_.members) return packed_as(*argument_.element, numbers);
    const std::size_t width = record_.numbers.size();
    if (numbers.size() % width != 0)
      throw InputError(
          fmt::format("each struct has {} numbers, but there are {}", width, numbers.size()));
    std::string bytes(numbers.size() / width * record_.bytes, '\0');
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const PackedNumber& member = record_.numbers[i % width];
      Numbers one;
      one.add(numbers.values[i], numbers.remainder(i));
      bytes.replace(i / width * record_.bytes + member.offset, member.element->bytes,
                    packed_as(*member.element, one));
    }
    return bytes;
  }

  void use(const Element& element) {
    if (declared_ != nullptr && declared_ != &element)
      throw InputError(
          fmt::format("it holds {0}, not {1}; save it as {1}", element.name, declared_->name));
    argument_.element = &element;
  }

  void read_file(std::vector<std::string>& notes) {
    if (fields_.size() < 2) expect(2, "in:FILE or inout:FILE");
    const std::string name = spec_.substr(spec_.find(':') + 1);
    const Array array = load_array(name);
    for (const std::string& note : notes_on(name, array.info)) notes.push_back(note);
    // For a struct parameter, text or a table with a column for each member gives the members in
    // turn. Any other binary file is taken as the structs' raw bytes.
    if (record_.bytes != 0 &&
        (array.info.element == nullptr || record_.uniform_element() != array.info.element) &&
        (array.info.element == nullptr ||
         (array.info.shape.size() == 2 && array.info.shape[1] == record_.numbers.size()))) {
      use_struct();
      argument_.content = content_of(array);
      return;
    }
    if (array.info.element == nullptr && declared_ == nullptr)
      throw InputError(
          "text does not say its type, and nor does that parameter; use .npy or FILE:TYPE");
    use(array.info.element != nullptr ? *array.info.element : *declared_);
    argument_.content = packed_as(*argument_.element, array);
    argument_.shape = array.info.shape;
    argument_.is_complex = array.info.is_complex;
    if (const Format* format = argument_.element->format) reject_overflow(*format, array.values);
  }

  void read_sized(std::size_t fields, const char* form) {
    expect(fields, form);
    names_struct(fields_[1]) ? use_struct() : use(element_named(fields_[1]));
    argument_.count = count_of(fields_[2]);
    if (argument_.count.among(items_, 1) >
        largest_kernel_buffer / (argument_.members ? record_.bytes : argument_.element->bytes))
      throw InputError("it is larger than the limit of 2 GiB");
  }

  void read_random(Random& random) {
    read_sized(5, "random:TYPE:COUNT:LO:HI");
    if (argument_.count.per == Count::Per::group)
      throw InputError("an input must be the same for every work-group size");
    const auto end = [this](std::size_t field) {
      return binary64.decode(parse_number(Kind::real, binary64, fields_[field]).bits);
    };
    const double low = end(3);
    const double high = end(4);
    if (!std::isfinite(low) || !std::isfinite(high) || low > high)
      throw InputError("it needs finite ends, the lower one first");
    packed_as(*argument_.element, {{low, high}});
    const Packing item = argument_.members.value_or(Packing::of(*argument_.element));
    const std::size_t width = item.numbers.size();
    const std::size_t count = argument_.count.among(items_, 1) * width;
    argument_.content.reserve(count / width * item.bytes);
    for (std::size_t first = 0; first < count; first += width << 14) {
      std::vector<double> values(std::min(width << 14, count - first));
      for (std::size_t i = 0; i < values.size(); ++i) {
        const double unit = random.unit();
        values[i] = item.numbers[i % width].element->format != nullptr
                        ? std::lerp(low, high, unit)
                        : std::min(std::floor(std::lerp(low, high + 1, unit)), std::floor(high));
      }
      argument_.content += content_of({std::move(values)});
    }
  }

  std::string typed_lane(const Element& element, const std::string& text) {
    std::string bytes = scalar_of(element, text);
    const double held = Packing::of(element).values_in(bytes).at(0);
    if (element.format != nullptr && std::isfinite(held) && held != number_in(text))
      argument_.rounded.insert(std::abs(held));
    return bytes;
  }

  void read_scalar() {
    expect(2, "TYPE:VALUE, with commas between a vector's lanes");
    const std::vector<std::string> lanes = split_lists("the value", {fields_[1]});
    if (names_struct(fields_[0])) {
      use_struct();
      if (lanes.size() != record_.numbers.size())
        throw InputError(fmt::format("it has {}, not {}", counted(lanes.size(), "value"),
                                     record_.numbers.size()));
      argument_.content.resize(record_.bytes);
      for (std::size_t n = 0; n < lanes.size(); ++n) {
        const auto& [offset, element, member] = record_.numbers[n];
        argument_.content.replace(offset, element->bytes, typed_lane(*element, lanes[n]));
      }
      return;
    }
    use(element_named(fields_[0].substr(0, fields_[0].find_first_of("0123456789"))));
    if (declared_ != nullptr && lanes.size() != lanes_)
      throw InputError(fmt::format("it has {}, not {}", counted(lanes.size(), "value"), lanes_));
    for (const std::string& lane : lanes) argument_.content += typed_lane(*argument_.element, lane);
    if (lanes.size() == 3) argument_.content.append(argument_.element->bytes, '\0');
  }

  const std::string& spec_;
  std::vector<std::string> fields_;
  std::size_t items_;
  KernelArgument argument_;
  const Element* declared_ = nullptr;
  std::size_t lanes_ = 1;
  /// The layout of the parameter's struct. Empty if it is no struct, or Clang did not read it.
  Packing record_;
};

KernelArgument sampler_argument(const std::string& spec, const KernelParameter& parameter) {
  const std::vector<std::string> fields = fields_of(spec);
  if (fields.size() != 2 || fields[0] != "sampler")
    throw InputError("that takes a sampler, such as sampler:nearest,clamp-to-edge");
  return {.role = Role::scalar, .parameter = parameter, .sampler = sampler_from(fields[1])};
}

/// The zeros that image:TYPE:SHAPE gives.
Array blank_image(const Element& element, std::string shape) {
  Array array{{}, {.element = &element}};
  std::replace(shape.begin(), shape.end(), 'x', ':');
  std::size_t count = 1;
  for (const std::string& field : fields_of(shape)) {
    const std::size_t size = whole_text_as<std::size_t>(field).value_or(0);
    if (size == 0 || size > most_loaded_values / count)
      throw InputError("write its shape as in 480x640x4, with up to 2^28 values");
    count *= array.info.shape.emplace_back(size);
  }
  array.values.resize(count);
  return array;
}

/// Where a kernel declares a parameter. `parameter` is null if Clang did not read it.
struct ParameterSite {
  const SyntaxTree* tree;
  const SyntaxNode* kernel;
  const SyntaxNode* parameter;
};

KernelArgument image_argument(const std::string& spec, const KernelParameter& parameter,
                              const ParameterSite& site, std::vector<std::string>& notes) {
  const std::vector<std::string> fields = fields_of(spec);
  if (fields.size() < 2 || fields[0] != "image")
    throw InputError("that takes image:FILE, or zeros such as image:float:480x640x4");
  const std::string name = spec.substr(spec.find(':') + 1);
  const Element* blank = fields.size() == 3 ? find_element(fields[1]) : nullptr;
  const Array array = blank != nullptr ? blank_image(*blank, fields[2]) : load_array(name);
  for (const std::string& note : notes_on(name, array.info)) notes.push_back(note);
  const Element& element =
      array.info.element != nullptr ? *array.info.element : *find_element("float");
  if (element.format != nullptr) reject_overflow(*element.format, array.values);
  if (site.parameter == nullptr && element.format == nullptr)
    throw InputError(
        "without Clang, it is unknown whether the kernel takes its integers as floats");
  const bool is_normalized =
      element.format == nullptr && uses_real_pixels(*site.tree, *site.kernel, *site.parameter);
  const bool is_written = site.parameter == nullptr || is_writable_image(*site.parameter->type);
  return {.role = is_written ? Role::inout : Role::in,
          .parameter = {parameter.name, parameter.type, AddressSpace::global},
          .element = &element,
          .content = packed_as(element, array),
          .shape = array.info.shape,
          .lanes = 1,
          .image = image_shape_for(
              site.parameter != nullptr ? site.parameter->type->name : parameter.type,
              array.info.shape, element, is_normalized)};
}

std::string declaration_of(const KernelParameter& parameter) {
  constexpr std::array spaces{"global ", "constant ", "local ", ""};
  return fmt::format("{}{} {}", spaces.at(static_cast<std::size_t>(parameter.space)),
                     parameter.type, parameter.name);
}

}  // namespace

std::vector<KernelArgument> kernel_arguments(const std::vector<std::string>& specs,
                                             const KernelInfo& kernel, const SyntaxTree* tree,
                                             std::size_t items, std::uint64_t seed,
                                             std::vector<std::string>& notes) {
  if (specs.size() != kernel.parameters.size()) {
    std::vector<std::string> declarations(kernel.parameters.size());
    std::transform(kernel.parameters.begin(), kernel.parameters.end(), declarations.begin(),
                   declaration_of);
    throw InputError(fmt::format("{}({}) needs {} --arg, not {}", kernel.name,
                                 fmt::join(declarations, ", "), declarations.size(), specs.size()));
  }
  const SyntaxNode* definition = tree != nullptr ? tree->kernel(kernel.name) : nullptr;
  std::vector<const SyntaxNode*> declared;
  if (definition != nullptr) declared = definition->all("ParmVarDecl");
  if (declared.size() != specs.size()) declared.assign(specs.size(), nullptr);
  std::vector<KernelArgument> arguments;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    arguments.push_back(about_file(
        fmt::format("--arg {} for '{}'", specs[i], declaration_of(kernel.parameters[i])), [&] {
          const KernelParameter& parameter = kernel.parameters[i];
          const std::string type =
              declared[i] != nullptr ? declared[i]->type->name : parameter.type;
          if (type == "sampler_t") return sampler_argument(specs[i], parameter);
          if (declared[i] != nullptr ? is_image(*declared[i]->type) : type.starts_with("image"))
            return image_argument(specs[i], parameter, {tree, definition, declared[i]}, notes);
          return Reader(specs[i], kernel.parameters[i], declared[i], items)
              .read(Random(seed, i), notes);
        }));
  }
  return arguments;
}

}  // namespace clprec
