#include "rewright/Driver/Guard.h"

#include "llvm/Support/CrashRecoveryContext.h"

#include <csignal>
#include <cstring>

using namespace llvm;
using namespace rewright;

char Crash::ID;

void Crash::log(raw_ostream &os) const {
  os << "the compiler crashed on this input (" << cause << ")";
}

static thread_local std::string fatalError;

static void installHandlers() {
  CrashRecoveryContext::Enable();
  // After a stack overflow, the handler needs another stack.
  struct sigaction action = {};
  sigaction(SIGSEGV, nullptr, &action);
  action.sa_flags |= SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
  install_fatal_error_handler([](void *, const char *reason, bool) {
    if (CrashRecoveryContext *context = CrashRecoveryContext::GetCurrent()) {
      fatalError = reason;
      context->HandleExit(1);
    }
    errs() << "LLVM ERROR: " << reason << "\n";
  });
}

/// Why `work` crashed, or "".
static std::string recover(function_ref<void()> work) {
  constexpr size_t kStackBytes = 64 << 10;
  auto memory = std::make_unique_for_overwrite<char[]>(kStackBytes);
  stack_t own = {.ss_sp = memory.get(), .ss_size = kStackBytes}, previous = {};
  sigaltstack(&own, &previous);
  CrashRecoveryContext context;
  bool survived = context.RunSafely(work);
  sigaltstack(&previous, nullptr);
  if (survived)
    return "";
  constexpr int kSignalBase = 128;
  return fatalError.empty() ? strsignal(context.RetCode - kSignalBase)
                            : std::exchange(fatalError, "");
}

namespace {
class GuardedPool : public ThreadPoolInterface {
public:
  void wait() override { pool.wait(); }
  void wait(ThreadPoolTaskGroup &group) override { pool.wait(group); }
  unsigned getMaxConcurrency() const override {
    return pool.getMaxConcurrency();
  }

  void run(function_ref<void()> work) {
    std::string cause = recover(work);
    std::scoped_lock lock(mutex);
    if (firstCause.empty())
      firstCause = cause;
  }

  std::string getFirstCause() {
    std::scoped_lock lock(mutex);
    return firstCause;
  }

private:
  void asyncEnqueue(unique_function<void()> task,
                    ThreadPoolTaskGroup *group) override {
    auto guarded = [this, task = std::move(task)]() mutable { run(task); };
    if (group)
      pool.async(*group, std::move(guarded));
    else
      pool.async(std::move(guarded));
  }

  std::mutex mutex;
  std::string firstCause;
  DefaultThreadPool pool;
};
} // namespace

Error rewright::runGuarded(function_ref<Error(ThreadPoolInterface &)> work) {
  static std::once_flag once;
  std::call_once(once, installHandlers);
  auto pool = std::make_unique<GuardedPool>();
  std::optional<Error> result;
  pool->run([&] { result.emplace(work(*pool)); });
  std::string cause = pool->getFirstCause();
  if (cause.empty())
    return std::move(*result);
  if (result)
    consumeError(std::move(*result));
  // Its threads may be waiting for the one that crashed.
  std::ignore = pool.release();
  return make_error<Crash>(cause);
}
