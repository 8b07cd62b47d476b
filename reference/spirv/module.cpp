#include "reference/spirv/module.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "reference/numbers/kind.hpp"
#include "reference/numbers/text.hpp"

namespace clprec::spirv {
namespace {

constexpr std::string_view opening = "; SPIR-V\n; Version: ";
constexpr std::string_view digits = "0123456789";

struct ScalarType {
  std::string_view name;
  std::string_view declaration;
  std::string_view capability;
  /// Zero unless it is an integer.
  int integer_bits = 0;
  const Format* format = nullptr;
};

constexpr auto scalar_types = std::to_array<ScalarType>({
    {"void", "OpTypeVoid", "Kernel"},
    {"bool", "OpTypeBool", "Kernel"},
    {"uchar", "OpTypeInt 8 0", "Int8", 8},
    {"ushort", "OpTypeInt 16 0", "Int16", 16},
    {"uint", "OpTypeInt 32 0", "Kernel", 32},
    {"ulong", "OpTypeInt 64 0", "Int64", 64},
    // Arithmetic in half needs Float16 as well, which a device may lack.
    {"half", "OpTypeFloat 16", "Float16Buffer", 0, &binary16},
    {"float", "OpTypeFloat 32", "Kernel", 0, &binary32},
    {"double", "OpTypeFloat 64", "Float64", 0, &binary64},
});

/// The lanes' type. Null if `name` is neither a scalar type nor a vector type.
const ScalarType* scalar_of(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find_last_not_of(digits) + 1);
  const auto* found = std::ranges::find(scalar_types, stem, &ScalarType::name);
  return found != scalar_types.end() ? found : nullptr;
}

/// The assembler writes infinity and NaN with the exponent that follows the largest.
std::string real_literal(const Format& format, double value) {
  if (std::isfinite(value)) return to_hex(value);
  return fmt::format("{}0x1{}p+{}", value < 0 ? "-" : "", std::isnan(value) ? ".8" : "",
                     format.emax + 1);
}

}  // namespace

bool is_assembly(std::string_view text) { return text.starts_with(opening); }

std::string version_of(std::string_view assembly) {
  return std::string(assembly.substr(opening.size(), 3));
}

std::string vector_of(std::string_view scalar, int width) {
  return fmt::format("{}{}", scalar, width == 1 ? "" : std::to_string(width));
}

std::string constant_of(const Format& format, int width, double value) {
  const double size = std::abs(value);
  const std::string type = vector_of(format.name, width);
  if (std::isnan(value)) return type + "_nan";
  if (!std::isinf(size) && (size > 1024 || !is_integer(size)))
    return fmt::format("{}_x{:x}", type, format.encode(value));
  return fmt::format("{}{}_{}", type, std::signbit(value) ? "_minus" : "", size);
}

std::string vector_from(std::string_view type, std::span<const std::string> lanes) {
  if (lanes.size() == 1) return lanes[0];
  std::string vector = fmt::format("%{}_undef", type);
  for (std::size_t lane = 0; lane < lanes.size(); ++lane)
    vector = fmt::format("(OpCompositeInsert %{} {} {} {})", type, lanes[lane], vector, lane);
  return vector;
}

std::string_view name_of(Rounding rounding) {
  constexpr std::array names{"RTE", "RTZ", "RTP", "RTN"};
  return names.at(static_cast<std::size_t>(rounding));
}

Module::Module(Dialect dialect) : dialect_(std::move(dialect)) {
  set_alias("SIZE", unsigned_name(dialect_.address_bits / 8));
  set_alias("SIZE3", vector_of(unsigned_name(dialect_.address_bits / 8), 3));
}

void Module::begin_kernel(const std::string& name, const std::vector<Parameter>& parameters,
                          bool may_contract) {
  end_kernel();
  kernel_suffix_ = functions_.empty() ? "" : fmt::format("__{}", ++suffixes_);
  kernel_ = name;
  std::string types;
  for (const Parameter& parameter : parameters) types += " " + resolved(parameter.type);
  std::string signature = "%kernel_of" + types;
  std::replace(signature.begin(), signature.end(), ' ', '_');
  signature.erase(std::remove(signature.begin() + 1, signature.end(), '%'), signature.end());
  const std::string nothing = resolved("void");
  if (declared_.insert(signature).second)
    declarations_ += fmt::format("{} = OpTypeFunction {}{}\n", signature, nothing, types);
  head_ = fmt::format("%{} = OpFunction {} None {}\n", name, nothing, signature);
  for (const Parameter& parameter : parameters) {
    head_ += fmt::format("{} = OpFunctionParameter {}\n", resolved(parameter.name),
                         resolved(parameter.type));
  }
  head_ += resolved("entry") + " = OpLabel\n";
  if (!may_contract) execution_modes_ += fmt::format("OpExecutionMode %{} ContractionOff\n", name);
  add("%i = OpCompositeExtract %SIZE (OpLoad %SIZE3 %builtin_GlobalInvocationId) 0");
}

void Module::end_kernel() {
  if (kernel_.empty()) return;
  entry_points_ += fmt::format("OpEntryPoint Kernel %{0} \"{0}\" {1}\n", std::exchange(kernel_, ""),
                               fmt::join(std::exchange(interface_, {}), " "));
  functions_ += head_ + std::exchange(variables_, "") + std::exchange(body_, "") +
                "OpReturn\nOpFunctionEnd\n";
  kernel_names_.clear();
  block_suffix_.clear();
}

void Module::begin_block() { block_suffix_ = fmt::format("__{}", ++suffixes_); }

void Module::add(std::string_view lines) {
  while (!lines.empty()) {
    std::string line(lines.substr(0, lines.find('\n')));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    for (std::size_t end = 0; (end = line.find(')')) != std::string::npos;) {
      const std::size_t begin = line.rfind('(', end);
      const std::string name = fmt::format("%t{}", temporaries_++);
      add_line(fmt::format("{} = {}", name, line.substr(begin + 1, end - begin - 1)));
      line.replace(begin, end - begin + 1, name);
    }
    if (!trimmed(line).empty()) add_line(std::string(trimmed(line)));
  }
}

void Module::add_line(std::string line) {
  line = replaced(std::move(line), "OpResize",
                  dialect_.address_bits == 32 ? "OpCopyObject" : "OpUConvert");
  for (std::size_t at = 0; (at = line.find('%', at)) != std::string::npos;) {
    const std::size_t length = std::min(line.find(' ', at), line.size()) - at;
    const std::string name = resolved(std::string_view(line).substr(at + 1, length - 1));
    line.replace(at, length, name);
    at += name.size();
  }
  const std::string_view instruction =
      std::string_view(line).substr(line.starts_with('%') ? line.find('=') + 2 : 0);
  const std::string operands(instruction.substr(instruction.find(' ') + 1));
  const bool is_variable = instruction.starts_with("OpVariable");
  if (instruction.starts_with("OpCapability")) {
    capabilities_.insert(operands);
  } else if (instruction.starts_with("OpExtension")) {
    extensions_.insert(operands);
  } else if (instruction.starts_with("OpDecorate")) {
    decorations_ += line + "\n";
  } else if (is_variable && instruction.ends_with("Function")) {
    variables_ += line + "\n";
  } else if (is_variable || instruction.starts_with("OpType") ||
             instruction.starts_with("OpConstant")) {
    declarations_ += line + "\n";
    // From version 1.4 on, an entry point lists every variable that it uses, not just the inputs.
    if (is_variable && dialect_.version >= "1.4") interface_.insert(line.substr(0, line.find(' ')));
  } else {
    body_ += line + "\n";
  }
}

std::string Module::resolved(std::string_view name) {
  std::string whole;
  while (!name.empty()) {
    const std::string_view word = name.substr(0, name.find('_'));
    const auto alias = aliases_.find(word);
    whole += whole.empty() ? "" : "_";
    whole += alias != aliases_.end() ? alias->second : word;
    name.remove_prefix(std::min(word.size() + 1, name.size()));
  }
  if (whole.starts_with("builtin_")) interface_.insert("%" + whole);
  if (declare(whole)) return "%" + whole;
  if (block_suffix_.empty()) kernel_names_.insert(whole);
  return fmt::format("%{}{}", whole,
                     kernel_names_.contains(whole) ? kernel_suffix_ : block_suffix_);
}

bool Module::declare(const std::string& name) {
  if (name == "std" || declared_.contains(name)) return true;
  const std::size_t end = name.find('_');
  const std::string first = name.substr(0, end);
  const std::string rest = end == std::string::npos ? "" : name.substr(end + 1);
  const std::string declaration = first == "builtin" ? built_in_declaration(name, rest)
                                  : scalar_of(first) != nullptr && !rest.empty()
                                      ? constant_declaration(first, rest)
                                      : type_declaration(name);
  if (declaration.empty()) return false;
  declarations_ += fmt::format("%{} = {}\n", name, declaration);
  declared_.insert(name);
  return true;
}

std::string Module::type_declaration(const std::string& name) {
  if (const ScalarType* scalar = scalar_of(name)) {
    capabilities_.emplace(scalar->capability);
    const std::string width = name.substr(scalar->name.size());
    if (width.empty()) return std::string(scalar->declaration);
    if (width == "8" || width == "16") capabilities_.insert("Vector16");
    return fmt::format("OpTypeVector {} {}", resolved(scalar->name), width);
  }
  const std::string first = name.substr(0, name.find('_'));
  const std::string rest = name.substr(std::min(first.size() + 1, name.size()));
  if (first == "image" && !rest.empty()) {
    capabilities_.insert("ImageBasic");
    return fmt::format("OpTypeImage {} 2D 0 0 0 0 Unknown {}", resolved("void"), rest);
  }
  static const std::map<std::string, std::string> storage_classes{{"global", "CrossWorkgroup"},
                                                                  {"local", "Workgroup"},
                                                                  {"private", "Function"},
                                                                  {"input", "Input"}};
  if (!storage_classes.contains(first) || scalar_of(rest) == nullptr) return "";
  return fmt::format("OpTypePointer {} {}", storage_classes.at(first), resolved(rest));
}

std::string Module::constant_declaration(const std::string& type, std::string_view value) {
  const ScalarType& scalar = *scalar_of(type);
  const std::string declared = resolved(type);
  if (value == "undef") return "OpUndef " + declared;
  if (type != scalar.name) {
    const std::vector<std::string> lanes(std::stoi(type.substr(scalar.name.size())),
                                         resolved(fmt::format("{}_{}", scalar.name, value)));
    return fmt::format("OpConstantComposite {} {}", declared, fmt::join(lanes, " "));
  }
  const bool is_negative = value.starts_with("minus_");
  const std::string size(value.substr(value.find('_') + 1));
  if (scalar.format == nullptr) {
    const Bits bits = is_negative ? -std::stoull(size) : std::stoull(size);
    return fmt::format("OpConstant {} {}", declared, bits & ~Bits{0} >> (64 - scalar.integer_bits));
  }
  const double real = size.starts_with('x')
                          ? scalar.format->decode(std::stoull(size.substr(1), nullptr, 16))
                          : std::stod(size);
  return fmt::format("OpConstant {} {}", declared,
                     real_literal(*scalar.format, is_negative ? -real : real));
}

std::string Module::built_in_declaration(const std::string& name, std::string_view built_in) {
  const bool is_scalar = built_in == "WorkDim" || built_in.starts_with("Subgroup");
  decorations_ +=
      fmt::format("OpDecorate %{0} BuiltIn {1}\nOpDecorate %{0} Constant\n", name, built_in);
  return fmt::format("OpVariable {} Input", resolved(is_scalar ? "input_uint" : "input_SIZE3"));
}

std::string Module::text() {
  end_kernel();
  std::string text = fmt::format("{}{}\n", opening, dialect_.version);
  for (const std::string& capability : capabilities_) text += "OpCapability " + capability + "\n";
  for (const std::string& extension : extensions_) text += "OpExtension " + extension + "\n";
  return fmt::format("{}%std = OpExtInstImport \"OpenCL.std\"\nOpMemoryModel Physical{} OpenCL\n{}",
                     text, dialect_.address_bits,
                     entry_points_ + execution_modes_ + decorations_ + declarations_ + functions_);
}

}  // namespace clprec::spirv
