#include "host/tools/digits/references.hpp"

#include "host/support/file_guard.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

std::string output_named(const std::string& name, const DigitsConfig& config) {
  if (name == standard_output_name) return name;
  for (const std::string& file : config.files) {
    if (file == name || is_one_file(array_path(file), array_path(name))) return array_path(file);
  }
  return "";
}

/// A reference without PATH= goes with the only --file if it is of that kind, and else with
/// standard output.
std::string output_for(const std::string& file, const DigitsConfig& config) {
  const std::filesystem::path path = array_path(file);
  std::vector<std::string> alike;
  for (const std::string& other : config.files) {
    const std::filesystem::path own = array_path(other);
    if (is_array_file(file) || own.extension() == path.extension()) alike.push_back(own);
  }
  if (alike.size() > 1)
    throw InputError(
        fmt::format("say which --file '{0}' is for, as in --reference {1}={0}", file, alike[0]));
  return alike.empty() ? standard_output_name : alike[0];
}

}  // namespace

std::optional<OutputReading> NamedReference::read_for(const OutputSource& source) const {
  if (source.path != output) return std::nullopt;
  const bool is_archive = !arrays_in_archive(array_path(file)).empty();
  const bool lacks_part = is_archive && parse_array_name(file).parts.empty();
  const std::string name = lacks_part && !source.member.empty() ? file + ":" + source.member : file;
  // Raw numbers have the type that --file gives.
  const ArrayName own = parse_array_name(source.file);
  const bool is_raw =
      own.element != nullptr && name == array_path(name) && !is_array_file(name) &&
      std::filesystem::path(name).extension() == std::filesystem::path(own.path).extension();
  return read_output(name, is_raw ? name + source.file.substr(own.path.size()) : name,
                     source.is_array || is_array_file(name));
}

std::vector<NamedReference> references_of(const DigitsConfig& config) {
  std::vector<NamedReference> references;
  for (const std::string& text : config.references) {
    const std::size_t sign = text.find('=');
    std::error_code error;
    const bool has_name =
        sign != std::string::npos && !std::filesystem::exists(array_path(text), error);
    const std::string file = has_name ? text.substr(sign + 1) : text;
    const std::string path = array_path(file);
    about_file(path, [&path] { return ByteSource::of_file(path); });
    guard_input(path, "--reference");
    if (path != standard_output_name && !output_named(path, config).empty())
      throw InputError(fmt::format(
          "the program would replace the reference '{}', which is a --file too; copy it first",
          path));
    references.push_back(
        {has_name ? output_named(text.substr(0, sign), config) : output_for(file, config), file});
    if (references.back().output.empty())
      throw InputError(fmt::format("--reference: '{}' is neither {} nor a --file",
                                   text.substr(0, sign), standard_output_name));
  }
  return references;
}

}  // namespace clprec
