#pragma once

#include <mutex>

namespace poolwise {

// A mutex that is never held across fork(), which waits for it. SQLite keeps a table of the locks
// that the process holds, and a child inherits the table but not the locks, so no fork may happen
// in the middle of a transaction.
class ForkSafeMutex {
 public:
  ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;
  ~ForkSafeMutex();

  void lock() { mutex_.lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace poolwise
