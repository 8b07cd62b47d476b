#include "host/trace/file.hpp"

#include "host/trace/step_bytes.hpp"

namespace clprec {

std::string record_of(std::string_view step) {
  RecordHeader header{.bytes = static_cast<std::uint32_t>(step.size()), .hash = short_hash(step)};
  header.check = header.due_check();
  return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(step);
}

std::string record_of(const Step& step) {
  std::string bytes;
  append_step(step, bytes);
  return record_of(bytes);
}

}  // namespace clprec
