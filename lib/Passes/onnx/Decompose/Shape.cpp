// Ops that make, crop or traverse their data.

#include "Expansion.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace rewright;
using namespace rewright::onnx;
using namespace rewright::onnx::decompose;

/// start + i * delta. The schema's body is a Loop, which few targets take.
static Results expandRange(Expansion &e) {
  Type type = e[0].getType(), i64 = e.builder.getI64Type();
  Type f64 = e.builder.getF64Type();
  auto read = [&](unsigned operand) {
    return type.isInteger() ? e[operand].cast(i64) : e[operand].widen();
  };
  Expr start = read(0), delta = read(2);
  Expr count = ((read(1) - start).cast(f64) / delta.cast(f64))
                   .apply("Ceil")
                   .atLeast(0)
                   .cast(i64);
  Expr positions = e.make("Expand", {count.like(1), count.reshape({1})})
                       .apply("CumSum", {{"axis", 0}, {"exclusive", 1}});
  return {(positions.cast(start.getType()) * delta + start).cast(type)};
}

/// A negative pad crops, and halving toward zero suits both directions.
static Results expandCenterCropPad(Expansion &e) {
  Expr shape = e[0].apply("Shape"), axes;
  if (std::optional<SmallVector<int64_t>> given = getInts(e.op, "axes")) {
    axes = e.wrap(e.ints(*given));
    shape = e.make("Gather", {shape, axes});
  }
  Expr growth = e.getParameter("shape").cast(shape.getType()) - shape;
  Expr before = growth / 2;
  Expr pads = e.make("Concat", {before, growth - before}, {{"axis", 0}});
  return {e.make("Pad", {e[0], pads, Expr(), axes})};
}

/// A Loop that appends to one sequence for each output.
static Results expandSequenceMap(Expansion &e) {
  Block &body = e.op->getRegion(0).front();
  Type i64 = e.builder.getI64Type(), i1 = e.builder.getI1Type();
  SmallVector<Type> types{RankedTensorType::get({}, i64),
                          RankedTensorType::get({}, i1)};
  SmallVector<Value> inputs{e[0].apply("SequenceLength").value,
                            e.scalar(1, i1)};
  for (Value output : body.back().getOperands()) {
    Type element = getElementType(output);
    if (!element)
      return {};
    types.push_back(e.builder.getType<SequenceType>(getUnrankedLike(output)));
    inputs.push_back(e.create<SequenceEmptyOp>(
        {}, {{"dtype", toDataType(element)}}, types.back()));
  }

  Operation *loop =
      e.createOp("Loop", inputs, {}, ArrayRef(types).drop_front(2));
  e.buildBody(loop, types, [&](ArrayRef<Expr> in) {
    IRMapping mapping;
    for (auto [argument, input] :
         llvm::zip_equal(body.getArguments(), e.op->getOperands()))
      mapping.map(argument, isa<SequenceType>(input.getType())
                                ? e.create<SequenceAtOp>({input, in[0].value},
                                                         {}, argument.getType())
                                : input);
    for (Operation &op : body.without_terminator())
      e.builder.clone(op, mapping);
    SmallVector<Expr> next{in[1].apply("Identity")};
    for (auto [sequence, output] :
         llvm::zip_equal(in.drop_front(2), body.back().getOperands()))
      next.push_back(
          e.make("SequenceInsert",
                 {sequence, e.wrap(mapping.lookupOrDefault(output))}));
    return next;
  });
  return llvm::map_to_vector<1>(loop->getResults(),
                                [&](Value result) { return e.wrap(result); });
}

void decompose::addShapeRules(Rules &rules) {
  rules["Range"] = expandRange;
  rules["CenterCropPad"] = expandCenterCropPad;
  rules["SequenceMap"] = expandSequenceMap;
}
