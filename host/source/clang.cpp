#include "host/source/clang.hpp"

#include <fmt/format.h>

#include "host/os/file.hpp"
#include "host/os/process.hpp"

namespace clprec {
namespace {

constexpr std::size_t largest_output = std::size_t{512} << 20;
constexpr std::size_t longest_messages = 4096;
constexpr int oldest_clang = 14;
constexpr int newest_clang = 30;

std::vector<std::string> clang_names() {
  if (const char* chosen = std::getenv("CLPREC_CLANG")) return {chosen};
  std::vector<std::string> names{"clang"};
  for (int version = newest_clang; version >= oldest_clang; --version)
    names.push_back(fmt::format("clang-{}", version));
  return names;
}

/// Starts the first Clang that is installed, with its name as the first of `setup.words`.
os::Process start_clang(os::ProcessSetup setup) {
  for (const std::string& name : clang_names()) {
    setup.words[0] = name;
    try {
      return os::Process(setup);
    } catch (const std::system_error&) {
      continue;
    }
  }
  throw ClangFailure(fmt::format(
      "Clang is needed to read the source; install version {} or later, such as Debian's "
      "package clang, or name the program in CLPREC_CLANG",
      oldest_clang));
}

}  // namespace

ClangOutput run_clang(std::vector<std::string> arguments, std::string_view input,
                      bool drops_indents) try {
  arguments.insert(arguments.begin(), {"clang", "-x", "cl", "--target=spir64", "-Wno-everything",
                                       "-fno-crash-diagnostics", "-ferror-limit=5"});
  arguments.emplace_back("-");
  const os::File source = os::File::in_memory();
  const os::File messages = os::File::in_memory();
  auto [reader, writer] = os::File::pipe();
  source.write_at(0, input);
  os::Process clang = start_clang({arguments,
                                   {{os::standard_input, source.descriptor()},
                                    {os::standard_output, writer.descriptor()},
                                    {os::standard_error, messages.descriptor()}}});
  writer = {};

  ClangOutput output;
  reader.read_lines([&](std::string_view line) {
    output.out +=
        line.substr(drops_indents ? std::min(line.find_first_not_of(' '), line.size()) : 0);
    if (output.out.size() > largest_output)
      throw ClangFailure("the source is too large: Clang's account of it exceeds 512 MiB");
  });
  output.succeeded = clang.wait() == 0;
  output.messages = messages.read_at(0, longest_messages);
  if (!output.succeeded && output.messages.empty())
    output.messages = "Clang failed without a message";
  return output;
} catch (const std::system_error& error) {
  throw ClangFailure(fmt::format("cannot run Clang: {}", error.what()));
}

}  // namespace clprec
