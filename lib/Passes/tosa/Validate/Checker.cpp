#include "Checker.h"

using namespace mlir;
using namespace rewright::validation;

void Checker::check(Operation *tosaOp) {
  op = tosaOp;
  checkTypes();
  if (rules.checkLevel)
    checkLevel();
  checkWindow();
  checkShapes();
  checkOperands();
  checkScopes();
}

InFlightDiagnostic Checker::error() {
  ++violations;
  // `emitOpError` prints the op, for which it numbers the values of the whole
  // function: quadratic if every op is at fault.
  return emitError(op->getLoc()) << "'" << op->getName() << "' op ";
}

void Checker::expectEqual(const Twine &name, const Number &value,
                          const Twine &otherName, const Number &other) {
  if (value != other)
    error() << name << " is " << value << ", but " << otherName << " is "
            << other;
}

bool Checker::expectInRange(const Twine &name, const Number &value,
                            const Number &min, const Number &max) {
  if (value < min)
    error() << name << " is " << value << ", below the minimum " << min;
  else if (value > max)
    error() << name << " is " << value << ", above the maximum " << max;
  else
    return true;
  return false;
}

void Checker::expectResultExtent(size_t axis, const Twine &source,
                                 const Number &expected) {
  if (expectInRange(source + " on axis " + Twine(axis), expected, 1))
    expectEqual("result dimension " + Twine(axis),
                extentOf(op->getResult(0), axis), source, expected);
}

Number Checker::entryOf(Value shape, size_t index) {
  std::optional<ArrayRef<int64_t>> entries = shapes.evaluate(shape);
  if (!entries || index >= entries->size())
    return {};
  return Number::fromExtent((*entries)[index]);
}
