#include "host/source/declarations.hpp"

#include <algorithm>

#include "host/source/clang.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

/// The declarations of all overloads of each function, by its name.
using DeclarationsByName = std::map<std::string, std::string>;

/// Options that define every extension and optional feature that Clang's header asks about.
std::vector<std::string> all_extensions() {
  const std::string path(
      trimmed(run_clang({"-print-file-name=include/opencl-c.h"}, "", false).out));
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return {};
  std::vector<std::string> options;
  const Conditions conditions(read_text(path, largest_included_file), IncludedFiles(path, "", {}));
  for (const std::string& name : conditions.names) {
    if ((name.starts_with("cl_") || name.starts_with("__opencl_c_")) &&
        !std::ranges::contains(language_features, name))
      options.push_back("-D" + name);
  }
  return options;
}

/// The name before the last pair of parentheses.
std::string declared_name(std::string_view declaration) {
  const std::string_view head = trimmed(declaration.substr(0, declaration.rfind('(')));
  return {std::find_if_not(head.rbegin(), head.rend(), is_word).base(), head.end()};
}

DeclarationsByName header_declarations(std::vector<std::string> options) {
  const std::vector<std::string> extensions = all_extensions();
  options.append_range(extensions);
  options.insert(options.end(), {"-E", "-P", "-cl-no-stdinc"});
  const std::string header = run_clang(options, "#include <opencl-c.h>\n", true).out;
  DeclarationsByName declarations;
  std::string declaration;
  for (std::string_view rest = header; !rest.empty();) {
    const std::string_view line = trimmed(take_line(rest));
    if (line.starts_with('#')) continue;
    declaration.append(line).append("\n");
    if (line.ends_with(");")) declarations[declared_name(declaration)] += declaration;
    if (line.ends_with(';')) declaration.clear();
  }
  return declarations;
}

/// The names in Clang's errors about a function that it lacks, or lacks an overload of.
std::set<std::string> names_lacked(std::string_view messages) {
  std::set<std::string> names;
  for (const std::string_view start :
       {"implicit declaration of function '", "undeclared identifier '",
        "no matching function for call to '", "error: call to '"}) {
    for (std::size_t at = 0; (at = messages.find(start, at)) != std::string_view::npos;) {
      at += start.size();
      names.emplace(messages.substr(at, messages.find('\'', at) - at));
    }
  }
  return names;
}

}  // namespace

std::string missing_declarations(const UserSource& source, const std::string& prelude,
                                 const std::string& text) {
  std::vector<std::string> options = language_options(source);
  DeclarationsByName unused = header_declarations(options);
  // Drivers offer some functions of OpenCL C 2.0 in other versions too.
  unused.merge(header_declarations({"-cl-std=CL2.0"}));
  options.emplace_back("-fsyntax-only");
  std::string missing;
  // Clang stops after a few errors, so it is asked until it lacks nothing more.
  for (std::size_t known = SIZE_MAX; std::exchange(known, missing.size()) != missing.size();) {
    const std::string input = std::string(prelude).append(missing).append(text);
    for (const std::string& name : names_lacked(run_clang(options, input, false).messages))
      missing += std::exchange(unused[name], "");
  }
  return missing;
}

std::string hidden_declarations(const UserSource& source, const std::set<std::string>& names) {
  if (names.empty()) return "";
  std::string hidden;
  for (const auto& [name, declarations] : header_declarations(language_options(source))) {
    if (names.contains(name)) hidden += declarations;
  }
  return hidden;
}

}  // namespace clprec
