// Conditions on variables and on the regions of control flow.

#include "Checker.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace rewright::validation;

/// The verifier asks only for compatible types.
void Checker::checkVariableAccess(StringAttr name, Type type) {
  auto variable = symbols.lookupNearestSymbolFrom<tosa::VariableOp>(op, name);
  if (!variable)
    return; // The verifier has reported it.
  Type declared = tosa::getVariableType(variable);
  if (type == declared)
    return;
  InFlightDiagnostic diag = error();
  diag << "has the type " << type << ", but the variable has " << declared;
  diag.attachNote(variable.getLoc()) << "declared here";
}

/// In the specification, a region is a graph of its own.
void Checker::checkIsolated(StringRef name, Region &region) {
  if (!rules.strict)
    return;
  Operation *user = nullptr;
  visitUsedValuesDefinedAbove(region, region, [&](OpOperand *use) {
    if (!user)
      user = use->getOwner();
  });
  if (!user)
    return;
  InFlightDiagnostic diag = error();
  diag << "region '" << name
       << "' must be isolated from above; pass the values it uses as inputs";
  diag.attachNote(user->getLoc()) << "uses a value from outside";
}

void Checker::checkScopes() {
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](tosa::VariableOp variable) {
        auto initial =
            dyn_cast_if_present<TypedAttr>(variable.getInitialValueAttr());
        Type declared = tosa::getVariableType(variable);
        if (initial && initial.getType() != declared)
          error() << "initial value has the type " << initial.getType()
                  << ", but the variable has " << declared;
      })
      .Case([&](tosa::VariableReadOp read) {
        checkVariableAccess(read.getNameAttr(), read.getType());
      })
      .Case([&](tosa::VariableWriteOp write) {
        checkVariableAccess(write.getNameAttr(), write.getInput1().getType());
      })
      .Case([&](tosa::IfOp branch) {
        checkIsolated("then", branch.getThenGraph());
        checkIsolated("else", branch.getElseGraph());
      })
      .Case([&](tosa::WhileOp loop) {
        checkIsolated("cond", loop.getCondGraph());
        checkIsolated("body", loop.getBodyGraph());
      });
}
