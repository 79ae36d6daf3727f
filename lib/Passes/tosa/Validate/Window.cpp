// Error conditions of convolutions, pools and resize.

#include "Window.h"
#include "Checker.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace rewright::validation;

std::optional<Window> Window::of(Operation *op) {
  // Weights are [OC, kernel..., IC], or [kernel..., IC, M] if depthwise.
  auto ofConvolution = [](auto conv) {
    constexpr bool depthwise =
        std::is_same_v<decltype(conv), tosa::DepthwiseConv2DOp>;
    Window window;
    Value weight = conv.getWeight();
    window.bias = conv.getBias();
    window.stride = conv.getStride();
    size_t axes = window.stride.size();
    for (size_t i = 0; i < axes; ++i)
      window.kernel.push_back(extentOf(weight, depthwise ? i : i + 1));
    window.inputChannels = extentOf(weight, depthwise ? axes : axes + 1);
    window.outputChannels =
        depthwise ? window.inputChannels * extentOf(weight, axes + 1)
                  : extentOf(weight, 0);
    return window;
  };
  return llvm::TypeSwitch<Operation *, std::optional<Window>>(op)
      .Case<tosa::Conv2DOp, tosa::Conv3DOp, tosa::DepthwiseConv2DOp>(
          [&](auto conv) {
            Window window = ofConvolution(conv);
            window.pad = conv.getPad();
            window.dilation = conv.getDilation();
            return window;
          })
      .Case([&](tosa::TransposeConv2DOp conv) {
        Window window = ofConvolution(conv);
        window.pad = conv.getOutPad();
        window.transposed = true;
        return window;
      })
      .Case<tosa::AvgPool2dOp, tosa::MaxPool2dOp>([](auto pool) {
        Window window;
        llvm::append_range(window.kernel, pool.getKernel());
        window.pad = pool.getPad();
        window.stride = pool.getStride();
        window.outputChannels = extentOf(pool.getInput(), 3);
        return window;
      })
      .Default(std::nullopt);
}

void Checker::checkSlidingWindow(const Window &window) {
  Value input = op->getOperand(0);
  size_t channelAxis = window.kernel.size() + 1;
  expectResultExtent(0, "the input's batch", extentOf(input, 0));
  expectEqual("the input's channel count", extentOf(input, channelAxis),
              "the weights'", window.inputChannels);
  expectResultExtent(channelAxis,
                     window.bias ? "the weights' output channel count"
                                 : "the input's channel count",
                     window.outputChannels);
  if (window.bias && extentOf(window.bias, 0) != 1)
    expectEqual("the bias's length", extentOf(window.bias, 0),
                "the weights' output channel count", window.outputChannels);

  // The verifier checks these only if the operands and the result are ranked,
  // and lets a dynamic result be empty.
  for (auto [i, kernel] : llvm::enumerate(window.kernel)) {
    Number extent = extentOf(input, i + 1), stride = window.stride[i];
    Number padding = Number(window.pad[2 * i]) + window.pad[2 * i + 1];
    if (window.transposed) {
      expectResultExtent(i + 1, "(input - 1) * stride + out_pad + kernel",
                         (extent - 1) * stride + padding + kernel);
      continue;
    }
    Number dilation = window.dilation.empty() ? 1 : window.dilation[i];
    Number reach = (kernel - 1) * dilation + 1;
    Number travel = extent + padding - reach;
    if (!expectInRange("the window's extent on axis " + Twine(i + 1), reach, {},
                       extent + padding))
      continue;
    if (travel % stride != 0)
      error() << "window travels " << travel << " on axis " << i + 1
              << ", which is no multiple of the stride " << stride;
    else
      expectResultExtent(i + 1, "the number of windows", travel / stride + 1);
  }
}

void Checker::checkResize(tosa::ResizeOp resize) {
  Value input = resize.getInput(), output = resize.getOutput();
  expectResultExtent(0, "the input's batch", extentOf(input, 0));
  expectResultExtent(3, "the input's channel count", extentOf(input, 3));

  for (size_t i : {0, 1}) {
    StringRef axis = i == 0 ? "y" : "x";
    Number n = entryOf(resize.getScale(), 2 * i);
    Number d = entryOf(resize.getScale(), 2 * i + 1);
    Number offset = entryOf(resize.getOffset(), i);
    Number border = entryOf(resize.getBorder(), i);
    Number extent = extentOf(input, i + 1);
    bool positive = expectInRange("scale_" + axis + "_n", n, 1);
    positive &= expectInRange("scale_" + axis + "_d", d, 1);
    if (!positive)
      continue;

    if (rules.strict) {
      constexpr int64_t maxExtent = 16383, maxNumerator = 2048, maxStep = 16;
      expectInRange("input dimension " + Twine(i + 1), extent, {}, maxExtent);
      expectInRange("result dimension " + Twine(i + 1), extentOf(output, i + 1),
                    {}, maxExtent);
      expectInRange("scale_" + axis + "_n", n, {}, maxNumerator);
      expectInRange("scale_" + axis + "_d", d, {}, maxStep * n - 1);
      expectInRange("offset_" + axis, offset, 0 - n, maxStep * n - 1);
      expectInRange("border_" + axis, border, 0 - maxStep * n, n - 1);
    } else if (extent == 1) {
      continue; // The dialect broadcasts such an axis to any extent.
    }

    Number travel = (extent - 1) * n - offset + border;
    if (travel % d != 0)
      error() << "(input - 1) * scale_n - offset + border is " << travel
              << " on axis " << i + 1 << ", which is no multiple of scale_"
              << axis << "_d, " << d;
    else
      expectResultExtent(i + 1, "the scaled extent", travel / d + 1);
  }

  // MLIR's copy of the type table has lost the column for the mode.
  Type from = getElementTypeOrSelf(input), to = getElementTypeOrSelf(output);
  bool bilinear = resize.getMode() == tosa::ResizeMode::BILINEAR;
  if (rules.strict && rules.checkTypeCombinations && from.isInteger() &&
      bilinear == (from == to))
    error() << "in mode " << stringifyResizeMode(resize.getMode())
            << " cannot turn " << from << " into " << to
            << "; BILINEAR widens integers, and NEAREST_NEIGHBOR does not";
}

void Checker::checkWindow() {
  if (std::optional<Window> window = Window::of(op))
    checkSlidingWindow(*window);
  else if (auto resize = dyn_cast<tosa::ResizeOp>(op))
    checkResize(resize);
}
