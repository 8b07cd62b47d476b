// The worker's side of a replay: runs steps, and keeps their buffers and programs.
#pragma once

#include <functional>
#include <map>

#include "host/model/task.hpp"
#include "host/trace/step.hpp"
#include "host/worker/session.hpp"

namespace clprec {

/// No sizes leave the choice to the driver.
cl::NDRange range_of(const std::vector<std::size_t>& sizes);

class ScriptRunner {
 public:
  explicit ScriptRunner(Session& session) : session_(session) {}

  /// Calls `alive` after each step. Throws cl::Error.
  TaskResult run(std::string_view script, const std::function<void()>& alive);

 private:
  cl::Program build(const Step& step);
  void perform(const Step& step, TaskResult& result);
  double launch(const Step& step);
  RangeDigest digest(const Step& step);

  Session& session_;
  std::map<std::uint64_t, cl::Buffer> buffers_;
  std::map<std::uint64_t, cl::Program> programs_;
  std::map<std::pair<std::uint64_t, std::string>, cl::Kernel> kernels_;
};

}  // namespace clprec
