#include "host/source/preprocess.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/source/clang.hpp"
#include "host/support/terminal.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/characters.hpp"

namespace clprec {
namespace {

/// Whether a line is the #define of one of `names`.
bool defines_one_of(std::string_view line, const std::set<std::string>& names) {
  const std::string_view rest = trimmed(after_directive(line, "define"));
  return names.contains({rest.begin(), std::find_if_not(rest.begin(), rest.end(), is_word)});
}

/// Adds to `names` the words in each #if, #ifdef and #elif, and in the #define of each name that it
/// holds already. The words of a line with ## also go into `pasted`.
void add_tested(std::string_view text, std::set<std::string>& names,
                std::set<std::string>& pasted) {
  for (bool goes_on = false; !text.empty();) {
    std::string_view line = take_line(text);
    if (!goes_on && after_directive(line, "if").empty() && after_directive(line, "elif").empty() &&
        !defines_one_of(line, names))
      continue;
    bool is_directive = !std::exchange(goes_on, trimmed(line).ends_with('\\'));
    line = line.substr(0, line.find("//"));
    for (auto start = std::find_if(line.begin(), line.end(), is_word); start != line.end();) {
      const auto end = std::find_if_not(start, line.end(), is_word);
      if (!std::exchange(is_directive, false) && !is_digit(*start)) {
        names.emplace(start, end);
        if (line.contains("##")) pasted.emplace(start, end);
      }
      start = std::find_if(end, line.end(), is_word);
    }
  }
}

std::vector<std::string> preprocessor_options(const UserSource& source) {
  std::vector<std::string> words = language_options(source);
  words.insert(words.end(), {"-E", "-cl-no-stdinc"});
  for (const auto& [name, value] : source.device_macros) {
    words.push_back("-U" + name);
    // A macro whose value is no number is defined as itself: #if can compare only numbers, and the
    // text keeps the name.
    if (value) words.push_back(fmt::format("-D{}={}", name, is_digit((*value)[0]) ? *value : name));
  }
  for (const auto& [test, names] : source.device_features) {
    words.insert(words.end(),
                 {"-Wno-builtin-macro-redefined", fmt::format("-D{0}(x)=clprec{0}_##x", test)});
    for (const std::string& name : names) words.push_back(fmt::format("-Dclprec{}_{}", test, name));
  }
  for (const std::string& macro : source.options.macros) words.push_back("-D" + unquoted(macro));
  for (const auto& folder : source.options.folders) words.push_back("-I" + folder.string());
  for (const auto& [file, other] : source.stand_ins)
    words.insert(words.end(),
                 {"-Xclang", "-remap-file", "-Xclang", fmt::format("{};{}", file, other)});
  return words;
}

/// Undoes the escapes with which Clang writes a file's name in a string literal.
std::string unescaped(std::string_view literal) {
  std::string text;
  for (std::size_t i = 0; i < literal.size(); ++i) {
    if (literal[i] != '\\' || ++i == literal.size()) {
      text += literal[std::min(i, literal.size() - 1)];
    } else if (is_digit(literal[i])) {
      text += static_cast<char>(std::stoi(std::string(literal.substr(i, 3)), nullptr, 8));
      i += 2;
    } else {
      text += literal[i] == 't'   ? '\t'
              : literal[i] == 'n' ? '\n'
              : literal[i] == 'r' ? '\r'
                                  : literal[i];
    }
  }
  return text;
}

/// A #line directive. It has no octal escape, which the newest Clangs reject there.
std::string line_directive(const SourceLine& line) {
  std::string name;
  for (const char c : line.file) {
    if (std::string_view("\"\\?\n\r").find(c) != std::string_view::npos) name += '\\';
    name += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
  }
  return fmt::format("#line {} \"{}\"\n", line.number, name);
}

}  // namespace

std::string UserSource::named_text() const { return line_directive({path, 1}) + text + "\n"; }

const Origin* UserSource::origin_of(const SourceLine& line) const {
  const auto found = origins.find(line.file);
  if (found == origins.end() || line.number - 1 >= found->second.size()) return nullptr;
  const Origin& origin = found->second[line.number - 1];
  return origin.line.file.empty() ? nullptr : &origin;
}

UserSource read_source(const std::string& path, BuildOptions options) {
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  options.folders.push_back(folder.empty() ? "." : folder);
  UserSource source{path, "", std::move(options)};
  source.text = about_file(path, [&] { return read_text(path, largest_source, &source.bytes); });
  return source;
}

Conditions::Conditions(const std::string& source, const IncludedFiles& included) {
  std::set<std::string> pasted;
  for (std::size_t known = SIZE_MAX; std::exchange(known, names.size()) != names.size();) {
    add_tested(source, names, pasted);
    for (const auto& [path, text] : included.texts) add_tested(text, names, pasted);
  }
  for (const char* test :
       {"__has_builtin", "__has_attribute", "__has_feature", "__has_extension"}) {
    if (names.contains(test)) feature_tests.insert(test);
  }
  // These are operators of the preprocessor.
  std::erase_if(names, [](const std::string& name) {
    return name == "defined" || name == "_Pragma" || name.starts_with("__has_") ||
           name.starts_with("__is_");
  });
  for (const std::string& name : std::set(names)) {
    for (const std::string& part : pasted) names.insert({part + name, name + part});
  }
}

std::vector<std::string> language_options(const UserSource& source) {
  const BuildOptions& options = source.options;
  const int version =
      source.language ? source.language->version : 100 * std::atoi(options.standard().c_str());
  // Clang 14 knows no later version than 3.0, and drivers accept much of 1.2 in earlier ones.
  std::vector<std::string> words{version >= 300   ? "-cl-std=CL3.0"
                                 : version >= 200 ? "-cl-std=CL2.0"
                                                  : "-cl-std=CL1.2"};
  for (const std::string feature : language_features) {
    if (version >= 300 && source.language && !source.language->features.contains(feature))
      words.insert(words.end(), {"-Xclang", "-cl-ext=-" + feature});
  }
  for (const char* flag : {"-cl-single-precision-constant", "-cl-fast-relaxed-math"}) {
    if (options.has(flag)) words.emplace_back(flag);
  }
  return words;
}

Preprocessed::Preprocessed(const UserSource& source) {
  const ClangOutput output = run_clang(preprocessor_options(source), source.named_text(), false);
  if (!output.succeeded) throw ClangFailure("Clang cannot read the source: " + output.messages);
  SourceLine place;
  for (std::string_view rest = output.out; !rest.empty();) {
    const std::string_view line = take_line(rest);
    // A line marker, such as # 12 "file" 2, gives the place of the next line.
    if (const std::size_t open = line.find('"'); line.starts_with("# ") && open < line.size()) {
      const std::size_t close = line.rfind('"');
      const std::string last_file = place.file;
      place = {unescaped(line.substr(open + 1, close - open - 1)),
               std::strtoull(line.data() + 2, nullptr, 10)};
      if (place.file.starts_with('<')) continue;
      // Within a statement, a parenthesis or comma of the file's name would be taken for code.
      text +=
          place.file == last_file ? fmt::format("#line {}\n", place.number) : line_directive(place);
      continue;
    }
    if (!trimmed(line).empty()) lines[text.size()] = place;
    if (const Origin* origin = source.origin_of(place)) origins_[text.size()] = origin->line;
    ++place.number;
    text.append(line).append("\n");
  }
}

const SourceLine& Preprocessed::line_at(std::size_t offset) const {
  const auto next = lines.upper_bound(offset);
  const auto& [start, line] = *(next == lines.begin() ? next : std::prev(next));
  const auto origin = origins_.find(start);
  return origin != origins_.end() ? origin->second : line;
}

std::set<std::string> Preprocessed::files() const {
  std::set<std::string> names;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view marker = after_directive(take_line(rest), "line");
    if (const std::size_t open = marker.find('"'); open != std::string_view::npos)
      names.insert(unescaped(marker.substr(open + 1, marker.size() - open - 2)));
  }
  return names;
}

std::vector<std::string_view> contraction_pragmas(std::string_view text) {
  std::vector<std::string_view> pragmas;
  while (!text.empty()) {
    const std::string_view pragma = after_directive(take_line(text), "pragma");
    if (pragma.contains("FP_CONTRACT")) pragmas.push_back(pragma);
  }
  return pragmas;
}

}  // namespace clprec
