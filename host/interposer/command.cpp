#include "host/interposer/command.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <set>
#include <span>

#include "host/interposer/host_memory.hpp"

namespace clprec::interposer {
namespace {

Event retained_event(cl_event event) {
  real(event).clRetainEvent(event);
  return owned_event(event);
}

/// Keeps the actions of commands that cannot start before the program sets a user event.
class HeldCommands {
 public:
  void open(cl_event user_event) {
    Event kept = retained_event(user_event);
    const std::lock_guard lock(mutex_);
    open_[user_event] = std::move(kept);
    is_needed_ = true;
  }

  /// Returns false, and leaves the actions, if the command waits for no user event.
  bool hold(const Command& command, cl_event event, std::vector<std::function<void()>>& actions) {
    if (!is_needed_) return false;
    Held held{runs_in_order(command.queue) ? command.queue : nullptr,
              event != nullptr ? retained_event(event) : nullptr};
    const std::span waits(command.wait_list, command.wait_count);
    const std::lock_guard lock(mutex_);
    for (cl_event wait : waits) {
      if (open_.contains(wait)) held.blockers.insert(wait);
    }
    for (const Held& earlier : held_) {
      if ((held.queue != nullptr && held.queue == earlier.queue) ||
          std::ranges::contains(waits, earlier.event.get()))
        held.blockers.insert(earlier.blockers.begin(), earlier.blockers.end());
    }
    if (held.blockers.empty()) return false;
    held.actions = std::move(actions);
    held_.push_back(std::move(held));
    return true;
  }

  void close(cl_event user_event, bool has_failed) {
    // These outlive the lock, since releasing an event calls the driver.
    std::list<Held> released;
    decltype(open_)::node_type closed;
    const std::lock_guard lock(mutex_);
    closed = open_.extract(user_event);
    for (auto next = held_.begin(); next != held_.end();) {
      const auto held = next++;
      if (held->blockers.erase(user_event) != 0 && has_failed)
        log_gap("commands that a failed user event cancelled");
      if (!held->blockers.empty()) continue;
      for (const auto& action : held->actions) action();
      released.splice(released.end(), held_, held);
    }
    is_needed_ = !open_.empty();
  }

 private:
  struct Held {
    /// Null if the queue runs its commands in any order.
    cl_command_queue queue;
    Event event;
    /// The open user events that it waits for, directly or not.
    std::set<cl_event> blockers{};
    std::vector<std::function<void()>> actions{};
  };

  std::mutex mutex_;
  std::atomic<bool> is_needed_ = false;
  std::map<cl_event, Event> open_;
  std::list<Held> held_;
};

using EventCallback = void (*)(cl_event, cl_int, void*);

cl_int set_event_callback(cl_event event, cl_int when, EventCallback notify, void* data) {
  if (notify == nullptr) return real(event).clSetEventCallback(event, when, notify, data);
  using Waiting = std::pair<EventCallback, void*>;
  const EventCallback catch_up_and_notify = [](cl_event ended, cl_int status, void* waiting) {
    const std::unique_ptr<Waiting> own(static_cast<Waiting*>(waiting));
    catch_up();
    own->first(ended, status, own->second);
  };
  auto* waiting = new Waiting(notify, data);
  const cl_int status = real(event).clSetEventCallback(event, when, catch_up_and_notify, waiting);
  if (status != CL_SUCCESS) delete waiting;
  return status;
}

}  // namespace

Event owned_event(cl_event event) {
  return {event, [](cl_event gone) { real(gone).clReleaseEvent(gone); }};
}

cl_int status_of(const Event& event) {
  cl_int status = CL_INVALID_EVENT;
  real(event.get())
      .clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                      nullptr);
  return status;
}

bool runs_in_order(cl_command_queue queue) {
  cl_command_queue_properties properties = 0;
  real(queue).clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                                    nullptr);
  return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

bool Command::send() {
  std::vector<cl_event> waits;
  if (!added_waits_.empty()) waits.assign(wait_list, wait_list + wait_count);
  for (const Event& added : added_waits_) waits.push_back(added.get());
  cl_event own = nullptr;
  cl_event* event = event_ != nullptr || followers_.empty() ? event_ : &own;
  is_sent_ = waits.empty() ? sender_(wait_count, wait_list, event)
                           : sender_(static_cast<cl_uint>(waits.size()), waits.data(), event);
  if (!is_sent_ || followers_.empty()) return is_sent_;
  const Event kept = event_ == nullptr ? owned_event(own) : retained_event(*event_);
  for (const auto& follower : followers_) follower(kept);
  return true;
}

void Command::finish() {
  if (!is_sent_) return;
  if (!blocks && only<HeldCommands>().hold(*this, event_ != nullptr ? *event_ : nullptr, actions_))
    return;
  for (const auto& action : actions_) action();
  if (blocks) catch_up();
}

void catch_up() {
  collect_snapshots();
  settle_watches();
}

void hook_events(Table& table) {
  follow<&Table::clCreateUserEvent>(
      table, [](cl_event made, auto...) { only<HeldCommands>().open(made); });
  table.clSetUserEventStatus = [](cl_event event, cl_int status) {
    if (status <= CL_COMPLETE) only<HeldCommands>().close(event, status < 0);
    return real(event).clSetUserEventStatus(event, status);
  };
  table.clSetEventCallback = set_event_callback;
  const auto has_waited = [](auto...) { catch_up(); };
  follow<&Table::clFinish>(table, has_waited);
  follow<&Table::clGetEventInfo>(table, has_waited);
  table.clWaitForEvents = [](cl_uint count, const cl_event* list) {
    const cl_int status =
        real(count != 0 && list != nullptr ? *list : nullptr).clWaitForEvents(count, list);
    catch_up();
    return status;
  };
  // These log nothing, but later commands may wait for a user event through them.
  const auto only_waits = [](Command& command, auto...) { command.send(); };
  take_over<&Table::clEnqueueMarkerWithWaitList>(table, only_waits);
  take_over<&Table::clEnqueueBarrierWithWaitList>(table, only_waits);
  take_over<&Table::clEnqueueMigrateMemObjects>(table, only_waits);
}

}  // namespace clprec::interposer
