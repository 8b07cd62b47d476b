#include "host/runner/run_task.hpp"

#include "reference/formula/exact_value.hpp"
#include "reference/numbers/column.hpp"

namespace clprec {

TaskResult run_task(const Target& target, const Task& task) {
  WorkerProcess& worker = *target.worker;
  worker.send({.platform = target.platform,
               .device = target.device,
               .settings = {},
               .jobs = {},
               .task = task});
  for (const TaskBuffer& buffer : task.buffers) {
    if (buffer.start == TaskBuffer::Start::given) worker.send_bytes(buffer.content);
  }
  Event event = worker.receive();
  while (!event.task) event = worker.receive();
  for (std::size_t i = 0; event.task->build_error.empty() && i < task.buffers.size(); ++i)
    event.task->contents.push_back(worker.receive_bytes(task.is_script ? event.task->read_bytes
                                                        : task.buffers[i].is_read
                                                            ? task.buffers[i].bytes
                                                            : 0));
  return std::move(*event.task);
}

TaskResult run_internal_task(const Target& target, const Task& task) {
  TaskResult result = run_task(target, task);
  if (!result.build_error.empty()) throw WorkerLost(result.build_error, WorkerLost::Kind::failure);
  return result;
}

std::size_t group_size_for(const Target& target, const std::string& source, std::size_t most) {
  for (const KernelInfo& kernel : run_internal_task(target, {source}).kernels)
    most = std::min({most, kernel.largest_group, kernel.longest_sides.at(0)});
  return std::bit_floor(std::max<std::size_t>(most, 1));
}

std::string packed(const Format& format, std::span<const double> values) {
  std::string bytes(values.size() * format.bytes, '\0');
  auto* column = reinterpret_cast<std::byte*>(bytes.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = nearest_in(format, values[i]);
    format.type == Type::f32 ? store(column, i, static_cast<float>(value))
                             : store_bits(column, format.bytes, i, format.encode(value));
  }
  return bytes;
}

std::vector<double> unpacked(const Format& format, std::string_view bytes) {
  std::vector<double> values(bytes.size() / format.bytes);
  decode_column(Kind::real, format, reinterpret_cast<const std::byte*>(bytes.data()), values.size(),
                values.data());
  return values;
}

}  // namespace clprec
