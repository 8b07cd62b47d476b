// The types of options' values: how each is read from text, and which file it names.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace clprec {

/// What a command does with the file that a value names.
enum class FileUse : std::uint8_t {
  none,
  input,
  /// A run continues from the file, and may therefore replace it with its JSON.
  resume,
  /// The command may both read and replace the file, and guards it by itself.
  updated,
  output
};

/// What the help, the shell's completion and the guard against overwriting know of a value.
struct ValueFacts {
  /// What the shell may offer.
  std::vector<std::string> choices{};
  FileUse use = FileUse::none;
  /// For a value that holds more than a path: the path in it, which is empty if there is none.
  std::string (*path_in)(const std::string& text) = nullptr;
};

template <class Value>
struct ValueType {
  /// Throws an InputError that names `option`.
  std::function<Value(const std::string& option, const std::string& text)> read;
  ValueFacts facts{};
};

/// Text that the command itself checks.
ValueType<std::string> any_text(std::vector<std::string> choices = {});
ValueType<std::string> file_name(FileUse use);
/// An input such as FILE or FILE:TYPE.
ValueType<std::string> array_name();

ValueType<std::uint64_t> whole_number(std::uint64_t least, std::uint64_t most = UINT64_MAX);
/// `wanted` describes a valid value, for the error message.
ValueType<double> positive_number(const std::string& wanted);
ValueType<double> non_negative_number(const std::string& wanted);

/// The place of `text` among `names`. Throws InputError.
std::size_t place_of_choice(const std::string& option, const std::string& text,
                            const std::vector<std::string>& names);

/// `names` are in the order of the enumerators.
template <class Enum, class Names>
ValueType<Enum> one_of(const Names& names) {
  const std::vector<std::string> choices(names.begin(), names.end());
  return {[choices](const std::string& option, const std::string& text) {
            return static_cast<Enum>(place_of_choice(option, text, choices));
          },
          {choices}};
}

}  // namespace clprec
