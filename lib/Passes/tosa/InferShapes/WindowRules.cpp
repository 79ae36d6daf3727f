// Pools, convolutions and resize.

#include "Rule.h"

using namespace mlir;
using namespace rewright::inference;

/// Turns the spatial extents of `shape`, from axis 1 on, into
/// (input + pads - (kernel - 1) * dilation - 1) / stride + 1.
void Rule::slideWindow(Extents &shape, ArrayRef<int64_t> kernel,
                       ArrayRef<int64_t> pad, ArrayRef<int64_t> stride,
                       ArrayRef<int64_t> dilation) {
  for (size_t i = 0; i < stride.size(); ++i) {
    int64_t padded = add(shape[i + 1], add(pad[2 * i], pad[2 * i + 1]));
    int64_t reach = multiply(add(kernel[i], -1), dilation[i]);
    int64_t travel = subtract(padded, add(reach, 1));
    shape[i + 1] = add(divideExactly(travel, stride[i]), 1);
  }
}

template <typename PoolOp>
void Rule::pool(PoolOp op) {
  Extents shape = extents(op.getInput(), 4);
  scalars(op->getOperands().drop_front());
  slideWindow(shape, op.getKernel(), op.getPad(), op.getStride());
  setResult(shape);
}

/// The weights are [OC, kernel..., IC].
template <typename ConvOp>
void Rule::convolve(ConvOp op, size_t rank) {
  Extents shape = extents(op.getInput(), rank);
  Extents weight = extents(op.getWeight(), rank);
  scalars(op->getOperands().take_back(2));
  slideWindow(shape, ArrayRef(weight).drop_front(), op.getPad(), op.getStride(),
              op.getDilation());
  shape.back() = sameOrOne(weight[0], extents(op.getBias(), 1)[0]);
  setResult(shape);
}

void Rule::infer(tosa::AvgPool2dOp op) { pool(op); }
void Rule::infer(tosa::MaxPool2dOp op) { pool(op); }
void Rule::infer(tosa::Conv2DOp op) { convolve(op, 4); }
void Rule::infer(tosa::Conv3DOp op) { convolve(op, 5); }

/// The weights are [KH, KW, C, M].
void Rule::infer(tosa::DepthwiseConv2DOp op) {
  Extents shape = extents(op.getInput(), 4);
  Extents weight = extents(op.getWeight(), 4);
  scalars(op->getOperands().take_back(2));
  slideWindow(shape, weight, op.getPad(), op.getStride(), op.getDilation());
  shape[3] = sameOrOne(multiply(same(shape[3], weight[2]), weight[3]),
                       extents(op.getBias(), 1)[0]);
  setResult(shape);
}

/// output = (input - 1) * stride + pads + kernel
void Rule::infer(tosa::TransposeConv2DOp op) {
  Extents shape = extents(op.getInput(), 4);
  Extents weight = extents(op.getWeight(), 4);
  ArrayRef<int64_t> pad = op.getOutPad();
  for (size_t i : {0, 1})
    shape[i + 1] = add(multiply(add(shape[i + 1], -1), op.getStride()[i]),
                       add(add(pad[2 * i], pad[2 * i + 1]), weight[i + 1]));
  shape[3] = sameOrOne(weight[0], extents(op.getBias(), 1)[0]);
  setResult(shape);
}

/// output = ((input - 1) * numerator - offset + border) / denominator + 1
void Rule::infer(tosa::ResizeOp op) {
  Extents shape = extents(op.getInput(), 4);
  Extents scale = entries(op.getScale(), 4);
  Extents offset = entries(op.getOffset(), 2);
  Extents border = entries(op.getBorder(), 2);
  for (size_t i : {0, 1}) {
    int64_t &extent = shape[i + 1];
    // The dialect lets a resize broadcast an extent of one to any stated size.
    if (extent == 1 && results[0] && results[0]->size() == 4 &&
        (*results[0])[i + 1] != unknown) {
      extent = unknown;
      continue;
    }
    int64_t travel = add(multiply(add(extent, -1), scale[2 * i]),
                         subtract(border[i], offset[i]));
    extent = add(divideExactly(travel, scale[2 * i + 1]), 1);
  }
  setResult(shape);
}
