// The values of ONNX ops on constant operands. A rule gives null where the
// specification calls the operands an error or leaves the result undefined.

#ifndef REWRIGHT_LIB_PASSES_ONNX_CONSTPROP_EVALUATE_H
#define REWRIGHT_LIB_PASSES_ONNX_CONSTPROP_EVALUATE_H

#include "../Utils/Rewrites.h"
#include "rewright/Tensor/Folder.h"
#include "rewright/Tensor/Layout.h"
#include "rewright/Tensor/Reduce.h"

namespace rewright::onnx::constprop {

/// An op with the values of its operands, which the IR may not show yet.
struct Node : FoldRequest {
  /// Null for an omitted input.
  Tensor operator[](unsigned index) const;

  /// An attribute or a parameter, as in Parameters.h.
  Tensor getTensor(llvm::StringRef name) const;
  std::optional<Extents> getInts(llvm::StringRef name) const;
  int64_t getInt(llvm::StringRef name, int64_t fallback = 0) const;

  ElementType getIndexType() const;
  ElementType getDataType(int64_t dataType) const;

  /// Whether the first result may be all operands broadcast, as `type`.
  bool admitsElementwise(ElementType type) const;
};

using Rule = Tensor (*)(const Node &);
using Rules = llvm::StringMap<Rule>;

void addElementwiseRules(Rules &rules);
void addMovementRules(Rules &rules);
void addIndexRules(Rules &rules);
void addReduceRules(Rules &rules);
llvm::SmallVector<Tensor, 1> evaluateSplit(const Node &node);

/// What `op`, a Shape, gives for a tensor of `shape`.
Tensor sliceShape(mlir::Operation *op, llvm::ArrayRef<int64_t> shape);

/// `input` with the elements at `indices` along `axis`.
Tensor takeAlong(const Tensor &input, const Tensor &indices, int64_t axis);

/// 0, 1, ... along `axis` of `shape`, with extent 1 on the other axes.
Tensor getPositions(const Node &node, llvm::ArrayRef<int64_t> shape,
                    int64_t axis);

/// Merges the constants in trees of Add or of Mul. Returns how many went.
int64_t mergeChainConstants(mlir::Operation *root);

} // namespace rewright::onnx::constprop

#endif // REWRIGHT_LIB_PASSES_ONNX_CONSTPROP_EVALUATE_H
