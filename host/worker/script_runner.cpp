#include "host/worker/script_runner.hpp"

#include "host/support/stopwatch.hpp"
#include "host/worker/digest.hpp"

namespace clprec {

cl::NDRange range_of(const std::vector<std::size_t>& sizes) {
  if (sizes.empty()) return cl::NullRange;
  if (sizes.size() == 1) return {sizes[0]};
  return sizes.size() == 2 ? cl::NDRange(sizes[0], sizes[1])
                           : cl::NDRange(sizes[0], sizes[1], sizes[2]);
}

TaskResult ScriptRunner::run(std::string_view script, const std::function<void()>& alive) {
  TaskResult result{.seconds = {0}, .contents = {""}};
  try {
    while (!script.empty()) {
      perform(take_step(script).value(), result);
      alive();
    }
  } catch (const BuildFailure& failure) {
    return {.build_error = failure.what()};
  }
  result.read_bytes = result.contents[0].size();
  return result;
}

cl::Program ScriptRunner::build(const Step& step) {
  if (step.sources.size() == 1) return session_.build(step.sources[0].text, step.sources[0].name);
  std::vector<cl::Program> parts;
  try {
    for (const auto& [options, source] : step.sources)
      parts.emplace_back(session_.context(), source).compile(options.c_str());
    return cl::linkProgram(parts);
  } catch (const cl::Error& error) {
    throw BuildFailure(describe(error) + "\n" +
                       parts.back().getBuildInfo<CL_PROGRAM_BUILD_LOG>(session_.device()));
  }
}

void ScriptRunner::perform(const Step& step, TaskResult& result) {
  cl::CommandQueue& queue = session_.queue();
  const auto& [buffer, offset, bytes] = step.range;
  std::string& read = result.contents[0];
  switch (step.kind) {
    case StepKind::program:
      if (!programs_.contains(step.id)) programs_.emplace(step.id, build(step));
      break;
    case StepKind::create:
      buffers_[buffer] = cl::Buffer(session_.context(), CL_MEM_READ_WRITE, bytes);
      break;
    case StepKind::release:
      queue.finish();
      buffers_.erase(buffer);
      break;
    case StepKind::write:
      queue.enqueueWriteBuffer(buffers_.at(buffer), CL_TRUE, offset, bytes, step.text.data());
      break;
    case StepKind::fill:
      if (const cl_int status =
              clEnqueueFillBuffer(queue(), buffers_.at(buffer)(), step.text.data(),
                                  step.text.size(), offset, bytes, 0, nullptr, nullptr))
        throw cl::Error(status, "clEnqueueFillBuffer");
      break;
    case StepKind::copy:
      queue.enqueueCopyBuffer(buffers_.at(step.from.buffer), buffers_.at(buffer), step.from.offset,
                              offset, bytes);
      break;
    case StepKind::launch:
      result.seconds[0] += launch(step);
      break;
    case StepKind::read:
      read.resize(read.size() + bytes);
      queue.enqueueReadBuffer(buffers_.at(buffer), CL_TRUE, offset, bytes,
                              &read[read.size() - bytes]);
      break;
    case StepKind::digest: {
      const RangeDigest found = digest(step);
      read.append(reinterpret_cast<const char*>(&found), sizeof found);
      break;
    }
    default:
      break;
  }
}

double ScriptRunner::launch(const Step& step) {
  cl::Kernel& kernel = kernels_[{step.id, step.text}];
  if (kernel() == nullptr) kernel = cl::Kernel(programs_.at(step.id), step.text.c_str());
  std::vector<cl::Buffer> parts;
  for (cl_uint i = 0; i < step.arguments.size(); ++i) {
    const auto& [range, value] = step.arguments[i];
    if (!value.empty()) {
      kernel.setArg(i, value.size(), value.data());
    } else if (range.buffer == 0) {
      kernel.setArg(i, range.bytes != 0 ? range.bytes : sizeof(cl_mem), nullptr);
    } else if (range.offset == 0) {
      kernel.setArg(i, buffers_.at(range.buffer));
    } else {
      const cl_buffer_region region{range.offset, range.bytes};
      kernel.setArg(
          i, parts.emplace_back(
                 buffers_.at(range.buffer)
                     .createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region)));
    }
  }
  const Stopwatch stopwatch;
  cl::Event event;
  session_.queue().enqueueNDRangeKernel(kernel, range_of(step.first_item), range_of(step.global),
                                        range_of(step.local), nullptr, &event);
  event.wait();
  const double seconds = seconds_of(event);
  return seconds > 0 ? seconds : stopwatch.seconds();
}

RangeDigest ScriptRunner::digest(const Step& step) {
  const cl::Buffer& buffer = buffers_.at(step.range.buffer);
  void* bytes = session_.queue().enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ, step.range.offset,
                                                  step.range.bytes);
  const RangeDigest found = digest_of({static_cast<char*>(bytes), step.range.bytes}, step.id);
  session_.queue().enqueueUnmapMemObject(buffer, bytes);
  return found;
}

}  // namespace clprec
