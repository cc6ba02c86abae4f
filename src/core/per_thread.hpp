// State that each thread has its own copy of.
#pragma once

#include <pthread.h>

#include <memory>
#include <new>

namespace tandem::core {

/// This thread's T, made on first use. Unlike a thread_local with a destructor, it is still there for calls
/// from exit handlers; and unlike a static's guard, pthread_once cannot be found held by a forked child.
template <class T>
T& per_thread() {
  static constinit pthread_once_t once = PTHREAD_ONCE_INIT;
  static constinit pthread_key_t key{};
  static constinit int status = 0;
  pthread_once(&once,
               [] { status = pthread_key_create(&key, [](void* old) { delete static_cast<T*>(old); }); });
  if (status != 0) throw std::bad_alloc();

  if (void* const existing = pthread_getspecific(key)) return *static_cast<T*>(existing);
  auto fresh = std::make_unique<T>();
  if (pthread_setspecific(key, fresh.get()) != 0) throw std::bad_alloc();
  return *fresh.release();
}

}  // namespace tandem::core
