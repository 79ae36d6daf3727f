//===- Progress.h - What a long command is doing ----------------*- C++ -*-===//

#ifndef REWRIGHT_TOOLS_REWRIGHT_PROGRESS_H
#define REWRIGHT_TOOLS_REWRIGHT_PROGRESS_H

#include "llvm/ADT/StringRef.h"

#include <condition_variable>
#include <cstdio>
#include <thread>

namespace rewright {

/// While it lives, names the current step on standard error: each second if the
/// step is a new one, and every ten otherwise. Short work prints nothing.
class Progress {
public:
  void start(llvm::StringRef name) {
    std::lock_guard lock(mutex);
    step = name;
  }

private:
  void report(const std::stop_token &stop) {
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    std::string shown;
    for (int seconds = 1;
         !timer.wait_for(lock, stop, std::chrono::seconds(1),
                         [&] { return stop.stop_requested(); });
         ++seconds)
      if (std::exchange(shown, step) != step || seconds % 10 == 0)
        std::fprintf(stderr, "[%3d s] %s\n", seconds, step.c_str());
  }

  std::mutex mutex;
  std::string step;
  std::jthread thread{[this](const std::stop_token &stop) { report(stop); }};
};

} // namespace rewright

#endif // REWRIGHT_TOOLS_REWRIGHT_PROGRESS_H
