// Constant tensors that live outside the MLIR context. docs/constant-engine.md
// is the manual.

#ifndef REWRIGHT_TENSOR_TENSOR_H
#define REWRIGHT_TENSOR_TENSOR_H

#include "mlir/IR/Attributes.h"
#include "rewright/Tensor/ElementType.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <memory>

namespace rewright {

using Extents = llvm::SmallVector<int64_t, 4>;

/// The product of `shape`; INT64_MAX if it is larger or an extent is negative.
int64_t countElements(llvm::ArrayRef<int64_t> shape);

/// An immutable strided view of shared memory; a copy is cheap.
///
/// A null tensor stands for "no result". Every function of the engine gives
/// null for a null operand, for invalid arguments and for an undefined result,
/// so a chain of calls needs one check, at its end.
class Tensor {
public:
  Tensor() = default;

  /// Row-major and uninitialised, to be filled through `getMutableData`.
  static Tensor allocate(ElementType type, llvm::ArrayRef<int64_t> shape);

  /// Views row-major `data`, aligned for `type`, which `source` holds.
  static Tensor borrow(ElementType type, llvm::ArrayRef<int64_t> shape,
                       const char *data, mlir::Attribute source);

  /// `values` in row-major order, or one value for all elements. Integers wrap
  /// to fit `type` and floats round to nearest.
  static Tensor ofInts(ElementType type, llvm::ArrayRef<int64_t> shape,
                       llvm::ArrayRef<int64_t> values);
  static Tensor ofFloats(ElementType type, llvm::ArrayRef<int64_t> shape,
                         llvm::ArrayRef<double> values);

  explicit operator bool() const { return bool(type); }

  ElementType getType() const { return type; }
  llvm::ArrayRef<int64_t> getShape() const { return shape; }
  int64_t getRank() const { return shape.size(); }
  int64_t getNumElements() const { return countElements(shape); }
  bool hasAxis(int64_t axis) const { return axis >= 0 && axis < getRank(); }

  /// In elements; 0 along a broadcast axis and negative along a reversed one.
  llvm::ArrayRef<int64_t> getStrides() const { return strides; }

  /// The first element.
  const char *getData() const { return data; }

  /// Only for whoever allocated the memory, or holds a tensor that `isUnique`.
  char *getMutableData() const { return const_cast<char *>(data); }

  /// The attribute that holds the memory, if any does.
  mlir::Attribute getSource() const { return source; }

  /// Whether the elements are adjacent and in row-major order.
  bool isContiguous() const;

  /// Whether all elements are one place in memory.
  bool isSplat() const;

  /// Whether the engine allocated the memory and no other tensor views it.
  bool isUnique() const { return memory.use_count() == 1; }

  /// The size as a constant: one element of a splat, otherwise all.
  int64_t getStoredBytes() const;

  /// The elements in row-major order. `getInts` needs an integer type.
  llvm::SmallVector<int64_t> getInts() const;
  llvm::SmallVector<double> getFloats() const;

  /// The same memory from `offset` elements on. The caller checks the bounds.
  Tensor view(llvm::ArrayRef<int64_t> newShape,
              llvm::ArrayRef<int64_t> newStrides, int64_t offset = 0) const;

  /// The same bytes as a type of the same size in memory. The caller sees to it
  /// that narrow integers stay properly extended.
  Tensor reinterpret(ElementType newType) const;

private:
  ElementType type;
  Extents shape, strides;
  const char *data = nullptr;
  std::shared_ptr<char> memory;
  mlir::Attribute source;
};

/// The strides of a contiguous tensor.
Extents getRowMajorStrides(llvm::ArrayRef<int64_t> shape);

} // namespace rewright

#endif // REWRIGHT_TENSOR_TENSOR_H
