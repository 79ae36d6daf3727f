// The schemas of the ONNX operators, and the opset that selects among them.

#ifndef REWRIGHT_DIALECT_ONNX_SCHEMA_H
#define REWRIGHT_DIALECT_ONNX_SCHEMA_H

#include "mlir/IR/Operation.h"

namespace rewright::onnx {

/// Numbered as `AttributeProto.AttributeType`.
enum class AttributeKind : uint8_t {
  Undefined,
  Float,
  Int,
  String,
  Tensor,
  Graph,
  Floats,
  Ints,
  Strings,
  Tensors,
  Graphs,
  SparseTensor,
  SparseTensors,
  TypeProto,
  TypeProtos,
};

/// The kind that `attribute` stands for in the IR.
AttributeKind getKind(mlir::Attribute attribute);

struct TypeSet {
  /// For tensors, sequences, optional tensors and optional sequences: bit n is
  /// set if the elements may have the data type n.
  uint32_t elements[4];
  /// Whether maps or sequences of maps are allowed.
  bool hasMaps;

  /// Whatever `type` leaves unknown is taken to fit.
  bool contains(mlir::Type type) const;
};

enum class Arity : uint8_t { Single, Optional, Variadic };

/// An input or an output.
struct Formal {
  llvm::StringRef name;
  Arity arity;
  /// Its operand or result in the IR; the first one if it is variadic.
  uint8_t index;
  /// Formals of one variable have one element type. Negative for none.
  int8_t variable;
  TypeSet types;
};

struct AttributeSchema {
  llvm::StringRef name;
  AttributeKind kind;
  bool isRequired;
  /// The default, if there is one.
  llvm::ArrayRef<int64_t> ints;
  llvm::ArrayRef<float> floats;
  llvm::ArrayRef<llvm::StringRef> strings;

  /// Null if there is none.
  mlir::Attribute getDefault(mlir::MLIRContext *context) const;
};

/// A serialized `FunctionProto` that defines an op by ops of `opset`.
struct FunctionBody {
  int64_t opset;
  llvm::StringRef proto;
};

/// An operator as the opsets from `since` to the next version have it.
struct Version {
  int64_t since;
  bool isDeprecated;
  unsigned minInputs;
  llvm::ArrayRef<Formal> inputs, outputs;
  llvm::ArrayRef<AttributeSchema> attributes;
  llvm::ArrayRef<FunctionBody> bodies;

  /// These give null for what this version lacks.
  const AttributeSchema *findAttribute(llvm::StringRef name) const;
  const Formal *findInput(unsigned operand) const;
  const Formal *findOutput(unsigned result) const;
};

/// An input that the IR may hold as an attribute instead, at any opset.
struct Parameter {
  /// "axes" and "static_axes".
  llvm::StringRef name, staticName;
  /// The attribute that it is in old opsets, if any.
  llvm::StringRef legacyName;
  unsigned operand;
  AttributeKind kind;
};

struct Schema {
  llvm::StringRef name, domain;
  /// Without those of a variadic input, and without optional results.
  unsigned numOperands, numResults;
  llvm::ArrayRef<Version> versions;
  llvm::ArrayRef<Parameter> parameters;
  llvm::ArrayRef<llvm::StringRef> regions;

  /// Null if `opset` does not have the operator.
  const Version *findVersion(int64_t opset) const;

  /// Takes the parameter's name or its legacy name.
  const Parameter *findParameter(llvm::StringRef name) const;

  /// As the last version that has the attribute declares it.
  const AttributeSchema *findAttribute(llvm::StringRef name) const;
};

/// Sorted by name. No name is in two domains.
llvm::ArrayRef<Schema> getSchemas();

/// Takes "Add" or "onnx.Add"; null for an unknown name.
const Schema *findSchema(llvm::StringRef name);

/// Null for hand-written ops and for ops of other dialects.
const Schema *getSchema(mlir::Operation *op);

/// The version of `op` at its opset; null where `getSchema` is.
const Version *getVersion(mlir::Operation *op);

/// A dictionary from domain to opset, on a module or a function.
constexpr llvm::StringLiteral opsetsAttrName = "onnx.opsets";

/// The key of the domain "" in that dictionary.
constexpr llvm::StringLiteral defaultDomain = "ai.onnx";

/// The opset of `domain` in and around `op`: what the closest `onnx.opsets`
/// with that domain says, or else the latest that the model's IR version has.
int64_t getOpset(mlir::Operation *op, llvm::StringRef domain = "");

/// 0 for a domain without schemas.
int64_t getLatestOpset(llvm::StringRef domain = "");
int64_t getOldestOpset();

} // namespace rewright::onnx

#endif // REWRIGHT_DIALECT_ONNX_SCHEMA_H
