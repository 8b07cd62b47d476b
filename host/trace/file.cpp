#include "host/trace/file.hpp"

#include <cstring>

namespace clprec {

std::string record_of(const Step& step) {
  RecordHeader header;
  std::string record(sizeof header, '\0');
  append_step(step, record);
  header.bytes = static_cast<std::uint32_t>(record.size() - sizeof header);
  header.hash = short_hash(std::string_view(record).substr(sizeof header));
  header.check = header.due_check();
  std::memcpy(record.data(), &header, sizeof header);
  return record;
}

}  // namespace clprec
