// Numbered turns for threads. They run in parallel, but a turn can wait until all earlier ones have
// ended.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <set>

namespace clprec {

struct Turns {
  std::mutex mutex;
  std::condition_variable changed;
  std::uint64_t next = 0;
  std::set<std::uint64_t> open;
};

/// Takes the next number, and ends its turn when it is destroyed.
class Turn {
 public:
  explicit Turn(Turns& turns) : turns_(turns) {
    const std::lock_guard lock(turns.mutex);
    number = turns.next++;
    turns.open.insert(number);
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() {
    const std::lock_guard lock(turns_.mutex);
    turns_.open.erase(number);
    turns_.changed.notify_all();
  }

  void wait_for_earlier() const {
    std::unique_lock lock(turns_.mutex);
    turns_.changed.wait(lock, [this] { return *turns_.open.begin() == number; });
  }

  std::uint64_t number = 0;

 private:
  Turns& turns_;
};

}  // namespace clprec
