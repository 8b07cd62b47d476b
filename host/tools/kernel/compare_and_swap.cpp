#include "host/tools/kernel/compare_and_swap.hpp"

#include <algorithm>

#include "host/source/tokens.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

/// Null for the kernel's own file.
const std::string* included_text(const UserKernel& kernel, const OclgrindAccess& access) {
  for (const auto& [path, text] : kernel.included) {
    if (path.filename() == access.file) return &text;
  }
  return nullptr;
}

std::size_t offset_of(std::string_view text, const OclgrindAccess& access) {
  std::string_view rest = text;
  for (std::size_t line = 1; line < access.line; ++line) take_line(rest);
  return std::min(text.size() - rest.size() + std::max<std::size_t>(access.column, 1) - 1,
                  text.size());
}

/// The variable that the assignment at `sign` sets: `old` in `old.bits = *p`.
std::string assigned_at(const std::vector<std::string>& tokens, std::size_t sign) {
  while (sign >= 3 && tokens[sign - 2] == ".") sign -= 2;
  return sign > 0 ? tokens[sign - 1] : "";
}

/// Follows the value of the first statement through assignments, to a swap's second argument.
bool flows_into_swap(const std::vector<std::string>& tokens) {
  std::set<std::string> holders;
  std::string target;
  bool is_first = true;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].ends_with("_cmpxchg")) {
      const auto comma = std::find(tokens.begin() + i, tokens.end(), ",");
      const auto end = std::find(comma == tokens.end() ? comma : comma + 1, tokens.end(), ",");
      return std::any_of(comma, end,
                         [&holders](const std::string& word) { return holders.contains(word); });
    }
    if (tokens[i] == "=") target = assigned_at(tokens, i);
    if (tokens[i] == ";") {
      target.clear();
      is_first = false;
    }
    if (!target.empty() && (is_first || holders.contains(tokens[i]))) holders.insert(target);
  }
  return false;
}

}  // namespace

std::optional<OclgrindAccess> read_for_swap(const UserKernel& kernel,
                                            const OclgrindReport& report) {
  if (!report.heading.starts_with("Read-write") || report.accesses.size() != 2) return std::nullopt;
  const auto is_swap = [](const OclgrindAccess& access) {
    return access.instruction.find("_cmpxchg") != std::string::npos;
  };
  const OclgrindAccess& swap = report.accesses[is_swap(report.accesses[0]) ? 0 : 1];
  const OclgrindAccess& read = report.accesses[is_swap(report.accesses[0]) ? 1 : 0];
  if (!is_swap(swap) || read.file != swap.file || read.line == 0) return std::nullopt;
  const std::string* included = included_text(kernel, read);
  const std::string& text = included != nullptr ? *included : kernel.source;
  const std::size_t start = offset_of(text, read);
  const std::size_t end = offset_of(text, swap);
  if (start > end) return std::nullopt;
  // Both are at one place if a macro holds the whole loop.
  if (start == end) {
    const auto holds_loop = [](const Definition& macro) {
      const auto body = std::find(macro.tokens.begin(), macro.tokens.end(), "do");
      return macro.is_macro() && std::any_of(body, macro.tokens.end(), [](const std::string& word) {
               return word.ends_with("_cmpxchg");
             });
    };
    const auto& definitions = kernel.reach.definitions;
    return std::any_of(definitions.begin(), definitions.end(), holds_loop) ? std::optional(read)
                                                                           : std::nullopt;
  }
  const std::size_t statement = text.find_last_of(";{}", start) + 1;
  return flows_into_swap(tokens_in(text.substr(statement, text.find(';', end) - statement)))
             ? std::optional(read)
             : std::nullopt;
}

UserKernel with_atomic_reads(UserKernel kernel, const std::vector<OclgrindAccess>& reads) {
  std::string& text = kernel.source;
  std::set<std::size_t, std::greater<>> signs;
  for (const OclgrindAccess& read : reads) {
    const std::size_t sign = text.find_last_of("=;", offset_of(text, read));
    const bool is_assigned =
        included_text(kernel, read) == nullptr && sign != std::string::npos && text[sign] == '=';
    if (is_assigned) signs.insert(sign);
  }
  for (const std::size_t sign : signs) {
    text.insert(std::min(text.find(';', sign), text.size()), ")");
    text.insert(sign + 1, "clprec_read(");
  }
  std::string prelude = "#define clprec_read(place) clprec_read_at(&(place))\n";
  for (const char* space : {"global", "local"}) {
    for (const std::string type : {"int", "uint", "float", "long", "ulong", "double"}) {
      const bool is_wide = type == "double" || type.ends_with("long");
      prelude += fmt::format(
          "__attribute__((overloadable)) {1} clprec_read_at(const volatile {0} {1}* p) {{ return "
          "as_{1}(atom_add((volatile {0} {2}*)p, 0)); }}\n",
          space, type, is_wide ? "ulong" : "uint");
    }
  }
  kernel.prelude = prelude;
  return kernel;
}

}  // namespace clprec
