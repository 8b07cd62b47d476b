#include "host/interposer/swap_folder.hpp"

#include <chrono>
#include <filesystem>
#include <thread>

#include "host/os/file.hpp"
#include "host/trace/hash.hpp"

namespace clprec::interposer {
namespace {

/// They are read once, since a program may change its environment.
struct SwapSettings {
  static std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  }

  std::filesystem::path folder = variable(swap_folder_variable);
  std::string variant = variable(swap_variant_variable);
  std::string control = variable(swap_control_variable);
};

const SwapSettings& swap_settings() {
  static const auto* const settings = new SwapSettings;
  return *settings;
}

std::filesystem::path file_for(const std::string& folder, std::string_view subject) {
  return swap_settings().folder / folder / std::to_string(short_hash(subject));
}

bool put_file(const std::filesystem::path& path, std::string_view bytes) try {
  os::replace_file(path, bytes);
  return true;
} catch (const std::system_error&) {
  return false;
}

}  // namespace

bool swaps_kernels() { return !swap_settings().variant.empty(); }

SwapControl swap_control() {
  SwapControl control{};
  const char* next = swap_settings().control.c_str();
  for (std::uint32_t& word : control) {
    char* end = nullptr;
    word = std::strtoul(next, &end, 10);
    next = end;
  }
  return control;
}

SwapAnswer answer_to(const SwapRequest& request) {
  const std::string bytes = bytes_of(request);
  const std::filesystem::path answer = file_for(swap_settings().variant, bytes);
  std::error_code error;
  if (!exists(answer, error) && !put_file(file_for(swap_requests_folder, bytes), bytes))
    return {.problem = "the program cannot reach clprec's temporary folder"};
  while (!exists(answer, error)) {
    if (!exists(answer.parent_path(), error)) return {.problem = "clprec has ended"};
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return swap_answer_in(os::whole_file(answer));
}

void send_notice(const SwapNotice& notice) {
  const std::string bytes = bytes_of(notice);
  const std::filesystem::path path = file_for(swap_notices_folder, bytes);
  if (std::error_code error; !exists(path, error)) put_file(path, bytes);
}

void keep_source_of(std::string_view binary, const step::Program& program) {
  if (!swap_settings().folder.empty())
    put_file(file_for(swap_binaries_folder, binary), bytes_of(SwapAnswer{program}));
}

std::optional<step::Program> kept_source_of(std::string_view binary) {
  if (swap_settings().folder.empty()) return std::nullopt;
  return swap_answer_in(os::whole_file(file_for(swap_binaries_folder, binary))).program;
}

}  // namespace clprec::interposer
