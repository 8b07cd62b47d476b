#include "host/source/clang.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <memory>

namespace clprec {
namespace {

constexpr std::size_t largest_output = std::size_t{512} << 20;
constexpr std::size_t longest_messages = 4096;
constexpr int oldest_clang = 14;
constexpr int newest_clang = 30;

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

OpenFile open_file(int descriptor, const char* mode) {
  OpenFile file(fdopen(descriptor, mode), std::fclose);
  if (!file) throw ClangFailure(fmt::format("cannot run Clang: {}", std::strerror(errno)));
  return file;
}

std::vector<std::string> clang_names() {
  if (const char* chosen = std::getenv("CLPREC_CLANG")) return {chosen};
  std::vector<std::string> names{"clang"};
  for (int version = newest_clang; version >= oldest_clang; --version)
    names.push_back(fmt::format("clang-{}", version));
  return names;
}

/// `streams` become its standard input, output and error.
pid_t spawn_clang(std::vector<std::string>& arguments, const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams.at(i), i);
  std::vector<char*> words{nullptr};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  pid_t child = 0;
  for (std::string& name : clang_names()) {
    words[0] = name.data();
    if (posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ) == 0) break;
    child = 0;
  }
  posix_spawn_file_actions_destroy(&actions);
  if (child == 0) {
    throw ClangFailure(fmt::format(
        "Clang is needed to read the source; install version {} or later, such as Debian's "
        "package clang, or name the program in CLPREC_CLANG",
        oldest_clang));
  }
  return child;
}

}  // namespace

ClangOutput run_clang(std::vector<std::string> arguments, std::string_view input,
                      bool drops_indents) {
  arguments.insert(arguments.begin(), {"-x", "cl", "--target=spir64", "-Wno-everything",
                                       "-fno-crash-diagnostics", "-ferror-limit=5"});
  arguments.emplace_back("-");
  const OpenFile source = open_file(memfd_create("source", MFD_CLOEXEC), "w+");
  const OpenFile messages = open_file(memfd_create("messages", MFD_CLOEXEC), "w+");
  std::array<int, 2> ends{-1, -1};
  std::ignore = pipe2(ends.data(), O_CLOEXEC);
  const OpenFile reader = open_file(ends[0], "r");
  OpenFile writer = open_file(ends[1], "w");
  if (std::fwrite(input.data(), 1, input.size(), source.get()) != input.size() ||
      std::fseek(source.get(), 0, SEEK_SET) != 0)
    throw ClangFailure(fmt::format("cannot give Clang the source: {}", std::strerror(errno)));
  const pid_t child =
      spawn_clang(arguments, {fileno(source.get()), ends[1], fileno(messages.get())});
  writer.reset();

  ClangOutput output;
  char* line = nullptr;
  std::size_t room = 0;
  for (ssize_t length = 0;
       output.out.size() <= largest_output && (length = getline(&line, &room, reader.get())) > 0;) {
    const std::size_t indent = drops_indents ? std::strspn(line, " ") : 0;
    output.out.append(line + indent, length - indent);
  }
  std::free(line);
  const bool is_too_large = output.out.size() > largest_output;
  if (is_too_large) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (is_too_large)
    throw ClangFailure("the source is too large: Clang's account of it exceeds 512 MiB");
  output.succeeded = status == 0;
  output.messages.resize(longest_messages);
  std::rewind(messages.get());
  output.messages.resize(std::fread(output.messages.data(), 1, longest_messages, messages.get()));
  if (!output.succeeded && output.messages.empty())
    output.messages = "Clang failed without a message";
  return output;
}

}  // namespace clprec
