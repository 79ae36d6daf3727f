#include "rewright/Tensor/Parallel.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/ThreadPool.h"

#include <atomic>

/// Enough work to pay for waking a thread.
constexpr int64_t elementsPerRange = 1 << 18;

/// Starting the pool's first thread takes as long as several ranges do.
constexpr int64_t minRangesForThreads = 8;

bool rewright::engine::parallelFor(
    mlir::MLIRContext *context, int64_t count, int64_t cost,
    llvm::function_ref<bool(int64_t, int64_t)> body) {
  int64_t step = llvm::divideCeil(elementsPerRange, std::max<int64_t>(cost, 1));
  std::atomic<int64_t> next = 0;
  std::atomic<bool> succeeded = true;
  auto work = [&] {
    for (int64_t begin; succeeded && (begin = next.fetch_add(step)) < count;)
      if (!body(begin, std::min(begin + step, count)))
        succeeded = false;
  };

  if (count / step < minRangesForThreads ||
      !context->isMultithreadingEnabled()) {
    work();
    return succeeded;
  }
  llvm::ThreadPoolTaskGroup group(context->getThreadPool());
  int64_t threads = std::min<int64_t>(context->getNumThreads(),
                                      llvm::divideCeil(count, step));
  for (int64_t i = 1; i < threads; ++i)
    group.async(work);
  work();
  group.wait();
  return succeeded;
}
