// The file of --inputs, read as any other table or array.
#pragma once

#include <string>
#include <vector>

namespace clprec {

inline constexpr std::size_t largest_input_file = std::size_t{64} << 20;

struct InputsFile {
  /// For parse_inputs. Each call keeps the line number, or row number, that it has in the file.
  std::string lines{};
  std::string fingerprint{};
  std::vector<std::string> notes{};
};

/// `name` is an array's name, and `arity` the number of arguments in a call. Throws InputError.
InputsFile read_inputs_file(const std::string& name, std::size_t arity);

}  // namespace clprec
