// Builds ONNX ops that are valid at the model's opset.

#ifndef REWRIGHT_DIALECT_ONNX_BUILDER_H
#define REWRIGHT_DIALECT_ONNX_BUILDER_H

#include "mlir/IR/Builders.h"
#include "rewright/Dialect/ONNX/Schema.h"
#include "rewright/Tensor/Tensor.h"

#include <variant>

namespace rewright::onnx {

/// An attribute or a parameter, under its name in the specification:
/// `{"axis", 1}`, `{"perm", {1, 0}}`, `{"alpha", 0.5}`, `{"mode", "edge"}`. A
/// number takes the kind that the schema wants. A null attribute is left out.
struct Setting {
  using Ints = llvm::SmallVector<int64_t>;

  template <typename T>
    requires std::is_arithmetic_v<T>
  Setting(llvm::StringRef name, T number)
      : name(name),
        value(std::conditional_t<std::is_integral_v<T>, int64_t, double>(
            number)) {}
  Setting(llvm::StringRef name, std::initializer_list<int64_t> ints)
      : name(name), value(Ints(ints)) {}
  Setting(llvm::StringRef name, llvm::ArrayRef<int64_t> ints)
      : name(name), value(Ints(ints)) {}
  Setting(llvm::StringRef name, llvm::StringRef text)
      : name(name), value(text) {}
  Setting(llvm::StringRef name, mlir::Attribute attribute)
      : name(name), value(attribute) {}

  llvm::StringRef name;
  std::variant<int64_t, double, Ints, llvm::StringRef, mlir::Attribute> value;
};

/// The `onnx.None` of the function around the insertion point, made if needed.
mlir::Value getNone(mlir::OpBuilder &builder);

class Builder {
public:
  /// Builds at the insertion point of `builder`, which may be a rewriter.
  Builder(mlir::OpBuilder &builder, mlir::Location loc)
      : builder(builder), loc(loc) {}

  /// Moves the insertion point before `op`, and takes its location.
  Builder(mlir::OpBuilder &builder, mlir::Operation *op)
      : Builder(builder, op->getLoc()) {
    builder.setInsertionPoint(op);
  }

  int64_t getOpset(llvm::StringRef domain = "") const;

  /// Whether the opset has the op and, if `elementType` is given, takes such a
  /// tensor as its first input. Ask before building a recent op.
  bool has(llvm::StringRef name, mlir::Type elementType = {}) const;
  template <typename Op>
  bool has(mlir::Type elementType = {}) const {
    return has(Op::getOperationName(), elementType);
  }

  /// `inputs` are in the order of the latest opset; null or missing ones are
  /// omitted. A parameter may be an input or a setting. A setting that the
  /// opset lacks is dropped if it equals its default. Null `types` are inferred
  /// by `inferElementTypes`; with no `types`, the op has its required results.
  mlir::Operation *createOp(llvm::StringRef name,
                            llvm::ArrayRef<mlir::Value> inputs,
                            llvm::ArrayRef<Setting> settings = {},
                            llvm::ArrayRef<mlir::Type> types = {});

  /// `createOp` for one result.
  template <typename Op>
  mlir::Value create(llvm::ArrayRef<mlir::Value> inputs,
                     llvm::ArrayRef<Setting> settings = {},
                     mlir::Type type = {}) {
    return createOp(Op::getOperationName(), inputs, settings, type)
        ->getResult(0);
  }

  /// A large constant shares the memory of `tensor`.
  mlir::Value constant(const Tensor &tensor);
  mlir::Value constant(mlir::ElementsAttr value);

  /// A constant of `i64` and rank 1.
  mlir::Value ints(llvm::ArrayRef<int64_t> values);

  /// A constant of rank 0, of an integer or float type.
  mlir::Value scalar(double value, mlir::Type elementType);

  mlir::Value none() { return getNone(builder); }

  mlir::OpBuilder &builder;
  mlir::Location loc;
};

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_BUILDER_H
