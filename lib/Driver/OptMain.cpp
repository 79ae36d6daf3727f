#include "rewright/Driver/OptMain.h"
#include "rewright/Support/Registration.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"

using namespace mlir;

int rewright::optMain(int argc, char **argv,
                      void (*registerOwn)(DialectRegistry &registry)) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerUpstreamPasses();
  registerOwn(registry);
  return asMainReturnCode(MlirOptMain(argc, argv, "rewright-opt", registry));
}
