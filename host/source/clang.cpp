#include "host/source/clang.hpp"

#include <fmt/format.h>

#include "host/os/file.hpp"
#include "host/os/process.hpp"

namespace clprec {
namespace {

constexpr std::size_t largest_output = std::size_t{512} << 20;
constexpr std::size_t longest_messages = 4096;
constexpr int oldest_clang = 14;
constexpr int newest_clang = 40;

/// The major version of the Clang of this name, or 0 if there is none.
int version_of_clang(const std::string& name) try {
  const os::File answer = os::File::in_memory();
  os::Process({{name, "-dumpversion"}, {{os::standard_output, answer.descriptor()}}}).wait();
  return std::atoi(answer.read_at(0, 16).c_str());
} catch (const std::system_error&) {
  return 0;
}

/// `clang` if that is new enough, or else the newest of `clang-16` and the like. Empty if none is.
std::string installed_clang() {
  if (version_of_clang("clang") >= oldest_clang) return "clang";
  for (int version = newest_clang; version >= oldest_clang; --version) {
    if (std::string name = fmt::format("clang-{}", version); version_of_clang(name) != 0)
      return name;
  }
  return "";
}

/// Starts Clang, with its name as the first of `setup.words`.
os::Process start_clang(os::ProcessSetup setup) try {
  static const std::string installed = installed_clang();
  const char* chosen = std::getenv("CLPREC_CLANG");
  setup.words[0] = chosen != nullptr ? chosen : installed;
  return os::Process(setup);
} catch (const std::system_error&) {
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
