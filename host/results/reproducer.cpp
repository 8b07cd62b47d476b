#include "host/results/reproducer.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "host/results/output_file.hpp"
#include "host/sweep/kernel_source.hpp"
#include "kernels/sources.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

std::vector<std::string> split(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
  return parts;
}

std::string column(Kind kind, const Format& format, const std::vector<std::string>& values) {
  std::vector<Bits> bits;
  bits.reserve(values.size());
  for (const std::string& value : values) bits.push_back(parse_number(kind, format, value).bits);
  return fmt::format("    {{{}, {:#x}, {{{:#x}}}}}, /* {} */\n", size_of(kind, format),
                     kind == Kind::real ? format.infinity_bits() : 0, fmt::join(bits, ", "),
                     fmt::join(values, ", "));
}

std::string program(const DeviceInfo& device, const CaseResult& result, const Witness& witness,
                    const std::optional<UserCode>& user_code) {
  const Job job{.function = find_function(result.function),
                .format = find_format(result.type),
                .widths = {result.width},
                .user_code = user_code};
  const Function& function = *job.function;
  const Finding finding = finding_named(witness.rule);
  std::string columns;
  for (std::size_t a = 0; a < function.arguments.size(); ++a)
    columns += column(function.arguments[a], *job.format, split(witness.vector[a]));
  for (std::size_t o = 0; o < function.outputs.size(); ++o)
    columns += column(function.outputs[o].kind, *job.format, {split(witness.hex.got)[o]});

  const std::string description = fmt::format(
      "{} ({} {})\n{}({}) in {}, lane {} of {}, gave {}\nThe correctly rounded result is {}\nRule: "
      "{}; the bound is {}",
      device.name, device.platform, device.driver_version, result.function,
      fmt::join(witness.hex.args, ", "), result.type, witness.lane, result.width, witness.hex.got,
      witness.hex.rounded, text_of(finding).meaning, result.bound);
  std::string facts;
  for (const auto& [name, text] : {std::pair("description", description),
                                   {"device_name", device.name},
                                   {"options", witness.build_options},
                                   {"kernel_name", kernel_name(job)},
                                   {"source", program_source({&job, 1})}}) {
    facts += fmt::format("static const char* {} =\n    {};\n", name, c_string(text, "\"\n    \""));
  }
  facts += fmt::format(
      "static const cl_int width = {};\nstatic const size_t lane = {}, work_items = {};\n"
      "static const int argument_count = {}, unwritten = {:d};\nstatic const struct column "
      "columns[] = {{\n{}}};",
      result.width, witness.lane, witness.launch_size, function.arguments.size(),
      finding == Finding::unwritten, columns);
  constexpr std::string_view marker = "/*FACTS*/";
  std::string text(kernels::reproducer);
  return text.replace(text.find(marker), marker.size(), facts);
}

}  // namespace

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("+,-./:=_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

std::string replay_command(const CaseResult& result, const Witness& witness) {
  return fmt::format("clprec eval {} {} --type {}{}{} --launch-size {}", result.function,
                     fmt::join(witness.vector, " "), result.type,
                     result.mode == text_of(Mode::standard).name ? "" : " --mode " + result.mode,
                     result.impl.empty() ? "" : " --impl " + shell_word(result.impl),
                     witness.launch_size);
}

void prepare_reproducers(const std::string& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error)
    throw InputError(
        fmt::format("cannot create the directory '{}': {}", directory, error.message()));
  const OutputFile trial(directory + "/reproducer.c");
}

std::size_t write_reproducers(const std::string& directory, const Run& run,
                              const std::optional<UserCode>& user_code) {
  std::set<std::string> written;
  for (const DeviceResult& device : run.devices) {
    for (const CaseResult& result : device.results) {
      for (const Witness& witness : result.witnesses) {
        const std::string path =
            fmt::format("{}/device{}-{}-{}-{}-{}.c", directory, device.device.index,
                        result.function, result.type, result.mode, witness.rule);
        if (written.insert(path).second)
          OutputFile(path).write(program(device.device, result, witness, user_code));
      }
    }
  }
  return written.size();
}

}  // namespace clprec
