// `compare`, `kernel` and `soak`.
#include <algorithm>
#include <filesystem>

#include "host/cli/commands.hpp"
#include "host/cli/devices.hpp"
#include "host/runner/plan.hpp"
#include "host/support/output_file.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"
#include "host/tools/compare/comparison.hpp"
#include "host/tools/kernel/diagnosis.hpp"
#include "host/tools/soak/soak.hpp"
#include "reference/numbers/choices.hpp"

namespace clprec {
namespace {

Flags allowance_flags() {
  return {{"--ulp", "N", "Allow this many ulps (default 0)"},
          {"--rtol", "R", "Also allow atol + rtol * abs(B)"},
          {"--atol", "A", "The same, for the absolute part"}};
}

Allowance allowance_of(const Words& words) {
  const auto amount = [&words](const char* name) {
    return words.amount(name, "a number that is not negative", true).value_or(0);
  };
  return {amount("--ulp"), amount("--rtol"), amount("--atol")};
}

std::string required(const Words& words, const std::string& name) {
  if (!words.has(name)) throw InputError(name + " is required; see --help");
  return *words.one(name);
}

Outcome compare(const Words& words) {
  const Format* type =
      words.has("--type") ? all_formats.at(words.choice("--type", type_names())) : nullptr;
  const ArrayComparison comparison =
      compare_files({required(words, "A"), required(words, "B")}, words.one("--reference"), type,
                    allowance_of(words));
  return {summary(comparison),
          comparison.differences.mismatches != 0 ? ExitStatus::violation : ExitStatus::good,
          {{"--json", [comparison] { return json_document(comparison); }}}};
}

Sizes sizes_of(const std::string& flag, const std::string& text) {
  Sizes sizes;
  double items = 1;
  for (const std::string& item : split_lists(flag, {text}))
    items *= static_cast<double>(sizes.emplace_back(whole_text_as<std::size_t>(item).value_or(0)));
  if (sizes.size() > 3 || items == 0 || items > 0x1p31)
    throw InputError(fmt::format(
        "{} takes up to three positive numbers, such as 64,64, with a product up to 2^31; not '{}'",
        flag, text));
  return sizes;
}

std::string build_options_of(const Words& words, const std::string& path) {
  std::string options = words.one("--options", "");
  const auto add = [&options](const char* flag, const std::string& value) {
    // Drivers do not agree on quoting.
    if (value.empty() || value.find_first_of(" \t\n\"") != std::string::npos)
      throw InputError(
          fmt::format("{} '{}' must not be empty or hold a blank or a quote", flag, value));
    options += fmt::format(" {} {}", flag, value);
  };
  for (const std::string& macro : words.all("-D")) add("-D", macro);
  for (const std::string& folder : words.all("-I")) add("-I", folder);
  const std::string beside = std::filesystem::absolute(path).parent_path();
  if (beside.find_first_of(" \t\n\"") == std::string::npos) add("-I", beside);
  return options;
}

/// From the first device that can tell. Empty if none can.
std::optional<KernelInfo> signature_of(const UserKernel& kernel,
                                       const std::vector<Target>& targets) {
  for (const Target& target : targets) {
    try {
      return kernel.describe(target);
    } catch (const KernelFailure& failure) {
      if (failure.kind == KernelFailure::Kind::users_mistake)
        throw InputError(
            fmt::format("{} on {}: {}", kernel.path, target.info.name, failure.what()));
    }
  }
  return std::nullopt;
}

Outcome examine_kernel(const Words& words) {
  const std::string path = required(words, "FILE.cl");
  UserKernel kernel{path, about_file(path, [&] { return read_text(path, 4 << 20); }),
                    required(words, "--name"), build_options_of(words, path),
                    sizes_of("--global", required(words, "--global"))};
  const std::optional<std::string> folder = words.one("--save");
  DiagnosisOptions options{
      allowance_of(words),
      words.has("--local") ? sizes_of("--local", *words.one("--local")) : Sizes{},
      [&folder](const std::string& label, const KernelRun& run) {
        for (const auto& [place, output] : run.outputs) {
          if (folder && output.is_written)
            OutputFile(fmt::format("{}/{}-{}.npy", *folder, output.name, label))
                .write(npy_document(*output.element, output.content));
        }
      }};
  const auto divides = [](std::size_t local, std::size_t global) { return global % local == 0; };
  if (!options.local.empty() && !std::equal(options.local.begin(), options.local.end(),
                                            kernel.global.begin(), kernel.global.end(), divides))
    throw InputError("--local needs as many numbers as --global, and each must divide its own");
  if (folder) prepare_directory(*folder);
  const SelectedDevices bench(words);
  std::vector<std::string> notes;
  if (const auto signature = signature_of(kernel, bench.targets)) {
    kernel.arguments =
        kernel_arguments(words.all("--arg"), *signature, kernel.source, product_of(kernel.global),
                         words.count("--seed", 0, UINT64_MAX).value_or(0), notes);
  }
  Diagnosis diagnosis = diagnose(kernel, bench.targets, options);
  diagnosis.notes.insert(diagnosis.notes.begin(), notes.begin(), notes.end());
  diagnosis.unavailable = bench.all_unavailable();
  return {summary(diagnosis),
          exit_status(diagnosis),
          {{"--json", [diagnosis] { return json_document(diagnosis); }}}};
}

SoakOptions soak_options(const Words& words) {
  SoakOptions options{
      words.amount("--seconds", "a positive number of seconds", false).value_or(60), {}, {}};
  if (!words.has("--memory")) return options;
  const std::string text = *words.one("--memory");
  const std::size_t end = std::min(text.find_first_of("%MG"), text.size());
  const double amount = whole_text_as<double>(text.substr(0, end)).value_or(0);
  const std::string unit = text.substr(end);
  if (unit == "%" && amount <= 100) options.share = amount / 100;
  if (unit == "M" || unit == "MiB" || unit == "G" || unit == "GiB")
    options.bytes = std::ldexp(amount, unit[0] == 'M' ? 20 : 30);
  if (!(options.share > 0.0 || options.bytes > 0.0))
    throw InputError(
        fmt::format("--memory takes a share or a size, such as 50%, 512M or 4G, not '{}'", text));
  return options;
}

Outcome soak_devices(const Words& words) {
  const SoakOptions options = soak_options(words);
  SelectedDevices bench(words);
  bench.drivers.keep_only({});
  std::fputs(fmt::format("Soaking {} device(s) for {}\n", bench.targets.size(),
                         duration_text(options.seconds))
                 .c_str(),
             stderr);
  const Soak found{soak(bench.targets, options), bench.all_unavailable()};
  return {summary(found),
          exit_status(found),
          {{"--json", [text = json_document(found)] { return text; }}}};
}

}  // namespace

Command compare_command() {
  const Flags own{
      {"A", "FILE", "An array: .npy, text, or FILE:TYPE for raw binary"},
      {"B", "FILE", "The array to compare it with"},
      {"--reference", "FILE", "A more precise array, to say which of the two is closer"},
      {.name = "--type",
       .value = "TYPE",
       .help = "Count ulps in this type (default: the narrower one; for text, double)",
       .choices = type_names()}};
  return {"compare",
          "Say how two arrays differ, and whether rounding explains it",
          own + allowance_flags() + output_flags({"--json"}),
          {"clprec compare gpu.npy cpu.npy --ulp 4",
           "clprec compare gpu.bin:float cpu.txt --reference double.npy"},
          compare};
}

Command kernel_command() {
  const Flags own{{"FILE.cl", "FILE", "Your OpenCL C"},
                  {"--name", "KERNEL", "The kernel to run"},
                  {"--global", "N[,N[,N]]", "Its work-items"},
                  {"--local", "N[,N[,N]]", "Its work-group size, which is otherwise varied"},
                  {"--arg", "SPEC",
                   "For each parameter: in:FILE, inout:FILE, out:TYPE:COUNT, "
                   "random:TYPE:COUNT:LO:HI, local:BYTES or TYPE:VALUE",
                   true},
                  {"-D", "NAME[=VALUE]", "Define a macro; may repeat", true},
                  {"-I", "DIR", "Look for included files here; may repeat", true},
                  {"--options", "TEXT", "More build options"},
                  {"--seed", "N", "Seed of the random buffers (default 0)"},
                  {"--save", "DIR", "Save the outputs there as .npy files"}};
  return {"kernel",
          "Find out why your kernel's results differ between runs or devices",
          own + allowance_flags() + device_flags() + output_flags({"--json"}),
          {"clprec kernel sum.cl --name sum --global 4096 --arg random:float:1/item:0:1 --arg "
           "out:float:1/group --arg local:4/item"},
          examine_kernel};
}

Command soak_command() {
  const Flags own{
      {"--seconds", "N", "How long to go on (default 60)"},
      {"--memory", "SIZE", "How much to test, such as 50% or 4G (default 80%, but 256M on a CPU)"}};
  return {"soak",
          "Test a suspect board's memory and arithmetic under load",
          own + device_flags() + output_flags({"--json"}),
          {"clprec soak --device gpu --seconds 600"},
          soak_devices};
}

}  // namespace clprec
