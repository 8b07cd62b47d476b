#include "host/runner/icd.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "host/os/file.hpp"
#include "host/os/system.hpp"
#include "host/support/file_guard.hpp"
#include "host/support/text_file.hpp"
#include "reference/numbers/text.hpp"

namespace clprec {
namespace {

namespace fs = std::filesystem;
using Origin = Icd::Origin;

constexpr std::size_t longest_icd_file = 65536;
constexpr const char* system_vendors = "/etc/OpenCL/vendors";

/// An .icd file names its library on its first line that is neither blank nor a comment.
Icd read_icd_file(const std::string& path, Origin origin) {
  guard_input(path, "a driver's .icd file");
  std::string text;
  try {
    text = read_all(decoded(limited(ByteSource::of_file(path), longest_icd_file)));
  } catch (const InputError& error) {
    return {path, "", origin, error.what()};
  }
  for (std::string_view rest = text; !rest.empty();) {
    const std::string library(trimmed(take_line(rest)));
    if (!library.empty() && library[0] != '#') return {path, library, origin};
  }
  return {path, "", origin, "it names no library"};
}

Icd from_path(const std::string& path, Origin origin) {
  std::error_code error;
  if (fs::is_directory(path, error)) {
    return {path, "", origin, "it is a directory; name an .icd file in it, or a driver library"};
  }
  if (os::first_bytes(path, 4) == "\177ELF") return {path, fs::absolute(path), origin};
  if (fs::is_regular_file(path, error) || path.ends_with(".icd"))
    return read_icd_file(path, origin);
  return {path, path, origin};  // dlopen searches for it, and says so if that fails.
}

void add_directory(const fs::path& directory, IcdOrder order, std::vector<Icd>& icds) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(directory, error)) {
    if (entry.path().extension() == ".icd") files.push_back(entry.path());
  }
  if (order == IcdOrder::by_name) std::sort(files.begin(), files.end());
  for (const auto& file : files) icds.push_back(read_icd_file(file, Origin::registered));
}

/// Containers often have NVIDIA's library but not its .icd file.
void add_unregistered_nvidia(std::vector<Icd>& icds) {
  const std::string name = "libnvidia-opencl.so.1";
  const auto is_nvidia = [](const Icd& icd) { return icd.library.contains("libnvidia-opencl"); };
  if (std::any_of(icds.begin(), icds.end(), is_nvidia)) return;
  std::error_code error;
  const std::string mounted = "/usr/local/nvidia/lib64/" + name;
  const std::string library = fs::exists(mounted, error) ? mounted : name;
  icds.push_back({library, library, Origin::guessed});
}

/// Follows the variables that the Khronos loader and ocl-icd read.
std::vector<Icd> registered_icds(IcdOrder order) {
  std::vector<Icd> icds;
  std::istringstream libraries(os::variable("OCL_ICD_FILENAMES"));
  for (std::string library; std::getline(libraries, library, ':');) {
    if (!library.empty()) icds.push_back(from_path(library, Origin::registered));
  }
  const std::string vendors = os::variable("OCL_ICD_VENDORS");
  const std::string other_directory = os::variable("OPENCL_VENDOR_PATH");
  const fs::path directory = other_directory.empty() ? system_vendors : other_directory;
  std::error_code error;
  if (vendors.empty()) {
    add_directory(directory, order, icds);
    if (other_directory.empty()) add_unregistered_nvidia(icds);
  } else if (fs::is_directory(vendors, error)) {
    add_directory(vendors, order, icds);
  } else {
    const bool in_directory = fs::exists(directory / vendors, error);
    icds.push_back(
        from_path(in_directory ? (directory / vendors).string() : vendors, Origin::registered));
  }
  return icds;
}

}  // namespace

std::vector<Icd> find_icds(const std::vector<std::string>& given, IcdOrder order) {
  std::vector<Icd> found = given.empty() ? registered_icds(order) : std::vector<Icd>{};
  for (const std::string& path : given) found.push_back(from_path(path, Origin::given));
  return found;
}

}  // namespace clprec
