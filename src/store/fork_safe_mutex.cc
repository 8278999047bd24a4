#include "store/fork_safe_mutex.h"

#include <pthread.h>

#include <set>

namespace poolwise {
namespace {

struct Registry {
  std::mutex mutex;
  std::set<std::mutex*> mutexes;
};

Registry& TheRegistry();

void LockAll() {
  TheRegistry().mutex.lock();
  for (std::mutex* mutex : TheRegistry().mutexes) mutex->lock();
}

void UnlockAll() {
  for (std::mutex* mutex : TheRegistry().mutexes) mutex->unlock();
  TheRegistry().mutex.unlock();
}

// It is never destroyed, because a pool may outlive the static objects.
Registry& TheRegistry() {
  static Registry& registry = *new Registry;
  [[maybe_unused]] static const int registered = pthread_atfork(LockAll, UnlockAll, UnlockAll);
  return registry;
}

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  const std::scoped_lock lock(TheRegistry().mutex);
  TheRegistry().mutexes.insert(&mutex_);
}

ForkSafeMutex::~ForkSafeMutex() {
  const std::scoped_lock lock(TheRegistry().mutex);
  TheRegistry().mutexes.erase(&mutex_);
}

}  // namespace poolwise
