#include "rewright/Support/Registration.h"

#include "mlir/InitAllPasses.h"

#include <mutex>

using namespace mlir;

/// Pipelines register their steps when first used, which can be on any thread.
static std::mutex registryMutex;

void rewright::registerUpstreamPasses() {
  std::scoped_lock lock(registryMutex);
  static std::once_flag once;
  std::call_once(once, mlir::registerAllPasses);
}

void rewright::registerPass(PassFactory create) {
  std::scoped_lock lock(registryMutex);
  mlir::registerPass(create);
}

void rewright::replacePass(PassFactory create) {
  registerUpstreamPasses();
  std::scoped_lock lock(registryMutex);
  std::unique_ptr<Pass> pass = create();
  // MLIR aborts on a second pass with one flag and cannot remove an entry, but
  // its entries are not const objects.
  if (const PassInfo *entry = pass->lookupPassInfo())
    *const_cast<PassInfo *>(entry) =
        PassInfo(pass->getArgument(), pass->getDescription(), create);
  else
    mlir::registerPass(create);
}

const PassRegistryEntry *rewright::lookupPassOrPipeline(StringRef flag) {
  if (const PassPipelineInfo *pipeline = PassPipelineInfo::lookup(flag))
    return pipeline;
  return PassInfo::lookup(flag);
}

bool rewright::canRunOn(const Pass &pass, Operation *op) {
  // `canScheduleOn` is protected; a derived class may hand out its address.
  struct Access : Pass {
    static bool canRunOn(const Pass &pass, Operation *op) {
      bool (Pass::*method)(Operation *) const = &Access::canScheduleOn;
      return (pass.*method)(op);
    }
  };
  return Access::canRunOn(pass, op);
}
