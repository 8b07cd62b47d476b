// The worker's side of a task.
#pragma once

#include <functional>
#include <map>

#include "host/model/task.hpp"
#include "host/worker/script_runner.hpp"

namespace clprec {

class TaskRunner {
 public:
  explicit TaskRunner(Session& session) : session_(session), scripts_(session) {}

  /// Calls `alive` after each step. Throws cl::Error.
  TaskResult run(const Task& task, const std::function<void()>& alive);

 private:
  void describe(cl::Program program, const Task& task, TaskResult& result) const;
  void prepare(const std::vector<TaskBuffer>& buffers);
  double launch(const cl::Program& program, const TaskLaunch& launch);

  Session& session_;
  ScriptRunner scripts_;
  /// By source and options.
  std::map<std::pair<std::string, std::string>, cl::Program> programs_;
  std::vector<cl::Buffer> buffers_;
};

}  // namespace clprec
