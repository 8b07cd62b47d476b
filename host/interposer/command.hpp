// A call that puts a command in a queue, and the order in which commands are logged. That is the
// order of the calls, except that a command which waits for a user event is logged when the event
// is set. The recorder never makes a call block.
#pragma once

#include <functional>
#include <memory>
#include <tuple>

#include "host/interposer/dispatch.hpp"

namespace clprec::interposer {

/// Holds a reference to an event.
using Event = std::shared_ptr<_cl_event>;
/// Takes over a reference that the caller has.
Event owned_event(cl_event event);
/// CL_COMPLETE or less once the command has ended.
cl_int status_of(const Event& event);
bool runs_in_order(cl_command_queue queue);

class Command {
 public:
  /// Makes the driver's call with this wait list and event, and says whether it succeeded.
  using Sender = std::function<bool(cl_uint count, const cl_event* list, cl_event* event)>;

  Command(cl_command_queue on, cl_uint count, const cl_event* list, cl_event* event, Sender sender)
      : queue(on), wait_count(count), wait_list(list), event_(event), sender_(std::move(sender)) {}

  /// Makes the call. A hook does so exactly once.
  bool send();
  /// Before `send`: makes the command wait for one of the recorder's own.
  void wait_for(Event event) { added_waits_.push_back(std::move(event)); }
  /// Before `send`: has `action` called with the command's event, if the call succeeds.
  void with_event(std::function<void(const Event&)> action) {
    followers_.push_back(std::move(action));
  }
  /// Has `action` called when it is the command's turn in the trace, if the call succeeds. It must
  /// not call the driver.
  void in_turn(std::function<void()> action) { actions_.push_back(std::move(action)); }
  void log(Step step) {
    in_turn([step = std::move(step)] { log_step(step); });
  }
  /// Runs those actions, or keeps them for later. It is called after the hook.
  void finish();

  cl_command_queue queue;
  /// The program's own wait list.
  cl_uint wait_count;
  const cl_event* wait_list;
  /// A hook sets this if the call returns only when the command has ended.
  bool blocks = false;
  /// What a call that maps memory has returned.
  void* mapped = nullptr;

 private:
  cl_event* event_;
  Sender sender_;
  bool is_sent_ = false;
  std::vector<Event> added_waits_;
  std::vector<std::function<void(const Event&)>> followers_;
  std::vector<std::function<void()>> actions_;
};

/// Logs what has become visible to the program. It is called wherever the program may learn that a
/// command has ended, before it does.
void catch_up();

template <auto entry, class Hook, class Result, class... Rest>
void take_over_with(Result (*&slot)(cl_command_queue, Rest...), Hook /*hook*/) {
  slot = [](cl_command_queue queue, Rest... rest) {
    // The wait list and the event come last, but before the status of a call that maps.
    constexpr std::size_t waits = sizeof...(Rest) - (std::is_pointer_v<Result> ? 4 : 3);
    std::tuple<Rest...> arguments(rest...);
    auto events = std::tie(std::get<waits>(arguments), std::get<waits + 1>(arguments),
                           std::get<waits + 2>(arguments));
    Result result{};
    Command command(queue, std::get<0>(events), std::get<1>(events), std::get<2>(events),
                    [&](cl_uint count, const cl_event* list, cl_event* event) {
                      events = std::tuple(count, list, event);
                      result = std::apply(real(queue).*entry,
                                          std::tuple_cat(std::tuple(queue), arguments));
                      if constexpr (std::is_pointer_v<Result>) {
                        return (command.mapped = result) != nullptr;
                      } else {
                        return result == CL_SUCCESS;
                      }
                    });
    Hook()(command, rest...);
    command.finish();
    return result;
  };
}

/// Has each call of an entry go to `hook`, which gets a `Command` and the arguments after the
/// queue.
template <auto entry, class Hook>
void take_over(Table& table, Hook hook) {
  if (table.*entry != nullptr) take_over_with<entry>(table.*entry, hook);
}

}  // namespace clprec::interposer
