#include "host/sweep/kernel_source.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "kernels/sources.hpp"

namespace clprec {
namespace {

std::string_view scalar_type(Kind kind, const Format& format) {
  constexpr std::array<std::string_view, 3> codes{"ushort", "uint", "ulong"};
  if (kind == Kind::real) return format.name;
  return kind == Kind::integer ? "int" : codes.at(static_cast<std::size_t>(format.type));
}

std::string expression(const Job& job) {
  const Function& function = *job.function;
  if (function.is_operator() && !job.user_code) return std::string(function.expression);
  constexpr std::array<std::string_view, max_arguments> arguments{"x", "x, y", "x, y, z"};
  return fmt::format("{}({}{})", job.user_code ? job.user_code->name : function.name,
                     arguments.at(function.arguments.size() - 1),
                     function.outputs.size() > 1 ? ", &second" : "");
}

std::string macros(const Job& job) {
  const Function& function = *job.function;
  const Format& format = *job.format;
  std::string text;
  const auto define = [&text](std::string_view name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  if (format.type != Type::f32) {
    text += fmt::format("#pragma OPENCL EXTENSION cl_khr_fp{} : enable\n", 8 * format.bytes);
  }
  if (job.user_code) {
    text += fmt::format("#line 1 {}\n{}\n\n#line 1 \"clprec's call of it\"\n",
                        c_string(job.user_code->path, ""), job.user_code->source);
  }
  define("NAME", kernel_name(job));
  define("SCALAR", format.name);
  constexpr std::array<std::string_view, max_arguments> argument_macros{"X_TYPE", "Y_TYPE",
                                                                        "Z_TYPE"};
  for (std::size_t a = 0; a < function.arguments.size(); ++a) {
    define(argument_macros.at(a), scalar_type(function.arguments[a], format));
  }
  for (std::size_t o = 0; o < function.outputs.size(); ++o) {
    define(o == 0 ? "RESULT_TYPE" : "SECOND_TYPE", scalar_type(function.outputs[o].kind, format));
  }
  define("EXPRESSION", expression(job));
  unsigned widths = 0;
  for (const int width : job.widths) widths |= 1U << width;
  define("WIDTHS", widths);
  return text;
}

}  // namespace

std::string c_string(std::string_view text, std::string_view after_newline) {
  std::string literal = "\"";
  for (const unsigned char c : text) {
    if (c == '\n') {
      literal += fmt::format("\\n{}", after_newline);
    } else if (c < ' ' || c > '~' || c == '?') {
      literal += fmt::format("\\{:03o}", c);
    } else {
      literal += fmt::format("{}{:c}", c == '"' || c == '\\' ? "\\" : "", c);
    }
  }
  return literal + '"';
}

std::string build_options(const Job& job, const DeviceInfo& device) {
  std::string options(text_of(job.mode).options);
  // The default is OpenCL C 1.x, which has no relaxed bounds.
  if (job.mode == Mode::relaxed && device.has_relaxed_bounds())
    options += " -cl-std=CL" + device.c_version;
  if (job.user_code && job.user_code->source.find("#include") != std::string::npos) {
    const std::string directory = std::filesystem::absolute(job.user_code->path).parent_path();
    options +=
        directory.find(' ') == std::string::npos ? " -I " + directory : " -I \"" + directory + '"';
  }
  return options;
}

std::string kernel_name(const Job& job) {
  return fmt::format("test_{}_{}", job.function->name, job.format->name);
}

std::string program_source(std::span<const Job> jobs) {
  std::string source(kernels::support);
  for (const Job& job : jobs) source += macros(job) + std::string(kernels::sweep);
  return source;
}

}  // namespace clprec
