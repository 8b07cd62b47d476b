#include "host/support/arrays/array.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "host/support/arrays/formats.hpp"
#include "host/support/text_file.hpp"

namespace clprec {
namespace {

/// Puts the file's name before each error.
class NamedReader : public ArrayReader {
 public:
  NamedReader(std::string path, std::unique_ptr<ArrayReader> inner)
      : path_(std::move(path)), inner_(std::move(inner)) {
    info = inner_->info;
  }

  std::size_t read(std::span<double> values) override {
    const std::size_t count = about_file(path_, [&] { return inner_->read(values); });
    if (count < values.size()) info = inner_->info;
    return count;
  }

 private:
  std::string path_;
  std::unique_ptr<ArrayReader> inner_;
};

std::unique_ptr<ArrayReader> reader_for(const std::string& path, const std::string& suffix,
                                        const std::vector<std::string>& columns) {
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) throw InputError(fmt::format("cannot read it: {}", std::strerror(errno)));
  Source source(file);
  if (source.ahead().starts_with(npy_magic)) {
    auto reader = npy_reader(std::move(source));
    if (!suffix.empty() && suffix != reader->info.element->name)
      throw InputError(fmt::format("it is a NumPy array of {}, so ':{}' does not apply",
                                   reader->info.element->name, suffix));
    return reader;
  }
  if (const Element* element = find_element(suffix)) {
    const std::string_view start = source.ahead();
    if (start.size() >= 16 && start.find('\n') != std::string_view::npos &&
        start.find_first_not_of("0123456789+-.,;eE \t\r\n") == std::string_view::npos)
      throw InputError(fmt::format("it is text, but ':{}' is for raw binary", suffix));
    return raw_reader(std::move(source), *element);
  }
  if (source.ahead().starts_with("PK\3\4") || source.ahead().starts_with("\x1f\x8b"))
    throw InputError(
        "it is an archive, such as .npz, .xlsx or .gz; unpack it, or save it as .npy or CSV");
  TextOptions options{.columns = columns};
  if (suffix == "csv" || suffix == "decimal-comma") {
    options.comma =
        suffix == "csv" ? TextOptions::Comma::separates : TextOptions::Comma::marks_decimals;
  } else if (!suffix.empty()) {
    options = {.columns = {suffix}, .needs_header = true};
  }
  return text_reader(std::move(source), options);
}

}  // namespace

Source::Source(std::FILE* file) : file_(file, std::fclose) {
  std::string start(4096, '\0');
  start.resize(read(start.data(), start.size()));
  ahead_ = std::move(start);
}

std::size_t Source::read(char* bytes, std::size_t count) {
  const std::size_t early = ahead().copy(bytes, count);
  used_ += early;
  const std::size_t rest =
      early < count ? std::fread(bytes + early, 1, count - early, file_.get()) : 0;
  if (std::ferror(file_.get()) != 0)
    throw InputError(fmt::format("cannot read it: {}", std::strerror(errno)));
  return early + rest;
}

std::uint64_t Source::size() const {
  struct stat status {};
  return fstat(descriptor(), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

const Element* find_element(std::string_view name) {
  const auto* found = std::find_if(elements.begin(), elements.end(),
                                   [name](const Element& e) { return e.name == name; });
  return found != elements.end() ? found : nullptr;
}

std::string array_path(const std::string& name) {
  std::error_code error;
  return std::filesystem::exists(name, error) ? name : name.substr(0, name.rfind(':'));
}

std::unique_ptr<ArrayReader> open_array(const std::string& name,
                                        const std::vector<std::string>& columns) {
  const std::string path = array_path(name);
  const std::string suffix = path == name ? "" : name.substr(path.size() + 1);
  return std::make_unique<NamedReader>(
      path, about_file(path, [&] { return reader_for(path, suffix, columns); }));
}

Array load_array(const std::string& name, const std::vector<std::string>& columns) {
  const auto reader = open_array(name, columns);
  const auto check = [&name](std::size_t count) {
    if (count > most_loaded_values)
      throw InputError(name + ": it has more than the limit of 2^28 values");
  };
  std::size_t expected = 1;
  for (const std::size_t size : reader->info.shape) expected *= size;
  check(expected);
  std::vector<double> values;
  constexpr std::size_t piece = 1 << 16;
  values.reserve(expected + piece);
  for (std::size_t count = piece; count == piece; check(values.size())) {
    values.resize(values.size() + piece);
    count = reader->read(std::span(values).last(piece));
    values.resize(values.size() - piece + count);
  }
  if (values.empty()) throw InputError(name + ": it holds no numbers");
  return {reader->info, std::move(values)};
}

std::string shape_text(const std::vector<std::size_t>& shape) {
  return shape.empty() ? "1" : fmt::format("{}", fmt::join(shape, " x "));
}

}  // namespace clprec
