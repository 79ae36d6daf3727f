#include "rewright/Passes/onnx/AttributePromotion.td.h"

#include "rewright/Dialect/ONNX/ONNX.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;

LogicalResult AttributePromotion::run(func::FuncOp function) {
  function.walk([&](Operation *op) {
    const Schema *schema = getSchema(op);
    if (!schema)
      return;
    for (const Parameter &parameter : schema->parameters) {
      Attribute value = getStaticForm(op, parameter);
      if (!value)
        continue;
      Operation *constant = op->getOperand(parameter.operand).getDefiningOp();
      OpBuilder builder(op);
      op->setOperand(parameter.operand, getNone(builder));
      op->setAttr(parameter.staticName, value);
      if (constant->use_empty())
        constant->erase();
      ++numPromoted;
    }
  });
  return success();
}
