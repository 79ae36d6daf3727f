// The element types of constant tensors.

#ifndef REWRIGHT_TENSOR_ELEMENTTYPE_H
#define REWRIGHT_TENSOR_ELEMENTTYPE_H

#include "mlir/IR/Types.h"
#include "llvm/ADT/bit.h"

namespace llvm {
struct fltSemantics;
} // namespace llvm

namespace rewright {

/// A builtin integer, index or float type of at most 64 bits. Signless integers
/// count as signed, except `i1`. In memory an element takes 1, 2, 4 or 8 bytes,
/// and a narrower integer is extended to fill them.
class ElementType {
public:
  ElementType() = default;

  /// Null for any other type.
  static ElementType get(mlir::Type type);

  explicit operator bool() const { return bool(type); }
  bool operator==(const ElementType &other) const { return type == other.type; }

  mlir::Type getType() const { return type; }
  mlir::MLIRContext *getContext() const { return type.getContext(); }
  unsigned getBits() const { return bits; }
  int64_t getBytes() const { return llvm::bit_ceil((bits + 7) / 8); }

  bool isFloat() const { return semantics != nullptr; }
  bool isSigned() const { return hasSign; }
  bool isBool() const { return bits == 1 && !hasSign; }
  const llvm::fltSemantics &getSemantics() const { return *semantics; }

  /// The range of an integer type.
  int64_t getMin() const { return hasSign ? INT64_MIN >> (64 - bits) : 0; }
  uint64_t getMax() const {
    return (hasSign ? uint64_t(INT64_MAX) : UINT64_MAX) >> (64 - bits);
  }

  /// Other types of the same context.
  ElementType getSignless(unsigned width) const;
  ElementType getUnsigned(unsigned width) const;
  ElementType getBool() const { return getSignless(1); }

  /// `f64` for a float, else the 64-bit integer that holds every value.
  ElementType getWidest() const;

private:
  mlir::Type type;
  const llvm::fltSemantics *semantics = nullptr;
  unsigned bits = 0;
  bool hasSign = false;
};

} // namespace rewright

#endif // REWRIGHT_TENSOR_ELEMENTTYPE_H
