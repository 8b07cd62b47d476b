#include "host/report/reproducer.hpp"

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "host/model/kernel_source.hpp"
#include "host/model/lanes.hpp"
#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "kernels/sources.hpp"
#include "reference/catalogue/catalogue.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

std::vector<std::string> split(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
  return parts;
}

std::string column(Kind kind, const Format& format, const std::vector<Bits>& bits) {
  std::vector<std::string> values;
  values.reserve(bits.size());
  for (const Bits value : bits) values.push_back(to_hex(kind, format, value));
  return fmt::format("    {{{}, {:#x}, {{{:#x}}}}}, /* {} */\n", size_of(kind, format),
                     kind == Kind::real ? format.infinity_bits() : 0, fmt::join(bits, ", "),
                     fmt::join(values, ", "));
}

std::string program(const DeviceInfo& device, const CaseResult& result, const Witness& witness,
                    const std::optional<UserCode>& user_code) {
  const Format& type = *find_format(result.type);
  const Function& function = *find_function(result.function, type, result.width);
  Job job{.function = &function, .format = &type, .widths = {result.width}, .user_code = user_code};
  const std::vector<ArgumentBits> lanes = parse_lanes(job, witness.vector);
  if (result.mode == text_of(Mode::folded).name) job.work = work::Fold{lanes};
  const Finding finding = finding_named(witness.rule);
  std::string columns;
  for (std::size_t a = 0; a < function.arguments.size(); ++a) {
    std::vector<Bits> bits;
    bits.reserve(lanes.size());
    for (const ArgumentBits& lane : lanes) bits.push_back(lane[a]);
    columns += column(function.arguments[a], job.operand_format(), bits);
  }
  for (std::size_t o = 0; o < function.outputs.size(); ++o) {
    const Kind kind = function.outputs[o].kind;
    columns += column(kind, job.result_format(),
                      {parse_number(kind, job.result_format(), split(witness.hex.got)[o]).bits});
  }
  const ProgramSource source = program_source({&job, 1}, false);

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
                                   {"kernel_name", source.entries[0].kernel},
                                   {"source", source.text}}) {
    facts += fmt::format("static const char* {} =\n    {};\n", name, c_string(text, "\"\n    \""));
  }
  facts += fmt::format(
      "static const cl_int choice = {};\nstatic const size_t width = {}, lane = {}, work_items = "
      "{};\n"
      "static const int argument_count = {}, unwritten = {:d};\nstatic const struct column "
      "columns[] = {{\n{}}};",
      result.width, lanes.size(), witness.lane, witness.launch_size, function.arguments.size(),
      finding == Finding::unwritten, columns);
  constexpr std::string_view marker = "/*FACTS*/";
  std::string text(kernels::reproducer);
  return text.replace(text.find(marker), marker.size(), facts);
}

}  // namespace

std::string replay_command(const CaseResult& result, const Witness& witness) {
  return fmt::format("clprec eval {} {} --type {}{}{} --launch-size {}", result.function,
                     fmt::join(witness.vector, " "), result.type,
                     result.mode == text_of(Mode::standard).name ? "" : " --mode " + result.mode,
                     result.impl.empty() ? "" : " --impl " + shell_word(result.impl),
                     witness.launch_size);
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
